"""Deciding, for every mutation of a file, whether some check holds against it."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from pytest_rea.audit.findings import Finding, Findings, passes_a_copy
from pytest_rea.audit.justifications import Justifications
from pytest_rea.audit.mutations.mirroring import MirroredReadings
from pytest_rea.audit.mutations.operations import apply_steps
from pytest_rea.audit.mutations.overlay import build_state_with_views
from pytest_rea.audit.mutations.values import Mutation, ValueMutations
from pytest_rea.audit.option_matching import OptionMatcher
from pytest_rea.audit.results import AcceptedExemption
from pytest_rea.audit.subjects import AuditedFile
from pytest_rea.grading.evaluate import compares_with_the_capture
from pytest_rea.grading.verdicts import Check, State

# In values compared. They bound the gradings of a large file, and give the same audit on any machine.
WORK_ON_SAMPLES = 100_000
WORK_ON_A_SEARCH = 2_000_000
MIN_SAMPLES, MAX_SAMPLES = 2, 40
MIN_GRADINGS = 8
LITERAL_CHECKS_TO_A_COMPARISON, PATTERNS_TO_A_COMPARISON = 30, 20
MAX_FINDINGS_PER_FAMILY = 6


class Kind(NamedTuple):
    """Probes of one kind do the same to like values, and count as one copy."""

    family: str
    justification: str | None
    pattern: str
    way: Hashable


class Outcome(NamedTuple):
    passing: list[Mutation]
    undecided: list[Mutation]


class Coverage:
    """`others` are the further readings in which the task's checks see this file."""

    def __init__(self, subject: AuditedFile, others: list[AuditedFile]) -> None:
        self.subject = subject
        self.judge = subject.judge
        self.twins = [MirroredReadings(subject, other) for other in others]
        self.checks = self.judge.readers[subject.file]
        self.justifications = Justifications(subject)
        self.matcher = OptionMatcher(self.justifications)
        self.cost = sum(map(self.estimate_cost, self.checks)) + 1

    def copy(self, mutations: list[Mutation]) -> State:
        steps = [step for mutation in mutations for step in mutation.steps]
        views = {self.subject.reading: apply_steps(self.subject.end.view, steps)}
        for twins in self.twins:
            views[twins.other.reading] = apply_steps(twins.other.end.view, filter(None, map(twins.step_like, steps)))
        return build_state_with_views(self.subject.case, self.subject.file, views)

    def passes(self, mutation: Mutation) -> bool:
        return self.judge.passes(self.subject.file, self.copy([mutation]))

    def estimate_cost(self, check: Check) -> int:
        if not compares_with_the_capture(check):
            return self.subject.size // LITERAL_CHECKS_TO_A_COMPARISON + 1
        patterns = len(check.get("except", ())) + len(check.get("ignore", ()))
        return self.subject.size * (1 + patterns // PATTERNS_TO_A_COMPARISON)

    def search(self, mutations: list[Mutation], checks: list[Check]) -> Outcome:
        """Bisect `mutations` for those that pass `checks`.

        Each half is graded only by the checks that its parent fails.
        """
        outcome = Outcome([], [])
        work = WORK_ON_A_SEARCH + MIN_GRADINGS * self.cost
        pending: list[tuple[list[Mutation], list[Check]]] = [(mutations, checks)]
        while pending:
            part, checks = pending.pop()
            if work < 0:
                outcome.undecided.extend(part)
                continue
            work -= sum(map(self.estimate_cost, checks))
            failing = self.judge.failing(checks, self.copy(part))
            if not failing:
                outcome.passing.extend(part)
            elif len(part) > 1:
                pending += [(part[len(part) // 2 :], failing), (part[: len(part) // 2], failing)]
        return outcome

    def select_mutations_to_grade(self, groups: dict[Kind, list[Mutation]]) -> list[Mutation]:
        """Return the mutations to grade. Of those that a comparison already covers, only a sample is returned."""
        random = self.judge.random
        watched = {
            kind: [mutation for mutation in mutations if mutation.is_watched] for kind, mutations in groups.items()
        }
        counted = [kind for kind, mutations in watched.items() if mutations and not kind.justification]
        samples = min(max(WORK_ON_SAMPLES // self.cost, MIN_SAMPLES), MAX_SAMPLES, len(counted))
        refuted = {kind for kind in random.sample(counted, samples) if self.passes(random.choice(watched[kind]))}
        return [
            mutation
            for kind, mutations in groups.items()
            for mutation in mutations
            if kind in refuted or not mutation.is_watched
        ]

    def find_survivors(self, findings: Findings) -> dict[Kind, list[Mutation]]:
        """Return the mutations that the task passes, and count the other kinds in `findings`."""
        groups: defaultdict[Kind, list[Mutation]] = defaultdict(list)
        kinds = {}
        for mutation in ValueMutations(self.subject):
            kind = kinds[id(mutation)] = Kind(
                mutation.family,
                self.justifications.find_justification(mutation),
                mutation.location.pattern,
                mutation.way,
            )
            groups[kind].append(mutation)
        batches: defaultdict[Kind, list[Mutation]] = defaultdict(list)
        for mutation in self.select_mutations_to_grade(groups):
            batches[kinds[id(mutation)]._replace(pattern="")].append(mutation)
        unheld: defaultdict[Kind, list[Mutation]] = defaultdict(list)
        literal = [check for check in self.checks if not compares_with_the_capture(check)]
        for like, batch in batches.items():
            # A justified mutation is only listed: the comparisons are known to exclude it.
            passing, undecided = self.search(batch, literal if like.justification else self.checks)
            for mutation in passing:
                unheld[kinds[id(mutation)]].append(mutation)
            for mutation in (mutation for mutation in undecided if not kinds[id(mutation)].justification):
                unheld[kinds[id(mutation)]._replace(family="untried")].append(mutation)
        findings.tried.update(kind.family for kind in groups if not kind.justification and kind not in unheld)
        return unheld

    def report(self, unheld: dict[Kind, list[Mutation]], findings: Findings) -> None:
        free: defaultdict[str, list[Mutation]] = defaultdict(list)
        by_family: defaultdict[str, dict[str, list[Mutation]]] = defaultdict(dict)
        for kind, mutations in unheld.items():
            if kind.justification:
                free[kind.justification] += mutations
            else:
                by_family[kind.family].setdefault(kind.pattern, []).extend(mutations)
        for family, by_pattern in by_family.items():
            found = list(by_pattern.values())
            rest = [mutation for mutations in found[MAX_FINDINGS_PER_FAMILY:] for mutation in mutations]
            for mutations in filter(None, [*found[:MAX_FINDINGS_PER_FAMILY], rest]):
                findings.add(self.build_finding(family, mutations))
        findings.free += [
            AcceptedExemption(self.subject.file, why, self.list_location_names(mutations))
            for why, mutations in free.items()
        ]

    def list_location_names(self, mutations: list[Mutation]) -> list[str]:
        locations = {mutation.location.trail: mutation.location for mutation in mutations}
        return [self.subject.format_location(location) for location in locations.values()]

    def build_finding(self, family: str, mutations: list[Mutation]) -> Finding:
        subject, first, location_names = self.subject, mutations[0], self.list_location_names(mutations)
        sentence = passes_a_copy(subject.file, first.describe_mutation(subject), len(location_names))
        if family == "untried":
            sentence = (
                f"The audit ran out of gradings before it could show that {location_names[0]} of {subject.file} is held"
            )
            sentence += f", or {len(location_names) - 1:,} more like it."
        elif any(twins.step_like(first.steps[0]) is None for twins in self.twins):
            sentence += " The checks that read the file in another way may not have seen this copy."
        shown = [mutations[at] for at in sorted({0, len(mutations) // 2, len(mutations) - 1})]
        in_end = [p.change.within[1] if p.change and not p.change.after else p.location for p in mutations]
        is_of_edit = first.change is not None or subject.before is None
        states = [self.copy([mutation]) for mutation in shown]
        finding = Finding(family, subject.file, sentence, states, location_names, subject.reading, in_end, is_of_edit)
        finding.candidate_answers = self.matcher.list_alternatives(first)
        finding.choice = self.matcher.find_chosen(first)
        return finding
