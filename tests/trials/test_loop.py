"""The whole loop in real Calc, by the commands that an author would type."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.trials.support import EXAMPLES, edit_task, finish

TASK = Path("tasks/calc")


def write_script(*entries):
    """The scripted agent types each text into its cell, and saves in the same format."""
    steps = []
    for cell, text in entries:
        steps += [{"action": "key", "keys": ["Control", "Shift", "F5"]}, {"action": "type", "text": f"{cell}\n"}]
        steps += [{"action": "type", "text": f"{text}\n"}]
    steps += [{"action": "key", "keys": ["Control", "s"]}]
    (TASK / "solution.json").write_text(json.dumps({"format": "pytest-rea.solution/1", "steps": steps}))


def pytest_output():
    return subprocess.run([sys.executable, "-m", "pytest", "-q", TASK], capture_output=True, text=True).stdout


@pytest.mark.desktop
def test_a_misgraded_trial_is_labelled_and_flipped(start_trials, require_programs, milk, rea, show, monkeypatch):
    require_programs("libreoffice", "localc")
    shutil.rmtree(milk)
    shutil.copytree(EXAMPLES / "calc-xlsx-change-text", TASK, ignore=shutil.ignore_patterns("right", "wrong"))
    location, *_guards = json.loads((TASK / "task.json").read_text())["checks"]
    edit_task(TASK, checks=[own_check := location | {"weight": 2}])
    careful = [("B4", "Repair bench")]
    for entries in (careful, [*careful, ("B11", "Skip")]):
        write_script(*entries)
        assert finish(start_trials("--agent=scripted", "--trials=1")).outcomes == [("passed", None)]

    page = show()
    doubtful, ordinary = page.locator(".group").all()
    assert "passed, yet unlike the end" in doubtful.locator("> summary").inner_text()
    assert "the same as the end" in ordinary.locator("> summary").text_content()
    assert doubtful.locator("td.differs").all_inner_texts() == ["Shelf C", "Skip"]
    steps = page.locator(doubtful.locator(".member").get_attribute("href")).locator(".steps")
    assert steps.locator("li").count() == 1 + 7
    steps.locator(".screen:visible").wait_for()

    # From here on there is no application to start.
    monkeypatch.setenv("PATH", "")
    assert rea(*shlex.split(doubtful.locator(".command").last.inner_text())[1:]).exit_code == 0
    assert "which is labelled wrong" in pytest_output()
    assert rea("draft", TASK, "--update", "--yes").exit_code == 0
    assert json.loads((TASK / "task.json").read_text())["checks"][0] == own_check
    assert "tasks: 1 ok" in pytest_output()

    rows = json.loads(rea("regrade", "rea-trials", "--format=json").stdout)["runs"]
    assert sorted((row["was"], row["now"]) for row in rows) == [("passed", "missed"), ("passed", "passed")]
    assert "regraded: it had passed" in show().locator(".run summary").first.inner_text()
