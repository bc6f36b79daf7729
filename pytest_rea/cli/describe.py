"""`rea describe`"""

from pathlib import Path
from typing import Any

import click

from pytest_rea.cli.evidence import envelope
from pytest_rea.cli.options import PATH, capture_options, echo, echo_json, format_option, left_to_exit
from pytest_rea.describe.description import Description
from pytest_rea.describe.rendering import description_lines
from pytest_rea.tasks.case import open_case

OPERATION = "describe_desktop_application_task"
PREDICATE_TYPE = "rea.desktop-application-task-draft"
LIMITATIONS = ["The checks follow from how the files changed. Keep those that say what the user did."]


@click.command("describe")
@click.argument("capture", type=PATH)
@click.option("--show-noise", is_flag=True, help="Also list what the application changed by itself as it saved.")
@capture_options
@format_option
def command(capture: Path, show_noise: bool, output_format: str, **options: Any) -> None:
    """Show REA's draft: the stored changes and suggested checks.

    Also called describe-desktop-application-task. To write the suggestions as a task, use rea draft.

    \b
    Example:
      rea describe example_tasks/homebank-add-transaction
    """
    case = left_to_exit(open_case(capture, **options))
    description = Description(case)
    if output_format == "json":
        echo_json(
            envelope(
                case, OPERATION, PREDICATE_TYPE, "inferred", description.result(), LIMITATIONS + description.limitations
            )
        )
    else:
        echo("\n".join(description_lines(description, with_noise=show_noise)))
