"""iCalendar and vCard as components and their properties.

The icalendar library's own parser keeps only the last of a repeated parameter, and refuses vCard 2.1's bare ones.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_rea.views.encodings import decode_utf8
from pytest_rea.views.limits import Unreadable

FOLD = re.compile(rb"\r?\n[ \t]")
CONTENT_LINE = re.compile(r'(?:([\w-]++)\.)?([\w-]++)((?:;(?:"[^"]*+"|[^:;"])*+)*+):(.*)')
ESCAPE = re.compile(r"\\([\\;,nN])")
# Written anew by each save.
BOOKKEEPING = {"dtstamp", "created", "last-modified", "sequence", "rev", "prodid", "version"}
MAX_DEPTH = 8


class Property(NamedTuple):
    group: str
    name: str
    # Both as they are written.
    parameters: str
    value: str


@dataclass
class Component:
    type: str
    properties: list[Property] = field(default_factory=list)
    inner: list[Component] = field(default_factory=list)
    is_top_level: bool = False

    def list_texts(self, name: str) -> list[str]:
        return [unescape_value(held.value) for held in self.properties if held.name == name]


def unescape_value(value: str) -> str:
    return ESCAPE.sub(lambda escape: {"n": "\n", "N": "\n"}.get(escape[1], escape[1]), value)


def parse(data: bytes) -> list[Component]:
    # A fold may fall inside a character, so it is undone before decoding.
    text = decode_utf8(FOLD.sub(b"", data))
    stack = [Component("")]
    for line in filter(str.strip, text.replace("\r\n", "\n").split("\n")):
        if not (match := CONTENT_LINE.fullmatch(line)):
            raise Unreadable(f"its line {line[:60]!r} is no NAME:VALUE")
        group, name, parameters, value = match.groups("")
        name = name.lower()
        if name == "begin" and len(stack) <= MAX_DEPTH:
            stack.append(Component(unescape_value(value).strip().upper(), is_top_level=len(stack) == 1))
            stack[-2].inner.append(stack[-1])
        elif name == "end" and len(stack) > 1 and stack[-1].type == unescape_value(value).strip().upper():
            stack.pop()
        elif name in ("begin", "end") or len(stack) == 1:
            raise Unreadable(f"its {line[:60]} is out of place")
        elif name not in BOOKKEEPING:
            stack[-1].properties.append(Property(group.lower(), name, parameters, value))
    if len(stack) > 1:
        raise Unreadable(f"it is cut short inside a {stack[-1].type[:40]}")
    return stack[0].inner


def list_components(top: list[Component]) -> list[Component]:
    """Return the events, tasks, contacts and time zones in `top`, without the enclosing calendars."""
    return [inner for outer in top for inner in (outer.inner if outer.type == "VCALENDAR" else [outer])]
