"""The table of values that a range holds, or that starts at a cell found by what it holds."""

from itertools import count, takewhile
from typing import Any

from pytest_rea.grading.documents import Document
from pytest_rea.grading.messages.previews import preview, preview_some
from pytest_rea.grading.query.addresses import ANY_SHEET, Address, column_letters, column_number
from pytest_rea.grading.query.selectors import NO_LOOKUPS, Lookups, parse_selector, select
from pytest_rea.grading.texts import composed
from pytest_rea.grading.verdicts import Failure, Undecided

MAX_CELLS_PER_RANGE = 2_000_000
# The cells of each row of a sheet, by its number.
Grid = dict[int, Any]


def require_cells(document: Document) -> None:
    if not document.traits.has_cells:
        raise Failure(f"{document.nature}, and an address needs a reading with cells")


def sheets_at(document: Document, address: Address, lookups: Lookups = NO_LOOKUPS) -> list[Any]:
    require_cells(document)
    sheets = document.view["sheets"]
    if address.sheet is None:
        found = sheets[:1]
    elif address.has_sheet_selector:
        selector = parse_selector(address.sheet_segments[1])
        found = [sheet for _, sheet in select(selector, sheets, False, lookups)] if selector else []
    else:
        found = [sheet for sheet in sheets if composed(address.sheet) in (composed(sheet["name"]), ANY_SHEET)]
    if not found:
        names = preview_some((sheet["name"] for sheet in sheets), len(sheets), most=12)
        expected = f"that matches {address.sheet}" if address.has_sheet_selector else preview(address.sheet)
        raise Failure(f"no sheet {expected}; the sheets are {names}")
    return list(found)


def only_sheet(sheets: list[Any]) -> Any:
    if len(sheets) > 1:
        raise Failure(f"{len(sheets)} sheets; name the one that holds the cells")
    return sheets[0]


def grid_of(sheet: Any) -> Grid:
    return {row["row"]: row.get("cells", {}) for row in sheet.get("rows", ())}


def cell_value(grid: Grid, row: int, column: int) -> Any:
    value = grid.get(row, {}).get(column_letters(column), {}).get("value")
    return None if value == "" else value


def filled_cells(grid: Grid) -> list[tuple[int, int]]:
    cells = ((row, column, cell) for row, held in grid.items() for column, cell in held.items())
    return [(row, column_number(column)) for row, column, cell in cells if cell.get("value", "") != ""]


def extent_of(grid: Grid, address: Address) -> tuple[range, range]:
    """The rows and columns of a range. An open side ends with the last value."""
    columns, bottom = address.column_numbers, address.bottom
    if not columns:
        in_rows = [column for row, column in filled_cells(grid) if address.top <= row <= (bottom or row)]
        columns = range(1, max(in_rows, default=0) + 1)
    if bottom is None:
        bottom = max((row for row, column in filled_cells(grid) if column in columns), default=0)
    rows = range(address.top, bottom + 1)
    if len(rows) * len(columns) > MAX_CELLS_PER_RANGE:
        raise Undecided(f"the range has more than {MAX_CELLS_PER_RANGE:,} cells")
    return rows, columns


def extent_from(grid: Grid, top: int, left: int) -> tuple[range, range]:
    """A table is as wide as its first row, and ends before an empty row."""
    columns = list(takewhile(lambda column: cell_value(grid, top, column) is not None, count(left)))
    rows = list(takewhile(lambda row: any(cell_value(grid, row, at) is not None for at in columns), count(top)))
    return range(top, top + len(rows)), range(left, left + len(columns))


def corners(sheets: list[Any], corner: str, lookups: Lookups) -> list[tuple[Any, int, int]]:
    selector = parse_selector(corner)
    if selector is None or selector.at_any_depth:
        raise Failure(f"that {corner} is no selector of a cell: write conditions such as [value=Total]")
    places, cells = [], []
    for sheet in sheets:
        for row, held in grid_of(sheet).items():
            places += [(sheet, row, column_number(column)) for column in held]
            cells += held.values()
    return [places[int(trail[0])] for trail, _ in select(selector, cells, False, lookups)]


def table_at(document: Document, address: Address, lookups: Lookups) -> Document | None:
    """An array of rows, each an array of values, with null for an empty cell. None where no cell starts the table."""
    sheets = sheets_at(document, address, lookups)
    if address.corner is None:
        sheet = only_sheet(sheets)
        grid = grid_of(sheet)
        rows, columns = extent_of(grid, address)
    elif len(found := corners(sheets, address.corner, lookups)) == 1:
        sheet, top, left = found[0]
        grid = grid_of(sheet)
        rows, columns = extent_from(grid, top, left)
    elif found:
        shown = (f"{sheet['name']}!{column_letters(left)}{top}" for sheet, top, left in found)
        raise Failure(f"that {address.corner} matches {len(found)} cells, not one: {preview_some(shown, len(found))}")
    else:
        return None
    table = [[cell_value(grid, row, column) for column in columns] for row in rows]
    return Document("json", table, False, origin=(sheet["name"], rows.start, columns.start))
