"""Planning the remaining trials and executing them, with retries, incremental saving and cancellation."""

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, Protocol

from pytest_rea.desktop.processes.process_group import ProcessGroup
from pytest_rea.desktop.solution import FILE_NAME, load_solution
from pytest_rea.errors import ReaError
from pytest_rea.tasks.case import Case
from pytest_rea.trials.execution.packed_bundles import BundleCache
from pytest_rea.trials.execution.worker import Endpoint, RunRequest, RunResult
from pytest_rea.trials.rates import select_counted_runs
from pytest_rea.trials.setups import SCRIPTED_AGENT, Setup
from pytest_rea.trials.storage.digests import compute_json_digest, compute_start_digest, compute_task_digest
from pytest_rea.trials.storage.formats import Run
from pytest_rea.trials.storage.results import SKIPPED_PREFIX, Series

OpenCase = Callable[[Path], Case]
# Executes one run until the event is set. Raises `ReaError` if the run could not start.
RunOnce = Callable[[RunRequest, threading.Event], RunResult]


class Trial(NamedTuple):
    """A trial of a series, numbered from 1."""

    series: Series
    number: int

    def __str__(self) -> str:
        return f"{self.series.task}, trial {self.number}"


class ProgressReporter(Protocol):
    """Receives events from the schedule's threads. Each start is followed by one of the other two."""

    def report_start(self, trial: Trial) -> None: ...

    def report_run(self, trial: Trial, run: Run, will_retry: bool) -> None: ...

    def report_not_run(self, trial: Trial, reason: str) -> None: ...


def compute_solution_suffix(capture: Path) -> str:
    """Return the suffix that gives each solution of the scripted agent its own series, or "" if there is none."""
    solution_file = capture / FILE_NAME
    if not solution_file.exists():
        return ""
    return f"-{compute_json_digest(load_solution(solution_file))[:6]}"


def plan_series(case: Case, setup: Setup, setup_directory: Path, trial_count: int) -> Series:
    """Return the series of the current version of `case` in `setup_directory`, without saving it."""
    digest = compute_task_digest(case)
    name = f"{case.task.name}-{digest}"
    not_run = None
    if setup.agent == SCRIPTED_AGENT:
        suffix = compute_solution_suffix(case.capture.directory)
        name += suffix
        if not suffix:
            not_run = f"the scripted agent plays {FILE_NAME}, and this task has none"
    if case.settings.skip:
        not_run = f"{SKIPPED_PREFIX}{case.settings.skip}"
    return Series(
        directory=setup_directory / name,
        capture=case.capture.directory,
        task=case.task.name,
        digest=digest,
        setup=setup,
        trials=trial_count,
        not_run=not_run,
        prompt=case.task.prompt,
        start=compute_start_digest(case),
    )


def list_remaining_trials(all_series: Iterable[Series]) -> list[Trial]:
    """Return the trials without a verdict, ordered by number, so that an interrupted command covers the most tasks."""
    trials: list[Trial] = []
    for series in all_series:
        if series.not_run:
            continue
        finished = select_counted_runs(series.load_runs())
        trials.extend(Trial(series, number) for number in range(1, series.trials + 1) if number not in finished)
    return sorted(trials, key=lambda trial: trial.number)


class Schedule:
    """Executes trials in threads, saves each run as it ends, and repeats a failed run up to `retries` times."""

    def __init__(
        self, run_once: RunOnce, open_case: OpenCase, endpoint: Endpoint, reporter: ProgressReporter, retries: int
    ) -> None:
        self.run_once = run_once
        self.open_case = open_case
        self.endpoint = endpoint
        self.reporter = reporter
        self.retries = retries
        self.stop = threading.Event()
        self.save_lock = threading.Lock()
        # Once this is set, no further run starts.
        self.halt_reason: str | None = None

    def record_not_run(self, trial: Trial, reason: str) -> None:
        """Save why `trial` could not start. The remaining trials of its series are then not started either."""
        with self.save_lock:
            if trial.series.not_run != reason:
                trial.series.not_run = reason
                trial.series.save()
        self.reporter.report_not_run(trial, reason)

    def build_request(self, trial: Trial, bundles: BundleCache) -> RunRequest:
        """Return the request for a run of `trial`. Raises `ReaError` if it must not start."""
        series = trial.series
        if reason := self.halt_reason or series.not_run:
            raise ReaError(reason)
        case = self.open_case(series.capture)
        if compute_task_digest(case) != series.digest:
            raise ReaError("the task was changed while its trials were running; run the command again")
        bundle = bundles.get_bundle(case, series.directory.name)
        return RunRequest(trial.number, bundle, series.setup, self.endpoint)

    def run_trial(self, trial: Trial, bundles: BundleCache) -> None:
        """Execute runs of `trial` until one has a verdict or the retries are exhausted."""
        for retry_count in range(self.retries + 1):
            if self.stop.is_set():
                return
            self.reporter.report_start(trial)
            try:
                result = self.run_once(self.build_request(trial, bundles), self.stop)
            except ReaError as error:
                self.record_not_run(trial, str(error))
                return
            if result.cleanup_error:
                self.halt_reason = f"clean-up failed after {trial}: {result.cleanup_error}"
            with self.save_lock:
                trial.series.add_run(result.run, result.recording, result.artifacts)
            is_stopping = self.halt_reason is not None or self.stop.is_set()
            will_retry = retry_count < self.retries and not result.run.is_counted and not is_stopping
            self.reporter.report_run(trial, result.run, will_retry)
            if not will_retry:
                return

    def run_trials(self, trials: Sequence[Trial], job_count: int) -> None:
        """Execute `trials`, `job_count` at a time. Active runs are torn down and saved before any exception escapes."""
        # A process group's temporary directory is removed even if this process is killed.
        with closing(ProcessGroup()) as group, ThreadPoolExecutor(job_count) as executor:
            bundles = BundleCache(group.directory)
            try:
                futures = [executor.submit(self.run_trial, trial, bundles) for trial in trials]
                for future in as_completed(futures):
                    future.result()
            finally:
                self.stop.set()
