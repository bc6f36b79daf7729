"""Formulas, formats and delimited text in `spreadsheet/3`."""

import random
from itertools import product

import pytest

from pytest_rea.readings.office.spreadsheet.areas import Area, union
from pytest_rea.readings.office.spreadsheet.display import Formatter
from pytest_rea.readings.office.spreadsheet.number_formats import EPOCH_1900
from pytest_rea.views.limits import Unreadable
from tests.readings.files import RELATIONS, read_as, relations, zipped
from tests.readings.office.test_spreadsheet import cells

# Styles 1 to 5: a date, a fill, bold, two decimals and a fraction.
STYLES = (
    "<styleSheet><fonts><font/><font><b/></font></fonts><fills><fill/>"
    '<fill><patternFill patternType="solid"><fgColor rgb="FFFF00"/></patternFill></fill></fills>'
    '<cellXfs><xf/><xf numFmtId="15"/><xf fillId="1"/><xf fontId="1"/><xf numFmtId="2"/><xf numFmtId="12"/></cellXfs>'
    '<dxfs><dxf><font><i/></font></dxf><dxf><font><color rgb="FF0000"/></font></dxf></dxfs></styleSheet>'
)


def row(number, *values):
    """A cell is a number, text, a formula without a result, or its own XML after the address."""

    def cell(value):
        if not isinstance(value, str):
            return f"><v>{value}</v></c>"
        if value.startswith((" ", ">")):
            return value
        return f"><f>{value[1:]}</f><v/></c>" if value[0] == "=" else f' t="inlineStr"><is><t>{value}</t></is></c>'

    listed = "".join(f'<c r="{chr(65 + at)}{number}"{cell(value)}' for at, value in enumerate(values) if value != "")
    return f'<row r="{number}">{listed}</row>'


def read(*rows, before="", after="", settings=""):
    entries = {
        "xl/workbook.xml": f'<workbook xmlns:r="{RELATIONS}"><sheets><sheet name="S" r:id="worksheet"/></sheets>'
        f"{settings}</workbook>",
        "xl/_rels/workbook.xml.rels": relations(worksheet="s.xml", styles="styles.xml"),
        "xl/s.xml": f"<worksheet>{before}<sheetData>{''.join(rows)}</sheetData>{after}</worksheet>",
        "xl/styles.xml": STYLES,
    }
    return read_as("spreadsheet/3", "a.xlsx", zipped(entries))


def stored(formula, result=1):
    return f"><f>{formula}</f><v>{result}</v></c>"


COSTS = row(1, "Item", "Cost"), row(2, "Seeds", 6), row(3, "Pots", 15), row(4, "Soil", 25)


@pytest.mark.parametrize(
    ("formula", "inputs"),
    [
        *[
            (formula, "B2:B[-1]")
            for formula in ("SUM(B2:B4)", "B2+B3+B4", "SUM($B$1:$B$4)", "SUM(S!B2:B3,B4)", "SUM(Costs)")
        ],
        ("SUM(B2:B3)", "B2:B3"),
        ("COUNTA(A:A)+COUNTA(A2:A900)", "A2:A[-1]"),
        ("E5*F5-E5*F5*G5", "E[0]:G[0]"),
        ("PRODUCT($E5,$F5,1-$G5)", "E[0]:G[0]"),
        ("46", "none"),
        ('"B2"', "none"),
    ],
)
def test_inputs_do_not_depend_on_spelling(formula, inputs):
    names = '<definedNames><definedName name="Costs">S!$B$2:$B$4</definedName></definedNames>'
    assert cells(read(*COSTS, row(5, "", stored(formula)), settings=names))["B5"]["inputs"] == inputs


@pytest.mark.parametrize("formula", ["A{0}*$E$9", "SUM(A$2:A{0})", "A{0}/SUM($A$2:$A$30)", "A{0}+A{1}", "SUM(A:A)"])
def test_a_filled_column_reads_as_its_cells_do_alone(formula):
    def inputs(filled):
        # An unknown function keeps the stored result, so nothing is calculated.
        rows = [row(n, n, stored(f"NOSUCH({formula.format(n, n - 1)})") if n in filled else 1) for n in range(2, 31)]
        found = cells(read(*rows))
        return [found[f"B{n}"]["inputs"] for n in filled]

    together = inputs(range(2, 31))
    assert together == [inputs([n])[0] for n in range(2, 31)]
    assert len(set(together[12:24])) == 1


