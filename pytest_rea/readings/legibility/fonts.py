"""Estimates the width of text without any font file, and finds the character styles that make text illegible."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pytest_rea.readings.legibility.contrast import Backdrop, apply_fill, find_contrast_defect, parse_transparency
from pytest_rea.readings.legibility.report import Defect
from pytest_rea.readings.normalization import BLACK, Json

# Advance widths in Arial, as fractions of the font size. Any other character has the width of a digit.
DIGIT_WIDTH = 0.556
WIDTH_GROUPS = {
    "ijl'|": 0.222,
    " !,./:;I[\\]ft": 0.278,
    '"()*-`r{}': 0.333,
    "Jcksvxyz": 0.5,
    "FTZ": 0.611,
    "&ABEKPSVXY": 0.667,
    "CDGHNOQRUw": 0.722,
    "%Mm": 0.833,
    "@W": 0.944,
}
CHARACTER_WIDTHS = {character: width for group, width in WIDTH_GROUPS.items() for character in group}
# The width of a font's text relative to Arial's, by a part of its name. The first match applies.
FONT_SCALES = {"narrow": 0.82, "condensed": 0.82, "arial": 1, "liberation sans": 1, "helvetica": 1, "verdana": 1.14}
# That of Calibri and Times. Few text fonts are narrower, so widths are seldom overestimated.
DEFAULT_FONT_SCALE = 0.91
LINE_HEIGHT = 1.15

SYMBOL_FONT = re.compile(
    r"^(?:open|star)?symbol(?: mt)?$|wingdings|webdings|dingbats|d050000l|standard symbols|marlett|mt extra|ms outlook"
    r"|bookshelf symbol|reference specialty|monotype sorts|barcode|code ?(?:39|128)|3 of 9|adobe blank|redacted",
    re.IGNORECASE,
)
# One letter in a symbol font is how people type a check mark or an arrow.
WORD_OR_NUMBER = re.compile(r"[A-Za-z]{2}|\d")
SCRIPT_SCALE = 0.65
MIN_STRETCH_PERCENT = 40
# As fractions of the font size.
MIN_LETTER_SPACING, MAX_LETTER_SPACING = -0.2, 3
MAX_BASELINE_SHIFT = 3


class FontLimits(NamedTuple):
    """The legible font sizes in points, and the size of text whose style has none."""

    minimum: float
    maximum: float
    default: float


@lru_cache(maxsize=4096)
def get_character_width(character: str) -> float:
    if character.isascii():
        return CHARACTER_WIDTHS.get(character, DIGIT_WIDTH)
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1
    return CHARACTER_WIDTHS.get(unicodedata.normalize("NFKD", character)[0], 0.5)


def measure_text(text: str) -> float:
    """Return the width of `text` on one line in Arial, as a multiple of the font size."""
    return sum(map(get_character_width, text))


@lru_cache(maxsize=256)
def get_font_scale(font: str | None) -> float:
    name = (font or "").lower()
    return next((scale for part, scale in FONT_SCALES.items() if part in name), DEFAULT_FONT_SCALE)


def find_style_defects(style: Json, text: str, backdrop: Backdrop, limits: FontLimits) -> Iterator[Defect]:
    """Yield each reason why `text` is illegible in the character `style` on `backdrop`."""
    size = style.get("size") or limits.default
    if style.get("hidden") or style.get("hidden_if"):
        yield Defect("hidden", "is hidden text")
    paint = style.get("colour") or BLACK
    if style.get("transparency") and not parse_transparency(paint):
        paint = f"{paint} {round(style['transparency'])}% transparent"
    if defect := find_contrast_defect(paint, apply_fill(backdrop, style.get("highlight"))):
        yield defect
    if size < limits.minimum or (style.get("position") and size * SCRIPT_SCALE < limits.minimum - 1):
        yield Defect("too_small", f"has a font size of {size:g} pt")
    if size > limits.maximum:
        yield Defect("too_large", f"has a font size of {size:g} pt")
    if SYMBOL_FONT.search(style.get("font") or "") and WORD_OR_NUMBER.search(text):
        yield Defect("symbol_font", f"is in the symbol font {style['font']}")
    if style.get("strike"):
        yield Defect("distorted", "is struck through")
    if (style.get("stretch") or 100) < MIN_STRETCH_PERCENT:
        yield Defect("distorted", f"is scaled to {style['stretch']}% of its width")
    if 0 < (style.get("fit_width") or 0) < measure_text(text) * size * MIN_STRETCH_PERCENT / 100:
        yield Defect("distorted", f"is squeezed into a width of {style['fit_width']} pt")
    if not MIN_LETTER_SPACING <= (style.get("spacing") or 0) / size <= MAX_LETTER_SPACING:
        yield Defect("distorted", f"has a letter spacing of {style['spacing']} pt")
    if abs(style.get("raised") or 0) > size * MAX_BASELINE_SHIFT:
        yield Defect("distorted", f"is {abs(style['raised'])} pt off its baseline")


def list_styled_texts(text: str, style: Json, phrases: list[Json]) -> list[tuple[str, Json]]:
    """Return each of `phrases` with its effective style, and `text` with `style` unless the phrases cover all of it."""
    styled_texts = [(phrase["text"], style | phrase) for phrase in phrases if phrase["text"].strip()]
    phrase_length = sum(len("".join(phrase_text.split())) for phrase_text, _ in styled_texts)
    if phrase_length < len("".join(text.split())):
        styled_texts.insert(0, (text, style))
    return styled_texts
