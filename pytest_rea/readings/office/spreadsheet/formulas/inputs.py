"""Which cells a formula reads, in a spelling that does not depend on how the formula is written."""

import re
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property, lru_cache
from typing import NamedTuple

from pytest_rea.readings.normalization import Json
from pytest_rea.readings.office.spreadsheet.areas import Area, area_of, column_letters, column_number, union
from pytest_rea.readings.office.spreadsheet.formulas.syntax import MAX_FORMULA_LENGTH, QUOTED, STRING, Formula, quoted
from pytest_rea.readings.office.spreadsheet.grid import Grid
from pytest_rea.readings.office.spreadsheet.model import Table
from pytest_rea.views.limits import Unreadable

# A word that may be a defined name or a table, with the table's columns if they follow.
NAMED = re.compile(
    rf"{STRING}|{QUOTED}|(?<![\w.$!])(?P<name>[^\W\d][\w.]*+)(?![(!$])(?P<columns>\[(?:\[[^\]]*+\]|[^\]])*+\])?"
)
SPECIFIER = re.compile(r"[^\[\]@]++")
MAX_CHARACTERS = 5_000_000
NOT_KNOWN = range(0), ""
# A fixed row that is further than this from a formula's own row has no bearing on how its inputs are spelled.
REACH = 2


class SheetTable(NamedTuple):
    grid: Grid
    table: Table

    def cells(self, specifiers: str, row: int) -> str | None:
        """What a structured reference such as `Stock[[#This Row],[Count]]` stands for."""
        area = area_of(self.table["range"])
        words = [word.strip().upper() for word in SPECIFIER.findall(specifiers) if word.strip(",: ")]
        heads = {
            str(cell.get("value")).upper(): column
            for _, column, cell in self.grid.within(area._replace(bottom=area.top))
        }
        columns = [heads.get(word.replace("'", ""), 0) for word in words if not word.startswith("#")]
        if 0 in columns:
            return None
        first = area.top if "no_header" in self.table else area.top + 1
        last = area.bottom - 1 if "totals" in self.table else area.bottom
        parts = {"#ALL": area.rows, "#HEADERS": [area.top], "#TOTALS": [area.bottom], "#DATA": [first, last]}
        rows = [parts[word][end] for word in words if word in parts for end in (0, -1)] or [first, last]
        top, bottom = f"${min(rows)}", f"${max(rows)}"
        if "#THIS ROW" in words or "@" in specifiers:
            top = bottom = str(row)
        left, right = (column_letters(column) for column in (min(columns or [area.left]), max(columns or [area.right])))
        corners = dict.fromkeys([f"${left}{top}", f"${right}{bottom}"])
        return f"{quoted(self.grid.name)}!{':'.join(corners)}"


class Names:
    """Defined names and tables, written out as the cells that they stand for."""

    def __init__(self, names: Json, tables: list[SheetTable]) -> None:
        self.names = {name.upper(): value for name, value in names.items()}
        self.tables = {placed.table["name"].upper(): placed for placed in tables if "name" in placed.table}
        self.known: dict[tuple[Formula, int], Formula] = {}
        self.characters = 0

    def written_out(self, sheet: str, formula: Formula, row: int, column: int) -> Formula:
        if not self.names and not self.tables:
            return formula
        if (formula, column) not in self.known:
            self.known[formula, column] = self.replaced(sheet, formula, row, column)
        return self.known[formula, column]

    def replaced(self, sheet: str, formula: Formula, row: int, column: int) -> Formula:
        def meaning(match: re.Match[str], within: tuple[str, ...]) -> str:
            name = (match["name"] or "").upper()
            if name in self.tables:
                return self.tables[name].cells(match["columns"] or "", row) or match[0]
            defined = self.names.get(f"{sheet.upper()}!{name}") or self.names.get(name)
            if not defined or match["columns"] or name in within:
                return match[0]
            self.characters += len(defined)
            if self.characters > MAX_CHARACTERS:
                raise Unreadable(f"the names in its formulas expand to more than {MAX_CHARACTERS:,} characters")
            # A name's relative references are given as from A1.
            inner = parsed_name(defined)
            spelled = expanded(inner.a1(row, column)[1:], (*within, name))
            return spelled if len(inner.parts) == 2 else f"({spelled})"

        def expanded(text: str, within: tuple[str, ...]) -> str:
            return NAMED.sub(lambda match: meaning(match, within), text)

        text = formula.a1(row, column)
        written = expanded(text, ())
        return formula if written == text or len(written) > MAX_FORMULA_LENGTH else Formula(written, row, column)


