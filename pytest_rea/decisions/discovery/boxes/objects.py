"""The objects that an edit added, moved or resized, with their boxes and their neighbours."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from pytest_rea.changes.locations import Location
from pytest_rea.changes.selector_generation import POSITION_KEYS, matching
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.discovery.boxes.lengths import POINTS, Scale
from pytest_rea.decisions.discovery.edit import Edit, build_slug
from pytest_rea.decisions.discovery.new_items import (
    LINE_KEYS,
    SIZE_KEYS,
    Item,
    NewItemFinder,
    list_values,
)
from pytest_rea.grading.item_templates import BoxTemplate
from pytest_rea.grading.messages.location_text import named_place
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.readings.geometry import compute_geometry
from pytest_rea.readings.normalization import Json

# These follow from a position. They stay required where the recording lacks them, which keeps an object visible.
POSITION_FLAGS = ("over_title", "off_slide")
# The key that marks each kind of object, with its noun. The first that an object has applies.
NOUNS = {
    "image": "picture",
    "table": "table",
    "chart": "chart",
    "x1": "line",
    "shapes": "group",
    "role": "placeholder",
    "text": "text box",
}
TITLE_SELECTOR = "[role=title]"
FOOTER_ROLES = ("footer", "date", "number")
# An edit of more objects is a change of the whole layout, which is compared as recorded.
MAX_OBJECT_COUNT = 40
# Copies are among the candidates, and get no decision.
MAX_CANDIDATE_COUNT = 200
MAX_NEIGHBOUR_COUNT = 30
MAX_LABEL_WORDS = 3


class Neighbour(NamedTuple):
    """Another object on the same page."""

    # Its name in an answer: `title`, `picture`, or its first words.
    name: str
    pointer: str
    # Its value in the geometry reading.
    shape: Json
    # Its number among the objects of the page, from back to front.
    number: int
    noun: str
    # The values of the file's own reading that hold its position.
    position_patterns: Sequence[str]
    is_new: bool = False


@dataclass(frozen=True)
class BoxObject:
    noun: str
    # Its first words, if it has any.
    label: str
    # The reading's words for its location, such as `slide 3, shape 2`.
    location_text: str
    location: Location
    # It names the object in the geometry reading.
    pointer: str
    # Its value in the geometry reading of the end, and of the seed if it is not new.
    shape: Json
    earlier_shape: Json | None
    # The values of the file's own reading that hold its position and its size.
    position_patterns: Sequence[str]
    size_patterns: Sequence[str]
    neighbours: Sequence[Neighbour] = ()
    is_anchored: bool = False
    is_resized: bool = False
    scale: Scale = POINTS
    # Whether it is new, and has the position of an object that the edit removed from its page, or of any earlier one.
    is_replacement: bool = False
    has_earlier_position: bool = False

    @property
    def box(self) -> Json:
        return dict(self.shape["box"])


def get_visible_key(shape: Json) -> str:
    """Return the key of the box that a person sees. A text without a fill or an outline shows only its letters."""
    return "text_box" if "text_box" in shape and "fill" not in shape and "line" not in shape else "box"


def get_noun(shape: Json) -> str:
    return next((noun for key, noun in NOUNS.items() if key in shape), "shape")


def get_label(shape: Json) -> str:
    return " ".join(str(shape.get("text") or shape.get("table") or "").split()[:MAX_LABEL_WORDS])


def get_frame(shape: Json) -> tuple[Any, ...]:
    """Return the kind, position and size of `shape`, which a copy of it shares."""
    return get_noun(shape), *(shape.get(key) for key in (*POSITION_KEYS, *SIZE_KEYS, *LINE_KEYS))


def shares_position(shape: Json, others: Iterable[Json]) -> bool:
    """Return whether one of `others` that is no placeholder has the coordinates of `shape`."""
    position = [shape.get(key) for key in POSITION_KEYS]
    return any("role" not in other and [other.get(key) for key in POSITION_KEYS] == position for other in others)


def list_position_patterns(pointer: str, shape: Json) -> list[str]:
    flags = [flag for flag in POSITION_FLAGS if flag in shape]
    return [f"{pointer}/{key}" for key in (*POSITION_KEYS, *flags)]


def get_value_at(view: Any, location: Location) -> Json:
    """Return the value of `view` that has the keys and indexes of `location`."""
    return dict(Location(view).at(*location.trail).value)


def name_neighbours(neighbours: list[Neighbour]) -> list[Neighbour]:
    """Return `neighbours`, each renamed to its label or numbered if another has the same name."""
    names = [neighbour.name for neighbour in neighbours]
    renamed: dict[str, Neighbour] = {}
    for neighbour in neighbours:
        name = neighbour.name
        if names.count(name) > 1:
            name = build_slug(get_label(neighbour.shape) or f"{name} {neighbour.number}")
        if name in renamed:
            name = f"{name}-{neighbour.number}"
        renamed[name] = neighbour._replace(name=name)
    return list(renamed.values())


def is_geometry_change(change: ValueChange, keys: Sequence[str], depth: int) -> bool:
    """Return whether `change` alters one of `keys` in an object that is `depth` steps deep."""
    return change.kind == "changed" and len(change.location.trail) == depth + 1 and change.location.key in keys


class ObjectFinder:
    """Finds the objects of one `BoxTemplate`."""

    def __init__(self, edit: Edit, template: BoxTemplate) -> None:
        self.edit = edit
        self.template = template
        self.depth = template.pattern.count("/")
        self.finder = NewItemFinder(edit)
        self.added_trails = {change.location.trail for change in edit.changes if change.kind == "added"}

    @cached_property
    def earlier_shapes(self) -> list[Json]:
        """The objects from before the edit, or those of the documents that a new file may copy."""
        documents = (self.edit.versions.before, *self.edit.versions.sources)
        return [value for document in documents for value in list_values(document, self.template.pattern)]

    def is_layout_change(self, change: ValueChange) -> bool:
        return is_geometry_change(change, (*POSITION_KEYS, *SIZE_KEYS, *LINE_KEYS), self.depth)

    def list_items(self) -> list[Item]:
        """Return the new, moved and resized items, without copies and without tables that gained or lost cells."""
        versions, pattern = self.edit.versions, self.template.pattern
        new_items = list(islice(self.finder.find_new_items(pattern), MAX_CANDIDATE_COUNT))
        if len(new_items) == MAX_CANDIDATE_COUNT:
            return []
        existing = set(map(get_frame, self.earlier_shapes if new_items else ()))
        # A shape added singly may equal one on another slide by chance, unlike one in a copied slide or file.
        items = [
            item
            for item in new_items
            if item.location.trail in self.added_trails
            or (self.template.is_anchored and versions.before)
            or get_frame(item.location.value) not in existing
            or ("role" in item.location.value and not versions.sources)
        ]
        for item in self.finder.find_changed_items(pattern, self.is_layout_change):
            if not any("rows" in change.location.trail and change.location.is_member for change in item.changes):
                items.append(item)
        return items

    def build_neighbour_selector(self, sibling: Location, item: Item) -> str | None:
        """Return a selector for `sibling`, which is on the page of `item`. An index is the last resort."""
        assert sibling.parent
        if sibling.trail not in self.added_trails and matching(TITLE_SELECTOR, sibling.parent, {}) == [sibling.key]:
            return TITLE_SELECTOR
        if selector := self.finder.item_selectors.selector(sibling):
            return selector
        earlier_page = item.before.parent if item.before else None
        has_same_count = earlier_page is not None and len(earlier_page.value) == len(sibling.parent.value)
        return f"[#{int(sibling.key) + 1}]" if has_same_count else None

    def list_neighbours(self, item: Item, geometry: Json) -> list[Neighbour]:
        assert item.location.parent
        container = item.pointer.rpartition("/")[0]
        neighbours = []
        for sibling in item.location.parent.children(MAX_NEIGHBOUR_COUNT):
            shape = get_value_at(geometry, sibling)
            is_optional = shape.get("role") in FOOTER_ROLES or (
                get_noun(shape) == "placeholder" and "text" not in shape
            )
            if sibling.key == item.location.key or "box" not in shape or is_optional or shape.get("hidden"):
                continue
            if selector := self.build_neighbour_selector(sibling, item):
                name = shape.get("role") or (get_label(shape) if "text" in shape else get_noun(shape))
                pointer, is_new = container + spell_pointer([selector]), sibling.trail in self.added_trails
                number, patterns = int(sibling.key) + 1, list_position_patterns(pointer, shape)
                neighbours.append(
                    Neighbour(build_slug(name), pointer, shape, number, get_noun(shape), patterns, is_new)
                )
        return name_neighbours(neighbours)

    def build_object(self, item: Item, geometry: Json, earlier_geometry: Json | None) -> BoxObject:
        shape = get_value_at(geometry, item.location)
        earlier_shape = get_value_at(earlier_geometry, item.before) if item.before else None
        # The members of a group have their own sizes.
        size_keys = () if "shapes" in shape else SIZE_KEYS
        removed = [
            change.location.value
            for change in self.edit.changes
            if change.kind == "removed" and change.within[1].trail == item.location.trail[:-1]
        ]
        is_positioned = item.before is None and not self.template.is_anchored
        return BoxObject(
            noun=get_noun(shape),
            label=get_label(shape),
            location_text=named_place(item.location.ancestors, self.edit.versions.end.traits)[0],
            location=item.location,
            pointer=item.pointer,
            shape=shape,
            earlier_shape=earlier_shape,
            position_patterns=list_position_patterns(item.pointer, shape),
            size_patterns=[f"{item.pointer}/{key}" for key in size_keys],
            neighbours=[] if self.template.is_anchored else self.list_neighbours(item, geometry),
            is_anchored=self.template.is_anchored,
            is_resized=any(is_geometry_change(change, SIZE_KEYS, self.depth) for change in item.changes),
            is_replacement=is_positioned and shares_position(shape, removed),
            has_earlier_position=is_positioned and shares_position(shape, self.earlier_shapes),
        )

    def list_objects(self) -> list[BoxObject]:
        items, versions = self.list_items(), self.edit.versions
        if not items or len(items) > MAX_OBJECT_COUNT:
            return []
        geometry = compute_geometry(str(versions.reading), versions.end.view)
        earlier_geometry = compute_geometry(str(versions.reading), versions.before.view) if versions.before else None
        objects = [self.build_object(item, geometry, earlier_geometry) for item in items]
        required_key = "width" if self.template.is_anchored else "page_width"
        return [
            each
            for each in objects
            if all(required_key in shape.get("box", ()) for shape in (each.shape, each.earlier_shape or each.shape))
        ]


def find_objects(edit: Edit) -> Iterator[BoxObject]:
    """Yield the objects of the reading's `boxes` that `edit` added, moved or resized."""
    for template in edit.versions.end.traits.boxes:
        yield from ObjectFinder(edit, template).list_objects()
