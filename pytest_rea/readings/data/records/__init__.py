"""The `records/2` reading: an SQLite database, with its committed log.

`tables` has each table's rows as objects by column. `schema` has each table, index, view and trigger, and `pragmas` has
user_version and application_id.

Not visible: the order of rows, implicit row ids, statistics, `sqlite_sequence`, constraint names and the spelling of
SQL.

Limits: 10 seconds to list a virtual table.
"""

from importlib import import_module

from pytest_rea.grading.traits import STORED
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.reading import OpenFile, Reading
from pytest_rea.views.formats import SQLITE_MAGIC

TRAITS = STORED._replace(
    places={
        "/tables/*": "the table {1}",
        "/tables/*/*/*": "{3} in row {2} of {1}",
        "/schema/*": "the definition of {1}",
    },
    unordered=("/tables/*/*",),
)


def is_database(file: OpenFile) -> bool:
    return file.data.startswith(SQLITE_MAGIC)


def read(file: OpenFile) -> object:
    return import_module(f"{__name__}.database").read(file)


@hookimpl
def rea_readings() -> list[Reading]:
    return [Reading("records/2", is_database, read, TRAITS, rank=1)]
