"""A database's change and suggestions, row by row."""

import json
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import chain, islice, starmap
from operator import itemgetter
from typing import Any

from pytest_rea.changes.change import Change
from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.describe.elements import MAX_TEXT_LENGTH
from pytest_rea.describe.listing import CHANGE_KINDS, net_change
from pytest_rea.describe.spec_names import spec_noise_of
from pytest_rea.describe.suggestions import Suggestion, value_absent
from pytest_rea.grading.host_names import Host
from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.values import fingerprint
from pytest_rea.tasks.capture_validation import named_part_of

Row = Sequence[Any]
Cells = dict[str, Any]
NO_TABLE: dict[str, Any] = {"columns": [], "primary_key": [], "rows": [], "truncated": False}
MAX_ROWS_PER_KIND = 20


def hashable(cells: tuple[Any, ...]) -> Hashable:
    """A blob is an object in a view."""
    if dict not in map(type, cells):
        return cells
    return tuple(fingerprint(cell) if type(cell) is dict else cell for cell in cells)


def without_shared_ends(before: list[Row], after: list[Row]) -> tuple[range, range]:
    shorter = min(len(before), len(after))
    head = next((n for n in range(shorter) if before[n] != after[n]), shorter)
    tail = next((n for n in range(shorter - head) if before[~n] != after[~n]), shorter - head)
    return range(head, len(before) - tail), range(head, len(after) - tail)


def changed_columns(before: Cells, after: Cells) -> list[str]:
    return [column for column in after | before if before.get(column) != after.get(column)]


