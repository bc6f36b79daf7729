"""`rea migrate`: rewrites stored tasks and results in the current formats, all of them or none."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pytest_rea.captures.discovery import TASK_FILE, cases_under, is_capture, path_exists
from pytest_rea.errors import ReaError, Refused
from pytest_rea.migrations.records import get_record_file, serialize_migration_record
from pytest_rea.migrations.results import plan_results_migration
from pytest_rea.migrations.tasks import is_rea_task
from pytest_rea.tasks.case import Case, open_case
from pytest_rea.tasks.home_grading import load_task_without_capture
from pytest_rea.tasks.merging import same
from pytest_rea.tasks.rewriting import with_checks
from pytest_rea.tasks.task import Task, load_task, parse_task
from pytest_rea.writing import write_all


@dataclass
class Migration:
    """The outcome of `migrate`.

    Attributes:
        contents: The new content of each file that was in an earlier format, and of each migration record.
        notes: What the author should review, such as an attempt that a migrated task misgrades.
    """

    contents: dict[Path, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def files(self) -> list[Path]:
        return list(self.contents)


def migrate(
    paths: Iterable[str | Path],
    *,
    capture: str | Path | None = None,
    dry_run: bool = False,
    seed_checkpoint: str | None = None,
    end_checkpoint: str | None = None,
    view_limits: str | None = None,
) -> Migration:
    """Rewrite the tasks and results at or under `paths` in the current formats.

    Args:
        paths: Directories to search, or task files.
        capture: The capture of the task files in `paths`, if it is not the directory that holds them.
        dry_run: Compute and validate the migration, and write nothing.
        seed_checkpoint: As for `open_case`, like `end_checkpoint` and `view_limits`.

    Raises:
        Refused: A migrated task would not validate. Nothing is written.
        ReaError: A file cannot be read or written. Nothing is written.
    """
    if isinstance(paths, str | Path):
        raise TypeError(f"migrate() takes a list of paths, as in migrate([{str(paths)!r}])")
    options = {"seed_checkpoint": seed_checkpoint, "end_checkpoint": end_checkpoint, "view_limits": view_limits}
    migration = Migration()
    capture_by_task_file: dict[Path, Path] = {}
    for path in map(Path, paths):
        if path.is_dir():
            migration.contents |= plan_results_migration(path)
            for directory in cases_under(path):
                if path_exists(directory / TASK_FILE):
                    capture_by_task_file[directory / TASK_FILE] = directory
        elif path_exists(path):
            capture_by_task_file[path] = Path(capture or path.parent)
        else:
            raise ReaError(f"{path}: no such file or directory")
    errors = []
    for task_file, capture_directory in capture_by_task_file.items():
        try:
            plan_task_migration(migration, task_file, capture_directory, options)
        except ReaError as error:
            errors.append(error)
    if errors:
        error_type = Refused if all(isinstance(error, Refused) for error in errors) else ReaError
        advice = "No file was changed. Correct these tasks, or name only the other paths, and run rea migrate again."
        raise error_type("\n".join([*map(str, errors), advice]))
    if not dry_run:
        write_all(migration.contents)
    return migration


def plan_task_migration(
    migration: Migration, task_file: Path, capture_directory: Path, options: Mapping[str, Any]
) -> None:
    """Add the new content of `task_file` to `migration`, unless the task is current or is in REA's language."""
    data = task_file.read_bytes()
    stored = load_task(task_file)
    if is_rea_task(stored.checks):
        return
    if capture_directory == task_file.parent and not is_capture(capture_directory):
        migrated = load_task_without_capture(task_file)
        original_checks = stored.checks
    else:
        case = open_case(capture_directory, task_file, **options)
        migrated = case.task
        original_checks = case.original_checks
        if not same(migrated.checks, stored.checks):
            migration.notes += [f"{task_file}: {note}" for note in case.migrated_checks.notes]
            migration.notes += validate_migrated_case(case)
    if same(migrated.checks, stored.checks):
        return
    # The record comes first. It has no effect until the task file holds the migrated checks.
    migration.contents[get_record_file(task_file)] = serialize_migration_record(original_checks, migrated.checks)
    migration.contents[task_file] = serialize_task(data, stored, migrated)


def validate_migrated_case(case: Case) -> list[str]:
    """Return a note for each attempt that the migrated task misgrades.

    Raises:
        Refused: The task fails on the end or passes on the seed, and its rea.toml does not expect that.
    """
    # The seed rule of the user's pytest run is unknown here, so this applies the weaker one, as export does.
    problems = case.validate("any").problems
    if problems and not (case.settings.skip or case.settings.xfail):
        raise Refused("\n".join(problems))
    misgradings = [case.misgrading(attempt) for attempt in case.capture.attempts]
    return [*problems, *filter(None, misgradings)]


def serialize_task(data: bytes, stored: Task, migrated: Task) -> bytes:
    """Return the task file `data` with the checks of `migrated`, in its own encoding and layout."""
    encoding = json.detect_encoding(data)
    text = with_checks(data.decode(encoding), stored.checks, migrated.checks)
    task, problems = parse_task(json.loads(text))
    task.refuse(problems)
    return text.encode(encoding)
