"""Calculates formulas over a workbook's cells. A formula that it cannot be trusted with has an unknown result."""

import json
import math
import subprocess
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pytest_rea.grading.machine_faults import record_machine_fault
from pytest_rea.readings.office.spreadsheet.areas import LAST_COLUMN, LAST_ROW, Area
from pytest_rea.readings.office.spreadsheet.formulas.cell_store import (
    CellStore,
    Position,
    Range,
    get_stored_value,
    has_unknown_value,
)
from pytest_rea.readings.office.spreadsheet.formulas.dependencies import build_range_test, sort_topologically
from pytest_rea.readings.office.spreadsheet.formulas.functions import VOLATILE_FUNCTIONS
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Axis, Formula
from pytest_rea.readings.office.spreadsheet.formulas.terms import Precedent
from pytest_rea.readings.office.spreadsheet.formulas.translation import Translator, Variant
from pytest_rea.readings.office.spreadsheet.formulas.tree import UnsupportedFormula, parse_formula
from pytest_rea.readings.office.spreadsheet.model import Value
from pytest_rea.readings.subprocess_reader import parse_response, run_subprocess
from pytest_rea.views.limits import Unreadable

CALCULATOR_PATH = str(Path(__file__).with_name("calculator.py"))
# The cell visits of one run. The most expensive formulas beyond it are unknown, on every machine alike.
MAX_COST = 100_000_000
# In CPU seconds: the least that an evaluation gets, and the total that failed evaluations may use.
MIN_TIMEOUT, MAX_FAILURE_SECONDS = 2.0, 30.0
# The wall-clock backstop for the whole subprocess.
MAX_SECONDS = 300
# What IronCalc returns for a formula that it cannot calculate.
ENGINE_ERRORS = ("#NAME?", "#ERROR!", "#N/IMPL!", "#CIRC!", "#SPILL!", "#CALC!")
DEFAULT_VARIANT = Variant()
ONE_CELL = (1, 1)

# A formula's result. None means that it is unknown.
type Result = Value | None


class Translation(NamedTuple):
    """A formula as IronCalc receives it. It also serves the other rows of its column, unless it `depends_on_row`."""

    formula: Formula
    precedents: list[Precedent]
    depends_on_row: bool
    depends_on_application: bool
    inlined_ranges: list[Range]
    # For each precedent, its sheet, columns and weight, and the axes of its first and last row.
    extents: list[tuple[int, int, int, int, Axis, Axis]]


class Query(NamedTuple):
    """A formula to evaluate as if it were at `position`. It does not replace that cell."""

    formula: Formula
    position: Position
    variant: Variant = DEFAULT_VARIANT


class Scenario(NamedTuple):
    """Queries to evaluate with other values in some cells."""

    inputs: Mapping[Position, Value]
    queries: Sequence[Query]


class Job(NamedTuple):
    """A translated formula in one cell, with the ranges that it reads and its cost in cell visits."""

    text: str
    ranges: list[Range]
    cost: int
    # The rows and columns that it fills.
    size: tuple[int, int] = ONE_CELL


def is_volatile(formula: Formula) -> bool:
    """Return whether `formula` calls a function of the clock or of random numbers."""
    return any(isinstance(part, str) and part.removesuffix("()") in VOLATILE_FUNCTIONS for part in formula.parts)


def get_array_size(cell: Mapping[str, Any]) -> tuple[int, int]:
    """Return the numbers of rows and columns that the formula of `cell` fills."""
    size = cell.get("array", {})
    return size.get("rows", 1), size.get("columns", 1)


def get_extent(precedent: Precedent, origin: Position) -> tuple[int, int, int, int, Axis, Axis]:
    """Return what `Translation.extents` has for `precedent`. Resolving that is quicker than resolving a reference."""
    area = precedent.resolve(origin).area
    rows = precedent.reference.rows or [Axis("R", True, 1), Axis("R", True, LAST_ROW)]
    return precedent.sheet, area.left, area.right, precedent.weight, rows[0], rows[-1]


def convert_result(value: Value | None) -> Result:
    if isinstance(value, float) and not math.isfinite(value):
        return "#NUM!"
    return None if value in ENGINE_ERRORS else "" if value is None else value


def find_affordable_cost(costs: list[int]) -> float:
    """Return the highest cost of a single job at which all jobs up to it total at most `MAX_COST`."""
    totals: defaultdict[int, int] = defaultdict(int)
    for cost in costs:
        totals[cost] += cost
    total = 0
    for cost in sorted(totals):
        total += totals[cost]
        if total > MAX_COST:
            return cost - 1
    return math.inf


