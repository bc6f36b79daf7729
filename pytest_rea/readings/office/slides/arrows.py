"""The `arrows` reading: a deck's own reading, with the direction of each arrow added."""

import cmath
import math

from pytest_rea.readings.legibility import find_base_reading
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.reading import OpenFile

ARROWS = "arrows"
STRAIGHT_LINES = ("line", "straightConnector1")
INDIRECT_LINE_PREFIXES = ("bentConnector", "curvedConnector")
ARROWHEADS = ("triangle", "arrow", "stealth")
# The kinds of block arrow in OOXML and OpenDocument, by direction. The imaginary axis points down.
BLOCK_ARROWS: dict[complex, tuple[str, ...]] = {
    1: ("rightArrow", "notchedRightArrow", "stripedRightArrow", "right-arrow"),
    -1: ("leftArrow", "left-arrow"),
    1j: ("downArrow", "down-arrow"),
    -1j: ("upArrow", "up-arrow"),
}


def compute_untransformed_vector(shape: Json) -> complex:
    """Return the direction of `shape` before its flip and rotation, or 0 unless it is an arrow with one head."""
    kind = str(shape.get("shape"))
    if kind not in STRAIGHT_LINES and not kind.startswith(INDIRECT_LINE_PREFIXES):
        return next((vector for vector, kinds in BLOCK_ARROWS.items() if kind in kinds), 0)
    sign = (shape.get("line_end") in ARROWHEADS) - (shape.get("line_start") in ARROWHEADS)
    return sign * complex(shape.get("width", 0), shape.get("height", 0)) if "line" in shape else 0


def describe_arrow(shape: Json) -> Json:
    """Return the unit vector in which `shape` points and whether it is a straight line, or {} if it is no arrow."""
    vector = compute_untransformed_vector(shape)
    if not vector:
        return {}
    if shape.get("flip") == "horizontal":
        vector = -vector.conjugate()
    elif shape.get("flip") == "vertical":
        vector = vector.conjugate()
    vector *= cmath.rect(1 / abs(vector), math.radians(shape.get("rotation", 0)))
    return {
        "direction_x": round(vector.real, 2),
        "direction_y": round(vector.imag, 2),
        "is_straight_line": shape["shape"] in STRAIGHT_LINES,
    }


def is_deck(file: OpenFile) -> bool:
    return str(find_base_reading(file)).startswith("slides/")


def read_arrows(file: OpenFile) -> Json:
    deck: Json = file.read_content(str(find_base_reading(file)))
    slides = []
    for slide in deck["slides"]:
        slides.append(slide | {"shapes": [shape | describe_arrow(shape) for shape in slide.get("shapes", ())]})
    return deck | {"slides": slides}
