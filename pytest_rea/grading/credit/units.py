"""The units that partial credit counts whole: a cell, a paragraph, a line, a record or a setting.

Units are found by the shape of a view. A list member that contains collections, as a sheet or a table does, is a
*group*. Its other fields together are one more unit, its *header*.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pytest_rea.grading.checks.member_checks import is_blank
from pytest_rea.grading.diff.filtered_views import FilteredView, Part
from pytest_rea.grading.documents import Document
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.query.selectors import KeyPath
from pytest_rea.grading.traits import STORED
from pytest_rea.grading.values import ARRAYS, CONTAINERS, OBJECTS, is_element

# Each member of a collection with one of these keys is a unit, whatever it contains.
UNIT_COLLECTION_KEYS = ("cells", "columns", "lines")
# An object with one of these keys is a unit, and that field is its content.
CONTENT_KEYS = ("text", "value")


class Unit(NamedTuple):
    """A unit at `trail` in a view, or the header of the group there."""

    trail: KeyPath
    is_header: bool = False

    @property
    def pointer(self) -> str:
        return spell_pointer(self.trail)


def is_collection(key: str | int, value: Any) -> bool:
    """Whether the field `key` of a group contains units or other groups."""
    if key in UNIT_COLLECTION_KEYS:
        return isinstance(value, CONTAINERS)
    return isinstance(value, ARRAYS) and any(isinstance(member, CONTAINERS) for member in value)


def is_group(member: Any) -> bool:
    """Whether the list member `member` is divided into units."""
    if not isinstance(member, OBJECTS):
        return False
    if "children" in member and is_element(member):
        return bool(member["children"]) and not any(isinstance(child, str) for child in member["children"])
    if any(map(member.__contains__, CONTENT_KEYS)):
        return False
    return isinstance(member.get("cells"), CONTAINERS) or any(is_collection(key, member[key]) for key in member)


def has_header(document: Document) -> bool:
    """Whether the top of the view is a group. The size of a picture or the encoding of a text is then no unit."""
    is_stored_json = document.format == "json" and document.traits == STORED
    if is_stored_json or not isinstance(document.view, OBJECTS):
        return False
    return bool(document.traits.near) or any(is_collection(key, document.view[key]) for key in document.view)


class UnitFinder:
    """Maps locations in the view of `document` to their units."""

    def __init__(self, document: Document) -> None:
        self.has_likeness = bool(document.traits.near)
        # The groups and collections found so far, by trail, each with whether it is a group.
        self.containers: dict[KeyPath, tuple[Any, bool]] = {(): (document.view, has_header(document))}

    def find_unit(self, trail: KeyPath) -> Unit | None:
        """Return the unit that contains the value at `trail`, or None if that value is a group or a collection."""
        containers = self.containers
        if trail in containers:
            return None
        parent_trail, key = trail[:-1], trail[-1]
        if parent_trail not in containers and (unit := self.find_unit(parent_trail)):
            return unit
        parent, is_in_group = containers[parent_trail]
        try:
            value = parent[key]
        except (LookupError, TypeError):
            # A comparison joins and dissolves runs, so a trail into one may not exist in the view.
            return Unit(parent_trail)
        is_list_member = isinstance(parent, ARRAYS)
        if is_in_group:
            holds_settings = not parent_trail and not self.has_likeness and isinstance(value, OBJECTS)
            if not is_collection(key, value) and not holds_settings:
                return Unit(parent_trail, is_header=True)
        else:
            is_in_unit_collection = bool(parent_trail) and parent_trail[-1] in UNIT_COLLECTION_KEYS
            if is_in_unit_collection or not (is_group(value) if is_list_member else isinstance(value, CONTAINERS)):
                return Unit(trail)
        self.containers[trail] = value, is_list_member
        return None

    def list_units(self, side: FilteredView, part: Part) -> Iterator[tuple[Unit, Part]]:
        """Yield each unit at or under `part` that is not blank or exempt, and a header once for each field."""
        pending = [(part, part.trail)]
        while pending:
            part, trail = pending.pop()
            unit = self.find_unit(trail)
            if unit is None and isinstance(part.value, CONTAINERS):
                pending += [(inner_part, (*trail, inner_part.key)) for inner_part in reversed(side.parts(part))]
            elif side.has_content(part) and not is_blank(part.value):
                yield unit or Unit(trail), part