def test_missing_results_are_calculated():
    date = ' s="1"><f>A6+1</f></c>'
    found = cells(
        read(*COSTS, row(5, "=B5*2", "=SUM(B2:B4)", "=NOSUCH(B2)", "=1/0"), row(6, ' s="1"><v>46121</v></c>', date))
    )
    assert [found[f"{column}5"]["value"] for column in "ABCD"] == [92, 46, "=NOSUCH(R[-3]C[-1])", "#DIV/0!"]
    assert (found["B6"]["value"], found["B6"]["text"]) == ("2026-04-10", "10-Apr-26")


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("=ROUND(S!$B3*B2/4,0)", 23),
        ('=IF(B2>1,A2&amp;"!",0)', "Seeds!"),
        ("=OFFSET(A2,0,1)", 6),
        ('=INDIRECT("B4")', 25),
    ],
)
def test_a_calculation_has_every_cell_that_it_reads(formula, value):
    assert cells(read(*COSTS, row(5, formula)))["A5"]["value"] == value


@pytest.mark.parametrize(("settings", "value"), [("", 0), ('<calcPr fullCalcOnLoad="1"/>', "=NOSUCH(1)")])
def test_a_zero_is_no_result_where_the_writer_asks_for_calculation(settings, value):
    assert cells(read(*COSTS, row(5, stored("NOSUCH(1)", 0)), settings=settings))["A5"]["value"] == value


def test_an_array_formula_fills_its_range():
    found = cells(read(*COSTS, row(5, '><f t="array" ref="A5:A7">B2:B4*2</f></c>')))
    assert (found["A5"]["array"], found["A7"]) == ({"rows": 3}, {"part_of": "array", "value": 50})


def test_dates_before_march_1900():
    found = cells(read(row(1, *(f' s="1"><v>{serial}</v></c>' for serial in (1, 59, 60, 61)))))
    assert [cell["value"] for cell in found.values()] == ["1900-01-01", "1900-02-28", "1900-02-29", "1900-03-01"]


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("[$-409]0.00", "9.00"),
        ("[$£-809]#,##0.00", "£9.00"),
        ("0.0 [$EUR]", "9.0 EUR"),
        ("£0", "£9"),
        ("0 ?/? x", "9 as 0 ?/? x"),
    ],
)
def test_displayed_text_under_a_locale_or_an_unknown_code(code, text):
    assert Formatter(EPOCH_1900).number(9, code) == {"value": 9, "text": text}


def test_displayed_text_and_text_that_looks_like_a_date():
    found = cells(
        read(row(1, ' s="4"><v>2.675</v></c>', ' s="5"><v>-1.5</v></c>', ' s="1"><v>20</v></c>', "2026-04-09"))
    )
    assert [found[address]["text"] for address in ("A1", "B1", "C1")] == ["2.68", "-1 1/2", "20-Jan-00"]
    assert found["D1"] == {"value": "2026-04-09", "is_text": True}


@pytest.mark.parametrize(
    ("rule", "marked"),
    [
        ('type="cellIs" operator="between"><formula>10</formula><formula>$A$4</formula>', [2, 3, 4]),
        ('type="expression"><formula>MOD(ROW(),2)=0</formula>', [2, 4]),
        ('type="beginsWith" text="1"><formula>LEFT(A1,1)="1"</formula>', [2, 3]),
        ('type="duplicateValues">', [2, 3]),
        ('type="top10" rank="1" bottom="1">', [1]),
        ('type="aboveAverage">', [4]),
    ],
)
def test_which_cells_a_rule_marks(rule, marked):
    after = f'<conditionalFormatting sqref="A1:A99"><cfRule dxfId="0" {rule}</cfRule></conditionalFormatting>'
    found = cells(read(*(row(n, value) for n, value in enumerate([6, 15, 15, 40], 1)), after=after))
    assert [n for n in range(1, 5) if found[f"A{n}"].get("look") == {"italic": True}] == marked


