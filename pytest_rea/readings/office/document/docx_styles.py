"""Resolves Word's formatting: defaults, then table, paragraph and character styles, then direct formatting."""

from functools import cache
from typing import NamedTuple

from pytest_rea.readings.markup import Node, attributes, find, find_all, is_on
from pytest_rea.readings.normalization import BLACK, Json, colour, half_points, number, present
from pytest_rea.readings.office.concealment import (
    SMALLEST_FONT_SIZE,
    SMALLEST_LINE_HEIGHT,
    SMALLEST_LINE_SPACING,
    select_concealing_style,
)
from pytest_rea.readings.office.document.docx_lists import ListDefinitions
from pytest_rea.readings.office.document.docx_properties import (
    ALIGNMENTS,
    TWIPS_PER_POINT,
    Properties,
    compute_shading_colour,
    parse_half_points,
    read_borders,
    read_properties,
    read_tab_stops,
)
from pytest_rea.readings.office.ooxml import Part, measure, share
from pytest_rea.readings.office.paragraphs import round_letter_spacing

HIGHLIGHTS = {
    **{"yellow": "ffff00", "green": "00ff00", "cyan": "00ffff", "magenta": "ff00ff", "blue": "0000ff", "red": "ff0000"},
    **{"darkBlue": "000080", "darkCyan": "008080", "darkGreen": "008000", "darkMagenta": "800080", "black": "000000"},
    **{"darkRed": "800000", "darkYellow": "808000", "darkGray": "808080", "lightGray": "c0c0c0", "white": "ffffff"},
}
EFFECTS = ("outline", "shadow", "emboss", "imprint", "glow", "reflection", "textOutline", "bdr")
LAYOUT_EFFECTS = {"eastAsianLayout/vert": "rotated", "eastAsianLayout/combine": "two-lines"}
EFFECT_OFF_VALUES = ("0", "false", "none", "nil")
UNDERLINES = {"none": False, "single": True, "1": True}
VERTICAL_POSITIONS = {"superscript": "super", "subscript": "sub"}
SINGLE_LINE_SPACING = 240
BODY_TEXT_OUTLINE_LEVEL = 9


class CellStyle(NamedTuple):
    """A table style and its regions that apply to one cell, lowest priority first. The region "" is the whole table."""

    style_id: str = ""
    regions: tuple[str, ...] = ()


OUTSIDE_TABLE = CellStyle()


