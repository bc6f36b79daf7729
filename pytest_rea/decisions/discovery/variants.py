"""The narrowest way to pass a right attempt that no other option fits: also accept exactly the values that it has."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from pytest_rea.changes.descriptions import describe_changes, group_changes
from pytest_rea.changes.selector_generation import SelectorGenerator
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.discovery.accidents import build_change_pattern, build_group_patterns
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.documents import Document
from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.values import CONTAINERS, to_plain

VARIANT_OPTION = "accept"
# Past these, the values of an attempt are too many to write into a task.
MAX_PATTERNS, MAX_VALUE_LENGTH = 40, 2000
MAX_GROUPS_DESCRIBED = 3


class Variant(NamedTuple):
    """A right attempt's version of a file, with the patterns of the values in which it differs from the end."""

    name: str
    document: Document
    patterns: list[str]
    description: str


def build_variant(
    name: str, document: Document, differences: list[ValueChange], selectors: SelectorGenerator
) -> Variant | None:
    """Return the variant for `differences` from the end to `document`, or None if they cannot be listed."""
    groups = group_changes(differences)
    if not groups or len(groups) > MAX_PATTERNS or any(change.kind == "moved" for change in differences):
        return None
    patterns = []
    for group in groups:
        if len(differences) <= MAX_PATTERNS:
            patterns += [build_change_pattern(change, selectors) for change in group]
        else:
            patterns += build_group_patterns(group, selectors, len(group[0].location.segments))
    description = "; ".join(describe_changes(group, document.traits) for group in groups[:MAX_GROUPS_DESCRIBED])
    return Variant(name, document, patterns, description)


def build_value_checks(edit: Edit, document: Document, pattern: str) -> Iterator[dict[str, Any]]:
    """Yield checks that `pattern` names what it does in `document`. Raises `ValueError` if none can say so."""
    values = [value for _, value in locate(document.view, parse_pointer(pattern), {})]
    is_single = len(values) == 1 and "*" not in parse_pointer(pattern)
    if is_single and len(preview(values[0], MAX_VALUE_LENGTH)) <= MAX_VALUE_LENGTH:
        yield edit.build_check("value", "value_equals", pointer=pattern, value=to_plain(values[0]))
        return
    yield edit.build_check("count", "count", scope=[pattern], equals=len(values))
    if any(isinstance(value, CONTAINERS) or value != values[0] for value in values):
        raise ValueError(f"{pattern} names different values")
    for value in islice(values, 1):
        text = str(value).lower() if isinstance(value, bool) else value
        yield edit.build_check("values", "every", scope=[pattern], meets=f"[.={text}]")


def build_variant_id(edit: Edit) -> str:
    return edit.build_id("variants")


def discover_variants(edit: Edit, variants: Sequence[Variant]) -> Iterator[Decision]:
    patterns = list(dict.fromkeys(pattern for variant in variants for pattern in variant.patterns))
    alternatives: list[Any] = [edit.build_check("end", "matches_end", scope=patterns)]
    try:
        for variant in variants:
            checks = (build_value_checks(edit, variant.document, pattern) for pattern in patterns)
            alternatives.append([check for each in checks for check in each])
    except ValueError:
        return
    if not variants:
        return
    names = ", ".join(variant.name for variant in variants)
    differences = " ".join(f"{variant.name} differs from the recording: {variant.description}." for variant in variants)
    accept = Option(
        VARIANT_OPTION,
        f"Those values may be as in the recording, or exactly as in {names}.",
        [Exemption("value", pattern) for pattern in patterns],
        checks=[{"id": "recorded-variants", "kind": "any_of", "checks": alternatives}],
    )
    options = [Option("exact", "Those values must be as in the recording."), accept]
    yield Decision(build_variant_id(edit), "extras", edit.versions.file, f"{differences} Does that pass?", options)
