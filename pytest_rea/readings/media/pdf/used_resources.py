"""Finds the resources that a page may use. Many PDFs share one dictionary of resources among all their pages."""

import re
from collections.abc import Sequence
from typing import Any

from pytest_rea.readings.media.pdf.saved_copy import Reference, SavedCopy, Stream

# A colour space can apply without being named, as DefaultRGB does, so those are always kept.
NAMED_CATEGORIES = (b"/Font", b"/XObject", b"/ExtGState", b"/Pattern", b"/Shading")
PLAIN_NAME = re.compile(rb"/[\w.+-]{1,100}")
ESCAPED_NAME = re.compile(rb"/[\w.+-]*+#[0-9A-Fa-f]{2}")
# PDFium accepts a string where an operator expects the name of a resource.
STRING_OPERAND = re.compile(rb"[)>](?:[\s\0\d.+-]|%[^\r\n]*)*+(?:Tf|Do|gs|sh|scn|SCN)")
# The streams under these keys are fonts, character maps and profiles, which have no drawing operators.
DATA_KEYS = (b"/FontDescriptor", b"/DescendantFonts", b"/ToUnicode", b"/ColorSpace", b"/Metadata")


class UnknownNamesError(Exception):
    """A stream may use any resource."""


class ResourceFilter:
    def __init__(self, copy: SavedCopy) -> None:
        self.copy = copy
        # None for an object that is being searched, or whose names are unknown.
        self.names_by_object: dict[Reference, set[bytes] | None] = {}

    def find_names(self, value: Any) -> set[bytes]:
        """Return every name in the streams of operators at or under `value`, and possibly more."""
        if isinstance(value, Reference):
            if value not in self.names_by_object:
                self.names_by_object[value] = None
                self.names_by_object[value] = self.find_names(self.copy.resolve(value))
            if (names := self.names_by_object[value]) is None:
                raise UnknownNamesError
            return names
        if isinstance(value, Stream):
            return self.scan_stream(value) | self.find_names(value.dictionary)
        if isinstance(value, dict):
            value = [member for key, member in value.items() if key not in DATA_KEYS]
        return set().union(*map(self.find_names, value)) if isinstance(value, list) else set()

    def scan_stream(self, stream: Stream) -> set[bytes]:
        if stream.dictionary.get(b"/Subtype") == b"/Image":
            return set()
        content = self.copy.decode_stream(stream)
        if content is None or ESCAPED_NAME.search(content) or STRING_OPERAND.search(content):
            raise UnknownNamesError
        return set(PLAIN_NAME.findall(content))

    def select_named(self, resources: Any, names: set[bytes]) -> dict[bytes, Any]:
        selected = {}
        for category, value in resources.items():
            members = self.copy.resolve(value)
            if category not in NAMED_CATEGORIES or not isinstance(members, dict):
                selected[category] = value
                continue
            kept = {name: member for name, member in members.items() if name in names or not PLAIN_NAME.fullmatch(name)}
            if kept:
                selected[category] = kept
        return selected

    def select_used(self, contents: Any, dictionaries: Sequence[Any]) -> list[Any]:
        """Return each of a page's resource `dictionaries` without what its `contents` cannot use.

        A form, a pattern or a Type 3 font can use the page's resources too. None stands for a missing dictionary.
        """
        try:
            names = self.find_names(contents)
            while True:
                selected = [b"null" if each is None else self.select_named(each, names) for each in dictionaries]
                nested_names = self.find_names(selected)
                if nested_names <= names:
                    return selected
                names = names | nested_names
        except UnknownNamesError:
            return [b"null" if each is None else each for each in dictionaries]