@lru_cache(maxsize=1024)
def parsed_name(defined: str) -> Formula:
    return Formula(defined, 1, 1)


class Extent:
    """Where a sheet's content is, so that `B:B`, `B1:B90` and `B2:B1000` read the same cells."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid

    @cached_property
    def last_rows(self) -> dict[int, int]:
        last: dict[str, int] = {}
        for row in sorted(self.grid.cells, reverse=True):
            cells = self.grid.cells[row]
            if not cells.keys() <= last.keys():
                last |= {letters: row for letters in cells if letters not in last}
        return {column_number(letters): row for letters, row in last.items()}

    def trimmed(self, area: Area) -> Area:
        """Without the empty cells below the content, and without a heading in the first row."""
        if area.top == area.bottom:
            return area
        columns = area.columns if len(area.columns) < len(self.last_rows) else self.last_rows
        last = max((self.last_rows.get(column, 0) for column in columns if column in area.columns), default=0)
        top = area.top
        if top == 1 and all(type(cell.get("value")) is str for *_, cell in self.grid.within(area._replace(bottom=1))):
            top = 2
        return area._replace(top=top, bottom=max(min(area.bottom, last), top))


def spelled(area: Area, row: int, is_own_sheet: bool) -> str:
    """The formula's own row is `[0]` and the row above it `[-1]`, which stay the same down a filled column."""
    near = {row: "[0]", row - 1: "[-1]"}
    top, bottom = str(area.top), str(area.bottom)
    if area.top in near and area.bottom in near:
        top = near[area.top]
    if area.bottom in near and (is_own_sheet or area.top in near):
        bottom = near[area.bottom]
    return ":".join(dict.fromkeys([column_letters(area.left) + top, column_letters(area.right) + bottom]))


class Inputs:
    def __init__(self, grids: list[Grid], names: Names) -> None:
        self.names = names
        self.extents = {quoted(grid.name).upper(): Extent(grid) for grid in grids}

    def of(self, formula: Formula, sheet: str, row: int, column: int) -> str:
        own = quoted(sheet).upper()
        by_sheet: defaultdict[str, list[Area]] = defaultdict(list)
        for reference in formula.references:
            by_sheet[reference.sheet.upper() or own].append(reference.area(row, column))
        found = []
        for key in sorted(by_sheet, key=lambda key: (key != own, key)):
            areas, prefix = union(by_sheet[key]), f"{key}!"
            if extent := self.extents.get(key):
                areas = union(map(extent.trimmed, areas))
                prefix = "" if key == own else f"{quoted(extent.grid.name)}!"
            found += [prefix + spelled(area, row, key == own) for area in areas]
        return " ".join(found) or "none"

    def turning_rows(self, formula: Formula, sheet: str) -> list[int] | None:
        """The rows near which a filled formula's inputs may be spelled otherwise. None if each row has its own."""
        if not set(formula.row_offsets) <= {0, -1}:
            return None
        rows = {1}
        for reference in formula.references:
            rows |= {axis.amount for axis in reference.rows if axis.is_fixed}
            extent = self.extents.get((reference.sheet or quoted(sheet)).upper())
            if extent and (len(reference.corners) > 1 or len(formula.row_offsets) > 1):
                rows |= set(extent.last_rows.values())
        return sorted(rows)

    def add_to(self, grid: Grid) -> None:
        # For each formula in each column: the rows that share the inputs last worked out, and those inputs.
        known: dict[tuple[Formula, int], tuple[range, str]] = {}
        for formula, row, column, cell in grid.formulas:
            rows, inputs = known.get((formula, column), NOT_KNOWN)
            if row not in rows:
                plain = self.names.written_out(grid.name, formula, row, column)
                inputs = self.of(plain, grid.name, row, column)
                known[formula, column] = steady_rows(self.turning_rows(plain, grid.name), row), inputs
            cell["inputs"] = inputs
            if inputs != "none":
                cell["live"] = True


def steady_rows(turning: list[int] | None, row: int) -> range:
    if turning is None:
        return range(0)
    place = bisect_left(turning, row - REACH)
    return range(row, turning[place] - REACH if place < len(turning) else 2**31)
