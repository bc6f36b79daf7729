"""Matches a mutation with the options whose exemptions or tolerances cover it."""

from itertools import islice

from pytest_rea.audit.justifications import Justifications
from pytest_rea.audit.mutations.values import Mutation
from pytest_rea.audit.permissions import DecisionScope, OptionScope
from pytest_rea.decisions.questions import Choice
from pytest_rea.grading.checks.member_checks import is_blank

MAX_LEAVES_SEARCHED = 200
# Their options permit other words, and never the seed's.
WORDING_KINDS = ("text", "name")


class OptionMatcher:
    def __init__(self, justifications: Justifications) -> None:
        self.justifications = justifications
        self.scopes = justifications.permissions.scopes

    def covers_container(self, option: OptionScope, mutation: Mutation) -> bool:
        """Return whether `option` exempts a leaf of the mutated container, and none of the other leaves is required."""
        location = mutation.location
        if not any(map(option.exempts_value, islice(location.leaves(), MAX_LEAVES_SEARCHED))):
            return False
        options = [option, *(scope.chosen for scope in self.scopes)]
        others = (leaf for leaf in location.leaves() if not any(each.exempts_value(leaf) for each in options))
        return all(self.justifications.justify_value(leaf, mutation.change) for leaf in others)

    def covers_mutation(self, scope: DecisionScope, option: OptionScope, mutation: Mutation) -> bool:
        location, step, change = mutation.location, mutation.steps[0], mutation.change
        is_reverted = mutation.family == "undone" and change is not None and change.kind == "changed"
        if is_reverted and scope.choice.decision.kind in WORDING_KINDS:
            return False
        if mutation.is_move:
            return option.exempts_order(location)
        if option.exempts_value(location) or (option.frees_blank_lines and is_blank(location.value)):
            return True
        if location.is_leaf:
            return step.action == "put" and option.tolerates(location, step.value)
        return self.covers_container(option, mutation)

    def find_chosen(self, mutation: Mutation) -> Choice | None:
        """Return a choice whose option covers `mutation`. An answer is preferred to a suggestion."""
        covering = (scope for scope in self.scopes if self.covers_mutation(scope, scope.chosen, mutation))
        return next((scope.choice for scope in covering), None)

    def list_alternatives(self, mutation: Mutation) -> list[Choice]:
        """Return the options that cover `mutation` and are not chosen, each as a choice with its decision's source."""
        return [
            scope.choice._replace(option=option.option)
            for scope in self.scopes
            for option in scope.alternatives
            if self.covers_mutation(scope, option, mutation)
        ]
