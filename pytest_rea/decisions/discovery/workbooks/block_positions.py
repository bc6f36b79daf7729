"""The decision on whether a small block of new cells may be elsewhere on its sheet."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from pytest_rea.decisions.discovery.workbooks.cell_patterns import describe_cells
from pytest_rea.decisions.discovery.workbooks.precision import DEFAULT_DECIMALS, HALF_UNIT, parse_decimal_count
from pytest_rea.decisions.discovery.workbooks.workbook_edit import Json, SheetEdit, WorkbookEdit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option, Parameter
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.readings.office.spreadsheet.areas import Area, column_letters, column_number

MAX_BLOCK_CELL_COUNT = 200
# A block may be this many columns further right than the seed's content and its own width require.
SPARE_COLUMN_COUNT = 4
RELATIVE_TOLERANCE = 1e-9
MAX_TABLE_ROW_COUNT = 20
# A label that needs no escaping in a selector.
PLAIN_LABEL = re.compile(r"[^/~!\[\]{}]+")


def find_block(sheet: SheetEdit) -> Area | None:
    """Return the bounds of the written cells of `sheet`, if they are all new and no other cell is among them."""
    cells = sheet.written_cells
    if not 0 < len(cells) <= MAX_BLOCK_CELL_COUNT or sheet.has_moved_rows or any(cell.old for cell in cells):
        return None
    rows, columns = [cell.row for cell in cells], [column_number(cell.column) for cell in cells]
    block = Area(min(rows), min(columns), max(rows), max(columns))
    inner_count = sum(row in block.rows for column in block.columns for row in get_column(sheet, column))
    return block if inner_count == len(cells) else None


def get_column(sheet: SheetEdit, column: int) -> dict[int, Json]:
    return sheet.rows_by_column.get(column_letters(column), {})


def list_free_patterns(sheet: SheetEdit, block: Area) -> tuple[list[str], list[str]] | None:
    """Return patterns for the rows below the seed's content and for the cells right of it, if `block` is apart."""
    old_rows = sheet.old.get("rows", [])
    if not old_rows:
        return [f"{sheet.pattern}/rows/*"], []
    last_row = old_rows[-1]["row"]
    last_column = max(column_number(letters) for row in old_rows for letters in row["cells"])
    # A column that adjoins the content belongs to its rows, and a row that adjoins it belongs to its columns.
    if block.top <= last_row + 1 and block.left <= last_column + 1:
        return None
    columns = range(last_column + 1, max(block.right, last_column + len(block.columns)) + SPARE_COLUMN_COUNT + 1)
    cell_patterns = [f"{sheet.pattern}/rows/[row<={last_row}]/cells/{column_letters(each)}" for each in columns]
    return [f"{sheet.pattern}/rows/[row>{last_row}]"], cell_patterns


def list_block_values(sheet: SheetEdit, block: Area) -> list[list[Any]]:
    return [[get_column(sheet, column).get(row, {}).get("value") for column in block.columns] for row in block.rows]


def is_labelled_table(values: list[list[Any]]) -> bool:
    """Return whether `values` are two header texts, and rows that each have a unique label and a number."""
    header, *rows = values
    if len(header) != 2 or not 2 <= len(rows) <= MAX_TABLE_ROW_COUNT or not all(type(text) is str for text in header):
        return False
    if not all(type(number) in (int, float) for _, number in rows):
        return False
    counts = Counter(value for row in values for value in row)
    return all(type(row[0]) is str and counts[row[0]] == 1 and PLAIN_LABEL.fullmatch(row[0]) for row in rows)


