"""How far a workbook's numbers and sizes may differ between the programs that save it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.grading.documents import Document
from pytest_rea.grading.similarity import distance_between
from pytest_rea.grading.values import is_number

MARGINS = ("/sheets/*/print/margins/*",)
OBJECT_LENGTHS = tuple(f"/sheets/*/objects/*/place/{key}" for key in ("x", "y", "width", "height"))
# The reading rounds each size to a whole number, so sizes that are nearly equal may be 1 apart.
SIZE_TOLERANCE = 1

FORMULA_RESULTS = "/sheets/*/rows/*/cells/[*][formula*==]/value"
PIVOT_RESULTS = "/sheets/*/pivot_tables/*/results/*/*"
PIVOT_TOTALS = "/sheets/*/pivot_tables/*/totals/*"
# Programs agree on this many digits of the largest operand. The reading keeps 15.
RELIABLE_DIGITS = 13
# A tolerance stays this many digits below the smallest number, and below 1.
PROTECTED_DIGITS = 5
MAX_RESIDUE, MAX_RESIDUE_BITS = 1e-6, 10
MAX_COLUMNS_NAMED = 4


def list_cells(document: Document) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each cell of a workbook with the letters of its column."""
    for sheet in document.view["sheets"]:
        for row in sheet["rows"]:
            yield from row["cells"].items()


def is_cancellation_residue(magnitude: float) -> bool:
    """Whether a tiny `magnitude` has only a few significant bits, as what a subtraction leaves in place of 0 has."""
    scaled_mantissa = math.frexp(magnitude)[0] * 2**MAX_RESIDUE_BITS
    return magnitude < MAX_RESIDUE and math.isclose(scaled_mantissa, round(scaled_mantissa), rel_tol=1e-13)


def compute_tolerance(numbers: Iterable[float]) -> float:
    """Return an absolute tolerance that covers rounding errors in `numbers` and confuses none of them with 0."""
    magnitudes = [abs(number) for number in numbers if number] or [1]
    rounding_exponent = math.ceil(math.log10(max(*magnitudes, 1))) - RELIABLE_DIGITS
    rounding_error = 10.0**rounding_exponent
    significant = [each for each in magnitudes if each > rounding_error or not is_cancellation_residue(each)]
    protected_exponent = math.floor(math.log10(min([1, *significant]))) - PROTECTED_DIGITS
    return float(f"1e{min(rounding_exponent, protected_exponent)}")


def is_unrounded(value: Any) -> bool:
    """Whether `value` has so many digits that a calculation produced it."""
    return type(value) is float and float(f"{value:.{RELIABLE_DIGITS - 1}g}") != value


def find_number_tolerances(end: Document) -> dict[str, float]:
    """Return a tolerance for the results of formulas and pivot tables, and for columns with unrounded numbers."""
    numbers: defaultdict[str, set[float]] = defaultdict(set)
    typed_numbers: defaultdict[str, set[float]] = defaultdict(set)
    has_formulas = False
    for letters, cell in list_cells(end):
        value = cell.get("value")
        if type(value) is int or type(value) is float:
            numbers[letters].add(value)
            if "formula" in cell:
                has_formulas = True
            else:
                typed_numbers[letters].add(value)
    unrounded_columns = [letters for letters, values in typed_numbers.items() if any(map(is_unrounded, values))]
    all_numbers = [number for column in numbers.values() for number in column]
    tolerances = {}
    if has_formulas:
        tolerances[FORMULA_RESULTS] = compute_tolerance(all_numbers)
    if len(unrounded_columns) > MAX_COLUMNS_NAMED:
        tolerances["/sheets/*/rows/*/cells/*/value"] = compute_tolerance(all_numbers)
    else:
        for letters in sorted(unrounded_columns):
            tolerances[f"/sheets/*/rows/*/cells/{letters}/value"] = compute_tolerance(numbers[letters])
    tables = [table for sheet in end.view["sheets"] for table in sheet.get("pivot_tables", ())]
    rows = [row for table in tables for row in (*table.get("results", ()), table.get("totals", ()))]
    if results := [value for row in rows for value in row if is_number(value)]:
        tolerances |= dict.fromkeys((PIVOT_RESULTS, PIVOT_TOTALS), compute_tolerance(results))
    return tolerances


def list_new_sizes(patterns: Sequence[str], changes: list[ValueChange]) -> list[float]:
    """Return the sizes under `patterns` that `changes` set."""
    coverage = Coverage(patterns)
    sizes = []
    for change in changes:
        if change.after:
            locations = change.after.walk(prune=lambda location: location.key == "cells")
            sizes += [location.value for location in locations if location.is_leaf and coverage.names(location)]
    return sizes


def remove_tolerated(changes: list[ValueChange], tolerances: dict[str, float]) -> list[ValueChange]:
    """Return `changes` without those that are within `tolerances`, which are distances by pattern."""
    coverages = [(Coverage([pattern]), tolerance) for pattern, tolerance in tolerances.items()]
    max_tolerance = max(tolerances.values(), default=-1)

    def is_tolerated(change: ValueChange) -> bool:
        distance = distance_between(*change.values) if change.kind == "changed" else math.inf
        if distance > max_tolerance:
            return False
        return any(distance <= tolerance and coverage.names(change.location) for coverage, tolerance in coverages)

    return [change for change in changes if not is_tolerated(change)] if tolerances else changes
