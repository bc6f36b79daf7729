"""Finds the items that an edit added, and patterns that name them in any attempt."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.locations import Location
from pytest_rea.changes.selector_generation import POSITION_KEYS, SelectorGenerator, exclude_by_position, matching
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.grading.documents import Document
from pytest_rea.grading.query.patterns import iter_values
from pytest_rea.grading.query.pointers import parse_pointer, spell_pointer
from pytest_rea.grading.query.selectors import KeyPath
from pytest_rea.grading.values import OBJECTS

# More additions of one shape than this share a wildcard pattern, if one separates them from the existing members.
MAX_SINGLE_SELECTORS = 4
# If none does, up to this many still get a selector each.
MAX_FALLBACK_SELECTORS = 24
MEMBER_SAMPLE_SIZE = 20
SIZE_KEYS = ("width", "height", "least_height")
LINE_KEYS = ("x1", "y1", "x2", "y2")
ANCHOR_KEYS = ("wrap", "x", "y", "x_from", "y_from")
GEOMETRY_KEYS = (*POSITION_KEYS, *SIZE_KEYS, *LINE_KEYS, *ANCHOR_KEYS)


class Addition(NamedTuple):
    """Some added values, with the segments of a pattern that names them."""

    segments: list[str]
    changes: list[ValueChange]


class ItemGroup(NamedTuple):
    """The new items that one pattern names."""

    pattern: str
    # What `pattern` names in the end, and before the edit. A wildcard may also name existing items.
    values: list[Any]
    earlier_values: list[Any]
    # The first of the new items in the end.
    location: Location


class Item(NamedTuple):
    """One new or changed item of the end."""

    location: Location
    # It names the item in any attempt. Where new items are indistinguishable, it names all of them.
    pointer: str
    # For an existing item: its earlier version, and the changes inside it.
    before: Location | None = None
    changes: Sequence[ValueChange] = ()


def list_values(document: Document | None, pattern: str, limit: int | None = None) -> list[Any]:
    """Return the first `limit` values that `pattern` names in `document`."""
    return list(islice(iter_values(document.view, parse_pointer(pattern)), limit)) if document else []


def build_span_selector(members: list[Location], selectors: SelectorGenerator) -> str | None:
    """Return a selector for the range from the first to the last of `members`, if they have a position key."""
    for key in selectors.traits.position_keys:
        if all(isinstance(member.value, OBJECTS) and key in member.value for member in members):
            return f"[{key}>={members[0].value[key]}][{key}<={members[-1].value[key]}]"
    return None


def exclude_from_selectors(selectors: SelectorGenerator, patterns: Iterable[str]) -> SelectorGenerator:
    """Return a copy of `selectors` that uses no value under `patterns`."""
    coverage = Coverage(patterns)
    restricted = copy(selectors)
    restricted.steps = {}
    restricted.is_steady = lambda leaf: selectors.is_steady(leaf) and not coverage.covers(leaf)
    return restricted


class NewItemFinder:
    """Finds new items by pattern. No selector in its results uses a value that a template of the reading may exempt."""

    def __init__(self, edit: Edit, exempt_patterns: Iterable[str] = ()) -> None:
        self.edit = edit
        patterns = list(exempt_patterns)
        for box in edit.versions.end.traits.boxes:
            patterns += [f"{box.pattern}/{key}" for key in GEOMETRY_KEYS]
            if box.is_anchored:
                patterns += [f"{box.pattern.rsplit('/', 2)[0]}/{key}" for key in ("format", "style")]
        for template in edit.versions.end.traits.new_items:
            if not template.pattern and edit.versions.before:
                # It is about a new file.
                continue
            pointers = [pointer for part in template.parts for pointer in part.pointers]
            patterns += [template.pattern + pointer for pointer in pointers if not pointer.endswith("]")]
        self.item_selectors = exclude_from_selectors(edit.selectors, patterns)
        self.box_coverage = Coverage(box.pattern for box in edit.versions.end.traits.boxes)
        self.groups: dict[str, ItemGroup] = {}

    def build_shared_segments(self, changes: list[ValueChange]) -> list[str] | None:
        """Return a pattern for all of `changes`, or None if it names existing members and they are few."""
        first, last = changes[0], changes[-1]
        shared = [pair for pair, other in zip(first.pairs, last.pairs, strict=False) if pair[1] is other[1]]
        prefix = self.edit.selectors.pattern(shared)
        rest = list(first.location.segments[len(shared) :])
        if list_values(self.edit.versions.before, prefix + spell_pointer(rest), limit=1):
            members = [change.location.ancestors[len(shared)] for change in (first, last)]
            span = build_span_selector(members, self.edit.selectors)
            if span is None and len(changes) <= MAX_FALLBACK_SELECTORS:
                return None
            rest[0] = span or rest[0]
        return [*parse_pointer(prefix), *rest]

    def build_step(self, location: Location, earlier_list: Location | None = None) -> str | None:
        """Return a key or a selector for the new value at `location` that names nothing in `earlier_list`."""
        if not location.is_member:
            return str(location.key)
        if selector := self.item_selectors.selector(location, earlier_list):
            return selector
        conditions = [clue.condition for clue in self.item_selectors.clues(location)[:MEMBER_SAMPLE_SIZE]]
        if earlier_list and self.box_coverage.names(location):
            conditions += [exclude_by_position(condition, location, earlier_list) for condition in conditions]
        return next((condition for condition in conditions if not matching(condition, earlier_list, {})), None)

    def build_segments(self, change: ValueChange) -> list[str] | None:
        """Return a pattern for the value that `change` added, or None if no selector names it."""
        location = change.location
        if not location.parent:
            return []
        step = self.build_step(location, change.within[0])
        container = self.edit.selectors.pointer(change.pairs)
        return [*parse_pointer(container), step] if step and container is not None else None

    @cached_property
    def additions(self) -> list[Addition]:
        changes_by_shape: defaultdict[tuple[str, ...], list[ValueChange]] = defaultdict(list)
        for change in self.edit.changes:
            if change.kind == "added":
                changes_by_shape[change.location.segments].append(change)
        additions = []
        for changes in changes_by_shape.values():
            if len(changes) > MAX_SINGLE_SELECTORS and (shared := self.build_shared_segments(changes)):
                additions.append(Addition(shared, changes))
                continue
            for change in changes:
                if (segments := self.build_segments(change)) is not None:
                    additions.append(Addition(segments, [change]))
        return additions

    def find_new_items(self, pattern: str) -> Iterator[Item]:
        """Yield each new item that `pattern` names and that a selector can find."""
        coverage, depth = Coverage([pattern]), len(parse_pointer(pattern))
        for change in self.edit.changes:
            if change.kind != "added" or len(change.location.trail) > depth:
                continue
            locations = list(filter(coverage.names, change.location.walk(lambda each: len(each.trail) > depth)))
            segments = self.build_segments(change) if locations else None
            for location in locations if segments is not None else ():
                assert segments is not None
                steps = [self.build_step(inner) for inner in location.ancestors[len(segments) :]]
                if None not in steps:
                    yield Item(location, spell_pointer([*segments, *map(str, steps)]))

    def find_changed_items(self, pattern: str, is_relevant: Callable[[ValueChange], bool]) -> Iterator[Item]:
        """Yield each existing item that `pattern` names and that has a change which `is_relevant`."""
        coverage, depth = Coverage([pattern]), len(parse_pointer(pattern))
        changes_by_item: defaultdict[KeyPath, list[ValueChange]] = defaultdict(list)
        for change in self.edit.changes:
            if len(change.location.trail) > depth:
                changes_by_item[change.within[1].trail[:depth]].append(change)
        for changes in changes_by_item.values():
            pairs = changes[0].pairs[:depth]
            before, location = pairs[-1]
            is_match = coverage.names(location) and any(map(is_relevant, changes))
            if is_match and (pointer := self.item_selectors.pointer(pairs)):
                # A picture's hash still names it after restacking, unlike its index.
                is_picture = self.box_coverage.names(location) and "image" in location.value
                if is_picture and (selector := self.item_selectors.selector(location, before.parent, before)):
                    pointer = spell_pointer([*parse_pointer(pointer)[:-1], selector])
                yield Item(location, pointer, before, changes)

    def find_groups(self, pattern: str, is_outermost: bool = False) -> Iterator[ItemGroup]:
        """Yield the new items that `pattern` names. With `is_outermost`, omit those inside another new value."""
        coverage, steps = Coverage([pattern]), parse_pointer(pattern)
        versions = self.edit.versions
        for segments, changes in self.additions:
            if is_outermost and len(segments) != len(steps):
                continue
            candidates = (
                location
                for change in changes[:MEMBER_SAMPLE_SIZE]
                for location in change.location.walk(lambda each: len(each.trail) > len(steps), MEMBER_SAMPLE_SIZE)
            )
            first_item = next(filter(coverage.names, candidates), None)
            if first_item is None:
                continue
            narrowed = [step if segment == "*" else segment for segment, step in zip(segments, steps, strict=False)]
            group_pattern = spell_pointer([*narrowed, *steps[len(segments) :]])
            if group_pattern not in self.groups:
                values = [list_values(document, group_pattern) for document in (versions.end, versions.before)]
                self.groups[group_pattern] = ItemGroup(group_pattern, values[0], values[1], first_item)
            yield self.groups[group_pattern]
