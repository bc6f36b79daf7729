"""The checks of a text whose wording is free."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from pytest_rea.changes.location_names import name_location
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.new_items import list_values
from pytest_rea.decisions.discovery.text_locations import FreeText, is_message_body
from pytest_rea.decisions.literals import split_words
from pytest_rea.decisions.positions import get_marker, is_line
from pytest_rea.decisions.text_variants import (
    WrittenText,
)
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.texts import count_words

# A field, such as the page number, as a reading has it in a text.
FIELD = re.compile(r"\{[a-z_]+\}")
MAX_REPLACED_TEXTS = 10


class Requirement(NamedTuple):
    """What a free text must have, apart from what it keeps of its earlier value."""

    min_word_count: int
    max_word_count: int | None = None
    # The text must contain one phrase of each of these lists.
    phrase_lists: Sequence[Sequence[str]] = ()
    excluded_phrases: Sequence[str] = ()


def is_unordered_insertion(written: WrittenText) -> bool:
    """Return whether the edit added a line or a remark to a text, as opposed to a sentence to a paragraph."""
    insertion = written.insertion
    if insertion is None or is_line(written.leaf) or written.leaf.is_text_node:
        return False
    return written.leaf.key not in ("text", "value") or "\n" in insertion.inserted


def build_kept_conditions(written: WrittenText) -> str:
    """Return the conditions for what the text must keep: a list marker, or the earlier text around an insertion."""
    if insertion := written.insertion:
        operators = ("*=", "*=") if is_unordered_insertion(written) else ("^=", "$=")
        parts = zip(operators, (insertion.prefix.rstrip(), insertion.suffix.lstrip()), strict=True)
        return "".join(f"[.{operator}{part}]" for operator, part in parts if part)
    marker = get_marker(written.text) if is_line(written.leaf) else ""
    if not marker.strip() or "[" in marker:
        return ""
    return f"[.^={marker} ]" if written.text.startswith(f"{marker} ") else f"[.^={marker}]"


def build_phrase_condition(operator: str, phrase: str) -> str:
    """Return a condition on the text itself. A value that starts with a brace would name a lookup."""
    return f"[.{operator}{phrase.removeprefix('{')}]"


def list_replaced_texts(edit: Edit, written: WrittenText) -> list[str]:
    """Return the earlier value of `written`, and the texts at like locations that the edit removed."""
    removed = (change.location for change in edit.changes if change.kind == "removed")
    leaves = (leaf for location in removed for leaf in location.leaves() if leaf.segments == written.leaf.segments)
    removed_values = [leaf.value for leaf in islice(leaves, MAX_REPLACED_TEXTS)]
    # The recorded text itself must pass, and a value that starts with a brace would name a lookup.
    values = [written.change.values[0], *(each for each in removed_values if is_other_text(each, written.text))]
    texts = [value for value in values if isinstance(value, str) and value.strip() and "][" not in value]
    return list(dict.fromkeys(texts))


def is_other_text(value: Any, text: str) -> bool:
    return isinstance(value, str) and not value.startswith("{") and split_words(value) != split_words(text)


def build_text_checks(edit: Edit, text: FreeText, requirement: Requirement) -> list[dict[str, Any]]:
    """Return checks that `text` meets `requirement`, and is neither its earlier value nor a copy of another."""
    leaf = text.written.leaf
    kept_count = count_words(text.written.text) - count_words(text.written.new_text)
    conditions = f"[words(.)>={kept_count + requirement.min_word_count}]"
    if requirement.max_word_count:
        conditions += f"[words(.)<={kept_count + requirement.max_word_count}]"
    for phrases in requirement.phrase_lists:
        conditions += build_phrase_condition("*~=", phrases[0]) if len(phrases) == 1 else ""
    conditions += "".join(build_phrase_condition("!*~=", phrase) for phrase in requirement.excluded_phrases)
    if edit.versions.end.traits.has_formatted_text:
        conditions += "".join(build_phrase_condition("*=", field) for field in FIELD.findall(text.written.text))
    conditions += build_kept_conditions(text.written)
    conditions += "".join(f"[.!~={old_text}]" for old_text in list_replaced_texts(edit, text.written))
    name = name_location(leaf, edit.versions.end.traits)
    label = f"{name.subject} {name.property_name}"
    reading = {"reading": "lines"} if is_line(leaf) and edit.versions.reading is None else {}
    like_texts = spell_pointer(leaf.segments)
    unique = {"let": {"text": text.pattern}, "scope": [like_texts], "matching": "[.~={text}]"}
    copy_count = sum(each == leaf.value for each in list_values(edit.versions.end, like_texts))
    checks = [
        edit.build_check(f"{label} wording", "every", scope=[text.pattern], meets=conditions, **reading),
        edit.build_check(f"{label} original", "count", at_most=copy_count, **unique, **reading),
    ]
    for phrases in requirement.phrase_lists:
        lacks_all = "".join(build_phrase_condition("!*~=", phrase) for phrase in phrases)
        check_name = f"{label} has {phrases[0]}"
        if is_message_body(leaf):
            scope = [text.pattern.removesuffix("text") + "html"]
            checks.append(
                edit.build_check(f"html has {phrases[0]}", "count", scope=scope, matching=lacks_all, equals=0)
            )
        if len(phrases) > 1:
            checks.append(edit.build_check(check_name, "none", scope=[text.pattern], meets=lacks_all, **reading))
    return checks
