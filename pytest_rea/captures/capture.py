"""A capture, whatever its format, and the two checkpoints that a task compares."""

import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pytest_rea.captures.discovery import ATTEMPT_LABELS, NEAR_MISS_PREFIX, RESAVED, is_directory
from pytest_rea.captures.roles import Role
from pytest_rea.captures.scrub import rewrite_file
from pytest_rea.captures.services import ServiceDefinition
from pytest_rea.captures.session_settings import DEFAULT_SESSION_SETTINGS
from pytest_rea.errors import ReaError, Refused
from pytest_rea.grading.checks.layout_checks import VISIBLE_HOME, Layout
from pytest_rea.grading.host_names import Host, HostRewriter
from pytest_rea.views.files import Files, FolderFiles, MemoryFiles, layout_in
from pytest_rea.views.filesystem_layout import EMPTY_DECLARED_LAYOUT, DeclaredLayout
from pytest_rea.views.formats import SIDECARS, SQLITE_MAGIC
from pytest_rea.views.limits import Unreadable

# The names of the checkpoint that REA takes by itself when a capture ends.
CLOSING_CHECKPOINTS = ("stop", "time-limit", "exit")


class Application(NamedTuple):
    """The recorded application's title, command, package and window class."""

    title: str
    # The name that a bundle gives its environment.
    environment: str
    command: tuple[str, ...] = ()
    package: str | None = None
    version: str | None = None
    window_class: str | None = None
    window_title: str | None = None
    package_kind: str = "deb"
    # Under the home, where the application was not started in the home itself.
    working_directory: str = ""
    # Further names that its dconf keys may stand under.
    other_names: tuple[str, ...] = ()

    @property
    def names(self) -> set[str]:
        program = self.command[0].rpartition("/")[2] if self.command else None
        return {name.lower() for name in (self.package, program, self.window_class, *self.other_names) if name}


class Recording(ABC):
    """The base class of a capture format, which provides checkpoints and the roles of files."""

    application: Application | None = None
    host = Host()
    session_settings = DEFAULT_SESSION_SETTINGS
    evidence_id: str | None = None
    # In order. A name may be there twice, and is then no use as an option.
    checkpoints: list[tuple[str, Files]]
    # Empty directories and modes, by the name of a checkpoint or of an attempt, such as right/redo.
    stated: Mapping[str, DeclaredLayout] = {}
    # Why a bundle could not install or start the application. Each completes the sentence "the capture ...".
    export_problems: Sequence[str] = ()
    export_warnings: Sequence[str] = ()
    # Whether the checkpoints contain every visible file of the home, so that checks may read any of them.
    records_whole_home = False
    # By path, the seconds after an input within which the application may still write the file.
    write_delays: Mapping[str, float] = {}

    @property
    @abstractmethod
    def roles(self) -> Mapping[str, Role]:
        """The role of every file that any checkpoint holds."""

    @property
    @abstractmethod
    def owned_paths(self) -> list[str]:
        """The directories of the documents, and the application's state. Checks may always read them."""

    @property
    def named_files(self) -> Collection[str]:
        """The files that the author chose one by one. They ship even if they are sign-in files."""
        return [path for path, role in self.roles.items() if role == "document"]

    def open_resaved(self, directory: Path) -> Files:
        """Return the files of resaved/ in the capture `directory`. There may be none."""
        return FolderFiles(directory / RESAVED) if is_directory(directory / RESAVED) else MemoryFiles({})

    def load_services(self) -> list[ServiceDefinition]:
        """Return the services that start with each episode, with their source files."""
        return []

    def ships(self, path: str, checkpoint: int) -> bool:
        """Whether a file of this checkpoint belongs in a seed."""
        return True

    def remove_session_state(self, path: str, data: bytes) -> bytes:
        """Return the seed file `data` without what shows that the application was running when it was recorded."""
        return data

    def list_unshippable(self, checkpoint: int) -> Mapping[str, str]:
        """Return each entry that belongs in a seed made from `checkpoint` but cannot be shipped, with the cause.

        A path is absolute if the entry has no path of its own under the home.
        """
        return {}

    def recorded_at(self, path: str, checkpoint: int) -> str:
        """The checkpoint at which this version of a file was recorded."""
        return self.checkpoints[checkpoint][0]

    def is_complete(self, checkpoint: int) -> bool:
        """Whether the recorder saw the whole home, so that a file with no change recorded really has none."""
        return True

    def has_changed(self, path: str, seed: int, end: int) -> bool:
        """A database has changed when its log or its journal has."""
        before, after = self.checkpoints[seed][1], self.checkpoints[end][1]
        try:
            if (data := before.read(path)) != after.read(path):
                return True
            sidecars = SIDECARS if data and data.startswith(SQLITE_MAGIC) else ()
            return any(before.read(path + suffix) != after.read(path + suffix) for suffix in sidecars)
        except Unreadable:
            return seed != end


