"""Events, tasks and contacts by what their properties mean."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

from pytest_rea.readings.data.organizer.lines import Component, list_components, parse
from pytest_rea.readings.data.organizer.recurrence import RECURRENCE_KEYS, build_recurrence
from pytest_rea.readings.data.organizer.times import Zones, check_icalendar, format_time, parse_time
from pytest_rea.readings.data.organizer.values import COMMA_LISTS, read_parameters, read_values
from pytest_rea.readings.normalization import Json, present

# A quoted-printable value goes on in the next line after an equals sign.
QUOTED_PRINTABLE_LINES = re.compile(rb"(?im)^[^:\n]*QUOTED-PRINTABLE[^:\n]*+:(?:[^\n]*=[ \t]*\r?\n)++")
# Lists of objects even with one member, so that adding a second is one addition.
OBJECT_LISTS = {"adr", "attach", "attendee", "email", "impp", "tel", "url"}
OMITTED = re.compile(r"uid|acknowledged|x-lic-error|x-moz-(?:generation|lastack)|x-[\w-]+-(?:uid|version)")
DEFAULTS = {
    "calscale": "GREGORIAN",
    "class": "PUBLIC",
    "percent-complete": "0",
    "priority": "0",
    "status": "NEEDS-ACTION",
    "transp": "OPAQUE",
}
KEYWORD_PROPERTIES = ("action", "calscale", "class", "status", "transp")
GROUP_LABEL = "x-ablabel"


def simplify_value(value: Json) -> Any:
    return value["value"] if list(value) == ["value"] else value


def group_values(component: Component, zones: Zones) -> dict[str, list[Json]]:
    """Return the values by property.

    Group names are regenerated on save, so extensions are merged into their values.
    """
    kept = [held for held in component.properties if not OMITTED.fullmatch(held.name)]
    described = {held.group for held in kept if held.group and not held.name.startswith("x-ab")}
    extensions: dict[str, Json] = defaultdict(dict)
    own = []
    for held in kept:
        if held.group and (held.name == GROUP_LABEL or (held.group in described and held.name.startswith("x-ab"))):
            for value in read_values(held, zones):
                extensions[held.group]["label" if held.name == GROUP_LABEL else held.name] = simplify_value(value)
        else:
            own.append(held)
    values: dict[str, list[Json]] = defaultdict(list)
    for held in own:
        values[held.name] += [value | extensions[held.group] for value in read_values(held, zones)]
    return values


def read_properties(component: Component, zones: Zones, titles: dict[str, str]) -> Json:
    properties: Json = {}
    for name, values in group_values(component, zones).items():
        for value in (value for value in values if "value" in value):
            if name == "related-to":
                value["value"] = titles.get(value["value"], value["value"])
            elif name in KEYWORD_PROPERTIES:
                value["value"] = value["value"].upper()
        values.sort(key=lambda value: (value.get("value", ""), repr(sorted(value.items()))))
        if name in OBJECT_LISTS:
            properties[name] = values
        elif name in COMMA_LISTS or len(values) > 1:
            properties[name] = list(map(simplify_value, values))
        elif values and simplify_value(values[0]) != DEFAULTS.get(name):
            properties[name] = simplify_value(values[0])
    return present(**properties)


def compute_end(start: date, duration: str) -> date | None:
    """Add `duration` to `start`. Its days are nominal and its hours are exact, so P1D is not always PT24H."""
    length = parse_time(duration, None)
    if not isinstance(length, timedelta):
        return None
    if not isinstance(start, datetime) or not start.tzinfo:
        return start + length
    day_part = duration.strip().partition("T")[0]
    days = parse_time(day_part, None) if day_part.endswith(("D", "W")) else timedelta()
    assert isinstance(days, timedelta)
    return (start + days).astimezone(UTC) + (length - days)


def normalize_times(item: Json, component: Component, zones: Zones) -> None:
    start = next((held for held in component.properties if held.name == "dtstart"), None)
    if start is None:
        return
    zone_name = read_parameters(start).get("tzid")
    zone = zones.find_zone(zone_name) if zone_name else None
    # Its later days follow this zone's clock.
    if zone and "rrule" in item:
        item["zone"] = getattr(zone, "key", zone_name)
    if not isinstance(item.get("dtstart"), str):
        return
    # A malformed value stays as it is written.
    with suppress(ValueError, OverflowError):
        start_time = parse_time(start.value, zone)
        if isinstance(start_time, date):
            add_end(item, component, start_time)
            if not item.keys().isdisjoint(RECURRENCE_KEYS):
                item["recurrence"] = build_recurrence(item, start_time)


def add_end(item: Json, component: Component, start: date) -> None:
    """Give `item` the end that its duration implies. An all-day event without one lasts a day."""
    end_key = "due" if component.type == "VTODO" else "dtend"
    if end_key in item:
        return
    if isinstance(item.get("duration"), str):
        if end := compute_end(start, component.list_texts("duration")[0]):
            item[end_key] = format_time(end)
            del item["duration"]
    elif component.type == "VEVENT" and "duration" not in item and not isinstance(start, datetime):
        item[end_key] = format_time(start + timedelta(days=1))


def read_items(components: list[Component], zones: Zones, titles: dict[str, str]) -> list[Json]:
    items = []
    identity_counts = Counter(map(get_identity, components))
    for component in (component for component in components if component.type != "VTIMEZONE"):
        item = read_properties(component, zones, titles) | {"type": component.type}
        normalize_times(item, component, zones)
        if "recurrence" not in item:
            # Drafts compare only `recurrence`, so it must hold the parts that could not be interpreted too.
            item |= present(recurrence={key: item[key] for key in RECURRENCE_KEYS if key in item})
        if "completed" in item:
            # The completion timestamp.
            item["completed"] = True
        uid, recurrence_id = get_identity(component)
        item |= present(
            duplicate_uid=bool(uid) and identity_counts[uid, recurrence_id] > 1,
            without_series=bool(recurrence_id) and not identity_counts[uid, ""],
            outside_calendar=component.is_top_level and component.type != "VCARD",
        )
        items.append(item | present(items=read_items(component.inner, zones, titles)))
    return sorted(items, key=lambda item: repr([item.get("summary"), item.get("fn"), sorted(item.items())]))


def get_identity(component: Component) -> tuple[str, str]:
    """Return the UID and RECURRENCE-ID of `component`. A program that imports two with the same pair keeps one."""
    return "".join(component.list_texts("uid")), "".join(component.list_texts("recurrence-id"))


def read(data: bytes) -> Json:
    check_icalendar()
    top = parse(QUOTED_PRINTABLE_LINES.sub(lambda lines: re.sub(rb"=[ \t]*\r?\n", b"", lines[0]), data))
    components = list_components(top)
    zones = Zones(components)
    titles = {
        uid: title for item in components for uid in item.list_texts("uid") for title in item.list_texts("summary")
    }
    calendar = Component("", [held for outer in top if outer.type == "VCALENDAR" for held in outer.properties])
    return {"items": read_items(components, zones, titles)} | present(calendar=read_properties(calendar, zones, titles))
