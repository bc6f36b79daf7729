"""The lazy tree of the stored view, with other names, split styles and the spaces between inline elements."""

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import Any, NotRequired, TypedDict

from lxml import etree

from pytest_rea.grading.values import XML_SPACE
from pytest_rea.readings.data.comments import Comment
from pytest_rea.readings.data.elements.names import DEFAULT_PREFIXES, Names
from pytest_rea.readings.reading import OpenFile
from pytest_rea.views.limits import UNLIMITED, WHOLE
from pytest_rea.views.xml import Element, attribute_pairs, xml_view
from pytest_rea.views.xml_lists import MIN_MEMBERS, ListMarkup, LongList

# A semicolon inside quotes or url(...) is no separator. A CSS parser would normalize the quotes, which checks compare.
CSS_DECLARATION = re.compile(r"""(?:[^;"'(]|"[^"]*+"?|'[^']*+'?|\([^)]*+\)?)++""")


class Tree(TypedDict):
    root: NamedElement
    truncated: bool
    doctype: NotRequired[dict[str, str | None]]
    # By the prefix that names in the tree have.
    namespaces: dict[str, str]
    comments: list[Comment]
    instructions: list[str]


def is_inline_space(nodes: Sequence[Any], at: int) -> bool:
    """Space within a line, between two elements that hold text. Any other is taken for layout."""
    if "\n" in nodes[at] or not 0 < at < len(nodes) - 1:
        return False
    return all(any(text.strip(XML_SPACE) for text in nodes[beside].itertext()) for beside in (at - 1, at + 1))


def list_text_and_elements(node: etree._Element) -> list[Any]:
    """Return the texts and child elements of `node`. A comment or a CDATA section does not split a text."""
    nodes: list[Any] = []
    pieces = [node.text or ""]
    for child in node:
        if type(child.tag) is str:
            nodes += ["".join(pieces), child]
            pieces = []
        pieces.append(child.tail or "")
    nodes.append("".join(pieces))
    return [child for child in nodes if type(child) is not str or child]


def split_style(attributes: dict[str, str]) -> dict[str, str]:
    """Replace `style` in `attributes` with one attribute per CSS property, such as `style.fill`, and return them."""
    if ":" in attributes.get("style", ""):
        for declaration in CSS_DECLARATION.findall(attributes.pop("style")):
            name, _, value = declaration.partition(":")
            if name.strip():
                attributes[f"style.{name.strip()}"] = value.strip()
    return attributes


class NamedElement(Element):
    __slots__ = ()
    spelling: Names

    @property
    def name(self) -> str:
        return self.spelling.format_element_name(self.node.tag)

    @property
    def attributes(self) -> dict[str, str]:
        attributes = {self.spelling.format_attribute_name(name): value for name, value in attribute_pairs(self.node)}
        if (default := self.spelling.get_declared_default(self.node)) is not None:
            attributes["xmlns"] = default
        return split_style(attributes)

    def long_list(self) -> LongList | None:
        if len(self.node) < MIN_MEMBERS or self.keeps_space or (listing := ListMarkup(self.node)).has_text:
            return None
        if self.spelling.has_inline_space and any(child.tail and "\n" not in child.tail for child in self.node):
            return None
        return NamedList(listing, self.spelling)

    def child_nodes(self) -> list[Any]:
        return list_text_and_elements(self.node)

    def children_among(self, nodes: list[Any]) -> list[Any]:
        if not len(self.node):
            return nodes
        keeps_space, breadth = self.keeps_space, self.breadth * len(nodes)
        if not keeps_space and not any(type(node) is str and node.strip(XML_SPACE) for node in nodes):
            nodes = [node for at, node in enumerate(nodes) if type(node) is not str or is_inline_space(nodes, at)]
        return [
            node if type(node) is str else NamedElement(node, self.spelling, keeps_space, breadth) for node in nodes
        ]


def list_member(names: Names, listing: ListMarkup, position: int) -> NamedElement:
    return NamedElement(listing.nodes[position], names, False, UNLIMITED)


class NamedList(LongList):
    """It searches and compares the markup, which has the document's own prefixes."""

    def __init__(self, listing: ListMarkup, names: Names) -> None:
        super().__init__(listing, partial(list_member, names, listing))
        if names.has_namespaces:
            self.tags = set(map(names.format_element_name, {node.tag for node in listing.nodes}))

    def fingerprints(self) -> Sequence[Hashable]:
        if not (bindings := self.listing.node.nsmap):
            return super().fingerprints()
        serialized_bindings = repr(bindings)
        return [(serialized_bindings, piece) for piece in super().fingerprints()]

    def containers(self, text: str, is_whole: bool) -> Sequence[int]:
        prefix, colon, local = text.partition(":")
        # Part of a name may be part of its prefix, which the markup need not hold.
        if not is_whole and any(text in tag for tag in self.tags):
            return range(len(self))
        return super().containers(local if colon else prefix, is_whole)


def iterate_non_element_nodes(root: etree._Element, kind: Any) -> Iterator[etree._Element]:
    """Yield the comments or the processing instructions, including those outside `root`."""
    yield from reversed(list(root.itersiblings(kind, preceding=True)))
    yield from root.iter(kind)
    yield from root.itersiblings(kind)


def list_comments(names: Names) -> list[Comment]:
    comments = []
    # From the last, so that each comment of a run learns from the next which element follows.
    following = None
    for node in reversed(list(iterate_non_element_nodes(names.root, etree.Comment))):
        comment = Comment(text=" ".join((node.text or "").split()), above="")
        if (sibling := node.getnext()) is None or not isinstance(sibling, etree._Comment):
            following = sibling
        if following is not None and type(following.tag) is str:
            comment["above"] = names.format_element_name(following.tag)
        comments.append(comment)
    return comments[::-1]


def read(file: OpenFile) -> Tree:
    view = file.get_view()
    if not isinstance(view["root"], Element):
        # A reading is whole, whatever limits cut the stored view.
        view = xml_view(file.data, WHOLE)
    names = Names(file.data, view["root"].node)
    tree = Tree(
        root=NamedElement(names.root, names),
        truncated=False,
        namespaces={prefix: uri for uri, prefix in names.prefixes.items() if uri not in DEFAULT_PREFIXES},
        comments=list_comments(names),
        instructions=[
            etree.tostring(node, encoding=str, with_tail=False)
            for node in iterate_non_element_nodes(names.root, etree.PI)
        ],
    )
    if "doctype" in view:
        tree["doctype"] = view["doctype"]
    return tree
