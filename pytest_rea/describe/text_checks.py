"""The text check: which element's whole text shows an edit."""

from collections.abc import Iterator

from pytest_rea.changes.noise.value_patterns import holds_stamp
from pytest_rea.describe import spec_names
from pytest_rea.describe.elements import (
    has_own_text,
    has_text,
    holds_save_time,
    is_paragraph_tag,
    is_record,
    short_text,
)
from pytest_rea.describe.locations import ABSENT, SpecLocation
from pytest_rea.describe.suggestions import Suggestion, number_equals, text_equals
from pytest_rea.describe.tree_changes import SpecChange


def is_run(location: SpecLocation) -> bool:
    """Whether an element sits in its parent's text. A line of drawn text with an id of its own does not."""
    parent = location.outer_element
    if parent is None or not location.is_an_element:
        return False
    if not (parent.holds_runs or (parent.outer_element and is_paragraph_tag(parent.outer_element.name))):
        return False
    has_identifier = any(name in spec_names.IDENTIFIERS for name in location.naming_attributes)
    return not has_identifier or any(map(has_own_text, parent.ends))


def holds_text(location: SpecLocation) -> bool:
    return location.kind == "text" or (location.is_an_element and any(map(has_text, location.ends)))


def changed_element(change: SpecChange) -> SpecLocation | None:
    """The innermost element whose text is the way to check this edit, if there is one."""
    location = change.location
    if not holds_text(location):
        return None
    if location.kind == "text" or is_run(location):
        return location.outer_element
    if not location.by_position:
        return location if change.kind == "added" and not is_record(location.after) else None
    # A list's text holds the records that the edit left alone, but nothing else shows that one is gone.
    return None if change.kind == "added" and is_record(location.after) else location.outer_element


def paragraph_of(element: SpecLocation) -> SpecLocation:
    while is_run(element) and element.outer:
        element = element.outer
    return element


def above_positions(location: SpecLocation) -> tuple[SpecLocation, str]:
    """The ancestor above the outermost step by position, and its pointer, by an attribute where one names it."""
    outermost = next(step for step in reversed(list(location.outwards())) if step.is_unnamed)
    ancestor = outermost.outer
    assert ancestor
    siblings = ancestor.same_tag if ancestor.is_an_element and not ancestor.naming_attributes else None
    if siblings and (selector := siblings.selector(ancestor.places, by_attribute=True)):
        return ancestor, ancestor.pointer_ending(selector.text)
    return ancestor, ancestor.pointer


class TextChecks:
    """The text checks for some changes, and the changes that they leave nothing to say about."""

    def __init__(self, changes: list[SpecChange], noise: list[SpecChange]) -> None:
        self.noisy = {above for change in noise if holds_text(change.location) for above in change.location.outwards()}
        # Each element that was tried, with its check where it can take one.
        self.tried: dict[SpecLocation, Suggestion | None] = {}
        self.too_long: dict[SpecLocation, str] = {}
        self.same_text: set[SpecLocation] = set()
        self.covered: set[SpecChange] = set()
        # For each changed element, the one whose text shows it.
        shown_by: dict[SpecLocation, SpecLocation | None] = {}
        for change in changes:
            if element := changed_element(change):
                if element not in shown_by:
                    shown_by[element] = self.choose(element, may_climb=not change.noise)
                if shown_by[element]:
                    self.covered.add(change)
        self.checked = {element for element in shown_by.values() if element}
        self.covered |= {change for change in changes if self.is_in_checked_run(change.location)}

    def __iter__(self) -> Iterator[Suggestion]:
        return (check for check in self.tried.values() if check)

    def is_changed(self, element: SpecLocation) -> bool:
        return not any(above in self.same_text for above in element.outwards())

    def is_in_checked_run(self, location: SpecLocation) -> bool:
        run = location.outer_element if location.kind == "attribute" else None
        return bool(run and is_run(run) and holds_text(run) and not self.checked.isdisjoint(run.outwards()))

    def choose(self, element: SpecLocation, may_climb: bool) -> SpecLocation | None:
        paragraph = paragraph_of(element) if may_climb else element
        if paragraph.by_position:
            options = [above_positions(paragraph)] if may_climb else []
        elif number := number_equals(paragraph):
            self.tried[paragraph] = number
            return paragraph
        else:
            options = [(paragraph, paragraph.pointer)]
            named = next((step for step in paragraph.outwards() if step.naming_attributes and step.is_an_element), None)
            if may_climb and paragraph.counterpart and named and named is not paragraph:
                options.insert(0, (named, named.pointer))
        if not element.by_position:
            options.append((element, element.pointer))
        for location, pointer in options:
            if location not in self.tried:
                is_ancestor = location not in (element, paragraph)
                self.tried[location] = self.check_on(location, pointer, is_ancestor)
            if location in self.same_text:
                return None
            if self.tried[location] or (location is paragraph and location in self.too_long):
                break
        else:
            return None
        # Only the last resort is worth a note: an ancestor that is too long gave way to a paragraph that is not.
        for passed_over, _ in options[: options.index((location, pointer))]:
            self.too_long.pop(passed_over, None)
        return location

    def check_on(self, element: SpecLocation, pointer: str, is_ancestor: bool) -> Suggestion | None:
        if (text := short_text(element.after)) is None:
            self.too_long[element] = pointer
            return None
        if element.before is not ABSENT and short_text(element.before) == text:
            self.same_text.add(element)
        if element in self.same_text or element in self.noisy or holds_save_time(element.after):
            return None
        return None if is_ancestor and holds_stamp(text) else text_equals(element, text, pointer)
