"""The root of the `document/3` reading, and the normal form of its sections, page breaks and indexes."""

import math
import re
from itertools import groupby
from typing import Any, TypedDict, cast

from pytest_rea.readings.normalization import Json, departures, present
from pytest_rea.readings.office.blocks import build_content, is_empty_paragraph
from pytest_rea.readings.office.concealment import select_concealing_keys

HEADER_FOOTER_KEYS = ("header", "footer", "first_header", "first_footer", "even_header", "even_footer")
INDEX_TITLE_STYLE = re.compile("(?:TOC|Contents|Index|Bibliography) Heading", re.I)
PAGE_NUMBER = re.compile(r"\t(?:\d+|[ivxlc]+|\{page\})\s*$")


class Section(TypedDict, total=False):
    """A page layout with its headers and footers. Those of first and even pages appear only if they differ."""

    page: Json
    header: Json
    footer: Json
    first_header: Json
    first_footer: Json
    even_header: Json
    even_footer: Json


class Document(Section, total=False):
    file_format: str
    # Paragraphs, tables and tables of contents. One that begins a section unlike the last has `section`.
    paragraphs: list[Json]
    properties: dict[str, str]
    tracks_changes: bool
    protected: bool
    line_numbers: bool
    unread: dict[str, list[str]]


def build_section(page: Json, headers_and_footers: dict[str, list[Json]]) -> Section:
    """Return a section with the layout `page`. `headers_and_footers` has the blocks of each enabled one, by key."""
    contents: dict[str, Json | None] = {}
    for key, blocks in headers_and_footers.items():
        contents[key] = None if all(map(is_empty_paragraph, blocks)) else build_content(blocks)
    section: Json = {"page": page}
    for key in HEADER_FOOTER_KEYS:
        default_key = key.rpartition("_")[2]
        if key == default_key and contents.get(key):
            section[key] = contents[key]
        elif key != default_key and key in contents and contents[key] != contents.get(default_key):
            section[key] = contents[key] or {"text": ""}
    return cast(Section, section)


def select_extreme_distances(page: Json, **distances: float) -> Json:
    """Return those of `distances`, in points, that are negative or exceed a third of the shorter side of `page`.

    Such a distance moves a header off the page, or leaves no room for a column. Applications disagree on ordinary ones.
    """
    limit = min(page.get("width", math.inf), page.get("height", math.inf)) / 3
    return {key: round(distance) for key, distance in distances.items() if not -1 < distance <= limit}


def begin_section(block: Json, section: Section, previous: Section, on_new_page: bool) -> None:
    """Mark `block` as the first of `section`, by storing the keys in which `section` differs from `previous`."""
    if on_new_page:
        add_page_break(block)
    new, old = cast(Json, section), cast(Json, previous)
    if changes := departures(new, old):
        block["section"] = changes


def add_page_break(block: Json) -> None:
    """Make `block` start on a new page."""
    block["format"] = block.get("format", {}) | {"page_break": True}


def build_index_entry(block: Json) -> Json:
    """Return the index entry for a paragraph. Its page number depends on pagination, and is omitted."""
    if "text" not in block:
        return {key: value for key, value in block.items() if key != "entry"}
    entry: Json = {"text": " ".join(PAGE_NUMBER.sub("", block["text"]).split())}
    if level := re.search(r"\d$", block.get("style", "")):
        entry |= present(level=int(level[0]))
    return entry | select_concealing_keys(block) | present(images=block.get("images"), objects=block.get("objects"))


def is_index_entry(block: Json) -> bool:
    """Return whether `block`, which is in an index, is a table or has text or a drawing."""
    return "text" not in block or bool(block["text"].strip()) or "images" in block or "objects" in block


def group_index_entries(blocks: list[Json]) -> list[Json]:
    """Replace each sequence of paragraphs that have the same `entry` kind, and its heading, by one index block."""
    result: list[Json] = []
    for kind, group in groupby(blocks, key=lambda block: block.get("entry")):
        members = list(group)
        if not kind:
            result += members
            continue
        entries = [build_index_entry(block) for block in members if is_index_entry(block)]
        first_block = members[0]
        index: Json = {"index": kind}
        if result and INDEX_TITLE_STYLE.fullmatch(result[-1].get("style", "")):
            first_block = result.pop()
            index |= present(heading=first_block["text"]) | select_concealing_keys(first_block)
        index |= present(entries=entries, section=first_block.get("section"))
        if first_block.get("format", {}).get("page_break"):
            add_page_break(index)
        result.append(index)
    return result


def normalize_page_breaks(blocks: list[Json]) -> list[Json]:
    """Move each page break to the format of the block after it, and drop the empty paragraphs before it."""
    result: list[Json] = []
    has_pending_break = False
    for block in blocks:
        if block.pop("page_break", False) or has_pending_break:
            add_page_break(block)
        paragraph_format = block.get("format", {})
        has_pending_break = paragraph_format.pop("page_break_after", False)
        if paragraph_format.get("page_break"):
            while len(result) > 1 and is_empty_paragraph(result[-1]):
                result.pop()
            if not result:
                del paragraph_format["page_break"]
        if not paragraph_format:
            block.pop("format", None)
        result.append(block)
    return result


def build_document(file_format: str, blocks: list[Json], first_section: Section, **details: Any) -> Document:
    """Return the reading of a document whose body is `blocks`. Each of `details` that is not empty is added."""
    paragraphs = normalize_page_breaks(group_index_entries(blocks))
    return cast(Document, {"file_format": file_format, "paragraphs": paragraphs, **first_section} | present(**details))
