"""An answer about one requested value overrides a wider answer about the style or the extras of its item."""

from collections.abc import Sequence
from dataclasses import replace

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.locations import Location
from pytest_rea.decisions.literals import Literals
from pytest_rea.decisions.questions import Choice


def list_requested_locations(choices: Sequence[Choice], literals: Literals) -> list[Location]:
    """Return the `locations` of each answered decision for which the prompt states a literal."""
    locations: list[Location] = []
    for choice in choices:
        values = [*choice.decision.literals, *(each for option in choice.decision.options for each in option.literals)]
        if choice.decision.locations and not choice.is_suggested and any(map(literals.states, values)):
            locations += choice.decision.locations
    return locations


def remove_exemptions(choice: Choice, locations: Sequence[Location]) -> Choice:
    """Return `choice` without the value exemptions whose pattern names one of `locations`."""
    exemptions = [
        exemption
        for exemption in choice.option.exemptions
        if exemption.kind != "value" or not any(map(Coverage([exemption.pattern]).names, locations))
    ]
    return choice._replace(option=replace(choice.option, exemptions=exemptions))


def apply_precedence(value_choices: Sequence[Choice], choices: Sequence[Choice], literals: Literals) -> list[Choice]:
    """Return `choices`, in which no `style` or `extras` option exempts a requested value of `value_choices`.

    An option with checks is unchanged, since its checks replace the comparison.
    """
    locations = list_requested_locations(value_choices, literals)
    return [
        remove_exemptions(choice, locations)
        if locations and choice.decision.kind in ("style", "extras") and not choice.option.checks
        else choice
        for choice in choices
    ]
