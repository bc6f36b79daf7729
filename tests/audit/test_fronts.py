import json

import pytest
from click.testing import CliRunner

from pytest_rea.cli import main
from tests.audit.conftest import BARE, FILE


def run_audit_command(*arguments):
    return CliRunner().invoke(main, ["audit", *map(str, arguments)])


def test_a_clean_audit_exits_0(capture):
    result = run_audit_command(capture())
    assert result.exit_code == 0
    assert "score 1.00, 0 survivors" in result.stdout


def test_a_survivor_exits_1_with_a_check_to_paste(capture):
    result = run_audit_command(capture(checks=BARE))
    assert result.exit_code == 1
    lines = [line.strip() for line in result.stdout.splitlines()]
    assert json.loads(lines[lines.index("Add this check:") + 1])["file"] == FILE


def test_min_score_is_the_gate(capture):
    directory = capture(checks=BARE)
    (row,) = json.loads(run_audit_command(directory, "--format", "json").stdout)
    assert 0 < row["score"] < 1
    assert run_audit_command(directory, "--min-score", row["score"]).exit_code == 0
    assert run_audit_command(directory, "--min-score", row["score"] + 0.01).exit_code == 1
    assert run_audit_command(directory, "--min-score", 90).exit_code == 2


def test_a_folder_reports_each_capture(capture, tmp_path):
    capture(name="careful")
    capture(name="weak", checks=BARE)
    capture(name="wrong", checks=[BARE[0] | {"equals": 2}])
    (capture(name="x-broken") / "task.json").write_text("{")
    result = run_audit_command(tmp_path, "--format", "json", "--seed", 7)
    rows = json.loads(result.stdout)
    assert [row["outcome"] for row in rows] == ["passed", "failed", "refused", "unreadable"]
    assert (result.exit_code, rows[0]["seed"]) == (2, 7)


@pytest.mark.parametrize(
    ("arguments", "outcomes"),
    [
        ([], {}),
        (["--rea-audit"], {"passed": 1, "failed": 1}),
        (["--rea-audit", "-o", "rea_audit_min_score=0.1", "-o", "rea_audit_seed=3"], {"passed": 2}),
    ],
)
def test_pytest_audits_on_request(pytester, capture, tmp_path, arguments, outcomes):
    directories = capture(name="careful"), capture(name="weak", checks=BARE)
    result = pytester.runpytest(*directories, "-m", "rea(kind='audit')", *arguments)
    result.assert_outcomes(**outcomes)
    assert ("13:30" in result.stdout.str()) == ("failed" in outcomes)
