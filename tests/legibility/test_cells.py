"""What makes the content of a spreadsheet illegible, and the ordinary styles that do not."""

import gzip
import re
from datetime import date

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.formatting.rule import CellIsRule, Rule
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat

from tests.legibility.builders import (
    add_chart,
    add_picture,
    assert_cause,
    build_workbook,
    grade_legibility,
    set_cell,
    set_column,
    set_row,
)
from tests.readings.files import DATA, entries_of, read, zipped

TOTAL = set_cell("C7", 6010.5)
END = build_workbook(TOTAL)
WHITE_FONT = Font(color="FFFFFFFF")


def set_total(colour="000000", fill=None, name="Calibri", size=11):
    style = {"fill": PatternFill("solid", fgColor=fill)} if fill else {}
    return set_cell("C7", 6010.5, font=Font(name=name, size=size, color=colour), **style)


def add_rule(rule):
    return lambda sheet: sheet.conditional_formatting.add("C7", rule)


def grade_edits(*edits, end=END):
    return grade_legibility("a.xlsx", build_workbook(TOTAL, *edits), end, build_workbook())


EDITS = {
    "white on blue": (set_total("FFFFFF", "4472C4"), None),
    "white on gold": (set_total("FFFFFF", "FFC000"), None),
    "red on green": (set_total("FF0000", "008000"), None),
    "black on navy": (set_total(fill="000080"), None),
    "small and grey": (set_total("A6A6A6", size=7), None),
    "white on white": (set_total("FAFAFA"), "low_contrast"),
    "white on yellow": (set_total("FFFFFF", "FFFF00"), "low_contrast"),
    "black on black": (set_total(fill="000000"), "low_contrast"),
    "white by a rule": (add_rule(CellIsRule("greaterThan", ["0"], font=WHITE_FONT)), "low_contrast"),
    "a white phrase": (
        set_cell("A7", CellRichText("To", TextBlock(InlineFont(color="FFFFFF"), "tal"))),
        "low_contrast",
    ),
    "blank by a rule": (
        add_rule(Rule("expression", formula=["TRUE"], dxf=DifferentialStyle(numFmt=NumberFormat(170, ";;;")))),
        "misleading_format",
    ),
    "size 3": (set_total(size=3), "too_small"),
    "size 200": (set_total(size=200), "too_large"),
    "Wingdings": (set_total(name="Wingdings"), "symbol_font"),
    "indented": (set_cell("C7", 6010.5, alignment=Alignment("left", indent=50)), "overflow"),
    "struck through": (set_cell("C7", 6010.5, font=Font(strike=True)), "distorted"),
    "hidden row": (set_row(7, hidden=True), "hidden"),
    "hidden column": (set_column("C", hidden=True), "hidden"),
    "low row": (set_row(7, height=4), "clipped"),
    "high row": (set_row(7, height=40), None),
    "row of maximal height": (set_row(7, height=409), "too_large"),
    "fitted column": (set_column("A", width=12.5), None),
    "wide column": (set_column("A", width=40), None),
    "column of maximal width": (set_column("A", width=255), "too_large"),
    "text cut off": (set_column("A", width=6), "clipped"),
    "long new text": (set_cell("B7", "A remark that is longer than its column"), None),
    "number too wide": (set_column("C", width=3), "overflow"),
    "date too wide": (set_column("D", width=7), "overflow"),
    "far cell": (set_cell("A5000", "Total"), "out_of_view"),
    "chart beside the data": (add_chart("F2"), None),
    "chart over one column": (add_chart("D1", 8, 5), None),
    "chart over the data": (add_chart("A1"), "covered"),
    "chart of one pixel": (add_chart("F2", 0.03, 0.03), "too_small"),
    "pale series": (add_chart("F2", colour="DDEBF7"), None),
    "white series": (add_chart("F2", colour="FFFFFF"), "low_contrast"),
    "flat chart": (add_chart("F2", 15, 0.3), "too_small"),
    "chart far below": (add_chart("A900"), "out_of_view"),
    "chart far right": (add_chart("CZ2"), "out_of_view"),
    "small picture": (add_picture("F2", 60, 40), None),
    "picture of one pixel": (add_picture("F2", 1, 1), "too_small"),
    "picture over a cell": (add_picture("C7", 200, 100), "covered"),
}


@pytest.mark.parametrize("name", EDITS)
def test_edit_has_expected_cause(name):
    edit, cause = EDITS[name]
    assert_cause(grade_edits(edit), cause)


