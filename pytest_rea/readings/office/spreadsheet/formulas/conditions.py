"""The condition of a conditional format or a validation, as a formula that is true where the rule applies."""

from collections.abc import Sequence

from pytest_rea.readings.normalization import Json
from pytest_rea.readings.office.spreadsheet.areas import Area, address, column_letters
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Formula
from pytest_rea.readings.office.spreadsheet.formulas.tree import COMPARISON_OPERATORS
from pytest_rea.readings.office.spreadsheet.rule_model import COMPARISONS, corner_of

# By a rule's `when`. `{0}` is the cell, and the other fields are the rule's operands.
CELL_CONDITIONS = {
    **{name: f"{{0}}{sign}{{1}}" for name, sign in COMPARISONS.items()},
    "between": "AND({0}>=MIN({1},{2}),{0}<=MAX({1},{2}))",
    "notBetween": "OR({0}<MIN({1},{2}),{0}>MAX({1},{2}))",
    "formula": "{1}",
    "containsText": "ISNUMBER(SEARCH({1},{0}))",
    "notContainsText": "ISERROR(SEARCH({1},{0}))",
    "beginsWith": "LEFT({0},LEN({1}))={1}",
    "endsWith": "RIGHT({0},LEN({1}))={1}",
    "containsBlanks": "LEN(TRIM({0}))=0",
    "notContainsBlanks": "LEN(TRIM({0}))>0",
    "containsErrors": "ISERROR({0})",
    "notContainsErrors": "NOT(ISERROR({0}))",
}
# The rules that compare a cell with its whole range.
RANGE_CONDITIONS = {
    "top": "AND(ISNUMBER({cell}),{cell}>=LARGE({range},{count}))",
    "bottom": "AND(ISNUMBER({cell}),{cell}<=SMALL({range},{count}))",
    "aboveAverage": "AND(ISNUMBER({cell}),{cell}>{equals}AVERAGE({range}))",
    "belowAverage": "AND(ISNUMBER({cell}),{cell}<{equals}AVERAGE({range}))",
    "duplicateValues": "COUNTIF({range},{cell})>1",
    "uniqueValues": "COUNTIF({range},{cell})=1",
}


def build_cell_condition(when: str, operands: Sequence[str], row: int, column: int) -> Formula:
    """Return the condition of a rule in `CELL_CONDITIONS`. `operands` are written as for `row` and `column`."""
    if when != "formula":
        operands = [f"({text})" if any(sign in text for sign in COMPARISON_OPERATORS) else text for text in operands]
    return Formula(CELL_CONDITIONS[when].format(address(row, column), *operands, "0", "0"), row, column)


def build_condition(rule: Json, areas: list[Area]) -> Formula | None:
    """Return the condition of `rule`, a conditional format of the reading, or None if no formula expresses it."""
    row, column = corner_of(areas)
    if rule["when"] in CELL_CONDITIONS:
        return build_cell_condition(rule["when"], rule.get("values", ()), row, column)
    if rule["when"] not in RANGE_CONDITIONS or len(areas) > 1 or "deviations" in rule:
        return None
    top, left, bottom, right = areas[0]
    cells = f"${column_letters(left)}${top}:${column_letters(right)}${bottom}"
    rank = rule.get("rank", 0)
    count = f"MAX(INT(COUNT({cells})*{rank}/100),1)" if rule.get("percent") else f"MIN({rank},COUNT({cells}))"
    fields = {"cell": address(row, column), "range": cells, "count": count, "equals": "=" * ("or_equal" in rule)}
    return Formula(RANGE_CONDITIONS[rule["when"]].format_map(fields), row, column)
