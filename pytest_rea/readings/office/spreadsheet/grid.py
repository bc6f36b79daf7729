"""One sheet of the reading, filled cell by cell in any order."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pytest_rea.readings.normalization import Budget, Json, present, span
from pytest_rea.readings.office.spreadsheet.areas import Area, area_of, column_letters, column_number, position
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Formula
from pytest_rea.views.limits import Unreadable

# In points. No program fits a row of legible text to less, so a lower height was set on purpose.
MIN_FITTED_HEIGHT = 5
MAX_VISITS = 20_000_000
FONT_KEYS = ("font", "size")


class FormulaCell(NamedTuple):
    """A formula in its cell."""

    formula: Formula
    row: int
    column: int
    cell: Json


class Grid:
    def __init__(self, name: str, budget: Budget) -> None:
        self.name = name
        self.budget = budget
        # By row, and then by the column's letters. Like cells may be one object, so change one only by `own_cell`.
        self.cells: defaultdict[int, Json] = defaultdict(dict)
        self.unsorted_rows: set[int] = set()
        self.row_details: dict[int, Json] = {}
        self.columns: dict[str, Json] = {}
        # Long runs of columns to the right of the content, by range.
        self.empty_columns: dict[str, Json] = {}
        # 0 where they are what programs give a new sheet.
        self.default_width = 0
        self.default_height = 0
        self.last_formulas: dict[int, Formula] = {}
        # Plain tuples, which are quicker to make.
        self.formulas: list[tuple[Formula, int, int, Json]] = []
        # Formulas with no stored result come with their cell's number format.
        self.uncalculated: list[tuple[FormulaCell, str]] = []
        # The formats of cells without content. A later one covers an earlier.
        self.empty_formats: list[tuple[Area, Json]] = []
        self.row_runs: list[tuple[range, Json]] = []
        self.visits = 0

    def put(self, row: int, column: int, cell: Json) -> None:
        value = cell.get("value")
        self.budget.spend(1, len(value) if type(value) is str else 0)
        self.cells[row][column_letters(column)] = cell
        self.unsorted_rows.add(row)

    def write_formula(self, cell: Json, row: int, column: int, source: str | Formula) -> Formula:
        """Most formulas are the one above them filled down, which is far quicker to spell than they are to parse."""
        formula = source if isinstance(source, Formula) else self.last_formulas.get(column)
        written = formula.at(row, column) if formula else {}
        if formula is None or (isinstance(source, str) and written.get("formula") != source):
            formula = self.last_formulas[column] = Formula(str(source), row, column)
            written = formula.at(row, column)
        cell |= written
        if "formula" in written:
            self.budget.spend(0, len(written["formula"]))
            self.formulas.append((formula, row, column, cell))
        return formula

    def lacks_result(self, cell: Json, code: str) -> None:
        """Said of the cell whose formula was written last."""
        if "formula" in cell:
            self.uncalculated.append((FormulaCell(*self.formulas[-1]), code))

    def cell(self, row: int, column: int) -> Json:
        self.unsorted_rows.add(row)
        return self.own_cell(row, column)

    def own_cell(self, row: int, column: int) -> Json:
        """The cell as an object of its own. One with a formula always is."""
        cells, letters = self.cells[row], column_letters(column)
        cell: Json = cells.get(letters, {})
        if "formula" not in cell:
            cell = cells[letters] = dict(cell)
        return cell

    def visit(self, count: int) -> None:
        self.visits += count
        if self.visits > MAX_VISITS:
            raise Unreadable(f"the ranges of its rules and formats cover more than {MAX_VISITS:,} cells")

    def within(self, area: Area) -> Iterator[tuple[int, int, Json]]:
        rows = area.rows if len(area.rows) < len(self.cells) else sorted(self.cells)
        self.visit(len(rows))
        for row in rows:
            if area.top <= row <= area.bottom and row in self.cells:
                self.visit(len(self.cells[row]))
                for letters, cell in list(self.cells[row].items()):
                    if area.left <= (column := column_number(letters)) <= area.right:
                        yield row, column, cell

    def annotate(self, address: str, **details: object) -> None:
        self.cell(*position(address.partition(":")[0])).update(present(**details))

    def merge(self, spelled: str) -> None:
        area = area_of(spelled)
        if size := span(len(area.rows), len(area.columns)):
            self.cell(area.top, area.left)["merged"] = size
            covered = area._replace(top=area.top + 1), area._replace(left=area.left + 1)
            self.empty_formats += [(part, {}) for part in covered if part.rows and part.columns]

    def mark_array(self, area: Area) -> None:
        if size := span(len(area.rows), len(area.columns)):
            self.budget.spend(len(area.rows) * len(area.columns))
            for row in area.rows:
                for column in area.columns:
                    is_first = (row, column) == (area.top, area.left)
                    self.cell(row, column).update({"array": size} if is_first else {"part_of": "array"})

    def rows(self) -> list[Json]:
        for row in self.unsorted_rows:
            self.cells[row] = dict(sorted(self.cells[row].items(), key=lambda item: column_number(item[0])))
        rows = []
        for row, cells in sorted(self.cells.items()):
            if cells:
                label = label_of(cells)
                entry = {"row": row, "label": label, "cells": cells} if label else {"row": row, "cells": cells}
                rows.append(entry | self.row_details[row] if row in self.row_details else entry)
        return rows

    def sheet(self, **details: object) -> Json:
        return {"name": self.name, "rows": self.rows()} | present(
            columns=self.columns,
            empty_columns=self.empty_columns,
            default_width=self.default_width,
            default_height=self.default_height,
            **details,
        )


def describe_row(height: float | None, is_hidden: bool, group: int) -> Json:
    """Return a row's `hidden`, `height` and `group`. `height` is in points, or None where the program fits it."""
    if height is not None and round(height) <= 0:
        return present(hidden=True, group=group)
    return present(hidden=is_hidden, height=height and round(height), group=group)


def label_of(cells: Json) -> str | None:
    """The first typed text. A formula's result is not always stored, and a date names no row well."""
    for cell in cells.values():
        value = cell.get("value")
        if type(value) is str and "formula" not in cell and value.strip("0123456789-:T "):
            return value
    return None


def without_default_font(own: Json, default: Json) -> Json:
    return {key: value for key, value in own.items() if key not in FONT_KEYS or value != default.get(key)}
