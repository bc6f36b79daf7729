"""A change that is hard to check gets what checks there are, or a note that says why there are none."""

import json

import pytest
from click.testing import CliRunner

from pytest_rea.cli import main
from tests.describe.drafting import (
    HOST,
    checks,
    database,
    draft_of,
    draft_of_homes,
    guards,
    json_draft,
    notes,
    write_capture,
)

TABLE = "create table a(id integer primary key, x); insert into a values (1, 2);"


def on_host(before, after, name):
    path = f"Documents/{name}"
    return draft_of_homes({path: before}, {path: after}, host=HOST, documents=[path])


@pytest.mark.parametrize("after", [5, None, "", [], {}])
def test_a_json_file_that_loses_its_members_is_checked_by_their_absence(after):
    assert checks(json_draft({"a/b": 1, "c": 2}, after)) == [("value_absent", "/a~1b"), ("value_absent", "/c")]
    assert checks(json_draft([1, 2], after)) == [("value_absent", "/0")]


@pytest.mark.parametrize(
    ("name", "before", "after", "code", "cause"),
    [
        ("a.json", "1", "2", "unreadable_view", "one value"),
        ("a.json", "{}", "[]", "unreadable_view", "one value"),
        ("a.json", "[]", json.dumps([{"created": "2026-01-01T10:00:00"}]), "unreadable_view", "only times"),
        ("a.txt", "a\n", "\n".join("abcdefghijkl"), "long_text", "lines changed"),
        ("a.txt", "a\n", "a\n" + "x" * 2001, "long_text", "lines changed"),
        ("a.txt", "1\n2\n", "1\n1\n2\n", "unreadable_view", "no letter"),
        ("a.txt", "a\n", "a\n/home/ada/x\n", "unreadable_view", "home or host"),
        ("a.xml", '<r p="a"/>', '<r p="/home/ada/x"/>', "unreadable_view", "home or host"),
        ("a.db", database(TABLE), database(TABLE + "update a set x = zeroblob(5000)"), "unreadable_view", "long"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_change_without_a_check_has_a_note(name, before, after, code, cause):
    draft = on_host(before, after, name)
    assert (checks(draft), list(notes(draft))) == ([], [code])
    assert cause in notes(draft)[code]["message"]


def test_a_line_or_cell_that_names_the_home_does_not_cost_the_others_their_check():
    draft = on_host("eggs\nsee /home/ada/a\n", "eggs\nsee /home/ada/a\nmilk\n/home/ada/b\n", "a.txt")
    assert (checks(draft), guards(draft)) == ([("lines_present", ["milk"])], [("lines_present", ["eggs"])])
    table = "create table songs(id integer primary key, title, path);"
    draft = on_host(database(table), database(table + "insert into songs values (1, 'Air', '/home/ada/a')"), "a.db")
    assert checks(draft)[0] == ("row_present", "songs", {"title": "Air"})


@pytest.mark.parametrize(
    ("edit", "check"),
    [
        ("create table c(y, z)", ("value_equals", "/tables/c/columns", ["y", "z"])),
        ("alter table a add z", ("value_equals", "/tables/a/columns", ["id", "x", "z"])),
        ("drop table b", ("value_absent", "/tables/b")),
    ],
)
def test_a_table_or_column_that_no_row_shows_is_a_change(edit, check):
    seed = TABLE + "create table b(y);"
    draft = draft_of(database(seed), database(seed + edit), "a.db")
    assert (draft["files"][0]["change"], checks(draft), notes(draft)) == ({"kind": "content"}, [check], {})


def test_a_save_that_changes_only_bytes_is_not_called_unsaved():
    message = notes(draft_of("<r><!-- a --></r>", "<r><!-- b --></r>"))["no_change"]["message"]
    assert message.startswith("Documents/a.xml differs")
    assert "Was the edit saved?" in notes(draft_of("<r/>", "<r/>"))["no_change"]["message"]


def test_a_third_copy_of_a_record_is_checked_by_the_list():
    record = "<record><name>Ann</name></record>"
    draft = draft_of(f"<r><list>{record * 2}</list></r>", f"<r><list>{record * 3}</list></r>")
    assert checks(draft) == [("text_contains", "/list", "AnnAnnAnn")]


def test_layout_is_not_guarded():
    page = '<r><o id="a" v="{}"><e>\n</e></o><o id="b" v="1"><e>\n </e></o><o id="c" v="1"><e>\n  </e></o></r>'
    draft = draft_of(page.format(1), page.format(2))
    assert (checks(draft), guards(draft)) == ([("value_equals", "/o[@id=a]/@v", "2")], [])


def rea(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False).stdout


def test_what_a_full_task_leaves_out_is_said(tmp_path):
    paths = [f"D/{number:02}.txt" for number in range(34)]
    write_capture(tmp_path, dict.fromkeys(paths, "eggs\n"), dict.fromkeys(paths, "eggs\nmilk\n"))
    drafted = rea("draft", tmp_path, "--portable", "--name=a", "--prompt=Add milk.")
    limitations = json.loads(rea("describe", tmp_path, "--format=json"))["limitations"]
    for output in (drafted, rea("describe", tmp_path), limitations[-1]):
        assert "left out for 2 files: D/32.txt, D/33.txt" in output
    assert "no room for 32 guards" in drafted


def test_a_portable_drafts_notes_name_their_file(tmp_path):
    write_capture(tmp_path, {"D/a.txt": "a\n", "D/b.bin": b"\0"}, {"D/a.txt": "b\n", "D/b.bin": b"\0\0"})
    assert "D/b.bin: No check can read" in rea("draft", tmp_path, "--portable", "--name=a", "--prompt=Edit.")
