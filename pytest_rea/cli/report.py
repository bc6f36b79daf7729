"""`rea report`."""

from pathlib import Path
from typing import Any

import click

from pytest_rea.catalog.case_options import CaseOptions
from pytest_rea.catalog.selection import Catalog
from pytest_rea.catalog.trial_counts import DEFAULT_RESULTS
from pytest_rea.cli.options import PATH, capture_options, echo_json, format_option, seed_rule_option
from pytest_rea.cli.selection_options import select_option
from pytest_rea.errors import ReaError
from pytest_rea.trials.report.reports import Report
from pytest_rea.trials.report.series_index import SeriesIndex
from pytest_rea.trials.selection import task_directories
from pytest_rea.trials.storage.pools import pool_series
from pytest_rea.trials.storage.results import load_results

DEFAULT_PAGE = Path("rea-report.html")


@click.command("report")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=PATH)
@click.option(
    "--output",
    "-o",
    "page",
    type=click.Path(path_type=Path, dir_okay=False),
    help=f"The page to write. Default: {DEFAULT_PAGE}, or none with --format json.",
)
@select_option
@seed_rule_option
@capture_options
@format_option
def command(paths: tuple[Path, ...], page: Path | None, select: str | None, output_format: str, **options: Any) -> None:
    """Write an HTML report of tasks and their trials.

    Each PATH is a capture, a directory of captures, or a results directory of `rea trials`. With no results
    directory, trials come from ./rea-trials if it is there. With no capture, the tasks are those that the results name.
    A family is shown with its variants that have trials. Unchanged tasks and trials are read from the cache.

    \b
    Example:
      rea report tasks -o report.html
      rea report rea-trials --format json
    """
    stored = {path: load_results(path) for path in paths}
    all_series = [series for found in stored.values() for series in found] or load_results(DEFAULT_RESULTS)
    index = SeriesIndex(pool_series(all_series))
    directories = task_directories([path for path in paths if not stored[path]]) or index.list_families()
    if not directories:
        raise ReaError(f"there are no trials in {DEFAULT_RESULTS}; name a results directory, or captures to report on")
    case_options = CaseOptions(**options)
    if select:
        catalog = Catalog(select, case_options, next((path for path in paths if stored[path]), None))
        directories = [directory for directory in directories if catalog.may_match(catalog.create_entry(directory))]
        if not directories:
            raise ReaError(f"no task matches the selection: {select}; `rea list` shows the fields of each task")
    report = Report(index, case_options, keeps_fields=output_format == "json")
    for number, directory in enumerate(directories, 1):
        click.echo(f"[{number}/{len(directories)}] {directory}", err=True)
        report.add_family(directory)
    if page or output_format == "text":
        report.write_page(page or DEFAULT_PAGE)
    if output_format == "json":
        echo_json(report.convert_to_json())
    else:
        click.echo(f"Wrote {page or DEFAULT_PAGE}")
