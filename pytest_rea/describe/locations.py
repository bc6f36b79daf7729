"""A location together with its counterpart at the other end, and the pointer that the specification gives it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal

from pytest_rea.changes.locations import Location
from pytest_rea.describe.elements import children_of, is_made_of_runs, is_paragraph_tag
from pytest_rea.describe.sibling_pairing import TEXT, Renumberings, SiblingPairing
from pytest_rea.describe.sibling_selectors import (
    END,
    NO_INDEXES,
    SEED,
    IndexPair,
    MemberName,
    SameTag,
    attributes_of,
)
from pytest_rea.describe.spec_names import is_name_like
from pytest_rea.grading.query.pointers import spell_pointer

# Not None, which is JSON's null.
ABSENT: Any = object()

ValueKind = Literal["view", "root", "element", "text", "attribute", "key", "member", "entry"]
# The key of the array or object in which a view holds values of each kind.
CONTAINER_KEYS = {"element": "children", "text": "children", "attribute": "attributes", "entry": "entries"}


class SpecLocation(Location):
    """It lies in the end's view, or in the seed's where the end lacks the value.

    `outer` is the element, object, array, entry or view around it. `name` is a tag, an attribute, a key, an entry's
    name or a view's format. Only a member of a list has `places`.
    """

    def __init__(
        self,
        outer: SpecLocation | None,
        kind: ValueKind,
        name: str,
        before: Any,
        after: Any,
        places: IndexPair = NO_INDEXES,
    ) -> None:
        self.outer, self.kind, self.name = outer, kind, name
        self.before, self.after, self.places = before, after, places
        self.is_an_element = kind in ("root", "element")
        self.containers: dict[tuple[int, str], Location] = {}
        if after is ABSENT:
            super().__init__(before, *self.key_and_parent(SEED))
        else:
            super().__init__(after, *self.key_and_parent(END))
        # The same value in the seed's view, where both ends have it.
        self.counterpart = None if before is ABSENT or after is ABSENT else Location(before, *self.key_and_parent(SEED))
        self.format: str = outer.format if outer and kind != "view" else name
        self.renumberings: Renumberings = outer.renumberings if outer and kind != "view" else {}
        self.entry_name: str | None = outer.entry_name if outer else None
        if kind == "entry":
            self.entry_name = name
        # The tags and keys down to here, and the values of the name-like attributes and keys on the way.
        self.tags: tuple[str, ...] = outer.tags + self.own_tags(outer) if outer else ()
        self.labels: tuple[str, ...] = outer.labels + self.own_labels() if outer else ()

    def key_and_parent(self, side: int) -> tuple[str | int, Location | None]:
        key: str | int | None = self.places[side]
        if key is None:
            key = self.kind if self.kind in ("view", "root") else self.name
        return key, self.outer and self.outer.container(side, CONTAINER_KEYS.get(self.kind))

    def container(self, side: int, key: str | None = None) -> Location:
        """This value at an end that has it, or its children, attributes or entries there."""
        location = self.counterpart if side == SEED and self.counterpart else self
        if key is None:
            return location
        if (side, key) not in self.containers:
            self.containers[side, key] = location.at(key)
        return self.containers[side, key]

    def own_tags(self, outer: SpecLocation) -> tuple[str, ...]:
        is_list_of_groups = self.format == "keyfile" and outer.kind == "view"
        return (self.name,) if self.is_an_element or (self.kind == "key" and not is_list_of_groups) else ()

    def own_labels(self) -> tuple[str, ...]:
        if self.is_leaf or self.format == "zip" or self.kind == "view":
            return ()
        held = attributes_of(self.value, "xml" if self.is_an_element else "json")
        return tuple(value for name, value in held.items() if type(value) is str and is_name_like(name))

    @property
    def ends(self) -> list[Any]:
        return [value for value in (self.before, self.after) if value is not ABSENT]

    def outwards(self) -> Iterator[SpecLocation]:
        """This value, then those around it."""
        location: SpecLocation | None = self
        while location:
            yield location
            location = location.outer

    @property
    def outer_element(self) -> SpecLocation | None:
        return self.outer if self.outer and self.outer.is_an_element else None

    @cached_property
    def members(self) -> SiblingPairing:
        """An element's children, an archive's entries or an array's members, paired."""
        ends = self.before, self.after
        names_matter = not (self.takes_indexes or self.by_position)
        if self.is_an_element:
            arrays = [[] if end is ABSENT else children_of(end) for end in ends]
            return SiblingPairing(arrays, "xml", names_matter, self.renumberings)
        if self.format == "zip":
            return SiblingPairing([[] if end is ABSENT else end["entries"] for end in ends], "zip", names_matter, {})
        return SiblingPairing([[] if end is ABSENT else end for end in ends], "json", names_matter, {})

    def member(self, places: IndexPair) -> SpecLocation:
        members = self.members
        before, after = (ABSENT if at is None else members.arrays[side][at] for side, at in enumerate(places))
        value = before if after is ABSENT else after
        if members.dialect == "json":
            return SpecLocation(self, "member", "", before, after, places)
        if type(value) is str:
            return SpecLocation(self, "text", TEXT, before, after, places)
        kind: ValueKind = "entry" if members.dialect == "zip" else "element"
        return SpecLocation(self, kind, value["name"], before, after, places)

    def end_member(self, place: int) -> SpecLocation:
        return self.member((self.members.seed_place.get(place), place))

    def end_members(self) -> Iterator[SpecLocation]:
        return map(self.end_member, range(len(self.members.arrays[END])))

    def fields_at(self, side: int) -> Any:
        """An element's attributes, or an object."""
        if (self.before, self.after)[side] is ABSENT:
            return {}
        return self.container(side, "attributes" if self.is_an_element else None).value

    def named(self, name: str) -> SpecLocation:
        """One of those fields."""
        before, after = self.fields_at(SEED).get(name, ABSENT), self.fields_at(END).get(name, ABSENT)
        return SpecLocation(self, "attribute" if self.is_an_element else "key", name, before, after)

    @property
    def same_tag(self) -> SameTag | None:
        if not self.outer or self.kind not in ("element", "member", "entry"):
            return None
        return self.outer.members.same_tag(self.name if self.kind == "element" else "")

    @cached_property
    def selector(self) -> MemberName | None:
        siblings = self.same_tag
        return siblings.selector(self.places) if siblings else None

    @property
    def naming_attributes(self) -> tuple[str, ...]:
        return self.selector.attributes if self.selector else ()

    @property
    def is_in_a_list(self) -> bool:
        """Whether another member of its tag is at either end."""
        if not (siblings := self.same_tag):
            return False
        counts = [0 if end is ABSENT else 1 for end in (self.before, self.after)]
        return any(len(places) > own for places, own in zip(siblings.places, counts, strict=True))

    @property
    def position(self) -> int:
        """A member's index at the end, or in the seed for one that was removed."""
        return int(self.key)

    @property
    def takes_indexes(self) -> bool:
        """A JSON file is checked by plain pointers where nothing names a member. An archive's entry is not."""
        return self.format == "json" and self.entry_name is None

    @property
    def is_digest(self) -> bool:
        return self.format == "zip" and self.kind == "key"

    @cached_property
    def is_unnamed(self) -> bool:
        return not self.takes_indexes and self.same_tag is not None and self.selector is None

    @cached_property
    def by_position(self) -> bool:
        # The ancestors come first, since their results are shared.
        return not self.takes_indexes and any(step.is_unnamed for step in reversed(list(self.outwards())))

    @cached_property
    def holds_runs(self) -> bool:
        if self.members.is_long_list:
            return is_paragraph_tag(self.name)
        return any(map(is_made_of_runs, self.ends))

    @property
    def pointer(self) -> str:
        """The trail, with a selector in place of each position that has one."""
        segments = list(self.trail)
        for step in self.outwards():
            if step.selector:
                segments[len(step.trail) - 1] = step.selector.text
        return spell_pointer(segments)

    def pointer_ending(self, segment: str | int) -> str:
        """The pointer to what this segment names beside this value, in the end's view."""
        assert self.outer
        return self.outer.pointer + spell_pointer([*self.trail[len(self.outer.trail) : -1], segment])
