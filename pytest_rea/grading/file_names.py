"""File names are the same in each of Unicode's normal forms: systems and programs differ in which they write."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from pytest_rea.grading.checks.layout_checks import Layout, layout_of
from pytest_rea.grading.texts import composed
from pytest_rea.grading.verdicts import Check, State

ALTERNATE_NORMAL_FORM = " (spelled another way)"


def spellings_of(paths: Iterable[str]) -> dict[str, str]:
    """Each path by its composed name. Of two paths with one such name, the second stays a file of its own."""
    listed = dict.fromkeys(paths)
    spellings: dict[str, str] = {}
    for path in listed:
        name = composed(path)
        while name != path and (name in listed or name in spellings):
            name += ALTERNATE_NORMAL_FORM
        spellings[name] = path
    return spellings


class ComposedNames(Mapping[str, Mapping[str, Any]]):
    """A state that lists composed names, and finds a file by any spelling."""

    def __init__(self, state: State) -> None:
        self.state = state

    @cached_property
    def spellings(self) -> dict[str, str]:
        return spellings_of(self.state)

    @property
    def layout(self) -> Layout:
        directories, modes = layout_of(self.state)
        return Layout(set(map(composed, directories)), {composed(path): mode for path, mode in modes.items()})

    def __getitem__(self, path: str) -> Mapping[str, Any]:
        if path.isascii() or path in self.state:
            return self.state[path]
        return self.state[self.spellings[composed(path)]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.spellings)

    def __len__(self) -> int:
        return len(self.spellings)


def with_composed_names(check: Check) -> Check:
    """For a check that searches among the names of files."""
    names = {field: composed(check[field]) for field in ("file", "folder") if field in check}
    if "folder" in check and "except" in check:
        return {**check, **names, "except": [composed(pointer) for pointer in check["except"]]}
    return {**check, **names}
