"""The decision on which cells an attempt may fill beside those that the recording filled."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pytest_rea.decisions.arguments import parse_subset
from pytest_rea.decisions.discovery.workbooks.cell_patterns import list_areas
from pytest_rea.decisions.discovery.workbooks.workbook_edit import Json, SheetEdit, WorkbookEdit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option, Parameter, Part
from pytest_rea.readings.office.spreadsheet.areas import Area, column_letters, column_number
from pytest_rea.readings.office.spreadsheet.formulas.syntax import quoted

MIN_TOTALLED_ROW_COUNT = 2
HELPER_COLUMN_COUNT = 3
MAX_LABELLED_AREA_COUNT = 4


class Extra(NamedTuple):
    """Cells that are empty in the end, and that an option lets an attempt fill."""

    # `total-row`, `label` or `helper-columns`.
    name: str
    address: str
    patterns: list[str]
    # They bound what the cells may hold.
    checks: list[Json]


def build_bound(workbook: WorkbookEdit, name: str, pattern: str, forbidden: str) -> Json:
    """Return a check that no cell in `pattern` matches the selector `forbidden`."""
    return workbook.edit.build_check(name, "count", scope=[pattern], matching=forbidden, equals=0)


def is_empty(sheet: SheetEdit, row: int, column: int) -> bool:
    return row > 0 and column > 0 and row not in sheet.rows_by_column.get(column_letters(column), ())


def find_total_row(workbook: WorkbookEdit, sheet: SheetEdit, areas: list[Area]) -> Iterator[Extra]:
    """Yield a row below the sheet's content, directly or after an empty one, if a new column of numbers ends there."""
    last_row = sheet.new["rows"][-1]["row"]
    columns = [column for area in areas if area.bottom == last_row and area.top < last_row for column in area.columns]
    pattern = f"{sheet.pattern}/rows/[row>{last_row}][row<={last_row + 2}]"
    checks = []
    for letters in map(column_letters, columns):
        values = [cell.get("value") for cell in sheet.rows_by_column[letters].values()]
        numbers = [value for value in values if type(value) is int or type(value) is float]
        if len(numbers) >= MIN_TOTALLED_ROW_COUNT:
            forbidden = f"[value>-1e300][live!=true][value!#={sum(numbers):.12g}]"
            checks.append(build_bound(workbook, f"total of {letters}", f"{pattern}/cells/{letters}", forbidden))
    if checks and not any(row["row"] > last_row for row in sheet.old.get("rows", ())):
        checks.append(workbook.edit.build_check("one total row", "count", scope=[pattern], at_most=1))
        yield Extra("total-row", f"{quoted(sheet.name)} row {last_row + 1} or {last_row + 2}", [pattern], checks)


def find_labels(workbook: WorkbookEdit, sheet: SheetEdit, areas: list[Area]) -> Iterator[Extra]:
    """Yield the empty cell above each new column that has no header, and the one left of each new row."""
    for area in areas if len(areas) <= MAX_LABELLED_AREA_COUNT else ():
        first_cell = sheet.rows_by_column[column_letters(area.left)][area.top]
        if type(first_cell.get("value")) is str and "formula" not in first_cell:
            continue
        positions = [(area.top - 1, column) for column in area.columns[:MAX_LABELLED_AREA_COUNT]]
        positions += [(area.top, area.left - 1)] * (area.top == area.bottom and area.left > 1)
        listed_rows = {row["row"] for row in sheet.new["rows"]}
        for row, column in positions:
            if is_empty(sheet, row, column):
                row_pattern, address = f"{sheet.pattern}/rows/[row#={row}]", f"{column_letters(column)}{row}"
                pattern = f"{row_pattern}/cells/{column_letters(column)}"
                checks = [build_bound(workbook, f"label in {address}", pattern, "[value>-1e300]")]
                if row not in listed_rows:
                    # A row is listed only if it has content, so the whole row is exempt.
                    pattern, scope = row_pattern, [f"{row_pattern}/cells/*"]
                    checks.append(workbook.edit.build_check(f"row {row}", "count", scope=scope, at_most=len(positions)))
                yield Extra("label", f"{quoted(sheet.name)}!{address}", [pattern], checks)


def find_helper_columns(sheet: SheetEdit) -> Iterator[Extra]:
    """Yield the columns directly to the right of the sheet's content."""
    first_column = max(map(column_number, sheet.rows_by_column)) + 1
    columns = [column_letters(first_column + offset) for offset in range(HELPER_COLUMN_COUNT)]
    patterns = [f"{sheet.pattern}/rows/*/cells/{letters}" for letters in columns]
    if not any(letters in row["cells"] for row in sheet.old.get("rows", ()) for letters in columns):
        yield Extra("helper-columns", f"{quoted(sheet.name)}!{columns[0]}:{columns[-1]}", patterns, [])


@dataclass
class ExtraOptions:
    extras: list[Extra]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(extra.name for extra in self.extras))

    def build_allow_option(self, argument: str) -> Option:
        names = parse_subset(argument, self.names)
        extras = [extra for extra in self.extras if extra.name in names]
        return Option(
            f"allow:{','.join(names)}",
            f"An attempt may also add: {', '.join(names)}.",
            [Exemption("value", pattern) for extra in extras for pattern in extra.patterns],
            checks=[check for extra in extras for check in extra.checks],
            parameter=Parameter(
                "EXTRA,EXTRA...", self.build_allow_option, [Part(name) for name in self.names], widens=True
            ),
        )


def discover_extra_cells(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield one decision on a total row, labels and helper columns, if the edit calculated something."""
    extras: list[Extra] = []
    for sheet in workbook.sheets if workbook.has_formats else ():
        cells = [cell for cell in sheet.written_cells if not sheet.get_replaced_cell(cell)]
        if any("formula" in cell.new or type(cell.new.get("value")) in (int, float) for cell in cells):
            areas = list_areas(cells)
            extras += [*find_total_row(workbook, sheet, areas), *find_labels(workbook, sheet, areas)]
            extras += find_helper_columns(sheet)
    if not extras:
        return
    builder = ExtraOptions(extras)
    texts = [f"{name} in {', '.join(each.address for each in extras if each.name == name)}" for name in builder.names]
    yield Decision(
        id=workbook.edit.build_id("other cells", "extras"),
        kind="extras",
        file=workbook.versions.file,
        question=f"Does the request permit additions that the recording lacks: {'; '.join(texts)}?",
        options=[
            Option("none", "Every cell that is empty in the recording must stay empty."),
            builder.build_allow_option(",".join(builder.names)),
        ],
    )
