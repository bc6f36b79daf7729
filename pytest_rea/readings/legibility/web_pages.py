"""The legibility of the text of an HTML page, by its own styles. Nothing is laid out, and no other file is read."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import cssselect2
from lxml import etree

from pytest_rea.grading.values import is_element
from pytest_rea.readings.data.web.css import parse_value
from pytest_rea.readings.legibility.contrast import UNKNOWN_BACKDROP, WHITE_BACKDROP, Backdrop, apply_fill
from pytest_rea.readings.legibility.css_values import (
    DEFAULT_FONT_PIXELS,
    PIXELS_PER_POINT,
    convert_to_fill,
    parse_opacity,
    parse_pixels,
)
from pytest_rea.readings.legibility.fonts import FontLimits, find_style_defects
from pytest_rea.readings.legibility.report import Defect, Report
from pytest_rea.readings.normalization import BLACK, Json

FONT_LIMITS = FontLimits(minimum=4, maximum=200, default=12)
STYLE_PREFIX = "style."
IMPORTANT = "!important"
UNRENDERED_TAGS = ("head", "script", "style", "svg", "#comment")
HIDDEN_TAGS = ("template", "noscript")
UNCONDITIONAL_RULES = ("@media screen", "@media all")
XML_NAME = re.compile(r"[a-z_][\w.-]*", re.ASCII | re.IGNORECASE)
# The size in the `font` shorthand, which follows any style and weight.
SHORTHAND_SIZE = re.compile(r"(?<![\w.])(?:[\d.]+(?:px|pt|r?em|%)|0(?![\d.]))")
ZERO_SCALE = re.compile(r"scale[xy]?\(0(?:\.0\d*)?[,)]", re.IGNORECASE)
OFFSET_PROPERTIES = ("left", "top", "right", "margin-left", "margin-top", "text-indent")
# An offset of this many pixels, in either direction, moves text off the screen.
MAX_OFFSET_PIXELS = 3000
MAX_NEGATIVE_OFFSET_PIXELS = 900
MAX_COLLAPSED_PIXELS = 2


class TextState(NamedTuple):
    """What the text in an element gets from that element and its ancestors. `colour` is a CSS value."""

    colour: str
    backdrop: Backdrop
    font_pixels: float = DEFAULT_FONT_PIXELS
    font: str = ""
    opacity: float = 1
    is_visible: bool = True
    # A defect of an ancestor, which no descendant can undo.
    defect: Defect | None = None


def build_selector_tree(element: Json, elements: dict[etree._Element, Json]) -> etree._Element:
    """Return `element` as a tree that selectors can match, and map each of its nodes to its element in `elements`."""
    node = etree.Element(element["name"] if XML_NAME.fullmatch(element["name"]) else "unknown")
    for name, value in element["attributes"].items():
        if XML_NAME.fullmatch(name) and value.isprintable():
            node.set(name, value)
    elements[node] = element
    for child in filter(is_element, element["children"]):
        if not child["name"].startswith("#"):
            node.append(build_selector_tree(child, elements))
    return node


def list_rules(container: Json) -> Iterator[Json]:
    """Yield the attributes of the rules in a `style` element or an at-rule that apply on every screen."""
    for rule in filter(is_element, container["children"]):
        selector = rule["attributes"].get("selector", "@")
        if selector in UNCONDITIONAL_RULES:
            yield from list_rules(rule)
        elif not selector.startswith("@"):
            yield rule["attributes"]


def build_matcher(elements: dict[etree._Element, Json]) -> cssselect2.Matcher:
    matcher = cssselect2.Matcher()
    for element in elements.values():
        if element["name"] != "style" or element["attributes"].get("media", "all") not in ("all", "screen"):
            continue
        for rule in list_rules(element):
            try:
                selectors = cssselect2.compile_selector_list(rule["selector"])
            except cssselect2.SelectorError:
                # A browser drops such a rule too.
                continue
            for selector in selectors:
                matcher.add_selector(selector, rule)
    return matcher


def compute_declared_style(attributes: Json, rules: list[Json]) -> dict[str, str]:
    """Return the winning value of each property, from an element's `attributes` and its `rules` by rising priority."""
    style = {}
    for name, attribute in (("color", "text"), ("color", "color"), ("background-color", "bgcolor")):
        if attribute in attributes:
            style[name] = parse_value(name, attributes[attribute])
    if "hidden" in attributes:
        style["display"] = "none"
    declarations = [
        item for layer in [*rules, attributes] for item in layer.items() if item[0].startswith(STYLE_PREFIX)
    ]
    for key, value in sorted(declarations, key=lambda item: item[1].endswith(IMPORTANT)):
        name, value = key.removeprefix(STYLE_PREFIX), value.removesuffix(IMPORTANT).strip()
        if name == "font" and (size := SHORTHAND_SIZE.search(value)):
            name, value = "font-size", size[0]
        style["background-color" if name == "background" else name] = value
    return style


