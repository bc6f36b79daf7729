"""Each dialect's text to the documents that it holds, and to where its comments are."""

import json
import math
import re
import tomllib
from collections.abc import Callable
from datetime import date, time
from typing import Any, TypedDict

from pytest_rea.readings.data.comments import Comment, Span, list_comments, mask_comments
from pytest_rea.views.encodings import decode_utf8
from pytest_rea.views.json import is_too_deep, json_view, printable_integer
from pytest_rea.views.limits import JSON_DEPTH, WHOLE, Unreadable

Parsed = tuple[list[Any], list[Span]]

# A string that is never closed runs to the end of its line or file, so that no pattern tries the same text twice.
STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
SINGLE_QUOTED = r"'(?:[^'\\\n]++|\\.)*+'?"
C_COMMENT = r"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
JSON_COMMENT = re.compile(rf"{STRING}|({C_COMMENT})")
TRAILING_COMMA = re.compile(rf"{STRING}|[\[{{]\s*+,|(,)(?=\s*+[\]}}])")
TOML_COMMENT = re.compile(
    rf'''"""(?s:\\.|[^\\])*?(?:"{{3,5}}|\\?\Z)|\'\'\'(?s:.*?)(?:'{{3,5}}|\Z)|{STRING}|'[^'\n]*+'?|(#[^\n]*+)'''
)
PREFERENCE_COMMENT = re.compile(rf"{STRING}|{SINGLE_QUOTED}|({C_COMMENT}|#[^\n]*+)")
PREFERENCE = re.compile(
    rf"(?:user_|sticky_)?pref\s*\(\s*({STRING}|{SINGLE_QUOTED})\s*,\s*"
    rf"({STRING}|{SINGLE_QUOTED}|true|false|[-+]?\d+)\s*(?:,\s*(?:sticky|locked)\s*)*\)\s*;\s*"
)
SCRIPT_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))")


class Data(TypedDict, total=False):
    data: Any
    # In place of `data`, where a YAML file holds several.
    documents: list[Any]
    comments: list[Comment]


def find_spans(pattern: re.Pattern[str], text: str) -> list[Span]:
    """Return the spans that the group of `pattern` matches in `text`. Its other branches skip strings."""
    return [match.span() for match in pattern.finditer(text) if match[1]]


def parse_jsonc(text: str) -> Parsed:
    comments = find_spans(JSON_COMMENT, text)
    if any(text.startswith("/*", start) and not text.endswith("*/", start + 2, end) for start, end in comments):
        raise Unreadable("its last comment is never closed")
    bare = mask_comments(text, comments)
    strict = mask_comments(bare, find_spans(TRAILING_COMMA, bare))
    return [json_view(strict.encode(), WHOLE)], comments


def parse_json_lines(text: str) -> Parsed:
    records = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                records.append(json_view(line.encode(), WHOLE))
        except Unreadable as error:
            raise Unreadable(f"its line {number}: {error}") from None
    return [records], []


def convert_toml_value(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: convert_toml_value(member) for key, member in value.items()}
    if isinstance(value, list):
        return [convert_toml_value(member) for member in value]
    if isinstance(value, date | time):
        return value.isoformat()
    if type(value) is int:
        return printable_integer(value)
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def parse_toml(text: str) -> Parsed:
    try:
        return [convert_toml_value(tomllib.loads(text))], find_spans(TOML_COMMENT, text)
    except tomllib.TOMLDecodeError as error:
        raise Unreadable(f"not TOML: {error}") from None


def decode_escape(escape: re.Match[str]) -> str:
    if digits := escape[1] or escape[2]:
        return chr(int(digits, 16))
    return {"n": "\n", "r": "\r"}.get(escape[3], escape[3])


def parse_script_literal(literal: str) -> Any:
    if literal[0] not in "\"'":
        return json.loads(literal) if literal.isalpha() else int(literal)
    # Through UTF-16, which joins the two escapes of a character past U+FFFF.
    return SCRIPT_ESCAPE.sub(decode_escape, literal[1:-1]).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def parse_preferences(text: str) -> Parsed:
    comments = find_spans(PREFERENCE_COMMENT, text)
    bare = mask_comments(text, comments)
    preferences = {}
    at = len(bare) - len(bare.lstrip())
    while at < len(bare):
        if not (match := PREFERENCE.match(bare, at)):
            number = bare.count("\n", 0, at) + 1
            raise Unreadable(f"its line {number} is no user_pref(NAME, VALUE);")
        preferences[parse_script_literal(match[1])] = parse_script_literal(match[2])
        at = match.end()
    return [preferences], comments


def parse_yaml(text: str) -> Parsed:
    from pytest_rea.readings.data.structured.yaml import parse

    return parse(text)


PARSERS: dict[str, Callable[[str], Parsed]] = {
    "json_lines": parse_json_lines,
    "jsonc": parse_jsonc,
    "preferences": parse_preferences,
    "toml": parse_toml,
    "yaml": parse_yaml,
}


def read(dialect: str, data: bytes) -> Data:
    # Were a lone carriage return to end no line, the first comment would swallow the file.
    text = decode_utf8(data).replace("\r\n", "\n").replace("\r", "\n")
    documents, comments = PARSERS[dialect](text)
    if is_too_deep(documents):
        raise Unreadable(f"its data is nested more than {JSON_DEPTH} deep")
    reading = Data(documents=documents) if len(documents) > 1 else Data(data=documents[0] if documents else None)
    reading["comments"] = list_comments(text, comments)
    return reading
