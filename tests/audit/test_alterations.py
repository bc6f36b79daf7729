import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_rea.audit.mutations.near_misses import build_distant_value, list_near_misses
from pytest_rea.audit.mutations.operations import apply_steps, undo
from pytest_rea.changes.value_changes import find_changes_between
from pytest_rea.decisions.literals import Literals
from pytest_rea.grading.documents import Document

RECORDS = st.dictionaries(st.sampled_from("abc"), st.text("xy", min_size=1, max_size=2), min_size=1)
VIEWS = st.dictionaries(st.sampled_from("pq"), st.lists(RECORDS, min_size=1, max_size=4), min_size=1)


@given(VIEWS, VIEWS)
def test_undoing_every_change_brings_back_the_earlier_members_and_leaves_the_original(before, after):
    original = copy.deepcopy(after)
    facts = find_changes_between(Document("json", before, False), Document("json", after, False), unordered=["/*/*"])
    undone = apply_steps(after, [step for fact in facts for step in undo(fact)])
    assert not find_changes_between(
        Document("json", before, False), Document("json", undone, False), unordered=["/*/*"]
    )
    assert after == original


@given(st.one_of(st.none(), st.booleans(), st.integers(), st.floats(-1e9, 1e9), st.text(max_size=12)))
def test_an_overwritten_value_is_another(value):
    assert build_distant_value(value) != value


@pytest.mark.parametrize(
    ("prompt", "before", "value", "expected"),
    [
        ("At 3:30.", "At 2:00 in A", "At 3:30 in A", ["At 13:30 in A", "Ats 3:30 in A", "At 3:30 in As"]),
        ("Set it to 2.49.", 2.1, 2.49, [2.5]),
        ("An expense of 37.85.", None, "-37.850000000000001", ["-37.84"]),
        ('Require "3.10".', "3.9", "3.10", ["3.2", "3.1"]),
        ("Make it twice as wide.", 20, 40, [87]),
        ("Turn it on.", False, True, []),
    ],
)
def test_near_misses(prompt, before, value, expected):
    assert list_near_misses(Literals(prompt), value, before) == expected
