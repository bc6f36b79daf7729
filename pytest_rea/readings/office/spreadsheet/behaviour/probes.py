"""Evaluates expected formulas beside a workbook's own, on the workbook's inputs and on others."""

import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Sequence
from datetime import timedelta
from functools import cached_property
from itertools import chain, zip_longest
from typing import NamedTuple

from pytest_rea.grading.messages.previews import preview
from pytest_rea.readings.normalization import number
from pytest_rea.readings.office.spreadsheet.behaviour.input_domains import Input, InputFinder
from pytest_rea.readings.office.spreadsheet.behaviour.precedents import Precedents
from pytest_rea.readings.office.spreadsheet.behaviour.thresholds import Inputs, ThresholdSearch
from pytest_rea.readings.office.spreadsheet.formulas.cell_store import CellStore, Position
from pytest_rea.readings.office.spreadsheet.formulas.engine import Engine, Query, Result, Scenario
from pytest_rea.readings.office.spreadsheet.formulas.stored_results import select_evenly
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Formula
from pytest_rea.readings.office.spreadsheet.formulas.translation import Variant
from pytest_rea.readings.office.spreadsheet.model import Value
from pytest_rea.readings.office.spreadsheet.number_formats import date_text, time_text

# Without floating-point noise, two ways to one number round and compare alike.
NOISELESS = Variant(rounding="all")
# The scenarios in which every input changes at once, and the tries to keep a row's numbers in their order.
BULK_ROUND_COUNT, MAX_DRAW_COUNT = 6, 8
# For each subject that is probed in detail: the inputs that change one by one, and the choices tried for each.
MAX_SINGLE_INPUT_COUNT, MAX_CHOICE_COUNT = 8, 6
MAX_FOLLOWED_FORMULA_COUNT = 20
# In cell visits. Setting a value or a formula, and starting an evaluation, each cost about as much as this many.
MAX_COST, VALUE_COST, FORMULA_COST, SCENARIO_COST = 12_000_000, 20, 100, 15_000
MAX_INPUTS_SHOWN = 3
# It is large, so that a number which a formula should not read also changes a maximum.
EXTRA_INPUT_OFFSET = 100_003
NUMERAL = re.compile(r"(?<![A-Z$\d.])\d+(?:\.\d+)?")
# The cells that are probed in all, and those among them that are probed in detail, in all and for each group.
SAMPLE_SIZE, DETAILED_SAMPLE_SIZE, DETAILED_GROUP_SIZE = 300, 24, 4


class Subject(NamedTuple):
    """The formulas to compare at one cell. A formula has one on each side, and rules one for each condition."""

    position: Position
    expected: tuple[Formula, ...]
    found: tuple[Formula, ...]

    def list_queries(self) -> list[Query]:
        return [Query(formula, self.position, NOISELESS) for formula in (*self.expected, *self.found)]


class Outcome(NamedTuple):
    """A subject's results with `inputs` in place of the workbook's own values."""

    inputs: Inputs
    expected: list[Result]
    found: list[Result]


def describe_inputs(store: CellStore, inputs: Inputs, subject: Subject) -> str:
    """Return a phrase such as `with C3 = 19`, for the `inputs` that the expected formulas of `subject` name."""
    ranges = [cells for formula in subject.expected for cells in store.list_ranges(formula, subject.position)]
    named = [position for position in inputs if any(cells.contains(position) for cells in ranges)] or list(inputs)
    assignments = []
    for position in named[:MAX_INPUTS_SHOWN]:
        address = store.format_position(position, subject.position.sheet)
        assignments.append(f"{address} = {format_result(store, inputs[position], position)}")
    if len(named) > MAX_INPUTS_SHOWN:
        assignments.append(f"{len(named) - MAX_INPUTS_SHOWN} more changed")
    return f"with {', '.join(assignments)}" if inputs else "with the workbook's own inputs"


def format_result(store: CellStore, value: Result, position: Position) -> str:
    """Return `value` for a message, as a date or a time if the cell at `position` is one."""
    if isinstance(value, str):
        return f"'{preview(value, 30).strip('"')}'"
    if value is None or isinstance(value, bool):
        return str(value).upper()
    cell_value = store.get_cell(position).get("value")
    if isinstance(cell_value, str) and not isinstance(store.get_value(position), str) and 0 <= value < 2_900_000:
        is_date = "-" in cell_value[1:]
        return date_text(store.epoch + timedelta(days=value)) if is_date else time_text(value * 86_400)
    return str(number(round(value, 9)))


