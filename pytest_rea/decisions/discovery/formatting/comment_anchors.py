"""Asks which text a new comment in a document must be attached to."""

import re
from collections.abc import Iterator

from pytest_rea.changes.value_summaries import quote_text
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.new_items import Item, NewItemFinder
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.texts import count_words

COMMENT_PATTERNS = ("/paragraphs/*/comments/*", "/paragraphs/*/rows/*/cells/*/comments/*")
ANCHOR_KEYS = ("range*", "after", "occurrence", "offset")
MAX_COMMENTS = 8
# A reading abbreviates a long range to its first and its last words.
ELLIPSIS = " … "
OUTER_SYMBOLS = re.compile(r"^\W+|\W+$")


def get_range(comment: Item) -> str:
    return str(comment.location.value.get("range", ""))


def get_paragraph_text(comment: Item) -> str:
    return " ".join(comment.location.ancestors[-3].value.get("text", "").split())


def is_paragraph_comment(comment: Item) -> bool:
    """Return whether `comment` covers no text, or all of its paragraph."""
    paragraph_text = get_paragraph_text(comment)
    parts = get_range(comment).split(ELLIPSIS)
    return paragraph_text.startswith(parts[0]) and paragraph_text.endswith(parts[-1])


def build_anchor_option(edit: Edit, comments: list[Item], option_id: str, description: str) -> Option:
    exemptions, checks = [], []
    for comment in comments:
        recorded_range = get_range(comment)
        parts = [OUTER_SYMBOLS.sub("", part) for part in recorded_range.split(ELLIPSIS)]
        # Only the position tells two occurrences of the covered words apart.
        is_ambiguous = option_id != "paragraph" and get_paragraph_text(comment).count(parts[0]) > 1
        keys = ("range*",) if is_ambiguous else ANCHOR_KEYS
        exemptions += [Exemption("value", f"{comment.pointer}/{key}", in_the_rest=False) for key in keys]
        if option_id == "paragraph" or not recorded_range:
            continue
        conditions = "".join(f"[range*={part}]" for part in parts)
        if option_id == "same-words":
            conditions += f"[words(range)<={count_words(recorded_range)}]"
        name = f"comment on {recorded_range}"
        checks.append(edit.build_check(name, "every", scope=[comment.pointer], meets=conditions))
    return Option(option_id, description, exemptions, checks=checks)


def discover_comment_anchors(edit: Edit) -> Iterator[Decision]:
    """Yield one decision for the ranges of the comments that the edit added."""
    if not edit.versions.end.traits.has_formatted_text:
        return
    finder = NewItemFinder(edit, [f"{pattern}/{key}" for pattern in COMMENT_PATTERNS for key in ANCHOR_KEYS])
    comments = [comment for pattern in COMMENT_PATTERNS for comment in finder.find_new_items(pattern)]
    ranges = list(filter(None, map(get_range, comments)))
    if not 0 < len(comments) <= MAX_COMMENTS or any("][" in each for each in ranges):
        return
    descriptions = {
        "same-words": "It must cover the same words, with or without the signs and punctuation around them.",
        "covers": "It must cover those words, and may cover more.",
        "paragraph": "It may be anywhere in the same paragraph, also without a selection.",
    }
    option_ids = list(descriptions) if ranges else ["paragraph"]
    options = [build_anchor_option(edit, comments, each, descriptions[each]) for each in option_ids]
    recorded = ", ".join(quote_text(each, 50) for each in ranges) or "no selection"
    yield Decision(
        id=edit.build_id("new comment", "anchor"),
        kind="position",
        file=edit.versions.file,
        question=f"Which text must the new comment be attached to? The recording has it on {recorded}.",
        options=[Option("exact", "Only the recorded selection passes."), *options],
        default="paragraph" if all(map(is_paragraph_comment, comments)) else "same-words",
    )
