"""Finds the inputs that put a formula at each of its thresholds, and on both sides of it."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pytest_rea.readings.office.spreadsheet.behaviour.input_domains import (
    MAX_DECIMALS,
    MINUTE,
    Input,
    InputFinder,
    NumberDomain,
    count_decimals,
    is_number,
)
from pytest_rea.readings.office.spreadsheet.behaviour.input_roles import Boundary, analyze_formula, is_range
from pytest_rea.readings.office.spreadsheet.formulas.cell_store import Position
from pytest_rea.readings.office.spreadsheet.formulas.engine import Query, Result, Scenario
from pytest_rea.readings.office.spreadsheet.formulas.stored_results import select_evenly
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Axis, Formula, Reference, quoted
from pytest_rea.readings.office.spreadsheet.formulas.tree import (
    ArrayConstant,
    Call,
    Constant,
    Node,
    format_tree,
    walk_tree,
)
from pytest_rea.readings.office.spreadsheet.model import Value

MAX_BOUNDARY_COUNT, MAX_KEY_COUNT = 30, 20
# The inputs that are tried as the way to a threshold.
MAX_SOLVED_INPUT_COUNT = 3
# A solution with more decimals than this is not a value that anybody would type.
MAX_TYPED_DECIMALS = 4

type Inputs = Mapping[Position, Value]


class Measurement(NamedTuple):
    """A query whose result locates a threshold.

    With `members`, the result is the threshold, which all of them are compared with. Otherwise it is the distance
    from the threshold.
    """

    query: Query
    members: list[Input]
    is_equality: bool
    is_expected: bool
    # Whether the formula spells out a threshold other than 0, which is not merely a test for a missing value.
    is_literal: bool


def is_nonzero_literal(node: Node) -> bool:
    """Return whether `node` reads no cell, and is not the constant 0."""
    return node != Constant(0) and not any(isinstance(inner, Reference) for inner in walk_tree(node))


class ThresholdSearch:
    """Solves for the thresholds of the formulas at one position, taking each to be linear in an input.

    Args:
        finder: Gives access to the workbook.
        position: The cell of the formulas.
        inputs: The inputs that may vary, the nearest first.
        is_rule: Whether the formulas are conditions of rules, whose thresholds apply to numbers of any size and sign.
    """

    def __init__(self, finder: InputFinder, position: Position, inputs: list[Input], is_rule: bool) -> None:
        self.finder = finder
        self.store = finder.store
        self.position = position
        self.inputs = {each.position: each for each in inputs if is_number(each.value)}
        self.is_rule = is_rule
        candidates = sorted(self.inputs.values(), key=lambda each: each.position[:2] != position[:2])
        self.solved_inputs = [each for each in candidates if each.domain][:MAX_SOLVED_INPUT_COUNT]
        self.measurements: list[Measurement] = []

    def add_formula(self, formula: Formula, is_expected: bool) -> None:
        boundaries = analyze_formula(self.store.expand_names(formula, self.position)).boundaries
        for boundary in boundaries[:MAX_BOUNDARY_COUNT]:
            subject, members = self.resolve_subject(boundary)
            is_literal = any(map(is_nonzero_literal, boundary[:2]))
            for threshold in self.list_thresholds(boundary):
                node = threshold if members else Call("-", [subject, threshold])
                text = format_tree(node, self.position.row, self.position.column)
                query = Query(Formula(text, self.position.row, self.position.column), self.position)
                self.measurements.append(Measurement(query, members, boundary.is_equality, is_expected, is_literal))

    def resolve_subject(self, boundary: Boundary) -> tuple[Node, list[Input]]:
        """Return the inputs in a range that is compared. For a range of formulas, return its first cell instead."""
        subject = boundary.subject
        cells = self.store.resolve_reference(subject, self.position) if isinstance(subject, Reference) else None
        if cells is None or not is_range(subject):
            return subject, []
        positions = self.finder.list_members(cells)
        members = [self.inputs[position] for position in positions if position in self.inputs]
        if members or not positions:
            return subject, members
        sheet, row, column = positions[0]
        return Reference(quoted(self.store.grids[sheet].name), [[Axis("C", True, column), Axis("R", True, row)]]), []

    def list_thresholds(self, boundary: Boundary) -> list[Node]:
        threshold = boundary.threshold
        if isinstance(threshold, ArrayConstant):
            keys = [element.value for row in threshold.rows for element in row]
        elif isinstance(threshold, Reference) and is_range(threshold):
            cells = self.store.resolve_reference(threshold, self.position)
            keys = [self.store.get_value(each) for each in self.store.list_positions(cells)] if cells else []
        else:
            return [threshold]
        return [Constant(key) for key in select_evenly([key for key in keys if is_number(key)], MAX_KEY_COUNT)]

    def build_scenarios(self) -> list[Scenario]:
        """Return the measurements on the workbook's own inputs, and with each solved input one higher."""
        queries = [measurement.query for measurement in self.measurements]
        changes = [{each.position: float(each.value) + 1} for each in self.solved_inputs]
        return [Scenario(inputs, queries) for inputs in [{}, *changes]] if queries else []

    def list_probes(self, results: list[list[Result]]) -> Iterator[Inputs]:
        """Yield the inputs at and around each threshold. `results` are those of `build_scenarios`."""
        for measurement, (base, *moved) in zip(self.measurements, zip(*results, strict=True), strict=True):
            if not isinstance(base, float):
                continue
            if measurement.members and (domain := measurement.members[0].domain):
                for value in self.list_values(measurement, base, domain):
                    yield dict.fromkeys((each.position for each in measurement.members), value)
            for each, distance in zip(self.solved_inputs, moved, strict=True):
                if each.domain and not measurement.members and isinstance(distance, float) and distance != base:
                    solution = float(each.value) - base / (distance - base)
                    for value in self.list_values(measurement, solution, each.domain):
                        yield {each.position: value}

    def list_values(self, measurement: Measurement, solution: float, domain: NumberDomain) -> list[float]:
        """Return the values at and next to `solution` that are worth trying."""
        if not abs(solution) < 1e15:
            return []
        solution, step = round(solution, MAX_DECIMALS + 3), domain.step
        if step != MINUTE and count_decimals(solution) <= MAX_TYPED_DECIMALS:
            step = min(step, 10 ** -count_decimals(solution))
        grid = NumberDomain(domain.low, domain.high, step, domain.values)
        nearest = grid.snap(solution)
        is_exact = math.isclose(nearest, solution, rel_tol=0, abs_tol=1e-8)
        values = [nearest] if measurement.is_expected or not is_exact else []
        if not measurement.is_equality:
            # The last two show a cap or another rate, which rounding may hide next to the threshold.
            reach = (domain.high - domain.low) / 4
            values += [grid.snap(nearest + offset) for offset in (step, -step)]
            values += [domain.snap(nearest + offset) for offset in (reach, -reach) if not measurement.members]
        if self.is_rule and measurement.is_expected:
            return values
        if self.is_rule:
            return [value for value in values if domain.allows_sign(value) or (measurement.is_literal and not value)]
        if measurement.is_expected or measurement.is_literal:
            return [value for value in values if domain.allows_sign(value)]
        return [value for value in values if domain.low <= value <= domain.high]
