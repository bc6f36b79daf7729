"""Opens the case of an environment, which needs only a seed and a prompt."""

from dataclasses import replace
from pathlib import Path

from pytest_rea.captures.discovery import TASK_FILE, path_exists
from pytest_rea.captures.json_files import read_json
from pytest_rea.captures.load import load_seed_capture
from pytest_rea.errors import ReaError
from pytest_rea.tasks.case import Case, open_case
from pytest_rea.tasks.settings import load_settings
from pytest_rea.tasks.task import MAX_TASK_FILE_BYTES, Task
from pytest_rea.tasks.unchecked_tasks import parse_unchecked_task


def open_environment_case(capture: str | Path | Case, prompt: str | None = None) -> Case:
    """Return the case of `capture`, with `prompt` in place of its task's. Its task may have no checks.

    Raises:
        ReaError: `prompt` is not text, or there is neither a prompt nor a task.
    """
    if prompt is not None and not (isinstance(prompt, str) and prompt.strip()):
        raise ReaError(f"prompt must be the user's request as text, not {prompt!r}")
    if isinstance(capture, Case):
        return Case(capture.capture, capture.settings, replace(capture.task, prompt=prompt)) if prompt else capture
    directory = Path(capture)
    file = directory / TASK_FILE
    if path_exists(file):
        fields = read_json(file, MAX_TASK_FILE_BYTES)
        if not isinstance(fields, dict) or fields.get("checks", []) != []:
            return open_environment_case(open_case(directory), prompt)
        task = parse_unchecked_task(fields | ({"prompt": prompt} if prompt else {}), file)
    elif prompt:
        task = Task("task", prompt, [])
    else:
        load_seed_capture(directory, None)
        raise ReaError(f"{file}: no such file; write one with rea draft, or pass prompt= to run without checks")
    settings = load_settings(directory, {})
    return Case(load_seed_capture(directory, settings.seed_checkpoint), settings, task)
