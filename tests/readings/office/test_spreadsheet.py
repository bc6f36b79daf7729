import pytest

from pytest_rea.readings.office.spreadsheet.formulas.syntax import Formula, from_open_formula
from pytest_rea.views.limits import Unreadable
from tests.readings import files
from tests.readings.files import DATA, flat, xlsx


def read(data, name="file"):
    return files.read(data, name, reading="spreadsheet/3")


def cells(reading, sheet=0):
    return {
        f"{key}{row['row']}": cell for row in reading["sheets"][sheet]["rows"] for key, cell in row["cells"].items()
    }


def values(reading):
    return {address: cell.get("value") for address, cell in cells(reading).items()}


def ods(rows):
    return flat("spreadsheet", f'<table:table table:name="S">{rows}</table:table>')


def repeated(rows, columns, text=""):
    return (
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}"><text:p>{text}</text:p></table:table-cell>'
        "</table:table-row>"
    )


@pytest.mark.parametrize("name", ["tools.xlsx", "tools.ods", "tools.gnumeric"])
def test_every_format_reads_the_same_workbook(name):
    book = read(DATA / "first" / name)
    found = cells(book)
    assert [found[f"{column}2"]["value"] for column in "ABCEG"] == ["Jigsaw", 3, 15.5, "2026-03-02", "09:30:00"]
    assert found["F2"]["value"] is True
    assert (found["A3"]["value"], found["A4"]["value"]) == ("Drill  18V", "Säge\nalt")
    assert (found["D3"]["formula"], found["D3"]["relative"]) == ("=B3*C3", "=RC[-2]*RC[-1]")
    assert found["D6"]["formula"] == "=SUM(D2:D4)+IF(F2,1,0)"
    assert found["E6"]["value"] == "2026-01-02T03:04:05"
    assert [found[address]["format"]["number"] for address in ("C2", "B6")] == ["#,##0.00", "0%"]
    heading = {"bold": True, "colour": "#ff0000", "size": 12, "fill": "#dde8cb", "alignment": "center"}
    assert found["A1"]["format"].items() >= heading.items()
    assert found["A1"]["format"]["border"] == "bottom"
    assert found["A8"]["merged"] == {"rows": 2, "columns": 3}
    assert found["A2"]["comment"] == "Blade is blunt"
    assert [row["label"] for row in book["sheets"][0]["rows"] if row.get("hidden")] == ["Drill  18V"]
    assert book["sheets"][1]["hidden"]
    assert cells(book, 1)["A1"]["formula"] == "='Tool List'!$D$6&\"a;b\""
    assert book["names"]["Prices"] == "'Tool List'!$C$2:$C$4"


def test_panes_filter_columns_chart_and_validation():
    sheet = read(DATA / "first/tools.xlsx")["sheets"][0]
    assert (sheet["frozen"], sheet["filter"]) == ({"rows": 1, "columns": 1}, {"range": "A1:G4"})
    assert sheet["columns"] == {"A": {"width": 24}}
    chart = sheet["objects"][0]
    assert (chart["chart"], chart["title"]) == ("column", "Units")
    assert chart["series"] == [{"name": "'Tool List'!B1", "values": "'Tool List'!B2:B4"}]
    assert sheet["validations"] == [{"range": "B2:B4", "when": "list", "choices": ["1", "2", "3"], "no_blanks": True}]


def test_shared_inline_and_rich_strings():
    strings = (
        "<si><t>a_x000D_\nb</t><rPh><t>guide</t></rPh></si><si><r><t>x </t></r><r><rPr><b/></rPr><t>y</t></r></si>"
    )
    row = '<row><c t="s"><v>0</v></c><c t="inlineStr"><is><t>a\nb</t></is></c><c r="E1" t="s"><v>1</v></c><c/></row>'
    assert cells(read(xlsx(row, strings))) == {
        "A1": {"value": "a\nb"},
        "B1": {"value": "a\nb"},
        "E1": {"value": "x y", "phrases": [{"text": "y", "bold": True}]},
    }


def test_a_shared_formula_moves_with_its_cell():
    rows = (
        '<row r="2"><c r="B2"><f t="shared" ref="B2:C3" si="0">A2*$A$1+A$1+0.3</f><v>0.30000000000000004</v></c></row>'
        '<row r="3"><c r="C3"><f t="shared" si="0"/></c></row>'
    )
    relative = "=RC[-1]*R1C1+R1C[-1]+0.3"
    assert cells(read(xlsx(rows))) == {
        "B2": {"value": 0.3, "formula": "=A2*$A$1+A$1+0.3", "relative": relative, "inputs": "A[0]", "live": True},
        "C3": {"value": 0.3, "formula": "=B3*$A$1+B$1+0.3", "relative": relative, "inputs": "A1:B1 B[0]", "live": True},
    }


@pytest.mark.parametrize(
    ("typed", "formula", "relative"),
    [
        ("log10( a1 ) * 1.50", "=LOG10(A1)*1.5", "=LOG10(R[-1]C[-1])*1.5"),
        ('"A1 ""b2"""&\'Q1\'!A1', '="A1 ""b2"""&Q1!A1', '="A1 ""b2"""&Q1!R[-1]C[-1]'),
        ("SUM(A:$C,2:3)", "=SUM(A:$C,2:3)", "=SUM(C[-1]:C3,R:R[1])"),
        ("_xlfn.CONCAT(Tools[Col A1],TRUE())", "=CONCAT(TOOLS[Col A1],TRUE)", "=CONCAT(TOOLS[Col A1],TRUE)"),
        ("B2:C2 B2", "=B2:C2 B2", "=RC:RC[1] RC"),
    ],
)
def test_formula_spelling(typed, formula, relative):
    assert Formula(typed, 2, 2).at(2, 2) == {"formula": formula, "relative": relative}


def test_open_formulas_become_plain():
    assert (
        from_open_formula("of:=IF([$'A.b'.$A$1:.B2];\"[.A1];\";{1;2|3;4})") == "IF('A.b'!$A$1:B2,\"[.A1];\",{1,2;3,4})"
    )


def test_repeats_are_expanded_only_where_there_is_content():
    reading = read(ods(repeated(1_000_000, 16_384) + repeated(2, 2, "x") + repeated(10**12, 10**12)))
    assert list(values(reading)) == ["A1000001", "B1000001", "A1000002", "B1000002"]


def test_too_many_repeated_cells_are_refused():
    with pytest.raises(Unreadable, match="more than 2,000,000 cells"):
        read(ods(repeated(1_000_000, 1000, "x")))


@pytest.mark.parametrize(
    "text",
    [
        'Item,Price\n"Tea, green",2.50\n\n007,-3\n',
        "\ufeffItem;Price\r\nTea, green;2,5\r\n;\r\n007;-3",
        'Item\tPrice\nTea, green\t2.5\n\n"007"\t-3\n',
        "sep=|\nItem|Price\nTea, green|2.5\n\n007|-3\n",
    ],
)
def test_delimited_text_as_spreadsheets_save_it(text):
    expected = {"A1": "Item", "B1": "Price", "A2": "Tea, green", "B2": 2.5, "A4": "007", "B4": -3}
    assert values(read(text, "list.CSV")) == expected
