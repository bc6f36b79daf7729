"""Two versions of a sheet side by side, on the same rows."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pytest_rea.changes.entries.cell_edits import NO_CELL
from pytest_rea.changes.entries.sheet_alignment import Row, Sheet, find_header_row
from pytest_rea.changes.entries.workbooks import ROW_DEPTH
from pytest_rea.changes.location_names import CELL_DEPTH
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.changes.value_summaries import escape_text, truncate_text
from pytest_rea.grading.colours import HEX_COLOUR
from pytest_rea.grading.query.addresses import column_number
from pytest_rea.grading.values import is_number
from pytest_rea.trials.report.comparison import MAX_LISTED
from pytest_rea.trials.report.displays.pairing import add_context, pair_indexes

MAX_LEADING_ROWS = 12
# Past this many marked rows, their neighbours are not shown.
MAX_ROWS_WITH_CONTEXT = 4
# Unmarked columns are shown up to the first count, and marked ones up to the second.
USUAL_COLUMN_COUNT, MAX_COLUMN_COUNT = 6, 26
MAX_CELL_LENGTH = 120


class Cell(NamedTuple):
    text: str
    formula: str
    is_number: bool
    is_bold: bool
    is_italic: bool
    fill: str | None
    colour: str | None


class RowPair(NamedTuple):
    # None in the version that lacks the row.
    old: Row | None
    new: Row | None
    differing_columns: set[str]
    # None unless a check failed on the row.
    failed_columns: set[str] | None


class GridRow(NamedTuple):
    pair: RowPair
    old_cells: list[Cell]
    new_cells: list[Cell]
    follows_gap: bool


class Grid(NamedTuple):
    old_name: str | None
    new_name: str | None
    columns: list[str]
    rows: list[GridRow]
    further_rows: list[GridRow]
    # The marked rows and columns that are in neither list.
    omitted_row_count: int
    omitted_column_count: int


def get_cells(row: Row | None) -> Mapping[str, Any]:
    return row.get("cells", NO_CELL) if row else NO_CELL


def parse_colour(value: Any) -> str | None:
    """Return `value` if it is a hexadecimal colour. Nothing else may enter a style attribute."""
    return value if isinstance(value, str) and HEX_COLOUR.fullmatch(value) else None


def build_cell(cell: Mapping[str, Any]) -> Cell:
    look = {**cell.get("format", {}), **cell.get("look", {})}
    value = cell.get("text", cell.get("value", ""))
    return Cell(
        escape_text(truncate_text(str(value).upper() if isinstance(value, bool) else str(value), MAX_CELL_LENGTH)),
        escape_text(truncate_text(str(cell.get("formula", "")), MAX_CELL_LENGTH)),
        is_number=is_number(cell.get("value")),
        is_bold=bool(look.get("bold")),
        is_italic=bool(look.get("italic")),
        fill=parse_colour(look.get("fill")),
        colour=parse_colour(look.get("colour")),
    )


def find_differing_columns(old: Row | None, new: Row | None) -> set[str]:
    """Return the columns whose cells look different. A formula's text may differ only because its row moved."""
    old_cells, new_cells = get_cells(old), get_cells(new)
    columns = set()
    for column in {*old_cells, *new_cells} if old_cells != new_cells else ():
        cells = old_cells.get(column, NO_CELL), new_cells.get(column, NO_CELL)
        if len({build_cell(cell)._replace(formula=str(cell.get("relative"))) for cell in cells}) > 1:
            columns.add(column)
    return columns


def pair_rows(
    old_rows: Sequence[Row], new_rows: Sequence[Row], changes: Sequence[ValueChange], failed: Mapping[int, set[str]]
) -> Iterator[RowPair]:
    """Pair the rows in order, apart from those that `changes` added or removed."""
    row_changes = [change for change in changes if len(change.location.trail) == ROW_DEPTH]
    changed_columns: dict[int | str, set[str]] = {}
    for change in changes:
        trail = change.location.trail
        if len(trail) >= CELL_DEPTH and trail[ROW_DEPTH] == "cells":
            row_index = change.within[1].trail[ROW_DEPTH - 1]
            changed_columns.setdefault(row_index, set()).add(str(trail[CELL_DEPTH - 1]))
    unpaired = [change for change in row_changes if change.kind in ("added", "removed")]
    for old_index, new_index in pair_indexes(len(old_rows), len(new_rows), unpaired):
        old = None if old_index is None else old_rows[old_index]
        new = None if new_index is None else new_rows[new_index]
        columns = find_differing_columns(old, new)
        if new_index is not None:
            columns |= changed_columns.get(new_index, set())
        yield RowPair(old, new, columns, failed.get(new["row"]) if new else None)


