"""The `storage` reading: a file's `size` in bytes and its `sha256`, after any gzip compression is removed.

An indexed image also has `colour_count`. A comparison uses this reading only if it names it.
"""

import hashlib
from typing import NotRequired, TypedDict

from pytest_rea.hooks import hookimpl
from pytest_rea.readings.reading import OpenFile, Reading


class Storage(TypedDict):
    # In bytes.
    size: int
    sha256: str
    # The number of colours that the first frame of an indexed picture uses.
    colour_count: NotRequired[int]


def read(file: OpenFile) -> Storage:
    storage = Storage(size=len(file.data), sha256=hashlib.sha256(file.data).hexdigest())
    if file.kind == "picture":
        from pytest_rea.readings.media.image.pixels import count_palette_colours

        if colour_count := count_palette_colours(file.data):
            storage["colour_count"] = colour_count
    return storage


@hookimpl
def rea_readings() -> list[Reading]:
    return [Reading("storage", lambda file: True, read, is_derived=True)]
