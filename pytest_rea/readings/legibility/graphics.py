"""The legibility of pictures, charts and shapes, on whichever type of page they are."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pytest_rea.grading.colours import HEX_COLOUR, family_of
from pytest_rea.readings.legibility.boxes import Box, compute_covered_fraction, find_overlapping_pairs
from pytest_rea.readings.legibility.contrast import Backdrop, compute_contrast_ratio, is_opaque
from pytest_rea.readings.legibility.report import Defect, Report, summarize_content
from pytest_rea.readings.normalization import Json

# The least length in points of the longer side, and of the shorter side.
MIN_CHART_SIZE = (85, 57)
MIN_PICTURE_SIZE = (18, 6)
MIN_SHAPE_SIZE = (4, 0)
MAX_LENGTH = 3000
MAX_CHART_ASPECT_RATIO = 12
MAX_PICTURE_ASPECT_RATIO = 25
MIN_SERIES_CONTRAST_RATIO = 1.07
MIN_UNCROPPED_PERCENT = 10
# A picture filter as the readings spell it: its name, and an amount in percent.
PICTURE_FILTER = re.compile(r"\b(a|amt|image-opacity|bright|luminance|contrast)[= ](-?\d+)")
MIN_OPACITY_PERCENT = 10
MAX_ADJUSTMENT_PERCENT = 90
# Content is covered if at least this fraction of it is behind opaque shapes.
MIN_COVERED_FRACTION = 0.6
# A line has no area, but its order relative to the shapes that it crosses is visible.
MIN_THICKNESS = 3
# The fraction of its box's width and height that a shape such as an ellipse is taken to fill.
INNER_SCALE = 0.75
RECTANGULAR_SHAPES = ("rect", "rectangle", "roundRect", "round-rectangle", "text", "image", "chart", "table", "frame")


class PlacedShape(NamedTuple):
    """A shape that is not a group, with its box on the page. `text_box` is the estimated extent of its text."""

    shape: Json
    location: str
    box: Box
    text_box: Box | None = None

    @property
    def bounds(self) -> Box:
        """A box that contains everything that the shape draws."""
        box = self.box.rotate(self.shape.get("rotation", 0))
        return box.resize(max(box.width, MIN_THICKNESS), max(box.height, MIN_THICKNESS))

    @property
    def painted_box(self) -> Box:
        """A box that the shape's fill covers."""
        rotation = self.shape.get("rotation", 0)
        box = self.box.rotate(round(rotation / 90) * 90)
        if rotation % 90 == 0 and self.shape.get("shape", "rect") in RECTANGULAR_SHAPES:
            return box
        return box.resize(box.width * INNER_SCALE, box.height * INNER_SCALE)


def describe_shape(shape: Json) -> str:
    """Return what identifies `shape` in any position and size: its text, or else its type."""
    if "chart" in shape:
        return "chart"
    if "image" in shape:
        return "picture"
    return str(shape.get("text") or shape.get("table") or shape.get("shape", "object"))


def hides_background(shape: Json) -> bool:
    """Return whether `shape` is opaque. A picture is assumed to be, and a chart is unless it is on a slide."""
    if shape.get("hidden"):
        return False
    if "rows" in shape:
        return all(is_opaque(cell.get("fill")) for row in shape["rows"] for cell in row["cells"])
    is_sheet_chart = "chart" in shape and "place" in shape
    return "image" in shape or is_sheet_chart or is_opaque(shape.get("fill"))


def find_size_defect(shape: Json, width: float, height: float) -> Defect | None:
    shorter, longer = sorted((abs(width), abs(height)))
    detail = f"is {round(width)} by {round(height)} pt"
    if "chart" in shape or "diagram" in shape:
        min_longer, min_shorter = MIN_CHART_SIZE
        min_shorter = max(min_shorter, round(longer / MAX_CHART_ASPECT_RATIO))
    elif "image" in shape:
        min_longer, min_shorter = MIN_PICTURE_SIZE
        min_shorter = max(min_shorter, round(longer / MAX_PICTURE_ASPECT_RATIO))
    else:
        min_longer, min_shorter = MIN_SHAPE_SIZE
    if longer > MAX_LENGTH:
        return Defect("too_large", detail)
    if longer < min_longer or shorter < min_shorter:
        return Defect("too_small", detail)
    return None


