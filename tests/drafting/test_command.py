import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from pytest_rea.cli import main

EXAMPLES = Path(__file__).parents[2] / "example_tasks"


@pytest.fixture
def capture(tmp_path):
    ignore = shutil.ignore_patterns("task.json", "parameters.csv", "variants")
    return shutil.copytree(EXAMPLES / "planner-insert-task", tmp_path / "c", ignore=ignore)


def rea(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


OPTIONS = ("--name", "butt", "--prompt", 'Insert "Install water butt" with 3 days of work.')


@pytest.mark.parametrize("flags", [(), ("--portable",)])
def test_the_command_writes_a_ready_task_and_never_overwrites_one(capture, flags):
    assert rea("draft", capture, *OPTIONS, *flags).exit_code == 0
    assert rea("validate", capture).exit_code == 0
    written = (capture / "task.json").read_text()
    assert ('"unchanged"' in written) == (not flags)
    (capture / "task.json").write_text("mine")
    refused = rea("draft", capture, *OPTIONS, *flags)
    assert (refused.exit_code, (capture / "task.json").read_text()) == (2, "mine")
    assert "--force" in refused.stderr
    assert rea("draft", capture, *OPTIONS, *flags, "--force").exit_code == 0
    assert (capture / "task.json").read_text() == written


def test_the_notes_name_a_wrong_attempt_that_still_passes(capture):
    shutil.copytree(capture / "end", capture / "wrong/mislabelled")
    result = rea("draft", capture, *OPTIONS, "-o", "-")
    assert json.loads(result.stdout)["name"] == "butt"
    assert "wrong/mislabelled still passes" in result.stderr


@pytest.mark.parametrize(
    ("name", "prompt", "cause"), [("No Good", "x", "name must be"), ("ok", "REPLACE: x", "placeholder")]
)
def test_a_bad_name_or_prompt_writes_nothing(capture, name, prompt, cause):
    result = rea("draft", capture, "--name", name, "--prompt", prompt)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert not (capture / "task.json").exists()


def test_a_draft_explains_itself(capture):
    for name, data in (("seed", b"\0\1"), ("end", b"\0\2")):
        (capture / name / "Documents/plan.bin").write_bytes(data)
    lines = rea("draft", capture, *OPTIONS).stdout.splitlines()
    headings = [line for line in lines[1:] if not line.startswith(" ")]
    assert headings[:4] == ["Could not see", "Requires", "Guards", "Leaves free"]
    assert "Documents/plan.bin was changed" in lines[2]
    assert len(lines) < 30


def test_the_json_holds_the_whole_ledger(capture):
    ledger = json.loads(rea("draft", capture, *OPTIONS, "--format", "json").stdout)["ledger"]
    assert {entry["role"] for entry in ledger} >= {"required", "guarded", "free"}
    assert all(entry["basis"] for entry in ledger)
    assert any("Install water butt" in entry["after"] for entry in ledger if entry["role"] == "required")
