"""What a person would call a colour."""

import colorsys
import math
import re

FAMILIES = ("red", "orange", "yellow", "green", "teal", "blue", "purple", "pink", "brown", "grey", "black", "white")
ALIASES = {"gray": "grey"}
HEX_COLOUR = re.compile(r"#[0-9a-fA-F]{6}")
# Each family, with the hue in degrees at which it ends.
HUES = (("red", 16), ("orange", 48), ("yellow", 70), ("green", 160), ("teal", 188), ("blue", 255), ("purple", 315))
# Lightness, chroma and hue below are Oklab's.
MAX_BLACK_LIGHTNESS = 0.22
# Oklab overstates the lightness of very dark greens, so a colour whose channels are all below this is black too.
MAX_BLACK_LEVEL = 0.2
# The least chroma at which a hue is visible, by the lightness up to which it applies. Pale tints need the least.
MIN_CHROMAS = ((0.3, 0.05), (0.8, 0.03), (0.94, 0.013), (0.958, 0.02), (math.inf, 0.026))
# sRGB has little chroma for the palest sky blues, and palettes still offer them as blue.
SKY_BLUE_HUES = range(225, 262)
MIN_SKY_BLUE_CHROMA = 0.0125
MIN_PALE_LIGHTNESS = 0.8
MIN_WHITE_LIGHTNESS = 0.972
# A faint tint makes a light grey look white.
MIN_TINTED_WHITE_LIGHTNESS, MIN_TINT_CHROMA = 0.955, 0.008


def levels_of(colour: str) -> list[float]:
    """Red, green and blue, each from 0 to 1."""
    return [level / 255 for level in bytes.fromhex(colour[1:])]


def convert_to_linear(colour: str) -> list[float]:
    """Return the red, green and blue light of the sRGB `colour`, each from 0 to 1."""
    return [level / 12.92 if level <= 0.04045 else ((level + 0.055) / 1.055) ** 2.4 for level in levels_of(colour)]


def compute_luminance(colour: str) -> float:
    """Return the relative luminance of `colour` as WCAG defines it, from 0 for black to 1 for white."""
    red, green, blue = convert_to_linear(colour)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def convert_to_oklab(colour: str) -> tuple[float, float, float]:
    """Return the lightness and the two chroma coordinates of `colour` in Oklab, where distances are perceptual."""
    red, green, blue = convert_to_linear(colour)
    long = math.cbrt(0.4122214708 * red + 0.5363325363 * green + 0.0514459929 * blue)
    medium = math.cbrt(0.2119034982 * red + 0.6806995451 * green + 0.1073969566 * blue)
    short = math.cbrt(0.0883024619 * red + 0.2817188376 * green + 0.6299787005 * blue)
    return (
        0.2104542553 * long + 0.7936177850 * medium - 0.0040720468 * short,
        1.9779984951 * long - 2.4285922050 * medium + 0.4505937099 * short,
        0.0259040371 * long + 0.7827717662 * medium - 0.8086757660 * short,
    )


def find_neutral_family(colour: str) -> str | None:
    """Return "black", "white" or "grey" if a person would see no hue in `colour`, and otherwise None."""
    lightness, a, b = convert_to_oklab(colour)
    chroma = math.hypot(a, b)
    if lightness < MAX_BLACK_LIGHTNESS or max(levels_of(colour)) < MAX_BLACK_LEVEL:
        return "black"
    min_chroma = next(limit for max_lightness, limit in MIN_CHROMAS if lightness < max_lightness)
    if lightness > MIN_PALE_LIGHTNESS and round(math.degrees(math.atan2(b, a))) % 360 in SKY_BLUE_HUES:
        min_chroma = MIN_SKY_BLUE_CHROMA
    if chroma >= min_chroma:
        return None
    is_tinted_white = lightness > MIN_TINTED_WHITE_LIGHTNESS and chroma > MIN_TINT_CHROMA
    return "white" if lightness > MIN_WHITE_LIGHTNESS or is_tinted_white else "grey"


def family_between_purple_and_red(hue: float, saturation: float, brightness: float) -> str:
    is_pale = saturation < 0.65 and brightness > 0.7
    if hue >= 352 or (hue >= 338 and not is_pale):
        return "red"
    return "pink" if brightness > 0.7 else "purple"


def tone_of(colour: str) -> str:
    _, lightness, _ = colorsys.rgb_to_hls(*levels_of(colour))
    if lightness < 0.32:
        return "dark"
    return "light" if lightness > 0.6 else ""


def shade_of(colour: str) -> str | None:
    """Such as "dark green"."""
    family = family_of(colour)
    return f"{tone_of(colour)} {family}".strip() if family else None


def family_of(colour: str) -> str | None:
    """One of `FAMILIES`, or None for text that is not `#rrggbb`. A tint or a shade stays in its colour's family."""
    if not HEX_COLOUR.fullmatch(colour):
        return None
    turn, saturation, brightness = colorsys.rgb_to_hsv(*levels_of(colour))
    hue = turn * 360
    if neutral := find_neutral_family(colour):
        return neutral
    family = next((name for name, end in HUES if hue < end), None)
    if family is None:
        return family_between_purple_and_red(hue, saturation, brightness)
    if family == "orange" and brightness < 0.7:
        return "brown"
    if family == "orange" and hue >= 42 and saturation < 0.7:
        # Palettes offer the tints of gold as their light yellows.
        return "yellow"
    if family == "yellow" and brightness < 0.55:
        return "green"
    return family
