"""The conditional formats and validations of an OpenDocument spreadsheet."""

import re
from collections.abc import Mapping

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, is_on, local
from pytest_rea.readings.normalization import BLACK, Json, colour, present
from pytest_rea.readings.office.spreadsheet.areas import Area, area_of
from pytest_rea.readings.office.spreadsheet.formulas.syntax import QUOTED, STRING, Formula, from_open_formula
from pytest_rea.readings.office.spreadsheet.ods.cells import Cells
from pytest_rea.readings.office.spreadsheet.rule_model import (
    COMPARISONS,
    Rule,
    corner_of,
    message,
    rule_format,
    validation,
)

SIGNS = {sign: name for name, sign in COMPARISONS.items()} | {"!=": "notEqual"}
CONDITION = re.compile(r"(?:[a-z-]+\(\))?\s*([<>!]?=|[<>])(.*)|([a-z-]+)(?:\((.*)\))?", re.DOTALL)
ARGUMENT_TOKEN = re.compile(rf"{STRING}|{QUOTED}|.", re.DOTALL)
OPEN_RANGE = re.compile(rf"(?:{QUOTED}|[^\s.:']*+)\.([\w$]++)(?::(?:{QUOTED}|[^\s.:']*+)\.([\w$]++))?")
CONDITIONS = {
    "formula-is": "formula",
    "is-true-formula": "formula",
    "not-between": "notBetween",
    "duplicate": "duplicateValues",
    "unique": "uniqueValues",
    "contains-text": "containsText",
    "not-contains-text": "notContainsText",
    "begins-with": "beginsWith",
    "ends-with": "endsWith",
    "is-error": "containsErrors",
    "is-no-error": "notContainsErrors",
    "in-list": "list",
}
SCALES = {"color-scale": "colorScale", "data-bar": "dataBar", "icon-set": "iconSet"}
STOPS = {"minimum": "min", "maximum": "max", "auto-minimum": "min", "auto-maximum": "max", "number": "num"}
KINDS = {"whole-number": "whole", "decimal-number": "decimal", "date": "date", "time": "time"}
TYPED_VALIDATION = re.compile(r"cell-content-is-([a-z-]+)\(\) and ")


def areas_in(addresses: str) -> list[Area]:
    return [area_of(f"{first}:{last or first}") for first, last in OPEN_RANGE.findall(addresses)]


def arguments(text: str, separator: str) -> list[str]:
    found, depth = [""], 0
    for token in ARGUMENT_TOKEN.findall(text):
        if token in ("(", "[", ")", "]"):
            depth += 1 if token in "([" else -1
        if token == separator and not depth:
            found.append("")
        else:
            found[-1] += token
    return found


def condition(text: str) -> tuple[str, list[str]]:
    """What it tests, and its operands as they are written."""
    match = CONDITION.fullmatch(text.strip())
    if not match:
        return text, []
    if match[1]:
        return SIGNS[match[1]], [match[2]]
    name = re.sub("^cell-content-(?:text-length-)?is-", "", match[3])
    when = CONDITIONS.get(name, name)
    if match[4] is None:
        return when, []
    return when, arguments(match[4], ",") if "etween" in when else [match[4]]


def formulas(texts: list[str], own: dict[str, str], areas: list[Area]) -> list[Formula]:
    row, column = corner_of(areas_in(own.get("base-cell-address", "")) or areas)
    return [Formula(from_open_formula(text), row, column) for text in texts if text.strip()]


def scale(node: Node) -> Json:
    stops = []
    for own in map(attributes, find_all(node, "*")):
        kind = STOPS.get(own.get("type", ""), own.get("type", ""))
        at = kind if kind in ("min", "max") else f"{kind} {own.get('value', '')}"
        stops.append({"at": at} | present(colour=colour(own.get("color"))))
    own = attributes(node)
    return {"stops": stops} | present(
        colour=colour(own.get("positive-color")),
        icons=own.get("icon-set-type"),
        hides_value=own.get("show-value") == "false",
    )


def conditional_format(node: Node, areas: list[Area], formats: Mapping[str, Json]) -> Rule:
    own = attributes(node)
    if (tag := local(node.tag)) in SCALES:
        return Rule(areas, SCALES[tag], [], scale(node))
    details = present(format=formats.get(own.get("apply-style-name") or own.get("style", "")))
    if tag == "date-is":
        return Rule(areas, "timePeriod", [], details | present(period=own.get("date")))
    when, operands = condition(own.get("value", ""))
    end, _, measure = when.partition("-")
    if end in ("top", "bottom"):
        rank = int(operands[0]) if operands and operands[0].isdigit() else 0
        return Rule(areas, end, [], details | present(rank=rank, percent=measure == "percent"))
    if when.endswith("average"):
        return Rule(areas, f"{end}Average", [], details | present(or_equal="equal" in measure))
    return Rule(areas, when, formulas(operands, own, areas), details)


def conditional_formats(table: Node, cells: Cells) -> list[Rule]:
    formats = {
        cells.styles.display_name(family, name): rule_format(cells.format(name))
        for family, name in cells.styles.named
        if family == "table-cell"
    }
    black_font_styles = {
        cells.styles.display_name(family, name)
        for (family, name), node in cells.styles.named.items()
        if family == "table-cell" and colour(attributes(node, "text-properties").get("color")) == BLACK
    }
    rules = []
    for container in find_all(table, "conditional-formats/*"):
        areas = areas_in(attributes(container).get("target-range-address", ""))
        for node in find_all(container, "*") if areas else ():
            rule = conditional_format(node, areas, formats)
            rule.has_black_font = attributes(node).get("apply-style-name") in black_font_styles
            rules.append(rule)
    return rules


def shown_message(node: Node | None) -> str:
    own = attributes(node)
    text = "\n".join(map(all_text, find_all(node, "p")))
    return message(own.get("title"), text) if is_on(own.get("display")) else ""


def validation_of(node: Node, areas: list[Area]) -> list[Rule]:
    own, error = attributes(node), attributes(node, "error-message")
    text = re.sub(r"^\w+:", "", own.get("condition", ""))
    kind = "textLength" if text.startswith("cell-content-text-length") else "none"
    if typed := TYPED_VALIDATION.match(text):
        kind, text = KINDS.get(typed[1], typed[1]), text[typed.end() :]
    when, operands = condition(text)
    kind = {"list": "list", "formula": "custom"}.get(when, kind)
    if kind == "list" and operands and not operands[0].startswith("["):
        choices = arguments(operands[0], ";")
        if len(choices) > 1:
            operands = ['"' + ",".join(choice.removeprefix('"').removesuffix('"') for choice in choices) + '"']
    objects, refuses = is_on(error.get("display")), error.get("message-type", "stop") == "stop"
    return validation(
        areas,
        kind,
        when,
        formulas(operands, own, areas),
        refuses=objects and refuses,
        warns=objects and not refuses,
        error=shown_message(find(node, "error-message")),
        prompt=shown_message(find(node, "help-message")),
        no_blanks=own.get("allow-empty-cell") == "false",
        no_dropdown=kind == "list" and own.get("display-list") in ("none", "no"),
    )


def validations(body: Node | None, validated: Mapping[str, list[Area]]) -> list[Rule]:
    return [
        rule
        for node in find_all(body, "content-validations/*")
        if (areas := validated.get(attributes(node).get("name", "")))
        for rule in validation_of(node, areas)
    ]