def test_what_is_said_of_one_cell_is_not_said_of_its_like():
    after = (
        '<mergeCells><mergeCell ref="A1:B1"/></mergeCells><hyperlinks><hyperlink ref="A2" location="A1"/></hyperlinks>'
        '<conditionalFormatting sqref="A3"><cfRule type="top10" rank="1" dxfId="0"/></conditionalFormatting>'
    )
    found = cells(read(*(row(n, 7) for n in range(1, 5)), after=after))
    assert [set(found[f"A{n}"]) - {"value"} for n in range(1, 5)] == [{"merged"}, {"link"}, {"look"}, set()]


@pytest.mark.parametrize(("stops", "look"), [(0, {"italic": True, "colour": "#ff0000"}), (1, {"italic": True})])
def test_rules_apply_in_order_of_priority(stops, look):
    rules = "".join(
        f'<cfRule type="expression" dxfId="{n}" priority="{n}" stopIfTrue="{stops}"><formula>A1=1</formula></cfRule>'
        for n in (1, 0)
    )
    after = f'<conditionalFormatting sqref="A1">{rules}</conditionalFormatting>'
    assert cells(read(row(1, 1), after=after))["A1"]["look"] == look


def test_typing_into_formatted_empty_cells_leaves_their_range():
    def empty_cells(middle):
        return read(row(1, ' s="2"/>'), row(2, middle), row(3, ' s="2"/>'))["sheets"][0]["empty_cells"]

    assert (
        empty_cells(' s="2"/>')
        == empty_cells(' s="2"><v>1</v></c>')
        == [{"range": "A1:A3", "format": {"fill": "#ffff00"}}]
    )


def test_a_columns_format_counts_unless_it_only_continues_that_of_its_cells():
    before = '<cols><col min="1" max="2" style="3"/></cols>'
    sheet = read(row(1, ' s="3"><v>1</v></c>'), row(2, ' s="3"><v>1</v></c>'), before=before)["sheets"][0]
    assert sheet["empty_cells"] == [{"range": "B:B", "format": {"bold": True}}]


@pytest.mark.parametrize("odd", ["<!-- a comment -->", "\n  ", '<row><c t="b"/></row>'])
def test_plain_and_irregular_rows_read_alike(odd):
    rows = (*COSTS, row(5, "a &amp;lt; b&#10;", stored('IF(B2&gt;1,"{x}",2)'), ' s="2"/>', ' t="b"><v>1</v></c>'))
    assert cells(read(*rows))["A5"]["value"] == "a &lt; b\n"
    assert read(*rows, odd) == read(*rows)


@pytest.mark.parametrize("broken", ["a &nosuch; b", "a\x01", "<b>"])
def test_rows_that_are_not_well_formed_are_refused(broken):
    with pytest.raises(Unreadable, match="not well-formed"):
        read(row(1, broken))


def test_a_union_holds_the_same_cells_in_one_form():
    def covered(areas):
        return [cell for area in areas for cell in product(area.rows, area.columns)]

    chance = random.Random(3)
    for _ in range(200):
        corners = [(chance.randint(1, 6), chance.randint(1, 6)) for _ in range(chance.randint(1, 5))]
        areas = [Area(top, left, top + chance.randrange(3), left + chance.randrange(3)) for top, left in corners]
        assert sorted(covered(union(areas))) == sorted(set(covered(areas)))
        assert union(areas) == union(Area(*cell, *cell) for cell in covered(areas))


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_delimited_text_says_how_it_is_written(delimiter):
    book = read_as("spreadsheet/3", "a.csv", "Säge,3.10\nSum,=B1*2\n".replace(",", delimiter).encode())
    assert book["delimiter"] == delimiter
    assert (cells(book)["A1"], cells(book)["B1"]) == ({"value": "Säge"}, {"value": 3.1, "spelling": "3.10"})
    assert cells(book)["B2"]["value"] == 6.2
