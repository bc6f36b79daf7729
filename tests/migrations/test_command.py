"""`rea migrate`."""

import json
import shutil

import pytest
from click.testing import CliRunner

from pytest_rea import open_case, writing
from pytest_rea.cli import main
from pytest_rea.trials.storage.digests import compute_task_digest
from tests.captures.support import write_case, write_files
from tests.examples import ROOT
from tests.migrations.support import WORKBOOK, build_workbook, write_count_capture


def run_rea(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def read_tree(directory):
    return {file: file.read_bytes() for file in directory.rglob("*") if file.is_file()}


def test_the_file_gets_the_checks_that_loading_gives_and_a_second_run_changes_nothing(tmp_path):
    loaded = open_case(write_count_capture(tmp_path)).task.checks
    assert run_rea("migrate", tmp_path).exit_code == 0
    assert json.loads((tmp_path / "task.json").read_bytes())["checks"] == loaded
    assert {check["reading"] for check in loaded} == {"spreadsheet/3"}
    migrated = read_tree(tmp_path)
    assert "Nothing to migrate" in run_rea("migrate", tmp_path).output
    assert read_tree(tmp_path) == migrated


def test_loading_and_a_dry_run_write_nothing(tmp_path):
    stored = read_tree(write_count_capture(tmp_path))
    assert run_rea("validate", tmp_path).exit_code == 0
    result = json.loads(run_rea("migrate", tmp_path, "--dry-run", "--format", "json").stdout)
    assert str(tmp_path / "task.json") in result["files"]
    assert read_tree(tmp_path) == stored


def test_a_task_keeps_its_digest_until_its_checks_are_edited(tmp_path):
    digest = compute_task_digest(open_case(write_count_capture(tmp_path)))
    run_rea("migrate", tmp_path)
    assert compute_task_digest(open_case(tmp_path)) == digest
    task_file = tmp_path / "task.json"
    task_file.write_text(task_file.read_text().replace('"value": 10', '"value": 10, "tolerance": 1'))
    assert compute_task_digest(open_case(tmp_path)) != digest


def test_one_invalid_task_leaves_every_file_as_it_was(tmp_path):
    write_count_capture(tmp_path / "a")
    write_count_capture(tmp_path / "b", value=11)
    stored = read_tree(tmp_path)
    result = run_rea("migrate", tmp_path)
    assert result.exit_code == 1
    assert "b/task.json:5: count: does not pass on the end" in result.output
    assert read_tree(tmp_path) == stored


def test_a_failed_write_restores_the_files_before_it(tmp_path, monkeypatch):
    write_count_capture(tmp_path / "a")
    write_count_capture(tmp_path / "b")
    stored = read_tree(tmp_path)
    swap_in = writing.swap_in

    def fail_on_last_file(file, data):
        if file == tmp_path / "b/task.json":
            raise OSError(28, "No space left on device")
        swap_in(file, data)

    monkeypatch.setattr(writing, "swap_in", fail_on_last_file)
    result = run_rea("migrate", tmp_path)
    assert (result.exit_code, "No space left" in result.output) == (2, True)
    assert read_tree(tmp_path) == stored


def test_a_misgraded_attempt_is_noted_and_does_not_stop_the_migration(tmp_path):
    write_files(write_count_capture(tmp_path), {f"wrong/same/{WORKBOOK}": build_workbook(10)})
    result = run_rea("migrate", tmp_path)
    assert result.exit_code == 0
    assert "wrong/same, which is labelled wrong" in result.output


def test_a_task_file_keeps_its_encoding(tmp_path):
    task_file = write_count_capture(tmp_path) / "task.json"
    task_file.write_text(task_file.read_text(), encoding="utf-16")
    run_rea("migrate", task_file)
    assert "spreadsheet/3" in task_file.read_text(encoding="utf-16")


def test_a_task_file_outside_its_capture_needs_the_capture(tmp_path):
    task_file = (write_count_capture(tmp_path / "case") / "task.json").rename(tmp_path / "count.json")
    result = run_rea("migrate", task_file)
    assert (result.exit_code, "--capture" in result.output) == (2, True)
    assert run_rea("migrate", task_file, "--capture", tmp_path / "case").exit_code == 0
    assert "spreadsheet/3" in task_file.read_text()


@pytest.mark.parametrize(("extension", "selector"), [({}, "[n$=5]"), ({"weight": 2}, "[n\\$=5]")])
def test_a_signed_key_is_escaped_unless_the_task_is_in_reas_language(tmp_path, extension, selector):
    check = {"kind": "member_count", "file": "a.json", "pointer": "", "matching": "[n$=5]", "equals": 0} | extension
    write_case(tmp_path, check, files={"seed/a.json": [{"n$": "5"}], "end/a.json": [{"n": "15"}]})
    assert run_rea("migrate", tmp_path).exit_code == 0
    assert json.loads((tmp_path / "task.json").read_bytes())["checks"][0]["matching"] == selector
    assert open_case(tmp_path).validate().explain() == ""


def test_an_update_does_not_rewrite_a_task_that_only_needs_migrating(tmp_path):
    assert run_rea("draft", write_count_capture(tmp_path), "--update", "--yes").exit_code == 0
    task_file = tmp_path / "task.json"
    task_file.write_text(task_file.read_text().replace("spreadsheet/3", "spreadsheet/2"))
    stored = read_tree(tmp_path)
    assert run_rea("draft", tmp_path, "--update", "--yes").exit_code == 0
    assert read_tree(tmp_path) == stored


def test_all_that_the_first_release_stored_is_migrated_with_its_trials_attached(tmp_path):
    shutil.copytree(ROOT / "tests/released/data", tmp_path, dirs_exist_ok=True)

    def get_report():
        return json.loads(run_rea("report", tmp_path / "results", "-o", tmp_path / "r.html", "--format", "json").stdout)

    setups = get_report()["setups"]
    assert run_rea("migrate", tmp_path).exit_code == 0
    assert "series/2" in next(tmp_path.glob("results/*/*/series.json")).read_text()
    assert get_report()["setups"] == setups
    assert run_rea("validate", "--attempts", tmp_path / "tasks").exit_code == 0
