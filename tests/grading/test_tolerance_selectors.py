"""A selector that only sets a tolerance keeps the fast paths, and one that exempts a value does not."""

import pytest

from pytest_rea.grading.diff.comparisons import compare_documents, faults
from pytest_rea.grading.documents import Document

RESULT_PATTERN = "/rows/*/cells/[*][formula*==]/value"
IGNORED_FORMULAS = "/rows/*/cells/*/formula"
TOLERANT_CHECK = {"scope": ["/rows/*/cells/B"], "ignore": [IGNORED_FORMULAS], "near": {RESULT_PATTERN: 0.01}}


def build_document(cell):
    return Document("json", {"rows": [{"cells": {"A": {"value": 2}, "B": cell}}]}, cut=False)


def compare_cells(check, expected_cell, found_cell):
    return compare_documents(check, build_document(expected_cell), build_document(found_cell), ())


def test_rows_that_differ_only_in_ignored_fields_take_the_fast_path():
    comparison = compare_cells(TOLERANT_CHECK, {"formula": "=A1*2", "value": 4}, {"formula": "=2*A1", "value": 4})
    expected_row, found_row = (
        side.parts_at([("rows", 0)], side.top)[0] for side in (comparison.seed, comparison.attempt)
    )
    assert not list(comparison.shortcuts.remove_alike([(expected_row, found_row, False)]))


@pytest.mark.parametrize(
    ("expected_cell", "found_value", "fault_count"),
    [
        ({"formula": "=A1*2", "value": 4}, 4.001, 0),
        ({"formula": "=A1*2", "value": 4}, 4.1, 1),
        ({"value": 4}, 4.001, 1),
    ],
)
def test_tolerance_applies_only_to_selected_cells(expected_cell, found_value, fault_count):
    comparison = compare_cells(TOLERANT_CHECK, expected_cell, expected_cell | {"value": found_value})
    assert len(list(faults(TOLERANT_CHECK, comparison))) == fault_count


def test_exempting_selector_still_reads_an_ignored_field():
    check = {"ignore": [IGNORED_FORMULAS, RESULT_PATTERN], "near": {RESULT_PATTERN: 0.01}}
    comparison = compare_cells(check, {"formula": "=A1*2", "value": 4}, {"value": 4})
    assert [difference.kind for difference in faults(check, comparison)] == ["added"]
