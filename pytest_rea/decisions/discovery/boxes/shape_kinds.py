"""Asks whether a slide's new shape must be of the recorded kind, such as an ellipse."""

import re
from collections.abc import Iterator
from functools import partial

from pytest_rea.changes.locations import Location
from pytest_rea.changes.selector_generation import BARE_SHAPE_SELECTOR, build_bare_shape_selector, matching
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.item_properties import describe_locations
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option, Parameter
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.readings.office.slides.arrows import ARROWS, STRAIGHT_LINES, describe_arrow
from pytest_rea.readings.office.text_templates import WHOLE_STYLE

COMMON_KINDS = ("ellipse", "rect", "roundRect")
# OOXML and OpenDocument have different names for these kinds.
SYNONYMS = (("rect", "rectangle"), ("roundRect", "round-rectangle"))
KIND_NAME = re.compile(r"[\w-]+")
# More new shapes than this are a diagram, in which the kinds are part of the content.
MAX_SHAPE_COUNT = 4
# These determine the kind and the direction of an arrow.
ARROW_KEYS = ("shape", "line_start", "line_end", "flip", "rotation", "handles")
# For each component of a unit vector. It is about 20 degrees.
DIRECTION_TOLERANCE = 0.35


def build_shape_pointer(edit: Edit, change: ValueChange) -> str | None:
    """Return a pointer to the shape that `change` added, or None unless it is its slide's only new one without text."""
    is_new_member = change.kind == "added" and change.location.is_member
    selector = build_bare_shape_selector(change.location) if is_new_member else None
    if selector is None or matching(selector, change.within[0], {}):
        return None
    earlier_count, count = (len(matching(BARE_SHAPE_SELECTOR, shapes, {})) for shapes in change.within)
    container = edit.selectors.pointer(change.pairs)
    return container + spell_pointer([selector]) if container and count <= earlier_count + 1 else None


def build_kinds_option(edit: Edit, pointers: list[str], recorded_kind: str, argument: str) -> Option:
    kinds = list(dict.fromkeys(argument.split(",")))
    if recorded_kind not in kinds or not all(map(KIND_NAME.fullmatch, kinds)):
        raise ValueError(f"the comma-separated kinds must include the recorded {recorded_kind}")
    names = dict.fromkeys([*kinds, *(name for pair in SYNONYMS if set(pair) & set(kinds) for name in pair)])
    checks = []
    for pointer in pointers:
        alternatives = [edit.build_check(name, "every", scope=[pointer], meets=f"[shape={name}]") for name in names]
        unnamed = [{key: value for key, value in check.items() if key != "id"} for check in alternatives]
        checks.append({"id": "kind-of-shape", "kind": "any_of", "checks": unnamed})
    return Option(
        f"one-of:{','.join(kinds)}",
        f"These kinds pass, and others fail: {', '.join(kinds)}.",
        [Exemption("value", f"{pointer}/shape") for pointer in pointers],
        checks=checks,
        parameter=Parameter("KIND,KIND...", partial(build_kinds_option, edit, pointers, recorded_kind)),
    )


def build_arrow_option(edit: Edit, arrows: dict[str, Location], needs_straight_line: bool) -> Option:
    checks = []
    for pointer, location in arrows.items():
        recorded = describe_arrow(location.value)
        conditions = "[is_straight_line#=true]" if needs_straight_line else ""
        for key in ("direction_x", "direction_y"):
            low, high = recorded[key] - DIRECTION_TOLERANCE, recorded[key] + DIRECTION_TOLERANCE
            conditions += f"[{key}>={low:.2f}][{key}<={high:.2f}]"
        checks.append(edit.build_check("arrow direction", "every", reading=ARROWS, scope=[pointer], meets=conditions))
    subject = "straight line or connector" if needs_straight_line else "line, connector or block arrow"
    return Option(
        "straight-arrow" if needs_straight_line else "any-arrow",
        f"Any {subject} with one arrowhead of any style passes, if it points in the recorded direction.",
        [Exemption("value", f"{pointer}/{key}") for pointer in arrows for key in ARROW_KEYS],
        checks=checks,
    )


def list_arrow_options(edit: Edit, shapes: dict[str, Location], kind: str) -> list[Option]:
    """Return the options that compare the direction of `shapes`, if all of them are arrows."""
    if not all(describe_arrow(location.value) for location in shapes.values()):
        return []
    options = [build_arrow_option(edit, shapes, needs_straight_line=True)] if kind in STRAIGHT_LINES else []
    return [*options, build_arrow_option(edit, shapes, needs_straight_line=False)]


def discover_shape_kinds(edit: Edit) -> Iterator[Decision]:
    """Yield one decision for the new shapes without text, if all of them are of one kind."""
    shapes = {pointer: change.location for change in edit.changes if (pointer := build_shape_pointer(edit, change))}
    kinds = {str(location.value["shape"]) for location in shapes.values()}
    if len(kinds) != 1 or len(shapes) > MAX_SHAPE_COUNT or not KIND_NAME.fullmatch(kind := kinds.pop()):
        return
    kinds_option = build_kinds_option(edit, list(shapes), kind, ",".join((kind, *COMMON_KINDS)))
    arrow_options = list_arrow_options(edit, shapes, kind)
    where = describe_locations(list(shapes.values()), edit.versions.end.traits)
    yield Decision(
        id=edit.build_id("new shape", "kind"),
        kind="style",
        file=edit.versions.file,
        question=f"Which kinds of shape does the request accept for the new shape{where}? The recording has {kind}.",
        options=[
            Option("exact", f"Only {kind} passes."),
            *arrow_options,
            kinds_option,
            Option("any", "Any shape without text passes. A line or a picture fails.", kinds_option.exemptions),
        ],
        default="straight-arrow" if arrow_options and kind in STRAIGHT_LINES else "exact",
        aspects=WHOLE_STYLE if arrow_options else (),
    )
