import shutil
import sqlite3
from contextlib import closing

import pytest

from pytest_rea.grading.evaluate import evaluate
from pytest_rea.readings.state import FileViews, serialize_entry
from pytest_rea.views import sqlite
from pytest_rea.views.files import FolderFiles
from pytest_rea.views.limits import REA
from tests.grading.support import database, entry_of, outcome, state_of

COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {})"


def tables_of(script, **options):
    return entry_of(database(script, **options))["view"]["tables"]


def entry_in(home):
    before = {path.name: path.read_bytes() for path in home.iterdir()}
    entry = serialize_entry(FileViews(FolderFiles(home))["a.db"])
    assert {path.name: path.read_bytes() for path in home.iterdir()} == before
    return entry


@pytest.fixture
def left_open(tmp_path):
    """A copy of a database's folder, taken while the connection that ran a script is still open."""

    def copy(script):
        (tmp_path / "live").mkdir()
        with closing(sqlite3.connect(tmp_path / "live/a.db", isolation_level=None)) as connection:
            connection.executescript("PRAGMA synchronous = OFF;" * ("wal" in script) + script)
            return shutil.copytree(tmp_path / "live", tmp_path / "home")

    return copy


def test_cells():
    cells = (
        "NULL, 1, 2.5, 'é', x'00ff', 9007199254740991, -9007199254740992, 1e999, -1e999, -0.0, CAST(x'61ff' AS TEXT)"
    )
    [row] = tables_of(f"CREATE TABLE t AS SELECT {cells}")["t"]["rows"]
    assert row[:6] == [None, 1, 2.5, "é", {"blob_hex": "00ff"}, 9007199254740991]
    assert row[6:10] == [{"integer": "-9007199254740992"}, "Infinity", "-Infinity", "-0"]
    assert row[10] == {"text": "a\ufffd", "bytes_hex": "61ff"}


def test_only_ordinary_tables_are_listed_in_schema_order():
    tables = tables_of("""
        CREATE TABLE z (id INTEGER PRIMARY KEY AUTOINCREMENT); CREATE VIEW broken AS SELECT * FROM gone;
        CREATE VIRTUAL TABLE search USING fts5(a); CREATE TABLE sqliteish (a); CREATE TABLE a (a); ANALYZE;
    """)
    assert list(tables) == ["z", "sqliteish", "a"]


@pytest.mark.parametrize(
    "name",
    ['a "b"', "select", "x'; DROP TABLE t; --", "a/b~", "", "表", "?", "pragma_table_list", "pragma_table_xinfo"],
)
def test_odd_names(name):
    quoted = '"{}"'.format(name.replace('"', '""'))
    tables = tables_of(f"CREATE TABLE {quoted} ({quoted}); INSERT INTO {quoted} VALUES (1)")
    assert tables == {name: {"columns": [name], "primary_key": [], "rows": [[1]], "truncated": False}}


def test_rows_come_in_storage_order_whatever_the_indexes():
    tables = tables_of("""
        CREATE TABLE keyed (a, b, PRIMARY KEY (b, a)) WITHOUT ROWID; CREATE INDEX by_a ON keyed (a);
        INSERT INTO keyed VALUES (1, 9), (2, 8);
        CREATE TABLE plain (a UNIQUE); INSERT INTO plain VALUES (2), (1);
    """)
    assert (tables["keyed"]["primary_key"], tables["keyed"]["rows"]) == (["b", "a"], [[2, 8], [1, 9]])
    assert tables["plain"]["rows"] == [[2], [1]]


def test_a_table_keyed_by_the_applications_own_collation():
    tables = tables_of(
        "CREATE TABLE tags (tag PRIMARY KEY COLLATE backwards) WITHOUT ROWID; INSERT INTO tags VALUES ('a'), ('b')",
        prepare=lambda connection: connection.create_collation("backwards", lambda a, b: (a < b) - (a > b)),
    )
    assert tables["tags"]["rows"] == [["b"], ["a"]]


@pytest.mark.parametrize("pragma", ["page_size = 512", "page_size = 65536", "encoding = 'UTF-16be'"])
def test_page_sizes_and_encodings(pragma):
    assert tables_of(f"PRAGMA {pragma}; CREATE TABLE t AS SELECT 'é' AS a")["t"]["rows"] == [["é"]]


def test_generated_columns():
    table = tables_of("CREATE TABLE t (a, b AS (a * 2), c AS (a + 1) STORED); INSERT INTO t VALUES (5)")["t"]
    assert (table["columns"], table["rows"]) == (["a", "b", "c"], [[5, 10, 6]])


def test_a_table_that_fails_leaves_the_others_readable():
    data = database(
        "CREATE TABLE odd (a, b AS (own(a))); INSERT INTO odd VALUES (1); CREATE TABLE fine (a)",
        lambda connection: connection.create_function("own", 1, abs, deterministic=True),
    )
    assert outcome(data, "row_count", table="odd", at_least=0) == "undecided"
    assert outcome(data, "row_count", table="fine", equals=0) == "passed"


