"""The rows and totals of `rea list`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_rea.captures.discovery import is_case
from pytest_rea.catalog.entries import TaskEntry
from pytest_rea.catalog.selection import Catalog, convert_paths
from pytest_rea.catalog.splits import require_separate_splits
from pytest_rea.catalog.trial_counts import TrialCount
from pytest_rea.errors import ReaError


@dataclass(frozen=True)
class ListedTask:
    """One family. A value is None if it is not set or cannot be read.

    Attributes:
        name: The task's name.
        path: The capture's directory.
        application: The application's title.
        tags: The tags in rea.toml.
        difficulty: The difficulty in rea.toml.
        split: The split in rea.toml.
        valid: Whether the task, its attempts and its variants validate. None if validation was turned off.
        problems: Why the task is invalid, or why a value cannot be read.
        unanswered: The ids of the decisions that have only a suggested answer.
        variants: The number of usable variants, without the recording itself.
        rejected: The number of rows that generation rejected.
        needs_generation: Whether the variants are stale or were never generated.
        trials: The number of counted trials of the current task and its variants.
        passed_trials: How many of those passed.
        solve_rate: Their ratio, or None without trials.
    """

    name: str
    path: str
    application: str | None
    tags: list[str]
    difficulty: str | int | None
    split: str | None
    valid: bool | None
    problems: list[str]
    unanswered: list[str]
    variants: int
    rejected: int
    needs_generation: bool
    trials: int
    passed_trials: int
    solve_rate: float | None


@dataclass(frozen=True)
class Total:
    """The sums over the tasks that have `value`, which is None for those without one, and for all tasks."""

    value: str | int | None
    tasks: int
    variants: int
    invalid: int
    unanswered: int
    trials: int
    solve_rate: float | None


def compute_total(value: str | int | None, tasks: Sequence[ListedTask]) -> Total:
    trial_count = TrialCount(sum(task.passed_trials for task in tasks), sum(task.trials for task in tasks))
    return Total(
        value=value,
        tasks=len(tasks),
        variants=sum(task.variants for task in tasks),
        invalid=sum(task.valid is False for task in tasks),
        unanswered=sum(len(task.unanswered) for task in tasks),
        trials=trial_count.counted,
        solve_rate=trial_count.solve_rate,
    )


def compute_group_totals(tasks: Sequence[ListedTask], get_values: Callable[[ListedTask], Sequence[Any]]) -> list[Total]:
    groups: defaultdict[Any, list[ListedTask]] = defaultdict(list)
    for task in tasks:
        for value in set(get_values(task)):
            groups[value].append(task)
    # Numbers, then text, then None.
    values = sorted(groups, key=lambda value: (value is None, isinstance(value, str), value))
    return [compute_total(value, groups[value]) for value in values]


@dataclass(frozen=True)
class TaskListing:
    """The selected tasks, with their totals.

    Attributes:
        tasks: The tasks, in the order of their paths.
        total: The sums over all of them.
        totals_by: The sums for each value of `split`, `application`, `difficulty` and `tag`.
        setups: The agents and models whose trials are counted.
    """

    tasks: list[ListedTask]
    total: Total
    totals_by: dict[str, list[Total]]
    setups: list[str]


def describe_task(entry: TaskEntry, validate: bool) -> ListedTask:
    """Return the row of `entry`. A field that cannot be read gets a default, and adds its error to the problems."""
    problems = list(entry.problems) if validate else []

    def read_field(name: str, default: Any = None) -> Any:
        try:
            return getattr(entry, name)
        except (ReaError, OSError) as error:
            if str(error) not in problems:
                problems.append(str(error))
            return default

    application = read_field("application")
    trial_count = read_field("trial_count", TrialCount())
    return ListedTask(
        name=entry.name,
        path=str(entry.directory),
        application=str(application) if application else None,
        tags=list(read_field("tags", ())),
        difficulty=read_field("difficulty"),
        split=read_field("split"),
        valid=entry.valid if validate else None,
        problems=problems,
        unanswered=read_field("unanswered_ids", []),
        variants=read_field("variants", 0),
        rejected=read_field("rejected_count", 0),
        needs_generation=read_field("needs_generation", False),
        trials=trial_count.counted,
        passed_trials=trial_count.passed,
        solve_rate=trial_count.solve_rate,
    )


def find_listed_entries(catalog: Catalog, paths: Sequence[Path]) -> list[TaskEntry]:
    """Return the entries under `paths`. Raises `ReaError` for a path with no capture, or for missing results."""
    entries = catalog.find_entries(paths, with_unrecorded=True)
    for entry in entries:
        if entry.directory in paths and not is_case(entry.directory):
            catalog.options.open_case(entry.directory)
    if not catalog.trial_counter.is_default:
        catalog.trial_counter.require_trials()
    return entries


def build_listing(catalog: Catalog, entries: Iterable[TaskEntry], validate: bool) -> TaskListing:
    stored_trials = catalog.trial_counter.stored_trials
    tasks = [describe_task(entry, validate) for entry in entries if catalog.may_match(entry)]
    totals_by = {
        "split": compute_group_totals(tasks, lambda task: [task.split]),
        "application": compute_group_totals(tasks, lambda task: [task.application]),
        "difficulty": compute_group_totals(tasks, lambda task: [task.difficulty]),
        "tag": compute_group_totals(tasks, lambda task: task.tags or [None]),
    }
    return TaskListing(tasks, compute_total(None, tasks), totals_by, stored_trials.labels if stored_trials else [])


def list_tasks(
    paths: str | Path | Iterable[str | Path],
    select: str | None = None,
    *,
    results: str | Path | None = None,
    validate: bool = True,
) -> TaskListing:
    """List the tasks at or under `paths`, with their metadata and state.

    Args:
        paths: Captures, or directories of captures.
        select: An expression such as `split == "train" and "calc" in tags`. By default every task matches.
        results: The results directory for solve rates. The default is `$REA_RESULTS`, and then ./rea-trials.
        validate: Whether to validate each task, its attempts and its variants. The verdicts are cached.

    Returns:
        The matching tasks and their totals. A task that is too broken to compare is included, with its problems.

    Raises:
        Refused: A seed occurs in two splits, among all the tasks under `paths`.
        ReaError: `select` is invalid, a path has no capture, or `results` has no trials.
    """
    catalog = Catalog(select, results=results)
    entries = find_listed_entries(catalog, convert_paths(paths))
    require_separate_splits(entries)
    return build_listing(catalog, entries, validate)
