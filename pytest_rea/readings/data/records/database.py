"""The rows of a database's tables, full-text and R*Tree tables included."""

import re
import sqlite3
from typing import Any, TypedDict

from pytest_rea.readings.data.records.schema import Schema
from pytest_rea.readings.normalization import Json, digest
from pytest_rea.readings.reading import OpenFile
from pytest_rea.views.limits import Unreadable
from pytest_rea.views.sqlite import generated_rows, json_cell, quoted

Rows = list[Json]
# The pages of any other module's table are in ordinary tables, which are read as they are.
MODULE = re.compile(r"using (fts[345]|rtree|rtree_i32|geopoly)\b")
CONTENT_OPTION = re.compile(r"[(,] ?content = ([^,)]*)")


class Records(TypedDict):
    tables: dict[str, Rows]
    schema: dict[str, Json]
    # The numbers that an application keeps in the header.
    pragmas: dict[str, int]


def read_stored_rows(file: OpenFile, name: str) -> Rows:
    """Return the rows of the ordinary table `name`, as objects keyed by column name."""
    view = file.get_view()
    table = view["tables"][name]
    if "error" in table or table["truncated"] or view["tables_truncated"]:
        raise Unreadable(f"the table {name}: {table.get('error', 'the view holds only part of the database')}")
    return [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]


def read_table_rows(database: sqlite3.Connection, table: str) -> Rows:
    query = f"SELECT * FROM {quoted(table)}"
    columns = [column for column, *_ in database.execute(f"{query} LIMIT 0").description]
    return [dict(zip(columns, map(json_cell, row), strict=True)) for row in generated_rows(database, query)]


def read_indexed_words(database: sqlite3.Connection, table: str, module: str) -> Rows:
    """Return the words in the index of `table`, a full-text table that stores no text."""
    source = f"fts5vocab(main, {quoted(table)}, instance)" if module == "fts5" else f"fts4aux(main, {quoted(table)})"
    database.execute(f"CREATE VIRTUAL TABLE temp.rea_words USING {source}")
    try:
        return [{"words": digest(repr(generated_rows(database, "SELECT * FROM temp.rea_words")).encode())}]
    finally:
        database.execute("DROP TABLE temp.rea_words")


def read_virtual_rows(database: sqlite3.Connection, table: str, sql: str) -> Rows | None:
    """Return the rows of the virtual `table`, or None if they come from other tables."""
    if not (module := MODULE.match(sql)):
        return None
    if content := CONTENT_OPTION.search(sql):
        return None if content[1].strip("'\" ") else read_indexed_words(database, table, module[1])
    try:
        return read_table_rows(database, table)
    except sqlite3.OperationalError as error:
        if "tokenizer" not in str(error):
            raise
        # Only its application can open it, but its text is kept in an ordinary table.
        return read_table_rows(database, f"{table}_content")


def read(file: OpenFile) -> Records:
    tables = {name: read_stored_rows(file, name) for name in file.get_view()["tables"]}
    database: Any = file.get_view()["tables"].database
    try:
        schema = Schema(database).read_definitions()
        for name, definition in schema.items():
            if definition["type"] != "virtual table":
                continue
            if (rows := read_virtual_rows(database, name, definition["sql"])) is not None:
                tables[name] = rows
        pragmas = {
            name: database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
        }
    except sqlite3.Error as error:
        raise Unreadable(f"the SQLite database is damaged: {error}") from None
    return Records(tables=tables, schema=schema, pragmas={name: value for name, value in pragmas.items() if value})
