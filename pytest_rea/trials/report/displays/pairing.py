"""The members of two versions of a list, side by side."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from pytest_rea.changes.value_changes import ValueChange


class IndexPair(NamedTuple):
    """A member's index in each version. One that was added, removed or moved has None on the other side."""

    old: int | None
    new: int | None


def pair_indexes(old_count: int, new_count: int, member_changes: Collection[ValueChange]) -> Iterator[IndexPair]:
    """Yield the pairs in document order. `member_changes` added, removed or moved whole members of the list."""
    old_only = {change.before.key for change in member_changes if change.before}
    new_only = {change.after.key for change in member_changes if change.after}
    old = new = 0
    while old < old_count or new < new_count:
        if old < old_count and (old in old_only or new == new_count):
            yield IndexPair(old, None)
            old += 1
        elif new in new_only or old == old_count:
            yield IndexPair(None, new)
            new += 1
        else:
            yield IndexPair(old, new)
            old, new = old + 1, new + 1


def add_context(indexes: Iterable[int], count: int) -> set[int]:
    """Return `indexes` with their neighbours, in a list of `count` members."""
    return {index + offset for index in indexes for offset in (-1, 0, 1) if 0 <= index + offset < count}
