"""Whether a second run repeats the recorded edit. Only one that does is evidence of what varies between runs."""

from collections.abc import Iterator
from textwrap import dedent
from typing import Any

from pytest_rea.decisions.questions import Choice, Decision
from pytest_rea.drafting.checks.capture_checks import build_capture_checks
from pytest_rea.drafting.choices import Chooser, Prover
from pytest_rea.drafting.classification.capture import CaptureClassification
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.grades import expected_and_found, grade_state
from pytest_rea.tasks.second_run import SecondRun, load_second_run
from pytest_rea.tasks.task import Task, is_guard


class ExactChooser(Chooser):
    """Requires the edit exactly as recorded. Only the side effects of making it get their default options."""

    def choose_option(self, decision: Decision) -> Choice:
        self.suggests = decision.kind == "extras"
        return super().choose_option(decision)


def build_exact_checks(prover: Prover, run: SecondRun | None) -> list[dict[str, Any]]:
    """Return checks for exactly the recorded edit, which exempt the values that vary in `run`."""
    return build_capture_checks(CaptureClassification(prover.case, "", {}, False, ExactChooser(prover, "", {}), run))


def describe_failures(checks: list[dict[str, Any]], run: SecondRun) -> Iterator[str]:
    grade = grade_state(Task("second-run", "", checks), run.state, run.case.baseline())
    for check in checks:
        if not (verdict := grade.verdicts[check["id"]]).passed:
            yield dedent(expected_and_found(verdict))


def list_mismatches(run: SecondRun) -> list[str]:
    """Return how `run` differs from the recording in the edit. That depends on neither a prompt nor a task."""
    if run.record.error:
        return [run.record.error]
    prover = Prover(run.case)
    checks = build_exact_checks(prover, run)
    if all(map(is_guard, checks)):
        # The run cannot show that the whole edit is what varies.
        checks = build_exact_checks(prover, None)
    if all(map(is_guard, checks)):
        checks = build_capture_checks(CaptureClassification(run.case, "", {}, last_resort=True))
    return list(describe_failures(checks, run))


def load_evidence(case: Case) -> SecondRun | None:
    """Return the second run of `case`, if it has one that played its solution and repeated its edit."""
    run = load_second_run(case)
    return None if run is None or run.is_stale or list_mismatches(run) else run
