"""Asks whether a new header or footer may move the margin beside it, as it does in LibreOffice."""

from collections.abc import Iterator

from pytest_rea.decisions.discovery.boxes.lengths import POINTS, parse_length
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.new_items import list_values
from pytest_rea.decisions.literals import Measure
from pytest_rea.decisions.questions import Decision, Option, Parameter
from pytest_rea.grading.aspects import Aspect

MARGIN_SIDES = {("header",): "top", ("footer",): "bottom"}
# A line of large text and its distance from the body.
DEFAULT_TOLERANCE = "1.3cm"


def discover_page_margins(edit: Edit) -> Iterator[Decision]:
    """Yield one decision for the margins beside the headers and footers that the edit added."""
    sides = [
        MARGIN_SIDES[trail]
        for trail in MARGIN_SIDES
        if any(change.kind == "added" and change.location.trail == trail for change in edit.changes)
    ]
    margins = {side: value for side in sides for value in list_values(edit.versions.end, f"/page/margins/{side}")}
    if not margins or not edit.versions.end.traits.has_formatted_text:
        return

    def build_within_option(argument: str) -> Option:
        near = {f"/page/margins/{side}": parse_length(argument) for side in margins}
        description = f"It may differ by {argument}, since the height of a header or footer can add to it."
        return Option(f"within:{argument}", description, near=near, parameter=Parameter("LENGTH", build_within_option))

    recorded = " and ".join(f"a {side} margin of {POINTS.format_length(value)}" for side, value in margins.items())
    yield Decision(
        id=edit.build_id("page margin", "tolerance"),
        kind="tolerance",
        file=edit.versions.file,
        question=f"Does the request set the margin beside the new header or footer? The recording has {recorded}.",
        options=[Option("exact", "Only the recorded margin passes."), build_within_option(DEFAULT_TOLERANCE)],
        default="within",
        aspects=(Aspect.SPACING,),
        literals=[Measure(value, "pt", 1) for value in margins.values()],
    )