def sample_group(positions: list[Position], group_count: int) -> list[Position]:
    """Return the cells to probe in one of `group_count` groups, each of which has the same formulas throughout."""
    return select_evenly(positions, max(SAMPLE_SIZE // group_count, 2))


class Prober:
    """Probes groups of subjects. Each is tried with all inputs changed, and those in `detailed` input by input too."""

    def __init__(
        self, engine: Engine, groups: Collection[list[Subject]], is_rule: bool, fills_blanks: bool = False
    ) -> None:
        subjects = list(chain.from_iterable(groups))
        interleaved = zip_longest(*(select_evenly(group, DETAILED_GROUP_SIZE) for group in groups))
        self.engine = engine
        self.store = engine.store
        self.subjects = subjects
        self.detailed = select_evenly(list(filter(None, chain.from_iterable(interleaved))), DETAILED_SAMPLE_SIZE)
        self.is_rule = is_rule
        self.finder = InputFinder(engine.store, fills_blanks)
        queries = [query for subject in subjects for query in subject.list_queries()]
        precedents = Precedents(engine, queries)
        self.recalculated = precedents.build_jobs()
        self.frozen = precedents.find_frozen_cells(self.recalculated)
        for translation in filter(None, map(engine.translate, queries)):
            self.frozen.update(chain.from_iterable(map(self.store.list_positions, translation.inlined_ranges)))
        self.named_cells = {
            Position(cells.sheet, cells.area.top, cells.area.left)
            for subject in subjects
            for formula in subject.found
            for cells in self.store.list_ranges(formula, subject.position)
            if cells.is_one_cell
        }
        self.inputs = {each.position: each for each in self.find_inputs(subjects)}
        self.shared_cost = SCENARIO_COST + sum(job.cost + FORMULA_COST for job in self.recalculated.values())

    @cached_property
    def expected_positions(self) -> set[Position]:
        """The cells that any expected formula reads, directly or through other formulas."""
        queries = [Query(formula, subject.position) for subject in self.detailed for formula in subject.expected]
        return Precedents(self.engine, queries).positions | self.inputs.keys()

    def find_inputs(self, subjects: list[Subject], limit: int | None = None) -> list[Input]:
        queries = [
            Query(formula, subject.position)
            for subject in subjects
            for formula in (subject.expected + subject.found if self.is_rule else subject.expected)
        ]
        inputs = self.finder.find_inputs(queries, self.named_cells, limit)
        return [each for each in inputs if each.position not in self.frozen]

    def run(self) -> dict[Subject, list[Outcome]]:
        """Return each subject's outcomes: first on the workbook's own inputs, then the simplest changes first."""
        probes: list[tuple[Inputs, list[Subject]]] = [({}, self.subjects)]
        probes += [(self.draw_all_inputs(index), self.subjects) for index in range(BULK_ROUND_COUNT) if self.inputs]
        probes = self.select_affordable(probes, min_count=3)
        probes[1:1] = self.select_affordable(list(self.list_detailed_probes()), min_count=6)
        scenarios = [self.build_scenario(*probe) for probe in probes]
        outcomes: defaultdict[Subject, list[Outcome]] = defaultdict(list)
        all_results = self.engine.evaluate_scenarios(scenarios, self.recalculated)
        for (inputs, subjects), results in zip(probes, map(iter, all_results), strict=True):
            for subject in subjects:
                expected, found = ([next(results) for _ in side] for side in (subject.expected, subject.found))
                outcomes[subject].append(Outcome(inputs, expected, found))
        return outcomes

    def build_scenario(self, inputs: Inputs, subjects: Sequence[Subject]) -> Scenario:
        return Scenario(inputs, [query for subject in subjects for query in subject.list_queries()])

    def estimate_cost(self, scenario: Scenario) -> int:
        jobs = filter(None, map(self.engine.build_job, scenario.queries))
        return self.shared_cost + VALUE_COST * len(scenario.inputs) + sum(job.cost + FORMULA_COST for job in jobs)

    def select_affordable(
        self, probes: list[tuple[Inputs, list[Subject]]], min_count: int
    ) -> list[tuple[Inputs, list[Subject]]]:
        """Return the first of `probes` that cost `MAX_COST` in all, and at least `min_count` of them."""
        cost = 0
        for count, probe in enumerate(probes):
            cost += self.estimate_cost(self.build_scenario(*probe))
            if cost > MAX_COST and count >= min_count:
                return probes[:count]
        return probes

    def draw_all_inputs(self, round_index: int) -> Inputs:
        """Return another value for each input. Numbers stay distinct within a column, where it has room."""
        values: dict[Position, Value] = {}
        taken: defaultdict[tuple[int, int], set[Value]] = defaultdict(set)
        for position, each in self.inputs.items():
            values[position] = value = self.draw_input(each, round_index, values, taken[position[::2]])
            taken[position[::2]].add(value)
        return {position: value for position, value in values.items() if value != self.inputs[position].value}

    def draw_input(self, each: Input, seed: int, values: Inputs, taken: Container[Value]) -> Value:
        if each.domain is None:
            return each.draw_value(seed)
        fallback = each.value
        for index in range(MAX_DRAW_COUNT):
            value = each.draw_value(seed, index)
            if value != each.value and self.keeps_row_order(each, float(value), values):
                if value not in taken:
                    return value
                fallback = value
        return fallback

    def keeps_row_order(self, each: Input, value: float, values: Inputs) -> bool:
        """Return whether `value` keeps the order that its column has with another input's in all rows."""
        sheet, row, column = each.position
        for other_column, sign in self.finder.get_column_order(sheet, column):
            other = self.inputs.get(Position(sheet, row, other_column))
            if other and other.domain and sign * (value - float(values.get(other.position, other.value))) <= 0:
                return False
        return True

    def list_detailed_probes(self) -> Iterator[tuple[Inputs, list[Subject]]]:
        """Yield the probes of the detailed subjects in turn, each with its thresholds first."""
        inputs, searches = {}, {}
        for subject in self.detailed:
            nearby = self.find_inputs([subject], MAX_FOLLOWED_FORMULA_COUNT)
            inputs[subject] = [self.inputs[each.position] for each in nearby if each.position in self.inputs]
            search = searches[subject] = ThresholdSearch(self.finder, subject.position, inputs[subject], self.is_rule)
            for formula in (*subject.expected, *subject.found):
                search.add_formula(formula, is_expected=formula in subject.expected)
        scenarios = {subject: search.build_scenarios() for subject, search in searches.items()}
        results = iter(self.engine.evaluate_scenarios(list(chain(*scenarios.values())), self.recalculated))
        queues = []
        for subject, search in searches.items():
            threshold_probes = search.list_probes([next(results) for _ in scenarios[subject]])
            probes = chain(threshold_probes, self.list_single_probes(inputs[subject]), self.list_extra_probes(subject))
            distinct = {(len(probe), *next(iter(probe.items()))): probe for probe in probes}
            queues.append([(probe, [subject]) for probe in distinct.values()])
        yield from filter(None, chain.from_iterable(zip_longest(*queues)))

    def list_extra_probes(self, subject: Subject) -> Iterator[Inputs]:
        """Yield a change of each number that only the workbook's own formula reads. Its result must not follow.

        A cell that holds a constant of the expected formula, such as a rate, may stand for that constant.
        """
        constants = set()
        for formula in subject.expected:
            for numeral in NUMERAL.findall(formula.a1(subject.position.row, subject.position.column)):
                constants |= {float(numeral), float(numeral) / 100, float(numeral) * 100}
        queries = [Query(formula, subject.position) for formula in subject.found]
        extras = []
        for each in self.finder.find_inputs(queries, self.named_cells, MAX_FOLLOWED_FORMULA_COUNT):
            is_extra = each.position not in self.expected_positions and each.position not in self.frozen
            if is_extra and each.domain and float(each.value) not in constants:
                extras.append(each)
        for each in select_evenly(extras, MAX_SINGLE_INPUT_COUNT):
            yield {each.position: float(each.value) + EXTRA_INPUT_OFFSET}

    def list_single_probes(self, inputs: list[Input]) -> Iterator[Inputs]:
        """Yield changes of one input. The ends of a range also become its largest and its smallest number."""
        columns: defaultdict[tuple[int, int], list[Input]] = defaultdict(list)
        for each in inputs:
            if each.is_in_range:
                columns[each.position[::2]].append(each)
        ends = [each for column in columns.values() for each in (column[-1], column[0])][:MAX_SINGLE_INPUT_COUNT]
        singles = [each for each in inputs if not each.is_in_range][:MAX_SINGLE_INPUT_COUNT]
        for each in singles + ends:
            if each.domain is None:
                yield from ({each.position: value} for value in each.choices[:MAX_CHOICE_COUNT] if value != each.value)
                continue
            domain = each.domain
            yield {each.position: self.draw_input(each, BULK_ROUND_COUNT, {}, domain.values)}
            if each.is_in_range and len(domain.values) > 2:
                extremes = (domain.snap(domain.high + domain.step), domain.snap(domain.low - domain.step))
                yield from ({each.position: value} for value in extremes if domain.allows_sign(value))
        # With one category in all rows, every row of a range counts.
        for column in columns.values():
            for value in select_evenly(column[0].choices, MAX_CHOICE_COUNT):
                yield {each.position: value for each in column if each.domain is None}
