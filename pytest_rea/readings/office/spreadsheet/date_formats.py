"""Dates and times as a number format displays them, in English."""

import re
from datetime import datetime, timedelta
from functools import lru_cache

from pytest_rea.readings.office.spreadsheet.number_formats import (
    EPOCH_1900,
    LAST_SERIAL,
    LITERAL,
    MARCH_1900,
    SECONDS_IN_DAY,
    render_token,
)

# The names in the `calendar` module follow the process's locale.
MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
FIELD = r"am/pm|a/p|\[(?:h+|m+|s+)\]|y+|m+|d+|h+|s+|(?<=[s\]])\.0{1,3}"
TOKEN = re.compile(rf"({FIELD})|({LITERAL}|\[[^\]]*+\]?|.)", re.IGNORECASE | re.DOTALL)
# Eras, other calendars, localized day names and digit placeholders.
UNSUPPORTED_CHARACTERS = frozenset("abegABEG0#?@")
SECONDS_IN_UNIT = {"h": 3600, "m": 60, "s": 1}


@lru_cache(maxsize=1024)
def parse_section(section: str) -> tuple[tuple[str, str], ...] | None:
    """Return pairs of a field and a literal, one of which is empty, or None if `section` has an unsupported part.

    A field is in lower case. `m` stands for a month, and `n` for minutes.
    """
    tokens = [(field.lower(), literal) for field, literal in TOKEN.findall(section)]
    if any(literal in UNSUPPORTED_CHARACTERS for _, literal in tokens):
        return None
    field_indexes = [index for index, (field, _) in enumerate(tokens) if field]
    units = ["", *(tokens[index][0].lstrip("[")[0] for index in field_indexes), ""]
    for index, previous_unit, next_unit in zip(field_indexes, units, units[2:], strict=False):
        field = tokens[index][0]
        if field in ("m", "mm") and (previous_unit == "h" or next_unit == "s"):
            tokens[index] = "n" * len(field), ""
    return tuple((field, render_token(literal) if literal else "") for field, literal in tokens)


def format_date_field(field: str, days: int, epoch: datetime) -> str:
    date = epoch + timedelta(days=days)
    year, month, day = date.year, date.month, date.day
    if epoch == EPOCH_1900 and 1 <= days < MARCH_1900:
        # The 1900 date system counts a 29 February in that year.
        year = 1900
        month, day = (1, days) if days <= 31 else (2, days - 31)
    if field[0] == "y":
        return f"{year:04}" if len(field) > 2 else f"{year % 100:02}"
    if len(field) <= 2:
        return str(month if field[0] == "m" else day).zfill(len(field))
    name = MONTH_NAMES[month - 1] if field[0] == "m" else DAY_NAMES[date.weekday()]
    if field == "mmmmm":
        return name[0]
    return name[:3] if len(field) == 3 else name


def format_time_field(field: str, total_seconds: int, is_twelve_hour: bool) -> str:
    hour = total_seconds // 3600 % 24
    if field[0] == "a":
        return field.upper().split("/")[hour >= 12]
    if field[0] == "[":
        return str(total_seconds // SECONDS_IN_UNIT[field[1]]).zfill(len(field) - 2)
    if field[0] == "h":
        amount = (hour - 1) % 12 + 1 if is_twelve_hour else hour
    elif field[0] == "n":
        amount = total_seconds // 60 % 60
    else:
        amount = total_seconds % 60
    return str(amount).zfill(min(len(field), 2))


def format_serial(serial: float, section: str, epoch: datetime) -> str | None:
    """Return the text of the date serial number `serial` under `section`, or None if it cannot be computed."""
    tokens = parse_section(section)
    if tokens is None or not 0 <= serial < LAST_SERIAL:
        return None
    decimal_count = max((len(field) - 1 for field, _ in tokens if field.startswith(".")), default=0)
    # Rounding comes first, so that 59.9996 seconds carry into the minutes.
    total_seconds, fraction = divmod(round(serial * SECONDS_IN_DAY * 10**decimal_count), 10**decimal_count)
    is_twelve_hour = any(field.startswith("a") for field, _ in tokens)
    pieces = []
    for field, literal in tokens:
        if not field:
            pieces.append(literal)
        elif field[0] == ".":
            pieces.append(f".{fraction:0{decimal_count}}")
        elif field[0] in "ymd":
            pieces.append(format_date_field(field, total_seconds // SECONDS_IN_DAY, epoch))
        else:
            pieces.append(format_time_field(field, total_seconds, is_twelve_hour))
    return "".join(pieces).strip()
