"""Small documents for the tests, and the verdict of the `legible` guard on them."""

import datetime
from io import BytesIO

from openpyxl import Workbook
from openpyxl.chart import BarChart, Reference
from openpyxl.drawing.image import Image
from PIL import Image as Pixels

from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.readings.state import FileViews
from pytest_rea.views.files import MemoryFiles
from tests.readings.files import ODF

ITEMS = ["Hexagon bolt", "Nut", "Gear", "Cog", "Axle"]
DRAWING_NAMESPACES = (
    'xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0" '
    'xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0"'
)


def build_workbook(*edits):
    """Return an xlsx file with a table in A1:D6, after each of `edits` is called with its sheet."""
    workbook = Workbook()
    sheet = workbook.active
    sheet.append(["Item", "Region", "Count", "Date"])
    for index, item in enumerate(ITEMS):
        sheet.append([item, "North East", 1200 + index, datetime.date(2026, 3, index + 1)])
    for letters, width in {"A": 16, "B": 14, "D": 12}.items():
        sheet.column_dimensions[letters].width = width
    for edit in edits:
        edit(sheet)
    stream = BytesIO()
    workbook.save(stream)
    return stream.getvalue()


def set_cell(address, value, **style):
    def edit(sheet):
        sheet[address] = value
        for name, setting in style.items():
            setattr(sheet[address], name, setting)

    return edit


def set_column(letters, **settings):
    def edit(sheet):
        for name, setting in settings.items():
            setattr(sheet.column_dimensions[letters], name, setting)

    return edit


def set_row(number, **settings):
    def edit(sheet):
        for name, setting in settings.items():
            setattr(sheet.row_dimensions[number], name, setting)

    return edit


def add_chart(anchor, width_cm=15, height_cm=7.5, colour=None):
    def edit(sheet):
        chart = BarChart()
        chart.add_data(Reference(sheet, 3, 1, 3, 6), titles_from_data=True)
        chart.series[0].graphicalProperties.solidFill = colour
        chart.width, chart.height = width_cm, height_cm
        sheet.add_chart(chart, anchor)

    return edit


def add_picture(anchor, width_pixels, height_pixels):
    def edit(sheet):
        stream = BytesIO()
        Pixels.new("RGB", (30, 20), "orange").save(stream, "PNG")
        picture = Image(stream)
        picture.width, picture.height = width_pixels, height_pixels
        sheet.add_image(picture, anchor)

    return edit


def build_deck(*shapes):
    """Return a flat odp file with one slide of 720 by 540 pt. `shapes` are results of `build_shape`, back to front."""
    styles = body = ""
    for index, (text, box, fill, colour, size) in enumerate(shapes):
        filling = f'draw:fill="solid" draw:fill-color="{fill}"' if fill else 'draw:fill="none"'
        styles += (
            f'<style:style style:name="s{index}" style:family="graphic"><style:graphic-properties {filling}/>'
            f'<style:text-properties fo:color="{colour}" fo:font-size="{size}pt"/></style:style>'
        )
        geometry = " ".join(f'svg:{key}="{box[at]}pt"' for at, key in enumerate(("x", "y", "width", "height")))
        body += f'<draw:rect draw:style-name="s{index}" {geometry}><text:p>{text}</text:p></draw:rect>'
    return (
        f"<office:document {ODF} {DRAWING_NAMESPACES} "
        'office:mimetype="application/vnd.oasis.opendocument.presentation">'
        f'<office:automatic-styles>{styles}<style:page-layout style:name="p">'
        '<style:page-layout-properties fo:page-width="720pt" fo:page-height="540pt"/></style:page-layout>'
        '</office:automatic-styles><office:master-styles><style:master-page style:name="m" style:page-layout-name="p"/>'
        '</office:master-styles><office:body><office:presentation><draw:page draw:master-page-name="m">'
        f"{body}</draw:page></office:presentation></office:body></office:document>"
    ).encode()


def build_shape(text="", box=(100, 400, 300, 40), fill=None, colour="#000000", size=18):
    return text, box, fill, colour, size


def open_home(name, data):
    return FileViews(MemoryFiles({} if data is None else {name: data.encode() if isinstance(data, str) else data}))


def grade_legibility(name, attempt, end, seed=None, **fields):
    """Return the guard's verdict on the file `name` with the content `attempt`. Without `seed`, the file is new."""
    baseline = Baseline(open_home(name, seed), end=open_home(name, end))
    return evaluate(
        {"kind": "legible", "file": name, "reading": "legibility", **fields}, open_home(name, attempt), baseline
    )


def assert_cause(verdict, cause):
    """Assert that `verdict` is a decided failure that names `cause`, or a pass if `cause` is None."""
    assert verdict.outcome == ("failed" if cause else "passed"), verdict.description
    assert cause is None or f"({cause})" in verdict.found
