"""Tasks that release 57a8c5b drafted, or that were written for its readings, on real recordings.

`verdicts.json` lists the attempts that each task passed before its readings were retired.
"""

import json
import os

import pytest

from pytest_rea import open_case
from pytest_rea.grading.evaluate import simple_checks
from pytest_rea.migrations.editions import EDITIONS
from tests.examples import ROOT

VERDICTS = json.loads((ROOT / "tests/data/first-editions/verdicts.json").read_bytes())
# The documents of the other sets take long to read.
TASK_FILES = [file for file in VERDICTS if os.environ.get("REA_ALL_RECORDINGS") or "/small/" in file]
WRITTEN = ROOT / "tests/data/first-editions/written"


def list_readings(task):
    return {part.get("reading") for check in task.checks for part in simple_checks(check)}


@pytest.mark.parametrize("task_file", TASK_FILES, ids=lambda file: file.removeprefix("tests/data/"))
def test_a_migrated_task_passes_the_same_right_attempts_and_no_further_wrong_one(task_file):
    case = open_case(ROOT / VERDICTS[task_file]["capture"], ROOT / task_file)
    attempts = case.capture.attempts
    # The migration may consult right attempts, but must not depend on them.
    case.capture.attempts = []
    assert not list_readings(case.stored_task).isdisjoint(EDITIONS)
    assert list_readings(case.task).isdisjoint(EDITIONS)
    assert case.validate().explain() == ""
    for attempt in attempts:
        grade = case.grade(attempt.home)
        has_passed = f"{attempt.label}/{attempt.name}" in VERDICTS[task_file]["passed"]
        if attempt.is_right and has_passed:
            assert grade.passed, f"{attempt.home}\n{grade.explain()}"
        if not attempt.is_right and not has_passed:
            assert not grade.passed, attempt.home


@pytest.mark.parametrize("directory", sorted(WRITTEN.iterdir()), ids=lambda directory: directory.name)
def test_a_written_task_keeps_its_verdicts(directory):
    """Each of these tasks gave every attempt the verdict of its label before its reading was retired."""
    case = open_case(directory)
    assert not list_readings(case.stored_task).isdisjoint(EDITIONS)
    assert case.validate("any").explain() == ""
    assert [case.misgrading(attempt) for attempt in case.capture.attempts] == [None] * len(case.capture.attempts)
