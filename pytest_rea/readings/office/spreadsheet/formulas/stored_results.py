"""Finds the stored results that do not follow from their formulas.

A result is stale only if no application could have calculated it. Applications differ in many details, so a formula
whose result may depend on one of them keeps its stored result.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from pytest_rea.readings.office.spreadsheet.formulas.cell_store import ERRORS, Position, Range, has_unknown_value
from pytest_rea.readings.office.spreadsheet.formulas.engine import Engine, Query, Result, Scenario
from pytest_rea.readings.office.spreadsheet.formulas.functions import (
    CRITERIA_START,
    LOOKUP_FUNCTIONS,
    ROUNDING_FUNCTIONS,
    SIGNATURES,
)
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Formula
from pytest_rea.readings.office.spreadsheet.formulas.translation import Variant
from pytest_rea.readings.office.spreadsheet.formulas.tree import (
    COMPARISON_OPERATORS,
    Call,
    Constant,
    parse_formula,
    walk_tree,
)
from pytest_rea.readings.office.spreadsheet.model import Value

RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-9, 1e-9
# The cells that are checked in a workbook, and the least for each distinct formula. Any stale one has all checked.
SAMPLE_SIZE, MIN_GROUP_SAMPLE_SIZE = 1_000, 4
# In cell visits, for each distinct formula.
MAX_GROUP_SAMPLE_COST = 500_000
OTHER_VARIANTS = (Variant("forced"), Variant("everywhere"), Variant(rounding="none"), Variant(rounding="all"))
# Text that some locale reads as a number, a date or a boolean.
NUMERIC_TEXT = re.compile(r"[\W_]*\d[\d\W_]*|.*\d+[-/.:]\d.*|\d+[- ][A-Za-z]{3}.*|true|false", re.IGNORECASE)
NUMERIC_CRITERION = re.compile(r"[<>=]+-?\d+")
# Characters that are special in a criterion, as a wildcard or in a regular expression.
PATTERN_CHARACTER = re.compile(r"[*?~]")
REGEX_CHARACTER = re.compile(r"[*?~.+^$()\[\]|\\]")
MATCHING_FUNCTIONS = {*CRITERIA_START, *LOOKUP_FUNCTIONS, "SEARCH", "SWITCH", "UNIQUE", "SORT", "RANK"}
DISCONTINUOUS_FUNCTIONS = {*MATCHING_FUNCTIONS, *ROUNDING_FUNCTIONS, *COMPARISON_OPERATORS, "MOD", "QUOTIENT"}
DISCONTINUOUS_FUNCTIONS |= {"HOUR", "MINUTE", "SECOND", "RANK.EQ", "RANK.AVG"}
FIRST_UNAMBIGUOUS_DATE = 61
MAX_EXACT_DIGITS = 12


def is_same_result(first: Result, second: Result) -> bool:
    """Return whether two results are equal apart from floating-point noise."""
    if isinstance(first, int | float) and isinstance(second, int | float):
        return math.isclose(first, second, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE)
    return first == second


def select_evenly[Item](items: Sequence[Item], count: int) -> list[Item]:
    """Return at most `count` of `items`, evenly spaced, with the first and the last."""
    if len(items) <= count:
        return list(items)
    return [items[index * (len(items) - 1) // max(count - 1, 1)] for index in range(count)]


class InputSummary:
    """The properties of a formula's inputs on which applications may disagree."""

    def __init__(self, values: Iterable[Value | None] = ()) -> None:
        self.texts: set[str] = set()
        self.has_ambiguous_type = False
        # A number that the reading rounded, to 15 digits or to whole seconds.
        self.has_rounded_number = False
        self.has_small_number = False
        for value in values:
            if isinstance(value, str):
                self.texts.add(value)
                self.has_ambiguous_type |= value in ERRORS or bool(NUMERIC_TEXT.fullmatch(value))
            elif isinstance(value, bool):
                self.has_ambiguous_type = True
            else:
                self.has_rounded_number |= float(f"{value or 0:.{MAX_EXACT_DIGITS}g}") != (value or 0)
                self.has_small_number |= (value or 0) < FIRST_UNAMBIGUOUS_DATE


