import gzip
import io
import json
import sqlite3
import zipfile
from contextlib import closing

import pytest

from pytest_rea.audit import grader
from pytest_rea.errors import Refused
from pytest_rea.fixes.audits import audit
from pytest_rea.hooks import hookimpl, plugin_manager
from pytest_rea.tasks.case import open_case
from tests.audit.conftest import BARE, END, FILE, SEED, write_task

BOOKS = [("The Salt Orchard", "12.5"), ("Field Notes on Fog", "8.25"), ("Nine Winters North", "30.75")]
NEW_BOOK = ("Maps of Small Rivers", "19.95")
ADD_BOOK = 'Add the book "Maps of Small Rivers" with the price 19.95.'


def serialize_xml(books, saved="2026-01-02T10:00:00"):
    rows = "".join(
        f'  <book id="{n}" title="{title}" price="{price}"/>\n' for n, (title, price) in enumerate(books, 11)
    )
    return f'<?xml version="1.0"?>\n<shelf modified="{saved}" zoom="100">\n{rows}</shelf>\n'.encode()


def serialize_zip(books):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("shelf.xml", serialize_xml(books))
        archive.writestr("cover.bin", b"\0\1\2")
    return stream.getvalue()


def serialize_database(books):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT, price REAL, cover BLOB)")
        database.executemany("INSERT INTO books (title, price, cover) VALUES (?, ?, x'00ff')", books)
        database.execute("CREATE TRIGGER refuse BEFORE DELETE ON books BEGIN SELECT RAISE(ABORT, 'ran'); END")
        database.commit()
        return database.serialize()


FORMATS = {
    "shelf.xml": serialize_xml,
    "shelf.gz": lambda books: gzip.compress(serialize_xml(books)),
    "shelf.zip": serialize_zip,
    "shelf.db": serialize_database,
    "shelf.json": lambda books: json.dumps({"books": [{"title": t, "price": float(p)} for t, p in books]}),
    "shelf.csv": lambda books: "title,price\r\n" + "".join(f"{title},{price}\r\n" for title, price in books),
}


def list_families(found):
    return {survivor.family for survivor in found.survivors}


def apply_suggested_fixes(directory, found):
    """Do as the audit says: add each new check, and put each replacement in place of the check at fault."""
    task = open_case(directory).task
    checks = {check["id"]: check for check in task.checks}
    for survivor in found.survivors:
        checks.pop(survivor.failing[0], None) if survivor.failing else None
        checks[survivor.check["id"]] = survivor.check
    write_task(directory, task.prompt, list(checks.values()))
    return open_case(directory)


def test_a_drafted_task_has_no_survivor(capture):
    found = audit(open_case(capture()))
    assert (found.survivors, found.score) == ([], 1)
    assert set(found.families) >= {"undone", "near-miss", "overwritten", "deleted", "file", "line-ends", "leftovers"}


def test_a_bare_check_lets_a_near_miss_and_damage_through(capture):
    found = audit(open_case(capture(checks=BARE)))
    assert list_families(found) == {"near-miss", "twice", "overwritten", "deleted"}
    sentence = f'The task passes a copy of {FILE} in which line 3 is "- bank at 13:30", not "- bank at 3:30".'
    assert sentence in [survivor.sentence for survivor in found.survivors]
    assert found.score == pytest.approx(1 - len(found.survivors) / found.tried)


def test_the_suggested_checks_validate_and_leave_no_survivor(capture):
    directory = capture(checks=BARE)
    repaired = apply_suggested_fixes(directory, audit(open_case(directory)))
    assert repaired.validate().passed
    assert audit(repaired).survivors == []


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_altered(capture, name):
    file, write = f"Documents/{name}", FORMATS[name]
    homes = {file: write(BOOKS)}, {file: write([*BOOKS, NEW_BOOK])}
    assert audit(open_case(capture(*homes, ADD_BOOK))).survivors == []
    weak = capture(*homes, ADD_BOOK, [{"id": "guard-there", "kind": "file_present", "file": file}], "weak")
    found = audit(open_case(weak))
    assert list_families(found) == {"file"}
    for _ in range(3):
        found = audit(apply_suggested_fixes(weak, found))
    assert found.survivors == []


def test_a_count_does_not_say_which_record_went(capture):
    file = "Documents/shelf.xml"
    check = {"kind": "member_count", "file": file, "pointer": "/root/children", "equals": 2}
    directory = capture(
        {file: serialize_xml(BOOKS)}, {file: serialize_xml(BOOKS[:2])}, 'Delete "Nine Winters North".', [check]
    )
    found = audit(open_case(directory))
    assert found.families["undone"]["survived"] == 0
    assert any('is "The Salt Oops", not "The Salt Orchard"' in survivor.sentence for survivor in found.survivors)


