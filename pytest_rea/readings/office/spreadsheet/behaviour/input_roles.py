"""Finds how a formula uses each of its references, which decides what other values its inputs may take."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from pytest_rea.readings.office.spreadsheet.formulas.functions import CRITERIA_START, LOOKUP_FUNCTIONS
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Axis, Formula, Reference
from pytest_rea.readings.office.spreadsheet.formulas.tree import (
    COMPARISON_OPERATORS,
    ArrayConstant,
    Call,
    Constant,
    Node,
    UnsupportedFormula,
    get_number,
    parse_formula,
)

ORDERING_CRITERION = re.compile(r"[<>]=?(-?\d+(?:\.\d+)?)?")
# The functions that use only the position or the size of a range, or whose references cannot be followed.
POSITION_FUNCTIONS = ("ROW", "ROWS", "COLUMN", "COLUMNS", "INDIRECT", "OFFSET")
# The functions whose arguments from this index on select something, rather than being a quantity.
FIRST_SELECTOR_INDEX = {"INDEX": 1, "LARGE": 1, "SMALL": 1, "ROUND": 1, "LEFT": 1, "RIGHT": 1, "MID": 1}


class Role(Enum):
    # A quantity or a text to calculate with.
    VALUE = auto()
    # Tested for equality, so it may take only the values that occur elsewhere.
    CATEGORY = auto()
    # What a range is searched for. Another formula may spell it out instead.
    CRITERION = auto()
    # The keys of an exact lookup, which must stay distinct.
    DISTINCT_KEYS = auto()
    # The keys of an approximate lookup, which must stay in order.
    SORTED_KEYS = auto()


class Usage(NamedTuple):
    """`counterpart` is what the reference is tested against, and so a source of other values for it."""

    reference: Reference
    role: Role
    counterpart: Node | None = None


class Boundary(NamedTuple):
    """The result may jump or bend where `subject` equals `threshold`. A range stands for each of its cells."""

    subject: Node
    threshold: Node
    is_equality: bool = False


def is_range(node: Node) -> bool:
    return isinstance(node, Reference) and len(node.corners) > 1


def is_text(node: Node) -> bool:
    return isinstance(node, Constant) and isinstance(node.value, str)


def select_line(table: Node, letter: str, index: int) -> Node:
    """Return the row or column of `table` at the zero-based `index`. `letter` is `R` or `C`."""
    if isinstance(table, ArrayConstant):
        lines = table.rows if letter == "R" else list(zip(*table.rows, strict=False))
        return ArrayConstant([list(line) for line in lines[index : index + 1]])
    if not isinstance(table, Reference):
        return table
    first = next((axis for axis in table.corners[0] if axis.letter == letter), None)
    if first is None:
        return table
    line = Axis(letter, first.is_fixed, first.amount + index)
    corners = [[line if axis.letter == letter else axis for axis in corner] for corner in table.corners]
    return table._replace(corners=corners)


class FormulaAnalysis:
    """The usages and boundaries of one formula."""

    def __init__(self, formula: Formula) -> None:
        self.usages: list[Usage] = []
        self.boundaries: list[Boundary] = []
        try:
            self.visit(parse_formula(formula), Role.VALUE)
        except UnsupportedFormula, RecursionError:
            self.usages = [Usage(reference, Role.VALUE) for reference in formula.references]

    def visit(self, node: Node, role: Role, counterpart: Node | None = None) -> None:
        if isinstance(node, Reference):
            self.usages.append(Usage(node, role, counterpart))
        elif not isinstance(node, Call) or node.name in POSITION_FUNCTIONS:
            return
        elif node.name in COMPARISON_OPERATORS:
            self.visit_comparison(node)
        elif node.name in CRITERIA_START:
            self.visit_criteria(node)
        elif node.name in LOOKUP_FUNCTIONS and len(node.arguments) > 1:
            self.visit_lookup(node)
        else:
            self.visit_call(node, role)

    def visit_call(self, call: Call, role: Role) -> None:
        name, arguments = call
        if name in ("MIN", "MAX") and len(arguments) == 2 and not any(map(is_range, arguments)):
            self.boundaries.append(Boundary(arguments[0], arguments[1]))
        for index, argument in enumerate(arguments):
            is_switch = name in ("CHOOSE", "SWITCH") and index == 0
            if is_switch or index >= FIRST_SELECTOR_INDEX.get(name, len(arguments)):
                self.visit(argument, Role.CATEGORY if is_switch else Role.CRITERION)
            else:
                self.visit(argument, role)

    def visit_comparison(self, call: Call) -> None:
        subject, other = call.arguments
        if is_range(other) or isinstance(subject, Constant):
            subject, other = other, subject
        if call.name not in ("=", "<>"):
            self.boundaries.append(Boundary(subject, other))
            self.visit(subject, Role.VALUE)
            self.visit(other, Role.VALUE)
        elif other in (Constant(""), Constant(0)):
            # A test for a missing value, which other inputs never are.
            self.visit(subject, Role.VALUE)
        else:
            self.visit(subject, Role.CATEGORY if isinstance(subject, Reference) else Role.VALUE, other)
            self.visit(other, Role.CRITERION, subject)
            if not is_range(subject) and not is_text(other):
                self.boundaries.append(Boundary(subject, other, is_equality=True))

    def visit_criteria(self, call: Call) -> None:
        start = CRITERIA_START[call.name]
        pairs = call.arguments[start:] if call.name.endswith("S") else call.arguments[:2]
        for cells in call.arguments[:start] if call.name.endswith("S") else call.arguments[2:] or pairs[:1]:
            if call.name != "COUNTIF":
                self.visit(cells, Role.VALUE)
        for cells, criterion in zip(pairs[::2], pairs[1::2], strict=False):
            is_concatenated = isinstance(criterion, Call) and criterion.name == "&"
            prefix, operand = (
                criterion.arguments if isinstance(criterion, Call) and is_concatenated else [criterion] * 2
            )
            ordering = ORDERING_CRITERION.fullmatch(str(prefix.value)) if isinstance(prefix, Constant) else None
            if ordering and (ordering[1] or is_concatenated):
                self.boundaries.append(Boundary(cells, Constant(float(ordering[1])) if ordering[1] else operand))
                self.visit(cells, Role.VALUE)
                self.visit(
                    operand, Role.VALUE if is_concatenated and isinstance(operand, Reference) else Role.CRITERION
                )
            else:
                self.visit(cells, Role.CATEGORY)
                self.visit(criterion, Role.CRITERION, cells)

    def visit_lookup(self, call: Call) -> None:
        name, (key, table, *rest) = call
        keys, results = table, rest[:1] if name in ("LOOKUP", "XLOOKUP") else []
        if name in ("VLOOKUP", "HLOOKUP") and rest:
            letter, index = "C" if name == "VLOOKUP" else "R", get_number(rest[0])
            keys = select_line(table, letter, 0)
            results = [table if index is None else select_line(table, letter, int(index) - 1)]
            self.visit(rest[0], Role.CRITERION)
        elif name == "LOOKUP" and not rest:
            keys = select_line(table, "C", 0)
        mode = rest[{"MATCH": 0, "XMATCH": 0, "XLOOKUP": 2}.get(name, 1) :][:1]
        is_approximate = get_number(mode[0]) != 0 if mode else not name.startswith("X")
        if isinstance(keys, Call):
            self.visit(keys, Role.DISTINCT_KEYS)
            self.freeze_compared_ranges(keys)
        else:
            self.visit(keys, Role.SORTED_KEYS if is_approximate else Role.DISTINCT_KEYS)
        if is_approximate and not isinstance(keys, Call):
            self.boundaries.append(Boundary(key, keys))
            self.visit(key, Role.VALUE)
        elif isinstance(key, Reference) and not any(axis.is_fixed for axis in key.rows):
            self.visit(key, Role.CATEGORY, keys)
        elif isinstance(key, Call) and key.name != "&":
            self.visit(key, Role.VALUE)
        else:
            self.visit(key, Role.CRITERION, keys)
        for result in results:
            self.visit(result, Role.VALUE)

    def freeze_compared_ranges(self, node: Node) -> None:
        """The ranges in `MATCH(1,(A:A=x)*(B:B=y),0)` are keys too."""
        if isinstance(node, Reference) and is_range(node):
            self.usages.append(Usage(node, Role.DISTINCT_KEYS))
        for argument in node.arguments if isinstance(node, Call) else ():
            self.freeze_compared_ranges(argument)


@lru_cache(maxsize=1024)
def analyze_formula(formula: Formula) -> FormulaAnalysis:
    return FormulaAnalysis(formula)
