"""Detects the kind of a file, such as `xlsx` or `picture`, which selects its reader module."""

import re
from pathlib import PurePosixPath

from pytest_rea.views.archive import Archive
from pytest_rea.views.limits import WHOLE

OPEN_DOCUMENT = b"application/vnd.oasis.opendocument."
KIND_BY_MEDIA_TYPE = {
    OPEN_DOCUMENT + b"spreadsheet": "ods",
    OPEN_DOCUMENT + b"text": "odt",
    OPEN_DOCUMENT + b"presentation": "odp",
    OPEN_DOCUMENT + b"graphics": "odp",
    b"image/openraster": "ora",
}
KIND_BY_ENTRY = {
    "xl/workbook.xml": "xlsx",
    "word/document.xml": "docx",
    "word/document2.xml": "docx",
    "ppt/presentation.xml": "pptx",
}
KIND_BY_PREFIX = {
    rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0": "picture",
    rb"gimp xcf (?:file|v\d{3})\0": "xcf",
    rb"(?:\xef\xbb\xbf)?(?:[ \t]*999\r?\n[^\n]*\n)*[ \t]*0[ \t]*\r?\nSECTION": "dxf",
    rb"(?i)(?:\xef\xbb\xbf)?BEGIN:V(?:CALENDAR|CARD)\r?\n": "vobject",
}
KIND_BY_SUFFIX = {".csv": "csv", ".tsv": "csv"}
ROOT_TAG = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|<\?.*?\?>|<!--.*?-->|<![^>]*>)*+<(?:\w+:)?(\w+)([^>]*)", re.DOTALL)
FLAT_MEDIA_TYPE = re.compile(rb"""mimetype=["']([^"']*)""")
HEADER_BYTES = 16_384


def get_kind_by_media_type(media_type: bytes) -> str | None:
    """Return the kind for an OpenDocument or OpenRaster media type. A template has the kind of its documents."""
    return KIND_BY_MEDIA_TYPE.get(media_type.strip().removesuffix(b"-template"))


def detect_zip_kind(data: bytes) -> str | None:
    """Return the kind of a zip-based document, from its `mimetype` entry or the name of its main entry."""
    archive = Archive(data, WHOLE)
    if "mimetype" in archive.names:
        return get_kind_by_media_type(archive.read("mimetype"))
    for entry_name, kind in KIND_BY_ENTRY.items():
        if entry_name in archive.names:
            return kind
    return None


def detect_kind(name: str, data: bytes) -> str | None:
    """Return the kind of a file, or None if it has none of the kinds listed here.

    The content decides. The suffix of `name` counts only for delimited text, which has no signature.

    Raises:
        Unreadable: `data` starts as a zip archive, and is damaged or over a limit.
    """
    if data.startswith(b"PK\x03\x04"):
        return detect_zip_kind(data)
    header = data[:HEADER_BYTES]
    if root := ROOT_TAG.match(header):
        tag, attributes = root.groups()
        if tag == b"abiword":
            return "abw"
        if tag == b"Workbook" and b"gnumeric" in attributes:
            return "gnumeric"
        if tag == b"document" and (media_type := FLAT_MEDIA_TYPE.search(attributes)):
            return get_kind_by_media_type(media_type[1])
    for pattern, kind in KIND_BY_PREFIX.items():
        if re.match(pattern, header, re.DOTALL):
            return kind
    return KIND_BY_SUFFIX.get(PurePosixPath(name).suffix.lower())
