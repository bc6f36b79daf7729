"""The options of a document's `matches_end` checks and of its `unchanged` guard."""

from collections.abc import Iterator
from typing import Any

from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Option
from pytest_rea.drafting.classification.documents import DocumentClassification
from pytest_rea.drafting.classification.exemption_options import convert_to_options


def select_exemptions(
    document: DocumentClassification, in_the_edit: bool | None, excluded: Option | None
) -> Iterator[Exemption]:
    """Yield the exemptions of one kind of comparison, except those that only the option `excluded` has."""
    other_options = [choice.option for choice in document.choices if choice.option is not excluded]
    for exemption in document.exemptions:
        applies = exemption.in_the_edit if in_the_edit else exemption.in_the_rest
        if in_the_edit is not None and not applies:
            continue
        is_excluded = excluded is not None and exemption in excluded.exemptions
        if not is_excluded or any(exemption in option.exemptions for option in other_options):
            yield exemption


def build_comparison_options(
    document: DocumentClassification, in_the_edit: bool | None, excluded: Option | None = None
) -> dict[str, Any]:
    """Return the exemptions and tolerances of `document` as the options of a comparison.

    Args:
        document: The classification of the file that is compared.
        in_the_edit: True for `matches_end`, False for `unchanged`, and None for the exemptions of both.
        excluded: A chosen option whose exemptions and tolerances are omitted.
    """
    evidence = document.evidence
    options = convert_to_options(select_exemptions(document, in_the_edit, excluded), document.families)
    if document.tolerances:
        options["near"] = dict(document.tolerances)
    if (evidence and evidence.keeps_numerals) or document.versions.is_source_text:
        options["exact_numerals"] = True
    if evidence and evidence.quantity_patterns:
        options["near"] = dict.fromkeys(evidence.quantity_patterns, 0) | options.get("near", {})
    if document.side_effects.runs_option:
        options["runs"] = document.side_effects.runs_option
    if document.writer_tolerances:
        options["near"] = document.writer_tolerances | options.get("near", {})
    for choice in document.choices:
        if choice.option is excluded:
            continue
        options |= choice.option.comparison_options
        if choice.option.near:
            options["near"] = options.get("near", {}) | dict(choice.option.near)
    return options
