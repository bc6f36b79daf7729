"""Grading home directories with a task file, whose capture may not be at hand."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_rea.captures.discovery import is_capture
from pytest_rea.errors import ReaError
from pytest_rea.grading.evaluate import compares_with_the_capture
from pytest_rea.grading.host_names import Host
from pytest_rea.migrations.tasks import migrate_checks
from pytest_rea.readings.state import FileViews
from pytest_rea.tasks.case import home_files, open_case
from pytest_rea.tasks.grades import Grade, grade_state
from pytest_rea.tasks.hosts import read_hosts
from pytest_rea.tasks.settings import load_settings
from pytest_rea.tasks.task import Problem, Task, load_task
from pytest_rea.views.limits import LIMITS


def load_task_without_capture(file: str | Path) -> Task:
    """Load a task file in the current format.

    Raises:
        ReaError: A check names a retired reading, and only the task's recording can show how to migrate it.
    """
    task = load_task(file)
    migrated = migrate_checks(task.checks, None)
    if migrated.blocked_indexes:
        cause = "names a retired reading, and migrating it takes the task's recording; give --capture DIRECTORY"
        raise ReaError("\n".join(task.explain(Problem(index, cause)) for index in migrated.blocked_indexes))
    return replace(task, checks=migrated.checks)


def each_grade(
    homes: Iterable[str | Path],
    task: str | Path | None,
    capture: str | Path | None,
    view_limits: str | None,
    host: Host | None = None,
    **checkpoints: Any,
) -> Iterator[Grade]:
    """A home's views are kept until the next one is asked for."""
    if capture is None and task is not None and is_capture(Path(task).parent):
        capture = Path(task).parent
    if capture is not None:
        case = open_case(capture, task, view_limits=view_limits, **checkpoints)
        for home in homes:
            files = home_files(home, case.capture)
            state = FileViews(files, case.limits)
            yield case.grade_state(state, *([Host(files.root), host] if host else read_hosts(files, case.capture)))
        return
    if task is None:
        raise ReaError("grading needs a task: give --task FILE, or --capture DIRECTORY for its task.json")
    loaded = load_task_without_capture(task)
    for position, check in enumerate(loaded.checks):
        if compares_with_the_capture(check):
            raise ReaError(
                loaded.explain(Problem(position, "compares with the seed or the end, so it needs --capture DIRECTORY"))
            )
    limits = LIMITS[load_settings(None, {"view_limits": view_limits}).view_limits]
    for files in map(home_files, homes):
        state = FileViews(files, limits)
        yield grade_state(loaded, state)


def grade(
    homes: Iterable[str | Path],
    task: str | Path | None = None,
    capture: str | Path | None = None,
    *,
    seed_checkpoint: str | None = None,
    end_checkpoint: str | None = None,
    view_limits: str | None = None,
    host: Host | None = None,
) -> list[Grade]:
    """Return a `Grade` for each directory in `homes`.

    Args:
        task: The task file. The default is the capture's task.json.
        capture: The capture's directory. The default is the directory of `task`.
        host: The `Host` on which the homes were used, if its names may be in their files.
    """
    if isinstance(homes, str | Path):
        raise TypeError(f"grade() takes a list of homes, as in grade([{str(homes)!r}], ...)")
    checkpoints = {"seed_checkpoint": seed_checkpoint, "end_checkpoint": end_checkpoint}
    return list(each_grade(homes, task, capture, view_limits, host, **checkpoints))
