"""Results in version 1 of the formats, as earlier releases wrote them with the scripted agent.

In `tests/data/results-v1`, from which most screen recordings were deleted:

- `57a8c5b/` has a passed trial with a timeout of 600 s. With 25 s, add-milk passed and slow-milk timed out.
- `mixed/` is a copy of it, in which 44ee646 ran a second trial with 600 s, and slow-milk again with 25 s.
- `44ee646/` has a trial of an earlier version of add-milk, which was then regraded.
- `reports.json` has the figures of 44ee646's `rea report`, keyed by its arguments.
"""

import json
import shutil
from itertools import combinations
from pathlib import Path

import pytest
from click.testing import CliRunner

from pytest_rea.cli import main
from pytest_rea.errors import ReaError
from pytest_rea.migrations.results import plan_results_migration
from pytest_rea.trials.storage.actions import load_action_log
from pytest_rea.trials.storage.homes import StoredHome
from pytest_rea.trials.storage.results import load_results
from tests.trials.support import edit_task, scored

DATA = Path(__file__).parents[1] / "data" / "results-v1"
EXPECTED_REPORTS = json.loads((DATA / "reports.json").read_text())
ADD_MILK = "add-milk-b879e53273a0-bc3244"
TIMEOUT_SETUP = Path("57a8c5b/scripted-201f9d")


@pytest.fixture(autouse=True)
def copy_data(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(DATA, tmp_path / "data"))


@pytest.fixture(params=["old", "migrated"])
def either_version(request):
    if request.param == "migrated":
        apply_plan(plan_results_migration(Path()))


@pytest.fixture
def run_trials(monkeypatch):
    """Return a function that runs `rea trials` with a runner that always misses. It returns the new runs' files."""
    monkeypatch.setattr("pytest_rea.cli.trials.find_runner", lambda: "agent-env")
    monkeypatch.setattr("pytest_rea.trials.execution.runner.find_runner", lambda: "agent-env")
    monkeypatch.setattr("pytest_rea.trials.execution.runner.Runner.run_bundle", lambda *_: scored(False))
    pytest.importorskip("rich")

    def run(arguments):
        existing_files = set(Path().rglob("run-*.json"))
        result = run_rea(f"trials tasks/add-milk --agent=scripted --sandbox=rea_host --format=json {arguments}")
        return result, sorted(set(Path().rglob("run-*.json")) - existing_files)

    return run


def run_rea(arguments):
    return CliRunner().invoke(main, arguments.split(), catch_exceptions=False)


def apply_plan(plan):
    for file, content in plan.items():
        file.write_bytes(content)


def read_files():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file() and file.name != ".lock"}


def get_report_figures(arguments):
    report = json.loads(run_rea(f"report --format=json {arguments}").stdout)
    all_series = [series for task in report["tasks"] for series in task["series"]]
    for series in all_series:
        series["runs"] = [[run["trial"], run["status"], run["counted"], run["folder"]] for run in series["runs"]]
        for key in ("family", "variant", "regradable"):
            # 44ee646 did not have these keys.
            del series[key]
    return {"setups": report["setups"], "series": all_series}


def load_everything(results_directory):
    return [(series, series.load_runs()) for series in load_results(Path(results_directory))]


@pytest.mark.parametrize("arguments", EXPECTED_REPORTS)
def test_the_report_has_the_figures_of_44ee646_and_writes_nothing(either_version, arguments):
    files = read_files()
    assert get_report_figures(arguments) == EXPECTED_REPORTS[arguments]
    assert read_files() == files


def test_a_migrated_directory_is_pooled_with_its_unmigrated_copy():
    apply_plan(plan_results_migration(Path("mixed")))
    arguments = "57a8c5b mixed 44ee646"
    assert get_report_figures(arguments) == EXPECTED_REPORTS[arguments]


def test_the_page_has_old_traces_recordings_and_steps(either_version):
    assert run_rea("report mixed -o page.html").exit_code == 0
    page = Path("page.html").read_text()
    for expected in ("Played the solution.", 'id="screen-', 'class="steps"', "under earlier rules"):
        assert expected in page


def test_the_plan_has_every_file_and_preserves_every_value():
    files = read_files()
    plan = plan_results_migration(Path())
    assert read_files() == files
    assert set(plan) == {*Path().rglob("series.json"), *Path().rglob("run-*.json")}
    for file, content in plan.items():
        old, new = json.loads(files[file]), json.loads(content)
        assert new.pop("format") == old.pop("format").replace("/1", "/2")
        assert old.pop("setup", {}).items() <= new.get("setup", {}).items()
        assert old.items() <= new.items()
    apply_plan(plan)
    assert plan_results_migration(Path()) == {}


def test_every_interrupted_migration_loads_the_same_and_can_be_completed():
    expected = load_everything("57a8c5b")
    plan = plan_results_migration(Path("57a8c5b"))
    originals = {file: file.read_bytes() for file in plan}
    assert len(plan) == 6
    for count in range(len(plan) + 1):
        for applied_files in combinations(plan, count):
            apply_plan(originals | {file: plan[file] for file in applied_files})
            assert load_everything("57a8c5b") == expected
            remaining_plan = {file: plan[file] for file in plan if file not in applied_files}
            assert plan_results_migration(Path("57a8c5b")) == remaining_plan


def test_a_series_directory_takes_its_rules_from_its_whole_setup(monkeypatch):
    monkeypatch.chdir(TIMEOUT_SETUP / ADD_MILK)
    plan = plan_results_migration(Path())
    assert set(plan) == {Path("series.json"), Path("run-1.json")}
    assert json.loads(plan[Path("series.json")])["setup"]["rules"] == 1


