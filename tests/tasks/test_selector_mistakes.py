"""A selector that can match nothing is refused with its right spelling."""

import pytest

from pytest_rea.tasks.selector_mistakes import find_selector_mistakes
from pytest_rea.tasks.task import find_check_errors
from tests.grading.support import state_of

ROWS = {"rows": [{"row": 7, "label": "Tea, size=2", "code": "5", "format": {"font": "Arial", "size": 9}}]}


def list_mistakes(kind, **fields):
    return list(find_selector_mistakes({"kind": kind, "file": "a.json", **fields}, [state_of({"a.json": ROWS})]))


@pytest.mark.parametrize(
    ("pattern", "corrected"),
    [
        ("/rows/[row=7]", "/rows/[row#=7]"),
        ("/rows/[format.font=Arial]/label", "/rows/[>format~1font=Arial]/label"),
        ("/rows/[>format/font=Arial]", "/rows/[>format~1font=Arial]"),
        ("/rows/[code='5']", "/rows/[code=5]"),
        ("/rows/[code==5]", "/rows/[code=5]"),
        ("/rows/[code = 5]", "/rows/[code=5]"),
        ("/rows/[code=5 and row>3]", "/rows/[code=5][row>3]"),
        ("/rows[0]/label", "/rows/0/label"),
        ("/rows[code=5]", "/rows/[code=5]"),
    ],
)
def test_a_misspelled_pattern_is_reported_with_its_correction(pattern, corrected):
    (message,) = list_mistakes("unchanged", ignore=[pattern])
    assert message.endswith(f'write "{corrected}"')
    assert list_mistakes("unchanged", ignore=[corrected]) == []


@pytest.mark.parametrize("pattern", ["/rows/[code=5]", "/rows/[label=Tea, size=2]", "/rows/[row=8]"])
def test_a_pattern_that_matches_or_has_no_correction_is_accepted(pattern):
    assert list_mistakes("unchanged", ignore=[pattern]) == []


def test_a_forbidden_value_needs_a_key_that_exists():
    (message,) = list_mistakes("none", scope=["/rows/*"], meets="[format/size>20]")
    assert message.endswith('write "[>format/size>20]"')
    assert list_mistakes("none", scope=["/rows/*"], meets="[>format/size>20]") == []


def test_a_selector_inside_a_path_is_an_error():
    check = {"kind": "none", "file": "a.json", "scope": ["/*"], "meets": "[>rows/[#1]/label=Tea]"}
    assert "selector inside a path" in next(find_check_errors(check))
