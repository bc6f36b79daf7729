"""XML by local names: prefixes, and the namespaces of a format's versions, are not content."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from lxml import etree

Node = etree._Element


def local_name(name: Any) -> str:
    """Empty for comments and instructions, whose tag is not text."""
    return name.rpartition("}")[2] if isinstance(name, str) else ""


local: Callable[[Any], str] = lru_cache(maxsize=4096)(local_name)


@lru_cache(maxsize=1024)
def in_any_namespace(path: str) -> str:
    return "/".join(step if step in ("", ".", "*") else "{*}" + step for step in path.split("/"))


def find(node: Node | None, path: str) -> Node | None:
    return None if node is None else node.find(in_any_namespace(path))


def find_all(node: Node | None, path: str) -> list[Node]:
    return [] if node is None else node.findall(in_any_namespace(path))


def attributes(node: Node | None, path: str | None = None) -> dict[str, str]:
    """Those of a node or of the first one at a path below it; none if there is no such node."""
    node = find(node, path) if path else node
    return {} if node is None else {local(name): value for name, value in node.items()}


def all_text(node: Node | None, path: str | None = None) -> str:
    node = find(node, path) if path else node
    return "" if node is None else "".join(node.itertext())


def is_on(value: str | None) -> bool:
    return value in ("1", "true", "on")


def chosen_children(node: Node | None) -> list[Node]:
    """Where Office offers content in several forms, the first, which is the one that it shows itself."""
    found = []
    for child in find_all(node, "*"):
        found += chosen_children(find(child, "*")) if local(child.tag) == "AlternateContent" else [child]
    return found


def parent_tag(node: Node) -> str:
    parent = node.getparent()
    return "" if parent is None else local(parent.tag)
