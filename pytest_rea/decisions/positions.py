"""Divides a list into sections: runs of like members, without their heading, header row or total row."""

import math
import re
from collections.abc import Hashable, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from pytest_rea.changes.locations import Location, looks_generated
from pytest_rea.changes.selector_generation import NAMING_FIELD
from pytest_rea.grading.checks.member_checks import is_blank
from pytest_rea.grading.traits import Traits
from pytest_rea.grading.values import OBJECTS, is_number

# A bullet, a checkbox, a command or a heading's marks.
MARKER = re.compile(r"\s*(?:\[.\]|\\[A-Za-z]+|[^\w\s]+)?")
NUMBERED = re.compile(r"\s*\d+[.)]")
PROSE_TAGS = frozenset(("p", "h1", "h2", "h3", "h4", "h5", "h6", "section", "blockquote", "pre"))
MAX_NEIGHBOURS = 200
# A longer text that looks generated is an id, and no label.
MAX_NAME_LENGTH = 15
MAX_LABEL_LEAVES = 40
MAX_HEADER_ROWS = MAX_TOTAL_ROWS = 3


class Section(NamedTuple):
    """The like members around a new one, and the members that bound them. None is the edge of the list."""

    opening: Location | None
    # Both are ordered from the nearest to the farthest.
    earlier: list[Location]
    later: list[Location]
    closing: Location | None


def get_marker(text: str) -> str:
    """Return the indentation and the bullet with which `text` starts."""
    marker = MARKER.match(text)
    return re.sub(r"\[.\]", "[]", marker[0]) if marker else ""


def get_member_style(member: Location) -> Hashable:
    """Return what the items of one list have in common, and their heading does not."""
    if is_blank(member.value):
        return "blank"
    if isinstance(member.value, str):
        return get_marker(member.value)
    if isinstance(member.value, OBJECTS) and "text" in member.value:
        return member.value.get("style"), repr(member.value.get("format"))
    return member.tag


def get_member_label(member: Location, traits: Traits) -> str:
    """Return the text by which a person knows `member`. Unlike a selector, it depends on no prompt and no answer."""
    ranked = []
    for index, leaf in enumerate(islice(member.leaves(MAX_LABEL_LEAVES), MAX_LABEL_LEAVES)):
        text = leaf.value
        is_id = isinstance(text, str) and len(text) > MAX_NAME_LENGTH and looks_generated(text)
        if isinstance(text, str) and any(map(str.isalpha, text)) and not is_id and leaf.key not in ("role", "style"):
            is_name = leaf.key in traits.name_keys or NAMING_FIELD.fullmatch(leaf.field)
            is_text = leaf.is_member or leaf.field.lower() == "text"
            ranked.append((not (is_name or is_text), len(leaf.trail), not is_name, index, " ".join(text.split())))
    return min(ranked)[-1] if ranked else f"{member.tag or 'item'} {int(member.key) + 1}"


def list_neighbours(member: Location, step: int) -> list[Location]:
    """Return the members before `member` if `step` is -1, or after it if `step` is 1, the nearest first."""
    assert member.parent
    assert isinstance(member.key, int)
    keys = range(member.key + step, -1 if step < 0 else len(member.parent.value), step)
    return [member.parent.at(key) for key in keys[:MAX_NEIGHBOURS]]


def is_placed(member: Location, traits: Traits) -> bool:
    """Return False for a member that has a position key, or that is known by its name alone."""
    if not isinstance(member.key, int) or member.is_entry or member.property_name:
        return False
    return not isinstance(member.value, OBJECTS) or not any(key in member.value for key in traits.position_keys)


def is_line(member: Location) -> bool:
    return len(member.trail) == 2 and member.trail[0] == "lines" and isinstance(member.value, str)


def is_prose(member: Location) -> bool:
    """Return whether `member` is a line or a paragraph."""
    return is_line(member) or (isinstance(member.value, OBJECTS) and "text" in member.value)


def is_block(member: Location) -> bool:
    """Return whether `member` has no text of its own, and is in a document's list of paragraphs."""
    if len(member.trail) != 2 or not member.parent or not member.is_member or not isinstance(member.value, OBJECTS):
        return False
    return not member.value.get("text") and any(map(is_prose, member.parent.children(MAX_NEIGHBOURS)))


