import json
import shutil
from pathlib import Path

import pytest

from pytest_rea import open_case
from pytest_rea.trials.execution.schedule import list_remaining_trials, plan_series
from pytest_rea.trials.storage.results import lock_setup_directory
from tests.trials.leaving import home_with, leave
from tests.trials.support import SETUP, edit_task

TODO = "Documents/todo.txt"
MILK = {"id": "milk", "kind": "lines_present", "file": TODO, "lines": ["buy milk"]}
EGGS = {"id": "guard-eggs", "kind": "lines_present", "file": TODO, "lines": ["buy eggs"]}


@pytest.fixture
def runs(milk):
    """One that is right, one that lost the other lines and passed, and one that did nothing."""
    return leave(milk, milk / "end", home_with("careless", {TODO: "buy milk\n"}), milk / "seed")


@pytest.fixture
def regrade(rea):
    def run(*arguments, status=0):
        result = rea("regrade", *(arguments or ["rea-trials"]), "--format=json")
        assert result.exit_code == status, result.output
        return json.loads(result.stdout)["runs"]

    return run


def list_changed_verdicts(rows):
    return [(row["trial"], row["was"], row["now"]) for row in rows if row["flipped"]]


def read_contents(folder="rea-trials"):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file() and file.name != ".lock"}


def test_a_mended_check_flips_a_verdict_and_costs_no_rollout(runs, milk, rea, regrade):
    before = read_contents()
    edit_task(milk, checks=[MILK, EGGS])
    assert list_changed_verdicts(regrade("rea-trials", "--dry-run")) == [(2, "passed", "missed")]
    assert read_contents() == before
    printed = rea("regrade", "rea-trials").stdout.splitlines()
    assert printed[:2] == ["passed -> missed  add-milk, trial 2 of pi / m", f"  {runs[1]}"]
    assert printed[-1] == "Regraded 3 of 3 trials: 1 flipped."
    after = read_contents()
    assert before.items() <= after.items()
    assert (list_changed_verdicts(regrade()), read_contents()) == ([(2, "passed", "missed")], after)
    assert list_remaining_trials([plan_series(open_case(milk), SETUP, runs[0].parents[1], 3)]) == []
    report = json.loads(rea("report", "--format=json").stdout)
    assert [(row["successes"], row["counted"]) for row in report["setups"]] == [(1, 3)]
    flipped = report["tasks"][0]["series"][0]["runs"][1]
    assert (flipped["reason"], flipped["first_verdict"]["status"]) == ("fails guard-eggs", "passed")


def test_a_verdict_that_flips_back_is_listed_once(runs, milk, rea, regrade):
    edit_task(milk, checks=[MILK, EGGS])
    regrade()
    edit_task(milk, checks=[MILK])
    assert rea("regrade", "rea-trials").stdout.startswith("passed -> missed -> passed")
    assert list_changed_verdicts(regrade()) == []


def test_they_join_the_trials_that_todays_task_has_already(runs, milk, regrade):
    edit_task(milk, checks=[MILK, EGGS])
    leave(milk, milk / "end")
    assert len(regrade()) == 4
    series = plan_series(open_case(milk), SETUP, runs[0].parents[1], 4)
    assert sorted(run.trial for run in series.load_runs()) == [1, 2, 3, 4]


def test_another_end_changes_a_verdict_in_its_place_and_keeps_the_first(milk, regrade):
    edit_task(milk, checks=[{"id": "all", "kind": "matches_end", "file": TODO}])
    (run,) = leave(milk, milk / "right/at-the-top")
    shutil.copy(milk / "right/at-the-top" / TODO, milk / "end" / TODO)
    assert list_changed_verdicts(regrade()) == [(1, "missed", "passed")]
    stored = json.loads(run.read_text())
    assert (stored["status"], stored["category"], stored["first_verdict"]["status"]) == ("passed", None, "missed")


def test_a_run_that_was_out_of_time_still_says_so(milk, regrade):
    runs = leave(milk, home_with("careless", {TODO: "buy milk\n"}), ran_out_of="time")
    edit_task(milk, checks=[MILK, EGGS])
    regrade()
    (run,) = plan_series(open_case(milk), SETUP, runs[0].parents[1], 1).load_runs()
    assert (run.ran_out_of, run.reason) == ("time", "ran out of time; fails guard-eggs")


def test_a_copy_of_the_results_is_enough_and_a_task_is_found_by_name(runs, milk, regrade):
    shutil.move("rea-trials", Path("deep/er/copy"))
    edit_task(milk, checks=[MILK, EGGS])
    assert "name the task's directory" in regrade("deep/er/copy", status=1)[0]["why_not"]
    assert list_changed_verdicts(regrade("deep/er/copy", "tasks")) == [(2, "passed", "missed")]


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda milk: edit_task(milk, prompt="Add bread."), "the prompt has changed"),
        (lambda milk: home_with(milk / "seed", {TODO: "other\n"}), "the seed or the launch command has changed"),
        (lambda milk: shutil.rmtree("rea-trials/files"), "is missing"),
        (lambda milk: edit_task(milk, checks=[MILK | {"lines": ["buy silk"]}]), "does not validate"),
    ],
)
def test_what_cannot_be_regraded_is_said_and_left_alone(runs, milk, regrade, spoil, reason):
    spoil(milk)
    before = read_contents()
    assert [(row["now"], reason in row["why_not"]) for row in regrade(status=1)] == [(None, True)] * 3
    assert read_contents() == before


def test_results_that_are_in_use_or_absent_are_refused(runs, rea):
    with lock_setup_directory(runs[0].parents[1]):
        assert rea("regrade", "rea-trials").exit_code == 2
    assert rea("regrade", "tasks").exit_code == 2
