"""Validation and audit of a capture, from the cache while nothing that they depend on has changed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_rea.audit.results import Audit
from pytest_rea.captures.discovery import is_variant
from pytest_rea.catalog.capture_cache import FamilyCache
from pytest_rea.catalog.case_options import DEFAULT_OPTIONS, CaseOptions
from pytest_rea.errors import Refused
from pytest_rea.tasks.second_run import load_second_run


@dataclass(frozen=True)
class ValidationSummary:
    """What `rea validate` finds. `seed` and `end` have a row for each check, as `Grade.rows` returns them."""

    task: str
    problems: list[str]
    failing_on_seed: list[str]
    seed: list[dict[str, Any]]
    end: list[dict[str, Any]]


def summarize_validation(directory: Path, options: CaseOptions, with_attempts: bool) -> ValidationSummary:
    case = options.open_case(directory)
    validation = case.validate()
    problems = list(validation.problems)
    if with_attempts:
        problems += filter(None, map(case.misgrading, case.capture.attempts))
    second_run = load_second_run(case) if options.task is None else None
    if second_run and not second_run.is_stale and (failure := second_run.explain_failure()):
        problems.append(failure)
    seed_rows, end_rows = validation.seed.rows(), validation.end.rows()
    return ValidationSummary(case.task.name, problems, validation.failing_on_seed, seed_rows, end_rows)


def validate_member(cache: FamilyCache, directory: Path, with_attempts: bool) -> ValidationSummary:
    """Validate `directory`, which is the family of `cache` or one of its variants."""

    def compute() -> ValidationSummary:
        if directory != cache.family and not is_variant(directory):
            raise Refused(f"{directory}: this accepted variant is missing; run: rea generate {cache.family}")
        return summarize_validation(directory, cache.options, with_attempts)

    return cache.get_or_compute("validation", directory, ValidationSummary, compute, [str(with_attempts)])


def get_cached_validation(
    directory: Path, options: CaseOptions = DEFAULT_OPTIONS, with_attempts: bool = False
) -> ValidationSummary:
    """Validate the capture or variant `directory`, with its second run. Raises as `Case.validate` does."""
    return validate_member(FamilyCache(directory, options), directory, with_attempts)


def get_cached_audit(directory: Path, options: CaseOptions = DEFAULT_OPTIONS, seed: int = 0) -> Audit:
    """Audit the capture or variant `directory`. Raises as `audit_task` does."""

    def compute() -> Audit:
        from pytest_rea.fixes.audits import audit

        return audit(options.open_case(directory), seed)

    return FamilyCache(directory, options).get_or_compute("audit", directory, Audit, compute, [str(seed)])
