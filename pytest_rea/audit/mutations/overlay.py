"""The end state with some files replaced. Every other file keeps the views that it already has."""

from collections.abc import Iterator, Mapping
from typing import Any

from pytest_rea.grading.checks.layout_checks import Layout, layout_of
from pytest_rea.grading.verdicts import State
from pytest_rea.readings.state import FileEntry, FileViews
from pytest_rea.tasks.case import Case
from pytest_rea.views.files import MemoryFiles


class Overlay(Mapping[str, Any]):
    """A mapping with some values replaced, and those given as None left out. The rest stay as lazy as they were."""

    def __init__(self, original: Mapping[str, Any], replaced: Mapping[str, Any]) -> None:
        self.original = original
        self.replaced = replaced

    @property
    def layout(self) -> Layout:
        return layout_of(self.original)

    def __getitem__(self, key: str) -> Any:
        if key not in self.replaced:
            return self.original[key]
        if self.replaced[key] is None:
            raise KeyError(key)
        return self.replaced[key]

    def __iter__(self) -> Iterator[str]:
        yield from (key for key in self.original if key not in self.replaced)
        yield from (key for key, value in self.replaced.items() if value is not None)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True


def build_state_with_entry(case: Case, file: str, entry: Mapping[str, Any] | None) -> State:
    return Overlay(case.end, {file: entry})


def build_file_entry(case: Case, file: str, data: bytes) -> FileEntry:
    return FileViews(MemoryFiles({file: data}), case.limits)[file]


def build_state_with_views(case: Case, file: str, views: Mapping[str | None, Any]) -> State:
    """Return the end with `views` for `file`, and no bytes. The keys are reading keys, or None for the stored view."""
    entry = case.end[file]
    copy = entry.with_contents({key: view for key, view in views.items() if key})
    fields: dict[str, Any] = {"readings": copy.readings, "sha256": "altered"}
    if None in views:
        fields["view"] = views[None]
    return build_state_with_entry(case, file, Overlay(entry, fields))
