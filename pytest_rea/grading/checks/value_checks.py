"""Checks on what a pointer names. Each returns what it found, or raises `Failure`."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from pytest_rea.grading.documents import CUT, open_document
from pytest_rea.grading.messages.location_text import place_at
from pytest_rea.grading.messages.member_text import preview_value
from pytest_rea.grading.messages.previews import counted, preview, preview_apart
from pytest_rea.grading.query.lookups import look_up
from pytest_rea.grading.query.pointers import Resolution, resolve, resolve_value
from pytest_rea.grading.query.selectors import KeyPath, Lookups
from pytest_rea.grading.reading_keys import get_reading_key
from pytest_rea.grading.similarity import distance_between, likeness_in
from pytest_rea.grading.texts import loosened
from pytest_rea.grading.values import (
    ARRAYS,
    CONTAINERS,
    as_decimal,
    attribute_text,
    is_number,
    json_equal,
    normalize_space,
    whole_text,
)
from pytest_rea.grading.verdicts import Check, Failure, State, Undecided

TOLERANCES = ("tolerance", "relative_tolerance")


def find_place(check: Check, state: State) -> tuple[Resolution, Lookups]:
    document = open_document(state, check["file"], get_reading_key(check))
    lookups = look_up(check, document, state)
    return resolve_value(document, check["pointer"], lookups), lookups


def element_text(place: Resolution, attribute: str | None = None) -> str:
    if place.document.cut:
        raise Undecided(f"{CUT}, so the element's text may be incomplete")
    return attribute_text(place.value, attribute) if attribute else whole_text(place.value)


def judge_equality(equal: bool, found: Any, expected: Any) -> str:
    if not equal:
        raise Failure(preview_apart(found, expected)[0])
    return preview(found)


def is_within(number: Decimal, target: Decimal, check: Check) -> bool:
    # Applications print a double to 17 digits, so 437.80000000000001 is 437.8. Past 2**53, doubles blur whole numbers.
    is_same_double = abs(number) < 2**53 and float(number) == float(target)
    absolute, relative = (Decimal(repr(check.get(field, 0))) for field in TOLERANCES)
    return is_same_double or abs(number - target) <= max(absolute, relative * abs(target))


def has_tolerance(check: Check) -> bool:
    return any(field in check for field in TOLERANCES)


def mismatches(check: Check, found: Any, expected: Any, trail: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    """Where two arrays differ, at any depth. A tolerance applies to each number in them."""
    if isinstance(found, ARRAYS) and isinstance(expected, ARRAYS):
        for at, (one, other) in enumerate(zip(found, expected, strict=False)):
            yield from mismatches(check, one, other, (*trail, at))
        if len(found) != len(expected):
            yield trail, f"has {counted(len(found), 'member')}, not {len(expected)}"
        return
    number = as_decimal(found) if is_number(expected) and has_tolerance(check) else None
    target = as_decimal(expected) if number is not None else None
    if number is not None and target is not None:
        is_equal = is_within(number, target, check)
    else:
        is_equal = json_equal(found, expected, check.get("loose", ()))
    if not is_equal:
        yield trail, "is {}, not {}".format(*preview_apart(found, expected))


def judge_table(check: Check, place: Resolution, expected: Any) -> str:
    for trail, mismatch in mismatches(check, place.value, expected):
        where = place_at(place.document, place.trail + trail) if trail else "it"
        raise Failure(f"that {where} {mismatch}")
    return preview(place.value)


def judge_nearness(check: Check, place: Resolution, expected: Any) -> str:
    found = element_text(place) if place.is_element else place.value
    if likeness_in(expected):
        if distance_between(found, expected) > check.get("tolerance", 0):
            raise Failure(preview_apart(expected, found)[1])
        return "one as near as that"
    number, target = as_decimal(found), as_decimal(expected)
    if number is None or target is None:
        raise Failure(f"{preview(found if number is None else expected)}, which is not a number")
    return judge_equality(is_within(number, target, check), found, expected)


def judge_value(check: Check, place: Resolution, expected: Any) -> str:
    found = place.value
    if has_tolerance(check) and not isinstance(expected, ARRAYS):
        return judge_nearness(check, place, expected)
    if isinstance(found, CONTAINERS) and place.may_be_partial:
        raise Undecided(f"{CUT}, so the value may be incomplete")
    if isinstance(expected, ARRAYS) and (place.document.origin or has_tolerance(check)):
        return judge_table(check, place, expected)
    if isinstance(found, str) != isinstance(expected, str) and as_decimal(found) == as_decimal(expected) is not None:
        raise Failure(f'{preview(found)}: a string never equals a number, unless the check has "tolerance"')
    return judge_equality(json_equal(found, expected, check.get("loose", ())), found, expected)


def value_equals(check: Check, state: State) -> str:
    place, lookups = find_place(check, state)
    name = check["value"]
    if not isinstance(name, str) or name not in lookups:
        return judge_value(check, place, name)
    try:
        return judge_value(check, place, lookups[name])
    except Failure as failure:
        if isinstance(place.value, CONTAINERS) or likeness_in(place.value):
            raise
        raise Failure(f"{preview(place.value)}, and {name} is {preview(lookups[name])}") from failure


def value_absent(check: Check, state: State) -> str:
    document = open_document(state, check["file"], get_reading_key(check))
    if document is None:
        return "no such file"
    place = resolve(document, check["pointer"], look_up(check, document, state))
    if not place.stopped:
        raise Failure(preview_value(place.value, document.traits))
    return "none"


def texts_to_compare(check: Check, state: State) -> tuple[str, str]:
    place, lookups = find_place(check, state)
    expected = lookups.get(check["value"], check["value"])
    if not isinstance(expected, str) or (expected != check["value"] and not expected.strip()):
        raise Failure(f"that {check['value']} stands for {preview(expected)}, which is no text to look for")
    attribute = check.get("text_attribute")
    if place.is_element:
        text = element_text(place, attribute)
    elif attribute:
        raise Failure(f"{preview(place.value)}, and text_attribute needs an XML element")
    elif place.is_xml_text or ("reading" in check and isinstance(place.value, str)):
        text = place.value
    elif place.in_xml:
        raise Failure(f"{preview(place.value)}, which is no element, text node or attribute value")
    else:
        raise Failure(f"{preview(place.value)} in a {place.document.format} view, and this check needs xml")
    if check.get("normalize_whitespace"):
        return normalize_space(text), normalize_space(expected)
    return text, expected


def text_equals(check: Check, state: State) -> str:
    text, expected = texts_to_compare(check, state)
    return judge_equality(json_equal(text, expected, check.get("loose", ())), text, expected)


def text_contains(check: Check, state: State) -> str:
    text, expected = texts_to_compare(check, state)
    loose = check.get("loose", ())
    return judge_equality(loosened(expected, loose) in loosened(text, loose), text, None)
