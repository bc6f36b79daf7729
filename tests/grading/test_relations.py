"""Relations between boxes and between ranges, counts of words, joined scopes, and sheets that a selector finds."""

import io

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font

from pytest_rea.tasks.task import find_check_errors
from tests.grading.support import compared, judge

PHOTO = '<rect id="photo" x="100" y="100" width="300" height="200"/>'
PHOTO_VARIABLES = {"photo": "/shapes/[@id=photo]/box", "shapes": {"all": ["/shapes/*/box"]}}
TOTALS = [["Region", "Total"], ["North", 5]]


def judge_valid_check(content, kind, **fields):
    assert list(find_check_errors({"kind": kind, "file": "file", **fields})) == []
    return judge(content, kind, **fields)


def judge_svg_shape(markup, meets):
    drawing = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1000 600">{PHOTO}{markup}</svg>'
    fields = {"reading": "geometry", "let": PHOTO_VARIABLES, "scope": ["/shapes/[@id=new]"], "meets": meets}
    return judge_valid_check(drawing, "every", file="file.svg", **fields)


def format_rectangle(x, y, width, height):
    return f'<rect id="new" x="{x}" y="{y}" width="{width}" height="{height}"/>'


def build_workbook(rows_by_sheet, edit=None):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(workbook.worksheets[0])
    output = io.BytesIO()
    workbook.save(output)
    return output.getvalue()


@pytest.mark.parametrize(
    ("meets", "passing_box", "failing_box"),
    [
        ("[box below {photo}]", (100, 299, 50, 50), (100, 290, 50, 50)),
        ("[box above {photo}]", (100, 50, 50, 50), (100, 60, 50, 50)),
        ("[box left_of {photo}]", (50, 100, 50, 50), (60, 100, 50, 50)),
        ("[box right_of {photo}]", (400, 0, 50, 50), (390, 0, 50, 50)),
        ("[box inside {photo}]", (100, 100, 50, 50), (90, 100, 50, 50)),
        ("[box covers {photo}]", (90, 90, 320, 220), (110, 90, 320, 220)),
        ("[box centre_inside right_half]", (480, 0, 50, 50), (460, 0, 50, 50)),
        ("[box inside page]", (950, 550, 50, 50), (960, 550, 50, 50)),
        ("[box inside bottom_half]", (0, 300, 50, 50), (0, 290, 50, 50)),
        ("[box inside 50% 0% 100% 25%]", (500, 100, 50, 50), (500, 110, 50, 50)),
        ("[box outside {shapes}]", (399, 100, 50, 50), (390, 100, 50, 50)),
        ("[box overlaps {photo}]", (390, 100, 50, 50), (399, 100, 50, 50)),
        ("[box overlaps_x {photo}]", (390, 500, 50, 50), (400, 100, 50, 50)),
        ("[box overlaps_y {photo}]", (900, 290, 50, 50), (100, 300, 50, 50)),
        ("[box aligned_left {photo}]", (101, 400, 50, 50), (105, 400, 50, 50)),
        ("[box aligned_left {photo} within 6]", (105, 400, 50, 50), (107, 400, 50, 50)),
        ("[box aligned_centre_x page]", (475, 0, 50, 50), (500, 0, 50, 50)),
        ("[box near {photo} within 5%]", (100, 350, 50, 50), (100, 351, 50, 50)),
        ("[box proportional_to {photo}]", (0, 0, 151, 100), (0, 0, 160, 100)),
        ("[box proportional_to 1 within 10%]", (0, 0, 109, 100), (0, 0, 111, 100)),
        ("[>box/width near 200 within 5%]", (0, 0, 190, 50), (0, 0, 189, 50)),
    ],
)
def test_a_relation_separates_two_boxes(meets, passing_box, failing_box):
    assert judge_svg_shape(format_rectangle(*passing_box), meets).passed
    assert judge_svg_shape(format_rectangle(*failing_box), meets).outcome == "failed"


