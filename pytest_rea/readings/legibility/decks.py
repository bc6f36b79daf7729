"""The legibility of slides and drawings."""

import math
from collections.abc import Iterator

from pytest_rea.readings.legibility.boxes import Box, compute_covered_fraction
from pytest_rea.readings.legibility.contrast import (
    UNKNOWN_BACKDROP,
    WHITE_BACKDROP,
    Backdrop,
    apply_fill,
    is_distinguishable,
)
from pytest_rea.readings.legibility.fonts import FontLimits
from pytest_rea.readings.legibility.graphics import PlacedShape, describe_shape, inspect_graphic, inspect_stacking
from pytest_rea.readings.legibility.report import Defect, Report
from pytest_rea.readings.legibility.text_blocks import (
    TextFrame,
    inspect_paragraph,
    list_blocks,
    list_paragraph_frames,
    measure_paragraph,
    subtract_padding,
)
from pytest_rea.readings.normalization import Json

FONT_LIMITS = FontLimits(minimum=6, maximum=200, default=18)
# At least these fractions of a shape without text, and of a text, must be on the slide.
MIN_VISIBLE_FRACTION, MIN_VISIBLE_TEXT_FRACTION = 0.5, 0.7
# Two texts are illegible if at least this fraction of one is within the other.
MIN_OVERPRINTED_FRACTION = 0.75
# How far the text is from the start of its shape, as a fraction of the unused space.
ALIGNMENT_OFFSETS = {"center": 0.5, "right": 1, "bottom": 1}


def get_text_width(shape: Json) -> float:
    """Return the width at which the text of `shape` wraps. It is infinite if the shape follows its text."""
    return math.inf if shape.get("direction") else subtract_padding(shape.get("width", math.inf), shape)


def measure_content(content: Json, width: float) -> tuple[float, float]:
    """Return the estimated width and height of the text or the table in `content`, when it wraps at `width`."""
    frame = TextFrame(UNKNOWN_BACKDROP, width, FONT_LIMITS)
    if "rows" in content:
        height = 0.0
        for row in content["rows"]:
            cell_heights = [measure_content(cell, math.inf)[1] for cell in row["cells"]]
            height += max([row.get("height", 0), *cell_heights])
        return width, height
    blocks = list_blocks(content)
    sizes = [measure_paragraph(block, frame) for block in blocks]
    spacing = sum(block.get("format", {}).get("space_before", 0) for block in blocks)
    return max((size[0] for size in sizes), default=0), spacing + sum(size[1] for size in sizes)


def place_shape(shape: Json, location: str, origin_x: float, origin_y: float) -> PlacedShape:
    """Return `shape` with its boxes. Its own coordinates are relative to `origin_x` and `origin_y`."""
    if "x1" in shape:
        left, right = sorted((shape["x1"], shape.get("x2", 0)))
        top, bottom = sorted((shape.get("y1", 0), shape.get("y2", 0)))
        return PlacedShape(shape, location, Box(origin_x + left, origin_y + top, right - left, bottom - top))
    text_width, text_height = measure_content(shape, get_text_width(shape))
    width = shape.get("width", text_width if math.isfinite(text_width) else 0)
    height = float(shape["height"]) if "height" in shape else max(text_height, float(shape.get("least_height", 0)))
    x = shape["middle"] - width / 2 if "middle" in shape else shape.get("x", 0)
    box = Box(origin_x + x, origin_y + shape.get("y", 0), width, height)
    if not shape.get("text", "").strip():
        return PlacedShape(shape, location, box)
    if shape.get("rotation") or shape.get("direction"):
        return PlacedShape(shape, location, box, box.rotate(shape.get("rotation", 0)))
    if shape.get("role"):
        # The text of a placeholder shrinks to fit it.
        text_height = min(text_height, height)
    alignment = list_blocks(shape)[0].get("format", {}).get("alignment")
    text_x = box.x + (width - text_width) * ALIGNMENT_OFFSETS.get(alignment, 0)
    text_y = box.y + (height - text_height) * ALIGNMENT_OFFSETS.get(shape.get("vertical", ""), 0)
    return PlacedShape(shape, location, box, Box(text_x, text_y, text_width, text_height))


def flatten_shapes(
    shapes: list[Json], location: str, origin_x: float = 0, origin_y: float = 0
) -> Iterator[PlacedShape]:
    """Yield `shapes` from back to front, with each group replaced by its members."""
    for number, shape in enumerate(shapes, 1):
        shape_location = f"{location}, shape {number}"
        if "shapes" not in shape:
            yield place_shape(shape, shape_location, origin_x, origin_y)
            continue
        inherited = {key: shape[key] for key in ("hidden", "layer") if key in shape}
        members = [inherited | member for member in shape["shapes"]]
        yield from flatten_shapes(members, shape_location, origin_x + shape.get("x", 0), origin_y + shape.get("y", 0))


