"""The widths of a worksheet's columns and the heights of its rows, in points."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from pytest_rea.readings.legibility.boxes import Box
from pytest_rea.readings.legibility.fonts import DIGIT_WIDTH, get_font_scale
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.office.spreadsheet.areas import area_of, position

DEFAULT_FONT_SIZE = 10
DEFAULT_ROW_HEIGHT = 15
# The reading omits an ordinary default width, so these are the narrowest and the widest that programs use.
# They are in characters for xlsx, and otherwise in points.
XLSX_DEFAULT_WIDTHS = (8, 12)
GNUMERIC_DEFAULT_WIDTHS = (48, 64)
ODS_DEFAULT_WIDTHS = (64, 64)
# In xlsx, one level of indent is about as wide as this many digits.
XLSX_INDENT_WIDTH = 1.3


class Run(NamedTuple):
    """Adjacent columns or rows that have one size in points. It is 0 if they are hidden."""

    first: int
    length: int
    size: float


class Axis:
    """The columns or the rows of a sheet, numbered from 1. Those that are in none of `runs` have `default_size`."""

    def __init__(self, runs: Iterable[Run], default_size: float) -> None:
        self.runs = sorted(runs)
        self.default_size = default_size
        self.firsts = [run.first for run in self.runs]
        # For each run, how much the runs before it add to the length of as many default sizes.
        self.offsets = [0.0, *accumulate(run.length * (run.size - default_size) for run in self.runs)]

    def get_start(self, number: int) -> float:
        """Return the distance in points from the sheet's edge to the column or row `number`."""
        start = (number - 1) * self.default_size
        index = bisect_left(self.firsts, number) - 1
        if index < 0:
            return start
        run = self.runs[index]
        return start + self.offsets[index] + min(number - run.first, run.length) * (run.size - self.default_size)

    def measure_span(self, first: int, count: int = 1) -> float:
        return round(self.get_start(first + count) - self.get_start(first), 2)


def list_runs(settings_by_span: Iterable[tuple[range, Json]], size_key: str, unit: float) -> list[Run]:
    """Return a run for each span that is hidden or has a size under `size_key`. `unit` converts that to points."""
    runs = []
    for span, settings in settings_by_span:
        if settings.get("hidden"):
            runs.append(Run(span.start, len(span), 0))
        elif size_key in settings:
            runs.append(Run(span.start, len(span), settings[size_key] * unit))
    return runs


class SheetLayout:
    """The geometry of `sheet`, which is one of the sheets of `workbook`.

    Attributes:
        digit_width: The width in points of a digit in the workbook's default font.
        width_unit: The points in one unit of a column's `width`.
        indent_unit: The points in one unit of a cell's `indent`.
        narrowest_default_width: The least width in points that a column without a `width` may have.
    """

    def __init__(self, sheet: Json, workbook: Json) -> None:
        self.default_font: Json = {"size": DEFAULT_FONT_SIZE} | workbook.get("default_format", {})
        self.digit_width = DIGIT_WIDTH * self.default_font["size"] * get_font_scale(self.default_font.get("font"))
        is_xlsx = str(workbook.get("file_format")).startswith("xl")
        self.width_unit = self.digit_width if is_xlsx else 1
        self.indent_unit = self.digit_width * XLSX_INDENT_WIDTH if is_xlsx else 1
        narrowest, widest = XLSX_DEFAULT_WIDTHS if is_xlsx else ODS_DEFAULT_WIDTHS
        if workbook.get("file_format") == "gnumeric":
            narrowest, widest = GNUMERIC_DEFAULT_WIDTHS
        self.narrowest_default_width = narrowest * self.width_unit
        column_settings = sheet.get("columns", {}) | sheet.get("empty_columns", {})
        column_spans = [(area_of(letters).columns, settings) for letters, settings in column_settings.items()]
        default_width = sheet.get("default_width", widest) * self.width_unit
        self.columns = Axis(list_runs(column_spans, "width", self.width_unit), default_width)
        row_spans = [(area_of(numbers).rows, settings) for numbers, settings in sheet.get("empty_rows", {}).items()]
        for row in sheet["rows"]:
            if "height" in row or "hidden" in row:
                row_spans.append((range(row["row"], row["row"] + 1), row))
        self.rows = Axis(list_runs(row_spans, "height", 1), sheet.get("default_height", DEFAULT_ROW_HEIGHT))

    def get_cell_box(self, row: int, column: int) -> Box:
        columns, rows = self.columns, self.rows
        return Box(columns.get_start(column), rows.get_start(row), columns.measure_span(column), rows.measure_span(row))

    def get_object_box(self, anchor: Json) -> Box:
        """Return the box of an object whose `place` is `anchor`. Offsets within a cell are not known."""
        x, y = anchor.get("x", 0), anchor.get("y", 0)
        if anchor.get("from"):
            x, y, *_ = self.get_cell_box(*position(anchor["from"]))
        if "to" not in anchor or "width" in anchor:
            return Box(x, y, anchor.get("width", 0), anchor.get("height", 0))
        last = self.get_cell_box(*position(anchor["to"]))
        if anchor["to"] == anchor.get("from"):
            side = min(last.width, last.height)
            return Box(x, y, side, side)
        # The object ends somewhere in its last cell.
        right, bottom = last.centre
        return Box(x, y, max(right - x, 0), max(bottom - y, 0))
