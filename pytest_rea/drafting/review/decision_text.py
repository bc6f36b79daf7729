"""Decisions as text for people, and as JSON for programs."""

from collections.abc import Iterator, Sequence
from typing import Any

from pytest_rea.decisions.questions import Choice, Decision
from pytest_rea.grading.messages.previews import made_visible

INSTRUCTIONS = (
    "Choose the narrowest option that passes every attempt which the prompt permits. A * marks the option in effect.\n"
    "Where two answers cover the same value, the wider applies, but an answer about a requested colour always holds."
)
SOURCE_DESCRIPTIONS = {
    "author": "answered by the author",
    "agent": "answered by an agent",
    "attempt": "selected by a labelled attempt",
    "prompt": "suggested by the prompt",
    "default": "the default",
}


def describe_options(decision: Decision) -> list[str]:
    """Return the description of each option of `decision`. The first that takes a parameter also gives its syntax."""
    descriptions = []
    explained_names = set()
    for option in decision.options:
        description = option.description
        if option.parameter and option.name not in explained_names:
            explained_names.add(option.name)
            part_names = ", ".join(part.name for part in option.parameter.parts)
            description += f" General form: {option.name}:{option.parameter.syntax}"
            description += f", with any of {part_names}." if part_names else "."
        descriptions.append(description)
    return descriptions


def format_answer(choice: Choice) -> str:
    return made_visible(f"{choice.decision.id} = {choice.option.id} ({SOURCE_DESCRIPTIONS[choice.source]})")


def list_choice_lines(choice: Choice, is_numbered: bool = False) -> Iterator[str]:
    """Yield the id, the question and the options of `choice`. A star marks the option in effect."""
    decision = choice.decision
    yield format_answer(choice)
    yield f"  {made_visible(decision.question)}"
    descriptions = describe_options(decision)
    for number, option in enumerate(decision.options, 1):
        marker = "*" if option.id == choice.option.id else " "
        label = f"{number}. {option.id}" if is_numbered else option.id
        yield made_visible(f"  {marker} {label}  {descriptions[number - 1]}")


def format_counts(choices: Sequence[Choice]) -> str:
    unanswered_count = sum(choice.is_suggested for choice in choices)
    return f"{len(choices)} {'decision' if len(choices) == 1 else 'decisions'}, {unanswered_count} unanswered"


def convert_to_json(choice: Choice) -> dict[str, Any]:
    decision = choice.decision
    options = zip(decision.options, describe_options(decision), strict=True)
    return {
        "id": decision.id,
        "kind": decision.kind,
        "file": decision.file,
        "question": decision.question,
        "options": [{"id": option.id, "description": description} for option, description in options],
        "answer": choice.option.id,
        "source": choice.source,
    }
