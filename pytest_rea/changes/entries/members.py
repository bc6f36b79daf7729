"""Entries for the changes to any reading: new, removed and moved members, and changed properties."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.descriptions import (
    describe_effect,
    describe_effects,
    describe_value,
    format_name,
    format_subject,
    group_changes,
    is_unread,
    relocate_removal,
)
from pytest_rea.changes.entries.entry import DiffEntry, EntryLimits
from pytest_rea.changes.entries.joined_members import unpair_joined_members
from pytest_rea.changes.entries.sort_keys import build_columns, describe_sort
from pytest_rea.changes.location_names import (
    LABEL_LENGTH,
    format_numbers,
    list_runs,
    name_location,
    name_locations,
    name_property,
)
from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.changes.value_summaries import (
    LABEL_KEYS,
    TRANSPARENT_KEYS,
    get_label,
    is_opaque,
    join_within,
    quote_text,
    summarize_value,
)
from pytest_rea.grading.traits import Traits
from pytest_rea.grading.values import ARRAYS, CONTAINERS, OBJECTS, fingerprint, is_number

# A group with at most this many distinct effects gets an entry for each.
MAX_DISTINCT_EFFECTS = 6
MIN_MOVES_FOR_SORT = 2
# The marks of a name that does not list each of its locations.
ABRIDGED_LOCATION = re.compile(r" \(\d[\d,]* [a-z ]+\)$| and [\d,]+ more|, … \d")
# Lists that a reading omits while they are empty. One that is added whole reads better as its members.
OPTIONAL_LISTS = frozenset(
    {"objects", "images", "shapes", "notes", "comments", "annotations", "animations", "phrases", "tables"}
    | {"validations", "conditional_formats", "pivot_tables", "sparklines", "bookmarks", "fields", "outline"}
)
# The lists whose members are shown below a new slide, table, chart or page.
PART_LISTS = ("shapes", "rows", "series", "paragraphs", "items", "entries", "fields", "annotations", "layers")


def split_change(change: ValueChange, traits: Traits) -> Iterator[ValueChange]:
    """Yield `change`, or a change for each part of a format or of an optional list that was added or removed."""
    location = change.location
    is_format = location.key in TRANSPARENT_KEYS and isinstance(location.value, OBJECTS)
    is_list = location.key in OPTIONAL_LISTS and location.is_array
    if change.kind not in ("added", "removed") or not traits.places or not (is_format or is_list):
        yield change
        return
    for part in location.children():
        yield ValueChange(change.kind, change.before and part, change.after and part, change.within)


def remove_redundant(changes: Sequence[ValueChange], traits: Traits) -> Iterator[ValueChange]:
    """Yield `changes` without those that repeat others. Changes within one short list of numbers become one."""
    edited_texts = {
        change.within[1].trail[:-3] for change in changes if change.location.trail[-3:-2] == ("paragraphs",)
    }
    edited_texts |= {change.within[1].trail[:-1] for change in changes if change.within[1].key == "paragraphs"}
    merged_lists = set()
    for change in changes:
        location = change.location
        if location.key == "text" and location.trail[:-1] in edited_texts:
            continue
        # A key file lists the order of its keys, which gains and loses members as the file does.
        if location.trail[:1] in (("order",), ("group_order",)) and traits.places and change.kind != "moved":
            continue
        if location.trail[-2:-1] in (("widths",), ("levels",)) and traits.places:
            old, new = change.pairs[len(location.trail) - 2]
            if new.trail not in merged_lists:
                merged_lists.add(new.trail)
                yield ValueChange("changed", old, new, (old, new))
        else:
            yield change


def split_by_key(changes: Iterable[ValueChange], get_key: Callable[[ValueChange], Hashable]) -> list[list[ValueChange]]:
    """Return `changes` grouped by `get_key`, or no group if there would be more than `MAX_DISTINCT_EFFECTS`."""
    groups: defaultdict[Hashable, list[ValueChange]] = defaultdict(list)
    for change in changes:
        groups[get_key(change)].append(change)
        if len(groups) > MAX_DISTINCT_EFFECTS:
            return []
    return list(groups.values())


def is_rounding(change: ValueChange, traits: Traits) -> bool:
    """Return whether `change` moves or resizes a shape by the one point that converting its units can."""
    old, new = change.values
    is_box = traits.has_formatted_text and change.location.key in ("x", "y", "width", "height", "middle")
    return is_box and is_number(old) and is_number(new) and abs(old - new) <= 1


def get_document_order(change: ValueChange) -> list[int]:
    """Return a sort key that puts changes to the members of a list in their order, and others after them."""
    return [key for key in change.location.trail[:2] if isinstance(key, int)] or [sys.maxsize]


def describe_label(member: Location) -> str:
    return summarize_value(get_label(member.value) or member.value, LABEL_LENGTH)


def find_predecessor_label(member: Location) -> str | None:
    """Return the text of the nearest earlier sibling of `member` that has any."""
    if not member.parent or not isinstance(member.key, int):
        return None
    siblings = (member.parent.value[index] for index in range(member.key - 1, max(member.key - 4, -1), -1))
    labels = (sibling if isinstance(sibling, str) else get_label(sibling) for sibling in siblings)
    return next((label for label in labels if label and label.strip()), None)


@dataclass
class MemberEntries:
    """Builds the entries for changes to a document that has `traits`."""

    traits: Traits
    limits: EntryLimits

    def list_parts(self, member: Location) -> list[Location]:
        """Return what is shown below `member`, where one line cannot hold it."""
        if member.tag:
            return [child for child in member.at("children").children() if child.tag]
        if not isinstance(member.value, OBJECTS):
            return list(member.children())
        parts: list[Location] = []
        for field in member.children():
            if field.key in PART_LISTS and field.is_array:
                parts += field.children()
            elif not is_opaque(field.value, field.key) and field.value not in ("", None):
                parts.append(field)
        return parts

    def describe_part(self, part: Location, member: Location) -> str:
        value = describe_value(part, self.traits, self.limits.value_length * 4 // 3)
        if part.tag:
            return value
        return f"{' '.join(name_property(part.ancestors[len(member.trail) :]))}: {value}"

    def summarize_member(self, member: Location, name: str, omitted_keys: Sequence[str] = ()) -> str:
        """Return the summary of `member`, without `omitted_keys` and without a field that its `name` shows."""
        length = self.limits.value_length * 5 // 3
        if member.tag or is_unread(member, self.traits) or not isinstance(member.value, OBJECTS):
            return describe_value(member, self.traits, length)
        fields = {key: value for key, value in member.value.items() if key not in omitted_keys}
        for key in (*LABEL_KEYS, "range", "place"):
            text = fields.get(key)
            if len(fields) > 1 and isinstance(text, str) and name.endswith((f" {text}", f' "{text}"')):
                del fields[key]
        return summarize_value(fields, length)

    def build_addition(self, change: ValueChange) -> DiffEntry:
        """Return the entry of a new container. Its parts are details if its summary had to leave some out."""
        member, length = change.location, self.limits.value_length
        name = where = format_name(name_location(member, self.traits), with_label=not member.is_member)
        is_in_a_sequence = member.trail[-2:-1] in (("paragraphs",), ("lines",), ("slides",), ("blocks",), ("pages",))
        if is_in_a_sequence and (label := find_predecessor_label(member)):
            where += f", after {quote_text(label, LABEL_LENGTH)}"
        if member.is_leaf or (member.tag and not self.list_parts(member)):
            return DiffEntry(where, describe_effect(change, self.traits, length + length // 2))
        lists = [key for key in PART_LISTS if isinstance(member.value, OBJECTS) and key in member.value]
        lists = [key for key in lists if isinstance(member.value[key], ARRAYS) and len(member.value[key]) > 0]
        lists = [key for key in lists if isinstance(member.value[key][0], CONTAINERS)]
        parts = [part for key in lists for part in member.at(key).children()]
        summary = self.summarize_member(member, name, [key for key in lists if key != "rows"])
        if not lists and summary.endswith(("…", " more")) and not self.traits.is_all_content:
            parts = self.list_parts(member)
        details = [self.describe_part(part, member) for part in islice(parts, self.limits.detail_count)]
        return DiffEntry(where, f"added {summary}", details, len(parts))

    def build_listing(self, container: Location) -> DiffEntry:
        """Return the entry for a list or a tree of a new file, with its members as details."""
        members = self.list_parts(container)
        details = []
        for member in islice(members, self.limits.detail_count):
            name = format_name(name_location(member, self.traits), with_label=False)
            value = self.summarize_member(member, name)
            details.append(value if member.tag else f"{name}: {value}")
        if len(details) == 1 == len(members):
            return DiffEntry("", details[0])
        return DiffEntry(container.tag or str(container.key), f"{len(members):,} in all", details, len(members))

    def build_entry(self, changes: Sequence[ValueChange]) -> DiffEntry:
        """Return one entry for like `changes`. Where their effects differ, each change is a detail."""
        first = changes[0]
        is_container = first.location.is_member or not first.location.is_leaf
        if len(changes) == 1 and first.kind == "added" and is_container:
            return self.build_addition(first)
        name = name_locations([change.location for change in changes], self.traits)
        where = format_subject(name, first)
        description = describe_effects(changes, self.traits, self.limits.value_length)
        label = get_label(first.location.value) if first.kind == "removed" else None
        if label and description == f"removed {quote_text(label)}" and where.endswith((f" {label}", f' "{label}"')):
            description = "removed"
        if all(change.values == first.values for change in changes):
            if first.kind == "added" and is_container:
                description = f"added {self.summarize_member(first.location, where)}"
            if len(changes) == 1 or not ABRIDGED_LOCATION.search(name.subject):
                return DiffEntry(where, description)
        details = [self.build_entry([change]).text for change in islice(changes, self.limits.detail_count)]
        return DiffEntry(where, description, details, len(changes), is_summary=True)

    def build_moves(self, changes: Sequence[ValueChange]) -> DiffEntry:
        """Return the entry for members that moved within one list, which names the keys of a sort."""
        sides = [side for change in changes for side in (change.before, change.after) if side]
        members = changes[0].location.parent
        entry = self.build_entry(changes)
        if len(changes) < MIN_MOVES_FOR_SORT or members is None:
            return entry
        first, last = min(int(side.key) for side in sides), max(int(side.key) for side in sides)
        span = list(islice(members.children(), first, last + 1))
        old_indexes = sorted(int(change.before.key) for change in changes if change.before)
        shifts = {int(change.location.key) - int(change.before.key) for change in changes if change.before}
        if len(shifts) == 1 and len(list_runs(old_indexes)) == 1:
            positions = format_numbers(index + 1 for index in old_indexes)
            label = describe_label(changes[0].location)
            return DiffEntry(entry.location, f"moved together from positions {positions}, starting with {label}")
        order = describe_sort(build_columns([member.value for member in span]))
        order = order or join_within(map(describe_label, span), len(span), 2 * self.limits.value_length)
        return DiffEntry(format_name(name_locations(span, self.traits), with_label=False), f"reordered, now {order}")

    def split_group(self, changes: list[ValueChange]) -> Iterable[list[ValueChange]]:
        """Split like `changes` by their effect or else their new value, if they have few. Moves are split by list."""
        if changes[0].kind == "moved":
            return split_by_key(changes, lambda change: change.location.trail[:-1]) or [changes]
        by_effect = split_by_key(changes, lambda change: tuple(map(fingerprint, change.values)))
        if by_effect or changes[0].kind != "changed":
            return by_effect or [changes]
        return split_by_key(changes, lambda change: fingerprint(change.values[1])) or [changes]

    def merge_properties(self, groups: list[list[ValueChange]]) -> DiffEntry:
        """Return one entry for `groups` that each set another property of the same things."""
        names = [name_locations([change.location for change in group], self.traits) for group in groups]
        effects = [
            f"{name.property_name} {describe_effect(group[0], self.traits, self.limits.value_length)}".lstrip()
            for name, group in zip(names, groups, strict=True)
        ]
        where = format_name(names[0]._replace(property_name=""))
        description = join_within(effects, len(effects), 2 * self.limits.value_length, "; ")
        details = [] if description == "; ".join(effects) else [f"{where}: {effect}" for effect in effects]
        return DiffEntry(where, description, details, len(details), is_summary=True)

    def get_subject_key(self, group: list[ValueChange]) -> Hashable:
        """Return a key that is equal for groups that set scalar properties of the same members."""
        first = group[0]
        is_uniform = all(change.values == first.values for change in group)
        if not is_uniform or not self.traits.places or first.location.is_member or not first.location.is_leaf:
            return id(group)
        if first.location.key == "text" or not name_location(first.location, self.traits).property_name:
            return id(group)
        subjects = (change.location.owner for change in group)
        return tuple(subject.trail if subject else first.location.trail[:1] for subject in subjects)

    def list_grouped_entries(self, changes: Iterable[ValueChange]) -> Iterator[DiffEntry]:
        parts = (part for change in changes for part in split_change(relocate_removal(change), self.traits))
        by_subject: defaultdict[Hashable, list[list[ValueChange]]] = defaultdict(list)
        for like_changes in group_changes(parts):
            for group in self.split_group(like_changes):
                by_subject[self.get_subject_key(group)].append(group)
        for first, *others in by_subject.values():
            if others:
                yield self.merge_properties([first, *others])
            else:
                yield self.build_moves(first) if first[0].kind == "moved" else self.build_entry(first)

    def list_entries(self, changes: Sequence[ValueChange]) -> Iterator[DiffEntry]:
        writer_dependent = Coverage(self.traits.writer_dependent)
        major, minor, roundings = [], [], []
        for change in sorted(remove_redundant(unpair_joined_members(changes), self.traits), key=get_document_order):
            if is_rounding(change, self.traits):
                roundings.append(change.location)
            elif self.traits.writer_dependent and writer_dependent.covers(change.location):
                minor.append(change)
            else:
                major.append(change)
        yield from self.list_grouped_entries(major)
        yield from (replace(entry, is_minor=True) for entry in self.list_grouped_entries(minor))
        if roundings:
            yield DiffEntry(name_locations(roundings, self.traits).subject, "moved or resized by 1 pt", is_minor=True)
