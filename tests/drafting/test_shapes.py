"""Edits of each shape, in formats that no application in the examples writes."""

import json
import sqlite3
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_rea import Refused


def garden(*beds, extra=""):
    rows = "".join(f'<bed id="{n}" name="{name}" crop="{crop}"/>' for n, (name, crop) in enumerate(beds, 1))
    return f'<garden zoom="1"><beds>{rows}</beds>{extra}</garden>'


NORTH, SOUTH, EAST, WEST = ("North", "kale"), ("South", "leek"), ("East", "bean"), ("West", "beet")


def test_a_changed_value(drafted):
    end = garden(NORTH, ("South", "onion"), EAST)
    task = drafted("Grow onion in the South bed.", garden(NORTH, SOUTH, EAST), end)
    task.separates(
        wrong=[garden(("North", "onion"), SOUTH, EAST), garden(NORTH, ("South", "onion")), end.replace("bean", "pea")],
    )
    assert "@id=" not in task.text
    assert task.task["checks"][0]["kind"] == "value_equals"


def test_a_name_frees_only_what_was_seen_to_change(drafted):
    seed, end = garden(NORTH, SOUTH), garden(NORTH, ("South", "onion"))
    zoomed, further = (end.replace('zoom="1"', f'zoom="{zoom}"') for zoom in (2, 3))
    drafted("Grow onion in the South bed.", seed, end).separates(wrong=[further])
    task = drafted("Grow onion in the South bed.", seed, zoomed)
    task.separates(right=[end, further])
    assert any("guessed that /root/attributes/zoom" in note for note in task.notes)
    drafted("Grow onion in the South bed, and double the zoom.", seed, zoomed).separates(wrong=[end, further])
    resaved = seed.replace('zoom="1"', 'zoom="4"')
    drafted("Grow onion in the South bed.", seed, end, resaved=resaved).separates(right=[further])


def test_a_deletion_that_renumbers_ids_and_their_references(drafted):
    paths = '<paths><path bed-id="{}" width="2"/></paths>'
    task = drafted(
        "Delete the South bed.",
        garden(NORTH, SOUTH, EAST, WEST, extra=paths.format(4)),
        garden(NORTH, EAST, WEST, extra=paths.format(3)),
    )
    task.separates(
        wrong=[
            garden(NORTH, EAST, WEST, extra=paths.format(2)),
            garden(NORTH, SOUTH, WEST, extra=paths.format(3)),
            garden(NORTH, ("South", ""), EAST, WEST, extra=paths.format(4)),
            garden(EAST, WEST, extra=paths.format(2)),
        ]
    )


def test_an_addition_at_the_end_may_stand_anywhere_unless_the_prompt_says_where(drafted):
    seed, last, second = garden(NORTH, SOUTH, EAST), garden(NORTH, SOUTH, EAST, WEST), garden(NORTH, WEST, SOUTH, EAST)
    wrong = [garden(NORTH, WEST, WEST, SOUTH, EAST), garden(NORTH, ("West", "kale"), SOUTH, EAST)]
    drafted("Add a bed West, with beet.", seed, last).separates([second], wrong)
    drafted("Add a bed West, with beet, anywhere.", seed, second).separates([last], wrong)
    drafted("Add a bed West, with beet, directly after North.", seed, second).separates([], [last, *wrong])
    drafted("Add a last bed West, with beet.", seed, last).separates([], [second, *wrong])


@pytest.mark.parametrize("prompt", ["Add a bed West where it belongs.", "Lege das Beet West ganz hinten an."])
def test_a_place_that_was_chosen_or_asked_in_unknown_words_is_required(drafted, prompt):
    seed, last, second = garden(NORTH, SOUTH, EAST), garden(NORTH, SOUTH, EAST, WEST), garden(NORTH, WEST, SOUTH, EAST)
    end, other = (second, last) if prompt.startswith("Add") else (last, second)
    drafted(prompt, seed, end).separates(wrong=[other])


