"""Small captures whose tasks name retired readings."""

import io

from openpyxl import Workbook
from openpyxl.chart import BarChart, Reference

from tests.captures.support import task_text, write_files

WORKBOOK = "Documents/stock.xlsx"


def build_workbook(count=4, category_column=1, edit=lambda sheet: None):
    workbook = Workbook()
    sheet = workbook.active
    for row in (["Item", "Shelf", "Count"], ["Bolt", "A", count], ["Nut", "B", 7]):
        sheet.append(row)
    chart = BarChart()
    chart.add_data(Reference(sheet, 3, 1, 3, 3), titles_from_data=True)
    chart.set_categories(Reference(sheet, category_column, 2, category_column, 3))
    sheet.add_chart(chart, "F2")
    edit(sheet)
    stream = io.BytesIO()
    workbook.save(stream)
    return stream.getvalue()


def write_capture(directory, file, reading, seed, end, *checks):
    """Write a capture of one file, with a task whose checks read that file with `reading`."""
    checks = [check | {"file": file, "reading": reading} for check in checks]
    return write_files(directory, {f"seed/{file}": seed, f"end/{file}": end, "task.json": task_text(*checks)})


def write_count_capture(directory, value=10):
    pointer = "/sheets/[name=Sheet]/rows/[label=Bolt]/cells/C/value"
    count = {"id": "count", "kind": "value_equals", "pointer": pointer, "value": value}
    guard = {"id": "guard-rest", "kind": "unchanged", "except": [pointer]}
    return write_capture(directory, WORKBOOK, "spreadsheet", build_workbook(4), build_workbook(10), count, guard)
