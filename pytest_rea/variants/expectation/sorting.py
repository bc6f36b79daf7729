"""Sorts a variant's rows or lines as the recording sorted its own, for a task that has no `sorted` check."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pytest_rea.changes.entries.sort_keys import MIN_SORTED_COUNT, find_direction, split_ties
from pytest_rea.grading.checks.sort_order import BLANK_KEY, sort_key
from pytest_rea.variants.substitution.tokens import contains_token


class SortColumn(NamedTuple):
    # The column's letters, or None for a whole line.
    letters: str | None
    is_descending: bool


def get_key_value(member: Any, letters: str | None) -> Any:
    if letters is None:
        return member if isinstance(member, str) else None
    return member.get("cells", {}).get(letters, {}).get("value") if isinstance(member, dict) else None


def list_headings(members: Sequence[Any]) -> dict[str, str]:
    """Return the letters of each column of the rows `members` by its heading. Other members have none."""
    cells = members[0].get("cells") if members and isinstance(members[0], dict) else None
    if not isinstance(cells, dict):
        return {}
    return {cell["value"]: letters for letters, cell in cells.items() if isinstance(cell.get("value"), str)}


def infer_sort_columns(members: Sequence[Any], candidates: Sequence[str | None]) -> list[SortColumn] | None:
    """Return the only sequence of `candidates` that fully determines the order of `members`, if there is one."""
    columns: list[SortColumn] = []
    ties = [list(range(len(members)))]
    while any(len(tie) > 1 for tie in ties):
        options = []
        for letters in candidates:
            values = [get_key_value(member, letters) for member in members]
            direction = find_direction(values, ties)
            if direction and len(new_ties := split_ties(values, ties)) > len(ties):
                options.append((SortColumn(letters, direction == "descending"), new_ties))
        if len(options) != 1:
            return None
        column, ties = options[0]
        columns.append(column)
    return columns


def sort_members(members: Sequence[Any], columns: Sequence[SortColumn]) -> list[Any]:
    result = list(members)
    for letters, is_descending in reversed(columns):
        keyed = [(sort_key(get_key_value(member, letters)), member) for member in result]
        keyed.sort(key=lambda pair: pair[0], reverse=is_descending)
        keyed.sort(key=lambda pair: pair[0] == BLANK_KEY)
        result = [member for _, member in keyed]
    return result


def transfer_sort(
    after: Sequence[Any], members: Sequence[Any], prompt: str, prompt_values: Mapping[str, str], used_values: set[str]
) -> list[Any] | None:
    """Return `members` sorted by the keys of the recorded list `after`, or None if `prompt` and it do not tell them."""
    headings = {letters: text for text, letters in list_headings(after).items() if contains_token(prompt, text)}
    header_length = 1 if headings else 0
    if len(after) - header_length < MIN_SORTED_COUNT:
        return None
    columns = infer_sort_columns(after[header_length:], [*headings] or [None])
    if columns is None:
        return None
    for index, column in enumerate(columns):
        if column.letters:
            heading = headings[column.letters]
            used_values.add(heading)
            letters = list_headings(members).get(prompt_values.get(heading, heading), column.letters)
            columns[index] = column._replace(letters=letters)
    return [*members[:header_length], *sort_members(members[header_length:], columns)]
