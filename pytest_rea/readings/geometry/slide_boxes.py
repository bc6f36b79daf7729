"""The boxes of the shapes on slides."""

from pytest_rea.readings.geometry.box_fields import enclose_boxes, format_box
from pytest_rea.readings.legibility.boxes import Box
from pytest_rea.readings.legibility.decks import flatten_shapes, place_shape
from pytest_rea.readings.normalization import Json

# A placeholder that has none of these is positioned by the program that shows it.
POSITION_KEYS = ("x", "y", "middle", "x1", "width")


def add_shape_boxes(shape: Json, page: Box | None, origin_x: float = 0, origin_y: float = 0) -> Json:
    """Return `shape` with its `box` and `text_box`. Its coordinates are relative to `origin_x` and `origin_y`."""
    rotation = shape.get("rotation", 0)
    if shape.get("shapes"):
        inner_x, inner_y = origin_x + shape.get("x", 0), origin_y + shape.get("y", 0)
        members = [add_shape_boxes(member, page, inner_x, inner_y) for member in shape["shapes"]]
        leaves = flatten_shapes([shape], "", origin_x, origin_y)
        boxes = [leaf.box.rotate(leaf.shape.get("rotation", 0)) for leaf in leaves]
        return (
            shape | {"shapes": members} | ({"box": format_box(enclose_boxes(boxes), page, rotation)} if boxes else {})
        )
    if shape.keys().isdisjoint(POSITION_KEYS):
        return shape
    placed = place_shape(shape, "", origin_x, origin_y)
    boxes_by_key = {"box": format_box(placed.box, page, rotation)}
    if placed.text_box:
        boxes_by_key["text_box"] = format_box(placed.text_box, page)
    return shape | boxes_by_key


def add_boxes(deck: Json) -> Json:
    """Return `deck`, in the slides reading, with a box on each shape."""
    page = Box(0, 0, deck["width"], deck["height"]) if deck.get("width") and deck.get("height") else None
    slides = []
    for slide in deck["slides"]:
        keys = [key for key in ("shapes", "master_shapes") if key in slide]
        slides.append(slide | {key: [add_shape_boxes(shape, page) for shape in slide[key]] for key in keys})
    return deck | {"slides": slides}
