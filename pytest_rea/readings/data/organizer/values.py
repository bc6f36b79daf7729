"""Normalizes the values of one property."""

import quopri
import re
from contextlib import suppress
from typing import Any

from pytest_rea.readings.data.organizer.lines import Property, unescape_value
from pytest_rea.readings.data.organizer.times import Zones, format_time, parse_rule, parse_time
from pytest_rea.readings.normalization import Json, digest, present

PARAMETER = re.compile(r';((?:"[^"]*+"|[^;"])++)')
TIMES = {"anniversary", "bday", "dtend", "dtstart", "due", "duration", "exdate", "rdate", "recurrence-id", "trigger"}
COMMA_LISTS = {"categories", "exdate", "nickname", "rdate", "resources"}
PARTS = {
    "adr": ("box", "extended", "street", "locality", "region", "code", "country"),
    "n": ("family", "given", "additional", "prefix", "suffix"),
}
ENCODINGS = {"7bit", "8bit", "b", "base64", "quoted-printable"}
# Parameters whose values are keywords, in any case, with the one that they have when they are not given.
KEYWORDS = {
    "cutype": "individual",
    "partstat": "needs-action",
    "related": "start",
    "reltype": "parent",
    "role": "req-participant",
    "rsvp": "false",
}
STORAGE_PARAMETERS = ("charset", "encoding", "value")
DEFAULT_TYPES = {"email": "internet", "tel": "voice"}
SCHEMES = {"attendee": "mailto:", "organizer": "mailto:", "tel": "tel:"}


def split_at(separator: str, value: str) -> list[str]:
    """Split `value` at each unescaped `separator`."""
    pieces = re.findall(rf"((?:\\.?|[^\\{separator}])*+){separator}", value + separator)
    return [unescape_value(piece) for piece in pieces]


def read_parameters(held: Property) -> dict[str, str]:
    parameters, types = {}, set()
    for parameter in PARAMETER.findall(held.parameters):
        name, equals, value = parameter.replace('"', "").partition("=")
        name = name.lower()
        if not equals:
            # vCard 2.1 gives just the value.
            name, value = "encoding" if name in ENCODINGS else "type", name
        if name == "type":
            types.update(value.lower().split(","))
        elif (name, value) == ("pref", "1"):
            types.add("pref")
        elif name not in KEYWORDS:
            parameters[name] = value
        elif value.lower() != KEYWORDS[name]:
            parameters[name] = value.lower()
    return parameters | present(type=",".join(sorted(types - {"", DEFAULT_TYPES.get(held.name)})))


def read_time(value: str, parameters: dict[str, str], zones: Zones) -> Json:
    """Return `value` as a time. An undefined zone is kept beside it, and an invalid value is returned unchanged."""
    zone = zones.find_zone(parameters["tzid"]) if "tzid" in parameters else None
    with suppress(ValueError, OverflowError):
        return {"value": format_time(parse_time(value, zone))} | present(tzid=not zone and parameters.get("tzid"))
    return {"value": value} | present(tzid=parameters.get("tzid"))


def read_values(held: Property, zones: Zones) -> list[Json]:
    """Return the values of the property `held`, each as a `value` or its named parts, with its parameters."""
    name, value, parameters = held.name, held.value, read_parameters(held)
    encoding = parameters.get("encoding", "").lower()
    if encoding == "quoted-printable":
        value = quopri.decodestring(value.encode()).decode(parameters.get("charset", "utf-8"), "backslashreplace")
        value = value.replace("\r\n", "\n")
    details: dict[str, Any] = {key: text for key, text in parameters.items() if key not in STORAGE_PARAMETERS}
    if encoding in ("b", "base64") or re.match(r"data:[^,]*base64\\?,", value):
        # Its type is that of the picture, which one version writes as a parameter and another in the value.
        details.pop("type", None)
        return [{"digest": digest("".join(value.rpartition(",")[2].split()).encode())} | details]
    if name in PARTS:
        *first, last = PARTS[name]
        parts = split_at(";", value)
        named = dict(zip(first, parts, strict=False)) | {last: ";".join(parts[len(first) :]).rstrip(";")}
        return [present(**named) | details]
    if name in ("rrule", "exrule"):
        with suppress(ValueError):
            return [parse_rule(value) | details]
    if name == "org":
        company, *units = split_at(";", value.rstrip(";"))
        return [{"value": company} | present(units=units) | details]
    texts = split_at(",", value) if name in COMMA_LISTS else [unescape_value(value)]
    if name in TIMES:
        details.pop("tzid", None)
        return [read_time(text, parameters, zones) | details for text in texts]
    scheme = SCHEMES.get(name, "")
    texts = [text[len(scheme) :] if text.lower().startswith(scheme) else text for text in texts]
    return [{"value": text} | details for text in texts if text]
