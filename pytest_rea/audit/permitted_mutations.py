"""Separates the surviving mutations that a decision permits from those that are faults."""

from collections import defaultdict
from collections.abc import Callable, Collection

from pytest_rea.audit.coverage import Coverage, Kind
from pytest_rea.audit.findings import Findings, PermittedFinding, passes_a_copy
from pytest_rea.audit.mutations.near_misses import list_extreme_values
from pytest_rea.audit.mutations.operations import build_set_operation
from pytest_rea.audit.mutations.values import Mutation
from pytest_rea.audit.option_checks import list_byte_readings
from pytest_rea.audit.subjects import list_drafted_readings, open_subjects
from pytest_rea.decisions.questions import Choice
from pytest_rea.grading.evaluate import compares_with_the_capture
from pytest_rea.grading.values import is_number
from pytest_rea.grading.verdicts import Check

type Survivors = dict[Kind, list[Mutation]]

MAX_BOUNDS_PROBED = 8
# The kinds of decision for which an author may have written a predicate by hand.
BOUNDED_KINDS = ("position", "size", "tolerance", "text", "amount")
GEOMETRY_KINDS = ("position", "size")


def list_predicates(choice: Choice) -> list[Check]:
    """Return the checks of the option of `choice`, without the comparisons, which only a draft can complete."""
    return [check for check in choice.option.checks if not compares_with_the_capture(check)]


