"""The options that select tasks. The plain flags are shorthand for conditions of `--select`."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from pytest_rea.catalog.case_options import CaseOptions
from pytest_rea.catalog.expressions import EXAMPLE, FIELD_TYPES, parse_selection
from pytest_rea.catalog.selection import Catalog
from pytest_rea.tasks.case import find_captures

FLAG_HELP = {
    "tag": "Only tasks that have this tag. Repeat it to require several.",
    "split": "Only tasks of this split. Repeat it to accept several.",
    "difficulty": "Only tasks of this difficulty. Repeat it to accept several.",
    "application": "Only tasks whose application's name contains this text. Repeat it to accept several.",
}


def build_expression(
    expressions: Sequence[str],
    tags: Sequence[str],
    splits: Sequence[str],
    difficulties: Sequence[str],
    applications: Sequence[str],
) -> str | None:
    """Return the expression that requires all of the options, or None if none is given."""
    conditions = [f"{tag!r} in tags" for tag in tags]
    if splits:
        conditions.append(f"split in {list(splits)!r}")
    if difficulties:
        levels = [int(difficulty) for difficulty in difficulties if difficulty.isdecimal()]
        conditions.append(f"difficulty in {[*difficulties, *levels]!r}")
    if applications:
        conditions.append(" or ".join(f"{application!r} in application" for application in applications))
    for expression in filter(str.strip, expressions):
        # An error then quotes the text that the user typed.
        parse_selection(expression)
        conditions.append(expression)
    if len(conditions) == 1:
        return conditions[0]
    return " and ".join(f"({condition})" for condition in conditions) or None


def select_option(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --select, --tag, --split, --difficulty and --application. `command` gets them as one argument, `select`."""

    @wraps(command)
    def call_with_expression(*arguments: Any, select: Sequence[str], **options: Any) -> Any:
        flag_values = [options.pop(f"select_{name}") for name in FLAG_HELP]
        return command(*arguments, select=build_expression(select, *flag_values), **options)

    for name, meaning in reversed(FLAG_HELP.items()):
        click.option(f"--{name}", f"select_{name}", metavar="NAME", multiple=True, help=meaning)(call_with_expression)
    meaning = f"Only tasks that match, such as: {EXAMPLE}. The fields are {', '.join(FIELD_TYPES)}."
    return click.option("--select", metavar="EXPRESSION", multiple=True, help=meaning)(call_with_expression)


def parse_variant_limit(context: click.Context, parameter: click.Parameter, value: str) -> int | None:
    if value == "all":
        return None
    if not value.isdecimal():
        raise click.BadParameter(f"it must be an integer of at least 0, or `all`, not {value!r}")
    return int(value)


def select_directories(paths: Sequence[Path], select: str | None, options: CaseOptions) -> list[Path]:
    """Return the captures for a command that reports a broken task and continues, so that those are kept."""
    if options.task and (capture_count := len(find_captures(paths))) > 1:
        raise click.UsageError(f"--task goes with one capture, and there are {capture_count}")
    return Catalog(select, options).select_directories(paths, keep_broken=True)