def find_box_defect(tag: str, style: dict[str, str]) -> Defect | None:
    """Return a defect if an element with `style` is not displayed, has no size or is far outside the window."""
    if style.get("display") == "none" or tag in HIDDEN_TAGS:
        return Defect("hidden", "is not displayed")
    lengths = [parse_pixels(style.get(name), reference=1000) for name in ("width", "height", "max-width", "max-height")]
    is_collapsed = any(length is not None and length < MAX_COLLAPSED_PIXELS for length in lengths)
    if (is_collapsed and style.get("overflow") in ("hidden", "clip")) or ZERO_SCALE.search(style.get("transform", "")):
        return Defect("too_small", "is in an element that has no size")
    offsets = [parse_pixels(style.get(name)) or 0 for name in OFFSET_PROPERTIES]
    if min(offsets) < -MAX_NEGATIVE_OFFSET_PIXELS or max(offsets) > MAX_OFFSET_PIXELS:
        return Defect("out_of_view", "is off the screen")
    return None


def derive_state(parent: TextState, tag: str, style: dict[str, str]) -> TextState:
    backdrop = parent.backdrop
    if "background-color" in style:
        backdrop = apply_fill(backdrop, convert_to_fill(style["background-color"]))
    if style.get("background-image", "none") != "none" or style.get("text-shadow", "none") != "none":
        backdrop = UNKNOWN_BACKDROP
    font_pixels = parse_pixels(style.get("font-size"), parent.font_pixels)
    colour = style.get("color", "inherit")
    return TextState(
        colour=parent.colour if colour in ("inherit", "currentcolor") else colour,
        backdrop=backdrop,
        font_pixels=parent.font_pixels if font_pixels is None else font_pixels,
        font=style.get("font-family", parent.font).partition(",")[0].strip("'\""),
        opacity=parent.opacity * parse_opacity(style.get("opacity")),
        is_visible=style["visibility"] == "visible" if "visibility" in style else parent.is_visible,
        defect=parent.defect or find_box_defect(tag, style),
    )


def inspect_text(text: str, state: TextState, location: str, report: Report) -> None:
    report.add_item(state.defect, location, text)
    style = {
        "hidden": not state.is_visible,
        "colour": convert_to_fill(state.colour, state.opacity),
        "size": max(round(state.font_pixels / PIXELS_PER_POINT, 1), 0.1),
        "font": state.font,
    }
    for defect in find_style_defects(style, text, state.backdrop, FONT_LIMITS):
        report.add_item(defect, location, text)


def inspect_content(page: Json, report: Report) -> None:
    """Add the illegible text of `page`, in the html reading, to `report`."""
    elements: dict[etree._Element, Json] = {}
    root = cssselect2.ElementWrapper.from_html_root(build_selector_tree(page["root"], elements))
    matcher = build_matcher(elements)
    # Another file's rules may give any element a colour or a background.
    has_linked_styles = any(element["attributes"].get("rel") == "stylesheet" for element in elements.values())
    initial_state = TextState("unknown", UNKNOWN_BACKDROP) if has_linked_styles else TextState(BLACK, WHITE_BACKDROP)
    pending = [(root, initial_state, "html")]
    while pending:
        wrapper, parent_state, location = pending.pop()
        element = elements[wrapper.etree_element]
        if element["name"] in UNRENDERED_TAGS:
            continue
        rules = [rule for _, _, pseudo_element, rule in matcher.match(wrapper) if not pseudo_element]
        state = derive_state(parent_state, element["name"], compute_declared_style(element["attributes"], rules))
        if text := " ".join(child for child in element["children"] if isinstance(child, str)).strip():
            inspect_text(text, state, location, report)
        for child in reversed(list(wrapper.iter_children())):
            pending.append((child, state, f"{location}/{child.local_name}[{child.index + 1}]"))
