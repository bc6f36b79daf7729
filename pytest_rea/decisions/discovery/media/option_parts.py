"""The pieces from which the options of media decisions are built: exemptions, conditions and checks."""

import math
from collections.abc import Iterable
from posixpath import basename
from typing import Any

from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.new_items import list_values
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.grading.documents import Document
from pytest_rea.grading.reading_keys import get_reading_name
from pytest_rea.readings.state import FileEntry

# The keys of `image/3` that depend on what a picture shows.
PIXEL_PATTERNS = ("/likeness", "/sharpness", "/pixels", "/detail", "/regions")


def get_file_name(edit: Edit) -> str:
    return basename(edit.versions.file)


def get_source_view(edit: Edit, source: FileEntry) -> Any:
    """Return `source` in the reading of the edited file, without options, or None if it cannot be read."""
    return source.readings[get_reading_name(str(edit.versions.reading))]["view"]


def build_exemptions(end: Document, patterns: Iterable[str]) -> list[Exemption]:
    """Return an exemption for each of `patterns` that names a value in `end`."""
    return [Exemption("value", pattern) for pattern in patterns if list_values(end, pattern)]


def format_bounds(key: str, low: float = -math.inf, high: float = math.inf) -> str:
    """Return the conditions that the number at `key` is from `low` to `high`. An infinite bound is omitted."""
    bounds = ((">=", low), ("<=", high))
    return "".join(f"[{key}{sign}{round(bound, 2):.12g}]" for sign, bound in bounds if math.isfinite(bound))


def build_storage_check(edit: Edit, key: str, conditions: str) -> dict[str, Any]:
    """Return the check that the value `key` of the file's storage reading meets `conditions`."""
    return edit.build_check(
        f"{get_file_name(edit)} {key}", "every", reading="storage", scope=[f"/{key}"], meets=conditions
    )
