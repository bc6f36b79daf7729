"""Failure messages name members by their text, and say which version an address belongs to."""

import pytest

from pytest_rea import open_case
from pytest_rea.grading.messages.finding_limits import override_finding_limit
from pytest_rea.grading.messages.member_text import preview_content
from tests.trials.support import EXAMPLES


def grade_attempt(example, attempt):
    return open_case(EXAMPLES / example).grade(EXAMPLES / example / "wrong" / attempt)


@pytest.mark.parametrize(
    ("example", "attempt", "expected"),
    [
        ("calc-sort-league", "collateral", '"Northgate" was lost from Results!C77 (Results!C61 of the seed)'),
        ("calc-ods-insert-row", "collateral", '"Tram passes" was lost from Tour Costs row 4 of the seed'),
        ("calc-ods-insert-row", "resave", 'it holds 12 members: "Item", "Coach to Kraków"'),
        ("impress-rearrange", "collateral", 'from slide 4 ("Travel") notes (slide 6 ("Travel") notes of the seed)'),
        ("impress-rearrange", "near-miss", 'is followed by "Costs", not by [title=Travel]'),
        ("impress-rearrange", "resave", 'slide 3 of the recorded end: expected "Reserve programme", found nothing'),
        ("writer-docx-fee-and-delete", "near-miss", '"Weekend work carries a surcharge of 15% of the fee."'),
    ],
)
def test_a_member_is_named_without_json(example, attempt, expected):
    message = grade_attempt(example, attempt).explain()
    assert expected in message
    assert '{"' not in message


def test_an_object_without_identifying_text_is_listed_by_its_fields():
    assert preview_content({"bold": True, "border": {"top": "thin"}}) == 'bold true, border (top "thin")'


def test_the_finding_limit_changes_only_the_message():
    default = grade_attempt("calc-highlight-low-stock", "partial")
    with override_finding_limit(100):
        complete = grade_attempt("calc-highlight-low-stock", "partial")
    assert [grade.explain().count("Stock row") for grade in (default, complete)] == [4, 8]
    assert default.score == complete.score