def has_reading_order(member: Location) -> bool:
    """Return whether `member` is a slide, a numbered item or a paragraph outside a list, whose index has meaning."""
    if isinstance(member.value, str):
        return NUMBERED.match(member.value) is not None
    owner = member.owner
    if member.tag:
        return member.tag in PROSE_TAGS or (owner is not None and owner.tag == "ol")
    if not isinstance(member.value, OBJECTS):
        return False
    if member.trail[-2:-1] == ("items",) and owner is not None and "list" in owner.value:
        return bool(owner.value["list"] != "bullet")
    if member.trail[-2:-1] in (("paragraphs",), ("blocks",)) and "text" in member.value:
        return bool(member.value.get("format", {}).get("list") != "bullet")
    return len(member.trail) == 2 and "shapes" in member.value


def get_heading_level(member: Location) -> int:
    """Return the outline level of `member`, or 0 unless it is a heading in the body of a text document."""
    is_paragraph = member.trail[:-1] == ("paragraphs",) and isinstance(member.value, OBJECTS)
    return int(member.value.get("format", {}).get("heading", 0)) if is_paragraph else 0


def is_headed_block(members: Sequence[Location]) -> bool:
    """Return whether `members` are a heading and the paragraphs directly after it."""
    if len(members) < 2 or not get_heading_level(members[0]) or any(map(get_heading_level, members[1:])):
        return False
    indexes = [int(member.key) - int(members[0].key) for member in members]
    return all(map(is_prose, members)) and indexes == list(range(len(members)))


def list_section_boundaries(members: Sequence[Location], level: int) -> list[int]:
    """Return each index into `members` at which a section with a heading of `level` starts or ends."""
    boundaries = []
    is_in_section = False
    for index, member in enumerate(members):
        if 0 < (member_level := get_heading_level(member)) <= level:
            if is_in_section or member_level == level:
                boundaries.append(index)
            is_in_section = member_level == level
    return [*boundaries, len(members)] if is_in_section else boundaries


def is_table_row(member: Location) -> bool:
    return member.tag == "tr" or (isinstance(member.value, OBJECTS) and "cells" in member.value)


def list_cell_values(row: Location) -> dict[str, float]:
    """Return the numbers in a sheet's `row`, by column."""
    cells = row.value.get("cells")
    fields = cells.items() if isinstance(cells, OBJECTS) else ()
    return {column: cell["value"] for column, cell in fields if is_number(cell.get("value"))}


def get_row_style(row: Location) -> Hashable:
    """Return the formulas of a table's `row` and whether it is bold, or the tags of its cells."""
    if row.tag:
        return frozenset(cell.tag for cell in row.at("children").children())
    cells = row.value.get("cells", ())
    cells = list(cells.values() if isinstance(cells, OBJECTS) else cells)
    formulas = frozenset(cell["relative"] for cell in cells if "relative" in cell)
    return formulas, any("bold" in cell.get(key, ()) for cell in cells[:1] for key in ("format", "look"))


def is_total_row(rows: Sequence[Location]) -> bool:
    """Return whether the last of `rows` is unlike the two before it, or has the sum of a column."""
    if len(rows) < 3:
        return False
    if get_row_style(rows[-1]) != get_row_style(rows[-2]) == get_row_style(rows[-3]):
        return True
    totals = list_cell_values(rows[-1])
    numbers = [list_cell_values(row) for row in rows[:-1]] if totals else []
    return any(
        total and math.isclose(total, sum(each.get(column, 0) for each in numbers)) for column, total in totals.items()
    )


