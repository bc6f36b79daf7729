"""Adapts the decision about a changed number to the indents of paragraphs and the space around them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pytest_rea.changes.locations import Location
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.literals import LENGTH_UNIT_NAMES
from pytest_rea.decisions.questions import Decision
from pytest_rea.decisions.text_variants import get_fields
from pytest_rea.grading.aspects import Aspect

INDENT_KEYS = ("indent", "right_indent", "first_line_indent")
SPACE_KEYS = ("space_before", "space_after")
# A prompt that mentions one of these may determine the amount.
AMOUNT_ASPECTS = (Aspect.AMOUNT, Aspect.FACTOR, Aspect.LOOK, Aspect.COPY, Aspect.ABOVE, Aspect.BLANK)


def build_hanging_checks(edit: Edit, locations: dict[str, Location]) -> Iterator[dict[str, Any]]:
    """Yield a check for each of `locations`, by pointer, that is a first line's indent back to the margin."""
    for pointer, location in locations.items():
        if location.key == "first_line_indent" and get_fields(location).get("indent") == -location.value:
            # This sum equals the first line's indent exactly if the two indents cancel.
            lookups = {"sum": {"sum": [pointer, pointer, pointer.removesuffix("first_line_indent") + "indent"]}}
            yield edit.build_check(
                "hanging indent", "every", let=lookups, scope=[pointer], meets="[. near {sum} within 1]"
            )


def adapt_to_spacing(edit: Edit, decision: Decision, locations: dict[str, Location]) -> Decision:
    """Return `decision`, which is about a paragraph's indent or spacing, with any amount for a prompt that has none."""
    checks = list(build_hanging_checks(edit, locations))
    exact, *options = decision.options
    options = [option.transform(lambda each: replace(each, checks=[*each.checks, *checks])) for option in options]
    options[-1] = replace(options[-1], cues=[Aspect.SPACING], vetoes=AMOUNT_ASPECTS)
    return replace(decision, options=[exact, *options], literals=LENGTH_UNIT_NAMES)
