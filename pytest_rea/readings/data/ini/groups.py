"""A key file's lines to its groups. Unlike configparser, this keeps repeated keys and comments."""

import re
from dataclasses import dataclass
from typing import TypedDict

from pytest_rea.readings.data.comments import Comment, Span, list_comments
from pytest_rea.views.encodings import decode_utf8

# None for a key that stands alone, as a switch does in my.cnf.
Value = str | None
HEADER = re.compile(r"\[([^\]]+)\]\s*([#;].*)?")
COLON_ENTRY = re.compile(r"([\w.-]+)\s*:(?:\s+|$)(.*)")


class KeyFile(TypedDict):
    groups: dict[str, dict[str, Value | list[Value]]]
    # Each group's keys, as they stand in the file.
    order: dict[str, list[str]]
    group_order: list[str]
    comments: list[Comment]


@dataclass
class Entry:
    key: str
    # The value's lines. None at all for a key that stands alone.
    lines: list[str]
    is_indented: bool


def parse_entry(line: str) -> Entry:
    is_indented = line[0].isspace()
    key, equals, value = line.strip().partition("=")
    if not equals and (match := COLON_ENTRY.fullmatch(key)):
        return Entry(match[1], [match[2]], is_indented)
    return Entry(key.rstrip(), [value.lstrip()] if equals else [], is_indented)


def is_continuation(entries: list[Entry], line: str) -> bool:
    """Return whether `line` continues the last value. Indentation is ignored in a group that indents its keys."""
    if not entries or not entries[-1].lines:
        return False
    if entries[-1].lines[-1].endswith("\\") and (line[0].isspace() or "=" not in line):
        return True
    return line[0].isspace() and not entries[0].is_indented and not entries[-1].is_indented


def group_values_by_key(entries: list[Entry]) -> dict[str, Value | list[Value]]:
    values: dict[str, list[Value]] = {}
    for entry in entries:
        values.setdefault(entry.key, []).append("\n".join(entry.lines) if entry.lines else None)
    return {key: held[0] if len(held) == 1 else held for key, held in values.items()}


def read(data: bytes) -> KeyFile:
    text = decode_utf8(data).replace("\r\n", "\n").replace("\r", "\n")
    groups: dict[str, list[Entry]] = {}
    comments: list[Span] = []
    group = ""
    for match in re.finditer(r"(?m)^[^\S\n]*+\S.*", text):
        line, stripped, end = match[0], match[0].strip(), match.end()
        entries = groups.get(group, [])
        header = HEADER.fullmatch(stripped)
        if stripped[0] in "#;":
            comments.append((end - len(line.lstrip()), end))
        elif header:
            group = header[1]
            groups.setdefault(group, [])
            if header[2]:
                comments.append((end - len(line.lstrip()) + header.start(2), end))
        elif is_continuation(entries, line):
            entries[-1].lines.append(stripped)
        else:
            groups.setdefault(group, []).append(parse_entry(line))
    return KeyFile(
        groups={name: group_values_by_key(entries) for name, entries in groups.items()},
        order={name: [entry.key for entry in entries] for name, entries in groups.items()},
        group_order=list(groups),
        comments=list_comments(text, comments),
    )
