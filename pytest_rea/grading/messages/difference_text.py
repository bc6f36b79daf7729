"""Differences as text. A location is that of the graded file, unless the text names another version."""

from collections.abc import Sequence

from pytest_rea.grading.diff.differences import Comparison, Difference
from pytest_rea.grading.diff.filtered_views import FilteredView, Part
from pytest_rea.grading.messages.location_text import MAX_NAME_SHOWN_LENGTH, PlainStep, Step, named_place, where_is
from pytest_rea.grading.messages.member_text import preview_value
from pytest_rea.grading.messages.previews import preview, preview_apart
from pytest_rea.grading.traits import Traits
from pytest_rea.grading.values import OBJECTS


def only_part(difference: Difference) -> Part:
    part = difference.after or difference.before
    assert part
    return part


def format_titled_location(steps: Sequence[Step], traits: Traits) -> str:
    """Return the location of `steps`. Inside a numbered member that has a title, such as a slide, it has that too."""
    location = where_is(steps, traits)
    title = steps[1].value.get("title") if len(steps) > 2 and isinstance(steps[1].value, OBJECTS) else None
    name = named_place(steps[:2], traits)[0]
    if not (name and isinstance(title, str) and title and title not in name and location.startswith(name)):
        return location
    return f"{name} ({preview(title, MAX_NAME_SHOWN_LENGTH)}){location[len(name) :]}"


def locate_difference(difference: Difference, traits: Traits, baseline_name: str) -> str:
    """Return the location of `difference`. For a reading, one that only the baseline has names `baseline_name`."""
    part = only_part(difference)
    location = format_titled_location(part.ancestors, traits)
    if difference.after or not traits.places:
        return location
    if isinstance(part.key, int):
        return f"{location} of {baseline_name}"
    graded_location = format_titled_location([*difference.within[1].ancestors, PlainStep(part.value, part.key)], traits)
    return location if graded_location == location else f"{graded_location} ({location} of {baseline_name})"


def as_damage(difference: Difference, traits: Traits) -> str:
    """Completes "found ...", for a guard."""
    kind, before, after, _ = difference
    where = locate_difference(difference, traits, "the seed")
    if kind == "changed" and before and after:
        old, new = preview_apart(before.value, after.value)
        return f"that {where} changed from {old} to {new}"
    verb = {"added": "was added at", "removed": "was lost from", "moved": "was moved to"}[kind]
    return f"that {preview_value(only_part(difference).value, traits)} {verb} {where}"


def in_scope(part: Part | None, side: FilteredView) -> str:
    if part is None:
        return "nothing"
    return preview_value(side.pruned(part) if side.is_scoped else part.value, side.document.traits)


def as_shortfall(difference: Difference, comparison: Comparison) -> str:
    """For a difference from the recorded end."""
    traits = comparison.seed.document.traits
    kind, before, after, _ = difference
    where = locate_difference(difference, traits, "the recorded end")
    if kind == "moved" and before:
        return f"{where}: expected at {where_is(before.ancestors, traits)}"
    if before and after:
        expected, found = preview_apart(before.value, after.value)
    else:
        expected, found = in_scope(before, comparison.seed), in_scope(after, comparison.attempt)
    return f"{where}: expected {expected}, found {found}"
