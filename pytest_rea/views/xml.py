"""XML, named as the document spells it. No DTD, entity or network resource is ever read."""

import hashlib
import re
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

from lxml import etree

from pytest_rea.grading.values import ELEMENT_KEYS, XML_SPACE, LazyObject
from pytest_rea.views.limits import UNLIMITED, WHOLE, XML_DEPTH, XML_ELEMENTS, Limits, Unreadable
from pytest_rea.views.xml_lists import MIN_MEMBERS, ListMarkup, LongList, markup_of, spelled

XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace"
SPACE_ATTRIBUTE = f"{{{XML_NAMESPACE}}}space"
INTERNAL_SUBSET = re.compile(
    rb"""(?:[^<]|<!--.*?-->|<\?.*?\?>)*+<!DOCTYPE(?:[^>\["']|"[^"]*"|'[^']*')*+\[""", re.DOTALL
)
TOO_DEEP = etree.XPath("boolean(" + "/*" * (XML_DEPTH + 2) + ")")
CHILD_NODES = etree.XPath("node()", smart_strings=False)
ATTRIBUTE_NAME = etree.XPath("name(@*[$position])", smart_strings=False)
# Short lists of children are cheap to build again, and keeping every one would cost as much as an eager view.
MIN_CHILDREN_TO_KEEP = 32
# Those near the top are kept all the same, or the long lists below them would be lost.
MAX_CACHED_LEVEL_WIDTH = 500
MIN_BYTES_TO_DIGEST = 20_000


class NotXml(Unreadable):
    """Bytes that are not XML, or that cannot be understood without their DTD."""


class NothingExternal(etree.Resolver):
    def resolve(self, system_url: str | None, public_id: str | None, context: Any) -> Any:
        return self.resolve_string("", context)


def is_too_deep(root: etree._Element) -> bool:
    try:
        return bool(TOO_DEEP(root))
    except etree.XPathEvalError:
        # The expression is sound, so libxml2 ran out of room.
        raise MemoryError from None


def parse_xml(data: bytes, limits: Limits = WHOLE) -> etree._Element:
    if len(data) > XML_ELEMENTS * len("<a/>") and data.count(b"<") - data.count(b"</") > XML_ELEMENTS:
        raise Unreadable(f"it has more than {XML_ELEMENTS:,} elements")
    # huge_tree admits an embedded image over 10 MB; our own limits bound size and depth.
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, strip_cdata=False, huge_tree=True, collect_ids=False
    )
    parser.resolvers.add(NothingExternal())
    too_deep = Unreadable(f"its elements are nested more than {XML_DEPTH} deep")
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from None
        raise (too_deep if "Excessive depth" in error.msg else NotXml(f"not well-formed XML: {error.msg}")) from None
    if root.getroottree().docinfo.doctype:
        if INTERNAL_SUBSET.match(data.replace(b"\0", b"")):
            raise NotXml("XML whose DOCTYPE has an internal subset, which is never read")
        if parser.error_log.filter_types([etree.ErrorTypes.WAR_UNDECLARED_ENTITY]):
            raise NotXml("XML with an entity that only its DTD defines, which is never read")
    # Limits that cut a view at some depth never look below it.
    if limits.xml_depth > XML_DEPTH and is_too_deep(root):
        raise too_deep
    return root


def declarations(node: etree._Element) -> dict[str, str]:
    declared = {}
    for _, binding in etree.iterwalk(node, events=("start-ns", "start")):
        if not isinstance(binding, tuple):
            break
        prefix, uri = binding
        declared[f"xmlns:{prefix}" if prefix else "xmlns"] = str(uri)
    return declared


def attribute_pairs(node: etree._Element) -> list[tuple[str, str]]:
    """As `node.items()`, which takes time by the square of their number."""
    if len(node.attrib) < 500:
        return node.items()
    return [(value.attrname, str(value)) for value in node.xpath("@*")]


class NamePrefixes:
    """Gives lxml's `{uri}local` names back their prefixes. What is true of the whole document is found once."""

    def __init__(self, data: bytes, root: etree._Element) -> None:
        markup = data.replace(b"\0", b"")
        self.root = root
        self.has_cdata = b"<![CDATA[" in markup
        self.declares_below_root = markup.count(b"xmlns") != len(root.nsmap)
        prefixed = [uri for prefix, uri in root.nsmap.items() if prefix]
        self.prefixes_are_fixed = not self.declares_below_root and len(set(prefixed)) == len(prefixed)
        self.attribute_names: dict[str, str] = {}

    def attributes(self, node: etree._Element) -> dict[str, str]:
        attributes = declarations(node) if self.declares_below_root or node is self.root else {}
        for position, (name, value) in enumerate(attribute_pairs(node), 1):
            if name[0] == "{":
                if not self.prefixes_are_fixed or name not in self.attribute_names:
                    self.attribute_names[name] = ATTRIBUTE_NAME(node, position=position)
                name = self.attribute_names[name]
            attributes[name] = value
        return attributes

    def child_nodes(self, node: etree._Element) -> list[Any]:
        """Text, elements, comments and instructions, in order."""
        if self.has_cdata:
            # Only XPath keeps CDATA apart from the text beside it.
            return [child for child in CHILD_NODES(node) if not isinstance(child, str) or child]
        nodes: list[Any] = [text] if (text := node.text) else []
        for child in node:
            nodes.append(child)
            if tail := child.tail:
                nodes.append(tail)
        return nodes


