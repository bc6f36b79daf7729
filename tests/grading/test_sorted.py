import pytest

from pytest_rea.grading.checks.sort_order import is_sorted, sort_key
from tests.grading.support import judge, outcome

IN_ORDER = [
    -2,
    9,
    10.5,
    "2025-12-31",
    "2026-01-01T09:00",
    "10",
    "9",
    "a b",
    "ab",
    "Ærø",
    "eclair",
    "Éclair",
    "Zoe",
    True,
]


def test_the_order_is_a_spreadsheets():
    assert sorted([None, *reversed(IN_ORDER)], key=sort_key) == [*IN_ORDER, None]
    assert sort_key("north") == sort_key("North")
    assert sort_key(0.1 + 0.2) == sort_key(0.3)


@pytest.mark.parametrize("descending", [False, True])
def test_blanks_come_last(descending):
    assert is_sorted([[1], [None], [""]], [descending])
    assert not is_sorted([[None], [1]], [descending])


def test_later_keys_break_ties_and_the_rest_are_open():
    by = [{"key": "/town"}, {"key": "/sum", "descending": True}]
    rows = [{"town": "Town"}, {"town": "a", "sum": 2, "n": 9}, {"town": "A", "sum": 2}, {"town": "a"}, {"town": "b"}]
    assert outcome(rows, "sorted", pointer="", by=by, skip=1) == "passed"
    assert judge(rows, "sorted", pointer="", by=by).found == '"Town" at /0 before "a" at /1'
    assert outcome([*rows, {"town": "b", "sum": 1}], "sorted", pointer="", by=by, skip=1) == "failed"


def test_numerals_in_xml_are_numbers():
    text = "<r><head/><p><n>9</n></p><p><n>10</n></p></r>"
    by = [{"key": "/children/[name=n]"}]
    assert outcome(text, "sorted", pointer="/root/children", matching="[name=p]", by=by) == "passed"


def test_a_whole_number_may_be_spelled_with_a_point():
    assert outcome("z\na\nb\n", "sorted", pointer="/lines", by=[{"key": ""}], skip=1.0) == "passed"


def test_lines():
    assert outcome("a\nB\nc\n", "sorted", pointer="/lines", by=[{"key": ""}]) == "passed"
    assert judge("b\na\n", "sorted", pointer="/lines", by=[{"key": ""}]).found == '"b" at line 1 before "a" at line 2'


@pytest.mark.parametrize("rows", [[], [{"b": 1}, {"b": 2}], [{"a": {"value": 1}}]])
def test_nothing_to_sort_by_is_no_pass(rows):
    assert outcome(rows, "sorted", pointer="", by=[{"key": "/a"}]) == "failed"
