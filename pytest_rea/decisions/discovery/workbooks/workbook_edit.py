"""The changes to a workbook, grouped by sheet and by cell."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.readings.office.spreadsheet.formulas.stored_results import select_evenly

type Json = dict[str, Any]

# The length of the trail of a sheet, a row and a cell: /sheets/0/rows/0/cells/A.
SHEET_DEPTH, ROW_DEPTH, CELL_DEPTH = 2, 4, 6
CONTENT_KEYS = ("value", "relative")
MOVE_SAMPLE_SIZE, MIN_MOVED_CELL_COUNT = 30, 3
NO_CELL: Json = {}


class EditedCell(NamedTuple):
    row: int
    # The column's letters.
    column: str
    new: Json
    # The cells of the row that was paired with this cell's row. It is empty for a new row.
    old_row: Json

    @property
    def old(self) -> Json:
        return self.old_row.get(self.column, NO_CELL)  # type: ignore[no-any-return]


def get_pair(change: ValueChange, depth: int) -> tuple[Location, Location]:
    """Return both versions of the container of `change` whose trail has the length `depth`."""
    old, new = change.within
    while len(new.trail) > depth and old.parent and new.parent:
        old, new = old.parent, new.parent
    return old, new


def has_content(cell: Json) -> bool:
    return "value" in cell or "formula" in cell


def group_by_column(cells: Iterable[EditedCell]) -> dict[str, list[EditedCell]]:
    columns: defaultdict[str, list[EditedCell]] = defaultdict(list)
    for cell in cells:
        columns[cell.column].append(cell)
    return columns


def find_source_column(cells: list[EditedCell]) -> str | None:
    """Return the column that had the values of `cells`, which share a column, before a sort or an insertion."""
    # A new row says nothing about its column.
    cells = [cell for cell in cells if cell.old_row]
    if len(cells) < MIN_MOVED_CELL_COUNT:
        return None
    sample = select_evenly(cells, MOVE_SAMPLE_SIZE)
    for column in sample[0].old_row.keys() - {sample[0].column}:
        if all(cell.old_row.get(column, NO_CELL).get("value") == cell.new.get("value") for cell in sample):
            return column
    if any("formula" in cell.new or not cell.old for cell in sample):
        return None
    is_permutation = Counter(cell.old.get("value") for cell in cells) == Counter(
        each.new.get("value") for each in cells
    )
    return sample[0].column if is_permutation else None


@dataclass
class SheetEdit:
    """One sheet of the end, with what the edit did to it."""

    location: Location
    # Empty for a new sheet.
    old: Json
    # The pattern that names this sheet in the seed and in any attempt.
    pattern: str
    # The cells whose value or formula changed, and the others that changed.
    content_cells: dict[tuple[int, str], EditedCell] = field(default_factory=dict)
    other_cells: dict[tuple[int, str], EditedCell] = field(default_factory=dict)
    # The changes outside cells.
    changes: list[ValueChange] = field(default_factory=list)
    # Whether some existing row has another number in the end.
    has_moved_rows: bool = False

    @property
    def new(self) -> Json:
        return self.location.value  # type: ignore[no-any-return]

    @property
    def name(self) -> str:
        return str(self.new["name"])

    @cached_property
    def source_columns(self) -> dict[str, str]:
        """The earlier column of each column whose content only moved."""
        columns = group_by_column(self.content_cells.values()) if self.old else {}
        sources = {column: find_source_column(cells) for column, cells in columns.items()}
        # A column that was copied still has its content.
        filled_columns = self.rows_by_column.keys() - columns.keys()
        return {column: source for column, source in sources.items() if source and source not in filled_columns}

    @cached_property
    def written_cells(self) -> list[EditedCell]:
        """The cells that got new content, which leaves out those that moved."""
        cells = self.content_cells.values()
        return [cell for cell in cells if cell.column not in self.source_columns or not cell.old_row]

    @cached_property
    def reformatted_cells(self) -> list[EditedCell]:
        """The cells that kept their content and changed their format."""
        shifted_columns = {*self.source_columns, *self.source_columns.values()}
        return [
            cell
            for key, cell in self.other_cells.items()
            if key not in self.content_cells and cell.column not in shifted_columns
            if cell.old.get("format") != cell.new.get("format")
        ]

    @cached_property
    def rows_by_column(self) -> dict[str, dict[int, Json]]:
        """Every cell of the end's sheet, by column and then by row."""
        columns: defaultdict[str, dict[int, Json]] = defaultdict(dict)
        for row in self.new["rows"]:
            for column, cell in row["cells"].items():
                columns[column][row["row"]] = cell
        return dict(columns)

    def get_replaced_cell(self, cell: EditedCell) -> Json:
        """Return the earlier version of `cell`, wherever its column was. It is empty for a cell that is new."""
        if cell.column in self.source_columns:
            return cell.old_row.get(self.source_columns[cell.column], NO_CELL)  # type: ignore[no-any-return]
        return NO_CELL if cell.column in self.source_columns.values() else cell.old

    def list_changes(self, key: str) -> list[ValueChange]:
        """Return the changes under `key` of the sheet."""
        return [change for change in self.changes if change.location.trail[SHEET_DEPTH : SHEET_DEPTH + 1] == (key,)]

    def list_new_members(self, key: str) -> list[Json]:
        """Return the members of the sheet's list `key` that its earlier version lacks."""
        return [member for member in self.new.get(key, ()) if member not in self.old.get(key, ())]

    def add_row(self, row: Json, old_row: Json, columns: Iterable[str], is_content: bool = True) -> None:
        """Record the cells of `row` that are in `columns` as changed."""
        for column in columns:
            if (cell := row["cells"].get(column)) and has_content(cell):
                cells = self.content_cells if is_content else self.other_cells
                cells[row["row"], column] = EditedCell(row["row"], column, cell, old_row.get("cells", NO_CELL))

    def add_change(self, change: ValueChange) -> None:
        trail = change.location.trail
        if trail[SHEET_DEPTH : SHEET_DEPTH + 1] != ("rows",):
            self.changes.append(change)
        elif change.kind == "added" and len(trail) <= ROW_DEPTH:
            for row in [change.location.value] if len(trail) == ROW_DEPTH else change.location.value:
                self.add_row(row, NO_CELL, row["cells"])
        elif len(trail) > ROW_DEPTH and trail[ROW_DEPTH] == "cells":
            old_row, row = (side.value for side in get_pair(change, ROW_DEPTH))
            columns = [str(trail[CELL_DEPTH - 1])] if len(trail) >= CELL_DEPTH else row["cells"]
            self.add_row(row, old_row, columns, len(trail) <= CELL_DEPTH or trail[CELL_DEPTH] in CONTENT_KEYS)
        else:
            self.changes.append(change)
            self.has_moved_rows = self.has_moved_rows or trail[-1] == "row"


