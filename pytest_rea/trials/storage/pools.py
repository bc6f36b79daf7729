"""Merging a series whose runs are in several results directories. A run that was copied between them counts once."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_rea.captures.discovery import is_case
from pytest_rea.trials.setups import Setup
from pytest_rea.trials.storage.formats import Run
from pytest_rea.trials.storage.results import Series


@dataclass
class Pool(Series):
    """The union of several series. Each member numbers its trials from 1, so the pool renumbers them."""

    members: list[Series] = field(default_factory=list)
    runs_by_id: dict[str, Run] = field(default_factory=dict)
    directories_by_id: dict[str, Path] = field(default_factory=dict)
    last_trial: int = 0
    counted_trials: set[int] = field(default_factory=set)

    def load_runs(self) -> list[Run]:
        return list(self.runs_by_id.values())

    def get_run_directory(self, run: Run) -> Path:
        return self.directories_by_id[run.id]

    def add_trial(self, runs: list[Run], directory: Path) -> None:
        """Add the runs of one trial from `directory`, except those that the pool already has.

        Two copies of a directory may each have resumed the same trial. The second verdict becomes a new trial.
        """
        new_runs = [run for run in runs if run.id not in self.runs_by_id]
        known_trials = [self.runs_by_id[run.id].trial for run in runs if run.id in self.runs_by_id]
        has_verdict = any(run.is_counted for run in new_runs)
        if not known_trials or (has_verdict and known_trials[0] in self.counted_trials):
            self.last_trial += 1
            trial = self.last_trial
        else:
            trial = known_trials[0]
        if has_verdict:
            self.counted_trials.add(trial)
        for run in new_runs:
            self.runs_by_id[run.id] = copy.replace(run, trial=trial)
            self.directories_by_id[run.id] = directory

    def add_series(self, series: Series) -> None:
        """Add the runs of `series`. Its requested trials are added too, unless it is a copy of a member."""
        self.members.append(series)
        runs = series.load_runs()
        if any(run.id in self.runs_by_id for run in runs):
            requested_count = max(self.trials, series.trials)
        else:
            requested_count = self.trials + series.trials
        runs_by_trial: dict[int, list[Run]] = {}
        for run in runs:
            runs_by_trial.setdefault(run.trial, []).append(run)
        for trial in sorted(runs_by_trial):
            self.add_trial(runs_by_trial[trial], series.directory)
        self.trials = max(requested_count, self.last_trial)
        self.not_run = self.not_run or series.not_run


def merge_series(members: Sequence[Series]) -> Series:
    """Return the pool of `members`, or the only member."""
    if len(members) == 1:
        return members[0]
    # Results from another machine may refer to a capture that does not exist here.
    template = next((series for series in members if is_case(series.capture)), members[0])
    pool = Pool(**vars(template))
    pool.trials = 0
    for series in members:
        pool.add_series(series)
    return pool


def pool_series(all_series: Sequence[Series]) -> list[Series]:
    """Merge the series that have the same setup and directory name.

    The name identifies the version of the task and, for the scripted agent, of its solution.
    """
    groups: dict[tuple[Setup, str], dict[Path, Series]] = {}
    for series in all_series:
        members_by_directory = groups.setdefault((series.setup, series.directory.name), {})
        members_by_directory[series.directory.resolve()] = series
    return [merge_series(list(members.values())) for members in groups.values()]


def expand_pools(all_series: Sequence[Series]) -> list[Series]:
    """Return `all_series` with each pool replaced by its members."""
    expanded = []
    for series in all_series:
        if isinstance(series, Pool):
            expanded.extend(series.members)
        else:
            expanded.append(series)
    return expanded
