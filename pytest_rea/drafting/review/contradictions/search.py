"""Runs every rule that compares a prompt's literals with its recording."""

from collections.abc import Sequence

from pytest_rea.drafting.classification.capture import CaptureClassification
from pytest_rea.drafting.review.contradictions.contradiction import Contradiction
from pytest_rea.drafting.review.contradictions.evidence import Evidence
from pytest_rea.drafting.review.contradictions.names import find_cell_contradictions, find_file_contradictions
from pytest_rea.drafting.review.contradictions.quantities import (
    find_colour_contradictions,
    find_percentage_contradictions,
    find_quantity_contradictions,
)
from pytest_rea.drafting.review.contradictions.seeds import find_missing_edit, find_seed_contradictions
from pytest_rea.drafting.review.contradictions.targets import find_other_targets
from pytest_rea.drafting.review.contradictions.texts import find_text_contradictions
from pytest_rea.tasks.case import Case

RULES = (
    find_quantity_contradictions,
    find_percentage_contradictions,
    find_colour_contradictions,
    find_file_contradictions,
    find_cell_contradictions,
    find_text_contradictions,
    find_other_targets,
    find_seed_contradictions,
)


def list_contradictions(classification: CaptureClassification, prompt: str) -> list[Contradiction]:
    """Return one contradiction for each literal of `prompt` that has any. Those with the end come first."""
    if classification.response and not classification.has_document_edit:
        # A question or an infeasible request describes no edit.
        return []
    evidence = Evidence(classification, prompt)
    by_literal: dict[str, Contradiction] = {}
    for contradiction in list(find_missing_edit(evidence)) or (each for rule in RULES for each in rule(evidence)):
        by_literal.setdefault(contradiction.literal.strip('"'), contradiction)
    return sorted(by_literal.values(), key=lambda contradiction: contradiction.state == "seed")


def remove_superseded(contradictions: list[Contradiction], prompts: Sequence[str]) -> list[Contradiction]:
    """Return `contradictions` without the literals of interrupted `prompts`, which the last one may have withdrawn."""
    withdrawn = [each for each in contradictions if each.state == "end" and each.literal.strip('"') not in prompts[-1]]
    return [each for each in contradictions if len(prompts) == 1 or each not in withdrawn]


def find_contradictions(case: Case, prompt: str) -> list[Contradiction]:
    """Return the literals of `prompt` that the end of `case` contradicts, or that its seed already shows."""
    return list_contradictions(CaptureClassification(case, prompt, {}), prompt)
