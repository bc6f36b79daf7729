"""The conditional formats and validations of a Gnumeric sheet, which are parts of its cells' styles."""

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, is_on
from pytest_rea.readings.normalization import present
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Formula
from pytest_rea.readings.office.spreadsheet.gnumeric.cells import cell_format, excel_strings, regions
from pytest_rea.readings.office.spreadsheet.rule_model import Rule, message, rule_format, validation

OPERATORS = {
    "BETWEEN": "between",
    "NOT_BETWEEN": "notBetween",
    "EQUAL": "equal",
    "NOT_EQUAL": "notEqual",
    "GT": "greaterThan",
    "LT": "lessThan",
    "GTE": "greaterThanOrEqual",
    "LTE": "lessThanOrEqual",
}
CONDITIONS = dict(enumerate([*OPERATORS.values(), "formula"])) | {
    16: "containsText",
    17: "notContainsText",
    18: "beginsWith",
    20: "endsWith",
    22: "containsErrors",
    23: "notContainsErrors",
    24: "containsBlanks",
    25: "notContainsBlanks",
}
KINDS = {
    "AS_INT": "whole",
    "AS_NUMBER": "decimal",
    "IN_LIST": "list",
    "AS_DATE": "date",
    "AS_TIME": "time",
    "TEXT_LENGTH": "textLength",
    "CUSTOM": "custom",
}


def operands(node: Node | None) -> list[Formula]:
    """They are written as for A1, wherever they apply."""
    texts = (all_text(node, f"Expression{place}") for place in (0, 1))
    return [Formula(excel_strings(text), 1, 1) for text in texts if text.strip()]


def conditional_formats(sheet: Node) -> list[Rule]:
    return [
        Rule(
            [area],
            CONDITIONS.get(int(node.get("Operator", 0)), f"operator {node.get('Operator')}"),
            operands(node),
            present(format=rule_format(cell_format(find(node, "Style")))),
            has_black_font=attributes(node, "Style").get("Fore") == "0:0:0",
        )
        for area, style in regions(sheet)
        for node in find_all(style, "Condition")
    ]


def validations(sheet: Node) -> list[Rule]:
    rules = []
    for area, style in regions(sheet):
        own, prompt = attributes(style, "Validation"), attributes(style, "InputMessage")
        kind, action = KINDS.get(own.get("Type", "").partition("TYPE_")[2], "none"), own.get("Style", "NONE")
        rules += validation(
            [area],
            kind,
            OPERATORS.get(own.get("Operator", "").partition("OP_")[2], "between"),
            operands(find(style, "Validation")),
            refuses=action.endswith("STOP"),
            warns=not action.endswith(("STOP", "NONE")),
            error=message(own.get("Title"), own.get("Message")),
            prompt=message(prompt.get("Title"), prompt.get("Message")),
            no_blanks=not is_on(own.get("AllowBlank")),
            no_dropdown=kind == "list" and not is_on(own.get("UseDropdown")),
        )
    return rules
