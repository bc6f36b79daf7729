"""Drafts pass what only the saving program determines, and still fail the edits that look like it."""

import io
import zipfile

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.chart.label import DataLabelList
from openpyxl.styles import Border, Font, Side
from openpyxl.worksheet.table import Table, TableStyleInfo

from pytest_rea import audit_task
from pytest_rea.decisions.workbook_tolerances import compute_tolerance
from pytest_rea.readings.office.spreadsheet.pivots import chosen_caption
from tests.readings.files import entries_of, read, zipped
from tests.readings.office.test_workbooks import WORKBOOKS

PATH = "Documents/stock.xlsx"
ROWS = [["Item", "Count"], ["Bolt", 4], ["Nut", 12], ["Gear", 7]]
COUNT_PROMPT = "Set the Count of Bolt to 10."


def save(workbook):
    buffer = io.BytesIO()
    workbook.save(buffer)
    return {PATH: buffer.getvalue()}


def build_workbook(*edits):
    workbook = openpyxl.Workbook()
    for row in ROWS:
        workbook.active.append(row)
    for edit in edits:
        edit(workbook.active)
    return save(workbook)


def replace_xml(files, entry_name, old, new):
    with zipfile.ZipFile(io.BytesIO(files[PATH])) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    assert old.encode() in entries[entry_name]
    return {PATH: zipped(entries | {entry_name: entries[entry_name].replace(old.encode(), new.encode())})}


def load_fixture(file_name):
    return {PATH: (WORKBOOKS / file_name).read_bytes()}


def set_value(address, value):
    return lambda sheet: sheet.__setitem__(address, value)


def set_width(letters, width):
    return lambda sheet: setattr(sheet.column_dimensions[letters], "width", width)


def set_height(row, height):
    return lambda sheet: setattr(sheet.row_dimensions[row], "height", height)


def add_table(style):
    style_info = style and TableStyleInfo(name=style)
    return lambda sheet: sheet.add_table(Table(displayName="Stock", ref="A1:B4", tableStyleInfo=style_info))


def set_default_font(files, font):
    return replace_xml(files, "xl/styles.xml", "Calibri", font)


set_count = set_value("B2", 10)


def test_the_default_font_of_either_locale_passes(drafted, passes):
    case = drafted(COUNT_PROMPT, build_workbook(), set_default_font(build_workbook(set_count), "等线"))
    assert passes(case, build_workbook(set_count))
    assert not passes(case, set_default_font(build_workbook(set_count), "Wingdings"))
    assert not passes(case, set_default_font(build_workbook(), "等线"))
    assert audit_task(case).score == 1


@pytest.mark.parametrize(
    ("prompt", "edits"), [(f"{COUNT_PROMPT} Use Arial throughout.", [set_count]), ("Use the house typeface.", [])]
)
def test_a_requested_default_font_is_required(drafted, passes, prompt, edits):
    case = drafted(prompt, build_workbook(), set_default_font(build_workbook(*edits), "Arial"))
    assert not passes(case, build_workbook(*edits))


def test_the_font_that_calc_substitutes_for_an_unnamed_one_passes(drafted, passes):
    def set_header_font(name):
        return lambda sheet: setattr(sheet["A1"], "font", Font(name=name, bold=True))

    case = drafted(
        COUNT_PROMPT, build_workbook(set_header_font(None)), build_workbook(set_header_font(None), set_count)
    )
    assert passes(case, build_workbook(set_header_font("Cambria"), set_count))
    assert not passes(case, build_workbook(set_header_font("Wingdings"), set_count))


def test_a_width_that_the_prompt_does_not_state_may_differ_by_one(drafted, passes):
    case = drafted("Widen the first column to fit.", build_workbook(), build_workbook(set_width("A", 20.4)))
    assert passes(case, build_workbook(set_width("A", 20.6)))
    assert not passes(case, build_workbook(set_width("A", 17)))


@pytest.mark.parametrize("prompt", ["Set the width of column A to 21.", "Make column A 4 cm wide."])
def test_a_stated_width_is_exact(drafted, passes, prompt):
    case = drafted(prompt, build_workbook(set_width("A", 20)), build_workbook(set_width("A", 21), set_count))
    assert not passes(case, build_workbook(set_width("A", 22), set_count))
    assert not passes(case, build_workbook(set_width("A", 20), set_count))


def test_a_height_from_a_dialog_in_inches_passes(drafted, passes):
    case = drafted("Make row 1 1.5 cm tall.", build_workbook(), build_workbook(set_height(1, 42.52)))
    assert passes(case, build_workbook(set_height(1, 0.59 * 72)))
    assert not passes(case, build_workbook(set_height(1, 45)))


def test_sizes_that_the_recording_fitted_are_not_required(drafted, passes):
    case = drafted(COUNT_PROMPT, build_workbook(), build_workbook(set_count, set_width("B", 15), set_height(2, 16)))
    assert passes(case, build_workbook(set_count))
    assert not passes(case, build_workbook(set_count, set_height(2, 1)))
    assert audit_task(case).score == 1


