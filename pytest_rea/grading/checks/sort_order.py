"""The `sorted` check, and the order in which a spreadsheet puts values."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from pytest_rea.grading.checks.member_checks import find_members
from pytest_rea.grading.diff.filtered_views import FORMATS_WITHOUT_NUMERALS
from pytest_rea.grading.messages.location_text import place_at
from pytest_rea.grading.messages.previews import counted, preview
from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.query.scopes import Scope, open_scope
from pytest_rea.grading.query.selectors import Lookups, select
from pytest_rea.grading.values import CONTAINERS, as_decimal, is_element, is_number, parse_timestamp, whole_text
from pytest_rea.grading.verdicts import Check, Failure, State

SortKey = tuple[Any, ...]

NUMBER_RANK, DATE_RANK, TEXT_RANK, BOOLEAN_RANK, BLANK_RANK = range(5)
BLANK_KEY = (BLANK_RANK,)
# In the order of the Unicode collation algorithm, which puts them all before digits and letters.
SIGNS_IN_ORDER = "\t\n\r _-\u2013\u2014,;:!?.'\u2018\u2019\"\u201c\u201d()[]{}@*/\\&#%`^+<=>|~$\u00a3\u20ac"
# Letters that Unicode does not take apart into a plain letter and an accent.
PLAIN_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ð": "d", "ł": "l", "ħ": "h", "\u0131": "i"})


def letter_order(char: str) -> tuple[bool, int]:
    if char in SIGNS_IN_ORDER:
        return False, SIGNS_IN_ORDER.index(char)
    return char.isalnum(), len(SIGNS_IN_ORDER) + ord(char)


def sort_key(value: Any) -> SortKey:
    """Numbers, then dates, text, booleans and blanks. Case never counts, and accents only between the same letters."""
    if isinstance(value, bool):
        return BOOLEAN_RANK, value
    if is_number(value):
        # A sum that is off in its last bit ties with the number that it shows.
        return NUMBER_RANK, value if isinstance(value, int) else float(f"{value:.15g}")
    return get_text_sort_key(value) if isinstance(value, str) and value.strip() else BLANK_KEY


@lru_cache(maxsize=4096)
def get_text_sort_key(value: str) -> SortKey:
    if timestamp := parse_timestamp(value):
        return DATE_RANK, timestamp
    accented = unicodedata.normalize("NFKD", value.casefold())
    letters = [char for char in accented.translate(PLAIN_LETTERS) if not unicodedata.combining(char)]
    return TEXT_RANK, tuple(map(letter_order, letters)), accented


def misplacing_key(first: Sequence[SortKey], second: Sequence[SortKey], descending: Sequence[bool]) -> int | None:
    """Which of their keys says that `second` belongs before `first`. Blanks come last in either direction."""
    for at, (one, other) in enumerate(zip(first, second, strict=True)):
        if one != other:
            is_reversed = descending[at] and BLANK_KEY not in (one, other)
            return None if (one < other) != is_reversed else at
    return None


def is_sorted(rows: Sequence[Sequence[Any]], descending: Sequence[bool]) -> bool:
    """Each row is one member's values, one for each key."""
    keys = [[sort_key(value) for value in row] for row in rows]
    return all(misplacing_key(first, second, descending) is None for first, second in pairwise(keys))


def value_to_sort_by(member: Any, pointer: str, lookups: Lookups, reads_numerals: bool) -> Any:
    found = [value for _, value in locate(member, parse_pointer(pointer), lookups)]
    if len(found) > 1:
        raise Failure(f"that the key {pointer} names {len(found)} values of {preview(member)}, not one")
    value = found[0] if found else None
    if is_element(value):
        value = whole_text(value)
    if isinstance(value, CONTAINERS):
        raise Failure(f"that the key {pointer} names {preview(value)}; point at one value in it")
    number = as_decimal(value) if reads_numerals else None
    return value if number is None else float(number)


def members_to_sort(check: Check, state: State) -> Scope:
    if "scope" in check:
        scope = open_scope(check, state)
        return scope.meeting(check["matching"]) if "matching" in check else scope
    place, lookups, selectors = find_members(check, state, [check["matching"]] if "matching" in check else [])
    if selectors:
        matches = select(selectors[0], place.value, place.in_xml, lookups)
        return Scope(place.document, lookups, {place.trail + trail: member for trail, member in matches})
    return Scope(place.document, lookups, {(*place.trail, at): member for at, member in enumerate(place.value)})


def sorted_by(check: Check, state: State) -> str:
    document, lookups, values = members_to_sort(check, state)
    members = list(values.items())[int(check.get("skip", 0)) :]
    reads_numerals = document.format not in FORMATS_WITHOUT_NUMERALS
    pointers = [by["key"] for by in check["by"]]
    rows = [[value_to_sort_by(member, key, lookups, reads_numerals) for key in pointers] for _, member in members]
    keys = [[sort_key(value) for value in row] for row in rows]
    if all(row[0] == BLANK_KEY for row in keys):
        raise Failure(f"{counted(len(members), 'member')} to sort, and none with a value at {preview(pointers[0])}")
    descending = [by.get("descending", False) for by in check["by"]]
    for at, (first, second) in enumerate(pairwise(keys)):
        if (key := misplacing_key(first, second, descending)) is not None:
            one, other = (place_at(document, place) for place, _ in members[at : at + 2])
            raise Failure(f"{preview(rows[at][key])} at {one} before {preview(rows[at + 1][key])} at {other}")
    return f"{counted(len(members), 'member')} in that order"
