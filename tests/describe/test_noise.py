import pytest

from pytest_rea.changes.noise.key_names import words
from pytest_rea.hooks import hookimpl, plugin_manager
from tests.describe.drafting import archive, checks, database, draft_of, draft_of_homes, json_draft, notes, values

UUIDS = "7c2e2fe6-0055-11f2-89b6-f75ece99a21b", "{ad1675ac-0058-11f2-8b25-da27c3ffe3b1}"


def noise_beside_an_edit(template, before="1", after="2"):
    draft = draft_of(f'<r v="a">{template.format(before)}</r>', f'<r v="b">{template.format(after)}</r>')
    [edit, (_, _, noise)] = values(draft)
    assert edit == ("changed", "/@v", None)
    assert len(checks(draft)) == (1 if noise else 2)
    return noise


def test_words():
    assert words("ooo:CursorPositionX") == ("cursor", "position", "x")
    assert words("main_window-XPOSItemID2") == ("main", "window", "xpos", "item", "id", "2")


VIEW_NAMES = """cursor Selections scroll-top zoom viewport windows MainWindow splitter namedview view-settings printer
configuration-settings history edit-time editing-duration editing-cycles last-saved generator document-statistic"""


@pytest.mark.parametrize("name", VIEW_NAMES.split())
def test_view_state_is_named_by_a_tag_or_an_attribute_on_the_way(name):
    assert noise_beside_an_edit(f'<{name}><e n="{{}}"/></{name}>') == "view_state"
    assert noise_beside_an_edit(f'<e {name}="{{}}"/>') == ("view_state" if name != "history" else None)


@pytest.mark.parametrize(
    ("label", "noise"),
    [("CursorPositionX", "view_state"), ("ooo:view-settings", "view_state"), ("window_width", "view_state")]
    + [(label, None) for label in ("Zoom", "Bay window", "window-cleaner", "Zoom lens", "PrintPreview")],
)
def test_a_label_names_view_state_only_as_one_token_of_several_words(label, noise):
    assert noise_beside_an_edit(f'<item name="{label}">{{}}</item>') == noise


@pytest.mark.parametrize(
    "template",
    [
        "<Preview>{}</Preview>",
        "<patient><history>{}</history></patient>",
        '<e window_seat="{}"/>',
        '<e PAID="{}"/>',
        '<e viewBox="{}"/>',
    ],
)
def test_noise_words_do_not_swallow_content(template):
    assert noise_beside_an_edit(template) is None


def test_a_table_called_history_is_content():
    table = "create table history(id integer primary key, window); insert into history values (1, 'bay');"
    draft = draft_of(database(table), database(table + "update history set window = 'sash'"), "a.db")
    assert checks(draft) == [("row_present", "history", {"id": 1, "window": "sash"})]


def test_a_key_names_view_state_in_json():
    draft = json_draft(
        {"v": 1, "items": [{"key": "ScrollTop", "value": 1}], "Wine selection": 1},
        {"v": 2, "items": [{"key": "ScrollTop", "value": 2}], "Wine selection": 2},
    )
    assert [check[1] for check in checks(draft)] == ["/v", "/Wine selection"]


@pytest.mark.parametrize(
    ("template", "before", "after", "noise"),
    [
        ('<e ItemID="{}"/>', "2090242648", "997417075", "renumbered"),
        ('<e styleId="{}"/>', "1", "2", "renumbered"),
        ('<e rsidR="{}"/>', "00A1", "00B2", "renumbered"),
        ('<e token="{}"/>', *UUIDS, "volatile"),
        ('<e mtime="{}"/>', "1798197761", "1798199126", "volatile"),
        ('<e phone="{}"/>', "2025550143", "2025550199", None),
        ("<meta><spent>{}</spent></meta>", "PT5S", "PT19S", "volatile"),
        ("<meta><word-count>{}</word-count></meta>", "131", "121", "volatile"),
        ("<stock><count>{}</count></stock>", "131", "121", None),
        ("<e>{}</e>", "2026-11-05T09:20:31Z", "2026-11-05T09:21:00Z", "timestamp"),
        ("<e>{}</e>", "Thu Nov  5 09:20:31 2026", "Thu Nov 5 09:21:00 2026\n", "timestamp"),
        ("<e>{}</e>", "05:16:21.675302540", "05:17:00", "timestamp"),
        ("<e>{}</e>", "09:30", "10:15", None),
        ("<due>{}</due>", "2026-11-05", "2026-11-06", None),
        ('<modified><date year="{}" month="1"/></modified>', "2025", "2026", "timestamp"),
        ('<e props="{}"/>', "a:1; b:2", "b:2; a:1", "upkeep"),
    ],
)
def test_kinds_of_noise(template, before, after, noise):
    assert noise_beside_an_edit(template, before, after) == noise


