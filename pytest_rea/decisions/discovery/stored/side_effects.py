"""Asks about the values that are guessed to be a side effect of using the application, and no part of the request."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pytest_rea.changes.versions import Versions
from pytest_rea.decisions.discovery.edit import build_decision_id
from pytest_rea.decisions.discovery.new_items import list_values
from pytest_rea.decisions.discovery.stored.kept_parts import KeptParts, join_names
from pytest_rea.decisions.exemptions import Exemption, ExemptionReason
from pytest_rea.decisions.questions import Decision, Option, Part

MAX_VALUES_COMPARED = 100_000


class Guess(NamedTuple):
    """A field that is exempt unless the answer keeps it."""

    part: Part
    exemptions: Sequence[Exemption]
    # What the recording did to the field. It is empty if the field did not change.
    description: str


def list_declared_guesses(versions: Versions) -> Iterator[Guess]:
    """Yield a guess for each of the reading's `side_effects` that the file has."""
    for effect in versions.end.traits.side_effects:
        exemptions, is_changed = [], False
        for pattern in effect.patterns:
            old, new = (list_values(each, pattern, MAX_VALUES_COMPARED) for each in (versions.before, versions.end))
            if old or new:
                exemptions.append(Exemption("value", pattern, ExemptionReason.INCIDENTAL))
                is_changed = is_changed or old != new
        if exemptions:
            aspects = effect.settings_aspects if versions.is_own and effect.settings_aspects else effect.aspects
            yield Guess(Part(effect.name, aspects), exemptions, effect.description if is_changed else "")


def merge_guesses(guesses: Sequence[Guess]) -> list[Guess]:
    """Return one guess for each name in `guesses`. Those that the recording changed come first."""
    merged: dict[str, Guess] = {}
    for guess in sorted(guesses, key=lambda guess: not guess.description):
        first = merged.setdefault(guess.part.name, guess)
        if first is not guess:
            part = first.part._replace(
                aspects=[*first.part.aspects, *guess.part.aspects],
                literals=[*first.part.literals, *guess.part.literals],
                field_names=list(dict.fromkeys([*first.part.field_names, *guess.part.field_names])),
                quotable_texts=[*first.part.quotable_texts, *guess.part.quotable_texts],
                is_default=first.part.is_default or guess.part.is_default,
            )
            exemptions = list(dict.fromkeys([*first.exemptions, *guess.exemptions]))
            merged[part.name] = Guess(part, exemptions, first.description)
    return list(merged.values())


def apply_kept_guesses(guesses: Sequence[Guess], option: Option, kept_names: Collection[str]) -> Option:
    kept = [guess for guess in guesses if guess.part.name in kept_names]
    compared_patterns = dict.fromkeys(exemption.pattern for guess in kept for exemption in guess.exemptions)
    exemptions = [each for guess in guesses for each in guess.exemptions if each.pattern not in compared_patterns]
    return replace(option, exemptions=list(dict.fromkeys(exemptions)), compared_patterns=list(compared_patterns))


def build_side_effects_decision(file: str, guesses: Sequence[Guess]) -> Decision:
    """Return the decision about `guesses`, which have distinct names."""
    sentences = [
        f"Some values in {file} look like a side effect of using the application. Does the request determine any?"
    ]
    if changed := [f"{guess.part.name} ({guess.description})" for guess in guesses if guess.description]:
        sentences.append(f"Changed in the recording: {join_names(changed, '; ')}.")
    if unchanged := [guess.part.name for guess in guesses if not guess.description]:
        sentences.append(f"Not changed: {join_names(unchanged)}.")
    parts = [guess.part for guess in guesses]
    options = KeptParts(
        parts, "FIELDS", "must be as in the recording", "may have any value", partial(apply_kept_guesses, guesses)
    )
    return options.build_decision(build_decision_id(file, "side effects"), "extras", file, " ".join(sentences))
