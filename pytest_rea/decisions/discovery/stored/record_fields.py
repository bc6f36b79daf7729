"""Asks which fields of a new record the request determines, in a file whose reading has no template for it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any

from pytest_rea.changes.locations import Location
from pytest_rea.changes.noise.key_names import is_id_name, table, words
from pytest_rea.changes.noise.value_patterns import EPOCH, has_shape
from pytest_rea.changes.selector_generation import path_within
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.changes.value_summaries import summarize_value
from pytest_rea.decisions.discovery.edit import Edit, build_slug
from pytest_rea.decisions.discovery.new_items import NewItemFinder, list_values
from pytest_rea.decisions.discovery.stored.kept_parts import KeptParts, get_literal, is_switch, join_names
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option, Part
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.query.pointers import parse_pointer, spell_pointer
from pytest_rea.grading.values import as_decimal

MAX_RECORD_TYPES, MAX_RECORDS, MAX_LEAVES, MAX_SIBLINGS = 3, 6, 300, 20
MAX_FIELDS = 60
VALUE_LENGTH = 30
# Field names, without their separators.
COORDINATE_NAMES = table("x y posx posy xpos ypos cx cy relposx relposy absposx absposy positionx positiony")
SIZE_NAMES = table("width height")
# A size that may differ stays within this factor of the recorded one, so that the record stays visible.
SIZE_FACTOR = 3
# A coordinate that may differ stays within this multiple of the extent of all records.
EXTENT_FACTOR = 1.5


@dataclass
class RecordField:
    """One field of the new records of one type."""

    patterns: list[str] = field(default_factory=list)
    # It is empty for a field that only the siblings have.
    leaves: list[Location] = field(default_factory=list)
    # For a coordinate or a size, the least and the greatest plausible values.
    bounds: list[float] = field(default_factory=list)


def get_plain_name(leaf: Location) -> str:
    return "".join(words(leaf.field))


def get_field_pointer(record: Location, location: Location) -> str:
    """Return the pointer from `record` to `location`, or to the element that has `location` as its only content."""
    owner = location.owner if location.is_text_node else None
    if owner and owner is not record and not owner.value["attributes"] and len(owner.value["children"]) == 1:
        location = owner
    return spell_pointer(location.segments[len(record.trail) :])


def list_direct_fields(record: Location) -> Iterator[Location]:
    """Yield the keys of an object, or the attributes and child elements of an element."""
    if not record.tag:
        yield from record.children(0)
        return
    yield from record.at("attributes").children()
    yield from (child for child in record.at("children").children(MAX_LEAVES) if child.tag and not child.is_record)


def list_bounds(edit: Edit, leaf: Location) -> list[float]:
    """Return the least and the greatest plausible value of a coordinate or a size, and nothing for another field."""
    number, name = as_decimal(leaf.value), get_plain_name(leaf)
    if number is None or name not in COORDINATE_NAMES | SIZE_NAMES:
        return []
    value = float(number)
    if name in SIZE_NAMES:
        return [value / SIZE_FACTOR, value * SIZE_FACTOR]
    # The other records show how large the page or the canvas is.
    others = (as_decimal(each) for each in list_values(edit.versions.end, leaf.pattern, MAX_LEAVES))
    numbers = [0, value, *(float(each) for each in others if each is not None)]
    return [min(numbers) * EXTENT_FACTOR, max(numbers) * EXTENT_FACTOR]


def get_label(edit: Edit, record: Location) -> str | None:
    label = edit.selectors.label_of(record)
    return None if is_switch(label) else label


def is_generated(edit: Edit, leaf: Location) -> bool:
    """Return whether `leaf` is exempt already, as an id or a time is. A numeral that may be reformatted is not."""
    is_numeral = isinstance(leaf.value, str) and as_decimal(leaf.value) is not None and not has_shape(EPOCH, leaf.value)
    return not edit.selectors.is_steady(leaf) and (is_id_name(leaf.field) or not is_numeral)


def add_record_fields(edit: Edit, record: Location, pattern: str, fields: defaultdict[str, RecordField]) -> None:
    """Add the fields of `record` to `fields`, except those by which `pattern` selects it and those that are ids."""
    label = get_label(edit, record)
    leaves = list(islice(record.leaves(MAX_LEAVES), MAX_LEAVES))
    selector = parse_pointer(pattern)[-1]
    identifying = [leaf for leaf in leaves if str(leaf.value) == label or f"[{path_within(record, leaf)}" in selector]
    identifying_pointers = {get_field_pointer(record, leaf) for leaf in identifying}
    for leaf in leaves:
        pointer = get_field_pointer(record, leaf)
        if pointer in identifying_pointers or is_generated(edit, leaf):
            continue
        record_field = fields[build_slug(leaf.field)]
        record_field.patterns.append(pattern + pointer)
        record_field.leaves.append(leaf)
        # Without a label, its coordinates may be all that the request says about a record.
        # A record that repeats them is a path, whose shape is content.
        if label and not any(step.is_record for step in leaf.ancestors[len(record.trail) :]):
            record_field.bounds += list_bounds(edit, leaf)
    own_pointers = {get_field_pointer(record, location) for location in list_direct_fields(record)}
    siblings = record.parent.children(MAX_SIBLINGS) if record.parent else ()
    for sibling in (sibling for sibling in siblings if sibling.segment == record.segment):
        for location in list_direct_fields(sibling):
            if (pointer := get_field_pointer(sibling, location)) not in own_pointers:
                fields[build_slug(location.field)].patterns.append(pattern + pointer)


def build_part(name: str, record_field: RecordField) -> Part:
    """Return the part for a field. Only coordinates and sizes are not required by default."""
    if not record_field.bounds:
        return Part(name, is_default=True)
    literals: list[Any] = [get_literal(leaf) for leaf in record_field.leaves]
    aspects = [Aspect.POSITION, Aspect.ALIGNMENT, Aspect.SIZE, Aspect.INSIDE, Aspect.UNOBSCURED, Aspect.COPY]
    # As a text, a small number also counts as stated.
    return Part(name, aspects, [f"{literal:g}" for literal in literals if isinstance(literal, float)])


def apply_kept_fields(
    edit: Edit, fields: dict[str, RecordField], option: Option, kept_names: Collection[str]
) -> Option:
    exemptions, checks = [], []
    for name, record_field in fields.items():
        if name in kept_names:
            continue
        patterns = list(dict.fromkeys(record_field.patterns))
        exemptions += [Exemption("value", pattern, in_the_rest=False) for pattern in patterns]
        if bounds := record_field.bounds:
            meets = f"[.>={min(bounds):.9g}][.<={max(bounds):.9g}]"
            checks.append(edit.build_check(f"plausible {name}", "every", scope=patterns, meets=meets))
    return replace(option, exemptions=exemptions, checks=checks)


def describe_field(name: str, record_field: RecordField) -> str:
    values = dict.fromkeys(summarize_value(leaf.value, VALUE_LENGTH) for leaf in record_field.leaves)
    return f"{name}: {', '.join(islice(values, 2))}{', …' * (len(values) > 2)}"


def build_fields_decision(edit: Edit, finder: NewItemFinder, changes: list[ValueChange]) -> Decision | None:
    fields: defaultdict[str, RecordField] = defaultdict(RecordField)
    for change in changes:
        segments = finder.build_segments(change)
        if segments is None:
            return None
        add_record_fields(edit, change.location, spell_pointer(segments), fields)
    if not 0 < len(fields) <= MAX_FIELDS:
        return None
    record = changes[0].location
    list_name = (record.parent and record.parent.key) or "the list"
    noun = record.field if record.tag else "item" if list_name == "items" else f"item of {list_name}"
    labels = [f'"{label[:VALUE_LENGTH]}"' for each in changes if (label := get_label(edit, each.location))]
    subject = f"{'each' if len(changes) > 1 else 'the'} new {noun}" + (f" ({join_names(labels)})" if labels else "")
    sentences = [f"Which other fields of {subject} does the request determine?"]
    if recorded := [describe_field(name, each) for name, each in fields.items() if each.leaves]:
        sentences.append(f"The recording has {'; '.join(recorded)}.")
    if unset_names := [name for name, each in fields.items() if not each.leaves]:
        sentences.append(f"Not set in the recording: {', '.join(unset_names)}.")
    parts = [build_part(name, record_field) for name, record_field in fields.items()]
    permission = "may differ, though a coordinate or a size must stay plausible"
    if not any(record_field.bounds for record_field in fields.values()):
        permission = "may differ"
    options = KeptParts(parts, "FIELDS", "must be as recorded", permission, partial(apply_kept_fields, edit, fields))
    decision_id = edit.build_id(f"new {noun}", "fields")
    return options.build_decision(decision_id, "style", edit.versions.file, " ".join(sentences))


def discover_record_fields(edit: Edit) -> Iterator[Decision]:
    traits = edit.versions.end.traits
    if traits.new_items or (traits.is_all_content and not traits.has_records):
        return
    changes_by_type: defaultdict[tuple[str, ...], list[ValueChange]] = defaultdict(list)
    for change in edit.changes:
        record = change.location
        if change.kind == "added" and record.is_member and not (record.is_leaf or record.is_array or record.is_entry):
            changes_by_type[record.segments].append(change)
    finder = NewItemFinder(edit)
    for changes in islice(changes_by_type.values(), MAX_RECORD_TYPES):
        if len(changes) <= MAX_RECORDS and (decision := build_fields_decision(edit, finder, changes)):
            yield decision
