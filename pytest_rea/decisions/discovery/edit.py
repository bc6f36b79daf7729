"""The input of discovery: one file's recorded changes, without the prompt."""

import re
from dataclasses import dataclass
from posixpath import basename, splitext
from typing import Any

from pytest_rea.changes.selector_generation import SelectorGenerator
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.changes.versions import Versions
from pytest_rea.grading.reading_keys import get_reading_fields
from pytest_rea.tasks.case import Case

MAX_SLUG_WORDS, MAX_SLUG_LENGTH = 6, 40


def build_slug(*texts: Any) -> str:
    """Return the first distinct words of `texts`, in lowercase and joined by hyphens."""
    words = re.findall(r"[^\W_]+", " ".join(str(text)[:200] for text in texts if text).casefold())
    name = "-".join(list(dict.fromkeys(words))[:MAX_SLUG_WORDS])[:MAX_SLUG_LENGTH].strip("-")
    # A check whose id starts with `guard-` is a guard.
    return re.sub("^guard-", "guard_", name) or "edit"


def build_decision_id(file: str, *labels: Any) -> str:
    """Return a decision's id, from the name of `file` and `labels`, which end with the aspect."""
    return "/".join(build_slug(label) for label in (splitext(basename(file))[0], *labels) if label)


@dataclass
class Edit:
    case: Case
    versions: Versions
    # From the re-save or the seed to the end, without what the reading derives and what saving changes.
    changes: list[ValueChange]
    # Its selectors avoid the values that the answers to `IDENTITY_DISCOVERERS` leave free.
    selectors: SelectorGenerator

    def build_id(self, *labels: Any) -> str:
        return build_decision_id(self.versions.file, *labels)

    def build_check(self, name: str, kind: str, **fields: Any) -> dict[str, Any]:
        """Return a check on this file. It has the file's reading unless `fields` has a `reading`."""
        check = {"id": build_slug(name), "kind": kind, "file": self.versions.file}
        if "reading" not in fields:
            check |= get_reading_fields(self.versions.reading)
        if lookups := self.selectors.lookups_in(fields):
            check["let"] = lookups | fields.pop("let", {})
        return check | fields