def test_a_place_that_the_prompt_leaves_free_is_not_demanded(capture):
    end = {FILE: SEED.replace("- post office\n", "- post office\n- buy stamps\n")}
    checks = [
        {"kind": "lines_present", "file": FILE, "lines": ["- buy stamps"]},
        {"id": "guard-rest", "kind": "unchanged", "file": FILE, "except_lines": ["- buy stamps"]},
    ]
    found = audit(open_case(capture(None, end, 'Add "- buy stamps" to my list.', checks)))
    assert found.survivors == []
    assert [(each.decision, each.option) for each in found.unconfirmed] == [("todo/buy-stamps/position", "anywhere")]
    placed = capture(None, end, 'Add "- buy stamps" directly after "- post office".', checks, "placed")
    assert list_families(audit(open_case(placed))) == {"neighbour"}


SHELF = "Documents/shelf.xml"
NEW = "/root/children/[@title=Maps of Small Rivers]"
TITLE_ONLY = [
    {"kind": "member_count", "file": SHELF, "pointer": "/root/children", "matching": NEW[15:], "equals": 1},
    {"id": "guard-rest", "kind": "unchanged", "file": SHELF, "except": [NEW], "ignore": ["/root/attributes/modified"]},
]
SHELVES = {SHELF: serialize_xml(BOOKS)}, {SHELF: serialize_xml([*BOOKS, NEW_BOOK], saved="2026-01-03T11:12:13")}


def list_reasons(found):
    return {free.reason: free.places for free in found.free if free.places}


def test_silence_frees_no_value_but_a_made_up_id_or_time_is_only_listed(capture):
    found = audit(open_case(capture(*SHELVES, 'Add "Maps of Small Rivers".', TITLE_ONLY)))
    (survivor,) = found.survivors
    assert survivor.places == ["/root/children/[name=book][@id=14]/attributes/price"]
    assert list_reasons(found)["it looks like the time of a save"] == ["/root/attributes/modified"]
    assert list_reasons(found)["it looks like an id that the application made up"][0].endswith("/attributes/id")


def test_an_id_that_the_prompt_gives_must_be_held(capture):
    found = audit(open_case(capture(*SHELVES, 'Add "Maps of Small Rivers" as number 14.', TITLE_ONLY)))
    assert [survivor.places[0].rpartition("/")[2] for survivor in found.survivors] == ["id", "price"]


def test_a_value_in_which_right_attempts_differ_is_only_listed(capture):
    other = {"right/cheaper": {SHELF: serialize_xml([*BOOKS, (NEW_BOOK[0], "5")])}}
    found = audit(open_case(capture(*SHELVES, 'Add "Maps of Small Rivers".', TITLE_ONLY, attempts=other)))
    assert found.survivors == []
    assert "right attempts differ there" in list_reasons(found)


def test_a_plugin_may_call_a_value_noise(capture):
    class Plugin:
        @hookimpl
        def rea_noise(self, change):
            return "market" if (change.trail, change.name) == (("shelf", "book"), "price") else None

    case = open_case(capture(*SHELVES, 'Add "Maps of Small Rivers".', TITLE_ONLY))
    plugin_manager().register(plugin := Plugin())
    try:
        found = audit(case)
    finally:
        plugin_manager().unregister(plugin)
    assert found.survivors == []
    assert "a plugin calls it market" in list_reasons(found)


@pytest.mark.parametrize(("resaved", "survivors"), [(7, 0), (5, 1)])
def test_a_name_frees_nothing_that_no_save_changed(capture, resaved, survivors):
    def home(bank, cursor):
        return {file: json.dumps({"bank": bank, "cursor_balance": cursor})}

    file = "Documents/fund.json"
    checks = [
        {"kind": "value_equals", "file": file, "pointer": "/bank", "value": "Tide"},
        {"id": "guard-rest", "kind": "unchanged", "file": file, "ignore": ["/bank", "/cursor_balance"]},
    ]
    homes = home("Quay", 5), home("Tide", resaved)
    directory = capture(*homes, 'Change the bank to "Tide".', checks, attempts={"resaved": home("Quay", resaved)})
    assert len(audit(open_case(directory)).survivors) == survivors


def test_a_check_on_a_made_up_id_is_named_and_mended(capture):
    file, item = "Documents/notes.json", {"text": "Ferns", "uid": "5b1f0c7e-22d4-4a7b-9c11-0e6d2f3a8b47"}
    check = {"id": "fragile", "kind": "matches_end", "file": file}
    directory = capture({file: '{"notes": []}'}, {file: json.dumps({"notes": [item]})}, 'Add "Ferns".', [check])
    (survivor,) = audit(open_case(directory)).survivors
    assert (survivor.family, survivor.failing) == ("noise", ["fragile"])
    assert "task.json:1: fragile is at fault" in survivor.remedy
    assert survivor.check == check | {"ignore": ["/notes/*/uid"]}


