"""Splits a Word paragraph into text and inline elements, and separates field results from field instructions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pytest_rea.grading.values import XML_SPACE
from pytest_rea.readings.markup import Node, attributes, find, find_all, local
from pytest_rea.readings.office.ooxml import Part
from pytest_rea.readings.office.paragraphs import PAGE_BREAK

CHARACTERS = {"tab": "\t", "ptab": "\t", "cr": "\n", "noBreakHyphen": "\u2011", "softHyphen": "\u00ad"}
BREAKS = {"page": PAGE_BREAK, "column": "\v"}
# Elements whose descendants are not part of the visible text.
SKIPPED_TAGS = ("del", "moveFrom", "pPr", "sdtPr", "Fallback")
# Elements that mark a position in the text, even inside a field instruction.
RANGE_TAGS = ("bookmarkStart", "bookmarkEnd", "commentRangeStart", "commentRangeEnd")
MARKER_TAGS = (*RANGE_TAGS, "del", "moveFrom")
OBJECT_TAGS = ("oMath", "oMathPara", "sym", "drawing", "pict", "object")
# The results of these fields depend on when and where the file was saved, so each reads as a placeholder.
COMPUTED_FIELDS = {
    "PAGE": "page",
    "NUMPAGES": "pages",
    "DATE": "date",
    "TIME": "time",
    "FILENAME": "file",
    "NUMWORDS": "words",
    "NUMCHARS": "characters",
    "SAVEDATE": "saved",
    "REVNUM": "revision",
    "EDITTIME": "duration",
}
INDEX_KINDS = {"TOC": "contents", "INDEX": "alphabetical", "BIBLIOGRAPHY": "bibliography"}
FIELD_KINDS = {
    "REF": "reference",
    "PAGEREF": "reference",
    "NOTEREF": "reference",
    "FORMTEXT": "input",
    "SEQ": "sequence",
}
MAX_FIELD_DEPTH = 20
XML_SPACE_ATTRIBUTE = "{http://www.w3.org/XML/1998/namespace}space"


def iter_children(parent: Node | None, *tags: str) -> Iterator[Node]:
    """Yield the children of `parent` that have one of `tags`, including those in content controls and insertions."""
    for node in find_all(parent, "*"):
        if local(node.tag) in tags:
            yield node
        elif local(node.tag) not in SKIPPED_TAGS:
            yield from iter_children(node, *tags)


@dataclass
class Field:
    """A field whose end has not been reached. Its instruction comes first in the file, then its cached result."""

    instruction: str = ""
    is_in_result: bool = False
    placeholder: str = ""
    link: str = ""

    @property
    def name(self) -> str:
        """The first word of the instruction, in upper case."""
        return next(iter(self.instruction.split()), "").upper()

    def start_result(self) -> None:
        """Parse the instruction, which is now complete."""
        self.is_in_result = True
        if self.name in COMPUTED_FIELDS:
            self.placeholder = "{" + COMPUTED_FIELDS[self.name] + "}"
        elif self.name == "HYPERLINK":
            for switch, argument in re.findall(r'(\\[a-z] +)?"([^"]*)"', self.instruction):
                if not switch:
                    self.link += argument
                elif switch.strip() == r"\l":
                    self.link += f"#{argument}"


class Inline(NamedTuple):
    """Text or an inline element, the `r` element that formats it, and the target of the link that contains it."""

    content: str | Node
    run: Node | None
    link: str


class RunParser:
    """Parses the paragraphs of one part in order. It keeps state because a field may span several paragraphs."""

    def __init__(self, part: Part) -> None:
        self.part = part
        self.open_fields: list[Field] = []

    def iter_inlines(self, parent: Node, run: Node | None = None, link: str = "") -> Iterator[Inline]:
        """Yield the content of `parent`. `run` and `link` are those that enclose `parent`."""
        for node in parent:
            yield from self.parse_element(node, run, link)

    def parse_element(self, node: Node, run: Node | None, link: str) -> Iterator[Inline]:
        """Yield the content of one descendant of a paragraph."""
        tag = local(node.tag)
        if tag in ("fldChar", "sdt"):
            for settings in find_all(node, "ffData") + find_all(node, "sdtPr"):
                yield Inline(settings, run, link)
        if tag in MARKER_TAGS:
            yield Inline(node, run, link)
        elif tag == "fldChar":
            yield Inline(self.advance_field(attributes(node).get("fldCharType")), run, link)
        elif tag == "instrText" and self.open_fields:
            self.open_fields[-1].instruction += node.text or ""
        elif tag == "fldSimple":
            self.advance_field("begin")
            self.open_fields[-1].instruction = attributes(node).get("instr", "")
            yield Inline(self.advance_field("separate"), find(node, "r"), link)
            yield from self.iter_inlines(node, run, link)
            self.advance_field("end")
        elif tag == "hyperlink":
            target = attributes(node)
            yield from self.iter_inlines(node, run, self.part.link(target.get("id"), target.get("anchor")))
        elif (content := read_leaf_content(node, tag)) is not None:
            if all(field.is_in_result and not field.placeholder for field in self.open_fields):
                yield Inline(content, run, next((field.link for field in self.open_fields if field.link), link))
        elif tag == "r":
            yield from self.iter_inlines(node, node, link)
        elif tag not in SKIPPED_TAGS and tag != "rPr":
            yield from self.iter_inlines(node, run, link)

    def advance_field(self, step: str | None) -> str:
        """Apply `step` (`begin`, `separate` or `end`), and return the placeholder text to insert, if any.

        Raises:
            ValueError: More than MAX_FIELD_DEPTH fields are open.
        """
        if step == "begin":
            if len(self.open_fields) == MAX_FIELD_DEPTH:
                raise ValueError(f"fields are nested more than {MAX_FIELD_DEPTH} deep")
            self.open_fields.append(Field())
            return ""
        if not self.open_fields:
            return ""
        field = self.open_fields[-1]
        if step == "end":
            self.open_fields.pop()
        if field.is_in_result:
            return ""
        field.start_result()
        return field.placeholder

    def get_index_kind(self) -> str | None:
        """Return the kind of the index, such as `contents`, that contains the current position."""
        for field in self.open_fields:
            if field.name in INDEX_KINDS:
                return INDEX_KINDS[field.name]
        return None

    def get_field_kind(self) -> str | None:
        """Return the kind of the innermost open field, unless it reads as a placeholder or a link."""
        if not self.open_fields:
            return None
        field = self.open_fields[-1]
        if field.placeholder or field.link:
            return None
        return FIELD_KINDS.get(field.name, field.name.lower())


def read_leaf_content(node: Node, tag: str) -> str | Node | None:
    """Return the text of `node`, or `node` itself if it is an inline object, or None if it is neither."""
    if tag == "t":
        return read_text(node)
    if tag == "br":
        return BREAKS.get(attributes(node).get("type", ""), "\n")
    if tag == "symEx":
        return read_symbol(node)
    if tag in OBJECT_TAGS or tag.endswith("Reference"):
        return node
    return CHARACTERS.get(tag)


def read_text(node: Node) -> str:
    """Return the text of a `t` element. White space at its ends counts only where `xml:space` is `preserve`."""
    text = node.text or ""
    stripped = text.strip(XML_SPACE)
    if stripped == text:
        return text
    modes = (element.get(XML_SPACE_ATTRIBUTE) for element in (node, *node.iterancestors()))
    return text if next(filter(None, modes), None) == "preserve" else stripped


def read_symbol(node: Node) -> str:
    """Return the character of a `sym` or `symEx` element."""
    return chr(int(attributes(node)["char"], 16))
