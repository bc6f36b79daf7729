"""A value in a view together with the way to it."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.query.selectors import KeyPath, members_of
from pytest_rea.grading.values import ARRAYS, CONTAINERS, OBJECTS, is_element, whole_text

# The keys of a view's own structure, which name nothing in the document.
FRAME_KEYS = ("root", "attributes", "children", "groups", "entries", "view", "lines")
VIEW_METADATA_KEYS = ("truncated", "line_count", "entry_count", "doctype")
ENTRY_KEYS = {"name", "size", "sha256", "format", "view", "view_error"}
# The steps to an archive entry's content: "entries", its position and "view".
ENTRY_DEPTH = 3
GENERATED = re.compile(
    r"-?\d+|\{?[0-9a-fA-F-]{16,}\}?|[A-Za-z_-]{1,12}[_-]?\d+(?:[-_.]\d+)*|(?=.*\d.*\d)[A-Za-z0-9_-]{12,}"
)
MIN_GENERATED_KEY_LENGTH = 8
# An element that is one named field of its parent, as <property name="label"> is.
PROPERTY_TAG = re.compile(
    r"(?:.*[:_-])?(?:prop(?:erty)?|attr(?:ibute)?|option|setting|param(?:eter)?|field|item)", re.I
)
PROPERTY_KEY = re.compile(r"(?:.*:)?(?:name|key)", re.I)
BARE_VALUE_KEY = re.compile(r"(?:.*:)?(?:value|val|v)", re.I)
SIBLINGS_SAMPLED = 30


def looks_generated(value: Any) -> bool:
    return not isinstance(value, bool) and value is not None and GENERATED.fullmatch(str(value)[:80]) is not None


class Location:
    def __init__(self, value: Any, key: str | int = "", parent: Location | None = None) -> None:
        self.value = value
        self.key = key
        self.parent = parent
        self.trail: KeyPath = (*parent.trail, key) if parent else ()
        self.is_leaf = not isinstance(value, CONTAINERS)
        self.is_array = isinstance(value, ARRAYS)
        self.tag = str(value["name"]) if not self.is_leaf and is_element(value) else None
        # In an array, or in an object that files its members under generated keys.
        self.is_member = isinstance(key, int) or (
            len(key) >= MIN_GENERATED_KEY_LENGTH and not self.is_leaf and looks_generated(key)
        )
        # Listing the keys of a deferred object would compute it.
        may_be_entry = len(self.trail) == 2 and isinstance(value, OBJECTS) and "view" in value
        self.is_entry = may_be_entry and set(value) == ENTRY_KEYS

    def at(self, *trail: str | int) -> Location:
        location = self
        for key in trail:
            location = Location(location.value[key], key, location)
        return location

    @property
    def ancestors(self) -> list[Location]:
        """From the top of the view down to this value, without the view itself."""
        return [*self.parent.ancestors, self] if self.parent else []

    @property
    def entry(self) -> Location | None:
        """The archive entry that this is, or is in."""
        return next((step for step in self.ancestors[1:2] if step.is_entry), None)

    @property
    def owner(self) -> Location | None:
        """The nearest element or member around this value."""
        outer = self.parent
        while outer and not (outer.tag or (outer.is_member and not outer.is_entry)):
            outer = outer.parent
        return outer

    @property
    def is_in_an_element(self) -> bool:
        return bool(self.parent and self.parent.parent and self.parent.parent.tag)

    @property
    def noted_property(self) -> Location | None:
        """Where a property's value is inside it, its attributes are what the application notes about it."""
        container = self.owner if self.is_attribute else None
        return container if container and container.property_name and container.value["children"] else None

    @property
    def is_text_node(self) -> bool:
        return self.is_leaf and self.is_in_an_element and isinstance(self.key, int)

    @property
    def is_attribute(self) -> bool:
        return self.is_in_an_element and isinstance(self.key, str)

    @property
    def scalar(self) -> Any:
        """The value or, for an element, its text."""
        return whole_text(self.value) if self.tag else self.value

    def children(self, most: int | None = None) -> Iterator[Location]:
        """What is directly inside, without the view's own bookkeeping. `most` bounds the members of an array."""
        if self.is_entry:
            keys = ["sha256" if self.value["view"] is None else "view"]
        elif self.tag:
            keys = ["attributes", "children"]
        elif isinstance(self.value, OBJECTS):
            is_view = "truncated" in self.value and (not self.parent or self.parent.is_entry)
            keys = [key for key in self.value if not (is_view and key in VIEW_METADATA_KEYS)]
        else:
            return (Location(member, key, self) for key, member in islice(members_of(self.value), most))
        return (self.at(key) for key in keys)

    def walk(self, prune: Callable[[Location], bool] | None = None, most: int | None = None) -> Iterator[Location]:
        """This value and all in it, in document order, without those that `prune` takes or anything in them."""
        pending = [self]
        while pending:
            location = pending.pop()
            if prune is None or not prune(location):
                yield location
                pending += reversed(list(location.children(most)))

    def leaves(self, most: int | None = None) -> Iterator[Location]:
        """The scalars in and under this value, without the names of properties."""
        return (inner for inner in self.walk(most=most) if inner.is_leaf and not inner.names_a_property)

    @cached_property
    def property_name(self) -> tuple[str, str] | None:
        """For <property name="label">, the attribute and its value."""
        if not self.tag or not PROPERTY_TAG.fullmatch(self.tag):
            return None
        for key, name in self.value["attributes"].items():
            # A name with a space in it is something that a user typed.
            if PROPERTY_KEY.fullmatch(key) and not re.search(r"\s|\]\[", name):
                return key, name
        return None

    @property
    def names_a_property(self) -> bool:
        element = self.owner if self.is_attribute else None
        return bool(element and element.property_name and element.property_name[0] == self.key)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The entry's directories, tags, keys and property names on the way, outermost first."""
        above = self.parent.names if self.parent else ()
        if self.is_entry:
            return tuple(re.sub(r"\.\w+$", "", self.value["name"]).split("/"))
        # The root's tag is the application's name for the file, whatever it holds.
        if self.key in FRAME_KEYS and not self.is_attribute:
            return above
        if self.tag:
            return (*above, self.property_name[1] if self.property_name else self.tag)
        return above if self.is_member or not self.parent else (*above, str(self.key))

    @property
    def field(self) -> str:
        """What this value is called. In `<property name="label"><string value="..."/>`, that is label."""
        is_bare = self.is_attribute and BARE_VALUE_KEY.fullmatch(str(self.key))
        if is_bare or self.is_text_node:
            for outer in self.ancestors[:-8:-1]:
                if outer.property_name:
                    return outer.property_name[1]
        names = self.names[:-1] if is_bare else self.names
        return names[-1] if names else ""

    @cached_property
    def segment(self) -> str:
        """One step of a pattern that matches this value and its like."""
        if self.is_entry:
            return f"[name={self.value['name']}]"
        if self.property_name and self.is_member:
            return "[name={}][@{}={}]".format(self.tag, *self.property_name)
        if self.tag and self.is_member:
            return f"[name={self.tag}]"
        if self.is_text_node:
            return "[.*=]"
        return "*" if self.is_member else str(self.key)

    @cached_property
    def segments(self) -> tuple[str, ...]:
        return (*self.parent.segments, self.segment) if self.parent else ()

    @cached_property
    def pattern(self) -> str:
        """For every value that is to its own member what this one is. Elements nest, so theirs starts at any depth."""
        ancestors = self.ancestors
        top = ENTRY_DEPTH if self.entry else 0
        elements = [at for at, step in enumerate(ancestors) if step.tag and step.is_member]
        if len(elements) < 2:
            return spell_pointer(self.segments)
        properties = [at for at in elements[-3:] if ancestors[at].property_name]
        if properties:
            start = properties[-1]
        elif self.is_attribute and len(ancestors[-2].value) + len(ancestors[-3].value["children"]) > 1:
            start = elements[-1]
        else:
            # <title> or <entry id="3"/> says too little without the element around it.
            start = elements[-2]
        return spell_pointer([*self.segments[:top], "**", *self.segments[start:]])

    @cached_property
    def is_record(self) -> bool:
        """One of a list of its like, rather than a field of its parent."""
        if not self.parent or not self.is_member or self.is_leaf or self.is_entry or self.property_name:
            return False
        if not self.tag or not isinstance(self.key, int):
            return True
        nearby = self.parent.value[max(self.key - SIBLINGS_SAMPLED, 0) : self.key + SIBLINGS_SAMPLED]
        return sum(is_element(other) and other["name"] == self.tag for other in nearby) > 1
