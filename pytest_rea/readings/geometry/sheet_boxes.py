"""The cells that a sheet's data, objects and pivot tables occupy, and the boxes of its objects."""

from bisect import bisect_right

from pytest_rea.readings.geometry.box_fields import format_box
from pytest_rea.readings.legibility.sheet_layout import Axis, SheetLayout
from pytest_rea.readings.normalization import Json, present
from pytest_rea.readings.office.spreadsheet.areas import LAST_COLUMN, LAST_ROW, Area, column_number, position


def find_data_range(sheet: Json) -> str | None:
    """Return the smallest range that contains every value of `sheet`, apart from those in pivot tables."""
    row_numbers = []
    column_names: set[str] = set()
    for row in sheet["rows"]:
        if filled := [name for name, cell in row.get("cells", {}).items() if "value" in cell]:
            row_numbers.append(row["row"])
            column_names.update(filled)
    if not row_numbers:
        return None
    column_numbers = list(map(column_number, column_names))
    return str(Area(min(row_numbers), min(column_numbers), max(row_numbers), max(column_numbers)))


def find_number_at(axis: Axis, offset: float, last_number: int) -> int:
    """Return the number of the column or row of `axis` that is `offset` points from the sheet's edge."""
    return max(bisect_right(range(1, last_number + 1), offset, key=axis.get_start), 1)


def measure_object(anchor: Json, layout: SheetLayout) -> Json:
    """Return the `box` and `cells` of an object whose `place` is `anchor`."""
    box = layout.get_object_box(anchor)
    if anchor.get("from"):
        top, left = position(anchor["from"])
    else:
        top, left = find_number_at(layout.rows, box.y, LAST_ROW), find_number_at(layout.columns, box.x, LAST_COLUMN)
    bottom = find_number_at(layout.rows, box.bottom, LAST_ROW)
    right = find_number_at(layout.columns, box.right, LAST_COLUMN)
    # The object may barely reach into its last row and column, so those do not count.
    cells = Area(top, left, max(bottom - 1, top), max(right - 1, left))
    return {"box": format_box(box), "cells": str(cells)}


def find_pivot_range(table: Json) -> str:
    """Return the range of the output of the pivot table `table`, with its grand totals."""
    top, left = position(table["place"])
    output = table.get("output", [])
    row_count, column_count = max(len(output), 1), max(map(len, output), default=1)
    if table.get("totals"):
        row_count += bool(table.get("rows"))
        column_count += bool(table.get("columns"))
    return str(Area(top, left, top + row_count - 1, left + column_count - 1))


def add_sheet_boxes(sheet: Json, workbook: Json) -> Json:
    data = present(data=find_data_range(sheet))
    objects = []
    if sheet.get("objects"):
        layout = SheetLayout(sheet, workbook)
        for drawn in sheet["objects"]:
            objects.append(drawn | data | (measure_object(drawn["place"], layout) if "place" in drawn else {}))
    pivot_tables = []
    for table in sheet.get("pivot_tables", ()):
        pivot_tables.append(table | data | present(cells="place" in table and find_pivot_range(table)))
    return sheet | data | present(objects=objects, pivot_tables=pivot_tables)


def add_boxes(workbook: Json) -> Json:
    """Return `workbook`, in the spreadsheet reading, with the positions of its data, objects and pivot tables."""
    return workbook | {"sheets": [add_sheet_boxes(sheet, workbook) for sheet in workbook["sheets"]]}
