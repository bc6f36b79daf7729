import pytest

from pytest_rea import audit_task, draft, open_case
from pytest_rea.audit.permissions import Decisions
from pytest_rea.decisions.questions import Answer
from pytest_rea.drafting.task import draft_with_account
from tests.audit.conftest import EXAMPLES
from tests.audit.score import audit_case, list_faults
from tests.recordings.score import RECORDINGS, load_prompt, recording_alone, with_task

ONE_OF_EACH_READING = (
    "abiword-change-time",
    "calc-xlsx-change-text",
    "gnumeric-change-price",
    "inkscape-headline",
    "librecad-four-holes",
    "mypaint-rename-layer",
    "cherrytree-add-node",
    "writer-odt-change-date",
)


@pytest.mark.parametrize("name", [*ONE_OF_EACH_READING, "homebank-add-transaction", "treeline-add-book"])
def test_a_careful_task_has_no_survivor(name):
    found = audit_task(open_case(EXAMPLES / name))
    assert found.survivors == []
    assert found.tried > 10


@pytest.mark.parametrize("name", ["abiword-change-time", "gnumeric-change-price", "cherrytree-add-node"])
def test_a_portable_task_has_survivors_with_remedies(name):
    case = open_case(EXAMPLES / name)
    case = with_task(case, draft(case, "edit", case.task.prompt, portable=True).task)
    case.capture.attempts = []
    survivors = [survivor for survivor in audit_task(case).survivors if survivor.must == "fail"]
    assert survivors
    assert all(survivor.check for survivor in survivors)


@pytest.mark.parametrize(
    "name",
    [
        "requests/calc-cinema-pivot",
        "requests/calc-solar-columns",
        "work/calc-highlight",
        "small/new-chart",
        "small/sqlite-fts",
        "small/moved-file",
        "work/mail",
        "edits/gnucash-add-payment",
        "edits/veusz-delete-plot",
        "requests/settings-print-room",
        "requests/unpack-rename",
    ],
)
def test_a_draft_that_leaves_open_what_the_prompt_does_has_no_survivor(name):
    with recording_alone(RECORDINGS / name) as case:
        assert list_faults(with_task(case, draft(case, "edit", load_prompt(RECORDINGS / name)).task)) == []


def test_a_place_that_the_prompt_fixes_may_not_be_left_open():
    directory = RECORDINGS / "small/new-chart"
    with recording_alone(directory) as case:
        task = draft(case, "edit", load_prompt(directory)).task
        found = list_faults(with_task(case, task | {"prompt": f"{task['prompt']} Put the chart beside the table."}))
    assert found
    assert all("place/" in sentence for sentence in found)


@pytest.mark.parametrize(("name", "pointer", "count"), [("csv-dialect", "/delimiter", 2), ("key-order", "/order", 1)])
def test_a_change_that_a_task_does_not_check_is_reported(name, pointer, count):
    [found] = audit_case(RECORDINGS / "small" / name, "released")
    assert [pointer in fault for fault in found] == [True] * count


def test_a_task_that_bounds_only_brightness_passes_a_black_picture():
    directory = RECORDINGS / "reported/open-amount"
    check = {"kind": "every", "file": "Pictures/beach-darker.jpg", "reading": "measurements", "scope": ["/picture"]}
    fields = {"name": "edit", "prompt": load_prompt(directory), "checks": [check | {"meets": "[brightness<=130]"}]}
    with recording_alone(directory) as case:
        faults = list_faults(with_task(case, fields))
    assert [fault for fault in faults if fault.startswith("empty")] == [
        "empty: The task passes a copy of Pictures/beach-darker.jpg that is all black."
    ]


def test_a_task_without_the_measurement_that_its_answer_needs_fails():
    directory = RECORDINGS / "reported/size-limit"
    with recording_alone(directory) as case:
        drafted = draft(case, "edit", load_prompt(directory))
        choices = [choice._replace(source="author") for choice in drafted.choices]
        decisions = Decisions(choices, drafted.task["checks"])
        assert list_faults(with_task(case, drafted.task), decisions) == []
        checks = [check for check in drafted.task["checks"] if check.get("reading") != "storage"]
        faults = list_faults(with_task(case, drafted.task | {"checks": checks}), decisions)
    assert [fault.partition(":")[0] for fault in faults] == ["undone", "untried"]
    assert "needs a check on the storage reading" in faults[1]


@pytest.mark.parametrize(("option", "is_faulted"), [("follows-inputs", True), ("formula", False)])
def test_a_hard_coded_formula_is_a_fault_unless_the_answer_permits_any_formula(option, is_faulted):
    directory = RECORDINGS / "small/constant-formula"
    with recording_alone(directory) as case:
        prompt = load_prompt(directory)
        (method,) = [choice for choice in draft(case, "edit", prompt).choices if "/formulas/" in choice.decision.id]
        answers = {method.decision.id: Answer(option, "author")}
        drafted, _ = draft_with_account(case, "edit", prompt, portable=False, answers=answers)
        checks = [check for check in drafted.task["checks"] if check.get("reading") != "behaviour"]
        decisions = Decisions(drafted.choices, drafted.task["checks"])
        faults = list_faults(with_task(case, drafted.task | {"checks": checks}), decisions)
    assert any(fault.startswith("hard-coded") for fault in faults) == is_faulted


def test_an_option_is_tested_in_its_own_reading_where_the_task_uses_another():
    [faults] = audit_case(RECORDINGS / "small/computed-value", "released")
    assert any('width is "20", not "40"' in fault for fault in faults)


def test_a_drafted_task_without_its_directory_guard_passes_a_stray_file():
    [faults] = audit_case(RECORDINGS / "small/stray-file", "weakened")
    assert faults == ["file: The task passes a home with a stray file, Documents/Untitled 1.txt."]
