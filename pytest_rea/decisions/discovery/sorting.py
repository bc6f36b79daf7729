"""Finds the keys by which the members of a list are sorted, and the ties that they leave."""

import math
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import groupby, islice, pairwise
from typing import Any, NamedTuple

from pytest_rea.changes.locations import Location
from pytest_rea.grading.checks.sort_order import SortKey, misplacing_key, sort_key, value_to_sort_by
from pytest_rea.grading.diff.filtered_views import FORMATS_WITHOUT_NUMERALS
from pytest_rea.grading.documents import Document
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.query.selectors import KeyPath
from pytest_rea.grading.values import CONTAINERS, OBJECTS, as_decimal, is_element, whole_text
from pytest_rea.grading.verdicts import Failure

MAX_KEY_COUNT = 4
MAX_KEY_LISTS = 60
MAX_COLUMN_COUNT = 60
MEMBER_SAMPLE_SIZE = 5
MAX_TEXT_FIELDS = 8
FIELD_SEPARATORS = [re.compile(each) for each in (r"\t+", r"[;|]", r"(?<=\S) [-–—] ", ",", ": ", r"(?<=\S) +")]
# An order that random data has with a lower probability than this is deliberate.
MAX_CHANCE = 0.05

# Runs of two or more consecutive indexes, whose members are equal on all keys so far.
type Ties = list[list[int]]


class Column:
    """One field of each of `members`."""

    def __init__(self, pointer: str, trail: KeyPath, name: str, members: Sequence[Any], reads_numerals: bool) -> None:
        self.pointer = pointer
        self.trail = trail
        self.name = name
        self.members = members
        self.reads_numerals = reads_numerals
        self.sort_keys: dict[int, SortKey] = {}

    def read_value(self, member: Any) -> Any:
        """Return the scalar that `member` has in this column, or None."""
        with suppress(Failure, LookupError, TypeError):
            if is_element(member):
                return value_to_sort_by(member, self.pointer, {}, reads_numerals=False)
            for key in self.trail:
                member = member[key]
            return None if isinstance(member, CONTAINERS) else member
        return None

    @cached_property
    def values(self) -> list[Any]:
        return [self.read_value(member) for member in self.members]

    def get_sort_key(self, index: int) -> SortKey:
        if index not in self.sort_keys:
            value = self.values[index]
            number = as_decimal(value) if self.reads_numerals and isinstance(value, str) else None
            self.sort_keys[index] = sort_key(value if number is None else float(number))
        return self.sort_keys[index]


class TextField(Column):
    """The part at `index` of each line or paragraph of `members`, between separators. No pointer names it."""

    def __init__(self, separator: re.Pattern[str], index: int, members: Sequence[Any]) -> None:
        super().__init__("", (), f"field {index + 1}", members, reads_numerals=True)
        self.separator = separator
        self.index = index

    def read_value(self, member: Any) -> Any:
        fields = self.separator.split(get_text(member) or "")
        return fields[self.index].strip() if self.index < len(fields) else None


def get_text(member: Any) -> str | None:
    """Return the text of a line or a paragraph, and None for any other `member`."""
    text = member.get("text") if isinstance(member, OBJECTS) else member
    return text if isinstance(text, str) else None


def count_fields(member: Any) -> list[int]:
    """Return the number of parts into which each separator but the space divides the text of `member`."""
    return [len(separator.split(get_text(member) or "")) for separator in FIELD_SEPARATORS[:-1]]


def list_text_fields(members: Sequence[Any]) -> list[Column]:
    """Return the fields of `members`, if they are texts that one separator divides into the same number of parts."""
    texts = [get_text(member) or "" for member in members]
    for separator in FIELD_SEPARATORS:
        field_count = len(separator.split(texts[0]))
        if 1 < field_count <= MAX_TEXT_FIELDS and all(len(separator.split(text)) == field_count for text in texts):
            return [TextField(separator, index, members) for index in range(field_count)]
    return []


class Key(NamedTuple):
    column: Column
    # None if equal values are adjacent in an order of their own, as priorities and day-first dates are.
    descending: bool | None


class KeyList(NamedTuple):
    keys: tuple[Key, ...]
    ties: Ties

    @property
    def tie_count(self) -> int:
        """The number of adjacent members that tie."""
        return sum(len(run) - 1 for run in self.ties)

    @property
    def is_natural(self) -> bool:
        """Whether a `sorted` check can express every key."""
        return all(key.descending is not None for key in self.keys)


def build_key_pointer(member: Location, leaf: Location) -> str:
    """Return the pointer from `member` to `leaf`, or to the element whose text `leaf` is."""
    segments = []
    for step in leaf.ancestors[len(member.trail) :]:
        if step.tag and step.parent:
            namesakes = [other.key for other in step.parent.children() if other.segment == step.segment]
            segments.append(step.segment + f"[#{namesakes.index(step.key) + 1}]" * (len(namesakes) > 1))
        elif not step.is_text_node:
            segments.append(str(step.key))
    return spell_pointer(segments[:-1] if leaf.is_text_node else segments)


def is_content(member: Location, leaf: Location, document: Document) -> bool:
    """Return whether a person could sort by `leaf`, as opposed to a format or a derived value."""
    trail = leaf.trail[len(member.trail) :]
    if document.traits.has_cells:
        return trail[:1] == ("cells",) and trail[2:] == ("value",)
    if document.traits.has_formatted_text:
        return trail == ("text",) or (trail[:1] == ("cells",) and trail[2:] == ("text",))
    return bool(trail)


