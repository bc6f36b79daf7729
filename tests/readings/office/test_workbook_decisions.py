"""Each decision about a workbook passes what its chosen option describes, and still fails incorrect attempts."""

import io

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.formatting.rule import CellIsRule, FormulaRule
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.filters import AutoFilter
from openpyxl.worksheet.table import Table

from tests.readings.office.formulas.workbooks import ROWS
from tests.readings.office.test_workbook_writers import PATH, load_fixture, set_value
from tests.readings.office.workbook_edits import (
    VALUE_PROMPT,
    YELLOW,
    add_column,
    add_products,
    add_rule,
    add_typed_products,
    set_style,
)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("exact", [False, False, False]),
        ("follows-inputs", [True, False, False]),
        ("formula", [True, True, False]),
        ("any", [True, True, True]),
    ],
)
def test_each_method_passes_more_than_the_one_before(grader, answer, expected):
    grade = grader(VALUE_PROMPT, [add_products], {"formulas/method": answer})
    hard_coded = [add_products, set_value("E2", "=C2*2.5")]
    assert [grade(add_column("=D{row}*C{row}")), grade(*hard_coded), grade(add_typed_products)] == expected
    assert not grade(add_column("=C{row}+D{row}"))


@pytest.mark.parametrize(("word", "allows_addition"), [("SUM", False), ("sum", True)])
def test_a_function_is_required_if_the_prompt_has_its_name(grader, word, allows_addition):
    grade = grader(f"Put the {word} of Count in C9.", [set_value("C9", "=SUM(C2:C8)")])
    assert grade(set_value("C9", "=SUM(C1:C8)"))
    assert grade(set_value("C9", "=C2+C3+C4+C5+C6+C7+C8")) == allows_addition


def test_formulas_pass_for_typed_values_unless_constants_are_requested(grader):
    assert grader(f"{VALUE_PROMPT} Use the formula Count * Price.", [add_typed_products])(add_products)
    assert not grader(f"{VALUE_PROMPT} Enter plain numbers.", [add_typed_products])(add_products)


def test_formulas_that_the_edit_replaced_with_their_results_must_go(grader):
    grade = grader("Keep only the results in the Value column.", [add_typed_products], seed_edits=[add_products])
    assert grade(add_typed_products)
    assert not grade(add_typed_products, set_value("E3", "=C3*D3"))


def test_a_repaired_formula_must_remain_a_formula(grader):
    grade = grader("Correct the Value column.", [add_products], seed_edits=[add_column("=C{row}+D{row}")])
    assert grade(add_column("=D{row}*C{row}"))
    assert not grade(add_typed_products)


def test_rounding_passes_only_with_a_tolerance(grader):
    prompt, end = 'Add the column "Value" with a formula for Price / Count.', [add_column("=D{row}/C{row}")]
    assert not grader(prompt, end)(add_column("=ROUND(D{row}/C{row},2)"))
    grade = grader(prompt, end, {"numbers/tolerance": "rounded:2"})
    assert grade(add_column("=ROUND(D{row}/C{row},2)"))
    assert not grade(add_column("=ROUND(D{row}/C{row},1)"))


def test_only_the_mentioned_formats_of_new_cells_are_required(grader):
    stray_font, bold_header = set_style("E2:E8", font=Font(name="Verdana")), set_style("E1:E1", font=Font(bold=True))
    grade = grader(f"{VALUE_PROMPT} Make its header bold.", [add_products, stray_font, bold_header])
    assert grade(add_products, bold_header)
    assert not grade(add_products, stray_font)
    assert not grade(add_products, bold_header, set_style("D2:D2", font=Font(name="Verdana")))


def test_a_rewritten_cell_keeps_the_format_that_it_had(grader):
    seed_edits = [set_style("C2:C8", fill=YELLOW)]
    grade = grader("Set the Count of Bolt to 50.", [set_value("C2", 50)], seed_edits=seed_edits)
    assert grade(set_value("C2", 50))
    assert not grade(set_value("C2", 50), set_style("C2:C2", fill=PatternFill()))


@pytest.mark.parametrize(("request_text", "is_required"), [("", False), (" Make the headers bold.", True)])
def test_reformatting_beside_the_edit_is_required_if_mentioned(grader, request_text, is_required):
    grade = grader(VALUE_PROMPT + request_text, [add_products, set_style("A1:D1", font=Font(bold=True))])
    assert grade(add_products) != is_required
    assert not grade(add_products, set_style("A1:D2", font=Font(bold=True)))