class Element(LazyObject):
    __slots__ = ("breadth", "inherits_space", "kept_children", "kept_digest", "node", "spelling")
    KEYS = ELEMENT_KEYS

    def __init__(
        self, node: etree._Element, spelling: NamePrefixes, inherits_space: bool = False, breadth: int = 1
    ) -> None:
        self.node = node
        self.spelling = spelling
        self.inherits_space = inherits_space
        # How many elements this level would have, if every list on the way were as long as this element's own.
        self.breadth = breadth
        self.kept_children: Sequence[Any] | None = None
        self.kept_digest = ""

    @property
    def name(self) -> str:
        return spelled(self.node.tag, self.node.prefix)

    @property
    def attributes(self) -> dict[str, str]:
        return self.spelling.attributes(self.node)

    @property
    def keeps_space(self) -> bool:
        space = self.node.get(SPACE_ATTRIBUTE)
        return space == "preserve" or (self.inherits_space and space != "default")

    @property
    def children(self) -> Sequence[Any]:
        if self.kept_children is not None:
            return self.kept_children
        children = self.long_list() or self.children_among(self.child_nodes())
        if len(children) >= MIN_CHILDREN_TO_KEEP or self.breadth <= MAX_CACHED_LEVEL_WIDTH:
            self.kept_children = children
        return children

    def long_list(self) -> LongList | None:
        if len(self.node) < MIN_MEMBERS or self.keeps_space or (listing := ListMarkup(self.node)).has_text:
            return None
        return LongList(listing, partial(ListedElement, self.spelling, listing))

    def child_nodes(self) -> list[Any]:
        return self.spelling.child_nodes(self.node)

    def children_among(self, nodes: list[Any]) -> list[Any]:
        if not len(self.node):
            return nodes
        keeps_space, spelling, breadth = self.keeps_space, self.spelling, self.breadth * len(nodes)
        children = [
            node if type(node) is str else Element(node, spelling, keeps_space, breadth)
            for node in nodes
            if type(node) is str or type(node.tag) is str
        ]
        elements = [child for child in children if type(child) is not str]
        if keeps_space or len(elements) in (0, len(children)):
            return children
        return children if any(type(child) is str and child.strip(XML_SPACE) for child in children) else elements

    def markup_key(self) -> Hashable:
        """The markup or, where that is long, its digest: every comparison asks again on its way down to an edit."""
        if self.kept_digest:
            return self.kept_digest
        members = self.children if len(self.node) >= MIN_MEMBERS else None
        markup = members.listing.markup if isinstance(members, LongList) else markup_of(self.node)
        if len(markup) < MIN_BYTES_TO_DIGEST:
            return markup
        self.kept_digest = hashlib.sha256(markup).hexdigest()
        return self.kept_digest

    def fingerprint(self) -> Hashable:
        markup = self.markup_key()
        # Serialising repeats inherited declarations, so which of them are the element's own must be said too.
        own = tuple(declarations(self.node)) if self.spelling.declares_below_root else ()
        return (markup, self.inherits_space, own) if own or self.inherits_space else markup


class ListedElement(Element):
    """A member of a long list."""

    __slots__ = ("listing", "position")

    def __init__(self, spelling: NamePrefixes, listing: ListMarkup, position: int) -> None:
        Element.__init__(self, listing.nodes[position], spelling, False, UNLIMITED)
        self.listing = listing
        self.position = position

    def fingerprint(self) -> Hashable:
        # A piece repeats no inherited declaration, so it must never equal the other kind of key.
        return ("piece", piece) if (piece := self.listing.piece(self.position)) else super().fingerprint()


class NodeBudget:
    """Builds as much of a view as REA's limits allow."""

    def __init__(self, limits: Limits) -> None:
        self.left = limits.xml_nodes - 1
        self.depth = limits.xml_depth
        self.truncated = False

    def take(self, element: Element, depth: int = 0) -> dict[str, Any]:
        nodes = element.child_nodes()
        keeps_text = any(type(child) is str for child in element.children_among(nodes))
        children: list[Any] = []
        for node in nodes:
            is_element = type(node) is not str and type(node.tag) is str
            if not self.left or (is_element and depth == self.depth):
                self.truncated = True
                continue
            self.left -= 1
            if is_element:
                children.append(self.take(Element(node, element.spelling, element.keeps_space), depth + 1))
            elif keeps_text and type(node) is str:
                children.append(node)
        return {"name": element.name, "attributes": element.attributes, "children": children}


def xml_view(data: bytes, limits: Limits) -> dict[str, Any]:
    node = parse_xml(data, limits)
    root = Element(node, NamePrefixes(data, node))
    view: dict[str, Any] = {}
    if (dtd := node.getroottree().docinfo.internalDTD) is not None:
        view["doctype"] = {"name": dtd.name, "public_id": dtd.external_id, "system_id": dtd.system_url}
    if limits.xml_nodes == UNLIMITED:
        return view | {"root": root, "truncated": False}
    budget = NodeBudget(limits)
    return view | {"root": budget.take(root), "truncated": budget.truncated}
