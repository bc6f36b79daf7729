"""Digests of everything that determines how a page without annotations is drawn, and what text it has.

A digest does not depend on object numbers, on the order of keys, on Flate compression or on unused resources. So a
page keeps its digest in a file that another program saved, unless that program rewrote the page's content or fonts.
"""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from pytest_rea.readings.media.pdf.saved_copy import Reference, SavedCopy, Stream
from pytest_rea.readings.media.pdf.used_resources import ResourceFilter

INHERITED_KEYS = (b"/Resources", b"/MediaBox", b"/CropBox", b"/Rotate")
# Every other key of a page is digested. Annotations are read each time, and the rest has no effect on a reading.
IGNORED_PAGE_KEYS = (b"/Parent", b"/Annots", b"/B", b"/StructParents", b"/Tabs", b"/PieceInfo", b"/LastModified")
# Layers, colour conversion, and the direction of text.
CATALOG_KEYS = (b"/OCProperties", b"/OutputIntents", b"/ViewerPreferences")
MAX_TREE_DEPTH = 32
# What an object of an unexpected type or a cycle of references causes.
STRUCTURE_ERRORS = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


class PageDigest(NamedTuple):
    digest: str
    has_annotations: bool


class PageHasher:
    def __init__(self, copy: SavedCopy) -> None:
        self.copy = copy
        self.catalog = copy.get_catalog()
        # Two layers with equal dictionaries can differ in visibility, so only their numbers distinguish them.
        self.includes_numbers = b"/OCProperties" in self.catalog
        # None for an object whose digest is being computed, or could not be.
        self.digests: dict[int, bytes | None] = {}
        self.resource_filter = ResourceFilter(copy)
        self.visited_nodes: set[Reference] = set()

    def list_pages(self, reference: Reference, depth: int = 0) -> list[dict[bytes, Any]]:
        """Return the pages under a node. Raises `ValueError` where PDFium might number them differently."""
        if reference in self.visited_nodes or depth > MAX_TREE_DEPTH:
            raise ValueError(f"the page tree repeats {reference}, or is more than {MAX_TREE_DEPTH} deep")
        self.visited_nodes.add(reference)
        node = self.copy.resolve(reference)
        if node[b"/Type"] == b"/Page" and b"/Kids" not in node:
            return [node]
        pages = [page for kid in self.copy.resolve(node[b"/Kids"]) for page in self.list_pages(kid, depth + 1)]
        if node[b"/Type"] != b"/Pages" or not pages or int(self.copy.resolve(node[b"/Count"])) != len(pages):
            raise ValueError(f"{reference} is not a node of {len(pages)} pages")
        return pages

    def iter_inherited_values(self, page: dict[bytes, Any]) -> Iterator[dict[bytes, Any]]:
        """Yield the inheritable values of each ancestor of `page` that has any, nearest first."""
        node = page
        for _ in range(MAX_TREE_DEPTH + 1):
            if b"/Parent" not in node:
                return
            node = self.copy.resolve(node[b"/Parent"])
            if values := {key: value for key, value in node.items() if key in INHERITED_KEYS}:
                yield values
        raise ValueError(f"a page has more than {MAX_TREE_DEPTH} ancestors")

    def hash_page(self, page: dict[bytes, Any]) -> PageDigest | None:
        with suppress(*STRUCTURE_ERRORS):
            own_values = {key: value for key, value in page.items() if key not in IGNORED_PAGE_KEYS}
            catalog_values = {key: value for key, value in self.catalog.items() if key in CATALOG_KEYS}
            levels = [own_values, *self.iter_inherited_values(page)]
            resources = [self.copy.resolve(level.pop(b"/Resources", None)) for level in levels]
            used_resources = self.resource_filter.select_used(own_values.get(b"/Contents"), resources)
            digest = self.hash_value([catalog_values, levels, used_resources])
            return PageDigest(digest.hex(), b"/Annots" in page)
        return None

    def hash_value(self, value: Any) -> bytes:
        if isinstance(value, Reference):
            return self.hash_reference(value)
        if isinstance(value, Stream):
            spelling = b"stream" + self.hash_stream(value)
        elif isinstance(value, dict):
            spelling = b"dict" + b"".join(self.hash_value(key) + self.hash_value(value[key]) for key in sorted(value))
        elif isinstance(value, list):
            spelling = b"array" + b"".join(map(self.hash_value, value))
        else:
            spelling = b"token" + value
        return hashlib.sha256(spelling).digest()

    def hash_reference(self, reference: Reference) -> bytes:
        number = reference.number
        if number not in self.digests:
            self.digests[number] = None
            target = self.copy.resolve(reference)
            # PDFium does not follow a reference to a reference.
            if not isinstance(target, Reference):
                self.digests[number] = self.hash_value([b"%d" % number, target] if self.includes_numbers else target)
        if (digest := self.digests[number]) is None:
            raise ValueError(f"object {number} is malformed or part of a cycle")
        return digest

    def hash_stream(self, stream: Stream) -> bytes:
        dictionary = {key: value for key, value in stream.dictionary.items() if key != b"/Length"}
        content = self.copy.decode_stream(stream)
        if content is None:
            return self.hash_value([dictionary, b"stored", stream.data])
        dictionary.pop(b"/Filter", None)
        return self.hash_value([dictionary, b"decoded", content])


def compute_page_digests(copy: SavedCopy, page_count: int) -> list[PageDigest | None]:
    """Return the digest of each page, or None for a page whose objects have an irregular structure."""
    with suppress(*STRUCTURE_ERRORS):
        hasher = PageHasher(copy)
        pages = hasher.list_pages(hasher.catalog[b"/Pages"])
        if len(pages) == page_count:
            return list(map(hasher.hash_page, pages))
    return [None] * page_count
