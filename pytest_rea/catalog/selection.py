"""The one selection of tasks that the commands, pytest and the adapters share."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pytest_rea.catalog.case_options import DEFAULT_OPTIONS, CaseOptions
from pytest_rea.catalog.entries import TaskEntry
from pytest_rea.catalog.expressions import parse_selection
from pytest_rea.catalog.splits import require_separate_splits
from pytest_rea.catalog.trial_counts import TrialCounter
from pytest_rea.errors import ReaError
from pytest_rea.tasks.case import list_captures_with_tasks


def convert_paths(paths: str | Path | Iterable[str | Path]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | Path) else list(map(Path, paths))


class Catalog:
    """Creates and filters the entries of tasks. Raises `ReaError` if `select` is invalid or lacks its trials."""

    def __init__(
        self, select: str | None = None, options: CaseOptions = DEFAULT_OPTIONS, results: str | Path | None = None
    ) -> None:
        self.select = select
        self.selection = parse_selection(select)
        self.options = options
        self.trial_counter = TrialCounter(results)
        if self.selection.field_names & {"solve_rate", "trials"}:
            self.trial_counter.require_trials()

    def create_entry(self, directory: Path) -> TaskEntry:
        return TaskEntry(directory, self.trial_counter, self.options)

    def find_entries(self, paths: Sequence[Path], with_unrecorded: bool = False) -> list[TaskEntry]:
        """Return an entry for each task at or under `paths`, whether or not it matches."""
        directories: dict[Path, Path] = {}
        for directory in list_captures_with_tasks(paths, with_unrecorded):
            directories.setdefault(directory.resolve(), directory)
        return list(map(self.create_entry, directories.values()))

    def may_match(self, entry: TaskEntry) -> bool:
        """Return whether `entry` matches, or is too broken to tell. Such a task must be reported, and not dropped."""
        try:
            return bool(self.selection.matches(entry))
        except ReaError, OSError:
            return True

    def select_directories(self, paths: Sequence[Path], keep_broken: bool = False) -> list[Path]:
        """Return the matching captures. With `keep_broken`, one whose fields are unreadable matches too."""
        entries = self.find_entries(paths)
        require_separate_splits(entries)
        is_selected = self.may_match if keep_broken else self.selection.matches
        directories = [entry.directory for entry in entries if is_selected(entry)]
        if entries and not directories:
            locations = " ".join(map(str, paths))
            raise ReaError(f"no task matches the selection: {self.select}\nTo see their fields: rea list {locations}")
        return directories


def select_captures(
    paths: Iterable[str | Path], select: str | None = None, *, results: str | Path | None = None
) -> list[Path]:
    """Return the directories of the tasks at or under `paths` that match `select`, without their variants.

    A capture that has no task yet is returned only if it is one of `paths`, or if no capture has a task.

    Args:
        paths: Captures, or directories of captures.
        select: An expression such as `split == "train" and "calc" in tags`. By default every task matches.
        results: The results directory for `solve_rate`. The default is `$REA_RESULTS`, and then ./rea-trials.

    Raises:
        Refused: A seed occurs in two splits, among all the tasks under `paths`.
        ReaError: `select` is invalid, matches no task, or needs a field that cannot be read.
    """
    return Catalog(select, results=results).select_directories(convert_paths(paths))
