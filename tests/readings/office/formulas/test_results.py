"""The result that a formula cell is read with: calculated, stored or unknown."""

import pytest
from openpyxl.formatting.rule import CellIsRule, FormulaRule
from openpyxl.styles import Font, PatternFill

from pytest_rea.readings.office.spreadsheet.formulas import engine
from pytest_rea.readings.office.spreadsheet.xlsx.workbook import read
from tests.readings.office.formulas.workbooks import build_xlsx, store_results
from tests.readings.office.test_spreadsheet import cells

RED = PatternFill("solid", bgColor="FF0000")


def read_values(contents, results=None):
    """Return the value of each cell of `contents`, with "unknown" where that is its formula."""
    found = cells(read(store_results(build_xlsx(contents), results or {})))
    return [
        "unknown" if found[key].get("value") == found[key].get("relative") else found[key]["value"] for key in contents
    ]


@pytest.mark.parametrize(
    ("formula", "stored", "expected"),
    [
        ("=SUM(C2:C4)", 83, 23),
        ("=SUM(C2:C8)", 0, 83),
        ('=SUMIF(B2:B8,"South",C2:C8)', 11, 30),
        ('=IF(C2>5,"high","low")', "high", "low"),
        ('=VLOOKUP("Cam",A2:C8,3,0)', 30, "#N/A"),
        ("=SUMPRODUCT(C2:C8*D2:D8)*2", 331, 662),
    ],
)
def test_a_stale_result_is_replaced(formula, stored, expected):
    assert read_values({"F3": formula}, {"F3": stored}) == [expected]


def test_the_dependents_of_a_stale_result_are_calculated_again():
    contents = {"F1": "=F2+1", "F2": "=F3*2", "F3": "=SUM(C2:C4)", "F4": "=F1+1"}
    assert read_values(contents, {"F1": 167, "F2": 166, "F3": 83}) == [47, 46, 23, 48]


@pytest.mark.parametrize(
    ("contents", "stored"),
    [
        pytest.param({"F3": "=AGGREGATE(9,6,C2:C8)"}, 83, id="an untrusted function"),
        pytest.param({"F3": '=TEXT(45000,"mmmm")'}, "März", id="another locale"),
        pytest.param({"F3": '=D2&""'}, "2,5", id="a decimal comma"),
        pytest.param({"F3": "=SUM(G1:G2)", "G1": True, "G2": 2}, 3, id="a boolean, which Calc adds"),
        pytest.param({"F3": "=MATCH(G1,C2:C8,0)", "G1": "12"}, 2, id="a number as text, which Calc converts"),
        pytest.param({"F3": "=SUMPRODUCT(C2:C8>5)"}, 0, id="booleans in an array, which Excel does not count"),
        pytest.param({"F3": "=SUM(C2:C8*2)"}, 24, id="implicit intersection outside an array formula"),
        pytest.param({"F3": "=INT(4.35*100)"}, 434, id="floating-point noise"),
        pytest.param({"F3": '=COUNTIF(B2:B8,"N*")'}, 0, id="wildcards turned off"),
        pytest.param({"F3": "=VLOOKUP(10,C2:D8,2)"}, 9, id="an approximate lookup in unsorted keys"),
    ],
)
def test_a_result_that_an_application_may_calculate_is_kept(contents, stored):
    assert read_values(contents, {"F3": stored})[0] == stored


@pytest.mark.parametrize("formula", ["=EDATE(1,1E10)", "=NOSUCH(1)", "=F1+1", "=RAND()", "=TODAY()", "=1+"])
def test_only_an_unknown_cell_and_its_dependents_are_unknown(formula):
    contents = {"F1": formula, "F2": "=IFERROR(F1,0)", "F3": "=COUNT(F1:F2)", "F4": "=SUM(C2:C8)", "F5": "=F4+1"}
    assert read_values(contents) == ["unknown", "unknown", "unknown", 83, 84]


def test_a_timeout_leaves_the_other_cells_readable(monkeypatch):
    monkeypatch.setattr(engine, "MIN_TIMEOUT", 0.05)
    slow = '=LEN(SUBSTITUTE(SUBSTITUTE(REPT("a",30000),"a",REPT("a",3000)),"a","b"))'
    assert read_values({"F1": "=C2*2", "F2": slow, "F3": "=F1+1"}) == [8, "unknown", 9]


def test_the_most_expensive_formulas_are_unknown_past_the_cost_limit(monkeypatch):
    monkeypatch.setattr(engine, "MAX_COST", 20)
    assert read_values({"F1": "=SUM(C2:C8)", "F2": "=SUM(C2:D80)"}) == [83, "unknown"]


def test_whole_columns_cost_only_their_content():
    found = cells(read(build_xlsx({"F1:F40": '=SUMPRODUCT((B:B="North")*1,C:C)+{row}'})))
    assert [found[f"F{row}"]["value"] for row in range(1, 41)] == list(range(12, 52))


def test_a_stored_volatile_result_is_not_read():
    assert read_values({"F1": "=TODAY()", "F2": "=F1-1"}, {"F1": 46_000, "F2": 45_999}) == ["unknown", "unknown"]


def test_a_rule_on_the_date_is_compared_as_written():
    def read_look(rule):
        return cells(read(build_xlsx(rules=[("C2:C8", rule)])))["C2"]["look"]

    look = read_look(FormulaRule(formula=["C2<TODAY()"], fill=RED))
    assert look == {"unknown": True, "rule": {"condition": "=RC<TODAY()", "fill": "#ff0000"}}
    assert read_look(CellIsRule(operator="lessThan", formula=["TODAY()"], fill=RED)) == look


def test_a_conditional_black_font_replaces_the_cells_own_colour():
    def make_red(sheet):
        sheet["C2"].font = sheet["C5"].font = Font(color="FF0000")

    rule = CellIsRule(operator="greaterThan", formula=["15"], font=Font(color="000000"))
    found = cells(read(build_xlsx(rules=[("C2:C8", rule)], edit=make_red)))
    assert (found["C2"]["look"], found["C5"].get("look")) == ({"colour": "#ff0000"}, None)
