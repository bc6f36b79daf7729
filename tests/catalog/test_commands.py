"""`rea list`, and what `rea validate` and `rea audit` do with families."""

import copy
import shutil
from pathlib import Path

import pytest

from pytest_rea import list_tasks, open_case, select_captures
from pytest_rea.trials.storage.digests import compute_task_digest
from pytest_rea.trials.storage.results import Series
from tests.captures.support import TODO, write_files
from tests.catalog.support import add_variant, run_rea, run_rea_json, write_family, write_task
from tests.trials.support import SETUP, make_run


@pytest.fixture(autouse=True)
def tasks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_family(Path("tasks/a"), rejected=["salt"], settings='split = "train"\ntags = ["calc"]', application="Calc")
    write_task(Path("tasks/b"), 'split = "test"\ndifficulty = "hard"', application="Mousepad")


def store_trials(directory, statuses, setup=SETUP, results="rea-trials"):
    case = open_case(directory)
    name, digest = case.task.name, compute_task_digest(case)
    series_directory = Path(results, setup.agent, f"{name}-{digest}")
    series = Series(series_directory, Path(directory), name, digest, setup, len(statuses), None, None, None)
    series.save()
    for trial, status in enumerate(statuses, 1):
        series.add_run(make_run(trial, status))


def list_outcomes(*arguments):
    return {row["capture"]: row["outcome"] for row in run_rea_json(*arguments)}


def test_the_text_of_a_listing():
    store_trials("tasks/a", ["passed", "missed"])
    result = run_rea("list", "tasks")
    assert result.exit_code == 0
    assert result.stdout.splitlines()[:7] == [
        "TASK     APPLICATION  SPLIT  DIFFICULTY  VALID  VARIANTS        SOLVE RATE  TAGS",
        "tasks/a  Calc         train  -           yes    2 (1 rejected)  50% of 2    calc",
        "tasks/b  Mousepad     test   hard        yes    -               -           -",
        "",
        "SPLIT  TASKS  VARIANTS  SOLVE RATE",
        "test   1      -         -",
        "train  1      2         50% of 2",
    ]
    assert result.stdout.endswith("2 variants, 0 invalid, 0 unanswered decisions, 50% of 2 trials solved by pi / m\n")


def test_the_totals_cover_the_selected_tasks():
    write_task(Path("tasks/c"), 'split = "train"\ntags = ["calc", "sort"]', files={f"end/{TODO}": ""})
    listing = run_rea_json("list", "tasks", "--split=train")
    assert [listing["total"][key] for key in ("tasks", "variants", "invalid")] == [2, 2, 1]
    assert [(total["value"], total["tasks"]) for total in listing["totals_by"]["tag"]] == [("calc", 2), ("sort", 1)]


@pytest.mark.parametrize("file", ["task.json", "rea.toml", "capture.json", "decisions.json", "variants/index.json"])
@pytest.mark.parametrize("validate", [True, False])
def test_a_broken_task_does_not_stop_the_listing(file, validate):
    write_files(Path("tasks/a"), {file: "{"})
    broken, sound = list_tasks("tasks", validate=validate).tasks
    assert (sound.valid, sound.problems) == (True if validate else None, [])
    if validate or file != "task.json":
        assert f"tasks/a/{file}" in broken.problems[0]


def test_a_broken_or_stale_variant_makes_its_family_invalid():
    add_variant(Path("tasks/a"), "rice", expected_item="mice")
    assert [task.name for task in list_tasks("tasks", "not valid").tasks] == ["a"]
    write_files(Path("tasks/a"), {"parameters.csv": "item\nmilk\n"})
    [family] = list_tasks("tasks/a").tasks
    assert (family.valid, family.needs_generation, family.variants) == (False, True, 0)
    shutil.rmtree("tasks/a/variants")
    [family] = list_tasks("tasks/a").tasks
    assert (family.valid, family.needs_generation) == (True, True)


@pytest.mark.parametrize("arguments", [["misspelt"], ["tasks", "--results=misspelt"]])
def test_a_misspelt_path_is_an_error(arguments):
    result = run_rea("list", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("rea: misspelt: ")


def test_the_solve_rate_pools_the_counted_trials_of_a_family():
    store_trials("tasks/a", ["passed", "failed"])
    store_trials("tasks/a/variants/tea", ["missed"] * 3)
    store_trials("tasks/a", ["passed"] * 5, copy.replace(SETUP, agent="scripted", live=False))
    Path("tasks").rename("moved")
    assert [(task.trials, task.solve_rate) for task in list_tasks("moved").tasks] == [(4, 0.25), (0, None)]
    assert select_captures(["moved"], "solve_rate < 0.5") == [Path("moved/a")]
    assert select_captures(["moved"], "solve_rate == None") == [Path("moved/b")]


def test_trials_of_an_earlier_version_are_not_counted(monkeypatch):
    store_trials("tasks/b", ["passed"], results="elsewhere")
    monkeypatch.setenv("REA_RESULTS", "elsewhere")
    assert list_tasks("tasks/b").total.trials == 1
    write_files(Path("tasks/b"), {f"seed/{TODO}": "another seed\n"})
    assert list_tasks("tasks/b").total.trials == 0


def test_validate_covers_the_variants_of_the_selected_families():
    add_variant(Path("tasks/a"), "rice", expected_item="mice")
    assert list_outcomes("validate", "tasks", "--tag=calc") == {
        "tasks/a": "passed",
        "tasks/a/variants/tea": "passed",
        "tasks/a/variants/rice": "failed",
    }
    result = run_rea("validate", "tasks")
    assert result.exit_code == 1
    assert "passed tasks/a: 1 variant\n" in result.stdout
    assert run_rea("validate", "tasks/a/variants/tea").exit_code == 0


@pytest.mark.parametrize("command", ["validate", "audit"])
def test_stale_variants_are_refused(command):
    write_files(Path("tasks/a"), {"parameters.csv": "item\nmilk\n"})
    row = run_rea_json(command, "tasks/a")[-1]
    assert row["outcome"] == "refused"
    assert row["problems"][0].endswith("run: rea generate tasks/a")


def test_audit_covers_a_sample_of_variants():
    assert list(list_outcomes("audit", "tasks", "--split=train")) == ["tasks/a", "tasks/a/variants/tea"]
    assert len(list_outcomes("audit", "tasks/a", "--variants=all")) == 3
