"""Finds the few members that an edit added to a list or moved in it, and what their neighbours say of their index."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.positions import (
    Section,
    get_member_label,
    has_reading_order,
    is_placed,
    list_neighbours,
)
from pytest_rea.grading.checks.member_checks import is_blank
from pytest_rea.grading.query.selectors import KeyPath

# A list with more new members than this keeps their recorded indexes. Sheets have the second limit.
MAX_MEMBERS, MAX_SHEETS = 4, 12
MAX_NAMED_NEIGHBOURS = 20
MIN_SORTED_LABELS = 4
# The order of these lists follows from a text or a table.
DEPENDENT_LISTS = ("phrases", "cells", "widths", "tabs", "notes", "bookmarks", "fields", "changes", "images")


class Placement(NamedTuple):
    """A new or moved member."""

    change: ValueChange
    selector: str
    section: Section

    @property
    def member(self) -> Location:
        return self.change.location


class Bounds(NamedTuple):
    """The members between which another must be. None is the edge of the list."""

    opening: Location | None
    closing: Location | None


def is_sheet(member: Location, edit: Edit) -> bool:
    return edit.selectors.traits.has_cells and len(member.trail) == 2 and member.trail[0] == "sheets"


def has_visible_index(member: Location, edit: Edit) -> bool:
    """Return whether `member` is in a list in which a person can choose its index."""
    selectors = edit.selectors
    if not isinstance(member.key, int) or member.is_entry or member.property_name or is_blank(member.value):
        return False
    if selectors.unordered.names(member) or selectors.restackable.names(member) or member.is_text_node:
        return False
    if len(member.trail) > 1 and member.trail[-2] in DEPENDENT_LISTS and selectors.traits.is_all_content:
        return False
    return isinstance(member.value, str) or member.is_record or bool(member.tag and selectors.traits.is_all_content)


def group_by_list(edit: Edit) -> Iterator[list[ValueChange]]:
    """Yield the added and moved members of each list that has few of them."""
    changes_by_list: defaultdict[KeyPath, list[ValueChange]] = defaultdict(list)
    for change in edit.changes:
        if change.kind in ("added", "moved") and isinstance(change.location.key, int):
            changes_by_list[change.location.trail[:-1]].append(change)
    for changes in changes_by_list.values():
        first = changes[0].location
        limit = MAX_SHEETS if is_sheet(first, edit) else MAX_MEMBERS if is_placed(first, edit.selectors.traits) else 1
        if len(changes) <= limit and (visible := [each for each in changes if has_visible_index(each.location, edit)]):
            yield sorted(visible, key=lambda change: int(change.location.key))


def is_in_sorted_list(member: Location, section: Section, edit: Edit) -> bool:
    """Return whether the labels of `member` and its nearest neighbours are in alphabetical order, or its reverse."""
    members = [*section.earlier[:MAX_NAMED_NEIGHBOURS][::-1], member, *section.later[:MAX_NAMED_NEIGHBOURS]]
    labels = [
        get_member_label(each, edit.selectors.traits).casefold() for each in members if edit.selectors.label_of(each)
    ]
    is_in_order = all(a <= b for a, b in pairwise(labels)) or all(a >= b for a, b in pairwise(labels))
    return is_in_order and len(set(labels)) >= MIN_SORTED_LABELS


def is_appended(change: ValueChange, section: Section, edit: Edit) -> bool:
    """Return whether the member was put at the end of an unsorted section, where its index has no meaning."""
    member = change.location
    if is_sheet(member, edit):
        return change.kind == "added"
    if (
        has_reading_order(member)
        or section.later
        or not section.earlier
        or not is_placed(member, edit.selectors.traits)
    ):
        return False
    return not is_in_sorted_list(member, section, edit)


def was_within(change: ValueChange, bounds: Bounds) -> bool:
    """Return whether the moved member of `change` was within `bounds` before the edit."""
    earlier_members = list(change.within[0].value)
    indexes = []
    for member in (bounds.opening, change.before, bounds.closing):
        if member and member.value in earlier_members:
            indexes.append(earlier_members.index(member.value))
    return indexes == sorted(indexes)


def list_bounding_lines(bound: Location | None, step: int) -> list[str]:
    """Return the line `bound` and the lines beyond it, as far as one that the file has only once."""
    lines = []
    for line in [bound, *list_neighbours(bound, step)] if bound else ():
        if not is_blank(line.value):
            lines.append(line.value)
            if line.parent and line.parent.value.count(line.value) == 1:
                break
    return lines
