import json
import shutil
from pathlib import Path

import pytest

from pytest_rea import open_case
from tests.trials.leaving import HOST, home_with, leave
from tests.trials.support import edit_task

TODO = "Documents/todo.txt"
MILK = {"id": "milk", "kind": "lines_present", "file": TODO, "lines": ["buy milk"]}


@pytest.fixture
def label(rea):
    def run(*arguments):
        return json.loads(rea("label", *arguments, "--format=json").stdout)

    return run


@pytest.fixture
def careless(milk):
    """Two trials that lost the other lines, and passed. The second left a backup too."""
    files = {TODO: "buy milk\n", "Documents/.~lock.todo.txt#": "agent"}
    return leave(milk, home_with("one", files), home_with("two", files | {f"{TODO}~": "old"}))


def list_attempts(milk):
    return {f"{attempt.label}/{attempt.name}" for attempt in open_case(milk).capture.attempts}


def list_misgraded(milk):
    case = open_case(milk)
    return [attempt.name for attempt in case.capture.attempts if case.misgrading(attempt)]


def test_the_task_is_held_to_a_label_until_it_is_mended(milk, careless, rea):
    result = rea("label", careless[0], "wrong", "--name=careless")
    assert result.stdout.splitlines()[-1] == "Next: rea draft tasks/add-milk --update"
    assert [file.name for file in (milk / "wrong/careless").rglob("*")] == ["Documents", "todo.txt"]
    assert list_misgraded(milk) == ["careless"]
    assert rea("draft", milk, "--update", "--yes").exit_code == 0
    assert list_misgraded(milk) == []


def test_a_result_is_kept_once_and_can_be_labelled_again(milk, careless, label, rea):
    before = list_attempts(milk)
    outcomes = [label(run, "right")["outcome"] for run in (careless[0], careless[0].with_suffix(""), careless[1])]
    assert outcomes == ["added", "already held", "already held"]
    (added,) = list_attempts(milk) - before
    contradiction = rea("label", careless[1], "wrong")
    assert (contradiction.exit_code, added in contradiction.stderr) == (1, True)
    assert label(careless[0], "wrong")["outcome"] == "relabelled"
    assert list_attempts(milk) - before == {added.replace("right", "wrong")}
    assert label(careless[1], "wrong", "--force")["outcome"] == "added"


def test_the_recordings_own_result_is_not_wrong(milk, rea):
    (run,) = leave(milk, milk / "end")
    assert "the same result as the recording" in rea("label", run, "wrong").stderr


def test_a_file_that_names_the_trials_machine_gets_the_trials_verdict(milk, label):
    def note(home, user, hostname):
        return {"Documents/note.txt": f"{home}/Documents by {user}@{hostname}\n"}

    for checkpoint in ("seed", "end"):
        home_with(milk / checkpoint, note(*open_case(milk).capture.host))
    edit_task(milk, checks=[MILK, {"id": "guard-note", "kind": "unchanged", "file": "Documents/note.txt"}])
    home = home_with("home", note(*HOST) | {TODO: "buy milk\n"})
    assert not open_case(milk).grade(home)
    found = label(*leave(milk, home), "right")
    assert found["passed"]
    assert open_case(milk).grade(found["attempt"])


def test_empty_folders_and_modes_outlive_git_and_a_new_label(milk, label):
    home = home_with("home", {TODO: "buy milk\n"})
    (home / "Documents/new").mkdir()
    (home / TODO).chmod(0o600)
    (run,) = leave(milk, home)
    for expected in ("right", "wrong"):
        label(run, expected, "--name=private")
        layouts = json.loads((milk / "capture.json").read_text())["layouts"]
        assert layouts == {f"{expected}/private": {"empty_folders": ["Documents/new"], "modes": {TODO: "600"}}}


def test_a_link_out_of_the_home_stays_one_and_leads_nowhere(milk, label):
    Path("home/Documents").mkdir(parents=True)
    Path("home", TODO).symlink_to(milk / "end" / TODO)
    attempt = Path(label(*leave(milk, "home"), "wrong")["attempt"])
    assert ((attempt / TODO).is_symlink(), (attempt / TODO).exists()) == (True, False)
    assert open_case(milk).grade(attempt).verdicts["milk"].outcome == "undecided"


def test_a_home_whose_verdict_would_change_is_not_kept(milk, rea):
    names_the_host = {"id": "guard-local", "kind": "lines_absent", "file": TODO, "lines": [HOST.home]}
    edit_task(milk, checks=[MILK, names_the_host])
    home = home_with("home", {TODO: f"buy milk\n{HOST.home}\n"})
    before, result = list_attempts(milk), rea("label", *leave(milk, home), "wrong")
    assert (result.exit_code, "the trial's verdict" in result.stderr, list_attempts(milk)) == (1, True, before)


def test_a_home_with_a_document_that_could_not_be_kept_is_no_attempt(milk, rea):
    with (home_with("home", {TODO: "buy milk\n"}) / "Documents/big").open("wb") as big:
        big.truncate(65 << 20)
    before, result = list_attempts(milk), rea("label", *leave(milk, "home"), "wrong")
    assert (result.exit_code, "over the limit" in result.stderr, list_attempts(milk)) == (1, True, before)


def test_bad_input_is_refused_in_one_line_and_writes_nothing(milk, careless, rea):
    before = list_attempts(milk)
    refused = [rea("label", careless[0], "wrong", name) for name in ("--name=../up", "--name=not-saved")]
    refused += [rea("label", path, "wrong") for path in ("run-1.json", ".", careless[0].with_name("series.json"))]
    shutil.rmtree("rea-trials/files")
    refused.append(rea("label", careless[0], "wrong"))
    assert [(result.exit_code, result.stderr.count("\n")) for result in refused] == [(2, 1)] * 6
    assert list_attempts(milk) == before
