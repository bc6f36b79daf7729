"""RFC 6901 pointers whose segments may be selectors, and what they name in a document."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from pytest_rea.grading.documents import CUT, Document, is_cut, open_entry
from pytest_rea.grading.messages.member_text import preview_members
from pytest_rea.grading.messages.previews import counted, preview, preview_some
from pytest_rea.grading.query.addresses import ANY_SHEET, Address, parse_address
from pytest_rea.grading.query.cell_ranges import only_sheet, sheets_at, table_at
from pytest_rea.grading.query.selectors import (
    NO_LOOKUPS,
    KeyPath,
    Lookups,
    Selector,
    looks_like_selector,
    members_of,
    parse_selector,
    select,
)
from pytest_rea.grading.texts import own_spelling
from pytest_rea.grading.values import ARRAYS, OBJECTS
from pytest_rea.grading.verdicts import Failure, Undecided

ARRAY_INDEX = re.compile(r"0|[1-9][0-9]{0,17}")
# The tilde of a loose condition needs no escape.
BAD_ESCAPE = re.compile(r"~(?![01=])")
# The first segment of any pointer that makes sense in each format with a fixed shape.
VIEW_KEYS = {
    "text": ("lines", "line_count", "truncated"),
    "keyfile": ("groups", "comments", "order", "group_order"),
    "xml": ("root", "doctype", "truncated", "comments", "instructions", "namespaces"),
    "sqlite": ("tables", "tables_truncated"),
    "zip": ("entries", "entry_count", "truncated"),
}


def parse_pointer(pointer: str) -> list[str]:
    """An address gives the segments of the pattern for its cells."""
    if address := parse_address(pointer):
        return address.segments + parse_pointer(address.rest)
    if pointer and not pointer.startswith("/"):
        raise Failure(f'that {preview(pointer)} is no pointer: it must start with "/"')
    if BAD_ESCAPE.search(pointer):
        raise Failure(f'that {preview(pointer)} is no pointer: write "~" as "~0" and "/" inside a segment as "~1"')
    return [segment.replace("~1", "/").replace("~0", "~") for segment in pointer.split("/")[1:]]


def cell_or_value(pointer: str) -> str:
    """Where a value is wanted, the address of cells stands for their values."""
    address = parse_address(pointer)
    if address is None or address.rest:
        return pointer
    return f"{pointer}/value" if address.columns else f"{pointer}/cells/*/value"


def format_segment(segment: str | int) -> str:
    return "/" + str(segment).replace("~", "~0").replace("/", "~1")


def spell_pointer(segments: Iterable[str | int]) -> str:
    texts = ["", *map(str, segments)]
    pointer = "/".join(texts)
    needs_escapes = "~" in pointer or pointer.count("/") >= len(texts)
    return "".join(map(format_segment, texts[1:])) if needs_escapes else pointer


class Resolution(NamedTuple):
    """Where a pointer led. In an archive, `document` is the entry that it went into and `trail` starts there."""

    document: Document
    trail: KeyPath
    value: Any
    # Set when the pointer names no value: where it stopped, and what is there.
    stopped: str | None = None

    @property
    def in_xml(self) -> bool:
        return self.document.format == "xml"

    @property
    def is_element(self) -> bool:
        in_tree = self.in_xml and self.trail[:1] == ("root",) and isinstance(self.value, OBJECTS)
        return in_tree and (len(self.trail) == 1 or isinstance(self.trail[-1], int))

    @property
    def is_xml_text(self) -> bool:
        in_tree = self.in_xml and self.trail[:1] == ("root",) and isinstance(self.value, str)
        return in_tree and (isinstance(self.trail[-1], int) or self.trail[-2] == "attributes")

    @property
    def at_archive_entry(self) -> bool:
        return self.document.format == "zip" and len(self.trail) == 2

    @property
    def may_lack_members(self) -> bool:
        # A listed entry has all of its fields, even when the listing is cut.
        return self.document.cut and not (self.document.format == "zip" and len(self.trail) > 1)

    @property
    def may_be_partial(self) -> bool:
        """Whether the object or array here may lack something, at any depth."""
        if self.document.format != "zip":
            return self.document.cut
        entries = [self.value] if self.at_archive_entry else self.document.view["entries"]
        return self.may_lack_members or any(e["view_error"] or is_cut(e["format"], e["view"]) for e in entries)


def contents(value: Any) -> str:
    if isinstance(value, OBJECTS):
        return f"has the keys {preview_some(value, len(value), most=12)}" if value else "has no keys"
    if isinstance(value, ARRAYS):
        return f"holds {counted(len(value), 'member')}" + f": {preview_members(value)}" * bool(value)
    return f"is {preview(value)}"


def near_matches(selector: Selector, place: Resolution, lookups: Lookups) -> str:
    """What the longest start of a selector does match: usually the member that was meant, with another value."""
    for length in range(len(selector.filters) - 1, 0, -1):
        if near := select(selector._replace(filters=selector.filters[:length]), place.value, place.in_xml, lookups):
            start = "][".join(selector.text.split("][")[: length + selector.on_objects]) + "]"
            return f"{start} matches {len(near)}: {preview_some((member for _, member in near), len(near), 4, 120)}"
    return f"it {contents([member for _, member in members_of(place.value)])}"


def selector_for(segment: str, container: Any) -> Selector | None:
    """The selector that a segment is at this container, or None where it is a key or an index."""
    if not looks_like_selector(segment):
        return None
    selector = parse_selector(segment)
    if isinstance(container, ARRAYS):
        if selector is None:
            raise Failure(f"that {segment} is no selector: write conditions such as [name=VALUE][@KEY=VALUE]")
        return selector
    searches = selector and selector.on_objects and isinstance(container, OBJECTS) and segment not in container
    return selector if searches else None


def require_searchable(place: Resolution, selector: Selector, where: str) -> None:
    if place.document.format == "zip" and (selector.at_any_depth or (selector.on_objects and len(place.trail) != 1)):
        # It would pass over the entries that cannot be read, and search XML as if it were plain data.
        raise Failure(f"that {selector.text} cannot search across an archive: first name an entry and its /view")
    if place.may_lack_members:
        raise Undecided(f"{CUT}, so {selector.text} cannot search all of {where}")


def step_into(place: Resolution, segment: str, where: str, is_last: bool, lookups: Lookups) -> Resolution:
    document, trail, value, _ = place
    if not trail and segment not in VIEW_KEYS.get(document.format, (segment,)):
        # Otherwise a damaged file, which reads as text, would pass every value_absent.
        raise Failure(f"{document.nature}, whose view has no {spell_pointer([segment])}")
    if place.at_archive_entry and segment == "view":
        entry = open_entry(value, f"the entry {preview(value['name'])}")
        return Resolution(entry, (), entry.view)
    if selector := selector_for(segment, value):
        require_searchable(place, selector, where)
        matches = select(selector, value, place.in_xml, lookups)
        if len(matches) == 1:
            return Resolution(document, trail + matches[0][0], matches[0][1])
        if matches:
            shown = preview_some((member for _, member in matches), len(matches), 3, 120)
            raise Failure(f"that {segment} matches {len(matches)} members of {where}, not one: {shown}")
        stopped = f"that {segment} matches no member of {where}; {near_matches(selector, place, lookups)}"
        if not is_last:
            raise Failure(stopped)
        return place._replace(stopped=stopped)
    if isinstance(value, OBJECTS) and (key := own_spelling(value, segment)) is not None:
        return Resolution(document, (*trail, key), value[key])
    if isinstance(value, ARRAYS) and ARRAY_INDEX.fullmatch(segment) and int(segment) < len(value):
        return Resolution(document, (*trail, int(segment)), value[int(segment)])
    if place.may_lack_members:
        raise Undecided(f"{CUT}, and that part has no {preview(segment)} in {where}")
    return place._replace(stopped=f"no {preview(segment)} in {where}, which {contents(value)}")


def follow(place: Resolution, segments: list[str], lookups: Lookups, start: str = "") -> Resolution:
    for depth, segment in enumerate(segments):
        if place.stopped:
            break
        where = start + spell_pointer(segments[:depth]) or "the view"
        place = step_into(place, segment, where, depth == len(segments) - 1, lookups)
    return place


def place_of_address(document: Document, address: Address, spelled: str, lookups: Lookups) -> Resolution:
    """A cell, or the table of values in a range."""
    top = Resolution(document, (), document.view)
    if not address.is_one_cell:
        table = table_at(document, address, lookups)
        return Resolution(table, (), table.view) if table else top._replace(stopped=f"no cell that matches {spelled}")
    # Without the sheet, even a check that the cell is empty must fail.
    sheet = only_sheet(sheets_at(document, address, lookups))
    if address.sheet == ANY_SHEET:
        address = address._replace(sheet=sheet["name"])
    row = follow(top, address.row_segments, lookups)
    cell = follow(row, address.segments[-2:], lookups)
    return cell._replace(stopped=f"that {spelled} is empty") if cell.stopped else cell


def resolve(document: Document, pointer: str, lookups: Lookups = NO_LOOKUPS) -> Resolution:
    """Follow a pointer. Raises `Failure` where every check must fail, as when a selector matches two members."""
    address = parse_address(pointer)
    if address is None:
        return follow(Resolution(document, (), document.view), parse_pointer(pointer), lookups)
    spelled = pointer.removesuffix(address.rest)
    rest = address.rest or ("/value" if address.is_one_cell else "")
    return follow(place_of_address(document, address, spelled, lookups), parse_pointer(rest), lookups, spelled)


def resolve_value(document: Document | None, pointer: str, lookups: Lookups = NO_LOOKUPS) -> Resolution:
    """Follow a pointer that must name a value."""
    if document is None:
        raise Failure("no such file")
    place = resolve(document, pointer, lookups)
    if place.stopped:
        raise Failure(place.stopped)
    return place
