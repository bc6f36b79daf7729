"""What the options of a task's decisions permit. The audit is given the choices, and makes none itself."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.locations import Location
from pytest_rea.decisions.questions import Choice, Option
from pytest_rea.grading.similarity import distance_between
from pytest_rea.grading.texts import LOOSE_WAYS, loosened
from pytest_rea.grading.verdicts import Check

BLANK_LINE_OPTIONS = ("extra_blank_lines", "ignore_blank_lines")


class Decisions(NamedTuple):
    """The chosen option of each decision of a task, and the checks that a draft with those options has."""

    choices: Sequence[Choice] = ()
    checks: Sequence[Check] = ()
    # Whether the task has no entry in `decisions.json`, or mostly other checks than `checks`.
    is_handwritten: bool = False


class OptionScope:
    """The values that the exemptions and tolerances of one option apply to."""

    def __init__(self, option: Option) -> None:
        self.option = option
        self.values = self.build_coverage("value", "id")
        self.orders = self.build_coverage("order", "place")
        ways = {exemption.kind for exemption in option.exemptions}.intersection(LOOSE_WAYS)
        self.loose_texts = {way: self.build_coverage(way) for way in ways}
        self.tolerances = [(Coverage([pattern]), distance) for pattern, distance in option.near.items()]
        self.frees_blank_lines = any(map(option.comparison_options.get, BLANK_LINE_OPTIONS))

    def build_coverage(self, *kinds: str) -> Coverage:
        return Coverage(exemption.pattern for exemption in self.option.exemptions if exemption.kind in kinds)

    def exempts_value(self, location: Location) -> bool:
        return self.values.covers(location)

    def exempts_order(self, member: Location) -> bool:
        return self.orders.names(member) or self.values.covers(member)

    def tolerates(self, leaf: Location, other: Any) -> bool:
        """Return whether `other` is within a tolerance of the value of `leaf`, or differs only in a loose way."""
        for coverage, distance in self.tolerances:
            if coverage.covers(leaf) and distance_between(leaf.value, other) <= distance:
                return True
        ways = [way for way, coverage in self.loose_texts.items() if coverage.covers(leaf)]
        if ways and isinstance(leaf.value, str) and isinstance(other, str):
            return loosened(leaf.value, ways) == loosened(other, ways)
        return False


class DecisionScope:
    """One decision, with the scope of each of its options."""

    def __init__(self, choice: Choice) -> None:
        self.choice = choice
        self.chosen = OptionScope(choice.option)
        self.alternatives = [OptionScope(option) for option in choice.decision.options if option.id != choice.option.id]


class Permissions:
    """The decisions about one file. Those with an answer come before those with only a suggestion."""

    def __init__(self, choices: Iterable[Choice]) -> None:
        self.scopes = [DecisionScope(choice) for choice in sorted(choices, key=lambda choice: choice.is_suggested)]

    @cached_property
    def restricts_blank_lines(self) -> bool:
        if any(scope.chosen.frees_blank_lines for scope in self.scopes):
            return False
        scopes = [scope for scope in self.scopes if scope.choice.decision.kind == "extras"]
        return any(option.frees_blank_lines for scope in scopes for option in scope.alternatives)

    def has_decision_on_value(self, location: Location) -> bool:
        """Any change can be declared an accident, so that kind of decision does not count."""
        scopes = [scope for scope in self.scopes if scope.choice.decision.kind != "accident"]
        return any(option.exempts_value(location) for scope in scopes for option in (scope.chosen, *scope.alternatives))

    def has_decision_on_order(self, member: Location) -> bool:
        options = (option for scope in self.scopes for option in (scope.chosen, *scope.alternatives))
        return any(option.orders.names(member) for option in options)

    def restricts_patterns(self, patterns: Sequence[str]) -> bool:
        """Return whether a decision could exempt one of `patterns`, and its chosen option does not."""

        def is_exempt(scope: OptionScope) -> bool:
            return any(exemption.pattern in patterns for exemption in scope.option.exemptions)

        return any(not is_exempt(scope.chosen) and any(map(is_exempt, scope.alternatives)) for scope in self.scopes)

    def restricts_value(self, location: Location) -> bool:
        """Return whether a decision could exempt `location`, and no chosen option does."""
        is_exempt = any(scope.chosen.exempts_value(location) for scope in self.scopes)
        return not is_exempt and self.has_decision_on_value(location)
