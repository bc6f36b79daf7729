"""Delimited text, as a spreadsheet would open it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from pytest_rea.readings.normalization import Budget, Json, number
from pytest_rea.readings.office.spreadsheet.assembly import SheetParts, build_workbook
from pytest_rea.readings.office.spreadsheet.grid import Grid
from pytest_rea.readings.office.spreadsheet.number_formats import EPOCH_1900
from pytest_rea.views.encodings import decode_utf8
from pytest_rea.views.limits import Unreadable

# On a tie the rarer character wins: a comma in every line of a semicolon file is a decimal comma.
DELIMITERS = "\t;,"
SAMPLE_ROWS = 50
SAMPLE_CHARACTERS = 65_536
DECLARED_DELIMITER = re.compile(r"sep=(.)\r?\n")
# Leading zeros and long runs of digits mark codes, which a number would damage.
NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][-+]\d{1,2})?", re.ASCII)
# With three digits after it, a comma may as well separate thousands.
DECIMAL_COMMA = re.compile(r"-?(?:0,\d+|[1-9]\d{0,14},(?!\d{3}$)\d+)", re.ASCII)


def parse_records(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)


def count_uniform_rows(text: str, delimiter: str) -> int:
    """Count the leading rows that `delimiter` splits into the most common number of fields, if that is above 1."""
    sample = islice(parse_records(text[:SAMPLE_CHARACTERS], delimiter), SAMPLE_ROWS)
    row_counts = Counter(len(record) for record in sample)
    return max((row_count for field_count, row_count in row_counts.items() if field_count > 1), default=0)


def detect_delimiter(text: str) -> str:
    """Return the delimiter that splits the most rows into an equal number of fields."""
    row_counts = {delimiter: count_uniform_rows(text, delimiter) for delimiter in DELIMITERS}
    if count_uniform_rows(text, "|") > max(1, *row_counts.values()):
        return "|"
    return max(row_counts, key=lambda delimiter: row_counts[delimiter])


def parse_cell(grid: Grid, field: str, row: int, column: int, delimiter: str) -> Json:
    """Return a field as a number, text or formula cell. A formula is also registered with `grid` for calculation."""
    if NUMBER.fullmatch(field) or (delimiter != "," and DECIMAL_COMMA.fullmatch(field)):
        value = number(field.replace(",", "."))
        if str(value) == field:
            return {"value": value}
        return {"value": value, "spelling": field}
    if not (field.startswith("=") and field.strip("= ")):
        return {"value": field}
    cell: Json = {}
    grid.write_formula(cell, row, column, field)
    grid.lacks_result(cell, "")
    return cell


def parse_grid(text: str, delimiter: str) -> Grid:
    grid = Grid("Sheet1", Budget())
    try:
        for row, record in enumerate(parse_records(text, delimiter), 1):
            for column, field in enumerate(record, 1):
                if field:
                    grid.put(row, column, parse_cell(grid, field, row, column, delimiter))
    except csv.Error as error:
        raise Unreadable(f"it is not delimited text: {error}") from None
    return grid


def read(data: bytes) -> Json:
    """Return the `spreadsheet/3` reading of delimited text."""
    text = decode_utf8(data)
    if declaration := DECLARED_DELIMITER.match(text):
        delimiter = declaration[1]
        text = text[declaration.end() :]
    else:
        delimiter = detect_delimiter(text)
    grid = parse_grid(text, delimiter)
    has_delimiter = any(letters != "A" for cells in grid.cells.values() for letters in cells)
    sheets = [SheetParts(grid)]
    return build_workbook(sheets, {}, {}, EPOCH_1900, delimiter=has_delimiter and delimiter)
