"""Asks about the letter case of words that replaced capitalised ones, as after a case-insensitive Replace All."""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.formatting.emphasis import MAX_CHANGE_COUNT
from pytest_rea.decisions.discovery.item_properties import describe_locations
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.decisions.text_variants import WrittenText, list_stored_texts
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.query.pointers import spell_pointer

TOKEN = re.compile(r"[^\W\d_]+|.", re.DOTALL)
MAX_TEXT_LENGTH = 1000
MAX_TEXT_COUNT = 20


class Replacement(NamedTuple):
    """One word that the edit replaced with another."""

    written: WrittenText
    old_word: str
    new_word: str
    # In the new text.
    token_index: int

    @property
    def word_in_old_case(self) -> str:
        if self.old_word.isupper() and len(self.old_word) > 1:
            return self.new_word.upper()
        return self.new_word[0].upper() + self.new_word[1:] if self.old_word[0].isupper() else self.new_word


def list_replacements(written: WrittenText) -> Iterator[Replacement]:
    """Yield the words of `written` that each took the position of one other word, or of itself in another case."""
    old_text = written.change.values[0]
    if written.change.kind != "changed" or not isinstance(old_text, str) or len(old_text) > MAX_TEXT_LENGTH:
        return
    old_tokens, new_tokens = TOKEN.findall(old_text), TOKEN.findall(written.text[:MAX_TEXT_LENGTH])
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, old_tokens, new_tokens, False).get_opcodes():
        for offset in range(new_end - new_start) if old_end - old_start == new_end - new_start else ():
            old_word, new_word = old_tokens[old_start + offset], new_tokens[new_start + offset]
            if old_word != new_word and old_word.isalpha() and new_word.isalpha():
                yield Replacement(written, old_word, new_word, new_start + offset)


def find_capitalised_replacements(edit: Edit) -> list[Replacement]:
    """Return the replacements in each text that had a capitalised form of a word replaced in lowercase too."""
    texts = [
        each
        for each in list_stored_texts(edit.versions, edit.changes)
        if each.leaf.key == "text" and "][" not in each.text
    ]
    replacements = [replacement for written in texts for replacement in list_replacements(written)]
    lowercase_pairs = {(each.old_word, each.new_word.lower()) for each in replacements if each.old_word.islower()}
    trails = {
        each.written.leaf.trail
        for each in replacements
        if not each.old_word.islower() and (each.old_word.lower(), each.new_word.lower()) in lowercase_pairs
    }
    return [each for each in replacements if each.written.leaf.trail in trails]


def build_case_exemption(written: WrittenText) -> Exemption:
    """Return the exemption that compares `written`, and no other text, in any letter case."""
    *container, member, key = written.leaf.segments
    selector = f"[text~={written.text}]" if member == "*" else member
    return Exemption("case", spell_pointer([*container, selector, key]), in_the_rest=False)


def build_case_check(edit: Edit, replacements: list[Replacement]) -> dict[str, Any]:
    """Return a check that the one text of `replacements` is as recorded, or has the case of the replaced words."""
    written = replacements[0].written
    tokens = TOKEN.findall(written.text)
    for each in replacements:
        tokens[each.token_index] = each.word_in_old_case
    scope = [spell_pointer(written.leaf.segments)]
    checks = [
        edit.build_check("case", "count", scope=scope, matching=f"[.={text}]", at_least=1)
        for text in (written.text, "".join(tokens))
    ]
    alternatives = [{key: value for key, value in check.items() if key != "id"} for check in checks]
    return {"id": "case-of-the-replacement", "kind": "any_of", "checks": alternatives}


def discover_replacement_case(edit: Edit) -> Iterator[Decision]:
    """Yield one decision if the edit replaced a word both in lowercase and where it was capitalised."""
    if not edit.versions.end.traits.has_formatted_text or len(edit.changes) > MAX_CHANGE_COUNT:
        return
    replacements_by_text: defaultdict[Any, list[Replacement]] = defaultdict(list)
    for each in find_capitalised_replacements(edit):
        replacements_by_text[each.written.leaf.trail].append(each)
    groups = list(replacements_by_text.values())
    if not 0 < len(groups) <= MAX_TEXT_COUNT:
        return
    options = [Option("exact", "Only the recorded letter case passes.")]
    lowered = [group for group in groups if any(each.new_word != each.word_in_old_case for each in group)]
    if lowered:
        description = "The new words may also keep the capitals of the words that they replace."
        exemptions = [build_case_exemption(group[0].written) for group in lowered]
        checks = [build_case_check(edit, group) for group in lowered]
        options.append(Option("original-case", description, exemptions, checks=checks))
    default = options[-1].id
    exemptions = [build_case_exemption(group[0].written) for group in groups]
    options.append(Option("any-case", "Those texts may have any letter case, as after Replace All.", exemptions))
    first = next(each for each in groups[0] if not each.old_word.islower())
    locations = describe_locations([group[0].written.leaf for group in groups], edit.versions.end.traits)
    yield Decision(
        id=edit.build_id("replacement", "case"),
        kind="text",
        file=edit.versions.file,
        question=f"Does the request determine the letter case where a capitalised word is replaced{locations}? "
        f'The recording replaces "{first.old_word}" with "{first.new_word}".',
        options=options,
        default=default,
        aspects=(Aspect.LETTER_CASE,),
    )
