"""Text as lines, and key files as groups of settings."""

from typing import Any

from pytest_rea.views.limits import Limits


def split_lines(text: str) -> list[str]:
    # Not splitlines(): a form feed or a lone carriage return ends no line.
    lines = text.replace("\r\n", "\n").split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def text_view(lines: list[str], limits: Limits) -> dict[str, Any]:
    truncated = len(lines) > limits.lines
    return {"lines": lines[: limits.lines] if truncated else lines, "line_count": len(lines), "truncated": truncated}


def keyfile_view(lines: list[str]) -> dict[str, Any] | None:
    """None unless there is a group header, and every other line is blank, a comment or an entry.

    A value keeps its trailing whitespace, as it does in GLib.
    """
    groups: dict[str, dict[str, str]] = {}
    group = None
    for raw_line in lines:
        line = raw_line.strip()
        if not line or line[0] in "#;":
            continue
        if line[0] == "[" and line.find("]") == len(line) - 1 > 1:
            group = line[1:-1]
            groups.setdefault(group, {})
            continue
        key, equals, value = raw_line.lstrip().partition("=")
        if not (key and equals):
            return None
        groups.setdefault(group or "", {})[key.rstrip()] = value.lstrip()
    return {"groups": groups} if group else None
