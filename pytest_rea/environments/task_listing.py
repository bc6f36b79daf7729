"""The tasks of a directory, as the adapters list them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pytest_rea.captures.discovery import TASK_FILE, get_family_directory, is_case
from pytest_rea.captures.variants import list_variants
from pytest_rea.catalog.selection import select_captures
from pytest_rea.environments.families import get_variant_id
from pytest_rea.tasks.case import Case, list_captures_with_tasks, open_case
from pytest_rea.tasks.task import Task, read_task

type CaptureSource = str | Path | Case


class ListedTask(NamedTuple):
    """One task of a dataset.

    Attributes:
        id: The task's name, or `capture` where two tasks share a name.
        prompt: Its first request.
        capture: The absolute path of its directory.
        family: The name of the recorded task, which all of its variants share.
        variant: The variant's id, or None for a recorded task.
    """

    id: str
    prompt: str
    capture: str
    family: str
    variant: str | None


def assign_ids(tasks: dict[Path, Task]) -> dict[Path, str]:
    """Return the name of each task by its directory, or the directory where the name is not unique."""
    name_counts = Counter(task.name for task in tasks.values())
    return {
        directory: task.name if name_counts[task.name] == 1 else str(directory) for directory, task in tasks.items()
    }


def list_tasks(directory: str | Path, select: str | None = None, *, include_variants: bool = True) -> list[ListedTask]:
    """List the tasks at or under `directory`, each followed by its variants.

    Args:
        directory: A capture, or a directory of captures.
        select: An expression that each family must match, as for `rea list --select`.
        include_variants: Whether the variants are listed. Stale ones are an error in either case.

    Raises:
        ReaError: A task cannot be read, or its variants are stale. This is reported before any model is called.
    """
    tasks: dict[Path, Task] = {}
    for capture in map(Path.resolve, select_captures([directory], select)):
        tasks[capture] = open_case(capture).task
        variants = list_variants(capture)
        for variant in variants if include_variants else ():
            # Opening its case would hash the family's files again.
            task, problems = read_task(variant / TASK_FILE)
            task.refuse(problems)
            tasks[variant] = task
    ids = assign_ids(tasks)
    listed_tasks = []
    for capture, task in tasks.items():
        family = get_family_directory(capture)
        family_id = ids.get(family) or open_case(family).task.name
        listed_tasks.append(ListedTask(ids[capture], task.prompt, str(capture), family_id, get_variant_id(capture)))
    return listed_tasks


def get_source_directory(source: CaptureSource) -> Path:
    return source.capture.directory if isinstance(source, Case) else Path(source)


def expand_sources[T: CaptureSource](sources: Sequence[T], select: str | None) -> list[list[T | Path]]:
    """Return the captures that match `select` for each of `sources`, which may be a directory of captures.

    Raises:
        ReaError: `select` is invalid or matches nothing, or a seed occurs in two splits.
    """
    directories = list(map(get_source_directory, sources))
    selected = set(map(Path.resolve, select_captures(directories, select)))
    groups = []
    for source, directory in zip(sources, directories, strict=True):
        captures: Sequence[T | Path] = [source]
        if not isinstance(source, Case) and not is_case(directory):
            captures = list_captures_with_tasks([directory])
        if select:
            captures = [capture for capture in captures if get_source_directory(capture).resolve() in selected]
        groups.append(list(captures))
    return groups
