"""The audit of a variant applies the answers of its family."""

from pytest_rea import open_case
from pytest_rea.captures.variants import list_variants
from pytest_rea.fixes.answers import draft_decisions
from tests.examples import EXAMPLES


def test_a_variant_has_the_options_that_its_family_chose():
    family = EXAMPLES / "terminal-archive-logs"
    decisions = draft_decisions(open_case(list_variants(family)[0]))
    options = [choice.option.id for choice in decisions.choices if choice.decision.id.endswith("/line-ends")]
    assert options == ["exact", "exact"]
    assert not decisions.is_handwritten