def test_a_guard_on_the_order_of_rows_is_named_and_mended(capture):
    file = "Documents/shelf.db"
    check = {"id": "all", "kind": "matches_end", "file": file, "reading": "records/2"}
    directory = capture(
        {file: serialize_database(BOOKS)}, {file: serialize_database([*BOOKS, NEW_BOOK])}, ADD_BOOK, [check]
    )
    (survivor,) = (survivor for survivor in audit(open_case(directory)).survivors if survivor.must == "pass")
    assert (survivor.family, survivor.check["unordered"]) == ("reordered", ["/tables/books/*"])


def test_a_folder_guard_must_let_a_backup_be(capture):
    guard = {"id": "guard-folder", "kind": "unchanged", "folder": "Documents", "except": ["/todo.txt"]}
    (survivor,) = audit(open_case(capture(checks=[{"kind": "matches_end", "file": FILE}, guard]))).survivors
    assert (survivor.family, survivor.check) == ("leftovers", guard | {"ignore_leftovers": True})


@pytest.mark.parametrize(("where", "unheld"), [({"price": 19.95}, []), ({}, ["price in row 4 of books"])])
def test_checks_that_read_a_file_in_two_ways_both_see_each_copy(capture, where, unheld):
    file = "Documents/shelf.db"
    checks = [
        {"kind": "row_present", "file": file, "table": "books", "where": {"title": NEW_BOOK[0], **where}},
        {"id": "guard-rest", "kind": "unchanged", "file": file, "reading": "records/2", "unordered": ["/tables/*/*"]}
        | {"except": [f"/tables/books/[title={NEW_BOOK[0]}]"]},
    ]
    directory = capture(
        {file: serialize_database(BOOKS)}, {file: serialize_database([*BOOKS, NEW_BOOK])}, ADD_BOOK, checks
    )
    misses = [survivor for survivor in audit(open_case(directory)).survivors if survivor.family == "near-miss"]
    assert [survivor.places[0] for survivor in misses] == unheld


def test_settings_are_altered(capture):
    file, text = ".config/app/app.conf", "[app]\nauthor_name={}\nauthor_mail=a@example.org\nwindow_width={}\n"
    check = {"kind": "value_equals", "file": file, "pointer": "/groups/app/author_name", "value": "Ada Lund"}
    homes = {file: text.format("Unknown", 800)}, {file: text.format("Ada Lund", 900)}
    found = audit(open_case(capture(*homes, 'Set the author name to "Ada Lund".', [check])))
    assert list_families(found) == {"overwritten"}
    assert all("author_mail" in survivor.sentence for survivor in found.survivors)


ONLY_THE_LIST = [{"kind": "matches_end", "file": FILE}]


def test_other_documents_are_damaged_too(capture):
    other = {"Documents/letter.txt": "Dear Ada,\nthank you for the plums.\n"}
    found = audit(open_case(capture({FILE: SEED} | other, {FILE: END} | other, checks=ONLY_THE_LIST)))
    assert {survivor.file for survivor in found.survivors} == set(other)
    assert {survivor.check["kind"] for survivor in found.survivors} == {"unchanged"}


def test_a_file_that_should_be_gone_comes_back(capture):
    directory = capture({FILE: SEED, "Documents/old.txt": "old\n"}, checks=ONLY_THE_LIST)
    found = audit(open_case(directory))
    assert [s.sentence for s in found.survivors] == [
        "The task passes a home in which Documents/old.txt is still there."
    ]
    assert audit(apply_suggested_fixes(directory, found)).survivors == []


def test_the_content_of_a_new_file_is_altered(capture):
    file = "Documents/packing.txt"
    check = {"kind": "lines_present", "file": file, "lines": ["Boots", "Map"]}
    homes = {FILE: SEED}, {FILE: SEED, file: "Boots\nMap\nFlask\n"}
    found = audit(open_case(capture(*homes, "List Boots, Map and Flask, in this order.", [check])))
    assert {survivor.family: survivor.places for survivor in found.survivors if survivor.file == file} == {
        "undone": ["line 3"],
        "near-miss": ["line 3"],
        "twice": ["line 1"],
        "neighbour": ["line 1"],
        "empty": ["line 3"],
    }


