"""`rea trials` with a stand-in for the runner: what is run, counted, saved and resumed."""

import json
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from pytest_rea.trials.storage.results import lock_setup_directory
from tests.trials.support import add_grade, agent_failed, edit_task, scored

PASS, MISS, DOWN = scored(True), scored(False), agent_failed("pi.model_error", "500")
LIVE = ("--live", "--agent=pi", "--model=m")


@pytest.fixture
def trials(rea, milk, stand_in_runner):
    def run(evidence, *arguments):
        stand_in_runner.extend(evidence)
        result = rea("trials", "tasks", "--agent=scripted", "--format=json", *arguments)
        assert not stand_in_runner
        return result, json.loads(result.stdout)["series"] if result.stdout else None

    return run


def copy_task(milk, name, **changes):
    directory = shutil.copytree(milk, milk.parent / name)
    edit_task(directory, name=name, **changes)
    return directory


def pick(series, *keys):
    return [series[key] for key in keys]


def test_three_trials_by_default_and_a_failed_run_is_repeated_but_not_counted(trials):
    result, (series,) = trials([DOWN, MISS, PASS, DOWN, DOWN, PASS])
    assert result.exit_code == 1
    assert pick(series, "successes", "counted", "failed", "first_trial_passed") == [2, 3, 0, False]
    assert series["categories"] == {"agent": 1, "product": 0, "provider": 3, "harness": 0, "incomplete": 0}
    assert series["checks"] == [{"id": "milk", "passed": 2, "of": 3}]
    assert pick(series, "tokens", "cost", "tool_calls") == [None] * 3
    assert "[1/3] add-milk, trial 1: missed (agent) in 7.8 s: fails milk" in result.stderr


def test_the_verifiers_score_reaches_the_results(trials):
    _, (series,) = trials([scored(False, score=0.5), PASS], "--trials=2")
    assert pick(series, "solve_rate", "mean_score") == [0.5, 0.75]


@pytest.mark.parametrize(("reported", "expected"), [(3, 3), (3.0, 3), (-1, None), ("many", None)])
def test_an_invalid_figure_from_the_agent_does_not_lose_the_verdict(trials, reported, expected):
    evidence = scored(True)
    evidence.context["prompt_responses"] = [{"tool_call_count": reported}]
    _, (series,) = trials([evidence], "--trials=1")
    assert pick(series["runs"][0], "status", "tool_calls") == ["passed", expected]


def test_a_run_that_is_out_of_time_or_steps_is_counted_and_not_repeated(trials):
    slow, wordy = add_grade(agent_failed("pi.timeout"), False, steps=3), scored(True, steps=5, out_of_steps=True)
    result, (series,) = trials([slow, wordy, PASS], "--max-steps=5")
    assert pick(series, "successes", "counted", "out_of_time", "out_of_steps") == [2, 3, 1, 1]
    assert series["label"] == "scripted, up to 5 steps"
    assert "trial 1: missed (agent) in 7.8 s: ran out of time; fails milk" in result.stderr


def test_repeats_are_bounded_and_a_later_run_fills_the_gap(trials):
    result, (series,) = trials([DOWN, DOWN, PASS], "--trials=2", "--retries=1")
    assert [result.exit_code, *pick(series, "counted", "failed", "first_trial_passed")] == [1, 1, 1, None]
    assert series["pass_at_k"] == {"1": 1, "2": None}
    result, (series,) = trials([PASS], "--trials=2")
    assert [result.exit_code, *pick(series, "counted", "failed", "first_trial_passed")] == [0, 2, 0, True]


def test_an_interrupted_run_resumes(trials):
    def interrupt(stop):
        assert len(list(Path("rea-trials").glob("*/*/run-*.json"))) == 1
        signal.pthread_kill(threading.main_thread().ident, signal.SIGTERM)
        assert stop.wait(60)
        return DOWN

    assert trials([MISS, interrupt])[0].exit_code == 130
    result, (series,) = trials([PASS, PASS])
    assert pick(series, "successes", "counted") == [2, 3]
    assert "kept from an earlier run: 1" in result.stderr
    assert trials([])[1] == [series]


@pytest.mark.parametrize(
    "change",
    [
        lambda milk: edit_task(milk, prompt="Add milk, please."),
        lambda milk: (milk / "seed/Documents/todo.txt").write_text("tea\n"),
        lambda milk: (milk / "solution.json").write_text((milk / "solution.json").read_text().replace("buy", "sell")),
    ],
)
def test_trials_of_a_task_that_changed_are_not_kept(trials, milk, change):
    trials([PASS], "--trials=1")
    change(milk)
    assert pick(trials([MISS], "--trials=1")[1][0], "successes", "counted") == [0, 1]


def test_a_task_edited_in_mid_run_is_not_counted_as_the_old_one(trials, milk):
    _, (series,) = trials([lambda _: edit_task(milk, prompt="Other.") or PASS])
    assert pick(series, "counted", "not_run") == [1, 2]


