"""Values as short text. A preview is cut while it is built, so a huge value costs no more than a small one."""

import json
from collections.abc import Iterable, Iterator
from html import escape
from itertools import islice
from typing import Any

from pytest_rea.grading.similarity import describe_distance, is_likeness
from pytest_rea.grading.values import ARRAYS, OBJECTS, is_element


def joined_up_to(pieces: Iterable[str], limit: int) -> str:
    text = ""
    for piece in pieces:
        text += piece
        if len(text) > limit:
            text = text[:limit] + "…"
            break
    # JSON can spell half of a surrogate pair, which no terminal or report can print.
    return text.encode(errors="backslashreplace").decode()


def xml_pieces(node: Any, limit: int) -> Iterator[str]:
    if isinstance(node, str):
        yield escape(node[: limit + 1], quote=False)
        return
    yield "<" + node["name"]
    for name, value in node["attributes"].items():
        yield ' {}="{}"'.format(name, escape(str(value)[: limit + 1], quote=False).replace('"', "&quot;"))
    children = node["children"]
    yield ">" if children else "/>"
    for child in children:
        yield from (
            xml_pieces(child, limit) if is_element(child) or isinstance(child, str) else json_pieces(child, limit)
        )
    if children:
        yield f"</{node['name']}>"


def json_pieces(value: Any, limit: int) -> Iterator[str]:
    if isinstance(value, OBJECTS):
        yield "{"
        for position, key in enumerate(value):
            yield "," * bool(position) + json.dumps(key[: limit + 1], ensure_ascii=False) + ":"
            yield from json_pieces(value[key], limit)
        yield "}"
    elif isinstance(value, ARRAYS):
        yield "["
        for position, member in enumerate(value):
            yield "," * bool(position)
            yield from json_pieces(member, limit)
        yield "]"
    elif is_likeness(value):
        yield "(a likeness)"
    else:
        yield json.dumps(value[: limit + 1] if isinstance(value, str) else value, ensure_ascii=False)


def preview(value: Any, limit: int = 160) -> str:
    """An element as compact XML, anything else as compact JSON."""
    return joined_up_to(xml_pieces(value, limit) if is_element(value) else json_pieces(value, limit), limit)


def preview_some(values: Iterable[Any], total: int, most: int = 5, limit: int = 80) -> str:
    shown = ", ".join(preview(value, limit) for value in islice(values, most))
    return f"{shown} and {total - most} more" if total > most else shown


def preview_apart(one: Any, other: Any) -> tuple[str, str]:
    """Previews of two values. Long strings are shown from just before where they part."""
    if isinstance(one, str) and isinstance(other, str):
        if is_likeness(one) and is_likeness(other):
            return "the recorded one", f"one {describe_distance(one, other)}"
        shared = next(
            (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other))
        )
        if shared > 100:
            one, other = "…" + one[shared - 40 :], "…" + other[shared - 40 :]
    return preview(one), preview(other)


def made_visible(text: str) -> str:
    """Escape what a terminal would hide or obey, so that a no-break space does not look like the space expected."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char == "\n" else json.dumps(char)[1:-1] for char in text)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
