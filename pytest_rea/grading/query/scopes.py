"""The values that a rule is about: all that its `scope` names, wherever they stand."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pytest_rea.grading.documents import CUT, Document, is_cut, open_document
from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.query.addresses import Address, column_letters, parse_address
from pytest_rea.grading.query.cell_ranges import extent_of, grid_of, sheets_at
from pytest_rea.grading.query.conditions import OF_ANY_TYPE, Condition
from pytest_rea.grading.query.lookups import join_texts, look_up
from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import VIEW_KEYS, parse_pointer, selector_for
from pytest_rea.grading.query.selectors import KeyPath, Lookups, select
from pytest_rea.grading.reading_keys import get_reading_key
from pytest_rea.grading.values import is_element
from pytest_rea.grading.verdicts import Check, Failure, State, Undecided


def of_any_type(narrowing: Condition | int) -> Condition | int:
    if isinstance(narrowing, Condition) and narrowing.operator == "=":
        return narrowing._replace(operator=OF_ANY_TYPE)
    return narrowing


class Scope(NamedTuple):
    document: Document
    lookups: Lookups
    # Each value by its trail or, for a cell, by its address: an empty cell has no trail.
    values: dict[KeyPath | str, Any]

    def meeting(self, conditions: str) -> "Scope":
        """With `[**]`, a value meets the conditions if something in it does."""
        places, values = list(self.values), list(self.values.values())
        selector = selector_for(conditions, values)
        assert selector
        # Or `none` would pass over the number 5 when asked about [value=5].
        selector = selector._replace(filters=tuple(map(of_any_type, selector.filters)))
        matches = select(selector, values, any(map(is_element, values)), self.lookups)
        positions = [int(trail[0]) for trail, _ in matches]
        return self._replace(values={places[at]: values[at] for at in positions})


def cells_at(document: Document, address: Address, lookups: Lookups) -> Iterator[tuple[str, Any]]:
    """The empty ones too, or a rule would hold of a range that was only half filled."""
    rest = parse_pointer(address.rest)
    for sheet in sheets_at(document, address, lookups):
        grid = grid_of(sheet)
        rows, columns = extent_of(grid, address)
        for row in rows:
            for column in map(column_letters, columns):
                cell = grid.get(row, {}).get(column, {})
                for trail, value in list(locate(cell, rest, lookups)) or [((), None)]:
                    yield f"{sheet['name']}!{column}{row} {'/'.join(map(str, trail))}".rstrip(), value


def open_scope(check: Check, state: State) -> Scope:
    document = open_document(state, check["file"], get_reading_key(check))
    if document is None:
        raise Failure("no such file")
    if document.cut:
        raise Undecided(f"{CUT}, so the scope may be incomplete")
    scope = Scope(document, look_up(check, document, state), {})
    for pattern in check["scope"]:
        address = parse_address(pattern)
        if address and address.columns:
            scope.values.update(cells_at(document, address, scope.lookups))
        else:
            if address:
                # Without the sheet, even a count of 0 must fail.
                sheets_at(document, address, scope.lookups)
            require_format(document, pattern)
            if document.format == "zip":
                require_whole_entries(document, pattern, scope.lookups)
            scope.values.update(locate(document.view, parse_pointer(pattern), scope.lookups))
    if check.get("join") and scope.values:
        return scope._replace(values={"the joined text": join_texts(scope.values.values())})
    return scope


def require_format(document: Document, pattern: str) -> None:
    """A damaged file reads as text, and would pass a count of 0."""
    first = parse_pointer(pattern)[0]
    may_search = "*" in first and not document.malformed
    if first not in VIEW_KEYS.get(document.format, (first,)) and not may_search:
        raise Failure(f"{document.nature}, whose view has no /{first}")


def require_whole_entries(archive: Document, pattern: str, lookups: Lookups) -> None:
    """A pattern would pass in silence over what an entry's view lacks."""
    segments = parse_pointer(pattern)
    if "**" not in segments and segments[2:3] != ["view"]:
        return
    for path, entry in locate(archive.view, ["entries", "*"] if "**" in segments[:2] else segments[:2], lookups):
        if len(path) > 2:
            # A [**] selector also matches the values inside an entry's view, which are not entries.
            continue
        if entry["view_error"] or (entry["view"] and is_cut(entry["format"], entry["view"])):
            raise Undecided(f"the entry {preview(entry['name'])}: {entry['view_error'] or CUT}")
