"""The checkpoint near-NAME is a wrong attempt of the task NAME."""

import hashlib

import pytest

from pytest_rea import audit_task, draft, export
from pytest_rea.captures.load import load_capture
from pytest_rea.errors import Refused
from pytest_rea.tasks.case import open_case
from tests.captures.support import MILK, TODO, copy_rea_capture, manifest, task_text, write_case, write_files

WITHOUT_MILK = b"buy eggs\nbuy silk\n"
TOO_MUCH_MILK = b"buy eggs\nbuy milk\nbuy milk\n"


def write_plain_capture(directory, content, checkpoints=("seed", "end", "near-add-milk")):
    application = {"package": "mousepad", "command": ["mousepad"], "window_class": "Mousepad"}
    files = {f"{name}/{TODO}": content for name in checkpoints if name.startswith("near-")}
    return write_case(
        directory, files=files | {"capture.json": manifest(application=application, checkpoints=checkpoints)}
    )


def write_rea_capture(directory, content, index=2):
    """The sample, with a near miss before the checkpoint `index`. Its bytes are not retained if `content` is None."""
    digest = content and hashlib.sha256(content).hexdigest()

    def insert_near_miss(result):
        checkpoints = result["state"]["checkpoints"]
        change = checkpoints[1]["changes"][-1]
        change = change | {"after": change["after"] | {"sha256": digest}}
        checkpoints.insert(index, checkpoints[1] | {"name": "near-add-milk", "changes": [change]})

    files = {"task.json": task_text(MILK)} | ({f"content/{digest}": content} if content else {})
    return write_files(copy_rea_capture(directory, insert_near_miss), files)


@pytest.fixture(params=[write_plain_capture, write_rea_capture])
def write_capture(request):
    return request.param


def test_a_task_that_fails_its_near_miss_is_exported(write_capture, tmp_path):
    case = open_case(write_capture(tmp_path / "capture", WITHOUT_MILK))
    summary = export(case, tmp_path / "bundle").task
    assert (summary["near_checkpoint"], summary["failing_on_near"]) == ("near-add-milk", ["milk"])


def test_a_task_that_passes_its_near_miss_is_refused(write_capture, tmp_path):
    case = open_case(write_capture(tmp_path / "capture", TOO_MUCH_MILK))
    [problem] = case.validate().problems
    assert "task.json:4: every check passes on the checkpoint near-add-milk" in problem
    with pytest.raises(Refused, match="near-add-milk"):
        export(case, tmp_path / "bundle")


def test_an_undecided_check_does_not_fail_a_near_miss(tmp_path):
    case = open_case(write_rea_capture(tmp_path, None))
    [problem] = case.validate().problems
    assert "no check is shown to fail on the checkpoint near-add-milk" in problem
    assert "did not keep its bytes" in problem
    assert case.misgrading(case.capture.find_near_miss("add-milk")) == problem


def test_the_near_miss_of_another_task_is_ignored(tmp_path):
    case = open_case(write_plain_capture(tmp_path, TOO_MUCH_MILK, ["seed", "end", "near-add-eggs"]))
    assert case.validate().passed
    assert case.capture.end_checkpoint == "end"


@pytest.mark.parametrize(("content", "outcome"), [(WITHOUT_MILK, "PASSED"), (TOO_MUCH_MILK, "FAILED")])
def test_a_near_miss_is_an_item(write_capture, pytester, content, outcome):
    write_capture(pytester.path / "task", content)
    result = pytester.runpytest("-v", "-m", "rea(kind='wrong')", "-p", "no:hypothesispytest")
    result.stdout.fnmatch_lines([f"task/task.json::add-milk-wrong-near-add-milk {outcome}*"])


def test_the_audit_grades_the_near_miss(write_capture, tmp_path):
    assert audit_task(open_case(write_capture(tmp_path, WITHOUT_MILK))).families["wrong-attempt"]["tried"] == 1


def test_a_draft_reports_a_near_miss_that_it_passes(tmp_path):
    case = open_case(write_plain_capture(tmp_path, b"buy eggs\nbuy milk\n"))
    note = "near-add-milk still passes; add a check that it fails"
    assert note in draft(case, "add-milk", "Add buy milk.").notes
    assert note not in draft(case, "other-task", "Add buy milk.").notes


@pytest.mark.parametrize(("index", "expected"), [(1, "exit"), (2, "saved"), (3, "exit")])
def test_the_default_end_is_neither_a_near_miss_nor_what_it_left(tmp_path, index, expected):
    assert load_capture(write_rea_capture(tmp_path, WITHOUT_MILK, index)).end_checkpoint == expected


def test_a_near_miss_is_the_end_only_by_name(tmp_path):
    write_plain_capture(tmp_path, WITHOUT_MILK, ["seed", "near-add-milk"])
    with pytest.raises(Refused, match="every checkpoint after the seed is a near miss"):
        load_capture(tmp_path)
    assert load_capture(tmp_path, end_checkpoint="near-add-milk").end.read(TODO) == WITHOUT_MILK


def test_a_failure_on_the_end_and_a_draft_name_the_end_checkpoint(tmp_path):
    hint = "the end is the checkpoint 'end'; choose another with --end-checkpoint"
    write_files(write_plain_capture(tmp_path, WITHOUT_MILK), {f"end/{TODO}": "buy eggs\nbuy tea\n"})
    assert hint in open_case(tmp_path).validate().problems
    assert hint in draft(open_case(tmp_path), "add-tea", "Add buy tea.").notes
