"""When two texts are the same: always across Unicode's normal forms, and in other ways where a check is `loose`."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from typing import Any, Literal, get_args

from pytest_rea.grading.colours import ALIASES, family_of, shade_of
from pytest_rea.grading.completion_dates import mask_completion_date
from pytest_rea.grading.urls import normalize_location

LooseMode = Literal[
    "case",
    "spacing",
    "punctuation",
    "full_stop",
    "location",
    "completion_date",
    "shade",
    "colour",
    "any_colour",
    "tag",
    "number_notation",
    "quotes",
]
LOOSE_WAYS: tuple[str, ...] = get_args(LooseMode)
# The HTML tags that browsers display as they do another.
EQUIVALENT_TAGS = {"strong": "b", "em": "i", "strike": "s"}
# What is typed, and what autocorrect makes of it.
AUTOCORRECTED = {
    "'": "\u2018\u2019\u201a\u201b\u2039\u203a",
    '"': "\u201c\u201d\u201e\u201f\u00ab\u00bb",
    "-": "\u2010\u2011\u2012\u2013\u2014\u2015\u2212",
    "...": "\u2026",
    " ": "\u00a0\u2007\u202f",
}
AS_TYPED = {ord(char): typed for typed, chars in AUTOCORRECTED.items() for char in chars}
FINAL_FULL_STOP = re.compile(r"(?<=[^.\s])\.\Z")
TYPED_DASH = re.compile(r"-{2,3}")
# Chinese and Japanese have no spaces between words, so word processors count each of their characters as one.
UNSPACED_CHARACTER = re.compile("([\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff])")
CURRENCY = "[$\u00a2-\u00a5\u20a0-\u20cf]"
# A number with its sign, brackets and currency or percent symbol, once spaces are removed.
DISPLAYED_NUMBER = re.compile(rf"([-(]?)({CURRENCY}?)([-(]?)(\d+(?:,\d{{3}})*)(\.\d+)?(\)?)({CURRENCY}|%)?(\)?)")
QUOTED_STRING = re.compile(r"""'[^']*'|"[^"]*\"""")
# A shell or a compiler may interpret these differently in single and in double quotes.
QUOTE_SENSITIVE_CHARACTERS = frozenset("$`\\!'\"")


def composed(text: str) -> str:
    """One spelling for an accented letter, whether it was typed whole or as a letter and an accent."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def normalize_number_notation(text: str) -> str:
    """Return a displayed number without spaces and thousands separators, and with its symbol last: `-1234.50€`."""
    match = DISPLAYED_NUMBER.fullmatch("".join(text.split()))
    if not match:
        return text
    outer_sign, prefix, inner_sign, integer, decimals, inner_bracket, suffix, outer_bracket = match.groups("")
    return f"{outer_sign}{inner_sign}{integer.replace(',', '')}{decimals}{inner_bracket}{outer_bracket}{prefix}{suffix}"


def normalize_quotes(text: str) -> str:
    """Return `text` with double quotes around each quoted string that has no `QUOTE_SENSITIVE_CHARACTERS`."""

    def requote_string(match: re.Match[str]) -> str:
        content = match[0][1:-1]
        return f'"{content}"' if QUOTE_SENSITIVE_CHARACTERS.isdisjoint(content) else match[0]

    return QUOTED_STRING.sub(requote_string, text)


def loosened(text: str, ways: Collection[str] = ()) -> str:
    """Equal for texts that differ only in these ways."""
    text = composed(text)
    if not ways:
        return text
    if "completion_date" in ways:
        text = mask_completion_date(text)
    if "location" in ways:
        text = normalize_location(text)
    if "punctuation" in ways:
        text = TYPED_DASH.sub("-", text.translate(AS_TYPED))
    if "quotes" in ways:
        text = normalize_quotes(text)
    if "spacing" in ways:
        text = " ".join(text.split())
    if "full_stop" in ways:
        text = FINAL_FULL_STOP.sub("", text)
    if "case" in ways:
        text = composed(text.casefold())
    if "number_notation" in ways:
        text = normalize_number_notation(text)
    if "tag" in ways:
        text = EQUIVALENT_TAGS.get(text, text)
    if "any_colour" in ways and family_of(text) not in (None, "black", "white"):
        text = "a colour"
    elif "colour" in ways:
        text = family_of(text) or ALIASES.get(text, text)
    elif "shade" in ways:
        text = shade_of(text) or text
    return text


def count_words(text: str) -> int:
    """Return how many of the whitespace-separated parts of `text` contain a letter or a digit."""
    parts = UNSPACED_CHARACTER.sub(r" \1 ", text).split()
    return sum(any(map(str.isalnum, part)) for part in parts)


def own_spelling(keys: Collection[str], key: str) -> str | None:
    """A key as this object, or this list of names, spells it."""
    if key in keys:
        return key
    if key.isascii():
        return None
    expected = composed(key)
    return next((own for own in keys if composed(own) == expected), None)


def with_composed_keys(fields: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """Where two keys would become one, all stay as they are, so that neither value goes unseen."""
    if "".join(fields).isascii():
        return fields
    respelled = {composed(key): fields[key] for key in fields}
    return respelled if len(respelled) == len(fields) else fields
