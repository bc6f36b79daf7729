"""Hides what a capture's setup commands changed in a home, so that it does not count as the agent's work.

An episode stores the changes under `.rea/setup/`. Each one is hidden only while it is as the commands left it.
"""

import hashlib
from collections.abc import Collection
from functools import cached_property

from pydantic import Field, ValidationError

from pytest_rea.errors import ReaError
from pytest_rea.grading.checks.layout_checks import Layout
from pytest_rea.grading.evidence_paths import EVIDENCE_DIRECTORY
from pytest_rea.models import StoredModel
from pytest_rea.views.files import Files, layout_in
from pytest_rea.views.filesystem_layout import directories_above
from pytest_rea.views.limits import Unreadable

SETUP_DIRECTORY = f"{EVIDENCE_DIRECTORY}/setup"
CHANGES_FILE = f"{SETUP_DIRECTORY}/changes.json"
# Holds the seed's version of each file whose content the commands changed, by its path under the home.
ORIGINALS_DIRECTORY = f"{SETUP_DIRECTORY}/seed"
UNREADABLE_DIGEST = "unreadable"


class FileChange(StoredModel):
    """A digest or a mode is None where there is no file."""

    seed_digest: str | None
    seed_mode: int | None
    digest: str | None
    mode: int | None


class SetupChanges(StoredModel):
    """The content of `CHANGES_FILE`: how the home differed from the seed after the last command."""

    files: dict[str, FileChange] = Field(default_factory=dict)
    created_directories: list[str] = Field(default_factory=list)
    removed_directories: list[str] = Field(default_factory=list)


def compute_digest(files: Files, path: str) -> str | None:
    try:
        data = files.read(path)
    except Unreadable:
        return UNREADABLE_DIGEST
    return None if data is None else hashlib.sha256(data).hexdigest()


def is_setup_path(path: str) -> bool:
    return f"{path}/".startswith(f"{SETUP_DIRECTORY}/")


class FilesBeforeSetup:
    """The `Files` of `home`, with each of `changes` reverted unless the agent has changed the same file again."""

    def __init__(self, home: Files, changes: SetupChanges) -> None:
        self.home = home
        self.changes = changes

    def is_reverted(self, path: str) -> bool:
        change = self.changes.files.get(path)
        if change is None or change.digest == change.seed_digest:
            return False
        return compute_digest(self.home, path) == change.digest

    def read(self, path: str) -> bytes | None:
        if is_setup_path(path):
            return None
        if not self.is_reverted(path):
            return self.home.read(path)
        return self.home.read(f"{ORIGINALS_DIRECTORY}/{path}") if self.changes.files[path].seed_digest else None

    def paths(self) -> list[str]:
        paths = {path for path in self.home.paths() if not is_setup_path(path)}
        for path in filter(self.is_reverted, self.changes.files):
            if self.changes.files[path].seed_digest:
                paths.add(path)
            else:
                paths.discard(path)
        return sorted(paths)

    @cached_property
    def layout(self) -> Layout:
        paths = set(self.paths())
        home_layout = layout_in(self.home)
        modes = {path: mode for path, mode in home_layout.get_file_modes().items() if path in paths}
        for path, change in self.changes.files.items():
            if path in paths and change.seed_mode is not None and modes.get(path) == change.mode:
                modes[path] = change.seed_mode
        directories = self.list_directories(home_layout.folders, paths)
        modes |= {path: mode for path, mode in home_layout.get_directory_modes().items() if path in directories}
        return Layout(directories, modes)

    def list_directories(self, home_directories: Collection[str], paths: Collection[str]) -> set[str]:
        directories = {path for path in home_directories if not is_setup_path(path)}
        directories -= {EVIDENCE_DIRECTORY, *self.changes.created_directories}
        directories.update(self.changes.removed_directories)
        return directories | directories_above([*directories, *paths])


def hide_setup_changes(home: Files) -> Files:
    """Return `home` as it is graded. That is `home` itself, unless it has a valid `CHANGES_FILE`."""
    try:
        data = home.read(CHANGES_FILE)
        return home if data is None else FilesBeforeSetup(home, SetupChanges.model_validate_json(data))
    except Unreadable, ReaError, ValidationError:
        # A trial's stored home raises `ReaError` for a hidden path that it did not keep.
        return home
