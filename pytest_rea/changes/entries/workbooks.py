"""Entries for the changes to a workbook: its sheets, rows and cells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from pytest_rea.changes.entries.cell_edits import NO_CELL, CellEdit, CellEntries
from pytest_rea.changes.entries.entry import DiffEntry, EntryLimits
from pytest_rea.changes.entries.members import MemberEntries
from pytest_rea.changes.entries.sheet_alignment import Row, describe_row_order, list_moved_indexes, map_rows
from pytest_rea.changes.location_names import CELL_DEPTH, format_numbers
from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.changes.value_summaries import escape_text, join_within, quote_text, summarize_value
from pytest_rea.grading.messages.previews import counted
from pytest_rea.grading.query.addresses import column_number
from pytest_rea.grading.traits import Traits

SHEET_DEPTH, ROW_DEPTH = 2, 4


def name_rows(sheet_name: str, numbers: Sequence[int]) -> str:
    return f"{sheet_name} {'row' if len(numbers) == 1 else 'rows'} {format_numbers(numbers)}"


@dataclass
class SheetChanges:
    """The changes to one sheet, by what they affect. `sheet` is its later version."""

    sheet: Location
    cells: dict[tuple[int, int], CellEdit] = field(default_factory=dict)
    removed_rows: list[Row] = field(default_factory=list)
    moves: list[ValueChange] = field(default_factory=list)
    renumberings: list[ValueChange] = field(default_factory=list)
    others: list[ValueChange] = field(default_factory=list)

    def add_cells(self, row: Row, old_cells: Row, new_cells: Row) -> None:
        for letters in {**old_cells, **new_cells}:
            number, column = row["row"], column_number(letters)
            edit = CellEdit(number, column, old_cells.get(letters, NO_CELL), new_cells.get(letters, NO_CELL))
            self.cells[number, column] = edit

    def add_row(self, row: Location) -> None:
        self.add_cells(row.value, NO_CELL, row.value.get("cells", NO_CELL))
        fields = (key for key in row.value if key not in ("row", "label", "cells"))
        self.others += (ValueChange("added", None, row.at(key), (row, row)) for key in fields)

    def add_change(self, change: ValueChange) -> None:
        location = change.location
        trail = location.trail
        if trail[2:3] != ("rows",):
            self.others.append(change)
        elif len(trail) <= ROW_DEPTH:
            rows = [location] if len(trail) == ROW_DEPTH else list(location.children())
            if change.kind == "moved":
                self.moves.append(change)
            elif change.kind == "removed":
                self.removed_rows += (row.value for row in rows)
            else:
                for row in rows:
                    self.add_row(row)
        elif trail[ROW_DEPTH] == "cells":
            old_row, new_row = (side.ancestors[ROW_DEPTH - 1].value for side in change.within)
            old_cells, new_cells = old_row.get("cells", NO_CELL), new_row.get("cells", NO_CELL)
            if len(trail) >= CELL_DEPTH:
                letters = trail[CELL_DEPTH - 1]
                old_cells, new_cells = ({letters: cells.get(letters, NO_CELL)} for cells in (old_cells, new_cells))
            self.add_cells(new_row, old_cells, new_cells)
        else:
            (self.renumberings if location.key == "row" else self.others).append(change)


@dataclass
class WorkbookEntries:
    traits: Traits
    limits: EntryLimits

    def describe_removed_rows(self, name: str, rows: Sequence[Row]) -> DiffEntry:
        def summarize_row(row: Row) -> str:
            return summarize_value(row, self.limits.value_length)

        where = name_rows(name, [row["row"] for row in rows])
        if len(rows) == 1:
            return DiffEntry(where, f"removed {summarize_row(rows[0])}")
        shown = islice(rows, self.limits.detail_count)
        details = [f"row {row['row']}: {summarize_row(row)}" for row in shown]
        return DiffEntry(where, f"removed {counted(len(rows), 'row')}", details, len(rows))

    def list_row_entries(self, changes: SheetChanges) -> Iterator[DiffEntry]:
        sheet = changes.sheet.value
        name = escape_text(sheet["name"])
        if changes.removed_rows:
            yield self.describe_removed_rows(name, changes.removed_rows)
        if len(changes.moves) > 1:
            indexes = [int(side.key) for move in changes.moves for side in (move.before, move.after) if side]
            yield describe_row_order(sheet, min(indexes), min(max(indexes), len(sheet["rows"]) - 1))
        else:
            yield from MemberEntries(self.traits, self.limits).list_entries(changes.moves)
        if changes.renumberings and not changes.moves:
            shifts = {change.values[1] - change.values[0] for change in changes.renumberings}
            where = name_rows(name, [change.values[1] for change in changes.renumberings])
            amounts = (f"{'down' if shift > 0 else 'up'} by {abs(shift)}" for shift in sorted(shifts, key=abs))
            description = f"shifted {join_within(amounts, len(shifts), 40)}"
            yield DiffEntry(where, description, is_minor=bool(changes.removed_rows))

    def list_sheet_entries(self, changes: SheetChanges) -> Iterator[DiffEntry]:
        yield from CellEntries(changes.sheet.value, self.limits).list_entries(changes.cells.values())
        yield from self.list_row_entries(changes)
        yield from MemberEntries(self.traits, self.limits).list_entries(changes.others)

    def describe_sheet_origin(self, sheet: Location) -> Iterator[DiffEntry]:
        """Yield the other sheet whose typed values the new `sheet` has, if there is one, and any new order."""
        for other in sheet.parent.value if sheet.parent and len(sheet.value["rows"]) > 1 else ():
            if other is not sheet.value and (old_indexes := map_rows(other, sheet.value)):
                description = f"has the typed values of sheet {escape_text(other['name'])}"
                yield DiffEntry(f"sheet {escape_text(sheet.value['name'])}", description)
                if moved := list_moved_indexes(old_indexes):
                    yield describe_row_order(sheet.value, moved[0], moved[-1], old_indexes)
                return

    def list_new_sheet_entries(self, sheet: Location) -> Iterator[DiffEntry]:
        """Yield the entries for all that the new `sheet` holds."""
        yield from self.describe_sheet_origin(sheet)
        changes = SheetChanges(sheet)
        for row in sheet.at("rows").children():
            changes.add_row(row)
        fields = (key for key in sheet.value if key not in ("name", "rows", "zoom"))
        changes.others += (ValueChange("added", None, sheet.at(key), (sheet, sheet)) for key in fields)
        yield from self.list_sheet_entries(changes)

    def describe_whole_sheet(self, change: ValueChange) -> DiffEntry:
        sheet = change.location
        assert sheet.parent is not None
        sheets, index = sheet.parent.value, int(sheet.key)
        description = f"{change.kind} at position {index + 1} of {len(sheets)}" if sheets[1:] else change.kind
        if index:
            description += f", after {quote_text(sheets[index - 1]['name'])}"
        if sheet.value["rows"]:
            description += f", with {counted(len(sheet.value['rows']), 'row')}"
        return DiffEntry(f"sheet {escape_text(sheet.value['name'])}", description)

    def list_entries(self, changes: Sequence[ValueChange]) -> Iterator[DiffEntry]:
        by_sheet: dict[int, SheetChanges] = {}
        others = []
        for change in changes:
            trail = change.location.trail
            if trail[:1] != ("sheets",) or len(trail) < SHEET_DEPTH or (change.kind == "moved" and not trail[2:]):
                others.append(change)
            elif len(trail) == SHEET_DEPTH:
                yield self.describe_whole_sheet(change)
                if change.kind == "added":
                    yield from self.list_new_sheet_entries(change.location)
            else:
                sheet = change.within[1].ancestors[SHEET_DEPTH - 1]
                if int(sheet.key) not in by_sheet:
                    by_sheet[int(sheet.key)] = SheetChanges(sheet)
                by_sheet[int(sheet.key)].add_change(change)
        for sheet_changes in by_sheet.values():
            yield from self.list_sheet_entries(sheet_changes)
        yield from MemberEntries(self.traits, self.limits).list_entries(others)
