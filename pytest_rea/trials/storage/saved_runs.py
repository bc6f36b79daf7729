"""A run together with its file and series, and access to the home that it produced."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pytest_rea.errors import ReaError
from pytest_rea.migrations.results import RUN_FILE, SERIES_FILE
from pytest_rea.tasks.case import Case
from pytest_rea.trials.storage.blob_store import MissingArtifact
from pytest_rea.trials.storage.formats import Run
from pytest_rea.trials.storage.homes import StoredHome
from pytest_rea.trials.storage.results import Series, load_run, load_series


class SavedRun(NamedTuple):
    """One record of a run in a results directory."""

    series: Series
    file: Path
    run: Run

    def open_home(self, case: Case, start_digest: str) -> StoredHome:
        """Return the run's home, on which the checks of `case` can be evaluated.

        Args:
            case: The current version of the task.
            start_digest: The value of `compute_start_digest(case)`.

        Raises:
            MissingArtifact: The home or an owned path was not stored, or the start state has changed.
        """
        if self.run.home is None:
            raise MissingArtifact("it kept no files")
        if self.series.start != start_digest:
            raise MissingArtifact("the seed or the launch command has changed since it ran")
        home = StoredHome(self.series.store, self.run.home)
        # A check on a directory lists its files, and would treat a file that was not stored as absent.
        for path in case.capture.owned_paths:
            home.require_in_scope(path)
        return home

    def open_home_for_grading(self, case: Case, start_digest: str) -> StoredHome:
        """Return `open_home`'s result, but raise `MissingArtifact` also if the prompt has changed."""
        home = self.open_home(case, start_digest)
        if self.series.prompt != case.task.prompt:
            raise MissingArtifact("the prompt has changed since it ran, so the agent was asked for something else")
        return home


def group_run_copies(all_series: Iterable[Series]) -> list[list[SavedRun]]:
    """Return the records of each run, oldest verdict first. Regrading for a changed task adds a record."""
    copies_by_id: dict[str, list[SavedRun]] = {}
    for series in all_series:
        for file in series.list_run_files():
            run = load_run(file)
            copies_by_id.setdefault(run.id, []).append(SavedRun(series, file, run))
    for copies in copies_by_id.values():
        copies.sort(key=lambda saved: saved.run.regraded or "")
    return list(copies_by_id.values())


def load_saved_run(path: Path) -> SavedRun:
    """Read the run file at `path`, whose `.json` suffix is optional.

    Raises:
        ReaError: `path` is not a run file in a series directory, or is damaged.
    """
    file = path
    if not path.suffix:
        file = path.parent / f"{path.name}.json"
    if not (RUN_FILE.fullmatch(file.name) and file.is_file() and (file.parent / SERIES_FILE).is_file()):
        raise ReaError(f"{path}: no such run; give a run-N.json in a results directory, as `rea report` shows them")
    return SavedRun(load_series(file.resolve().parent), file, load_run(file))
