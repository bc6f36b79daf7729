"""The shapes of an SVG drawing that an edit added, moved or resized.

A path's position is part of its outline, and a `transform` other than a translation also scales or turns a shape. Both
stay as recorded.
"""

from collections.abc import Iterator
from typing import NamedTuple

from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.discovery.boxes.lengths import Scale
from pytest_rea.decisions.discovery.boxes.objects import (
    MAX_NEIGHBOUR_COUNT,
    MAX_OBJECT_COUNT,
    BoxObject,
    Neighbour,
    get_label,
    name_neighbours,
)
from pytest_rea.decisions.discovery.edit import Edit, build_slug
from pytest_rea.decisions.discovery.item_properties import build_decision, read_new_parts
from pytest_rea.decisions.discovery.new_items import ItemGroup
from pytest_rea.decisions.questions import Decision
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.item_templates import NewItemTemplate, PartTemplate
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.values import descendants, is_element, normalize_space, whole_text
from pytest_rea.readings.geometry import compute_geometry
from pytest_rea.readings.normalization import Json

SVG_READING = "svg"
TRANSLATION = "/[*][transform^=translate]/transform"
# A drawing's tolerances are those of a slide whose longer side has this many points.
REFERENCE_PAGE_LENGTH = 720
MAX_EXCLUDED_IDS = 30


class ShapeKind(NamedTuple):
    noun: str
    position_attributes: tuple[str, ...] = ()
    size_attributes: tuple[str, ...] = ()


SHAPE_KINDS = {
    "rect": ShapeKind("rectangle", ("x", "y"), ("width", "height")),
    "image": ShapeKind("picture", ("x", "y"), ("width", "height")),
    "circle": ShapeKind("circle", ("cx", "cy"), ("r",)),
    "ellipse": ShapeKind("ellipse", ("cx", "cy"), ("rx", "ry")),
    "text": ShapeKind("text box", ("x", "y")),
    "g": ShapeKind("group"),
}
STYLE_PARTS = (
    PartTemplate("fill", ("/**/attributes/fill", "/**/attributes/fill-rule"), (Aspect.FILL, Aspect.COLOUR)),
    PartTemplate("outline", ("/**/attributes/stroke*", "/**/attributes/paint-order"), (Aspect.BORDER, Aspect.COLOUR)),
    PartTemplate("font", ("/**/attributes/font-family",), (Aspect.FONT,)),
    PartTemplate("font-size", ("/**/attributes/font-size",), (Aspect.FONT_SIZE,)),
    PartTemplate("alignment", ("/**/attributes/text-anchor", "/**/attributes/*text-align"), (Aspect.EDGE,)),
)
STYLE_TEMPLATE = NewItemTemplate("style", "shape", "/**/children/*", STYLE_PARTS, (Aspect.LOOK, Aspect.COPY))


class SvgElement(NamedTuple):
    """An element of the end, with the selectors that name it in the tree and in the geometry reading."""

    location: Location
    before: Location | None
    tree_selector: str
    geometry_selector: str

    @property
    def pattern(self) -> str:
        return spell_pointer(["**", "children", self.tree_selector])


def list_elements(view: Json, tag: str) -> list[Json]:
    return [node for node in descendants(view["root"]) if is_element(node) and node["name"] == tag]


def select_new_element(edit: Edit, location: Location) -> SvgElement | None:
    """Return the new element at `location`, if its text or the ids of all the others with its tag single it out."""
    assert edit.versions.before
    start, earlier = f"[name={location.tag}]", list_elements(edit.versions.before.view, str(location.tag))
    current = list_elements(edit.versions.end.view, str(location.tag))
    if location.tag == "text":
        text = whole_text(location.value).strip()
        is_unique = [whole_text(each).strip() for each in (*earlier, *current)].count(text) == 1
        if is_unique and text == normalize_space(text) and "][" not in text:
            return SvgElement(location, None, f"{start}[>text()~={text}]", f"{start}[text~={text}]")
        return None
    ids = [each["attributes"].get("id") for each in earlier]
    if (
        None in ids
        or len(ids) > MAX_EXCLUDED_IDS
        or sum(each["attributes"].get("id") not in ids for each in current) != 1
    ):
        return None
    tree_conditions, geometry_conditions = (
        "".join(f"[{key}!={each}]" for each in ids) for key in ("@id", ">attributes/id")
    )
    return SvgElement(location, None, start + tree_conditions, start + geometry_conditions)


def select_moved_element(change: ValueChange) -> SvgElement | None:
    """Return the element whose position or size `change` alters, if it has an id."""
    if not change.location.is_attribute:
        return None
    before, location = [pair for pair in change.pairs if pair[1].tag][-1]
    kind, identifier = SHAPE_KINDS.get(str(location.tag)), location.value["attributes"].get("id")
    if kind is None or not identifier or identifier != before.value["attributes"].get("id"):
        return None
    transforms = [each.value["attributes"].get("transform", "translate") for each in (before, location)]
    is_translation = change.location.key == "transform" and all(each.startswith("translate") for each in transforms)
    if not is_translation and change.location.key not in (*kind.position_attributes, *kind.size_attributes):
        return None
    return SvgElement(location, before, f"[@id={identifier}]", f"[>attributes/id={identifier}]")


