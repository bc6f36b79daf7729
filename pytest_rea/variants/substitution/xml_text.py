"""Substitution in the text of an XML document, where formatting may split a value over several elements."""

from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from pytest_rea.variants.substitution.tokens import Substitution

type Element = etree._Element

# The local names of the elements whose runs form one text, in OOXML, ODF and most other markup.
PARAGRAPH_NAMES = ("p", "h", "si", "is")
# Their text is code or a position.
MARKUP_NAMES = ("instrText", "posOffset", "align", "pctWidth", "pctHeight", "rPh", "date", "creator")
# The text for which each of these empty elements stands.
WHITESPACE_BY_NAME = {"s": " ", "tab": "\t", "br": "\n", "line-break": "\n"}
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class TextNode(NamedTuple):
    element: Element
    # "text" or "tail", or None for an element that stands for whitespace.
    attribute: str | None

    def get_text(self) -> str:
        if self.attribute is None:
            return WHITESPACE_BY_NAME[get_local_name(self.element)]
        return getattr(self.element, self.attribute) or ""

    def set_text(self, text: str) -> None:
        if self.attribute is not None:
            setattr(self.element, self.attribute, text)
            if get_local_name(self.element) == "t" and text != text.strip():
                self.element.set(XML_SPACE, "preserve")
        elif not text:
            # A replaced value spanned it. The tail is another node, which may still be set.
            self.element.tag = f"{{{etree.QName(self.element).namespace}}}span"
            self.element.attrib.clear()


def get_local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def parse_xml(data: bytes) -> Element:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, strip_cdata=False, huge_tree=True))


def serialize_xml(root: Element, original: bytes) -> bytes:
    """Return the document of `root`, with a declaration if `original` has one."""
    tree = root.getroottree()
    has_declaration = b"<?xml" in original[:16].replace(b"\0", b"")
    data = etree.tostring(tree, encoding=tree.docinfo.encoding, xml_declaration=has_declaration)
    return data + b"\n" if original.endswith(b"\n") and not data.endswith(b"\n") else data


def list_text_nodes(element: Element) -> Iterator[TextNode]:
    """Yield the text nodes in `element`, without those of the paragraphs nested in it."""
    yield TextNode(element, "text")
    for child in element:
        name = get_local_name(child)
        if name in WHITESPACE_BY_NAME and not child.text and len(child) == 0:
            yield TextNode(child, None)
        elif name and name not in PARAGRAPH_NAMES and name not in MARKUP_NAMES:
            yield from list_text_nodes(child)
        yield TextNode(child, "tail")


def substitute_nodes(nodes: list[TextNode], substitution: Substitution) -> bool:
    """Substitute in the text that `nodes` form, and return whether it changed."""
    texts = [node.get_text() for node in nodes]
    new_texts = substitution.substitute_pieces(texts)
    for node, text, new_text in zip(nodes, texts, new_texts, strict=True):
        if new_text != text:
            node.set_text(new_text)
    return new_texts != texts


def substitute_paragraph(paragraph: Element, substitution: Substitution) -> bool:
    return substitute_nodes(list(list_text_nodes(paragraph)), substitution)


def list_paragraphs(root: Element) -> list[Element]:
    return list(root.iter(*(f"{{*}}{name}" for name in PARAGRAPH_NAMES)))


def substitute_xml(data: bytes, substitution: Substitution, with_attributes: bool) -> bytes:
    """Return the XML document `data` with the replacements in its text, and `with_attributes` in theirs."""
    root = parse_xml(data)
    is_changed = False
    paragraph_nodes = set()
    for paragraph in list_paragraphs(root):
        nodes = list(list_text_nodes(paragraph))
        paragraph_nodes.update(nodes)
        is_changed |= substitute_nodes(nodes, substitution)
    for element in root.iter(etree.Element):
        for node in (TextNode(element, "text"), *(TextNode(child, "tail") for child in element)):
            if node not in paragraph_nodes:
                is_changed |= substitute_nodes([node], substitution)
        for name, value in element.items() if with_attributes else ():
            if (new_value := substitution.substitute_text(str(value))) != value:
                element.set(name, new_value)
                is_changed = True
    return serialize_xml(root, data) if is_changed else data
