"""The `rea` command. Each subcommand is a module with a `command`, imported only when it is asked for."""

import ast
import gc
import io
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from pytest_rea.errors import ReaError, Refused

COMMANDS = (
    "capture",
    "calibrate",
    "describe",
    "diff",
    "draft",
    "decide",
    "list",
    "validate",
    "grade",
    "inspect",
    "audit",
    "generate",
    "export",
    "trials",
    "report",
    "label",
    "regrade",
    "migrate",
    "mcp",
    "import",
)
LONG_NAMES = {"describe-desktop-application-task": "describe", "export-desktop-application": "export"}
# A view of a large file is a great many objects and no cycles. At the usual 700, collecting takes a third of the time.
OBJECTS_BETWEEN_COLLECTIONS = 1_000_000
# The context object of a command whose process exits when it returns.
OWN_PROCESS = object()


def outline_of(name: str) -> click.Command:
    """A command with only its help, which is read from its source. To import them all takes half a second."""
    module = ast.parse(Path(__file__).with_name(f"{name}.py").read_bytes())
    [function] = (node for node in module.body if isinstance(node, ast.FunctionDef) and node.name == "command")
    return click.Command(name, help=ast.get_docstring(function))


class Commands(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """The way in for a process of our own."""
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        # What the terminal's encoding lacks is spelled with a backslash, as it is on stderr.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().__call__(*args, **kwargs, obj=OWN_PROCESS)
        finally:
            # Spares the collections that Python runs as it exits.
            gc.freeze()
            gc.enable()

    def list_commands(self, ctx: click.Context) -> list[str]:
        # Importing the submodule `list` rebinds that name in this module.
        return [*COMMANDS]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        room = formatter.width - 6 - max(map(len, COMMANDS))
        with formatter.section("Commands"):
            formatter.write_dl([(name, outline_of(name).get_short_help_str(room)) for name in COMMANDS])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = LONG_NAMES.get(cmd_name, cmd_name)
        return import_module(f"{__name__}.{name}").command if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (ReaError, OSError) as error:
            click.echo(f"rea: {error}", err=True)
            ctx.exit(1 if isinstance(error, Refused) else 2)
        except (RecursionError, MemoryError) as error:
            cause = "nested too deeply" if isinstance(error, RecursionError) else "too large for the memory at hand"
            click.echo(f"rea: a file is {cause} for this command", err=True)
            ctx.exit(2)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="pytest-rea")
def main() -> None:
    """Record, draft, prove and export tasks for computer-use agents.

    Exit status is 0 for success, 1 for a failed check or a refused task, and 2 for bad usage or unreadable input.

    \b
    Example:
      rea validate example_tasks/add-milk
    """
