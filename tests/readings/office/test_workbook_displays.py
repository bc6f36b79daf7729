"""A highlight or a number format may differ from the recorded one in what the prompt does not determine."""

import pytest
from openpyxl.formatting.rule import CellIsRule, FormulaRule
from openpyxl.styles import Font, PatternFill

from tests.readings.office.workbook_edits import YELLOW, add_rule, set_style


def build_fill(colour):
    return PatternFill("solid", fgColor=colour, bgColor=colour)


def add_count_rule(threshold="15", fill=None, **font):
    rule = CellIsRule("greaterThan", [threshold], fill=fill and build_fill(fill), font=Font(**font) if font else None)
    return add_rule("C2:C8", rule)


def test_a_rule_for_a_coloured_background_may_have_any_visible_fill(grader):
    grade = grader("Give each Count above 15 a coloured background automatically.", [add_count_rule(fill="FFC7CE")])
    assert grade(add_count_rule(fill="CCFFCC", color="006600"))
    assert not grade(add_count_rule(fill="FFFFFF"))
    assert not grade(add_count_rule(color="CC0000"))
    # The same cells are above both thresholds.
    assert not grade(add_count_rule("16", fill="CCFFCC"))


def test_a_rule_for_a_named_fill_may_also_colour_the_text(grader):
    grade = grader("Add a rule that gives each Count above 15 a red background.", [add_count_rule(fill="FFC7CE")])
    assert grade(add_count_rule(fill="FFCCCC", color="CC0000"))
    assert not grade(add_count_rule(fill="CCFFCC", color="CC0000"))
    assert not grade(add_count_rule(color="CC0000"))


def test_a_rule_may_give_any_emphasis_unless_the_prompt_names_one(grader):
    grade = grader("Make each Count above 15 stand out automatically.", [add_count_rule(fill="FFC7CE")])
    assert grade(add_count_rule(bold=True))
    assert not grade(add_count_rule("16", bold=True))
    assert not grade(add_count_rule(bold=True), set_style("C6:C6", font=Font(italic=True)))
    assert not grader("Make each Count above 15 bold automatically.", [add_count_rule(bold=True)])(
        add_count_rule(fill="FFC7CE")
    )


def test_a_direct_fill_may_have_any_colour_unless_the_prompt_names_one(grader):
    end, green = set_style("A1:D1", fill=YELLOW), set_style("A1:D1", fill=build_fill("CCFFCC"))
    grade = grader("Give the header row a coloured background.", [end])
    assert grade(green, set_style("A1:D1", font=Font(bold=True)))
    assert not grade(set_style("A1:D1", font=Font(bold=True)))
    assert not grade(green, set_style("A2:A2", fill=YELLOW))
    assert not grader("Give the header row a yellow background.", [end])(green)


@pytest.mark.parametrize("cell_range", ["D2:D8", "D2:D2"])
def test_a_currency_symbol_may_be_on_either_side(grader, cell_range):
    grade = grader("Show the Price in euros.", [set_style(cell_range, number_format='"€"#,##0.00')])
    assert grade(set_style(cell_range, number_format='0.00 "€"'))
    assert not grade(set_style(cell_range, number_format='0.00 "$"'))
    assert not grade(set_style(cell_range, number_format='0.0 "€"'))


@pytest.mark.parametrize("request_text", ["with the sign in front", "as in €9.99"])
def test_a_currency_symbol_stays_on_the_side_that_the_prompt_states(grader, request_text):
    grade = grader(f"Show the Price in euros, {request_text}.", [set_style("D2:D8", number_format='"€"0.00')])
    assert not grade(set_style("D2:D8", number_format='0.00 "€"'))


def fill_rows(*rows):
    """Return an edit that fills `rows` up to the edge of the sheet."""

    def edit(sheet):
        for row in rows:
            sheet.row_dimensions[row].fill = YELLOW
            set_style(f"A{row}:D{row}", fill=YELLOW)(sheet)

    return edit


def test_a_fill_on_whole_rows_equals_one_on_their_data(grader):
    prompt, fill_data = "Give the header row a yellow background.", set_style("A1:D1", fill=YELLOW)
    grade = grader(prompt, [fill_data])
    assert grade(fill_rows(1))
    assert not grade(fill_rows(1, 12))
    assert grader(prompt, [fill_rows(1)])(fill_data)
    assert not grader("Give A1:D1 a yellow background.", [fill_data])(fill_rows(1))


def test_a_comparison_may_cover_a_whole_column_with_its_header(grader):
    """Calc applies a comparison with a number to no text. It does apply a formula to the header."""
    prompt = "Give each Count above 15 a coloured background automatically."
    whole_column = add_rule("C1:C1048576", CellIsRule("greaterThan", ["15"], fill=YELLOW))
    grade = grader(prompt, [add_count_rule(fill="FFC7CE")])
    assert grade(whole_column)
    assert not grade(add_rule("C1:C8", FormulaRule(formula=["C1>15"], fill=YELLOW)))
    assert not grade(whole_column, set_style("C1:C1", font=Font(bold=True)))
    grade = grader(prompt, [whole_column])
    assert grade(add_count_rule(fill="FFC7CE"))
    assert not grade(add_count_rule("16", fill="FFC7CE"))