def test_a_value_that_the_prompt_does_not_spell_is_required(drafted):
    task = drafted("Add a bed called West.", garden(NORTH, SOUTH), garden(NORTH, SOUTH, WEST))
    task.separates(wrong=[garden(NORTH, SOUTH, ("West", "anything")), garden(NORTH, SOUTH, ("Wets", "beet"))])


def test_a_move_a_rename_and_a_sort(drafted):
    seed = garden(NORTH, SOUTH, EAST, WEST)
    moved = drafted("Move West to the top.", seed, garden(WEST, NORTH, SOUTH, EAST))
    moved.separates(wrong=[garden(NORTH, WEST, SOUTH, EAST), garden(WEST, SOUTH, NORTH, EAST)])
    renamed = drafted("Rename East to Herbs.", seed, garden(NORTH, SOUTH, ("Herbs", "bean"), WEST))
    renamed.separates(wrong=[garden(NORTH, ("Herbs", "leek"), EAST, WEST), garden(NORTH, SOUTH, ("Herbs", ""), WEST)])
    beds = [(name, "kale") for name in ("Fig", "Elm", "Date", "Cork", "Box", "Ash")]
    in_order = sorted(beds)
    drafted("Sort the beds by name.", garden(*beds), garden(*in_order)).separates(
        wrong=[garden(in_order[1], in_order[0], *in_order[2:])]
    )


def test_two_edits_of_which_the_prompt_spells_one(drafted):
    seed = '<d><s name="Sun" fill="#ffff00"/><s name="Sea" fill="#0000ff"/><s name="Sky" fill="#ffffff"/></d>'
    end = seed.replace("#ffff00", "#ff0000").replace("Sea", "Lake")
    task = drafted("Make the Sun red, and rename Sea to Lake.", seed, end)
    task.separates(wrong=[seed.replace("Sea", "Lake"), seed.replace("#ffff00", "#ff0000")])


def test_records_with_generated_ids_in_text_and_a_counter(drafted):
    def book(*entries):
        accounts = "".join(
            f"<account><name>{n}</name><id>{n[0].lower() * 31}1</id></account>" for n in ("Cash", "Bank")
        )
        rows = "".join(
            f"<entry><id>{uid * 32}</id><entered>2026-01-0{uid} 10:00:00</entered><memo>{memo}</memo>"
            f"<value>{value}/100</value><account>{account * 31}1</account></entry>"
            for uid, memo, value, account in entries
        )
        return f"<book><count-data>{len(entries)}</count-data>{accounts}{rows}</book>"

    old = [("1", "Rent", 90000, "b"), ("2", "Tea", 250, "c")]
    task = drafted('Enter "Stamps" for 4.20 from Cash.', book(*old), book(*old, ("3", "Stamps", 420, "c")))
    task.separates(
        right=[book(("7", "Stamps", 420, "c"), *old)],
        wrong=[
            book(*old, ("3", "Stamps", 420, "b")),
            book(*old, ("3", "Stamps", 240, "c")),
            book(old[0], ("2", "Tea", 250, "b"), ("3", "Stamps", 420, "c")),
        ],
    )


def test_json_keyed_by_generated_ids(drafted):
    def notes(**more):
        held = {"a1b2c3d4e5f60001": {"title": "Tea", "done": False}, "a1b2c3d4e5f60002": {"title": "Jam", "done": True}}
        return json.dumps({"notes": held | more})

    task = drafted("Add a note Bread.", notes(), notes(a1b2c3d4e5f60003={"title": "Bread"}), "Documents/n.json")
    task.separates([notes(ffffffffffff0009={"title": "Bread"})], [notes(a1b2c3d4e5f60003={"title": "Bred"})])


def test_formatting_inside_running_text(drafted):
    note = "<note><body>Buy {} and {} today.\n<em>Ring</em> Ann.</body></note>"
    task = drafted('Make "eggs" bold.', note.format("eggs", "milk"), note.format("<bold>eggs</bold>", "milk"))
    task.separates(
        wrong=[
            note.format("eggs", "<bold>milk</bold>"),
            note.format("<italic>eggs</italic>", "milk"),
            note.format("<bold>eggs</bold>", "tea"),
            note.format("<bold>eggs</bold>", "milk").replace("<em>Ring</em>", "Ring"),
        ]
    )


