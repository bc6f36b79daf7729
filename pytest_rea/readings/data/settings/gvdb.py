"""GLib's database file and the GVariant values in it. GLib is not on every machine that grades, so it is not used."""

import math
import struct
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from pytest_rea.views.limits import Unreadable

NUMBERS = {"b": "?", "y": "B", "n": "h", "q": "H", "i": "i", "h": "i", "u": "I", "x": "q", "t": "Q", "d": "d"}
TEXTS = "sog"
ITEM = struct.Struct("<4xIIHcxII")
NO_PARENT = 0xFFFFFFFF
BLOOM_WORDS_MASK = (1 << 27) - 1
MAX_KEY_LENGTH = 1024
MAX_TYPE_LENGTH = 255
# Pointers may overlap, so a small file could otherwise stand for any amount of data.
MAX_VALUES = 2_000_000
MAX_BYTES = 64 << 20


class Type(NamedTuple):
    signature: str
    alignment: int
    # None where values differ in size.
    size: int | None
    members: tuple[Type, ...] = ()


class Variant(NamedTuple):
    signature: str
    value: Any


def align_offset(at: int, alignment: int) -> int:
    return at + -at % alignment


@lru_cache(maxsize=1024)
def parse_type(signature: str) -> Type:
    """The type that a signature opens with."""
    code = signature[0]
    if code in NUMBERS:
        width = struct.calcsize("<" + NUMBERS[code])
        return Type(code, width, width)
    if code in TEXTS or code == "v":
        return Type(code, 8 if code == "v" else 1, None)
    if code in "am":
        member = parse_type(signature[1:])
        return Type(code + member.signature, member.alignment, None, (member,))
    if code not in "({":
        raise ValueError(f"{signature[:20]!r} is no GVariant type")
    members, at, size = [], 1, 0
    while signature[at] not in ")}":
        members.append(member := parse_type(signature[at:]))
        at += len(member.signature)
        size = align_offset(size, member.alignment) + (member.size or 0)
    alignment = max((member.alignment for member in members), default=1)
    is_fixed = all(member.size for member in members)
    return Type(
        signature[: at + 1], alignment, align_offset(size or 1, alignment) if is_fixed else None, tuple(members)
    )


def get_offset_width(data: bytes) -> int:
    return next(width for width in (1, 2, 4) if len(data) < 1 << 8 * width)


def iterate_array_members(member: Type, data: bytes) -> Iterator[bytes]:
    if member.size:
        yield from (data[at : at + member.size] for at in range(0, len(data), member.size))
    elif data:
        width, start = get_offset_width(data), 0
        for at in range(int.from_bytes(data[-width:], "little"), len(data), width):
            end = int.from_bytes(data[at : at + width], "little")
            yield data[align_offset(start, member.alignment) : end]
            start = end


def iterate_tuple_members(members: tuple[Type, ...], data: bytes) -> Iterator[bytes]:
    width, offsets_at, end = get_offset_width(data), len(data), 0
    for position, member in enumerate(members, 1):
        start = align_offset(end, member.alignment)
        if member.size:
            end = start + member.size
        elif position == len(members):
            end = offsets_at
        else:
            offsets_at -= width
            end = int.from_bytes(data[offsets_at : offsets_at + width], "little")
        yield data[start:end]


class Database:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.values = 0
        self.bytes = 0

    def consume_budget(self, size: int) -> None:
        self.values += 1
        self.bytes += size
        if self.values > MAX_VALUES or self.bytes > MAX_BYTES:
            raise Unreadable(f"it holds more than {MAX_VALUES:,} values or {MAX_BYTES >> 20} MiB")

    def read_span(self, start: int, end: int) -> bytes:
        if not start <= end <= len(self.data):
            raise ValueError("a pointer leads out of the file")
        self.consume_budget(end - start)
        return self.data[start:end]

    def read_root(self) -> dict[str, Any]:
        """Return each root entry's `Variant` or, for a nested table, its entries."""
        try:
            return self.read_table(self.read_span(*struct.unpack_from("<II", self.data, 16)))
        except struct.error:
            raise ValueError("a table or a value is cut short") from None

    def read_table(self, data: bytes) -> dict[str, Any]:
        bloom_words, buckets = struct.unpack_from("<II", data)
        items = list(ITEM.iter_unpack(data[8 + 4 * (bloom_words & BLOOM_WORDS_MASK) + 4 * buckets :]))
        entries: dict[str, Any] = {}
        for position, (*_, kind, start, end) in enumerate(items):
            if kind == b"v":
                entries[self.read_key(items, position)] = self.read_variant(self.read_span(start, end))
            elif kind == b"H":
                entries[self.read_key(items, position)] = self.read_table(self.read_span(start, end))
        return entries

    def read_key(self, items: list[tuple[Any, ...]], position: int) -> str:
        """Return the full key of the item at `position`. An item stores only the suffix after its parent's key."""
        key = b""
        while position != NO_PARENT:
            position, start, size, *_ = items[position]
            key = self.read_span(start, start + size) + key
            if (not size and position != NO_PARENT) or len(key) > MAX_KEY_LENGTH:
                raise ValueError("a key never ends")
        return key.decode()

    def read_variant(self, data: bytes) -> Variant:
        content, _, signature = data.rpartition(b"\0")
        kind = parse_type(signature[:MAX_TYPE_LENGTH].decode())
        return Variant(kind.signature, self.read_value(kind, content))

    def read_value(self, kind: Type, data: bytes) -> Any:
        """Decode `data` of the type `kind` as JSON: a tuple becomes a list, and a dictionary an object."""
        self.consume_budget(len(data))
        code = kind.signature[0]
        if code in NUMBERS:
            (number,) = struct.unpack("<" + NUMBERS[code], data)
            return number if math.isfinite(number) else str(number)
        if code in TEXTS:
            return data[:-1].decode()
        if code == "v":
            return self.read_variant(data).value
        if code in "({":
            return list(map(self.read_value, kind.members, iterate_tuple_members(kind.members, data), strict=False))
        (member,) = kind.members
        if code == "m":
            return self.read_value(member, data if member.size else data[:-1]) if data else None
        values = [self.read_value(member, piece) for piece in iterate_array_members(member, data)]
        return {str(key): value for key, value in values} if member.signature[0] == "{" else values
