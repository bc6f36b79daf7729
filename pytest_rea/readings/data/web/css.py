"""Parses CSS declarations with tinycss2, and normalizes each value."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import tinycss2
from tinycss2.color4 import Color, parse_color

from pytest_rea.readings.normalization import number

# In other properties, such as `font-family` and `animation-name`, a word like `red` is not a colour.
COLOUR_PROPERTY_PARTS = ("color", "background", "border", "outline", "shadow", "fill", "stroke", "text-decoration")
# Without these characters, each semicolon ends a declaration.
NESTING_CHARACTERS = re.compile(r"""["'(\[{/\\@]""")
MAX_NUMBER = 1e15
BRACKETS = {"() block": ("(", ")"), "[] block": ("[", "]"), "{} block": ("{", "}")}


class Declaration(NamedTuple):
    name: str
    value: str
    is_important: bool = False


def format_colour(token: Any) -> str | None:
    """Return `#rrggbb`, or `#rrggbbaa` if the colour is translucent. Return None unless `token` is an sRGB colour."""
    colour = parse_color(token)
    if not isinstance(colour, Color) or colour.space not in ("srgb", "hsl", "hwb"):
        return None
    channels = [channel or 0 for channel in colour.to("srgb").coordinates]
    if colour.alpha < 1:
        channels.append(colour.alpha)
    return "#" + "".join(f"{int(min(max(channel, 0), 1) * 255 + 0.5):02x}" for channel in channels)


def format_token(token: Any, has_colours: bool) -> str:
    if has_colours and token.type in ("ident", "hash", "function") and (colour := format_colour(token)):
        return colour
    match token.type:
        case "number" | "percentage" | "dimension" if abs(token.value) > MAX_NUMBER:
            return str(token.serialize())
        case "number":
            return str(number(token.value))
        case "percentage":
            return f"{number(token.value)}%"
        case "dimension":
            return f"{number(token.value)}{token.lower_unit}"
        case "url":
            return f"url({token.value})"
        case "function" if token.lower_name == "url":
            return f"url({format_tokens(token.arguments, False).strip('"')})"
        case "function":
            return f"{token.lower_name}({format_tokens(token.arguments, has_colours)})"
        case "() block" | "[] block" | "{} block":
            opening, closing = BRACKETS[token.type]
            return f"{opening}{format_tokens(token.content, has_colours)}{closing}"
        case "error":
            return f"<{token.kind}>"
    return str(token.serialize())


def format_tokens(tokens: Iterable[Any], has_colours: bool) -> str:
    """Return `tokens` with one space for each run of whitespace, and with no space beside a comma."""
    parts: list[str] = []
    has_space = False
    for token in tokens:
        if token.type in ("whitespace", "comment"):
            has_space = True
            continue
        part = format_token(token, has_colours)
        if has_space and parts and "," not in (part, parts[-1]):
            parts.append(" ")
        parts.append(part)
        has_space = False
    return "".join(parts)


def format_value(name: str, tokens: Iterable[Any]) -> str:
    """Return the canonical form of `tokens` as the value of the property `name`."""
    value = format_tokens(tokens, any(part in name for part in COLOUR_PROPERTY_PARTS))
    return value.replace('"', "") if name == "font-family" else value


@lru_cache(maxsize=4096)
def parse_value(name: str, text: str) -> str:
    return format_value(name, tinycss2.parse_component_value_list(text))


def convert_declarations(nodes: Iterable[Any]) -> list[Declaration]:
    """Return the declarations among tinycss2's `nodes`. A syntax error becomes the declaration `(invalid)`."""
    declarations = []
    for node in nodes:
        if node.type == "declaration":
            name = node.name if node.name.startswith("--") else node.lower_name
            declarations.append(Declaration(name, format_value(name, node.value), node.important))
        elif node.type == "error":
            declarations.append(Declaration("(invalid)", node.message))
    return declarations


@lru_cache(maxsize=4096)
def parse_declarations(text: str) -> tuple[Declaration, ...]:
    """Return the declarations of a `style` attribute, in order."""
    if ";" in text and not NESTING_CHARACTERS.search(text):
        # Elements share most of their declarations, so each is parsed once.
        return tuple(chain.from_iterable(map(parse_declarations, text.split(";"))))
    return tuple(convert_declarations(tinycss2.parse_blocks_contents(text)))


def convert_to_attributes(declarations: Iterable[Declaration], prefix: str = "") -> dict[str, str]:
    """Return the effective value of each property, under `prefix` and its name.

    A shorthand such as `margin` overrides an earlier `margin-top`, so `(order)` lists the properties that overlap.
    """
    values: dict[str, str] = {}
    for name, value, is_important in sorted(declarations, key=lambda declaration: declaration.is_important):
        values.pop(name, None)
        values[name] = f"{value} !important" if is_important else value
    families: dict[str, list[str]] = {}
    for name in values:
        families.setdefault("font" if name == "line-height" else name.partition("-")[0], []).append(name)
    overlapping = [" ".join(names) for family, names in sorted(families.items()) if has_overlap(family, names)]
    if overlapping:
        values["(order)"] = "; ".join(overlapping)
    return {prefix + name: value for name, value in values.items()}


def has_overlap(family: str, names: list[str]) -> bool:
    """Return whether the order of `names`, which all start with `family`, may affect the result."""
    if len(names) < 2:
        return False
    if family == "border":
        return len([name for name in names if not name.endswith(("radius", "collapse", "spacing"))]) > 1
    return family in names or any(other.startswith(f"{name}-") for name in names for other in names)


def convert_rules(nodes: Iterable[Any]) -> list[dict[str, Any]]:
    """Return the rules and comments among tinycss2's `nodes` as elements called `#rule` and `#comment`."""
    rules = []
    for node in nodes:
        if node.type == "comment":
            rules.append(build_comment(node.value))
        elif node.type in ("qualified-rule", "at-rule"):
            selector = " ".join(tinycss2.serialize(node.prelude).split()).replace(", ", ",")
            if node.type == "at-rule":
                selector = f"@{node.lower_at_keyword} {selector}".strip()
            contents = tinycss2.parse_blocks_contents(node.content or [])
            attributes = {"selector": selector} | convert_to_attributes(convert_declarations(contents), "style.")
            rules.append({"name": "#rule", "attributes": attributes, "children": convert_rules(contents)})
        elif node.type == "error":
            rules.append({"name": "#invalid", "attributes": {"error": node.message}, "children": []})
    return rules


def build_comment(text: str) -> dict[str, Any]:
    return {"name": "#comment", "attributes": {"text": " ".join(text.split())}, "children": []}
