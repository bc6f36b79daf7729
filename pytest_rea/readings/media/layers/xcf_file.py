"""The building blocks of an XCF file: numbers, strings, pointers, properties and tiles of pixels."""

import struct
import zlib
from collections.abc import Iterator
from enum import IntEnum
from itertools import product
from typing import Any

from PIL import Image

from pytest_rea.readings.media.image.pixels import Decoder
from pytest_rea.views.limits import Unreadable

TILE_SIDE = 64
FIRST_VERSION_WITH_LONG_POINTERS = 11
MAX_BYTES_IN_PIXEL = 32
MAX_PIXEL_BYTES = 1 << 30
MAX_POINTERS = 2000
RUN_LENGTH, ZLIB = b"\1", b"\2"


class Property(IntEnum):
    COLOUR_MAP = 1
    SELECTION = 4
    OPACITY = 6
    MODE = 7
    VISIBLE = 8
    LOCK_ALPHA = 10
    APPLY_MASK = 11
    OFFSETS = 15
    COMPRESSION = 17
    GUIDES = 18
    RESOLUTION = 19
    PARASITES = 21
    PATHS = 23
    VECTORS = 25
    LOCK_CONTENT = 28
    GROUP = 29
    ITEM_PATH = 30
    LOCK_POSITION = 32


class Cursor:
    """An offset in the file. `steps` is shared, since pointers could lead through the same bytes again and again."""

    def __init__(self, data: bytes, position: int = 0, version: int = 0, steps: Iterator[int] | None = None) -> None:
        self.data = data
        self.position = position
        self.version = version
        self.steps = steps or iter(range(len(data)))

    def build_cursor(self, position: int) -> Cursor:
        return Cursor(self.data, position, self.version, self.steps)

    def take(self, size: int) -> bytes:
        self.position += size
        if self.position > len(self.data) or next(self.steps, None) is None:
            raise ValueError("a part of it lies past its end, or overlaps another")
        return self.data[self.position - size : self.position]

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f">{layout}", self.take(struct.calcsize(f">{layout}")))

    def read_number(self) -> int:
        return int.from_bytes(self.take(4))

    def read_string(self) -> str:
        return self.take(self.read_number()).rstrip(b"\0").decode(errors="replace")

    def read_pointer(self) -> int:
        return int.from_bytes(self.take(8 if self.version >= FIRST_VERSION_WITH_LONG_POINTERS else 4))

    def items(self) -> list[Cursor]:
        """Read a list of pointers, and return a cursor for each."""
        items = []
        for pointer in iter(self.read_pointer, 0):
            items.append(self.build_cursor(pointer))
            if len(items) > MAX_POINTERS:
                raise Unreadable(f"it has more than {MAX_POINTERS:,} layers or channels")
        return items

    def read_properties(self) -> dict[int, bytes]:
        found = {}
        while (header := self.unpack("II"))[0]:
            found[header[0]] = self.take(header[1])
        return found

    def run_length_plane(self, size: int) -> bytes:
        data, at, plane = self.data, self.position, bytearray()
        while len(plane) < size:
            code = data[at]
            count = code + 1 if code < 128 else 256 - code
            at += 1
            if code in (127, 128):
                count = int.from_bytes(data[at : at + 2])
                at += 2
            if count == 0:
                raise ValueError("a run of pixels is empty")
            if code < 128:
                plane += data[at : at + 1] * count
                at += 1
            else:
                plane += data[at : at + count]
                at += count
        self.position = at
        return bytes(plane)


class Tiles:
    def __init__(self, compression: bytes) -> None:
        self.compression = compression
        self.decoder = Decoder()
        self.pixel_bytes = 0

    def read_tile(self, cursor: Cursor, pixels: int, bytes_in_pixel: int) -> list[bytes]:
        if self.compression == RUN_LENGTH:
            return [cursor.run_length_plane(pixels) for _ in range(bytes_in_pixel)]
        size = pixels * bytes_in_pixel
        if self.compression == ZLIB:
            packed = cursor.data[cursor.position : cursor.position + 2 * size + TILE_SIDE]
            interleaved = zlib.decompressobj().decompress(packed, size)
        else:
            interleaved = cursor.take(size)
        return [interleaved[index::bytes_in_pixel] for index in range(bytes_in_pixel)]

    def read_planes(self, hierarchy: Cursor) -> list[Image.Image]:
        """Return a greyscale image for each byte of a pixel."""
        width, height, bytes_in_pixel = hierarchy.unpack("III")
        if not (width and height and 0 < bytes_in_pixel <= MAX_BYTES_IN_PIXEL):
            raise ValueError("a layer has an impossible size")
        self.decoder.check_size(width, height)
        self.pixel_bytes += width * height * bytes_in_pixel
        if self.pixel_bytes > MAX_PIXEL_BYTES:
            raise Unreadable("its layers unpack to more than 1 GiB")
        level = hierarchy.build_cursor(hierarchy.read_pointer())
        level.unpack("II")
        planes = [Image.new("L", (width, height)) for _ in range(bytes_in_pixel)]
        previous = 0
        for top, left in product(range(0, height, TILE_SIDE), range(0, width, TILE_SIDE)):
            if (pointer := level.read_pointer()) <= previous:
                raise ValueError("a layer lacks a tile")
            previous = pointer
            size = min(TILE_SIDE, width - left), min(TILE_SIDE, height - top)
            for plane, part in zip(
                planes, self.read_tile(level.build_cursor(pointer), size[0] * size[1], bytes_in_pixel), strict=True
            ):
                plane.paste(Image.frombytes("L", size, part), (left, top))
        return planes
