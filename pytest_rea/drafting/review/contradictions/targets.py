"""Signs that the recording edits another line or paragraph than the one that the prompt names."""

import re
from collections.abc import Iterator

from pytest_rea.changes.entries.joined_members import get_member_text
from pytest_rea.changes.value_summaries import quote_text
from pytest_rea.decisions.literals import split_words
from pytest_rea.decisions.suggestions import find_aspects
from pytest_rea.drafting.review.contradictions.contradiction import Contradiction
from pytest_rea.drafting.review.contradictions.evidence import Evidence, Leaf
from pytest_rea.grading.aspects import Aspect

# Two or more capitalised words within a sentence.
PROPER_NAME = re.compile(r"(?<=[\w,] )[A-Z][^\W\d_A-Z]+(?: [A-Z][^\W\d_A-Z]+)+\b")
FILE_NAME = re.compile(r"\S+\.\w{1,5}\b")
# A shorter word, such as "the", is in a line by chance.
MIN_WORD_LENGTH = 4


def collect_significant_words(text: str) -> set[str]:
    return {word for word in split_words(text) if len(word) >= MIN_WORD_LENGTH or word.isdigit()}


def find_other_targets(evidence: Evidence) -> Iterator[Contradiction]:
    """Yield a name that one line or paragraph has, if the only edit is to another that the prompt does not describe.

    The prompt must have a further word of the named item, such as the label of the field that it asks to change.
    """
    if len(evidence.changes) != 1:
        return
    file, traits, change = evidence.changes[0]
    if change.kind != "changed" or change.location.trail[0] not in ("lines", "paragraphs") or not change.pairs[1:]:
        return
    old, new = change.pairs[1]
    old_text, new_text = get_member_text(old), get_member_text(new)
    # A prompt may identify the edited item by its position relative to the named one.
    if old_text == new_text or find_aspects(evidence.prompt) & {Aspect.POSITION, Aspect.ORDER}:
        return
    prompt_words = collect_significant_words(FILE_NAME.sub("", evidence.prompt))
    names = PROPER_NAME.findall(evidence.prompt)
    if any(name in old_text or name in new_text for name in (*names, *evidence.literals.quotations)):
        return
    texts = list(map(get_member_text, old.ancestors[0].children()))
    for name in names:
        pattern = re.compile(rf"\b{re.escape(name)}\b")
        named_texts = list(filter(pattern.search, texts))
        if len(named_texts) != 1:
            continue
        named_words = collect_significant_words(named_texts[0]) & prompt_words
        if named_words - set(split_words(name)) and collect_significant_words(old_text) & prompt_words <= named_words:
            found = f"{quote_text(named_texts[0])} unchanged, and the only edit is to {quote_text(old_text)}"
            yield Contradiction("end", "text", file, name, found, Leaf(file, new, traits).describe_location())
