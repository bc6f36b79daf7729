"""Patterns and addresses for sets of cells."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from pytest_rea.changes.expected_behaviour import join_cells
from pytest_rea.changes.value_summaries import escape_text, truncate_text
from pytest_rea.decisions.discovery.workbooks.workbook_edit import EditedCell, Json, SheetEdit, group_by_column
from pytest_rea.readings.office.spreadsheet.areas import Area, column_letters, column_number, union
from pytest_rea.readings.office.spreadsheet.formulas.syntax import quoted

# Each range needs a pattern for each exempt key, and a check takes 500 patterns.
MAX_RANGE_COUNT = 12
MAX_SHOWN_RANGE_COUNT, MAX_SHOWN_VALUE_COUNT, MAX_SHOWN_LENGTH = 4, 3, 70

# Receives a cell of the end that is outside the set, and returns whether a pattern must exclude it.
type Barrier = Callable[[int, str, Json], bool]


class CellRange(NamedTuple):
    """Rows of one column, or of every column if `column` is `*`. A bound of None is the edge of the sheet."""

    column: str
    top: int | None
    bottom: int | None

    def build_pattern(self, sheet: SheetEdit) -> str:
        rows = f"[row>={self.top}]" * bool(self.top) + f"[row<={self.bottom}]" * bool(self.bottom)
        if self.top and self.top == self.bottom:
            rows = f"[row#={self.top}]"
        return f"{sheet.pattern}/rows/{rows or '*'}/cells/{self.column}"


def split_column(sheet: SheetEdit, column: str, rows: set[int], is_barrier: Barrier) -> list[CellRange]:
    """Return the fewest ranges that contain `rows` of `column` and no barrier."""
    ranges: list[CellRange] = []
    has_barrier, is_open = False, False
    for row, cell in sheet.rows_by_column[column].items():
        if row in rows and not is_open:
            ranges.append(CellRange(column, row if has_barrier else None, None))
        if row in rows:
            is_open, last_row = True, row
        elif is_barrier(row, column, cell):
            if is_open:
                ranges[-1] = ranges[-1]._replace(bottom=last_row)
            has_barrier, is_open = True, False
    return ranges


def build_cell_patterns(sheet: SheetEdit, cells: Iterable[EditedCell], is_barrier: Barrier) -> list[str]:
    """Return patterns that name `cells`, and no barrier unless that takes more than `MAX_RANGE_COUNT` of them."""
    columns = group_by_column(cells)
    by_column = [split_column(sheet, column, {cell.row for cell in columns[column]}, is_barrier) for column in columns]
    ranges = [each for column_ranges in by_column for each in column_ranges]
    if len(ranges) > MAX_RANGE_COUNT:
        ranges = [first._replace(bottom=[first, *others][-1].bottom) for first, *others in by_column]
    is_block = len({each[1:] for each in ranges}) == 1 and len(ranges) > 1
    if is_block and len(ranges) <= MAX_RANGE_COUNT:
        top, bottom = ranges[0].top or 1, ranges[0].bottom or sheet.new["rows"][-1]["row"]
        others = (column for column in sheet.rows_by_column if column not in columns)
        is_block = not any(top <= row <= bottom for column in others for row in sheet.rows_by_column[column])
    if is_block or len(ranges) > MAX_RANGE_COUNT:
        tops, bottoms = [each.top or 0 for each in ranges], [each.bottom or 0 for each in ranges]
        ranges = [CellRange("*", min(tops) or None, max(bottoms) if all(bottoms) else None)]
    return [each.build_pattern(sheet) for each in ranges]


def build_tight_patterns(sheet: SheetEdit, cells: list[EditedCell]) -> list[str] | None:
    """Return patterns that name `cells` and no empty cell, or None if that takes more than `MAX_RANGE_COUNT`."""
    areas = join_cells([(column_number(cell.column), cell.row) for cell in cells])
    if len(areas) > MAX_RANGE_COUNT:
        return None
    return [CellRange(column_letters(area.left), area.top, area.bottom).build_pattern(sheet) for area in areas]


def list_areas(cells: Iterable[EditedCell]) -> list[Area]:
    return union(join_cells([(column_number(cell.column), cell.row) for cell in cells]))


def describe_cells(sheet: SheetEdit, cells: Sequence[EditedCell]) -> str:
    """Return the address of `cells`, as in `Orders!H2:H181`."""
    numbers = {column: column_number(column) for column in {cell.column for cell in cells}}
    areas = join_cells([(numbers[cell.column], cell.row) for cell in cells])
    if len(areas) <= len(numbers) * MAX_SHOWN_RANGE_COUNT and len(joined := union(areas)) <= MAX_SHOWN_RANGE_COUNT:
        return f"{quoted(sheet.name)}!{', '.join(map(str, joined))}"
    top, bottom = min(area.top for area in areas), max(area.bottom for area in areas)
    return f"{len(cells):,} cells in {quoted(sheet.name)}!{Area(top, areas[0].left, bottom, areas[-1].right)}"


def format_examples(values: Iterable[Any]) -> str:
    """Return the first distinct `values`, separated by commas."""
    texts: dict[str, None] = {}
    for value in values:
        texts[escape_text(truncate_text(str(value), MAX_SHOWN_LENGTH))] = None
        if len(texts) > MAX_SHOWN_VALUE_COUNT:
            return ", ".join([*list(texts)[:-1], "…"])
    return ", ".join(texts)
