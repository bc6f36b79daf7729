"""No verdict that an unedited draft gets right may go wrong, and `describe` may not change its answer."""

import hashlib
import json

import pytest

from pytest_rea import Refused, describe, draft
from pytest_rea.captures.roles import DCONF_DATABASE
from tests.recordings.pins import list_pinned_misgradings
from tests.recordings.score import (
    CASES,
    RECORDINGS,
    find_misgraded_attempts,
    find_resave,
    get_case_name,
    recording_alone,
)

# The attempts that drafts are known to misgrade, by case. Take an attempt out when it comes right.
MISGRADED = json.loads((RECORDINGS / "misgraded.json").read_bytes())
MISGRADED_BARE = json.loads((RECORDINGS / "misgraded-bare.json").read_bytes())
# Users' snapshots hold what `describe` says, so a change to one of these digests needs a note in the changelog.
DESCRIBED = json.loads((RECORDINGS / "described.json").read_bytes())
# Where another program wrote the seed, a draft without the re-save can only guess.
SAVED_BY_THEIR_APPLICATION = [
    case for case in CASES if find_resave(case) and case.parent.name in ("example_tasks", "edits", "small")
]


def compute_description_digest(directory):
    with recording_alone(directory, bare=True) as case:
        try:
            portable = tuple(draft(case, "edit", "Do it.", portable=True))[:2]
        except Refused:
            portable = None
        return hashlib.sha256(json.dumps([describe(case), portable]).encode()).hexdigest()[:16]


@pytest.mark.parametrize("folder", CASES, ids=get_case_name)
def test_a_draft_grades_the_attempts(folder):
    """test_pins.py shows that each pin has the verdicts of today's draft, so this need not draft again."""
    assert list_pinned_misgradings(folder) == MISGRADED.get(get_case_name(folder), [])


@pytest.mark.parametrize("folder", SAVED_BY_THEIR_APPLICATION, ids=get_case_name)
def test_a_draft_without_the_resave_grades_the_attempts(folder):
    reasons = find_misgraded_attempts(folder, bare=True)
    assert list(reasons) == MISGRADED_BARE.get(get_case_name(folder), []), "\n".join(reasons.values())


@pytest.mark.parametrize("folder", [case for case in CASES if get_case_name(case) in DESCRIBED], ids=get_case_name)
def test_the_description_is_as_released(folder, require_programs):
    if (folder / "end" / DCONF_DATABASE).exists():
        require_programs("dconf")
    assert compute_description_digest(folder) == DESCRIBED[get_case_name(folder)]
