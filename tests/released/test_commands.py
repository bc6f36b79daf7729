import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from pytest_rea.cli import main

INTERFACE = json.loads((Path(__file__).parent / "data/interface.json").read_text())
# What lies under these keys is the task's, or is named by what was found.
NOT_FIXED = ("families", "check", "task", "view", "categories")


def rea(command):
    result = CliRunner().invoke(main, [*command.split(), "--format", "json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def key_paths(value, start=""):
    if isinstance(value, list):
        return {path for member in value for path in key_paths(member, start)}
    if not isinstance(value, dict) or start.endswith(NOT_FIXED):
        return set()
    return {path for key in value for path in (f"{start}/{key}", *key_paths(value[key], f"{start}/{key}"))}


@pytest.mark.parametrize("name", INTERFACE["commands"])
def test_a_command_keeps_its_options(name):
    options = {option for parameter in main.get_command(None, name).params for option in parameter.opts}
    assert set(INTERFACE["commands"][name]) <= options


@pytest.mark.parametrize("command", INTERFACE["json"])
def test_a_commands_json_keeps_its_keys(stored, command):
    assert set(INTERFACE["json"][command]) - key_paths(rea(command)) == set()


def test_stored_trials_still_count_for_their_task(stored):
    report = rea("report results -o report.html")
    [setup], [task] = report["setups"], report["tasks"]
    assert (setup["successes"], setup["counted"], task["digest"]) == (2, 2, "10db705b0aaa")
    page = (stored / "report.html").read_text()
    assert "Played the solution." in page
    assert "data:image/webp" in page


@pytest.mark.desktop
def test_stored_trials_are_not_run_again(stored, require_programs):
    require_programs("agent-env")
    rea("trials tasks/add-milk --agent scripted --sandbox rea_host --trials 2 --results results")
    assert sorted(file.name for file in stored.glob("results/*/*/run-*.json")) == ["run-1.json", "run-2.json"]
