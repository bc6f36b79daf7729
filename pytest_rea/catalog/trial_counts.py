"""The source of solve rates. It imports `trials/`, which reads the stored results, only when a rate is requested."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pytest_rea.catalog.capture_cache import FamilyCache
from pytest_rea.catalog.case_options import CaseOptions
from pytest_rea.catalog.task_names import read_task_name
from pytest_rea.errors import ReaError

if TYPE_CHECKING:
    from pytest_rea.trials.solve_counts import StoredTrials

RESULTS_VARIABLE = "REA_RESULTS"
DEFAULT_RESULTS = Path("rea-trials")


class TrialCount(NamedTuple):
    passed: int = 0
    counted: int = 0

    @property
    def solve_rate(self) -> float | None:
        return self.passed / self.counted if self.counted else None


class TrialCounter:
    """Counts the trials in `results_directory`, which defaults to `$REA_RESULTS` and then to ./rea-trials."""

    def __init__(self, results_directory: str | Path | None = None) -> None:
        named_directory = results_directory or os.environ.get(RESULTS_VARIABLE)
        self.is_default = not named_directory
        self.directory = Path(named_directory or DEFAULT_RESULTS)

    @cached_property
    def stored_trials(self) -> StoredTrials | None:
        if not self.directory.is_dir():
            return None
        from pytest_rea.trials.solve_counts import StoredTrials

        return StoredTrials(self.directory)

    def require_trials(self) -> None:
        """Raise `ReaError` unless the directory has trials. Otherwise a wrong path would match no task, silently."""
        if self.stored_trials is None or not self.stored_trials.series_by_task:
            raise ReaError(
                f"{self.directory}: there are no trials here, so no solve rate is known; run rea trials, or name "
                f"the results directory in the environment variable {RESULTS_VARIABLE}"
            )

    def count_trials(self, members: Sequence[Path], options: CaseOptions) -> TrialCount:
        """Count the trials of the current version of each of `members`, which belong to one family."""
        stored_trials = self.stored_trials
        if stored_trials is None:
            return TrialCount()
        cache = FamilyCache(members[0], options)
        verdicts = []
        for member in members:
            verdicts += stored_trials.list_verdicts(read_task_name(member), member, cache)
        return TrialCount(sum(verdicts), len(verdicts))
