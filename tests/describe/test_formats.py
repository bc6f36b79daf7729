"""The change, values, suggestions and guards of each format."""

import gzip
import json

import pytest

from tests.describe.drafting import (
    HOST,
    archive,
    checks,
    database,
    draft_of,
    draft_of_homes,
    guards,
    json_draft,
    notes,
    values,
)


def change(draft):
    return draft["files"][0]["change"]


def text_draft(before, after):
    return draft_of("\n".join(before), "\n".join(after), "a.txt")


def test_text_lists_each_line_once_and_counts_the_others():
    draft = text_draft(["gone", "gone", "again", "--"], ["new", "new", "again", "again", "--", "--"])
    assert change(draft) == {
        "kind": "lines",
        **{"added": ["new"], "removed": ["gone"], "changed": [], "complete": True},
        **{"added_count": 1, "removed_count": 1, "changed_count": 0},
        "line_counts": [{"line": "again", "baseline": 1, "final": 2}, {"line": "--", "baseline": 1, "final": 2}],
    }
    assert checks(draft) == [("lines_present", ["new"]), ("lines_absent", ["gone"]), ("line_count", "again", 2)]
    assert draft["files"][0]["values"] == []


def test_more_than_ten_lines_get_no_check_and_a_list_holds_a_hundred():
    draft = text_draft([f"old {n}" for n in range(10)], [f"new {n}" for n in range(150)])
    assert [check[0] for check in checks(draft)] == ["lines_absent"]
    assert (len(change(draft)["added"]), change(draft)["added_count"]) == (100, 150)


def test_a_restamped_line_is_neither_checked_nor_guarded():
    seed = ["Saved: 2026-11-05T09:20:31", "Made: 2026-01-01T08:00:00", "Shopping"]
    draft = text_draft(seed, ["Saved: 2026-11-05T09:21:00", seed[1], "milk", "Shopping"])
    assert checks(draft) == [("lines_present", ["milk"])]
    assert guards(draft) == [("lines_present", ["Shopping"])]


def test_text_is_guarded_by_the_items_with_its_marker_or_else_by_words_nearby():
    seed = ["[ ] far", "", "Heading", "[ ] one", "[*] done", "[ ] two", "", "Footer"]
    assert guards(text_draft(seed, [*seed[:6], "[ ] new", *seed[6:]])) == [("lines_present", ["[ ] one", "[ ] two"])]
    seed = ["far", "above", "---", "", "below"]
    assert guards(text_draft(seed, [*seed[:3], "new", *seed[3:]])) == [("lines_present", ["above", "below"])]


def test_reordered_lines_get_a_note():
    assert list(notes(text_draft(["a", "b"], ["b", "a"]))) == ["by_position"]


def test_json_is_checked_by_pointer_and_what_is_added_through_its_members():
    draft = json_draft(
        {"a/b": 1, "gone": 1, "on": 1}, {"a/b": 2, "on": True, "new": {"x": None, "list": [], "map": {}}}
    )
    assert checks(draft) == [
        ("value_equals", "/a~1b", 2),
        ("value_equals", "/on", True),
        ("value_equals", "/new/x", None),
        ("value_equals", "/new/list", []),
        ("value_equals", "/new/map", {}),
        ("value_absent", "/gone"),
    ]
    assert change(draft)["added"] == ["/new", "/new/x", "/new/list", "/new/map"]
    assert change(draft)["added_count"] == 4
    added = {"pointer": "/new", "kind": "added", "before": None, "after": '{"x":null,"list":[],"map":{}}'}
    assert added in draft["files"][0]["values"]


def test_json_members_are_named_by_a_selector_where_one_names_them():
    items = [{"id": "a", "n": 1}, {"id": "b", "n": 2}]
    draft = json_draft(items, [{"id": "new"}, items[0], {"id": "b", "n": 3}])
    assert checks(draft) == [("value_equals", "/[id=b]/n", 3), ("value_equals", "/[id=new]/id", "new")]
    assert guards(draft)[0] == ("value_equals", "/[id=a]/n", 1)


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (["a", "b", "c", "d"], [("value_equals", "/3", "d")]),
        (["a", "c"], [("value_absent", "/2"), ("value_equals", "/1", "c")]),
        (["a", {"b": 1}, "c"], [("value_equals", "/1/b", 1)]),
    ],
)
def test_an_index_serves_in_a_json_file_but_not_in_an_archive(after, expected):
    assert checks(json_draft(["a", "b", "c"], after)) == expected
    packed = draft_of(archive({"a.json": '["a", "b", "c"]'}), archive({"a.json": json.dumps(after)}), "a.zip")
    assert (checks(packed), list(notes(packed))) == ([], ["by_position"])


