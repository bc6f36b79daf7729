"""Text edits that are only counted must leave a description as it is when every change is built."""

import sys

import pytest

from pytest_rea.describe import bulk_edits
from pytest_rea.describe.description import Description
from pytest_rea.describe.rendering import description_lines
from pytest_rea.tasks.case import open_case
from pytest_rea.views.xml_lists import MIN_MEMBERS
from tests.describe.drafting import write_capture

EDITED_ROW_COUNT = bulk_edits.LISTED_ELEMENT_COUNT + 10
# The content of the last row, before and after the edit.
LAST_ROWS = {
    "text": ("<v>a</v>", "<v>b</v>"),
    "timestamp": ("<v>a</v><w>a</w>", "<v>2026-01-02T03:04:05Z</v><w>b</w>"),
    "view state": ("<zoom>1</zoom>", "<zoom>2</zoom>"),
    "label": ('<v name="CursorPosition">1</v>', '<v name="CursorPosition">2</v>'),
    "unnamed siblings": ("<v>a</v><v>b</v>", "<v>c</v><v>d</v>"),
    "shared identifier": ('<v id="1" k="a">a</v><v id="1" k="b">b</v>', '<v id="1" k="a">c</v><v id="1" k="b">d</v>'),
    "long text": ("<v>a</v>", f"<v>{'b' * 2001}</v>"),
    "attribute": ('<c r="A" s="1">a</c><c r="B">b</c>', '<c r="A" s="2">c</c><c r="B">d</c>'),
    "removed text": ("<v>a</v><w>a</w>", "<v/><w>b</w>"),
    "layout": ("<v>\n</v>", "<v>\n </v>"),
    "normal form": ("<v>\u00e9</v>", "<v>e\u0301</v>"),
}


def build_table(suffix, last_row):
    cells = [f'<c r="A"><v>{index}{suffix}</v></c><c r="B"><v>same</v></c>' for index in range(EDITED_ROW_COUNT)]
    cells += [""] * (MIN_MEMBERS - EDITED_ROW_COUNT)
    rows = "".join(f'<row r="{number}">{content}</row>' for number, content in enumerate([*cells, last_row], 1))
    return {"Documents/table.xml": f"<table>{rows}</table>"}


def describe_fully(capture):
    description = Description(open_case(capture))
    return description.files[0].tree_changes.skipped_count, (description.result(), description_lines(description))


@pytest.mark.parametrize("name", LAST_ROWS)
def test_skipping_does_not_change_the_description(name, tmp_path, monkeypatch):
    before, after = LAST_ROWS[name]
    capture = write_capture(tmp_path, build_table("old", before), build_table("new", after))
    skipped_count, output = describe_fully(capture)
    assert skipped_count >= EDITED_ROW_COUNT - bulk_edits.LISTED_ELEMENT_COUNT
    monkeypatch.setattr(bulk_edits, "LISTED_ELEMENT_COUNT", sys.maxsize)
    assert describe_fully(capture) == (0, output)
