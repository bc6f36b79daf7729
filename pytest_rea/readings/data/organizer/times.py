"""Normalizes dates, durations and recurrence rules."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from icalendar import Timezone, vDDDTypes, vDuration, vRecur
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from pytest_rea.readings.data.organizer.lines import Component
from pytest_rea.readings.normalization import Json
from pytest_rea.views.faults import ReaderFault, describe_exception

ZONE_PROPERTIES = ("tzid", "dtstart", "tzoffsetfrom", "tzoffsetto", "rrule", "rdate")
# A zone whose rules say more could take any time to work out.
YEARLY_RULE = re.compile(r"(?=.*FREQ=YEARLY)(?:(?:FREQ|INTERVAL|UNTIL|COUNT|WKST|BYMONTH|BYDAY|BYMONTHDAY)=[^;]*;?)+")
RULE_DEFAULTS = {"interval": [1], "wkst": ["MO"]}
ZONE_SAMPLE = (
    "BEGIN:VTIMEZONE\nTZID:pytest-rea sample\nBEGIN:STANDARD\nDTSTART:19700101T000000\n"
    "TZOFFSETFROM:+0100\nTZOFFSETTO:+0100\nEND:STANDARD\nEND:VTIMEZONE\n"
)


def serialize_definition(component: Component) -> str:
    lines = [f"{held.name}:{held.value}\n" for held in component.properties if held.name in ZONE_PROPERTIES]
    children = "".join(map(serialize_definition, component.inner))
    return f"BEGIN:{component.type}\n{''.join(lines)}{children}END:{component.type}\n"


class Zones:
    """The zones of one file. The library would remember a file's own definitions, and apply them to the next."""

    def __init__(self, components: list[Component]) -> None:
        self.defined = {
            name: zone for zone in components if zone.type == "VTIMEZONE" for name in zone.list_texts("tzid")
        }
        self.found: dict[str, tzinfo | None] = {}

    def find_zone(self, name: str) -> tzinfo | None:
        if name not in self.found:
            self.found[name] = self.find_standard_zone(name) or self.find_embedded_zone(name)
        return self.found[name]

    def find_standard_zone(self, name: str) -> tzinfo | None:
        # Some programs put their own name before a zone's.
        steps = WINDOWS_TO_OLSON.get(name, name).split("/")
        for count in (3, 2, 1):
            with suppress(LookupError, ValueError, OSError):
                return ZoneInfo("/".join(steps[-count:]))
        return None

    def find_embedded_zone(self, name: str) -> tzinfo | None:
        zone = self.defined.get(name)
        if zone is None or not all(
            YEARLY_RULE.fullmatch(rule) for part in zone.inner for rule in part.list_texts("rrule")
        ):
            return None
        try:
            return parse_zone(serialize_definition(zone))
        except ValueError, TypeError, AttributeError:
            # icalendar raises all three on malformed definitions. `check_icalendar` rules out a wrong call.
            return None


def parse_zone(text: str) -> tzinfo | None:
    """Return the time zone that the VTIMEZONE component `text` defines."""
    component = Timezone.from_ical(text)
    return component.to_tz(lookup_tzid=False) if isinstance(component, Timezone) else None


def parse_time(value: str, zone: tzinfo | None) -> object:
    """Parse `value` as a date, a time, a duration or a period. vCard's dashes and colons are accepted."""
    parsed = vDDDTypes.from_ical(re.sub(r"(?<=\d)[-:](?=\d)", "", value.strip()))  # type: ignore[no-untyped-call]
    if isinstance(parsed, tuple):
        # A period, as its start and its end.
        start, end = (apply_zone(part, zone) for part in parsed)
        return start, start + end if isinstance(start, date) and isinstance(end, timedelta) else end
    return apply_zone(parsed, zone)


def apply_zone(value: Any, zone: tzinfo | None) -> Any:
    return value.replace(tzinfo=zone) if isinstance(value, datetime) and not value.tzinfo else value


def format_time(time: object) -> str:
    """Format `time`. One with a zone is converted to UTC, and ends in Z. A floating time is not converted."""
    if isinstance(time, datetime) and time.tzinfo:
        return time.astimezone(UTC).replace(tzinfo=None).isoformat() + "Z"
    if isinstance(time, date):
        return time.isoformat()
    if isinstance(time, timedelta):
        return str(vDuration(time).to_ical(), "ascii")  # type: ignore[no-untyped-call]
    return "/".join(map(format_time, time)) if isinstance(time, tuple) else str(time)


def parse_rule(value: str) -> Json:
    rule = {}
    for name, parts in sorted(vRecur.from_ical(value.upper()).items()):
        if parts != RULE_DEFAULTS.get(name.lower()):
            rule[name.lower()] = ",".join(sorted(format_time(part).removeprefix("+") for part in parts))
    return rule


@cache
def check_icalendar() -> None:
    """Raise `ReaderFault` unless icalendar parses valid values.

    The reader keeps a value that icalendar rejects as text, so a broken library would otherwise go unnoticed.
    """
    try:
        format_time(parse_time("20260101T120000", parse_zone(ZONE_SAMPLE)))
        format_time(parse_time("PT1H", None))
        parse_rule("FREQ=WEEKLY;BYDAY=MO")
    except Exception as error:
        raise ReaderFault(f"icalendar fails on a valid value, with {describe_exception(error)}") from error