class StoredResults:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.store = engine.store
        self.summaries: dict[Range, InputSummary] = {}

    def has_stale_sample(self, groups: list[list[Position]]) -> bool:
        """Return whether a sample of each group, which is the cells of one formula, has a stale result."""
        sample = []
        for positions in filter(None, groups):
            job = self.engine.build_cell_job(positions[-1])
            size = min(SAMPLE_SIZE // len(groups), MAX_GROUP_SAMPLE_COST // (job.cost if job else 1))
            sample += select_evenly(positions, max(size, MIN_GROUP_SAMPLE_SIZE))
        return bool(self.find_stale(sample))

    def find_stale(self, positions: list[Position]) -> list[Position]:
        """Return those of `positions` whose result does not follow from the stored values of their precedents."""
        self.summaries.clear()
        stale = self.select_portable(self.find_mismatches(positions, [Variant()]))
        return self.find_mismatches(stale, OTHER_VARIANTS, is_unknown_a_match=False)

    def find_mismatches(
        self, positions: list[Position], variants: Sequence[Variant], is_unknown_a_match: bool = True
    ) -> list[Position]:
        """Return those of `positions` whose stored result none of `variants` gives."""
        queries = []
        for position in positions:
            cell, formula = self.store.get_cell(position), self.store.get_formula(position)
            is_error = str(cell.get("value")).startswith(("#", "Err:"))
            if formula and "array" not in cell and not is_error and not has_unknown_value(cell):
                queries += [Query(formula, position, variant) for variant in variants]
        [results] = self.engine.evaluate_scenarios([Scenario({}, queries)])
        matches: defaultdict[Position, bool] = defaultdict(bool)
        for query, result in zip(queries, results, strict=True):
            is_match = is_unknown_a_match if result is None else self.may_be_stored_as(result, query.position)
            matches[query.position] |= is_match
        return [position for position, is_match in matches.items() if not is_match]

    def may_be_stored_as(self, result: Value, position: Position) -> bool:
        """Return whether an application could store the value at `position` where the engine calculates `result`."""
        stored, cell = self.store.get_value(position), self.store.get_cell(position)
        if is_same_result(stored, result) or result in ("#VALUE!", "#NUM!"):
            # These errors are how the engine refuses an argument that an application may convert.
            return True
        if isinstance(stored, str) and isinstance(result, str):
            return stored.replace(",", ".") == result.replace(",", ".")
        if stored == "" or isinstance(stored, str) or isinstance(result, str) or stored is None:
            # A reference to an empty cell may be stored as an empty text.
            return stored == "" and result == 0
        if isinstance(cell.get("value"), str):
            # Dates and times are read to the second.
            return abs(stored - result) < 1 / 86_400
        # A workbook may be set to calculate with the precision that it displays.
        return "text" in cell and any(round(result, digits) == stored for digits in range(7))

    def select_portable(self, positions: list[Position]) -> list[Position]:
        """Return those of `positions` whose formula has one result in every application and locale."""
        return [each for each in positions if self.is_portable_formula(self.store.get_formula(each), each)]

    def summarize_range(self, cells: Range) -> InputSummary:
        if cells not in self.summaries:
            values = [self.store.get_value(position) for position in self.store.list_positions(cells)]
            has_empty_cells = len(values) < len(cells.area.rows) * len(cells.area.columns)
            self.summaries[cells] = InputSummary([*values, None] if has_empty_cells else values)
        return self.summaries[cells]

    def is_portable_formula(self, formula: Formula | None, position: Position) -> bool:
        translation = self.engine.translate(Query(formula, position)) if formula else None
        if formula is None or translation is None or translation.depends_on_application:
            return False
        nodes = list(walk_tree(parse_formula(self.store.expand_names(formula, position))))
        names = {node.name for node in nodes if isinstance(node, Call)}
        literals = [node.value for node in nodes if isinstance(node, Constant) and isinstance(node.value, str)]
        ranges = [precedent.resolve(position) for precedent in translation.precedents]
        summaries = [self.summarize_range(cells) for cells in ranges]
        summaries.append(InputSummary(text for text in literals if not NUMERIC_CRITERION.fullmatch(text)))
        if any(summary.has_ambiguous_type for summary in summaries):
            return False
        if names & DISCONTINUOUS_FUNCTIONS and any(summary.has_rounded_number for summary in summaries):
            return False
        reads_dates = any("d" in SIGNATURES[name].leading for name in names & SIGNATURES.keys())
        if reads_dates and any(summary.has_small_number for summary in summaries):
            return False
        if not names & {*MATCHING_FUNCTIONS, *COMPARISON_OPERATORS}:
            return True
        criteria = set(literals)
        for cells, summary in zip(ranges, summaries, strict=False):
            criteria |= summary.texts if cells.is_one_cell else set()
        return not self.has_ambiguous_match(criteria, summaries, is_pattern=bool(names & MATCHING_FUNCTIONS))

    def has_ambiguous_match(self, criteria: set[str], summaries: list[InputSummary], is_pattern: bool) -> bool:
        """Return whether a setting for case, wildcards or partial matches changes what `criteria` match."""
        special = REGEX_CHARACTER if self.store.has_match_settings else PATTERN_CHARACTER
        for criterion in criteria:
            if not criterion.isascii() or (is_pattern and special.search(criterion)):
                return True
            # Applications differ on whether an empty text is an empty cell.
            tests_emptiness = is_pattern and (criterion in ("", "=") or criterion.startswith("<>"))
            if tests_emptiness and any("" in summary.texts for summary in summaries[:-1]):
                return True
            folded = criterion.lstrip("<>=").casefold()
            if not self.store.has_match_settings or not folded:
                continue
            for text in (text for summary in summaries for text in summary.texts - criteria):
                if folded == text.casefold() or (is_pattern and folded in text.casefold()):
                    return True
        return False
