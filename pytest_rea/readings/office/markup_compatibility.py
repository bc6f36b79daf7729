"""Removes from an OOXML part the markup that applications do not display, as ISO/IEC 29500-3 specifies."""

import re

from lxml import etree

from pytest_rea.readings.markup import Node, find_all

COMPATIBILITY_NAMESPACE = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
# Office understands the namespaces of the standard and of its own extensions.
KNOWN_NAMESPACE = re.compile(
    r"http://(?:schemas\.openxmlformats\.org/|purl\.oclc\.org/ooxml/|schemas\.microsoft\.com/office/)"
    r"|urn:schemas-microsoft-com:"
)


def is_known_prefix(node: Node, prefix: str) -> bool:
    """Return whether `prefix` refers to a namespace that Office understands, in the scope of `node`."""
    return KNOWN_NAMESPACE.match(node.nsmap.get(prefix, "")) is not None


def remove_unsupported_markup(root: Node) -> None:
    """Remove from `root` each ignorable element in an unknown namespace, and each `Choice` that is not selected.

    Where no `Choice` is supported, the `Fallback` is renamed to `Choice`, which is the element that readers use.
    """
    for prefix in root.get(f"{COMPATIBILITY_NAMESPACE}Ignorable", "").split():
        if prefix in root.nsmap and not is_known_prefix(root, prefix):
            etree.strip_elements(root, f"{{{root.nsmap[prefix]}}}*", with_tail=False)
    for alternatives in list(root.iter(f"{COMPATIBILITY_NAMESPACE}AlternateContent")):
        has_selection = False
        for choice in find_all(alternatives, "Choice"):
            is_supported = all(is_known_prefix(choice, prefix) for prefix in choice.get("Requires", "").split())
            if has_selection or not is_supported:
                alternatives.remove(choice)
            has_selection = has_selection or is_supported
        if not has_selection:
            for fallback in find_all(alternatives, "Fallback")[:1]:
                fallback.tag = f"{COMPATIBILITY_NAMESPACE}Choice"
