"""Converts the iCalendar and vCard syntax that the retired `organizer` reading showed verbatim."""

import re

TIME_KEYS = "dtstart|dtend|due|bday|anniversary|recurrence-id|exdate|rdate"
# A date and time such as 20260409T143000Z, or any prefix of it from the month on.
COMPACT_TIME = re.compile(r"(\d{4})(\d\d)(\d\d)?(?:(T)(\d\d)?(\d\d)?(\d\d)?(Z)?)?")


def convert_time(text: str) -> str:
    """Return a compact date or time in the extended form of ISO 8601. Any other text is returned unchanged."""
    match = COMPACT_TIME.fullmatch(text)
    if match is None:
        return text
    year, month, day, separator, hour, minute, second, zone = match.groups("")
    date = "-".join(part for part in (year, month, day) if part)
    time = ":".join(part for part in (hour, minute, second) if part)
    return date + separator + time + zone


def convert_time_condition(match: re.Match[str]) -> str:
    return f"[{match['test']}{convert_time(match['time'])}]"


def convert_typed_property(match: re.Match[str]) -> str:
    """Convert a key such as `tel;type=work,voice` to the member `tel/[type=work]`, keeping any selector after it."""
    types = set(",".join(re.findall(r";(?:type=)?([^;=]+)(?=;|$)", match["parameters"])).split(","))
    types -= {"", "voice", "internet"}
    # Every text starts with the empty string, so the negated test keeps the members that have no type.
    selector = f"[type={','.join(sorted(types))}]" if types else "[type!^=]"
    member = match["member"] or ""
    if member.isdigit():
        selector += f"[#{int(member) + 1}]"
    elif member != "*":
        selector += member.replace("[.", "[value")
    return f"{match['item']}/{match['name']}/{selector}"


def convert_name_condition(match: re.Match[str]) -> str:
    """Convert the condition `[n=Doe;Jane;;;]` to one condition for each part of the name."""
    parts = zip(("family", "given", "additional", "prefix", "suffix"), match[1].split(";"), strict=False)
    return "".join(f"[>n/{part}={text}]" for part, text in parts if text)