@pytest.mark.parametrize(
    ("request_text", "edit"),
    [
        ("Make row 2 a bit taller.", set_height(2, 20)),
        ("Give row 2 more room.", set_height(2, 40)),
        ("Give the items more room.", set_width("A", 30)),
        ("Widen column B.", set_width("B", 30)),
    ],
)
def test_a_requested_size_is_required(drafted, passes, request_text, edit):
    case = drafted(f"{COUNT_PROMPT} {request_text}", build_workbook(), build_workbook(set_count, edit))
    assert not passes(case, build_workbook(set_count))


@pytest.mark.parametrize(
    ("recorded", "equivalent", "incorrect"),
    [(0.707106781186547, 0.707106781186548, 0.7071068), (123456789.123456, 123456789.123457, 123456789.12)],
)
def test_the_fifteenth_digit_may_differ(drafted, passes, recorded, equivalent, incorrect):
    case = drafted("Enter the ratio for Bolt.", build_workbook(), build_workbook(set_value("B2", recorded)))
    assert passes(case, build_workbook(set_value("B2", equivalent)))
    assert not passes(case, build_workbook(set_value("B2", incorrect)))


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [
        ([0], 1e-13),
        ([962.16, 4], 1e-10),
        ([1e12, 0.01], 1e-7),
        ([6.6e-34], 1e-39),
        ([5, 2.77555756156289e-17], 1e-12),
        ([500, 3.97e-19], 1e-24),
    ],
)
def test_a_tolerance_follows_the_magnitudes(numbers, expected):
    assert compute_tolerance(numbers) == expected


def test_a_table_may_lose_its_style_but_not_change_it(drafted, passes):
    styled = add_table("TableStyleMedium9")
    case = drafted(COUNT_PROMPT, build_workbook(styled), build_workbook(styled, set_count))
    assert passes(case, build_workbook(add_table(None), set_count))
    assert not passes(case, build_workbook(add_table("TableStyleDark1"), set_count))
    assert not passes(case, build_workbook(set_count))


def test_a_changed_table_style_is_required(drafted, passes):
    light, dark = add_table("TableStyleLight1"), add_table("TableStyleDark1")
    case = drafted(f"{COUNT_PROMPT} Darken the table.", build_workbook(light), build_workbook(dark, set_count))
    assert not passes(case, build_workbook(light, set_count))


def test_an_attempt_may_zoom(drafted, passes):
    case = drafted(COUNT_PROMPT, build_workbook(), build_workbook(set_count))
    assert passes(case, build_workbook(set_count, lambda sheet: setattr(sheet.sheet_view, "zoomScale", 150)))


def add_labelled_chart(position):
    def edit(sheet):
        chart = BarChart()
        chart.add_data(Reference(sheet, 2, 1, 2, 4), titles_from_data=True)
        chart.series[0].dLbls = DataLabelList(showVal=True, dLblPos=position)
        sheet.add_chart(chart, "E2")

    return edit


@pytest.mark.parametrize(
    ("request_text", "recorded", "is_open"),
    [("", None, True), (" at the outside end", "outEnd", False), (" at the inside base", "inBase", False)],
)
def test_a_requested_label_position_is_required(drafted, passes, request_text, recorded, is_open):
    prompt = f"Add a column chart of Count with data labels{request_text}."
    case = drafted(prompt, build_workbook(), build_workbook(add_labelled_chart(recorded)))
    assert passes(case, build_workbook(add_labelled_chart("ctr"))) == is_open


def hide_gridlines(sheet):
    sheet.sheet_view.showGridLines = False


def test_gridlines_that_a_conversion_shows_again_pass(drafted, passes):
    case = drafted(COUNT_PROMPT, build_workbook(hide_gridlines), build_workbook(hide_gridlines, set_count))
    assert passes(case, build_workbook(set_count))


def test_requested_gridlines_are_required(drafted, passes):
    case = drafted(f"{COUNT_PROMPT} Show the gridlines.", build_workbook(hide_gridlines), build_workbook(set_count))
    assert not passes(case, build_workbook(hide_gridlines, set_count))


def set_page(orientation, paper_size):
    def edit(sheet):
        sheet.page_setup.orientation, sheet.page_setup.paperSize = orientation, paper_size

    return edit


def test_either_default_paper_passes(drafted, passes):
    case = drafted("Print the sheet in landscape.", build_workbook(), build_workbook(set_page("landscape", None)))
    assert passes(case, build_workbook(set_page("landscape", 9)))
    assert not passes(case, build_workbook(set_page("landscape", 8)))
    assert not passes(case, build_workbook(set_page("portrait", 1)))


def test_a_requested_paper_is_required(drafted, passes):
    case = drafted("Print in landscape on Letter.", build_workbook(), build_workbook(set_page("landscape", 1)))
    assert passes(case, build_workbook(set_page("landscape", None)))
    assert not passes(case, build_workbook(set_page("landscape", 9)))


