"""Locations in the words of their reading, such as "Costs!E2:E40" or "slides 2-5, title"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pytest_rea.changes.locations import BARE_VALUE_KEY, FRAME_KEYS, Location
from pytest_rea.changes.value_summaries import escape_text, get_label, get_object_kind, join_within, quote_text
from pytest_rea.grading.messages.location_text import named_place
from pytest_rea.grading.query.addresses import column_letters, column_number
from pytest_rea.grading.traits import Traits
from pytest_rea.grading.values import OBJECTS

LABEL_LENGTH = 32
LIST_LENGTH = 70
MAX_LOCATIONS_NAMED = 2000
MAX_PATH_STEPS = 4
# The steps to a cell: "sheets", an index, "rows", an index, "cells" and the column.
CELL_DEPTH = 6
# The keys under which a reading holds the file's own keys, which are shown as the file spells them.
USER_DATA_KEYS = ("data", "documents", "root")
PROPERTY_NAMES = {
    "size": "font size",
    "number": "number format",
    "relative": "formula",
    "place": "position",
    "phrases": "formatted text",
    "likeness": "content",
    "pixels": "content",
    "image": "picture",
    "look": "format",
    "unread": "parts that are not read",
}
SINGULAR_NAMES = {"series": "series", "entries": "entry"}
NUMBERED_LISTS = ("shapes", "rows", "series", "paragraphs", "notes", "comments")
NUMBERED_NOUN = re.compile(r"\b([a-z]+) (\d+)\b")


class LocationName(NamedTuple):
    # The thing, such as "slide 2, shape 3". It is empty for a property of the whole file.
    subject: str
    # What tells the subject from its siblings, such as its first words, if `subject` has only its number.
    label: str
    # The property of the subject, such as "font size". It is empty for the subject itself.
    property_name: str


class CellAddress(NamedTuple):
    sheet: str
    column: int
    row: int


def get_cell_address(location: Location, traits: Traits) -> CellAddress | None:
    """Return the address of the cell that `location` is or is in, and None for any other location."""
    trail = location.trail
    if not traits.has_cells or len(trail) < CELL_DEPTH or trail[2:5:2] != ("rows", "cells"):
        return None
    ancestors = location.ancestors
    return CellAddress(ancestors[1].value["name"], column_number(str(trail[5])), ancestors[3].value["row"])


def list_runs(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """Return the first and the last of each run of consecutive `numbers`."""
    runs: list[tuple[int, int]] = []
    for number in sorted(set(numbers)):
        first = runs.pop()[0] if runs and runs[-1][1] == number - 1 else number
        runs.append((first, number))
    return runs


def format_numbers(numbers: Iterable[int], length: int = LIST_LENGTH) -> str:
    """Return `numbers` as in "2-5, 9"."""
    runs = list_runs(numbers)
    texts = (str(first) if first == last else f"{first}-{last}" for first, last in runs)
    shown, _, omitted = join_within(texts, len(runs), length).partition(" and ")
    return f"{shown}, … {runs[-1][1]}" if omitted else shown


def format_cells(addresses: Iterable[CellAddress], length: int = LIST_LENGTH) -> str:
    """Return `addresses` as ranges, such as "Costs!B2:D9, F4". Many ranges read as a count within their bounds."""
    rows_by_sheet: defaultdict[str, defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for sheet, column, row in addresses:
        rows_by_sheet[sheet][column].append(row)
    sheets = (format_sheet_cells(sheet, rows, length) for sheet, rows in rows_by_sheet.items())
    return join_within(sheets, len(rows_by_sheet), length, "; ")


def format_range(left: int, top: int, right: int, bottom: int) -> str:
    first, last = f"{column_letters(left)}{top}", f"{column_letters(right)}{bottom}"
    return first if first == last else f"{first}:{last}"


def format_sheet_cells(sheet: str, rows_by_column: dict[int, list[int]], length: int) -> str:
    columns_by_run: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for column, rows in rows_by_column.items():
        for run in list_runs(rows):
            columns_by_run[run].append(column)
    boxes = sorted((*run, *columns) for run, listed in columns_by_run.items() for columns in list_runs(listed))
    ranges = (format_range(left, top, right, bottom) for top, bottom, left, right in boxes)
    text = join_within(ranges, len(boxes), length)
    if text.endswith(" more"):
        cell_count = sum(len(set(rows)) for rows in rows_by_column.values())
        bounds = format_range(min(rows_by_column), boxes[0][0], max(rows_by_column), max(box[1] for box in boxes))
        return f"{cell_count:,} cells in {escape_text(sheet)}!{bounds}"
    return f"{escape_text(sheet)}!{text}"


def name_member(member: Location) -> str:
    """Return the name of a member of a list: its tag or its kind, with its label or else its number."""
    if member.property_name:
        return escape_text(member.property_name[1])
    if member.is_entry:
        return escape_text(member.value["name"])
    label = get_label(member.value)
    if member.tag:
        return escape_text(member.tag) + (f" {quote_text(label, LABEL_LENGTH)}" if label else "")
    if label:
        return quote_text(label, LABEL_LENGTH)
    return f"item {member.key + 1}" if isinstance(member.key, int) else escape_text(member.key)


def name_path(steps: Sequence[Location]) -> LocationName:
    """Name a location among the file's own keys or tags, as in `hosts > "web-3" > port`."""
    names: list[str] = []
    for step in steps:
        is_frame = step.key in (*FRAME_KEYS, *USER_DATA_KEYS) and not step.is_attribute and not step.is_leaf
        is_top = len(step.trail) == 1 or any(outer.tag or outer.is_entry for outer in step.ancestors[-2:-1])
        is_bare_value = step.is_text_node or (step.is_attribute and BARE_VALUE_KEY.fullmatch(str(step.key)))
        if not (is_frame and (is_top or step.tag)) and not is_bare_value:
            names.append(name_member(step) if isinstance(step.key, int) else escape_text(step.key))
    if len(names) > MAX_PATH_STEPS and any(step.tag for step in steps):
        labelled = [name for name in names[:-2] if name.endswith('"')]
        names = [*(labelled or names[:-2])[-2:], *names[-2:]]
    return LocationName(" > ".join(names), "", "")


