"""Checks on what a home holds beside its files' bytes: its directories, and its modes."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from pytest_rea.grading.checks.matches_end import summary_of
from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.texts import composed
from pytest_rea.grading.verdicts import Check, Failure, Undecided

PLAIN_MODE, EXECUTABLE_MODE = 0o644, 0o755
DIRECTORY_MODE = 0o755
OWNER_EXECUTE = 0o100
# As a check's `folder`, or among the paths that a server serves, this stands for every visible path of the home.
VISIBLE_HOME = "~"
MODE_CLASSES = {"u": 0o700, "g": 0o070, "o": 0o007, "a": 0o777}
MODE_PERMISSIONS = {"r": 0o444, "w": 0o222, "x": 0o111}
MODE_CLAUSE = "([ugoa]+)([+-])([rwx]+)"
# The kinds that read no file's bytes, and what each expects.
LAYOUT_KINDS = {
    "folder_present": "the folder to exist",
    "folder_absent": "no such directory",
    "file_mode": "the mode {mode}",
    "layout_unchanged": "no other folder made or removed, and no other change to the owner's rights",
}


class Layout(NamedTuple):
    """Every directory of a home, and the permission bits of every regular file.

    `modes` also has each directory whose mode is not `DIRECTORY_MODE`.
    """

    folders: Collection[str]
    modes: Mapping[str, int]

    def empty_folders(self) -> list[str]:
        containers = {path.rpartition("/")[0] for path in (*self.folders, *self.modes)}
        return sorted(set(self.folders) - containers)

    def get_file_modes(self) -> dict[str, int]:
        directories = set(self.folders)
        return {path: mode for path, mode in self.modes.items() if path not in directories}

    def get_directory_modes(self) -> dict[str, int]:
        return {path: self.modes[path] for path in self.folders if path in self.modes}

    def within(self, roots: Iterable[str]) -> "Layout":
        """As JSON can hold it."""
        starts = tuple(f"{root}/" for root in roots)
        has_visible_home = f"{VISIBLE_HOME}/" in starts

        def is_within(path: str) -> bool:
            return f"{path}/".startswith(starts) or (has_visible_home and not is_hidden_path(path))

        modes = {path: mode for path, mode in self.modes.items() if is_within(path)}
        return Layout(sorted(filter(is_within, self.folders)), modes)


class StateWithLayout(dict[str, Mapping[str, Any]]):
    """A state that came as JSON, with its layout."""

    def __init__(self, entries: Mapping[str, Any], layout: list[Any] | None) -> None:
        super().__init__(entries)
        self.layout = Layout(*layout) if layout else None


def layout_of(state: object) -> Layout:
    layout: Layout | None = getattr(state, "layout", None)
    if layout is None:
        raise Undecided("nothing tells the home's folders and modes")
    return layout


def is_hidden_path(path: str) -> bool:
    return "/." in f"/{path}"


def has_mode(mode: int, expected: str) -> bool:
    """`expected` is spelled as for chmod: 600, or u+x,go-w."""
    if expected.isdigit():
        return mode == int(expected, 8)
    for classes, sign, rights in re.findall(MODE_CLAUSE, expected):
        for bit in (MODE_CLASSES[who] & MODE_PERMISSIONS[right] for who in classes for right in rights):
            if mode & bit != (bit if sign == "+" else 0):
                return False
    return True


def layout_shortfalls(check: Check, layout: Layout) -> Iterator[str]:
    directories, kind = set(layout.folders), check["kind"]
    first = check["folder"] if "folder" in check else check["file"]
    modes = layout.get_file_modes()
    if "folder" in check:
        modes = {path: layout.modes.get(path, DIRECTORY_MODE) for path in directories}
    for path in map(composed, (first, *check.get("also", ()))):
        if kind == "folder_present" and path not in directories:
            yield f"there is no folder {path}"
        elif kind == "folder_absent" and path in directories:
            yield f"the folder {path} is there"
        elif kind == "file_mode" and path not in modes:
            yield f"there is no {'folder' if 'folder' in check else 'regular file'} {path}"
        elif kind == "file_mode" and not has_mode(modes[path], check["mode"]):
            yield f"{path} has the mode {modes[path]:03o}"


def layout_departures(now: Layout, seed: Layout, end: Layout, allows_new_directories: bool = False) -> Iterator[str]:
    """From what the seed and the end agree on. No umask touches the owner's own rights, so only those count."""
    in_seed, in_end = set(seed.folders), set(end.folders)
    for path in sorted((in_seed & in_end) - set(now.folders)):
        yield f"the folder {path} was lost"
    for path in () if allows_new_directories else now.empty_folders():
        if path not in in_seed and path not in in_end:
            yield f"the empty folder {path} was added"
    for path in sorted(now.modes.keys() & seed.modes.keys() & end.modes.keys()):
        kept = ~(seed.modes[path] ^ end.modes[path]) & MODE_CLASSES["u"]
        if (now.modes[path] ^ seed.modes[path]) & kept:
            yield f"the mode of {path} went from {seed.modes[path]:03o} to {now.modes[path]:03o}"


def visible_part(state: object, root: str) -> Layout:
    layout = layout_of(state).within([root])
    directories, modes = layout.folders, layout.get_file_modes()
    # A hidden file still keeps its directory from being empty.
    return Layout([path for path in directories if not is_hidden_path(path.removeprefix(root))], modes)


def layout_expectation(check: Check) -> str:
    others = f", and likewise for {len(check['also'])} more" if check.get("also") else ""
    if check["kind"] == "layout_unchanged" and check["folder"] == VISIBLE_HOME:
        return "no other folder removed, and no other change to the owner's rights"
    return LAYOUT_KINDS[check["kind"]].format_map(check) + others


def judge_layout(check: Check, state: object, baseline: Baseline | None) -> str:
    if check["kind"] != "layout_unchanged":
        found = list(layout_shortfalls(check, layout_of(state)))
    elif baseline is None:
        raise Undecided("there is no seed to compare with")
    else:
        root = composed(check["folder"])
        now, seed, end = (visible_part(home, root) for home in (state, baseline.state, baseline.end))
        # Applications create empty directories such as Templates and Public in a home.
        found = list(layout_departures(now, seed, end, allows_new_directories=root == VISIBLE_HOME))
    if found:
        raise Failure(summary_of(found, len(found)) if len(found) > 1 else f"that {found[0]}")
    return "that"
