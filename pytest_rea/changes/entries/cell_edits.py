"""Entries for the edited cells of one sheet. A filled column, or one format over a range, is one entry."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import Any, NamedTuple

from pytest_rea.changes.entries.entry import DiffEntry, EntryLimits
from pytest_rea.changes.entries.sheet_alignment import Sheet, find_header_row
from pytest_rea.changes.location_names import LABEL_LENGTH, PROPERTY_NAMES, CellAddress, format_cells
from pytest_rea.changes.value_summaries import (
    MIN_FIELD_LENGTH,
    escape_text,
    join_parts,
    join_within,
    summarize_cell,
    summarize_text_change,
    summarize_value,
    truncate_text,
)
from pytest_rea.grading.messages.previews import counted
from pytest_rea.grading.query.addresses import column_letters
from pytest_rea.grading.values import fingerprint

# The keys of a cell that are neither its content, nor its format, nor derived from those.
OTHER_CELL_KEYS = ("comment", "link", "merged", "phrases", "array", "spelling", "is_text")
# New cells in more columns than this are shown row by row.
MAX_COLUMNS_LISTED = 2
MAX_DISTINCT_EFFECTS = 6
EXAMPLES_LENGTH = 60
NO_CELL: Mapping[str, Any] = {}


class CellEdit(NamedTuple):
    row: int
    column: int
    # `NO_CELL` at the end that lacks the cell.
    old: Mapping[str, Any]
    new: Mapping[str, Any]

    @property
    def is_new(self) -> bool:
        return not has_content(self.old)


def has_content(cell: Mapping[str, Any]) -> bool:
    return "value" in cell or "formula" in cell


def describe_setting(name: str, old: Any, new: Any, length: int) -> str:
    """Return the change of a cell's property `name`, which is None where the cell lacks it."""
    name = PROPERTY_NAMES.get(name, name).replace("_", " ")
    if new is None:
        return f"no longer {name}" if old is True else f"{name} removed, was {summarize_value(old, length)}"
    if old is None:
        return name if new is True else f"{name} {summarize_value(new, length)}"
    return f"{name} {summarize_value(old, length)} → {summarize_value(new, length)}"


