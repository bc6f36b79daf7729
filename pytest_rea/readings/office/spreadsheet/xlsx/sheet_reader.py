"""Reads the rows and columns of an Excel worksheet into a grid."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cache, partial
from itertools import filterfalse, pairwise, repeat
from typing import Any

from pytest_rea.readings.markup import Node, attributes, find_all, is_on
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.office.ooxml import Part
from pytest_rea.readings.office.spreadsheet.areas import LAST_COLUMN, LAST_ROW, Area, area_of, column_number
from pytest_rea.readings.office.spreadsheet.columns import (
    ORDINARY_CHARACTER_WIDTHS,
    ColumnRun,
    ColumnSettings,
    set_columns,
)
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Formula
from pytest_rea.readings.office.spreadsheet.grid import MIN_FITTED_HEIGHT, Grid
from pytest_rea.readings.office.spreadsheet.xlsx.cells import Cells, read_fixed_height
from pytest_rea.readings.office.spreadsheet.xlsx.row_templates import RowChunk, TemplateColumn, iter_chunks, split_chunk
from pytest_rea.readings.office.spreadsheet.xlsx.rows import (
    IrregularRows,
    StoredCell,
    StoredRow,
    parsed,
    plain_rows,
    scan,
    taken_apart,
    tree_rows,
    unescaped,
)

# In characters. Without `defaultColWidth`, a column is as wide as `baseColWidth` plus five pixels.
BASE_COLUMN_WIDTH, COLUMN_PADDING = 8, 0.71
# Cells that are stored alike are one object, as long as they are among the last so many.
MAX_REMEMBERED, MAX_REMEMBERED_LENGTH = 100_000, 100


def is_shareable(cell: Json) -> bool:
    """Return whether one object may stand for all cells like `cell`. The budget counts each use of any other."""
    text = cell.get("value")
    return "phrases" not in cell and (type(text) is not str or len(text) <= MAX_REMEMBERED_LENGTH)


class SheetReader:
    def __init__(self, cells: Cells, name: str, root: Node) -> None:
        self.source = cells
        self.grid = Grid(name, cells.budget)
        self.shared: dict[str, Formula] = {}
        self.arrays: list[Area] = []
        # The cells met so far, by how they are stored.
        self.known: dict[str | StoredCell, Json] = {}
        # The same for template columns: by style, type and whether the text is inline, and then by the stored value.
        self.known_by_value: defaultdict[tuple[str, str, bool], dict[str | None, Any]] = defaultdict(dict)
        self.root = root
        self.defaults = attributes(root, "sheetFormatPr")
        self.default_height = read_fixed_height(self.defaults, "defaultRowHeight")
        self.get_row_settings = cache(partial(cells.row_settings, self.default_height))

    def add_formula(self, cell: Json, row: int, letters: str, stored: StoredCell) -> None:
        style, kind, spelled, text, result, inline = stored
        own = parsed(spelled)
        column = column_number(letters)
        if text == result and kind == "e":
            # How LibreOffice stores a typed error.
            return
        if text:
            self.shared[own.get("si", "")] = self.grid.write_formula(cell, row, column, "=" + text.removeprefix("="))
        elif own.get("t") == "shared":
            self.grid.write_formula(cell, row, column, self.shared[own["si"]])
        has_no_result = not result and kind != "str" and inline == ""
        if has_no_result or (result == "0" and self.source.doubts_zeros):
            self.grid.lacks_result(cell, self.source.styles.format(style)[1])
        if "ref" in own and own.get("t") == "array":
            self.arrays.append(area_of(own["ref"]))

    def add_empty(self, row: int, letters: str, style: str) -> None:
        own, column, listed = self.source.styles.format(style)[0], column_number(letters), self.grid.empty_formats
        if listed and listed[-1][1] is own and (last := listed[-1][0])[::2] == (row, row) and last.right == column - 1:
            listed[-1] = last._replace(right=column), own
        else:
            listed.append((Area(row, column, row, column), own))

    def read_cell(self, row: int, letters: str, spelled: str | StoredCell) -> Json:
        stored = style, kind, settings, formula, value, inline = taken_apart(spelled)
        has_formula = bool(formula) or "shared" in settings
        cell = self.source.cell(style, kind, value, inline, has_formula)
        text = cell.get("value")
        if type(text) is str and len(text) > MAX_REMEMBERED_LENGTH:
            self.grid.budget.spend(0, len(text))
        if has_formula:
            self.add_formula(cell, row, letters, stored)
        elif cell:
            if is_shareable(cell):
                self.known[spelled] = cell
        else:
            self.add_empty(row, letters, style)
        return cell

    def add_row_settings(self, row: int, settings: str) -> None:
        details, row_format = self.get_row_settings(settings)
        if details:
            self.grid.row_details[row] = details
        if row_format is not None:
            self.grid.empty_formats.append((Area(row, 1, row, LAST_COLUMN), row_format))

    def read_rows(self, rows: Iterable[StoredRow]) -> None:
        grid, known = self.grid, self.known
        for row, settings, stored_cells in rows:
            self.add_row_settings(row, settings)
            cells = grid.cells[row]
            for letters, spelled in stored_cells:
                if cell := known.get(spelled) or self.read_cell(row, letters, spelled):
                    cells[letters] = cell
            grid.budget.spend(len(cells))
            if len(known) > MAX_REMEMBERED:
                known.clear()

    def convert_column(self, column: TemplateColumn) -> list[Any]:
        """Return each cell of `column`: None if it is absent, and a `StoredCell` if `read_cell` needs its row."""
        _, style, kind, settings, is_inline, formulas, values = column

        def build_stored_cell(formula: str | None, value: str | None) -> StoredCell | None:
            if formula is None or value is None:
                return None
            formula, value = unescaped(formula), unescaped(value)
            return (
                (style, kind, settings, formula, "", value)
                if is_inline
                else (style, kind, settings, formula, value, "")
            )

        if formulas or settings:
            return list(map(build_stored_cell, formulas or repeat(""), values, strict=False))
        known = self.known_by_value[style, kind, is_inline]
        if len(known) > MAX_REMEMBERED:
            known.clear()
        known[None] = None
        for value in dict.fromkeys(filterfalse(known.__contains__, values)):
            text = unescaped(value or "")
            stored, inline = ("", text) if is_inline else (text, "")
            cell = self.source.cell(style, kind, stored, inline, False)
            known[value] = cell if cell and is_shareable(cell) else build_stored_cell("", value)
        return list(map(known.__getitem__, values))

    def read_chunk(self, chunk: RowChunk) -> None:
        grid, all_letters = self.grid, [column.letters for column in chunk.columns]
        columns = list(map(self.convert_column, chunk.columns))
        incomplete = [
            letters for letters, cells in zip(all_letters, columns, strict=True) if set(map(type, cells)) != {dict}
        ]
        rows: Iterator[Json] = map(dict, map(zip, repeat(all_letters), zip(*columns, strict=True)))
        plain_settings = {each for each in set(chunk.row_attributes) if self.get_row_settings(each) == ({}, None)}
        for gap, row, settings, cells in zip(
            chunk.gaps, map(int, chunk.row_numbers), chunk.row_attributes, rows, strict=False
        ):
            if gap:
                self.read_rows(plain_rows(gap))
            if settings not in plain_settings:
                self.add_row_settings(row, settings)
            for letters in incomplete:
                cell = cells[letters]
                if type(cell) is tuple:
                    cell = cells[letters] = self.read_cell(row, letters, cell)
                if not cell:
                    del cells[letters]
            if row in grid.cells:
                cells = grid.cells[row] | cells
            grid.cells[row] = cells
            grid.budget.spend(len(cells))
        self.read_rows(plain_rows(chunk.gaps[-1]))

    def add_default_height(self) -> None:
        grid, defaults, default_height = self.grid, self.defaults, self.default_height
        if default_height and default_height < MIN_FITTED_HEIGHT:
            grid.default_height = round(default_height)
        if is_on(defaults.get("zeroHeight")) or (default_height is not None and round(default_height) <= 0):
            # The rows that the file does not store are hidden.
            for previous_row, next_row in pairwise([0, *sorted(grid.cells), LAST_ROW + 1]):
                grid.row_runs.append((range(previous_row + 1, next_row), {"hidden": True}))

    def read_columns(self, root: Node, default_width: float) -> list[ColumnRun]:
        """Register the formats of whole columns, and return the settings of those that the file describes."""
        runs = []
        for run in map(attributes, find_all(root, "cols/col")):
            first, last = int(run["min"]), int(run["max"])
            width = float(run.get("width", default_width))
            if not is_on(run.get("customWidth")) and abs(width - default_width) < 0.5:
                # Programs convert the default width to characters with different rounding.
                width = default_width
            settings = ColumnSettings(width, is_on(run.get("hidden")), int(run.get("outlineLevel", 0)))
            runs.append(ColumnRun(first, last, settings))
            if 0 < first <= last:
                own, _ = self.source.styles.format(run.get("style", ""))
                self.grid.empty_formats.append((Area(1, first, LAST_ROW, last), own))
        return runs

    def read(self, rows_text: str | None) -> Grid:
        """Return the grid. `rows_text` has the rows in the plain form, and is None if they are in the root element."""
        root, defaults = self.root, self.defaults
        base_width = float(defaults.get("baseColWidth", BASE_COLUMN_WIDTH))
        default_width = float(defaults.get("defaultColWidth", 0)) or base_width + COLUMN_PADDING
        column_runs = self.read_columns(root, default_width)
        if rows_text is None:
            self.read_rows(tree_rows(root))
        for chunk in iter_chunks(rows_text or ""):
            self.read_chunk(split_chunk(chunk))
        self.add_default_height()
        set_columns(self.grid, column_runs, default_width, ORDINARY_CHARACTER_WIDTHS)
        for area in self.arrays:
            self.grid.mark_array(area)
        return self.grid


def read_grid(cells: Cells, name: str, part: Part) -> tuple[Node, Grid]:
    """The sheet's root element, which may be without its rows, and its grid."""
    spent = copy(cells.budget)
    try:
        root, rows_text = scan(part.package.read(part.name))
        return root, SheetReader(cells, name, root).read(rows_text)
    except IrregularRows:
        cells.budget.cells, cells.budget.characters = spent.cells, spent.characters
    root = part.parse()
    return root, SheetReader(cells, name, root).read(None)
