"""The files of a capture that no agent is given and no directory check compares."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from pytest_rea.captures.capture import Capture
from pytest_rea.captures.credentials import classify_file
from pytest_rea.captures.roles import is_under
from pytest_rea.grading.checks.layout_checks import Layout
from pytest_rea.grading.file_names import spellings_of
from pytest_rea.grading.temporary_files import SIDECAR_SUFFIXES
from pytest_rea.grading.texts import composed
from pytest_rea.views.limits import Unreadable

NAMING_ADVICE = "to ship it, list it under ship_paths in rea.toml"


class WithheldFiles:
    """A container of the sign-in files that the author has not named. Each file is examined when first asked for.

    Args:
        capture: The capture whose seed, re-save and end are examined.
        checked_files: The files that the task's checks name.
        ship_paths: The files and directories that ship whatever they contain.
        withhold_paths: Further files and directories to withhold.
    """

    def __init__(
        self, capture: Capture, checked_files: Collection[str], ship_paths: Sequence[str], withhold_paths: Sequence[str]
    ) -> None:
        self.capture = capture
        self.named_files = set(map(composed, (*checked_files, *capture.recording.named_files)))
        self.ship_paths = list(map(composed, ship_paths))
        self.withhold_paths = list(map(composed, withhold_paths))
        self.reasons: dict[str, str | None] = {}

    @cached_property
    def recorded_paths(self) -> dict[str, str]:
        """Each path as the capture spells it, by its composed form."""
        return spellings_of({*self.capture.roles, *self.capture.resaved.paths()})

    def read_versions(self, path: str) -> Iterator[bytes]:
        for files in (self.capture.seed, self.capture.resaved, self.capture.end):
            with suppress(Unreadable):
                if data := files.read(self.recorded_paths.get(path, path)):
                    yield data

    def get_database_path(self, path: str) -> str:
        """Return the database of which `path` is the log or journal, or else `path`."""
        for suffix in SIDECAR_SUFFIXES:
            if path.endswith(suffix):
                return path.removesuffix(suffix)
        return path

    def get_reason(self, path: str) -> str | None:
        """Return why `path` is sensitive, whether or not the author has named it. None if it is not."""
        path = composed(path)
        if path not in self.reasons:
            database = self.get_database_path(path)
            if is_under(path, self.withhold_paths):
                self.reasons[path] = "withhold_paths in rea.toml lists it"
            elif database != path and (reason := self.get_reason(database)):
                self.reasons[path] = reason
            else:
                self.reasons[path] = classify_file(path, self.read_versions(path))
        return self.reasons[path]

    def is_named(self, path: str) -> bool:
        """Whether the author asked for `path`, or for the database that it belongs to, to ship."""
        names = {composed(path), self.get_database_path(composed(path))}
        return any(name in self.named_files or is_under(name, self.ship_paths) for name in names)

    def __contains__(self, path: object) -> bool:
        # A file that only an attempt has is never withheld, so that its name cannot exempt it from a guard.
        if not isinstance(path, str) or composed(path) not in self.recorded_paths:
            return False
        return not self.is_named(path) and self.get_reason(path) is not None

    def get_shipped_layout(self) -> Layout:
        """Return the layout of the seed that an agent gets. A directory stays even if all its files are withheld."""
        directories, modes = self.capture.shipped_seed.layout
        return Layout(directories, {path: mode for path, mode in modes.items() if path not in self})

    def list_paths(self) -> list[str]:
        """Return every withheld path, in composed form. This reads the whole capture."""
        return sorted(path for path in self.recorded_paths if path in self)
