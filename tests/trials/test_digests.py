import json
import shutil
from pathlib import Path

import pytest

from pytest_rea import open_case
from pytest_rea.trials.storage.digests import compute_start_digest, compute_task_digest

EXAMPLES = Path(__file__).parents[2] / "example_tasks"


def edit_follow_up(directory):
    file = directory / "task.json"
    task = json.loads(file.read_text())
    task["follow_ups"][0]["prompt"] += " Be quick."
    file.write_text(json.dumps(task))


def edit_service(directory):
    file = next(path for path in sorted((directory / "services").rglob("*")) if path.is_file())
    file.write_bytes(file.read_bytes() + b"\n")


@pytest.mark.parametrize(
    ("name", "edit"), [("mousepad-two-turns", edit_follow_up), ("chromium-order-form", edit_service)]
)
def test_another_follow_up_or_service_detaches_the_trials(tmp_path, name, edit):
    directory = shutil.copytree(EXAMPLES / name, tmp_path / name)
    before = open_case(directory)
    digests = compute_start_digest(before), compute_task_digest(before)
    edit(directory)
    assert compute_start_digest(open_case(directory)) != digests[0]
    assert compute_task_digest(open_case(directory)) != digests[1]
