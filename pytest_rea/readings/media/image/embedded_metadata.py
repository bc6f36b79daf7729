"""Reads XMP and IPTC metadata, under the same names as EXIF's tags."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import product

from lxml import etree
from PIL import Image, IptcImagePlugin

from pytest_rea.readings.normalization import present
from pytest_rea.views.limits import Unreadable
from pytest_rea.views.xml import parse_xml

RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
# By a property's local name, since the same one occurs in several namespaces.
XMP_TAGS = {
    "title": "title",
    "description": "description",
    "creator": "author",
    "rights": "copyright",
    "UserComment": "comment",
    "Make": "make",
    "Model": "model",
    "DateTimeOriginal": "taken",
    "subject": "keywords",
    "Rating": "rating",
    "Label": "label",
    "Headline": "headline",
    "Credit": "credit",
    "Location": "location",
    "Sublocation": "location",
    "City": "city",
    "State": "state",
    "ProvinceState": "state",
    "Country": "country",
    "CountryName": "country",
    "SerialNumber": "serial_number",
    "BodySerialNumber": "serial_number",
    "CameraOwnerName": "owner",
    "LensModel": "lens",
}
# By the number of a data set in IPTC's application record.
IPTC_RECORD = 2
IPTC_TAGS = {
    5: "title",
    25: "keywords",
    80: "author",
    90: "city",
    92: "location",
    95: "state",
    101: "country",
    105: "headline",
    110: "credit",
    116: "copyright",
    120: "description",
}
# The tags that a person edits, and that programs copy unchanged between kinds of metadata.
DESCRIPTIVE_TAGS = ("title", "description", "author", "copyright", "owner")
XMP_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)T(\d\d:\d\d:\d\d).*")
XMP_ANGLE = re.compile(r"(\d+(?:\.\d+)?(?:,\d+(?:\.\d+)?){0,2})([NSEW])")


def decode_text(data: bytes) -> str:
    """Decode a tag whose encoding is not recorded. Programs write UTF-8 today, and wrote Latin-1 before."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def join_values(name: str, values: list[str]) -> str:
    """Return one text for a tag's values. Keywords have no order."""
    values = list(dict.fromkeys(filter(None, map(str.strip, values))))
    return "; ".join(sorted(values) if name == "keywords" else values)


def format_angle(parts: list[float], direction: str) -> str:
    """Return degrees, minutes and seconds as in `53.80000 N`."""
    return f"{sum(part / 60**index for index, part in enumerate(parts)):.5f} {direction}"


def read_raw_profile(picture: Image.Image, profile_type: str) -> bytes:
    """Return the metadata that ImageMagick and GIMP store in a PNG text chunk: two header lines, then hex digits."""
    lines = str(picture.info.get(f"Raw profile type {profile_type}", "")).strip().splitlines()
    return bytes.fromhex("".join(re.findall(r"[0-9a-fA-F]{2}", "".join(lines[2:]))))


def iterate_xmp_properties(root: etree._Element) -> Iterator[tuple[str, str]]:
    """Yield the local name and each value of every property, whether it is written as an attribute or an element."""
    for element in root.iter("{*}*"):
        for name, value in element.items():
            yield str(name).rpartition("}")[2], value
        local_name = str(element.tag).rpartition("}")[2]
        yield local_name, element.text or ""
        for item in element.iterfind(f"*/{RDF}li"):
            yield local_name, item.text or ""


def read_xmp(picture: Image.Image) -> dict[str, str]:
    packet = picture.info.get("xmp") or read_raw_profile(picture, "xmp")
    return parse_xmp(packet if isinstance(packet, bytes) else str(packet).encode()) if packet else {}


def find_conflicts(tags: Mapping[str, str], sources: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """Return, for each of `DESCRIPTIVE_TAGS`, the first value in `sources` that is no part of its value in `tags`."""
    conflicts: dict[str, str] = {}
    for source, name in product(sources, DESCRIPTIVE_TAGS):
        # Formats separate several authors differently, and IPTC truncates a long value.
        if not all(word in tags.get(name, "") for word in re.findall(r"\w+", source.get(name, ""))):
            conflicts.setdefault(name, source[name])
    return conflicts


def parse_xmp(packet: bytes) -> dict[str, str]:
    try:
        root = parse_xml(packet.strip(b"\0 \r\n"))
    except Unreadable, ValueError:
        return {"xmp": "damaged"}
    values: dict[str, list[str]] = {}
    angles = {}
    for name, value in iterate_xmp_properties(root):
        if name in XMP_TAGS:
            values.setdefault(XMP_TAGS[name], []).append(value)
        elif name in ("GPSLatitude", "GPSLongitude") and value.strip():
            match = XMP_ANGLE.fullmatch(value.strip())
            angles[name] = format_angle(list(map(float, match[1].split(","))), match[2]) if match else value.strip()
    tags = {name: join_values(name, texts) for name, texts in values.items()}
    tags["place"] = ", ".join(angles[name] for name in sorted(angles))
    tags["taken"] = XMP_DATE.sub(r"\1:\2:\3 \4", tags.get("taken", ""))
    if tags.get("rating") == "0":
        del tags["rating"]
    return present(**tags)


def read_iptc(picture: Image.Image) -> dict[str, str]:
    try:
        data_sets = IptcImagePlugin.getiptcinfo(picture) or {}  # type: ignore[arg-type]
    except OSError, SyntaxError:
        return {"iptc": "damaged"}
    tags = {}
    for number, name in IPTC_TAGS.items():
        stored = data_sets.get((IPTC_RECORD, number)) or []
        values = stored if isinstance(stored, list) else [stored]
        tags[name] = join_values(name, [decode_text(value) for value in values if value])
    return present(**tags)
