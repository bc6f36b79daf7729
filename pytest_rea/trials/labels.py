"""Keeping the home that a trial left as an attempt of its capture."""

import json
import shutil
from typing import Literal, NamedTuple

from pytest_rea.captures.capture import Attempt
from pytest_rea.captures.discovery import is_variant
from pytest_rea.captures.roles import is_under
from pytest_rea.desktop.home_copies import OUT_OF_THE_HOME
from pytest_rea.desktop.home_snapshots import write_home
from pytest_rea.desktop.recording.writers import (
    DIRECTORY_NAME,
    DIRECTORY_NAME_RULE,
    require_free,
    rewrite_files,
    write_layout,
)
from pytest_rea.errors import ReaError, Refused
from pytest_rea.grading.checks.layout_checks import Layout
from pytest_rea.grading.host_names import SHIPPED_HOST, Host, HostRewriter
from pytest_rea.grading.messages.previews import made_visible
from pytest_rea.grading.temporary_files import is_sibling_lock
from pytest_rea.readings.state import FileViews
from pytest_rea.tasks.case import Case, home_files
from pytest_rea.tasks.grades import Grade
from pytest_rea.trials.report.comparison import Comparer
from pytest_rea.trials.storage.blob_store import MissingArtifact, compute_sha256
from pytest_rea.trials.storage.digests import compute_start_digest
from pytest_rea.trials.storage.saved_runs import SavedRun
from pytest_rea.views.files import Files, MemoryFiles
from pytest_rea.views.filesystem_layout import EMPTY_DECLARED_LAYOUT, DeclaredLayout
from pytest_rea.views.limits import Unreadable


class LabelResult(NamedTuple):
    attempt: Attempt
    outcome: Literal["added", "relabelled", "already held"]
    # Of the trial's home, by today's task.
    grade: Grade


def list_outcomes(grade: Grade) -> list[str]:
    return [verdict.outcome for verdict in grade.verdicts.values()]


def read_readable_files(files: Files) -> dict[str, bytes]:
    contents = {}
    for path in files.paths():
        try:
            contents[path] = files.read(path)
        except Unreadable, MissingArtifact:
            continue
    return {path: data for path, data in contents.items() if data is not None}


