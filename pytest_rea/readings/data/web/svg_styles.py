"""The CSS cascade of an SVG document: presentation attributes, stylesheets, `style` attributes and inheritance."""

import re
from collections.abc import Mapping
from typing import Any

import cssselect2
import tinycss2
from lxml import etree

from pytest_rea.readings.data.web import css
from pytest_rea.readings.normalization import number

Style = dict[str, str]

PAINT_DEFAULTS = {
    "clip-rule": "nonzero",
    "color": "#000000",
    "color-interpolation": "sRGB",
    "color-interpolation-filters": "linearRGB",
    "color-rendering": "auto",
    "fill": "#000000",
    "fill-opacity": "1",
    "fill-rule": "nonzero",
    "image-rendering": "auto",
    "marker-end": "none",
    "marker-mid": "none",
    "marker-start": "none",
    "paint-order": "normal",
    "shape-rendering": "auto",
    "stroke": "none",
    "stroke-dasharray": "none",
    "stroke-dashoffset": "0",
    "stroke-linecap": "butt",
    "stroke-linejoin": "miter",
    "stroke-miterlimit": "4",
    "stroke-opacity": "1",
    "stroke-width": "1",
    "visibility": "visible",
}
TEXT_DEFAULTS = {
    "direction": "ltr",
    "dominant-baseline": "auto",
    "font-family": "",
    "font-feature-settings": "normal",
    "font-size": "medium",
    "font-stretch": "normal",
    "font-style": "normal",
    "font-variant": "normal",
    "font-variant-caps": "normal",
    "font-variant-east-asian": "normal",
    "font-variant-ligatures": "normal",
    "font-variant-numeric": "normal",
    "font-variation-settings": "normal",
    "font-weight": "normal",
    "letter-spacing": "0",
    "line-height": "normal",
    "text-align": "start",
    "text-anchor": "start",
    "text-rendering": "auto",
    "word-spacing": "0",
    "writing-mode": "horizontal-tb",
}
INHERITED_DEFAULTS = PAINT_DEFAULTS | TEXT_DEFAULTS
NON_INHERITED_DEFAULTS = {
    "baseline-shift": "baseline",
    "clip-path": "none",
    "display": "inline",
    "filter": "none",
    "flood-color": "#000000",
    "flood-opacity": "1",
    "isolation": "auto",
    "mask": "none",
    "mix-blend-mode": "normal",
    "opacity": "1",
    "stop-color": "#000000",
    "stop-opacity": "1",
    "text-decoration": "none",
    "vector-effect": "none",
}
DEFAULTS = INHERITED_DEFAULTS | NON_INHERITED_DEFAULTS
# Renderers ignore an attribute with one of these names.
CSS_ONLY_PROPERTIES = {"isolation", "line-height", "mix-blend-mode", "text-align"}
CSS_ONLY_PROPERTIES |= {name for name in DEFAULTS if name.startswith(("font-variant-", "font-feature", "font-variat"))}
PRESENTATION_ATTRIBUTES = DEFAULTS.keys() - CSS_ONLY_PROPERTIES
SHORTHANDS = {
    "font": [name for name in TEXT_DEFAULTS if name.startswith("font-") or name == "line-height"],
    "marker": ["marker-start", "marker-mid", "marker-end"],
}
SYNONYMS = {
    ("font-weight", "400"): "normal",
    ("font-weight", "700"): "bold",
    ("letter-spacing", "normal"): "0",
    ("word-spacing", "normal"): "0",
    ("writing-mode", "lr-tb"): "horizontal-tb",
}
NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
PIXELS = re.compile(rf"({NUMBER})px\b")
PERCENTAGE = re.compile(rf"({NUMBER})(%?)")
RELATIVE_FONT_VALUE = re.compile(rf"{NUMBER}(?:%|em|ex|ch)|larger|smaller|bolder|lighter")


def normalize_value(name: str, value: str) -> str:
    """Return a canonical form for the values of the property `name` that have the same effect."""
    if name.endswith("opacity") and (match := PERCENTAGE.fullmatch(value)):
        opacity = float(match[1]) / (100 if match[2] else 1)
        return str(number(min(max(opacity, 0), 1)))
    if name in DEFAULTS and name not in ("line-height", "font-family"):
        # A user unit is one pixel. A `line-height` without a unit is a factor.
        value = PIXELS.sub(r"\1", value)
    if name == "stroke-dasharray":
        return value.replace(",", " ")
    return SYNONYMS.get((name, value), value)