class ScrubbedFiles:
    """Files without the capture's home, user and host, so that a bundle may hold them."""

    def __init__(self, recorded: Files, host: Host) -> None:
        self.recorded = recorded
        self.rewrite_hosts = HostRewriter([host])

    @property
    def layout(self) -> Layout:
        directories, modes = layout_in(self.recorded)
        return Layout(directories, {path: modes[path] for path in (*self.paths(), *directories) if path in modes})

    def paths(self) -> list[str]:
        return self.recorded.paths()

    def read(self, path: str) -> bytes | None:
        data = self.recorded.read(path)
        return None if data is None else rewrite_file(path, data, self.rewrite_hosts)


class ShippedSeed(ScrubbedFiles):
    """The seed as a bundle ships it: scrubbed, and without locks."""

    def __init__(self, recording: Recording, checkpoint: int) -> None:
        super().__init__(recording.checkpoints[checkpoint][1], recording.host)
        self.recording = recording
        self.checkpoint = checkpoint

    def paths(self) -> list[str]:
        return [path for path in self.recorded.paths() if self.recording.ships(path, self.checkpoint)]

    def read(self, path: str) -> bytes | None:
        data = super().read(path) if self.recording.ships(path, self.checkpoint) else None
        return None if data is None else self.recording.remove_session_state(path, data)

    def is_scrubbed(self, path: str) -> bool:
        return self.read(path) != self.recorded.read(path)


class Attempt(NamedTuple):
    """A state of the home that a task must pass, or must fail. `Capture.open_attempt` returns its files."""

    label: str
    name: str
    home: Path
    # Whether it is the checkpoint `name`. `home` is then not a directory, except in a plain capture.
    is_near_miss: bool = False

    @property
    def display_name(self) -> str:
        return self.name if self.is_near_miss else f"{self.label}/{self.name}"

    @property
    def is_right(self) -> bool:
        return self.label == "right"


def attempts_in(directory: Path) -> list[Attempt]:
    """Return the attempts in right/ and wrong/ of the capture `directory`. Raises `ReaError` if unreadable."""
    attempts = []
    try:
        for label in ATTEMPT_LABELS:
            if is_directory(directory / label):
                homes = filter(is_directory, sorted((directory / label).iterdir()))
                attempts += [Attempt(label, home.name, home) for home in homes]
    except OSError as error:
        raise ReaError(f"{error.filename}: the attempts cannot be read: {error.strerror}") from None
    return attempts


