"""The root of the `slides/3` reading."""

from typing import Any, TypedDict, cast

from pytest_rea.readings.normalization import Json, present

# The keys of the start and the length of a box on each axis.
HORIZONTAL = ("x", "width")
VERTICAL = ("y", "height")


class Slide(TypedDict, total=False):
    title: str
    name: str
    hidden: bool
    # The slide's own, or else its layout's or master's. White is omitted.
    background: str
    transition: str
    transition_direction: str
    transition_seconds: float
    advances_after: float
    notes: str
    comments: list[Json]
    # What the master and the layout draw on this slide.
    master_shapes: list[Json]
    # From back to front. A shape holds its own animations.
    shapes: list[Json]


class Deck(TypedDict, total=False):
    file_format: str
    slides: list[Slide]
    width: int
    height: int
    # The numbers of the slides in the slide show, in its order, unless it shows them all.
    shown_slides: list[int]
    loops: bool
    hidden_layers: list[str]
    properties: dict[str, str]
    unread: dict[str, list[str]]


def build_slide(shapes: list[Json], background: str | None, **details: Any) -> Slide:
    """Return the reading of a slide with `shapes`. Each of `details` that is not empty is added."""
    title = next((shape.get("text") for shape in shapes if shape.get("role") == "title"), None)
    slide = present(title=title, background=background != "#ffffff" and background, **details)
    return cast(Slide, slide | {"shapes": shapes})


def compute_coverage(box: Json, cover: Json, axis: tuple[str, str]) -> float:
    """Return the fraction of `box` that `cover` overlaps on `axis`. It is negative if there is a gap between them."""
    start, length = axis
    if box[length] <= 0:
        return 1
    overlap = min(box[start] + box[length], cover[start] + cover[length]) - max(box[start], cover[start])
    return float(overlap / box[length])


def mark_misplaced_shapes(shapes: list[Json], page: Json) -> None:
    """Set `over_title` and `off_slide` on `shapes`. A task can check these flags even if it exempts positions."""
    title = None
    for shape in shapes:
        # A shape that grows with its text counts as a point.
        box = {"x": shape.get("middle", 0), "y": 0, "width": 1, "height": 1} | shape
        if title and compute_coverage(title, box, VERTICAL) > 0.5 and compute_coverage(title, box, HORIZONTAL) > 0.25:
            shape["over_title"] = True
        if min(compute_coverage(box, page, VERTICAL), compute_coverage(box, page, HORIZONTAL)) < 0.75:
            shape["off_slide"] = True
        if shape.get("role") == "title" and shape.get("text") and "height" in shape:
            title = box


def build_deck(file_format: str, slides: list[Slide], width: int, height: int, **details: Any) -> Deck:
    """Return the reading of a presentation. `width` and `height` are in points, or 0 if the file has no size."""
    if details.get("shown_slides") == list(range(1, len(slides) + 1)):
        del details["shown_slides"]
    if width and height:
        for slide in slides:
            mark_misplaced_shapes(slide["shapes"], {"x": 0, "y": 0, "width": width, "height": height})
    return cast(Deck, {"file_format": file_format, "slides": slides} | present(width=width, height=height, **details))
