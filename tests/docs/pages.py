"""The README and the docs, as blocks, commands and links."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse((ROOT / page).read_text())


def blocks(page, language):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == language]


def all_blocks(language):
    return [(page, block) for page in PAGES for block in blocks(page, language)]


def commands(page):
    return [line for block in blocks(page, "sh") for line in block.replace("\\\n", "").splitlines() if line]


def inline(page):
    return [child for token in tokens(page) for child in token.children or ()]


def links(page):
    return [
        token.attrs.get("href") or token.attrs["src"] for token in inline(page) if token.type in ("link_open", "image")
    ]


def anchors(page):
    titles = [after.content for token, after in pairwise(tokens(page)) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
