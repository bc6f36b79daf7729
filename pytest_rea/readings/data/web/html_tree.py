"""Builds the `html` reading from the tree that turbohtml, an HTML5 parser, gives."""

import re
import textwrap
from typing import Any, NotRequired, TypedDict

import tinycss2
import turbohtml
from turbohtml.cssom import computed_style

from pytest_rea.readings.data.web import css
from pytest_rea.views.limits import XML_DEPTH, Unreadable

HTML_SPACE = re.compile(r"[ \t\n\f\r]+")
VOID_TAGS = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track"}
VOID_TAGS |= {"basefont", "bgsound", "frame", "keygen", "wbr"}
OPTIONAL_END_TAGS = {"body", "caption", "colgroup", "dd", "dt", "head", "html", "li", "optgroup", "option", "p"}
OPTIONAL_END_TAGS |= {"rp", "rt", "tbody", "td", "tfoot", "th", "thead", "tr"}
# Whitespace beside the tags of these elements is not rendered.
BLOCK_TAGS = OPTIONAL_END_TAGS - {"rp", "rt"}
BLOCK_TAGS |= {"address", "article", "aside", "blockquote", "br", "center", "col", "details", "dialog", "div", "dl"}
BLOCK_TAGS |= {"fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header"}
BLOCK_TAGS |= {"hgroup", "hr", "legend", "main", "menu", "nav", "ol", "pre", "search", "section", "summary", "table"}
BLOCK_TAGS |= {"title", "ul"}
# Inline elements that are rendered as one box, whatever text they contain.
BOX_TAGS = {"audio", "button", "canvas", "embed", "iframe", "img", "input", "math", "meter", "object", "progress"}
BOX_TAGS |= {"select", "svg", "textarea", "video"}
PREFORMATTED_TAGS = {"listing", "plaintext", "pre", "textarea", "xmp"}
BOOLEAN_ATTRIBUTES = {"allowfullscreen", "async", "autofocus", "autoplay", "checked", "controls", "default", "defer"}
BOOLEAN_ATTRIBUTES |= {"disabled", "hidden", "inert", "ismap", "loop", "multiple", "muted", "novalidate", "open"}
BOOLEAN_ATTRIBUTES |= {"playsinline", "readonly", "required", "reversed", "selected"}
CASE_INSENSITIVE_ATTRIBUTES = {"charset", "dir", "http-equiv", "lang", "method"}
URL_ATTRIBUTES = {"action", "href", "poster", "src"}
CURRENT_DIRECTORY = re.compile(r"^\./(?=[\w.-]+(?:[/?#]|$))")


class Page(TypedDict):
    root: dict[str, Any]
    truncated: bool
    doctype: NotRequired[str]
    # The comments outside the `html` element.
    comments: list[str]
    cut_short: NotRequired[str]


def convert_attributes(element: turbohtml.Element) -> dict[str, str]:
    attributes: dict[str, str] = {}
    for name, value in element.attrs.items():
        # The parser gives a list for a set of tokens, such as `class` and `rel`.
        text = " ".join(sorted(set(value))) if isinstance(value, list) else value or ""
        if name == "style":
            attributes |= css.convert_to_attributes(css.parse_declarations(text), "style.")
        elif name in BOOLEAN_ATTRIBUTES and text.lower() == name:
            attributes[name] = ""
        elif name in CASE_INSENSITIVE_ATTRIBUTES:
            attributes[name] = text.lower()
        elif name in URL_ATTRIBUTES:
            attributes[name] = CURRENT_DIRECTORY.sub("", text.strip(" \t\n\f\r"))
        elif text or name != "class":
            attributes[name] = text
    if lacks_end_tag(element) and element.tag not in OPTIONAL_END_TAGS:
        attributes["(end tag)"] = "missing"
    return attributes


def lacks_end_tag(element: turbohtml.Element) -> bool:
    """Return whether the source has the start tag of `element`, which is not void, and not its end tag."""
    if element.tag in VOID_TAGS or element.namespace is not turbohtml.Namespace.HTML:
        return False
    location = element.source_location
    return location is not None and location.end_tag is None


