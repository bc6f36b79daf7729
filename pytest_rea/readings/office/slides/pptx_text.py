"""Reads the text of a PowerPoint shape or cell. Each sequence of property elements has the highest priority last."""

from collections.abc import Callable, Sequence

from pytest_rea.readings.markup import Node, all_text, attributes, chosen_children, find, find_all, is_on, local
from pytest_rea.readings.normalization import BLACK, Json, half_points, number, present
from pytest_rea.readings.office.concealment import (
    MIN_FONT_SIZE,
    SMALLEST_FONT_SIZE,
    SMALLEST_LINE_HEIGHT,
    SMALLEST_LINE_SPACING,
)
from pytest_rea.readings.office.drawingml.boxes import inherited, last, merged
from pytest_rea.readings.office.drawingml.colours import read_opacity
from pytest_rea.readings.office.drawingml.equations import linear
from pytest_rea.readings.office.drawingml.shapes import ShapeStyleReader, fill_in
from pytest_rea.readings.office.numbering import bullet
from pytest_rea.readings.office.ooxml import EMU_IN_POINT, measure, share
from pytest_rea.readings.office.paragraphs import ParagraphBuilder, round_letter_spacing

type Layers = Sequence[Node | None]

ALIGNMENTS = {"ctr": "center", "r": "right", "just": "justify"}
UNDERLINES = {"none": False, "sng": True, "dbl": "double"}
STRIKES = {"sngStrike": True, "dblStrike": "double"}
CAPS = {"all": True, "small": "small"}
BULLET_TAGS = ("buNone", "buChar", "buAutoNum", "buBlip")
# A numbering scheme such as `alphaLcParenR` is a key of NUMBER_FORMATS followed by a key of MARKERS.
NUMBER_FORMATS = {
    "arabic": "decimal",
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
}
MARKERS = {"Period": "", "ParenR": "%{})", "ParenBoth": "(%{})", "Plain": "%{}"}
INDENT_ATTRIBUTES = {"indent": "marL", "right_indent": "marR", "first_line_indent": "indent"}
SPACING_TAGS = {"space_before": "spcBef", "space_after": "spcAft"}
TAB_SUFFIXES = {"ctr": " center", "r": " right", "dec": " decimal"}


class TextReader:
    """Reads text with the theme of `style_reader`. `resolve_link` returns the target of an `hlinkClick` element."""

    def __init__(self, style_reader: ShapeStyleReader, resolve_link: Callable[[Node | None], str | None]) -> None:
        self.style_reader = style_reader
        self.palette = style_reader.palette
        self.resolve_link = resolve_link

    def read_blocks(
        self, body: Node | None, list_styles: Layers, container_style: Json, font_scale: float = 1
    ) -> list[Json]:
        """Return the paragraphs of a text body.

        Args:
            body: The `txBody` element.
            list_styles: The elements that define each list level, starting with the default text style.
            container_style: The `bold`, `italic`, `colour` and `font` from the style of the shape or table. They
                override only the default text style.
            font_scale: The factor by which the text has shrunk to fit its shape. Applications compute different
                factors, so it applies only to a size that it takes below MIN_FONT_SIZE.
        """
        return [self.read_paragraph(node, list_styles, container_style, font_scale) for node in find_all(body, "p")]

    def read_paragraph(self, node: Node, list_styles: Layers, container_style: Json, font_scale: float) -> Json:
        """Return the block for the `p` element `node`. The other arguments are those of `read_blocks`."""
        level = int(attributes(node, "pPr").get("lvl", 0)) + 1
        layers = [find(style, f"lvl{level}pPr") for style in list_styles] + [find(node, "pPr")]
        run_defaults = [find(layer, "defRPr") for layer in layers]
        builder = ParagraphBuilder()
        font_sizes = []
        for child in chosen_children(node):
            tag = local(child.tag)
            if tag in ("r", "fld", "br"):
                style = self.compute_effective_style([*run_defaults, find(child, "rPr")], container_style)
                font_sizes.append(style["size"])
                if font_scale < 1 and style["size"] * font_scale < MIN_FONT_SIZE:
                    style["size"] = max(round(style["size"] * font_scale), 1)
                builder.add_text(read_run_text(child, tag), style)
            elif tag == "m":
                builder.add_item("objects", {"equation": "".join(map(linear, find_all(child, "*")))})
        if not builder.runs:
            # Neither a bullet nor an alignment is visible on an empty line.
            return builder.build_block({})
        paragraph_format = read_list_label(layers, level) | compute_paragraph_format(layers, font_sizes[0])
        if "list" in paragraph_format:
            _, first_style = builder.runs[0]
            paragraph_format |= self.read_marker_style(layers, first_style.get("colour", BLACK))
        return builder.build_block(paragraph_format)

    def resolve_font(self, layers: Layers, tag: str, default: str = "") -> str | None:
        """Return the typeface in the element `tag` (`latin`, `ea` or `cs`), with theme references resolved."""
        return self.palette.font(attributes(inherited(layers, tag)).get("typeface", default))

    def compute_effective_style(self, layers: Layers, container_style: Json) -> Json:
        """Return the effective style of a run. `container_style` overrides only the first of `layers`."""
        properties = merged(layers)
        baseline = share(properties.get("baseline"))
        underline = properties.get("u", "none")
        fill = last([fill_in(layer) for layer in layers])
        size = max(number(measure(properties.get("sz", "1800"), 100)), SMALLEST_FONT_SIZE)
        style = {
            "bold": is_on(properties.get("b")),
            "italic": is_on(properties.get("i")),
            "underline": UNDERLINES.get(underline, underline),
            "strike": STRIKES.get(properties.get("strike", "")),
            "colour": self.style_reader.paint(fill),
            "transparency": compute_transparency(fill),
            "highlight": self.palette.resolve(inherited(layers, "highlight")),
            "font": self.resolve_font(layers, "latin", "+mn-lt"),
            "size": size,
            "position": baseline and ("super" if baseline > 0 else "sub"),
            "raised": abs(baseline) > 1 and round(baseline * size),
            "caps": CAPS.get(properties.get("cap", "")),
            "spacing": round_letter_spacing(measure(properties.get("spc"), 100)),
            "effects": " ".join(self.style_reader.effects(layers, None)),
            "link": self.resolve_link(inherited(layers, "hlinkClick")),
            "asian": present(font=self.resolve_font(layers, "ea")),
            "complex": present(font=self.resolve_font(layers, "cs")),
        }
        for key, value in container_style.items():
            if not is_property_specified(layers[1:], key):
                style[key] = value
        if style["link"]:
            # A link is always underlined and in the theme's link colour.
            style |= {"colour": None, "underline": None}
        if style["colour"] == BLACK:
            style["colour"] = None
        return style

    def read_marker_style(self, layers: Layers, text_colour: str) -> Json:
        """Return the colour and the size in percent of a list marker, if they differ from those of its text."""
        rgb = self.palette.resolve(last([find(layer, tag) for layer in layers for tag in ("buClr", "buClrTx")]))
        size = last([find(layer, tag) for layer in layers for tag in ("buSzPct", "buSzTx")])
        percent = round(100 * share(attributes(size).get("val", "100%")))
        return present(marker_colour=rgb not in (text_colour, BLACK) and rgb, marker_size=percent != 100 and percent)


