"""A suggested check, and the checks that compare one value."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pytest_rea.changes.noise import value_patterns
from pytest_rea.describe import spec_names
from pytest_rea.describe.elements import MAX_TEXT_LENGTH, only_text, text_nodes
from pytest_rea.describe.locations import ABSENT, SpecLocation
from pytest_rea.grading.values import as_decimal, normalize_space

TOLERANCE = 0.001


class Suggestion(NamedTuple):
    # A check without its id and file.
    fields: dict[str, Any]
    # What it reads, for guards to find the like of.
    location: SpecLocation | None = None
    # True where it was made so that it fails on the seed and passes on the end, and grading it again would be slow.
    proven: bool = False


def as_number(value: Any, seed_value: Any) -> dict[str, Any] | None:
    """The fields that compare a decimal written as text by its number, unless it changed too little."""
    if not isinstance(value, str) or not value_patterns.has_shape(spec_names.DECIMAL, value):
        return None
    number, earlier = as_decimal(value), None if seed_value == value else as_decimal(seed_value)
    if number is None or abs(number) > 10**12 or (earlier is not None and float(abs(earlier - number)) <= TOLERANCE):
        return None
    return {"value": float(number), "tolerance": TOLERANCE}


def value_equals(location: SpecLocation) -> Iterator[Suggestion]:
    value = location.after
    if not (isinstance(value, str) and (len(value) > MAX_TEXT_LENGTH or value_patterns.is_stamp(value))):
        compared = as_number(value, location.before) or {"value": value}
        yield Suggestion({"kind": "value_equals", "pointer": location.pointer, **compared}, location)


def number_equals(element: SpecLocation) -> Suggestion | None:
    """For an element whose only text is a decimal."""
    seed_text = None if element.before is ABSENT else only_text(element.before)
    if compared := as_number(only_text(element.after), seed_text):
        return Suggestion({"kind": "value_equals", "pointer": element.pointer, **compared}, element)
    return None


def text_equals(element: SpecLocation, text: str, pointer: str | None = None) -> Suggestion:
    compared: dict[str, Any] = {"value": text}
    if any("\n" in piece and not piece.strip() for piece in text_nodes(element.after)):
        compared = {"value": normalize_space(text), "normalize_whitespace": True}
    return Suggestion({"kind": "text_equals", "pointer": pointer or element.pointer, **compared}, element)


def exists(location: SpecLocation) -> Suggestion:
    """Elements and archive entries both have a name."""
    return Suggestion({"kind": "value_equals", "pointer": f"{location.pointer}/name", "value": location.name}, location)


def value_absent(pointer: str) -> Suggestion:
    return Suggestion({"kind": "value_absent", "pointer": pointer})
