"""Simultaneous replacement of whole tokens, in text and in plain data."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import accumulate
from typing import Any, NamedTuple

from pytest_rea.grading.values import as_decimal, is_element, is_number

# A letter or a digit, except in the scripts that put no spaces between words.
WORD_CHARACTER = r"[^\W_\u0e00-\u0eff\u2e80-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
# A number as a spreadsheet keeps it. `007` and `1e5` are text, since typing them would change their spelling.
NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,15})?%?")
PLACEHOLDER = re.compile(r"\{\{([^{}\n]{1,64})\}\}")
RELATIVE_OFFSET = re.compile(r"(\[-?[0-9]+\])")
# The keys of a cell whose text has references such as C[-2].
FORMULA_KEYS = ("relative", "inputs")
EXCERPT_MARGIN = 25

type Escape = Callable[[str], str]


class Match(NamedTuple):
    """One replaced occurrence of `value`, with the text around it."""

    value: str
    excerpt: str


def format_placeholder(name: str) -> str:
    return "{{" + name + "}}"


def parse_number(text: str) -> Decimal | None:
    """Return the number that `text` spells, with `15%` as 0.15, or None if it is text."""
    if not NUMBER.fullmatch(text):
        return None
    return Decimal(text[:-1]) / 100 if text.endswith("%") else Decimal(text)


def build_token_pattern(value: str) -> str:
    """Return a regular expression for `value` where it is not a part of a word, a number, a date or a time."""
    pattern = re.escape(value)
    if re.match(WORD_CHARACTER, value):
        pattern = f"(?<!{WORD_CHARACTER}){pattern}"
    if re.match(WORD_CHARACTER, value[-1]):
        pattern = f"{pattern}(?!{WORD_CHARACTER})"
    if NUMBER.fullmatch(value):
        pattern = rf"(?<![0-9][-.:/]){pattern}(?![-.:/][0-9])"
    return pattern


def compile_tokens(values: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern that matches each of `values` as a whole token. The longest wins."""
    patterns = map(build_token_pattern, sorted(set(values), key=lambda value: (-len(value), value)))
    return re.compile("|".join(patterns) or "(?!)")


def contains_token(text: str, value: str) -> bool:
    return value in text and re.search(build_token_pattern(value), text) is not None


class Substitution:
    """Replaces each key of `replacements` with its value. A replaced text is not searched again.

    Attributes:
        matches: Every occurrence so far, if `records_matches` is true.
    """

    def __init__(self, replacements: Mapping[str, str], records_matches: bool = False) -> None:
        self.replacements = replacements
        self.pattern = compile_tokens(replacements)
        self.values_by_number = {number: value for value in replacements if (number := parse_number(value)) is not None}
        self.records_matches = records_matches
        self.matches: list[Match] = []

    def get_replacement(self, value: str, excerpt: str) -> str:
        if self.records_matches:
            self.matches.append(Match(value, excerpt))
        return self.replacements[value]

    def replace_match(self, match: re.Match[str]) -> str:
        excerpt = match.string[max(match.start() - EXCERPT_MARGIN, 0) : match.end() + EXCERPT_MARGIN]
        return self.get_replacement(match[0], excerpt)

    def substitute_text(self, text: str, escape: Escape = str) -> str:
        """Return `text` with the replacements, each of which passes through `escape`."""
        return self.pattern.sub(lambda match: escape(self.replace_match(match)), text)

    def substitute_pieces(self, pieces: Sequence[str]) -> list[str]:
        """Substitute in the text that `pieces` form. A replacement goes into the piece where its value starts."""
        text = "".join(pieces)
        ends = list(accumulate(map(len, pieces)))
        starts = [0, *ends]
        results = list(pieces)
        for match in reversed(list(self.pattern.finditer(text))):
            replacement = self.replace_match(match)
            if replacement == match[0]:
                continue
            for index in range(bisect_right(ends, match.start()), bisect_right(ends, match.end() - 1) + 1):
                start, end = max(match.start() - starts[index], 0), min(match.end(), ends[index]) - starts[index]
                results[index] = results[index][:start] + replacement + results[index][end:]
                replacement = ""
        return results

    def find_number_replacement(self, number: Decimal | None, excerpt: str) -> str | None:
        """Return the replacement of the value that equals `number` in any spelling, or None if there is none."""
        value = None if number is None else self.values_by_number.get(number)
        return None if value is None else self.get_replacement(value, excerpt)

    def substitute_number(self, number: float) -> Any:
        replacement = self.find_number_replacement(as_decimal(number), str(number))
        if replacement is None:
            return number
        new_number = parse_number(replacement)
        if new_number is None:
            return replacement
        return int(new_number) if new_number == int(new_number) else float(new_number)

    def substitute_formula(self, formula: str) -> str:
        parts = RELATIVE_OFFSET.split(formula)
        return "".join(part if index % 2 else self.substitute_text(part) for index, part in enumerate(parts))

    def substitute_data(self, value: Any, with_keys: bool = False, skipped_keys: Sequence[str] = ()) -> Any:
        """Return the plain data `value` with the replacements in its texts and numbers. Tags are left alone."""
        if isinstance(value, str):
            return self.substitute_text(value)
        if is_number(value):
            return self.substitute_number(value)
        if isinstance(value, list):
            return [self.substitute_data(member, with_keys, skipped_keys) for member in value]
        if not isinstance(value, dict):
            return value
        if is_element(value):
            return value | {key: self.substitute_data(value[key]) for key in ("attributes", "children")}
        result = {}
        for key, member in value.items():
            if key in FORMULA_KEYS and isinstance(member, str):
                result[key] = self.substitute_formula(member)
            elif key in skipped_keys:
                result[key] = member
            else:
                new_key = self.substitute_text(key) if with_keys else key
                result[new_key] = self.substitute_data(member, with_keys, skipped_keys)
        return result
