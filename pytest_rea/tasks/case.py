"""A task together with its capture and settings."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from pytest_rea.captures.capture import Attempt, Capture
from pytest_rea.captures.discovery import TASK_FILE, cases_under, is_capture, is_directory, path_exists
from pytest_rea.captures.follow_ups import FollowUp
from pytest_rea.captures.load import load_capture, load_seed_capture
from pytest_rea.captures.turns import FilesWithSnapshots, TurnCapture
from pytest_rea.captures.withheld_files import WithheldFiles
from pytest_rea.errors import ReaError, Refused
from pytest_rea.grading.credit.workloads import Workload
from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.host_names import Host
from pytest_rea.grading.verdicts import Check, State
from pytest_rea.migrations.checks import Evidence
from pytest_rea.migrations.records import load_original_checks
from pytest_rea.migrations.tasks import MigratedChecks, migrate_checks
from pytest_rea.readings.state import FileViews
from pytest_rea.tasks.cached_workloads import load_workload
from pytest_rea.tasks.capture_validation import list_named_files, refusals
from pytest_rea.tasks.grades import Grade, grade_state
from pytest_rea.tasks.hosts import read_hosts
from pytest_rea.tasks.settings import SEED_RULES, Settings, load_settings
from pytest_rea.tasks.task import Problem, Task, read_task
from pytest_rea.tasks.turn_validation import find_checkpoint_problems, find_turn_problems, list_turn_checkpoints
from pytest_rea.tasks.unchecked_tasks import explain_missing_end, has_no_checks, needs_recording
from pytest_rea.tasks.validation import Validation, explain_near_miss
from pytest_rea.views.files import Files, FolderFiles
from pytest_rea.views.limits import LIMITS
from pytest_rea.views.setup_changes import FilesBeforeSetup


def home_files(home: str | Path, capture: Capture | None = None) -> FolderFiles:
    """A home that lies in `capture` also has the empty directories and modes that the capture states."""
    try:
        if not is_directory(Path(home)):
            cause = "not a directory" if path_exists(Path(home)) else "no such directory"
            raise ReaError(f"{home}: {cause}; give the home to be graded")
        os.scandir(home).close()
    except OSError as error:
        raise ReaError(f"{home}: the home cannot be read: {error.strerror}") from None
    return FolderFiles(home, stated=capture.stated_for(home)) if capture else FolderFiles(home)


class Case:
    """A capture with its task, as `.capture` and `.task`. It keeps the files that it has parsed in memory."""

    def __init__(
        self,
        capture: Capture,
        settings: Settings,
        task: Task | Path | None = None,
    ) -> None:
        self.capture = capture
        self.settings = settings
        self.limits = LIMITS[settings.view_limits]
        self.task_source = task or capture.directory / TASK_FILE
        self.seed = FileViews(capture.shipped_seed, self.limits, is_recorded=True)
        self.resaved = FileViews(capture.resaved, self.limits, is_recorded=True)
        self.end = FileViews(capture.end, self.limits, is_recorded=True)
        self.workloads: dict[str, Workload] = {}

    @cached_property
    def parsed_task(self) -> tuple[Task, list[Problem]]:
        if isinstance(self.task_source, Task):
            return self.task_source, []
        if self.task_source == self.capture.directory / TASK_FILE and not self.task_source.exists():
            raise ReaError(f"{self.task_source}: no such file; write one with rea draft")
        if self.task_source == self.capture.directory / TASK_FILE and needs_recording(self.capture.directory):
            raise Refused(explain_missing_end(self.capture.directory))
        if self.settings.xfail and self.task_source.name == TASK_FILE and has_no_checks(self.task_source.parent):
            raise Refused(f"{self.task_source}: has no checks, which rea draft writes. {self.settings.xfail}")
        return read_task(self.task_source)

    @cached_property
    def stored_task(self) -> Task:
        """The task as its file has it. Raises `Refused` if it does not fit the schema."""
        task, problems = self.parsed_task
        task.refuse(problems)
        return task

    @cached_property
    def migrated_checks(self) -> MigratedChecks:
        return migrate_checks(self.stored_task.checks, Evidence(self.baseline(), self.list_right_attempts))

    @cached_property
    def task(self) -> Task:
        """The task in the current format. Raises `Refused` if it does not fit the schema."""
        return replace(self.stored_task, checks=self.migrated_checks.checks)

    @property
    def original_checks(self) -> list[dict[str, Any]]:
        """The checks before any migration. They identify the task in stored results."""
        return load_original_checks(self.stored_task.file, self.stored_task.checks, self.baseline())

    def list_right_attempts(self) -> Iterator[State]:
        for attempt in self.capture.attempts:
            if attempt.is_right:
                yield FileViews(self.capture.open_attempt(attempt), self.limits)

    def take_over_views(self, earlier: Case) -> None:
        """Spares reading again the recorded files that have the same bytes in another case."""
        for own, other in ((self.seed, earlier.seed), (self.resaved, earlier.resaved), (self.end, earlier.end)):
            own.reuse_entries(other)

    @cached_property
    def withheld_files(self) -> WithheldFiles:
        """The sign-in files that no agent is given, since neither the capture nor the task names them."""
        checked_files = []
        # A capture that is being drafted may have no task, or an invalid one.
        with suppress(ReaError):
            checked_files = list_named_files(self.stored_task.checks)
        return WithheldFiles(self.capture, checked_files, self.settings.ship_paths, self.settings.withhold_paths)

    def baseline(self, *hosts: Host) -> Baseline:
        return Baseline(self.seed, [self.capture.host, *hosts], self.resaved, self.end, withheld=self.withheld_files)

    def split_turns(self, task: Task) -> list[Case]:
        """Return a case for each turn of `task`. Raises `Refused` if its follow-ups do not fit the checkpoints."""
        task.refuse(list(find_checkpoint_problems(task, self.capture)))
        checkpoints = [self.capture.seed_checkpoint, *task.turn_checkpoints, self.capture.end_checkpoint]
        cases = []
        for turn, (start, end) in enumerate(pairwise(checkpoints), 1):
            case = Case(TurnCapture(self.capture, turn, start, end), self.settings, task.select_turn(turn))
            case.withheld_files = self.withheld_files
            cases.append(case)
        return cases

    @cached_property
    def turn_cases(self) -> list[Case]:
        """A case for each graded turn of a task that has several. It is empty for any other task."""
        return self.split_turns(self.task) if self.task.turn_count > 1 else []

    def list_follow_ups(self) -> Sequence[FollowUp]:
        """Return the task's follow-ups. Without a valid task, each recorded turn has one with an empty prompt."""
        with suppress(ReaError):
            return self.stored_task.follow_ups
        return [FollowUp(name, "") for name in list_turn_checkpoints(self.capture)]

    def add_recorded_turns(self, files: Files) -> Files:
        """Return the checkpoint `files` as an episode would leave it: with a snapshot of each turn but the last."""
        snapshots = [case.capture.end for case in self.turn_cases[:-1]]
        return FilesWithSnapshots(files, snapshots) if snapshots else files

    def get_workload(self, check: Check) -> Workload:
        """How much the start of its turn leaves to be done for one of the task's checks."""
        for case in self.turn_cases:
            if check in case.task.checks:
                return case.get_workload(check)
        if check["id"] not in self.workloads:
            self.workloads[check["id"]] = load_workload(check, self.baseline())
        return self.workloads[check["id"]]

    def grade_state(self, state: State, *hosts: Host) -> Grade:
        # The seed has done none of the work, and need not be graded twice to show it.
        get_workload = (lambda check: Workload(0)) if state is self.seed else self.get_workload
        if self.turn_cases and isinstance(state, FileViews) and self.is_checkpoint_after_turns(state.files):
            state = FileViews(self.add_recorded_turns(state.files), self.limits)
        baseline, *later_baselines = [case.baseline(*hosts) for case in self.turn_cases or [self]]
        return grade_state(self.task, state, baseline, get_workload, later_baselines)

    def is_checkpoint_after_turns(self, files: Files) -> bool:
        """Return whether `files` is a checkpoint of the last turn, or the directory of one."""
        home = files.home if isinstance(files, FilesBeforeSetup) else files
        root = Path(home.root) if isinstance(home, FolderFiles) else None
        checkpoints = self.capture.recording.checkpoints[self.turn_cases[-1].capture.seed_index + 1 :]
        return any(files is other or root == (self.capture.directory / name).resolve() for name, other in checkpoints)

    def grade_turn_starts(self) -> Grade:
        """Return the verdict of each check on the checkpoint at which its turn starts."""
        if not self.turn_cases:
            return self.grade_state(self.seed)
        verdicts = {}
        for case in self.turn_cases:
            verdicts.update(case.grade_turn_starts().verdicts)
        return Grade(self.task, {check["id"]: verdicts[check["id"]] for check in self.task.checks})

    def grade(self, home: str | Path, *hosts: Host) -> Grade:
        """Return the `Grade` of the directory `home`. `hosts` are further hosts whose names may be in its files."""
        files = home_files(home, self.capture)
        return self.grade_state(FileViews(files, self.limits), *read_hosts(files, self.capture), *hosts)

    def validate(self, seed_rule: str | None = None) -> Validation:
        """Grade the seed and the end, and return a `Validation`. Raises `Refused` if the task itself is invalid."""
        if seed_rule and seed_rule not in SEED_RULES:
            raise ReaError(f"the seed rule must be {' or '.join(SEED_RULES)}, not {seed_rule!r}")
        task, problems = self.parsed_task
        if not problems:
            task = self.task
        task.refuse([*problems, *refusals(task, problems, self.capture, self.seed, self.end)])
        seed_grade, end_grade = self.grade_turn_starts(), self.grade_state(self.end)
        if self.capture.turn is None:
            task.refuse(list(find_turn_problems(seed_grade, [case.capture for case in self.turn_cases])))
        near_miss = self.capture.find_near_miss(task.name)
        near_miss_grade = self.grade_attempt(near_miss) if near_miss else None
        seed_rule = seed_rule or self.settings.seed_rule
        return Validation(seed_grade, end_grade, seed_rule, near_miss_grade, self.capture.describe_end())

    def grade_attempt(self, attempt: Attempt) -> Grade:
        if attempt.is_near_miss:
            return self.grade_state(FileViews(self.capture.open_attempt(attempt), self.limits))
        return self.grade(attempt.home)

    def misgrading(self, attempt: Attempt) -> str | None:
        """Why an attempt does not get the verdict of its label, or None where it does."""
        grade = self.grade_attempt(attempt)
        if attempt.is_near_miss:
            return explain_near_miss(grade)
        if grade.passed == attempt.is_right:
            return None
        if attempt.is_right:
            return f"{attempt.home} is labelled right, and the task fails it\n{grade.explain()}"
        return (
            f"{self.task.location('checks')}: every check passes on {attempt.home}, which is labelled wrong; "
            "add a check that it fails"
        )


