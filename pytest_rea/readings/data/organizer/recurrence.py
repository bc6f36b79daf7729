"""When an item recurs, in a form that is equal for rules with the same dates."""

import re
from datetime import MAXYEAR, UTC, date, datetime, time
from itertools import islice

from dateutil.rrule import rrulestr

from pytest_rea.readings.data.organizer.times import format_time
from pytest_rea.readings.normalization import Json, present

MAX_DATES = 1000
# The Gregorian calendar, with its weekdays, repeats after this many years.
CALENDAR_CYCLE_YEARS = 400
WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
DAY_PARTS = {"byday", "bymonthday", "byweekno", "byyearday"}
EXPANDED_PARTS = {"bymonth", "bysetpos", "count", "freq", "interval", "until", "wkst", *DAY_PARTS}
EXPANDED_FREQUENCIES = ("DAILY", "WEEKLY", "MONTHLY", "YEARLY")
RECURRENCE_KEYS = ("rrule", "rdate", "exdate")


def get_local_until(until: str, start: datetime) -> datetime:
    """Return the UNTIL part `until` on the clock of `start`, without a time zone. A date includes its whole day."""
    if "T" not in until:
        return datetime.combine(date.fromisoformat(until), time.max)
    limit = datetime.fromisoformat(until)
    if limit.tzinfo:
        limit = limit.astimezone(start.tzinfo or UTC)
    return limit.replace(tzinfo=None)


def expand_rule(rule: Json, start: datetime) -> list[datetime] | None:
    """Return the occurrences of `rule`, or None if they are endless, too many, or do not begin with `start`."""
    if len(rule.keys() & {"count", "until"}) != 1 or not rule.keys() <= EXPANDED_PARTS:
        return None
    if rule.get("freq") not in EXPANDED_FREQUENCIES or int(rule.get("interval", 1)) < 1:
        return None
    # dateutil searches until the year 9999 for a date that no rule matches, so the search starts in the last cycles.
    year_offset = max(MAXYEAR - 100 - start.year, 0) // CALENDAR_CYCLE_YEARS * CALENDAR_CYCLE_YEARS
    shifted_start = start.replace(year=start.year + year_offset, tzinfo=None)
    until = get_local_until(rule["until"], start) if "until" in rule else None
    if until and until.year + year_offset >= MAXYEAR:
        return None
    text = ";".join(f"{name}={value}" for name, value in rule.items() if name != "until")
    occurrences = []
    for shifted in islice(rrulestr(text, dtstart=shifted_start), MAX_DATES + 1):
        occurrence = shifted.replace(year=shifted.year - year_offset)
        if until and occurrence > until:
            break
        occurrences.append(occurrence.replace(tzinfo=start.tzinfo))
    is_complete = len(occurrences) <= MAX_DATES and (until or len(occurrences) == int(rule["count"]))
    return occurrences if is_complete and occurrences[:1] == [start] else None


def normalize_rule(rule: Json, start: date) -> Json:
    """Return `rule` at its lowest frequency, with the days that `start` implies written out."""
    rule = dict(rule)
    interval = int(rule.pop("interval", 1))
    parts = {name for name in rule if name.startswith("by")}
    if rule.get("freq") == "DAILY" and not parts and interval % 7 == 0:
        rule["freq"], interval = "WEEKLY", interval // 7
    elif rule.get("freq") == "DAILY" and parts <= {"byday"} and interval == 1:
        rule = {"byday": ",".join(sorted(WEEKDAYS))} | rule | {"freq": "WEEKLY"}
    elif rule.get("freq") == "MONTHLY" and "bymonth" not in parts and interval % 12 == 0:
        rule, interval = rule | {"freq": "YEARLY", "bymonth": str(start.month)}, interval // 12
    if DAY_PARTS.isdisjoint(rule):
        if rule.get("freq") == "WEEKLY":
            rule["byday"] = WEEKDAYS[start.weekday()]
        elif rule.get("freq") in ("MONTHLY", "YEARLY"):
            rule["bymonthday"] = str(start.day)
        if rule.get("freq") == "YEARLY":
            rule.setdefault("bymonth", str(start.month))
    has_one_weekday = rule.get("byday") in WEEKDAYS and DAY_PARTS & rule.keys() == {"byday"}
    # BYSETPOS counts within a month, unless a yearly rule has several months.
    is_within_a_month = rule.get("freq") == "MONTHLY" or (
        rule.get("freq") == "YEARLY" and rule.get("bymonth", "").isdecimal()
    )
    has_times = not parts.isdisjoint(("byhour", "byminute", "bysecond"))
    if has_one_weekday and is_within_a_month and not has_times and re.fullmatch(r"-?\d", rule.get("bysetpos", "")):
        rule["byday"] = rule.pop("bysetpos") + rule["byday"]
    is_start_weekday = rule.get("byday") == WEEKDAYS[start.weekday()]
    has_week_boundary = rule.get("freq") == "WEEKLY" and ("bysetpos" in rule or (interval > 1 and not is_start_weekday))
    if not has_week_boundary and "byweekno" not in rule:
        rule.pop("wkst", None)
    return dict(sorted(rule.items())) | present(interval=interval > 1 and str(interval))


def build_recurrence(item: Json, start: date) -> Json:
    """Return the `dates` of `item` if it has a limited number, and otherwise its normalized `rule`.

    Raises:
        ValueError: A part of the rule is malformed.
    """
    rule, added, excluded = item.get("rrule"), item.get("rdate", []), item.get("exdate", [])
    occurrences: list[date] | None = [start] if rule is None else None
    if isinstance(rule, dict):
        start_time = start if isinstance(start, datetime) else datetime.combine(start, time())
        if times := expand_rule(rule, start_time):
            occurrences = [each if isinstance(start, datetime) else each.date() for each in times]
        rule = normalize_rule(rule, start)
    if occurrences is None or not all(isinstance(value, str) for value in (*added, *excluded)):
        return present(rule=rule, added=added, excluded=excluded)
    dates = {*map(format_time, occurrences), *added}
    # Programs disagree on whether an exclusion of another type, such as a date for a time, applies.
    mistyped = [value for value in excluded if len(value) != len(format_time(start))]
    return {"dates": sorted(dates.difference(excluded))} | present(excluded=mistyped)