def test_the_fill_of_new_cells_may_differ_inside_a_filled_area(grader):
    grade = grader(VALUE_PROMPT, [add_products], seed_edits=[set_style("E1:E12", fill=YELLOW)])
    assert grade(add_products, set_style("E1:E8", fill=PatternFill()))
    assert not grade(add_products, set_style("E1:E9", fill=PatternFill()))


def test_any_emphasis_passes_for_a_header_that_must_stand_out(grader):
    grade = grader("Make the header row stand out.", [set_style("A1:D1", font=Font(bold=True))])
    assert grade(set_style("A1:D1", fill=YELLOW))
    assert not grade(set_style("A1:C1", fill=YELLOW))
    assert not grade(set_style("A1:D1", alignment=Alignment(horizontal="center")))


def test_a_rule_must_cover_empty_rows_only_for_future_values(grader):
    rule, end = FormulaRule(formula=["C2>15"], fill=YELLOW), CellIsRule("greaterThan", ["15"], fill=YELLOW)
    prompt = "Add a rule that fills each Count above 15 yellow"
    assert grader(f"{prompt}.", [add_rule("C2:C100", end)])(add_rule("C2:C8", rule))
    grade = grader(f"{prompt}, also in future rows.", [add_rule("C2:C100", end)])
    assert grade(add_rule("C2:C500", rule))
    assert not grade(add_rule("C2:C8", rule))
    assert not grade(set_style("C5:C5", fill=YELLOW), set_style("C7:C7", fill=YELLOW))


def hide_rows(*rows):
    def edit(sheet):
        for row in rows:
            sheet.row_dimensions[row].hidden = True

    return edit


def add_filter(cell_range, column_index, values):
    def edit(sheet):
        sheet.auto_filter.ref = cell_range
        sheet.auto_filter.add_filter_column(column_index, values)

    return edit


@pytest.mark.parametrize(("verb", "allows_hiding"), [("Filter the list to", False), ("Show only", True)])
def test_rows_may_be_hidden_by_hand_unless_a_filter_is_requested(grader, verb, allows_hiding):
    hide_others = hide_rows(3, 5, 6, 7, 8)
    grade = grader(f"{verb} the North region.", [add_filter("A1:D8", 1, ["North"]), hide_others])
    assert grade(add_filter("B1:B8", 0, ["North"]), hide_others)
    assert grade(hide_others) == allows_hiding
    assert not grade(add_filter("A1:D8", 1, ["North"]), hide_rows(3, 5, 6, 7))


def freeze_at(address):
    return lambda sheet: setattr(sheet, "freeze_panes", address)


def test_frozen_columns_may_differ_once_answered(grader):
    assert not grader("Freeze the header row.", [freeze_at("A2")])(freeze_at("B2"))
    grade = grader("Freeze the header row.", [freeze_at("A2")], {"frozen-panes": "rows"})
    assert grade(freeze_at("B2"))
    assert not grade(freeze_at("B3"))


def add_validation(operator, operand, cell_range="C2:C8"):
    rule = DataValidation("whole", operand, operator=operator, showErrorMessage=True, sqref=cell_range)
    return lambda sheet: sheet.add_data_validation(rule)


def test_an_equivalent_validation_passes(grader):
    grade = grader("Make Count accept only positive whole numbers.", [add_validation("greaterThan", "0")])
    assert grade(add_validation("greaterThanOrEqual", "1", "C2:C1000"))
    assert not grade(add_validation("greaterThanOrEqual", "0"))
    assert not grade(add_validation("greaterThan", "0", "C2:C7"))
    assert not grade(add_validation("greaterThan", "0", "C2:D8"))


def add_summary(name, chart_rows=None, formula="=SUM(Sheet!C2:C8)"):
    def edit(sheet):
        summary = sheet.parent.create_sheet(name)
        for row in (["Measure", "Value"], ["Parts", formula], ["Kinds", 7]):
            summary.append(row)
        if chart_rows:
            chart = BarChart()
            chart.add_data(Reference(summary, min_col=2, min_row=1, max_row=chart_rows), titles_from_data=True)
            summary.add_chart(chart, "E2")

    return edit


