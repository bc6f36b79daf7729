"""YAML, from the parser's events alone: no tag ever builds an object."""

import math
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError
from ruamel.yaml.reader import Reader

from pytest_rea.readings.data.comments import Span
from pytest_rea.views.json import printable_integer
from pytest_rea.views.limits import MIB, Unreadable, refuse_past

MAX_BYTES = 2 * MIB
MAX_DEPTH = 100
# In characters and values together. A few aliases of aliases can stand for billions.
MAX_EXPANSION = 10_000_000
STANDARD_TAG = "tag:yaml.org,2002:"
CONSTANTS = {
    literal: value
    for word, value in {"true": True, "false": False, "null": None, "~": None, "": None}.items()
    for literal in (word, word.title(), word.upper())
}
# A leading zero means octal to some parsers and nothing to others, so 0755 and 01234 stay as they are typed.
INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]*)|0o[0-7]+|0x[0-9a-fA-F]+")
FRACTION = re.compile(r"[-+]?(?:\.[0-9]+|(?:0|[1-9][0-9]*)(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
UNESCAPED_TAB = re.compile(r"(?<!\\)\t")
COMMENT = re.compile(r"(?<!\S)#[^\n]*")
# What may stand before a scalar's own text: a tag, an anchor, the sign of a block, and comments.
SCALAR_HEAD = re.compile(r"(?:[!&]\S*+\s*+(?:#[^\n]*+\s*+)*+)*+(?:[|>][^\n]*+)?")


def parse_plain_scalar(text: str) -> Any:
    """Parse `text` by YAML 1.2's core schema, in which `no` and dates are strings."""
    if text in CONSTANTS:
        return CONSTANTS[text]
    if INTEGER.fullmatch(text):
        return printable_integer(int(text, 0))
    return float(text) if FRACTION.fullmatch(text) and math.isfinite(float(text)) else text


def mask_tabs(line: str) -> str:
    """Replace the tabs in `line` that separate tokens with spaces. Tabs that indent content stay, and are an error."""
    content = line.lstrip(" \t")
    indentation = line.removesuffix(content)
    if line.startswith("\t") and content[:1] in ("", "#"):
        indentation = " " * len(indentation)
    return indentation + UNESCAPED_TAB.sub(" ", content)


class TabReader(Reader):
    """Shows the scanner, which rejects most tabs that YAML allows, a space for each. Scalars keep their tabs."""

    @cached_property
    def masked_buffer(self) -> str:
        return "\n".join(map(mask_tabs, self.buffer.split("\n")))

    def peek(self, index: int = 0) -> str:
        return self.masked_buffer[self.pointer + index]


class Builder:
    def __init__(self, text: str) -> None:
        self.text = text
        parser = YAML(typ="safe", pure=True)
        if "\t" in text:
            parser.Reader = TabReader
        self.events: Iterator[Any] = parser.parse(text)
        # Each anchor's value and size.
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.size = 0
        self.comments: list[Span] = []
        self.searched_to = 0

    def read_documents(self) -> list[Any]:
        starts = (event for event in self.events if isinstance(event, events.DocumentStartEvent))
        documents = [self.read_value(next(self.events), 0) for _ in starts]
        self.find_comments(len(self.text))
        return documents

    def find_comments(self, end: int) -> None:
        self.comments += [match.span() for match in COMMENT.finditer(self.text, self.searched_to, end)]

    def grow(self, size: int) -> None:
        self.size += size
        if self.size > MAX_EXPANSION:
            raise Unreadable(f"its aliases expand to more than {MAX_EXPANSION:,} values and characters")

    def read_value(self, event: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise Unreadable(f"its YAML is nested more than {MAX_DEPTH} deep")
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise Unreadable(f"its alias *{event.anchor[:60]} names no value that ends before it")
            value, size = self.anchors[event.anchor]
            self.grow(size)
            return value
        size_before = self.size
        self.grow(10)
        if isinstance(event, events.ScalarEvent):
            value = self.read_scalar(event)
        elif isinstance(event, events.SequenceStartEvent):
            value = [self.read_value(member, depth + 1) for member in self.iterate_members()]
        else:
            value = self.read_mapping(depth + 1)
        if event.tag and event.tag != "!" and not event.tag.startswith(STANDARD_TAG):
            value = {event.tag: value}
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - size_before
        return value

    def iterate_members(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), events.CollectionEndEvent):
            yield event

    def read_scalar(self, event: Any) -> Any:
        """Return the value of the scalar `event`. A `#` inside its text does not start a comment."""
        start, end = event.start_mark.index, event.end_mark.index
        head = SCALAR_HEAD.match(self.text, start, end)
        self.find_comments(head.end() if head else start)
        self.searched_to = max(end, self.searched_to)
        self.grow(len(event.value))
        if event.tag and event.tag.removeprefix(STANDARD_TAG) in ("int", "float", "bool", "null"):
            return parse_plain_scalar(event.value)
        return event.value if event.style or event.tag else parse_plain_scalar(event.value)

    def read_mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for event in self.iterate_members():
            key = self.read_value(event, depth)
            name = event.value if isinstance(event, events.ScalarEvent) else str(key)
            value = self.read_value(next(self.events), depth)
            sources = value if isinstance(value, list) else [value]
            if name == "<<" and all(isinstance(source, dict) for source in sources):
                for source in sources:
                    merged = source | merged
            elif name in own:
                raise Unreadable(f"its line {event.start_mark.line + 1} repeats the key {name[:60]!r}")
            else:
                own[name] = value
        return merged | own


def parse(text: str) -> tuple[list[Any], list[Span]]:
    refuse_past(MAX_BYTES, len(text), "its size, as YAML,")
    builder = Builder(text)
    try:
        return builder.read_documents(), builder.comments
    # The library asserts that a %YAML directive names a version that it knows.
    except (YAMLError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" (line {mark.line + 1})" if mark else ""
        problem = getattr(error, "problem", None) or " ".join(str(error).split())
        raise Unreadable(f"not YAML: {problem[:200]}{where}") from None
