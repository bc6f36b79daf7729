"""Substitution in a file of any format that holds text. A file in which nothing is replaced keeps its bytes."""

import html
import io
import json
import re
import sqlite3
import zipfile
from contextlib import closing

from pytest_rea.captures.scrub import UTF_16, compress_gzip
from pytest_rea.readings import get_readings, list_suitable_readings
from pytest_rea.readings.format_detection import detect_kind
from pytest_rea.readings.reading import OpenFile
from pytest_rea.variants.errors import RowRejected
from pytest_rea.variants.substitution.office import is_office_package, substitute_office_parts
from pytest_rea.variants.substitution.tokens import Substitution
from pytest_rea.variants.substitution.xml_text import substitute_xml
from pytest_rea.views.archive import Archive, gunzip
from pytest_rea.views.encodings import is_utf8_text
from pytest_rea.views.formats import GZIP_MAGIC, SQLITE_MAGIC, ZIP_MAGIC, Source, view_of
from pytest_rea.views.limits import WHOLE, Unreadable

FLAT_ODF_ROOT = "office:document"
JSON_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|-?[0-9][0-9.eE+-]*')
HTML_MARKUP = re.compile(r"<!--.*?-->|<(script|style)\b.*?</\1>|<[^>]*>|(?P<text>[^<]+)", re.DOTALL | re.IGNORECASE)
# The offsets in a database's header of the two bytes that select the write-ahead log.
JOURNAL_MODE_BYTES = slice(18, 20)


def substitute_json(text: str, substitution: Substitution) -> str:
    def substitute_scalar(match: re.Match[str]) -> str:
        value = json.loads(match[0])
        new_value = substitution.substitute_data(value)
        return match[0] if new_value == value else json.dumps(new_value, ensure_ascii=False)

    return JSON_SCALAR.sub(substitute_scalar, text)


def substitute_html(text: str, substitution: Substitution) -> str:
    def substitute_node(match: re.Match[str]) -> str:
        content = html.unescape(match["text"] or "")
        new_content = substitution.substitute_text(content)
        return match[0] if new_content == content else html.escape(new_content, quote=False)

    return HTML_MARKUP.sub(substitute_node, text)


def substitute_delimited(text: str, delimiter: str, substitution: Substitution) -> str:
    def substitute_field(match: re.Match[str]) -> str:
        is_quoted = match[1] is not None
        field = match[1].replace('""', '"') if is_quoted else match[0]
        new_field = substitution.substitute_text(field)
        if new_field == field:
            return match[0]
        needs_quotes = is_quoted or delimiter in new_field or '"' in new_field
        return '"' + new_field.replace('"', '""') + '"' if needs_quotes else new_field

    return re.sub(rf'"((?:[^"]++|"")*+)"|[^{re.escape(delimiter)}\r\n\ufeff]+', substitute_field, text)


def substitute_text_file(source: Source, is_json: bool, substitution: Substitution) -> bytes:
    encoding = UTF_16.get(source.data[:2], "utf-8")
    errors = "surrogateescape" if encoding == "utf-8" else "surrogatepass"
    text = source.data.decode(encoding, errors)
    is_unicode = encoding != "utf-8" or is_utf8_text(source.data)
    if is_json:
        new_text = substitute_json(text, substitution)
    elif source.name.lower().endswith((".html", ".htm")):
        new_text = substitute_html(text, substitution)
    elif is_unicode and detect_kind(source.name, source.data) == "csv":
        delimiter = OpenFile(source).read_content("spreadsheet/3").get("delimiter", ",")
        new_text = substitute_delimited(text, delimiter, substitution)
    else:
        new_text = substitution.substitute_text(text)
    if not is_unicode and (added := [each for each in set(new_text) - set(text) if not each.isascii()]):
        raise RowRejected(f"{source.name} is not UTF-8, so {min(added)!r} cannot be written into it")
    return new_text.encode(encoding, errors)