def build_table_option(
    workbook: WorkbookEdit, sheet: SheetEdit, rows: list[list[Any]], base: Option, argument: str
) -> Option:
    """Return `base` with a check for each of `rows`, which finds it by its label. `argument` is a decimal count."""
    decimal_count = parse_decimal_count(argument)
    tolerance = float(f"{HALF_UNIT}e-{decimal_count}")
    checks = list(base.checks)
    for label, number in rows:
        matching = f"[>cells/*/value={label}][>cells/*/value near {number} within {tolerance}]"
        fields = {"scope": [f"{sheet.pattern}/rows/*"], "matching": matching, "equals": 1}
        checks.append(workbook.edit.build_check(f"row {label}", "count", **fields))
    description = (
        f"As anywhere, with any header texts and any row order. Numbers must agree to {decimal_count} decimals, "
        "so set DECIMALS to what the request needs."
    )
    parameter = Parameter("DECIMALS", partial(build_table_option, workbook, sheet, rows, base))
    return replace(base, id=f"{base.id}:{decimal_count}", description=description, checks=checks, parameter=parameter)


def build_value_check(workbook: WorkbookEdit, sheet: SheetEdit, block: Area, scope: list[str]) -> Json | None:
    """Return a check that finds the values of `block` wherever they are, or None if nothing identifies it."""
    values = list_block_values(sheet, block)
    first_value, build_check = values[0][0], workbook.edit.build_check
    if len(sheet.written_cells) == 1:
        matching = f"[value={first_value}]" if isinstance(first_value, str) else f"[value#={first_value}]"
        return build_check("new value", "count", scope=scope, matching=matching, equals=1)
    if not isinstance(first_value, str) or "/" in first_value:
        return None
    pointer = f"{parse_pointer(sheet.pattern)[1]}![value={first_value}]"
    return build_check(
        first_value, "value_equals", pointer=pointer, value=values, relative_tolerance=RELATIVE_TOLERANCE
    )


def discover_block_positions(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield a decision if the edit's only new cells are one block that stands apart from the other content."""
    sheets = [sheet for sheet in workbook.sheets if sheet.content_cells]
    if len(sheets) != 1 or not workbook.versions.before or not workbook.has_formats:
        return
    sheet, edit = sheets[0], workbook.edit
    block = find_block(sheet)
    patterns = list_free_patterns(sheet, block) if block else None
    if not block or not patterns or sheet.list_new_members("objects"):
        return
    row_patterns, cell_patterns = patterns
    scope = [*(f"{pattern}/cells/*" for pattern in row_patterns), *cell_patterns]
    value_check = build_value_check(workbook, sheet, block, scope)
    if value_check is None or not evaluate(value_check, edit.case.end, edit.case.baseline()).passed:
        return
    exemptions = [Exemption("value", pattern) for pattern in (*row_patterns, *cell_patterns)]
    checks = [value_check, edit.build_check("no other cells", "count", scope=scope, equals=len(sheet.written_cells))]
    where = "in any empty area below or right of the data" if sheet.old else "anywhere on the new sheet"
    description = f"The same block may be {where}, in any legible format"
    limits = "Other texts, row order, rounding or extra cells fail, whatever the other answers are."
    options = [Option("exact", "The values must be in the recorded cells.")]
    if live_count := sum("live" in cell.new for cell in sheet.written_cells):
        live_check = edit.build_check("formulas", "count", scope=scope, matching="[live=true]", at_least=live_count)
        with_formulas = f"{description}. Its formulas must read cells, but are not run on other inputs."
        options.append(Option("anywhere-with-formulas", with_formulas, exemptions, checks=[*checks, live_check]))
    options.append(Option("anywhere", f"{description}, typed or calculated. {limits}", exemptions, checks=checks))
    values = list_block_values(sheet, block)
    if not sheet.old and is_labelled_table(values):
        base = Option("any-table", "", exemptions, checks=checks[1:])
        options.append(build_table_option(workbook, sheet, values[1:], base, str(DEFAULT_DECIMALS)))
    address = describe_cells(sheet, sheet.written_cells)
    yield Decision(
        id=edit.build_id(sheet.name, "new cells", "position"),
        kind="position",
        file=workbook.versions.file,
        question=f"Does the request determine where the new cells are? The recording has them in {address}.",
        options=options,
    )
