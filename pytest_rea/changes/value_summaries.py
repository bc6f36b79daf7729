"""A value of a view as one short line of text, without JSON syntax, digests or likenesses."""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

from pytest_rea.grading.messages.previews import counted, made_visible
from pytest_rea.grading.similarity import is_likeness
from pytest_rea.grading.values import ARRAYS, CONTAINERS, OBJECTS, is_element, normalize_space, whole_text

DEFAULT_LENGTH = 120
MAX_SUMMARY_DEPTH = 4
MAX_FIELDS_SEARCHED = 30
# The share of a summary that one text among several fields may take, and its least length.
FIELD_LENGTH_DIVISOR, MIN_FIELD_LENGTH = 2, 40
CONTEXT_WORD_COUNT = 3
# Past this many words that differ, a text is shown from its first difference, since matching takes quadratic time.
MAX_WORDS_MATCHED = 2000
COLOUR = re.compile(r"#[0-9a-f]{6}")
DIGEST = re.compile(r"[0-9a-f]{16}(?:[0-9a-f]{48})?")
PICTURE_FILL = re.compile(r"((?:[a-z]+ )?picture) [0-9a-f]{16}")
DIGEST_KEYS = frozenset({"pixels", "image", "content", "digest", "sha256", "mask", "paths", "unread", "scripts"})
# A word, a run of white space, or any other character. Scripts without spaces are split into characters.
TOKEN = re.compile(r"[^\W\u3040-\u9fff]+(?:[.,:'’-][^\W\u3040-\u9fff]+)*|\s+|.", re.S)
# The keys whose value says what a member is, best first.
LABEL_KEYS = ("title", "subject", "summary", "fn", "name", "label", "text", "heading", "table")
HEADING_KEYS = LABEL_KEYS[:5]
# Objects whose fields read as well without the object's own key.
TRANSPARENT_KEYS = ("look", "format")
LEADING_KEYS = ("place", "images", "objects", "type", "container", "value")
TRAILING_KEYS = ("look", "format", "output", "box")
# Measurements for comparing, and the calculated cells of a pivot table.
MEASUREMENT_KEYS = ("sharpness", "results", "totals", "message_id")