def find_picture_defects(picture: Json, is_crop_in_percent: bool) -> Iterator[Defect]:
    """Yield a defect if `picture` is cropped or filtered to nothing. A crop in points cannot be judged."""
    crop = picture.get("crop", {}) if is_crop_in_percent else {}
    for first, second in (("left", "right"), ("top", "bottom")):
        if 100 - crop.get(first, 0) - crop.get(second, 0) < MIN_UNCROPPED_PERCENT:
            yield Defect("distorted", f"is cropped to less than {MIN_UNCROPPED_PERCENT}% from {first} to {second}")
        if (
            100 - picture.get("inset", {}).get(first, 0) - picture.get("inset", {}).get(second, 0)
            < MIN_UNCROPPED_PERCENT
        ):
            yield Defect("too_small", f"fills less than {MIN_UNCROPPED_PERCENT}% of its frame")
    for name, amount in PICTURE_FILTER.findall(" ".join(picture.get("filters", ()))):
        if name in ("a", "amt", "image-opacity"):
            if int(amount) < MIN_OPACITY_PERCENT:
                yield Defect("hidden", f"has an opacity of {amount}%")
        elif int(amount) < -MAX_ADJUSTMENT_PERCENT or (name != "contrast" and int(amount) > MAX_ADJUSTMENT_PERCENT):
            yield Defect("low_contrast", f"has its brightness or contrast set to {amount}%")


def has_invisible_series(chart: Json, backdrop: Backdrop) -> bool:
    """Return whether a series of `chart` has only the colour of `backdrop`. A chart's own background is not known."""
    for series in chart.get("series", ()) if backdrop else ():
        colours = HEX_COLOUR.findall(" ".join([series.get("colour", ""), *series.get("point_colours", {}).values()]))
        ratios = [compute_contrast_ratio(colour, background) for colour in colours for background in backdrop]
        if ratios and max(ratios) < MIN_SERIES_CONTRAST_RATIO:
            return True
    return False


def inspect_graphic(
    shape: Json, size: tuple[float, float] | None, backdrop: Backdrop, location: str, report: Report
) -> None:
    """Report what makes `shape` illegible on `backdrop`. `size` is None if it follows the shape's text."""
    content = describe_shape(shape)
    if shape.get("hidden"):
        report.add_item(Defect("hidden", "is a hidden object"), location, content)
    if "edge-on" in shape.get("effects", ()):
        report.add_item(Defect("distorted", "is rotated so that only its edge shows"), location, content)
    if shape.get("tiny_plot") or shape.get("tiny_text"):
        part = "a plot area" if shape.get("tiny_plot") else "text"
        report.add_item(Defect("too_small", f"has {part} that is too small to read"), location, content)
    if has_invisible_series(shape, backdrop):
        report.add_item(Defect("low_contrast", "has a series in the colour of its background"), location, content)
    if size:
        report.add_item(find_size_defect(shape, *size), location, content)
    if size and min(size) > 0 and "image" in shape and "crop" not in shape:
        report.pictures.append({"location": location, "image": shape["image"], "aspect_ratio": size[0] / size[1]})
    for defect in find_picture_defects(shape, report.is_crop_in_percent):
        report.add_item(defect, location, content)


def label_shapes(front: PlacedShape, back: PlacedShape) -> list[str]:
    """Return a label for each of two shapes. They omit what a check may leave free, unless they would be equal."""
    labels = []
    for placed in (front, back):
        details = placed.shape.get("image") or family_of(str(placed.shape.get("fill"))[:7]) or ""
        labels.append(f"{summarize_content(describe_shape(placed.shape))} {details}".strip())
    if labels[0] != labels[1]:
        return labels
    if front.shape.get("fill") != back.shape.get("fill"):
        return [f"{labels[0]} {placed.shape.get('fill')}" for placed in (front, back)]
    # The shape that is further left, or else higher, comes first. Unlike coordinates, this survives rounding.
    ranks = (1, 2) if front.box <= back.box else (2, 1)
    return [f"{labels[0]} {rank}" for rank in ranks]


def inspect_stacking(shapes: list[PlacedShape], page: str, report: Report) -> list[list[PlacedShape]]:
    """Report the overlaps among `shapes`, which are ordered from back to front, and the content that they cover.

    Returns:
        For each shape, the shapes behind it that it overlaps, from back to front.
    """
    behind: list[list[PlacedShape]] = [[] for _ in shapes]
    covers: list[list[Box]] = [[] for _ in shapes]
    for back_index, front_index in sorted(find_overlapping_pairs([placed.bounds for placed in shapes])):
        back, front = shapes[back_index], shapes[front_index]
        behind[front_index].append(back)
        if hides_background(front.shape):
            covers[back_index].append(front.painted_box)
        front_label, back_label = label_shapes(front, back)
        report.overlaps.append({"page": page, "location": front.location, "front": front_label, "back": back_label})
    for placed, cover_boxes in zip(shapes, covers, strict=True):
        is_empty_frame = not placed.text_box and placed.shape.get("role") and "image" not in placed.shape
        content_box = placed.text_box or placed.box
        if not is_empty_frame and compute_covered_fraction(content_box, cover_boxes) >= MIN_COVERED_FRACTION:
            report.add_item(
                Defect("covered", "is behind an opaque object"), placed.location, describe_shape(placed.shape)
            )
    return behind
