"""The decision about the stacking order of shapes that an edit brought forward or sent back."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from pytest_rea.changes.descriptions import describe_locations
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.discovery.boxes.objects import MAX_NEIGHBOUR_COUNT, get_value_at
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.readings.geometry import compute_geometry
from pytest_rea.readings.normalization import Json


def are_overlapping(first: Json, second: Json) -> bool:
    """Return whether the boxes of two shapes overlap. A shape without a box may overlap any."""
    if "box" not in first or "box" not in second:
        return True
    boxes, axes = (first["box"], second["box"]), (("left", "right"), ("top", "bottom"))
    return all(max(box[low] for box in boxes) < min(box[high] for box in boxes) for low, high in axes)


def build_overlap_checks(edit: Edit, container: str, change: ValueChange) -> list[dict[str, Any]]:
    """Return a check for each two overlapping shapes in the list of `change`, or none if one has no selector."""
    geometry = compute_geometry(str(edit.versions.reading), edit.versions.end.view)
    checks = []
    for pair in combinations(change.within[1].children(), 2):
        if are_overlapping(*(get_value_at(geometry, shape) for shape in pair)):
            members = [edit.selectors.selector(shape) for shape in pair]
            if None in members:
                return []
            checks.append(edit.build_check("stacking order", "in_order", pointer=container, members=members))
    return checks


def discover_stacking(edit: Edit) -> Iterator[Decision]:
    """Yield a decision for each slide on which the edit changed the order of overlapping shapes."""
    moves = {each.location.trail[:-1]: each for each in edit.changes if each.kind == "moved"}
    for change in moves.values() if edit.versions.end.traits.boxes else ():
        earlier_shapes, shapes = change.within
        if not edit.selectors.restackable.names(change.location) or len(shapes.value) > MAX_NEIGHBOUR_COUNT:
            continue
        container = edit.selectors.pointer(list(zip(earlier_shapes.ancestors, shapes.ancestors, strict=True)))
        checks = build_overlap_checks(edit, container, change) if container else []
        # Otherwise the edit is about the reading order.
        if len(checks) > MAX_NEIGHBOUR_COUNT or all(
            evaluate(check, edit.case.seed, edit.case.baseline()).passed for check in checks
        ):
            continue
        description = "Any order passes in which the same shape is in front wherever two overlap."
        where = describe_locations([change.location], edit.versions.end.traits)
        yield Decision(
            id=edit.build_id("stacking", "order"),
            kind="order",
            file=edit.versions.file,
            question=f"The recording restacks {where}. Does the request determine the order of all shapes there?",
            options=[
                Option("exact", "Only the recorded order passes."),
                Option("same-overlaps", description, [Exemption("order", f"{container}/*")], checks=checks),
            ],
            default="same-overlaps",
        )
