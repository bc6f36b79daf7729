"""Compares a workbook's formulas with expected ones by their results on other inputs."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import batched, product

from pytest_rea.grading.texts import loosened
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.office.spreadsheet.behaviour.expectations import ExpectedFormula
from pytest_rea.readings.office.spreadsheet.behaviour.input_domains import count_decimals
from pytest_rea.readings.office.spreadsheet.behaviour.probes import (
    Outcome,
    Prober,
    Subject,
    describe_inputs,
    format_result,
    sample_group,
)
from pytest_rea.readings.office.spreadsheet.behaviour.static_comparison import (
    find_hard_coded_constant,
    find_missing_range,
    find_unread_input,
)
from pytest_rea.readings.office.spreadsheet.behaviour.workbook_view import find_sheet, rename_sheets
from pytest_rea.readings.office.spreadsheet.formulas.cell_store import ERRORS, CellStore, Position, build_position
from pytest_rea.readings.office.spreadsheet.formulas.engine import Engine, Result
from pytest_rea.readings.office.spreadsheet.formulas.stored_results import StoredResults, is_same_result
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Formula
from pytest_rea.readings.office.spreadsheet.formulas.tree import (
    Call,
    Node,
    UnsupportedFormula,
    format_tree,
    parse_formula,
)
from pytest_rea.readings.office.spreadsheet.grid import label_of
from pytest_rea.views.limits import Unreadable

# A range lists at most this many differences, each for an equal share of its cells.
MAX_DIFFERENCE_COUNT = 1_000
MAX_CELL_COUNT = 2_000_000
# Rounding a result to this many decimals or more is harmless where the workbook's own results do not show it.
MIN_HARMLESS_DECIMALS = 2
TEXT_LOOSENESS = ("case", "spacing", "punctuation")


def remove_error_handlers(node: Node) -> Node:
    if not isinstance(node, Call):
        return node
    if node.name in ("IFERROR", "IFNA") and node.arguments:
        return remove_error_handlers(node.arguments[0])
    return Call(node.name, [remove_error_handlers(argument) for argument in node.arguments])


def list_expected_forms(formula: Formula, position: Position) -> tuple[Formula, ...]:
    """Return `formula`, and if it handles errors, also the formula that lets them through."""
    try:
        root = parse_formula(formula)
        bare_root = remove_error_handlers(root)
        if bare_root != root:
            return formula, Formula(format_tree(bare_root, position.row, position.column), *position[1:])
    except UnsupportedFormula, RecursionError:
        pass
    return (formula,)


def locate_formula(store: CellStore, expected: ExpectedFormula, sheet: int) -> tuple[Formula, list[Position]]:
    """Return the expected formula and its cells, in the row that has its label if that row is elsewhere."""
    areas, rows = expected.areas, store.grids[sheet].cells
    if sum(len(area.rows) * len(area.columns) for area in areas) > MAX_CELL_COUNT:
        raise Unreadable(f"the check's range {expected.range} has more than {MAX_CELL_COUNT:,} cells")
    formula = Formula(expected.formula, areas[0].top, areas[0].left)
    positions = [build_position(each) for area in areas for each in product([sheet], area.rows, area.columns)]
    if expected.label and label_of(rows.get(areas[0].top, {})) != expected.label:
        labelled_rows = [row for row, cells in rows.items() if label_of(cells) == expected.label]
        if len(labelled_rows) == 1:
            distance = labelled_rows[0] - areas[0].top
            moved = [position._replace(row=position.row + distance) for position in positions]
            return formula.move_down(distance, areas[0].top, areas[0].left), moved
    return formula, positions


def is_equivalent(expected: Result, found: Result, may_round: bool, tolerance: float = 0) -> bool:
    if isinstance(expected, float) and isinstance(found, float) and abs(expected - found) <= tolerance:
        return True
    if isinstance(expected, str) and isinstance(found, str):
        return loosened(expected, TEXT_LOOSENESS) == loosened(found, TEXT_LOOSENESS)
    if may_round and isinstance(expected, float) and isinstance(found, float):
        decimals = max(count_decimals(found), MIN_HARMLESS_DECIMALS)
        return abs(expected - found) <= 0.5 * 0.1**decimals + 1e-9
    return is_same_result(expected, found)


class FormulaComparison:
    """The cells whose formula is not the expected one, grouped by their pair of formulas."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.store = engine.store
        self.groups: defaultdict[tuple[Formula, Formula], list[Position]] = defaultdict(list)
        self.stored_results = StoredResults(engine)
        self.messages: dict[Position, str] = {}
        self.expectations: dict[Formula, ExpectedFormula] = {}

    def is_accepted(self, subject: Subject, outcome: Outcome, may_round: bool) -> bool:
        expectation = self.expectations[subject.expected[0]]
        expected, found = outcome.expected[0], outcome.found[0]
        are_placeholders = expected in expectation.placeholders and found in expectation.placeholders
        return are_placeholders or is_equivalent(expected, found, may_round, expectation.tolerance)

    def add_range(self, expected: Formula, positions: list[Position]) -> None:
        for position in positions:
            cell = self.store.get_cell(position)
            if cell.get("relative") == expected.relative or "part_of" in cell:
                continue
            if "formula" in cell and (found := self.store.get_formula(position)):
                self.groups[expected, found].append(position)
            else:
                self.messages[position] = "it has no formula"

    def compare_groups(self) -> None:
        """Add a message for the cells of each group that behaves differently."""
        samples: dict[tuple[Formula, Formula], list[Subject]] = {}
        for (expected, found), positions in self.groups.items():
            forms = list_expected_forms(expected, positions[0])
            sampled = sample_group(positions, len(self.groups))
            samples[expected, found] = [Subject(position, forms, (found,)) for position in sampled]
        if not samples:
            return
        prober = Prober(self.engine, samples.values(), is_rule=False)
        outcomes = prober.run()
        for pair, sample in samples.items():
            messages = {subject.position: self.judge_subject(subject, outcomes[subject], prober) for subject in sample}
            if failed := next((position for position, message in messages.items() if message), None):
                inherited = f"it has the formula of {self.store.format_position(failed, failed.sheet)}, which differs"
                self.messages |= {position: messages.get(position) or inherited for position in self.groups[pair]}

    def judge_subject(self, subject: Subject, outcomes: list[Outcome], prober: Prober) -> str | None:
        """Return how the formula of `subject` differs from the expected one, or None if it does not."""
        own, position = outcomes[0], subject.position
        is_calculable = self.is_reliable(subject, own.found[0])
        is_comparable = is_calculable and own.expected[0] is not None
        if is_comparable and not self.is_accepted(subject, own, may_round=False):
            if self.stored_results.is_portable_formula(subject.expected[0], position):
                return self.describe_outcome(subject, own)
        elif is_comparable:
            comparable = list(self.list_comparable(outcomes))
            may_round = "ROUND" in subject.found[0].parts and "ROUND" not in subject.expected[0].parts
            for outcome in comparable:
                if not self.is_accepted(subject, outcome, may_round):
                    return self.describe_outcome(subject, outcome)
            if any(not is_same_result(outcome.expected[0], own.expected[0]) for outcome in comparable):
                return None
            return find_hard_coded_constant(self.store, subject) or find_missing_range(prober, subject)
        return find_unread_input(prober, subject) or find_hard_coded_constant(self.store, subject)

    def is_reliable(self, subject: Subject, result: Result) -> bool:
        """Return whether `result`, the engine's for the workbook's own formula and inputs, is the application's."""
        if result is None or result in ERRORS:
            return result is not None and result == self.store.get_value(subject.position)
        return self.stored_results.may_be_stored_as(result, subject.position)

    def list_comparable(self, outcomes: list[Outcome]) -> Iterator[Outcome]:
        """Yield the outcomes in which both results are known, and the other inputs cause no error."""
        has_own_error = outcomes[0].expected[-1] in ERRORS
        for outcome in outcomes[1:]:
            has_error = outcome.expected[0] in ERRORS or (outcome.expected[-1] in ERRORS and not has_own_error)
            if not has_error and outcome.expected[0] is not None and outcome.found[0] is not None:
                yield outcome

    def describe_outcome(self, subject: Subject, outcome: Outcome) -> str:
        found, expected = (format_result(self.store, side[0], subject.position) for side in outcome[:0:-1])
        inputs = describe_inputs(self.store, outcome.inputs, subject)
        formula = subject.expected[0].a1(subject.position.row, subject.position.column).replace('"', "'")
        return f"{inputs}, it is {found}, but {expected} by the expected formula {formula}"


