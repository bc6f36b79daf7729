"""Altering a view or a reading. The result shares with the original all that no step touches."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.grading.values import ARRAYS


class Operation(NamedTuple):
    """Positions are those of the original, so any steps can be taken together."""

    action: Literal["put", "drop", "insert"]
    # What is replaced or dropped. For an insertion, the container.
    location: Location
    value: Any = None
    # For an insertion: the key, or the position that the value goes before, and where the value comes from.
    key: str | int = ""
    source: Location | None = None

    @property
    def trail(self) -> tuple[str | int, ...]:
        return (*self.location.trail, self.key) if self.action == "insert" else self.location.trail


def build_set_operation(location: Location, value: Any) -> Operation:
    return Operation("put", location, value)


def drop(location: Location) -> Operation:
    return Operation("drop", location)


def insert(container: Location, key: str | int, source: Location) -> Operation:
    return Operation("insert", container, source.value, key, source)


def move(member: Location, past: int) -> list[Operation]:
    """Take a member just past the one at this position."""
    assert member.parent
    return [drop(member), insert(member.parent, past + 1 if past > int(member.key) else past, member)]


def undo(change: ValueChange) -> list[Operation]:
    before, after = change.before, change.after
    if change.within[1].is_entry and None in (before, after):
        # An archive's entry gained or lost its view. No entry lacks a field, so all of it goes back.
        return [build_set_operation(change.within[1], change.within[0].value)]
    if before is None:
        return [drop(change.location)]
    if after is None:
        return [insert(change.within[1], before.key, before)]
    if change.kind == "changed":
        return [build_set_operation(after, before.value)]
    position, last = int(after.key), len(change.within[1].value) - 1
    earlier = min(int(before.key), last)
    if earlier == position:
        # It kept its number while the others went round it.
        earlier = 0 if position else last
    return move(after, earlier)


def apply_steps(view: Any, steps: Iterable[Operation], depth: int = 0) -> Any:
    deeper: defaultdict[Any, list[Operation]] = defaultdict(list)
    inserted: defaultdict[Any, list[Any]] = defaultdict(list)
    replaced, dropped = {}, set()
    for step in steps:
        if not (trail := step.trail):
            return step.value
        if len(trail) > depth + 1:
            deeper[trail[depth]].append(step)
        elif step.action == "insert":
            inserted[step.key].append(step.value)
        elif step.action == "drop":
            dropped.add(trail[depth])
        else:
            replaced[trail[depth]] = step.value
    copy: Any = list(view) if isinstance(view, ARRAYS) else dict(view)
    for key, inner in deeper.items():
        copy[key] = apply_steps(copy[key], inner, depth + 1)
    for key, value in replaced.items():
        copy[key] = value
    if isinstance(copy, dict):
        kept = {key: value for key, value in copy.items() if key not in dropped}
        return kept | {key: values[-1] for key, values in inserted.items()}
    members: list[Any] = []
    for position, member in enumerate(copy):
        members += inserted.pop(position, ())
        if position not in dropped:
            members.append(member)
    return members + [value for position in sorted(inserted) for value in inserted[position]]
