"""The layout and the fonts of a new chart are free only while it can be read."""

import subprocess

import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.chart.layout import Layout, ManualLayout
from openpyxl.chart.text import RichText
from openpyxl.drawing.text import CharacterProperties, Paragraph, ParagraphProperties

from pytest_rea import inspect
from tests.migrations.support import WORKBOOK, build_workbook


def build_chart(plot_fraction=None, font_size=10):
    def add_chart(sheet):
        chart = BarChart()
        chart.add_data(Reference(sheet, 3, 1, 3, 3), titles_from_data=True)
        if plot_fraction:
            chart.layout = Layout(ManualLayout(xMode="edge", yMode="edge", x=0, y=0, w=plot_fraction, h=plot_fraction))
        style = ParagraphProperties(defRPr=CharacterProperties(sz=font_size * 100))
        chart.legend.txPr = RichText(p=[Paragraph(pPr=style)])
        sheet.add_chart(chart, "F20")

    return build_workbook(edit=add_chart)


def test_a_tiny_plot_area_or_font_fails(drafted):
    task = drafted("Add another bar chart of Count.", build_workbook(), build_chart(), WORKBOOK)
    task.separates(right=[build_chart(0.6), build_chart(font_size=7)], wrong=[build_chart(0.01), build_chart(None, 1)])


@pytest.mark.desktop
def test_opendocument_charts_show_the_same(tmp_path, require_programs):
    require_programs("soffice")
    files = {"plain": build_chart(0.6), "tiny_plot": build_chart(0.02), "tiny_text": build_chart(font_size=1)}
    for name, data in files.items():
        (tmp_path / f"{name}.xlsx").write_bytes(data)
    command = ["soffice", f"-env:UserInstallation={tmp_path.as_uri()}/profile", "--headless", "--convert-to", "ods"]
    subprocess.run([*command, *(f"{name}.xlsx" for name in files)], cwd=tmp_path, check=True, capture_output=True)
    for name in files:
        chart = inspect(tmp_path / f"{name}.ods", "/sheets/0/objects/1", reading="spreadsheet")
        assert chart.keys() & {"tiny_plot", "tiny_text"} == {name} - {"plain"}
