"""Each recipe's checks, read from the page, on the recording that its heading links to."""

import json
import re

import pytest

from pytest_rea import open_case
from tests.docs.pages import ROOT
from tests.recordings.score import load_prompt, with_task

SECTIONS = (ROOT / "docs/cookbook.md").read_text().split("\n### ")[1:]


def folder_of(section):
    return ROOT / re.match(r"\[.+\]\(\.\./(.+)\)", section)[1]


def test_there_are_twenty():
    assert len(SECTIONS) == 20


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: folder_of(section).name)
def test_a_recipe_gives_each_attempt_its_label(section):
    request = " ".join(re.findall(r"^> (.+)", section, re.MULTILINE))
    assert request
    assert load_prompt(folder_of(section)).startswith(request)
    checks = json.loads(re.search(r"```json\n(.+?)```", section, re.DOTALL)[1])
    case = with_task(open_case(folder_of(section)), {"name": "recipe", "prompt": request, "checks": checks})
    assert case.validate().explain() == ""
    assert {attempt.label for attempt in case.capture.attempts} == {"right", "wrong"}
    assert "\n".join(filter(None, map(case.misgrading, case.capture.attempts))) == ""
