"""The legibility of an SVG drawing. Positions are known for texts and rectangles, and not for paths."""

import math
import re
from typing import NamedTuple

from pytest_rea.grading.values import is_element, whole_text
from pytest_rea.readings.legibility.boxes import Box, compute_covered_fraction
from pytest_rea.readings.legibility.contrast import UNKNOWN_BACKDROP, WHITE_BACKDROP, Backdrop, apply_fill, is_opaque
from pytest_rea.readings.legibility.css_values import (
    DEFAULT_FONT_PIXELS,
    DIMENSION,
    convert_to_fill,
    parse_opacity,
    parse_pixels,
)
from pytest_rea.readings.legibility.fonts import FontLimits, find_style_defects, measure_text
from pytest_rea.readings.legibility.graphics import MIN_COVERED_FRACTION
from pytest_rea.readings.legibility.report import Defect, Report
from pytest_rea.readings.normalization import BLACK, Json

# A drawing scales, so it is judged as if its longer side were that of an A4 page, in points.
PAGE_LENGTH = 842
FONT_LIMITS = FontLimits(minimum=3, maximum=PAGE_LENGTH, default=12)
MIN_VISIBLE_FRACTION = 0.25
MIN_OPACITY = 0.03
# The least length of a shape's longer side, in points of that page.
MIN_SHAPE_LENGTH = 1
# A nested `svg` element has a coordinate system of its own, and is not inspected.
CONTAINER_TAGS = ("g", "a", "switch")
SHAPE_TAGS = ("rect", "circle", "ellipse", "image", "path", "polygon", "polyline", "line", "use")
TRANSFORM_STEP = re.compile(r"(\w+)\s*\(([^)]*)\)")
# How far a text starts before its position, as a fraction of its width.
ANCHOR_OFFSETS = {"middle": 0.5, "end": 1}


class Transform(NamedTuple):
    """An affine map, with the parameters of SVG's `matrix()`."""

    a: float = 1
    b: float = 0
    c: float = 0
    d: float = 1
    e: float = 0
    f: float = 0

    @property
    def scale(self) -> float:
        return math.sqrt(abs(self.a * self.d - self.b * self.c))

    def map_point(self, x: float, y: float) -> tuple[float, float]:
        return self.a * x + self.c * y + self.e, self.b * x + self.d * y + self.f

    def map_box(self, box: Box) -> Box:
        corners = [self.map_point(x, y) for x in (box.x, box.right) for y in (box.y, box.bottom)]
        xs, ys = zip(*corners, strict=True)
        return Box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))

    def compose(self, inner: Transform) -> Transform:
        """Return the map that applies `inner` and then this one."""
        linear = self._replace(e=0, f=0)
        columns = (linear.map_point(inner.a, inner.b), linear.map_point(inner.c, inner.d), self.map_point(*inner[4:]))
        return Transform(*(value for column in columns for value in column))


def parse_numbers(text: str) -> list[float]:
    return [float(digits) for digits, _ in DIMENSION.findall(text)]


def parse_transform(text: str) -> Transform:
    """Return the map of a `transform` attribute. A skew is taken as the identity."""
    transform = Transform()
    for name, arguments in TRANSFORM_STEP.findall(text):
        match name, parse_numbers(arguments):
            case "matrix", [a, b, c, d, e, f]:
                transform = transform.compose(Transform(a, b, c, d, e, f))
            case "translate", [x, *rest]:
                transform = transform.compose(Transform(e=x, f=rest[0] if rest else 0))
            case "scale", [x, *rest]:
                transform = transform.compose(Transform(a=x, d=rest[0] if rest else x))
            case "rotate", [degrees, *centre]:
                x, y, *_ = [*centre, 0, 0]
                cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
                transform = transform.compose(Transform(cosine, sine, -sine, cosine, x, y))
                transform = transform.compose(Transform(e=-x, f=-y))
    return transform


def parse_font_size(value: str) -> float:
    """Return a `font-size` in user units. The reading spells a relative one as `1.5em of 12`."""
    size: float = DEFAULT_FONT_PIXELS
    for part in reversed(value.split(" of ")):
        parsed = parse_pixels(part, size)
        size = size if parsed is None else parsed
    return size


