"""Moves the references to the bottom of a sheet, for a seed whose table has another number of rows."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

# A cell, a range of cells or a range of rows, with any sheet. A string in a formula is matched so that it is skipped.
REFERENCE = re.compile(
    r'"[^"]*"|(?<![\w.])(?:(?P<sheet>\'(?:[^\']|\'\')+\'|[\w.]+)!)?'
    r"(?P<cells>\$?[A-Z]{1,3}\$?[0-9]+(?::\$?[A-Z]{1,3}\$?[0-9]+)?|[0-9]+:[0-9]+)(?![\w(])"
)
# Rows up to this one hold headings and the first record, and never move.
MAX_TOP_ROW = 2


class RowShift(NamedTuple):
    """The number of a sheet's last row in the recording's seed, and in the variant's."""

    recorded_last_row: int
    last_row: int

    def shift_row(self, row: int) -> int:
        """Return the variant's row for `row`. The lower half of the table, and the rows just below it, move."""
        is_near_bottom = max(self.recorded_last_row / 2, MAX_TOP_ROW) < row <= self.recorded_last_row + 10
        return max(row + self.last_row - self.recorded_last_row, 1) if is_near_bottom else row


# By sheet name, in the workbook's order.
type RowShifts = Mapping[str, RowShift]


def list_last_rows(workbook: Any) -> dict[str, int]:
    return {sheet["name"]: sheet["rows"][-1]["row"] if sheet.get("rows") else 0 for sheet in workbook["sheets"]}


def compute_row_shifts(recorded_workbook: Any, workbook: Any) -> RowShifts:
    last_rows = list_last_rows(workbook)
    return {name: RowShift(row, last_rows.get(name, row)) for name, row in list_last_rows(recorded_workbook).items()}


def shift_references(text: str, shifts: RowShifts, default_sheet: str | None) -> str:
    """Return `text` with the rows of its references shifted. One without a sheet is on `default_sheet`."""

    def shift_reference(match: re.Match[str]) -> str:
        name = match["sheet"].strip("'").replace("''", "'") if match["sheet"] else default_sheet
        if not match["cells"] or name is None or name not in shifts:
            return match[0]
        cells = re.sub("[0-9]+", lambda row: str(shifts[name].shift_row(int(row[0]))), match["cells"])
        return match[0].removesuffix(match["cells"]) + cells

    return REFERENCE.sub(shift_reference, text)