class Capture:
    # The turn's number, if this is one turn of a larger capture.
    turn: int | None = None

    def __init__(
        self, directory: Path, recording: Recording, seed_checkpoint: str | None, end_checkpoint: str | None
    ) -> None:
        self.directory = directory
        self.recording = recording
        self.application = recording.application
        self.host = recording.host
        self.seed_index = self.index_of(seed_checkpoint) if seed_checkpoint else 0
        self.end_index = self.index_of(end_checkpoint) if end_checkpoint else self.find_default_end()
        self.seed_checkpoint, self.seed = recording.checkpoints[self.seed_index]
        self.end_checkpoint, self.end = recording.checkpoints[self.end_index]
        if self.end_index < self.seed_index:
            raise Refused(
                f"{directory}: the end checkpoint {self.end_checkpoint!r} "
                f"comes before the seed {self.seed_checkpoint!r}"
            )
        self.shipped_seed = ShippedSeed(recording, self.seed_index)

    def find_default_end(self) -> int:
        """Return the index of the last checkpoint that is not a near miss, and is not just what one left behind."""
        names = [name for name, _ in self.recording.checkpoints]
        later_indexes = range(self.seed_index + 1, len(names))
        candidates = [index for index in later_indexes if not names[index].startswith(NEAR_MISS_PREFIX)]
        if later_indexes and not candidates:
            raise Refused(
                f"{self.directory}: every checkpoint after the seed is a near miss, since its name starts with "
                f"{NEAR_MISS_PREFIX}; record the end, or name it with --end-checkpoint or end_checkpoint in rea.toml"
            )
        last_index = len(names) - 1
        if len(candidates) > 1 and names[last_index] in CLOSING_CHECKPOINTS and self.repeats_near_miss(last_index):
            candidates.pop()
        return max(candidates, default=last_index)

    def repeats_near_miss(self, index: int) -> bool:
        """Whether the checkpoint before `index` is a near miss whose edit is still in place at `index`."""
        if not self.recording.checkpoints[index - 1][0].startswith(NEAR_MISS_PREFIX):
            return False
        for role in ("document", "application_state"):
            paths = [path for path, path_role in self.roles.items() if path_role == role]
            if any(self.recording.has_changed(path, index - 1, index) for path in paths):
                return False
            if any(self.recording.has_changed(path, self.seed_index, index) for path in paths):
                # Settings that the application saves as it exits do not alter an edit of documents.
                return True
        return True

    def describe_end(self) -> str | None:
        """Return a sentence that names the end checkpoint, if near misses may have decided which it is."""
        if not any(name.startswith(NEAR_MISS_PREFIX) for name, _ in self.recording.checkpoints):
            return None
        return f"the end is the checkpoint {self.end_checkpoint!r}; choose another with --end-checkpoint"

    def index_of(self, name: str) -> int:
        names = [name for name, _ in self.recording.checkpoints]
        if name not in names:
            raise Refused(f"{self.directory}: no checkpoint is named {name!r}; the capture has {', '.join(names)}")
        if names.count(name) > 1:
            raise ReaError(f"{self.directory}: {names.count(name)} checkpoints are named {name!r}; rename all but one")
        return names.index(name)

    @property
    def roles(self) -> Mapping[str, Role]:
        return self.recording.roles

    @property
    def owned_paths(self) -> list[str]:
        return self.recording.owned_paths

    @property
    def served_paths(self) -> list[str]:
        """The paths that checks may read, and that a bundle serves. Test a path against them with `is_served`."""
        return [*self.owned_paths, VISIBLE_HOME] if self.recording.records_whole_home else self.owned_paths

    @property
    def states_its_end(self) -> bool:
        """Whether the end is known to have no other empty directories than those that it shows."""
        return self.end_checkpoint in self.recording.stated

    def stated_for(self, home: str | Path) -> DeclaredLayout:
        """What the capture says of a home that lies in it."""
        if not self.recording.stated:
            return EMPTY_DECLARED_LAYOUT
        name = os.path.relpath(os.path.realpath(home), os.path.realpath(self.directory))
        return self.recording.stated.get(name, EMPTY_DECLARED_LAYOUT)

    @cached_property
    def resaved(self) -> Files:
        """The files of the first checkpoint, as the application saves them with no edit. There may be none."""
        is_checkpoint = any(name == RESAVED for name, _ in self.recording.checkpoints)
        if self.seed_index or is_checkpoint:
            return MemoryFiles({})
        return ScrubbedFiles(self.recording.open_resaved(self.directory), self.host)

    @cached_property
    def attempts(self) -> list[Attempt]:
        """The directories in right/ and wrong/."""
        return attempts_in(self.directory)

    def find_near_miss(self, task_name: str) -> Attempt | None:
        """Return the checkpoint near-`task_name` as a wrong attempt, or None if there is none."""
        name = NEAR_MISS_PREFIX + task_name
        if all(checkpoint != name for checkpoint, _ in self.recording.checkpoints):
            return None
        return Attempt("wrong", name, self.directory / name, is_near_miss=True)

    def list_attempts(self, task_name: str) -> list[Attempt]:
        """Return every attempt of the task `task_name`: the directories, then its near miss."""
        near_miss = self.find_near_miss(task_name)
        return [*self.attempts, near_miss] if near_miss else self.attempts

    def open_attempt(self, attempt: Attempt) -> Files:
        if attempt.is_near_miss:
            return self.recording.checkpoints[self.index_of(attempt.name)][1]
        return FolderFiles(attempt.home, stated=self.stated_for(attempt.home))
