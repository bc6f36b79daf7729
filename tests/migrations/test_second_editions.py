"""The drafts of release 44ee646 still validate, and every attempt that they graded as labelled keeps its verdict."""

import json

import pytest

from pytest_rea.captures.capture import attempts_in
from tests.recordings.score import CASES, ROOT, get_case_name, load_prompt, recording_alone, with_task


def load_stored_drafts():
    drafts = {}
    for file in (ROOT / "tests/data/second-editions").glob("*.jsonl"):
        for line in file.read_bytes().splitlines():
            stored = json.loads(line)
            drafts[f"{file.stem}/{stored['case']}"] = stored
    return drafts


STORED_DRAFTS = load_stored_drafts()


@pytest.mark.parametrize(
    "directory", [case for case in CASES if get_case_name(case) in STORED_DRAFTS], ids=get_case_name
)
def test_a_stored_draft_keeps_its_right_verdicts(directory):
    stored = STORED_DRAFTS[get_case_name(directory)]
    with recording_alone(directory) as recording:
        case = with_task(recording, {"name": "edit", "prompt": load_prompt(directory), "checks": stored["checks"]})
        assert case.validate().problems == []
        for attempt in attempts_in(directory):
            if f"{attempt.label}/{attempt.name}" not in stored["misgraded"]:
                assert case.misgrading(attempt) is None
