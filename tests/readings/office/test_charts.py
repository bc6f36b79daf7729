import zipfile

import pytest
from lxml import etree

from pytest_rea.readings.markup import attributes
from pytest_rea.readings.office.charts import odf, ooxml
from pytest_rea.readings.office.charts.ranges import from_excel, from_open_document
from pytest_rea.views.limits import Unreadable
from tests.readings.files import DATA, read


def part(name, entry):
    return etree.fromstring(zipfile.ZipFile(DATA / "first" / name).read(entry))


def paint(fill):
    """A theme whose accents are greys."""
    value = attributes(fill, "*").get("val")
    return value and "#" + (value[-1] * 6 if value.startswith("accent") else value)


def chart(plots, after=""):
    return ooxml.read_chart(etree.fromstring(f"<s><chart><plotArea>{plots}</plotArea>{after}</chart></s>"), paint)


def filled(rgb):
    return f'<spPr><solidFill><srgbClr val="{rgb}"/></solidFill></spPr>'


@pytest.mark.parametrize("in_workbook", [True, False])
def test_both_formats_read_the_same_chart(in_workbook):
    excel = ooxml.read_chart(part("tools.xlsx", "xl/charts/chart1.xml"), paint, in_workbook=True)
    opened = odf.read_chart(part("tools.ods", "Object 1/content.xml"), in_workbook)
    assert (opened["chart"], opened["title"]) == (excel["chart"], excel["title"]) == ("column", "Units")
    assert excel["series"][0]["values"] == "'Tool List'!B2:B4"
    if in_workbook:
        assert opened["series"][0]["values"] == "'Tool List'!B2:B4"
    else:
        assert opened["series"][0]["values"][0] == 3


def test_a_chart_of_two_kinds_with_its_own_data():
    points = '<numLit><pt idx="0"><v>1.5</v></pt><pt idx="2"><v>3</v></pt></numLit>'
    actual = chart(
        f'<barChart><barDir val="bar"/><grouping val="percentStacked"/><ser><tx><v>Jars</v></tx><val>{points}</val>'
        '<dLbls><showVal val="1"/></dLbls></ser><axId val="1"/><axId val="2"/></barChart>'
        '<lineChart><ser><trendline><trendlineType val="exp"/><dispEq val="0"/><dispRSqr val="0"/></trendline>'
        '</ser><axId val="1"/><axId val="3"/>'
        '</lineChart><valAx><axId val="2"/><scaling><min val="0"/></scaling><majorGridlines/></valAx>'
        '<valAx><axId val="3"/><title><tx><rich><p><r><t>Kilos</t></r></p></rich></tx></title></valAx>',
        '<legend><legendPos val="b"/></legend>',
    )
    assert actual == {
        "chart": "bar+line",
        "stacked": "percent",
        "legend": "bottom",
        "series": [
            {"name": "Jars", "values": [1.5, None, 3], "kind": "bar", "labels": "value"},
            {"kind": "line", "secondary_axis": True, "trend": "exponential"},
        ],
        "axes": {"y": {"minimum": 0, "gridlines": True}, "y2": {"title": "Kilos"}},
    }


@pytest.mark.parametrize(("rgb", "expected"), [("111111", {}), ("004586", {}), ("ff0000", {"colour": "#ff0000"})])
def test_only_a_chosen_colour_is_read(rgb, expected):
    assert chart(f"<areaChart><ser>{filled(rgb)}</ser></areaChart>")["series"] == [expected]


def test_an_empty_title_shows_the_only_series():
    assert chart("<pieChart><ser><tx><v>Jars</v></tx></ser></pieChart>", "<title/>")["title"] == "Jars"


def test_ranges_have_one_spelling():
    wanted = "Sales!B2:B4,'Old, sold'!B9"
    assert from_excel("('Sales'!$B$2:$B$4,'Old, sold'!$B$9)") == wanted
    assert from_open_document("Sales.B2:Sales.B4 $'Old, sold'.$B$9:.$B$9") == wanted


def test_another_object_is_no_chart():
    assert odf.read_chart(etree.fromstring("<math/>")) is None


SERIES_DETAILS = {
    "column-default": {"labels": "value"},
    "column-outside": {"labels": "value"},
    "column-center": {"labels": "value", "label_position": "center"},
    "column-base": {"labels": "value", "label_position": "inside-base"},
    "stacked-default": {"labels": "value"},
    "line-default": {"labels": "value"},
    "line-above": {"labels": "value", "label_position": "above"},
    "pie-default": {"labels": "value"},
    "pie-inside": {"labels": "value", "label_position": "inside-end"},
    "area-default": {"labels": "value"},
    "doughnut-default": {"labels": "value"},
    "linear": {"trend": "linear"},
    "bare": {"trend": "linear", "trend_lines": [{"kind": "linear", "shows_equation": True, "shows_r_squared": True}]},
    "cubic": {
        "trend": "polynomial",
        "trend_lines": [
            {"kind": "polynomial", "degree": 3, "forward": 2, "shows_equation": True, "shows_r_squared": True}
        ],
    },
    "average": {"trend": "moving-average", "trend_lines": [{"kind": "moving-average", "period": 3}]},
    "one-label": {"point_labels": {"4": "value"}},
    "no-fill": {"invisible": True},
    "no-line": {"invisible": True},
}


@pytest.mark.parametrize("file_name", ["charts.xlsx", "charts-resaved.xlsx", "charts.ods"])
def test_labels_trend_lines_and_invisible_series(file_name):
    keys = {key for details in SERIES_DETAILS.values() for key in details}
    charts = read(DATA / "workbooks" / file_name)["sheets"][0]["objects"]
    actual = {
        each["title"]: {key: each["series"][0][key] for key in keys & each["series"][0].keys()} for each in charts
    }
    assert actual == SERIES_DETAILS


def test_an_axis_without_labels():
    axis = '<catAx><axId val="1"/><tickLblPos val="none"/></catAx>'
    assert chart(f'<barChart><axId val="1"/></barChart>{axis}')["axes"] == {"x": {"no_labels": True}}


def test_too_many_points_are_refused():
    with pytest.raises(Unreadable, match="more than 1,048,576 points"):
        chart('<barChart><ser><val><numLit><pt idx="2000000"><v>1</v></pt></numLit></val></ser></barChart>')
