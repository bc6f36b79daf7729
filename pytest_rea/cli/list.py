"""`rea list`."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from textwrap import indent
from typing import Any

import click

from pytest_rea.catalog.case_options import CaseOptions
from pytest_rea.catalog.listing import ListedTask, TaskListing, Total, build_listing, find_listed_entries
from pytest_rea.catalog.selection import Catalog
from pytest_rea.catalog.splits import explain_leaks, find_leaks
from pytest_rea.cli.options import PATH, capture_options, echo, echo_json, format_option, seed_rule_option
from pytest_rea.cli.selection_options import select_option
from pytest_rea.errors import Refused
from pytest_rea.grading.messages.previews import counted, made_visible

VALIDITY_TEXT = {True: "yes", False: "no", None: None}


def format_table(rows: Sequence[dict[str, object]]) -> Iterator[str]:
    """Yield a line of headings and a line for each of `rows`. A column that has only None is left out."""
    columns = [
        [heading.upper(), *("-" if row[heading] is None else made_visible(str(row[heading])) for row in rows)]
        for heading in rows[0]
        if any(row[heading] is not None for row in rows)
    ]
    widths = [max(map(len, column)) for column in columns]
    for cells in zip(*columns, strict=True):
        yield "  ".join(map(str.ljust, cells, widths, strict=True)).rstrip()


def format_solve_rate(row: ListedTask | Total) -> str | None:
    return None if row.solve_rate is None else f"{row.solve_rate:.0%} of {row.trials}"


def build_task_cells(task: ListedTask) -> dict[str, object]:
    variants = f"{task.variants} ({task.rejected} rejected)" if task.rejected else task.variants or None
    return {
        "task": task.path,
        "application": task.application,
        "split": task.split,
        "difficulty": task.difficulty,
        "valid": VALIDITY_TEXT[task.valid],
        "variants": "run rea generate" if task.needs_generation else variants,
        "unanswered": len(task.unanswered) or None,
        "solve rate": format_solve_rate(task),
        "tags": ", ".join(task.tags) or None,
    }


def build_total_cells(heading: str, total: Total) -> dict[str, object]:
    return {
        heading: total.value,
        "tasks": total.tasks,
        "variants": total.variants or None,
        "invalid": total.invalid or None,
        "unanswered": total.unanswered or None,
        "solve rate": format_solve_rate(total),
    }


def format_listing(listing: TaskListing) -> Iterator[str]:
    if not listing.tasks:
        yield "No task matches."
        return
    yield from format_table(list(map(build_task_cells, listing.tasks)))
    for heading, totals in listing.totals_by.items():
        if len(listing.tasks) > 1 and any(total.value is not None for total in totals):
            yield ""
            yield from format_table([build_total_cells(heading, total) for total in totals])
    for task in listing.tasks:
        if task.problems:
            more = f"\nand {len(task.problems) - 1} more; rea validate --attempts lists them" * (len(task.problems) > 1)
            yield f"\n{click.style(task.path, fg='red')}\n{indent(task.problems[0] + more, '  ')}"
    total = listing.total
    counts = [counted(total.tasks, "task"), counted(total.variants, "variant")]
    if listing.tasks[0].valid is not None:
        counts.append(f"{total.invalid} invalid")
    counts.append(counted(total.unanswered, "unanswered decision"))
    if total.trials:
        counts.append(f"{format_solve_rate(total)} trials solved by {made_visible('; '.join(listing.setups))}")
    yield "\n" + ", ".join(counts)


@click.command("list")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
@select_option
@click.option("--results", type=PATH, help="The trials for solve rates. Default: $REA_RESULTS, or ./rea-trials.")
@click.option("--validate/--no-validate", default=True, help="Whether to validate each task. Default: yes.")
@seed_rule_option
@capture_options
@format_option
def command(
    paths: tuple[Path, ...],
    select: str | None,
    results: Path | None,
    validate: bool,
    output_format: str,
    **options: Any,
) -> None:
    """List tasks with their metadata, validity and solve rates.

    Each PATH is a capture, or a directory of captures. An invalid task is listed with its problem. The exit status is
    1 only if a seed occurs in two splits, whether or not those tasks are selected.

    \b
    Example:
      rea list example_tasks --application mousepad
    """
    catalog = Catalog(select, CaseOptions(**options), results)
    entries = find_listed_entries(catalog, paths)
    leaks = find_leaks(entries)
    with click.progressbar(entries, file=sys.stderr, hidden=not sys.stderr.isatty(), show_pos=True) as progress:
        listing = build_listing(catalog, progress, validate)
    if output_format == "json":
        echo_json(asdict(listing) | {"leaks": list(map(str, leaks))})
    else:
        echo("\n".join(format_listing(listing)))
    if leaks:
        raise Refused(explain_leaks(leaks))