def test_text_beside_other_markup(drafted):
    note = "<note><body>Buy {} today.\n<em>Ring</em> Ann.</body></note>"
    task = drafted("Change eggs to flour.", note.format("eggs"), note.format("flour"))
    task.separates(wrong=[note.format("flower"), note.format("flour").replace("<em>Ring</em>", "Ring")])


def test_settings_beside_window_state(drafted):
    ini = "[view]\nwrap={}\nshow_toolbar={}\ntab_width={}\n[window]\nwidth={}\n"
    seed, end = ini.format("false", "true", 4, 800), ini.format("true", "true", 4, 900)
    task = drafted("Turn word wrap on.", seed, end, ".config/app/app.conf")
    task.separates(
        right=[ini.format("true", "true", 4, 640) + "maximized=true\n"],
        wrong=[ini.format("true", "false", 4, 900), ini.format("true", "true", 8, 900)],
    )


def test_a_row_deleted_from_a_database(drafted):
    def tools(*names):
        connection = sqlite3.connect(":memory:")
        connection.execute("CREATE TABLE tools (id INTEGER PRIMARY KEY, name, stock)")
        connection.executemany("INSERT INTO tools VALUES (?, ?, 1)", [(len(name), name) for name in names])
        connection.commit()
        data = connection.serialize()
        connection.close()
        return data

    task = drafted("Remove the Chisel.", tools("Saw", "Rake", "Chisel"), tools("Saw", "Rake"), "Documents/t.db")
    task.separates(wrong=[tools("Saw"), tools("Saw", "Chisel")])


def test_which_of_two_equal_lines_goes(drafted):
    seed = "Home\n- tea\n- jam\nWork\n- pens\n- tea\n"
    task = drafted('Delete "- tea" under Work.', seed, "Home\n- tea\n- jam\nWork\n- pens\n", "Documents/l.txt")
    task.separates(wrong=["Home\n- jam\nWork\n- pens\n- tea\n", "Home\n- jam\nWork\n- pens\n"])


def test_a_stamped_line_may_change(drafted):
    page = "Modified: 2026-01-0{} 10:00:00\n\nfirst\n{}\nlast\n"
    task = drafted(
        'Change "old" to "new words".', page.format(1, "old"), page.format(2, "new words"), "Documents/p.txt"
    )
    task.separates(right=[page.format(9, "new words")], wrong=[page.format(9, "new words").replace("last\n", "")])


def test_files_renamed_created_and_left_alone(drafted):
    seed = {"Documents/a.txt": "one\ntwo\n", "Documents/keep.txt": "mine\n"}
    end = {"Documents/b.txt": "one\ntwo\n", "Documents/keep.txt": "mine\n"}
    drafted("Rename a.txt to b.txt.", seed, end).separates(
        wrong=[seed | end, end | {"Documents/b.txt": "one\n"}, end | {"Documents/keep.txt": ""}]
    )
    new = seed | {"Documents/c.json": '{"title": "Harvest", "made": 17}'}
    drafted("Make c.json with the title Harvest.", seed, new).separates(
        right=[seed | {"Documents/c.json": '{"made": 17,\n "title": "Harvest"}'}],
        wrong=[seed | {"Documents/c.json": "{}"}, seed | {"Documents/c.json": '{"title": "Harvest"}'}],
    )


def test_a_file_that_the_application_names(drafted):
    def notes(**titles):
        return {f"Notes/{uid * 16}.xml": f"<note><title>{title}</title></note>" for uid, title in titles.items()}

    task = drafted("Make a note called Plumber.", notes(a1="Tea"), notes(a1="Tea", b2="Plumber"))
    task.separates(
        right=[notes(a1="Tea", c3="Plumber")],
        wrong=[notes(a1="Plumber"), notes(a1="Tea", c3="Plummer"), notes(a1="Tea", b2="Plumber", c3="Plumber")],
    )
    assert '"Plummer"' in task.grade(notes(a1="Tea", c3="Plummer")).explain()