def open_case(
    folder: str | Path,
    task: str | Path | None = None,
    *,
    seed_checkpoint: str | None = None,
    end_checkpoint: str | None = None,
    seed_rule: str | None = None,
    view_limits: str | None = None,
    defaults: Mapping[str, Any] | None = None,
) -> Case:
    """Open a capture and its task, and return a `Case`. The keyword options override the capture's rea.toml.

    Args:
        folder: The directory of a capture or of a variant.
        task: A task file to use in place of its task.json.
        defaults: Settings that apply where rea.toml has none.
    """
    overrides = {
        "seed_checkpoint": seed_checkpoint,
        "end_checkpoint": end_checkpoint,
        "seed_rule": seed_rule,
        "view_limits": view_limits,
    }
    settings = load_settings(Path(folder), overrides, defaults)
    if needs_recording(Path(folder)):
        capture = load_seed_capture(Path(folder), settings.seed_checkpoint)
    else:
        capture = load_capture(folder, settings.seed_checkpoint, settings.end_checkpoint)
    return Case(capture, settings, Path(task) if task else None)


def find_captures(paths: Iterable[str | Path]) -> list[Path]:
    """The captures at or under each path. A path with none is kept, so that opening it says what is wrong."""
    directories = [path.parent if path.name == TASK_FILE and path.is_file() else path for path in map(Path, paths)]
    return list(
        dict.fromkeys(case for directory in directories for case in list(cases_under(directory)) or [directory])
    )


def list_captures_with_tasks(paths: Sequence[Path], with_unrecorded: bool = False) -> list[Path]:
    """Return the captures at or under `paths`, without those in a directory of captures that have no task yet.

    If none has a task, all are returned, so that opening each reports that. A task that still needs its recording
    counts only if `with_unrecorded` is true.
    """
    directories = find_captures(paths)
    with_tasks = [
        each
        for each in directories
        if each in paths or path_exists(each / TASK_FILE) or not is_capture(each)
        if each in paths or with_unrecorded or not needs_recording(each)
    ]
    return with_tasks or directories
