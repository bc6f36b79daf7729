"""Options that accept another rule, placeholder, limit or size in a workbook still fail incorrect attempts."""

import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.formatting.rule import CellIsRule, FormulaRule
from openpyxl.styles import PatternFill
from openpyxl.worksheet.datavalidation import DataValidation

from tests.readings.office.test_workbook_writers import set_value
from tests.readings.office.workbook_edits import YELLOW, add_column, add_rule, set_style


def build_fill(colour):
    return PatternFill("solid", fgColor=colour, bgColor=colour)


@pytest.mark.parametrize("column", ["A", "E"])
def test_a_rule_must_cover_the_rows_whose_input_is_empty(grader, column):
    def mark_done(last_row):
        return add_rule(f"{column}2:{column}{last_row}", FormulaRule(['$E2="yes"'], fill=YELLOW))

    seed_edits = [set_value("E1", "Done"), set_value("E2", "yes"), set_value("E4", "yes")]
    grade = grader("Mark the item automatically when I type yes.", [mark_done(8)], seed_edits=seed_edits)
    assert [grade(mark_done(50)), grade(mark_done(4))] == [True, False]


def test_rules_may_differ_on_an_empty_cell(grader):
    end = add_rule("C2:C8", CellIsRule("lessThan", ["5"], fill=YELLOW))
    grade = grader("Add a rule that marks counts under 5.", [end], seed_edits=[set_value("C5", None)])
    assert grade(add_rule("C2:C8", FormulaRule(['AND(C2<>"",C2<5)'], fill=YELLOW)))


def test_a_rounded_number_still_needs_its_format(grader):
    two_decimals, rounded = set_style("E2:E8", number_format="0.00"), add_column("=ROUND(D{row}/C{row},2)")
    prompt = 'Add the column "Value" with a formula for Price / Count. Show two decimals.'
    grade = grader(prompt, [add_column("=D{row}/C{row}"), two_decimals], {"tolerance": "rounded:2"})
    assert [grade(rounded, two_decimals), grade(add_column("=D{row}/C{row}"))] == [True, False]


def test_any_condition_and_a_listed_placeholder_replace_an_error(grader):
    seed_edits = [set_value("C3", 0), add_column("=D{row}/C{row}")]
    end = add_column('=IFERROR(D{row}/C{row},"")')
    answers = {"placeholder/wording": "placeholder:blank|-"}
    grade = grader("Show nothing or a dash for the errors.", [end], answers, seed_edits)
    assert grade(add_column('=IF(C{row}=0,"-",D{row}/C{row})'))
    assert not grade(add_column("=IFERROR(D{row}/C{row},0)"))
    assert not grade(set_value("E3", '=IFERROR(D3/C3,"")'))


def add_date_limit(operand, **fields):
    validation = DataValidation("date", operand, operator="greaterThan", sqref="E2:E5", showErrorMessage=True, **fields)
    return lambda sheet: sheet.add_data_validation(validation)


def test_a_date_limit_may_be_a_formula(grader):
    grade = grader("Accept only dates after 1 July 2027 in E2:E5.", [add_date_limit("46569")])
    assert [grade(add_date_limit("DATE(2027,7,1)")), grade(add_date_limit("DATE(2027,7,2)"))] == [True, False]


def test_a_stated_wording_overrides_wider_extras(grader):
    prompt = 'Accept only dates after 1 July 2027 in E2:E5, or say "Too early".'
    answers = {"too-early/wording": "exact", "new-validation/extras": "any"}
    grade = grader(prompt, [add_date_limit("46569", error="Too early")], answers)
    assert grade(add_date_limit("46569", error="Too early", prompt="Enter a date"))
    assert not grade(add_date_limit("46569", error="Too late"))


def test_a_width_may_be_in_a_range(grader):
    def set_width(width):
        return lambda sheet: setattr(sheet.column_dimensions["A"], "width", width)

    answers = {"column-widths/size": "range:40..200"}
    grade = grader("Make column A at least twice as wide.", [set_width(50)], answers, [set_width(20)])
    assert [grade(set_width(width)) for width in (30, 40, 70)] == [False, True, True]


@pytest.mark.parametrize(
    ("colour_name", "recorded", "expected"),
    [("some pale colour", "DEE6EF", [True, False]), ("burgundy", "800020", [False, False])],
)
def test_a_highlight_keeps_the_requested_tone(grader, colour_name, recorded, expected):
    def highlight(colour):
        return add_rule("C2:C8", CellIsRule("greaterThan", ["10"], fill=build_fill(colour)))

    grade = grader(f"Highlight the counts over 10 in {colour_name}.", [highlight(recorded)])
    assert [grade(highlight("FFF5CE")), grade(highlight("00A933"))] == expected


@pytest.mark.parametrize(("title_text", "expected"), [("a title", True), ('the title "Stock counts"', False)])
def test_an_unstated_chart_title_shares_a_word_with_the_recorded_one(grader, title_text, expected):
    def add_chart(title):
        def edit(sheet):
            chart = BarChart()
            chart.title = title
            chart.add_data(Reference(sheet, 3, 1, 3, 8), titles_from_data=True)
            sheet.add_chart(chart, "G2")

        return edit

    grade = grader(f"Add a chart of the counts with {title_text}.", [add_chart("Stock counts")])
    assert [grade(add_chart(title)) for title in ("Count by item", "Chart Title", None)] == [expected, False, False]