@pytest.mark.parametrize("column", ["b AS (zeroblob(100000))", f"b DEFAULT '{'x' * 100_000}'"], ids=["as", "default"])
def test_what_a_small_file_generates_is_bounded(monkeypatch, column):
    monkeypatch.setattr(sqlite, "MAX_GENERATED_BYTES", 1 << 20)
    script = f"CREATE TABLE t AS {COUNTING.format(20)} SELECT i FROM n; ALTER TABLE t ADD COLUMN {column}"
    assert "over the limit of 1 MiB" in tables_of(script)["t"]["error"]


def test_the_time_that_generated_columns_take_is_bounded(monkeypatch):
    monkeypatch.setattr(sqlite, "MAX_GENERATING_SECONDS", -1)
    assert "seconds" in tables_of("CREATE TABLE t (a, b AS (a)); INSERT INTO t VALUES (1)")["t"]["error"]


def test_a_row_check_reads_only_its_table():
    state = state_of({"a.db": database("CREATE TABLE a (x); CREATE TABLE b (x)")})
    assert evaluate({"kind": "row_count", "file": "a.db", "table": "b", "equals": 0}, state).passed
    assert list(state["a.db"]["view"]["tables"].read) == ["b"]


def test_reas_limits():
    tables = "".join(f"CREATE TABLE t{number} (a);" for number in range(64))
    view = entry_of(database(f"CREATE TABLE t AS {COUNTING.format(501)} SELECT i FROM n; {tables}"), limits=REA)["view"]
    assert (len(view["tables"]), view["tables_truncated"]) == (64, True)
    assert (len(view["tables"]["t"]["rows"]), view["tables"]["t"]["truncated"]) == (500, True)


def test_the_log_is_replayed_up_to_its_last_commit(left_open):
    home = left_open(f"""
        PRAGMA journal_mode = wal; PRAGMA cache_size = 1; CREATE TABLE t (a); INSERT INTO t VALUES ('saved');
        BEGIN; {COUNTING.format(200)} INSERT INTO t SELECT zeroblob(1000) FROM n;
    """)
    log = (home / "a.db-wal").read_bytes()
    assert len(log) > 100_000
    assert entry_in(home)["view"]["tables"]["t"]["rows"] == [["saved"]]
    (home / "a.db-wal").write_bytes(log[:-50_001])
    assert entry_in(home)["view"]["tables"]["t"]["rows"] == [["saved"]]
    (home / "a.db-wal").unlink()
    assert entry_in(home)["view"]["tables"] == {}


def test_a_hot_journal_is_rolled_back(left_open):
    home = left_open(f"""
        PRAGMA cache_size = 1; CREATE TABLE t AS {COUNTING.format(60)} SELECT 'saved' AS a, zeroblob(1000) FROM n;
        BEGIN; UPDATE t SET a = 'never';
    """)
    assert b"never" in (home / "a.db").read_bytes()
    assert [row[0] for row in entry_in(home)["view"]["tables"]["t"]["rows"]] == ["saved"] * 60


def test_a_journal_that_claims_a_huge_database_is_refused(left_open):
    home = left_open(f"""
        PRAGMA cache_size = 1; CREATE TABLE t AS {COUNTING.format(60)} SELECT zeroblob(1000) AS a FROM n;
        BEGIN; UPDATE t SET a = 1;
    """)
    journal = bytearray((home / "a.db-journal").read_bytes())
    # The journal's header holds the size to restore, and the database's own header is made to defer to it.
    journal[16:20] = (100_000).to_bytes(4)
    (home / "a.db-journal").write_bytes(journal)
    data = (home / "a.db").read_bytes()
    (home / "a.db").write_bytes(data[:28] + bytes(4) + data[32:])
    assert "over the limit of 128 MiB" in entry_in(home)["error"]


@pytest.mark.parametrize("mode", ["persist", "truncate"])
def test_a_cold_journal_changes_nothing(left_open, mode):
    home = left_open(f"PRAGMA journal_mode = {mode}; CREATE TABLE t (a); INSERT INTO t VALUES (1)")
    assert (home / "a.db-journal").exists()
    assert entry_in(home)["view"]["tables"]["t"]["rows"] == [[1]]


def test_a_journal_that_names_another_file_is_not_rolled_back():
    state = state_of({"a.db": database("CREATE TABLE t (a)"), "a.db-journal": b"other" + sqlite.JOURNAL_MAGIC})
    assert "several databases" in state["a.db"]["error"]


def test_a_log_that_cannot_be_read_leaves_no_view(tmp_path):
    (tmp_path / "a.db").write_bytes(database("CREATE TABLE t (a)"))
    (tmp_path / "a.db-wal").mkdir()
    assert "its -wal file: the path is a folder" in FileViews(FolderFiles(tmp_path))["a.db"]["error"]


def test_a_cut_database_passes_nothing():
    data = database(f"CREATE TABLE t AS {COUNTING.format(3000)} SELECT i FROM n")
    for size in (16, 100, 4096, len(data) - 4096):
        assert outcome(data[:size], "row_absent", table="t", where={"i": 3000}) == "undecided", size
