"""Converts the CSS-like `props` attributes of an AbiWord document to the formats of the reading."""

from pytest_rea.readings.markup import Node, attributes
from pytest_rea.readings.normalization import BLACK, Json, colour, exact_points, number, points, present
from pytest_rea.readings.office.concealment import SMALLEST_LINE_HEIGHT, SMALLEST_LINE_SPACING
from pytest_rea.readings.office.table_grid import format_border

type Properties = dict[str, str]

# The prefix of each side's properties.
SIDE_PREFIXES = {"top": "top", "right": "right", "bottom": "bot", "left": "left"}
BORDER_STYLES = {"1": "solid", "2": "dotted", "3": "dashed"}
TAB_KINDS = {"C": "center", "R": "right", "D": "decimal", "B": "bar"}
TAB_LEADERS = {"1": ".", "2": "-", "3": "_"}
VERTICAL_POSITIONS = {"superscript": "super", "subscript": "sub"}
EFFECTS = ("overline", "topline", "bottomline")
INHERITED_PROPERTIES = ("color", "bgcolor", "display", "font-family", "font-size", "font-style", "font-weight")


def parse_properties(node: Node | None) -> Properties:
    """Return the declarations in the `props` attribute of `node`."""
    properties = {}
    for declaration in attributes(node).get("props", "").split(";"):
        name, _, value = declaration.partition(":")
        if value:
            properties[name.strip()] = value.strip()
    return properties


def read_inherited_properties(paragraph: Node) -> Properties:
    """Return the character properties that `paragraph` inherits from its section and from the document."""
    properties: Properties = {}
    for ancestor in paragraph.iterancestors("{*}section", "{*}abiword"):
        properties = parse_properties(ancestor) | properties
    return {name: properties[name] for name in INHERITED_PROPERTIES if name in properties}


def compute_effective_style(properties: Properties) -> Json:
    """Return the effective style of text that has `properties`."""
    get = properties.get
    decoration = get("text-decoration", "")
    return present(
        bold=get("font-weight") == "bold",
        italic=get("font-style") == "italic",
        underline="underline" in decoration,
        strike="line-through" in decoration,
        colour=colour(get("color"), unless=BLACK),
        highlight=colour(get("bgcolor")),
        font=get("font-family"),
        size=points(get("font-size")),
        position=VERTICAL_POSITIONS.get(get("text-position", "")),
        hidden=get("display") == "none",
        caps="small" if get("font-variant") == "small-caps" else get("text-transform") == "uppercase",
        effects=" ".join(name for name in EFFECTS if name in decoration),
        inserted=get("inserted") == "yes",
        link=get("link"),
    )


def read_spacing(properties: Properties) -> Json:
    """Return a paragraph's alignment, indents and vertical spacing."""
    get = properties.get
    line_height = get("line-height", "1").removesuffix("+")
    is_multiple = line_height.replace(".", "").isdigit()
    multiple = number(round(float(line_height), 2)) if is_multiple else 1
    # A trailing `+` means "at least".
    is_exact = not is_multiple and not get("line-height", "").endswith("+")
    return present(
        alignment=get("text-align") != "left" and get("text-align"),
        indent=points(get("margin-left")),
        right_indent=points(get("margin-right")),
        first_line_indent=points(get("text-indent")),
        space_before=points(get("margin-top")),
        space_after=points(get("margin-bottom")),
        line_spacing=multiple != 1 and max(multiple, SMALLEST_LINE_SPACING),
        line_height=not is_multiple and max(points(line_height), SMALLEST_LINE_HEIGHT if is_exact else 0),
        exact_line_height=is_exact,
    )


def read_borders(properties: Properties, has_default_border: bool) -> dict[str, str]:
    """Return the borders by side. With `has_default_border`, as in cells and frames, an unspecified side is solid."""
    default_style = "1" if has_default_border else "0"
    borders = {}
    for side, prefix in SIDE_PREFIXES.items():
        if style := BORDER_STYLES.get(properties.get(f"{prefix}-style", default_style)):
            width = exact_points(properties.get(f"{prefix}-thickness", "0.72pt"))
            borders[side] = format_border(width, style, colour(properties.get(f"{prefix}-color")))
    return borders


def read_tab_stops(properties: Properties) -> list[str]:
    """Return each tab stop as a string such as `72pt right .`, which AbiWord stores as `1in/R1`."""
    stops = []
    for stop in filter(None, properties.get("tabstops", "").split(",")):
        position, _, code = stop.partition("/")
        words = [f"{points(position)}pt", TAB_KINDS.get(code[:1]), TAB_LEADERS.get(code[1:])]
        stops.append(" ".join(filter(None, words)))
    return stops


def read_background(properties: Properties) -> str | None:
    """Return the background colour of a cell, frame or page, or None if it is white or transparent."""
    return colour(properties.get("background-color"), unless="#ffffff")
