"""Tells an object that replaced another from one that was edited. A comparison pairs both alike."""

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.grading.query.selectors import KeyPath
from pytest_rea.grading.traits import Traits

# No edit of an object gives it one of these keys, or takes one away.
CONTENT_KEYS = frozenset({"image", "rows", "chart", "diagram", "shapes", "x1"})


def is_replacement(before: Location, after: Location) -> bool:
    return CONTENT_KEYS.intersection(before.value) != CONTENT_KEYS.intersection(after.value)


def split_replaced_objects(changes: list[ValueChange], traits: Traits) -> list[ValueChange]:
    """Return `changes`, with a removal and an addition for each object that became one of another kind.

    That is what happens to an empty placeholder when a picture or a table is inserted into it.
    """
    for template in traits.boxes:
        coverage, depth = Coverage([template.pattern]), template.pattern.count("/")
        replaced_trails: set[KeyPath] = set()
        split_changes = []
        for change in changes:
            pairs = change.pairs[:depth] if len(change.location.trail) > depth else []
            if not pairs or not coverage.names(pairs[-1][1]) or not is_replacement(*pairs[-1]):
                split_changes.append(change)
            elif pairs[-1][1].trail not in replaced_trails:
                lists, (before, after) = pairs[-2:]
                replaced_trails.add(after.trail)
                split_changes += [ValueChange("removed", before, None, lists), ValueChange("added", None, after, lists)]
        changes = split_changes
    return changes
