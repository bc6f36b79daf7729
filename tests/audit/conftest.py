import json
from pathlib import Path

import pytest

from pytest_rea.drafting.task import draft
from pytest_rea.tasks.case import open_case

EXAMPLES = Path(__file__).parents[2] / "example_tasks"
FILE = "Documents/todo.txt"
SEED = "Errands\n- post office\n- bank at 2:00\n\nWork\n- send the invoice\n"
END = SEED.replace("2:00", "3:30")
PROMPT = "The bank is now at 3:30, not 2:00. Change my list and save it."
BARE = [{"id": "time", "kind": "line_count", "file": FILE, "contains": "3:30", "equals": 1}]


def write_task(directory, prompt, checks):
    (directory / "task.json").write_text(json.dumps({"name": "edit", "prompt": prompt, "checks": checks}))


@pytest.fixture
def capture(tmp_path):
    """Write a capture from each home's files, with these checks or else drafted ones, and return its folder."""

    def write(seed=None, end=None, prompt=PROMPT, checks=None, name="capture", attempts=()):
        directory = tmp_path / name
        homes = {"seed": seed or {FILE: SEED}, "end": end or {FILE: END}, **dict(attempts)}
        for home, files in homes.items():
            for file, content in files.items():
                path = directory / home / file
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        write_task(directory, prompt, checks or draft(open_case(directory), "edit", prompt).task["checks"])
        return directory

    return write
