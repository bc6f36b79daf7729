"""`rea draft --update` on tasks that earlier releases drafted, and on many captures at once.

tests/data/earlier-drafts has the unedited draft of each release for the capture that `write_capture` makes.
"""

import io
import json
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from openpyxl.styles import Font

from pytest_rea import open_case
from pytest_rea.cli import main
from tests.bundles.support import read_files, write_files

EARLIER_DRAFTS = Path(__file__).parents[1] / "data/earlier-drafts"
WORKBOOK, CV, TODO = "Documents/stock.xlsx", "Desktop/cv.txt", "Documents/todo.txt"
PROMPT = 'Add a "Total" row with a formula that sums the Count column.'
MILK = {"id": "milk", "kind": "lines_present", "file": TODO, "lines": ["buy milk"]}


def build_home(total=None, font=None, first_item="Bolt"):
    workbook = openpyxl.Workbook()
    for row in [["Item", "Count"], [first_item, 4], ["Nut", 12], ["Gear", 7]]:
        workbook.active.append(row)
    if total:
        workbook.active.append(["Total", total])
    if font:
        workbook.active["B5"].font = font
    buffer = io.BytesIO()
    workbook.save(buffer)
    return {WORKBOOK: buffer.getvalue(), CV: "Ada Lane\n"}


def write_capture(directory, seed=None, end=None, documents=(WORKBOOK,)):
    write_files(directory / "seed", seed or build_home())
    write_files(directory / "end", end or build_home("=SUM(B2:B4)"))
    (directory / "capture.json").write_text(json.dumps({"format": "pytest-rea.capture/1", "documents": documents}))
    return directory


def write_text_capture(directory, checks=(MILK,)):
    seed = {TODO: "eggs\n", CV: "Ada\n", "Desktop/log.txt": "a\n"}
    write_capture(directory, seed, seed | {TODO: "eggs\nbuy milk\n"}, [TODO])
    (directory / "task.json").write_text(json.dumps({"name": "milk", "prompt": "Add buy milk.", "checks": checks}))
    return directory


def run_update(*arguments):
    return CliRunner().invoke(main, ["draft", "--update", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize(
    ("release", "has_base"),
    [("57a8c5b", False), ("44ee646", True), ("56f506c", False), ("56f506c", True)],
)
def test_an_earlier_draft_gains_the_new_checks_and_keeps_its_edits(tmp_path, release, has_base):
    capture = write_capture(tmp_path / "capture")
    task = json.loads((EARLIER_DRAFTS / f"{release}.json").read_text())
    if has_base:
        (capture / ".task.drafted.json").write_text(json.dumps(task))
    task["checks"][0]["weight"] = 3
    guard = next(check for check in task["checks"] if check["kind"] == "unchanged" and "file" in check)
    guard["ignore"].append("Sheet!A2")
    task["checks"].append({"id": "guard-mine", "kind": "file_absent", "file": "Documents/other.txt"})
    (capture / "task.json").write_text(json.dumps(task))
    shortcuts = {
        "emptied": build_home("=SUM(B2:B4)") | {CV: ""},
        "hard-coded": build_home("=B2+19"),
        "white": build_home("=SUM(B2:B4)", Font(name="Calibri", size=11, color="FFFFFF")),
    }
    homes = [write_files(tmp_path / name, files) for name, files in shortcuts.items()]
    edited_home = write_files(tmp_path / "edited", build_home("=SUM(B2:B4)", first_item="Screw"))
    assert open_case(capture).grade(homes[0]).passed

    result = run_update(capture, "--yes", "--format=json")
    assert (result.exit_code, json.loads(result.stdout)["conflicts"]) == (0, [])
    case = open_case(capture)
    assert [home.name for home in homes if case.grade(home).passed] == []
    assert case.grade(edited_home).passed, case.grade(edited_home).explain()
    assert case.task.checks[0]["weight"] == 3
    assert "guard-mine" in [check["id"] for check in case.task.checks]
    assert json.loads(run_update(capture, "--format=json").stdout)["outcome"] == "unchanged"


def test_a_new_guard_leaves_the_files_that_the_author_checks_to_the_author(tmp_path):
    own_guard = {"id": "guard-log", "kind": "unchanged", "file": "Desktop/log.txt", "except_lines": ["b"]}
    capture = write_text_capture(tmp_path / "capture", [MILK, own_guard])
    assert run_update(capture, "--yes").exit_code == 0
    attempt = read_files(capture / "end") | {"Desktop/log.txt": "a\nb\n"}
    assert open_case(capture).grade(write_files(tmp_path / "right", attempt)).passed
    assert not open_case(capture).grade(write_files(tmp_path / "wrong", attempt | {CV: ""})).passed


def test_a_check_that_the_author_may_have_removed_is_offered_and_not_added(tmp_path):
    capture = write_text_capture(tmp_path)
    result = json.loads(run_update(capture, "--yes", "--format=json").stdout)
    assert "guard-rest-of-todo" in result["notes"][-1]
    assert "guard-rest-of-todo" not in [check["id"] for check in open_case(capture).task.checks]
    assert run_update(capture, "--yes", "--take-draft=guard-rest-of-todo").exit_code == 0
    assert "guard-rest-of-todo" in [check["id"] for check in open_case(capture).task.checks]


def test_a_guard_that_the_author_removes_after_an_update_stays_removed(tmp_path):
    capture = write_text_capture(tmp_path)
    original = (capture / "task.json").read_text()
    run_update(capture, "--yes")
    (capture / "task.json").write_text(original)
    assert json.loads(run_update(capture, "--format=json").stdout)["outcome"] == "unchanged"


def test_a_directory_is_updated_although_some_captures_fail(tmp_path):
    for name in ("a", "b-damaged", "c-invalid", "d", "e-no-task"):
        write_text_capture(tmp_path / name, [MILK | {"lines": ["tea"]}] if name == "c-invalid" else [MILK])
    (tmp_path / "b-damaged/task.json").write_text("{")
    (tmp_path / "e-no-task/task.json").unlink()
    before = read_files(tmp_path)

    preview = run_update(tmp_path)
    assert "4 tasks: 2 unwritten, 1 refused, 1 unreadable" in preview.stdout
    assert read_files(tmp_path) == before

    result = run_update(tmp_path, "--yes", "--format=json")
    outcomes = [row["outcome"] for row in json.loads(result.stdout)]
    assert (result.exit_code, outcomes) == (2, ["updated", "unreadable", "refused", "updated"])
    changed_files = sorted(path for path, data in read_files(tmp_path).items() if before.get(path) != data)
    written_names = (".task.drafted.json", "decisions.json", "task.json")
    assert changed_files == [f"{directory}/{name}" for directory in "ad" for name in written_names]
    assert run_update(tmp_path / "a", tmp_path / "c-invalid").exit_code == 1
    assert run_update(tmp_path / "a", tmp_path / "d/task.json").stdout.endswith("2 tasks: 2 unchanged\n")
    assert run_update(tmp_path, "--take-draft=milk").exit_code == 2
