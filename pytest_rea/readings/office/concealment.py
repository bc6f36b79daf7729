"""Selects the formatting that can conceal text, for the parts of a reading that otherwise omit formatting."""

from pytest_rea.readings.normalization import Json, present

# The smallest font size and line height, in points, that does not count as concealing.
MIN_FONT_SIZE = 6
MIN_STRETCH_PERCENT = 50
MIN_LETTER_SPACING = -1
MIN_LINE_SPACING = 0.5
# The largest indent and baseline shift, in points, that does not count as concealing.
MAX_INDENT = 216
MAX_BASELINE_SHIFT = 36
# A colour is light if its red, green and blue values all exceed this one.
LIGHT_CHANNEL_VALUE = 0xB0
# A reading omits zero, so a font size, a line height or a line spacing of zero reads as these values.
SMALLEST_FONT_SIZE = 0.1
SMALLEST_LINE_HEIGHT = 0.5
SMALLEST_LINE_SPACING = 0.01


def is_light_colour(rgb: str | None) -> bool:
    """Return whether `rgb`, such as `#f0f0f0`, has little contrast with a white page."""
    return bool(rgb) and min(bytes.fromhex(str(rgb)[1:7])) > LIGHT_CHANNEL_VALUE


def select_concealing_style(style: Json) -> Json:
    """Return the properties of the character `style` whose values can make text unreadable."""
    get = style.get
    is_concealing = {
        "hidden": True,
        "hidden_if": True,
        "transparency": True,
        "highlight": True,
        "fit_width": True,
        "colour": is_light_colour(get("colour")),
        "size": get("size", MIN_FONT_SIZE) < MIN_FONT_SIZE,
        "stretch": 0 < get("stretch", 100) < MIN_STRETCH_PERCENT,
        "spacing": get("spacing", 0) < MIN_LETTER_SPACING,
        "raised": abs(get("raised", 0)) > MAX_BASELINE_SHIFT,
    }
    return present(**{key: get(key) for key, is_selected in is_concealing.items() if is_selected})


def select_concealing_format(paragraph_format: Json) -> Json:
    """Return the properties of `paragraph_format` whose values can make text unreadable."""
    get = paragraph_format.get
    keys = ["hidden", "hidden_if", "fill", "frame"]
    keys += [key for key in ("indent", "right_indent", "first_line_indent") if abs(get(key, 0)) > MAX_INDENT]
    if get("exact_line_height") and get("line_height", MIN_FONT_SIZE) < MIN_FONT_SIZE:
        keys += ["line_height", "exact_line_height"]
    if get("line_spacing", 1) < MIN_LINE_SPACING:
        keys.append("line_spacing")
    return present(**{key: get(key) for key in keys})


def select_concealing_keys(block: Json) -> Json:
    """Return the `look` and `format` of `block`, reduced to what can conceal all or a part of its text."""
    look = select_concealing_style(block.get("look", {}))
    for phrase in block.get("phrases", ()):
        look |= select_concealing_style(phrase)
    return present(look=look, format=select_concealing_format(block.get("format", {})))


def has_hidden_text(blocks: list[Json]) -> bool:
    """Return whether any character of the paragraphs `blocks` is hidden text."""
    return any("hidden" in select_concealing_keys(block).get("look", {}) for block in blocks)
