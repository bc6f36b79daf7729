"""The comments of a settings file, in the one shape that every such reading gives them."""

import re
from collections.abc import Iterable
from typing import NotRequired, TypedDict

# Where a comment starts and ends in its file, marks included.
Span = tuple[int, int]

MARKS = re.compile(r"\A(?://|[#;])|\A/\*|\*/\Z")
# What an entry opens with, in any of these formats: `"key":`, `key =`, `- key:`, `[group]` or `user_pref("key",`.
ENTRY_NAME = re.compile(r"""(?:\w*pref\(|[-\s\[{,])*+(?:"([^"\n]*)"|'([^'\n]*)'|([^\s=:,\]}"'][^=:,\]\n]*))""")
MAX_PREFIX_LENGTH = 200
NOT_SPACE = re.compile(r"\S")


class Comment(TypedDict):
    text: str
    # The name of the entry that follows it, empty if none does, or of the one whose line it ends.
    above: NotRequired[str]
    beside: NotRequired[str]


def mask_comments(text: str, spans: Iterable[Span]) -> str:
    """Return `text` with `spans` replaced by spaces, which preserves line and column numbers."""
    pieces, at = [], 0
    for start, end in spans:
        pieces += [text[at:start], re.sub(r"[^\n]", " ", text[start:end])]
        at = end
    return "".join([*pieces, text[at:]])


def get_entry_name(line: str) -> str:
    match = ENTRY_NAME.match(line.partition("\n")[0])
    return "".join(match.groups("")).strip() if match else ""


def list_comments(text: str, spans: list[Span]) -> list[Comment]:
    bare = mask_comments(text, spans)
    comments = []
    next_entry = 0
    for start, end in spans:
        comment = Comment(text=" ".join(MARKS.sub("", text[start:end]).split()))
        if next_entry < end:
            following = NOT_SPACE.search(bare, end)
            next_entry = following.start() if following else len(bare)
        own_line = bare[max(start - MAX_PREFIX_LENGTH, 0) : start].rpartition("\n")[2]
        if name := get_entry_name(own_line):
            comment["beside"] = name
        else:
            comment["above"] = get_entry_name(bare[next_entry : next_entry + MAX_PREFIX_LENGTH])
        comments.append(comment)
    return comments