class TableChange:
    """Rows are paired by their primary key. Without one, a changed row is one lost and one new."""

    def __init__(self, file: str, name: str, before: Mapping[str, Any], after: Mapping[str, Any], host: Host) -> None:
        self.file, self.name, self.before, self.after, self.host = file, name, before, after, host
        self.is_reshaped = any(before[part] != after[part] for part in ("columns", "primary_key"))
        self.is_cut = before["truncated"] or after["truncated"]
        keys = [table["primary_key"] for table in (before, after) if table is not NO_TABLE]
        self.key: list[str] = keys[0] if keys[0] == keys[-1] else []
        # Each change, with how many rows before its own have the same key.
        self.changes = dict(self.row_changes())

    def row_changes(self) -> Iterator[tuple[ValueChange, int]]:
        old_rows, new_rows = self.before["rows"], self.after["rows"]
        same_columns = self.before["columns"] == self.after["columns"]
        spans = range(len(old_rows)), range(len(new_rows))
        if same_columns and self.key:
            spans = without_shared_ends(old_rows, new_rows)
        old, new = self.by_key(self.before, spans[0]), self.by_key(self.after, spans[1])
        views = (Location({"tables": {self.name: table}}) for table in (self.before, self.after))
        seed, end = (view.at("tables", self.name, "rows") for view in views)
        for key, at in new.items():
            if key not in old:
                yield ValueChange("added", None, end.at(at), (seed, end)), key[1]
            elif not same_columns or old_rows[old[key]] != new_rows[at]:
                pair = seed.at(old[key]), end.at(at)
                if changed_columns(*self.cells(change := ValueChange("changed", *pair, pair))):
                    yield change, key[1]
        yield from (
            (ValueChange("removed", seed.at(at), None, (seed, end)), key[1])
            for key, at in old.items()
            if key not in new
        )

    def by_key(self, table: Mapping[str, Any], span: range) -> dict[tuple[Hashable, int], int]:
        """The position of each row, by its key and how often that key came before."""
        rows = table["rows"][span.start : span.stop]
        places = [table["columns"].index(column) for column in self.key] if rows else []
        keys = zip(*(map(itemgetter(place), rows) for place in places), strict=True) if places else map(tuple, rows)
        repeats: Counter[Hashable] = Counter()
        keyed: dict[tuple[Hashable, int], int] = {}
        for key, at in zip(map(hashable, keys), span, strict=True):
            if (key, 0) in keyed:
                repeats[key] += 1
            keyed[key, repeats.get(key, 0)] = at
        return keyed

    def list_changes(self, kind: str) -> Iterator[ValueChange]:
        return (change for change in self.changes if change.kind == kind)

    def cells(self, change: ValueChange) -> tuple[Cells, Cells]:
        """By column, at both ends. The end that lacks the row has none."""
        old, new = change.values
        before = dict(zip(self.before["columns"], old or (), strict=False))
        return before, dict(zip(self.after["columns"], new or (), strict=False))

    def item(self, change: ValueChange) -> str:
        before, after = self.cells(change)
        cells, repeat = after or before, self.changes[change]
        key = preview([cells[column] for column in self.key or cells], MAX_TEXT_LENGTH)
        return f"{self.name}:{key}#{repeat}" if repeat else f"{self.name}:{key}"

    def is_noise(self, column: str, before: Cells, after: Cells) -> bool:
        change = Change(self.file, "sqlite", (self.name,), column, before.get(column), after.get(column))
        return bool(spec_noise_of(change))

    def telling(self, columns: list[str], before: Cells, after: Cells) -> Cells:
        """These cells, without times, generated values, the host and anything too long to write in a check."""
        cells = after or before
        return {
            column: cells[column]
            for column in columns
            if column in cells
            and len(json.dumps(cells[column], ensure_ascii=False)) <= MAX_TEXT_LENGTH
            and not self.is_noise(column, before, after)
            and not named_part_of(self.host, str(cells[column]), as_word=False)
        }

    def row_checks(self, change: ValueChange) -> list[Suggestion]:
        """Those that might show the change, best first."""
        before, after = self.cells(change)
        key = {column: (after or before)[column] for column in self.key}
        if change.kind == "added":
            cells = self.telling([column for column in after if column not in key], before, after)
            # The key tells apart a row that repeats another's cells.
            wheres = [cells, self.telling(self.key, before, after) | cells]
        elif change.kind == "removed":
            wheres = [key or self.telling(list(before), before, after)]
        else:
            cells = self.telling(changed_columns(before, after), before, after)
            wheres = [key | cells] if cells else []
        kind = "row_absent" if change.kind == "removed" else "row_present"
        return [Suggestion({"kind": kind, "table": self.name, "where": where}) for where in wheres if where]

    @property
    def is_all_noise(self) -> bool:
        if self.is_reshaped or any(change.kind != "changed" for change in self.changes):
            return False
        rows = map(self.cells, self.changes)
        return all(self.is_noise(column, *ends) for ends in rows for column in changed_columns(*ends))

    def count_check(self) -> Iterator[Suggestion]:
        """The number of rows, or the columns where no row shows that a table or a column came or went."""
        if self.is_reshaped and not self.changes:
            pointer = spell_pointer(["tables", self.name, "columns"])
            listed = Suggestion({"kind": "value_equals", "pointer": pointer, "value": self.after["columns"]})
            yield value_absent(spell_pointer(["tables", self.name])) if self.after is NO_TABLE else listed
        if len(self.before["rows"]) != (count := len(self.after["rows"])):
            yield Suggestion({"kind": "row_count", "table": self.name, "equals": count})


class RowChange:
    def __init__(self, file: str, before: Mapping[str, Any], after: Mapping[str, Any], host: Host) -> None:
        ends = {
            name: (before.get(name, NO_TABLE), after.get(name, NO_TABLE)) for name in dict.fromkeys([*after, *before])
        }
        self.tables = [
            TableChange(file, name, old, new, host)
            for name, (old, new) in ends.items()
            if old != new and "error" not in old and "error" not in new
        ]
        self.checkable = [table for table in self.tables if not table.is_cut]

    def list_changes(self, kind: str) -> list[tuple[TableChange, ValueChange]]:
        return [(table, change) for table in self.tables for change in table.list_changes(kind)]

    def net_change(self, complete: bool) -> dict[str, Any]:
        found = {kind: self.list_changes(kind) for kind in CHANGE_KINDS}
        items = {kind: (starmap(TableChange.item, changes), len(changes)) for kind, changes in found.items()}
        return net_change("rows", items, complete)

    def row_checks(self) -> Iterator[list[Suggestion]]:
        """For each of the first rows, the checks that might show it."""
        for table in self.checkable:
            for kind in ("added", "changed", "removed"):
                yield from map(table.row_checks, islice(table.list_changes(kind), MAX_ROWS_PER_KIND))

    def count_checks(self) -> Iterator[Suggestion]:
        return chain.from_iterable(table.count_check() for table in self.checkable)
