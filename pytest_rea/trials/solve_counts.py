"""The verdicts of stored trials by task, from which the catalog computes solve rates."""

from collections import defaultdict
from pathlib import Path

from pytest_rea.catalog.capture_cache import FamilyCache
from pytest_rea.trials.rates import select_counted_runs
from pytest_rea.trials.storage.digests import compute_task_digest
from pytest_rea.trials.storage.results import Series, load_results


class StoredTrials:
    """The trials in `results_directory`. If any is a real model's, those of scripts are left out.

    Attributes:
        labels: The names of the setups whose trials are included.
    """

    def __init__(self, results_directory: Path) -> None:
        all_series = load_results(results_directory)
        included_series = [series for series in all_series if series.setup.live] or all_series
        self.labels = sorted({series.setup.label for series in included_series})
        self.series_by_task: defaultdict[str, list[Series]] = defaultdict(list)
        for series in included_series:
            self.series_by_task[series.task].append(series)

    def list_verdicts(self, task_name: str, directory: Path, cache: FamilyCache) -> list[bool]:
        """Return whether each counted trial of the current version of the task in `directory` passed."""
        if task_name not in self.series_by_task:
            return []
        digest = cache.get_or_compute(
            "task-digest", directory, str, lambda: compute_task_digest(cache.options.open_case(directory))
        )
        current_series = [series for series in self.series_by_task[task_name] if series.digest == digest]
        return [
            run.status == "passed" for each in current_series for run in select_counted_runs(each.load_runs()).values()
        ]
