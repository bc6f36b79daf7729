"""A file as a tree of parts, each of which can be mutated in its bytes. It depends only on container formats."""

import io
import sqlite3
import zipfile
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Literal, NamedTuple

from lxml import etree

from pytest_rea.audit.mutations.near_misses import build_distant_value
from pytest_rea.views.archive import Archive
from pytest_rea.views.formats import SQLITE_MAGIC, ZIP_MAGIC
from pytest_rea.views.limits import WHOLE, Unreadable
from pytest_rea.views.xml import parse_xml

Wrap = Callable[[bytes], bytes]
NO_DIGITS = bytes.maketrans(b"123456789", b"000000000")


class FilePart(NamedTuple):
    # Pieces of one kind are alike, so that one stands for the rest.
    kind: Hashable
    # The whole file, with this piece lost or changed.
    mutated: Callable[[], bytes]
    inner: Callable[[], Iterable[FilePart]] = tuple


def serialize_element(element: etree._Element, wrap: Wrap) -> bytes:
    return wrap(etree.tostring(element.getroottree(), encoding="UTF-8", xml_declaration=True))


def serialize_with_text(node: etree._Element, field: Literal["text", "tail"], text: str, wrap: Wrap) -> bytes:
    original = getattr(node, field)
    setattr(node, field, text)
    data = serialize_element(node, wrap)
    setattr(node, field, original)
    return data


def list_parts_between_elements(data: bytes, wrap: Wrap) -> list[FilePart]:
    """Return the parts of `data` that an element tree omits: comments, and whitespace between elements."""
    root = parse_xml(data)
    comments = root.xpath("//comment()")
    assert isinstance(comments, list)
    pieces = [
        FilePart(comment.text, partial(serialize_with_text, comment, "text", "Oops", wrap)) for comment in comments
    ]
    spaced = (node for node in root.iter() if node.tail == " ")
    return pieces + [FilePart(str(node.tag), partial(serialize_with_text, node, "tail", "", wrap)) for node in spaced]


def iterate_element_parts(element: etree._Element, name: str, wrap: Wrap) -> Iterator[FilePart]:
    """Yield the parts of `element`. Each mutation modifies the tree, serializes it and restores it."""

    def remove_part(child: etree._Element) -> bytes:
        position = element.index(child)
        element.remove(child)
        data = serialize_element(element, wrap)
        element.insert(position, child)
        return data

    def alter_attribute(key: str) -> bytes:
        value = element.attrib[key]
        element.set(key, build_distant_value(value))
        data = serialize_element(element, wrap)
        element.set(key, value)
        return data

    for child in element:
        kind = str([name, element.tag, child.tag, child.keys(), sorted({str(inner.tag) for inner in child})])
        yield FilePart(kind, partial(remove_part, child), partial(iterate_element_parts, child, name, wrap))
    if isinstance(element.tag, str):
        yield from (FilePart((name, element.tag, key), partial(alter_attribute, str(key))) for key in element.attrib)
        if element.text and element.text.strip():
            yield FilePart(
                (name, element.tag),
                partial(serialize_with_text, element, "text", build_distant_value(element.text), wrap),
            )


def iterate_text_parts(data: bytes, wrap: Wrap) -> Iterator[FilePart]:
    lines = data.splitlines(keepends=True)

    def replace_line(position: int, line: bytes) -> bytes:
        return wrap(b"".join([*lines[:position], line, *lines[position + 1 :]]))

    for position, line in enumerate(lines):
        yield FilePart(line.translate(NO_DIGITS), partial(replace_line, position, b""))
        if line.strip() and line[:1].isspace():
            yield FilePart("indent", partial(replace_line, position, line.lstrip()))


def iterate_archive_parts(data: bytes, wrap: Wrap) -> Iterator[FilePart]:
    archive = Archive(data, WHOLE)
    entries = {info.filename: archive.read(info) for info in archive.files}

    def replace_entry(name: str, content: bytes | None) -> bytes:
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as written:
            for each, held in (entries | {name: content}).items():
                if held is not None:
                    written.writestr(each, held)
        return wrap(stream.getvalue())

    for name, content in entries.items():
        kind = name.encode(errors="replace").translate(NO_DIGITS)
        yield FilePart(
            name,
            partial(replace_entry, name, None),
            partial(list_content_parts, content, str(kind), partial(replace_entry, name)),
        )


def iterate_database_parts(data: bytes, wrap: Wrap) -> Iterator[FilePart]:
    """Yield each table, index, view and trigger. Each is deleted from the schema table, so none is executed."""

    def open_database() -> sqlite3.Connection:
        database = sqlite3.connect(":memory:", isolation_level=None)
        # The two bytes say that the file has no log beside it.
        database.deserialize(data[:18] + b"\1\1" + data[20:])
        database.execute("PRAGMA writable_schema = ON")
        return database

    def remove_part(name: str) -> bytes:
        with closing(open_database()) as database:
            database.execute("DELETE FROM sqlite_master WHERE ?1 IN (name, tbl_name)", [name])
            return wrap(database.serialize())

    try:
        with closing(open_database()) as database:
            names = [name for (name,) in database.execute("SELECT name FROM sqlite_master")]
    except sqlite3.Error as error:
        raise Unreadable(str(error)) from None
    return (FilePart(name, partial(remove_part, name)) for name in names)


def list_content_parts(data: bytes, name: str, wrap: Wrap) -> list[FilePart]:
    """Return the parts of `data`, or an empty list for an unsupported binary format."""
    try:
        root = parse_xml(data)
    except Unreadable, etree.XMLSyntaxError:
        return [] if b"\0" in data else list(iterate_text_parts(data, wrap))
    return list(iterate_element_parts(root, name, wrap))


def list_file_parts(data: bytes, wrap: Wrap) -> list[FilePart]:
    """Return the parts of the file `data`. `wrap` converts mutated content back into a compressed file."""
    try:
        if data.startswith(ZIP_MAGIC):
            return list(iterate_archive_parts(data, wrap))
        if data.startswith(SQLITE_MAGIC):
            return list(iterate_database_parts(data, wrap))
    except Unreadable:
        return []
    return list_content_parts(data, "", wrap)