class WordStyles:
    """The styles, theme fonts and list definitions of one Word document."""

    def __init__(self, document: Part) -> None:
        root = document.related_root("styles")
        self.nodes = {attributes(node).get("styleId", ""): node for node in find_all(root, "style")}
        self.default_run_properties = read_properties(find(root, "docDefaults/rPrDefault/rPr"))
        self.default_paragraph_properties = read_properties(find(root, "docDefaults/pPrDefault/pPr"))
        self.default_style_id = self.find_default_style_id()
        self.theme_fonts = read_theme_fonts(document.related_root("theme"))
        self.lists = ListDefinitions(document.related_root("numbering"))
        self.get_style_properties = cache(self.resolve_style_properties)

    def find_default_style_id(self) -> str:
        """Return the id of the style for paragraphs that name none."""
        for style in map(attributes, self.nodes.values()):
            if is_on(style.get("default")) and style.get("type") == "paragraph":
                return style.get("styleId", "")
        return "Normal"

    def get_display_name(self, style_id: str) -> str:
        """Return a style's name as Word displays it. The names of built-in styles are stored in lower case."""
        name = attributes(self.nodes.get(style_id), "name").get("val", style_id)
        return name[:1].upper() + name[1:]

    def resolve_style_properties(self, style_id: str, tag: str, region: str = "") -> Properties:
        """Return the properties of a style, including those that it inherits.

        Args:
            style_id: The id of the style. An undefined style has no properties.
            tag: The group of properties: `pPr`, `rPr`, `tblPr` or `tcPr`.
            region: For a table style, a conditional region such as `firstRow`.
        """
        node = self.nodes.get(style_id)
        parent_id = attributes(node, "basedOn").get("val", style_id)
        if region:
            overrides = find_all(node, "tblStylePr")
            node = next((override for override in overrides if attributes(override)["type"] == region), None)
        properties = read_properties(find(node, tag))
        if parent_id == style_id:
            return properties
        return self.get_style_properties(parent_id, tag, region) | properties

    def merge_cell_properties(self, cell_style: CellStyle, tag: str) -> Properties:
        """Return the properties in the group `tag` that a table style gives to one cell."""
        properties: Properties = {}
        for region in cell_style.regions:
            properties |= self.get_style_properties(cell_style.style_id, tag, region)
        return properties

    def merge_paragraph_properties(self, inherited: Properties, direct: Properties) -> Properties:
        """Merge the defaults, the `inherited` style properties, those of the list level, and the `direct` ones."""
        list_properties = read_properties(find(self.lists.find_level(inherited | direct), "pPr"))
        if "numId/val" in direct:
            return self.default_paragraph_properties | inherited | list_properties | direct
        return self.default_paragraph_properties | list_properties | inherited | direct

    def compute_effective_style(self, run: Node | None, inherited: Properties) -> Json:
        """Return the effective style of `run`, given the run properties `inherited` from its paragraph and table."""
        direct = read_properties(find(run, "rPr"))
        character_style = self.get_style_properties(direct.get("rStyle/val", ""), "rPr")
        properties = self.default_run_properties | inherited | character_style | direct
        get = properties.get
        underline = get("u/val", "none")
        font = get("font", "")
        width_percent = round(100 * share(get("w/val", "100"), 100))
        effects = [name for name in EFFECTS if get(f"{name}/val", "0") not in EFFECT_OFF_VALUES]
        effects += [effect for key, effect in LAYOUT_EFFECTS.items() if is_on(get(key))]
        complex_script_style = self.read_script_font(get("font/cs", "")) | {
            "bold": is_on(get("bCs/val")),
            "italic": is_on(get("iCs/val")),
            "size": number(measure(get("szCs/val", "20"), 2)),
        }
        return present(
            bold=is_on(get("b/val")),
            italic=is_on(get("i/val")),
            underline=UNDERLINES.get(underline, underline),
            strike="double" if is_on(get("dstrike/val")) else is_on(get("strike/val")),
            colour=colour(get("textFill/color") or get("color/val"), unless=BLACK),
            highlight=colour(HIGHLIGHTS.get(get("highlight/val", ""))) or compute_shading_colour(properties),
            font=self.theme_fonts.get(font, font),
            size=max(number(measure(get("sz/val", "20"), 2)), SMALLEST_FONT_SIZE),
            position=VERTICAL_POSITIONS.get(get("vertAlign/val", "")),
            caps="small" if is_on(get("smallCaps/val")) else is_on(get("caps/val")),
            hidden=is_on(get("vanish/val")),
            spacing=round_letter_spacing(measure(get("spacing/val"), TWIPS_PER_POINT)),
            raised=number(round(measure(get("position/val"), 2))),
            stretch=width_percent != 100 and width_percent,
            transparency=int(get("textFill/transparency", "0")),
            fit_width="fitText/val" in properties and max(parse_half_points(get("fitText/val")), 1),
            effects=" ".join(effects),
            reformatted="rPrChange/val" in properties,
            asian=self.read_script_font(get("font/eastAsia", "")),
            complex=complex_script_style,
        )

    def read_marker_look(self, properties: Properties) -> Json:
        """Return the formatting that conceals the label of a list item with the paragraph `properties`, if any."""
        level = self.lists.find_level(properties)
        if find(level, "rPr") is None:
            return {}
        return select_concealing_style(self.compute_effective_style(level, {}))

    def read_script_font(self, font: str) -> Json:
        """Return the font override for Asian or complex text. It is empty if `font` refers to the theme."""
        if font in self.theme_fonts:
            return {}
        return present(font=font)

    def compute_paragraph_format(self, properties: Properties) -> Json:
        """Convert the result of `merge_paragraph_properties` to a paragraph's `format`, without its list marker."""
        get = properties.get
        outline_level = int(get("outlineLvl/val", BODY_TEXT_OUTLINE_LEVEL))
        list_kind = attributes(self.lists.find_level(properties), "numFmt").get("val", "none")
        is_list_item = list_kind != "none"
        alignment = get("jc/val", "left")
        paragraph_format = present(
            heading=outline_level < BODY_TEXT_OUTLINE_LEVEL and outline_level + 1,
            list=is_list_item and list_kind,
            level=is_list_item and int(get("ilvl/val", "0")) + 1,
            alignment=ALIGNMENTS.get(alignment, alignment),
            indent=parse_half_points(get("ind/left")),
            right_indent=parse_half_points(get("ind/right")),
            first_line_indent=parse_half_points(get("ind/firstLine")),
            space_before=parse_half_points(get("spacing/before")),
            space_after=parse_half_points(get("spacing/after")),
            **read_line_spacing(properties),
            page_break=is_on(get("pageBreakBefore/val")),
            fill=colour(get("shd/fill")),
            tabs=read_tab_stops(properties),
        )
        # A shading pattern is drawn over the fill colour.
        paragraph_format["fill"] = compute_shading_colour(properties)
        return present(
            **paragraph_format,
            marker_look=is_list_item and self.read_marker_look(properties),
            borders=read_borders(properties),
            keep_with_next=is_on(get("keepNext/val")),
            keep_together=is_on(get("keepLines/val")),
            no_space_within_style=is_on(get("contextualSpacing/val")),
            frame=read_frame(properties),
            right_to_left=is_on(get("bidi/val")),
            reformatted="pPrChange/val" in properties,
        )


