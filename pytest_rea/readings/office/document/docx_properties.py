"""Flattens Word's property elements, such as `pPr` and `tcPr`, and converts their borders, shading and tab stops."""

from pytest_rea.readings.markup import Node, attributes, find, find_all, local
from pytest_rea.readings.normalization import BLACK, colour, half_points
from pytest_rea.readings.office.ooxml import measure, share
from pytest_rea.readings.office.opendocument.package import SIDES
from pytest_rea.readings.office.table_grid import format_border

# Attribute values by element and attribute name, as in `spacing/after`. A missing `val` attribute is "1".
type Properties = dict[str, str]

TWIPS_PER_POINT = 20
ALIGNMENTS = {"left": None, "start": None, "end": "right", "both": "justify"}
KEY_ALIASES = {"ind/start": "ind/left", "ind/end": "ind/right"}
SIDE_ALIASES = {"start": "left", "end": "right"}
# For each script: the key of its font, the attribute that names a theme font, and the one that names a typeface.
FONT_ATTRIBUTES = (
    ("font", "rFonts/asciiTheme", "rFonts/ascii"),
    ("font/eastAsia", "rFonts/eastAsiaTheme", "rFonts/eastAsia"),
    ("font/cs", "rFonts/cstheme", "rFonts/cs"),
)
TAB_KINDS = {"left": "", "start": "", "end": "right"}
TAB_LEADERS = {"none": "", "dot": ".", "hyphen": "-", "underscore": "_", "heavy": "_", "middleDot": "·"}


def read_properties(container: Node | None) -> Properties:
    """Flatten the children of `container`, so that a later layer of formatting overrides an earlier one with `|`."""
    properties: Properties = {}
    for node in find_all(container, "*"):
        tag = local(node.tag)
        if tag in ("numPr", "pBdr", "tcBorders", "tblBorders"):
            properties |= read_properties(node)
        elif tag in ("tcMar", "tblCellMar"):
            for margin in find_all(node, "*"):
                side = local(margin.tag)
                properties[f"padding/{SIDE_ALIASES.get(side, side)}"] = attributes(margin).get("w", "0")
        elif tag == "textFill":
            properties |= read_text_fill(node)
        elif tag == "tabs":
            for tab in map(attributes, node):
                properties[f"tab/{tab.get('pos')}"] = tab.get("val", "")
                properties[f"leader/{tab.get('pos')}"] = tab.get("leader", "none")
        else:
            for name, value in ({"val": "1"} | attributes(node)).items():
                key = f"{tag}/{name}"
                properties[KEY_ALIASES.get(key, key)] = value
    if "ind/hanging" in properties:
        # A hanging indent is a negated first-line indent.
        properties["ind/firstLine"] = f"-{properties.pop('ind/hanging')}".replace("--", "")
    if "color/val" in properties:
        # A colour replaces the text fill of an earlier layer.
        properties.setdefault("textFill/color", "")
    for key, theme_key, typeface_key in FONT_ATTRIBUTES:
        if font := properties.get(theme_key) or properties.get(typeface_key):
            properties[key] = font
    return properties


def read_text_fill(node: Node) -> Properties:
    """Return the transparency and the RGB colour, if any, of the `textFill` element `node`.

    Unlike in DrawingML, `alpha` is the transparency here. A gradient has that of its most opaque stop.
    """
    stops = find_all(node, "solidFill/*") + find_all(node, "gradFill/gsLst/gs/*")
    transparency = min((share(attributes(stop, "alpha").get("val")) for stop in stops), default=0)
    if find(node, "noFill") is not None:
        transparency = 1
    # With a modifier such as `lumMod`, the resulting colour is the one in the run's `color` element.
    is_modified = any(local(step.tag) != "alpha" for step in find_all(node, "solidFill/*/*"))
    rgb = "" if is_modified else attributes(node, "solidFill/srgbClr").get("val", "")
    return {"textFill/transparency": str(round(100 * transparency)), "textFill/color": rgb}


def parse_half_points(length: str | None) -> float:
    """Convert `length` from twentieths of a point to points, rounded to a half."""
    return half_points(measure(length, TWIPS_PER_POINT))


def parse_whole_points(length: str | None) -> int:
    """Convert `length` from twentieths of a point to whole points."""
    return round(measure(length, TWIPS_PER_POINT))


def read_border(properties: Properties, side: str) -> str | None:
    """Return the border that the element named `side` defines, or None if it defines none."""
    style = properties.get(f"{side}/val", "nil")
    if style in ("nil", "none"):
        return None
    if style in ("single", "thick"):
        style = "solid"
    width = measure(properties.get(f"{side}/sz"), 8)
    return format_border(width, style, colour(properties.get(f"{side}/color")))


def read_borders(properties: Properties) -> dict[str, str]:
    """Return the borders of a paragraph or page, by side."""
    return {side: border for side in SIDES if (border := read_border(properties, side))}


def compute_shading_colour(properties: Properties) -> str | None:
    """Return the background colour. A percentage pattern is blended with the fill colour below it."""
    pattern = properties.get("shd/val", "")
    if pattern in ("", "nil"):
        return None
    fill = colour(properties.get("shd/fill"))
    if pattern == "solid":
        coverage = 1.0
    elif pattern.startswith("pct"):
        coverage = int(pattern.removeprefix("pct")) / 100
    else:
        return fill
    foreground = bytes.fromhex((colour(properties.get("shd/color")) or BLACK)[1:])
    background = bytes.fromhex((fill or "#ffffff")[1:])
    channels = zip(foreground, background, strict=True)
    return "#" + bytes(int(front * coverage + back * (1 - coverage)) for front, back in channels).hex()


def read_tab_stops(properties: Properties) -> list[str]:
    """Return the tab stops from left to right, each as a string such as `72pt right .`."""
    stops = []
    for key, kind in properties.items():
        if key.startswith("tab/") and kind not in ("clear", "num"):
            position = key.removeprefix("tab/")
            leader = TAB_LEADERS.get(properties[f"leader/{position}"], "")
            stops.append((parse_half_points(position), TAB_KINDS.get(kind, kind), leader))
    return [" ".join(filter(None, [f"{points}pt", kind, leader])) for points, kind, leader in sorted(stops)]
