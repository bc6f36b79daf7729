"""The changes between two homes, file by file."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from pytest_rea.changes.value_changes import Kind
from pytest_rea.grading.verdicts import State
from pytest_rea.views.formats import SIDECARS


class FileChange(NamedTuple):
    kind: Kind
    path: str
    # For a file that was moved or copied, the earlier file with the same bytes.
    origin: str | None = None


def digests(state: State, path: str) -> list[str | None]:
    """A database has changed when its log or its journal has."""
    entries: list[Mapping[str, Any] | None] = [state.get(path + suffix) for suffix in ("", *SIDECARS)]
    return [entry["sha256"] if entry else None for entry in entries]


def file_changes(before: State, after: State, paths: Iterable[str]) -> list[FileChange]:
    """Which of these files came, went, moved or have other bytes."""
    ordered = sorted(paths)
    old = {path: before[path]["sha256"] for path in ordered if path in before}
    containers = {digest: path for path, digest in old.items() if digest}
    gone: defaultdict[str | None, list[str]] = defaultdict(list)
    for path in reversed(old):
        if path not in after:
            gone[old[path]].append(path)
    changes = []
    for path in (path for path in ordered if path in after):
        digest = after[path]["sha256"]
        if path in old:
            if digests(before, path) != digests(after, path):
                changes.append(FileChange("changed", path))
        elif digest and gone[digest]:
            changes.append(FileChange("moved", path, gone[digest].pop()))
        else:
            changes.append(FileChange("added", path, containers.get(digest)))
    return changes + sorted(FileChange("removed", path) for lost in gone.values() for path in lost)
