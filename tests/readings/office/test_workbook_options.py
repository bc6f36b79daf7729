"""Workbook options for later inputs, charts, validation messages, summary tables and empty cells."""

import pytest
from openpyxl.chart import BarChart, LineChart, Reference
from openpyxl.styles import PatternFill
from openpyxl.worksheet.datavalidation import DataValidation

from tests.readings.office.workbook_edits import VALUE_PROMPT, YELLOW, add_products, add_typed_products, set_style


@pytest.mark.parametrize(
    ("sentence", "allows_constants"),
    [("I'll edit the prices tonight.", False), ("It must hold when they do.", False), ("Save when done.", True)],
)
def test_a_later_event_requires_formulas(grader, sentence, allows_constants):
    assert grader(f"{VALUE_PROMPT} {sentence}", [add_products])(add_typed_products) == allows_constants


def add_chart(anchor, chart_type="col"):
    def edit(sheet):
        chart = LineChart() if chart_type == "line" else BarChart(barDir=chart_type)
        chart.add_data(Reference(sheet, range_string=f"{sheet.title}!C1:C8"), titles_from_data=True)
        sheet.add_chart(chart, anchor)

    return edit


def test_a_chart_may_have_either_orientation_and_any_clear_position(grader):
    grade = grader("Chart the Count.", [add_chart("D1")], {"orientation": "any", "chart/position": "clear-of-data"})
    assert grade(add_chart("A12", "bar"))
    assert not grade(add_chart("A12", "line"))
    assert not grade(add_chart("D3"))


def add_validation(**messages):
    rule = DataValidation("whole", "0", "10", showErrorMessage=True, showInputMessage=True, sqref="F2:F5", **messages)
    return lambda sheet: sheet.add_data_validation(rule)


def test_a_required_error_message_permits_an_input_message(grader):
    grade = grader('Limit F2:F5 to 0 to 10, with the message "Too large".', [add_validation(error="Too large")])
    assert grade(add_validation(error="Too large", prompt="0 to 10"))
    assert not grade(add_validation(prompt="Too large"))


def add_summary(*rows):
    def edit(sheet):
        summary = sheet.parent.create_sheet("Summary")
        for row in rows:
            summary.append(row)

    return edit


def test_any_table_permits_other_headers_row_order_and_rounding(grader):
    end = add_summary(["Region", "Mean"], ["East", 1.234], ["West", 5.678])
    grade = grader("Add the means on a new sheet.", [end], {"new-cells/position": "any-table:1"})
    assert grade(add_summary(["Area", "Average"], ["West", 5.7], ["East", 1.2]))
    assert not grade(add_summary(["Area", "Average"], ["West", 1.2], ["East", 5.7]))
    assert not grade(add_summary(["West", 5.7], ["East", 1.2]))


def test_empty_cells_may_keep_the_format_of_the_seed(grader):
    end = [add_products, set_style("H3:H4", fill=PatternFill())]
    grade = grader(VALUE_PROMPT, end, seed_edits=[set_style("H2:H4", fill=YELLOW)])
    assert grade(add_products)
    assert not grade(add_products, set_style("H2:H9", fill=YELLOW))
