"""Guards for a tree: a field of the members beside an edited one, as the seed has it."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice
from typing import Any

from pytest_rea.changes.noise.key_names import is_id_name
from pytest_rea.changes.noise.value_patterns import holds_stamp, is_uuid
from pytest_rea.describe.elements import holds_save_time, short_text
from pytest_rea.describe.file_noise import noise_at
from pytest_rea.describe.locations import ABSENT, SpecLocation
from pytest_rea.describe.sibling_selectors import END, NO_INDEXES, NameRank, ranked
from pytest_rea.describe.suggestions import Suggestion, number_equals, text_equals, value_equals
from pytest_rea.describe.tree_changes import holds_only
from pytest_rea.grading.values import CONTAINERS, fingerprint

MAX_SIBLINGS_GUARDED = 2
MAX_SIBLINGS_COMPARED = 24
MAX_FIELDS_COMPARED = 24
MAX_CHILDREN_SEARCHED = 96

# The way from a member to one of its fields. Each step lies in some member, and stands for its like in any other.
AncestorPath = list[SpecLocation]


def like_siblings(member: SpecLocation) -> list[SpecLocation]:
    """Those at both ends that a lasting name pairs, nearest first."""
    assert member.outer
    assert member.same_tag
    places = member.same_tag.places[END]
    middle = bisect_left(places, member.position)
    around = range(max(middle - MAX_SIBLINGS_COMPARED, 0), min(middle + MAX_SIBLINGS_COMPARED + 1, len(places)))
    nearest = [places[n] for n in sorted(around, key=lambda n: abs(n - middle)) if n != middle]
    return list(islice(filter(has_lasting_name, map(member.outer.end_member, nearest)), MAX_SIBLINGS_COMPARED))


def has_lasting_name(member: SpecLocation) -> bool:
    if member.before is ABSENT or not (names := member.naming_attributes):
        return False
    held = member.fields_at(END)
    return not any(name.endswith(("ID", "Id")) or "rsid" in name or is_uuid(held[name]) for name in names)


def like_step(location: SpecLocation, step: SpecLocation) -> SpecLocation | None:
    if step.places == NO_INDEXES:
        has_fields = location.is_an_element or holds_only(location, dict)
        return location.named(step.name) if has_fields else None
    if not (step.is_an_element and step.selector):
        return None
    places = location.members.same_tag(step.name).places[END][:MAX_CHILDREN_SEARCHED]
    return next((child for child in map(location.end_member, places) if child.selector == step.selector), None)


def follow(member: SpecLocation, way: AncestorPath) -> SpecLocation | None:
    """The same field in another member, where both ends hold it."""
    for step in way:
        inner = like_step(member, step)
        if inner is None or inner.counterpart is None:
            return None
        member = inner
    return member


def seed_value(field: SpecLocation | None) -> Any:
    if field is None or field.before is ABSENT:
        return ABSENT
    if field.is_an_element:
        text = short_text(field.before)
        return text if text and text.strip() else ABSENT
    return ABSENT if isinstance(field.before, CONTAINERS) else field.before


def other_ways(member: SpecLocation) -> Iterator[AncestorPath]:
    """A member's fields, best first, without those that only say which member it is."""
    scalars = {name: value for name, value in member.fields_at(END).items() if not isinstance(value, CONTAINERS)}
    for rank, name in ranked(scalars):
        is_a_name = rank == NameRank.IDENTIFIER or name in member.naming_attributes or is_id_name(name)
        if not is_a_name and rank != NameRank.VIEW_STATE:
            yield [member.named(name)]
    if member.is_an_element:
        yield from ([child] for child in member.end_members() if child.is_an_element and not is_id_name(child.name))
        yield []


def guard_on(file: str, field: SpecLocation | None) -> Suggestion | None:
    value = seed_value(field)
    if field is None or value is ABSENT or noise_at(file, field) or (isinstance(value, str) and holds_stamp(value)):
        return None
    if not field.is_an_element:
        return next(value_equals(field), None) if fingerprint(field.before) == fingerprint(field.after) else None
    if short_text(field.after) != value or holds_save_time(field.after):
        return None
    return number_equals(field) or text_equals(field, value)


def guards_beside(file: str, checked: SpecLocation | None) -> list[Suggestion]:
    outwards = list(checked.outwards()) if checked else []
    members = (step for step in outwards if step.kind != "entry" and step.naming_attributes and step.is_in_a_list)
    member = next(members, None)
    if member is None or not (siblings := like_siblings(member)):
        return []
    own_way = outwards[: outwards.index(member)][::-1]
    ways = [own_way, *islice(other_ways(siblings[0]), MAX_FIELDS_COMPARED)]
    varying, sometimes_empty = [], []
    for way in ways:
        held = [value for one in (*siblings, member) if (value := seed_value(follow(one, way))) is not ABSENT]
        if len(set(map(fingerprint, held))) < 2:
            continue
        if way is own_way or "" not in held:
            varying.append(way)
        else:
            sometimes_empty.append(way)
    # Nothing can vary among the siblings of a member that has only one.
    for way in varying + sometimes_empty + (ways if len(siblings) == 1 else []):
        fields = (follow(sibling, way) for sibling in siblings if way is own_way or not is_named_by(sibling, way))
        if chosen := list(islice(filter(None, (guard_on(file, field) for field in fields)), MAX_SIBLINGS_GUARDED)):
            return chosen
    return []


def is_named_by(member: SpecLocation, way: AncestorPath) -> bool:
    return bool(way) and way[0].places == NO_INDEXES and way[0].name in member.naming_attributes