def compute_backdrop(background: Backdrop, shapes: list[PlacedShape], box: Box) -> Backdrop:
    """Return what `shapes`, from back to front, and `background` show at the centre of `box`."""
    backdrop = background
    for placed in shapes:
        shape = placed.shape
        if shape.get("hidden") or not placed.bounds.contains(*box.centre):
            continue
        if any(key in shape for key in ("image", "rows", "chart", "diagram", "content")):
            backdrop = UNKNOWN_BACKDROP
        elif placed.painted_box.contains(*box.centre):
            backdrop = apply_fill(backdrop, shape.get("fill"))
        elif shape.get("fill"):
            backdrop = UNKNOWN_BACKDROP
    return backdrop


def is_invisible_shape(shape: Json, backdrop: Backdrop) -> bool:
    """Return whether `shape` has no content, and neither a fill nor a line that differs from `backdrop`."""
    if any(key in shape for key in ("text", "image", "rows", "chart", "diagram", "content", "equation", "field")):
        return False
    if shape.get("role") or shape.get("link") or shape.get("effects") or len(backdrop) != 1:
        return False
    for paint in filter(None, (shape.get("fill"), shape.get("line"))):
        colours = apply_fill(backdrop, paint)
        if not colours or any(is_distinguishable(colour, backdrop[0]) for colour in colours):
            return False
    # A pale panel is decoration, however low its contrast.
    return apply_fill(backdrop, shape.get("fill")) == backdrop


def is_overprinted(placed: PlacedShape, behind: list[PlacedShape]) -> bool:
    """Return whether the text of `placed` is drawn directly over the text of a shape in `behind`."""
    if not placed.text_box or placed.shape.get("fill"):
        return False
    text_boxes = [other.text_box for other in behind if other.text_box and "paragraphs" not in other.shape]
    fractions = [compute_covered_fraction(text_box, [placed.text_box]) for text_box in text_boxes]
    return max([compute_covered_fraction(placed.text_box, text_boxes), *fractions]) >= MIN_OVERPRINTED_FRACTION


def inspect_shape(placed: PlacedShape, backdrop: Backdrop, deck: Json, report: Report) -> None:
    """Report what is illegible in one shape of `deck`. `backdrop` is what is behind it."""
    shape, location, box, text_box = placed
    content = describe_shape(shape)
    # A placeholder without a position is laid out by the program.
    has_position = any(key in shape for key in ("x", "middle", "x1"))
    size = (box.width, box.height) if has_position and not text_box else None
    inspect_graphic(shape, size, backdrop, location, report)
    if shape.get("layer") in deck.get("hidden_layers", ()):
        report.add_item(Defect("hidden", f"is on the hidden layer {shape['layer']}"), location, content)
    if is_invisible_shape(shape, backdrop):
        report.add_item(Defect("hidden", "has no visible fill or line"), location, content)
    if has_position and deck.get("width") and deck.get("height"):
        slide_box = Box(0, 0, deck["width"], deck["height"])
        min_fraction = MIN_VISIBLE_TEXT_FRACTION if text_box else MIN_VISIBLE_FRACTION
        if compute_covered_fraction(text_box or placed.bounds, [slide_box]) < min_fraction:
            report.add_item(Defect("out_of_view", "is off the slide"), location, content)
    if text_box and shape.get("role") and has_position and box.height < FONT_LIMITS.minimum:
        report.add_item(Defect("too_small", f"is in a placeholder {round(box.height)} pt high"), location, content)
    own_backdrop = UNKNOWN_BACKDROP if "image" in shape else apply_fill(backdrop, shape.get("fill"))
    frame = TextFrame(own_backdrop, get_text_width(shape), FONT_LIMITS)
    for paragraph, paragraph_frame, paragraph_location in list_paragraph_frames(shape, frame, location):
        inspect_paragraph(paragraph, paragraph_frame, paragraph_location, report)


def inspect_content(deck: Json, report: Report) -> None:
    """Add the illegible content of `deck`, in the slides reading, to `report`."""
    for number, slide in enumerate(deck["slides"], 1):
        location = f"slide {number}"
        if slide.get("hidden") or number not in deck.get("shown_slides", [number]):
            report.add_item(Defect("hidden", "is a hidden slide"), location, slide.get("title", ""))
        background = apply_fill(WHITE_BACKDROP, slide.get("background"))
        master_shapes = list(flatten_shapes(slide.get("master_shapes", []), location))
        shapes = list(flatten_shapes(slide["shapes"], location))
        # A new slide may be inserted anywhere, so the title identifies a slide better than its number.
        shapes_behind = inspect_stacking(shapes, slide.get("title", ""), report)
        for placed, behind in zip(shapes, shapes_behind, strict=True):
            backdrop = compute_backdrop(background, master_shapes + behind, placed.text_box or placed.box)
            inspect_shape(placed, backdrop, deck, report)
            if is_overprinted(placed, behind):
                report.add_item(Defect("covered", "is drawn over other text"), placed.location, placed.shape["text"])