class PermissionFilter:
    def __init__(self, coverage: Coverage, findings: Findings) -> None:
        self.subject = coverage.subject
        self.judge = coverage.judge
        # The checks of the options must see each copy too, even in a reading that the task does not use.
        others = [twin.other for twin in coverage.twins]
        readings = list_drafted_readings(self.judge, self.subject.file) - {self.subject.reading}
        unused_readings = sorted(readings - {other.reading for other in others}, key=str)
        others += open_subjects(self.judge, self.subject.file, unused_readings)
        self.coverage = Coverage(self.subject, others) if unused_readings else coverage
        self.drafted_twins = [twin for twin in self.coverage.twins if twin.other.reading in readings]
        self.findings = findings
        # The ids of the mutations that are no faults.
        self.settled_ids: set[int] = set()

    def group_by_choice(
        self, survivors: Survivors, find_choice: Callable[[Mutation], Choice | None]
    ) -> list[tuple[Choice, list[list[Mutation]]]]:
        """Return each choice with its mutations, in batches that can be applied to one copy."""
        choices: dict[tuple[str, str], Choice] = {}
        batches: defaultdict[tuple[str, str], defaultdict[Kind, list[Mutation]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for kind, mutations in survivors.items():
            for mutation in () if kind.justification else mutations:
                if id(mutation) not in self.settled_ids and (choice := find_choice(mutation)):
                    key = choice.decision.id, choice.option.id
                    choices[key] = choice
                    batches[key][kind].append(mutation)
        return [(choice, list(batches[key].values())) for key, choice in choices.items()]

    def is_mirrored(self, mutation: Mutation) -> bool:
        return all(twin.step_like(step) for twin in self.drafted_twins for step in mutation.steps)

    def permit_passing(self, choice: Choice, batches: list[list[Mutation]], checks: list[Check]) -> None:
        """Record the mutations in `batches` that pass `checks` as permitted by `choice`."""
        permitted = []
        for batch in batches:
            mirrored = [mutation for mutation in batch if self.is_mirrored(mutation)]
            passing, undecided = self.coverage.search(mirrored, checks) if checks and mirrored else (mirrored, [])
            permitted += [*passing, *undecided]
        if permitted:
            sentence = passes_a_copy(self.subject.file, permitted[0].describe_mutation(self.subject))
            self.findings.permitted.append(
                PermittedFinding(choice, sentence, self.coverage.list_location_names(permitted))
            )
            self.settled_ids.update(map(id, permitted))

    def find_unanswered_alternative(self, mutation: Mutation, kinds: Collection[str]) -> Choice | None:
        """Return the widest option that covers `mutation`, of an unanswered decision whose value is not stated."""
        alternatives = self.coverage.matcher.list_alternatives(mutation)
        # An answer that forbids the mutation decides, even if an unanswered decision covers the same value.
        if any(not each.is_suggested and each.decision.kind != "accident" for each in alternatives):
            return None
        for choice in reversed(alternatives):
            values = [*choice.decision.literals, *([] if mutation.is_move else [mutation.location.value])]
            if (
                choice.is_suggested
                and choice.decision.kind in kinds
                and not any(map(self.judge.literals.states, values))
            ):
                return choice
        return None

    def find_bounded_alternative(self, mutation: Mutation) -> Choice | None:
        choice, value = self.find_unanswered_alternative(mutation, BOUNDED_KINDS), mutation.location.value
        if choice and choice.decision.kind == "text":
            return choice if isinstance(value, str) and self.judge.text_sources.is_free_text(value, "") else None
        return choice

    def find_unmentioned_alternative(self, mutation: Mutation) -> Choice | None:
        """Return an option that frees the presentation of a new item, where the prompt gave no suggestion."""
        is_new = mutation.change.kind == "added" if mutation.change else self.subject.before is None
        is_whole_change = mutation.change is not None and mutation.change.location is mutation.location
        if not is_new or (is_whole_change and not mutation.is_move):
            return None
        # Without templates, a reading cannot tell the style of a new item from its content.
        kinds = (*GEOMETRY_KINDS, "style") if self.subject.traits.new_items else GEOMETRY_KINDS
        choice = self.find_unanswered_alternative(mutation, kinds)
        return choice if choice and choice.source == "default" else None

    def is_bounded(self, choice: Choice, batches: list[list[Mutation]]) -> bool:
        """Return whether a check of the task that is no comparison fails an extreme value in one of these leaves."""
        if choice.decision.kind == "amount" and list_byte_readings(self.judge, self.subject.file):
            return True
        checks = [check for check in self.coverage.checks if not compares_with_the_capture(check)]
        mutations = [batch[0] for batch in batches if batch[0].family == "near-miss"]
        for mutation in mutations[:MAX_BOUNDS_PROBED]:
            for value in list_extreme_values(mutation.location.value):
                extreme = mutation._replace(steps=[build_set_operation(mutation.location, value)])
                if self.judge.failing(checks, self.coverage.copy([extreme])):
                    return True
        return False

    def discard_illegible(self, survivors: Survivors) -> None:
        """Discard the mutations that an option covers and a `legible` guard fails, since that guard is their bound."""
        guards = self.judge.legibility_guards[self.subject.file]
        for _, batches in self.group_by_choice(survivors, self.coverage.matcher.find_chosen) if guards else ():
            for batch in batches:
                # Any other mutation may give a malformed value, which the guard fails for that reason alone.
                numeric = [each for each in batch if each.family == "near-miss" and is_number(each.location.value)]
                passing, undecided = self.coverage.search(numeric, guards) if numeric else ([], [])
                self.settled_ids.update({*map(id, numeric)} - {*map(id, (*passing, *undecided))})

    def remove_permitted(self, survivors: Survivors) -> Survivors:
        """Return `survivors` without the mutations that a decision permits, and add those to the findings."""
        answer_checks = self.judge.list_answer_checks(self.subject.file)
        for choice, batches in self.group_by_choice(survivors, self.coverage.matcher.find_chosen):
            self.permit_passing(choice, batches, answer_checks)
        self.discard_illegible(survivors)
        # What an author wrote by hand is a better suggestion than the one from the prompt.
        for choice, batches in self.group_by_choice(survivors, self.find_bounded_alternative):
            if answer_checks and self.is_bounded(choice, batches):
                self.permit_passing(choice, batches, list_predicates(choice))
        if self.judge.decisions.is_handwritten and answer_checks:
            for choice, batches in self.group_by_choice(survivors, self.find_unmentioned_alternative):
                self.permit_passing(choice, batches, list_predicates(choice))
        faults = {
            kind: [mutation for mutation in mutations if id(mutation) not in self.settled_ids]
            for kind, mutations in survivors.items()
        }
        return {kind: mutations for kind, mutations in faults.items() if mutations}
