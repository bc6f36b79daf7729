"""Changes and their locations in a line of plain words, for `rea diff` and for the questions of `rea decide`.

Every result is one line with no control character, no pointer, no digest and no likeness:

    describe_location(location, traits)     slide 2, shape 3 ("Opening hours"), font size
    describe_locations(locations, traits)   Orders!H2:H181
    describe_value(location, traits)        36 pt
    describe_change(change, traits)         slide 1, title, font size: 44 pt → 36 pt
    describe_changes(changes, traits)       slides 1-7, title, font size: 44 pt → 36 pt
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from pytest_rea.changes.location_names import LocationName, name_location, name_locations
from pytest_rea.changes.locations import Location
from pytest_rea.changes.units import get_unit
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.changes.value_summaries import (
    DEFAULT_LENGTH,
    MIN_FIELD_LENGTH,
    escape_text,
    get_label,
    get_object_kind,
    is_opaque,
    join_within,
    quote_text,
    summarize_cell,
    summarize_text_change,
    summarize_value,
    truncate_text,
)
from pytest_rea.grading.traits import Traits
from pytest_rea.grading.values import is_number

MAX_EFFECTS_COMPARED = 200
VERBS = ("added ", "removed ", "set to ", "removed, was ", "moved ")


def format_name(name: LocationName, with_label: bool = True) -> str:
    subject = f"{name.subject} ({name.label})" if name.label and with_label else name.subject
    return ", ".join(filter(None, [subject, name.property_name])) or "the file"


def format_subject(name: LocationName, change: ValueChange) -> str:
    """Return `name` for the line of `change`. It needs no label if the line shows the member's own text."""
    return format_name(name, with_label=change.kind == "moved" or name.property_name not in ("", "text"))


def describe_location(location: Location, traits: Traits) -> str:
    """Return where `location` is, in the words of the reading that has `traits`."""
    return format_name(name_location(location, traits))


def describe_locations(locations: Sequence[Location], traits: Traits) -> str:
    """Return where all `locations` are, as a range where they form one. `locations` must not be empty."""
    return format_name(name_locations(locations, traits))


def is_unread(location: Location, traits: Traits) -> bool:
    """Return whether `location` is among the digests of the parts of an office file that its reading does not show."""
    return (traits.has_cells or traits.has_formatted_text) and "unread" in location.trail


def describe_value(location: Location, traits: Traits, length: int = DEFAULT_LENGTH) -> str:
    """Return the value at `location` in about `length` characters at most, with its unit where that is known."""
    value = location.value
    if is_opaque(value, location.key) or is_unread(location, traits):
        return "(content)"
    if traits.has_cells and "cells" in location.trail:
        if location.key == "relative" and location.parent and "formula" in location.parent.value:
            return escape_text(truncate_text(location.parent.value["formula"], length))
        if location.trail[-2] == "cells" and "value" in value:
            return summarize_cell(value, length)
    summary = summarize_value(value, length)
    unit = get_unit(location, traits) if is_number(value) else None
    return f"{summary}{'' if unit == '°' else ' '}{unit}" if unit else summary


def relocate_removal(change: ValueChange) -> ValueChange:
    """Return `change`, with a removed property named by the later version of its owner, which may have moved."""
    if change.kind != "removed" or change.location.is_member or change.within[1].trail == change.location.trail:
        return change
    location = Location(change.location.value, change.location.key, change.within[1])
    return ValueChange("removed", location, None, change.within)


def get_member_number(member: Location, traits: Traits) -> int:
    """Return the position of `member` in its list, from 1. A sheet's row has its own number."""
    if traits.has_cells and member.trail[-2:-1] == ("rows",):
        return int(member.value["row"])
    return int(member.key) + 1


def describe_effect(change: ValueChange, traits: Traits, length: int = DEFAULT_LENGTH) -> str:
    """Return what `change` did, without its location: "44 pt → 36 pt", "set to #ff0000" or "removed ..."."""
    old, new = change.values
    if change.before and change.after and change.kind == "moved":
        old_number, new_number = (get_member_number(side, traits) for side in (change.before, change.after))
        is_named = not traits.has_cells and get_label(new) is not None
        content = "" if is_named else f" {summarize_value(new, MIN_FIELD_LENGTH)}"
        return f"moved{content} from position {old_number} to {new_number}"
    if change.before and change.after:
        if is_unread(change.location, traits) or any(is_opaque(value, change.location.key) for value in (old, new)):
            return "changed"
        if isinstance(old, str) and isinstance(new, str) and change.location.key != "relative":
            return summarize_text_change(old, new, length)
        return " → ".join(describe_value(side, traits, length // 2) for side in (change.before, change.after))
    label = get_label(old) if change.kind == "removed" and change.location.is_member and traits.places else None
    if label and change.location.trail[-2:-1] == ("phrases",):
        return f"no longer {summarize_value({key: value for key, value in old.items() if key != 'text'}, length)}"
    if label and not change.location.tag:
        kind = get_object_kind(old)
        return f"removed {kind} {quote_text(label, length)}" if kind else f"removed {quote_text(label, length)}"
    value = describe_value(change.location, traits, length)
    if change.location.is_member or not change.location.is_leaf:
        return f"{change.kind} {value}"
    if change.location.value is True and traits.places:
        return "turned on" if change.after else "turned off"
    return f"set to {value}" if change.after else f"removed, was {value}"


def describe_change(change: ValueChange, traits: Traits, length: int = DEFAULT_LENGTH) -> str:
    """Return the location of `change` and what it did. `length` bounds the values that are shown."""
    return describe_changes([change], traits, length)


def describe_effects(changes: Sequence[ValueChange], traits: Traits, length: int = DEFAULT_LENGTH) -> str:
    """Return what like `changes` did, without their locations: their one effect, or as many as fit in `length`."""
    first = changes[0]
    if all(change.values == first.values for change in changes):
        return describe_effect(first, traits, length)
    effect_length = max(length // 2, MIN_FIELD_LENGTH)
    sample = changes[:MAX_EFFECTS_COMPARED]
    effects = list(dict.fromkeys(describe_effect(change, traits, effect_length) for change in sample))
    verb = next((verb for verb in VERBS if all(effect.startswith(verb) for effect in effects)), "")
    effects = [effect.removeprefix(verb) for effect in effects]
    examples = join_within(effects, 0, length, "; ")
    if len(sample) == len(changes) and examples == "; ".join(effects):
        return verb + examples
    return f"{verb}{examples}; … ({len(changes):,} in all)"


def describe_changes(changes: Sequence[ValueChange], traits: Traits, length: int = DEFAULT_LENGTH) -> str:
    """Return one line for like `changes`, such as a group of `group_changes`. `changes` must not be empty."""
    name = name_locations([relocate_removal(change).location for change in changes], traits)
    return f"{format_subject(name, changes[0])}: {describe_effects(changes, traits, length)}"


def group_changes(changes: Iterable[ValueChange]) -> list[list[ValueChange]]:
    """Group the changes of one kind to the same property of sibling members, in the order of their first changes."""
    groups: defaultdict[Hashable, list[ValueChange]] = defaultdict(list)
    for change in changes:
        groups[change.kind, change.location.segments].append(change)
    return list(groups.values())
