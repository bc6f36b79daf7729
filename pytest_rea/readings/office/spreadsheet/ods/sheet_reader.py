"""Reads the rows and columns of an OpenDocument sheet into a grid."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pytest_rea.readings.markup import Node, attributes, local
from pytest_rea.readings.normalization import Json, exact_points, present
from pytest_rea.readings.office.opendocument.characters import plain_text
from pytest_rea.readings.office.opendocument.package import (
    members,
    repeats,
)
from pytest_rea.readings.office.spreadsheet.areas import LAST_COLUMN, LAST_ROW, Area, column_letters
from pytest_rea.readings.office.spreadsheet.columns import ORDINARY_POINT_WIDTHS, ColumnRun, ColumnSettings, set_columns
from pytest_rea.readings.office.spreadsheet.display import dress, format_text
from pytest_rea.readings.office.spreadsheet.formulas.syntax import from_open_formula
from pytest_rea.readings.office.spreadsheet.grid import Grid, describe_row
from pytest_rea.readings.office.spreadsheet.ods.cells import DEFAULT_COLUMN_POINTS, Cells

CELLS = ("table-cell", "covered-table-cell")
# The most cells that a sheet's reader caches.
MAX_CACHED_CELLS = 100_000


class ParsedCell(NamedTuple):
    """What a cell element says by itself. Elements with equal attributes and one equal plain paragraph share one."""

    node: Node
    attributes: dict[str, str]
    content: Json
    column_count: int
    # What it counts for in the budget of characters.
    length: int
    # The finished cell for each style. None if it also depends on its position, or counts in the budget.
    cells_by_style: dict[str, Json] | None


def count_groups(container: Node | None) -> int:
    """Return how many groups a row or a column is in, given its parent element `container`."""
    containers = () if container is None else (container, *container.iterancestors())
    return sum(local(each.tag).endswith("-group") for each in containers)


class SheetReader:
    def __init__(self, cells: Cells, table: Node) -> None:
        self.source = cells
        self.grid = Grid(attributes(table)["name"], cells.package.budget)
        # The first column of each run, and the style of its cells.
        self.starts: list[int] = [1]
        self.column_styles: list[str] = []
        self.arrays: list[Area] = []
        self.validated: defaultdict[str, list[Area]] = defaultdict(list)
        self.row_breaks: list[str] = []
        self.column_breaks: list[str] = []
        # The first and the last of the rows, and of the columns, that are repeated on each page.
        self.headings: dict[str, tuple[int, int]] = {}
        self.get_depth = cache(count_groups)
        self.parsed_cells: dict[tuple[object, ...], ParsedCell] = {}
        column_runs = self.read_columns(table)
        last_row = self.read_rows(table)
        set_columns(self.grid, column_runs, DEFAULT_COLUMN_POINTS, ORDINARY_POINT_WIDTHS)
        runs = zip(self.starts, self.starts[1:], self.column_styles, strict=False)
        columns = [(Area(1, left, last_row, after - 1), cells.format(style)) for left, after, style in runs]
        self.grid.empty_formats[:0] = columns
        for area in self.arrays:
            self.grid.mark_array(area)

    def note_printing(self, node: Node, own: dict[str, str], kind: str, numbers: range) -> None:
        properties = self.source.styles.resolved(f"table-{kind}", own.get("style-name", ""))
        if properties.get(f"table-{kind}/break-before") == "page":
            if kind == "row":
                self.row_breaks.append(str(numbers[0]))
            else:
                self.column_breaks.append(column_letters(numbers[0]))
        if (container := node.getparent()) is not None and "header" in local(container.tag):
            self.headings[kind] = self.headings.get(kind, numbers)[0], numbers[-1]

    def read_columns(self, table: Node) -> list[ColumnRun]:
        column_runs = []
        for node in members(table, "column"):
            run, first = attributes(node), self.starts[-1]
            count, hidden = repeats(run, "number-columns-repeated"), run.get("visibility", "visible") != "visible"
            settings = ColumnSettings(self.source.width(run), hidden, count_groups(node.getparent()))
            column_runs.append(ColumnRun(first, first + count - 1, settings))
            self.note_printing(node, run, "column", range(first, first + count))
            self.starts.append(first + count)
            self.column_styles.append(run.get("default-cell-style-name", ""))
        self.column_styles.append("")
        return column_runs

    def read_rows(self, table: Node) -> int:
        """Returns the number of the last."""
        first = 1
        for line in members(table, "row"):
            own = attributes(line)
            rows = range(first, first := first + repeats(own, "number-rows-repeated"))
            cells = list(self.cells(line, rows, own.get("default-cell-style-name")))
            details = self.row_details(line, own)
            self.note_printing(line, own, "row", rows)
            if not cells:
                self.grid.row_runs.append((rows, details))
                continue
            for row in rows:
                if details:
                    self.grid.row_details[row] = details
                for column, parsed in cells:
                    style = parsed.attributes.get("style-name") or own.get("default-cell-style-name")
                    self.put_cell(
                        row, column, parsed, style or self.column_styles[bisect_right(self.starts, column) - 1]
                    )
        return first - 1

    def put_cell(self, row: int, column: int, parsed: ParsedCell, style: str) -> None:
        cached = parsed.cells_by_style
        cell = cached.get(style) if cached else None
        if cell is None:
            cell = dict(parsed.content)
            self.complete_cell(row, column, parsed.node, parsed.attributes, cell, style)
            if cached is not None:
                cached[style] = cell
        self.grid.cells[row][column_letters(column)] = cell

    def complete_cell(self, row: int, column: int, node: Node, own: dict[str, str], cell: Json, style: str) -> None:
        resolved = self.source.format(style)
        if "formula" in own:
            self.grid.write_formula(cell, row, column, f"={from_open_formula(own['formula']).removeprefix('=')}")
        if len(node) and any(map(len, node)):
            cell |= present(phrases=self.source.phrases(node, style))
        if "value" in cell or "formula" in cell:
            self.format_cell(row, column, node, own, cell, style)
        else:
            self.grid.empty_formats.append((Area(row, column, row, column), resolved))

    def format_cell(self, row: int, column: int, node: Node, own: dict[str, str], cell: Json, style: str) -> None:
        """Add a non-empty cell's displayed text and format, and register its missing result or its array range."""
        resolved, kind = self.source.format(style), own.get("value-type")
        is_text = kind in (None, "string")
        if "number" in resolved and kind is not None and "value" in cell:
            text = plain_text(node, self.grid.budget).strip()
            # A library may store a value without its text.
            if len(node) and text != str(cell["value"]).strip():
                cell["text"] = text
            elif is_text:
                cell |= format_text(cell["value"], resolved["number"])
        dress(cell, resolved, is_text and "formula" not in own)
        if kind is None and not len(node):
            self.grid.lacks_result(cell, self.source.temporal_code(style))
        if "number-matrix-rows-spanned" in own:
            down, across = repeats(own, "number-matrix-rows-spanned"), repeats(own, "number-matrix-columns-spanned")
            self.arrays.append(Area(row, column, row + down - 1, column + across - 1))

    def parse_cell(self, node: Node) -> ParsedCell:
        key: tuple[object, ...] = ()
        items = node.items()
        if len(node) == 1 and not len(paragraph := node[0]):
            key = paragraph.tag, paragraph.text, *items
            if parsed := self.parsed_cells.get(key):
                return parsed
        own = {local(name): value for name, value in items}
        content = self.source.content(node, own)
        is_shared = key and "value" in content and "formula" not in own and "number-matrix-rows-spanned" not in own
        length = len(str(content)) + len(own.get("formula", ""))
        parsed = ParsedCell(
            node, own, content, repeats(own, "number-columns-repeated"), length, {} if is_shared else None
        )
        if is_shared:
            if len(self.parsed_cells) > MAX_CACHED_CELLS:
                self.parsed_cells.clear()
            self.parsed_cells[key] = parsed
        return parsed

    def cells(self, line: Node, rows: range, style: str | None) -> Iterator[tuple[int, ParsedCell]]:
        first = 1
        for node in line:
            if (tag := local(node.tag)) not in CELLS:
                continue
            parsed = self.parse_cell(node)
            own = parsed.attributes
            columns = range(first, first := first + parsed.column_count)
            is_filled = bool(parsed.content) or "formula" in own
            if is_filled:
                count = len(rows) * parsed.column_count
                self.grid.budget.spend(count, count * parsed.length)
                if first > LAST_COLUMN + 1:
                    raise ValueError(f"a cell lies past column {LAST_COLUMN:,}")
                for column in columns:
                    yield column, parsed
            if not is_filled or "content-validation-name" in own:
                area = Area(rows[0], columns[0], min(rows[-1], LAST_ROW), min(columns[-1], LAST_COLUMN))
                if area.rows and area.columns:
                    self.note_area(area, own, None if is_filled else own.get("style-name", style), tag)

    def note_area(self, area: Area, own: dict[str, str], style: str | None, tag: str) -> None:
        if name := own.get("content-validation-name"):
            self.validated[name].append(area)
        if tag == "covered-table-cell":
            self.grid.empty_formats.append((area, {}))
        elif style:
            self.grid.empty_formats.append((area, self.source.format(style)))

    def row_details(self, line: Node, own: dict[str, str]) -> Json:
        properties = self.source.styles.resolved("table-row", own.get("style-name", ""))
        length = properties.get("table-row/row-height")
        is_fitted = not length or properties.get("table-row/use-optimal-row-height") == "true"
        height = None if is_fitted else exact_points(length)
        return describe_row(height, own.get("visibility", "visible") != "visible", self.get_depth(line.getparent()))
