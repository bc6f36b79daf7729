from pathlib import Path
from textwrap import indent
from typing import Any

import click

from pytest_rea.catalog.case_options import CaseOptions
from pytest_rea.catalog.family_validation import EXIT_CODES, ValidationResult, validate_family
from pytest_rea.cli.options import PATH, capture_options, echo, echo_json, format_option, seed_rule_option, task_option
from pytest_rea.cli.selection_options import select_directories, select_option
from pytest_rea.grading.messages.previews import counted


def build_row(result: ValidationResult) -> dict[str, Any]:
    row = {"capture": str(result.directory), "task": None, "passed": not result.problems, "outcome": result.outcome}
    return row | {"problems": result.problems} | (vars(result.summary) if result.summary else {})


def print_row(row: dict[str, Any]) -> None:
    if row["passed"]:
        counts = f"{len(row['failing_on_seed'])} of {len(row['end'])} checks fail on the seed, and all pass on the end"
        echo(f"{click.style('passed', fg='green')} {row['capture']}: {counts}")
    else:
        problems = indent("\n".join(row["problems"]), "  ")
        echo(
            f"{click.style(row['outcome'], fg='red')} {row['capture']}\n{problems}", err=row["outcome"] == "unreadable"
        )


@click.command("validate")
@click.argument("captures", metavar="CAPTURE...", nargs=-1, required=True, type=PATH)
@task_option
@select_option
@seed_rule_option
@click.option("--attempts", is_flag=True, help="Also grade the right/ and wrong/ attempts, as pytest does.")
@capture_options
@format_option
def command(captures: tuple[Path, ...], select: str | None, attempts: bool, output_format: str, **options: Any) -> None:
    """Prove that a task fails on its seed and passes on its end.

    CAPTURE is a capture, or a directory of captures. A family's generated variants are validated too.

    \b
    Example:
      rea validate example_tasks/add-milk
    """
    case_options = CaseOptions(**options)
    rows, exit_code = [], 0
    for directory in select_directories(captures, select, case_options):
        passed_variant_count = 0
        for result in validate_family(directory, case_options, attempts):
            exit_code = max(exit_code, EXIT_CODES[result.outcome])
            if output_format == "json":
                rows.append(build_row(result))
            elif result.problems or result.directory == directory:
                print_row(build_row(result))
            else:
                passed_variant_count += 1
        if passed_variant_count:
            echo(f"{click.style('passed', fg='green')} {directory}: {counted(passed_variant_count, 'variant')}")
    if output_format == "json":
        echo_json(rows)
    raise SystemExit(exit_code)
