import sqlite3
from contextlib import closing

import pytest

from tests.readings.files import read

SCRIPT = """
create table people(id integer primary key autoincrement, name text not null unique collate nocase);
create table loans(who references people(id) on delete cascade,
    days integer default 7 check(days>0), weeks as (days/7));
create unique index by_days on loans(days desc) where days < 9;
create view long_loans as select who from loans where days > 4 and who <> 'Otto';
create trigger loans after delete on loans begin delete from people; end;
create virtual table notes using fts5(title, body);
create virtual table old_notes using fts4(body);
create virtual table found using fts5(body, content='');
create virtual table names using fts5(name, content=people, content_rowid=id);
create virtual table plots using rtree(id, x0, x1);
insert into people values(1, 'Maud');
insert into notes values('Kiln', 'cone six');
insert into old_notes values('slip');
insert into found(rowid, body) values(1, 'glaze');
insert into plots values(1, 2, 3);
pragma user_version = 3;
"""


def database(script):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(script)
        return connection.serialize()


def test_virtual_tables_have_rows_and_their_shadows_do_not_show():
    tables = read(database(SCRIPT))["tables"]
    assert set(tables) == {"people", "loans", "notes", "old_notes", "found", "plots"}
    assert tables["notes"] == [{"title": "Kiln", "body": "cone six"}]
    assert tables["plots"] == [{"id": 1, "x0": 2, "x1": 3}]
    assert tables["people"] == [{"id": 1, "name": "Maud"}]
    assert tables["loans"] == []


def test_an_index_says_what_it_is_on():
    assert read(database(SCRIPT))["schema"]["by_days"] == {
        "type": "index",
        "table": "loans",
        "columns": ["days desc"],
        "unique": True,
        "where": "days < 9",
    }


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *((part, "") for part in (" autoincrement", " not null", " collate nocase", " desc")),
        *((part, "") for part in (" on delete cascade", " default 7", " check(days>0)", " where days < 9")),
        ("not null", "not null on conflict ignore"),
        ("cascade", "cascade deferrable initially deferred"),
        ("null unique", "null"),
        ("days integer", "days text"),
        ("days/7)", "days/8)"),
        ("days/7)", "days/7) stored"),
        ("nocase)", "nocase) strict"),
        ("unique index", "index"),
        ("'Otto'", "'otto'"),
        ("after delete", "before delete"),
        ("fts5(title, body", "fts5(title, body, tokenize=porter"),
        *((word, "'other'") for word in ("'cone six'", "'slip'", "'glaze'")),
        ("2, 3)", "2, 4)"),
        ("version = 3", "version = 4"),
    ],
)
def test_each_part_shows(old, new):
    assert old in SCRIPT
    assert read(database(SCRIPT.replace(old, new))) != read(database(SCRIPT))


def test_upkeep_and_an_editors_spelling_do_not_show():
    rebuilt = """CREATE TABLE IF NOT EXISTS "people" ( -- members
        "id" INTEGER, [name] TEXT COLLATE NOCASE NOT NULL DEFAULT NULL,
        CONSTRAINT one UNIQUE("name"), PRIMARY KEY("id" AUTOINCREMENT)
    );"""
    script = rebuilt + SCRIPT.split(";", 1)[1].replace("on loans(days desc)", 'ON "loans" (`days` DESC)')
    upkeep = "insert into notes(notes) values('optimize'); analyze; vacuum;"
    assert read(database(script + upkeep)) == read(database(SCRIPT))


def test_text_is_read_without_its_applications_tokenizer():
    script = "create virtual table t using fts4(body, tokenize=porter); insert into t values('slip');"
    data = database(script).replace(b"tokenize=porter", b"tokenize=theirs")
    assert read(data)["tables"] == {"t": [{"docid": 1, "c0body": "slip"}]}
