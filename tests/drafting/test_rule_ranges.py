"""A draft that judges conditional formats by their look still fails a rule that only colours empty cells."""

from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import PatternFill

from tests.migrations.support import WORKBOOK, build_workbook


def build_rules(*ranges):
    def add_rules(sheet):
        for cells in ranges:
            rule = CellIsRule(operator="lessThan", formula=["5"], fill=PatternFill("solid", bgColor="FF0000"))
            sheet.conditional_formatting.add(cells, rule)

    return build_workbook(edit=add_rules)


def test_a_further_rule_on_empty_columns_fails(drafted):
    task = drafted("Highlight each Count in red where it is under 5.", build_rules(), build_rules("C2:C3"), WORKBOOK)
    stray = build_rules("C2:C3", "Q2:Q20")
    task.separates(right=[build_rules("C2:C100")], wrong=[stray])


def test_a_task_may_ask_for_a_rule_on_empty_columns(drafted):
    task = drafted("Add a rule that fills Q2:Q20 red under 5.", build_rules(), build_rules("Q2:Q20"), WORKBOOK)
    task.separates(right=[build_rules("Q2:Q10", "Q11:Q20")], wrong=[build_rules("R2:R20")])
