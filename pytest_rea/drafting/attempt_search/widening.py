"""Selects the narrowest options that pass a right attempt."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.file_changes import file_changes
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.discovery.accidents import build_change_pattern
from pytest_rea.decisions.discovery.variants import VARIANT_OPTION, build_variant, build_variant_id
from pytest_rea.decisions.exemptions import Exemption, ExemptionReason
from pytest_rea.decisions.questions import Answer, Choice, Decision, Option
from pytest_rea.drafting.attempt_search.base import AttemptSearch, get_option_index, list_open_choices
from pytest_rea.drafting.checks.legibility_checks import list_illegibility_causes
from pytest_rea.drafting.checks.scopes import MAX_SINGLE_CHANGES
from pytest_rea.drafting.classification.documents import DocumentClassification, Overrides
from pytest_rea.drafting.proposals import DraftSettings, Proposal
from pytest_rea.errors import ReaError
from pytest_rea.grading.query.pointers import spell_pointer

MAX_DIFFERENCES = 1000


def list_part_names(option: Option) -> list[str]:
    return option.argument.split(",") if option.parameter and option.parameter.parts else []


def join_parts(option: Option, names: Sequence[str]) -> str:
    return f"{option.name}:{','.join(names)}"


def order_for_search(options: Sequence[Option]) -> list[Option]:
    """Return `options` with those that drop parts moved behind the last that has a bound to select."""
    bounded_indexes = [index for index, each in enumerate(options) if each.parameter and each.parameter.candidates]
    end = max(bounded_indexes, default=0) + 1
    return [*sorted(options[:end], key=lambda option: bool(list_part_names(option))), *options[end:]]


def find_state_exemptions(document: DocumentClassification, differences: list[ValueChange]) -> list[Exemption]:
    """Return exemptions for the values of an application's own format that vary between runs, outside the edit."""
    written = [change.after.trail for change in document.recorded_changes if change.after]
    segments = [change.location.segments for change in differences]
    exemptions = []
    for change in differences if document.evidence and document.versions.before else ():
        trail = (change.before or change.within[0]).trail
        if any(trail[: len(each)] == each for each in written):
            continue
        if segments.count(change.location.segments) > MAX_SINGLE_CHANGES:
            pattern = spell_pointer(change.location.segments)
        else:
            pattern = build_change_pattern(change, document.selectors)
        exemptions.append(
            Exemption("order" if change.kind == "moved" else "value", pattern, ExemptionReason.RIGHT_ATTEMPT)
        )
    return list(dict.fromkeys(exemptions))


