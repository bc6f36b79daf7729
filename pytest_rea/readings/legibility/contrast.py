"""The colours that a reading's fills produce, and whether text can be told from them."""

import math
import re
from functools import lru_cache
from itertools import starmap

from pytest_rea.grading.colours import HEX_COLOUR, compute_luminance, convert_to_oklab
from pytest_rea.readings.legibility.report import Defect

# The colours that may be behind some text: one for a solid fill, several for a gradient, and none if they are unknown.
type Backdrop = tuple[str, ...]

WHITE_BACKDROP: Backdrop = ("#ffffff",)
UNKNOWN_BACKDROP: Backdrop = ()
TRANSPARENCY = re.compile(r"(\d+)% transparent")
# A fill that lets less than this fraction through hides what is behind it.
MAX_OPAQUE_TRANSPARENCY = 0.15
# Text is illegible if, for one of these pairs, its WCAG contrast ratio is below the first number and its distance in
# Oklab's chroma plane is below the second. White on gold has a ratio of 1.6, and black on navy is 0.19 apart.
CONTRAST_LIMITS = ((1.45, 0.08), (1.15, 0.23))
# Between these ratios text is faint: a task may ask for that, and then the limits above would fail some right shades.
MIN_FAINT_RATIO, MAX_FAINT_RATIO = 1.18, 1.9


def parse_transparency(paint: str) -> float:
    """Return the transparency of a fill or a text colour, from 0 to 1. A gradient has that of its clearest stop."""
    return max(map(int, TRANSPARENCY.findall(paint)), default=0) / 100


def is_opaque(fill: str | None) -> bool:
    return fill is not None and parse_transparency(fill) < MAX_OPAQUE_TRANSPARENCY


def blend_colours(front: str, back: str, transparency: float) -> str:
    """Return the colour of `front` drawn over `back`. Both are `#rrggbb`."""
    channels = zip(bytes.fromhex(front[1:]), bytes.fromhex(back[1:]), strict=True)
    weight = min(transparency, 1)
    return "#" + bytes(round(top * (1 - weight) + bottom * weight) for top, bottom in channels).hex()


@lru_cache(maxsize=4096)
def apply_fill(backdrop: Backdrop, fill: str | None) -> Backdrop:
    """Return what results from drawing `fill`, as a reading spells it, over `backdrop`."""
    if not fill:
        return backdrop
    colours = HEX_COLOUR.findall(fill)
    transparency = parse_transparency(fill)
    if not transparency:
        return tuple(colours)
    blends = {blend_colours(front, back, transparency) for front in colours for back in backdrop}
    ordered = sorted(blends, key=compute_luminance)
    # Only the darkest and the lightest are kept, so that many translucent layers do not multiply the colours.
    return tuple(dict.fromkeys(ordered[:1] + ordered[-1:]))


def compute_contrast_ratio(text_colour: str, background: str) -> float:
    darker, lighter = sorted(map(compute_luminance, (text_colour, background)))
    return (lighter + 0.05) / (darker + 0.05)


def is_distinguishable(text_colour: str, background: str) -> bool:
    ratio = compute_contrast_ratio(text_colour, background)
    chroma_distance = math.dist(convert_to_oklab(text_colour)[1:], convert_to_oklab(background)[1:])
    return not any(ratio < min_ratio and chroma_distance < min_distance for min_ratio, min_distance in CONTRAST_LIMITS)


@lru_cache(maxsize=4096)
def find_contrast_defect(paint: str, backdrop: Backdrop) -> Defect | None:
    """Return a defect if text in `paint` is faint or illegible on every colour of `backdrop`."""
    if parse_transparency(paint) > 1 - MAX_OPAQUE_TRANSPARENCY:
        return Defect("hidden", "is transparent")
    if not backdrop or not HEX_COLOUR.search(paint):
        return None
    pairs = [(colour, background) for background in backdrop for colour in apply_fill((background,), paint)]
    ratio = max(starmap(compute_contrast_ratio, pairs))
    is_faint = MIN_FAINT_RATIO <= ratio < MAX_FAINT_RATIO
    is_legible = any(starmap(is_distinguishable, pairs))
    if is_legible and not is_faint:
        return None
    return Defect("low_contrast", f"is {paint} on {backdrop[0]}", is_faint, is_legible)
