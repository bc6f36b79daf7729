"""Drafts, verdicts and scores change only on purpose. `python -m tests.recordings.pins` rewrites the pins."""

import pytest

from tests.recordings.pins import format_pin, get_pin_file
from tests.recordings.score import CASES, get_case_name


@pytest.mark.parametrize("directory", CASES, ids=get_case_name)
def test_the_draft_and_the_verdicts_match_their_pin(directory):
    assert format_pin(directory) == get_pin_file(directory).read_text(encoding="utf-8")