class WorkbookEdit:
    """The sheets that an `Edit` changed or added."""

    def __init__(self, edit: Edit) -> None:
        self.edit = edit
        self.versions = edit.versions
        self.sheets_by_index: dict[str | int, SheetEdit] = {}
        for change in edit.changes:
            trail = change.location.trail
            if not trail:
                for sheet in change.location.at("sheets").children():
                    self.add_new_sheet(sheet, None)
            elif trail[0] == "sheets" and len(trail) == SHEET_DEPTH and change.kind == "added":
                self.add_new_sheet(change.location, change.within[0])
            elif trail[0] == "sheets" and len(trail) > SHEET_DEPTH:
                self.add_change(change)
        self.sheets = [self.sheets_by_index[index] for index in sorted(self.sheets_by_index)]

    def add_new_sheet(self, location: Location, old_sheets: Location | None) -> None:
        selector = self.edit.selectors.selector(location, old_sheets) if old_sheets else None
        if selector is None:
            selector = f"[name={location.value['name']}]" if old_sheets else f"[#{int(location.key) + 1}]"
        sheet = self.sheets_by_index[location.key] = SheetEdit(location, NO_CELL, spell_pointer(["sheets", selector]))
        for row in location.value["rows"]:
            sheet.add_row(row, NO_CELL, row["cells"])

    def add_change(self, change: ValueChange) -> None:
        old, new = get_pair(change, SHEET_DEPTH)
        if new.key not in self.sheets_by_index:
            pattern = self.edit.selectors.pattern(change.pairs[:SHEET_DEPTH])
            self.sheets_by_index[new.key] = SheetEdit(new, old.value, pattern)
        self.sheets_by_index[new.key].add_change(change)

    @property
    def has_formats(self) -> bool:
        """False for delimited text."""
        return "file_format" in self.versions.end.view

    @cached_property
    def has_content_edit(self) -> bool:
        """Whether the edit wrote cells or added a sheet, a chart or a pivot table."""
        return any(
            sheet.content_cells or not sheet.old or sheet.list_changes("objects") or sheet.list_changes("pivot_tables")
            for sheet in self.sheets
        )
