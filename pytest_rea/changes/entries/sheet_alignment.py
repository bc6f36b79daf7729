"""Finds the moved columns and the reordered rows of a workbook, which would otherwise read as changes to every cell."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

from pytest_rea.changes.entries.entry import DiffEntry
from pytest_rea.changes.entries.sort_keys import describe_sort
from pytest_rea.changes.location_names import LABEL_LENGTH
from pytest_rea.changes.value_summaries import escape_text, join_within, summarize_cell, summarize_value
from pytest_rea.grading.query.addresses import column_number

type Sheet = Mapping[str, Any]
type Row = Mapping[str, Any]

HEADER_SEARCH_ROW_COUNT = 10
# The share of their values that two columns have in common if they are one column.
MIN_COLUMN_OVERLAP = 0.6
LIST_LENGTH = 200


def find_header_row(sheet: Sheet) -> Row | None:
    """Return the first row of `sheet` that has only text, and more than half as many cells as the rows below."""
    rows = sheet["rows"][:HEADER_SEARCH_ROW_COUNT]
    max_cell_count = max((len(row.get("cells", ())) for row in rows), default=0)
    for row in rows:
        values = [cell["value"] for cell in row.get("cells", {}).values() if "value" in cell]
        if 2 * len(values) > max_cell_count:
            return row if 2 * sum(isinstance(value, str) for value in values) > len(values) or row is rows[0] else None
    return None


def name_column(column: str, header_row: Row | None) -> str:
    """Return the letters of `column`, with its header if it has one."""
    header = header_row["cells"].get(column, {}).get("value") if header_row else None
    return f"{column} ({summarize_value(header, LABEL_LENGTH)})" if isinstance(header, str) else column


def list_column_values(sheet: Sheet) -> dict[str, list[Any]]:
    columns: defaultdict[str, list[Any]] = defaultdict(list)
    for row in sheet["rows"]:
        for column, cell in row.get("cells", {}).items():
            if "value" in cell:
                columns[column].append(cell["value"])
    return dict(sorted(columns.items(), key=lambda item: column_number(item[0])))


def is_same_column(old_values: list[Any], new_values: list[Any]) -> bool:
    """Return whether two columns have the same header and mostly the same values, or differ only in the header."""
    if old_values[0] != new_values[0]:
        return len(old_values) > 2 and old_values[1:] == new_values[1:]
    shared_count = (Counter(old_values) & Counter(new_values)).total()
    return shared_count >= max(2, MIN_COLUMN_OVERLAP * min(len(old_values), len(new_values)))


def map_columns(old: Sheet, new: Sheet) -> dict[str, str | None]:
    """Return the new letters of each column of `old` that moved, and None for each that was deleted among them."""
    old_columns, new_columns = list_column_values(old), list_column_values(new)
    displaced = [
        column
        for column, values in old_columns.items()
        if column not in new_columns or values[0] != new_columns[column][0]
    ]
    free_columns = [column for column in new_columns if column in displaced or column not in old_columns]
    mapping: dict[str, str | None] = {}
    for column in displaced:
        candidates = sorted(free_columns, key=lambda other: new_columns[other][0] != old_columns[column][0])
        target = next((other for other in candidates if is_same_column(old_columns[column], new_columns[other])), None)
        if target:
            mapping[column] = target
            free_columns.remove(target)
    targets = set(mapping.values())
    for column in displaced:
        if column not in mapping and (column in targets or (column not in new_columns and old_columns[column][2:])):
            mapping[column] = None
    return {column: target for column, target in mapping.items() if target != column}


def rename_columns(by_column: Mapping[str, Any], mapping: Mapping[str, str | None]) -> dict[str, Any]:
    kept = {column: value for column, value in by_column.items() if column not in mapping}
    return kept | {target: by_column[column] for column, target in mapping.items() if target and column in by_column}


def describe_column_moves(old: Sheet, name: str, mapping: Mapping[str, str | None]) -> Iterator[DiffEntry]:
    header_row = find_header_row(old)
    removed = [name_column(column, header_row) for column, target in mapping.items() if target is None]
    moved = [f"{name_column(column, header_row)} → {target}" for column, target in mapping.items() if target]
    for verb, columns in (("removed", removed), ("moved", moved)):
        if columns:
            noun = "column" if len(columns) == 1 else "columns"
            yield DiffEntry(f"sheet {name}", f"{verb} {noun} {join_within(columns, len(columns), LIST_LENGTH)}")


def map_rows(old: Sheet, new: Sheet) -> list[int] | None:
    """Return the index in `old` of each row of `new`, if the two have the same typed values in some order."""
    if len(old["rows"]) != len(new["rows"]):
        return None
    columns = {column for row in old["rows"] for column, cell in row.get("cells", {}).items() if "formula" not in cell}

    def get_key(row: Row) -> Hashable:
        cells = row.get("cells", {}).items()
        return frozenset((key, cell.get("value")) for key, cell in cells if key in columns and "formula" not in cell)

    indexes: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index in reversed(range(len(old["rows"]))):
        indexes[get_key(old["rows"][index])].append(index)
    old_indexes = []
    for row in new["rows"]:
        if not (candidates := indexes[get_key(row)]):
            return None
        old_indexes.append(candidates.pop())
    return old_indexes


def list_moved_indexes(old_indexes: list[int]) -> list[int]:
    return [index for index, old_index in enumerate(old_indexes) if index != old_index]


def build_row_columns(rows: Sequence[Row], header_row: Row | None) -> dict[str, list[Any]]:
    """Return the values of each column in `rows`, by the column's name."""
    letters = sorted({column for row in rows[:LIST_LENGTH] for column in row.get("cells", ())}, key=column_number)
    return {
        f"column {name_column(column, header_row)}": [row.get("cells", {}).get(column, {}).get("value") for row in rows]
        for column in letters
    }


