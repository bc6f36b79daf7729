"""`spreadsheet/3` on workbooks that real programs wrote."""

import re
import zipfile
from contextlib import suppress

import pytest

from pytest_rea.readings.normalization import Budget
from pytest_rea.readings.office.spreadsheet.grid import Grid
from pytest_rea.readings.office.spreadsheet.overlaps import with_overlap
from pytest_rea.views.limits import Unreadable
from tests.readings.files import DATA, content, differences, read_as, zipped
from tests.readings.office.test_spreadsheet import cells

WORKBOOKS = DATA / "workbooks"
PIVOT = DATA.parent / "recordings/work/calc-pivot/end/Documents/bookshop-sales.xlsx"
EVERY_FORMAT = pytest.mark.parametrize("name", ["orders.xlsx", "orders-resaved.xlsx", "orders.ods", "orders.gnumeric"])
INVISIBLE = re.compile(
    r"docProps/|\[Content_Types|.*\.rels$|.*pivotCacheRecords|Thumbnails/|ObjectReplacements/|META-INF/"
)


def read(path):
    return read_as("spreadsheet/3", path.name, content(path))


def entries_of(path):
    archive = zipfile.ZipFile(path)
    return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def edited(path, part, old, new):
    entries = entries_of(path)
    assert old.encode() in entries[part]
    entries[part] = entries[part].replace(old.encode(), new.encode(), 1)
    return read_as("spreadsheet/3", path.name, zipped(entries))


@EVERY_FORMAT
def test_results_texts_and_looks(name):
    found = cells(read(WORKBOOKS / name))
    assert (found["F5"]["value"], found["F5"]["inputs"]) == (8400, "C[0]:D[0]")
    assert (found["F8"]["value"], found["F8"]["inputs"]) == (9141.336, "F2:F6 Rates!B2")
    assert (found["D5"]["text"], found["E2"]["text"], found["E2"]["value"]) == ("1,200.00", "02.03.2026", "2026-03-02")
    assert [found[f"C{row}"].get("look", {}).get("fill") == "#ff9999" for row in range(2, 7)] == [0, 1, 0, 0, 1]
    assert ["bold" in found[f"A{row}"].get("look", {}) for row in range(2, 7)] == [1, 0, 1, 0, 1]
    assert (
        found["F8"]["format"].items() >= {"border": "top", "border_style": "medium", "border_colour": "#ff0000"}.items()
    )


@EVERY_FORMAT
def test_rules(name):
    sheet = read(WORKBOOKS / name)["sheets"][0]
    assert sheet["conditional_formats"][:2] == [
        {"range": "A2:A6", "when": "formula", "values": ['$B2="Sion"'], "format": {"bold": True, "colour": "#0000ff"}},
        {"range": "C2:C6", "when": "lessThan", "values": ["5"], "format": {"fill": "#ff9999"}},
    ]
    assert sheet["validations"] == [
        {"range": "B2:B6", "when": "list", "choices": ["Sion", "Bern"], "refuses": True},
        {
            "range": "C2:C6",
            "when": "between",
            "values": ["1", "99"],
            "kind": "whole",
            "warns": True,
            "error": "Too many",
        },
    ]


@EVERY_FORMAT
def test_chart_printing_and_empty_cells(name):
    sheet = read(WORKBOOKS / name)["sheets"][0]
    [chart] = sheet["objects"]
    assert (chart["chart"], chart["title"], chart["categories"]) == ("column", "Quantities", "Orders!A2:A6")
    assert [(series["name"], series["values"]) for series in chart["series"]] == [("Orders!C1", "Orders!C2:C6")]
    assert chart["axes"]["y"]["title"] == "Pieces"
    printing = {"area": "A1:F8", "repeats": "1:1", "landscape": True, "paper": "a3", "scale": 80, "breaks": ["7"]}
    assert sheet["print"].items() >= printing.items()
    assert sheet["print"]["texts"] == {"header": {"left": "Orders"}, "footer": {"center": "Page &P of &N"}}
    assert {"range": "H:H", "format": {"fill": "#dddddd"}} in sheet["empty_cells"]
    assert {"range": "B10:C11", "format": {"fill": "#ffff00"}} in sheet["empty_cells"]
    assert sheet["empty_rows"] == {"13:13": {"height": 30}}


@pytest.mark.parametrize("name", ["orders.xlsx", "orders-resaved.xlsx", "orders.ods"])
def test_filters_tables_and_colour_scales(name):
    book = read(WORKBOOKS / name)
    assert book["sheets"][0]["filter"] == {"range": "A1:F6", "shows": {"B": ["Sion"]}}
    assert [(table["name"], table["range"]) for table in book["sheets"][1]["tables"]] == [("Taxes", "A1:B3")]
    assert (cells(book, 1)["D1"]["value"], cells(book, 1)["D1"]["inputs"]) == (0.1, "B2:B3")
    assert [cells(book)[address]["look"]["fill"] for address in ("F3", "F5")] == ["#ffffff", "#00ff00"]


