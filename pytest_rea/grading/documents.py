"""The view that a check reads, and the rules for files that have none."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pytest_rea.grading.reading_keys import get_reading_name
from pytest_rea.grading.traits import STORED, Traits
from pytest_rea.grading.verdicts import Failure, State, Undecided

CUT = "the view holds only part of the file"


class Document(NamedTuple):
    format: str
    view: Any
    # The view may leave something out. For an archive this speaks of its listing alone.
    cut: bool
    # Why a file that set out to be XML or JSON is read as text.
    malformed: str | None = None
    traits: Traits = STORED
    # For the table of values in a range: its sheet, and the numbers of its first row and column.
    origin: tuple[str, int, int] | None = None
    # Whether an empty list differs from a missing key. An unset dconf key has its schema's default instead.
    keeps_empty_lists: bool = False

    @property
    def nature(self) -> str:
        return f"a file that reads as {self.format}" + (f" ({self.malformed})" if self.malformed else "")


def is_cut(format_name: str, view: Any) -> bool:
    if format_name == "sqlite":
        tables = view["tables"].values()
        return bool(view["tables_truncated"]) or any("error" in table or table["truncated"] for table in tables)
    return format_name in ("text", "xml", "zip") and bool(view["truncated"])


def open_entry(entry: Mapping[str, Any], what: str, whole_database: bool = True) -> Document:
    """The document of a file, a reading or an archive entry.

    Knowing whether a database is cut takes reading every table, which a check on one table can do without.
    """
    if error := entry.get("error") or entry.get("view_error"):
        raise Undecided(f"{what} cannot be read: {error}")
    if entry["format"] in ("binary", "dconf"):
        cause = entry.get("malformed") or "it is binary"
        raise Failure(f"no view of {what}: {cause}")
    view = entry["view"]
    cut = (whole_database or entry["format"] != "sqlite") and is_cut(entry["format"], view)
    traits = Traits(**entry["traits"]) if "traits" in entry else STORED
    return Document(entry["format"], view, cut, entry.get("malformed"), traits)


def file_entry(state: State, file: str) -> Mapping[str, Any] | None:
    entry = state.get(file)
    if entry is not None and entry.get("irregular"):
        raise Undecided(entry["error"])
    return entry


def open_document(state: State, file: str, reading: str | None = None) -> Document | None:
    """Return None for an absent file. `reading` is a result of `get_reading_key`."""
    entry = file_entry(state, file)
    if entry is None:
        return None
    if reading is None:
        return open_entry(entry, "the file")
    readings = entry.get("readings", {})
    name = get_reading_name(reading)
    if reading not in readings:
        raise Undecided(f"the file cannot be read: {entry.get('error') or f'no {name} reading was served'}")
    document = open_entry(readings[reading], f"the file's {name} reading")
    return document._replace(keeps_empty_lists=True) if entry.get("format") == "dconf" else document


def open_as(state: State, file: str, format_name: str) -> Document | None:
    if (entry := file_entry(state, file)) is None:
        return None
    document = open_entry(entry, "the file", whole_database=False)
    if document.format != format_name:
        raise Failure(f"{document.nature}, and this check needs {format_name}")
    return document