def choose_columns(marked: Sequence[RowPair], shown: Sequence[RowPair]) -> tuple[list[str], int]:
    """Return the letters of the columns to show, and the number of marked columns that do not fit."""
    failed = {column for pair in marked for column in pair.failed_columns or ()}
    differing = Counter(column for pair in marked for column in pair.differing_columns)
    marked_columns = sorted({*failed, *differing}, key=lambda each: (each not in failed, column_number(each)))
    filled = sorted(
        {each for pair in shown for each in (*get_cells(pair.old), *get_cells(pair.new))}, key=column_number
    )
    columns = dict.fromkeys([*filled[:1], *marked_columns[:MAX_COLUMN_COUNT]])
    centre = column_number(marked_columns[0]) if marked_columns else 1
    for column in sorted(filled, key=lambda each: abs(column_number(each) - centre)):
        if len(columns) < USUAL_COLUMN_COUNT:
            columns[column] = None
    return sorted(columns, key=column_number), len(set(marked_columns) - set(columns))


def build_rows(pairs: Sequence[RowPair], indexes: set[int], columns: Sequence[str]) -> list[GridRow]:
    rows: list[GridRow] = []
    for index in sorted(indexes):
        pair = pairs[index]
        old, new = ([build_cell(get_cells(row).get(column, NO_CELL)) for column in columns] for row in pair[:2])
        rows.append(GridRow(pair, old, new, follows_gap=bool(rows) and index - 1 not in indexes))
    return rows


def build_grid(
    old: Sheet | None, new: Sheet | None, changes: Sequence[ValueChange], failed: Mapping[int, set[str]]
) -> Grid | None:
    """Return the grid of one sheet, with its failed rows first, or None if no row differs or failed."""
    pairs = list(pair_rows(old["rows"] if old else (), new["rows"] if new else (), changes, failed))
    marked = [index for index, pair in enumerate(pairs) if pair.differing_columns or pair.failed_columns is not None]
    if not marked:
        return None
    # A missing row has no address in the trial, so no finding marks it.
    marked.sort(key=lambda index: pairs[index].failed_columns is None and pairs[index].new is not None)
    failed_count = sum(pairs[index].failed_columns is not None or pairs[index].new is None for index in marked)
    leading = set(marked[: min(failed_count or len(marked), MAX_LEADING_ROWS)])
    if len(leading) <= MAX_ROWS_WITH_CONTEXT:
        leading = add_context(leading, len(pairs))
    if new and (header := find_header_row(new)):
        leading.add(next(index for index, pair in enumerate(pairs) if pair.new is header))
    remaining = [index for index in marked if index not in leading]
    further = set(remaining[:MAX_LISTED])
    columns, omitted_column_count = choose_columns([pairs[i] for i in marked], [pairs[i] for i in leading])
    old_name, new_name = (escape_text(sheet["name"]) if sheet else None for sheet in (old, new))
    rows, further_rows = build_rows(pairs, leading, columns), build_rows(pairs, further, columns)
    return Grid(old_name, new_name, columns, rows, further_rows, len(remaining) - len(further), omitted_column_count)


def build_grids(
    old_view: Any, new_view: Any, changes: Sequence[ValueChange], failed: Mapping[str, Mapping[int, set[str]]]
) -> list[Grid]:
    """Return a grid for each sheet with a marked row. Those with a failed row come first."""
    old_sheets, new_sheets = ({sheet["name"]: sheet for sheet in view["sheets"]} for view in (old_view, new_view))
    changes_by_sheet: dict[str, list[ValueChange]] = {}
    for change in changes:
        if change.location.trail[:1] == ("sheets",) and len(change.location.trail) > 2:
            old_name, name = (side.value["name"] for side in change.pairs[1])
            if old_name in old_sheets and name not in old_sheets and old_name not in new_sheets:
                old_sheets[name] = old_sheets.pop(old_name)
            if change.location.trail[2] == "rows":
                changes_by_sheet.setdefault(name, []).append(change)
    grids = []
    for name in sorted({**new_sheets, **old_sheets}, key=lambda name: name not in failed):
        old, new = old_sheets.get(name), new_sheets.get(name)
        grids.append(build_grid(old, new, changes_by_sheet.get(name, ()), failed.get(name, {})))
    return [grid for grid in grids if grid]
