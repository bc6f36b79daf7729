"""The derived readings of a workbook: `behaviour`, `empty-areas`, `highlights` and `fill-tones`.

`behaviour` evaluates expected formulas and rules beside the workbook's own on other inputs, and lists the cells where
they differ. Use it in a `matches_end`, since the end lists none.

Options:
    formulas: A list of `range` and `formula`, as for the range's first cell. Optional keys are `label`, which finds a
        single row elsewhere, `tolerance`, `placeholders` (texts that pass for each other) and `sheets`, which maps a
        sheet's name to a selector.
    rules: All conditional formats of a sheet, as `spreadsheet/3` lists them, with the sheet in each `range`. Optional
        keys are `optional` and `fills_blanks`. The colour `any` matches any visible colour.

The other inputs are the same in every run. Numbers stay in the range and the precision of their column, texts take the
other values of their column, and each threshold is tried with its neighbours. A formula that the engine is not trusted
with must read every expected input, and must not contain its result as a constant.

`empty-areas` has the fills and borders of the cells without a value. `highlights` adds `is_filled` and `is_emphasised`
to each cell, and `fill-tones` also adds `is_pale`.

Limits: 500 formulas or rules in a check. About 300 cells are run, and 24 of them at their thresholds.
"""

from typing import TYPE_CHECKING

from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.office.spreadsheet import READERS, empty_areas, highlights
from pytest_rea.readings.reading import OpenFile, Reading

if TYPE_CHECKING:
    from pydantic import BaseModel

BEHAVIOUR, BASE_READING = "behaviour", "spreadsheet/3"
TRAITS = Traits(places={"/differences/*": "the difference at {1}"})


def is_workbook(file: OpenFile) -> bool:
    return file.kind in READERS


def get_options_model() -> type[BaseModel]:
    from pytest_rea.readings.office.spreadsheet.behaviour.expectations import Expectations

    return Expectations


def read_empty_areas(file: OpenFile) -> object:
    return empty_areas.compute_empty_areas(file.read_content(BASE_READING))


def read_highlights(file: OpenFile) -> object:
    return highlights.compute_highlights(file.read_content(BASE_READING))


def read_fill_tones(file: OpenFile) -> object:
    return highlights.compute_highlights(file.read_content(BASE_READING), has_tones=True)


def read_behaviour(file: OpenFile) -> object:
    from pytest_rea.readings.office.spreadsheet.behaviour.expectations import Expectations
    from pytest_rea.readings.office.spreadsheet.behaviour.formula_comparison import compare_formulas
    from pytest_rea.readings.office.spreadsheet.behaviour.rule_comparison import compare_rules
    from pytest_rea.readings.office.spreadsheet.behaviour.workbook_view import build_engine

    options = {name: value for name, value in file.options.items() if name != "encoding"}
    expectations = Expectations.model_validate(options)
    workbook = file.read_content(BASE_READING)
    engine = build_engine(workbook)
    differences = compare_rules(engine, workbook, expectations.rules)
    differences |= compare_formulas(engine, workbook, expectations.formulas)
    return {"differences": differences}


@hookimpl
def rea_readings() -> list[Reading]:
    return [
        Reading(
            BEHAVIOUR,
            is_workbook,
            read_behaviour,
            TRAITS,
            is_derived=True,
            options_model=get_options_model,
            is_cacheable=True,
        ),
        Reading(empty_areas.EMPTY_AREAS, is_workbook, read_empty_areas, empty_areas.TRAITS, is_derived=True),
        Reading(highlights.HIGHLIGHTS, is_workbook, read_highlights, highlights.TRAITS, is_derived=True),
        Reading(highlights.FILL_TONES, is_workbook, read_fill_tones, highlights.TRAITS, is_derived=True),
    ]
