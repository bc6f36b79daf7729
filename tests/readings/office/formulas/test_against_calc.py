"""The differential test: the engine calculates each trusted function and form as LibreOffice Calc does."""

import json
import re

import pytest

from pytest_rea.readings.office.spreadsheet.formulas.functions import SIGNATURES
from pytest_rea.readings.office.spreadsheet.xlsx.workbook import read
from tests.readings.office.formulas.calc_cases import (
    EPOCHS,
    RESULTS_PATH,
    build_workbook,
    calculate_in_calc,
    list_cases,
)


@pytest.mark.parametrize("epoch", EPOCHS)
def test_the_engine_agrees_with_calc(epoch):
    cases, stored = list_cases(), json.loads(RESULTS_PATH.read_bytes())
    calc_results = stored["1900"] | stored[epoch]
    rows = read(build_workbook([case.formula for case in cases], epoch))["sheets"][0]["rows"]
    differences = []
    for case, row in zip(cases, rows, strict=True):
        cell = row["cells"]["L"]
        expected = cell["relative"] if case.must_be_unknown else calc_results[case.text]
        if cell.get("value") != (pytest.approx(expected, rel=1e-12) if type(expected) is float else expected):
            differences.append(f"{case.text}: expected {expected!r}, found {cell.get('value')!r}")
    assert not differences, "\n".join(differences)


def test_every_trusted_function_has_a_case():
    tested = {name for case in list_cases() for name in re.findall(r"([A-Z][A-Z.\d]*)\(", case.formula)}
    assert SIGNATURES.keys() - tested == set()


@pytest.mark.desktop
def test_the_stored_results_are_those_of_calc(require_programs):
    require_programs("soffice")
    assert calculate_in_calc() == json.loads(RESULTS_PATH.read_bytes())