def quote_identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def substitute_database(data: bytes, substitution: Substitution) -> bytes:
    """Return the SQLite database `data` with the replacements in every column but its integer keys."""
    image = bytearray(data)
    image[JOURNAL_MODE_BYTES] = b"\x01\x01"
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.deserialize(image)
        connection.setconfig(sqlite3.SQLITE_DBCONFIG_ENABLE_TRIGGER, False)
        query = "SELECT name FROM pragma_table_list WHERE type = 'table' AND NOT wr AND name NOT LIKE 'sqlite%'"
        for (table,) in connection.execute(query + " ORDER BY name").fetchall():
            query = "SELECT name FROM pragma_table_info(?) WHERE NOT (pk AND type LIKE 'INT%')"
            for (column,) in connection.execute(query, [table]).fetchall():
                table_name, column_name = quote_identifier(table), quote_identifier(column)
                for row_id, value in connection.execute(f"SELECT rowid, {column_name} FROM {table_name}").fetchall():
                    if (new_value := substitution.substitute_data(value)) != value:
                        statement = f"UPDATE {table_name} SET {column_name} = ? WHERE rowid = ?"
                        connection.execute(statement, [new_value, row_id])
        if not connection.total_changes:
            return data
        connection.commit()
        image = bytearray(connection.serialize())
    image[JOURNAL_MODE_BYTES] = data[JOURNAL_MODE_BYTES]
    return bytes(image)


def substitute_archive(data: bytes, substitution: Substitution) -> bytes:
    archive = Archive(data, WHOLE)
    entries = archive.zip.infolist()
    contents = {entry.filename: archive.read(entry) for entry in entries}
    if is_office_package(list(contents)):
        parts = {name: content for name, content in contents.items() if name.endswith(".xml") and content}
        new_contents = contents | substitute_office_parts(parts, substitution)
    else:
        new_contents = {name: substitute_document(name, content, substitution) for name, content in contents.items()}
    if new_contents == contents:
        return data
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as new_archive:
        for entry in entries:
            # A Zip64 field would contradict the new sizes.
            entry.extra = b""
            new_archive.writestr(entry, new_contents[entry.filename])
    return output.getvalue()


def substitute_document(name: str, data: bytes, substitution: Substitution) -> bytes:
    source = Source(name, data, WHOLE, inside="zip")
    entry = view_of(source)
    if "error" in entry:
        return data
    if entry["format"] == "xml" and entry["view"]["root"]["name"] == FLAT_ODF_ROOT:
        return substitute_office_parts({name: data}, substitution).get(name, data)
    if entry["format"] == "xml":
        readings = [get_readings()[each] for each in list_suitable_readings(OpenFile(source))[:1]]
        # A document has its content in text. An application's records have theirs in attributes too.
        is_document = any(each.traits.is_all_content and not each.hides_source for each in readings)
        return substitute_xml(data, substitution, with_attributes=not is_document)
    is_legacy_text = entry["format"] == "binary" and b"\0" not in data and detect_kind(name, data) in (None, "csv")
    if entry["format"] in ("json", "text", "keyfile") or is_legacy_text:
        return substitute_text_file(source, entry["format"] == "json", substitution)
    return data


def substitute_file(path: str, data: bytes, substitution: Substitution) -> bytes:
    """Return the content `data` of the file `path` with the replacements. An unreadable file is left as it is.

    Raises:
        RowRejected: A value does not fit where it is substituted.
    """
    if not substitution.replacements:
        return data
    try:
        content = gunzip(data, WHOLE) if data.startswith(GZIP_MAGIC) else data
        if content.startswith(SQLITE_MAGIC):
            new_content = substitute_database(content, substitution)
        elif content.startswith(ZIP_MAGIC):
            new_content = substitute_archive(content, substitution)
        else:
            new_content = substitute_document(path.rpartition("/")[2], content, substitution)
    except (sqlite3.IntegrityError, RowRejected) as error:
        raise RowRejected(f"{path}: {error}") from None
    except Unreadable, SyntaxError, sqlite3.DatabaseError:
        return data
    if new_content == content:
        return data
    return new_content if content is data else compress_gzip(new_content)