def add_sheet(index):
    return lambda sheet: sheet.parent.create_sheet("Notes", index).append(["Reorder"])


@pytest.mark.parametrize(("position", "is_open"), [("", True), (" as the first sheet", False)])
def test_a_new_sheet_may_stand_where_a_dialog_puts_it(drafted, passes, position, is_open):
    case = drafted(f'Add a sheet "Notes"{position}, saying "Reorder".', build_workbook(), build_workbook(add_sheet(0)))
    assert passes(case, build_workbook(add_sheet(1))) == is_open


def test_calcs_conversion_of_charts_passes_without_a_resave(drafted, passes):
    def set_stored_count(files):
        return replace_xml(files, "xl/worksheets/sheet1.xml", '"n"><v>12</v>', '"n"><v>10</v>')

    seed, resaved = load_fixture("orders.xlsx"), load_fixture("orders-resaved.xlsx")
    # The conversion lost the frozen panes, which is damage.
    seed = replace_xml(seed, "xl/worksheets/sheet1.xml", 'state="frozen"', 'state="split"')
    case = drafted("Set the Qty to 10.", seed, set_stored_count(seed))
    assert passes(case, set_stored_count(resaved))
    assert not passes(case, replace_xml(set_stored_count(resaved), "xl/charts/chart1.xml", "4f81bd", "ff00ff"))


@pytest.mark.parametrize("file_name", ["compact-pivot.xlsx", "compact-pivot-resaved.xlsx", "compact-pivot.ods"])
def test_pivot_results_do_not_depend_on_layout_or_language(file_name):
    [table] = read(WORKBOOKS / file_name)["sheets"][1]["pivot_tables"]
    assert table["results"] == [[2, 4], [7], [None, 12], [None, 30]]
    assert table["totals"][1:4] == [9, 46, 55]
    assert table["values"] == [{"field": "Count", "function": "sum"}]


@pytest.mark.parametrize("is_end_from_calc", [False, True])
def test_a_pivot_table_from_the_other_program_passes(drafted, passes, is_end_from_calc):
    workbook = openpyxl.load_workbook(WORKBOOKS / "compact-pivot.xlsx")
    del workbook["Pivot"]
    end, attempt = load_fixture("compact-pivot.xlsx"), load_fixture("compact-pivot-resaved.xlsx")
    if is_end_from_calc:
        end, attempt = attempt, end
    case = drafted('Add a pivot table on a sheet "Pivot", with grand totals.', save(workbook), end)
    assert passes(case, attempt)
    assert not passes(case, replace_xml(attempt, "xl/worksheets/sheet2.xml", "<v>7</v>", "<v>8</v>"))
    assert not passes(case, replace_xml(attempt, "xl/worksheets/sheet2.xml", "<v>55</v>", "<v>56</v>"))


@pytest.mark.parametrize(
    ("caption", "is_chosen"),
    [
        *[(caption, False) for caption in ("Sum of Sales", "Sum of Sales2", "Summe - Sales", "求和项:Sales", "Sales ")],
        *[(caption, True) for caption in ("Total Sales", "Number of Sales", "Revenue")],
    ],
)
def test_only_a_chosen_caption_is_read(caption, is_chosen):
    assert chosen_caption(caption, "Sales") == (caption if is_chosen else "")


def test_a_merged_range_has_the_borders_of_its_edges():
    def draw_edges(sheet):
        sheet["A1"].border = Border(top=Side("thin"))
        sheet["B1"].border = Border(right=Side("medium"))

    merge = '</sheetData><mergeCells><mergeCell ref="A1:B1"/></mergeCells>'
    files = replace_xml(build_workbook(draw_edges), "xl/worksheets/sheet1.xml", "</sheetData>", merge)
    cell = read(files[PATH], PATH)["sheets"][0]["rows"][0]["cells"]["A"]
    assert cell["format"] == {"border": "top right", "border_style": "thin medium"}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('visibility="visible"', 'visibility="hidden"', "hidden"),
        ('showSheetTabs="1"', 'showSheetTabs="0"', "no-tabs"),
        ("<workbookPr/", '<workbookPr showObjects="none"/', "no-objects"),
    ],
)
def test_what_a_window_conceals_is_read(old, new, expected):
    assert "view" not in read(build_workbook()[PATH], PATH)
    assert read(replace_xml(build_workbook(), "xl/workbook.xml", old, new)[PATH], PATH)["view"] == expected


def test_what_an_ods_window_conceals_is_read():
    entries = entries_of(WORKBOOKS / "orders.ods")
    for name in (b"ShowZeroValues", b"HasSheetTabs"):
        setting = name + b'" config:type="boolean">'
        entries["settings.xml"] = entries["settings.xml"].replace(setting + b"true", setting + b"false")
    workbook = read(zipped(entries), "orders.ods")
    assert (workbook["view"], workbook["sheets"][0]["view"]) == ("no-tabs", "no-zeros")
