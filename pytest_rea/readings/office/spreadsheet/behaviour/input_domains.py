"""The typed cells that formulas depend on, and the other values that each of them may take.

Other values resemble the workbook's own, since right formulas may differ on empty cells, errors, duplicate keys,
unsorted tables and numbers of another sign or precision.
"""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from zlib import crc32

from pytest_rea.readings.office.spreadsheet.areas import LAST_COLUMN, LAST_ROW, Area
from pytest_rea.readings.office.spreadsheet.behaviour.input_roles import Role, Usage, analyze_formula
from pytest_rea.readings.office.spreadsheet.formulas.cell_store import (
    ERRORS,
    CellStore,
    Position,
    Range,
    get_stored_value,
)
from pytest_rea.readings.office.spreadsheet.formulas.engine import Query
from pytest_rea.readings.office.spreadsheet.formulas.stored_results import select_evenly
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Reference
from pytest_rea.readings.office.spreadsheet.formulas.tree import Constant, Node
from pytest_rea.readings.office.spreadsheet.model import Value

# The most cells of a column that tell its precision.
PRECISION_SAMPLE_SIZE = 300
MAX_DECIMALS = 6
MINUTE = 1 / 1440
# How far a number without peers moves: a share of itself, or days for a date.
RELATIVE_SPREAD, DATE_SPREAD = 0.3, 40
MAX_USAGES, MAX_ORDER_SAMPLE_SIZE = 4, 30
# A formula in any other role keeps its result, since its inputs are not varied on its account.
FOLLOWED_ROLES = (Role.VALUE, Role.CATEGORY)
# Gives a text without peers other letters, and keeps its length, case and punctuation.
SHIFTED_LETTERS = str.maketrans("aeiouAEIOU", "eiouaEIOUA")

# The index of a sheet, and the number of a column.
type Column = tuple[int, int]


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def count_decimals(number: float) -> int:
    return next((digits for digits in range(MAX_DECIMALS) if round(number, digits) == number), MAX_DECIMALS)


def get_fraction(*seed: object) -> float:
    """Return a number from 0 to 1 that depends only on `seed`."""
    return crc32(repr(seed).encode()) * 2654435761 % 2**32 / 2**32


@dataclass(frozen=True)
class NumberDomain:
    """The multiples of `step` from `low` to `high`. `values` are those that the workbook has."""

    low: float
    high: float
    step: float
    values: frozenset[float]

    def snap(self, number: float) -> float:
        multiple = round(number / self.step) * self.step
        return multiple if self.step == MINUTE else round(multiple, MAX_DECIMALS)

    def allows_sign(self, number: float) -> bool:
        """Return whether the workbook's own values include the sign of `number`, or zero if it is zero."""
        return (number > 0 and self.high > 0) or (number < 0 and self.low < 0) or self.low <= number <= self.high


@dataclass
class Input:
    """A typed cell. It takes one of `choices` if there are any, and else a number of `domain`."""

    position: Position
    value: Value
    choices: list[Value]
    domain: NumberDomain | None
    # Whether a formula reads it as one of a range, rather than by itself.
    is_in_range: bool

    def draw_value(self, *seed: object) -> Value:
        """Return another value, the same one for the same `seed`."""
        fraction = get_fraction(*self.position, *seed)
        if self.domain is None:
            index = int(fraction * len(self.choices))
            return self.choices[index - 1] if self.choices[index] == self.value else self.choices[index]
        return self.domain.snap(self.domain.low + fraction * (self.domain.high - self.domain.low))


def build_number_domain(cells: list[dict[str, object]], numbers: list[float]) -> NumberDomain:
    """Return the domain of a column of `cells`, whose values are `numbers`."""
    stamps = [str(cell["value"]) for cell in cells if isinstance(cell.get("value"), str)]
    if stamps:
        step = MINUTE if any(":" in stamp for stamp in stamps) else 1
    else:
        # A price of 4.00 may have cents, although its value is whole.
        displayed = str(cells[0].get("text", "")).partition(".")[2]
        step = 10 ** -min(
            max(*map(count_decimals, select_evenly(numbers, PRECISION_SAMPLE_SIZE)), sum(map(str.isdigit, displayed))),
            MAX_DECIMALS,
        )
    low, high = min(numbers), max(numbers)
    if low == high:
        spread = DATE_SPREAD if stamps and low > 1 else abs(low) * RELATIVE_SPREAD
        if not stamps and low != math.floor(low):
            step = min(step, 10 ** math.floor(math.log10(spread)))
        spread = max(spread, step)
        low, high = low - spread if abs(low) > spread else low, high + spread
    return NumberDomain(low, high, step, frozenset(numbers))