def test_a_failure_shows_both_boxes():
    assert judge_svg_shape(format_rectangle(100, 290, 50, 40), "[box below {photo}]").found == (
        "1 exception among 1: shape 2 (rect) has box (left 100, top 290, right 150, bottom 330; 50 by 40), "
        "and {photo} is (left 100, top 100, right 400, bottom 300; 300 by 200)"
    )


def test_a_shape_without_a_box_is_not_outside():
    assert "has no box" in judge_svg_shape('<use id="new" href="#photo"/>', "[box outside {shapes}]").found


@pytest.mark.parametrize(
    ("markup", "edges"),
    [
        ('<circle id="new" cx="50" cy="60" r="10" transform="scale(2)"/>', (80, 100, 120, 140)),
        (
            '<g id="new" transform="translate(5 5)"><line x2="9" y2="4"/><polygon points="3,3 7,20"/></g>',
            (5, 5, 14, 25),
        ),
        ('<path id="new" d="m 10,50 c 0,-40 40,-40 40,0 s 40,40 40,0"/>', (10, 20, 90, 80)),
        ('<path id="new" d="M 0 50 A 50 30 0 0 1 100 50 z"/>', (0, 20, 100, 50)),
        ('<path id="new" d="M 50 0 A 50 50 0 0 1 100 50"/>', (50, 0, 100, 50)),
        ('<path id="new" d="M 50 0 A 50 50 0 1 0 100 50"/>', (0, 0, 100, 100)),
    ],
)
def test_the_box_of_an_svg_shape_follows_its_outline(markup, edges):
    pairs = zip(("left", "top", "right", "bottom"), edges, strict=True)
    verdict = judge_svg_shape(markup, "".join(f"[>box/{edge} near {value} within 0.3]" for edge, value in pairs))
    assert verdict.passed, verdict.found


@pytest.mark.parametrize(
    ("ranges", "meets", "is_passed"),
    [
        ("B2:B50", "[. covers B2:B50]", True),
        ("B2:B49", "[. covers B2:B50]", False),
        ("B2:B20 B21:B50", "[. covers B2:B50]", True),
        ("B2:B20 B22:B50", "[. covers B2:B50]", False),
        ("B:B", "[. covers B2:B50][. inside A:B]", True),
        ("B2:C50", "[. inside B2:B]", False),
        ("'Q 1'!B2:B4,'Q 1'!B5", "[. covers 'Q 1'!B2:B5]", True),
        ("Costs!B2:B5", "[. covers Sales!B2:B5]", False),
        ("A21:D30", "[. below A1:F20]", True),
        ("A20:D30", "[. below A1:F20]", False),
        ("Total", "[. outside A1]", False),
    ],
)
def test_relations_between_ranges(ranges, meets, is_passed):
    assert judge_valid_check([ranges], "every", scope=["/*"], meets=meets).passed == is_passed


@pytest.mark.parametrize(("second_range", "is_passed"), [("B6:B9", True), ("B7:B9", False)])
def test_the_ranges_of_several_rules_cover_a_range_together(second_range, is_passed):
    def add_rules(sheet):
        sheet.conditional_formatting.add("B2:B5", CellIsRule("lessThan", ["3"], font=Font(bold=True)))
        sheet.conditional_formatting.add(second_range, CellIsRule("lessThan", ["3"], font=Font(italic=True)))

    fields = {"scope": ["/sheets/0/conditional_formats/*/range"], "join": True, "meets": "[. covers B2:B9]"}
    workbook = build_workbook({"Orders": TOTALS}, add_rules)
    assert judge_valid_check(workbook, "every", reading="spreadsheet/3", **fields).passed == is_passed