def compute_transparency(fill: Node | None) -> int:
    """Return the transparency in percent of the text fill `fill`. A gradient has that of its most opaque stop."""
    if fill is not None and local(fill.tag) == "noFill":
        return 100
    colours = [node for node in find_all(fill, ".//*") if local(node.tag).endswith("Clr") and node.attrib]
    return round(100 - 100 * max(map(read_opacity, colours), default=1))


def is_property_specified(layers: Layers, key: str) -> bool:
    """Return whether any of `layers` sets `key`, which is `colour`, `font`, `bold` or `italic`."""
    if key == "colour":
        return any(fill_in(layer) is not None for layer in layers)
    if key == "font":
        return inherited(layers, "latin") is not None
    return {"bold": "b", "italic": "i"}[key] in merged(layers)


def read_run_text(run: Node, tag: str) -> str:
    """Return the text of an `r`, `br` or `fld` element. A slide number or a date becomes a placeholder."""
    if tag == "br":
        return "\n"
    if tag == "fld" and run.get("type") == "slidenum":
        return "{page}"
    if tag == "fld" and run.get("type", "").startswith(("slidenum", "datetime")):
        return "{date}"
    return all_text(run, "t")


def read_list_label(layers: Layers, level: int) -> Json:
    """Return the `list`, `level`, `marker` and `start` of a paragraph at `level`, which starts at 1."""
    node = last([find(layer, tag) for layer in layers for tag in BULLET_TAGS])
    if node is None or local(node.tag) == "buNone":
        return present(level=level > 1 and level)
    if local(node.tag) != "buAutoNum":
        return {"list": "bullet", "level": level} | present(marker=bullet(node.get("char", "picture")))
    scheme = node.get("type", "arabicPeriod")
    prefix = next((name for name in NUMBER_FORMATS if scheme.startswith(name)), "")
    marker = MARKERS.get(scheme.removeprefix(prefix), "").format(level)
    start = int(node.get("startAt", 1))
    label = {"list": NUMBER_FORMATS.get(prefix, scheme), "level": level}
    return label | present(marker=marker, start=start != 1 and start)


def read_absolute_spacing(spacing: Node | None) -> float:
    """Return the length in points that the element `spacing` specifies, or 0 if it specifies a percentage."""
    return measure(attributes(spacing, "spcPts").get("val"), 100)


def compute_paragraph_format(layers: Layers, font_size: float) -> Json:
    """Return a paragraph's `format` without its list label. Spacing in percent is relative to `font_size`."""
    properties = merged(layers)
    paragraph_format: Json = {"alignment": ALIGNMENTS.get(properties.get("algn", ""))}
    for key, name in INDENT_ATTRIBUTES.items():
        paragraph_format[key] = half_points(measure(properties.get(name), EMU_IN_POINT))
    for key, tag in SPACING_TAGS.items():
        spacing = inherited(layers, tag)
        relative_spacing = font_size * share(attributes(spacing, "spcPct").get("val"))
        paragraph_format[key] = half_points(read_absolute_spacing(spacing) + relative_spacing)
    line_spacing = inherited(layers, "lnSpc")
    line_multiple = round(share(attributes(line_spacing, "spcPct").get("val", "100%")), 2)
    is_exact = find(line_spacing, "spcPts") is not None
    tab_stops = []
    for tab in find_all(inherited(layers, "tabLst"), "tab"):
        position = half_points(measure(tab.get("pos"), EMU_IN_POINT))
        tab_stops.append(f"{position}pt{TAB_SUFFIXES.get(tab.get('algn', ''), '')}")
    return present(
        **paragraph_format,
        line_spacing=line_multiple != 1 and max(number(line_multiple), SMALLEST_LINE_SPACING),
        line_height=is_exact and max(half_points(read_absolute_spacing(line_spacing)), SMALLEST_LINE_HEIGHT),
        exact_line_height=is_exact,
        tabs=tab_stops,
        right_to_left=is_on(properties.get("rtl")),
    )