def find_body_range(rows: Sequence[Location], has_header: bool = True) -> range:
    """Return the indexes into `rows`, which are consecutive rows of a table, without its header and its totals."""
    start, stop = 0, len(rows)
    if has_header:
        start = int(not rows[0].tag or get_row_style(rows[0]) != get_row_style(rows[-1]))
        has_numbers = bool(list_cell_values(rows[len(rows) // 2]))
        while has_numbers and start < min(MAX_HEADER_ROWS, stop) and not list_cell_values(rows[start]):
            start += 1
    while len(rows) - stop < MAX_TOTAL_ROWS and is_total_row(rows[start:stop]):
        stop -= 1
    return range(start, stop)


def split_into_runs(members: Sequence[Location], traits: Traits) -> list[list[Location]]:
    """Return the runs of like `members` that no gap divides. A blank line is in no run."""

    def get_run_key(pair: tuple[int, Location]) -> Hashable:
        index, member = pair
        numbers = [member.value.get(key) for key in traits.position_keys if isinstance(member.value, OBJECTS)]
        return get_member_style(member), int(next(filter(None, numbers), member.key)) - index

    runs = [[member for _, member in run] for _, run in groupby(enumerate(members), key=get_run_key)]
    return [run for run in runs if not is_blank(run[0].value)]


def find_heading_index(members: list[Location]) -> int | None:
    """Return the index of the first of some like lines or paragraphs that is a heading by its text."""
    texts = [member.value if member.is_leaf else member.value["text"] for member in filter(is_prose, members)]
    texts = [text for text in texts if isinstance(text, str)]
    has_lowercase = any(not text.isupper() for text in texts)
    for index, text in enumerate(texts if len(texts) == len(members) else ()):
        if text.rstrip().endswith(":") or (text.isupper() and has_lowercase):
            return index
    return None


def is_header_line(line: Location) -> bool:
    """Return whether `line`, the first of some lines without a marker, may name the columns of the others."""
    return isinstance(line.value, str) and not get_marker(line.value) and any(mark in line.value for mark in ",;\t")


def find_section_side(member: Location, neighbours: list[Location]) -> tuple[list[Location], Location | None]:
    """Return the first `neighbours` that are like `member`, and the nearest one beyond them that is not blank."""
    style = get_member_style(member)
    count = next((index for index, each in enumerate(neighbours) if get_member_style(each) != style), len(neighbours))
    if member.tag:
        # The application decides where one kind of element is among the others.
        return neighbours[:count], None
    if (index := find_heading_index(neighbours[:count])) is not None:
        return neighbours[:index], neighbours[index]
    return neighbours[:count], next((each for each in neighbours[count:] if not is_blank(each.value)), None)


def find_row_section(row: Location, new_keys: set[str | int], traits: Traits) -> Section | None:
    """Return the section of a table's `row`, or None if it is a header or a total."""
    assert row.parent
    runs = split_into_runs(list(row.parent.children()), traits)
    rows = next(run for run in runs if int(run[-1].key) >= int(row.key))
    body, index = find_body_range(rows), int(row.key) - int(rows[0].key)
    if index not in body:
        return None
    earlier, later = rows[body.start : index][::-1], rows[index + 1 : body.stop]
    return Section(
        rows[body.start - 1] if body.start else None,
        [each for each in earlier if each.key not in new_keys],
        [each for each in later if each.key not in new_keys],
        rows[body.stop] if body.stop < len(rows) else None,
    )


def find_section(member: Location, new_keys: set[str | int], traits: Traits) -> Section | None:
    """Return the section of `member`, without the members at `new_keys`."""
    if is_table_row(member):
        return find_row_section(member, new_keys, traits)
    before, after = ([each for each in list_neighbours(member, step) if each.key not in new_keys] for step in (-1, 1))
    (earlier, opening), (later, closing) = find_section_side(member, before), find_section_side(member, after)
    if earlier and isinstance(member.value, str) and not get_marker(member.value):
        is_after_heading = opening is not None and int(opening.key) + 1 == earlier[-1].key
        if is_header_line(earlier[-1]) and not is_after_heading:
            *earlier, opening = earlier
    return Section(opening, earlier, later, closing)


def is_in_empty_section(line: Location) -> bool:
    """Return whether the new `line` follows a heading that had only a blank line between it and the next heading."""
    if not is_line(line):
        return False
    before, after = list_neighbours(line, -1)[:1], list_neighbours(line, 1)[:2]
    if not before or len(after) < 2 or after[0].value != "":
        return False
    return get_member_style(line) != get_member_style(before[0]) == get_member_style(after[1]) != "blank"
