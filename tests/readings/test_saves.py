"""Saves by real applications: noise never shows in a reading, and damage always does."""

import json
from pathlib import Path

import pytest

from tests.readings.files import DATA, differences, read

EXAMPLES = Path(__file__).parents[2] / "example_tasks"
EDITS = {
    "abiword-change-time": ["/paragraphs/9/text"],
    "calc-ods-insert-row": [
        "/sheets/0/rows",
        *(f"/sheets/1/rows/2/cells/B/{key}" for key in ("value", "formula", "relative", "text", "inputs")),
        *(f"/sheets/1/rows/3/cells/B/{key}" for key in ("value", "text")),
    ],
    "calc-xlsx-change-text": ["/sheets/0/rows/3/cells/B/value"],
    "gnumeric-change-price": [
        f"/sheets/0/rows/{cell}/value" for cell in ("5/cells/C", "5/cells/D", "5/cells/E", "11/cells/D", "11/cells/E")
    ],
    "librecad-four-holes": ["/entities"],
    "mypaint-rename-layer": ["/layers/4/name"],
    "mypaint-reorder-layer": [f"/layers/{place}/{key}" for place in (2, 3, 4) for key in ("name", "pixels")],
    "writer-docx-fee-and-delete": ["/paragraphs"],
    "writer-odt-bold-phrase": ["/paragraphs/7/phrases"],
    "writer-odt-change-date": ["/paragraphs/4/text"],
}


def saved(case, home):
    document = json.loads((EXAMPLES / case / "capture.json").read_text())["documents"][0]
    return read(EXAMPLES / case / home / document)


def in_any_drawing_order(reading):
    return reading | {"entities": sorted(reading.get("entities", []), key=repr)}


@pytest.mark.parametrize("case", EDITS)
def test_only_the_edit_shows(case):
    assert differences(saved(case, "seed"), saved(case, "end")) == EDITS[case]


@pytest.mark.parametrize("case", EDITS)
def test_a_resave_reads_as_the_seed(case):
    assert saved(case, "wrong/resave") == saved(case, "seed")


@pytest.mark.parametrize("case", EDITS)
@pytest.mark.parametrize("label", ["right", "wrong"])
def test_just_the_right_attempts_read_as_the_end(case, label):
    end = in_any_drawing_order(saved(case, "end"))
    alike = {in_any_drawing_order(saved(case, home)) == end for home in (EXAMPLES / case / label).iterdir()}
    assert alike == {label == "right"}


@pytest.mark.parametrize("name", ["rules.docx", "rules.odt", "rules.abw", "tools.ods", "talk.odp"])
def test_a_file_reads_alike_after_another_program_saves_it(name):
    assert read(DATA / "resaved" / name) == read(DATA / "first" / name)


def diff_resaved(name):
    return differences(read(DATA / "first" / name), read(DATA / "resaved" / name))


def test_a_workbook_reads_alike_but_for_what_libreoffice_drops():
    assert diff_resaved("prices.xlsx") == ["/sheets/0/tables/0/style"]


def test_a_workbook_without_results_reads_as_one_that_stores_them():
    # A conversion without a window has no panes to save. Calc also colours the series and anchors objects to cells.
    anchors = [f"/sheets/0/objects/{index}/place/{key}" for index in (0, 1) for key in ("width", "height", "to")]
    assert diff_resaved("tools.xlsx") == ["/sheets/0/frozen", "/sheets/0/objects/0/series/0/colour", *anchors]


def test_slides_read_alike_but_for_a_line_width():
    assert diff_resaved("talk.pptx") == ["/slides/1/shapes/1/line_width"]


@pytest.mark.parametrize("name", ["plate-r12.dxf", "plate-r2010.dxf"])
def test_an_upgraded_drawing_differs_only_by_its_new_circle(name):
    resaved = read(DATA / "resaved" / name)
    assert resaved["entities"].pop() == {"type": "CIRCLE", "layer": "0", "x": 50, "y": 50, "radius": 3}
    assert resaved == read(DATA / "first" / name)
