"""Chooses an option for each decision: the stored answer, or else the suggestion."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count
from posixpath import basename, splitext
from typing import Any

from pytest_rea.decisions.questions import Answer, Choice, Decision, Option
from pytest_rea.decisions.suggestions import Suggester
from pytest_rea.errors import ReaError
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.check_proof import proven


class Prover:
    """Proves checks on a recording. Each check is evaluated once, however many drafts are tried."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.results: dict[str, dict[str, Any] | None] = {}

    def prove_check(self, check: dict[str, Any]) -> dict[str, Any] | None:
        key = json.dumps(check, sort_keys=True)
        if key not in self.results:
            self.results[key] = proven(self.case, check)
        result = self.results[key]
        return dict(result) if result else None

    def is_valid(self, option: Option) -> bool:
        """Return whether the end passes each check of `option`. It always passes a `matches_end`."""
        if option.is_supported and not option.is_supported():
            return False
        return all(self.prove_check(check) for check in option.checks if check["kind"] != "matches_end")

    def has_alternative(self, choice: Choice) -> bool:
        """Return whether the end passes another option than that of `choice`. Otherwise there is nothing to ask."""
        return any(option.id != choice.option.id and self.is_valid(option) for option in choice.decision.options)


class Chooser:
    """Collects the choices of one draft."""

    def __init__(self, prover: Prover, prompt: str, answers: Mapping[str, Answer], suggests: bool = True) -> None:
        """Without `suggests`, a decision that `answers` lacks gets its narrowest option."""
        capture = prover.case.capture
        names = [basename(path) for path, role in capture.roles.items() if role == "document" and splitext(path)[1]]
        self.suggester = Suggester(prompt, [*names, capture.application.title if capture.application else ""])
        self.id_prefix = f"turn-{capture.turn}/" if capture.turn else ""
        self.prover = prover
        self.answers = answers
        self.suggests = suggests
        self.choices: dict[str, Choice] = {}

    def assign_unique_id(self, decision: Decision) -> Decision:
        decision = replace(decision, id=self.id_prefix + decision.id)
        if decision.id not in self.choices:
            return decision
        numbered_ids = (f"{decision.id}-{number}" for number in count(2))
        return replace(decision, id=next(each for each in numbered_ids if each not in self.choices))

    def resolve_answer(self, decision: Decision, answer: Answer) -> Choice:
        """Return the choice for `answer`, or the narrowest valid option if the recording does not support it."""
        with suppress(ReaError):
            option = decision.get_option(answer.option)
            if self.prover.is_valid(option):
                return Choice(decision, option, answer.source)
        fallback = next(filter(self.prover.is_valid, decision.options), Option("exact", "As in the recording."))
        return Choice(decision, fallback, "default")

    def choose_option(self, decision: Decision) -> Choice:
        """Return the choice for `decision`, and add it to the draft's. Call this once for each decision."""
        return self.choose_with_suggestion(decision, None)

    def choose_with_suggestion(self, decision: Decision, suggestion: Answer | None) -> Choice:
        """Like `choose_option`, but `suggestion` replaces the one that follows from the decision's own cues."""
        decision = self.assign_unique_id(decision)
        if decision.id in self.answers:
            answer = self.answers[decision.id]
        elif suggestion:
            answer = suggestion
        elif self.suggests:
            answer = self.suggester.suggest_answer(decision)
        else:
            answer = Answer(decision.options[0].id, "default")
        self.choices[decision.id] = self.resolve_answer(decision, answer)
        return self.choices[decision.id]

    def list_unanswered_ids(self) -> list[str]:
        """Return the ids of the decisions that have only a suggestion, and more than one valid option."""
        return [key for key, each in self.choices.items() if each.is_suggested and self.prover.has_alternative(each)]

    def choose_options(self, decisions: Iterable[Decision]) -> list[Choice]:
        return [self.choose_option(decision) for decision in decisions]
