"""What a value looks like, whatever it is called."""

import re
from collections.abc import Iterable
from typing import Any

from pytest_rea.changes.noise.key_names import TIME_WORDS, has_word, is_date_part
from pytest_rea.grading.values import OBJECTS, TIMESTAMP, is_element, is_number

TO_THE_SECOND = r"(?:[01]\d|2[0-3]):[0-5]\d:[0-6]\d"
BASIC_ISO = r"\d{8}T\d{6}(?:[.,]\d+)?(?:Z|[+-]\d\d(?:\d\d)?)?"
STAMP = re.compile(rf"{TIMESTAMP.pattern}|{BASIC_ISO}|{TO_THE_SECOND}(?:[.,]\d+)?Z?", re.ASCII)
# Within other text, a bare time of day is more often a lap or a departure than a save.
STAMP_IN_TEXT = re.compile(rf"{TIMESTAMP.pattern}|{BASIC_ISO}|{TO_THE_SECOND}\.\d{{3,}}", re.ASCII)
DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
UUID = re.compile(r"(?:urn:uuid:)?\{?(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32})\}?", re.I)
# From 2001 to 2096, in seconds, milliseconds, microseconds or nanoseconds.
EPOCH = re.compile(r"[1-3]\d{9}(?:\d{3}){0,3}(?:\.\d+)?", re.ASCII)
DURATION = re.compile(r"P(?=.*\d)(?:\d+[YMWD])*(?:T(?:[\d.]+[HMS])+)?", re.ASCII)
COUNT = re.compile(r"\d+", re.ASCII)
SHAPES = (STAMP, DATE, UUID, EPOCH, DURATION, COUNT)
MAX_SHAPE_LENGTH = 80


def has_shape(shape: re.Pattern[str], value: Any) -> bool:
    text = value.strip() if isinstance(value, str) else repr(value) if is_number(value) else ""
    return len(text) <= MAX_SHAPE_LENGTH and shape.fullmatch(text) is not None


def match_shapes(text: str) -> tuple[bool, ...]:
    """Return whether `text` has each shape that a noise rule tests for."""
    stripped = text.strip()
    if len(stripped) > MAX_SHAPE_LENGTH:
        return ()
    return tuple([shape.fullmatch(stripped) is not None for shape in SHAPES])


def is_stamp(value: Any) -> bool:
    """A time as applications stamp it. A bare date and a clock time such as 9:30 are not."""
    return has_shape(STAMP, value)


def holds_stamp(text: str) -> bool:
    return is_stamp(text) or STAMP_IN_TEXT.search(text) is not None


def is_uuid(value: Any) -> bool:
    return has_shape(UUID, value)


def is_epoch_time(value: Any, fields: Iterable[str]) -> bool:
    """A long number is a time only where its field says so: it may as well be a phone number."""
    return has_shape(EPOCH, value) and any(has_word(field, TIME_WORDS) for field in fields)


def is_date_in_parts(value: Any) -> bool:
    """An element or object made of a year, a month and so on."""
    if is_element(value):
        children = value["children"]
        parts = [child["name"] for child in children[:8] if type(child) is not str] or value["attributes"]
    else:
        parts = value if isinstance(value, OBJECTS) else ()
    return sum(map(is_date_part, parts)) >= 2
