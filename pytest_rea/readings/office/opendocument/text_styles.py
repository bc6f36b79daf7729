"""Converts resolved OpenDocument style properties to the effective styles and paragraph formats of a reading."""

from pytest_rea.readings.normalization import Json, colour, exact_points, number, points, present
from pytest_rea.readings.office.concealment import SMALLEST_FONT_SIZE, SMALLEST_LINE_HEIGHT, SMALLEST_LINE_SPACING
from pytest_rea.readings.office.opendocument.package import SIDES, Properties, alignment, character_format
from pytest_rea.readings.office.paragraphs import round_letter_spacing
from pytest_rea.readings.office.table_grid import format_border

EFFECTS = {
    "text-outline": "outline",
    "text-shadow": "shadow",
    "font-relief": "emboss",
    "text-overline-style": "overline",
    "border-top": "bdr",
    "text-rotation-angle": "rotated",
    "text-combine": "two-lines",
}
# The smallest relative size, in percent, that counts as an ordinary superscript or subscript.
MIN_SCRIPT_SCALE = 40


def compute_script_style(properties: Properties, script: str) -> Json:
    """Return the style overrides for text in `script`, which is `asian` or `complex`."""
    suffix = f"-{script}"
    script_properties = {key.removesuffix(suffix): value for key, value in properties.items() if key.endswith(suffix)}
    style = character_format(script_properties)
    overrides = {"bold": False, "italic": False}
    for key in ("bold", "italic", "font", "size"):
        if key in style:
            overrides[key] = style[key]
    return overrides


def read_text_position(position: str, size: float) -> Json:
    """Return the `size` and `raised` that `position`, such as `33% 58%`, gives to text of `size` points.

    The result is empty for normal text, and for an ordinary superscript or subscript.
    """
    shift, scale, *_ = [*position.replace("%", "").split(), "100", "100"]
    shift_percent = {"super": 33, "sub": -33}.get(shift) or float(shift)
    overrides = present(raised=abs(shift_percent) > 101 and round(size * shift_percent / 100))
    if float(scale) < MIN_SCRIPT_SCALE or (not shift_percent and float(scale) != 100):
        overrides["size"] = max(number(round(size * float(scale) / 100, 1)), SMALLEST_FONT_SIZE)
    return overrides


def compute_effective_style(properties: Properties) -> Json:
    """Return the effective style of text that has `properties`."""

    def get_property(name: str, default: str = "none") -> str:
        return properties.get(f"text/{name}", default)

    style = character_format(properties)
    underline = get_property("text-underline-style")
    if underline not in ("none", "solid"):
        style["underline"] = underline
    if "strike" in style and get_property("text-line-through-type") == "double":
        style["strike"] = "double"
    transform = get_property("text-transform")
    if transform in ("lowercase", "capitalize"):
        style["caps"] = transform
    scale = get_property("text-scale", "100%")
    effects = [effect for name, effect in EFFECTS.items() if get_property(name) not in ("none", "false", "0")]
    # LibreOffice writes an opacity of 0% for the automatic colour, which is opaque.
    is_automatic = get_property("use-window-font-color") == "true"
    opacity = "100%" if is_automatic else get_property("opacity", "100%")
    font_size = get_property("font-size", "%")
    if "size" not in style and not font_size.endswith("%"):
        style["size"] = SMALLEST_FONT_SIZE
    style |= read_text_position(get_property("text-position", "0"), style.get("size", 0))
    return style | present(
        transparency=100 - round(float(opacity.removesuffix("%"))),
        hidden_if=get_property("display") == "condition" and get_property("condition").removeprefix("ooow:"),
        spacing=round_letter_spacing(exact_points(get_property("letter-spacing"))),
        stretch=scale != "100%" and round(float(scale.removesuffix("%"))),
        effects=" ".join(effects),
        asian=compute_script_style(properties, "asian"),
        complex=compute_script_style(properties, "complex"),
    )


def read_borders(properties: Properties, group: str) -> dict[str, str]:
    """Return the borders in a property `group`, such as `paragraph` or `table-cell`, by side."""
    borders = {}
    for side in SIDES:
        words = properties.get(f"{group}/border-{side}", "none").split()
        style = next((word for word in words if word[0].isalpha()), "solid")
        if words and style not in ("none", "hidden"):
            rgb = next((colour(word) for word in words if word.startswith("#")), None)
            borders[side] = format_border(max(map(exact_points, words)), style, rgb)
    return borders


def read_padding(properties: Properties, group: str) -> dict[str, float]:
    """Return the padding in points of each side that a property `group` specifies."""
    padding = {}
    for side in SIDES:
        if length := properties.get(f"{group}/padding-{side}"):
            padding[side] = exact_points(length)
    return padding


def read_vertical_direction(properties: Properties, group: str) -> str | None:
    """Return the writing mode of a property `group` if its lines are vertical, such as `tb-rl`."""
    mode = properties.get(f"{group}/writing-mode", "")
    return mode if mode.startswith(("tb", "bt")) else None


def read_line_spacing(properties: Properties) -> Json:
    """Return `line_spacing` as a multiple, or `line_height` or `leading` in points. Single spacing gives none."""
    height = properties.get("paragraph/line-height", "normal")
    if height.endswith("%"):
        multiple = max(number(round(float(height.removesuffix("%")) / 100, 2)), SMALLEST_LINE_SPACING)
        return present(line_spacing=multiple != 1 and multiple)
    if height != "normal":
        return {"line_height": max(points(height), SMALLEST_LINE_HEIGHT), "exact_line_height": True}
    return present(
        line_height=points(properties.get("paragraph/line-height-at-least")),
        leading=points(properties.get("paragraph/line-spacing")),
    )


def compute_paragraph_format(properties: Properties) -> Json:
    """Return the `format` of a paragraph that has `properties`, without its heading level and list label."""

    def get_property(name: str) -> str:
        return properties.get(f"paragraph/{name}", "")

    text_alignment = alignment(properties)
    tab_stops = zip(get_property("tabs").split(), get_property("tab-kinds").split("|"), strict=False)
    page_number = get_property("page-number")
    return present(
        alignment=text_alignment != "left" and text_alignment,
        indent=points(get_property("margin-left")),
        right_indent=points(get_property("margin-right")),
        first_line_indent=points(get_property("text-indent")),
        space_before=points(get_property("margin-top")),
        space_after=points(get_property("margin-bottom")),
        **read_line_spacing(properties),
        page_break=get_property("break-before") == "page",
        page_break_after=get_property("break-after") == "page",
        fill=colour(get_property("background-color")),
        tabs=[" ".join([f"{points(position)}pt", *kind.split()]) for position, kind in tab_stops],
        borders=read_borders(properties, "paragraph"),
        keep_with_next=get_property("keep-with-next") == "always",
        keep_together=get_property("keep-together") == "always",
        no_space_within_style=get_property("contextual-spacing") == "true",
        right_to_left=get_property("writing-mode").startswith("rl"),
        column_break=get_property("break-before") == "column",
        first_page_number=page_number.isdigit() and int(page_number),
        drop_cap=int(get_property("drop-cap") or 0),
    )
