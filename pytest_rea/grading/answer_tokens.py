"""Splits an agent's answer into words and numbers, so that notation does not affect a comparison."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

# A number, a case-folded word, or digits with separators that are not one number, such as a date.
AnswerToken = Decimal | str

# Scripts that do not separate words. Each character is a token.
UNSPACED_CHARACTERS = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
SPACED_LETTER = rf"[^\W\d_{UNSPACED_CHARACTERS}]"
SPACED_WORD_CHARACTER = rf"[^\W_{UNSPACED_CHARACTERS}]"
# A minus sign may precede a currency sign. Digits that one letter follows, as in 42b, are a word.
ANSWER_TOKEN_PATTERN = re.compile(
    rf"(?P<sign>(?<!{SPACED_WORD_CHARACTER})(?<!-)[-−][$€£¥₹]?)?"
    r"(?P<digits>(?>\d{1,3}(?: \d{3})+(?![\d:/-])(?:[.,]\d+)?|(?:(?<![\w.])\.)?\d+(?:[.,'’:/-]\d+)*))"
    rf"(?!{SPACED_LETTER}(?!{SPACED_LETTER}))"
    rf"|[{UNSPACED_CHARACTERS}]"
    rf"|{SPACED_WORD_CHARACTER}+(?:[-._@]{SPACED_WORD_CHARACTER}+)*[+#]*"
)
# Each notation of a number, with its thousands separators. What remains of `.` and `,` is the decimal separator.
NUMBER_NOTATIONS = (
    (re.compile(r"\d*\.?\d+"), ""),
    (re.compile(r"(?!0)\d{1,3}(?:(?:,\d{3})*|(?:,\d\d)+),\d{3}(?:\.\d+)?"), ","),
    (re.compile(r"\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?"), " '’"),
    (re.compile(r"\d{1,3}(?:\.\d{3})+(?:,\d+)?"), "."),
    (re.compile(r"\d+,\d+"), ""),
)
LIST_MARKER_PATTERN = re.compile(r"^[ \t]*(\d{1,2})[.)](?=[ \t]+\S)", re.MULTILINE)


def parse_answer_digits(digits: str, is_negative: bool) -> AnswerToken:
    """Return `digits` as a number, or as text without leading zeros if it is in no notation of a number."""
    for pattern, separators in NUMBER_NOTATIONS:
        if pattern.fullmatch(digits):
            plain_digits = "".join(character for character in digits if character not in separators)
            return Decimal("-" * is_negative + plain_digits.replace(",", "."))
    return re.sub(r"(?<!\d)0+(?=\d)", "", digits)


def tokenize_answer(text: str) -> list[AnswerToken]:
    """Return the tokens of `text`. Letter case, punctuation and currency signs are dropped."""
    tokens: list[AnswerToken] = []
    for match in ANSWER_TOKEN_PATTERN.finditer(unicodedata.normalize("NFKC", text).casefold()):
        tokens.append(parse_answer_digits(match["digits"], bool(match["sign"])) if match["digits"] else match[0])
    return tokens


def remove_position_numbers(text: str, position_words: Sequence[str]) -> str:
    """Return `text` without the integer after each of `position_words`, and without the markers of a numbered list."""
    markers = list(map(int, LIST_MARKER_PATTERN.findall(text)))
    if len(markers) > 1 and markers == list(range(1, len(markers) + 1)):
        text = LIST_MARKER_PATTERN.sub("", text)
    for word in position_words:
        text = re.sub(rf"\b({re.escape(word)}) \d+\b(?![.,:/-]\d)", r"\1", text, flags=re.IGNORECASE)
    return text


def find_token_spans(tokens: list[AnswerToken], phrase: str) -> list[range]:
    """Return the indexes in `tokens` of each occurrence of `phrase`."""
    expected = tokenize_answer(phrase)
    starts = range(len(tokens) - len(expected) + 1) if expected else ()
    return [
        range(start, start + len(expected)) for start in starts if tokens[start : start + len(expected)] == expected
    ]


def contains_phrase(text: str, phrase: str) -> bool:
    """Return whether the tokens of `phrase` occur consecutively in `text`."""
    return bool(find_token_spans(tokenize_answer(text), phrase))
