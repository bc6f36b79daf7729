"""Options that several commands share. Those that shape a verdict arrive as `open_case`'s keyword arguments."""

import codecs
import gc
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from pytest_rea.cli import OWN_PROCESS
from pytest_rea.views.limits import LIMITS
from pytest_rea.writing import as_bytes

PATH = click.Path(path_type=Path)

format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json"]),
    default="text",
    help="Write the result for people (default) or as JSON.",
)
task_option = click.option("--task", type=PATH, help="The task file. Default: the capture's task.json.")
view_limits_option = click.option(
    "--view-limits", type=click.Choice(list(LIMITS)), help="Read files whole (default), or cut them as REA does."
)
seed_rule_option = click.option(
    "--seed-rule", type=click.Choice(["every", "any"]), help="Every check must fail on the seed (default), or any one."
)


def capture_options[Command: Callable[..., Any]](command: Command) -> Command:
    """--seed-checkpoint, --end-checkpoint and --view-limits."""
    seed = click.option(
        "--seed-checkpoint", metavar="NAME", help="The checkpoint that is the seed. Default: the first."
    )
    end = click.option(
        "--end-checkpoint",
        metavar="NAME",
        help="The checkpoint that is the end. Default: the last that is not a near miss.",
    )
    return seed(end(view_limits_option(command)))


def left_to_exit[Value](value: Value) -> Value:
    """Freeing a large document takes a third as long as parsing it. In a cycle, it goes with the process instead."""
    container: list[Any] = [value]
    # Not before the command ends, or a collection would find the cycle.
    click.get_current_context().call_on_close(lambda: container.append(container))
    return value


def disable_garbage_collection() -> None:
    """Skip collections until the process exits. One collection after a large document takes 5% of a command's time."""
    if click.get_current_context().obj is OWN_PROCESS:
        gc.disable()


def echo(text: str, err: bool = False) -> None:
    # A file's name need not be UTF-8.
    click.echo(text.encode(errors="backslashreplace").decode(), err=err)


def echo_json(value: Any) -> None:
    is_utf8 = codecs.lookup(getattr(sys.stdout, "encoding", None) or "utf-8").name == "utf-8"
    # Backslashes keep half of a surrogate pair valid JSON.
    click.echo(as_bytes(json.dumps(value, indent=2, ensure_ascii=not is_utf8)))