def test_calculated_cells_read_as_the_application_stores_them():
    written, resaved = (read(WORKBOOKS / name) for name in ("orders.xlsx", "orders-resaved.xlsx"))
    assert [sheet["rows"] for sheet in written["sheets"]] == [sheet["rows"] for sheet in resaved["sheets"]]


def test_a_pivot_table_reads_alike_in_both_formats():
    excel, opened = (
        next(s for s in read(path)["sheets"] if s["name"] == "Pivot") for path in (PIVOT, WORKBOOKS / "pivot.ods")
    )
    [table] = excel["pivot_tables"]
    assert opened["pivot_tables"] == [table]
    output, totals = table.pop("output"), table.pop("totals")
    assert output[1][:2] == ["Shop", "Art"]
    assert table.pop("results") == [row[1:] for row in output[2:]]
    assert "Total Result" in totals
    assert not any("Total Result" in row for row in output)
    assert table == {
        "source": "Sales!A1:E201",
        "rows": ["Shop"],
        "columns": ["Genre"],
        "values": [{"field": "Revenue", "function": "sum"}],
        "place": "A1",
    }
    assert excel["rows"] == []


@pytest.mark.parametrize(
    ("part", "old", "new", "shown"),
    [
        ("xl/charts/chart1.xml", "$A$2:$A$6", "$B$2:$B$6", "/sheets/0/objects/0/categories"),
        ("xl/drawings/drawing1.xml", "<col>9<", "<col>12<", "/sheets/0/objects/0/place/from"),
        ("xl/tables/table1.xml", "Medium9", "Light1", "/sheets/1/tables/0/style"),
        (
            "xl/styles.xml",
            'bgColor rgb="00FF9999"',
            'bgColor rgb="0099FF99"',
            "/sheets/0/conditional_formats/1/format/fill",
        ),
        ("xl/worksheets/sheet1.xml", 'showErrorMessage="1"', 'showErrorMessage="0"', "/sheets/0/validations/0/refuses"),
        ("xl/worksheets/sheet1.xml", '<filter val="Sion"', '<filter val="Bern"', "/sheets/0/filter/shows/B/0"),
    ],
)
def test_one_edit_is_one_difference(part, old, new, shown):
    path = WORKBOOKS / "orders.xlsx"
    found = differences(read(path), edited(path, part, old, new))
    assert [pointer for pointer in found if "/look/" not in pointer] == [shown]


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [('subtotal="sum"', 'subtotal="max"', "values/0/function"), ('<item x="1"', '<item h="1" x="1"', "hidden_items")],
)
def test_damage_to_a_pivot_table_shows(old, new, shown):
    [pointer] = differences(read(PIVOT), edited(PIVOT, "xl/pivotTables/pivotTable1.xml", old, new))
    assert pointer.endswith(f"/pivot_tables/0/{shown}")


@pytest.mark.parametrize(
    "path", [WORKBOOKS / "orders-resaved.xlsx", PIVOT, WORKBOOKS / "orders.ods"], ids=lambda p: p.name
)
def test_each_part_is_read_or_declared_invisible(path):
    entries, whole, unseen = entries_of(path), read(path), set()
    for name in (name for name in entries if not INVISIBLE.match(name)):
        with suppress(Unreadable):
            if read_as("spreadsheet/3", path.name, zipped(entries | {name: b"<emptied/>"})) == whole:
                unseen.add(name)
    # The boxes of comments, settings and properties that hold only defaults, and what repeats a chart's content.
    idle = {"xl/drawings/vmlDrawing1.vml", "manifest.rdf", "meta.xml", "settings.xml"}
    assert unseen <= idle | {"Object 1/meta.xml", "Object 1/styles.xml"}


def test_a_part_that_is_not_understood_is_a_digest():
    entries = entries_of(WORKBOOKS / "orders.xlsx")
    macros = '<Relationship Id="m" Type="http://x/vbaProject" Target="vbaProject.bin"/></Relationships>'
    listing = "xl/_rels/workbook.xml.rels"
    entries[listing] = entries[listing].replace(b"</Relationships>", macros.encode())
    one, other = (read_as("spreadsheet/3", "a", zipped(entries | {"xl/vbaProject.bin": code})) for code in "ab")
    assert differences(one, other) == ["/unread/vbaProject/0"]


@pytest.mark.parametrize(
    ("place", "is_over"),
    [
        ({"from": "B2", "to": "H20"}, True),
        ({"from": "D2", "to": "H20"}, False),
        ({"from": "A1", "to": "C3"}, False),
        ({"from": "A1", "width": 300, "height": 200}, True),
        ({"from": "A4", "width": 300, "height": 200}, False),
        # Column A is 200 points wide.
        ({"x": 300, "width": 300, "height": 200}, True),
        ({"x": 340, "width": 300, "height": 200}, False),
        ({"x": 300, "y": 60, "width": 300, "height": 200}, False),
    ],
)
def test_an_object_says_whether_it_hides_a_cell(place, is_over):
    grid = Grid("Sheet1", Budget())
    grid.put(3, 3, {"value": 7})
    grid.columns["A"] = {"width": 200}
    assert with_overlap({"place": place}, grid).get("over_cells", False) == is_over
