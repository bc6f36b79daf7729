"""Redrafts a `Drafted` task with answers, and builds the files that the tests of decisions share."""

import json
from copy import copy
from io import BytesIO

from openpyxl import Workbook

from pytest_rea.decisions.questions import Answer
from pytest_rea.drafting.task import draft_with_account
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.task import parse_task
from tests.readings.files import docx


def get_choice(task, suffix):
    [choice] = [choice for choice in task.choices if choice.decision.id.endswith(f"/{suffix}")]
    return choice


def answer_decisions(task, **options):
    """Return `task` redrafted with an answer to each decision whose id ends with a key of `options`."""
    answers = {
        get_choice(task, suffix.replace("_", "-")).decision.id: Answer(option, "author")
        for suffix, option in options.items()
    }
    drafted, _ = draft_with_account(task.case, "edit", task.task["prompt"], False, answers=answers)
    assert answers.keys() <= {choice.decision.id for choice in drafted.choices if not choice.is_suggested}
    answered = copy(task)
    answered.task, answered.choices, answered.text = drafted.task, drafted.choices, json.dumps(drafted.task["checks"])
    answered.case = Case(task.case.capture, task.case.settings, parse_task(drafted.task)[0])
    validation = answered.case.validate()
    assert validation.passed, validation.explain()
    return answered


def build_workbook(edit=None, **rows_by_sheet):
    workbook = Workbook()
    workbook.remove(workbook.active)
    for name, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(workbook.worksheets[0])
    stream = BytesIO()
    workbook.save(stream)
    return stream.getvalue()


def build_document(*blocks):
    """Return a docx file with a paragraph for each string in `blocks`, and a table for each list of rows."""

    def build_block(block):
        if isinstance(block, str):
            return f"<p><r><t>{block}</t></r></p>"
        rows = ("".join(f"<tc>{build_block(str(cell))}</tc>" for cell in row) for row in block)
        return f"<tbl><tr>{'</tr><tr>'.join(rows)}</tr></tbl>"

    return docx("".join(map(build_block, blocks)))