def test_a_new_sheet_may_have_any_name_that_the_prompt_does_not_state(grader):
    grade = grader("On a new sheet, total the parts with a formula and chart them.", [add_summary("Sheet2", 3)])
    assert grade(add_summary("My totals", 3, "=SUM(Sheet!C:C)"))
    assert not grade(add_summary("My totals", 2))
    assert not grade(add_summary("My totals", 3, "=Sheet!C2+79"))
    assert not grade(add_summary("My totals", 3), add_summary("Copy", 3))
    assert not grader("Total the parts on the new sheet Overview.", [add_summary("Overview")])(add_summary("Totals"))


def test_a_total_row_passes_once_permitted(grader):
    add_label = set_value("A9", "Total")
    assert not grader(VALUE_PROMPT, [add_products])(add_products, add_label, set_value("E9", "=SUM(E2:E8)"))
    grade = grader(VALUE_PROMPT, [add_products], {"other-cells/extras": "allow:total-row"})
    assert grade(add_products)
    assert grade(add_products, add_label, set_value("E9", "=SUM(E2:E8)"))
    assert not grade(add_products, add_label, set_value("E9", 12))
    assert not grade(add_products, set_value("G2", 12))


def test_a_label_and_a_helper_column_pass_once_permitted(grader):
    add_total = set_value("C10", "=SUM(C2:C8)")
    grade = grader("Put the total Count in C10.", [add_total], {"other-cells/extras": "allow:label,helper-columns"})
    assert grade(add_total, set_value("B10", "Total"), set_value("E2", "=C2"))
    assert grade(add_total, set_value("C9", "Total"))
    assert not grade(add_total, set_value("B10", 83))


def test_a_block_may_be_elsewhere_once_answered(grader):
    def add_block(label_address, value_address, content="=SUM(C2:C8)"):
        return set_value(label_address, "All parts"), set_value(value_address, content)

    answers = {"new-cells/position": "anywhere-with-formulas"}
    grade = grader('Add the total Count, labelled "All parts".', add_block("F1", "G1"), answers)
    assert grade(*add_block("A11", "B11"))
    assert not grade(*add_block("A11", "B11", 83))
    assert not grade(*add_block("A11", "B11", "=SUM(C2:C7)"))
    assert not grade(*add_block("A11", "B11"), set_value("A14", "note"))
    assert not grade(*add_block("A8", "B8"))


def test_a_pivot_table_may_count_any_field_that_gives_the_same_counts(drafted, passes):
    prompt = "Create a pivot table on a new sheet that counts the items of each region."
    case = drafted(prompt, load_fixture("counts-seed.xlsx"), load_fixture("counts-of-item.xlsx"))
    assert passes(case, load_fixture("counts-of-count.xlsx"))
    assert not passes(case, load_fixture("counts-of-note.xlsx"))


def test_a_formula_passes_only_in_the_rewritten_cells(grader):
    grade = grader("Double the Count of Bolt.", [set_value("C2", 8)], seed_edits=[set_value("C4", None)])
    assert grade(set_value("C2", "=4*2"))
    assert not grade(set_value("C2", 8), set_value("C4", "=C3"))
    assert not grade(set_value("C2", 8), set_value("C3", "=C5"))


def test_an_inserted_column_does_not_exempt_the_formats_that_it_shifts(grader):
    def insert_column(sheet):
        sheet.insert_cols(3)
        for row in range(1, len(ROWS) + 1):
            sheet[f"C{row}"] = "Code" if row == 1 else 100 + row

    grade = grader(
        'Insert the column "Code" before Count.', [insert_column], seed_edits=[set_style("C2:C8", fill=YELLOW)]
    )
    assert grade(insert_column, set_style("C2:C8", fill=YELLOW))
    assert not grade(insert_column, set_style("D2:D8", fill=PatternFill()))
    assert not grade(insert_column, set_style("E2:E8", font=Font(bold=True)))


def test_a_table_need_not_grow_with_a_new_row(grader):
    def extend_table(sheet):
        sheet.tables["Parts"].ref = "A1:D9"

    def add_row(sheet):
        sheet.append(["Hub", "West", 5, 2])

    seed_edits = [lambda sheet: sheet.add_table(Table(displayName="Parts", ref="A1:D8"))]
    assert grader("Add the part Hub.", [add_row, extend_table], seed_edits=seed_edits)(add_row)
    assert not grader("Add Hub, and extend the table.", [add_row, extend_table], seed_edits=seed_edits)(add_row)


@pytest.mark.parametrize(
    ("request_text", "is_stated"),
    [("the North parts on a new sheet", False), ("them on a North sheet", True), ('them in "north"', True)],
)
def test_a_word_of_the_data_is_a_sheet_name_only_if_quoted_or_beside_sheet(grader, request_text, is_stated):
    grade = grader(f"Total {request_text}.", [add_summary("North")])
    assert grade(add_summary("Totals")) != is_stated


