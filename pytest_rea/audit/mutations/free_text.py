"""Copies in which the text that a decision is about is reworded, or empty."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from pytest_rea.audit.coverage import Coverage
from pytest_rea.audit.findings import Finding, Findings, passes_a_copy
from pytest_rea.audit.mutations.operations import Operation, build_set_operation
from pytest_rea.audit.mutations.values import Mutation
from pytest_rea.audit.option_matching import WORDING_KINDS
from pytest_rea.audit.permissions import DecisionScope
from pytest_rea.audit.subjects import is_within
from pytest_rea.changes.locations import Location
from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.values import as_decimal
from pytest_rea.grading.verdicts import State

MAX_LEAVES_SEARCHED = 5000
# More texts than this under one decision were made by a rule, as a column of codes is.
MAX_FREE_TEXTS = 10
# So many short texts in one column or field are labels that follow from the data, as the names of months are.
MIN_LABEL_COUNT, MAX_LABEL_WORDS = 3, 2


class NewText(NamedTuple):
    leaf: Location
    # The text that it replaces, or "".
    earlier_text: str


def iterate_new_texts(coverage: Coverage) -> Iterator[NewText]:
    """Yield the texts that the edit wrote, without numerals and without those that the application computes."""
    subject, justifications = coverage.subject, coverage.justifications
    changes = [change for change in subject.changes if change.after and change.kind != "moved"]
    written = [(change.location, change.values[0]) for change in changes] if subject.before else [(subject.top, None)]
    leaves = ((leaf, earlier) for location, earlier in written for leaf in location.leaves())
    for leaf, earlier in islice(leaves, MAX_LEAVES_SEARCHED):
        if not isinstance(leaf.value, str) or not leaf.value.strip() or as_decimal(leaf.value) is not None:
            continue
        computed = (justifications.following, justifications.results, justifications.workings)
        if not any(is_within(leaf.trail, trails) for trails in computed):
            yield NewText(leaf, earlier if isinstance(earlier, str) else "")


def build_copy(coverage: Coverage, steps: list[Operation]) -> State:
    return coverage.copy([Mutation("free-text", coverage.subject.top, steps, is_watched=False)])


def audit_empty_text(coverage: Coverage, scope: DecisionScope, texts: list[NewText], findings: Findings) -> None:
    subject, leaves = coverage.subject, [text.leaf for text in texts]
    state = build_copy(coverage, [build_set_operation(leaf, "") for leaf in leaves])
    if not subject.judge.passes(subject.file, state):
        findings.tried["empty"] += 1
        return
    location_names = [subject.format_location(leaf) for leaf in leaves]
    sentence = passes_a_copy(subject.file, f"in which {location_names[0]} is empty", len(location_names))
    finding = Finding(
        "empty", subject.file, sentence, [state], location_names, subject.reading, leaves, is_of_edit=True
    )
    finding.choice = scope.choice
    findings.add(finding)


def audit_required_text(coverage: Coverage, scope: DecisionScope, texts: list[NewText], findings: Findings) -> None:
    """Report an unanswered decision if the task requires wording that neither the prompt nor the seed has."""
    subject, sources = coverage.subject, coverage.judge.text_sources
    label_counts = Counter(leaf.pattern for leaf, _ in texts if len(leaf.value.split()) <= MAX_LABEL_WORDS)
    unique_texts = [text for text in texts if label_counts[text.leaf.pattern] < MIN_LABEL_COUNT]
    free_leaves = [leaf for leaf, earlier_text in unique_texts if sources.is_free_text(leaf.value, earlier_text)]
    if not free_leaves:
        return
    for leaf in free_leaves:
        reworded = sources.replace_free_word(leaf.value)
        state = build_copy(coverage, [build_set_operation(leaf, reworded)])
        if failing := subject.judge.failing(coverage.checks, state):
            location_name = subject.format_location(leaf)
            sentence = (
                f"The task requires {preview(leaf.value, 70)} at {location_name} of {subject.file}, "
                "and neither the prompt nor "
                f"the seed has that text. The decision {scope.choice.decision.id} is unanswered."
            )
            finding = Finding(
                "free-text", subject.file, sentence, [state], [location_name], subject.reading, failing=failing
            )
            finding.choice = scope.choice
            findings.add(finding)
            return
    findings.tried["free-text"] += 1


def audit_free_text(coverage: Coverage, findings: Findings) -> None:
    all_scopes = coverage.subject.permissions.scopes
    scopes = [scope for scope in all_scopes if scope.choice.decision.kind in WORDING_KINDS]
    if not scopes:
        return
    # Another decision may make a text optional, as one on a chart's extras does for an axis title.
    other_options = [scope.chosen for scope in all_scopes if scope not in scopes]
    new_texts = [
        text for text in iterate_new_texts(coverage) if not any(each.exempts_value(text.leaf) for each in other_options)
    ]
    for scope in scopes:
        options = (scope.chosen, *scope.alternatives)
        texts = [text for text in new_texts if any(option.exempts_value(text.leaf) for option in options)]
        # No application saves a sheet or a layer without a name.
        if texts and scope.choice.decision.kind == "text":
            audit_empty_text(coverage, scope, texts, findings)
        if len(texts) <= MAX_FREE_TEXTS and scope.choice.is_suggested:
            audit_required_text(coverage, scope, texts, findings)
