"""Digests of what a reading does not understand, so that damage to it is still noticed."""

import json
from collections.abc import Callable, Collection

from pytest_rea.readings.markup import Node, local
from pytest_rea.readings.normalization import digest
from pytest_rea.views.xml import NotXml, parse_xml

# Given an attribute's full name and value, what to digest in its place, or None to leave the attribute out.
AttributeRewriter = Callable[[str, str], str | None]
SWITCHES = {"true": "1", "false": "0"}


def as_spelled(name: str, value: str) -> str:
    return value


def canonical(node: Node, rewrite_hosts: AttributeRewriter, skipped: Collection[str]) -> list[object]:
    own = []
    for name, spelled in node.items():
        if (value := rewrite_hosts(name, spelled)) is not None:
            own.append((local(name), SWITCHES.get(value, value)))
    content: list[object] = [node.text or ""]
    for child in node:
        if (tag := local(child.tag)) and tag not in skipped:
            content.append(canonical(child, rewrite_hosts, skipped))
        content.append(child.tail or "")
    if len(node):
        content = [piece for piece in content if not isinstance(piece, str) or piece.strip()]
    return [local(node.tag), sorted(own), content]


def xml_digest(node: Node, rewrite_hosts: AttributeRewriter = as_spelled, skipped: Collection[str] = ()) -> str:
    """The same whatever the prefixes, indentation, comments and order of attributes. `skipped` names elements."""
    return digest(json.dumps(canonical(node, rewrite_hosts, skipped)).encode())


def content_digest(data: bytes, rewrite_hosts: AttributeRewriter = as_spelled, skipped: Collection[str] = ()) -> str:
    """Of a part's canonical XML, or of its bytes if it is not XML."""
    try:
        return xml_digest(parse_xml(data), rewrite_hosts, skipped)
    except NotXml:
        return digest(data)
