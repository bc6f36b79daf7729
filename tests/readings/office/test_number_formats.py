"""The text that number formats display, compared with what Calc stored in its ods conversion."""

import pytest

from pytest_rea.readings.office.spreadsheet.display import Formatter, format_text
from pytest_rea.readings.office.spreadsheet.number_formats import EPOCH_1900, EPOCH_1904, temporal_kind
from tests.readings.files import DATA
from tests.readings.office.test_spreadsheet import cells
from tests.readings.office.test_workbooks import WORKBOOKS, read

# Excel and Calc disagree on these codes, and the reading follows Excel.
DISPUTED_CODES = {"h a/p", "0%", "#.##", "[>=100]big;0.0"}
# They also disagree on negative times and on dates before March 1900. These columns hold 09:30 and a date in 2025.
UNDISPUTED_DATE_COLUMNS = ("B", "L")


def get_displayed_text(cell):
    return str(cell.get("text", cell["value"])).replace(" ", "")


def test_displayed_text_matches_calc():
    calc_cells = cells(read(WORKBOOKS / "formats.ods"))
    actual, expected = {}, {}
    for address, cell in cells(read(WORKBOOKS / "formats.xlsx")).items():
        code = cell["format"]["number"]
        is_disputed_date = (
            temporal_kind(code) and type(cell["value"]) is str and address[0] not in UNDISPUTED_DATE_COLUMNS
        )
        if code not in DISPUTED_CODES and not is_disputed_date:
            actual[address, code] = get_displayed_text(cell)
            expected[address, code] = get_displayed_text(calc_cells[address])
    assert len(actual) > 500
    assert actual == expected


def test_built_in_formats_read_as_calc_spells_them():
    original = cells(read(WORKBOOKS / "built-in-formats.xlsx"))
    assert original == cells(read(WORKBOOKS / "built-in-formats-resaved.xlsx"))
    assert (original["A57"]["value"], original["A44"]["text"]) == ("2025-12-09T09:30:00", "$ 46,000.40")


def test_seconds_carry_into_the_minutes():
    assert cells(read(DATA / "first/tools.xlsx"))["G2"]["text"] == "9:30:00"
    formatter = Formatter(EPOCH_1900)
    for minute in range(1440):
        serial = float(f"{minute / 1440:.15g}")
        assert formatter.text(serial, "h:mm:ss") == f"{minute // 60}:{minute % 60:02}:00"


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (1.005, "0%", "101%"),
        (5, '[>=100]"big";0.0', "5.0"),
        (5, '[>0]"999";0', "999"),
        (5, "[>0];0", ""),
        (0.2, "#", ""),
        (60, "d mmm yyyy", "29 Feb 1900"),
        (46000, "ggge m d", None),
        (5, "0" * 256, None),
    ],
)
def test_displayed_text(value, code, expected):
    assert Formatter(EPOCH_1900).text(value, code) == expected


def test_dates_follow_the_epoch():
    assert Formatter(EPOCH_1904).text(1.5, "yyyy-mm-dd hh:mm") == "1904-01-02 12:00"


@pytest.mark.parametrize(
    ("code", "expected"),
    [("0.00", {}), ("@", {}), ("0;0;0;_(@_)", {}), ('"a;b;c;d"0', {}), ('@" kg"', {"text": "Nut kg"})],
)
def test_only_a_text_section_changes_text(code, expected):
    assert format_text("Nut", code) == expected