def test_deep_json_is_no_trouble():
    draft = draft_of('{"k":' * 480 + "1" + "}" * 480, '{"k":' * 480 + "2" + "}" * 480, "a.json")
    assert checks(draft) == [("value_equals", "/k" * 480, 2)]


def test_a_key_file_is_told_key_by_key():
    draft = draft_of("[a/b]\nx/y=1\ngone=1\n", "[a/b]\nx/y=2\n[new]\nk=v\n", "a.ini")
    assert [change(draft)[key] for key in ("kind", "added", "removed", "changed")] == [
        "keys",
        ["new/k"],
        ["a/b/gone"],
        ["a/b/x~1y"],
    ]
    assert checks(draft) == [
        ("value_equals", "/groups/a~1b/x~1y", "2"),
        ("value_equals", "/groups/new/k", "v"),
        ("value_absent", "/groups/a~1b/gone"),
    ]


TOOLS = "create table t(id integer primary key, name, at); insert into t values (1, 'saw', 0), (2, 'axe', 0);"


def row_draft(edit, seed=TOOLS, **options):
    return draft_of(database(seed), database(seed + edit), "a.db", **options)


def test_rows_are_compared_by_primary_key():
    draft = row_draft(
        "delete from t where id = 1; update t set name = 'adze', at = '2026-11-05 09:20:31';"
        "insert into t values (3, 'awl', '2026-11-05 09:20:31'), (4, x'00', 5);"
    )
    assert [change(draft)[key] for key in ("kind", "added", "removed", "changed")] == [
        "rows",
        ["t:[3]", "t:[4]"],
        ["t:[1]"],
        ["t:[2]"],
    ]
    assert checks(draft) == [
        ("row_present", "t", {"name": "awl"}),
        ("row_present", "t", {"name": {"blob_hex": "00"}, "at": 5}),
        ("row_present", "t", {"id": 2, "name": "adze"}),
        ("row_absent", "t", {"id": 1}),
        ("row_count", "t", 3),
    ]


def test_a_row_that_repeats_another_is_told_by_its_key_or_by_the_count():
    assert checks(row_draft("insert into t values (3, 'saw', 0)"))[0] == (
        "row_present",
        "t",
        {"id": 3, "name": "saw", "at": 0},
    )
    draft = row_draft("insert into k values ('a'), ('a')", "create table k(v); insert into k values ('a');")
    assert change(draft)["added"] == ['k:["a"]#1', 'k:["a"]#2']
    assert checks(draft) == [("row_count", "k", 3)]


def test_many_rows_leave_room_for_the_count():
    draft = row_draft("".join(f"insert into t(name) values ('n{n}');" for n in range(30)))
    assert (len(checks(draft)), checks(draft)[-1]) == (10, ("row_count", "t", 32))


def test_a_new_column_and_a_new_table_are_changes():
    draft = row_draft(
        "alter table t add price; update t set price = 4 where id = 1; create table u(v); insert into u values (7)"
    )
    assert checks(draft)[:2] == [("row_present", "t", {"id": 1, "price": 4}), ("row_present", "u", {"v": 7})]


def test_a_cut_table_gets_no_check():
    many = TOOLS + "".join(f"insert into t(name) values ({n});" for n in range(600))
    draft = row_draft("update t set name = 'x' where id = 1", many, view_limits="rea")
    assert (checks(draft), list(notes(draft)), change(draft)["complete"]) == ([], ["cut_view"], False)


def test_archive_entries_added_and_removed():
    draft = draft_of(
        archive({"old.bin": b"\0"}), archive({"a.json": '{"k": 1}', "b.png": b"\0", "c.xml": "<c/>"}), "a.zip"
    )
    assert checks(draft) == [
        ("value_equals", "/a.json/view/k", 1),
        ("value_equals", "/b.png/name", "b.png"),
        ("value_equals", "/c.xml/name", "c"),
        ("value_absent", "/old.bin"),
    ]


