"""Parses the copy of a PDF that PDFium saves, to reach objects for which PDFium has no call.

In that copy each object occurs once, in one spelling, unencrypted, and one plain table lists the objects' offsets.
So it has what PDFium understood of the original, however the original was written.
"""

import io
import re
import zlib
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from pytest_rea.views.limits import MIB

# A reference, a string, a delimiter, a hexadecimal string, or a name, number or keyword.
TOKEN = re.compile(
    rb"\s*(?:(\d+) 0 R\b|(\((?:[^\\)]|\\.)*+\)|<<|>>|[\[\]]|<\w*>|/[^\s/<>\[\]()]*|[^\s/<>\[\]()]+))", re.S
)
XREF_LINE = re.compile(rb"^(\d+) (\d+)(?: ([fn]))?\r$", re.MULTILINE)
STREAM_START = b"stream\r\n"
# For all streams together.
MAX_DECODED_BYTES = 256 * MIB
CLOSING_TOKENS = {b"<<": b">>", b"[": b"]"}


class Reference(NamedTuple):
    number: int


class Stream(NamedTuple):
    dictionary: dict[bytes, Any]
    # As stored, before the dictionary's filters are applied.
    data: bytes


class SavedCopy:
    """A value is a dict, a list, a `Reference`, a `Stream`, or the bytes that spell any other object."""

    def __init__(self, document: pdfium.PdfDocument) -> None:
        stream = io.BytesIO()
        try:
            document.save(stream, flags=raw.FPDF_REMOVE_SECURITY)
        except pdfium.PdfiumError:
            stream.truncate(0)
        # Empty if PDFium cannot save the document.
        self.data = stream.getvalue()
        self.objects: dict[int, Any] = {}
        self.remaining_bytes = MAX_DECODED_BYTES

    @cached_property
    def table_offset(self) -> int:
        return int(self.data.rpartition(b"startxref")[2].split(b"%")[0])

    @cached_property
    def offsets(self) -> dict[int, int]:
        offsets, number = {}, 0
        table = self.data[self.table_offset :].partition(b"trailer")[0]
        for first_field, _, usage in XREF_LINE.findall(table):
            if usage == b"n":
                offsets[number] = int(first_field)
            number = number + 1 if usage else int(first_field)
        return offsets

    def get_catalog(self) -> Any:
        trailer, _ = self.parse_value(self.data.index(b"trailer", self.table_offset) + len(b"trailer"))
        return self.resolve(trailer[b"/Root"])

    def resolve(self, value: Any) -> Any:
        """Return the object that `value` refers to, or `value` itself if it is no reference."""
        if not isinstance(value, Reference):
            return value
        if value.number not in self.objects:
            self.objects[value.number] = self.parse_object(value.number) if value.number in self.offsets else b"null"
        return self.objects[value.number]

    def decode_stream(self, stream: Stream) -> bytes | None:
        """Return the content of `stream`, or None unless it is unfiltered or plain Flate within `MAX_DECODED_BYTES`."""
        if b"/Filter" not in stream.dictionary:
            return stream.data
        is_plain_flate = stream.dictionary[b"/Filter"] == b"/FlateDecode" and b"/DecodeParms" not in stream.dictionary
        if is_plain_flate and self.remaining_bytes > 0:
            decompressor = zlib.decompressobj()
            with suppress(zlib.error):
                content = decompressor.decompress(stream.data, self.remaining_bytes)
                self.remaining_bytes -= len(content)
                return content if decompressor.eof else None
        return None

    def parse_object(self, number: int) -> Any:
        header = b"%d 0 obj" % number
        if not self.data.startswith(header, self.offsets[number]):
            raise ValueError(f"object {number} is not at offset {self.offsets[number]}")
        value, offset = self.parse_value(self.offsets[number] + len(header))
        if self.data.startswith(STREAM_START, offset):
            start = offset + len(STREAM_START)
            offset = start + int(self.resolve(value[b"/Length"]))
            value = Stream(value, self.data[start:offset])
        if not self.data.startswith((b"\r\nendobj", b"\r\nendstream", b" \r\nendobj"), offset):
            raise ValueError(f"object {number} does not end at offset {offset}")
        return value

    def parse_value(self, offset: int) -> tuple[Any, int]:
        """Return the value that starts at `offset`, and the offset after it."""
        match = TOKEN.match(self.data, offset)
        if match is None:
            raise ValueError(f"no token starts at offset {offset}")
        if match[1]:
            return Reference(int(match[1])), match.end()
        token, offset = match[2], match.end()
        if token not in CLOSING_TOKENS:
            return token, offset
        members = []
        while True:
            member, offset = self.parse_value(offset)
            if member == CLOSING_TOKENS[token]:
                break
            members.append(member)
        return (members if token == b"[" else dict(zip(members[::2], members[1::2], strict=True))), offset