def find_canvas(root_attributes: Json) -> Box | None:
    """Return the visible area in user units, or None if the drawing states no size."""
    view_box = parse_numbers(root_attributes.get("viewBox", ""))
    if len(view_box) == len(Box._fields):
        return Box(*view_box) if min(view_box[2:]) > 0 else None
    width, height = (parse_pixels(root_attributes.get(key), reference=0) for key in ("width", "height"))
    return Box(0, 0, width, height) if width and height else None


class Context(NamedTuple):
    """What an element gets from its ancestors."""

    transform: Transform
    opacity: float
    is_hidden: bool

    def enter(self, attributes: Json) -> Context:
        """Return the context of the content of an element that has `attributes`."""
        is_hidden = attributes.get("display") == "none" or attributes.get("visibility") in ("hidden", "collapse")
        return Context(
            self.transform.compose(parse_transform(attributes.get("transform", ""))),
            self.opacity * parse_opacity(attributes.get("opacity")),
            self.is_hidden or is_hidden,
        )


class DrawingInspector:
    """Visits the elements of a drawing from back to front.

    Attributes:
        fills: The box and the fill of each visible rectangle, circle, ellipse and picture so far.
        covers: The boxes of the opaque rectangles so far.
        texts: The box, location and content of each text so far, and the length of `covers` when it was drawn.
        has_unplaced_fill: Whether a filled path was drawn, which may be behind any later text.
    """

    def __init__(self, canvas: Box | None, report: Report) -> None:
        self.canvas = canvas
        self.report = report
        self.points_per_unit = PAGE_LENGTH / max(canvas.width, canvas.height) if canvas else 1
        self.fills: list[tuple[Box, str]] = []
        self.covers: list[Box] = []
        self.texts: list[tuple[Box, str, str, int]] = []
        self.has_unplaced_fill = False

    def inspect_children(self, element: Json, context: Context, location: str) -> None:
        for number, child in enumerate(filter(is_element, element["children"]), 1):
            tag, attributes = child["name"].rpartition(":")[2], child["attributes"]
            child_location = f"{location}/{tag}[{number}]"
            if tag == "text":
                self.inspect_text(child, context.enter(attributes), child_location)
            elif tag in SHAPE_TAGS:
                self.inspect_shape(tag, attributes, context.enter(attributes), child_location)
            elif tag in CONTAINER_TAGS:
                self.inspect_children(child, context.enter(attributes), child_location)

    def compute_box(self, tag: str, attributes: Json) -> Box | None:
        """Return the box of a shape before its transform, or None if its attributes do not give one."""

        def get_length(name: str) -> float:
            is_horizontal = name in ("x", "cx", "rx", "width")
            extent = (self.canvas.width if is_horizontal else self.canvas.height) if self.canvas else 0
            return parse_pixels(attributes.get(name, attributes.get("r") if name[0] == "r" else None), extent) or 0

        if tag == "rect" or (tag == "image" and "width" in attributes and "height" in attributes):
            return Box(*map(get_length, Box._fields))
        if tag in ("circle", "ellipse"):
            return Box(get_length("cx"), get_length("cy"), 0, 0).resize(2 * get_length("rx"), 2 * get_length("ry"))
        return None

    def inspect_position(self, box: Box, location: str, content: str) -> None:
        # A shape that is larger than the canvas is in view too.
        if self.canvas and all(
            compute_covered_fraction(inner, [outer]) < MIN_VISIBLE_FRACTION
            for inner, outer in ((box, self.canvas), (self.canvas, box))
        ):
            self.report.add_item(Defect("out_of_view", "is off the canvas"), location, content)

    def inspect_shape(self, tag: str, attributes: Json, context: Context, location: str) -> None:
        is_filled = attributes.get("fill") != "none" and tag != "line"
        is_painted = is_filled or attributes.get("stroke", "none") != "none"
        if context.is_hidden or context.opacity < MIN_OPACITY or not is_painted:
            self.report.add_item(Defect("hidden", "is hidden or transparent"), location, tag)
            return
        box = self.compute_box(tag, attributes)
        if box is None:
            self.has_unplaced_fill |= is_filled
            return
        box = context.transform.map_box(box)
        if max(box.width, box.height) * self.points_per_unit < MIN_SHAPE_LENGTH:
            self.report.add_item(Defect("too_small", f"is {box.width:g} by {box.height:g} units"), location, tag)
        self.inspect_position(box, location, tag)
        if is_filled:
            opacity = context.opacity * parse_opacity(attributes.get("fill-opacity"))
            fill = "picture" if tag == "image" else convert_to_fill(attributes.get("fill", BLACK), opacity)
            self.fills.append((box, fill))
            if tag == "rect" and fill.startswith("#") and is_opaque(fill):
                self.covers.append(box)

    def compute_backdrop(self, box: Box) -> Backdrop:
        if self.has_unplaced_fill:
            return UNKNOWN_BACKDROP
        backdrop, (x, y) = WHITE_BACKDROP, box.centre
        for fill_box, fill in self.fills:
            if fill_box.contains(x, y):
                backdrop = apply_fill(backdrop, fill)
        return backdrop

    def inspect_text(self, element: Json, context: Context, location: str) -> None:
        text, spans = whole_text(element).strip(), list_spans(element, {})
        if not spans:
            return
        first_style = spans[0][1]
        size = parse_font_size(first_style.get("font-size", ""))
        width = measure_text(spans[0][0]) * size
        x, y = (parse_pixels(first_style.get(axis), reference=0) for axis in "xy")
        # Text on a path, or at a percentage of the canvas, has no position here.
        has_position = not any("%" in first_style.get(axis, "") for axis in "xy") and "href" not in str(first_style)
        x_offset = width * ANCHOR_OFFSETS.get(first_style.get("text-anchor", ""), 0)
        box = context.transform.map_box(Box((x or 0) - x_offset, (y or 0) - size, width, size))
        backdrop = self.compute_backdrop(box) if has_position else UNKNOWN_BACKDROP
        if has_position:
            self.inspect_position(box, location, text)
            self.texts.append((box, location, text, len(self.covers)))
        for span_text, attributes in spans:
            has_outline = attributes.get("stroke", "none") != "none"
            opacity = context.opacity * (1 if has_outline else parse_opacity(attributes.get("fill-opacity")))
            span_size = parse_font_size(attributes.get("font-size", "")) * context.transform.scale
            style = {
                "hidden": context.enter(attributes).is_hidden,
                "colour": convert_to_fill(attributes.get("stroke" if has_outline else "fill", BLACK), opacity),
                "size": max(round(span_size * self.points_per_unit, 1), 0.1),
                "font": attributes.get("font-family", "").partition(",")[0].strip("'\""),
            }
            for defect in find_style_defects(
                style, span_text, UNKNOWN_BACKDROP if has_outline else backdrop, FONT_LIMITS
            ):
                self.report.add_item(defect, location, span_text)

    def inspect_covers(self) -> None:
        for box, location, text, earlier_count in self.texts:
            covers = [cover for cover in self.covers[earlier_count:] if cover.contains(*box.centre)]
            if compute_covered_fraction(box, covers) >= MIN_COVERED_FRACTION:
                self.report.add_item(Defect("covered", "is behind an opaque rectangle"), location, text)


def list_spans(element: Json, inherited: Json) -> list[tuple[str, Json]]:
    """Return each piece of text in `element` with its own attributes and those of the elements around it."""
    attributes = inherited | dict(element["attributes"])
    spans = []
    for child in element["children"]:
        if not is_element(child):
            spans += [(child, attributes)] if child.strip() else []
        elif child["name"].rpartition(":")[2] not in ("title", "desc"):
            spans += list_spans(child, attributes)
    return spans


def inspect_content(drawing: Json, report: Report) -> None:
    """Add the illegible content of `drawing`, in the svg reading, to `report`."""
    root = drawing["root"]
    inspector = DrawingInspector(find_canvas(root["attributes"]), report)
    inspector.inspect_children(root, Context(Transform(), 1, False).enter(root["attributes"]), "svg")
    inspector.inspect_covers()
