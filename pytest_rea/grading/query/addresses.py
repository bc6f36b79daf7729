"""Cells by address, as in `Orders!F2:F241`, in a reading whose traits say `has_cells`."""

import re
from typing import NamedTuple

# An address, or a selector for the first cell of a table, and then any pointer from there.
ADDRESS = re.compile(
    r"(?:(?P<sheet>'(?:[^']|'')+'|\[[^/]+?\]|[^/!'][^/!]*)!)?"
    r"(?:(?P<corner>\[[^/]+\])"
    r"|(?P<column>[A-Z]{1,3})(?P<row>[1-9][0-9]{0,6})"
    r"|(?P<left>[A-Z]{1,3})(?P<top>[1-9][0-9]{0,6})?:(?P<right>[A-Z]{1,3})(?P<bottom>[1-9][0-9]{0,6})?"
    r"|(?P<first>[1-9][0-9]{0,6}):(?P<last>[1-9][0-9]{0,6}))"
    r"(?P<rest>/[\s\S]*)?"
)
# The wildcard for the columns from one to another. No author can type its first character.
COLUMN_SPAN = re.compile(r"\0([A-Z]+)\*([A-Z]+)")
ANY_SHEET = "*"


def column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def column_letters(number: int) -> str:
    return column_letters((number - 1) // 26) + chr(ord("A") + (number - 1) % 26) if number else ""


class Address(NamedTuple):
    # None for the first sheet.
    sheet: str | None
    # None for whole rows.
    columns: tuple[str, str] | None
    top: int
    # None for a range that goes on to the last row.
    bottom: int | None
    # The pointer that follows.
    rest: str
    is_one_cell: bool = False
    # The selector that finds a table's first cell, in place of columns and rows.
    corner: str | None = None
    # Whether `sheet` is a selector, as in `[**=Total]!A1`, rather than a name.
    has_sheet_selector: bool = False

    @property
    def sheet_segments(self) -> list[str]:
        if self.sheet is None:
            return ["sheets", "0"]
        if self.has_sheet_selector:
            return ["sheets", self.sheet.replace("~1", "/").replace("~0", "~")]
        return ["sheets", ANY_SHEET if self.sheet == ANY_SHEET else f"[name={self.sheet}]"]

    @property
    def row_segments(self) -> list[str]:
        rows = f"[row>={self.top}]" if self.bottom is None else f"[row>={self.top}][row<={self.bottom}]"
        return [*self.sheet_segments, "rows", f"[row#={self.top}]" if self.top == self.bottom else rows]

    @property
    def segments(self) -> list[str]:
        """The pattern for its cells, or for its rows where it has no columns."""
        if self.columns is None:
            return self.row_segments
        left, right = self.columns
        return [*self.row_segments, "cells", left if left == right else f"\0{left}*{right}"]

    @property
    def column_numbers(self) -> range:
        left, right = map(column_number, self.columns) if self.columns else (1, 0)
        return range(left, right + 1)

    @property
    def is_backwards(self) -> bool:
        return (self.bottom or self.top) < self.top or bool(self.columns and not self.column_numbers)


def parse_address(pointer: str) -> Address | None:
    match = None if pointer.startswith("/") else ADDRESS.fullmatch(pointer)
    if match is None or (match["corner"] and not match["sheet"]):
        return None
    sheet = match["sheet"] or ""
    # Spreadsheet programs allow no bracket in a sheet's name.
    return build_address(match)._replace(has_sheet_selector=sheet.startswith("[") and sheet.endswith("]"))


def build_address(match: re.Match[str]) -> Address:
    sheet, rest = match["sheet"], match["rest"] or ""
    if sheet and sheet.startswith("'"):
        sheet = sheet[1:-1].replace("''", "'")
    if match["corner"]:
        return Address(sheet, None, 1, None, rest, corner=match["corner"])
    if column := match["column"]:
        return Address(sheet, (column, column), int(match["row"]), int(match["row"]), rest, is_one_cell=True)
    columns = (match["left"], match["right"]) if match["left"] else None
    bottom = match["bottom"] or match["last"]
    return Address(sheet, columns, int(match["top"] or match["first"] or 1), int(bottom) if bottom else None, rest)


def is_in_span(segment: str, key: str) -> bool:
    span = COLUMN_SPAN.fullmatch(segment)
    return span is not None and (len(span[1]), span[1]) <= (len(key), key) <= (len(span[2]), span[2])