def find_svg_elements(edit: Edit) -> list[SvgElement]:
    if edit.versions.reading != SVG_READING or edit.versions.before is None:
        return []
    elements: dict[str, SvgElement] = {}
    for change in edit.changes:
        is_new_shape = change.kind == "added" and change.location.tag in SHAPE_KINDS
        element = select_new_element(edit, change.location) if is_new_shape else select_moved_element(change)
        if element:
            elements[element.tree_selector] = element
        if len(elements) > MAX_OBJECT_COUNT:
            return []
    return list(elements.values())


def find_shape(shapes: list[Json], element: Location) -> Json | None:
    """Return the member of the geometry reading's `shapes` for `element`, if it has a box on the canvas."""
    attributes = dict(element.value["attributes"])
    matches = (shape for shape in shapes if shape["name"] == element.tag and shape["attributes"] == attributes)
    return next((shape for shape in matches if "page_width" in shape.get("box", ())), None)


def list_position_patterns(pattern: str, tag: str) -> list[str]:
    """Return the patterns of the attributes that position the element at `pattern`."""
    # The lines of a text have positions of their own.
    owner = pattern + "/**" * (tag == "text")
    names = SHAPE_KINDS[tag].position_attributes if tag in SHAPE_KINDS else ()
    return [*(f"{owner}/attributes/{name}" for name in names), pattern + TRANSLATION]


def list_neighbours(shapes: list[Json], element: SvgElement, new_ids: set[str]) -> list[Neighbour]:
    """Return the existing shapes with an id, apart from groups, `element` itself and its members."""
    own_ids = {node["attributes"].get("id") for node in descendants(element.location.value) if is_element(node)}
    neighbours = []
    for number, shape in enumerate(shapes, 1):
        identifier = shape["attributes"].get("id")
        if identifier and identifier not in own_ids | new_ids and shape["name"] != "g" and "box" in shape:
            name = build_slug(get_label(shape) or shape["attributes"].get("inkscape:label") or identifier)
            pointer = spell_pointer(["shapes", f"[>attributes/id={identifier}]"])
            noun = SHAPE_KINDS.get(shape["name"], ShapeKind("shape")).noun
            patterns = list_position_patterns(spell_pointer(["**", "children", f"[@id={identifier}]"]), shape["name"])
            neighbours.append(Neighbour(name, pointer, shape, number, noun, patterns))
    return name_neighbours(neighbours[:MAX_NEIGHBOUR_COUNT])


def find_svg_objects(edit: Edit) -> Iterator[BoxObject]:
    elements = find_svg_elements(edit)
    if not elements or edit.versions.before is None:
        return
    shapes, earlier_shapes = (
        compute_geometry(SVG_READING, document.view)["shapes"] for document in (edit.versions.end, edit.versions.before)
    )
    new_ids = {each["attributes"].get("id") for each in shapes} - {
        each["attributes"].get("id") for each in earlier_shapes
    }
    for element in elements:
        shape = find_shape(shapes, element.location)
        earlier_shape = find_shape(earlier_shapes, element.before) if element.before else None
        if shape is None or (element.before and earlier_shape is None):
            continue
        kind, box = SHAPE_KINDS[shape["name"]], shape["box"]
        earlier_attributes = (earlier_shape or shape)["attributes"]
        yield BoxObject(
            noun=kind.noun,
            label=get_label(shape),
            location_text=f"id {shape['attributes']['id']}" if earlier_shape else "",
            location=element.location,
            pointer=spell_pointer(["shapes", element.geometry_selector]),
            shape=shape,
            earlier_shape=earlier_shape,
            position_patterns=list_position_patterns(element.pattern, shape["name"]),
            size_patterns=[f"{element.pattern}/attributes/{name}" for name in kind.size_attributes],
            neighbours=list_neighbours(shapes, element, new_ids),
            is_resized=any(
                shape["attributes"].get(name) != earlier_attributes.get(name) for name in kind.size_attributes
            ),
            scale=Scale(False, max(box["page_width"], box["page_height"]) / REFERENCE_PAGE_LENGTH),
        )


def discover_svg_styles(edit: Edit) -> Iterator[Decision]:
    """Yield the decision about the style of the new shapes of a drawing. A new group may hold existing shapes."""
    elements = [each for each in find_svg_elements(edit) if each.before is None and each.location.tag != "g"]
    groups = [ItemGroup(each.pattern, [each.location.value], [], each.location) for each in elements]
    if groups:
        yield build_decision(edit, STYLE_TEMPLATE, groups, read_new_parts(edit, STYLE_TEMPLATE, groups))
