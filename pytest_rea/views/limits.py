"""How much of a file a view holds."""

import re
import sys
from typing import NamedTuple

MIB = 1 << 20
UNLIMITED = sys.maxsize
FILE_BYTES = 64 * MIB
JSON_DEPTH = 500
XML_DEPTH = 128
# libxml2's XPath gives up at ten million nodes.
XML_ELEMENTS = 8_000_000
LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:ext-.*\n)*oid sha256:[0-9a-f]{64}\r?\nsize \d+\s*"
)


class Unreadable(Exception):
    """A file has no view. The message gives the cause, without the file's name."""


class Limits(NamedTuple):
    name: str
    # Past these, a view is cut.
    lines: int = UNLIMITED
    xml_nodes: int = UNLIMITED
    xml_depth: int = UNLIMITED
    tables: int = UNLIMITED
    rows: int = UNLIMITED
    entries: int = UNLIMITED
    # Past these, there is no view.
    structured_bytes: int = FILE_BYTES
    unpacked_bytes: int = FILE_BYTES
    archive_bytes: int = 256 * MIB
    compression_ratio: int = UNLIMITED


WHOLE = Limits("whole")
REA = Limits(
    "rea",
    lines=5000,
    xml_nodes=5000,
    xml_depth=64,
    tables=64,
    rows=500,
    entries=1000,
    structured_bytes=4 * MIB,
    unpacked_bytes=16 * MIB,
    archive_bytes=64 * MIB,
    compression_ratio=100,
)
LIMITS = {limits.name: limits for limits in (WHOLE, REA)}


def refuse_past(limit: int, size: int, what: str) -> None:
    if size > limit:
        raise Unreadable(f"{what} is over the limit of {limit // MIB} MiB")


def refuse_lfs_pointer(data: bytes) -> bytes:
    """A clone made without Git LFS holds a few lines of text in place of each file that LFS keeps."""
    if LFS_POINTER.fullmatch(data):
        raise Unreadable("it is a Git LFS pointer, not the file itself; fetch the files with git lfs pull")
    return data
