"""The `behaviour` reading tells right formulas and rules from those that only fit the present inputs."""

from datetime import date, time

import pytest
from openpyxl.formatting.rule import CellIsRule, FormulaRule, Rule
from openpyxl.styles import PatternFill
from openpyxl.styles.differential import DifferentialStyle

from pytest_rea.readings.reading import OpenFile
from pytest_rea.views.formats import Source
from pytest_rea.views.limits import WHOLE
from tests.readings.office.formulas.workbooks import ROWS, build_xlsx, store_results

RED, YELLOW = PatternFill("solid", bgColor="FF0000"), PatternFill("solid", bgColor="FFFF00")
BANDS = {"H2": 0, "I2": 1.5, "H3": 10, "I3": 2.5, "H4": 25, "I4": 4}
ZONES = {"H2": "East", "I2": 5, "H3": "North", "I3": 7, "H4": "South", "I4": 9, "H5": "West", "I5": 11}
SHIFTS = [
    ["Day", "In", "Out", "Pay"],
    [date(2026, 2, 10), time(9), time(17, 30), 80],
    [date(2026, 3, 5), time(22), time(6), 95],
    [date(2026, 3, 20), time(8, 15), time(12), 40],
    [date(2026, 4, 12), time(13), time(21, 45), 70],
]
# The range, the expected formula, the right and the wrong formulas, and any other cells.
FORMULA_CASES = {
    "sum": (
        "C9",
        "=SUM(C2:C8)",
        ["=C2+C3+C4+C5+C6+C7+C8", "=SUM($C$1:$C$8)", "=SUBTOTAL(9,C2:C8)", "=AVERAGE(C2:C8)*COUNT(C2:C8)"],
        ["=83+0*SUM(C2:C8)", "=C2+79", "=SUM(C2:C7)+9", "=MAX(83,SUM(C2:C8))", "=IF(C2>0,83)", "=83+C2-C2"],
    ),
    "sum of other cells too": ("C9", "=SUM(C2:C8)", ["=SUM(C2:C8)+0*D2"], ["=SUM(C2:C8)+D2-2.5"]),
    "maximum of other cells too": ("F2", "=MAX(C2:C8)", ["=MAX(INDEX(C2:D8,0,1))"], ["=MAX(C2:D8)"]),
    "constant in a cell": ("E2:E8", "=D{row}*20%", ["=D{row}*$H$1"], [], {"H1": 0.2}),
    "capped sum": ("C9", "=SUM(C2:C8)", ["=MAX(0,SUM(C2:C8))"], ["=MIN(SUM(C2:C8),200)"]),
    "count of cells": ("C9", "=COUNTA(A2:A8)", ["=COUNT(C2:C8)", "=ROWS(A2:A8)"], ["=C4"]),
    "second threshold": ("E2:E8", "=IF(C{row}<10,1,2)", [], ["=IF(AND(C{row}<10,C{row}>2),1,2)"]),
    "maximum": ("F2", "=MAX(C2:C8)", ["=LARGE(C:C,1)"], ["=C5", "=MAX(C2:C7)", "=MAX(C3:C8)"]),
    "product": (
        "E2:E8",
        "=C{row}*D{row}",
        ["=PRODUCT($C{row}:$D{row})", "=ROUND(D{row}*C{row},2)", '=IF(C{row}>0,C{row}*D{row},"")'],
        ["=IF(ROW()=6,60,C{row}*D{row})", "=INDEX({4;12;7;30;3;18;9},ROW()-1)*D{row}"],
    ),
    "rate": ("E2:E8", "=D{row}*$H$1", ["=H$1*D{row}"], ["=D{row}*0.2"], {"H1": 0.2}),
    "conditional sum": (
        "G2",
        "=SUMIF(B:B,F2,C:C)",
        ['=SUMPRODUCT((B2:B8="North")*C2:C8)', "=SUMIFS(C2:C8,B2:B8,F2)"],
        ["=C2+C4", "=SUMIF(B2:B6,F2,C2:C6)"],
        {"F2": "North"},
    ),
    "count over a threshold": (
        "F2",
        '=COUNTIF(C2:C8,">15")',
        ['=COUNTIF(C:C,">=16")', "=SUMPRODUCT(--(C2:C8>15))"],
        ['=COUNTIF(C2:C8,">=15")', '=COUNTIF(C2:C8,">16")', '=COUNTIF(C2:C7,">15")'],
    ),
    "threshold": (
        "E2:E8",
        '=IF(C{row}>15,"Many","")',
        ['=IF(C{row}<=15,"","Many")', '=LOOKUP(C{row},{0,16},{"","Many"})'],
        ['=IF(C{row}>12,"Many","")', '=IF(C{row}>=15,"Many","")', '=IF(C{row}>16,"Many","")'],
    ),
    "threshold of a calculated value": (
        "F2:F8",
        '=IF(E{row}>=50,"High","Low")',
        ['=IF(D{row}*C{row}<50,"Low","High")'],
        ['=IF(E{row}>50,"High","Low")', '=IF(E{row}>=52,"High","Low")'],
        {"E2:E8": "=C{row}*D{row}"},
    ),
    "cap": ("E2:E8", "=MIN(C{row}*2,100)", ["=IF(C{row}>50,100,2*C{row})"], ["=C{row}*2", "=MIN(C{row}*2,90)"]),
    "bands": (
        "E2:E8",
        "=VLOOKUP(C{row},$H$2:$I$4,2)",
        ["=INDEX($I$2:$I$4,MATCH(C{row},$H$2:$H$4,1))", "=IF(C{row}>=$H$4,$I$4,IF(C{row}>=$H$3,$I$3,$I$2))"],
        ["=IF(C{row}>$H$4,$I$4,IF(C{row}>$H$3,$I$3,$I$2))", "=LOOKUP(C{row},{0,10,25},{1.5,2.5,4})"],
        BANDS,
    ),
    "lookup": (
        "E2:E8",
        '=IFERROR(VLOOKUP(B{row},$H$2:$I$5,2,0),"")',
        ["=INDEX($I$2:$I$5,MATCH(B{row},$H$2:$H$5,0))", "=SUMIF(H:H,B{row},I:I)", "=VLOOKUP(B{row},$H$2:$I$5,2)"],
        ["=INDEX($I$2:$I$5,INDEX({2;3;2;1;4;3;1},ROW()-1))"],
        ZONES,
    ),
    "name of the maximum": ("F2", "=INDEX(A2:A8,MATCH(MAX(C2:C8),C2:C8,0))", ["=XLOOKUP(MAX(C:C),C:C,A:A)"], ["=A5"]),
    "text": ("E2", '=A2&" "&B2', ['=CONCATENATE(A2," ",B2)'], ['=A2&" North"', '="Bolt North"&LEFT(A2&B2,0)']),
    "running total": ("E2:E8", "=SUM(C$2:C{row})", ["=SUM($C$1:$C{row})"], ["=SUM(C$2:C{row})-C$2+4"]),
}
DATE_CASES = {
    "month": (
        "F2",
        '=SUMIFS(D2:D5,A2:A5,">="&DATE(2026,3,1),A2:A5,"<"&DATE(2026,4,1))',
        ["=SUMPRODUCT((MONTH(A2:A5)=3)*D2:D5)", '=SUMIFS(D:D,A:A,">"&DATE(2026,2,28),A:A,"<="&DATE(2026,3,31))'],
        ["=D3+D4", '=SUMIFS(D2:D5,A2:A5,">="&DATE(2026,3,1),A2:A5,"<"&DATE(2026,3,31))'],
    ),
    "hours": (
        "E2:E5",
        "=MOD(C{row}-B{row},1)*24",
        ["=IF(C{row}<B{row},C{row}+1-B{row},C{row}-B{row})*24"],
        ["=(C{row}+(ROW()=3)-B{row})*24"],
    ),
}


