"""The fixture that drafts a task from edits to a small workbook."""

import json

import pytest

from pytest_rea import open_case
from pytest_rea.decisions.questions import Answer
from pytest_rea.drafting.task import draft_with_account
from tests.readings.office.workbook_edits import build_workbook
from tests.recordings.score import with_task


@pytest.fixture
def grader(drafted, passes):
    """Return a function that drafts a task and returns its grader. `answers` are by the end of a decision's id."""

    def build_grader(prompt, end_edits, answers=None, seed_edits=()):
        case = drafted(prompt, build_workbook(*seed_edits), build_workbook(*seed_edits, *end_edits))
        if answers:
            case = open_case(case.capture.directory)
            ids = [choice.decision.id for choice in draft_with_account(case, "edit", prompt, False)[0].choices]
            stored = {
                next(each for each in ids if each.endswith(suffix)): Answer(option, "author")
                for suffix, option in answers.items()
            }
            draft = draft_with_account(case, "edit", prompt, False, answers=stored)[0]
            assert {choice.decision.id for choice in draft.choices if choice.source == "author"} == set(stored)
            case = with_task(case, json.loads(draft.as_json()))
        return lambda *edits: passes(case, build_workbook(*seed_edits, *edits))

    return build_grader
