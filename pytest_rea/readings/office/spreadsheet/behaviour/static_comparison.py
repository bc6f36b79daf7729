"""Judges a formula by its references and constants, where running it shows nothing."""

from pytest_rea.readings.office.spreadsheet.behaviour.input_domains import is_number
from pytest_rea.readings.office.spreadsheet.behaviour.precedents import Precedents
from pytest_rea.readings.office.spreadsheet.behaviour.probes import Prober, Subject, format_result
from pytest_rea.readings.office.spreadsheet.formulas.cell_store import CellStore
from pytest_rea.readings.office.spreadsheet.formulas.engine import Query
from pytest_rea.readings.office.spreadsheet.formulas.stored_results import is_same_result
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Formula
from pytest_rea.readings.office.spreadsheet.formulas.tree import (
    Call,
    Constant,
    Node,
    UnsupportedFormula,
    parse_formula,
    walk_tree,
)

# A formula with one of these reads cells that it does not name.
DYNAMIC_REFERENCE_FUNCTIONS = ("OFFSET", "INDIRECT")
# Whole numbers up to this are more often an index or an option than a result.
MAX_OPTION_NUMBER = 20
MAX_FOLLOWED_FORMULA_COUNT = 1_000


def list_nodes(formula: Formula) -> list[Node]:
    try:
        return list(walk_tree(parse_formula(formula)))
    except UnsupportedFormula:
        return []


def find_unread_input(prober: Prober, subject: Subject) -> str | None:
    """Return a message if the formula of `subject` does not depend on an input of the expected formula."""
    found, store = subject.found[0], prober.store
    if any(name in found.parts for name in DYNAMIC_REFERENCE_FUNCTIONS):
        return None
    read = Precedents(prober.engine, [Query(found, subject.position)]).positions
    expected = Query(subject.expected[0], subject.position)
    for each in prober.finder.find_inputs([expected], set(), MAX_FOLLOWED_FORMULA_COUNT):
        if each.position not in read:
            address = store.format_position(each.position, subject.position.sheet)
            return f"its formula does not read {address}, and the expected formula does"
    return None


def find_missing_range(prober: Prober, subject: Subject) -> str | None:
    """Return a message if the formula of `subject` names only single cells, and fewer than the expected range has.

    No other inputs change a count of cells, so a reference to a cell that has that number would match it.
    """
    store, position = prober.store, subject.position
    found_ranges = store.list_ranges(subject.found[0], position)
    if not all(cells.is_one_cell for cells in found_ranges):
        return None
    read = Precedents(prober.engine, [Query(subject.found[0], position)]).positions
    expected_ranges = store.list_ranges(subject.expected[0], position)
    expected_count = max((len(prober.finder.list_members(cells)) for cells in expected_ranges), default=0)
    if len(read) >= expected_count or any(name in subject.found[0].parts for name in ("ROW", "COLUMN")):
        return None
    return (
        f"its formula reads {len(read)} of the workbook's cells, and the expected formula a range of {expected_count}"
    )


def find_hard_coded_constant(store: CellStore, subject: Subject) -> str | None:
    """Return a message if the formula of `subject` has its result, a new term or a factor of 0 as a constant."""
    expected_nodes, result = list_nodes(subject.expected[0]), store.get_value(subject.position)
    known = [node.value for node in expected_nodes if isinstance(node, Constant)]
    for node in list_nodes(subject.found[0]):
        operands = node.arguments if isinstance(node, Call) else []
        constants = [operand.value for operand in operands if isinstance(operand, Constant)]
        if isinstance(node, Call) and node.name == "*" and 0 in constants:
            return "its formula multiplies by 0, which discards what it reads"
        is_choice = isinstance(node, Call) and node.name == "IF" and len(operands) == 3
        if is_choice and operands[1] == operands[2] and isinstance(operands[1], Constant):
            return "its formula gives one constant whether or not its condition holds"
        for constant in (constant for constant in constants if constant not in (*known, None, "", 0, 1)):
            is_option = isinstance(constant, float) and constant.is_integer() and constant <= MAX_OPTION_NUMBER
            is_term = isinstance(node, Call) and node.name in ("+", "-", "SUM") and is_number(constant)
            is_branch = isinstance(node, Call) and node.name in ("IF", "IFERROR", "MIN", "MAX")
            if is_term or (is_same_result(constant, result) and (is_branch or not is_option)):
                text = format_result(store, constant, subject.position)
                return f"its formula has the constant {text}, and the expected formula does not"
    return None
