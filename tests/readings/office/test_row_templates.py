"""Reading rows through a template gives the same reading as reading them one at a time."""

from random import Random

import pytest

from pytest_rea.readings.office.spreadsheet.xlsx import row_templates, workbook
from pytest_rea.views.limits import Unreadable
from tests.readings.files import xlsx

STRINGS = f"<si><t>plain</t></si><si><t></t></si><si><t>{'long ' * 30}</t></si><si><r><t>a</t></r><r><t>b</t></r></si>"
# The forms of a cell after its address, each with the texts that may replace its field.
CELL_FORMS = {
    "><v>{}</v></c>": ["1", "2.50", "0", ""],
    ' t="s"><v>{}</v></c>': ["0", "1", "2", "3"],
    ' t="b"><v>{}</v></c>': ["0", "1"],
    ' t="inlineStr"><is><t>{}</t></is></c>': ["R&amp;D", "2025-01-01", "", "a_x000A_b"],
    "><f>{}</f><v>3</v></c>": ["1+2", "IF(1&lt;2,3)", "TRUE()", ""],
    ' t="str"><f>"a"&amp;"b"</f><v>{}</v></c>': ["ab"],
    ' s="0"/>': [""],
}
ROW_ATTRIBUTES = ["", "", "", ' ht="30" customHeight="1"', ' hidden="1"', ' s="0" customFormat="1"']


def build_rows(random):
    forms = dict(zip("ABCDEFG", random.sample(list(CELL_FORMS), len(CELL_FORMS)), strict=True))
    rows = []
    for row in range(1, 40):
        cells = ""
        for letters, usual_form in forms.items():
            form = usual_form if random.random() < 0.97 else random.choice(list(CELL_FORMS))
            if random.random() < 0.95:
                cells += f'<c r="{letters}{row}"' + form.format(random.choice(CELL_FORMS[form]))
        start = f'<row r="{row}"{random.choice(ROW_ATTRIBUTES)}'
        rows.append(f"{start}>{cells}</row>" if random.random() < 0.95 else f"{start}/>")
    return "".join(rows)


def enable_templates(monkeypatch):
    monkeypatch.setattr(row_templates, "CHUNK_LENGTH", 4000)
    monkeypatch.setattr(row_templates, "MIN_CHUNK_LENGTH", 0)


@pytest.mark.parametrize("seed", range(8))
def test_templates_do_not_change_the_reading(monkeypatch, seed):
    rows = build_rows(Random(seed))
    data = xlsx(rows, STRINGS)
    expected = workbook.read(data)
    enable_templates(monkeypatch)
    assert any(row_templates.split_chunk(chunk).row_numbers for chunk in row_templates.iter_chunks(rows))
    assert repr(workbook.read(data)) == repr(expected)


def build_number_row(row):
    return f'<row r="{row}"><c r="A{row}"><v>{row}</v></c></row>'


def test_a_row_in_a_comment_is_not_read(monkeypatch):
    enable_templates(monkeypatch)
    rows = f"<!--{build_number_row(1)}-->" + "".join(map(build_number_row, range(2, 9)))
    [sheet] = workbook.read(xlsx(rows))["sheets"]
    assert [row["row"] for row in sheet["rows"]] == list(range(2, 9))


def test_each_use_of_a_long_text_counts_towards_the_limit(monkeypatch):
    enable_templates(monkeypatch)
    monkeypatch.setattr("pytest_rea.readings.normalization.MAX_CHARACTERS", 1000)
    rows = "".join(f'<row r="{row}"><c r="A{row}" t="s"><v>2</v></c></row>' for row in range(1, 9))
    with pytest.raises(Unreadable, match="expands to more than 1,000 characters"):
        workbook.read(xlsx(rows, STRINGS))
