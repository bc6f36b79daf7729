"""Decisions that judge a look or a result by its effect, so that any method that gives it passes."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.descriptions import describe_locations
from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.new_items import list_values
from pytest_rea.decisions.discovery.workbooks.cell_patterns import format_examples
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.texts import LOOSE_WAYS
from pytest_rea.grading.traits import EffectTemplate
from pytest_rea.grading.values import is_number

CHANGE_SAMPLE_SIZE, LEAF_SAMPLE_SIZE = 300, 20
CONTENT_KEYS = ("value", "text")
MAX_WORKING_SAMPLE_SIZE = 20


def list_edited_leaves(template: EffectTemplate, changes: list[ValueChange]) -> list[Location]:
    """Return the changed scalars of the effects and methods of `template`, apart from those in new content."""
    coverage = Coverage([*template.effects, *template.patterns])
    edited: list[Location] = []
    for change in changes[:CHANGE_SAMPLE_SIZE]:
        leaves = list(islice(change.location.leaves(), LEAF_SAMPLE_SIZE))
        if not any(leaf.key in CONTENT_KEYS and not coverage.covers(leaf) for leaf in leaves):
            edited += filter(coverage.covers, leaves)
    return edited


def list_set_values(patterns: Iterable[str], changes: list[ValueChange]) -> list[Any]:
    """Return the distinct scalars that `changes` put under `patterns`."""
    coverage = Coverage(patterns)
    locations = (change.after for change in changes[:CHANGE_SAMPLE_SIZE] if change.after)
    leaves = (leaf for location in locations for leaf in islice(location.leaves(), LEAF_SAMPLE_SIZE))
    return list(dict.fromkeys(leaf.value for leaf in leaves if coverage.covers(leaf)))


def discover_effects(edit: Edit) -> Iterator[Decision]:
    """Yield a decision for each effect of the reading that the edit changed in existing content."""
    before, end = edit.versions.before, edit.versions.end
    for template in end.traits.effects if before else ():
        leaves = list_edited_leaves(template, edit.changes)
        if not leaves or all(list_values(before, each) == list_values(end, each) for each in template.effects):
            continue
        values = list_set_values(template.patterns, edit.changes)
        recorded = f"The recording has {format_examples(values)}." if values else "The recording sets none of its own."
        exemptions = [Exemption("value", pattern) for pattern in template.patterns]
        where = describe_locations([leaf for leaf in leaves if leaf.segments == leaves[0].segments], end.traits)
        yield Decision(
            id=edit.build_id(template.noun, "method"),
            kind="method",
            file=edit.versions.file,
            question=f"The edit changed {where}. Does the request also determine the {template.noun}? {recorded}",
            options=[
                Option("exact", f"The {template.noun} must be as recorded."),
                Option("any", template.description, exemptions),
            ],
            default="any",
            aspects=template.aspects,
            literals=[value for value in values if isinstance(value, str)],
        )


def is_reworked(key: str, edit: Edit) -> bool:
    """Return whether the edit somewhere changed the working `key` and nothing beside it, so that it is the request."""
    followers = {key, *(parse_pointer(derived)[-1] for derived in edit.versions.end.traits.derived)}
    for change in edit.changes:
        if change.location.key == key:
            old, new = (side.value for side in change.pairs[-2 if change.kind == "changed" else -1])
            if all(old.get(name) == new.get(name) for name in {*old, *new} - followers):
                return True
    return False


def has_numbers(edit: Edit) -> bool:
    return any(map(is_number, list_values(edit.versions.end, "/sheets/*/rows/*/cells/*/value", CHANGE_SAMPLE_SIZE)))


def discover_workings(edit: Edit) -> Iterator[Decision]:
    """Yield a decision for each of the reading's workings that has aspects and that the edit set."""
    for pattern, aspects in edit.versions.end.traits.workings.items():
        key = parse_pointer(pattern)[-1]
        values = list_values(edit.versions.end, pattern, limit=MAX_WORKING_SAMPLE_SIZE)
        # In a new CSV file, an attempt may also pad a number that the recording has in its shortest form.
        is_new_csv = edit.versions.before is None and "delimiter" in edit.versions.end.view
        if not aspects or not (values or is_new_csv) or is_reworked(key, edit):
            continue
        if not is_new_csv:
            values = list_set_values([pattern], edit.changes)[:MAX_WORKING_SAMPLE_SIZE]
        if values or (is_new_csv and has_numbers(edit)):
            noun = "number spelling" if is_new_csv else key.replace("_", " ")
            recorded = format_examples(values) if values else "no trailing zeros"
            yield Decision(
                id=edit.build_id(noun),
                kind="method",
                file=edit.versions.file,
                question=f"Does the request determine the {noun}? The recording has {recorded}.",
                options=[
                    Option("exact", f"The {noun} must be as recorded."),
                    Option("any", f"Any {noun} passes.", [Exemption("value", pattern, in_the_rest=False)]),
                ],
                default="any",
                aspects=aspects,
                # Programs write a whole number as `36.0`, which a prompt's "36" does not request.
                literals=[value for value in values if not str(value).endswith(".0")],
            )


def extend_to_effects(exemptions: Iterable[Exemption], compared_patterns: Iterable[str]) -> list[Exemption]:
    """Return the loose exemptions of a format's keys again, for the derived looks that are compared in its place."""
    loose = [
        each for each in exemptions if each.kind in LOOSE_WAYS and parse_pointer(each.pattern)[-2:-1] == ["format"]
    ]
    return [
        exemption._replace(pattern=f"{pattern}/{parse_pointer(exemption.pattern)[-1]}")
        for pattern in compared_patterns
        if pattern.endswith("/look")
        for exemption in loose
    ]