@pytest.mark.parametrize(("anchor", "is_passed"), [("A3", True), ("D40", True), ("A2", False), ("D1", False)])
def test_a_chart_is_below_the_data(anchor, is_passed):
    def add_chart(sheet):
        chart = BarChart()
        chart.add_data(Reference(sheet, min_col=2, min_row=1, max_row=2))
        sheet.add_chart(chart, anchor)

    fields = {"reading": "geometry", "scope": ["/sheets/0/objects/*"], "meets": "[cells below {>data}]"}
    verdict = judge_valid_check(build_workbook({"Orders": TOTALS}, add_chart), "every", **fields)
    assert verdict.passed == is_passed
    assert is_passed or 'and {>data} is "A1:B2"' in verdict.found


@pytest.mark.parametrize(
    ("meets", "is_passed"),
    [
        ("[words(text)=4]", True),
        ("[words(text)>4]", False),
        ("[words(>text)<5]", True),
        ("[words(title)=3]", True),
        ("[words(notes)<1]", True),
        ("[length(series)=2][length(title)<=3]", True),
        ("[text*~=DON'T  open]", True),
        ("[text*~=close]", False),
        ("[text!*~=OPEN]", False),
        ("[>series/0/values=B2:B4]", True),
        ("[>series/1/values=B2:B4]", False),
        ("[>series/-1/values=C2:C4]", True),
        ("[>series/2/values*=]", False),
        ("[>series/**=C2:C4]", True),
        ("[>series/**=C2]", False),
        ("[>series/***=C2]", True),
        ("[Days below zero>5]", True),
    ],
)
def test_counts_loose_substrings_and_indexes(meets, is_passed):
    member = {"text": "Don\u2019t open - the lid", "title": "年度报", "Days below zero": 6}
    member["series"] = [{"values": "B2:B4"}, {"values": "C2:C4"}]
    assert judge_valid_check([member], "every", scope=["/*"], meets=meets).passed == is_passed


def test_a_joined_scope_is_one_text():
    pages = {"pages": [{"text": "Pay by"}, {"text": "June"}]}
    fields = {"scope": ["/pages/*/text"], "join": True}
    assert judge_valid_check(pages, "every", meets="[.*=by June][words(.)=3]", **fields).passed
    assert not judge_valid_check(pages, "none", meets="[.*~=BY JUNE]", **fields).passed
    assert "has words(.) 3" in judge_valid_check(pages, "every", meets="[words(.)>3]", **fields).found


def test_a_selector_finds_a_sheet_of_any_name():
    orders = {"Orders": [["North", 2], ["North", 3]]}
    seed, end = build_workbook(orders), build_workbook(orders | {"Summary": TOTALS})
    right = build_workbook({"Sheet2": TOTALS} | orders)
    wrong = build_workbook(orders | {"Summary": [TOTALS[0], ["North", 6]]})
    reading = {"reading": "spreadsheet/3"}
    cell = {"pointer": "[name!=Orders][**=Total]!B2", "value": 5, **reading}
    assert judge_valid_check(right, "value_equals", **cell).passed
    assert not judge_valid_check(wrong, "value_equals", **cell).passed
    assert "no sheet that matches [name!=Orders]" in judge_valid_check(seed, "value_equals", **cell).found
    assert compared(right, seed, end=end, scope=["[**=Total]!A:B"], **reading).passed
    assert "B2" in compared(wrong, seed, end=end, scope=["[**=Total]!A:B"], **reading).found
    guard = {"except": ["/sheets/[**=Total]"], **reading}
    assert compared(right, seed, **guard).passed
    assert not compared(build_workbook(orders | {"A": TOTALS, "B": TOTALS}), seed, **guard).passed


@pytest.mark.parametrize(
    ("meets", "expected_error"),
    [
        ("[box below {photo}]", "uses {photo}, which let does not define"),
        ("[box inside slide]", "or one of page, left_half"),
        ("[range covers B9:B2]", "a range such as B2:B50"),
        ("[box proportional_to page]", "give a ratio"),
    ],
)
def test_an_invalid_operand_is_a_validation_error(meets, expected_error):
    (error,) = find_check_errors({"kind": "every", "file": "file", "scope": ["/*"], "meets": meets})
    assert expected_error in error
