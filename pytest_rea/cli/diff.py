from pathlib import Path
from typing import Any

import click

from pytest_rea.cli.options import PATH, capture_options, echo, echo_json, format_option, left_to_exit
from pytest_rea.drafting.review.capture_diff import diff
from pytest_rea.tasks.case import open_case


@click.command("diff")
@click.argument("capture", type=PATH)
@click.option("--all", "show_all", is_flag=True, help="Show every change and whole values, not just a screenful.")
@click.option("--attempt", metavar="LABEL/NAME", help="Show how this attempt differs from the end.")
@capture_options
@format_option
def command(capture: Path, show_all: bool, attempt: str | None, output_format: str, **options: Any) -> None:
    """Show the recorded edit as a person would see it.

    \b
    Example:
      rea diff example_tasks/add-milk
      rea diff my-capture --attempt wrong/misspelt
    """
    changes = diff(left_to_exit(open_case(capture, **options)), attempt=attempt, show_all=show_all)
    if output_format == "json":
        echo_json(changes.as_json())
    else:
        echo(changes.as_text())