def test_models_are_counted_apart_and_a_script_apart_from_them(trials, monkeypatch):
    monkeypatch.setenv("LITELLM_API_KEY", "key")
    trials([PASS], *LIVE, "--trials=1")
    for other in ("--model=n", "--timeout=60", "--max-steps=9", "--base-url=http://127.0.0.1:1/rea-scripted/v1"):
        assert trials([MISS], *LIVE, other, "--trials=1")[1][0]["successes"] == 0


def test_after_a_failed_clean_up_no_task_goes_on(trials, milk):
    copy_task(milk, "more-milk")
    result, both = trials([scored(True, after="Still up, 1 sandbox:\n  box-1  modal\n")])
    assert [result.exit_code, *(series["not_run"] for series in both)] == [1, 2, 3]
    assert "box-1" in both[1]["not_run_reason"]


@pytest.mark.parametrize("value", [None, "", " \n"])
def test_missing_credentials_mean_not_run(trials, monkeypatch, value):
    monkeypatch.setenv("LITELLM_API_KEY", "not the one that was named")
    if value is not None:
        monkeypatch.setenv("MY_KEY", value)
    result, (series,) = trials([], *LIVE, "--api-key-env=MY_KEY")
    assert [result.exit_code, *pick(series, "not_run", "successes", "solve_rate")] == [1, 3, 0, None]
    assert series["not_run_reason"] == "no API key: MY_KEY is not set"


def test_skipped_tasks_do_not_fail_the_rest_and_unsolved_ones_do(trials, milk):
    (copy_task(milk, "later") / "rea.toml").write_text('skip = "needs a printer"')
    result, (_, skipped) = trials([PASS], "--trials=1")
    assert (result.exit_code, skipped["not_run_reason"]) == (0, "skipped: needs a printer")
    (copy_task(milk, "unsolved") / "solution.json").unlink()
    result, (*_, unsolved) = trials([], "--trials=1")
    assert (result.exit_code, unsolved["not_run"]) == (1, 1)


def test_a_task_that_export_refuses_is_not_run(rea, milk, runner_installed):
    edit_task(milk, checks=[{"kind": "file_present", "file": "Documents/todo.txt"}])
    result = rea("trials", "tasks", "--agent=scripted", "--sandbox=rea_host")
    assert result.exit_code == 1
    assert "3 of 3 trials not run" in result.stdout
    assert "every check passes on the seed" in result.stdout


@pytest.mark.parametrize(
    "url", [[], ["--base-url=http://127.0.0.1:1/v1"], ["--base-url=http://a.invalid/rea-scripted/v1"]]
)
def test_no_real_model_without_live(trials, monkeypatch, url):
    monkeypatch.setenv("LITELLM_API_KEY", "key")
    result, _ = trials([], "--agent=pi", "--model=scripted", *url)
    assert (result.exit_code, Path("rea-trials").exists()) == (2, False)
    assert "--live" in result.stderr


@pytest.mark.parametrize(
    ("key", "status"), [("sk-live-123456", 2), ("EXPORTED123456", 2), ("gsk_NotExported123456", 1)]
)
def test_a_key_given_in_place_of_its_name_is_not_repeated(trials, monkeypatch, key, status):
    monkeypatch.setenv("MY_KEY", "EXPORTED123456")
    result, _ = trials([], *LIVE, "--api-key-env", key)
    assert (result.exit_code, key in result.output) == (status, False)


def test_one_setup_runs_in_one_process(trials):
    _, (series,) = trials([PASS], "--trials=1")
    with lock_setup_directory(Path(series["folder"]).parent):
        result, _ = trials([])
    assert (result.exit_code, "in use by another" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:40],
        lambda text: text.replace('"passed"', '"won"'),
        lambda text: text.replace('"passed"', '"not run"'),
        lambda text: text.replace('"score": null,', ""),
        lambda text: text.replace("run/2", "run/3"),
        "[]".format,
    ],
)
def test_a_damaged_result_is_named(trials, damage):
    trials([PASS], "--trials=1")
    (file,) = Path("rea-trials").glob("*/*/run-1.json")
    file.write_text(damage(file.read_text()))
    result, _ = trials([])
    assert (result.exit_code, str(file) in result.stderr) == (2, True)


def test_list_and_case(rea, milk):
    copy_task(milk, "add-tea")
    (copy_task(milk, "no-task-yet") / "task.json").unlink()

    def listed(*arguments):
        return [row["task"] for row in json.loads(rea("trials", "tasks", "--list", "--format=json", *arguments).stdout)]

    assert (listed(), listed("--case=*-tea")) == (["add-milk", "add-tea"], ["add-tea"])
    result = rea("trials", "tasks", "--agent=scripted", "--case=add-milk", "--case=add-rum")
    assert (result.exit_code, "add-rum matches no task" in result.stderr) == (2, True)
    assert not Path("rea-trials").exists()


def test_list_and_report_work_without_the_runner(milk):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['agent_env', 'agentenv_protocol', 'rich', 'httpx', 'mcp']))\n"
        "from pytest_rea.cli import main\n"
        "for arguments in (['trials', 'tasks', '--list'], ['report', 'tasks']): main(arguments, standalone_mode=False)"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.startswith("add-milk  tasks/add-milk  Add buy milk")
    assert "Add buy milk" in Path("rea-report.html").read_text()
