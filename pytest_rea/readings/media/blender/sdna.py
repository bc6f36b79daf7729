"""Parses the blocks of a `.blend` file, and decodes them by the struct definitions (SDNA) that the file contains."""

import io
import math
import re
import struct
from collections.abc import Iterator
from compression import zstd
from functools import lru_cache
from typing import Any, NamedTuple

from pytest_rea.readings.media.blender import HEADER, ZSTD_MAGIC
from pytest_rea.views.limits import FILE_BYTES, Unreadable, refuse_past

MIN_VERSION = 280
MAX_VERSION = 599
MAX_BLOCKS = 500_000
# Shared pointers let a small file expand without bound, so every decoded value counts.
MAX_VALUES = 10_000_000
MAX_NAME_BYTES = 256
# The length of a path, which is the longest string that Blender stores in a struct.
MAX_STRING_BYTES = 1024
# Decoding a field costs about as much time and memory as this many values of an array.
VALUES_PER_FIELD = 5
FORMAT_BY_TYPE = {
    "char": "B",
    "uchar": "B",
    "int8_t": "b",
    "short": "h",
    "ushort": "H",
    "int": "i",
    "int64_t": "q",
    "uint64_t": "Q",
    "float": "f",
    "double": "d",
}
DECLARATOR = re.compile(r"(?P<pointer>\(?\**)(?P<name>\w+)")


class Field(NamedTuple):
    type_name: str
    offset: int
    length: int
    is_pointer: bool


class StructType(NamedTuple):
    name: str
    size: int
    fields: dict[str, Field]


class Block(NamedTuple):
    struct_index: int
    data: memoryview


# A data-block's `DATA` blocks by address. Blender reuses an address in different data-blocks.
type Scope = dict[int, Block]


def decode_string(data: bytes | memoryview) -> str:
    return bytes(data[:MAX_STRING_BYTES]).partition(b"\0")[0].decode(errors="replace")


@lru_cache(maxsize=2)
def parse_struct_types(data: bytes) -> list[StructType]:
    """Return the struct definitions in a `DNA1` block, which is the same in all files of one Blender build."""
    stream = io.BytesIO(data)

    def read_numbers(code: str, count: int) -> tuple[int, ...]:
        return struct.unpack(f"<{count}{code}", stream.read(count * struct.calcsize(code)))

    def read_tag(tag: bytes) -> None:
        stream.seek(-stream.tell() % 4, io.SEEK_CUR)
        if stream.read(len(tag)) != tag:
            raise ValueError(f"the SDNA has no {tag.decode()} section")

    def read_strings(tag: bytes) -> list[str]:
        read_tag(tag)
        strings = []
        for _ in range(min(read_numbers("I", 1)[0], 1 << 16)):
            start = stream.tell()
            strings.append(stream.read(data.index(0, start, start + MAX_NAME_BYTES) + 1 - start)[:-1].decode())
        return strings

    declarators = read_strings(b"SDNANAME")
    type_names = read_strings(b"TYPE")
    read_tag(b"TLEN")
    sizes = read_numbers("H", len(type_names))
    read_tag(b"STRC")
    struct_types = []
    for _ in range(read_numbers("I", 1)[0]):
        type_index, field_count = read_numbers("H", 2)
        fields, offset = {}, 0
        for _ in range(field_count):
            field_type_index, declarator_index = read_numbers("H", 2)
            declarator = declarators[declarator_index]
            if not (match := DECLARATOR.match(declarator)):
                raise ValueError(f"the SDNA has the invalid field name {declarator!r}")
            length = math.prod(map(int, re.findall(r"\[(\d+)\]", declarator)))
            fields[match["name"]] = Field(type_names[field_type_index], offset, length, bool(match["pointer"]))
            offset += length * (8 if match["pointer"] else sizes[field_type_index])
        if offset != sizes[type_index]:
            raise ValueError(f"the fields of {type_names[type_index]} do not add up to its size")
        struct_types.append(StructType(type_names[type_index], offset, fields))
    return struct_types


def decompress_zstd(data: bytes) -> bytes:
    try:
        with zstd.open(io.BytesIO(data)) as stream:
            content = stream.read(FILE_BYTES + 1)
    except (zstd.ZstdError, EOFError) as error:
        raise Unreadable(f"its zstd stream is damaged: {error}") from None
    refuse_past(FILE_BYTES, len(content), "its decompressed size")
    return content


def iterate_blocks(data: bytes) -> Iterator[tuple[bytes, int, Block]]:
    """Yield the code, the address and the content of each block before `ENDB`."""
    header = HEADER.match(data)
    if not header or header["layout"] not in (b"-v", b"17-01v"):
        raise Unreadable("only a 64-bit little-endian .blend file is read")
    version = int(header["version"])
    if not MIN_VERSION <= version <= MAX_VERSION:
        raise Unreadable(f"it is from Blender {version // 100}.{version % 100}, and only 2.80 to 5.x are read")
    offset = header.end()
    for _ in range(MAX_BLOCKS):
        if header["layout"] == b"-v":
            code, size, address, struct_index, _count = struct.unpack_from("<4sIQII", data, offset)
            offset += 24
        else:
            code, struct_index, address, size, _count = struct.unpack_from("<4sIQQQ", data, offset)
            offset += 32
        if code == b"ENDB":
            return
        yield code, address, Block(struct_index, memoryview(data)[offset : offset + size])
        offset += size
    raise Unreadable(f"it has more than {MAX_BLOCKS:,} blocks")


