"""A workbook's cells by position, as formulas read them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import cached_property, partial
from itertools import groupby, repeat
from typing import NamedTuple

from pytest_rea.readings.normalization import Json
from pytest_rea.readings.office.spreadsheet.areas import Area, address, column_letters, column_number
from pytest_rea.readings.office.spreadsheet.formulas.inputs import Names
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Formula, Reference, quoted
from pytest_rea.readings.office.spreadsheet.grid import Grid
from pytest_rea.readings.office.spreadsheet.model import Value
from pytest_rea.readings.office.spreadsheet.number_formats import serial_of

ERRORS = ("#DIV/0!", "#N/A", "#VALUE!", "#REF!", "#NUM!", "#NULL!", "#NAME?")
NO_CELLS: Json = {}


class Position(NamedTuple):
    """A cell. `sheet` is the index of its sheet, and rows and columns count from 1."""

    sheet: int
    row: int
    column: int


# Builds a `Position` from a tuple, in a third of the time that its constructor takes.
build_position: Callable[[tuple[int, int, int]], Position] = partial(tuple.__new__, Position)


class Range(NamedTuple):
    """A rectangle of cells on the sheet with the index `sheet`."""

    sheet: int
    area: Area

    @property
    def is_one_cell(self) -> bool:
        top, left, bottom, right = self.area
        return top == bottom and left == right

    def contains(self, position: Position) -> bool:
        top, left, bottom, right = self.area
        return position.sheet == self.sheet and top <= position.row <= bottom and left <= position.column <= right


class PositionIndex:
    """A set of positions that can be searched by range."""

    def __init__(self, positions: Iterable[tuple[int, int, int]]) -> None:
        # The sorted rows, by sheet and column.
        self.rows: defaultdict[int, defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for sheet, row, column in positions:
            self.rows[sheet][column].append(row)
        for columns in self.rows.values():
            for rows in columns.values():
                rows.sort()

    def list_columns(self, cells: Range) -> list[int]:
        """Return the columns of `cells` that have a position in any row."""
        columns = self.rows[cells.sheet]
        candidates = cells.area.columns if len(cells.area.columns) < len(columns) else sorted(columns)
        return [column for column in candidates if column in columns and column in cells.area.columns]

    def find(self, cells: Range) -> Iterator[Position]:
        """Yield the positions in `cells`, column by column."""
        for column in self.list_columns(cells):
            rows = self.rows[cells.sheet][column]
            rows = rows[bisect_left(rows, cells.area.top) : bisect_right(rows, cells.area.bottom)]
            yield from map(build_position, zip(repeat(cells.sheet), rows, repeat(column)))


def get_stored_value(cell: Json, epoch: datetime) -> Value | None:
    """Return the value that a formula reads from `cell`. Dates and times are serial numbers."""
    value: Value | None = cell.get("value")
    if isinstance(value, str) and "is_text" not in cell and (serial := serial_of(value, epoch)) is not None:
        return serial
    return "" if value is None and "formula" in cell else value


def has_unknown_value(cell: Json) -> bool:
    """Return whether `cell` has its formula in place of a result."""
    return "formula" in cell and cell.get("value") == cell["relative"]


class CellStore:
    """Read access to the cells of `grids`.

    Attributes:
        epoch: The date whose serial number is 0.
        has_match_settings: Whether the file's format has settings for how formulas match text, as OpenDocument does.
    """

    def __init__(self, grids: list[Grid], names: Names, epoch: datetime, has_match_settings: bool = False) -> None:
        self.has_match_settings = has_match_settings
        self.grids = grids
        self.names = names
        self.epoch = epoch
        self.sheet_indexes = {quoted(grid.name).upper(): index for index, grid in enumerate(grids)}
        # By the R1C1 text, so that the cells of a filled range share one object.
        self.formulas: dict[str, Formula] = {}

    @cached_property
    def last_row(self) -> int:
        """The last row with content on any sheet."""
        return max((max(grid.cells, default=1) for grid in self.grids), default=1)

    @cached_property
    def index(self) -> PositionIndex:
        index = PositionIndex(())
        for sheet, grid in enumerate(self.grids):
            rows_by_letters: defaultdict[str, list[int]] = defaultdict(list)
            for all_letters, rows in groupby(sorted(grid.cells.items()), key=lambda item: tuple(item[1])):
                row_numbers = [row for row, _ in rows]
                for letters in all_letters:
                    rows_by_letters[letters] += row_numbers
            index.rows[sheet].update({column_number(letters): rows for letters, rows in rows_by_letters.items()})
        return index

    def get_cell(self, position: tuple[int, int, int]) -> Json:
        """Return the cell at `position`, which is empty if it has no content."""
        sheet, row, column = position
        cell: Json = self.grids[sheet].cells.get(row, NO_CELLS).get(column_letters(column), NO_CELLS)
        return cell

    def get_value(self, position: Position) -> Value | None:
        return get_stored_value(self.get_cell(position), self.epoch)

    def get_formula(self, position: Position) -> Formula | None:
        cell = self.get_cell(position)
        if "formula" not in cell:
            return None
        if cell["relative"] not in self.formulas:
            self.formulas[cell["relative"]] = Formula(cell["formula"], position.row, position.column)
        return self.formulas[cell["relative"]]

    def expand_names(self, formula: Formula, position: Position) -> Formula:
        """Return `formula` with its defined names and table references replaced by what they stand for."""
        return self.names.written_out(self.grids[position.sheet].name, formula, position.row, position.column)

    def resolve_reference(self, reference: Reference, origin: Position) -> Range | None:
        """Return the cells that `reference` names in a formula at `origin`, or None if its sheet does not exist."""
        sheet = self.sheet_indexes.get(reference.sheet.upper()) if reference.sheet else origin.sheet
        return None if sheet is None else Range(sheet, reference.area(origin.row, origin.column))

    def list_ranges(self, formula: Formula, origin: Position) -> list[Range]:
        """Return the ranges that `formula` names, whether or not it can be calculated."""
        references = self.expand_names(formula, origin).references
        ranges = (self.resolve_reference(reference, origin) for reference in references)
        return [cells for cells in ranges if cells]

    def list_positions(self, cells: Range) -> list[Position]:
        """Return the positions in `cells` that have content, column by column."""
        if not cells.is_one_cell:
            return list(self.index.find(cells))
        position = Position(cells.sheet, cells.area.top, cells.area.left)
        return [position] if self.get_cell(position) else []

    def list_hidden_rows(self, sheet: int) -> list[int]:
        return [row for row, details in self.grids[sheet].row_details.items() if details.get("hidden")]

    def format_position(self, position: Position, own_sheet: int | None = None) -> str:
        """Return the A1 address of `position`, with its sheet's name unless that is `own_sheet`."""
        prefix = "" if position.sheet == own_sheet else f"{quoted(self.grids[position.sheet].name)}!"
        return prefix + address(position.row, position.column)