class WideningSearch(AttemptSearch):
    """Widens the draft until `attempt` passes, and then narrows each changed decision again."""

    def find_widest_option(self, choice: Choice, differences: Sequence[ValueChange]) -> str:
        """Return the id of the option of `choice` that most likely passes an attempt with `differences`."""
        options = [option for option in choice.decision.options if not option.needs_answer]
        options = list(filter(self.proposer.prover.is_valid, options))
        widening = [option for option in options if option.parameter and option.parameter.widens]
        if not widening:
            return options[-1].id
        names = list_part_names(choice.option)
        for option in widening:
            coverage = Coverage(exemption.pattern for exemption in option.exemptions)
            if option.name == widening[0].name and any(coverage.covers(change.location) for change in differences):
                names += list_part_names(option)
        return join_parts(widening[0], list(dict.fromkeys(names))) if names else choice.option.id

    def list_widened_settings(self, proposal: Proposal) -> Iterator[DraftSettings]:
        """Yield ever wider settings. The last ones add what no option provides."""
        differences = {
            each.versions.file: found[:MAX_DIFFERENCES] for each, _, found in self.list_differences(proposal)
        }
        widest: dict[str, str] = {}
        accidents: dict[str, str] = {}
        for choice in list_open_choices(proposal):
            option_id = self.find_widest_option(choice, differences.get(choice.decision.file, ()))
            if option_id != choice.option.id:
                (accidents if choice.decision.kind == "accident" else widest)[choice.decision.id] = option_id
        settings = proposal.settings.with_options(widest)
        if widest:
            yield settings
        if accidents:
            yield settings.with_options(accidents)
        # A wide option may not apply to this attempt, as when it renames what the others are found by.
        for key, option_id in widest.items() if len(widest) > 1 else ():
            yield proposal.settings.with_options({key: option_id})
        for base in (settings, proposal.settings) if widest else (settings,):
            base = self.add_evidence(self.proposer.propose(base))
            yield base
            home = self.proposer.homes[self.attempt]
            extra_files = file_changes(
                self.proposer.case.end, home, proposal.classification.list_exemptible_files(home)
            )
            if extra_files:
                yield base.with_overrides({change.path: Overrides(is_free=True) for change in extra_files})

    def add_evidence(self, proposal: Proposal) -> DraftSettings:
        """Return settings that exempt the attempt's application state, and accept its other differences exactly."""
        settings = proposal.settings
        for document, other, differences in self.list_differences(proposal):
            file, overrides = document.versions.file, document.overrides
            granted = find_state_exemptions(document, differences[:MAX_DIFFERENCES])
            state = Coverage(exemption.pattern for exemption in granted)
            remaining = [change for change in differences if not state.covers(change.location)]
            causes = list_illegibility_causes(self.proposer.case, file, self.proposer.homes[self.attempt])
            overrides = overrides._replace(
                granted=[*overrides.granted, *granted], allowed_causes={*overrides.allowed_causes, *causes}
            )
            if variant := build_variant(self.attempt.display_name, other, remaining, document.selectors):
                overrides = overrides._replace(variants=[*overrides.variants, variant])
                key = build_variant_id(document.build_edit(document.selectors))
                if key not in settings.answers:
                    settings = settings.with_options({key: VARIANT_OPTION})
            settings = settings.with_overrides({file: overrides})
        return settings

    def select_parts(self, proposal: Proposal, decision: Decision, option: Option) -> Proposal:
        """Return `proposal` with the narrowest set of the parts of `option` that passes, or unchanged if none does."""
        assert option.parameter
        widens = option.parameter.widens
        names = list_part_names(option) if widens else []
        for name in list(names) if widens else [part.name for part in option.parameter.parts]:
            tried_names = [each for each in names if each != name] if widens else [*names, name]
            settings = proposal.settings.with_options({decision.id: join_parts(option, tried_names)})
            if tried_names and (narrower := self.try_settings(settings, self.other_right_attempts)):
                proposal, names = narrower, tried_names
        return proposal

    def select_argument(self, proposal: Proposal, decision: Decision, option: Option) -> Proposal:
        """Return `proposal` with the first argument of `option` that passes, or unchanged if none does."""
        candidates = option.parameter.candidates if option.parameter else ()
        for option_id in dict.fromkeys([option.id, *(f"{option.name}:{each}" for each in candidates)]):
            with suppress(ReaError):
                if not self.proposer.prover.is_valid(decision.get_option(option_id)):
                    continue
                settings = proposal.settings.with_options({decision.id: option_id})
                if narrower := self.try_settings(settings, self.other_right_attempts):
                    return narrower
        return proposal

    def narrow_choice(self, proposal: Proposal, original: Choice, originals: Mapping[str, Answer]) -> Proposal:
        """Return `proposal` with the narrowest option that passes for the decision of `original`."""
        decision = original.decision
        answers = {key: answer for key, answer in proposal.settings.answers.items() if key != decision.id}
        if decision.id in originals:
            answers[decision.id] = originals[decision.id]
        if restored := self.try_settings(replace(proposal.settings, answers=answers)):
            return restored
        current = decision.get_option(proposal.settings.answers[decision.id].option)
        if current.parameter and current.parameter.widens:
            return self.select_parts(proposal, decision, current)
        for option in order_for_search(decision.options[: get_option_index(decision, current) + 1]):
            if option.parameter and option.parameter.parts and not option.parameter.widens:
                narrower = self.select_parts(proposal, decision, option)
            elif option.id == current.id:
                continue
            else:
                narrower = self.select_argument(proposal, decision, option)
            if narrower is not proposal:
                return narrower
        return proposal

    def loosen(self, original: Proposal) -> Proposal | None:
        for settings in self.list_widened_settings(original):
            if not (proposal := self.try_settings(settings)):
                continue
            # A wording is narrowed last: a wider decision that covers the text would also let it be missing.
            for choice in sorted(list_open_choices(original), key=lambda choice: choice.decision.kind == "text"):
                key = choice.decision.id
                if settings.answers.get(key) != original.settings.answers.get(key):
                    with suppress(ReaError):
                        proposal = self.narrow_choice(proposal, choice, original.settings.answers)
            if all(self.proposer.grades_as_labelled(proposal, other) for other in self.others):
                return proposal
        return None
