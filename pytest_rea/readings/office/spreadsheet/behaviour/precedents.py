"""Everything that some formulas read, directly or through other formulas."""

from collections.abc import Iterable

from pytest_rea.readings.office.spreadsheet.formulas.cell_store import Position, Range
from pytest_rea.readings.office.spreadsheet.formulas.dependencies import sort_topologically
from pytest_rea.readings.office.spreadsheet.formulas.engine import Engine, Job, Query


class Precedents:
    """The precedents of `queries`.

    Attributes:
        ranges: The ranges that each formula cell among them reads.
        positions: Every cell with content among them.
    """

    def __init__(self, engine: Engine, queries: Iterable[Query]) -> None:
        self.engine = engine
        self.store = engine.store
        self.ranges: dict[Position, list[Range]] = {}
        self.positions: set[Position] = set()
        pending = [cells for query in queries for cells in self.list_ranges(query)]
        # For each range's first row and columns, the last row that was visited. A growing range adds only its end.
        bottoms: dict[tuple[int, int, int, int], int] = {}
        while pending:
            sheet, area = pending.pop()
            key = sheet, area.top, area.left, area.right
            visited_bottom = bottoms.get(key, area.top - 1)
            if area.bottom <= visited_bottom:
                continue
            bottoms[key] = area.bottom
            for position in self.store.list_positions(Range(sheet, area._replace(top=visited_bottom + 1))):
                if position not in self.positions and (formula := self.store.get_formula(position)):
                    self.ranges[position] = self.list_ranges(Query(formula, position))
                    pending += self.ranges[position]
                self.positions.add(position)

    def list_ranges(self, query: Query) -> list[Range]:
        job = self.engine.build_job(query)
        return job.ranges if job else self.store.list_ranges(query.formula, query.position)

    def build_jobs(self) -> dict[Position, Job]:
        """Return the formula cells that the engine can calculate, precedents first."""
        jobs = {position: self.engine.build_cell_job(position) for position in self.ranges}
        trusted = {position: job for position, job in jobs.items() if job}
        arrays = self.engine.find_arrays(trusted)
        graph = sort_topologically({position: job.ranges for position, job in trusted.items()}, arrays, ())
        return {position: trusted[position] for position in graph.order}

    def find_frozen_cells(self, recalculated: Iterable[Position]) -> set[Position]:
        """Return the cells that must keep their values, since a formula that is not `recalculated` reads them."""
        queries = []
        for position in self.ranges.keys() - set(recalculated):
            if formula := self.store.get_formula(position):
                queries.append(Query(formula, position))
        frozen = Precedents(self.engine, queries).positions
        for position in recalculated:
            formula = self.store.get_formula(position)
            translation = self.engine.translate(Query(formula, position)) if formula else None
            for cells in translation.inlined_ranges if translation else ():
                frozen.update(self.store.list_positions(cells))
        return frozen
