"""Readable names for elements and attributes, which follow from their namespaces and never from their prefixes."""

import re
from functools import cached_property
from itertools import chain

from lxml import etree

from pytest_rea.views.xml import XML_NAMESPACE, NamePrefixes

# The standards whose conventional prefix is not the last word of their address.
DEFAULT_PREFIXES = {
    XML_NAMESPACE: "xml",
    "http://www.w3.org/2001/XMLSchema": "xs",
    "http://www.w3.org/2001/XMLSchema-instance": "xsi",
    "http://www.w3.org/1999/XSL/Transform": "xsl",
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#": "rdf",
    "http://purl.org/dc/elements/1.1/": "dc",
    "http://purl.org/dc/terms/": "dcterms",
    "http://creativecommons.org/ns#": "cc",
}
WORD = re.compile(r"[a-z][a-z0-9]*(?:-[a-z][a-z0-9]*)*")
EMPTY_WORDS = re.compile(r"com|dtd|html?|namespaces?|net|ns|org|schemas?|v\d+|xml|xmlns|xsd")


def get_prefix(uri: str) -> str:
    words = [word for word in WORD.findall(uri.lower()) if not EMPTY_WORDS.fullmatch(word)]
    return DEFAULT_PREFIXES.get(uri) or (words[-1] if words else "ns")


class Names(NamePrefixes):
    """The root's namespace has no prefix. Any other takes one from its address."""

    def __init__(self, data: bytes, root: etree._Element) -> None:
        super().__init__(data, root)
        self.default = etree.QName(root).namespace or ""
        self.has_namespaces = self.declares_below_root or bool(root.nsmap)
        self.has_inline_space = re.search(rb">[ \t]+<", data.replace(b"\0", b"")) is not None

    def list_used_namespaces(self) -> set[str]:
        """Return the namespaces in use. The root's is included only if an attribute is in it."""
        if not self.has_namespaces:
            return set()
        used = {str(tag) for tag in {node.tag for node in self.root.iter("*")}}
        used = {name for name in used if not name.startswith(f"{{{self.default}}}")}
        used.update(chain.from_iterable(map(etree._Element.keys, self.root.iter("*"))))
        return {name[1:].rpartition("}")[0] for name in used if name[0] == "{"} - {XML_NAMESPACE}

    @cached_property
    def prefixes(self) -> dict[str, str]:
        """By namespace. Those that would share a prefix are numbered."""
        prefixes = {XML_NAMESPACE: "xml"}
        counts = {"xml": 1}
        for uri in sorted(self.list_used_namespaces(), key=lambda uri: (uri not in DEFAULT_PREFIXES, uri)):
            prefix = get_prefix(uri)
            counts[prefix] = counts.get(prefix, 0) + 1
            prefixes[uri] = prefix if counts[prefix] == 1 else f"{prefix}-{counts[prefix]}"
        return prefixes

    def format_attribute_name(self, name: str) -> str:
        if name[0] != "{":
            return name
        uri, _, local = name[1:].rpartition("}")
        return f"{self.prefixes[uri]}:{local}"

    def format_element_name(self, tag: object) -> str:
        return self.format_attribute_name(str(tag).removeprefix(f"{{{self.default}}}"))

    def get_declared_default(self, node: etree._Element) -> str | None:
        """Return the `xmlns` that `node` needs: at the root, or if it has no namespace although the root has one."""
        if not self.default:
            return None
        if node is self.root:
            return self.default
        return None if str(node.tag)[0] == "{" else ""
