"""rea validate, rea grade and rea inspect."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from pytest_rea.cli import main
from tests.captures.support import EGGS, EXAMPLES, MILK, REA_CAPTURE, TODO, task_text, write_case, write_files


@pytest.fixture
def rea(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_the_module_runs_as_the_command():
    command = [sys.executable, "-m", "pytest_rea", "validate", EXAMPLES / "add-milk", "--attempts"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.startswith("passed ")


@pytest.mark.parametrize("name", ["validate", "grade", "inspect"])
def test_help_has_an_example(rea, name):
    assert f"Example:\n    rea {name} " in rea(name, "--help").stdout


def test_validate_takes_the_seed_rule_and_checkpoints(rea):
    strict = rea("validate", REA_CAPTURE)
    assert (strict.exit_code, "task.json:25: rest-kept: passes on the seed" in strict.stdout) == (1, True)
    relaxed = rea("validate", REA_CAPTURE, "--seed-rule", "any", "--format", "json")
    [row] = json.loads(relaxed.stdout)
    assert (relaxed.exit_code, row["passed"], row["failing_on_seed"]) == (0, True, ["milk", "wrap", "old-list-gone"])
    early = rea("validate", REA_CAPTURE, "--seed-rule", "any", "--end-checkpoint", "saved")
    assert (early.exit_code, "wrap: does not pass on the end" in early.stdout) == (1, True)
    assert rea("validate", REA_CAPTURE, "--seed-checkpoint", "other").exit_code == 1


def test_validate_reports_every_capture_of_a_folder(rea, tmp_path):
    write_case(tmp_path / "a", files={"task.json": "{", "seed/inner/task.json": task_text(MILK)})
    write_case(tmp_path / "b", MILK | {"kind": "other"})
    write_case(tmp_path / "c", EGGS)
    write_case(tmp_path / "deeper/d")
    write_files(tmp_path, {"no-task/seed/a": "", "no-task/end/a": "", "orphan/task.json": task_text(MILK)})
    result = rea("validate", ".", "--format", "json")
    outcomes = {row["capture"]: row["outcome"] for row in json.loads(result.stdout)}
    assert outcomes == {"a": "unreadable", "b": "refused", "c": "failed", "deeper/d": "passed", "orphan": "unreadable"}
    assert result.exit_code == 2
    assert [rea("validate", folder).exit_code for folder in ("b", "c", "deeper", "deeper/d/task.json")] == [1, 1, 0, 0]


def test_validate_takes_another_task_and_the_attempts(rea, tmp_path):
    write_case(tmp_path / "case", files={f"wrong/lost-eggs/{TODO}": "buy milk\n"})
    write_files(tmp_path, {"guarded.json": task_text(MILK, EGGS | {"id": "guard-eggs"})})
    assert rea("validate", "case").exit_code == 0
    assert "every check passes on case/wrong/lost-eggs" in rea("validate", "case", "--attempts").stdout
    assert rea("validate", "case", "--attempts", "--task", "guarded.json").exit_code == 0


def test_grade_lists_homes_in_argument_order(rea, tmp_path):
    write_case(tmp_path / "case")
    result = rea("grade", "case/seed", "case/end/", "--task", "case/task.json", "--format", "json")
    seed, end = json.loads(result.stdout)
    assert (result.exit_code, seed["home"], seed["passed"], end["home"], end["passed"]) == (
        *(1, "case/seed", False),
        *("case/end/", True),
    )
    [check] = seed["checks"]
    assert (check["id"], check["result"]) == ("milk", False)
    assert 'expected the line "buy milk"' in check["description"]


def test_grade_applies_the_schema_and_not_the_refusals(rea, tmp_path):
    stamp = {"kind": "value_equals", "file": "a.json", "pointer": "", "value": "2026-01-02T03:04"}
    write_files(tmp_path, {"home/a.json": '"2026-01-02T03:04"', "t.json": task_text(stamp), "bad.json": task_text({})})
    assert rea("grade", "home", "--task", "t.json").stdout == "passed home\n"
    refused = rea("grade", "home", "--task", "bad.json")
    assert (refused.exit_code, refused.stdout, "bad.json:5: check-1: needs a kind" in refused.stderr) == (1, "", True)


def test_grade_needs_a_capture_only_to_compare_with_the_seed(rea, tmp_path):
    write_case(tmp_path / "case")
    write_files(tmp_path, {"t.json": task_text({"kind": "unchanged", "file": TODO})})
    without = rea("grade", "case/seed", "--task", "t.json")
    assert (without.exit_code, "needs --capture" in without.stderr) == (2, True)
    assert rea("grade", "case/seed", "--task", "t.json", "--capture", "case").exit_code == 0


def test_grade_takes_view_limits(rea, tmp_path):
    write_files(tmp_path, {f"home/{TODO}": "a\n" * 5000 + "buy milk\n", "t.json": task_text(MILK)})
    assert rea("grade", "home", "--task", "t.json").exit_code == 0
    assert "t.json:5: milk: undecided" in rea("grade", "home", "--task", "t.json", "--view-limits", "rea").stdout


def test_a_name_that_is_not_utf_8_is_printed(rea, tmp_path):
    folder = os.fsdecode(b"caf\xe9")
    write_case(tmp_path / folder)
    for arguments in (
        ["validate", folder],
        ["grade", f"{folder}/end", "--capture", folder],
        ["inspect", f"{folder}/task.json"],
    ):
        assert "caf" in rea(*arguments).stdout


def test_inspect(rea, tmp_path):
    write_files(tmp_path, {"a.xml": '<a><b k="é"/></a>', "raw": b"\0", "half.json": r'["\ud800"]'})
    assert rea("inspect", "a.xml").stdout.startswith('a.xml: xml; also try --reading elements\n{\n  "root"')
    assert json.loads(rea("inspect", "a.xml", "--format", "json").stdout)["view"]["root"]["name"] == "a"
    assert json.loads(rea("inspect", "a.xml", "/root/children/[name=b]/attributes").stdout) == {"k": "é"}
    assert json.loads(rea("inspect", "half.json", "/0").stdout) == "\ud800"
    assert rea("inspect", "raw").stdout == "raw: binary\n"
    missed = rea("inspect", "a.xml", "/root/children/[name=c]")
    assert (missed.exit_code, 'it holds 1 member: <b k="é"/>' in missed.stderr) == (1, True)


def test_inspect_offers_and_shows_a_reading(rea, tmp_path):
    write_files(tmp_path, {"a.svg": '<svg style="fill:red"/>'})
    assert "elements" in rea("inspect", "a.svg").stdout
    assert rea("inspect", "a.svg", "/root/attributes/style.fill", "--reading", "elements").stdout == '"red"\n'


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("validate gone", "gone: no such directory"),
        ("validate empty", "empty: no capture here"),
        ("validate case --task gone.json", "gone.json: no such file"),
        ("validate case other --task t.json", "one capture"),
        ("grade gone --capture case", "gone: no such directory"),
        ("grade pipe --capture case", "pipe: not a directory"),
        ("grade empty", "needs a task"),
        ("grade empty --task pipe", "pipe: not a file"),
        ("inspect gone", "gone: no such file"),
        ("inspect pipe", "a pipe"),
        ("inspect loop", "looping link"),
        ("inspect empty", "a folder"),
        ("inspect cut.zip", "cut.zip: the file cannot be read: the zip archive is damaged"),
    ],
)
def test_unreadable_input_exits_2_with_its_cause(rea, tmp_path, arguments, cause):
    write_case(tmp_path / "case")
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04")
    (tmp_path / "loop").symlink_to("loop")
    os.mkfifo(tmp_path / "pipe")
    result = rea(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_inspect_takes_a_reading_without_its_version_and_names_an_unknown_one(tmp_path):
    (tmp_path / "a.csv").write_text("Item,Count\nBolt,4\n")
    arguments = ["inspect", str(tmp_path / "a.csv"), "B2", "--reading"]
    assert CliRunner().invoke(main, [*arguments, "spreadsheet"]).stdout == "4\n"
    result = CliRunner().invoke(main, [*arguments, "sheet"])
    assert (result.exit_code, "no reading named 'sheet'; use one of archive" in result.output) == (2, True)