def read_theme_fonts(theme: Node | None) -> dict[str, str | None]:
    """Return the Latin typeface of `theme` for each theme font name, such as `minorHAnsi`."""
    fonts = {}
    for kind in ("major", "minor"):
        typeface = attributes(theme, f"themeElements/fontScheme/{kind}Font/latin").get("typeface")
        for script in ("HAnsi", "Ascii", "Bidi", "EastAsia"):
            fonts[kind + script] = typeface
    return fonts


def read_line_spacing(properties: Properties) -> Json:
    """Return `line_spacing` as a multiple or `line_height` in points. Single spacing gives neither."""
    twips = measure(properties.get("spacing/line", str(SINGLE_LINE_SPACING)), TWIPS_PER_POINT) * TWIPS_PER_POINT
    rule = properties.get("spacing/lineRule", "auto")
    height = half_points(abs(twips) / TWIPS_PER_POINT)
    # A negative value is an exact height, whatever the rule.
    if rule == "exact" or twips < 0:
        return {"line_height": max(height, SMALLEST_LINE_HEIGHT), "exact_line_height": True}
    if rule != "auto":
        return {"line_height": height}
    multiple = number(round(twips / SINGLE_LINE_SPACING, 2))
    if multiple == 1 or not twips:
        return {}
    return {"line_spacing": max(multiple, SMALLEST_LINE_SPACING)}


def read_frame(properties: Properties) -> Json:
    """Return the position and size of a paragraph that is in a frame or is a drop cap."""
    frame = {name: properties.get(f"framePr/{name}") for name in ("dropCap", "xAlign", "yAlign")}
    for name in ("x", "y", "w"):
        if f"framePr/{name}" in properties:
            frame[name] = str(round(parse_half_points(properties[f"framePr/{name}"])))
    if properties.get("framePr/hRule") == "exact":
        frame["h"] = str(round(parse_half_points(properties.get("framePr/h"))))
    return present(**frame)