def test_a_decimal_is_held_to_its_last_digit(drafted):
    task = drafted("Set g to 9.80665.", '<c g="9.8"/>', '<c g="9.80665"/>')
    task.separates(right=['<c g="9.806650161743164"/>'], wrong=['<c g="9.80656"/>'])


def test_a_row_is_deleted_and_not_just_emptied(drafted):
    task = drafted("Delete the Rye row.", "Oat,1\nRye,2\nSpelt,3\n", "Oat,1\nSpelt,3\n", "Documents/s.csv")
    task.separates(
        right=["Oat,1\r\nSpelt,3\r\n"], wrong=["Oat;1\nSpelt;3\n", "Oat,1\n,\nSpelt,3\n", "Oat,1\nSpelt,4\n"]
    )


def test_a_resave_shows_noise_and_a_right_attempt_loosens(drafted):
    shed = '<d><s name="Shed" roof="{}" zq="{}" tint="{}"/><s name="Barn" roof="tin" zq="a" tint="x"/></d>'
    seed, end = shed.format("felt", "a", "x"), shed.format("slate", "b", "y")
    other = shed.format("slate", "d", "w")
    assert not drafted("Give the Shed a slate roof.", seed, end).grade(other)
    task = drafted(
        "Give the Shed a slate roof.",
        seed,
        end,
        resaved=shed.format("felt", "c", "x"),
        right_redo=shed.format("slate", "b", "z"),
    )
    # The re-save shows that `zq` is noise. The right attempt shows only that `tint` may be "z".
    task.separates(right=[shed.format("slate", "d", "z")], wrong=[shed.format("tile", "b", "y"), other])
    task.separates(wrong=[other.replace('zq="a"', 'zq="e"'), other.replace('tint="x"', 'tint="v"')])


def test_no_edit_is_refused_with_the_cause(drafted):
    with pytest.raises(Refused, match="nothing that a check can read shows an edit"):
        drafted("Do something.", "<a/>", "<a></a>")


WORDS = st.sampled_from(
    ["Ash", "Box", "Elm", "a/b~c", "x][y", "{z}", "1.50", "", " ", "=*#", "2026-01-02T10:00", "é <&>"]
)
RECORDS = st.lists(
    st.fixed_dictionaries({"name": WORDS, "crop": WORDS}, optional={"id": st.integers(1, 4)}), max_size=5
)


def written_as(form, records):
    if form == "json":
        return json.dumps({"records": records})
    if form == "txt":
        return "list\n" + "".join(f"{record['name']}\n{record['crop']}\n" for record in records)
    if form == "xml":
        rows = ("<r " + " ".join(f"{key}={quoteattr(str(value))}" for key, value in r.items()) + "/>" for r in records)
    else:
        rows = (
            "<r>" + "".join(f"<{key}>{escape(str(value))}</{key}>" for key, value in r.items()) + "</r>"
            for r in records
        )
    return f"<list>{''.join(rows)}</list>"


@settings(max_examples=120)
@given(RECORDS, RECORDS, RECORDS, st.sampled_from(["json", "txt", "xml", "fields.xml"]), WORDS)
def test_any_edit_gives_a_task_that_validates_or_a_refusal(drafted, kept, before, after, form, word):
    seed, end = (written_as(form, kept + records) for records in (before, after))
    try:
        task = drafted(f'Change it to "{word}" and add Ash after Elm.', seed, end, f"Documents/d.{form}")
    except Refused as refusal:
        assert "nothing that a check can read" in str(refusal)  # noqa: PT017
    else:
        assert task.grade(end)
        assert not task.grade(seed)


