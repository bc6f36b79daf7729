"""The conditional formats and validations of an Excel worksheet, in the original form or in the x14 extension."""

from dataclasses import replace

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, is_on, local
from pytest_rea.readings.normalization import BLACK, Json, present
from pytest_rea.readings.office.spreadsheet.areas import Area, area_of
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Formula, tidy
from pytest_rea.readings.office.spreadsheet.rule_model import Rule, corner_of, message, rule_format, validation
from pytest_rea.readings.office.spreadsheet.xlsx.styles import CellStyles

TEXT_RULES = ("containsText", "notContainsText", "beginsWith", "endsWith")
SCALES = ("colorScale", "dataBar", "iconSet")


def areas_of(node: Node) -> list[Area]:
    return [area_of(spelled) for spelled in (node.get("sqref") or all_text(node, "sqref")).split()]


def operands_of(node: Node, areas: list[Area]) -> list[Formula]:
    texts = [all_text(child) for child in node if local(child.tag) in ("f", "formula", "formula1", "formula2")]
    return [Formula(text, *corner_of(areas)) for text in texts if text.strip()]


def scale(node: Node | None, styles: CellStyles) -> Json:
    stops = []
    for stop in find_all(node, "cfvo"):
        kind = stop.get("type", "num").lower().removeprefix("auto")
        stops.append({"at": kind if kind in ("min", "max") else f"{kind} {tidy(stop.get('val') or all_text(stop))}"})
    colours = [styles.colour(attributes(found)) for found in find_all(node, "color") + find_all(node, "fillColor")]
    own, kind = attributes(node), "" if node is None else local(node.tag)
    if kind == "colorScale":
        stops = [stop | present(colour=rgb) for stop, rgb in zip(stops, colours, strict=False)]
    return {"stops": stops} | present(
        colour=kind == "dataBar" and next(iter(colours), None),
        icons=kind == "iconSet" and own.get("iconSet", "3TrafficLights1"),
        reversed=is_on(own.get("reverse")),
        hides_value=not is_on(own.get("showValue", "1")),
    )


def conditional_format(node: Node, areas: list[Area], styles: CellStyles) -> Rule:
    own, operands = attributes(node), operands_of(node, areas)
    when = own.get("type", "expression")
    if when in SCALES:
        return Rule(areas, when, [], scale(find(node, when), styles))
    details = present(format=rule_format(styles.differences(node)), stops_others=is_on(own.get("stopIfTrue")))
    if when in ("cellIs", "expression"):
        return Rule(areas, own.get("operator", "equal") if when == "cellIs" else "formula", operands, details)
    if when in TEXT_RULES:
        typed = Formula('"' + own.get("text", "").replace('"', '""') + '"', 1, 1)
        return Rule(areas, when, operands[1:] if "text" not in own else [typed], details)
    if when == "top10":
        details |= present(rank=int(own.get("rank", 10)), percent=is_on(own.get("percent")))
        when = "bottom" if is_on(own.get("bottom")) else "top"
    elif when == "aboveAverage":
        details |= present(or_equal=is_on(own.get("equalAverage")), deviations=int(own.get("stdDev", 0)))
        when = "aboveAverage" if is_on(own.get("aboveAverage", "1")) else "belowAverage"
    return Rule(areas, when, [], details | present(period=own.get("timePeriod")))


def sets_black_font(node: Node, styles: CellStyles) -> bool:
    """Return whether the rule `node` sets the font colour to black."""
    differential_format, index = find(node, "dxf"), int(node.get("dxfId", -1))
    if differential_format is None and 0 <= index < len(styles.partial_formats):
        differential_format = styles.partial_formats[index]
    return styles.colour(attributes(differential_format, "font/color")) == BLACK


def conditional_formats(root: Node, styles: CellStyles) -> list[Rule]:
    containers = find_all(root, "conditionalFormatting") + find_all(root, "extLst/ext/conditionalFormattings/*")
    # An extension with one of these ids only refines an original rule.
    refined = set(map(all_text, find_all(root, "conditionalFormatting/cfRule/extLst/ext/id")))
    found = [
        (int(node.get("priority", 0)), conditional_format(node, areas, styles), node)
        for container in containers
        if (areas := areas_of(container))
        for node in find_all(container, "cfRule")
        if node.get("id") not in refined
    ]
    found.sort(key=lambda entry: entry[0])
    return [replace(rule, has_black_font=sets_black_font(node, styles)) for _, rule, node in found]


def validations(root: Node) -> list[Rule]:
    rules = []
    for node in find_all(root, "dataValidations/*") + find_all(root, "extLst/ext/dataValidations/*"):
        if areas := areas_of(node):
            own = attributes(node)
            objects = is_on(own.get("showErrorMessage"))
            refuses = own.get("errorStyle", "stop") == "stop"
            rules += validation(
                areas,
                own.get("type", "none"),
                own.get("operator", "between"),
                operands_of(node, areas),
                refuses=objects and refuses,
                warns=objects and not refuses,
                error=objects and message(own.get("errorTitle"), own.get("error")),
                prompt=is_on(own.get("showInputMessage")) and message(own.get("promptTitle"), own.get("prompt")),
                no_blanks=not is_on(own.get("allowBlank")),
                # The attribute's name says the opposite of what it does.
                no_dropdown=own.get("type") == "list" and is_on(own.get("showDropDown")),
            )
    return rules
