"""The fields of a `box` in the geometry reading."""

import math
from collections.abc import Sequence

from pytest_rea.readings.legibility.boxes import Box
from pytest_rea.readings.normalization import Json

DECIMAL_COUNT = 2
ASPECT_RATIO_DECIMAL_COUNT = 4


def format_size(width: float, height: float) -> Json:
    """Return the `box` of an object whose position is not known."""
    fields = {"width": round(width, DECIMAL_COUNT), "height": round(height, DECIMAL_COUNT)}
    if height > 0 and math.isfinite(width / height):
        fields["aspect_ratio"] = round(width / height, ASPECT_RATIO_DECIMAL_COUNT)
    return fields


def format_box(box: Box, page: Box | None = None, rotation: float = 0) -> Json:
    """Return the fields of `box`. Its edges are measured from the corner of `page`, after `rotation` degrees."""
    bounds = box.rotate(rotation)
    if page:
        bounds = bounds._replace(x=bounds.x - page.x, y=bounds.y - page.y)
    edges = {"left": bounds.x, "top": bounds.y, "right": bounds.right, "bottom": bounds.bottom}
    fields = {name: round(value, DECIMAL_COUNT) for name, value in edges.items()} | format_size(box.width, box.height)
    if page:
        fields |= {"page_width": page.width, "page_height": page.height}
    return fields


def enclose_points(points: Sequence[tuple[float, float]]) -> Box:
    """Return the smallest box that contains `points`."""
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))


def enclose_boxes(boxes: Sequence[Box]) -> Box:
    """Return the smallest box that contains `boxes`."""
    return enclose_points([corner for box in boxes for corner in ((box.x, box.y), (box.right, box.bottom))])
