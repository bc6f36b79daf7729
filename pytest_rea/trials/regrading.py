"""Grading stored homes with the current version of their task. The trial's own verdict is always preserved."""

import copy
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from pytest_rea.errors import ReaError
from pytest_rea.migrations.results import SERIES_FILE
from pytest_rea.readings.state import FileViews
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.grades import Grade
from pytest_rea.trials.outcomes import list_reasons
from pytest_rea.trials.rates import select_counted_runs
from pytest_rea.trials.redaction import Redaction
from pytest_rea.trials.storage.blob_store import MissingArtifact
from pytest_rea.trials.storage.digests import compute_start_digest, compute_task_digest
from pytest_rea.trials.storage.formats import MAX_TRIALS, Run
from pytest_rea.trials.storage.results import Series, load_series, write_run
from pytest_rea.trials.storage.runs import build_check_result
from pytest_rea.trials.storage.saved_runs import SavedRun, group_run_copies


class Regraded(NamedTuple):
    """The outcome of regrading one run: either `run` with its new verdict, or the reason `why_not`."""

    # The records that existed before, oldest verdict first.
    copies: Sequence[SavedRun]
    run: Run | None = None
    why_not: str | None = None

    @property
    def saved(self) -> SavedRun:
        """The oldest record, which is the trial's own unless that was deleted."""
        return self.copies[0]

    @property
    def first_status(self) -> str:
        """The status in the trial."""
        return self.saved.run.trial_verdict.status

    @property
    def last_status(self) -> str:
        """The status at the previous regrade, or in the trial if there was none."""
        return self.copies[-1].run.status

    @property
    def has_flipped(self) -> bool:
        """Whether the new status differs from either earlier one."""
        return self.run is not None and {self.first_status, self.last_status} != {self.run.status}


def group_counted_runs(all_series: Sequence[Series]) -> list[list[SavedRun]]:
    """Return the records of each run that has a verdict."""
    return [copies for copies in group_run_copies(all_series) if copies[0].run.is_counted]


def apply_grade(run: Run, grade: Grade) -> Run:
    """Return a copy of `run` with the verdict of `grade`. Its reason is kept if the same checks fail."""
    checks = [build_check_result(row, Redaction(None)) for row in grade.rows()]
    graded = copy.replace(run, checks=checks, score=grade.score)
    failed_ids = [check.id for check in graded.failed_checks]
    if failed_ids == [check.id for check in run.failed_checks]:
        return graded
    reason = "; ".join(list_reasons(failed_ids, run.ran_out_of))
    if not failed_ids:
        return copy.replace(graded, status="passed", category=None, reason=reason)
    return copy.replace(graded, status="missed", category=run.category or "agent", reason=reason)


class Regrader:
    """Regrades the series of one task in one results directory. Raises `ReaError` if `case` does not validate."""

    def __init__(self, case: Case, is_dry_run: bool) -> None:
        if problems := case.validate("any").problems:
            raise ReaError("\n".join(["the task does not validate", *problems]))
        self.case = case
        self.is_dry_run = is_dry_run
        self.task_digest = compute_task_digest(case)
        self.start_digest = compute_start_digest(case)
        # Each series that runs were added to, with the numbers of its counted trials.
        self.targets: dict[Path, tuple[Series, set[int]]] = {}

    def grade_run(self, saved: SavedRun) -> Grade:
        """Grade the stored home of `saved`. Raises `MissingArtifact` if that is not possible."""
        home = saved.open_home_for_grading(self.case, self.start_digest)
        return self.case.grade_state(FileViews(home, self.case.limits), home.host)

    def get_target_directory(self, source: Series) -> Path:
        """Return the series directory for the current task, with the setup and solution of `source`."""
        solution_suffix = source.directory.name.rpartition(source.digest)[2]
        return source.directory.with_name(f"{self.case.task.name}-{self.task_digest}{solution_suffix}")

    def open_target_series(self, source: Series) -> tuple[Series, set[int]]:
        """Load or create the series that the runs of `source` join, and return it with its counted trials."""
        directory = self.get_target_directory(source)
        if directory not in self.targets:
            if (directory / SERIES_FILE).exists():
                series = load_series(directory)
            else:
                capture, name = self.case.capture.directory, self.case.task.name
                series = copy.replace(source, directory=directory, capture=capture, task=name, digest=self.task_digest)
                series.save()
            self.targets[directory] = series, set(select_counted_runs(series.load_runs()))
        return self.targets[directory]

    def save_verdict(self, run: Run, copies: Sequence[SavedRun]) -> None:
        """Save the verdict of `run` in the current task's series, updating the record there or adding one."""
        original = copies[0]
        timestamp = datetime.now(UTC).isoformat(timespec="microseconds")
        history: dict[str, Any] = {"regraded": timestamp, "first_verdict": original.run.trial_verdict}
        directory = self.get_target_directory(original.series)
        for saved in copies:
            if saved.series.directory == directory:
                if saved is not copies[-1] or saved.run.verdict != run.verdict:
                    write_run(saved.file, copy.replace(saved.run, **dict(run.verdict), **history))
                return
        series, counted_trials = self.open_target_series(original.series)
        trial = run.trial
        if trial in counted_trials:
            trial = next(number for number in count(1) if number not in counted_trials)
        if trial > MAX_TRIALS:
            raise MissingArtifact(f"today's task has {MAX_TRIALS:,} trials by this agent already")
        # The recording stays with the original record, where the report finds it.
        series.add_run(copy.replace(run, trial=trial, screen=None, **history))
        counted_trials.add(trial)

    def regrade_series(self, all_series: Sequence[Series]) -> Iterator[Regraded]:
        """Regrade each counted run of `all_series`, and save its verdict unless this is a dry run."""
        for copies in group_counted_runs(all_series):
            try:
                run = apply_grade(copies[0].run, self.grade_run(copies[0]))
                if not self.is_dry_run:
                    self.save_verdict(run, copies)
            except MissingArtifact as error:
                yield Regraded(copies, why_not=str(error))
            else:
                yield Regraded(copies, run)
