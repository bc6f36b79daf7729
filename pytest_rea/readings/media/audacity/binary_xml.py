"""Parses Audacity's binary XML: a sequence of fields, each with a type byte, whose names are ids in a dictionary."""

import io
import struct
from typing import Any, NamedTuple

from pytest_rea.views.limits import Unreadable

MAX_FIELDS = 2_000_000
CHARACTER_SIZE, START_TAG, END_TAG, STRING = 0, 1, 2, 3
TEXT, RAW_TEXT, NAME = 11, 12, 15
# A float or a double is followed by the number of digits to print.
FORMAT_BY_FIELD_TYPE = {4: "<i", 5: "<?", 6: "<i", 7: "<q", 8: "<I", 9: "<f4x", 10: "<d4x"}
ENCODING_BY_CHARACTER_SIZE = {1: "utf-8", 2: "utf-16-le", 4: "utf-32-le"}


class Element(NamedTuple):
    tag: str
    attributes: dict[str, Any]
    children: list[Element]

    def list_children(self, tag: str) -> list[Element]:
        return [child for child in self.children if child.tag == tag]

    def get_number(self, name: str, default: float | None = None) -> float:
        """Return the attribute `name` as a number. Without a `default`, a missing attribute raises `KeyError`."""
        return float(self.attributes[name] if default is None else self.attributes.get(name, default))

    def get_text(self, name: str) -> str:
        return str(self.attributes.get(name, ""))


def parse_binary_xml(data: bytes) -> Element:
    """Return the root element of `data`, which is the dictionary followed by the document."""
    stream = io.BytesIO(data)
    encoding = "utf-8"
    names: dict[int, str] = {}
    stack = [Element("", {}, [])]

    def read_bytes(size: int) -> bytes:
        if size > len(data) - stream.tell():
            raise ValueError("the binary XML is truncated")
        return stream.read(size)

    def read_number(number_format: str) -> Any:
        return struct.unpack(number_format, read_bytes(struct.calcsize(number_format)))[0]

    def read_string(length_format: str) -> str:
        return read_bytes(read_number(length_format)).decode(encoding)

    field_count = 0
    while stream.tell() < len(data):
        field_count += 1
        if field_count > MAX_FIELDS:
            raise Unreadable(f"its project has more than {MAX_FIELDS:,} fields")
        field_type = read_number("B")
        if field_type == CHARACTER_SIZE:
            encoding = ENCODING_BY_CHARACTER_SIZE[read_number("B")]
        elif field_type == NAME:
            name_id = read_number("<H")
            names[name_id] = read_string("<H")
        elif field_type in (TEXT, RAW_TEXT):
            read_string("<I")
        elif field_type == START_TAG:
            element = Element(names[read_number("<H")], {}, [])
            stack[-1].children.append(element)
            stack.append(element)
        elif field_type == END_TAG:
            if names[read_number("<H")] != stack.pop().tag or not stack:
                raise ValueError("an end tag does not match its start tag")
        elif field_type == STRING:
            name = names[read_number("<H")]
            stack[-1].attributes[name] = read_string("<I")
        elif field_type in FORMAT_BY_FIELD_TYPE:
            name = names[read_number("<H")]
            stack[-1].attributes[name] = read_number(FORMAT_BY_FIELD_TYPE[field_type])
        else:
            raise ValueError(f"the binary XML has the unknown field type {field_type}")
    if len(stack) > 1:
        raise ValueError(f"the element {stack[-1].tag} has no end tag")
    return stack[0].children[0]
