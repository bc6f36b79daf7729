"""Tasks that have prompts and no checks yet. They can be run, recorded and drafted, but not graded."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_rea.captures.discovery import CAPTURE_FILE, DEFAULT_CHECKPOINTS, TASK_FILE, path_exists
from pytest_rea.captures.json_files import read_json
from pytest_rea.captures.manifest import Manifest
from pytest_rea.errors import ReaError
from pytest_rea.models import parse_model
from pytest_rea.tasks.task import MAX_TASK_FILE_BYTES, Task, parse_task

# Satisfies the schema while the other keys of a task are validated.
PLACEHOLDER_CHECK = {"kind": "file_present", "file": "x"}


def parse_unchecked_task(fields: dict[str, Any], file: Path | None = None) -> Task:
    """Return the task that `fields` describe, without checks. Raises `Refused` if another key is invalid."""
    task, problems = parse_task({"name": "task"} | fields | {"checks": [PLACEHOLDER_CHECK]}, file)
    task.refuse(problems)
    return replace(task, checks=[])


def has_no_checks(directory: Path) -> bool:
    """Return whether `directory` has a task.json that is a JSON object with no checks."""
    try:
        fields = read_json(directory / TASK_FILE, MAX_TASK_FILE_BYTES)
    except ReaError:
        return False
    return isinstance(fields, dict) and fields.get("checks", []) == []


def load_unchecked_task(directory: Path) -> Task | None:
    """Return the task of `directory` if it has no checks, and otherwise None."""
    file = directory / TASK_FILE
    return parse_unchecked_task(read_json(file), file) if has_no_checks(directory) else None


def needs_recording(directory: Path) -> bool:
    """Return whether `directory` has a task without checks, and no end from which to draft them."""
    seed, end = DEFAULT_CHECKPOINTS
    # Unlike `path_exists`, this does not raise for an unreadable capture, which loading it then reports.
    if (directory / end).exists() or not has_no_checks(directory):
        return False
    if not path_exists(directory / CAPTURE_FILE):
        return path_exists(directory / seed)
    try:
        manifest = parse_model(Manifest, read_json(directory / CAPTURE_FILE), CAPTURE_FILE)
    except ReaError:
        return False
    return manifest.checkpoints in ([seed], [seed, end]) and end not in manifest.empty_checkpoints


def explain_missing_end(directory: Path) -> str:
    return f"{directory}: the task needs a recording; run rea capture {shlex.quote(str(directory))} --as end"
