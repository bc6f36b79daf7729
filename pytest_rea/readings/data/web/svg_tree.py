"""Builds the `svg` reading: the tree of the `elements` reading, with each element's effective style as attributes."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from lxml import etree

from pytest_rea.readings.data.elements import tree
from pytest_rea.readings.data.web import svg_styles
from pytest_rea.readings.data.web.svg_geometry import apply_translation, normalize_path, normalize_transform
from pytest_rea.readings.data.web.svg_styles import DEFAULTS, PRESENTATION_ATTRIBUTES, Cascade, Style
from pytest_rea.readings.normalization import Json, number
from pytest_rea.readings.reading import OpenFile

SHAPE_TAGS = {"circle", "ellipse", "line", "path", "polygon", "polyline", "rect"}
TEXT_TAGS = {"flowRoot", "text"}
# The content that these elements render depends on every inherited property.
EMBEDDING_TAGS = {"foreignObject", "use"}
INHERITED_PROPERTIES_BY_TAG = {"filter": ("color-interpolation-filters",), "image": ("image-rendering", "visibility")}
# On these elements `fill` is not a paint.
ANIMATION_TAGS = {"animate", "animateMotion", "animateTransform", "set"}
LENGTH_ATTRIBUTES = {"cx", "cy", "height", "r", "rx", "ry", "width", "x", "x1", "x2", "y", "y1", "y2"}
ZERO_BY_DEFAULT = {"cx", "cy", "x", "x1", "x2", "y", "y1", "y2"}
LIST_ATTRIBUTES = {"d", "gradientTransform", "patternTransform", "points", "transform", "viewBox"}
LENGTH = re.compile(r"\s*([-+]?(?:\d{1,15}\.?\d*|\.\d+))(?:px)?\s*")
LIST_TOKEN = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[a-zA-Z]{4,}|[^\s,]")
FONT_RELATIVE_LENGTH = re.compile(r"\d(?:em|ex|ch)\b")
HREF_ATTRIBUTES = ("href", "{http://www.w3.org/1999/xlink}href")


def normalize_list(value: str) -> str:
    """Return path data or a list of numbers with single spaces as separators, and without trailing zeros."""
    tokens = []
    for token in LIST_TOKEN.findall(value):
        is_decimal = "." in token and "e" not in token.lower()
        tokens.append(token.rstrip("0").removesuffix(".") or "0" if is_decimal and token != "." else token)
    return " ".join(tokens).replace(" ( ", "(").replace(" )", ")")


def get_plain_attributes(element: tree.NamedElement) -> dict[str, str]:
    """Return the attributes of `element` that are not style properties, with normalized geometry."""
    attributes = {}
    is_shape = element.name in SHAPE_TAGS
    for name, value in element.attributes.items():
        if name in PRESENTATION_ATTRIBUTES or name.partition(".")[0] == "style":
            continue
        if name in LENGTH_ATTRIBUTES and (match := LENGTH.fullmatch(value)):
            value = str(number(match[1]))
        elif name in LIST_ATTRIBUTES:
            value = normalize_list(value)
        if name == "d":
            value = normalize_path(value, {"x": Decimal(0), "y": Decimal(0)}) or value
        elif name == "transform" and not (value := normalize_transform(value)):
            continue
        if not (is_shape and name in ZERO_BY_DEFAULT and value == "0"):
            attributes[f"attribute.{name}" if name in DEFAULTS else name] = value
    return attributes


def name_properties(style: Mapping[str, str]) -> dict[str, str]:
    """Return `style` by attribute name. A property whose default is not known has the prefix `style.`."""
    return {name if name in DEFAULTS else f"style.{name}": value for name, value in style.items()}


def get_own_style(style: Mapping[str, str]) -> Style:
    """Return the properties of `style` that are not inherited, without those that have their default."""
    resolved_style = dict(style)
    svg_styles.resolve_colours(resolved_style)
    own_style = {name: value for name, value in resolved_style.items() if not svg_styles.is_inherited(name)}
    return svg_styles.remove_defaults(own_style)


def list_cloned_ids(root: etree._Element) -> set[str]:
    references = (node.get(name, "") for node in root.iter("{*}use") for name in HREF_ATTRIBUTES)
    return {reference.removeprefix("#") for reference in references if reference}


class DrawingBuilder:
    def __init__(self, root: etree._Element) -> None:
        self.cascade = Cascade(root)
        self.cloned_ids = list_cloned_ids(root)

    def build_children(self, element: tree.NamedElement, style: Style, is_cloned: bool) -> list[Any]:
        children: list[Any] = []
        for child in element.children:
            if isinstance(child, str):
                children.append(child)
            elif child.node not in self.cascade.unapplied_rules:
                children.append(self.build_element(child, style, is_cloned))
            elif rules := self.cascade.unapplied_rules[child.node]:
                children.append({"name": child.name, "attributes": get_plain_attributes(child), "children": rules})
        return children

    def build_element(self, element: tree.NamedElement, parent_style: Style, is_cloned: bool = False) -> Json:
        """Convert `element`.

        `is_cloned` is true inside the target of a `use` element. A clone inherits from the `use`, so there a property
        that is set to its default differs from one that is not set, and each element lists what it declares.
        """
        tag = element.name
        if ":" in tag or tag in ANIMATION_TAGS:
            attributes = element.attributes
            return {"name": tag, "attributes": attributes, "children": self.build_children(element, {}, is_cloned)}
        attributes = get_plain_attributes(element)
        style = self.cascade.compute_style(element.node, parent_style)
        is_cloned = is_cloned or attributes.get("id") in self.cloned_ids
        if is_cloned:
            declared_names = filter(svg_styles.is_inherited, self.cascade.get_declared_style(element.node))
            attributes["(declares)"] = " ".join(sorted(declared_names))
            listed_style = svg_styles.remove_defaults(style)
        elif tag in TEXT_TAGS:
            return self.build_text(element, style)
        elif tag in SHAPE_TAGS:
            listed_style = svg_styles.get_visible_style(style, is_text=False)
            if "font-size" in style and FONT_RELATIVE_LENGTH.search(str([attributes, listed_style])):
                listed_style["font-size"] = style["font-size"]
            # A gradient, a clip or an animation follows a transform, and need not follow the coordinates.
            if not len(element.node) and "url(" not in str(listed_style):
                attributes = apply_translation(tag, attributes)
        elif tag in EMBEDDING_TAGS:
            listed_style = svg_styles.remove_defaults(style)
        else:
            inherited = {name: style[name] for name in INHERITED_PROPERTIES_BY_TAG.get(tag, ()) if name in style}
            listed_style = get_own_style(style) | svg_styles.remove_defaults(inherited)
        children = self.build_children(element, style, is_cloned)
        return {"name": tag, "attributes": attributes | name_properties(listed_style), "children": children}

    def list_run_styles(self, element: tree.NamedElement, style: Style) -> Iterator[Style]:
        """Yield the inherited properties of each visible text node in `element`, whose computed style is `style`."""
        for child in element.children:
            if not isinstance(child, str):
                if child.name not in ("title", "desc"):
                    yield from self.list_run_styles(child, self.cascade.compute_style(child.node, style))
            elif child.strip():
                yield get_run_style(style)

    def build_text(self, element: tree.NamedElement, style: Style) -> Json:
        """Convert a `text` element. It has the properties that all of its characters share, and a span has the rest."""
        shared_style, *other_styles = list(self.list_run_styles(element, style)) or [get_run_style(style)]
        for other in other_styles:
            shared_style = {name: value for name, value in shared_style.items() if other.get(name) == value}
        text = self.build_span(element, style, shared_style)
        text["attributes"] |= name_properties(shared_style)
        return text

    def build_span(self, element: tree.NamedElement, style: Style, shared_style: Style) -> Json:
        run_style = {name: value for name, value in get_run_style(style).items() if name not in shared_style}
        attributes = get_plain_attributes(element) | name_properties(get_own_style(style))
        is_leaf_span = element.name == "tspan" and not len(element.node) and (element.node.text or "").strip()
        children: list[Any] = []
        for child in element.children:
            if not isinstance(child, str):
                if child.name in SHAPE_TAGS or child.name in ANIMATION_TAGS or child.name in ("title", "desc"):
                    children.append(self.build_element(child, style))
                else:
                    children.append(self.build_span(child, self.cascade.compute_style(child.node, style), shared_style))
            elif run_style and child.strip() and not is_leaf_span:
                children.append({"name": "tspan", "attributes": name_properties(run_style), "children": [child]})
            else:
                children.append(child)
        if is_leaf_span:
            attributes |= name_properties(run_style)
        return {"name": element.name, "attributes": attributes, "children": children}


def get_run_style(style: Style) -> Style:
    visible_style = svg_styles.get_visible_style(style, is_text=True)
    return {name: value for name, value in visible_style.items() if svg_styles.is_inherited(name)}


def parse_drawing(file: OpenFile) -> Json:
    document = tree.read(file)
    root = document["root"]
    return {**document, "root": DrawingBuilder(root.node).build_element(root, {})}
