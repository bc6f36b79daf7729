"""Checks on the rows of a SQLite table. Each returns what it found, or raises `Failure`."""

from typing import Any, NamedTuple

from pytest_rea.grading.documents import open_as
from pytest_rea.grading.messages.previews import counted, preview, preview_some
from pytest_rea.grading.texts import own_spelling
from pytest_rea.grading.values import json_equal
from pytest_rea.grading.verdicts import Check, Failure, State, Undecided, judge_count

TABLE_CUT = "the view holds only part of the table"


class RowSearch(NamedTuple):
    matches: list[Any]
    cut: bool
    # The first match, or why there is none.
    found: str


def search_rows(check: Check, state: State) -> RowSearch:
    document = open_as(state, check["file"], "sqlite")
    if document is None:
        return RowSearch([], False, "no such file")
    tables = document.view["tables"]
    if (name := own_spelling(tables, check["table"])) is None:
        names = preview_some(tables, len(tables), most=12) or "none"
        return RowSearch([], document.view["tables_truncated"], f"no such table; the tables are {names}")
    table = tables[name]
    if "error" in table:
        raise Undecided(f"the table cannot be read: {table['error']}")
    columns, rows, cut = table["columns"], table["rows"], table["truncated"]
    near = None
    for column, expected in check.get("where", {}).items():
        if (own_name := own_spelling(columns, column)) is None:
            names = preview_some(columns, len(columns), most=20)
            return RowSearch([], cut, f"no column {preview(column)}; the columns are {names}")
        at = columns.index(own_name)
        has_spellings = isinstance(expected, str) and not expected.isascii()
        rows = [row for row in rows if (has_spellings or row[at] == expected) and json_equal(row[at], expected)]
        near = rows[0] if rows else near
    shown = preview(dict(zip(columns, near, strict=True)), 300) if near else ""
    if rows:
        return RowSearch(rows, cut, shown)
    closest = f"; the closest is {shown}" if near else ""
    return RowSearch([], cut, f"no such row among {counted(len(table['rows']), 'row')}{closest}")


def row_present(check: Check, state: State) -> str:
    matches, cut, found = search_rows(check, state)
    if not matches:
        raise Undecided(f"{TABLE_CUT}, and that part has {found}") if cut else Failure(found)
    return found


def row_absent(check: Check, state: State) -> str:
    matches, cut, found = search_rows(check, state)
    if matches:
        raise Failure(found)
    if cut:
        raise Undecided(TABLE_CUT)
    return found


def row_count(check: Check, state: State) -> str:
    matches, cut, found = search_rows(check, state)
    if cut:
        raise Undecided(TABLE_CUT)
    return judge_count(check, len(matches), str(len(matches)) if matches else found)
