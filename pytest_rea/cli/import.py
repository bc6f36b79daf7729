"""`rea import`."""

import sys
from collections import Counter
from pathlib import Path

import click

from pytest_rea.cli.options import PATH, echo, echo_json, format_option
from pytest_rea.grading.messages.previews import counted
from pytest_rea.importers.osworld.run import import_osworld
from pytest_rea.importers.plans import STATUSES, ImportedTask

MAX_LISTED_PROBLEMS = 2
MAX_LISTED_CAUSES = 8
PROGRESS_INTERVAL = 50


def report_progress(finished_count: int, total_count: int) -> None:
    is_last = finished_count == total_count
    if sys.stderr.isatty():
        click.echo(f"\rWrote {finished_count} of {total_count}", err=True, nl=is_last)
    elif finished_count % PROGRESS_INTERVAL == 0:
        click.echo(f"Wrote {finished_count} of {total_count}", err=True)


def format_results(tasks: list[ImportedTask]) -> str:
    """Return each task that has problems with the first of them, the commonest obstacles, and the counts."""
    lines = []
    for task in sorted(tasks, key=lambda task: -STATUSES.index(task.status)):
        if task.problems:
            lines.append(f"{task.status} {task.id}")
            lines += [f"  {problem}" for problem in task.problems[:MAX_LISTED_PROBLEMS]]
        if len(task.problems) > MAX_LISTED_PROBLEMS:
            lines.append(f"  and {len(task.problems) - MAX_LISTED_PROBLEMS} more; see --format json")
    causes = Counter(task.problems[0].partition(": ")[0] for task in tasks if task.status == "unsupported")
    if causes:
        lines += ["", "Unsupported tasks by first problem"]
        lines += [f"{count:>6}  {cause}" for cause, count in causes.most_common(MAX_LISTED_CAUSES)]
    counts = Counter(task.status for task in tasks)
    totals = ", ".join(f"{counts[status]} {status}" for status in STATUSES)
    return "\n".join([*lines, "", f"{counted(len(tasks), 'definition')}: {totals}"]).lstrip()


@click.command("import")
@click.argument("benchmark", metavar="osworld", type=click.Choice(["osworld"]))
@click.argument("source", type=PATH)
@click.argument("out", type=PATH)
@click.option("--jobs", "-j", metavar="N", type=click.IntRange(min=1), help="Worker processes. Default: one per core.")
@format_option
def command(benchmark: str, source: Path, out: Path, jobs: int | None, output_format: str) -> None:
    """Convert the tasks of OSWorld or DeskCraft to captures.

    SOURCE is the benchmark's checkout. Each task becomes a directory of OUT: drafted if it has a consistent gold file
    or is infeasible, and otherwise ready to be recorded. No grader or command runs, nothing is downloaded, and no
    edited capture is overwritten. The exit status is 0 whatever the tasks' statuses are.

    \b
    Example:
      rea import osworld OSWorld tasks
    """
    tasks = import_osworld(source, out, jobs=jobs, on_progress=report_progress)
    if output_format == "json":
        rows = [task._asdict() | {"directory": task.directory and str(task.directory)} for task in tasks]
        echo_json({"tasks": rows})
    else:
        echo(format_results(tasks))
