"""The guard that keeps an edited or new document legible, whatever its other checks exempt."""

from collections.abc import Collection
from contextlib import suppress
from posixpath import basename, splitext
from typing import Any

from pytest_rea.changes.versions import MAX_SOURCES
from pytest_rea.decisions.discovery.edit import build_slug
from pytest_rea.grading.checks.legible import list_new_illegible_items
from pytest_rea.grading.verdicts import Failure, State
from pytest_rea.readings.legibility import LEGIBILITY, find_base_reading
from pytest_rea.readings.reading import OpenFile
from pytest_rea.readings.state import FileEntry
from pytest_rea.tasks.case import Case


def get_sizes(entry: FileEntry) -> dict[str, float]:
    return dict((entry.readings[LEGIBILITY]["view"] or {}).get("sizes", {}))


def find_source_file(case: Case, file: str, base_name: str) -> str | None:
    """Return the seed's document from which the new `file` took the most sizes, or None if it took none."""
    end_sizes = get_sizes(case.end[file])
    shared_counts = {}
    for path in [path for path in case.seed if case.capture.roles.get(path) == "document"][:MAX_SOURCES]:
        if end_sizes and case.seed[path].best_reading == base_name:
            shared_counts[path] = len(end_sizes.items() & get_sizes(case.seed[path]).items())
    return max(shared_counts, key=shared_counts.__getitem__) if any(shared_counts.values()) else None


def build_legibility_guards(case: Case, file: str, allowed_causes: Collection[str] = ()) -> list[dict[str, Any]]:
    """Return the `legible` guard for `file`, or no guard if the end's `file` has no reading that shows formatting.

    The guard needs no proof, since it passes on every recorded version of the file.
    """
    entry = case.end[file]
    base_name = find_base_reading(entry.opened) if isinstance(entry.opened, OpenFile) else None
    if base_name is None or "error" in entry.readings[base_name]:
        return []
    guard_id = f"guard-{build_slug('legible', splitext(basename(file))[0])}"
    guard: dict[str, Any] = {"id": guard_id, "kind": "legible", "file": file, "reading": LEGIBILITY}
    if file not in case.seed and (source := find_source_file(case, file, base_name)):
        guard["seed_file"] = source
    if allowed_causes:
        guard["allow"] = sorted(allowed_causes)
    return [guard]


def list_illegibility_causes(case: Case, file: str, attempt: State) -> set[str]:
    """Return the causes for which the guard of `file` fails `attempt`."""
    causes: set[str] = set()
    for guard in build_legibility_guards(case, file):
        # An attempt that cannot be read has no cause to allow.
        with suppress(Failure):
            causes |= {item["cause"] for item in list_new_illegible_items(guard, attempt, case.baseline())}
    return causes