def describe_row_order(sheet: Sheet, first: int, last: int, old_indexes: list[int] | None = None) -> DiffEntry:
    """Return the entry for the rows of `sheet` that were reordered from index `first` to index `last`."""
    header_row = find_header_row(sheet)
    top = min(first, sheet["rows"].index(header_row) + 1) if header_row else first
    # A sort may leave its first and last rows where they were.
    for start, stop in dict.fromkeys([(top, len(sheet["rows"])), (first, last + 1)]):
        rows = sheet["rows"][start:stop]
        where = f"{escape_text(sheet['name'])} rows {rows[0]['row']}-{rows[-1]['row']}"
        if sort := describe_sort(build_row_columns(rows, header_row), old_indexes and old_indexes[start:stop]):
            return DiffEntry(where, f"reordered, now {sort}")
    labels = (row.get("label") or next(iter(row.get("cells", {}).values()), "") for row in rows)
    order = join_within((summarize_cell(label, LABEL_LENGTH) for label in labels), len(rows), LIST_LENGTH)
    return DiffEntry(where, f"reordered by no column, now {order}")


def align_sheet(old: Sheet, new: Sheet) -> tuple[Sheet, list[DiffEntry]]:
    """Return `old` with its columns and rows where `new` has them, and the entries for those moves."""
    entries: list[DiffEntry] = []
    if old["rows"] == new["rows"]:
        return old, entries
    old_indexes = map_rows(old, new)
    if old_indexes is None and (mapping := map_columns(old, new)):
        entries += describe_column_moves(old, escape_text(new["name"]), mapping)
        rows = [{**row, "cells": rename_columns(row.get("cells", {}), mapping)} for row in old["rows"]]
        old = {**old, "rows": rows, "columns": rename_columns(old.get("columns", {}), mapping)}
        old_indexes = map_rows(old, new)
    if old_indexes and (moved := list_moved_indexes(old_indexes)):
        entries.append(describe_row_order(new, moved[0], moved[-1], old_indexes))
        rows = [{**old["rows"][index], "row": row["row"]} for index, row in zip(old_indexes, new["rows"], strict=True)]
        old = {**old, "rows": rows}
    return old, entries


def align_workbook(old_view: Mapping[str, Any], new_view: Mapping[str, Any]) -> tuple[Any, list[DiffEntry]]:
    """Apply `align_sheet` to each sheet of `old_view` that `new_view` has under the same name, or renamed in place."""
    new_sheets = {sheet["name"]: sheet for sheet in new_view["sheets"]}
    old_names = {sheet["name"] for sheet in old_view["sheets"]}
    if len(old_names) == len(new_sheets):
        pairs = zip(old_view["sheets"], new_view["sheets"], strict=True)
        new_sheets = {old["name"]: new for old, new in pairs if new["name"] not in old_names} | new_sheets
    sheets, entries = [], []
    for sheet in old_view["sheets"]:
        aligned, sheet_entries = align_sheet(sheet, new_sheets.get(sheet["name"], sheet))
        sheets.append(aligned)
        entries += sheet_entries
    return {**old_view, "sheets": sheets}, entries
