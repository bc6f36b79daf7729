"""The text of a shape with several paragraphs, which only joins the texts of those paragraphs."""

from collections.abc import Sequence

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.exemptions import Exemption, ExemptionReason
from pytest_rea.readings.office.slides.templates import SHAPES_WITH_PARAGRAPHS

PARAGRAPHS = f"{SHAPES_WITH_PARAGRAPHS}/paragraphs/*"
PARAGRAPH_DEPTH = PARAGRAPHS.count("/")
CHANGE_SAMPLE_SIZE = 200


def list_new_shape_paragraphs(changes: Sequence[ValueChange]) -> list[Location]:
    """Return the paragraphs that `changes` added to slides, also inside a new shape or slide."""
    coverage = Coverage([PARAGRAPHS])
    additions = (change.location for change in changes[:CHANGE_SAMPLE_SIZE] if change.kind == "added")
    return [
        location
        for addition in additions
        if addition.trail[:1] == ("slides",) and addition.key != "paragraphs"
        for location in addition.walk(lambda each: len(each.trail) > PARAGRAPH_DEPTH)
        if coverage.names(location)
    ]


def list_joined_text_exemptions(changes: Sequence[ValueChange]) -> list[Exemption]:
    """Return the exemption for joined texts, if `changes` added a paragraph. The paragraphs are still compared.

    Otherwise a joined text would require the recorded index of a new paragraph, and forbid an empty last one.
    """
    if not list_new_shape_paragraphs(changes):
        return []
    return [Exemption("value", f"{SHAPES_WITH_PARAGRAPHS}/text", ExemptionReason.DERIVED)]
