"""Normal forms, `loose`, families of colours."""

import unicodedata

import pytest

from pytest_rea.bundles.verifier_client import select_required_files
from pytest_rea.grading.colours import FAMILIES, family_of
from tests.grading.support import compared, database, outcome

WHOLE_LETTERS = "Café Zoë"
APART = unicodedata.normalize("NFD", WHOLE_LETTERS)
both_ways = pytest.mark.parametrize(("held", "asked"), [(WHOLE_LETTERS, APART), (APART, WHOLE_LETTERS)])


@both_ways
def test_normal_forms_are_equal_in_every_kind(held, asked):
    long_list = "<r>" + "<p>other</p>" * 3000 + f"<p>{held}</p></r>"
    table = database(f"CREATE TABLE t (name); INSERT INTO t VALUES ('{held}')")
    assert outcome({held: [{held: held}]}, "value_equals", pointer=f"/{asked}", value=[{asked: asked}]) == "passed"
    assert outcome([{held: held}], "member_count", pointer="", matching=f"[{asked}={asked}]", equals=1) == "passed"
    assert outcome(long_list, "text_contains", pointer=f"/root/children/[>text()={asked}]", value=asked) == "passed"
    assert outcome(table, "row_present", table="t", where={"name": asked}) == "passed"
    assert outcome(f"{held}\nb", "lines_present", lines=[asked]) == "passed"
    assert outcome(f"{held}\nb", "lines_absent", lines=[asked]) == "failed"
    assert outcome(f"{held}\nb", "line_count", contains=asked, equals=1) == "passed"
    assert outcome(f"{held}\nb", "in_order", lines=[asked, "b"]) == "passed"
    assert outcome("Cafe Zoe", "lines_present", lines=[asked]) == "failed"


@both_ways
def test_normal_forms_are_equal_in_comparisons(held, asked):
    assert compared({held: [held]}, seed={asked: [asked]}).passed
    assert compared({held: 1}, seed={held: 2}, ignore=[f"/{asked}"]).passed
    assert compared(f"a\n{held}", seed="a", except_lines=[asked]).passed
    assert not compared({held: 1, asked: 1}, seed={asked: 1}).passed


@both_ways
def test_normal_forms_are_equal_in_file_names(held, asked):
    now, then = {f"{held}/{held}.txt": "a\r\n"}, {f"{asked}/{asked}.txt": "a\n"}
    assert compared(now, seed=then, file=f"{asked}/{asked}.txt").passed
    assert compared(now, end=then, folder=asked).passed
    assert compared(now, seed=then, folder=held).passed
    assert not compared({f"{held}/{held}.txt": "b\n"}, seed=then, folder=asked).passed
    assert not compared(now | {f"{held}/{asked}.txt": "a\n"}, seed=then, folder=asked).passed
    task = {"checks": [{"kind": "file_present", "file": asked}], "seed": {}}
    assert select_required_files(task, {held: "digest"}) == {held: []}


LOOSE_PAIRS = {
    "case": ("STRASSE one", "Straße One"),
    "spacing": (" a \t b ", "a b"),
    "punctuation": ("\u201cIt\u2019s\u201d \u2013 so\u2026\u00a0on", '"It\'s" -- so... on'),
    "colour": ("#C9211E", "#ff0000"),
}


@pytest.mark.parametrize("way", LOOSE_PAIRS)
def test_each_way_loosens_its_own_difference_alone(way):
    held, asked = LOOSE_PAIRS[way]
    others = [other for other in LOOSE_PAIRS if other != way]
    for loose, expected in (([way], "passed"), (others, "failed")):
        assert outcome({"a": [held]}, "value_equals", pointer="/a", value=[asked], loose=loose) == expected
        assert outcome(f"<a>{held}</a>", "text_equals", pointer="/root", value=asked, loose=loose) == expected
        assert outcome(f"<a>{held}</a>", "text_contains", pointer="/root", value=asked, loose=loose) == expected
        assert outcome(f"x\n{held}", "lines_present", lines=[asked], loose=loose) == expected
        assert outcome(f"x\n{held}", "line_count", exact=asked, equals=1, loose=loose) == expected
        assert outcome(f"x\n{held}", "in_order", lines=["x", asked], loose=loose) == expected
        assert outcome(["x", held], "in_order", pointer="", members=["[.=x]", f"[.={asked}]"], loose=loose) == expected
        options = {"unordered": ["/a/*"], "loose": {"/a": loose}}
        assert compared({"a": ["x", {"t": held}]}, end={"a": [{"t": asked}, "x"]}, **options).outcome == expected


def test_loose_holds_under_its_pattern_alone_and_inside_runs():
    assert not compared({"a": "X", "b": "Y"}, seed={"a": "x", "b": "y"}, loose={"/a": ["case"]}).passed
    assert compared('<p><span b="1">X</span></p>', seed='<p><span b="1">x</span></p>', loose={"": ["case"]}).passed


def test_a_loose_condition():
    people = [{"name": " O\u2019NEIL ", "at": {"town": "Cork"}}, {"name": "ONeil", "at": {"town": "Bath"}}]
    for pointer in ("/[name~=o'neil]", "/[name~0=o'neil]", "/[>at~1town~=CORK]"):
        assert outcome(people, "value_equals", pointer=f"{pointer}/at/town", value="Cork") == "passed"


PALETTES = {
    "red": "C9211E E02020 E00000 FF0000 C00000 FF3838 FF6D6D FFA6A6 FFD7D7 FFC7CE 9C0006 8D281E 800000 DC143C F4CCCC",
    "orange": "FF8000 FFA500 ED7D31 FFC000 FF9900 FFB66C F8CBAD EA7500 FF6600",
    "yellow": "FFFF00 FFFF6D FFFFA6 FFFFD7 FFEB9C FFF2CC FFD700 E6E905 FFD966",
    "green": "00A933 00B050 92D050 81D41A C6EFCE 006100 E2EFDA DDE8CB 70AD47 008000 127622",
    "teal": "158466 008080 00FFFF",
    "blue": "2A6099 0000FF 0070C0 00B0F0 002060 4472C4 729FCF DEE6EF DDEBF7 ADD8E6 F0F8FF",
    "purple": "800080 7030A0 55308D 9900FF B4A7D6",
    "pink": "FFC0CB FF69B4 FF1493 FFB6C1",
    "brown": "8B4513 7B3D00 A0522D 996633",
    "grey": "808080 D9D9D9 333333 EEEEEE F2F2F2 B2B2B2",
    "black": "000000 111111 1C1C1C 000028",
    "white": "FFFFFF FEFEFE",
}


def test_the_usual_palettes():
    assert tuple(PALETTES) == FAMILIES
    wanted = {f"#{colour}": family for family, colours in PALETTES.items() for colour in colours.split()}
    assert {colour: family_of(colour) for colour in wanted} == wanted
    assert family_of("red") is None
