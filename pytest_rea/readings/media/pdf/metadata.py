"""Reads a PDF's XMP packet, which repeats its tags and for which PDFium has no call."""

import re

from pytest_rea.readings.media.image.embedded_metadata import parse_xmp


def read_xmp_tags(data: bytes) -> dict[str, str]:
    """Return the tags in the catalog's XMP packet, under the names of a picture's tags.

    `data` is that of a `SavedCopy`, in which metadata is not compressed.
    """

    def find_object(container: bytes, key: bytes) -> bytes:
        reference = re.search(rb"/%b (\d+) 0 R" % key, container)
        return data.partition(b"\n%b 0 obj" % reference[1])[2].partition(b"\r\nendobj")[0] if reference else b""

    catalog = find_object(data.rpartition(b"trailer")[2], b"Root")
    packet = find_object(catalog, b"Metadata").partition(b"stream")[2].rpartition(b"endstream")[0]
    return parse_xmp(packet) if packet.strip() else {}
