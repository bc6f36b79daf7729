"""Questions about one XML element, answered without reading more of it than the answer needs."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise
from typing import Any

from lxml import etree

from pytest_rea.changes.noise.key_names import local_name, names_a_stamp
from pytest_rea.changes.noise.value_patterns import is_date_in_parts, is_stamp
from pytest_rea.describe import spec_names
from pytest_rea.grading.values import XML_SPACE, ElementList, descendants, whole_text
from pytest_rea.views.xml import Element
from pytest_rea.views.xml_lists import MIN_MEMBERS

MAX_TEXT_LENGTH = 2000
MAX_RUNS_TO_LOOK_AT = 20


def children_of(element: Any) -> Sequence[Any]:
    """The children, which the element then keeps: the way to an edit is walked again for every check on it."""
    children: Sequence[Any] = element["children"]
    if isinstance(element, Element):
        element.kept_children = children
    return children


def text_nodes(element: Any) -> Iterator[str]:
    return (node for node in descendants(element) if type(node) is str)


def short_text(element: Any) -> str | None:
    """The whole text, or None where it is longer than a text check compares."""
    if isinstance(element, Element) and len(element.node) >= MIN_MEMBERS:
        lengths = accumulate(len(piece.strip()) for piece in element.node.itertext("*"))
        if any(length > MAX_TEXT_LENGTH for length in lengths):
            return None
    text = ""
    for node in text_nodes(element):
        if len(text := text + node) > MAX_TEXT_LENGTH:
            return None
    return text


def has_text(element: Any) -> bool:
    return any(map(str.strip, text_nodes(element)))


def has_own_text(element: Any) -> bool:
    children = element["children"]
    if isinstance(children, ElementList):
        return False
    return str in set(map(type, children)) and any(type(child) is str and child.strip() for child in children)


def only_text(element: Any) -> str | None:
    children = element["children"]
    return "".join(children) if children and all(type(child) is str for child in children) else None


def squeezed(text: str | bytes) -> bytes:
    return (text if isinstance(text, bytes) else text.encode()).translate(None, XML_SPACE.encode())


def squeezed_text(element: Any) -> bytes:
    """The whole text without whitespace, which lxml can give at once for an element of any size."""
    if isinstance(element, Element):
        return squeezed(etree.tostring(element.node, method="text", encoding="utf-8", with_tail=False))
    return squeezed(whole_text(element))


def is_paragraph_tag(tag: str) -> bool:
    return local_name(tag) in spec_names.PARAGRAPH_TAGS or tag in spec_names.DRAWN_TEXT_TAGS


def is_made_of_runs(element: Any) -> bool:
    if is_paragraph_tag(element["name"]) or local_name(element["name"]) in spec_names.RUN_TAGS or has_own_text(element):
        return True
    runs = (child for child in islice(element["children"], MAX_RUNS_TO_LOOK_AT) if type(child) is not str)
    texts = [text for run in runs if (text := only_text(run)) and text.strip() and "\n" not in text]
    return any(left.endswith(" ") or right.startswith(" ") for left, right in pairwise(texts))


def is_record(element: Any) -> bool:
    """An element that holds only elements, which are its fields."""
    return any(type(child) is not str for child in element["children"]) and not is_made_of_runs(element)


def is_stamped(node: Any) -> bool:
    """A text that is a save time, or an element that holds one in parts."""
    if type(node) is str:
        return is_stamp(node)
    return names_a_stamp(node["name"]) and any(map(is_date_in_parts, descendants(node)))


def holds_save_time(element: Any) -> bool:
    return any(map(is_stamped, descendants(element)))


def unstamped_texts(element: Any) -> list[str]:
    """The text on either side of each save time. One text, where there is none."""
    texts, pending = [[""]], [element]
    while pending:
        if is_stamped(node := pending.pop()):
            texts.append([])
        elif type(node) is str:
            texts[-1].append(node)
        else:
            pending.extend(reversed(node["children"]))
    return ["".join(pieces) for pieces in texts]


def find_containers(root: Any, attribute: str) -> Iterator[tuple[str, Any]]:
    """Each value of an attribute anywhere in a document, with its element."""
    if isinstance(root, Element):
        for value in root.node.xpath(f"descendant-or-self::*/@{attribute}"):
            yield str(value), Element(value.getparent(), root.spelling)
        return
    for node in descendants(root):
        if type(node) is not str and attribute in node["attributes"]:
            yield node["attributes"][attribute], node