def truncate_text(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def escape_text(text: str) -> str:
    """Return `text` on one line, with control characters and other invisible characters as escapes."""
    return made_visible(text).replace("\n", "\\n")


def quote_text(text: str, length: int = DEFAULT_LENGTH) -> str:
    return f'"{escape_text(truncate_text(text, length))}"'


def is_opaque(value: Any, key: str | int = "") -> bool:
    """Return whether `value`, stored under `key`, is a likeness or a digest, which means nothing to a person."""
    if is_likeness(value) or (key == "unread" and isinstance(value, CONTAINERS)):
        return True
    return key in DIGEST_KEYS and isinstance(value, str) and bool(DIGEST.fullmatch(value))


def join_within(items: Iterable[str], total_count: int, length: int, separator: str = ", ") -> str:
    """Join as many of `items` as fit in `length` characters, and say how many of `total_count` are left out."""
    shown: list[str] = []
    for item in items:
        length -= len(item) + len(separator)
        if shown and length < 0:
            break
        shown.append(item)
    omitted_count = total_count - len(shown)
    return separator.join(shown) + (f" and {omitted_count:,} more" if omitted_count > 0 else "")


def get_label(value: Any) -> str | None:
    """Return the text by which a person knows the object `value`, such as its title."""
    if not isinstance(value, OBJECTS):
        return None
    fields = value
    if is_element(value):
        children = filter(is_element, islice(value["children"], MAX_FIELDS_SEARCHED))
        texts = {child["name"].rpartition(":")[2]: child["children"] for child in children}
        fields = {name: nodes[0] for name, nodes in texts.items() if len(nodes) == 1} | dict(value["attributes"])
    keys = {key.lower(): key for key in islice(fields, MAX_FIELDS_SEARCHED)}
    labels = (fields[keys[key]] for key in (*LABEL_KEYS, "description", "id") if key in keys)
    return next((label for label in labels if isinstance(label, str) and label.strip()), None)


def get_object_kind(value: Mapping[str, Any]) -> str | None:
    """Return the noun for a chart, a picture, a table or a shape of a reading, and None for another object."""
    if isinstance(value.get("chart"), str):
        return f"{value['chart']} chart"
    if is_opaque(value.get("image"), "image"):
        return "picture"
    if "table" in value and "rows" in value:
        return "table"
    if "diagram" in value:
        return "diagram"
    if isinstance(value.get("shape"), str):
        is_text_box = value["shape"] == "rect" and value.get("text") and "fill" not in value
        return str(value.get("role") or ("text box" if is_text_box else f"{value['shape']} shape"))
    return None


def summarize_box(value: Mapping[str, Any]) -> Iterator[str]:
    if "x" in value and "y" in value:
        yield f"at ({value['x']}, {value['y']}) pt"
    if "width" in value:
        yield f"{value['width']} × {value['height']} pt" if "height" in value else f"{value['width']} pt wide"


def summarize_field(key: str, value: Any, length: int, depth: int) -> str:
    name = escape_text(key)
    if value is True:
        return name
    if key == "place" and isinstance(value, OBJECTS) and "from" in value and "to" in value:
        return f"over {value['from']}:{value['to']}"
    summary = summarize_value(value, length, depth + 1)
    if isinstance(value, CONTAINERS):
        return summary if key in (*TRANSPARENT_KEYS, "images", "objects") else f"{name} ({summary})"
    return f"{name} {summary}"


def summarize_cell(cell: Any, length: int = MIN_FIELD_LENGTH) -> str:
    """Return the content of a cell of a sheet or a table: its value, or its formula with the result."""
    if not isinstance(cell, OBJECTS):
        return summarize_value(cell, length)
    content = summarize_value(cell.get("value", cell.get("text", "")), length)
    if isinstance(cell.get("formula"), str):
        return f"{escape_text(truncate_text(cell['formula'], length))} ({content})"
    return content


def summarize_fields(value: Mapping[str, Any], length: int, depth: int) -> Iterator[str]:
    """Yield the parts of an object's summary: its kind, its text, its box, and then the other fields."""
    field_length = max(length // FIELD_LENGTH_DIVISOR, MIN_FIELD_LENGTH)
    omitted_keys = set(MEASUREMENT_KEYS) if "likeness" in value or "output" in value or "subject" in value else set()
    if kind := get_object_kind(value):
        omitted_keys |= {"shape", "chart", "role", "table", "x", "y", "width", "height"}
        if kind == "table":
            column_count = max((len(row.get("cells", ())) for row in value["rows"]), default=0)
            kind = f"table of {counted(len(value['rows']), 'row')} and {counted(column_count, 'column')}"
            omitted_keys.add("rows")
        yield kind
    elif "cells" in value and isinstance(value["cells"], CONTAINERS):
        cells = value["cells"]
        yield join_parts(map(summarize_cell, cells.values() if isinstance(cells, OBJECTS) else cells), length, " | ")
        return
    heading_key = next((key for key in HEADING_KEYS if isinstance(value.get(key), str) and value[key]), None)
    if heading_key:
        omitted_keys.add(heading_key)
        yield f"{heading_key} {quote_text(value[heading_key], field_length)}"
    if isinstance(value.get("text"), str):
        omitted_keys |= {"text", "paragraphs"}
        if value["text"] or not (kind or "images" in value or "objects" in value):
            yield quote_text(value["text"], field_length)
    if kind:
        yield from summarize_box(value)
    keys = [key for key in islice(value, length) if key not in omitted_keys]
    for key in sorted(keys, key=lambda key: (key not in LEADING_KEYS, key in TRAILING_KEYS)):
        if value[key] not in ("", None, [], {}) and not is_opaque(value[key], key):
            yield summarize_field(key, value[key], field_length, depth)


def summarize_element(element: Mapping[str, Any], length: int, depth: int) -> Iterator[str]:
    """Yield the parts of an XML element's summary: its attributes, and its text or its child elements."""
    for name, value in element["attributes"].items():
        if value != "":
            yield f"{escape_text(name)}={quote_text(str(value), MIN_FIELD_LENGTH)}"
    children = list(islice(element["children"], length))
    if any(isinstance(child, str) and child.strip() for child in children):
        yield quote_text(normalize_space(whole_text(element)), length)
        return
    for child in children:
        if is_element(child):
            yield summarize_value(child, max(length // FIELD_LENGTH_DIVISOR, MIN_FIELD_LENGTH), depth + 1)


def join_parts(parts: Iterable[str], length: int, separator: str = ", ") -> str:
    text = ""
    for part in filter(None, parts):
        if text and len(text) + len(part) > length:
            return text if text.endswith("…") else f"{text}{separator}…"
        text += separator + part if text else part
    return text


def summarize_value(value: Any, length: int = DEFAULT_LENGTH, depth: int = 0) -> str:
    """Return `value` in about `length` characters at most. The time taken does not grow with the size of `value`."""
    if isinstance(value, str):
        if is_likeness(value):
            return "(content)"
        if fill := PICTURE_FILL.fullmatch(value):
            return f"a {fill[1]}"
        return value if COLOUR.fullmatch(value) else quote_text(value, length)
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, CONTAINERS):
        return "null" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)
    if depth >= MAX_SUMMARY_DEPTH:
        return "…"
    if isinstance(value, ARRAYS):
        separator = "; " if value and isinstance(value[0], CONTAINERS) else ", "
        members = (summarize_value(member, length, depth) for member in value)
        return join_within(members, len(value), length, separator) or "empty"
    if is_element(value):
        return f"<{escape_text(value['name'])}> {join_parts(summarize_element(value, length, depth), length)}".rstrip()
    return join_parts(summarize_fields(value, length, depth), length) or "empty"


def list_word_edits(old_words: list[str], new_words: list[str]) -> list[tuple[int, int, int, int]]:
    """Return the index ranges that differ, in `old_words` and `new_words`. Edits that nearly touch are one."""
    shared_count = min(len(old_words), len(new_words))
    start = next((index for index in range(shared_count) if old_words[index] != new_words[index]), shared_count)
    suffix_limit = shared_count - start
    suffix_count = next((i for i in range(suffix_limit) if old_words[-1 - i] != new_words[-1 - i]), suffix_limit)
    old_end, new_end = len(old_words) - suffix_count, len(new_words) - suffix_count
    if max(old_end, new_end) - start > MAX_WORDS_MATCHED:
        return [(start, old_end, start, new_end)]
    edits: list[tuple[int, int, int, int]] = []
    matcher = SequenceMatcher(str.isspace, old_words[start:old_end], new_words[start:new_end], autojunk=False)
    for operation, *indexes in matcher.get_opcodes():
        if operation == "equal":
            continue
        old_first, old_last, new_first, new_last = (start + index for index in indexes)
        if edits and old_first - edits[-1][1] <= 2 * CONTEXT_WORD_COUNT:
            old_first, _, new_first, _ = edits.pop()
        edits.append((old_first, old_last, new_first, new_last))
    return edits


def quote_excerpt(words: list[str], first: int, last: int, length: int) -> str:
    """Return `words[first:last]` with a few words on each side."""
    first, last = max(first - 2 * CONTEXT_WORD_COUNT, 0), last + 2 * CONTEXT_WORD_COUNT
    excerpt = "…" * (first > 0) + "".join(words[first:last]) + "…" * (last < len(words))
    return quote_text(excerpt, length)


def summarize_text_change(old: str, new: str, length: int = DEFAULT_LENGTH) -> str:
    """Return both texts if they are short, and otherwise each passage that differs, with its context."""
    if PICTURE_FILL.fullmatch(old) and PICTURE_FILL.fullmatch(new):
        return "replaced with another picture"
    if len(old) + len(new) <= min(length, DEFAULT_LENGTH):
        return f"{summarize_value(old)} → {summarize_value(new)}"
    old_words, new_words = TOKEN.findall(old), TOKEN.findall(new)
    edits = list_word_edits(old_words, new_words)
    excerpt_length = max(length * 2 // 3, MIN_FIELD_LENGTH)
    passages = (
        f"{quote_excerpt(old_words, *edit[:2], excerpt_length)} → {quote_excerpt(new_words, *edit[2:], excerpt_length)}"
        for edit in edits
    )
    return join_within(passages, len(edits), 2 * length, "; ")
