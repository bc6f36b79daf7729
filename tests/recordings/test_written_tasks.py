"""Where an unedited draft misgrades a case of work/ or small/, a short task written for it does not."""

import json

import pytest

from pytest_rea import open_case
from tests.recordings.score import RECORDINGS

MAX_LINES, MAX_LINE_LENGTH = 40, 130
MISGRADED = json.loads((RECORDINGS / "misgraded.json").read_bytes())
WRITTEN = [
    f"{file.parts[-3]}/{file.parts[-2]}" for file in RECORDINGS.glob("*/*/task.json") if not file.parent.is_symlink()
]


@pytest.mark.parametrize(
    "name", sorted(name for name in {*MISGRADED, *WRITTEN} if name.startswith(("work/", "small/")))
)
def test_a_short_task_gives_each_attempt_its_label(name):
    lines = (RECORDINGS / name / "task.json").read_text().splitlines()
    assert len(lines) <= MAX_LINES
    assert max(len(line) for line in lines if '"prompt"' not in line) <= MAX_LINE_LENGTH
    case = open_case(RECORDINGS / name)
    assert case.validate().explain() == ""
    assert "\n".join(filter(None, map(case.misgrading, case.capture.attempts))) == ""
