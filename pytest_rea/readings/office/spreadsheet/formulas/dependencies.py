"""Orders formula cells so that each comes after the cells that it reads."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from typing import NamedTuple

from pytest_rea.readings.office.spreadsheet.formulas.cell_store import Position, PositionIndex, Range

# A range is a vertex too, so that many formulas over one range share its edges.
type Vertex = Position | Range


def build_range_test(positions: Iterable[Position]) -> Callable[[Range], bool]:
    """Return a function that tells whether a range contains any of `positions`."""
    index = PositionIndex(positions)
    return cache(lambda cells: next(index.find(cells), None) is not None)


class DependencyGraph(NamedTuple):
    # The cells that can be calculated, precedents first.
    order: list[Position]
    dependents: Mapping[Vertex, list[Vertex]]

    def find_dependents(self, positions: Collection[Position]) -> list[Position]:
        """Return `positions` and every cell that reads one of them, directly or not."""
        found: set[Vertex] = set(positions)
        pending = list(found)
        while pending:
            for dependent in self.dependents.get(pending.pop(), ()):
                if dependent not in found:
                    found.add(dependent)
                    pending.append(dependent)
        return [vertex for vertex in found if isinstance(vertex, Position)]


def sort_topologically(
    precedents: Mapping[Position, list[Range]], arrays: Mapping[Position, Range], unknown: Collection[Position]
) -> DependencyGraph:
    """Order the cells of `precedents`. Cells in a cycle or in `unknown` are left out, with all that read them.

    Args:
        precedents: The ranges that each formula reads.
        arrays: The range that each array formula fills.
        unknown: The cells that have no value and cannot be calculated.
    """
    owners: dict[tuple[int, int, int], Position] = {position: position for position in (*precedents, *unknown)}
    for position, (sheet, area) in arrays.items():
        owners |= {(sheet, row, column): position for row in area.rows for column in area.columns}
    index = PositionIndex(owners)
    dependents: defaultdict[Vertex, list[Vertex]] = defaultdict(list)
    waiting_counts: dict[Vertex, int] = {}
    for position, ranges in precedents.items():
        sources: list[Vertex] = []
        for cells in ranges:
            if cells.is_one_cell:
                if owner := owners.get((cells.sheet, cells.area.top, cells.area.left)):
                    sources.append(owner)
                continue
            if cells not in waiting_counts:
                members = [owners[member] for member in index.find(cells)]
                waiting_counts[cells] = len(members)
                for member in members:
                    dependents[member].append(cells)
            if waiting_counts[cells]:
                sources.append(cells)
        waiting_counts[position] = len(sources)
        for source in sources:
            dependents[source].append(position)
    ready: deque[Vertex] = deque(position for position in precedents if not waiting_counts[position])
    order = []
    while ready:
        vertex = ready.popleft()
        if isinstance(vertex, Position):
            order.append(vertex)
        for dependent in dependents.get(vertex, ()):
            waiting_counts[dependent] -= 1
            if not waiting_counts[dependent]:
                ready.append(dependent)
    return DependencyGraph(order, dependents)
