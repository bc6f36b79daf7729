import json

import pytest
from click.testing import CliRunner

from pytest_rea.cli import main
from tests.bundles.support import MILK


def run_rea(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_json_names_the_task_and_the_files(make_capture, tmp_path):
    capture = make_capture(seed={"Documents/todo.txt": "/home/ada\n"})
    run = run_rea(
        "export-desktop-application", capture, tmp_path / "out", "--task", capture / "task.json", "--format=json"
    )
    envelope = json.loads(run.stdout)
    result = envelope["normalized_result"]
    assert (run.exit_code, envelope["predicate_type"]) == (0, "rea.desktop-application-export")
    assert result["task"] == {"name": "add-milk", "checks": 1, "failing_on_seed": ["milk"]}
    assert result["scrubbed_files"] == ["envs/mousepad/seed/Documents/todo.txt"]
    assert result["unscrubbed_files"] == result["unseeded_files"] == []


def test_text_reports_on_stdout_and_warns_on_stderr(make_capture, tmp_path):
    capture = make_capture(checks=[MILK, MILK | {"id": "eggs", "lines": ["eggs"]}])
    run = run_rea("export", capture, tmp_path / "out", "--task", capture / "task.json")
    assert "task add-milk: 2 checks; the seed fails milk" in run.stdout
    assert run.stderr == "warning: eggs passes on the seed, and is not a guard\n"


def test_the_task_is_not_taken_by_default(make_capture, tmp_path):
    assert "no task but smoke" in run_rea("export", make_capture(), tmp_path / "out").stdout
    assert [file.name for file in (tmp_path / "out/tasks").iterdir()] == ["smoke.json"]


def test_the_bundle_keeps_its_view_limits(make_capture, tmp_path):
    run_rea("export", make_capture(), tmp_path / "out", "--view-limits", "rea")
    assert json.loads((tmp_path / "out/envs/mousepad/app.json").read_text())["view_limits"] == "rea"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("capture out --task capture/task.json", 1, "every check passes on the seed"),
        ("capture out --seed-checkpoint other", 1, "no checkpoint is named"),
        ("capture out --task a --task b", 2, "give --task once"),
        ("capture out --task absent.json", 2, "absent.json"),
        ("capture out --name Two_Words", 2, "cannot name an environment"),
        ("capture capture", 2, "never overwritten"),
        ("absent out", 2, "no such directory"),
        (". out --task capture/task.json", 2, "go with one capture"),
    ],
)
def test_exit_status_and_message(make_capture, tmp_path, monkeypatch, arguments, status, message):
    make_capture(checks=[MILK | {"lines": ["eggs"]}])
    monkeypatch.chdir(tmp_path)
    run = run_rea("export", *arguments.split())
    assert (run.exit_code, run.stdout) == (status, "")
    assert message in run.stderr
    assert not (tmp_path / "out").exists()


def test_a_folder_of_captures_loses_none_to_a_refusal_or_a_shared_name(make_capture, tmp_path):
    make_capture("all/a", name="../escape")
    make_capture("all/b", name="twin", prompt="First.")
    make_capture("all/c/d", name="twin", prompt="Second.")
    make_capture("all/e")
    (make_capture("all/f") / "task.json").unlink()
    run = run_rea("export", tmp_path / "all", tmp_path / "out", "--format", "json")
    assert (run.exit_code, len(json.loads(run.stdout))) == (1, 3)
    assert "all/a/task.json" in run.stderr
    assert [directory.name.split("-")[0] for directory in sorted((tmp_path / "out").iterdir())] == [
        "add",
        "twin",
        "twin",
    ]
    prompts = {json.loads(file.read_text())[2]["prompt"] for file in tmp_path.glob("out/*/tasks/twin.json")}
    assert prompts == {"First.", "Second."}


def test_naming_the_task_file_exports_that_task(make_capture, tmp_path):
    assert "task add-milk" in run_rea("export", make_capture() / "task.json", tmp_path / "out").stdout


@pytest.mark.parametrize(("place", "cause"), [("seed/Documents/out", "a capture's files"), ("task.json/out", "a file")])
def test_a_place_that_cannot_take_a_bundle_is_refused(make_capture, place, cause):
    capture = make_capture()
    run = run_rea("export", capture, capture / place, "--task", capture / "task.json")
    assert (run.exit_code, cause in run.stderr, (capture / place).exists()) == (2, True, False)
    assert run_rea("export", capture, capture / "bundle").exit_code == 0
