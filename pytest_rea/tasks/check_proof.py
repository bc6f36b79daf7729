"""A suggested check is offered only once the recording has borne it out."""

from typing import Any

from pytest_rea.grading.evaluate import evaluate
from pytest_rea.tasks.capture_validation import check_refusals
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.task import GUARD_PREFIX, find_check_errors, is_guard


def proven(case: Case, check: dict[str, Any]) -> dict[str, Any] | None:
    """The check, as a guard if the seed passes it too. None if it would not validate."""
    if any(find_check_errors(check)) or any(check_refusals(check, case.capture, case.seed, case.end)):
        return None
    if not evaluate(check, case.end, case.baseline()).passed:
        return None
    on_seed = evaluate(check, case.seed, case.baseline()._replace(counts_all=False))
    if on_seed.outcome == "undecided" or (is_guard(check) and not on_seed.passed):
        return None
    return check | {"id": GUARD_PREFIX + check["id"].removeprefix(GUARD_PREFIX)} if on_seed.passed else check
