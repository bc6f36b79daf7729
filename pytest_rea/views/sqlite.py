"""SQLite tables, read from a private copy so that nothing is ever written beside the original."""

import math
import sqlite3
import tempfile
import time
from collections.abc import Mapping
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

from pytest_rea.grading.machine_faults import record_machine_fault
from pytest_rea.grading.values import LazyObject
from pytest_rea.views.json import MAX_EXACT_INTEGER
from pytest_rea.views.limits import FILE_BYTES, Limits, Unreadable, refuse_past

# A virtual table has no pages of its own.
STORED_TABLES = """
    SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage AND name NOT LIKE 'sqlite!_%' ESCAPE '!'
    ORDER BY rowid
"""
JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")
VIRTUAL_COLUMN = 2
# Generated columns and defaults let a small file ask for any amount of work, so both size and time are bounded.
MAX_CELL_BYTES = 64 << 20
MAX_GENERATED_BYTES = 256 << 20
MAX_PLAIN_DEFAULT_LENGTH = 200
MAX_GENERATING_SECONDS = 10
MIN_BYTES_ROW = 4


def text_cell(data: bytes) -> Any:
    text = data.decode(errors="replace")
    return {"text": text, "bytes_hex": data.hex()} if "\ufffd" in text else text


def json_cell(cell: Any) -> Any:
    if type(cell) is bytes:
        return {"blob_hex": cell.hex()}
    if type(cell) is int and abs(cell) > MAX_EXACT_INTEGER:
        return {"integer": str(cell)}
    if type(cell) is float and (math.isinf(cell) or repr(cell) == "-0.0"):
        return "-0" if cell == 0 else "Infinity" if cell > 0 else "-Infinity"
    return cell


def size_of(database: sqlite3.Connection) -> int:
    return math.prod(database.execute(f"PRAGMA {factor}").fetchone()[0] for factor in ("page_count", "page_size"))


def load_database(data: bytes, sidecars: Mapping[str, bytes]) -> sqlite3.Connection:
    """SQLite itself replays the log or rolls back a hot journal, as the application's next start would."""
    if sidecars.get("-journal", b"").endswith(JOURNAL_MAGIC):
        # Such a journal ends with the path of another file, which a rollback would open and might delete.
        raise Unreadable("its -journal file belongs to an unfinished transaction over several databases")
    memory = sqlite3.connect(":memory:", check_same_thread=False)
    with tempfile.TemporaryDirectory(prefix="rea-") as directory:
        for suffix, content in {"": data, **sidecars}.items():
            Path(directory, "copy" + suffix).write_bytes(content)
        with closing(sqlite3.connect(Path(directory, "copy"))) as copy:
            copy.execute("PRAGMA synchronous = OFF")
            # A log or a journal can claim any number of pages.
            refuse_past(2 * FILE_BYTES, size_of(copy), "its size with its -wal or -journal file")
            copy.backup(memory)
    memory.execute("PRAGMA trusted_schema = OFF")
    memory.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_CELL_BYTES)
    memory.text_factory = text_cell
    return memory


def generated_rows(database: sqlite3.Connection, query: str) -> list[Any]:
    deadline = time.monotonic() + MAX_GENERATING_SECONDS
    rows, size = [], 0
    for row in database.execute(query):
        rows.append(row)
        size += sum(len(cell) if isinstance(cell, str | bytes) else len(str(cell)) for cell in row)
        refuse_past(MAX_GENERATED_BYTES, size, "what its generated columns and defaults hold")
        if time.monotonic() > deadline:
            raise Unreadable(
                record_machine_fault(f"its generated columns take over {MAX_GENERATING_SECONDS} seconds to compute")
            )
    return rows


def quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def in_storage_order(database: sqlite3.Connection, name: str) -> str:
    """What follows FROM to scan a table itself, and not an index that happens to hold all of its columns."""
    # Only a WITHOUT ROWID table answers as an index.
    if not (key := database.execute(f"PRAGMA index_xinfo({quoted(name)})").fetchall()):
        return f"{quoted(name)} NOT INDEXED"
    # It cannot be opened without its application's collations, though a scan never calls them.
    for *_, collation, _ in key:
        if isinstance(collation, str) and collation.upper() not in ("BINARY", "NOCASE", "RTRIM"):
            database.create_collation(collation, lambda one, other: (one > other) - (one < other))
    indexes = database.execute(f"PRAGMA index_list({quoted(name)})")
    primary = next((index for _, index, _, origin, _ in indexes if origin == "pk"), "")
    return f"{quoted(name)} INDEXED BY {quoted(str(primary))}"


def read_table(database: sqlite3.Connection, name: str, limits: Limits) -> dict[str, Any]:
    # A statement, since a table in the file may have the name of the function pragma_table_xinfo.
    columns = database.execute(f"PRAGMA table_xinfo({quoted(name)})").fetchall()
    most_rows = size_of(database) // MIN_BYTES_ROW
    query = f"SELECT * FROM {in_storage_order(database, name)} LIMIT {min(limits.rows, most_rows) + 1}"
    generates = any(
        hidden == VIRTUAL_COLUMN or len(str(default)) > MAX_PLAIN_DEFAULT_LENGTH for *_, default, _, hidden in columns
    )
    rows = generated_rows(database, query) if generates else database.execute(query).fetchall()
    if len(rows) > most_rows:
        raise Unreadable("it is damaged: it has more rows than its pages can hold")
    key_ranks = {str(column): rank for _, column, *_, rank, _ in columns}
    if any(json_cell(cell) is not cell for cell in chain.from_iterable(rows) if type(cell) is not str):
        rows = [tuple(map(json_cell, row)) for row in rows]
    return {
        "columns": [str(column) for _, column, *_ in columns],
        "primary_key": sorted(filter(key_ranks.get, key_ranks), key=key_ranks.__getitem__),
        "rows": rows[: limits.rows],
        "truncated": len(rows) > limits.rows,
    }


class Tables(LazyObject):
    """Each table is read when it is first asked for."""

    def __init__(self, database: sqlite3.Connection, names: list[str], limits: Limits) -> None:
        self.KEYS = tuple(names)
        self.database = database
        self.limits = limits
        self.read: dict[str, dict[str, Any]] = {}

    def __getitem__(self, name: str) -> dict[str, Any]:
        if name not in self.KEYS:
            raise KeyError(name)
        if name not in self.read:
            try:
                self.read[name] = read_table(self.database, name, self.limits)
            except (sqlite3.Error, UnicodeError, Unreadable) as error:
                self.read[name] = {"error": str(error)}
        return self.read[name]

    def __del__(self) -> None:
        self.database.close()


def sqlite_view(data: bytes, sidecars: Mapping[str, bytes], limits: Limits) -> dict[str, Any]:
    try:
        database = load_database(data, sidecars)
        shadows = [name for _, name, kind, *_ in database.execute("PRAGMA main.table_list") if kind == "shadow"]
        names = [name for (name,) in database.execute(STORED_TABLES) if isinstance(name, str) and name not in shadows]
    except (sqlite3.Error, UnicodeError) as error:
        raise Unreadable(f"the SQLite database is damaged: {error}") from None
    return {"tables": Tables(database, names[: limits.tables], limits), "tables_truncated": len(names) > limits.tables}