class TreeBuilder:
    """Converts elements in document order, and collapses whitespace as a browser does within each line box."""

    def __init__(self, has_whitespace_rules: bool) -> None:
        self.has_whitespace_rules = has_whitespace_rules
        self.is_after_space = True
        # The list and the index of the text that ends in a space, while nothing rendered follows it.
        self.trailing_space: tuple[list[Any], int] | None = None
        self.child_lists: list[list[Any]] = []

    def build_root(self, root: turbohtml.Element) -> dict[str, Any]:
        tree = self.build_element(root, 0, is_preformatted=False)
        for children in self.child_lists:
            children[:] = filter(None, children)
        return tree

    def end_line(self) -> None:
        if self.trailing_space:
            children, index = self.trailing_space
            children[index] = children[index].removesuffix(" ")
        self.trailing_space = None
        self.is_after_space = True

    def mark_content(self) -> None:
        self.trailing_space = None
        self.is_after_space = False

    def add_text(self, children: list[Any], text: str) -> None:
        text = HTML_SPACE.sub(" ", text)
        if self.is_after_space:
            text = text.removeprefix(" ")
        if not text:
            return
        children.append(text)
        self.mark_content()
        if text.endswith(" "):
            self.is_after_space = True
            self.trailing_space = children, len(children) - 1

    def preserves_whitespace(self, element: turbohtml.Element) -> bool:
        if not self.has_whitespace_rules:
            return False
        return str(computed_style(element).get("white-space")).startswith(("pre", "break-spaces"))

    def build_element(self, element: turbohtml.Element, depth: int, is_preformatted: bool) -> dict[str, Any]:
        if depth > XML_DEPTH:
            raise Unreadable(f"its elements are nested more than {XML_DEPTH} deep")
        tag = element.tag
        children: list[Any] = []
        self.child_lists.append(children)
        if tag == "style":
            children += css.convert_rules(tinycss2.parse_stylesheet(element.text))
        elif tag == "script":
            children.append(textwrap.dedent(element.text).strip())
        else:
            if tag in BOX_TAGS:
                self.mark_content()
            is_block = tag in BLOCK_TAGS or tag in BOX_TAGS
            if is_block:
                self.end_line()
            self.add_children(children, element, depth, is_preformatted or tag in PREFORMATTED_TAGS)
            if is_block:
                self.end_line()
            if tag in BOX_TAGS:
                self.mark_content()
        return {"name": tag, "attributes": convert_attributes(element), "children": children}

    def add_children(self, children: list[Any], parent: turbohtml.Node, depth: int, is_preformatted: bool) -> None:
        keeps_text = is_preformatted or (isinstance(parent, turbohtml.Element) and self.preserves_whitespace(parent))
        for child in parent:
            if isinstance(child, turbohtml.Element):
                children.append(self.build_element(child, depth + 1, is_preformatted))
            elif isinstance(child, turbohtml.Text | turbohtml.CData) and keeps_text:
                children.append(child.data)
                self.mark_content()
            elif isinstance(child, turbohtml.Text | turbohtml.CData):
                self.add_text(children, child.data)
            elif isinstance(child, turbohtml.DocumentFragment):
                self.add_children(children, child, depth, is_preformatted)
            else:
                children.append(css.build_comment(get_comment_text(child)))


def get_comment_text(node: turbohtml.Node) -> str:
    """Return the text of a comment, or the markup of a processing instruction."""
    return " ".join((node.data if isinstance(node, turbohtml.Comment) else node.html).split())


def describe_truncation(document: turbohtml.Document, root: turbohtml.Element) -> str | None:
    """Return why the source appears to be cut short, if it does.

    A page that omits optional end tags may omit `</body>` too. One that omits them only at its end has lost its tail.
    """
    for error in document.errors:
        if error.code.startswith("eof-"):
            return f"the file ends inside markup ({error.code})"
    body = root.select_one("body")
    if body is None or not lacks_end_tag(body) or not lacks_end_tag(root):
        return None
    *_, last_element = body, *body.iter_elements()
    open_at_end = {last_element, *last_element.ancestors}
    if any(lacks_end_tag(element) and element not in open_at_end for element in root.iter_elements()):
        return None
    return "the file ends before </body> and </html>"


def parse_page(text: str) -> Page:
    document = turbohtml.parse(text, source_locations=True, allow_declarative_shadow_roots=False)
    root = document.root
    assert root is not None, "an HTML5 parser always creates the html element"
    builder = TreeBuilder(has_whitespace_rules="white-space" in text.lower())
    page = Page(root=builder.build_root(root), truncated=False, comments=[])
    for node in document:
        if isinstance(node, turbohtml.Doctype):
            page["doctype"] = " ".join(filter(None, (node.name, node.public_id, node.system_id)))
        elif not isinstance(node, turbohtml.Element):
            page["comments"].append(get_comment_text(node))
    if cause := describe_truncation(document, root):
        page["cut_short"] = cause
    return page