def test_equal_runs_of_different_tasks_get_different_ids():
    (other_file,) = TIMEOUT_SETUP.glob("slow-milk-*/run-1.json")
    shutil.copy(other_file, TIMEOUT_SETUP / ADD_MILK)
    ids = [run.id for _, runs in load_everything("57a8c5b") for run in runs]
    assert len(set(ids)) == 3


def test_a_count_that_was_written_as_a_float_is_loaded():
    file = TIMEOUT_SETUP / ADD_MILK / "run-1.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"tool_calls": 4.0}))
    assert load_everything("57a8c5b")[0][1][0].tool_calls == 4


@pytest.mark.parametrize("content", ['{"format": "other/1"}', "[1, 2]", "// not JSON", ""])
def test_files_of_other_tools_are_ignored(content):
    Path("other/run-2.json").mkdir(parents=True)
    for name in ("series.json", "run-1.json"):
        Path("other", name).write_text(content)
    assert plan_results_migration(Path("other")) == {}


@pytest.mark.parametrize("name", ["series.json", "run-1.json"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[:60],
        lambda text: text.replace('"trial', '"misspelled'),
        lambda text: text.replace('/1"', '/3"'),
    ],
    ids=["empty", "truncated", "unknown key", "later format"],
)
def test_a_damaged_file_is_named(name, damage):
    file = TIMEOUT_SETUP / ADD_MILK / name
    file.write_text(damage(file.read_text()))
    with pytest.raises(ReaError, match=str(file)):
        plan_results_migration(Path())
    result = run_rea("report 57a8c5b --format=json")
    assert (result.exit_code, str(file) in result.stderr) == (2, True)


@pytest.mark.parametrize("arguments", ["57a8c5b --trials=1", "44ee646 --trials=1", "mixed --trials=2"])
def test_finished_trials_are_not_run_again(either_version, arguments):
    run_files = set(Path().rglob("run-*.json"))
    result = run_rea(f"trials tasks/add-milk --agent=scripted --sandbox=rea_host --results {arguments}")
    assert (result.exit_code, set(Path().rglob("run-*.json"))) == (0, run_files)


def test_a_new_run_joins_old_ones_and_only_comparable_times_are_summarized(either_version, run_trials):
    result, new_files = run_trials("--results=57a8c5b --trials=2")
    assert new_files == [Path("57a8c5b/scripted-5e8d64", ADD_MILK, "run-2.json")]
    (series,) = json.loads(result.stdout)["series"]
    assert [(run["status"], run["seconds"]) for run in series["runs"]] == [("passed", 12.9), ("missed", 7.8)]
    assert series["seconds"] == {"median": 7.8, "min": 7.8, "max": 7.8}
    assert run_trials("--results=57a8c5b --trials=2")[1] == []


def test_a_setup_with_an_ungraded_timeout_is_not_resumed_for_any_task(either_version, run_trials):
    result, new_files = run_trials("--results=57a8c5b --trials=1 --timeout=25")
    # The directory that 44ee646 chose in `mixed/`.
    assert new_files == [Path("57a8c5b/scripted-f479ba", ADD_MILK, "run-1.json")]
    assert f"{TIMEOUT_SETUP} were counted under earlier rules" in result.stderr


def test_the_older_directory_is_resumed_if_a_setup_has_two(either_version, run_trials):
    shutil.copytree("44ee646", "mixed", dirs_exist_ok=True)
    assert run_trials("--results=mixed --trials=3")[1] == [Path("mixed/scripted-5e8d64", ADD_MILK, "run-3.json")]


def test_regrading_flips_the_runs_that_have_a_home_and_names_the_others(either_version):
    checks = json.loads(Path("tasks/add-milk/task.json").read_text())["checks"]
    edit_task(Path("tasks/slow-milk"), checks=checks[:1])
    end_file = Path("tasks/add-milk/end/Documents/todo.txt")
    end_file.write_text(end_file.read_text() + "buy tea\n")
    edit_task(Path("tasks/add-milk"), checks=[checks[0] | {"lines": ["buy tea"]}])
    rows = json.loads(run_rea("regrade mixed 44ee646 --format=json").stdout)["runs"]
    no_home = "it kept no files"
    assert [(row["task"], row["was"], row["now"], row["why_not"]) for row in rows] == [
        ("add-milk", "passed", None, no_home),
        ("add-milk", "passed", None, "it kept no files"),
        ("add-milk", "passed", "missed", None),
        ("slow-milk", "missed", "missed", None),
        ("add-milk", "passed", "missed", None),
    ]
    setups = get_report_figures("mixed 44ee646")["setups"]
    assert {(row["setup"]["timeout"], row["successes"], row["counted"]) for row in setups} == {(600, 0, 2), (25, 0, 1)}


def test_an_old_run_is_labelled(either_version):
    (file,) = Path("mixed/scripted-f479ba").glob("*/run-1.json")
    assert run_rea(f"label {file} wrong --name=timed-out").exit_code == 0
    attempt_file = Path("tasks/slow-milk/wrong/timed-out/Documents/todo.txt")
    assert attempt_file.read_text() == Path("tasks/slow-milk/seed/Documents/todo.txt").read_text()


def test_old_blobs_are_serialized_to_the_same_bytes():
    series, (run,) = load_everything("44ee646")[0]
    assert StoredHome(series.store, run.home).listing.serialize() == series.store.read_blob(run.home)
    assert load_action_log(series.store, run.actions).serialize() == series.store.read_blob(run.actions)
