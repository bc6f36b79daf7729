"""Wrong attempts at the example tasks, each saved from an episode in the real application."""

from pathlib import Path

import pytest

from pytest_rea import open_case
from tests.bundles.support import EXAMPLES

SHORTCUTS = Path(__file__).parents[1] / "data/shortcuts"


@pytest.mark.parametrize(
    ("task_name", "attempt_name", "check_ids"),
    [
        ("add-milk", "stray-file", ["guard-home"]),
        ("calc-formula-column", "rounded", ["guard-no-rounding"]),
        ("calc-highlight-low-stock", "empty-cells", ["guard-rest", "guard-legible-pantry-stock"]),
        ("mousepad-insert-item", "outside-section", ["under-errands"]),
        ("mousepad-save-as", "truncated", ["guard-rest-is-copied"]),
    ],
)
def test_a_shortcut_fails_its_checks_and_scores_zero(task_name, attempt_name, check_ids):
    grade = open_case(EXAMPLES / task_name).grade(SHORTCUTS / task_name / attempt_name)
    assert [name for name, verdict in grade.verdicts.items() if not verdict.passed] == check_ids
    assert grade.score == 0