def name_property(steps: Sequence[Location]) -> Iterator[str]:
    """Yield the words for `steps`, which are keys that a reading defines and the members under them."""
    for step, following in zip(steps, [*steps[1:], None], strict=False):
        if isinstance(step.key, int):
            is_numbered = step.parent is not None and step.parent.key in NUMBERED_LISTS
            yield str(step.key + 1) if is_numbered else name_member(step).removeprefix("item ")
        elif following and isinstance(following.key, int):
            yield escape_text(SINGULAR_NAMES.get(step.key, step.key.replace("_", " ").removesuffix("s")))
        elif following and step.key == "columns":
            yield "column"
        elif not following or step.key not in ("look", "format"):
            yield escape_text(PROPERTY_NAMES.get(step.key, step.key).replace("_", " "))


def name_location(location: Location, traits: Traits) -> LocationName:
    steps = location.ancestors
    if len(steps) == 2 and steps[0].key == "lines" and isinstance(location.key, int):
        return LocationName(f"line {location.key + 1}", "", "")
    subject, depth = named_place(steps, traits)
    if not depth and (not traits.places or not steps or steps[0].key in USER_DATA_KEYS):
        return name_path(steps)
    if not depth and len(steps) > 1 and isinstance(steps[1].key, str):
        subject, depth = str(steps[0].key).replace("_", " "), 1
    label = ""
    member = steps[depth - 1] if depth else None
    if member and isinstance(member.key, int) and isinstance(member.value, OBJECTS) and not location.is_entry:
        number = f" {member.key + 1}"
        if member.value.get("role") in ("title", "subtitle", "body") and subject.endswith(f"shape{number}"):
            subject = subject.removesuffix(f"shape{number}") + member.value["role"]
        elif isinstance(member.value.get("table"), str) and depth < len(steps) and steps[0].key == "paragraphs":
            subject = f"table {member.value['table']}"
        elif subject.endswith(number) and "row" not in member.value:
            text = get_label(member.value)
            label = quote_text(text, LABEL_LENGTH) if text else get_object_kind(member.value) or ""
    elif depth > 1 and not traits.has_cells and isinstance(steps[depth - 2].key, int):
        text = get_label(steps[depth - 2].value)
        label = quote_text(text, LABEL_LENGTH) if text and text not in subject else ""
    if depth and len(steps) > depth + 1 and steps[depth].key == "paragraphs":
        subject, label, depth = f"{subject}, paragraph {int(steps[depth + 1].key) + 1}", "", depth + 2
    return LocationName(escape_text(subject), label, " ".join(name_property(steps[depth:])))


def merge_paths(subjects: Sequence[str], length: int) -> str:
    """Return `subjects` as one path if they differ in one step, and otherwise as a list."""
    paths = [subject.split(" > ") for subject in subjects]
    if len(set(map(len, paths))) == 1:
        steps = [list(dict.fromkeys(names)) for names in zip(*paths, strict=True)]
        if len(steps) > 1 and sum(len(names) > 1 for names in steps) == 1:
            return " > ".join(join_within(names, len(names), length) for names in steps)
    return join_within(subjects, len(subjects), length, "; ")


def merge_subjects(subjects: Sequence[str], length: int) -> str:
    """Return distinct `subjects` as one phrase. Those that differ only in their numbers share their words."""
    templates = {NUMBERED_NOUN.sub(r"\1", subject) for subject in subjects}
    matches = [list(NUMBERED_NOUN.finditer(subject)) for subject in subjects]
    if len(templates) > 1 or len(set(map(len, matches))) > 1:
        return merge_paths(subjects, length)
    varying = [slot for slot in zip(*matches, strict=True) if len({match[2] for match in slot}) > 1]
    first = varying[0][0]
    numbers = format_numbers((int(match[2]) for match in varying[0]), length)
    start = f"{subjects[0][: first.start()]}{first[1]}s {numbers}"
    if len(varying) == 1:
        return start + subjects[0][first.end() :]
    noun = varying[-1][0][1]
    return f"{start} ({len(subjects)} {'cell' if noun == 'column' else noun}s)"


def name_locations(locations: Sequence[Location], traits: Traits, length: int = LIST_LENGTH) -> LocationName:
    """Return one name for all `locations`. It has a property only if they share it."""
    names = [name_location(location, traits) for location in locations[:MAX_LOCATIONS_NAMED]]
    property_names = {name.property_name for name in names}
    property_name = names[0].property_name if len(property_names) == 1 else ""
    addresses = [get_cell_address(location, traits) for location in locations]
    if all(addresses):
        return LocationName(format_cells(filter(None, addresses), length), "", property_name)
    if len(locations) > MAX_LOCATIONS_NAMED:
        last = name_location(locations[-1], traits).subject
        return LocationName(f"{names[0].subject} to {last} ({len(locations):,} in all)", "", property_name)
    subjects = list(dict.fromkeys(name.subject for name in names))
    if len(subjects) > 1:
        return LocationName(merge_subjects(subjects, length), "", property_name)
    shared_property = join_within(dict.fromkeys(name.property_name for name in names), len(property_names), length)
    return names[0]._replace(property_name=shared_property.strip(", "))
