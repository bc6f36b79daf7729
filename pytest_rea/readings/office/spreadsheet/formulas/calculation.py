"""Gives each formula cell the result that follows from its formula."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import groupby
from operator import itemgetter

from pytest_rea.readings.normalization import Json, number
from pytest_rea.readings.office.spreadsheet.display import Formatter
from pytest_rea.readings.office.spreadsheet.formulas.cell_store import Position, build_position, has_unknown_value
from pytest_rea.readings.office.spreadsheet.formulas.dependencies import sort_topologically
from pytest_rea.readings.office.spreadsheet.formulas.engine import Engine, Result, is_volatile
from pytest_rea.readings.office.spreadsheet.formulas.stored_results import StoredResults, is_same_result
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Formula

# The rounds of finding stale results and calculating the cells that depend on them.
MAX_REPAIR_ROUNDS = 5


class Calculation:
    """Writes results into the cells of the engine's store."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.store = engine.store
        # The cells of each distinct formula on each sheet.
        self.groups: dict[tuple[int, str], list[Position]] = {}
        # The number format of each cell whose file stores no result.
        self.codes: dict[Position, str] = {}
        for sheet, grid in enumerate(self.store.grids):
            for formula, members in groupby(grid.formulas, key=itemgetter(0)):
                self.store.formulas.setdefault(formula.relative, formula)
                positions = [build_position((sheet, row, column)) for _, row, column, _ in members]
                self.groups.setdefault((sheet, formula.relative), []).extend(positions)
            self.codes |= {Position(sheet, cell.row, cell.column): code for cell, code in grid.uncalculated}

    @cached_property
    def formatter(self) -> Formatter:
        return Formatter(self.store.epoch)

    def update_results(self) -> None:
        """Calculate the missing results, discard the volatile ones and replace the stale ones."""
        volatile = [
            position
            for (_, relative), positions in self.groups.items()
            if is_volatile(self.store.expand_names(self.store.formulas[relative], positions[0]))
            for position in positions
        ]
        unknown = dict.fromkeys(self.find_dependents(volatile) if volatile else ())
        self.write_results(unknown)
        self.write_results(self.engine.calculate_cells(each for each in self.codes if each not in unknown))
        self.repair_stale_results()

    def find_dependents(self, positions: list[Position]) -> list[Position]:
        """Return `positions` and the formula cells that name one of them, directly or not."""
        precedents = {
            position: self.store.list_ranges(self.store.formulas[relative], position)
            for (_, relative), members in self.groups.items()
            for position in members
        }
        return sort_topologically(precedents, {}, ()).find_dependents(positions)

    def repair_stale_results(self) -> None:
        groups = [[position for position in members if position not in self.codes] for members in self.groups.values()]
        stored_results = StoredResults(self.engine)
        if not stored_results.has_stale_sample(groups):
            return
        everything = [position for members in self.groups.values() for position in members]
        for _ in range(MAX_REPAIR_ROUNDS):
            stale = stored_results.find_stale(everything)
            if not stale:
                return
            candidates = [position for position in self.find_dependents(stale) if self.can_replace(position)]
            results = self.engine.calculate_cells(stored_results.select_portable(candidates))
            self.write_results({position: values for position, values in results.items() if values})

    def can_replace(self, position: Position) -> bool:
        cell = self.store.get_cell(position)
        return "array" not in cell and not has_unknown_value(cell)

    def write_results(self, results: Mapping[Position, list[Result] | None]) -> None:
        for position, values in results.items():
            cell = self.store.get_cell(position)
            formula = self.store.formulas[cell["relative"]]
            is_stored = position not in self.codes
            if is_stored and values and is_same_result(self.store.get_value(position), values[0]):
                continue
            code = cell.get("format", {}).get("number", "") if is_stored else self.codes[position]
            for index, filled in enumerate(self.list_filled_cells(position, cell)):
                filled.pop("value", None)
                filled.pop("text", None)
                filled |= self.describe_result(values[index] if values else None, formula, code)

    def list_filled_cells(self, position: Position, cell: Json) -> Iterable[Json]:
        if "array" not in cell:
            return [cell]
        sheet, area = self.engine.get_filled_range(position)
        return [self.store.grids[sheet].cell(row, column) for row in area.rows for column in area.columns]

    def describe_result(self, result: Result, formula: Formula, code: str) -> Json:
        """Return the `value` and `text` of a cell with `result`, under the number format `code`."""
        if result is None:
            # The cell is then compared by its formula, so that a wrong one cannot pass for having no result.
            return {"value": formula.relative}
        if isinstance(result, float):
            return self.formatter.number(number(result), code) if code else {"value": number(result)}
        return {} if result == "" else {"value": result}