class Engine:
    def __init__(self, store: CellStore) -> None:
        self.store = store
        # By formula, variant, array flag, sheet and column, and then by the row if the translation depends on it.
        self.translations: defaultdict[Hashable, dict[int | None, Translation | None]] = defaultdict(dict)

    def translate(self, query: Query, is_array_formula: bool = False) -> Translation | None:
        """Return the translation of `query`, or None if the engine is not trusted with it."""
        formula, position, variant = query
        key = formula, variant, is_array_formula, position.sheet, position.column
        by_row = self.translations[key]
        if None in by_row:
            return by_row[None]
        if position.row in by_row:
            return by_row[position.row]
        translator = Translator(self.store, position, variant)
        try:
            root = parse_formula(self.store.expand_names(formula, position))
            term = translator.translate_root(root, is_array_formula)
            translation = Translation(
                Formula(term.text, position.row, position.column),
                term.precedents,
                translator.depends_on_row,
                translator.depends_on_application,
                translator.inlined_ranges,
                [get_extent(precedent, position) for precedent in term.precedents],
            )
        except UnsupportedFormula, RecursionError:
            translation = None
        by_row[position.row if translator.depends_on_row else None] = translation
        return translation

    def build_job(self, query: Query, size: tuple[int, int] = ONE_CELL) -> Job | None:
        translation, position = self.translate(query, size != ONE_CELL), query.position
        if translation is None:
            return None
        ranges, cost = [], 1
        for sheet, left, right, weight, first_row, last_row in translation.extents:
            top = bottom = first_row.at(position.row)
            if last_row is not first_row:
                top, bottom = sorted((top, last_row.at(position.row)))
            if top < 1 or bottom > LAST_ROW:
                return None
            cost += (bottom - top + 1) * (right - left + 1) * weight
            ranges.append(Range(sheet, Area(top, left, bottom, right)))
        return Job(translation.formula.a1(position.row, position.column), ranges, cost, size)

    def build_cell_job(self, position: Position) -> Job | None:
        """Return the job for the formula that the cell at `position` has."""
        cell = self.store.get_cell(position)
        formula = self.store.formulas.get(cell.get("relative", "")) or self.store.get_formula(position)
        if formula is None or not (0 < position.row <= LAST_ROW and position.column <= LAST_COLUMN):
            return None
        return self.build_job(Query(formula, position), get_array_size(cell) if "array" in cell else ONE_CELL)

    def get_filled_range(self, position: Position) -> Range:
        """Return the cells that the formula at `position` fills."""
        height, width = get_array_size(self.store.get_cell(position))
        sheet, row, column = position
        return Range(sheet, Area(row, column, row + height - 1, column + width - 1))

    def calculate_cells(self, positions: Iterable[Position]) -> dict[Position, list[Result] | None]:
        """Calculate the formulas at `positions`. Every other cell has its stored value.

        Returns:
            For each position, the values of the cells that its formula fills, row by row. It is None if the formula
            is unknown or circular, or reads a cell that is.
        """
        jobs = {position: self.build_cell_job(position) for position in positions}
        max_cost = find_affordable_cost([job.cost for job in jobs.values() if job])
        affordable = {position: job for position, job in jobs.items() if job and job.cost <= max_cost}
        arrays = self.find_arrays(jobs)
        values, unknown = self.collect_values(affordable.values(), jobs.keys(), arrays.values())
        graph = sort_topologically(
            {position: job.ranges for position, job in affordable.items()},
            arrays,
            unknown | (jobs.keys() - affordable.keys()),
        )
        formulas = [self.describe_cell_job(position, affordable[position]) for position in graph.order]
        [rows] = self.run_calculator(values, [([], formulas)]) if formulas else [[]]
        results: dict[Position, list[Result] | None] = dict.fromkeys(jobs)
        failed = set()
        for position, row in zip(graph.order, rows, strict=True):
            results[position] = cell_results = [convert_result(value) for value in row or ()]
            if not cell_results or None in cell_results:
                failed.add(position)
        return results | dict.fromkeys(graph.find_dependents(failed))

    def find_arrays(self, jobs: Mapping[Position, Job | None]) -> dict[Position, Range]:
        """Return the range that each array formula among `jobs` fills."""
        candidates = [position for position, job in jobs.items() if job is None or job.size != ONE_CELL]
        return {each: self.get_filled_range(each) for each in candidates if "array" in self.store.get_cell(each)}

    def describe_cell_job(self, position: Position, job: Job) -> list[Any]:
        return [*position, job.text, *job.size, job.cost]

    def evaluate_scenarios(
        self, scenarios: Sequence[Scenario], recalculated: Mapping[Position, Job] | None = None
    ) -> list[list[Result]]:
        """Return the results of each scenario's queries. Volatile functions return fixed values.

        Args:
            scenarios: The inputs and the queries of each evaluation.
            recalculated: The formula cells that follow the inputs, precedents first. Others keep their stored value.
        """
        recalculated = recalculated or {}
        jobs = {query: self.build_job(query) for scenario in scenarios for query in scenario.queries}
        costs = [job.cost for scenario in scenarios for query in scenario.queries if (job := jobs[query])]
        max_cost = find_affordable_cost(costs)
        affordable = {query: job for query, job in jobs.items() if job and job.cost <= max_cost}
        arrays = self.find_arrays(recalculated).values()
        values, unknown = self.collect_values([*affordable.values(), *recalculated.values()], recalculated, arrays)
        if unknown:
            graph = sort_topologically({position: job.ranges for position, job in recalculated.items()}, {}, unknown)
            is_unknown = build_range_test(unknown | (recalculated.keys() - set(graph.order)))
            affordable = {query: job for query, job in affordable.items() if not any(map(is_unknown, job.ranges))}
        shared = [self.describe_cell_job(position, job) for position, job in recalculated.items()]
        evaluations = []
        for inputs, queries in scenarios:
            query_jobs = [affordable[query] for query in queries if query in affordable]
            formulas = [self.describe_query_job(index, job) for index, job in enumerate(query_jobs)]
            evaluations.append(([[*position, value] for position, value in inputs.items()], shared + formulas))
        outputs = self.run_calculator(values, evaluations) if affordable else [[] for _ in scenarios]
        results = []
        for scenario, output in zip(scenarios, outputs, strict=True):
            has_failed = None in output[: len(shared)]
            query_results = (None if has_failed or not row else convert_result(row[0]) for row in output[len(shared) :])
            results.append([next(query_results) if query in affordable else None for query in scenario.queries])
        return results

    def describe_query_job(self, index: int, job: Job) -> list[Any]:
        """Queries are evaluated on a sheet after the workbook's own."""
        column, row = divmod(index, LAST_ROW)
        return [len(self.store.grids), row + 1, column + 1, job.text, 1, 1, job.cost]

    def collect_values(
        self, jobs: Iterable[Job], calculated: Collection[Position], arrays: Collection[Range]
    ) -> tuple[list[list[Any]], set[Position]]:
        """Return the stored values that `jobs` read apart from `calculated` and `arrays`, and the unknown cells."""
        # Plain tuples are quicker to make.
        positions: set[tuple[int, int, int]] = set()
        # For each band of columns on a sheet, its intervals of rows.
        intervals: defaultdict[tuple[int, int, int], set[tuple[int, int]]] = defaultdict(set)
        for job in jobs:
            for sheet, (top, left, bottom, right) in job.ranges:
                if top == bottom and left == right:
                    positions.add((sheet, top, left))
                else:
                    intervals[sheet, left, right].add((top, bottom))
        for (sheet, left, right), rows in intervals.items():
            next_row = 1
            for top, bottom in sorted(rows):
                if bottom >= next_row:
                    positions.update(self.store.index.find(Range(sheet, Area(max(top, next_row), left, bottom, right))))
                    next_row = bottom + 1
        positions.difference_update(calculated, *map(self.store.index.find, arrays) if arrays else ())
        values, unknown = [], set()
        for position in positions:
            cell = self.store.get_cell(position)
            if has_unknown_value(cell):
                unknown.add(Position(*position))
            elif (value := get_stored_value(cell, self.store.epoch)) is not None:
                values.append([*position, value])
        return values, unknown

    def run_calculator(self, values: list[list[Any]], evaluations: list[tuple[list[Any], list[Any]]]) -> list[Any]:
        """Return, for each evaluation and each of its formulas, the values that it fills, or None if it failed.

        Raises:
            Unreadable: The cells alone exceed the subprocess's memory or time limit.
            ReaderFault: The calculator or IronCalc is broken.
        """
        sheets = range(len(self.store.grids))
        request = {
            "sheet_count": len(sheets) + 1,
            "values": values,
            "hidden_rows": [(sheet, row) for sheet in sheets for row in self.store.list_hidden_rows(sheet)],
            "evaluations": evaluations,
            "min_timeout": MIN_TIMEOUT,
            "max_failure_seconds": MAX_FAILURE_SECONDS,
        }
        try:
            output = run_subprocess([CALCULATOR_PATH], json.dumps(request).encode(), MAX_SECONDS)
            response = parse_response(output)
        except subprocess.TimeoutExpired:
            raise Unreadable(record_machine_fault(f"its formulas take over {MAX_SECONDS} s to calculate")) from None
        except Unreadable as error:
            raise Unreadable(f"its formulas cannot be calculated: {error}") from None
        if response["has_machine_fault"]:
            record_machine_fault("a formula exceeds the calculator's timeout, or crashes it")
        results: list[Any] = response["evaluations"]
        return results
