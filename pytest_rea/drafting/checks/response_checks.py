"""The check on the response of a question or an infeasible request."""

from decimal import Decimal
from typing import Any

from pytest_rea.captures.responses import Response
from pytest_rea.decisions import suggestions
from pytest_rea.decisions.discovery.responses import (
    build_answer_decision,
    build_response_check,
    list_answer_values,
    name_answer_values,
)
from pytest_rea.drafting.checks.answer_candidates import list_candidates
from pytest_rea.drafting.choices import Chooser
from pytest_rea.errors import Refused
from pytest_rea.grading.answer_tokens import contains_phrase, remove_position_numbers, tokenize_answer
from pytest_rea.grading.checks.response import list_expected_values
from pytest_rea.grading.evidence_paths import RESPONSE_FILE
from pytest_rea.tasks.schema import MAX_PHRASES

POSITION_WORDS = ("row", "column", "line", "page", "slide", "sheet", "step")


def list_position_words(prompt: str, answer: str) -> list[str]:
    """Return the `POSITION_WORDS` that `prompt` does not use, or none if the recorded `answer` has a position."""
    if remove_position_numbers(answer, POSITION_WORDS) != answer or contains_phrase(prompt, "where"):
        return []
    return [word for word in POSITION_WORDS if not any(contains_phrase(prompt, form) for form in (word, f"{word}s"))]


def add_candidate_rules(check: dict[str, Any], answer: str, chooser: Chooser) -> dict[str, Any]:
    """Return `check` with the other spellings of its values, and the phrases that offer another candidate.

    Args:
        check: The chosen option's check.
        answer: The recorded answer, which must still pass.
        chooser: Provides the case and the prompt.
    """
    prompt = chooser.suggester.literals.text
    values = list_expected_values(check)
    fields: dict[str, Any] = {}
    if aliases := {value: words for value in values if (words := suggestions.list_number_words(value))}:
        fields["aliases"] = aliases
    if "match" in check:
        return check | fields
    # If the prompt names the answer, it may name the other candidates too. Otherwise its words are only context.
    is_multiple_choice = any(contains_phrase(prompt, value) for value in values)
    candidates = [*list_candidates(chooser.prover.case, values), *suggestions.list_contrary_words(values)]
    if not is_multiple_choice:
        candidates = [candidate for candidate in candidates if not contains_phrase(prompt, candidate)]
    rejected = [phrase for value in values for phrase in suggestions.list_hedged_phrases(value)]
    rejected += [candidate for candidate in candidates if not suggestions.is_filler(candidate)]
    if rejected := [phrase for phrase in rejected if not contains_phrase(answer, phrase)]:
        fields["reject"] = rejected[:MAX_PHRASES]
    context = list_answer_values(answer if is_multiple_choice else f"{prompt}\n{answer}")
    ignored = [text for text in context if any(map(str.isdigit, text))]
    ignored = [text for text in ignored if not any(contains_phrase(value, text) for value in values)]
    has_number = any(
        isinstance(token, Decimal) or token[0].isdigit() for value in values for token in tokenize_answer(value)
    )
    if ignored and has_number:
        fields["context"] = ignored
    if has_number and (position_words := list_position_words(prompt, answer)):
        fields["position_words"] = position_words
    return check | fields


def draft_response_check(response: Response, chooser: Chooser) -> dict[str, Any]:
    """Return the check that requires `response`. The explanation of an infeasible request is free."""
    if response.status == "infeasible":
        return build_response_check(response.status)
    answer = response.answer.strip()
    if not tokenize_answer(answer):
        capture = chooser.prover.case.capture
        file = capture.directory / capture.end_checkpoint / RESPONSE_FILE
        raise Refused(f"{file}: the answer {answer[:40]!r} has no word or number to check; record it in words")
    suggestion = chooser.suggester.suggest_answer_match(answer, name_answer_values(answer))
    option = chooser.choose_with_suggestion(build_answer_decision(answer), suggestion).option
    return add_candidate_rules(option.checks[0], answer, chooser)