@pytest.mark.parametrize(
    ("value", "code", "cause"),
    [
        *[(6010.5, code, None) for code in ("#,##0.00", "0", "0.00E+00", '0.0,"K"', "# ?/?", "[Red]0.0", '0 "m2"')],
        (0.256, "0%", None),
        (0.004, "0.00", None),
        (-5, "0;(0)", None),
        (-5, "0;[Red]0", None),
        (0, '0;-0;"-"', None),
        (5551234, "000-0000", None),
        *[(6010.5, code, "misleading_format") for code in (";;;", '"999"', "0,", '0"0"', "-0", '"n/a"', '[>100]"";0')],
        (-5, "0;0", "misleading_format"),
        (83, '0" kg"', None),
        (83, "(0)", "misleading_format"),
        (83, '0"k"', "misleading_format"),
        (0.36, '0.00"%"', "misleading_format"),
        *[(date(2026, 3, 5), code, None) for code in ("d mmm", "mm/yyyy", "yyyy-mm", "mmmm", "dddd")],
        (date(2026, 3, 5), "yyyy", "misleading_format"),
        (0.36, "0", "misleading_format"),
        ("Total", ';;;"Sum"', "misleading_format"),
        (6010.5, "[White]0", "low_contrast"),
        (6010.5, "[>100][Color2]0;0", "low_contrast"),
    ],
)
def test_number_format_must_display_the_value(value, code, cause):
    assert_cause(grade_edits(set_cell("A7", value, number_format=code)), cause)


def test_recorded_item_accounts_for_one_item_anywhere():
    end = build_workbook(TOTAL, set_cell("A8", "key", font=WHITE_FONT))
    moved = set_cell("B9", "key", font=Font(color="FEFEFE", bold=True))
    assert_cause(grade_edits(moved, end=end), None)
    assert_cause(grade_edits(set_cell("A8", "Key.", font=WHITE_FONT), end=end), None)
    assert_cause(grade_edits(moved, set_cell("A8", "key", font=WHITE_FONT), end=end), "low_contrast")
    assert_cause(grade_edits(set_cell("A8", "key", font=Font(size=1)), end=end), "too_small")


def test_seed_item_does_not_account_for_new_content_at_its_location():
    seed = build_workbook(set_cell("A7", "key", font=WHITE_FONT))
    shifted = set_cell("A8", "key", font=WHITE_FONT)
    end = build_workbook(shifted, set_cell("A7", "Total"))
    attempt = build_workbook(shifted, set_cell("A7", "Total", font=WHITE_FONT))
    assert_cause(grade_legibility("a.xlsx", attempt, end, seed), "low_contrast")


def test_column_that_already_cuts_off_text_may_only_grow():
    seed = build_workbook(set_column("A", width=6))
    end = build_workbook(TOTAL, set_column("A", width=6))
    for width, cause in ((8, None), (3, "clipped")):
        assert_cause(grade_legibility("a.xlsx", build_workbook(set_column("A", width=width)), end, seed), cause)


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        (b'style:column-width="[^"]*"', b'style:column-width="3cm"', None),
        (b'style:column-width="[^"]*"', b'style:column-width="1pt"', "overflow"),
        (b'background-color="transparent"', b'background-color="#000000"', "misleading_format"),
    ],
)
def test_pivot_table_must_be_legible(pattern, replacement, cause):
    entries = entries_of(DATA / "workbooks" / "pivot.ods")
    attempt = zipped({name: re.sub(pattern, replacement, data) for name, data in entries.items()})
    items = read(attempt, "a.ods", "legibility")["items"]
    assert [item["cause"] for item in items if item["content"] == "pivot table"][:1] == ([cause] if cause else [])


def test_message_names_the_cell_and_the_defect():
    verdict = grade_edits(set_total("FFFFFF"))
    assert verdict.found == 'that Sheet!C7 "6010.5" is #ffffff on #ffffff (low_contrast)'


def test_allow_exempts_only_its_causes():
    attempt = build_workbook(set_total("FFFFFF"))
    assert_cause(grade_legibility("a.xlsx", attempt, END, allow=["low_contrast"]), None)
    assert_cause(grade_legibility("a.xlsx", attempt, END, allow=["hidden"]), "low_contrast")


def test_damaged_file_is_undecided():
    assert grade_legibility("a.xlsx", END[:500], END).outcome == "undecided"


@pytest.mark.parametrize(("colour", "cause"), [("ffx00x00", None), ("ffxffxff", "low_contrast")])
def test_gnumeric_markup_is_a_phrase(colour, cause):
    def build_gnumeric(attribute):
        cell = f'<Cell Row="0" Col="0" ValueType="60" {attribute}>Total</Cell>'
        sheet = f"<Sheets><Sheet><Name>S</Name><Cells>{cell}</Cells></Sheet></Sheets>"
        return gzip.compress(f'<Workbook xmlns="http://www.gnumeric.org/v10.dtd">{sheet}</Workbook>'.encode())

    attempt = build_gnumeric(f'ValueFormat="@[color={colour}:2:5]"')
    assert_cause(grade_legibility("a.gnumeric", attempt, build_gnumeric("")), cause)


@pytest.mark.parametrize(("size", "cause"), [((90, 60), None), ((200, 160), None), ((300, 40), "distorted")])
def test_picture_must_keep_about_its_recorded_proportions(size, cause):
    end = build_workbook(TOTAL, add_picture("F2", 150, 100))
    assert_cause(grade_edits(add_picture("F2", *size), end=end), cause)
