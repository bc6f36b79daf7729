"""The edit within one text, and the same edit in a text that differs around it."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

from pytest_rea.grading.messages.previews import preview
from pytest_rea.variants.errors import RowRejected
from pytest_rea.variants.substitution.tokens import WORD_CHARACTER, Substitution, compile_tokens


class TokenEdit(NamedTuple):
    start: int
    end: int
    removed: str
    inserted: str


def split_tokens(text: str, values: Iterable[str]) -> list[str]:
    """Split `text` into `values`, numbers, words and single other characters."""
    pattern = rf"{compile_tokens(values).pattern}|[0-9]+(?:\.[0-9]+)+|{WORD_CHARACTER}+|."
    return re.findall(pattern, text, re.DOTALL)


def list_token_edits(before: str, after: str, values: Iterable[str]) -> list[TokenEdit]:
    old, new = split_tokens(before, values), split_tokens(after, values)
    return [
        TokenEdit(start, end, "".join(old[start:end]), "".join(new[new_start:new_end]))
        for operation, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if operation != "equal"
    ]


def transfer_text_edit(before: str, after: str, text: str, substitution: Substitution) -> str:
    """Return `text` with the edit that turned `before` into `after`, with the row's values in what it inserts."""
    substitute = substitution.substitute_text
    if substitute(before) == text:
        return substitute(after)
    values = substitution.replacements
    edits = list_token_edits(before, after, values)
    old_tokens, tokens = split_tokens(before, values), split_tokens(text, [*values, *values.values()])
    if not any(token.strip() for token in set(old_tokens) & set(split_tokens(after, values))):
        return substitute(after)
    if len(replacements := {(edit.removed, edit.inserted) for edit in edits}) == 1:
        removed, inserted = replacements.pop()
        is_every_occurrence = removed in values and Substitution({removed: inserted}).substitute_text(before) == after
        if is_every_occurrence and values[removed] in tokens:
            return Substitution({values[removed]: substitute(inserted)}).substitute_text(text)
    has_same_fields = len(tokens) == len(old_tokens) and all(
        old == new or (old[0].isalnum() and new[0].isalnum()) for old, new in zip(old_tokens, tokens, strict=True)
    )
    growth = len(tokens) - len(old_tokens)
    for edit in reversed(edits):
        if has_same_fields or edit.end == 0:
            tokens[edit.start : edit.end] = [substitute(edit.inserted)]
        elif edit.end == len(old_tokens) and edit.end - edit.start <= 1:
            tokens[edit.start + growth :] = [substitute(edit.inserted)]
        else:
            raise RowRejected(f"the recorded edit of {preview(before, 60)} does not apply to {preview(text, 60)}")
    return "".join(tokens)
