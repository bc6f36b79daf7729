"""What the checks that compare with the capture look at, worked out in one walk rather than by a grading a value."""

from collections.abc import Hashable, Iterable
from typing import Any

from pytest_rea.changes.locations import Location
from pytest_rea.grading.checks.member_checks import is_blank
from pytest_rea.grading.diff.filtered_views import FilteredView, Part
from pytest_rea.grading.diff.pattern_marks import IN_SCOPE, UNORDERED, Near, shared_patterns
from pytest_rea.grading.documents import Document
from pytest_rea.grading.query.patterns import Progress
from pytest_rea.grading.query.selectors import KeyPath
from pytest_rea.grading.similarity import distance_between
from pytest_rea.grading.verdicts import Check


class ComparedValues:
    """One check on one document. The walk is the evaluator's own, so exemptions mean here what they mean there."""

    def __init__(self, check: Check, document: Document) -> None:
        start = Progress(frozenset(), {}).at([shared_patterns(check, document.format)])
        self.side = FilteredView(check, document, start, str)
        self.steps: dict[KeyPath, dict[Any, Progress]] = {}

    def progress_at(self, location: Location) -> Progress | None:
        """Return the state of pattern matching at `location`, or None if the check excludes it."""
        parent = location.parent
        if parent is None:
            return self.side.top.progress
        if (steps := self.steps.get(parent.trail)) is None:
            outer = self.progress_at(parent)
            steps = self.steps[parent.trail] = self.side.steps_into(Part(parent.value, outer)) if outer else {}
        if self.side.drops_blanks and location.is_member and is_blank(location.value):
            return None
        return steps.get(location.key)

    def get_marks(self, location: Location) -> set[Hashable] | None:
        progress = self.progress_at(location)
        if progress is None or (self.side.is_scoped and IN_SCOPE not in progress.marks):
            return None
        return progress.marks

    def compares_subtree(self, location: Location) -> bool:
        """Return whether `location` is compared, with no exemption inside it."""
        progress = self.progress_at(location)
        if progress is None or self.get_marks(location) is None or self.side.drops_blanks:
            return False
        reaches_in = any(node.keys or node.wildcards or node.selectors for node in progress.nodes)
        return not reaches_in and progress.marks <= {IN_SCOPE}

    def compares_value(self, location: Location, other: Any) -> bool:
        if (marks := self.get_marks(location)) is None:
            return False
        return all(distance_between(location.value, other) > mark.distance for mark in marks if isinstance(mark, Near))

    def compares_presence(self, location: Location) -> bool:
        counted = location.walk(prune=lambda inner: self.progress_at(inner) is None)
        return any(inner.is_leaf and self.get_marks(inner) is not None for inner in counted)

    def compares_position(self, member: Location) -> bool:
        progress = self.progress_at(member)
        return progress is not None and UNORDERED not in progress.marks and self.compares_presence(member)


def list_compared_values(checks: Iterable[Check], document: Document | None, *kinds: str) -> list[ComparedValues]:
    return [ComparedValues(check, document) for check in checks if document and check["kind"] in kinds]
