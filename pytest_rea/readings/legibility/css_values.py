"""Converts the CSS values of the `html` and `svg` readings to numbers and fills."""

import re

from pytest_rea.readings.normalization import POINTS_IN, see_through

DEFAULT_FONT_PIXELS = 16
PIXELS_PER_POINT = 1 / POINTS_IN["px"]
DIMENSION = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?)([a-z]*|%)", re.IGNORECASE)
COLOUR = re.compile(r"(#[0-9a-f]{6})([0-9a-f]{2})?\b")
TRANSPARENT = "#000000 100% transparent"


def parse_pixels(length: str | None, reference: float = DEFAULT_FONT_PIXELS) -> float | None:
    """Return the first dimension of `length` in pixels, or None if it has none. `reference` is 1em and 100%."""
    match = DIMENSION.match(length or "")
    if match is None:
        return None
    relative_units = {"": 1, "%": reference / 100, "em": reference, "rem": DEFAULT_FONT_PIXELS}
    unit = match[2].lower()
    if unit in relative_units:
        return float(match[1]) * relative_units[unit]
    return float(match[1]) * POINTS_IN[unit] * PIXELS_PER_POINT if unit in POINTS_IN else None


def parse_opacity(value: str | None) -> float:
    """Return the opacity `value` from 0 to 1. It is 1 if `value` is absent or not a number."""
    opacity = parse_pixels(value, reference=1)
    return 1 if opacity is None else min(max(opacity, 0), 1)


def convert_to_fill(value: str, opacity: float = 1) -> str:
    """Return the CSS paint `value` as the office readings spell a fill. One without a plain colour is a picture."""
    colour = COLOUR.search(value)
    if value in ("none", "transparent") or not opacity:
        return TRANSPARENT
    if colour is None or "url(" in value or "gradient(" in value:
        return "picture"
    alpha = opacity * int(colour[2] or "ff", 16) / 255
    return see_through(colour[1], round(100 * (1 - alpha))) or TRANSPARENT
