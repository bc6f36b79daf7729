"""Tells an inline XML element that only splits a text from one that changes how the text looks or what it means."""

import re
from typing import Any

from pytest_rea.grading.values import is_element

FORMATTING_TAGS = frozenset(
    ("a", "b", "i", "q", "s", "u", "br", "em", "tt", "big", "del", "ins", "sub", "sup", "url", "code", "huge", "mark")
)
FORMATTING_TAG_PARTS = re.compile(
    "bold|ital|emph|strong|under|strik|script|small|large|mono|caps|high|hid|invis|delet|insert|link|note|comment|break"
)


def is_plain_inline(node: Any) -> bool:
    """Return whether `node` is an element with content, no attributes, and a tag that names no formatting."""
    if not is_element(node) or node["attributes"] or not node["children"]:
        return False
    local_name = node["name"].rpartition(":")[2].lower()
    return local_name not in FORMATTING_TAGS and not FORMATTING_TAG_PARTS.search(local_name)
