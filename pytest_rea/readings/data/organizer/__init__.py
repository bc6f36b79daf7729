"""The `organizer/3` reading: the `items` of an iCalendar or vCard file.

An item has its `type`, and each property under its lowercase name. Alarms are nested `items`. `tel`, `email`, `adr`,
`url` and `attendee` are lists of objects with a `value` and parameters. A time with a zone is in UTC, and a duration
becomes `dtend` or `due`.

A recurring item has `recurrence`, which lists up to 1,000 `dates` or else has a `rule`. `duplicate_uid`,
`outside_calendar` and `without_series` mark an item that a calendar would not import as intended.

Not visible: order, uids, the format's version, and the times at which an item was created or changed.
"""

from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.reading import Reading, build_reading

TRAITS = Traits(
    name_keys=("summary", "fn", "value", "street"),
    unordered=("/items/*", *(f"/items/*/{name}/*" for name in ("items", "adr", "attendee", "email", "tel", "url"))),
    # `recurrence` holds their effect, which other rules may have too.
    derived=("/items/*/rrule", "/items/*/rdate", "/items/*/exdate"),
    has_records=True,
)


@hookimpl
def rea_readings() -> list[Reading]:
    return [build_reading("organizer/3", {"vobject": "data.organizer.items"}, TRAITS, rank=1)]