def find_header(members: Sequence[Location], header: Location | None) -> Any:
    """Return the value that names the columns of `members`. It may be outside their list, as in Markdown or HTML."""
    if header:
        return header.value
    ancestors = members[0].ancestors
    if len(ancestors) < 3:
        return None
    if members[0].tag == "tr":
        return next((each.value for each in ancestors[max(len(ancestors) - 5, 0)].walk() if each.tag == "tr"), None)
    return None if ancestors[-3].is_array else ancestors[-3].value.get("header")


def list_columns(members: Sequence[Location], header: Location | None, document: Document) -> list[Column]:
    """Return the columns of `members`, each named by its value in `header` or else by its field."""
    values = [member.value for member in members]
    header_value = find_header(members, header)
    reads_numerals = document.format not in FORMATS_WITHOUT_NUMERALS
    columns: dict[str, Column] = {}
    for member in members[:: max(len(members) // MEMBER_SAMPLE_SIZE, 1)]:
        leaves = (leaf for leaf in member.leaves(MAX_COLUMN_COUNT) if is_content(member, leaf, document))
        for leaf in islice(leaves, MAX_COLUMN_COUNT):
            pointer, trail = build_key_pointer(member, leaf), leaf.trail[len(member.trail) :]
            if pointer and pointer not in columns:
                name = f"column {trail[1]}" if document.traits.has_cells else leaf.field
                column = columns[pointer] = Column(pointer, trail, name, values, reads_numerals)
                if is_element(header_value) and member.tag == "tr" and isinstance(trail[1], int):
                    cells = header_value["children"][trail[1] : trail[1] + 1]
                    column.name = whole_text(cells[0]) if cells and is_element(cells[0]) else name
                elif (title := column.read_value(header_value)) is not None:
                    column.name = str(title)
    return [*islice(columns.values(), MAX_COLUMN_COUNT), *list_text_fields(values)]


def is_ordered(ties: Ties, column: Column, descending: bool) -> bool:
    pairs = (pair for run in ties for pair in pairwise(run))
    return all(
        misplacing_key([column.get_sort_key(first)], [column.get_sort_key(second)], [descending]) is None
        for first, second in pairs
    )


def extend_key_list(key_list: KeyList, column: Column) -> KeyList | None:
    """Return `key_list` with `column` as a further key, or None if that key does not hold or breaks no tie."""
    descending = next((each for each in (False, True) if is_ordered(key_list.ties, column, each)), None)
    get_value = column.values.__getitem__ if descending is None else column.get_sort_key
    ties = []
    for run in key_list.ties:
        groups = [list(group) for _, group in groupby(run, key=get_value)]
        if len(groups) > len(set(map(get_value, run))):
            return None
        ties += [group for group in groups if len(group) > 1]
    extended = KeyList((*key_list.keys, Key(column, descending)), ties)
    # Distinct values are adjacent to their equals in any order.
    is_trivial = descending is None and not ties
    return None if is_trivial or extended.tie_count == key_list.tie_count else extended


def find_key_lists(columns: Sequence[Column], member_count: int) -> Iterator[KeyList]:
    """Yield the key lists by which the members are sorted, the shortest first."""
    pending = deque([KeyList((), [list(range(member_count))])])
    found_count = 0
    while pending and found_count < MAX_KEY_LISTS:
        key_list = pending.popleft()
        for extended in filter(None, (extend_key_list(key_list, column) for column in columns)):
            found_count += 1
            yield extended
            if extended.ties and len(extended.keys) < MAX_KEY_COUNT:
                pending.append(extended)


def is_deliberate(extended: KeyList, ties: Ties) -> bool:
    """Return whether the last key of `extended` is unlikely to order `ties` by chance."""
    log_counts = [sum(math.lgamma(len(run) + 1) for run in each) for each in (extended.ties, ties)]
    return 2 * math.exp(log_counts[0] - log_counts[1]) < MAX_CHANCE


def is_stable(ties: Ties, source_indexes: Sequence[int]) -> bool:
    """Return whether tied members keep the order that they had in their source, as they do after a sort."""
    return all(source_indexes[first] <= source_indexes[second] for run in ties for first, second in pairwise(run))


def find_source_indexes(columns: Sequence[Column], source: Sequence[Any]) -> list[int] | None:
    """Return the index in `source` of each member, or None if `source` lacks some of them."""
    shared = []
    for column in columns:
        source_values = [column.read_value(member) for member in source]
        indexes = {value: index for index, value in enumerate(source_values)}
        if not indexes.keys() >= set(column.values):
            continue
        filled_values = [value for value in source_values if value is not None]
        if len(set(column.values)) == len(column.values) and len(set(filled_values)) == len(filled_values):
            return [indexes[value] for value in column.values]
        shared.append((column.values, source_values))
    if len(shared) < 2:
        return None
    row_indexes = {row: index for index, row in enumerate(zip(*(pair[1] for pair in shared), strict=True))}
    rows = list(zip(*(pair[0] for pair in shared), strict=True))
    return [row_indexes[row] for row in rows] if row_indexes.keys() >= set(rows) else None