def compare_formulas(engine: Engine, workbook: Json, expectations: list[ExpectedFormula]) -> dict[str, str]:
    """Return a message for each cell that does not behave as its expected formula, by address."""
    comparison, differences = FormulaComparison(engine), {}
    ranges: list[list[Position]] = []
    for expected in expectations:
        sheet = find_sheet(engine.store, workbook, expected.sheet_name)
        if sheet is None:
            cell_count = sum(len(area.rows) * len(area.columns) for area in expected.areas)
            for index in range(min(cell_count, MAX_DIFFERENCE_COUNT)):
                differences[f"{expected.range}, cell {index + 1}"] = "the workbook has no such sheet"
            continue
        text = rename_sheets(engine.store, workbook, expected.formula, expected.sheets)
        formula, positions = locate_formula(engine.store, expected.model_copy(update={"formula": text}), sheet)
        comparison.expectations[formula] = expected
        comparison.add_range(formula, positions)
        ranges.append(positions)
    comparison.compare_groups()
    for positions in ranges if comparison.messages else ():
        for share in batched(positions, -(-len(positions) // MAX_DIFFERENCE_COUNT), strict=False):
            if failed := next((position for position in share if position in comparison.messages), None):
                differences[engine.store.format_position(failed)] = comparison.messages[failed]
    return differences
