"""A long list of XML elements, compared and searched in one serialisation of the list rather than member by member."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from operator import attrgetter
from typing import Any

from lxml import etree

from pytest_rea.grading.values import XML_SPACE, ElementList

MIN_MEMBERS = 500
MAX_TAGS = 64
MAX_BYTES_SOUGHT = 48
# What a serialiser may write as an escape.
ESCAPED = b'&<>" \t\r\n'
# Where a tag, an escape or the end of a CDATA section breaks into a text, the rest of it may be anywhere.
OR_BROKEN = rb"(?:[<&\]]|"


def spelled(tag: Any, prefix: str | None) -> str:
    """lxml's `{uri}local`, as the document has it."""
    local: str = tag.rpartition("}")[2]
    return f"{prefix}:{local}" if prefix else local


def markup_of(node: etree._Element) -> bytes:
    return etree.tostring(node, with_tail=False, encoding="utf-8")


def text_pattern(text: str, is_whole: bool) -> re.Pattern[bytes] | None:
    """Matches wherever a name, an attribute or a run of text nodes may start to spell this, and in some more places."""
    sought = text.encode(errors="surrogatepass").lstrip(ESCAPED)[:MAX_BYTES_SOUGHT]
    if not sought:
        return None
    first, *rest = re.findall(rb"[ \t\r\n]+|.", sought, re.DOTALL)
    steps = [rb"[ \t\r\n]++" if step[0] in b" \t\r\n" else re.escape(step) for step in rest]
    # Looking behind from the first byte, and not before it, lets the engine skip ahead to that byte.
    start = re.escape(first) + rb"(?<![A-Za-z0-9].)" * is_whole
    return re.compile(start + b"".join(OR_BROKEN + step for step in steps) + b")" * len(steps), re.DOTALL)


class ListMarkup:
    def __init__(self, node: etree._Element) -> None:
        self.node = node
        kinds = set(map(attrgetter("tag", "prefix", "tail"), node))
        # As the document spells them. A comment's tag is no string.
        self.tags = {spelled(tag, prefix) for tag, prefix, _ in kinds if type(tag) is str}
        self.has_text = any(text and text.strip(XML_SPACE) for text in [node.text, *(tail for *_, tail in kinds)])

    @cached_property
    def nodes(self) -> list[etree._Element]:
        return list(self.node.iterchildren("*"))

    @cached_property
    def markup(self) -> bytes:
        return markup_of(self.node)

    @cached_property
    def bounds(self) -> Sequence[int]:
        """Where each member starts, and then where the last one ends. Empty where that cannot be told."""
        if len(self.tags) > MAX_TAGS:
            return ()
        names = b"|".join(re.escape(tag.encode()) for tag in self.tags)
        start_tags = re.compile(rb"<(?:%s)[ />]" % names).finditer(self.markup, 1)
        starts = array("q", map(re.Match.start, start_tags))
        if len(starts) != len(self.nodes):
            alike = self.node.iterdescendants(*("{*}" + tag.split(":")[-1] for tag in self.tags))
            are_members = [
                node.getparent() is self.node for node in alike if spelled(node.tag, node.prefix) in self.tags
            ]
            if len(are_members) != len(starts):
                # A comment or a CDATA section holds what looks like a tag.
                return ()
            starts = array("q", compress(starts, are_members))
        starts.append(self.markup.rindex(b"<"))
        return starts

    def piece(self, position: int) -> bytes | None:
        """A member as it is written, with any comment that follows it."""
        return self.markup[bounds[position] : bounds[position + 1]].rstrip() if (bounds := self.bounds) else None

    def pieces(self) -> Iterator[bytes]:
        return map(bytes.rstrip, map(self.markup.__getitem__, map(slice, self.bounds, self.bounds[1:], strict=False)))


class LongList(ElementList):
    """Members refer to the markup and never to this list, so that a document is freed as soon as it is dropped."""

    def __init__(self, listing: ListMarkup, member_at: Callable[[int], Any]) -> None:
        self.listing = listing
        self.member_at = member_at
        self.tags = listing.tags
        self.selections = {}
        self.built: list[Any] = [None] * len(listing.nodes)

    def __len__(self) -> int:
        return len(self.built)

    def __getitem__(self, at: Any) -> Any:
        if type(at) is slice:
            return [self[position] for position in range(len(self))[at]]
        if (member := self.built[at]) is None:
            member = self.built[at] = self.member_at(at % len(self.built))
        return member

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def fingerprints(self) -> Sequence[Hashable]:
        if not self.listing.bounds:
            # In a tuple, since these repeat inherited declarations and so must not equal a piece.
            return [(member.fingerprint(),) for member in self]
        return list(self.listing.pieces())

    def containers(self, text: str, is_whole: bool) -> Sequence[int]:
        if not (bounds := self.listing.bounds) or not (pattern := text_pattern(text, is_whole)):
            return range(len(self))
        positions = []
        at = bounds[0]
        while match := pattern.search(self.listing.markup, at, bounds[-1]):
            positions.append(bisect_right(bounds, match.start()) - 1)
            at = bounds[positions[-1] + 1]
        return positions