def test_a_date_that_the_user_entered_in_json_stays_a_check():
    draft = json_draft(
        {"due": "2026-11-05", "born": {"year": 1, "month": 1}}, {"due": "2026-11-06", "born": {"year": 2, "month": 1}}
    )
    assert checks(draft) == [("value_equals", "/due", "2026-11-06"), ("value_equals", "/born/year", 2)]


def test_a_renumbered_element_is_noise_with_what_it_lost_but_not_with_text_that_it_still_has():
    seed = '<r v="a"><cell ExprID="4" kind="f">=A1</cell></r>'
    assert checks(draft_of(seed, '<r v="b"><cell ExprID="3"/></r>')) == [("value_equals", "/@v", "b")]
    assert checks(draft_of(seed, '<r v="a"><cell ExprID="3" kind="f">=B2</cell></r>')) == [
        ("text_equals", "/cell", "=B2")
    ]


def styled(attribute, styles, text="new"):
    def package(added, text):
        listed = "".join(f'<s name="s{n}" {added if n < styles else ""}/>' for n in range(4))
        return archive({"content.xml": f"<r>{text}</r>", "styles.xml": f'<r xmlns:loext="x">{listed}</r>'})

    draft = draft_of(package("", "old"), package(attribute, text), "a.odt")
    return {note for _, pointer, note in values(draft) if "styles" in pointer}


def test_upkeep_is_what_fills_the_styles_while_another_entry_holds_the_edit():
    assert styled('loext:tab-stop-distance="0cm"', 2) == {"upkeep"}
    assert styled('loext:tab-stop-distance="0cm"', 2, text="old") == {None}
    assert styled('weight="bold"', 1) == {None}
    assert styled('mode="lr-tb"', 4) == {"upkeep"}


def test_an_archive_entry_is_judged_by_its_own_format():
    def package(n):
        return archive({"a.json": f'{{"zoom": {n}, "title": "t{n}"}}', "b.ini": f"[Window]\nw={n}\n[Song]\nbars={n}"})

    assert checks(draft_of(package(1), package(2), "a.zip")) == [
        ("value_equals", "/a.json/view/title", "t2"),
        ("value_equals", "/b.ini/view/groups/Song/bars", "2"),
    ]


def view(n):
    return "<view " + " ".join(f'a{k}="{n}"' for k in range(40)) + "/>"


def test_noise_never_takes_the_place_of_a_check():
    draft = draft_of(f'<r>{view(1)}<e v="a"/></r>', f'<r>{view(2)}<e v="b"/></r>')
    assert checks(draft) == [("value_equals", "/e/@v", "b")]
    assert values(draft)[0] == ("changed", "/e/@v", None)


def test_a_change_that_only_position_reaches_also_drives_noise_out():
    draft = draft_of(f"<r>{view(1)}<g/><g/></r>", f"<r>{view(2)}<g/><g/><g/></r>")
    assert checks(draft) == []
    assert list(notes(draft)) == ["by_position"]


@pytest.mark.parametrize(("name", "kept"), [("a.xml", 3), (".config/app/state.xml", 32)])
def test_where_all_is_noise_the_checks_stay_with_a_note(name, kept):
    draft = draft_of(f"<r>{view(1)}</r>", f"<r>{view(2)}</r>", name)
    assert len(checks(draft)) == kept
    assert notes(draft)["view_state_only"]["pointers"] == [check["pointer"] for check in draft["task"]["checks"][:5]]


def test_a_file_of_noise_comes_after_the_others():
    def home(n):
        return {".app/a.xml": f"<r>{view(n)}</r>", ".app/b.xml": f'<r v="{n}"/>'}

    assert checks(draft_of_homes(home(1), home(2)))[0] == ("value_equals", "/@v", "2")


def test_a_plugin_adds_a_noise_rule():
    class Plugin:
        @hookimpl
        def rea_noise(self, change):
            return "upkeep" if (change.trail, change.name, change.after) == (("r", "e"), "checksum", "2") else None

    plugin_manager().register(plugin := Plugin())
    try:
        assert noise_beside_an_edit('<e checksum="{}"/>') == "upkeep"
    finally:
        plugin_manager().unregister(plugin)