def test_records_may_be_stored_in_any_order_where_saving_reorders_them(drafted):
    def library(*books):
        titles = {1: "Ash", 2: "Box", 3: "Elm", 4: "Fig"}
        return "<l>" + "".join(f'<book id="{n}"><title>{titles[n]}</title></book>' for n in books) + "</l>"

    seed, end = library(1, 2, 3, 4), library(1, 2, 4)
    drafted("Delete the book Elm.", seed, end).separates(wrong=[library(2, 4, 1)])
    task = drafted("Delete the book Elm.", seed, end, resaved=library(4, 1, 2, 3))
    task.separates(right=[library(2, 4, 1)], wrong=[library(2, 4), library(1, 2, 3)])


def test_a_failure_names_the_field_of_a_new_record(drafted):
    people = '<pay key="1" name="Baker"/><pay key="2" name="Grocer"/>'
    old = '<op memo="Bread and a long list of other things for the week" payee="1" sum="5"/>'
    book = f"<b>{people}{old}{{}}</b>"
    task = drafted("Pay the Grocer 12 for Figs.", book.format(""), book.format('<op memo="Figs" payee="2" sum="12"/>'))
    found = task.grade(book.format('<op memo="Figs" payee="1" sum="12"/>')).explain()
    assert 'attributes/payee: expected "2", found "1"' in found


def test_stubs_follow_the_entries_that_they_point_at(drafted):
    def words(entries, lesson):
        rows = "".join(f'<entry id="{n}"><text>{word}</text></entry>' for n, word in enumerate(entries))
        stubs = "".join(f'<entry id="{entries.index(word)}"/>' for word in lesson)
        return f"<v><entries>{rows}</entries><lesson>{stubs}</lesson></v>"

    kept = ["tree", "river", "spoon"]
    task = drafted('Remove "bread".', words(["tree", "bread", *kept[1:]], ["bread", "spoon"]), words(kept, ["spoon"]))
    task.separates(wrong=[words(kept, ["river"]), words(["tree", "rover", "spoon"], ["spoon"])])


def test_rows_shift_between_a_deletion_and_an_insertion(drafted):
    seed, end = "Oat,1\nRye,1\nSpelt,1\nWheat,1\n", "Rye,1\nSpelt,1\nBarley,7\nWheat,1\n"
    task = drafted("Delete the Oat row, and add Barley with 7.", seed, end, "Documents/s.csv")
    task.separates(right=[end.replace("\n", "\r\n")], wrong=[end.replace("Spelt,1", "Spelt,2"), "\n" + end])


def test_a_serial_number_is_an_id(drafted):
    book = '<b><Account Number="1" Name="Cash"/><Account Number="2" Name="Bank"/><Op Ac="1" Memo="Tea"/>{}</b>'
    task = drafted("Enter Figs in Bank.", book.format(""), book.format('<Op Ac="2" Memo="Figs"/>'))
    task.separates(wrong=[book.format('<Op Ac="1" Memo="Figs"/>')])


def test_a_changed_document_with_no_view_is_noted_and_costs_no_other_its_guard(drafted):
    seed = {"Documents/a.txt": "one\n", "Documents/keep.txt": "mine\n", "Documents/b.bin": b"\0\1"}
    end = seed | {"Documents/a.txt": "one\ntwo\n", "Documents/b.bin": b"\0\2"}
    task = drafted('Add "two".', seed, end)
    task.separates(wrong=[end | {"Documents/keep.txt": ""}, end | {"Documents/b.bin": b"\0\3"}])
    assert task.notes[0].startswith("Documents/b.bin was changed, and no reading shows what it holds")


def test_many_edited_files_are_one_check(drafted):
    seed = {f"Documents/{n}.txt": "one\n" for n in range(18)}
    task = drafted('Add "two" to each list.', seed, dict.fromkeys(seed, "one\ntwo\n"))
    assert [check["kind"] for check in task.task["checks"]] == ["matches_end", "unchanged"]
    task.separates(wrong=[dict.fromkeys(seed, "one\ntwo\n") | {"Documents/17.txt": "one\n"}])
