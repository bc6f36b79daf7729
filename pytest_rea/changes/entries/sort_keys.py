"""Finds the keys by which a reordered list is sorted."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import Any

from pytest_rea.changes.value_summaries import quote_text
from pytest_rea.grading.checks.sort_order import misplacing_key, sort_key
from pytest_rea.grading.values import ARRAYS, CONTAINERS, OBJECTS, as_decimal, is_element, whole_text

MIN_SORTED_COUNT = 3
MAX_SORT_KEYS = 4
# A key with at most this many values may have been put in an order of someone's choosing.
MAX_CUSTOM_VALUES = 12

# The indexes of the members that tie on the keys found so far.
type Ties = list[list[int]]


def list_member_fields(member: Any) -> Iterator[tuple[str, Any]]:
    """Yield the name and the value of each scalar by which `member` could be sorted."""
    if is_element(member):
        yield from member["attributes"].items()
        yield from ((child["name"], whole_text(child)) for child in member["children"] if is_element(child))
        yield "text", whole_text(member)
    elif isinstance(member, OBJECTS) and isinstance(member.get("cells"), ARRAYS):
        cells = enumerate(member["cells"], 1)
        yield from ((f"column {number}", cell.get("text")) for number, cell in cells if isinstance(cell, OBJECTS))
    elif isinstance(member, OBJECTS):
        yield from ((key, value) for key, value in member.items() if not isinstance(value, CONTAINERS))
    elif not isinstance(member, ARRAYS):
        yield "text", member


def build_columns(members: Sequence[Any]) -> dict[str, list[Any]]:
    """Return the values of each field of the first of `members`, in all of them. Numerals become numbers."""
    records = [dict(list_member_fields(member)) for member in members]
    columns: dict[str, list[Any]] = {name: [record.get(name) for record in records] for name in records[0]}
    for name, values in columns.items():
        if all(as_decimal(value) is not None for value in values):
            columns[name] = list(map(float, values))
    return columns


def find_direction(values: Sequence[Any], ties: Ties) -> str | None:
    """Return "ascending" or "descending" if `values` are in that order within each of `ties`."""
    get_key = cache(sort_key)
    for direction in ("ascending", "descending"):
        pairs = (pair for tie in ties for pair in pairwise(tie) if values[pair[0]] != values[pair[1]])
        misplaced = (
            misplacing_key([get_key(values[first])], [get_key(values[second])], [direction == "descending"])
            for first, second in pairs
        )
        if all(key is None for key in misplaced):
            return direction
    return None


def split_ties(values: Sequence[Any], ties: Ties) -> Ties:
    return [list(run) for tie in ties for _, run in groupby(tie, key=values.__getitem__)]


def find_custom_order(values: Sequence[Any], ties: Ties) -> str | None:
    """Return the order of `values` if they are few, and equal ones stand together."""
    distinct = list(dict.fromkeys(values))
    if len(ties) > 1 or not 1 < len(distinct) <= min(MAX_CUSTOM_VALUES, len(values) // 2):
        return None
    if len(split_ties(values, ties)) > len(distinct):
        return None
    return "in the order " + ", ".join(quote_text(str(value), 20) for value in distinct)


def describe_sort(columns: Mapping[str, Sequence[Any]], old_indexes: Sequence[int] | None = None) -> str | None:
    """Return words such as "sorted by Date descending, then Name ascending", or None if no key explains the order.

    Args:
        columns: The values of each candidate key, by its name, in the new order.
        old_indexes: The earlier index of each member. The search ends when ties have kept their earlier order.
    """
    member_count = len(next(iter(columns.values()), ()))
    if member_count < MIN_SORTED_COUNT:
        return None
    ties: Ties = [list(range(member_count))]
    keys: list[str] = []

    def are_stable(ties: Ties) -> bool:
        pairs = (pair for tie in ties for pair in pairwise(tie))
        return old_indexes is not None and all(old_indexes[first] < old_indexes[second] for first, second in pairs)

    while len(keys) < MAX_SORT_KEYS and len(ties) < member_count and not are_stable(ties):
        candidates = []
        for name, values in columns.items():
            direction = find_direction(values, ties)
            order = direction or find_custom_order(values, ties)
            if order and len(split := split_ties(values, ties)) > len(ties):
                rank = direction is None, not are_stable(split), len(split)
                candidates.append((rank, f"{name} {order}", split))
        if not candidates:
            break
        _, key, ties = min(candidates, key=lambda candidate: candidate[0])
        keys.append(key)
    if not keys:
        return None
    tied_count = sum(len(tie) for tie in ties if len(tie) > 1)
    remark = f"; {tied_count:,} tie" + (" and keep their earlier order" if are_stable(ties) else "")
    return "sorted by " + ", then ".join(keys) + (remark if tied_count else "")