def test_an_entry_that_no_pointer_reaches_into_gets_a_note():
    draft = draft_of(archive({"a.png": b"\0a"}), archive({"a.png": b"\0b"}), "a.ora")
    assert values(draft) == [("changed", "/a.png/sha256", None)]
    assert (checks(draft), list(notes(draft))) == ([], ["unreadable_view"])


def test_a_gzip_file_is_the_document_inside_it():
    assert checks(draft_of(gzip.compress(b'<r v="a"/>'), gzip.compress(b'<r v="b"/>'))) == [
        ("value_equals", "/@v", "b")
    ]


@pytest.mark.parametrize(
    ("name", "data", "pointers"),
    [
        ("a.xml", "<r><e/></r>", ["/root"]),
        ("a.json", '{"a": {"b": 1}, "c": 2}', ["/a", "/c"]),
        ("a.ini", "[g]\nk=1\nl=2", ["/groups/g/k", "/groups/g/l"]),
        ("a.zip", archive({"a.xml": "<r/>", "b": "text"}), ["/entries/[name=a.xml]", "/entries/[name=b]"]),
        ("a.txt", "text", []),
        ("a.db", database(TOOLS), []),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("a.") else "",
)
def test_a_created_or_deleted_file_lists_what_its_one_end_holds(name, data, pointers):
    created, deleted = draft_of(None, data, name), draft_of(data, None, name)
    for draft, kind, held in ((created, "created", "added"), (deleted, "deleted", "removed")):
        assert change(draft) == {"kind": kind}
        assert [(value["kind"], value["pointer"]) for value in draft["files"][0]["values"]] == [
            (held, p) for p in pointers
        ]
    assert checks(created)[0] == ("file_present",)
    assert len(checks(created)) > 1
    assert checks(deleted) == [("file_absent",)]


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [("<r/>", "plain", "format"), (b"\0a", b"\0b", "content"), ("<r/>", b"\x1f\x8b\x08cut", "unreadable")],
)
def test_a_file_that_no_check_can_read_gets_a_note(before, after, kind):
    draft = draft_of(before, after)
    assert (change(draft), checks(draft), list(notes(draft))) == ({"kind": kind}, [], ["unreadable_view"])


def test_a_change_past_the_cut_is_content():
    lines = "line\n" * 5001
    draft = draft_of(lines + "a", lines + "b", "a.txt", view_limits="rea")
    assert (change(draft), list(notes(draft))) == ({"kind": "content"}, ["cut_view"])


def test_a_cut_xml_view_gets_only_the_checks_that_it_decides():
    page = '<r v="{0}"><e id="1" v="{0}"/>' + "<x/>" * 5000 + "</r>"
    draft = draft_of(page.format("a"), page.format("b"), view_limits="rea")
    assert (checks(draft), list(notes(draft))) == ([("value_equals", "/@v", "b")], ["cut_view"])


def test_the_home_in_a_seed_is_no_edit_and_is_never_checked():
    def home(title, path):
        return {"Documents/a.json": json.dumps({"kept": "/home/ada/a", "title": title, "path": path})}

    draft = draft_of_homes(home("a", ""), home("b", "/home/ada/b"), host=HOST)
    assert [value[1] for value in values(draft)] == ["/title", "/path"]
    assert checks(draft) == [("value_equals", "/title", "b")]


def test_values_are_cut_and_keep_the_spaces_between_runs():
    draft = draft_of("<r/>", f'<r v="{"x" * 5000}"><p>A <b>b</b> <i>c</i></p></r>')
    assert [value["after"] for value in draft["files"][0]["values"]] == ["x" * 600 + "…", "<p>A <b>b</b> <i>c</i></p>"]
    assert not draft["files"][0]["values_cut"]


def test_values_come_as_named_then_by_position_then_noise():
    page = '<r><zoom v="{0}"/><g><e v="{0}"/></g><g/><e v="{0}"/></r>'
    assert [note for _, _, note in values(draft_of(page.format(1), page.format(2)))] == [
        None,
        "by_position",
        "view_state",
    ]


