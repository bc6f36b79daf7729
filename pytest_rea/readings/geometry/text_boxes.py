"""The boxes of the pictures and shapes in a text document. Only one that is anchored to the page has a position."""

from typing import Any

from pytest_rea.grading.values import is_number
from pytest_rea.readings.geometry.box_fields import format_box, format_size
from pytest_rea.readings.legibility.boxes import Box
from pytest_rea.readings.normalization import Json

DRAWING_KEYS = ("images", "objects")


def add_drawing_box(drawing: Json, page: Box | None) -> Json:
    width, height = drawing.get("width"), drawing.get("height")
    if not is_number(width) or not is_number(height):
        return drawing
    if all(drawing.get(f"{axis}_from") == "page" and is_number(drawing.get(axis, 0)) for axis in "xy"):
        box = Box(drawing.get("x", 0), drawing.get("y", 0), drawing["width"], drawing["height"])
        return drawing | {"box": format_box(box, page, drawing.get("rotation", 0))}
    return drawing | {"box": format_size(drawing["width"], drawing["height"])}


def add_nested_boxes(value: Any, page: Box | None) -> Any:
    """Return a copy of `value` in which each drawing, at any depth, has its box."""
    if isinstance(value, list):
        return [add_nested_boxes(member, page) for member in value]
    if not isinstance(value, dict):
        return value
    fields = {key: add_nested_boxes(member, page) for key, member in value.items()}
    for key in fields.keys() & DRAWING_KEYS:
        fields[key] = [add_drawing_box(drawing, page) for drawing in fields[key]]
    return fields


def add_boxes(document: Json) -> Json:
    """Return `document`, in the document reading, with a box on each picture and shape."""
    size = document.get("page", {})
    page = Box(0, 0, size["width"], size["height"]) if size.get("width") and size.get("height") else None
    return dict(add_nested_boxes(document, page))
