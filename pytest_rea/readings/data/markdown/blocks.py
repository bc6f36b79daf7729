"""Converts the syntax tree of markdown-it-py to the blocks of the `markdown` reading."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.front_matter import front_matter_plugin

from pytest_rea.grading.urls import normalize_location
from pytest_rea.readings.data.structured import dialects
from pytest_rea.readings.normalization import Json, present
from pytest_rea.views.limits import MIB, Unreadable, refuse_past

MAX_CHARACTERS = 4 * MIB
# The parser drops the content of blocks that are nested more deeply, so such a file is refused.
MAX_NESTING = 100
# No editor wraps lines at fewer columns.
MIN_WRAP_WIDTH = 40
MAX_WORDS_IN_A_LIST_ENTRY = 2
LIST_TYPES = {"bullet_list": "bullet", "ordered_list": "numbered"}
WEB_URL = re.compile(r"https?://", re.IGNORECASE)
SPACES = re.compile(r"[ \t]{2,}|\t")


class Source(NamedTuple):
    lines: list[str]
    tokens: list[Token]
    # The `href` and `title` of each link reference definition.
    definitions: list[Json]


@cache
def get_parser() -> MarkdownIt:
    options = {"linkify": False, "maxNesting": MAX_NESTING, "xhtmlOut": False}
    return MarkdownIt("gfm-like2", options).use(front_matter_plugin)


@lru_cache(maxsize=4)
def parse_source(text: str) -> Source:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    environment: Json = {}
    tokens = get_parser().parse(text, environment)
    references = [{"label": label} | link for label, link in environment.get("references", {}).items()]
    return Source(text.split("\n"), tokens, [*references, *environment.get("duplicate_refs", ())])


def is_deliberate_break(line: str, next_line: str) -> bool:
    """Return whether the line break in a paragraph between `line` and `next_line` is not the result of wrapping."""
    if line.endswith(("  ", "\\")) or not next_line.split():
        return False
    has_room = len(line) + len(next_line.split()[0]) < MIN_WRAP_WIDTH
    return has_room and (len(line.split()) <= MAX_WORDS_IN_A_LIST_ENTRY or not next_line.lstrip()[0].islower())


@lru_cache(maxsize=4)
def has_unrendered_layout(text: str) -> bool:
    """Return whether `text` has a paragraph of separate lines, or a list that blank lines divide into groups."""
    if len(text) > MAX_CHARACTERS:
        return True
    source = parse_source(text)
    # For each open list, whether a blank line precedes each of its items.
    open_lists: list[list[bool]] = []
    for token in source.tokens:
        if token.type == "inline" and any(is_deliberate_break(*pair) for pair in pairwise(token.content.split("\n"))):
            return True
        if token.type.endswith("_list_open"):
            open_lists.append([])
        elif token.type == "list_item_open" and token.map:
            open_lists[-1].append(not source.lines[token.map[0] - 1].strip(" \t>"))
        elif token.type.endswith("_list_close") and len(set(open_lists.pop()[1:])) > 1:
            return True
    return False


def convert_inline(token: Token) -> Json:
    """Return the `text` of an inline token and, if it has emphasis, links, code or tags, its `html`."""
    children = []
    for child in token.children or ():
        if child.type == "softbreak":
            children.append(Token("text", "", 0, content=" "))
        elif child.type == "text" and SPACES.search(child.content):
            children.append(child.copy(content=SPACES.sub(" ", child.content)))
        elif child.type == "link_open" and WEB_URL.match(href := str(child.attrs["href"])):
            children.append(child.copy(attrs=child.attrs | {"href": normalize_location(href)}))
        else:
            children.append(child)
    pieces = ("\n" if child.type == "hardbreak" else child.content for child in children if child.type != "html_inline")
    inline = {"text": "".join(pieces)}
    if any(child.type not in ("text", "hardbreak") for child in children):
        parser = get_parser()
        inline["html"] = parser.renderer.renderInline(children, parser.options, {})  # type: ignore[attr-defined]
    return inline


def convert_inline_child(node: SyntaxTreeNode) -> Json:
    token = node.children[0].token
    assert token is not None
    return convert_inline(token)


class BlockConverter:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines

    def convert_blocks(self, nodes: Sequence[SyntaxTreeNode]) -> list[Json]:
        blocks = []
        for node_type, group in groupby(nodes, key=lambda node: node.type):
            if node_type in LIST_TYPES:
                # A change of marker starts another list in CommonMark, but a person sees one.
                blocks.append(self.convert_list(node_type, [item for node in group for item in node.children]))
            elif node_type not in ("front_matter", "alert_title"):
                blocks += map(self.convert_block, group)
        return blocks

    def convert_block(self, node: SyntaxTreeNode) -> Json:
        match node.type:
            case "paragraph":
                return convert_inline_child(node)
            case "heading":
                return convert_inline_child(node) | {"style": f"Heading {node.tag[1]}"}
            case "fence" | "code_block":
                return present(language=node.info.strip()) | {"code": node.content.removesuffix("\n").split("\n")}
            case "html_block":
                return {"html": node.content.strip()}
            case "hr":
                return {"rule": True}
            case "table":
                return self.convert_table(node)
            case "blockquote" | "alert":
                return {"quote": node.meta.get("kind", True), "blocks": self.convert_blocks(node.children)}
        raise TypeError(f"the Markdown parser returned an unknown block type, {node.type}")

    def convert_list(self, list_type: str, items: list[SyntaxTreeNode]) -> Json:
        block: Json = {"list": LIST_TYPES[list_type]}
        if list_type == "ordered_list":
            numbers = [int(item.info) for item in items]
            if numbers[0] != 1:
                block["start"] = numbers[0]
            if len(set(numbers)) > 1 and any(second != first + 1 for first, second in pairwise(numbers)):
                block["misnumbered"] = True
        return block | {"items": list(map(self.convert_item, items))}

    def convert_item(self, node: SyntaxTreeNode) -> Json:
        children = node.children
        item: Json = {"text": ""}
        if children and children[0].type == "paragraph":
            item = convert_inline_child(children[0])
            children = children[1:]
        if "checked" in node.meta:
            item["checked"] = node.meta["checked"]
        return item | present(blocks=self.convert_blocks(children))

    def convert_table(self, node: SyntaxTreeNode) -> Json:
        header, *rows = (row for section in node.children for row in section.children)
        alignments = {
            f"column_{index}": str(cell.attrs["style"]).removeprefix("text-align:")
            for index, cell in enumerate(header.children, 1)
            if cell.attrs.get("style") not in (None, "text-align:left")
        }
        table = {"header": self.convert_row(header), "rows": list(map(self.convert_row, rows))}
        return table | present(alignments=alignments)

    def convert_row(self, node: SyntaxTreeNode) -> Json:
        row: Json = {}
        for index, cell in enumerate(node.children, 1):
            inline = convert_inline_child(cell)
            row[f"column_{index}"] = inline if "html" in inline else inline["text"]
        # The parser drops the cells beyond the header's last column.
        line = self.lines[node.map[0]] if node.map else ""
        source_cells = escapedSplit(line.lstrip(" \t>").removeprefix("|"))
        excess_cells = [cell.strip() for cell in source_cells[len(node.children) :] if cell.strip()]
        return row | present(excess_cells=excess_cells)


def list_link_targets(tokens: Sequence[Token]) -> Iterator[tuple[Any, Any]]:
    for token in tokens:
        if token.type in ("link_open", "image"):
            yield token.attrs.get("href", token.attrs.get("src")), token.attrs.get("title", "")
        yield from list_link_targets(token.children or ())


def parse_front_matter(text: str) -> object:
    """Return the `data` reading of YAML front matter, or its lines if it is not valid YAML."""
    try:
        return dialects.read("yaml", text.encode())
    except Unreadable:
        return {"lines": text.split("\n")}


def parse_document(text: str) -> Json:
    refuse_past(MAX_CHARACTERS, len(text), "its size, as Markdown,")
    source = parse_source(text)
    if any(token.level >= MAX_NESTING - 1 for token in source.tokens):
        raise Unreadable(f"its Markdown is nested more than {MAX_NESTING} deep")
    document: Json = {}
    if source.tokens and source.tokens[0].type == "front_matter":
        document["front_matter"] = parse_front_matter(source.tokens[0].content)
    document["blocks"] = BlockConverter(source.lines).convert_blocks(SyntaxTreeNode(source.tokens).children)
    targets = set(list_link_targets(source.tokens))
    unused_links = [
        present(label=link["label"], url=link["href"], title=link["title"])
        for link in source.definitions
        if (link["href"], link["title"]) not in targets
    ]
    return document | present(unused_links=unused_links)
