"""Builds the `spreadsheet/3` reading from the sheets that a format's reader parsed."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import cast

from pytest_rea.readings.normalization import Json, present
from pytest_rea.readings.office.spreadsheet.conditional_styles import apply_rules
from pytest_rea.readings.office.spreadsheet.empty_cells import empty_cells, empty_rows
from pytest_rea.readings.office.spreadsheet.formulas.calculation import Calculation
from pytest_rea.readings.office.spreadsheet.formulas.cell_store import CellStore
from pytest_rea.readings.office.spreadsheet.formulas.engine import Engine
from pytest_rea.readings.office.spreadsheet.formulas.inputs import Inputs, Names, SheetTable
from pytest_rea.readings.office.spreadsheet.grid import FONT_KEYS, Grid
from pytest_rea.readings.office.spreadsheet.model import PivotTable, Sheet
from pytest_rea.readings.office.spreadsheet.overlaps import with_overlap
from pytest_rea.readings.office.spreadsheet.pivots import PivotLayout, with_output
from pytest_rea.readings.office.spreadsheet.printing import named_ranges
from pytest_rea.readings.office.spreadsheet.rule_model import Rule, described


@dataclass
class SheetParts:
    grid: Grid
    # What the reader can say in its final form.
    details: Sheet = field(default_factory=Sheet)
    # In order of priority.
    conditional_formats: list[Rule] = field(default_factory=list)
    validations: list[Rule] = field(default_factory=list)
    # Each with the cells that it fills.
    pivot_tables: list[tuple[PivotLayout, PivotTable]] = field(default_factory=list)


def build_sheet(parts: SheetParts, names: Json) -> Json:
    """Return one sheet's reading. `names` are the workbook's defined names, which include the print ranges."""
    grid = parts.grid
    # Before the pivot tables take their cells out of the grid, since an object may hide those too.
    objects = [with_overlap(drawn, grid) for drawn in parts.details.get("objects", ())]
    pivot_tables = [with_output(grid, *pair) for pair in sorted(parts.pivot_tables, key=lambda pair: pair[0].area)]
    details = cast(Json, parts.details) | {"print": named_ranges(grid.name, names) | parts.details.get("print", {})}
    details["objects"] = objects
    return grid.sheet(
        empty_rows=empty_rows(grid),
        empty_cells=empty_cells(grid),
        **details,
        conditional_formats=described(parts.conditional_formats),
        validations=described(parts.validations),
        pivot_tables=pivot_tables,
    )


def build_workbook(
    sheets: list[SheetParts], default_format: Json, names: Json, epoch: datetime, **details: object
) -> Json:
    """Calculate missing and stale formula results, apply conditional formats, and return the workbook's reading.

    Args:
        sheets: The parsed sheets, in tab order. Their grids are modified.
        default_format: The format of a cell that has no style. Only its font is reported.
        names: The formula of each defined name.
        epoch: The date whose serial number is 0.
        details: Further top-level keys of the reading. Empty values are omitted.
    """
    grids = [sheet.grid for sheet in sheets]
    names = {name: value for name, value in names.items() if not name.endswith("_FilterDatabase")}
    tables = [SheetTable(sheet.grid, table) for sheet in sheets for table in sheet.details.get("tables", ())]
    name_resolver = Names(names, tables)

    engine = Engine(CellStore(grids, name_resolver, epoch, has_match_settings=details.get("file_format") == "ods"))
    Calculation(engine).update_results()
    rules = [(sheet.grid, rule) for sheet in sheets for rule in sheet.conditional_formats]
    apply_rules(rules, engine)
    inputs = Inputs(grids, name_resolver)
    for grid in grids:
        inputs.add_to(grid)

    workbook = {"sheets": [build_sheet(sheet, names) for sheet in sheets]}
    default_font = {key: default_format[key] for key in FONT_KEYS if key in default_format}
    return workbook | present(names=dict(sorted(names.items())), default_format=default_font, **details)
