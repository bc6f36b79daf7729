"""Counts the text edits of a long list that lie past every limit of a description, without building their changes.

A sorted worksheet has one change for each cell. A description lists the first ones and only counts the others.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

from pytest_rea.changes.change import Change
from pytest_rea.changes.locations import Location
from pytest_rea.changes.noise.detection import noise_plugins
from pytest_rea.changes.noise.value_patterns import match_shapes
from pytest_rea.describe.elements import MAX_TEXT_LENGTH
from pytest_rea.describe.listing import MAX_ITEMS, MAX_VALUES
from pytest_rea.describe.locations import SpecLocation
from pytest_rea.describe.proof import MAX_TRIES
from pytest_rea.describe.sibling_selectors import fits_a_selector
from pytest_rea.describe.spec_names import IDENTIFIERS, is_name_like, spec_noise_of
from pytest_rea.describe.text_checks import TextChecks, is_run
from pytest_rea.describe.tree_changes import SpecChange, SpecPairing, spec_changes
from pytest_rea.grading.diff.differences import Counterparts
from pytest_rea.grading.values import json_equal

# After this many elements with a text check each, no list or suggestion can reach a later text edit.
LISTED_ELEMENT_COUNT = max(MAX_TRIES, MAX_ITEMS, MAX_VALUES)


class TextEdit(NamedTuple):
    tags: tuple[str, ...]
    labels: tuple[str, ...]
    before: str
    after: str


def are_distinguishable(names: Sequence[str], attributes: Sequence[dict[str, str]]) -> bool:
    """Return whether each sibling has a selector. A false result is inconclusive."""
    for tag, count in Counter(names).items():
        if count == 1:
            continue
        group = [held for name, held in zip(names, attributes, strict=True) if name == tag]
        # Where an element has an identifier, no other attribute may name it.
        keys = [key for key in IDENTIFIERS if any(key in held for held in group)] or list(group[0])
        if not any(is_unique_key(key, group) for key in keys):
            return False
    return True


def is_unique_key(key: str, group: Sequence[dict[str, str]]) -> bool:
    values = {held.get(key) for held in group}
    is_declaration = key.partition(":")[0] == "xmlns"
    return len(values) == len(group) and not is_declaration and all(fits_a_selector(key, value) for value in values)


class TextEditCollector:
    """Compares two elements that may differ only in the text of leaves which selectors can name."""

    def __init__(self) -> None:
        self.edits: list[TextEdit] = []
        self.text_length = 0

    def compare_children(self, before: Any, after: Any, tags: tuple[str, ...], labels: tuple[str, ...]) -> bool:
        """Collect the edits under `before` and `after`. Return false if they differ in any other way."""
        old_children, new_children = before["children"], after["children"]
        if len(old_children) != len(new_children):
            return False
        if len(new_children) == 1 and type(old := old_children[0]) is str and type(new := new_children[0]) is str:
            self.text_length += len(new)
            if old != new and not json_equal(old, new):
                self.edits.append(TextEdit(tags, labels, old, new))
            return self.text_length <= MAX_TEXT_LENGTH and (old == new or not (old.isspace() and new.isspace()))
        names, attributes = [], []
        for old, new in zip(old_children, new_children, strict=True):
            if type(old) is str or type(new) is str:
                return False
            name, held = new["name"], new["attributes"]
            if name != old["name"] or held != old["attributes"]:
                return False
            own_labels = [value for key, value in held.items() if is_name_like(key)]
            if not self.compare_children(old, new, (*tags, name), (*labels, *own_labels)):
                return False
            names.append(name)
            attributes.append(held)
        return len(names) < 2 or are_distinguishable(names, attributes)


def is_list_item_or_field(location: SpecLocation) -> bool:
    """Return whether `location` is a member of a long list, or a child of such a member."""
    parent = location.outer_element
    if parent is None or location.kind != "element":
        return False
    grandparent = parent.outer_element
    return parent.members.is_long_list or bool(grandparent and grandparent.members.is_long_list)


class BulkEditPairing(SpecPairing):
    """A `SpecPairing` that skips the text edits which a description only counts, and adds them to `skipped_count`."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.skipped_count = 0
        self.listed_elements: set[SpecLocation] = set()
        self.has_noise_plugins = bool(noise_plugins())
        self.is_noise_by_shape: dict[object, bool] = {}

    def counterparts(self, old: Location, new: Location) -> Iterator[Counterparts[Location]] | None:
        location = cast(SpecLocation, new)
        if is_list_item_or_field(location) and (edit_count := self.count_text_edits(location)):
            if len(self.listed_elements) >= LISTED_ELEMENT_COUNT and location.outer not in self.listed_elements:
                self.skipped_count += edit_count
                return iter(())
            if location.outer not in self.listed_elements and any(TextChecks(spec_changes(location), [])):
                self.listed_elements.add(location)
        return super().counterparts(old, new)

    def count_text_edits(self, element: SpecLocation) -> int:
        """Return how many texts changed in `element`, or 0 unless those are its only changes and need no note."""
        collector = TextEditCollector()
        if element.renumberings or element.before["attributes"] != element.after["attributes"]:
            return 0
        if not collector.compare_children(element.before, element.after, element.tags, element.labels):
            return 0
        # Otherwise, a text check could be on an ancestor, and so affect other changes.
        if not element.naming_attributes or element.by_position or is_run(element):
            return 0
        if any(self.is_noise(edit, element.entry_name) for edit in collector.edits):
            return 0
        return len(collector.edits)

    def is_noise(self, edit: TextEdit, entry_name: str | None) -> bool:
        # The built-in rules depend on a text only through its shapes. A plugin's rule may depend on all of it.
        key = (entry_name, edit.tags, edit.labels, match_shapes(edit.after))
        if self.has_noise_plugins or key not in self.is_noise_by_shape:
            change = Change(self.file, "xml", edit.tags, None, edit.before, edit.after, edit.labels, entry_name)
            self.is_noise_by_shape[key] = spec_noise_of(change) is not None
        return self.is_noise_by_shape[key]


class TreeChanges(NamedTuple):
    # In document order.
    listed: list[SpecChange]
    # How many more texts changed. None of them is noise.
    skipped_count: int


def find_tree_changes(file: str, top: SpecLocation) -> TreeChanges:
    pairing = BulkEditPairing(file)
    return TreeChanges(spec_changes(top, pairing), pairing.skipped_count)