class CellEntries:
    """Builds the entries for cells of `sheet`, which is the later version."""

    def __init__(self, sheet: Sheet, limits: EntryLimits) -> None:
        self.name = sheet["name"]
        self.header_row = find_header_row(sheet)
        self.limits = limits
        self.cell_length = max(limits.value_length, MIN_FIELD_LENGTH)

    def name_cells(self, edits: Sequence[CellEdit]) -> str:
        """Return the ranges of `edits`, with the header if they are in one column below it."""
        where = format_cells(CellAddress(self.name, edit.column, edit.row) for edit in edits)
        column = edits[0].column
        if self.header_row and all(edit.column == column and edit.row > self.header_row["row"] for edit in edits):
            header = self.header_row["cells"].get(column_letters(column), NO_CELL).get("value")
            if isinstance(header, str):
                return f"{where} ({summarize_value(header, LABEL_LENGTH)})"
        return where

    def describe_content(self, edit: CellEdit) -> str:
        length = self.cell_length
        if edit.is_new:
            return summarize_cell(edit.new, length)
        if not has_content(edit.new):
            return f"cleared, was {summarize_cell(edit.old, length)}"
        old, new = edit.old.get("value"), edit.new.get("value")
        if isinstance(old, str) and isinstance(new, str) and edit.old.get("formula") == edit.new.get("formula") is None:
            return summarize_text_change(old, new, length)
        return f"{summarize_cell(edit.old, length)} → {summarize_cell(edit.new, length)}"

    def list_details(self, edits: Sequence[CellEdit]) -> list[str]:
        shown = islice(edits, self.limits.detail_count)
        return [f"{self.name_cells([edit])}: {'set to ' * edit.is_new}{self.describe_content(edit)}" for edit in shown]

    def build_fill(self, edits: Sequence[CellEdit]) -> DiffEntry:
        """Return the entry for cells that hold one formula, copied from the first."""
        first = edits[0]
        formula = escape_text(truncate_text(first.new["formula"], 2 * self.cell_length))
        results = (summarize_value(edit.new.get("value", ""), LABEL_LENGTH) for edit in edits)
        description = f"filled with {formula}, giving {join_within(results, len(edits), EXAMPLES_LENGTH)}"
        if not first.is_new:
            description += f"; the first was {summarize_cell(first.old, self.cell_length)}"
        details = self.list_details(edits) if self.limits.detail_count is None else []
        return DiffEntry(self.name_cells(edits), description, details, len(details))

    def build_list(self, edits: Sequence[CellEdit], prefix: str = "") -> DiffEntry:
        """Return the entry for cells with contents of their own, as a list of as many as fit."""
        contents = [self.describe_content(edit) for edit in islice(edits, self.limits.value_length)]
        if len(edits) == len(contents) and len(set(contents)) == 1:
            return DiffEntry(self.name_cells(edits), prefix + contents[0])
        listed = join_within(contents, len(edits), self.limits.value_length * 4 // 3, ", " if prefix else "; ")
        if prefix and self.limits.detail_count is not None:
            return DiffEntry(self.name_cells(edits), prefix + listed)
        return DiffEntry(self.name_cells(edits), prefix + listed, self.list_details(edits), len(edits), is_summary=True)

    def describe_row(self, edits: Iterable[CellEdit]) -> str:
        cells = (f"{column_letters(edit.column)} {summarize_cell(edit.new, self.cell_length)}" for edit in edits)
        return join_parts(cells, 2 * self.limits.value_length, " | ")

    def build_table(self, edits: Sequence[CellEdit]) -> DiffEntry:
        """Return the entry for new cells in several columns, with a detail for each row."""
        row_count = len({edit.row for edit in edits})
        if row_count == 1:
            return DiffEntry(self.name_cells(edits), f"set to {self.describe_row(edits)}")
        rows = islice(groupby(edits, key=lambda edit: edit.row), self.limits.detail_count)
        details = [f"row {row}: {self.describe_row(cells)}" for row, cells in rows]
        return DiffEntry(self.name_cells(edits), f"new cells in {counted(row_count, 'row')}", details, row_count)

    def list_content_entries(self, edits: Sequence[CellEdit]) -> Iterator[tuple[CellEdit, DiffEntry]]:
        """Yield each entry with its first cell. `edits` are in reading order, and each changes its cell's content."""
        fills: defaultdict[Hashable, list[CellEdit]] = defaultdict(list)
        for edit in edits:
            if "formula" in edit.new:
                fills[edit.new.get("relative"), edit.is_new].append(edit)
        filled = [group for group in fills.values() if len(group) > 1]
        yield from ((group[0], self.build_fill(group)) for group in filled)
        typed = (edit for edit in edits if "value" in edit.new and "formula" not in edit.new)
        pasted = [edit for edit in typed if edit.old.get("value") == edit.new["value"]]
        if len(pasted) > 1:
            first = summarize_cell(pasted[0].old, self.cell_length)
            description = f"formulas replaced by their results; the first was {first}"
            yield pasted[0], DiffEntry(self.name_cells(pasted), description)
            filled.append(pasted)
        filled_ids = {id(edit) for group in filled for edit in group}
        others = [edit for edit in edits if id(edit) not in filled_ids]
        new = [edit for edit in others if edit.is_new]
        header_number = self.header_row["row"] if self.header_row else None
        body = [edit for edit in new if edit.row != header_number]
        column_count = len({edit.column for edit in body})
        is_table = column_count > MAX_COLUMNS_LISTED or (column_count > 1 and len({edit.row for edit in body}) == 1)
        in_rows = new if is_table else [edit for edit in new if edit.row == header_number]
        if len(in_rows) > 1:
            yield in_rows[0], self.build_table(in_rows)
            shown_ids = set(map(id, in_rows))
            others = [edit for edit in others if id(edit) not in shown_ids]
        groups: defaultdict[Hashable, list[CellEdit]] = defaultdict(list)
        for edit in others:
            groups[edit.column if has_content(edit.new) else None, edit.is_new, edit.row == header_number].append(edit)
        for group in groups.values():
            yield group[0], self.build_list(group, "set to " if group[0].is_new else "")

    def list_property_entries(self, edits: Sequence[CellEdit]) -> Iterator[DiffEntry]:
        """Yield an entry for each set of cells whose formats, comments or links changed alike."""
        by_property: defaultdict[str, dict[Hashable, list[CellEdit]]] = defaultdict(lambda: defaultdict(list))
        descriptions: dict[Hashable, str] = {}
        for edit in edits:
            old_format, new_format = edit.old.get("format", NO_CELL), edit.new.get("format", NO_CELL)
            settings = [(key, edit.old.get(key), edit.new.get(key)) for key in OTHER_CELL_KEYS]
            if old_format != new_format:
                settings += [(key, old_format.get(key), new_format.get(key)) for key in {**old_format, **new_format}]
            for name, old, new in settings:
                if old != new:
                    key: Hashable = name, fingerprint(old), fingerprint(new)
                    by_property[name][key].append(edit)
                    if key not in descriptions:
                        descriptions[key] = describe_setting(name, old, new, self.limits.value_length)
                        if name == "number" and "text" in edit.new:
                            descriptions[key] += f" (shows {summarize_value(edit.new['text'], LABEL_LENGTH)})"
        by_cells: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
        for groups in by_property.values():
            if len(groups) <= MAX_DISTINCT_EFFECTS:
                for key, group in groups.items():
                    by_cells[tuple(map(id, group))].append(key)
                continue
            shown = islice(groups.items(), self.limits.detail_count)
            details = [f"{self.name_cells(group)}: {descriptions[key]}" for key, group in shown]
            examples = join_within(map(descriptions.__getitem__, groups), len(groups), self.limits.value_length, "; ")
            where = self.name_cells([edit for group in groups.values() for edit in group])
            yield DiffEntry(where, examples, details, len(groups), is_summary=True)
        cells_by_key = {key: group for groups in by_property.values() for key, group in groups.items()}
        for keys in by_cells.values():
            yield DiffEntry(self.name_cells(cells_by_key[keys[0]]), ", ".join(descriptions[key] for key in keys))

    def list_entries(self, edits: Iterable[CellEdit]) -> Iterator[DiffEntry]:
        ordered = sorted(edits, key=lambda edit: edit[:2])
        edited: list[CellEdit] = []
        recalculated: list[CellEdit] = []
        for edit in ordered:
            old, new = edit.old, edit.new
            if old.get("relative") != new.get("relative") or has_content(old) != has_content(new):
                edited.append(edit)
            elif old.get("value") != new.get("value"):
                (recalculated if "formula" in new or "part_of" in new else edited).append(edit)
        yield from (entry for _, entry in sorted(self.list_content_entries(edited), key=lambda pair: pair[0][:2]))
        yield from self.list_property_entries(ordered)
        if recalculated:
            results = (
                " → ".join(summarize_value(cell.get("value", ""), LABEL_LENGTH) for cell in edit[2:])
                for edit in recalculated
            )
            description = f"recalculated: {join_within(results, len(recalculated), EXAMPLES_LENGTH, '; ')}"
            yield DiffEntry(self.name_cells(recalculated), description, is_minor=True)
