"""The boxes of the shapes, texts and groups of an SVG drawing, in the user units of its canvas and without strokes."""

import math

from pytest_rea.grading.values import is_element, whole_text
from pytest_rea.readings.geometry.box_fields import enclose_points, format_box
from pytest_rea.readings.geometry.svg_outlines import Point, sample_ellipse, sample_path
from pytest_rea.readings.legibility.boxes import Box
from pytest_rea.readings.legibility.css_values import parse_pixels
from pytest_rea.readings.legibility.fonts import measure_text
from pytest_rea.readings.legibility.vector_drawings import (
    ANCHOR_OFFSETS,
    CONTAINER_TAGS,
    SHAPE_TAGS,
    Transform,
    find_canvas,
    list_spans,
    parse_font_size,
    parse_numbers,
    parse_transform,
)
from pytest_rea.readings.normalization import Json, present

# The height of capital letters, and the depth of descenders, as fractions of the font size.
TEXT_ASCENT, TEXT_DESCENT = 0.75, 0.2
HORIZONTAL_LENGTHS = ("x", "x1", "x2", "cx", "rx", "width")


def list_corners(box: Box) -> list[Point]:
    return [(x, y) for x in (box.x, box.right) for y in (box.y, box.bottom)]


def list_text_points(element: Json) -> list[Point]:
    """Return the corners of each span of a `text` element, estimated from its font size."""
    points: list[Point] = []
    span_position, x = None, 0.0
    for text, attributes in list_spans(element, {}):
        if "href" in str(attributes) or any("%" in attributes.get(axis, "") for axis in "xy"):
            return []
        size = parse_font_size(attributes.get("font-size", ""))
        width = measure_text(text) * size
        start_x, y = (parse_pixels(attributes.get(axis), reference=0) or 0 for axis in "xy")
        # A span without a position of its own continues the previous one.
        if (start_x, y) != span_position:
            span_position, x = (start_x, y), start_x - width * ANCHOR_OFFSETS.get(attributes.get("text-anchor", ""), 0)
        points += list_corners(Box(x, y - size * TEXT_ASCENT, width, size * (TEXT_ASCENT + TEXT_DESCENT)))
        x += width
    return points


def list_outline_points(tag: str, element: Json, canvas: Box | None) -> list[Point]:
    """Return points on the outline of a shape or a text, before its transform. A clone has none."""
    attributes = element["attributes"]

    def get_length(name: str) -> float:
        extent = (canvas.width if name in HORIZONTAL_LENGTHS else canvas.height) if canvas else 0
        return parse_pixels(attributes.get(name, attributes.get("r") if name[0] == "r" else None), extent) or 0

    match tag:
        case "text":
            return list_text_points(element)
        case "path":
            return sample_path(attributes.get("d", ""))
        case "polygon" | "polyline":
            numbers = parse_numbers(attributes.get("points", ""))
            return list(zip(numbers[::2], numbers[1::2], strict=False))
        case "line":
            return [(get_length("x1"), get_length("y1")), (get_length("x2"), get_length("y2"))]
        case "circle" | "ellipse":
            return sample_ellipse((get_length("cx"), get_length("cy")), get_length("rx"), get_length("ry"))
        case "rect" | "image" if "width" in attributes and "height" in attributes:
            return list_corners(Box(*map(get_length, Box._fields)))
    return []


def collect_shapes(parent: Json, transform: Transform, canvas: Box | None, shapes: list[Json]) -> list[Point]:
    """Append the descendants of `parent` to `shapes`, and return the corners of their boxes."""
    corners: list[Point] = []
    for element in filter(is_element, parent["children"]):
        tag, attributes = element["name"].rpartition(":")[2], dict(element["attributes"])
        if tag not in (*CONTAINER_TAGS, *SHAPE_TAGS, "text"):
            continue
        shape = {"name": tag, "attributes": attributes} | present(text=tag == "text" and whole_text(element).strip())
        shapes.append(shape)
        own_transform = transform.compose(parse_transform(attributes.get("transform", "")))
        if tag in CONTAINER_TAGS:
            points = collect_shapes(element, own_transform, canvas, shapes)
        else:
            points = [own_transform.map_point(x, y) for x, y in list_outline_points(tag, element, canvas)]
        if points and all(math.isfinite(x + y) for x, y in points):
            box = enclose_points(points)
            shape["box"] = format_box(box, canvas)
            corners += list_corners(box)
    return corners


def add_boxes(drawing: Json) -> Json:
    """Return the shapes of `drawing`, in the svg reading, as one array from back to front."""
    shapes: list[Json] = []
    collect_shapes(drawing["root"], Transform(), find_canvas(drawing["root"]["attributes"]), shapes)
    return {"shapes": shapes}
