"""A task's name, without opening its capture."""

import json
import os
from pathlib import Path

from pytest_rea.captures.discovery import TASK_FILE


def read_task_name(directory: Path) -> str:
    """Return the name in the task.json of `directory`, or the directory's name if that is missing or invalid."""
    try:
        name = json.loads((directory / TASK_FILE).read_bytes())["name"]
    except OSError, ValueError, LookupError, TypeError, RecursionError:
        name = None
    return name if name and isinstance(name, str) else Path(os.path.abspath(directory)).name  # noqa: PTH100
