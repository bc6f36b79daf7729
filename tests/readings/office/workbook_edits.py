"""A small workbook, and functions that edit its sheet."""

import io

import openpyxl
from openpyxl.styles import PatternFill

from tests.readings.office.formulas.workbooks import ROWS
from tests.readings.office.test_workbook_writers import PATH

DATA_ROWS = range(2, len(ROWS) + 1)
YELLOW = PatternFill("solid", fgColor="FFFF00", bgColor="FFFF00")
VALUE_PROMPT = 'Add the column "Value" with Count times Price.'


def build_workbook(*edits):
    workbook = openpyxl.Workbook()
    for row in ROWS:
        workbook.active.append(row)
    for edit in edits:
        edit(workbook.active)
    buffer = io.BytesIO()
    workbook.save(buffer)
    return {PATH: buffer.getvalue()}


def add_column(content):
    """`content` is a formula with `{row}`, or a function of a row's count and price."""

    def edit(sheet):
        sheet["E1"] = "Value"
        for row in DATA_ROWS:
            sheet[f"E{row}"] = content(*ROWS[row - 1][2:]) if callable(content) else content.format(row=row)

    return edit


def set_style(cell_range, **style):
    def edit(sheet):
        for row in sheet[cell_range]:
            for cell in row:
                for name, value in style.items():
                    setattr(cell, name, value)

    return edit


add_products = add_column("=C{row}*D{row}")
add_typed_products = add_column(lambda count, price: count * price)


def add_rule(cell_range, rule):
    return lambda sheet: sheet.conditional_formatting.add(cell_range, rule)
