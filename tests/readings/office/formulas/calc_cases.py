"""The workbook of the differential test, and LibreOffice Calc's results for it.

Usage: python -m tests.readings.office.formulas.calc_cases     Calculates the stored results again.
"""

import io
import json
import re
import subprocess
import tempfile
from datetime import date, time
from pathlib import Path
from typing import NamedTuple

import openpyxl
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.formula import ArrayFormula

from tests.examples import ROOT

DIRECTORY = ROOT / "tests/data/readings/formulas"
RESULTS_PATH = DIRECTORY / "calc-results.json"
EPOCHS = ("1900", "1904")
DATA = [
    ["Amount", "Fruit", "Count", "Day", None, "Time", "Text", "Error"],
    [1.5, "apple", 30, date(2026, 1, 31), None, time(17, 45, 30), "Feb", "#N/A"],
    [2.5, "pear", 20, date(2026, 3, 2), None, time(9, 10), "ada LOVElace", 4],
    [3, "Pear", 20, date(2026, 3, 31), None, None, "  two   words "],
    [4, "fig", 50, date(2026, 4, 1)],
    [5, "plum", 10, date(2026, 12, 31)],
    [8.25, "pear", 45, date(2027, 1, 1)],
]
# The functions that xlsx stores with a prefix.
PREFIXED_FUNCTION = re.compile(
    r"\b(IFS|IFNA|SWITCH|XOR|CONCAT|TEXTJOIN|MAXIFS|MINIFS|DAYS|ISOWEEKNUM|[A-Z]+\.(?:S|P|EQ|SNGL|AVG|INC|MATH))\("
)


class FormulaCase(NamedTuple):
    text: str
    formula: str
    calc_formula: str
    must_be_unknown: bool


def list_cases():
    cases = []
    for line in (DIRECTORY / "cases.txt").read_text().splitlines():
        for text in line.split("  ") if line and not line.startswith("#") else ():
            formula, _, calc_formula = text.removeprefix("?").partition(" => ")
            cases.append(FormulaCase(text, formula, calc_formula or formula, text.startswith("?")))
    return cases


def build_workbook(formulas, epoch):
    """Return an xlsx file without stored results, with `formulas` down column L of its first sheet."""
    workbook = openpyxl.Workbook()
    if epoch == "1904":
        workbook.epoch = CALENDAR_MAC_1904
    sheet = workbook.active
    for values in DATA:
        sheet.append(values)
    for index, name in enumerate(("Jan", "Feb", "Mar", "Q1 plan"), 1):
        other = workbook.create_sheet(name)
        other.append([index * 10, None, 10, 20, 30])
        other.append([index, None, "low", "middle", "high"])
        other.append([])
        other.append([-100, 60, 70])
    hidden = workbook.create_sheet("Hidden")
    for value in (1, 2, 4, 8):
        hidden.append([value])
    hidden.row_dimensions[2].hidden = True
    workbook.defined_names["Amounts"] = DefinedName("Amounts", attr_text="Sheet!$A$2:$A$7")
    workbook.defined_names["Rate"] = DefinedName("Rate", attr_text="Jan!$A$1")
    for row, text in enumerate(formulas, 1):
        formula = PREFIXED_FUNCTION.sub(r"_xlfn.\1(", text)
        sheet[f"L{row}"] = ArrayFormula(f"L{row}", formula[1:-1]) if text.startswith("{=") else f"={formula}"
        sheet[f"L{row}"].number_format = "0.000"
    stream = io.BytesIO()
    workbook.save(stream)
    return stream.getvalue()


def calculate_in_calc():
    """Return Calc's result for each case that the engine must calculate, by epoch and by the case's text."""
    cases = list_cases()
    formulas = ["0" if case.must_be_unknown else case.calc_formula for case in cases]
    results = {}
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        paths = [directory / f"{epoch}.xlsx" for epoch in EPOCHS]
        for path in paths:
            path.write_bytes(build_workbook(formulas, path.stem))
        profile = f"-env:UserInstallation={(directory / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", directory / "saved", *paths]
        subprocess.run(command, check=True, capture_output=True)
        for epoch in EPOCHS:
            sheet = openpyxl.load_workbook(directory / f"saved/{epoch}.xlsx", data_only=True).worksheets[0]
            numbered = enumerate(cases, 1)
            results[epoch] = {case.text: sheet[f"L{row}"].value for row, case in numbered if not case.must_be_unknown}
    # Most results do not depend on the epoch.
    results["1904"] = {text: value for text, value in results["1904"].items() if value != results["1900"][text]}
    return results


if __name__ == "__main__":
    RESULTS_PATH.write_text(json.dumps(calculate_in_calc(), indent=0, ensure_ascii=False) + "\n")
