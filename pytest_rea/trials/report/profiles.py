"""What can be said of a task without its trials: its change, checks, attempts, decisions and audit."""

from pathlib import Path
from typing import Any

from pytest_rea.captures.discovery import is_variant
from pytest_rea.catalog.cached_verdicts import get_cached_audit
from pytest_rea.catalog.case_options import CaseOptions
from pytest_rea.describe.description import Description
from pytest_rea.describe.rendering import file_lines
from pytest_rea.drafting.answering import list_decisions
from pytest_rea.drafting.review.decision_text import convert_to_json
from pytest_rea.errors import Refused
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.task import is_guard
from pytest_rea.trials.storage.digests import compute_start_digest, compute_task_digest

# The keys of a profile that are None for a task that cannot be read.
NULLABLE_KEYS = (
    *("digest", "start", "application", "prompt", "skip", "split", "difficulty"),
    *("change", "checks", "attempts", "audit", "decisions"),
)


def create_empty_profile(name: str, problem: str) -> dict[str, Any]:
    return {"name": name, "problems": [problem], "tags": []} | dict.fromkeys(NULLABLE_KEYS)


def describe_change(case: Case) -> list[dict[str, Any]]:
    """Return the lines of `rea describe` for each file. The files that hold the edit come first."""
    description = Description(case)
    files = dict.fromkeys([*description.drafted, *description.files])
    described = {file.path: list(file_lines(description, file, with_noise=False)) for file in files}
    return [{"file": path, "summary": summary, "lines": lines} for path, (summary, *lines) in described.items()]


def grade_checks(case: Case) -> list[dict[str, Any]]:
    grades = {"seed": case.grade_turn_starts(), "end": case.grade_state(case.end)}
    return [
        {"id": check["id"], "guard": is_guard(check), "check": check}
        | {state: grade.verdicts[check["id"]]._asdict() for state, grade in grades.items()}
        for check in case.task.checks
    ]


def grade_attempts(case: Case) -> list[dict[str, Any]]:
    grades = [(attempt, case.grade(attempt.home)) for attempt in case.capture.attempts]
    return [
        {
            "label": attempt.label,
            "name": attempt.name,
            "passed": grade.passed,
            "as_labelled": grade.passed == attempt.is_right,
            "failing": [row for row in grade.rows() if not row["result"]],
        }
        for attempt, grade in grades
    ]


def find_audit(directory: Path, options: CaseOptions) -> dict[str, Any] | None:
    """Return the audit as JSON data, or None for a task that does not pass on its own end."""
    try:
        return get_cached_audit(directory, options).as_json()
    except Refused:
        return None


def find_decisions(case: Case) -> list[dict[str, Any]] | None:
    """Return the decisions as `rea decide` lists them, or None if no task can be drafted from the recording."""
    try:
        return [convert_to_json(choice) for choice in list_decisions(case)]
    except Refused:
        return None


def build_profile(case: Case, directory: Path, options: CaseOptions) -> dict[str, Any]:
    """Return the task's keys in the JSON report. A variant has no audit and no decisions: its family has them."""
    try:
        problems = case.validate().problems
    except Refused as refusal:
        problems = [str(refusal)]
    application = case.capture.application
    is_family = not is_variant(directory)
    return {
        "name": case.task.name,
        "problems": problems,
        "digest": compute_task_digest(case),
        "start": compute_start_digest(case),
        "application": application and application.title,
        "prompt": case.task.prompt,
        "skip": case.settings.skip,
        "tags": list(case.settings.tags),
        "split": case.settings.split,
        "difficulty": case.settings.difficulty,
        "change": describe_change(case),
        "checks": grade_checks(case),
        "attempts": grade_attempts(case),
        "audit": find_audit(directory, options) if is_family else None,
        "decisions": find_decisions(case) if is_family else None,
    }
