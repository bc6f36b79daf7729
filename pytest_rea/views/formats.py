"""Telling formats apart. Each built-in format registers through the same hook as a plugin's."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from pytest_rea.grading.machine_faults import record_machine_fault
from pytest_rea.grading.values import keep_as_data
from pytest_rea.hooks import hookimpl, hooks
from pytest_rea.views.encodings import BYTES_SEARCHED_FOR_NUL, UTF_16_MARKS, EncodingMismatch
from pytest_rea.views.faults import build_reader_error
from pytest_rea.views.limits import Limits, Unreadable, refuse_past
from pytest_rea.views.text import keyfile_view, split_lines, text_view

# Spaces, byte order marks and the zero bytes of UTF-16 may come before a document's first characters.
PREFIX = re.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*+(.{0,12})", re.DOTALL)
XML_PREFIX = re.compile(rb"<(?:\?xml|!DOCTYPE|!--|[A-Za-z_\x80-\xff])")
PROCESSING_INSTRUCTION = re.compile(rb"<\?[A-Za-z_\x80-\xff]")
XML_SUFFIXES = (".xml", ".xbel", ".plist", ".svg", ".ui")
ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
GZIP_MAGIC = b"\x1f\x8b\x08"
SQLITE_MAGIC = b"SQLite format 3\0"
SIDECARS = ("-wal", "-journal")
DCONF_MAGIC = b"GVariant"


class Source(NamedTuple):
    """The `name` and `data` of a file or an archive entry to parse."""

    name: str
    data: bytes
    limits: Limits
    # "zip" or "gzip", when the bytes were unpacked from one.
    inside: str | None = None
    # The bytes of the file whose name is this one's plus a suffix, or None.
    sidecar: Callable[[str], bytes | None] = lambda suffix: None


def viewed(format_name: str, read: Callable[[], Any]) -> dict[str, Any]:
    try:
        return {"format": format_name, "view": read()}
    except EncodingMismatch as error:
        return {"format": "binary", "view": None, "malformed": str(error)}
    except Unreadable as error:
        return {"format": format_name, "view": None, "error": str(error)}


def refuse_nested(source: Source, what: str) -> None:
    if source.inside:
        raise Unreadable(f"{what} inside a {source.inside} file is not read")


def within_size(source: Source, view: Any) -> Any:
    refuse_past(source.limits.structured_bytes, len(source.data), "its size")
    return view


def read_database(source: Source) -> Any:
    from pytest_rea.views.sqlite import sqlite_view

    refuse_nested(source, "a database")
    sidecars = {}
    for suffix in SIDECARS:
        try:
            if (data := source.sidecar(suffix)) is not None:
                sidecars[suffix] = data
        except Unreadable as error:
            raise Unreadable(f"its {suffix} file: {error}") from None
    return sqlite_view(source.data, sidecars, source.limits)


def read_archive(source: Source) -> Any:
    from pytest_rea.views.zip import zip_view

    if source.inside == "zip":
        refuse_nested(source, "an archive")
    return zip_view(source.data, source.limits, lambda name, data: view_of(Source(name, data, source.limits, "zip")))


def read_markup(source: Source) -> dict[str, Any]:
    """A JSON or XML view; else why a file that set out to be one is not; else nothing."""
    name, data, limits = source.name.lower(), source.data, source.limits
    match = PREFIX.match(data)
    opening = match[1].replace(b"\0", b"") if match else b""
    malformed = {}
    if name.endswith(".json") or opening.startswith((b"{", b"[")):
        from pytest_rea.views.json import NotJson, json_view

        try:
            return {"format": "json", "view": within_size(source, json_view(data, limits))}
        except NotJson as error:
            # Key files and to-do lists open with a bracket too.
            malformed = {"malformed": str(error)} if name.endswith(".json") or opening[:1] == b"{" else {}
        except Unreadable as error:
            return {"format": "json", "view": None, "error": str(error)}
    claims_to_be_xml = name.endswith(XML_SUFFIXES) or XML_PREFIX.match(opening)
    if claims_to_be_xml or PROCESSING_INSTRUCTION.match(opening):
        from pytest_rea.views.xml import NotXml, xml_view

        try:
            return {"format": "xml", "view": xml_view(data, limits)}
        except NotXml as error:
            # A PHP script opens with a processing instruction too.
            return {"malformed": str(error)} if claims_to_be_xml else malformed
        except Unreadable as error:
            return {"format": "xml", "view": None, "error": str(error)}
    return malformed


def read_text(source: Source, may_be_keyfile: bool) -> dict[str, Any]:
    binary = {"format": "binary", "view": None}
    encoding = "utf-16" if source.data.startswith(UTF_16_MARKS) else "utf-8-sig"
    if "\0" in source.data[:BYTES_SEARCHED_FOR_NUL].decode(encoding, errors="replace"):
        return binary
    try:
        lines = split_lines(source.data.decode(encoding))
    except UnicodeDecodeError as error:
        return binary | {"malformed": f"it is binary, or text in another encoding than UTF-8 (byte {error.start})"}
    if may_be_keyfile and (groups := keyfile_view(lines)):
        return viewed("keyfile", lambda: within_size(source, groups))
    return {"format": "text", "view": text_view(lines, source.limits)}


@hookimpl(trylast=True)
def rea_file_view(source: Source) -> dict[str, Any]:
    if source.data.startswith(SQLITE_MAGIC):
        return viewed("sqlite", lambda: read_database(source))
    if source.data.startswith(DCONF_MAGIC):
        return {"format": "dconf", "view": None, "error": "a dconf database has only the settings reading"}
    if source.data.startswith(ZIP_MAGIC):
        return viewed("zip", lambda: read_archive(source))
    markup = read_markup(source)
    may_be_keyfile = not source.name.lower().endswith(XML_SUFFIXES)
    return markup if "format" in markup else markup | read_text(source, may_be_keyfile)


def unpacked(data: bytes, limits: Limits) -> bytes:
    if not data.startswith(GZIP_MAGIC):
        return data
    from pytest_rea.views.archive import gunzip

    return gunzip(data, limits)


def view_of(source: Source) -> dict[str, Any]:
    """`format` and `view`, with `error` where there is no view."""
    try:
        entry: dict[str, Any] = hooks(__name__).rea_file_view(source=source)
    except MemoryError:
        return {"format": None, "view": None, "error": record_machine_fault("there is not enough memory to parse it")}
    except Exception as error:
        raise build_reader_error("stored view", source.name, error) from error
    return told_from_xml(entry, source.data)


def told_from_xml(entry: dict[str, Any], data: bytes) -> dict[str, Any]:
    # Few files have the word, and the others are spared the walk.
    spellings = ("attributes".encode(encoding) for encoding in ("utf-8", "utf-16-le", "utf-32-le"))
    if entry["format"] == "json" and any(word in data for word in spellings):
        keep_as_data(entry)
    return entry
