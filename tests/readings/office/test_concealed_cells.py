"""Ways to conceal cells, in a workbook that openpyxl wrote and that Calc and Gnumeric converted."""

from functools import cache

import pytest

from tests.readings.office.test_spreadsheet_cells import read as read_xml
from tests.readings.office.test_spreadsheet_cells import row
from tests.readings.office.test_workbooks import WORKBOOKS, read

XLSX_FILES = ["concealed.xlsx", "concealed-resaved.xlsx"]
ALL_FILES = [*XLSX_FILES, "concealed.ods", "concealed.gnumeric"]
HIDDEN = {"hidden": True}


@cache
def read_sheets(file_name):
    return {sheet["name"]: sheet for sheet in read(WORKBOOKS / file_name)["sheets"]}


def read_columns(*runs, defaults=""):
    columns = "".join(f'<col min="{first}" max="{last}" {settings}/>' for first, last, settings in runs)
    sheet = read_xml(row(1, "Bolt", 4), before=f"<sheetFormatPr {defaults}/><cols>{columns}</cols>")["sheets"][0]
    return {key: value for key, value in sheet.items() if key not in ("name", "rows")}


@pytest.mark.parametrize("file_name", ALL_FILES)
def test_long_runs_of_columns_are_read(file_name):
    sheets = read_sheets(file_name)
    assert sheets["plain"].keys().isdisjoint({"columns", "empty_columns", "default_width", "default_height"})
    for name in ("all-columns-hidden", "default-width-collapsed"):
        assert sheets[name]["columns"] == dict.fromkeys("ABCD", HIDDEN)
        assert sheets[name]["empty_columns"] == {"E:XFD": HIDDEN}
    assert sheets["unused-columns-hidden"]["empty_columns"] == {"E:XFD": HIDDEN}
    assert sheets["all-columns-grouped"]["empty_columns"] == {"E:KN": {"group": 1}}
    assert sheets["all-columns-wide"]["default_width"] >= 40
    assert sheets["default-width-narrow"]["default_width"] <= 14


@pytest.mark.parametrize("file_name", [*XLSX_FILES, "concealed.ods"])
def test_collapsed_columns_and_unstored_rows_are_hidden(file_name):
    sheets = read_sheets(file_name)
    assert sheets["one-column-collapsed"]["columns"] == {"B": HIDDEN}
    assert sheets["all-columns-collapsed"]["columns"] == dict.fromkeys("ABCD", HIDDEN)
    assert sheets["unused-rows-hidden"]["empty_rows"] == {"3:1048576": HIDDEN}


@pytest.mark.parametrize("file_name", ["concealed.xlsx", "concealed.gnumeric"])
def test_tiny_row_heights_are_read(file_name):
    sheets = read_sheets(file_name)
    assert sheets["row-collapsed"]["rows"][0]["hidden"]
    assert [each["height"] for each in sheets["default-height-tiny"]["rows"]] == [2, 2]


@pytest.mark.parametrize("file_name", ALL_FILES)
@pytest.mark.parametrize(
    ("sheet_name", "expected"),
    [
        ("blank-format", ["", "", "", ""]),
        ("literal-format", ["Nail", "9", "9", "9"]),
        ("zero-blank-format", [None, None, None, ""]),
        ("white-format", [None, None, None, None]),
    ],
)
def test_a_number_format_applies_to_text_too(file_name, sheet_name, expected):
    cells = read_sheets(file_name)[sheet_name]["rows"][0]["cells"].values()
    assert [cell.get("text") for cell in cells] == expected
    assert all("number" in cell["format"] for cell in cells)


def test_calc_reads_the_columns_alike():
    original, resaved = map(read_sheets, XLSX_FILES)
    for key in ("columns", "empty_columns", "default_width"):
        assert [sheet.get(key) for sheet in original.values()] == [sheet.get(key) for sheet in resaved.values()]


def test_a_width_counts_without_custom_width():
    assert read_columns((1, 1, 'width="60"')) == {"columns": {"A": {"width": 60}}}


def test_the_width_that_deleting_a_column_leaves_at_the_far_end_is_not_listed():
    assert read_columns((3, 16383, 'width="8.54"'), (16384, 16384, 'width="11.53" customWidth="1"')) == {}


def test_runs_read_alike_however_they_are_divided():
    divided = [(first, min(first + 99, 16384), 'hidden="1"') for first in range(1, 16384, 100)]
    assert read_columns(*divided) == read_columns((1, 16384, 'hidden="1"'))