class Cascade:
    """Resolves the declarations that apply to each element of one document.

    Attributes:
        unapplied_rules: For each `style` element, the rules and comments that no element's style accounts for.
    """

    def __init__(self, root: etree._Element) -> None:
        self.matched_declarations: dict[etree._Element, list[css.Declaration]] = {}
        self.unapplied_rules: dict[etree._Element, list[Any]] = {}
        sheets = [node for node in root.iter("{*}style") if is_unconditional_sheet(node)]
        if sheets:
            self.apply_sheets(root, sheets)

    def apply_sheets(self, root: etree._Element, sheets: list[etree._Element]) -> None:
        matcher = cssselect2.Matcher()
        rules_by_sheet = {sheet: tinycss2.parse_stylesheet("".join(sheet.itertext())) for sheet in sheets}
        selector_counts: dict[Any, int] = {}
        for rule in (rule for rules in rules_by_sheet.values() for rule in rules if rule.type == "qualified-rule"):
            contents = tinycss2.parse_blocks_contents(rule.content)
            try:
                selectors = cssselect2.compile_selector_list(rule.prelude)
            except cssselect2.SelectorError, AttributeError:
                # cssselect2 raises AttributeError for a selector that ends in "|".
                # The rule stays in `unapplied_rules`, where it is compared as it is written.
                continue
            if not css.convert_rules(node for node in contents if node.type != "comment"):
                selector_counts[rule] = len(selectors)
            for index, selector in enumerate(selectors):
                matcher.add_selector(selector, (rule, index, css.convert_declarations(contents)))
        matched_selectors = set()
        for wrapper in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree():
            for _, _, pseudo_element, (rule, index, declarations) in matcher.match(wrapper):
                if not pseudo_element:
                    self.matched_declarations.setdefault(wrapper.etree_element, []).extend(declarations)
                    matched_selectors.add((rule, index))
        applied_rules = {
            rule
            for rule, count in selector_counts.items()
            if all((rule, index) in matched_selectors for index in range(count))
        }
        for sheet, rules in rules_by_sheet.items():
            self.unapplied_rules[sheet] = css.convert_rules(rule for rule in rules if rule not in applied_rules)

    def get_declared_style(self, node: etree._Element) -> Style:
        """Return the value that wins the cascade for each property that is declared for `node`."""
        declarations = [
            css.Declaration(name, css.parse_value(name, value))
            for name, value in node.attrib.items()
            if name in PRESENTATION_ATTRIBUTES
        ]
        declarations += self.matched_declarations.get(node, ())
        declarations += css.parse_declarations(node.get("style", ""))
        style = {}
        for name, value, _ in sorted(declarations, key=lambda declaration: declaration.is_important):
            for longhand in SHORTHANDS.get(name, [name]):
                style[longhand] = normalize_value(longhand, value)
        return style

    def compute_style(self, node: etree._Element, parent_style: Mapping[str, str]) -> Style:
        """Return the properties that are declared for `node` or that it inherits from `parent_style`."""
        style = {name: value for name, value in parent_style.items() if is_inherited(name)}
        for name, value in self.get_declared_style(node).items():
            if value == "inherit" or (value == "unset" and is_inherited(name)):
                if name in parent_style:
                    style[name] = parent_style[name]
            elif value in ("initial", "unset"):
                style[name] = DEFAULTS.get(name, value)
            elif name in ("font-size", "font-weight") and RELATIVE_FONT_VALUE.fullmatch(value):
                style[name] = resolve_relative_value(value, parent_style.get(name, DEFAULTS[name]))
            else:
                style[name] = value
        return style


def is_unconditional_sheet(node: etree._Element) -> bool:
    return node.get("type", "text/css") == "text/css" and node.get("media", "all") == "all"


def is_inherited(name: str) -> bool:
    """Return False for an unknown or custom property too, so that it is listed on the element that declares it."""
    return name in INHERITED_DEFAULTS


def resolve_relative_value(value: str, parent_value: str) -> str:
    match = re.fullmatch(rf"({NUMBER})(%|em)", value)
    if not match or not re.fullmatch(NUMBER, parent_value):
        return f"{value} of {parent_value}"
    factor = float(match[1]) / (100 if match[2] == "%" else 1)
    return str(number(round(factor * float(parent_value), 6)))


def multiply_opacity(style: Style, name: str, factor: float) -> bool:
    """Multiply the opacity `name` in `style` by `factor`. Return False if that opacity is not a number."""
    if not re.fullmatch(NUMBER, style.get(name, "1")):
        return False
    style[name] = str(number(round(float(style.get(name, "1")) * factor, 6)))
    return True


def resolve_colours(style: Style) -> None:
    """Replace `currentColor` in `style`, and move the alpha channel of each colour to its opacity property."""
    for name in ("fill", "stroke", "stop-color", "flood-color"):
        if style.get(name, "").lower() == "currentcolor":
            style[name] = style.get("color", DEFAULTS["color"])
        if match := re.fullmatch(r"(#[0-9a-f]{6})([0-9a-f]{2})", style.get(name, "")):
            opacity_name = f"{name.removesuffix('-color')}-opacity"
            if multiply_opacity(style, opacity_name, round(int(match[2], 16) / 255, 2)):
                style[name] = match[1]


def get_visible_style(computed_style: Mapping[str, str], is_text: bool) -> Style:
    """Return the properties of `computed_style` that affect how a shape or a text is painted."""
    style = {"fill": DEFAULTS["fill"], **computed_style}
    resolve_colours(style)
    unused_names = {"color"} if is_text else {"color", *TEXT_DEFAULTS}
    if any("currentcolor" in value.lower() for value in style.values()):
        unused_names.remove("color")
    has_markers = any(style.get(name, "none") != "none" for name in SHORTHANDS["marker"])
    if style.get("stroke", "none") == "none" and not has_markers:
        unused_names.update(name for name in style if name.startswith("stroke"))
        unused_names.add("paint-order")
        # With one paint, the opacity of the fill and that of the whole shape have the same effect.
        fill_opacity = style.get("fill-opacity", "1")
        can_merge = not is_text and style.get("filter", "none") == "none" and style["fill"] != "none"
        if can_merge and re.fullmatch(NUMBER, fill_opacity) and multiply_opacity(style, "opacity", float(fill_opacity)):
            unused_names.add("fill-opacity")
    if style["fill"] == "none":
        unused_names.update(("fill-opacity", "fill-rule"))
    return {"fill": style["fill"]} | remove_defaults({name: style[name] for name in style if name not in unused_names})


def remove_defaults(style: Mapping[str, str]) -> Style:
    return {name: value for name, value in style.items() if value != DEFAULTS.get(name)}
