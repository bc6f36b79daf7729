"""`rea regrade`."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import click

from pytest_rea.catalog.task_names import read_task_name
from pytest_rea.cli.options import PATH, capture_options, echo, echo_json, format_option
from pytest_rea.errors import ReaderError, ReaError
from pytest_rea.grading.messages.previews import counted
from pytest_rea.tasks.case import open_case
from pytest_rea.trials.execution.schedule import OpenCase
from pytest_rea.trials.regrading import Regraded, Regrader, group_counted_runs
from pytest_rea.trials.selection import list_stored_variants, task_directories
from pytest_rea.trials.storage.results import Series, load_results, lock_setup_directory
from pytest_rea.trials.terminal_text import one_line

FORMAT = "pytest-rea.regrade/1"


def group_series_by_capture(all_series: Sequence[Series], named: dict[Path, str] | None) -> dict[Path, list[Series]]:
    """`named` has the requested captures with their tasks' names, which identify a capture that has moved."""
    by_location = {capture.resolve(): capture for capture in reversed(named or {})}
    by_name = {name: capture for capture, name in reversed((named or {}).items())}
    groups: dict[Path, list[Series]] = {}
    for series in all_series:
        if named is None:
            groups.setdefault(Path(os.path.relpath(series.capture)), []).append(series)
        elif capture := by_location.get(series.capture) or by_name.get(series.task):
            groups.setdefault(capture, []).append(series)
    return groups


def read_task_names(families: Sequence[Path], opener: OpenCase) -> dict[Path, str]:
    """Return the task's name for each of `families` and for each of their variants."""
    names = {}
    for family in families:
        names[family] = opener(family).parsed_task[0].name
        # A stale variant is included, so that its trials are reported as not regraded.
        names |= {variant: read_task_name(variant) for variant in list_stored_variants(family)}
    return names


def regrade_results(
    results: Path, named: dict[Path, str] | None, opener: OpenCase, is_dry_run: bool
) -> Iterator[Regraded]:
    """Regrade the trials in one results directory. `group_series_by_capture` documents `named`."""
    with ExitStack() as locks:
        if not is_dry_run:
            # A series without a start digest cannot be regraded, so nothing is written beside it.
            directories = {series.directory.parent.resolve() for series in load_results(results) if series.start}
            for directory in sorted(directories):
                locks.enter_context(lock_setup_directory(directory))
        for capture, all_series in group_series_by_capture(load_results(results), named).items():
            click.echo(f"Grading the trials of {capture}", err=True)
            try:
                regrader = Regrader(opener(capture), is_dry_run)
            except ReaderError:
                raise
            except ReaError as error:
                reason = str(error)
                if not capture.exists():
                    reason += "; name the task's directory after the results"
                for copies in group_counted_runs(all_series):
                    yield Regraded(copies, why_not=reason)
            else:
                yield from regrader.regrade_series(all_series)


def build_row(result: Regraded) -> dict[str, Any]:
    series, file, first_run = result.saved
    row = {"run": str(file), "task": series.task, "label": series.setup.label, "trial": first_run.trial}
    verdicts = {"was": result.first_status, "last": result.last_status, "now": result.run and result.run.status}
    today = {"score": None, "checks": None}
    if result.run:
        today = result.run.model_dump(include={"score", "checks"})
    return row | verdicts | {"flipped": result.has_flipped, "why_not": result.why_not} | today


def format_lines(regraded: Sequence[Regraded], is_dry_run: bool) -> Iterator[str]:
    for result in regraded:
        if result.run and result.has_flipped:
            series, file, first_run = result.saved
            statuses = [result.first_status, result.run.status]
            if result.first_status == result.run.status:
                statuses.insert(1, result.last_status)
            yield f"{' -> '.join(statuses)}  {series.task}, trial {first_run.trial} of {one_line(series.setup.label)}"
            yield f"  {file}"
            for check in result.run.failed_checks:
                yield f"  {one_line(check.id)}: {one_line(check.description)}"
    reasons = Counter((result.saved.series.task, result.why_not) for result in regraded if result.why_not)
    for (task, reason), trials in reasons.items():
        yield f"not regraded: {counted(trials, 'trial')} of {task}: {one_line(reason)}"
    flipped = sum(result.has_flipped for result in regraded)
    saving = " Nothing is saved." if is_dry_run else ""
    yield f"Regraded {len(regraded) - reasons.total()} of {counted(len(regraded), 'trial')}: {flipped} flipped.{saving}"


@click.command("regrade")
@click.argument("paths", metavar="RESULTS [PATH]...", nargs=-1, required=True, type=PATH)
@click.option("--dry-run", is_flag=True, help="List the verdicts that would flip, and save nothing.")
@capture_options
@format_option
def command(paths: tuple[Path, ...], dry_run: bool, output_format: str, **options: Any) -> None:
    """Grade stored trials again with the current tasks.

    It runs no application and no model. Each further PATH is another results directory, or captures: then only those
    and their variants are regraded, wherever they have moved. Exit status is 1 if some trial could not be regraded.

    \b
    Example:
      rea regrade rea-trials
      rea regrade results-from-elsewhere tasks --dry-run
    """
    opener: OpenCase = partial(open_case, **options)
    results = [path for path in paths if load_results(path)]
    if not results:
        raise ReaError(f"{paths[0]}: no trials here; give a results directory of `rea trials`")
    captures = task_directories([path for path in paths if path not in results])
    named = read_task_names(captures, opener) or None
    regraded = [result for capture in results for result in regrade_results(capture, named, opener, dry_run)]
    if output_format == "json":
        echo_json({"format": FORMAT, "saved": not dry_run, "runs": list(map(build_row, regraded))})
    else:
        echo("\n".join(format_lines(regraded, dry_run)))
    if not regraded or any(result.why_not for result in regraded):
        raise click.exceptions.Exit(1)
