"""A reading reduced to what a variant must share with its recording: no noise, results or row numbers."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from pytest_rea.changes.locations import ENTRY_KEYS
from pytest_rea.grading.documents import Document
from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.values import is_element, to_plain
from pytest_rea.readings.state import FileEntry, FileViews
from pytest_rea.variants.substitution.row_numbers import RowShifts, shift_references
from pytest_rea.views.files import MemoryFiles

# Replaces a row's number, so that a row equals itself after an insertion above it.
GAP_KEY = "empty_rows_above"
RESULT_KEY = "result"
# The row part of an R1C1 reference. A cell's `inputs` has the rows, in a form that suits any length of table.
ROW_REFERENCE = re.compile(r'("[^"]*")|(?<![\w.])R(?:\[-?[0-9]+\]|[0-9]+)(?=C)')
# The keys under which a reading has formatting, and no content.
STYLE_KEYS = ("format", "look", "default_format", "columns", "place", "print", "page")
STRUCTURE_KEYS = (GAP_KEY, RESULT_KEY, "inputs", "line_count", "entry_count", "file_format")
COUNT_KEYS = ("line_count", "entry_count")
# The keys of a cell, a row or a sheet under which no text is a reference to cells.
LITERAL_KEYS = ("value", "name", "title", "comment", "phrases", "relative")


def get_content(entry: FileEntry) -> Any:
    """Return the best reading or the stored view of `entry` as plain data, or None if it has neither."""
    return to_plain((entry.readings[entry.best_reading] if entry.best_reading else entry)["view"])


def read_content(path: str, data: bytes) -> Any:
    return get_content(FileViews(MemoryFiles({path: data}))[path])


def remove_matches(view: Any, patterns: Iterable[str]) -> None:
    trails = {trail for pattern in patterns for trail, _ in locate(view, parse_pointer(pattern), {}) if trail}
    # Deeper values and later members come first, so that each remaining trail stays valid.
    for trail in sorted(trails, key=lambda each: (len(each), each[-1] if isinstance(each[-1], int) else 0))[::-1]:
        container = view
        for key in trail[:-1]:
            container = container[key]
        del container[trail[-1]]


def clear_counts(view: Any) -> None:
    """Blank what a stored view derives from its content: its counts, and the size and digest of an entry."""
    if not isinstance(view, dict) or "truncated" not in view:
        return
    view.update((key, 0) for key in COUNT_KEYS if key in view)
    for entry in view.get("entries", ()):
        if set(entry) == ENTRY_KEYS and entry["view"] is not None:
            entry.update(size=0, sha256="")
            clear_counts(entry["view"])


def list_rows(workbook: Any) -> Iterator[Any]:
    return (row for sheet in workbook.get("sheets", ()) for row in sheet.get("rows", ()))


def normalize_formulas(workbook: Any) -> None:
    for cell in (cell for row in list_rows(workbook) for cell in row.get("cells", {}).values()):
        if "relative" in cell:
            cell["relative"] = ROW_REFERENCE.sub(lambda match: match[1] or "R", cell["relative"])
            if str(cell.get("value")).startswith(("#", "Err:")):
                cell[RESULT_KEY] = "an error"


def replace_row_numbers(workbook: Any) -> None:
    for sheet in workbook.get("sheets", ()):
        previous_number = 0
        for row in sheet.get("rows", ()):
            number = row.pop("row", previous_number + 1)
            row.pop(GAP_KEY, None)
            if number > previous_number + 1:
                row[GAP_KEY] = number - previous_number - 1
            previous_number = number


def list_row_numbers(rows: Iterable[Any]) -> Iterator[int]:
    """Yield the number of each of the normalized `rows`."""
    number = 0
    for row in rows:
        number += 1 + row.get(GAP_KEY, 0)
        yield number


def restore_row_numbers(workbook: Any) -> Any:
    """Return the normalized `workbook` with a number in each row, by which messages name its cells."""
    workbook = to_plain(workbook)
    for sheet in workbook.get("sheets", ()):
        rows = sheet.get("rows", [])
        for row, number in zip(rows, list(list_row_numbers(rows)), strict=True):
            row["row"] = number
    return workbook


def shift_value(value: Any, shifts: RowShifts, sheet_name: str | None) -> Any:
    """Return `value`, a part of a workbook, with the references of its formulas, rules and objects shifted."""
    if isinstance(value, str):
        return shift_references(value, shifts, sheet_name)
    if isinstance(value, list):
        return [shift_value(member, shifts, sheet_name) for member in value]
    if not isinstance(value, dict):
        return value
    if "rows" in value and "name" in value:
        sheet_name = value["name"]
    return {key: each if key in LITERAL_KEYS else shift_value(each, shifts, sheet_name) for key, each in value.items()}


def normalize_view(document: Document, ignored_patterns: Iterable[str]) -> Any:
    """Return a plain copy of the view of `document` without the values that `ignored_patterns` name."""
    view = to_plain(document.view)
    if document.traits.has_cells:
        normalize_formulas(view)
    remove_matches(view, ignored_patterns)
    if document.traits.has_cells:
        replace_row_numbers(view)
    clear_counts(view)
    return view


def list_leaves(value: Any, skipped_keys: Iterable[str] = STYLE_KEYS) -> Iterator[Any]:
    """Yield the texts and numbers in `value`, without tags and without those under `skipped_keys`."""
    skipped = {*skipped_keys, *STRUCTURE_KEYS}
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += reversed(value)
        elif is_element(value):
            pending += [value["children"], list(value["attributes"].values())]
        elif isinstance(value, dict):
            pending += [member for key, member in reversed(value.items()) if key not in skipped]
        elif value is not None and not isinstance(value, bool):
            yield value


def preview_leaves(member: Any) -> str:
    return preview(" | ".join(map(str, list_leaves(member))), 80)
