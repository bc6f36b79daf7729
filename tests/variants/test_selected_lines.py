"""A row whose prompt selects another existing line takes that line's other values from the seed."""

import json
import re

import pytest

import pytest_rea
from tests.variants.support import NOTES, generate_one, open_variant, write_family, write_files

SEATING = (
    "Seating\nAmy Hart, table 3\nBo Keller, table 2\nMarta Kowal, table 6\nMarek Kowal, table 6\nTess Vogel, table 3\n"
)
PROMPT = "Move {{guest}} to table {{table}}."
PROMPT_WITH_OLD_VALUE = "Move {{guest}} from table {{old}} to table {{table}}."


def move_guest(guest, table):
    return {NOTES: re.sub(rf"(?<={guest}, table )\d+", table, SEATING)}


@pytest.fixture
def write_seating(tmp_path, application):
    def write(template, csv, table="11"):
        prompt = template.replace("{{guest}}", "Marta Kowal").replace("{{table}}", table).replace("{{old}}", "6")
        end, steps = move_guest("Marta Kowal", table), ["Marta Kowal\n", table]
        return write_family(
            tmp_path / "task", prompt, {NOTES: SEATING}, end, steps, csv, template={"prompt.txt": template}
        )

    application.edit = lambda _, values: move_guest(values["guest"], values["table"])
    return write


@pytest.mark.parametrize("recorded_table", ["11", "3"])
@pytest.mark.parametrize(("guest", "table"), [("Amy Hart", "9"), ("Bo Keller", "6"), ("Marek Kowal", "2")])
def test_the_old_value_comes_from_the_selected_line(write_seating, tmp_path, recorded_table, guest, table):
    csv = f"guest,table\nMarta Kowal,{recorded_table}\n{guest},{table}\n"
    case = open_variant(generate_one(write_seating(PROMPT, csv, recorded_table)))
    [old_line] = [line for line in SEATING.splitlines() if guest in line]
    assert [check["lines"] for check in case.task.checks if check["kind"] == "lines_absent"] == [[old_line]]
    write_files(tmp_path / "both", {NOTES: SEATING.replace(old_line, f"{old_line}\n{guest}, table {table}")})
    assert not case.grade(tmp_path / "both").passed


def test_a_line_that_has_the_new_value_is_already_solved(write_seating):
    result = generate_one(write_seating(PROMPT, "guest,table\nMarta Kowal,11\nAmy Hart,3\n"))
    assert "already solved" in result.reason


def test_a_column_with_the_old_value_must_match_the_selected_line(write_seating):
    csv = "guest,table,old\nMarta Kowal,11,6\nAmy Hart,9,3\nBo Keller,8,3\nTess Vogel,7,6\n"
    correct, *incorrect = pytest_rea.generate(write_seating(PROMPT_WITH_OLD_VALUE, csv))
    open_variant(correct)
    assert ["give old the value that this row's item has" in result.reason for result in incorrect] == [True, True]


def test_a_fixed_old_value_of_the_prompt_must_match_the_selected_line(write_seating):
    csv = "guest,table\nMarta Kowal,11\nMarek Kowal,9\nAmy Hart,8\n"
    correct, incorrect = pytest_rea.generate(write_seating(PROMPT_WITH_OLD_VALUE.replace("{{old}}", "6"), csv))
    open_variant(correct)
    assert "the prompt has the old value '6'" in incorrect.reason


def test_an_authors_check_that_quotes_the_recorded_line_is_reported(write_seating):
    family = write_seating(PROMPT, "guest,table\nMarta Kowal,11\nAmy Hart,9\n")
    task = json.loads((family / "task.json").read_text())
    task["checks"].append(
        {"id": "own", "kind": "line_count", "file": NOTES, "contains": "Marta Kowal, table 6", "equals": 0}
    )
    write_files(family, {"task.json": json.dumps(task)})
    assert "passes the check own, which the recording's seed fails" in generate_one(family).reason
