"""Many tasks' bundles side by side: a name for each, and one export of each however many processes ask."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from filelock import FileLock

from pytest_rea.bundles.atomic_directory import SharedSources
from pytest_rea.bundles.export import export
from pytest_rea.captures.discovery import TASK_FILE, path_exists
from pytest_rea.captures.variants import list_variants
from pytest_rea.catalog.task_names import read_task_name
from pytest_rea.errors import ReaError
from pytest_rea.tasks.case import Case, open_case


class Exportable(NamedTuple):
    name: str
    # Identifies the task, and is equal on every machine.
    location: str
    open_case: Callable[[], Case]

    @property
    def long_name(self) -> str:
        return f"{self.name}-{hashlib.sha256(self.location.encode(errors='replace')).hexdigest()[:8]}"


def index_by_unique_name(tasks: list[Exportable]) -> dict[str, Exportable]:
    """Return `tasks` by name. Tasks that share a name each get a suffix."""
    counts = Counter(task.name for task in tasks)
    return {task.name if counts[task.name] == 1 else task.long_name: task for task in tasks}


def raise_error(error: ReaError) -> NoReturn:
    raise error


def list_exportables(captures: list[Path], root: Path, options: dict[str, Any]) -> list[Exportable]:
    """Return each of the `captures` under `root` that has a task, followed by its variants.

    A family whose variants are stale has one entry, which raises that error when it is opened.
    """
    families = [directory for directory in captures if path_exists(directory / TASK_FILE)]
    if not families:
        raise ReaError(f"{root}: no capture here has a {TASK_FILE}; name one capture to export it without a task")
    exportables = []
    for family in families:
        try:
            variants = list_variants(family)
        except ReaError as error:
            location = str(family.relative_to(root))
            exportables.append(Exportable(read_task_name(family), location, partial(raise_error, error)))
            continue
        for directory in (family, *variants):
            opener = partial(open_case, directory, **options)
            exportables.append(Exportable(read_task_name(directory), str(directory.relative_to(root)), opener))
    return exportables


class BundleStore(Mapping[str, Path]):
    def __init__(self, directory: Path, tasks: list[Exportable]) -> None:
        self.directory = directory
        self.tasks = index_by_unique_name(tasks)
        self.names_by_location = {task.location: name for name, task in self.tasks.items()}
        self.shared_sources = SharedSources()

    def __getitem__(self, name: str) -> Path:
        if name not in self.tasks:
            if sharing := [f"{key} ({task.location})" for key, task in self.tasks.items() if task.name == name]:
                raise ReaError(f"{len(sharing)} tasks are named {name}; ask for {' or '.join(sharing)}")
            raise KeyError(f"no collected task is named {name!r}; give pytest the task's directory too")
        task = self.tasks[name]
        bundle = self.directory / task.long_name
        with FileLock(f"{bundle}.lock"):
            # A bundle appears whole, so its directory is the mark that it is done.
            if not bundle.exists():
                export(task.open_case(), bundle, shared_sources=self.shared_sources)
        return bundle

    def __contains__(self, name: object) -> bool:
        return name in self.tasks

    def __iter__(self) -> Iterator[str]:
        return iter(self.tasks)

    def __len__(self) -> int:
        return len(self.tasks)
