"""The `response` check: the status and the answer with which the agent ended its turn."""

import re
from collections.abc import Mapping
from decimal import Decimal

from pytest_rea.grading.answer_tokens import AnswerToken, find_token_spans, remove_position_numbers, tokenize_answer
from pytest_rea.grading.documents import open_as
from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.verdicts import Check, Failure, State

# The limits on what an answer has beside the expected values.
MAX_EXTRA_TOKENS = 100
MAX_EXTRA_NUMBERS = 2
# Another number within this factor of an expected one counts as a second candidate.
CANDIDATE_FACTOR = 10
# An expected value among this many list items of its own length counts as one of several candidates.
MIN_CANDIDATE_LIST_LENGTH = 3
LIST_SEPARATOR_PATTERN = re.compile(r"[,;](?!\d)|[/|\n、，]")


def list_expected_values(check: Check) -> list[str]:
    """Return the values that the answer must state. There are none if `check` accepts any answer."""
    answer = check.get("answer", [])
    return [answer] if isinstance(answer, str) else list(answer)


def list_spellings(check: Check, value: str) -> list[str]:
    return [value, *check.get("aliases", {}).get(value, ())]


def describe_expected_response(check: Check) -> str:
    status = f"the status {check['status']}"
    values = " and ".join(map(preview, list_expected_values(check)))
    if not values:
        return status
    if check.get("match") == "exact":
        return f"{status}, and the answer {values}"
    suffix = "" if check.get("match") == "contains" else " and no other candidate"
    return f"{status}, and an answer with {values}{suffix}"


def get_numeric_shape(token: AnswerToken) -> str | None:
    """Return the separators of a token such as a date or a time, or None for a number or a word."""
    return re.sub(r"\d+", "0", token) if isinstance(token, str) and re.fullmatch(r"\d[\d\W]*", token) else None


def is_similar_number(token: AnswerToken, expected: AnswerToken) -> bool:
    if isinstance(token, Decimal) and isinstance(expected, Decimal):
        smaller, larger = sorted((token.copy_abs(), expected.copy_abs()))
        return larger <= max(smaller, Decimal(1)) * CANDIDATE_FACTOR
    return get_numeric_shape(token) is not None and get_numeric_shape(token) == get_numeric_shape(expected)


def find_competing_number(expected: list[AnswerToken], extra: list[AnswerToken]) -> AnswerToken | None:
    """Return a number among the `extra` tokens of an answer that may be offered in place of an `expected` one."""
    expected_numbers = [token for token in expected if isinstance(token, Decimal) or get_numeric_shape(token)]
    numbers = [token for token in extra if isinstance(token, Decimal) or get_numeric_shape(token)]
    is_list_of_numbers = len(numbers) == len(extra) or len(set(numbers)) > MAX_EXTRA_NUMBERS
    for number in numbers if expected_numbers else ():
        if number in expected_numbers:
            continue
        if is_list_of_numbers or any(is_similar_number(number, other) for other in expected_numbers):
            return number
    return None


def is_candidate_list(answer: str, values: list[str]) -> bool:
    """Return whether `answer` is a list with further items that have the length of one of the expected `values`."""
    expected = list(map(tokenize_answer, values))
    lengths = set(map(len, expected))
    items = [item for item in map(tokenize_answer, LIST_SEPARATOR_PATTERN.split(answer)) if len(item) in lengths]
    extra_items = {tuple(item) for item in items if item not in expected}
    return any(item in expected for item in items) and len(extra_items) >= MIN_CANDIDATE_LIST_LENGTH - 1


def require_sole_candidate(check: Check, answer: str, matched_indexes: set[int], found: str) -> None:
    """Raise `Failure` if `answer` offers another value than those at the token indexes `matched_indexes`.

    The failure's message starts with `found`.
    """
    tokens = tokenize_answer(answer)
    values = list_expected_values(check)
    if len(tokens) - len(matched_indexes) > MAX_EXTRA_TOKENS:
        raise Failure(f"{found}, which has more than {MAX_EXTRA_TOKENS} other words")
    for phrase in check.get("reject", ()):
        if any(not matched_indexes.issuperset(span) for span in find_token_spans(tokens, phrase)):
            raise Failure(f"{found}, which has {preview(phrase)}")
    ignored_indexes = set(matched_indexes)
    for phrase in check.get("context", ()):
        ignored_indexes.update(*find_token_spans(tokens, phrase))
    extra = [token for index, token in enumerate(tokens) if index not in ignored_indexes]
    expected = [token for value in values for token in tokenize_answer(value)]
    if (number := find_competing_number(expected, extra)) is not None:
        raise Failure(f"{found}, which also has the number {number}")
    if is_candidate_list(answer, values):
        raise Failure(f"{found}, which lists several candidates")


def judge_answer(check: Check, answer: str) -> None:
    """Raise `Failure` unless `answer` states each expected value in the way that the check's `match` requires."""
    found = f"the answer {preview(answer)}"
    if "position_words" in check:
        answer = remove_position_numbers(answer, check["position_words"])
    tokens = tokenize_answer(answer)
    matched_indexes: set[int] = set()
    for value in list_expected_values(check):
        spans = [span for spelling in list_spellings(check, value) for span in find_token_spans(tokens, spelling)]
        if not spans:
            raise Failure(found)
        matched_indexes.update(*spans)
    if check.get("match") == "exact" and len(matched_indexes) < len(tokens):
        raise Failure(f"{found}, which has other words")
    if check.get("match", "sole") == "sole":
        require_sole_candidate(check, answer, matched_indexes, found)


def check_response(check: Check, state: State) -> str:
    document = open_as(state, check["file"], "json")
    if document is None:
        raise Failure("no response: the agent sent neither done nor fail")
    fields = document.view if isinstance(document.view, Mapping) else {}
    if fields.get("status") != check["status"]:
        raise Failure(f"the status {preview(fields.get('status'))}")
    if "answer" not in check:
        return "that"
    answer = fields.get("answer")
    if not isinstance(answer, str):
        raise Failure(f"the answer {preview(answer)}, which is not text")
    judge_answer(check, answer)
    return f"the answer {preview(answer)}"