def test_recorded_attempts_are_graded(capture):
    attempts = {
        "wrong/late": {FILE: END.replace("3:30", "13:30")},
        "right/same": {FILE: END},
        "right/other": {FILE: SEED},
    }
    found = audit(open_case(capture(checks=BARE, attempts=attempts)))
    assert found.families["right-attempt"] == {"must": "pass", "tried": 2, "survived": 1}
    assert "The task passes the recorded attempt wrong/late." in [survivor.sentence for survivor in found.survivors]


def test_one_seed_gives_one_audit(capture):
    case = open_case(capture(checks=BARE))
    assert audit(case, 1) == audit(case, 1)


@pytest.fixture
def gradings(monkeypatch):
    checks, evaluate = [], grader.evaluate
    monkeypatch.setattr(grader, "evaluate", lambda check, *rest: checks.append(check) or evaluate(check, *rest))
    return checks


def test_the_few_unchecked_changes_among_many_are_all_listed(capture, gradings):
    def parts(status):
        return {file: json.dumps([{"name": f"part {n}", "status": status} for n in range(600)])}

    file = "Documents/parts.json"
    forgotten = ["/[name=part 17]/status", "/[name=part 599]/status"]
    check = {"kind": "matches_end", "file": file, "ignore": forgotten}
    found = audit(open_case(capture(parts("open"), parts("closed"), "Close every part.", [check])))
    assert {survivor.family: survivor.places for survivor in found.survivors} == {
        "undone": forgotten,
        "near-miss": forgotten,
    }
    assert len(gradings) < 100


def test_many_moved_files_take_few_gradings(capture, gradings):
    seed, end = ({f"Documents/{directory}/{n}.txt": f"note {n}\n" for n in range(300)} for directory in ("in", "out"))
    check = {"kind": "matches_end", "folder": "Documents", "ignore": ["/out/7.txt"], "ignore_leftovers": True}
    found = audit(open_case(capture(seed, end, "Move them all.", [check])))
    assert [survivor.places for survivor in found.survivors] == [["Documents/out/7.txt"]] * 2
    assert len(gradings) < 50


def test_a_task_that_fails_its_end_is_refused(capture):
    with pytest.raises(Refused, match="does not pass on its own end"):
        audit(open_case(capture(checks=[BARE[0] | {"contains": "4:30"}])))


def test_a_changed_file_that_cannot_be_altered_counts_against_the_score(capture):
    file = "Documents/a.json"
    checks = [{"kind": "matches_end", "file": file}]
    found = audit(open_case(capture({file: "[1]"}, {file: "[" * 5000 + "]" * 5000}, "Nest it.", checks)))
    assert (list_families(found), found.untried) == ({"untried"}, 1)
    assert found.score < 1


def test_a_new_settings_file_is_altered(capture):
    file = ".config/app/app.conf"
    homes = {FILE: SEED}, {FILE: SEED, file: "[app]\nauthor=Ada Lund\ntheme=dark\n"}
    check = {"kind": "value_equals", "file": file, "pointer": "/groups/app/theme", "value": "dark"}
    found = audit(open_case(capture(*homes, 'Set the author to "Ada Lund".', [check])))
    assert "near-miss" in list_families(found)
    assert all(survivor.check for survivor in found.survivors)


def drop_a_table(directory):
    for home in ("seed", "end"):
        (directory / home / "Documents/shelf.db").write_bytes(serialize_database(BOOKS))
    with closing(sqlite3.connect(directory / "end/Documents/shelf.db")) as database:
        database.execute("DROP TABLE books")


def add_an_oversized_neighbour(directory):
    for home in ("seed", "end"):
        with (directory / home / "Documents/film.bin").open("wb") as stream:
            stream.truncate(2**31)


def link_out_of_the_home(directory):
    (directory / "outside.txt").write_text("outside\n")
    (directory / "end/Documents/link.txt").symlink_to(directory / "outside.txt")


def replace_file_with_directory(directory):
    (directory / "seed/Documents/plans").write_text("plans\n")
    (directory / "end/Documents/plans").mkdir()
    (directory / "end/Documents/plans/may.txt").write_text("plans\n")


@pytest.mark.parametrize(
    "oddity", [drop_a_table, add_an_oversized_neighbour, link_out_of_the_home, replace_file_with_directory]
)
@pytest.mark.parametrize("guards", [[], [{"id": "guard-all", "kind": "matches_end", "folder": "Documents"}]])
def test_an_odd_home_gets_an_audit_or_a_refusal(capture, oddity, guards):
    directory = capture(checks=[*ONLY_THE_LIST, *guards])
    oddity(directory)
    case = open_case(directory)
    if not case.grade_state(case.end):
        with pytest.raises(Refused, match="does not pass on its own end"):
            audit(case)
    elif not guards:
        assert any(survivor.file != FILE for survivor in audit(case).survivors)
    else:
        assert list_families(audit(case)) <= {"leftovers", "untried"}
