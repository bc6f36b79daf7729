from pathlib import Path

import pytest

from pytest_rea.readings.office.slides.model import build_deck, build_slide
from pytest_rea.views.limits import Unreadable
from tests.readings.files import DATA, content, differences, entries_of, read_as, zipped

BOTH = pytest.mark.parametrize("name", ["tour.pptx", "tour.odp"])
SMALL = Path(__file__).parents[2] / "data" / "recordings" / "small"
# As python-pptx writes it, which leaves nearly everything to the master.
TALK = entries_of(DATA / "first/talk.pptx")
SLIDE, MASTER = "ppt/slides/slide1.xml", "ppt/slideMasters/slideMaster1.xml"


def read_deck(path):
    return read_as("slides/3", path.name, content(path))


def read_first_slide(name):
    return read_deck(DATA / "first" / name)["slides"][0]


def read_edited_deck(part, old, new):
    assert old in TALK[part]
    return read_as("slides/3", "talk.pptx", zipped(TALK | {part: TALK[part].replace(old, new, 1)}))


@pytest.mark.parametrize("name", ["tour.odp", "talk.odp"])
def test_a_deck_reads_alike_after_it_is_saved_again(name):
    assert differences(read_deck(DATA / "first" / name), read_deck(DATA / "resaved" / name)) == []


@BOTH
def test_a_slide_shows_its_masters_background_and_shapes(name):
    assert read_first_slide(name)["background"] == "#ffffee"
    assert [(shape["text"], shape["x"]) for shape in read_first_slide(name)["master_shapes"]] == [
        ("Harbour Trust", 500)
    ]


@BOTH
def test_each_level_of_an_outline_has_its_own_effective_style(name):
    title, body, *_ = read_first_slide(name)["shapes"]
    assert (title["role"], title["look"]["colour"], body["role"]) == ("title", "#003366", "body")
    assert [(line["format"]["level"], line["look"]["size"]) for line in body["paragraphs"]] == [(1, 28), (2, 20)]


@BOTH
def test_a_shape_has_a_rotation_a_line_and_its_animations(name):
    shape = read_first_slide(name)["shapes"][2]
    assert {
        "x": 405,
        "y": 105,
        "rotation": 90,
        "fill": "#ff8800",
        "line": "#0000ff",
        "line_width": 2,
    }.items() < shape.items()
    appears = {"animation": "entrance", "step": 1, "effect": "appear", "starts": "on click", "delay": 1}
    assert shape["animations"] == [appears]


@BOTH
def test_crops_flips_transitions_and_comments(name):
    found = read_first_slide(name)
    assert (list(found["shapes"][3]["crop"]), found["shapes"][3]["flip"]) == (["left"], "horizontal")
    assert (found["transition"], found["advances_after"]) == ("fade", 5)
    assert found["comments"] == [{"text": "Add a map", "author": "Maud"}]


def test_a_shape_says_when_it_hides_the_title_or_leaves_the_slide():
    def get_flags(**box):
        title = {"role": "title", "text": "Harvest", "x": 0, "y": 0, "width": 700, "height": 80}
        shape = {"width": 300, "height": 200} | box
        build_deck("pptx", [build_slide([title, shape], None)], width=720, height=540)
        return shape.keys() & {"over_title", "off_slide"}

    assert [get_flags(x=10, y=10), get_flags(x=10, y=70), get_flags(x=600, y=70)] == [
        {"over_title"},
        set(),
        {"off_slide"},
    ]


def test_the_master_and_direct_formatting_read_alike():
    by_master = read_edited_deck(MASTER, b'<a:defRPr sz="4400"', b'<a:defRPr u="sng" sz="4400"')
    by_hand = read_edited_deck(SLIDE, b"<a:r><a:t>", b'<a:r><a:rPr u="sng"/><a:t>')
    assert by_master["slides"][0] == by_hand["slides"][0]
    assert differences(read_deck(DATA / "first/talk.pptx"), by_hand) == ["/slides/0/shapes/0/look/underline"]


def test_a_table_style_gives_cells_their_effective_style():
    listing = "ppt/tableStyles.xml"
    style = (
        '<tblStyleLst><tblStyle styleId="{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}"><firstRow><tcTxStyle b="on"/>'
        '<tcStyle><fill><solidFill><srgbClr val="112233"/></solidFill></fill></tcStyle></firstRow>'
        "</tblStyle></tblStyleLst>"
    )
    table = read_edited_deck(listing, TALK[listing], style.encode())["slides"][1]["shapes"][-1]
    head = table["rows"][0]["cells"][0]
    assert (head["fill"], head["look"]["bold"], "table_style" in table) == ("#112233", True, False)


def test_smartart_reads_as_its_outline():
    diagram = read_deck(SMALL / "smartart/seed/Documents/pottery.pptx")["slides"][0]["shapes"][-1]
    assert (diagram["diagram"], [item["text"] for item in diagram["items"]]) == ("process1", ["Throw", "Dry", "Fire"])


def test_alternate_content_is_read():
    box = read_deck(SMALL / "alternate-content/seed/Documents/beds.pptx")["slides"][0]["shapes"][-1]
    assert box["text"] == "Area of a bed:"
    assert box["objects"][0]["equation"]


def test_a_slide_listed_twice_is_refused():
    with pytest.raises(Unreadable, match="a slide is listed twice"):
        read_edited_deck("ppt/presentation.xml", b"<p:sldIdLst>", b'<p:sldIdLst><p:sldId id="9" r:id="rId7"/>')


def test_a_layout_positions_the_placeholders_of_its_slides():
    frame = b'<p:spPr><a:xfrm><a:off x="127000" y="0"/><a:ext cx="1270000" cy="635000"/></a:xfrm></p:spPr>'
    title = read_edited_deck("ppt/slideLayouts/slideLayout2.xml", b"<p:spPr/>", frame)["slides"][0]["shapes"][0]
    assert [title[key] for key in ("x", "y", "width", "height")] == [10, 0, 100, 50]