def test_the_limits_on_values_and_checks():
    def home(letter, length):
        return {f"Documents/{n}.json": json.dumps({f"k{k}": letter * length for k in range(30)}) for n in range(5)}

    small = draft_of_homes(home("a", 1), home("b", 1))
    assert {(len(file["values"]), file["values_cut"]) for file in small["files"]} == {(20, True)}
    assert len(checks(small)) == 32
    assert len({check["file"] for check in small["task"]["checks"]}) == 5
    sizes = [len(json.dumps(file["values"])) for file in draft_of_homes(home("a", 590), home("b", 590))["files"]]
    assert 7000 < max(sizes) <= 8 * 1024
    assert 22_000 < sum(sizes) <= 24 * 1024
    assert len(checks(json_draft(dict.fromkeys("abcdefghijkl", 1), dict.fromkeys("abcdefghijkl", 2)))) == 10


def references(added, others='<cat key="44" name="Groceries"/><pay key="2"/><cat key="2"/><acct id="7"/><x id="9"/>'):
    return draft_of(f"<r>{others}</r>", f"<r>{others}{added}</r>")["files"][0]["values"][0].get("refers_to")


def test_refers_to_names_what_a_value_is_the_key_of():
    assert references('<ope category="44" payee="2"/>') == [
        {"attribute": "category", "value": "44", "element": '<cat key="44" name="Groceries"/>'},
        {"attribute": "payee", "value": "2", "element": '<pay key="2"/>'},
    ]
    assert references('<ope flags="2" key="7" own="5" id="5"/>') is None
    assert [found["attribute"] for found in references('<ope a="7" b="9" c="44" payee="2"/>')] == ["payee", "a", "b"]


def plan(types, works="1234", extra=""):
    listed = (
        f'<task name="t{n}" type="{kind}" {extra} work="{work}"/>'
        for n, (kind, work) in enumerate(zip(types, works, strict=True))
    )
    return f"<r>{''.join(listed)}</r>"


def test_guards_hold_the_checked_field_of_the_two_nearest_siblings():
    draft = draft_of(plan("nnnn"), plan("nnnn", "1239"))
    assert guards(draft) == [
        ("value_equals", "/task[@name=t2]/@work", "3"),
        ("value_equals", "/task[@name=t1]/@work", "2"),
    ]
    assert [guard["id"] for guard in draft["guards"]] == ["guard-1", "guard-2"]


def test_guards_hold_a_field_that_varies_where_the_checked_one_does_not():
    assert [guard[1] for guard in guards(draft_of(plan("nnnn"), plan("nmnn")))] == [
        "/task[@name=t0]/@work",
        "/task[@name=t2]/@work",
    ]


def test_guards_pass_over_a_sibling_that_changed_and_stop_at_four():
    draft = draft_of(plan("abcdefgh", "12345678"), plan("xbcdefgy", "99345670"))
    assert len(guards(draft)) == 4
    assert ("value_equals", "/task[@name=t1]/@work", "2") not in guards(draft)


@pytest.mark.parametrize(
    "sibling",
    [
        "<e><v>{}</v></e>",
        '<e ItemID="20902426{}"><v>{}</v></e>',
        '<e name="n{}" at="2026-11-05T09:20:{}"/>',
        '<e name="n{}" uid="7c2e2fe6-0055-11f2-89b6-f75ece99a2{}"/>',
        '<e name="n{}"><v>{}' + "x" * 2000 + "</v></e>",
    ],
    ids=["position", "numbered", "time", "generated", "long"],
)
def test_what_a_guard_never_goes_through_or_copies(sibling):
    page = '<r><e name="own"><v>{}</v></e>' + sibling.format(11, 11) + sibling.format(12, 12) + "</r>"
    draft = draft_of(page.format("a"), page.format("b"))
    assert (len(checks(draft)), guards(draft)) == (1, [])


def test_a_save_time_alone_gets_a_note_in_text_and_in_rows():
    text = text_draft(["Saved: 2026-11-05T09:20:31"], ["Saved: 2026-11-05T09:21:00"])
    for draft in (text, row_draft("update t set at = 1798199126")):
        assert (checks(draft), list(notes(draft))) == ([], ["view_state_only"])
