import click

from pytest_rea.cli.options import echo, echo_json, format_option, view_limits_option
from pytest_rea.readings import get_readings
from pytest_rea.readings.inspection import explain_reading, inspect


def print_reference(context: click.Context, _: click.Parameter, name: str | None) -> None:
    if name is not None:
        echo(explain_reading(name))
        context.exit()


@click.command("inspect")
@click.argument("file")
@click.argument("pointer", required=False)
@click.option("--reading", metavar="NAME", help=f"Show the file in this reading: {', '.join(sorted(get_readings()))}.")
@click.option(
    "--explain",
    metavar="NAME",
    is_eager=True,
    expose_value=False,
    callback=print_reference,
    help="Print a reading's keys, options and limits, and exit.",
)
@view_limits_option
@format_option
def command(file: str, pointer: str | None, reading: str | None, view_limits: str | None, output_format: str) -> None:
    """Show a file's view, or what a pointer names in it.

    \b
    Example:
      rea inspect example_tasks/planner-insert-task/end/Documents/garden.planner /root/attributes
    """
    shown = inspect(file, pointer, reading=reading, view_limits=view_limits or "whole")
    if pointer is not None or output_format == "json":
        echo_json(shown)
        return
    changes = [
        shown["format"],
        shown.get("compression"),
        shown.get("malformed"),
        "cut" if shown.get("truncated") else None,
    ]
    hints = [f"also try --reading {name}" for name in shown.get("readings", ())]
    echo(f"{file}: {'; '.join(filter(None, [*changes, *hints]))}")
    if shown["format"] != "binary":
        echo_json(shown["view"])
