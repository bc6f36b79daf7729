"""Validation of a family's recording and of each of its variants, with errors as results."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from pytest_rea.captures.discovery import VARIANTS
from pytest_rea.captures.variants import list_variants, load_index
from pytest_rea.catalog.cached_verdicts import ValidationSummary, validate_member
from pytest_rea.catalog.capture_cache import FamilyCache
from pytest_rea.catalog.case_options import CaseOptions
from pytest_rea.errors import ReaError, Refused

type Outcome = Literal["passed", "failed", "refused", "unreadable"]
EXIT_CODES = {"passed": 0, "failed": 1, "refused": 1, "unreadable": 2}


class ValidationResult(NamedTuple):
    directory: Path
    outcome: Outcome
    problems: list[str]
    # None if an error prevented grading.
    summary: ValidationSummary | None = None


def convert_error(directory: Path, error: ReaError | OSError) -> ValidationResult:
    return ValidationResult(directory, "refused" if isinstance(error, Refused) else "unreadable", [str(error)])


def get_validation_result(cache: FamilyCache, directory: Path, with_attempts: bool) -> ValidationResult:
    try:
        summary = validate_member(cache, directory, with_attempts)
    except (ReaError, OSError) as error:
        return convert_error(directory, error)
    return ValidationResult(directory, "failed" if summary.problems else "passed", summary.problems, summary)


def list_generated_variants(directory: Path, options: CaseOptions) -> list[Path]:
    """Return the variants of `directory`. Raises `Refused` if they are stale.

    There are none if they were never generated, or if `options` names another task than the family's.
    """
    return list_variants(directory) if options.task is None and load_index(directory) else []


def validate_family(directory: Path, options: CaseOptions, with_attempts: bool) -> Iterator[ValidationResult]:
    """Yield the result of the capture `directory`, and then those of its variants in row order.

    Stale variants have one result, for the directory variants/.
    """
    cache = FamilyCache(directory, options)
    yield get_validation_result(cache, directory, with_attempts)
    try:
        variants = list_generated_variants(directory, options)
    except (ReaError, OSError) as error:
        yield convert_error(directory / VARIANTS, error)
        return
    for variant in variants:
        yield get_validation_result(cache, variant, with_attempts)
