"""The changes between two views of a tree (XML, JSON, a key file or an archive), as the specification pairs them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import filterfalse
from typing import cast

from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.describe.elements import has_own_text
from pytest_rea.describe.locations import ABSENT, SpecLocation
from pytest_rea.describe.sibling_selectors import END, SEED, IndexPair
from pytest_rea.grading.diff.differences import Counterparts, walk_differences
from pytest_rea.grading.values import fingerprint, json_equal

TREE_FORMATS = ("xml", "json", "keyfile", "zip")


@dataclass(eq=False, slots=True)
class SpecChange(ValueChange):
    noise: str | None = None

    @property
    def location(self) -> SpecLocation:
        return cast(SpecLocation, self.after or self.before)

    @property
    def is_unnamed_move(self) -> bool:
        """Selectors do not see order. Only a plain index shows it."""
        return self.kind == "moved" and not self.location.takes_indexes


def is_layout(member: SpecLocation) -> bool:
    """Whitespace that only sets elements apart."""
    if member.kind != "text" or member.outer is None or any(map(str.strip, member.ends)):
        return False
    return any("\n" in text for text in member.ends) and not any(map(has_own_text, member.outer.ends))


def members_at(location: SpecLocation, places: Iterable[IndexPair]) -> Iterator[SpecLocation]:
    return filterfalse(is_layout, map(location.member, places))


def changed_fields(location: SpecLocation) -> Iterator[SpecLocation]:
    before, after = location.fields_at(SEED), location.fields_at(END)
    for name in after | before:
        old, new = before.get(name, ABSENT), after.get(name, ABSENT)
        # Python takes true for 1, so only equal values need the slower look.
        if old != new or (type(old) is not str and fingerprint(old) != fingerprint(new)):
            yield location.named(name)


def entry_view(entry: SpecLocation) -> SpecLocation | None:
    """An entry's view, where it is a tree of one format wherever the entry exists."""
    formats = {value["format"] for value in entry.ends}
    if len(formats) > 1 or not formats <= set(TREE_FORMATS) or any(value["view_error"] for value in entry.ends):
        return None
    before, after = (ABSENT if value is ABSENT else value["view"] for value in (entry.before, entry.after))
    return SpecLocation(entry, "view", formats.pop(), before, after)


def holds_only(location: SpecLocation, container: type) -> bool:
    return all(type(value) is container for value in location.ends)


def parts_of(location: SpecLocation) -> Iterator[SpecLocation]:
    """What differs directly inside a container. Where one end lacks the container, that is all that it holds."""
    before, after = location.before, location.after
    if location.kind == "entry":
        if fingerprint(before) != fingerprint(after):
            yield entry_view(location) or location.named("sha256")
    elif location.kind == "view" and location.format == "xml":
        if location.counterpart and any("doctype" in view for view in location.ends):
            yield location.named("doctype")
        before, after = (ABSENT if view is ABSENT else view["root"] for view in (before, after))
        yield SpecLocation(location, "root", location.value["root"]["name"], before, after)
    elif location.is_an_element:
        if location.counterpart and before["name"] != after["name"]:
            yield SpecLocation(location, "key", "name", before["name"], after["name"])
        yield from changed_fields(location)
        yield from members_at(location, location.members.changed())
    elif location.format == "zip" or holds_only(location, list):
        yield from members_at(location, location.members.changed())
    else:
        yield from changed_fields(location)


class SpecPairing:
    """The walk's strategy. Each value at the end, and each that only the seed has, is a `SpecLocation`."""

    def counterparts(self, old: Location, new: Location) -> Iterator[Counterparts[Location]] | None:
        location = cast(SpecLocation, new)
        is_structure = location.is_an_element or location.kind == "entry"
        if is_structure or holds_only(location, list) or holds_only(location, dict):
            return self.inside(location)
        # A whole file that is one value came or went.
        return None if location.counterpart else self.sides_of(location)

    def same(self, old: Location, new: Location) -> bool:
        return not cast(SpecLocation, new).is_digest and json_equal(old.value, new.value)

    def inside(self, location: SpecLocation) -> Iterator[Counterparts[Location]]:
        for part in parts_of(location):
            yield from self.sides_of(part)
        # An archive is not asked: the order of its entries says nothing.
        if location.is_an_element or holds_only(location, list):
            for member in members_at(location, location.members.moved()):
                yield member.counterpart, member, True

    def sides_of(self, part: SpecLocation) -> Iterator[Counterparts[Location]]:
        if part.counterpart:
            yield part.counterpart, part, False
        elif part.format == "keyfile" and type(part.value) is dict and part.value:
            # A key file is always told key by key.
            yield from self.inside(part)
        elif part.after is ABSENT:
            yield part, None, False
        else:
            yield None, part, False


def spec_changes(top: SpecLocation, pairing: SpecPairing | None = None) -> list[SpecChange]:
    """In document order."""
    differences = walk_differences(pairing or SpecPairing(), top.container(SEED), top)
    return [SpecChange(*difference) for difference in differences]
