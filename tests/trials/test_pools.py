"""Results folders from several machines in one report."""

import json
import shutil
from pathlib import Path

import pytest

from tests.trials.support import agent_failed, scored

PASS, MISS, DOWN = scored(True), scored(False), agent_failed("pi.model_error", "500")


@pytest.fixture
def trials(rea, milk, stand_in_runner):
    def run(results, evidence, *arguments, tasks="tasks"):
        stand_in_runner.extend(evidence)
        return rea("trials", tasks, "--agent=scripted", "--retries=0", f"--results={results}", *arguments)

    return run


@pytest.fixture
def report(rea):
    return lambda *arguments: json.loads(rea("report", "--format=json", *arguments).stdout)


def get_only_series(report):
    (task,) = report["tasks"]
    (series,) = task["series"]
    return series


def get_counts(series):
    return [series[key] for key in ("trials", "successes", "counted", "failed", "not_run")]


def test_two_machines_trials_are_one_series_and_each_run_keeps_its_screen(trials, report, milk):
    trials("here", [scored(True, screen=b"one"), DOWN], "--trials=2")
    shutil.copytree(milk, "far/away/tasks/add-milk")
    trials("far/results", [scored(False, screen=b"two"), PASS, PASS], tasks="far/away/tasks")
    shutil.rmtree("far/away")
    found = report("far/results", "here")
    series = get_only_series(found)
    assert get_counts(series) == [5, 3, 4, 1, 0]
    assert series["pass_at_k"]["2"] == 1
    assert [(row["tasks"], row["counted"]) for row in found["setups"]] == [(1, 4)]
    screens = [Path(run["folder"], run["screen"]).read_bytes() for run in series["runs"] if run["screen"]]
    assert screens == [b"two", b"one"]
    report("far/results", "here", "-o", "page.html")
    assert Path("page.html").read_text().count('id="screen-') == 2


def test_a_run_that_is_in_several_folders_counts_once(trials, report):
    trials("a", [PASS, DOWN], "--trials=2")
    shutil.copytree("a", "b")
    Path("link").symlink_to("a")
    assert get_counts(get_only_series(report("a", "b", "link", "a"))) == [2, 1, 1, 1, 0]
    trials("b", [MISS], "--trials=2")
    assert get_counts(get_only_series(report("a", "b"))) == [2, 1, 2, 0, 0]
    # Each copy has now given trial 2 a verdict of its own.
    trials("a", [PASS], "--trials=2")
    series = get_only_series(report("a", "b"))
    assert (get_counts(series), len(series["runs"])) == ([3, 2, 3, 0, 0], 4)
