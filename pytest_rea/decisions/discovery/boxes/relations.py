"""The spatial relations that an object has in the recording: to its page, its neighbours and its earlier position."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pytest_rea.changes.locations import Location
from pytest_rea.changes.selector_generation import matching
from pytest_rea.decisions.discovery.boxes.objects import BoxObject, Neighbour, get_visible_key
from pytest_rea.decisions.literals import Measure
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.query.rectangles import Rectangle, convert_to_rectangles
from pytest_rea.readings.normalization import Json

# Tolerances in percent of the page's longer side. A person who drags an object achieves these.
CENTRE_TOLERANCE, EDGE_TOLERANCE, DRIFT_TOLERANCE, NEAR_DISTANCE = 2, 0.75, 3, 10
# For a position that was typed into a dialog, in steps of the scale.
TYPED_TOLERANCE = 2
# An attempt must move an object by at least this fraction of the recorded distance.
MIN_DISPLACEMENT_FRACTION = 0.25
MAX_NEIGHBOURS_PER_DIRECTION = 2
POINTING_SHAPE = re.compile("arrow|callout", re.IGNORECASE)
# Each region of the page, with its edges and the aspects that ask for an object's centre to be in it.
REGIONS = {
    "left-side": ("0% 0% 45% 100%", (Aspect.LEFT,)),
    "right-side": ("55% 0% 100% 100%", (Aspect.RIGHT,)),
    "top-side": ("0% 0% 100% 45%", (Aspect.TOP,)),
    "bottom-side": ("0% 55% 100% 100%", (Aspect.BOTTOM,)),
    "middle-horizontally": ("38% 0% 62% 100%", (Aspect.CENTRE,)),
    "middle-vertically": ("0% 38% 100% 62%", (Aspect.CENTRE,)),
    "left-third": ("0% 0% 33% 100%", (Aspect.CORNER,)),
    "right-third": ("67% 0% 100% 100%", (Aspect.CORNER,)),
    "top-third": ("0% 0% 100% 33%", (Aspect.TOP, Aspect.CORNER)),
    "bottom-third": ("0% 67% 100% 100%", (Aspect.BOTTOM, Aspect.CORNER)),
}
# Each direction's relation, with the axis on which both objects must overlap, and its aspect.
DIRECTIONS = {
    "below": ("x", Aspect.BELOW),
    "above": ("x", Aspect.ABOVE),
    "left_of": ("y", Aspect.LEFT),
    "right_of": ("y", Aspect.RIGHT),
}


class Relation(NamedTuple):
    # Its name in an answer: `below-picture`, `right-side`.
    name: str
    conditions: str
    # The prompt asks for it if it mentions one of `aspects`, or states one of `literals`.
    aspects: Sequence[Aspect] = ()
    literals: Sequence[Measure] = ()
    # The `let` of its check, and what that finds in the end.
    lookups: Mapping[str, Any] = {}
    operands: Mapping[str, Any] = {}
    # Whether every suggestion includes it.
    is_default: bool = False

    def holds_for(self, shape: Json) -> bool:
        operands = {f"{{{name}}}": value for name, value in self.operands.items()}
        return bool(matching(self.conditions, Location([shape]), operands))


def build_visibility_conditions(each: BoxObject) -> str:
    """Return the condition that `each` is wholly on its page, or "" if the recording does not meet it."""
    relation = Relation("", f"[{get_visible_key(each.shape)} inside page within {CENTRE_TOLERANCE}%]")
    return relation.conditions if relation.holds_for(each.shape) else ""


def get_rectangle(shape: Json, key: str = "box") -> Rectangle:
    return convert_to_rectangles(shape[key])[0]


def measure_distance(shape: Json, other: Json) -> float:
    """Return the gap between what is visible of `shape` and of `other`. It is negative if they overlap."""
    own, others = (get_rectangle(each, get_visible_key(each)) for each in (shape, other))
    return max(own.measure_gaps(others))


def format_region(region: Rectangle, box: Json) -> str:
    """Return `region` in percent of the page that `box` is on, within the limits that a condition takes."""
    lengths = (box["page_width"], box["page_height"]) * 2
    percentages = (100 * edge / length for edge, length in zip(region[:4], lengths, strict=True))
    return " ".join(f"{round(max(min(percentage, 999), -999), 1):g}%" for percentage in percentages)


def build_neighbour_relation(
    prefix: str, neighbour: Neighbour, conditions: str, aspects: Sequence[Aspect] = ()
) -> Relation:
    """Return a relation to `neighbour`. In `conditions`, VISIBLE and FRAME stand for its visible box and its frame."""
    lookups, operands = {}, {}
    for placeholder, key in (("VISIBLE", get_visible_key(neighbour.shape)), ("FRAME", "box")):
        if placeholder in conditions:
            words = neighbour.name.encode("ascii", "backslashreplace").decode().replace("\\", "").replace("-", "_")
            variable = f"{key}_of_{words[:24]}"
            conditions = conditions.replace(placeholder, f"{{{variable}}}")
            lookups[variable], operands[variable] = f"{neighbour.pointer}/{key}", neighbour.shape[key]
    return Relation(f"{prefix}-{neighbour.name}", conditions, aspects, (), lookups, operands)


def list_page_relations(each: BoxObject) -> Iterator[Relation]:
    key = get_visible_key(each.shape)
    for name, (region, aspects) in REGIONS.items():
        # An object that kept its coordinate on one axis was centred on the other.
        edge = {"middle-horizontally": "left", "middle-vertically": "top"}.get(name)
        is_unmoved = edge and each.earlier_shape and each.earlier_shape["box"][edge] == each.box[edge]
        yield Relation(name, f"[{key} centre_inside {region}]", () if is_unmoved else aspects)
    for side in ("left", "right", "top", "bottom"):
        conditions = f"[{key} inside {side}_half within {CENTRE_TOLERANCE}%]"
        relation = Relation(f"wholly-in-{side}-half", conditions, (Aspect.FACTOR,))
        # Otherwise "half" is more likely the factor of its size.
        is_new_half = not (each.is_resized and each.earlier_shape and relation.holds_for(each.earlier_shape))
        yield relation if is_new_half else relation._replace(aspects=())
    for axis, name in (("x", "centred-horizontally"), ("y", "centred-vertically")):
        # The recording may have centred a frame whose text is at its left edge.
        for centred_key in dict.fromkeys((key, "box")):
            conditions = f"[{centred_key} aligned_centre_{axis} page within {CENTRE_TOLERANCE}%]"
            yield Relation(name, conditions, (Aspect.CENTRE,))


def find_direction_relation(each: BoxObject, direction: str, neighbour: Neighbour, is_facing: bool) -> Relation | None:
    """Return the relation `direction` to `neighbour`, if `each` has it. With `is_facing`, it must not be diagonal."""
    facing_condition = f"[box overlaps_{DIRECTIONS[direction][0]} FRAME]" * is_facing
    # An object that was placed by hand may overlap the edge of its neighbour.
    for tolerance in ("", f" within {DRIFT_TOLERANCE}%"):
        conditions = f"[{get_visible_key(each.shape)} {direction} VISIBLE{tolerance}]{facing_condition}"
        relation = build_neighbour_relation(direction.replace("_", "-"), neighbour, conditions)
        if relation.holds_for(each.shape):
            return relation
    return None


def is_pointing(each: BoxObject) -> bool:
    """Return whether `each` is a new arrow or callout, whose position determines what it points at."""
    return each.earlier_shape is None and POINTING_SHAPE.search(each.shape.get("shape", "")) is not None


def list_direction_relations(each: BoxObject, neighbours: list[Neighbour]) -> Iterator[Relation]:
    """Yield relations to the nearest of `neighbours` in each direction. A prompt is taken to mean the very nearest."""
    for direction, (axis, aspect) in DIRECTIONS.items():
        matches = []
        for neighbour in neighbours:
            # Two new objects may each be anywhere on their side.
            relation = find_direction_relation(each, direction, neighbour, axis == "x" or not neighbour.is_new)
            if relation is None and axis == "x":
                relation = find_direction_relation(each, direction, neighbour, is_facing=False)
            if relation:
                matches.append((neighbour, relation))
        facing_indexes = [index for index, (_, relation) in enumerate(matches) if "overlaps" in relation.conditions]
        for index, (neighbour, relation) in enumerate(matches):
            if index in (0, *facing_indexes[:1]):
                is_target = is_pointing(each) and "overlaps" in relation.conditions and neighbour is neighbours[0]
                yield relation._replace(aspects=(aspect,), is_default=is_target)
            elif index < MAX_NEIGHBOURS_PER_DIRECTION or neighbour.name == "title":
                yield relation
        if matches and axis == "y":
            conditions = (
                f"[{get_visible_key(each.shape)} outside VISIBLE within {DRIFT_TOLERANCE}%][box overlaps_y FRAME]"
            )
            yield build_neighbour_relation("beside", matches[0][0], conditions, (Aspect.BESIDE,))


def list_alignment_relations(each: BoxObject, neighbours: list[Neighbour]) -> Iterator[Relation]:
    """Yield, for each edge and centre of `each`, its alignment with the nearest of `neighbours` that shares it."""
    # "Left" and "right" mention the alignment too, but say no more than the side of a new object.
    edge_aspects = (Aspect.EDGE,) if each.earlier_shape is None else (Aspect.EDGE, Aspect.ALIGNMENT, Aspect.TOP)
    for edge in ("left", "right", "top", "bottom", "centre_x", "centre_y"):
        is_centre = edge.startswith("centre")
        conditions = f"[box aligned_{edge} FRAME within {CENTRE_TOLERANCE if is_centre else EDGE_TOLERANCE}%]"
        name = f"same-{edge.replace('_', '-')}-as"
        is_page_centre = Relation("", f"[box aligned_{edge} page within {CENTRE_TOLERANCE}%]").holds_for(each.shape)
        aspects = edge_aspects if not is_centre else (Aspect.EDGE,) if is_page_centre else (Aspect.CENTRE, Aspect.EDGE)
        relations = (build_neighbour_relation(name, neighbour, conditions, aspects) for neighbour in neighbours)
        if relation := next((relation for relation in relations if relation.holds_for(each.shape)), None):
            yield relation


def list_neighbour_relations(each: BoxObject) -> Iterator[Relation]:
    key = get_visible_key(each.shape)
    neighbours = sorted(each.neighbours, key=lambda neighbour: measure_distance(each.shape, neighbour.shape))
    yield from list_direction_relations(each, neighbours)
    yield from list_alignment_relations(each, neighbours)
    separate = [neighbour for neighbour in neighbours if measure_distance(each.shape, neighbour.shape) >= 0]
    for neighbour in neighbours:
        if neighbour not in separate:
            # Words such as "on" and "in" mention no aspect, and the recording put it there deliberately.
            relation = build_neighbour_relation("on", neighbour, f"[{key} centre_inside VISIBLE]", (Aspect.INSIDE,))
            yield relation._replace(is_default="text_box" not in neighbour.shape)
            conditions = f"[{key} inside VISIBLE within {EDGE_TOLERANCE}%]"
            yield build_neighbour_relation("wholly-inside", neighbour, conditions, (Aspect.INSIDE,))
    if separate:
        conditions = f"[{key} near VISIBLE within {NEAR_DISTANCE}%]"
        relation = build_neighbour_relation("near", separate[0], conditions, (Aspect.BESIDE,))
        yield relation._replace(is_default=is_pointing(each))
        lookups = {"others": {"all": [f"{other.pointer}/{get_visible_key(other.shape)}" for other in separate]}}
        operands = {"others": [other.shape[get_visible_key(other.shape)] for other in separate]}
        aspects = (Aspect.UNOBSCURED, Aspect.BLANK, Aspect.HIDING)
        yield Relation("no-overlap", f"[{key} outside {{others}}]", aspects, (), lookups, operands)


def list_coordinate_relations(each: BoxObject) -> Iterator[Relation]:
    """Yield the relations that fix a coordinate, each with the lengths by which a prompt may state it."""
    box, rectangle = each.box, get_rectangle(each.shape)
    font_size = each.shape.get("look", {}).get("size")
    for index, (start, end, extent) in enumerate((("left", "right", "page_width"), ("top", "bottom", "page_height"))):
        lengths = [box[start], box[extent] - box[end]]
        lengths += [rectangle.measure_gaps(get_rectangle(other.shape))[index] for other in each.neighbours]
        if each.earlier_shape:
            lengths.append(abs(box[start] - each.earlier_shape["box"][start]))
        literals = [
            measure for length in lengths if length != font_size for measure in each.scale.list_measures(length)
        ]
        conditions = f"[>box/{start} near {box[start]:g} within {round(TYPED_TOLERANCE * each.scale.step, 4):g}]"
        is_fixed = each.is_resized and each.earlier_shape and box[start] == each.earlier_shape["box"][start]
        yield Relation(f"recorded-{start}", conditions, (Aspect.CORNER, Aspect.EDGE) if is_fixed else (), literals)


def list_movement_relations(each: BoxObject, earlier_shape: Json) -> Iterator[Relation]:
    """Yield the relations to the position that `each` had before the edit."""
    box, now, before = each.box, get_rectangle(each.shape), get_rectangle(earlier_shape)
    drift = max(box["page_width"], box["page_height"]) * DRIFT_TOLERANCE / 100
    if each.is_resized:
        # Resizing keeps a corner or the centre fixed, whichever handle is dragged.
        x_margin, y_margin = (abs(box[key] - earlier_shape["box"][key]) / 2 + drift for key in ("width", "height"))
        x, y = before.centre_x, before.centre_y
        region = Rectangle(x - x_margin, y - y_margin, x + x_margin, y + y_margin)
        has_fixed_point = all(
            any(abs(getattr(now, edge) - getattr(before, edge)) <= each.scale.step for edge in edges)
            for edges in (("left", "centre_x", "right"), ("top", "centre_y", "bottom"))
        )
        yield Relation("not-moved", f"[box centre_inside {format_region(region, box)}]", is_default=has_fixed_point)
        return
    offsets = {"left": now.left - before.left, "top": now.top - before.top}
    for (edge, offset), names in zip(offsets.items(), (("left", "right"), ("up", "down")), strict=True):
        start = earlier_shape["box"][edge]
        if abs(offset) <= each.scale.step:
            name = "not-moved-horizontally" if edge == "left" else "not-moved-vertically"
            yield Relation(name, f"[>box/{edge} near {start:g} within {drift:.1f}]", is_default=True)
        else:
            limit = round(start + offset * MIN_DISPLACEMENT_FRACTION, 1)
            conditions = f"[>box/{edge}{'>' if offset > 0 else '<'}={limit:g}]"
            is_main_direction = abs(offset) == max(map(abs, offsets.values()))
            yield Relation(f"moved-{names[offset > 0]}", conditions, is_default=is_main_direction)


def find_relations(each: BoxObject) -> dict[str, Relation]:
    """Return the relations that `each` has in the end, by name."""
    candidates = [*list_page_relations(each), *list_neighbour_relations(each), *list_coordinate_relations(each)]
    if each.earlier_shape:
        candidates += list_movement_relations(each, each.earlier_shape)
    relations: dict[str, Relation] = {}
    for relation in candidates:
        if relation.holds_for(each.shape):
            relations.setdefault(relation.name, relation)
    return relations