class Labeller:
    def __init__(self, case: Case, saved: SavedRun) -> None:
        self.case = case
        self.capture = case.capture
        self.home = saved.open_home(case, compute_start_digest(case))
        self.state = FileViews(self.home, case.limits)
        self.grade = case.grade_state(self.state, self.home.host)
        self.comparer = Comparer(case)
        self.files = self.rewrite_to_capture_host()
        modes = {path: mode for path, mode in self.home.layout.modes.items() if path in self.files}
        modes |= self.home.layout.get_directory_modes()
        self.stated = DeclaredLayout.of(Layout(self.home.layout.folders, modes))

    def rewrite_to_capture_host(self) -> dict[str, bytes]:
        """Return the files with the trial's home path and host name rewritten to the capture's."""
        host = Host(*(own or shipped for own, shipped in zip(self.capture.host, SHIPPED_HOST, strict=True)))
        files = {path: self.home.store.read_blob(digest) for path, digest in self.home.listing.files.items()}
        locks = {path for path in files if is_sibling_lock(path, files)} - set(self.capture.shipped_seed.paths())
        unlocked = {path: data for path, data in files.items() if path not in locks}
        return rewrite_files(unlocked, HostRewriter([self.home.host], host))

    def is_stored_as(self, attempt: Attempt) -> bool:
        """Return whether `attempt` is identical to this home."""
        files = home_files(attempt.home, self.capture)
        if files.paths() != sorted([*self.files, *self.home.listing.irregular]):
            return False
        return read_readable_files(files) == self.files and DeclaredLayout.of(files.layout) == self.stated

    def is_equivalent(self, state: FileViews, *hosts: Host) -> bool:
        if list_outcomes(self.case.grade_state(state, *hosts)) != list_outcomes(self.grade):
            return False
        try:
            return not self.comparer.between(state, self.state, self.home.host, *hosts)
        except MissingArtifact:
            return False

    def find_equivalent_attempt(self, label: str) -> Attempt | None:
        """Return an attempt with `label` and the same result. Raises `Refused` if it has the other label."""
        for attempt in self.capture.attempts:
            state = FileViews(home_files(attempt.home, self.capture), self.case.limits)
            if self.is_equivalent(state, Host(str(attempt.home.resolve()))):
                if attempt.label == label:
                    return attempt
                raise Refused(
                    f"{attempt.home} left the same result, and is labelled {attempt.label}. If that is mistaken, "
                    f"remove it or move it to {label}/. --force keeps both"
                )
        return None

    def create_attempt(self, label: str, name: str) -> Attempt:
        if not DIRECTORY_NAME.fullmatch(name):
            raise ReaError(f"--name is {DIRECTORY_NAME_RULE}; got {name!r}")
        require_free(directory := self.capture.directory / label / name, "Give another --name")
        return Attempt(label, name, directory)

    def compute_default_name(self) -> str:
        digests = {path: compute_sha256(data) for path, data in self.files.items()}
        described = json.dumps([digests, self.stated.as_json(), sorted(self.home.listing.irregular)], sort_keys=True)
        return f"trial-{compute_sha256(described.encode())[:8]}"

    def depends_on_declared_layout(self) -> bool:
        """Return whether a check's outcome would change without the home's empty directories and file modes."""
        grades = []
        for layout in (self.stated, EMPTY_DECLARED_LAYOUT):
            grades.append(self.case.grade_state(FileViews(MemoryFiles(self.files, layout), self.case.limits)))
        return list_outcomes(grades[0]) != list_outcomes(grades[1])

    def write(self, attempt: Attempt) -> None:
        """Write the home as `attempt`. It is kept only if each check gives the same result as on the trial's home."""
        listing = self.home.listing
        for path, reason in {**listing.unreadable, **listing.gaps}.items():
            # A later draft would learn that the file may be lost.
            if is_under(path, self.capture.owned_paths) and self.comparer.is_of_interest(path, set(self.state)):
                raise Refused(made_visible(f"it is not kept, since the attempt would lack {path}: {reason}"))
        if is_variant(self.capture.directory) and self.depends_on_declared_layout():
            raise Refused(
                "it is not kept, since its verdict depends on an empty directory or a file mode, which git does not "
                "store and a variant has no capture.json to declare; label a trial of the family's own task instead"
            )
        write_home(attempt.home, self.files, self.stated)
        try:
            for path in listing.irregular:
                (attempt.home / path).parent.mkdir(parents=True, exist_ok=True)
                (attempt.home / path).symlink_to(OUT_OF_THE_HOME)
            if list_outcomes(self.case.grade(attempt.home)) != list_outcomes(self.grade):
                raise Refused(
                    "it is not kept, since as an attempt it would not get the trial's verdict; "
                    "a check may read the name of the machine that it ran on"
                )
            write_layout(self.capture, f"{attempt.label}/{attempt.name}", self.stated)
        except BaseException:
            shutil.rmtree(attempt.home)
            raise

    def move(self, old: Attempt, new: Attempt) -> None:
        new.home.parent.mkdir(exist_ok=True)
        write_layout(self.capture, f"{new.label}/{new.name}", self.stated)
        old.home.rename(new.home)
        write_layout(self.capture, f"{old.label}/{old.name}", EMPTY_DECLARED_LAYOUT)

    def label(self, label: str, name: str | None, force: bool) -> LabelResult:
        if label == "wrong" and not force and self.is_equivalent(self.case.end):
            raise Refused("it left the same result as the recording, which must pass; add --force to label it anyway")
        containers = [attempt for attempt in self.capture.attempts if self.is_stored_as(attempt)]
        if contrary := [attempt for attempt in containers if attempt.label != label]:
            attempt = self.create_attempt(label, name or contrary[0].name)
            self.move(contrary[0], attempt)
            return LabelResult(attempt, "relabelled", self.grade)
        if containers:
            return LabelResult(containers[0], "already held", self.grade)
        if not force and (find_equivalent_attempt := self.find_equivalent_attempt(label)):
            return LabelResult(find_equivalent_attempt, "already held", self.grade)
        attempt = self.create_attempt(label, name or self.compute_default_name())
        self.write(attempt)
        return LabelResult(attempt, "added", self.grade)