def test_a_new_row_may_be_bold_beside_a_deleted_column(grader):
    def delete_and_total(sheet):
        sheet.delete_cols(2)
        sheet.append(["Total", "=SUM(B2:B8)", "=SUM(C2:C8)"])

    bold_header = set_style("A1:D1", font=Font(bold=True))
    grade = grader("Delete Region and add a Total row.", [delete_and_total], seed_edits=[bold_header])
    assert grade(delete_and_total, set_style("A9:C9", font=Font(bold=True)))
    assert not grade(delete_and_total, set_style("B2:B9", font=Font(italic=True)))


def test_a_new_sheet_that_a_formula_reads_may_have_any_name(grader):
    def add_rate(name, formula="=C2*'{name}'!B1"):
        def edit(sheet):
            sheet.parent.create_sheet(name).append(["Rate", 3])
            sheet["E2"] = formula.format(name=name)

        return edit

    grade = grader("Put the rate 3 on a new sheet, and multiply C2 by it with a formula in E2.", [add_rate("Inputs")])
    assert grade(add_rate("My rate"))
    assert not grade(add_rate("My rate", "=C2*3"))


def test_a_filter_in_a_table_equals_one_on_the_sheet(grader):
    def filter_table(sheet):
        sheet.tables["Parts"].autoFilter = AutoFilter("A1:D8")
        sheet.tables["Parts"].autoFilter.add_filter_column(1, ["North"])

    hide_others = hide_rows(3, 5, 6, 7, 8)
    seed_edits = [lambda sheet: sheet.add_table(Table(displayName="Parts", ref="A1:D8"))]
    grade = grader("Filter the list to the North region.", [filter_table, hide_others], seed_edits=seed_edits)
    assert grade(add_filter("A1:D8", 1, ["North"]), hide_others)
    assert not grade(hide_others)


def test_a_permitted_total_row_may_follow_an_empty_row(grader):
    grade = grader(VALUE_PROMPT, [add_products], {"other-cells/extras": "allow:total-row"})
    assert grade(add_products, set_value("E10", "=SUM(E2:E8)"))
    assert not grade(add_products, set_value("E9", "=SUM(E2:E8)"), set_value("A10", "note"))


def test_a_column_that_is_added_to_a_copy_may_look_like_its_neighbours(grader):
    def copy_sheet(*edits):
        def edit_copy(sheet):
            copy = sheet.parent.copy_worksheet(sheet)
            for edit in (add_products, *edits):
                edit(copy)

        return edit_copy

    bold_header = set_style("A1:D1", font=Font(bold=True))
    grade = grader(f"Copy the sheet. {VALUE_PROMPT}", [copy_sheet()], seed_edits=[bold_header])
    assert grade(copy_sheet(set_style("E1:E1", font=Font(bold=True))))
    assert not grade(copy_sheet(set_style("A1:D1", font=Font())))


def move_pivot_table(file_name):
    """Return the fixture `file_name` with its pivot table at H1 of the data's sheet."""
    workbook = openpyxl.load_workbook(io.BytesIO(load_fixture(file_name)[PATH]))
    source = next(sheet for sheet in workbook if sheet._pivots)
    target = next(sheet for sheet in workbook if sheet is not source)
    table = source._pivots[0]
    cell_range = CellRange(table.location.ref)
    for row, column in cell_range.cells:
        target.cell(row, column + 7, source.cell(row, column).value)
    cell_range.shift(col_shift=7)
    table.location.ref = cell_range.coord
    target.add_pivot(table)
    workbook.remove(source)
    buffer = io.BytesIO()
    workbook.save(buffer)
    return {PATH: buffer.getvalue()}


@pytest.mark.parametrize(("location", "allows_new_sheet"), [("", True), (" beside the data", False)])
def test_a_pivot_table_may_be_on_any_sheet_by_default(drafted, passes, location, allows_new_sheet):
    prompt = f"Create a pivot table{location} that counts the items of each region."
    case = drafted(prompt, load_fixture("counts-seed.xlsx"), move_pivot_table("counts-of-item.xlsx"))
    assert passes(case, load_fixture("counts-of-count.xlsx")) == allows_new_sheet
    assert not passes(case, load_fixture("counts-of-note.xlsx"))
