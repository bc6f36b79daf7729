"""`rea export`."""

from pathlib import Path
from typing import Any

import click

from pytest_rea.bundles.atomic_directory import SharedSources, require_vacant
from pytest_rea.bundles.export import DEFAULT_TARGET, ExportResult, export, find_target
from pytest_rea.bundles.store import Exportable, index_by_unique_name, list_exportables
from pytest_rea.captures.discovery import get_family_directory, is_case, is_variant
from pytest_rea.captures.variants import list_variants
from pytest_rea.catalog.selection import select_captures
from pytest_rea.cli.evidence import envelope
from pytest_rea.cli.options import PATH, capture_options, echo_json, format_option
from pytest_rea.cli.selection_options import select_option
from pytest_rea.desktop.action_formats.registry import FORMAT_NAMES
from pytest_rea.errors import ReaError, Refused
from pytest_rea.tasks.case import Case, find_captures, open_case

OPERATION = "export_desktop_application"
PREDICATE_TYPE = "rea.desktop-application-export"


def print_result(result: ExportResult, is_brief: bool) -> None:
    click.echo(f"{click.style('exported', fg='green')} {result.directory}: {result.environment}, for {result.target}")
    if is_brief:
        return
    if task := result.task:
        failing = ", ".join(task["failing_on_seed"])
        click.echo(
            f"  task {task['name']}: {task['checks']} check{'s' * (task['checks'] > 1)}; the seed fails {failing}"
        )
    else:
        click.echo("  no task but smoke; add one with --task")
    for label in ("scrubbed", "unscrubbed", "unseeded", "withheld"):
        click.echo(f"  {label}: {', '.join(getattr(result, f'{label}_files')) or 'none'}")


class BundleWriter:
    """Exports bundles with the same `options`, and reports each. `envelopes` has the results for JSON output."""

    def __init__(self, output_format: str, **options: Any) -> None:
        self.output_format = output_format
        self.options = options
        self.shared_sources = SharedSources()
        self.envelopes: list[dict[str, Any]] = []
        self.printed_warnings: set[tuple[Path, str]] = set()

    def write_bundle(self, case: Case, directory: Path, with_task: bool = True) -> None:
        result = export(case, directory, with_task=with_task, shared_sources=self.shared_sources, **self.options)
        family = get_family_directory(case.capture.directory)
        if self.output_format == "text":
            print_result(result, is_brief=is_variant(case.capture.directory))
        else:
            fields = result._asdict() | {"directory": str(result.directory.resolve())}
            self.envelopes.append(envelope(case, OPERATION, PREDICATE_TYPE, "derived", fields, result.limitations))
        host_warnings = [f"{file} still names the capture's home or host" for file in result.unscrubbed_files]
        for warning in (*result.limitations, *host_warnings):
            # A warning that a family's variants have in common is printed once.
            if (family, warning) not in self.printed_warnings:
                self.printed_warnings.add((family, warning))
                click.echo(f"warning: {warning}", err=True)

    def write_bundles(self, tasks: list[Exportable], directory: Path) -> int:
        """Write each of `tasks` to a subdirectory of `directory`, and return the exit status."""
        find_target(self.options["target"])
        require_vacant(directory)
        status = 0
        for directory_name, task in index_by_unique_name(tasks).items():
            try:
                self.write_bundle(task.open_case(), directory / directory_name)
            except ReaError as error:
                click.echo(f"rea: {error}", err=True)
                status = max(status, 1 if isinstance(error, Refused) else 2)
        return status


@click.command("export")
@click.argument("capture", type=PATH)
@click.argument("directory", metavar="DIR", type=PATH)
@click.option(
    "--task",
    "tasks",
    type=PATH,
    multiple=True,
    help="The task file. Without it, the bundle only starts the application.",
)
@click.option("--target", default=DEFAULT_TARGET, help="The runner: agent-env (default), harbor, or a plugin's.")
@click.option("--solution", type=PATH, help="What the scripted agent plays. Default: the capture's solution.json.")
@click.option("--name", help="The environment's name. Default: from the application's.")
@click.option("--partial-credit", is_flag=True, help="Reward the score, from 0 to 1. Default: all or nothing.")
@click.option("--screen-size", metavar="WxH", help="The screen's size. Default: the solution's, or 1280x800.")
@click.option("--action-format", type=click.Choice(FORMAT_NAMES), help="Add a tool that takes actions in this format.")
@click.option("--accessibility-tree", is_flag=True, help="Add a tool that lists the visible elements.")
@select_option
@capture_options
@format_option
def command(
    capture: Path,
    directory: Path,
    tasks: tuple[Path, ...],
    target: str,
    solution: Path | None,
    name: str | None,
    partial_credit: bool,
    screen_size: str | None,
    action_format: str | None,
    accessibility_tree: bool,
    select: str | None,
    output_format: str,
    **options: Any,
) -> None:
    """Write a bundle that an agent runner can run, to a new or empty directory.

    If CAPTURE is a directory of captures, or a capture with variants, each task and each variant is exported to
    DIR/TASK-NAME. With --task, only that task is exported, to DIR itself.

    \b
    Example:
      rea export example_tasks/add-milk bundle --task example_tasks/add-milk/task.json
      rea export tasks bundles --target harbor --split train
    """
    if len(tasks) > 1:
        raise click.UsageError("a capture yields one task, so give --task once")
    writer = BundleWriter(
        output_format,
        target=target,
        solution=solution,
        name=name,
        partial_credit=partial_credit,
        screen_size=screen_size,
        action_format=action_format,
        accessibility_tree=accessibility_tree,
    )
    captures = find_captures([capture])
    if capture.is_file() and captures == [capture.parent]:
        tasks = tasks or (capture,)
    is_one_capture = is_case(capture) or captures in ([capture], [capture.parent])
    if select or not is_one_capture:
        captures = select_captures([capture], select)
    if is_one_capture and (tasks or not list_variants(captures[0])):
        with_task = bool(tasks) or is_variant(capture)
        writer.write_bundle(open_case(captures[0], *tasks, **options), directory, with_task)
        if output_format == "json":
            echo_json(writer.envelopes[0])
        return
    if is_one_capture and solution:
        raise click.UsageError(f"--solution goes with one task, and {capture} has variants; name one with --task")
    if tasks or solution:
        raise click.UsageError(f"--task and --solution go with one capture, and {capture} is a directory of them")
    status = writer.write_bundles(list_exportables(captures, capture, options), directory)
    if output_format == "json":
        echo_json(writer.envelopes)
    raise SystemExit(status)