class BlendFile:
    """A parsed file. `data_blocks` has each top-level struct, such as an object or a mesh, by its address."""

    def __init__(self, data: bytes) -> None:
        blocks = list(iterate_blocks(decompress_zstd(data) if data.startswith(ZSTD_MAGIC) else data))
        sdna = {code: block.data for code, _, block in blocks}[b"DNA1"]
        refuse_past(1 << 20, len(sdna), "its SDNA")
        self.struct_types = parse_struct_types(bytes(sdna))
        self.struct_types_by_name = {struct_type.name: struct_type for struct_type in self.struct_types}
        self.value_count = 0
        self.data_blocks: dict[int, Struct] = {}
        scope: Scope = {}
        for code, address, block in blocks:
            if code == b"DATA":
                scope[address] = block
                continue
            scope = {}
            if code.endswith(b"\0\0"):
                self.data_blocks[address] = Struct(self, scope, self.struct_types[block.struct_index], block.data)

    def count_values(self, count: int) -> None:
        self.value_count += count
        if self.value_count > MAX_VALUES:
            raise Unreadable(f"it has more than {MAX_VALUES:,} values")


class Struct(NamedTuple):
    """An instance of a struct. A getter raises `KeyError` for a field that this version of Blender lacks."""

    file: BlendFile
    scope: Scope
    type: StructType
    data: memoryview

    def has_field(self, name: str) -> bool:
        return name in self.type.fields

    def get_numbers(self, name: str) -> tuple[Any, ...]:
        field = self.type.fields[name]
        self.file.count_values(VALUES_PER_FIELD + field.length)
        code = "Q" if field.is_pointer else FORMAT_BY_TYPE[field.type_name]
        return struct.unpack_from(f"<{field.length}{code}", self.data, field.offset)

    def get_integer(self, name: str) -> int:
        return int(self.get_numbers(name)[0])

    def get_string(self, name: str) -> str:
        field = self.type.fields[name]
        if field.is_pointer:
            return decode_string(self.get_buffer(name))
        self.file.count_values(VALUES_PER_FIELD + field.length // 8)
        return decode_string(self.data[field.offset : field.offset + field.length])

    def get_member(self, name: str) -> Struct:
        """Return the struct that is embedded as the field `name`."""
        field = self.type.fields[name]
        self.file.count_values(VALUES_PER_FIELD)
        struct_type = self.file.struct_types_by_name[field.type_name]
        return Struct(self.file, self.scope, struct_type, self.data[field.offset : field.offset + struct_type.size])

    def get_buffer(self, name: str) -> memoryview:
        """Return the bytes that the pointer `name` refers to, which are empty for a null pointer."""
        block = self.scope.get(self.get_integer(name))
        data = block.data if block else memoryview(b"")
        self.file.count_values(len(data) // 16)
        return data

    def get_array(self, name: str, type_name: str | None = None) -> list[Struct]:
        """Return the structs that the pointer `name` refers to. `type_name` overrides the block's own type."""
        block = self.scope.get(self.get_integer(name))
        if block is None:
            return []
        file = self.file
        struct_type = file.struct_types_by_name[type_name] if type_name else file.struct_types[block.struct_index]
        size = struct_type.size
        offsets = range(0, len(block.data) - size + 1, size)
        file.count_values(VALUES_PER_FIELD * len(offsets))
        return [Struct(file, self.scope, struct_type, block.data[offset : offset + size]) for offset in offsets]

    def get_target(self, name: str, type_name: str | None = None) -> Struct | None:
        """Return the struct or the data-block that the pointer `name` refers to, or None."""
        array = self.get_array(name, type_name)
        return array[0] if array else self.file.data_blocks.get(self.get_integer(name))

    def get_list(self, name: str, link_member: str | None = None) -> list[Struct]:
        """Return the items of the linked list `name`. `link_member` is an item's member that has `next`."""
        items = []
        item = self.get_member(name).get_target("first")
        addresses = set()
        while item:
            items.append(item)
            link = item.get_member(link_member) if link_member and item.has_field(link_member) else item
            if (address := link.get_integer("next")) in addresses:
                raise ValueError(f"the list {name} has a cycle")
            addresses.add(address)
            item = link.get_target("next")
        return items

    def get_id(self) -> str:
        """Return a data-block's name after its two-letter type code, as in `OBCube`."""
        return (self.get_member("id") if self.has_field("id") else self).get_string("name")

    def get_name_at(self, address: int) -> str | None:
        """Return the name of the data-block at `address`, or None if there is none."""
        data_block = self.file.data_blocks.get(address)
        return data_block.get_id()[2:] if data_block else None

    def get_target_name(self, name: str) -> str | None:
        return self.get_name_at(self.get_integer(name))
