"""A home's directories and modes: as a disk has them, and as far as they must be stated where only bytes are kept."""

import contextlib
import os
import stat
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from posixpath import dirname
from typing import Any, NamedTuple, Self

from pytest_rea.grading.checks.layout_checks import (
    DIRECTORY_MODE,
    EXECUTABLE_MODE,
    OWNER_EXECUTE,
    PLAIN_MODE,
    Layout,
    is_hidden_path,
)
from pytest_rea.views.name_encoding import from_disk, on_disk


class DeclaredLayout(NamedTuple):
    """What a list of files does not tell. Git keeps no empty directory, and of a mode only whether it is executable."""

    empty_folders: Sequence[str] = ()
    modes: Mapping[str, int] = {}

    @classmethod
    def of(cls, layout: Layout) -> Self:
        directories = list(layout.empty_folders())
        unusual = {path: mode for path, mode in layout.get_file_modes().items() if mode != PLAIN_MODE}
        modes = {path: mode for path, mode in unusual.items() if mode & OWNER_EXECUTE or is_own(path)}
        modes |= {path: mode for path, mode in layout.get_directory_modes().items() if mode != DIRECTORY_MODE}
        return cls(directories, dict(sorted(modes.items())))

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        modes = {path: int(mode, 8) for path, mode in fields.get("modes", {}).items()}
        return cls(fields.get("empty_folders", ()), modes)

    def as_json(self) -> dict[str, Any]:
        modes = {path: f"{mode:03o}" for path, mode in self.modes.items()}
        fields = {"empty_folders": list(self.empty_folders), "modes": modes}
        return {name: value for name, value in fields.items() if value}

    def over(self, layout: Layout) -> Layout:
        directories = {*layout.folders, *self.empty_folders, *directories_above(self.empty_folders)}
        stated_modes = {path: mode for path, mode in self.modes.items() if path in layout.modes or path in directories}
        return Layout(directories, {**layout.modes, **stated_modes})

    def apply_to(self, home: Path, files: Collection[str]) -> None:
        """`files` have just been written there, under whatever umask."""
        for directory in self.empty_folders:
            (home / on_disk(directory)).mkdir(parents=True, exist_ok=True)
        for path in files:
            (home / on_disk(path)).chmod(self.modes.get(path, PLAIN_MODE))
        # Subdirectories come first, since a mode may deny access to them.
        for directory in sorted({*self.empty_folders, *directories_above([*self.empty_folders, *files])}, reverse=True):
            (home / on_disk(directory)).chmod(self.modes.get(directory, DIRECTORY_MODE))


EMPTY_DECLARED_LAYOUT = DeclaredLayout()


def is_own(path: str) -> bool:
    """Not one of the settings, which applications often keep private."""
    return not is_hidden_path(dirname(path))


def directories_above(paths: Iterable[str]) -> set[str]:
    directories: set[str] = set()
    for path in paths:
        while (path := dirname(path)) and path not in directories:
            directories.add(path)
    return directories


def plain_layout(paths: Sequence[str]) -> Layout:
    return Layout(directories_above(paths), dict.fromkeys(paths, PLAIN_MODE))


def is_listed_mode(mode: int) -> bool:
    """Return whether `Layout.modes` has the entry whose `st_mode` is `mode`."""
    return stat.S_ISREG(mode) or (stat.S_ISDIR(mode) and mode & 0o777 != DIRECTORY_MODE)


def disk_layout(root: str | Path) -> Layout:
    """Links are neither followed nor listed."""
    directories, modes = set(), {}
    for directory, subdirectories, names in os.walk(root):
        for name in (*subdirectories, *names):
            with contextlib.suppress(OSError):
                mode = os.lstat(f"{directory}/{name}").st_mode
                path = from_disk(f"{directory}/{name}"[len(str(root)) + 1 :])
                if stat.S_ISDIR(mode):
                    directories.add(path)
                if is_listed_mode(mode):
                    modes[path] = mode & 0o777
    return Layout(directories, modes)


def as_git_keeps(layout: Layout) -> Layout:
    """The other bits of a recorded file tell only who copied it, and with what umask."""
    modes = {
        path: EXECUTABLE_MODE if mode & OWNER_EXECUTE else PLAIN_MODE for path, mode in layout.get_file_modes().items()
    }
    return layout._replace(modes=modes)


def without_umask(layout: Layout) -> Layout:
    """A mode that this user's files get anyway counts as the usual one."""
    os.umask(umask := os.umask(0o077))
    default = {0o666 & ~umask: PLAIN_MODE, 0o777 & ~umask: EXECUTABLE_MODE}
    return layout._replace(modes={path: default.get(mode, mode) for path, mode in layout.modes.items()})
