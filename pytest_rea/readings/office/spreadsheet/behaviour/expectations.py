"""The options of the `behaviour` reading: the formulas and rules to compare a workbook's own with."""

import re
from typing import Annotated

from pydantic import Field

from pytest_rea.models import StoredModel, require
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.office.spreadsheet.areas import Area, area_of
from pytest_rea.readings.office.spreadsheet.formulas.syntax import MAX_FORMULA_LENGTH

MAX_EXPECTATION_COUNT = 500
MAX_RENAMED_SHEET_COUNT = 10
CELL, COLUMN, ROW = r"[A-Z]{1,3}[1-9]\d{0,6}", "[A-Z]{1,3}", r"[1-9]\d{0,6}"
AREA = f"(?:{CELL}(?::{CELL})?|{COLUMN}:{COLUMN}|{ROW}:{ROW})"
# These rules give every cell a look of its own, which the other checks compare exactly.
SCALES = ("colorScale", "dataBar", "iconSet")
# In an expected rule's `format`, `ANY_COLOUR` is any visible colour, and the key `ANY_LOOK` is any visible emphasis.
ANY_COLOUR, ANY_LOOK = "any", "emphasis"

type FormulaText = Annotated[str, Field(min_length=1, max_length=MAX_FORMULA_LENGTH)]


class ExpectedRange(StoredModel):
    """`range` is an address such as `Orders!E2:E9 G2`. Without a sheet, it is on the first.

    A selector may stand for the sheet's name.
    """

    range: Annotated[
        str, require(re.compile(rf"(?:.+!)?{AREA}(?: {AREA})*").fullmatch, "must be an address, such as Orders!E2:E9")
    ]

    @property
    def sheet_name(self) -> str:
        return self.range.rpartition("!")[0]

    @property
    def areas(self) -> list[Area]:
        return [area_of(text) for text in self.range.rpartition("!")[2].split()]


class ExpectedFormula(ExpectedRange):
    """The formula of a range, as for its first cell. `label` finds a single row that may be elsewhere."""

    formula: Annotated[FormulaText, require(lambda text: text.startswith("="), "must start with =")]
    label: str = ""
    # How far a number may be from the expected formula's.
    tolerance: Annotated[float, Field(ge=0)] = 0
    # Texts that are equivalent as results.
    placeholders: list[str] = Field(default_factory=list)
    # A selector for each sheet in `formula` that may have another name.
    sheets: dict[str, str] = Field(default_factory=dict, max_length=MAX_RENAMED_SHEET_COUNT)


class ExpectedRule(ExpectedRange):
    """A conditional format, as the `spreadsheet` reading lists it. A workbook may omit all that are `optional`."""

    when: str
    values: list[FormulaText] = Field(default_factory=list, max_length=2)
    format: dict[str, str | bool] = Field(default_factory=dict)
    rank: int = 0
    percent: bool = False
    or_equal: bool = False
    deviations: int = 0
    period: str = ""
    stops_others: bool = False
    optional: bool = False
    # Whether the empty cells of the table are inputs too.
    fills_blanks: bool = False


class Expectations(StoredModel):
    formulas: list[ExpectedFormula] = Field(default_factory=list, max_length=MAX_EXPECTATION_COUNT)
    rules: list[ExpectedRule] = Field(default_factory=list, max_length=MAX_EXPECTATION_COUNT)


def list_style_rules(sheet: Json) -> list[Json]:
    """Return the conditional formats of `sheet` that apply one format where a condition holds."""
    return [rule for rule in sheet.get("conditional_formats", ()) if rule["when"] not in SCALES]
