"""Builds an engine over the content of the `spreadsheet` reading."""

import re

from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.selectors import parse_selector
from pytest_rea.readings.normalization import Budget, Json
from pytest_rea.readings.office.spreadsheet.formulas.cell_store import CellStore
from pytest_rea.readings.office.spreadsheet.formulas.engine import Engine
from pytest_rea.readings.office.spreadsheet.formulas.inputs import Names, SheetTable
from pytest_rea.readings.office.spreadsheet.formulas.syntax import quoted
from pytest_rea.readings.office.spreadsheet.grid import Grid
from pytest_rea.readings.office.spreadsheet.number_formats import EPOCH_1900

STRING_OR_SHEET_PREFIX = re.compile(r"\"[^\"]*\"|'(?:[^']|'')*'!|(?<!\w)\w+!")


def build_engine(workbook: Json) -> Engine:
    """Return an engine that reads the cells of `workbook`. The reading has dates as text, so any epoch will do."""
    grids, tables = [], []
    for sheet in workbook.get("sheets", ()):
        grid = Grid(sheet.get("name", ""), Budget())
        for row in sheet.get("rows", ()):
            grid.cells[row.get("row", 0)] = row.get("cells", {})
            if "hidden" in row:
                grid.row_details[row.get("row", 0)] = {"hidden": True}
        grids.append(grid)
        tables += [SheetTable(grid, table) for table in sheet.get("tables", ())]
    names = Names(workbook.get("names", {}), tables)
    return Engine(CellStore(grids, names, EPOCH_1900, has_match_settings=workbook.get("file_format") == "ods"))


def find_sheet(store: CellStore, workbook: Json, name: str) -> int | None:
    """Return the index of the sheet `name`, which may be quoted or a selector. An empty name is the first sheet."""
    if parse_selector(name):
        trails = [trail for trail, _ in locate(workbook, ["sheets", name], {})]
        return int(trails[0][1]) if len(trails) == 1 else None
    if not name:
        return 0 if store.grids else None
    bare_name = name[1:-1].replace("''", "'") if name.startswith("'") else name
    return store.sheet_indexes.get(quoted(bare_name).upper())


def rename_sheets(store: CellStore, workbook: Json, formula: str, selectors: dict[str, str]) -> str:
    """Return `formula` with each sheet name in `selectors` replaced by that of the sheet that its selector finds."""
    prefixes = {}
    for name, selector in selectors.items():
        if (index := find_sheet(store, workbook, selector)) is not None:
            prefixes[f"{quoted(name)}!"] = f"{quoted(workbook['sheets'][index]['name'])}!"
    return STRING_OR_SHEET_PREFIX.sub(lambda match: prefixes.get(match[0], match[0]), formula)