def read_differences(data, **options):
    file = OpenFile(Source("book.xlsx", data, WHOLE))
    return file.read_content("behaviour", options)["differences"]


@pytest.mark.parametrize("name", [*FORMULA_CASES, *DATE_CASES])
def test_right_formulas_agree_and_wrong_ones_differ(name):
    address, formula, right, wrong, *other_cells = (FORMULA_CASES | DATE_CASES)[name]
    expected = [{"range": f"Sheet!{address}", "formula": formula.replace("{row}", "2")}]
    differing = []
    for attempt in right + wrong:
        data = build_xlsx(dict(*other_cells) | {address: attempt}, rows=SHIFTS if name in DATE_CASES else ROWS)
        if differences := read_differences(data, formulas=expected):
            assert attempt in wrong, f"{attempt}: {differences}"
            assert "own inputs" not in str(differences), f"{attempt} is wrong for the present inputs too"
            differing.append(attempt)
    assert differing == wrong


def test_a_difference_names_the_inputs_and_both_results():
    differences = read_differences(build_xlsx({"C9": "=C2+79"}), formulas=[{"range": "C9", "formula": "=SUM(C2:C8)"}])
    assert differences == {"Sheet!C9": "with C8 = 8, it is 83, but 82 by the expected formula =SUM(C2:C8)"}


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("=AGGREGATE(9,6,C2:C8)", None),
        ("=AGGREGATE(9,6,C2:C7)", "its formula does not read C8, and the expected formula does"),
        ("=83+0*AGGREGATE(9,6,C2:C8)", "its formula has the constant 83, and the expected formula does not"),
    ],
)
def test_an_untrusted_formula_is_judged_by_its_references_and_constants(formula, message):
    data = store_results(build_xlsx({"C9": formula}), {"C9": 83})
    assert read_differences(data, formulas=[{"range": "C9", "formula": "=SUM(C2:C8)"}]).get("Sheet!C9") == message


