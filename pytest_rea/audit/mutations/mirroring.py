"""Taking a step in a second reading of the same file, so that the checks on that one see the copy too."""

from collections import defaultdict
from functools import cache, cached_property
from typing import Any

from pytest_rea.audit.mutations.operations import Operation, build_set_operation, drop, insert
from pytest_rea.audit.subjects import AuditedFile
from pytest_rea.changes.locations import Location
from pytest_rea.grading.values import ARRAYS, CONTAINERS, OBJECTS, as_decimal

MIN_PART_IN_TEXT_LENGTH = 3


def serialize_value(value: Any) -> str:
    number = as_decimal(value)
    return str(value) if number is None else f"{float(number):.12g}"


def follow(top: Location, trail: tuple[str | int, ...]) -> Location | None:
    for key in trail:
        if isinstance(key, int):
            is_there = isinstance(top.value, ARRAYS) and key < len(top.value)
        else:
            is_there = isinstance(top.value, OBJECTS) and key in top.value
        if not is_there:
            return None
        top = top.at(key)
    return top


def get_root(location: Location) -> Location:
    return get_root(location.parent) if location.parent else location


class Leaves:
    """The scalars of a view, by their text and in document order."""

    def __init__(self, view: Any) -> None:
        self.top = Location(view)
        self.holding = cache(self.search)

    @cached_property
    def by_text(self) -> dict[str, list[Location]]:
        found = defaultdict(list)
        for leaf in self.top.leaves():
            found[serialize_value(leaf.value)].append(leaf)
        return dict(found)

    @cached_property
    def ranks(self) -> dict[tuple[str | int, ...], float]:
        """The relative position of each leaf among those with the same value."""
        groups = self.by_text.values()
        return {leaf.trail: (rank + 0.5) / len(leaves) for leaves in groups for rank, leaf in enumerate(leaves)}

    def search(self, text: str) -> list[Location]:
        if text in self.by_text or len(text) < MIN_PART_IN_TEXT_LENGTH:
            return self.by_text.get(text, [])
        return [leaf for whole, leaves in self.by_text.items() if text in whole for leaf in leaves]


def find_counterpart(location: Location, here: Leaves, there: Leaves) -> Location | None:
    """Find the value of `location` in the other reading: at the same path if it is there, and otherwise by its text."""
    same = follow(there.top, location.trail)
    if same and same.is_leaf == location.is_leaf and (not same.is_leaf or same.value == location.value):
        return same
    leaves = [leaf for leaf in location.leaves() if there.holding(serialize_value(leaf.value))]
    if not leaves:
        return None
    rarest = min(leaves, key=lambda leaf: len(there.holding(serialize_value(leaf.value))))
    containers = there.holding(serialize_value(rarest.value))
    twin = containers[int(here.ranks.get(rarest.trail, 0) * len(containers))]
    if location.is_leaf:
        return twin
    records = (outer for outer in reversed(twin.ancestors) if outer.is_member and not outer.is_leaf)
    return twin if twin.trail[-2:-1] == ("lines",) else next(records, twin)


class MirroredReadings:
    def __init__(self, subject: AuditedFile, other: AuditedFile) -> None:
        self.other = other
        self.ends = Leaves(subject.end.view), Leaves(other.end.view)
        self.befores = [Leaves(each.before.view if each.before else {}) for each in (subject, other)]

    def step_like(self, step: Operation) -> Operation | None:
        location = step.source or step.location
        is_restored = get_root(location).value is not self.ends[0].top.value
        twin = find_counterpart(location, *(self.befores if is_restored else self.ends))
        if twin is None or twin.parent is None:
            return None
        if step.action != "put" and twin.is_leaf and twin.parent.is_member and twin.parent.is_array:
            # A cell of a stored row can only be emptied.
            return build_set_operation(twin, None)
        if step.action == "drop":
            return drop(twin)
        if step.action == "insert":
            container = follow(self.ends[1].top, twin.parent.trail)
            if container is None or container.is_leaf or container.is_array != isinstance(twin.key, int):
                return None
            is_shifted = isinstance(twin.key, int) and isinstance(step.key, int) and isinstance(location.key, int)
            key = max(int(twin.key) + int(step.key) - int(location.key), 0) if is_shifted else twin.key
            return insert(container, key, twin)
        if isinstance(twin.value, str) and not isinstance(step.value, CONTAINERS):
            old = str(location.value)
            return build_set_operation(
                twin, twin.value.replace(old, str(step.value), 1) if old in twin.value else str(step.value)
            )
        has_same_shape = twin.is_leaf == location.is_leaf and bool(twin.tag) == bool(location.tag)
        return build_set_operation(twin, step.value) if has_same_shape else None
