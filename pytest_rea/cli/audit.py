from collections.abc import Iterator
from pathlib import Path
from textwrap import indent
from typing import Any, NamedTuple

import click

from pytest_rea.captures.discovery import VARIANTS
from pytest_rea.catalog.cached_verdicts import get_cached_audit
from pytest_rea.catalog.case_options import CaseOptions
from pytest_rea.catalog.family_validation import EXIT_CODES, convert_error, list_generated_variants
from pytest_rea.cli.options import PATH, capture_options, echo, echo_json, format_option, task_option
from pytest_rea.cli.selection_options import parse_variant_limit, select_directories, select_option
from pytest_rea.errors import ReaError


class AuditOutput(NamedTuple):
    """The result for one capture, as a row of the JSON and as text."""

    row: dict[str, Any]
    text: str


def describe_error(directory: Path, error: ReaError | OSError) -> AuditOutput:
    result = convert_error(directory, error)
    row = {"capture": str(directory), "passed": False, "outcome": result.outcome, "problems": result.problems}
    return AuditOutput(row, f"{directory}\n{indent(str(error), '  ')}")


def audit_capture(directory: Path, options: CaseOptions, seed: int, min_score: float) -> AuditOutput:
    try:
        audit = get_cached_audit(directory, options, seed)
    except (ReaError, OSError) as error:
        return describe_error(directory, error)
    passed = audit.score >= min_score
    row = {"capture": str(directory), "passed": passed, "outcome": "passed" if passed else "failed", "problems": []}
    text = f"{directory}: {audit.summary()}"
    if details := audit.explain():
        text += f"\n\n{indent(details, '  ')}\n"
    return AuditOutput(row | audit.as_json(), text)


def audit_family(
    directory: Path, options: CaseOptions, seed: int, min_score: float, variant_limit: int | None
) -> Iterator[AuditOutput]:
    """Yield the audit of the capture `directory`, and those of its first `variant_limit` variants."""
    yield audit_capture(directory, options, seed, min_score)
    try:
        variants = list_generated_variants(directory, options) if variant_limit != 0 else []
    except (ReaError, OSError) as error:
        yield describe_error(directory / VARIANTS, error)
        return
    for variant in variants[:variant_limit]:
        yield audit_capture(variant, options, seed, min_score)


@click.command("audit")
@click.argument("captures", metavar="CAPTURE...", nargs=-1, required=True, type=PATH)
@task_option
@select_option
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    default=1.0,
    help="The lowest share of right verdicts that passes, from 0 to 1. Default: 1, so that any survivor fails.",
)
@click.option("--seed", type=int, default=0, help="The random seed that selects the mutated copies.")
@click.option(
    "--variants",
    "variant_limit",
    metavar="N|all",
    default="1",
    callback=parse_variant_limit,
    help="How many variants of each family to audit besides its recording, or all. Default: 1.",
)
@capture_options
@format_option
def command(
    captures: tuple[Path, ...],
    select: str | None,
    seed: int,
    min_score: float,
    variant_limit: int | None,
    output_format: str,
    **options: Any,
) -> None:
    """Find wrong answers that pass, and right ones that fail.

    CAPTURE is a capture, or a directory of captures. Recorded attempts are graded too.

    \b
    Example:
      rea audit example_tasks/add-milk
    """
    case_options = CaseOptions(**options)
    rows = []
    for directory in select_directories(captures, select, case_options):
        for row, text in audit_family(directory, case_options, seed, min_score, variant_limit):
            rows.append(row)
            if output_format == "text":
                outcome = click.style(row["outcome"], fg="green" if row["passed"] else "red")
                echo(f"{outcome} {text}", err=row["outcome"] == "unreadable")
    if output_format == "json":
        echo_json(rows)
    raise SystemExit(max(EXIT_CODES[row["outcome"]] for row in rows))
