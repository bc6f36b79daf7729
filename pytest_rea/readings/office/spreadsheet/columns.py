"""The widths, visibility and grouping of a sheet's columns, however a file divides them into runs."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from pytest_rea.readings.normalization import Json, present
from pytest_rea.readings.office.spreadsheet.areas import LAST_COLUMN, Area, column_letters, column_number
from pytest_rea.readings.office.spreadsheet.empty_cells import to_the_edges
from pytest_rea.readings.office.spreadsheet.grid import Grid

# Empty columns in a longer run are listed as one range, and not one by one.
MAX_EXPANDED_RUN_LENGTH = 200
# The widths that programs give a new sheet's columns: in characters for xlsx, and in points for ods and gnumeric.
ORDINARY_CHARACTER_WIDTHS = range(8, 15)
ORDINARY_POINT_WIDTHS = range(45, 85)


class ColumnSettings(NamedTuple):
    """`width` is in the file's own unit, and not rounded."""

    width: float
    is_hidden: bool = False
    group: int = 0


class ColumnRun(NamedTuple):
    first: int
    last: int
    settings: ColumnSettings

    @property
    def length(self) -> int:
        return self.last - self.first + 1


def fill_gaps(runs: Iterable[ColumnRun], default: ColumnSettings) -> list[ColumnRun]:
    """Return maximal runs that cover each column once. Where `runs` overlap, the one that starts first applies."""
    covering: list[ColumnRun] = []
    next_column = 1
    for run in sorted(runs):
        first, last = max(run.first, next_column), min(run.last, LAST_COLUMN)
        if first > last:
            continue
        if first > next_column:
            covering.append(ColumnRun(next_column, first - 1, default))
        covering.append(ColumnRun(first, last, run.settings))
        next_column = last + 1
    if next_column <= LAST_COLUMN:
        covering.append(ColumnRun(next_column, LAST_COLUMN, default))
    return merge_runs(covering)


def merge_runs(runs: list[ColumnRun]) -> list[ColumnRun]:
    merged = []
    for settings, group in groupby(runs, key=lambda run: run.settings):
        members = list(group)
        merged.append(ColumnRun(members[0].first, members[-1].last, settings))
    return merged


def find_trailing_run(runs: list[ColumnRun], last_used_column: int) -> ColumnRun:
    """Return the first long run that ends to the right of the content. Its width is the sheet's default."""
    long_runs = (run for run in runs if run.length > MAX_EXPANDED_RUN_LENGTH and run.last > last_used_column)
    return next(long_runs, runs[-1])


def normalize_run(run: ColumnRun, trailing_run: ColumnRun) -> ColumnRun:
    """Return `run` with a rounded width, which is 0 unless it is visible and differs from the default."""
    width, default_width = run.settings.width, trailing_run.settings.width
    is_hidden = run.settings.is_hidden or round(width) <= 0
    is_default = round(width) == round(default_width)
    # Deleting a column shifts a column of the program's own width into the far end of the sheet.
    is_at_far_end = run.first > trailing_run.last and trailing_run.settings.width > 0
    listed_width = 0 if is_hidden or is_default or is_at_far_end else round(width)
    return run._replace(settings=ColumnSettings(listed_width, is_hidden, run.settings.group))


def set_columns(grid: Grid, runs: Iterable[ColumnRun], default_width: float, ordinary_widths: range) -> None:
    """Set `columns`, `empty_columns` and `default_width` of `grid`, whose cells must have been read.

    Args:
        grid: The sheet.
        runs: The columns that the file describes.
        default_width: The width of the other columns.
        ordinary_widths: The default widths that are not reported, in the same unit.
    """
    used_letters: set[str] = set().union(*grid.cells.values())
    last_used_column = max(map(column_number, used_letters), default=0)
    covering = fill_gaps(runs, ColumnSettings(default_width))
    trailing_run = find_trailing_run(covering, last_used_column)
    if trailing_run.settings.is_hidden:
        # Programs disagree on the width of hidden columns, so there is no default, and every visible width is listed.
        trailing_run = trailing_run._replace(settings=ColumnSettings(0))
    if round(trailing_run.settings.width) not in ordinary_widths:
        grid.default_width = max(round(trailing_run.settings.width), 0)

    for run in merge_runs([normalize_run(run, trailing_run) for run in covering]):
        details: Json = present(width=run.settings.width, hidden=run.settings.is_hidden, group=run.settings.group)
        if not details:
            continue
        last_expanded = run.last
        if run.length > MAX_EXPANDED_RUN_LENGTH and run.last > last_used_column:
            last_expanded = max(last_used_column, run.first - 1)
            last = to_the_edges(Area(1, run.first, 1, run.last)).right
            grid.empty_columns[f"{column_letters(last_expanded + 1)}:{column_letters(last)}"] = details
        grid.budget.spend(last_expanded - run.first + 1)
        for column in range(run.first, last_expanded + 1):
            grid.columns[column_letters(column)] = dict(details)
