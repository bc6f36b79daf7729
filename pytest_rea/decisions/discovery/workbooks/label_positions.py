"""The decision on the column of a new label that has empty cells between it and its value."""

from collections import defaultdict
from collections.abc import Iterator

from pytest_rea.decisions.discovery.workbooks.workbook_edit import EditedCell, SheetEdit, WorkbookEdit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.values import is_number
from pytest_rea.readings.office.spreadsheet.areas import column_letters, column_number

MAX_LABELLED_ROW_COUNT, MAX_LABEL_COLUMN_COUNT = 4, 12
TEXT_CELL = "[value*=][value!=][formula!*=]"
NUMBER_CELL = "[value>-1e300]"


def is_label(cell: EditedCell) -> bool:
    return type(cell.new.get("value")) is str and "formula" not in cell.new


def list_labels(sheet: SheetEdit) -> Iterator[tuple[EditedCell, list[str]]]:
    """Yield the label of each new row that has one label and then only values, with the columns left of the values."""
    cells_by_row: defaultdict[int, list[EditedCell]] = defaultdict(list)
    for cell in sheet.written_cells:
        if not cell.old_row:
            cells_by_row[cell.row].append(cell)
    for cells in cells_by_row.values() if len(cells_by_row) <= MAX_LABELLED_ROW_COUNT else ():
        label, *values = sorted(cells, key=lambda cell: column_number(cell.column))
        if values and is_label(label) and not any(map(is_label, values)):
            columns = list(map(column_letters, range(1, column_number(values[0].column))))
            if 1 < len(columns) <= MAX_LABEL_COLUMN_COUNT:
                yield label, columns


def build_left_option(workbook: WorkbookEdit, sheet: SheetEdit, labels: list[tuple[EditedCell, list[str]]]) -> Option:
    edit = workbook.edit
    exemptions, checks, replaced_patterns = [], [], {}
    row_indexes = {row["row"]: index for index, row in enumerate(sheet.new["rows"])}
    for label, columns in labels:
        cells = f"{sheet.pattern}/rows/[row#={label.row}]/cells"
        scope = [f"{cells}/{column}" for column in columns]
        recorded_pattern = f"{cells}/{label.column}/value"
        exemptions.append(Exemption("value", recorded_pattern))
        exemptions += [Exemption("value", f"{cells}/{column}") for column in columns if column != label.column]
        row = sheet.location.at("rows", row_indexes[label.row], "cells")
        leaf = row.at(label.column, "value")
        values = dict.fromkeys(cell.get("value") for cell in row.value.values())
        exclusions = "".join(f"[value!#={value}]" for value in values if is_number(value))
        replaced_patterns[recorded_pattern] = f"{cells}/[*]{TEXT_CELL}{exclusions}/value"
        # If the wording is free, the checks of that decision apply instead.
        matching = f"[value={leaf.value}]" if edit.selectors.is_steady(leaf) else TEXT_CELL
        checks += [
            edit.build_check(f"label in row {label.row}", "count", scope=scope, matching=matching, equals=1),
            edit.build_check(f"one label in row {label.row}", "count", scope=scope, matching="[value*=]", equals=1),
            edit.build_check(f"no number in row {label.row}", "count", scope=scope, matching=NUMBER_CELL, equals=0),
        ]
    description = "Each label may be in any one cell of its row that is left of the values."
    return Option("left-of-values", description, exemptions, checks=checks, replaced_patterns=replaced_patterns)


def discover_label_positions(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield a decision for each sheet with a few new rows whose label could be in another column."""
    for sheet in workbook.sheets if workbook.has_formats else ():
        if sheet.old and (labels := list(list_labels(sheet))):
            addresses = ", ".join(f"{label.column}{label.row}" for label, _ in labels)
            yield Decision(
                id=workbook.edit.build_id(sheet.name, "label column"),
                kind="position",
                file=workbook.versions.file,
                question=f"Does the request determine the column of the label in {addresses} of {sheet.name}?",
                options=[
                    Option("exact", "Each label must be in the recorded cell."),
                    build_left_option(workbook, sheet, labels),
                ],
            )
