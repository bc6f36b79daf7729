"""Which values of a view some patterns name."""

from collections.abc import Iterable
from typing import Any

from pytest_rea.changes.locations import Location
from pytest_rea.grading.query.patterns import PatternNode, Progress
from pytest_rea.grading.values import CONTAINERS


class Coverage:
    def __init__(self, patterns: Iterable[str]) -> None:
        tree = PatternNode()
        for pattern in patterns:
            tree.add_pattern(pattern, True)
        self.top = Progress(frozenset(), {}).at([tree])
        # For each container that was stepped into, by its id: itself, so that the id stays its own, and the steps.
        self.entered: dict[int, tuple[Location, dict[Any, Progress]]] = {}

    def progress_at(self, location: Location) -> Progress:
        container = location.parent
        if container is None:
            return self.top
        if id(container) not in self.entered:
            self.entered[id(container)] = container, self.progress_at(container).into(container.value, {})
        return self.entered[id(container)][1][location.key]

    def names(self, location: Location) -> bool:
        return bool(self.progress_at(location).marks)

    def covers(self, location: Location) -> bool:
        """Whether a pattern names this value, or one that it is in."""
        return any(map(self.names, location.ancestors))

    def reaches_into(self, location: Location) -> bool:
        """Whether a pattern names something inside this value."""
        inside = isinstance(location.value, CONTAINERS)
        return inside and any(self.names(inner) for inner in location.walk() if inner is not location)