def test_a_labelled_row_may_be_elsewhere():
    expected = [{"range": "C9", "formula": "=SUM(C2:C8)", "label": "Total"}]
    assert not read_differences(build_xlsx({"A10": "Total", "C10": "=SUM(C2:C9)"}), formulas=expected)
    assert list(read_differences(build_xlsx({"A10": "Total", "C10": "=C2+79"}), formulas=expected)) == ["Sheet!C10"]


def build_rule(condition, fill=RED):
    return FormulaRule(formula=[condition], fill=fill)


def over(threshold, operator="greaterThan", fill=RED):
    return CellIsRule(operator=operator, formula=[str(threshold)], fill=fill)


OVER_15 = {"range": "Sheet!C2:C8", "when": "greaterThan", "values": ["15"], "format": {"fill": "#ff0000"}}
TOP_2 = Rule(type="top10", rank=2, dxf=DifferentialStyle(fill=RED))


@pytest.mark.parametrize(
    ("rules", "is_right"),
    [
        ([("C2:C8", build_rule("$C2>15"))], True),
        ([("C2:C500", over(16, "greaterThanOrEqual", PatternFill("solid", bgColor="E02020")))], True),
        ([("C1:C1048576", build_rule("AND(ISNUMBER(C1),C1>15)"))], True),
        ([("C2:C4", over(15)), ("C5:C8", build_rule("NOT(C5<=15)"))], True),
        ([("C2:C8", over(14))], False),
        ([("C2:C8", over(16))], False),
        ([("C2:C8", over(15, "greaterThanOrEqual"))], False),
        ([("C2:C8", build_rule("AND(C2>15,C2<=30)"))], False),
        ([("C2:C8", build_rule("OR(ROW()=5,ROW()=7)"))], False),
        ([("C2:C8", TOP_2)], False),
        ([("C2:C7", over(15))], False),
        ([("C2:C8", over(15)), ("D2:D8", over(25))], False),
        ([], False),
    ],
)
def test_a_rule_must_have_the_expected_threshold_and_rows(rules, is_right):
    assert (read_differences(build_xlsx(rules=rules), rules=[OVER_15]) == {}) == is_right


def test_an_optional_rule_may_be_absent_but_not_wrong():
    expected = [OVER_15 | {"optional": True}]
    assert read_differences(build_xlsx(), rules=expected) == {}
    assert read_differences(build_xlsx(rules=[("C2:C8", over(12))]), rules=expected) == {
        "Sheet!C2": "with C2 = 15, the rules give fill #ff0000, but the expected ones no format",
        **{f"Sheet!C{row}": "it has the rules of Sheet!C2, which differ" for row in range(3, 9)},
    }


def test_rules_in_order_of_priority_equal_rules_that_exclude_each_other():
    expected = [OVER_15, OVER_15 | {"values": ["8"], "format": {"fill": "#ffff00"}}]
    for upper_bound, is_right in ((15, True), (13, False)):
        rules = [("C2:C8", build_rule(f"AND(C2>8,C2<={upper_bound})", YELLOW)), ("C2:C8", over(15))]
        assert (read_differences(build_xlsx(rules=rules), rules=expected) == {}) == is_right