class InputFinder:
    """Finds the inputs of formulas in `store`. With `fills_blanks`, an empty cell in a formula's row is one."""

    def __init__(self, store: CellStore, fills_blanks: bool = False) -> None:
        self.store = store
        self.fills_blanks = fills_blanks
        self.list_members = cache(self.find_members)
        self.get_peers = cache(self.find_peers)
        self.get_domain = cache(self.build_domain)
        self.get_choices = cache(self.build_choices)
        self.get_column_order = cache(self.find_column_order)

    def is_heading(self, position: Position) -> bool:
        """Return whether `position` is in a row of typed texts that starts a table."""
        rows = self.store.grids[position.sheet].cells
        cells, above = rows.get(position.row, {}), rows.get(position.row - 1, {})
        is_text = (isinstance(get_stored_value(cell, self.store.epoch), str) for cell in cells.values())
        has_formula = any("formula" in cell for cell in cells.values())
        return not has_formula and all(is_text) and (not above or len(above) * 2 <= len(cells))

    def list_row(self, position: Position) -> list[Position]:
        return self.store.list_positions(Range(position.sheet, Area(position.row, 1, position.row, LAST_COLUMN)))

    def find_members(self, cells: Range) -> list[Position]:
        """Return the data in `cells`: no headings, and in a range that runs past its table, only that table."""
        members = []
        for _, group in groupby(self.store.list_positions(cells), key=lambda position: position.column):
            positions = list(group)
            if len(cells.area.rows) > 1:
                while positions and self.is_heading(positions[0]):
                    del positions[0]
            if positions and positions[-1].row < cells.area.bottom:
                positions = self.select_main_table(positions)
            members += positions
        return members

    def select_main_table(self, positions: list[Position]) -> list[Position]:
        """Return the longest run of `positions` without an empty row, less a last row of totals."""
        rows = self.store.grids[positions[0].sheet].cells
        runs = [[positions[0]]]
        for position in positions[1:]:
            if not rows.get(position.row - 1):
                runs.append([])
            runs[-1].append(position)
        run = max(runs, key=len)
        if len(run) > 2:
            last, previous = (
                {key: cell.get("relative") for key, cell in rows[run[index].row].items()} for index in (-1, -2)
            )
            if any(relative and relative != previous.get(key) for key, relative in last.items()):
                return run[:-1]
        return run

    def find_peers(self, sheet: int, column: int) -> tuple[Position, ...]:
        """Return the typed cells of the table in `column`."""
        members = self.list_members(Range(sheet, Area(1, column, LAST_ROW, column)))
        return tuple(position for position in members if "formula" not in self.store.get_cell(position))

    def find_column_order(self, sheet: int, column: int) -> list[tuple[int, int]]:
        """Return each column that `column` is never below, with 1, or never above, with -1, as an end is to a start."""
        signs: defaultdict[int, set[int]] = defaultdict(set)
        peers = self.get_peers(sheet, column)
        for position in select_evenly(peers, MAX_ORDER_SAMPLE_SIZE) if len(peers) > 1 else ():
            value = self.store.get_value(position)
            for other in self.list_row(position):
                other_value = self.store.get_value(other)
                if isinstance(value, int | float) and isinstance(other_value, int | float) and value != other_value:
                    signs[other.column].add(1 if value > other_value else -1)
        return [(other_column, min(found)) for other_column, found in signs.items() if len(found) == 1]

    def build_domain(self, source: Column | Position, is_date: bool) -> NumberDomain | None:
        """Return the domain of the dates and times, or else of the numbers, in a column or in one cell."""
        cells, numbers = [], []
        for cell in map(self.store.get_cell, [source] if isinstance(source, Position) else self.get_peers(*source)):
            value = get_stored_value(cell, self.store.epoch)
            if is_number(value) and isinstance(cell["value"], str) == is_date:
                cells.append(cell)
                numbers.append(float(value or 0))
        return build_number_domain(cells, numbers) if numbers else None

    def build_choices(self, source: Range | Column, is_text: bool) -> list[Value]:
        """Return the distinct texts or numbers in a range or in a column, the most frequent first."""
        positions = self.list_members(source) if isinstance(source, Range) else self.get_peers(*source)
        values = Counter(map(self.store.get_value, positions))
        kept = (value for value, _ in values.most_common() if value is not None and value not in ("", *ERRORS))
        return [value for value in kept if isinstance(value, str) == is_text]

    def build_input(
        self, position: Position, usages: list[tuple[Usage, Position]], read: set[Position]
    ) -> Input | None:
        """Return the input at `position`, or None if it must keep its value.

        Args:
            position: A typed cell.
            usages: How it is used, each with the position of the formula that uses it.
            read: The cells that the formulas under test name one by one.
        """
        value, roles = self.store.get_value(position), {usage.role for usage, _ in usages}
        is_quantity = is_number(value) and Role.VALUE in roles
        if value is None:
            return self.build_blank_input(position, usages) if self.fills_blanks else None
        if value in ERRORS or Role.SORTED_KEYS in roles:
            return None
        if Role.DISTINCT_KEYS in roles and not (is_quantity and Role.CATEGORY not in roles):
            return None
        if roles == {Role.CRITERION} and position not in read:
            is_label = any(position[:2] == origin[:2] or position[::2] == origin[::2] for _, origin in usages)
            if is_label:
                return None
        is_in_range = any(len(usage.reference.corners) > 1 for usage, _ in usages)
        is_per_row = any(
            position[:2] == origin[:2] and not usage.reference.rows[0].is_fixed
            for usage, origin in usages
            if usage.reference.rows
        )
        column = position.sheet, position.column
        is_column = is_in_range or is_per_row
        if is_quantity and Role.CATEGORY not in roles:
            is_date = isinstance(self.store.get_cell(position)["value"], str)
            domain = self.get_domain(column, is_date) if is_column else None
            if domain is None or value not in domain.values:
                domain = self.get_domain(position, is_date)
            return Input(position, value, [], domain, is_in_range)
        choices = self.list_choices(value, usages, column if is_column else None)
        if roles == {Role.VALUE} and isinstance(value, str) and choices in ([], [value]):
            choices = [value.translate(SHIFTED_LETTERS)]
        return Input(position, value, choices, None, is_in_range) if choices not in ([], [value]) else None

    def build_blank_input(self, position: Position, usages: list[tuple[Usage, Position]]) -> Input | None:
        """Return the input for an empty cell, which takes the values of its column and the texts it is compared to."""
        if not any(position[:2] == origin[:2] for _, origin in usages):
            return None
        column = position.sheet, position.column
        choices = self.get_choices(column, False) or self.list_choices("", usages, column)
        return Input(position, "", choices, None, False) if any(choices) else None

    def list_choices(self, value: Value, usages: list[tuple[Usage, Position]], column: Column | None) -> list[Value]:
        is_text = isinstance(value, str)
        choices = self.get_choices(column, is_text) if column else []
        for usage, origin in usages[:MAX_USAGES]:
            counterpart = self.resolve_counterpart(usage.counterpart, origin)
            if isinstance(counterpart, Range) and not counterpart.is_one_cell and len(choices) < 2:
                choices = self.get_choices(counterpart, is_text)
            elif isinstance(counterpart, str) and is_text and counterpart.casefold() not in map(fold_case, choices):
                choices = [counterpart, *choices]
        return choices

    def resolve_counterpart(self, node: Node | None, origin: Position) -> Range | Value | None:
        if isinstance(node, Reference):
            return self.store.resolve_reference(node, origin)
        return node.value if isinstance(node, Constant) else None

    def find_inputs(self, queries: Iterable[Query], read: set[Position], limit: int | None = None) -> list[Input]:
        """Return the inputs of `queries`, the nearest first. `limit` bounds the formula cells that are followed."""
        usages: defaultdict[Position, list[tuple[Usage, Position]]] = defaultdict(list)
        pending = deque((query.formula, query.position) for query in queries)
        seen_ranges: set[tuple[Range, Role]] = set()
        followed: set[Position] = set()
        while pending:
            formula, origin = pending.popleft()
            for usage in analyze_formula(self.store.expand_names(formula, origin)).usages:
                cells = self.store.resolve_reference(usage.reference, origin)
                if cells is None or min(cells.area) < 1 or (cells, usage.role) in seen_ranges:
                    continue
                seen_ranges.add((cells, usage.role))
                corner = Position(cells.sheet, cells.area.top, cells.area.left)
                for position in [corner] if cells.is_one_cell else self.list_members(cells):
                    precedent = self.store.get_formula(position)
                    if precedent is None:
                        if len(usages[position]) < MAX_USAGES or usage.role is not usages[position][-1][0].role:
                            usages[position].append((usage, origin))
                    elif position not in followed and len(followed) != limit and usage.role in FOLLOWED_ROLES:
                        followed.add(position)
                        pending.append((precedent, position))
        inputs = (self.build_input(position, found, read) for position, found in usages.items())
        return [each for each in inputs if each]


def fold_case(value: Value) -> str:
    return str(value).casefold()
