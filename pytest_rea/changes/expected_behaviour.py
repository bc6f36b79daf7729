"""Builds the check that runs a workbook's formulas or rules on other inputs. Drafts and audits share it."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from pytest_rea.changes.locations import Location
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.office.spreadsheet.areas import Area, area_of, column_number, spelled_areas
from pytest_rea.readings.office.spreadsheet.behaviour import BEHAVIOUR
from pytest_rea.readings.office.spreadsheet.behaviour.expectations import MAX_EXPECTATION_COUNT
from pytest_rea.readings.office.spreadsheet.display import look_of
from pytest_rea.readings.office.spreadsheet.formulas.stored_results import select_evenly
from pytest_rea.readings.office.spreadsheet.formulas.syntax import quoted

# The steps to a cell of the reading. None is any sheet, row or column.
CELL_TRAIL = ("sheets", None, "rows", None, "cells", None)
RULE_KEYS = ("when", "values", "rank", "percent", "or_equal", "deviations", "period", "stops_others")


def list_live_cells(edited: Iterable[Location]) -> list[Location]:
    """Return the cells with a formula that reads some cell, where that formula is in or at one of `edited`."""
    cells: dict[tuple[str | int, ...], Location] = {}
    pending = list(edited)[::-1]
    while pending:
        location = pending.pop()
        trail, depth = location.trail, len(CELL_TRAIL)
        if trail[:depth:2] != CELL_TRAIL[: len(trail) : 2]:
            continue
        if len(trail) < depth:
            pending += list(location.children())[::-1]
        elif trail[depth:] in ((), ("relative",)):
            cell = location.parent if trail[depth:] and location.parent else location
            if "live" in cell.value:
                cells[cell.trail] = cell
    return list(cells.values())


def describe_formulas(cells: list[Location], has_name: bool = True) -> list[Json]:
    """Return an `ExpectedFormula` for each distinct formula in `cells`, which are on one sheet."""
    groups: defaultdict[str, dict[tuple[int, int], Location]] = defaultdict(dict)
    for cell in cells:
        assert cell.parent
        assert cell.parent.parent
        groups[cell.value["relative"]][column_number(str(cell.key)), cell.parent.parent.value["row"]] = cell
    described = []
    for group in groups.values():
        areas = spelled_areas(join_cells(list(group)))
        first = area_of(areas.split()[0])
        _, sheet, _, row, _, cell = group[first.left, first.top].ancestors
        prefix = f"{quoted(sheet.value['name'])}!" if has_name else ""
        entry = {"range": prefix + areas, "formula": cell.value["formula"]}
        if "label" in row.value and all(number == first.top for _, number in group):
            entry["label"] = row.value["label"]
        described.append(entry)
    return described


def join_cells(cells: list[tuple[int, int]]) -> list[Area]:
    """Return the runs of rows that `cells`, pairs of a column and a row, form."""
    areas: list[Area] = []
    # The cells of one run have the same column, and the same difference between their row and their index.
    for (column, _), run in groupby(enumerate(sorted(cells)), key=lambda item: (item[1][0], item[1][1] - item[0])):
        rows = [row for _, (_, row) in run]
        areas.append(Area(rows[0], column, rows[-1], column))
    return areas


def describe_rule(sheet: Json, rule: Json, is_optional: bool = False, has_name: bool = True) -> Json:
    """Return the `ExpectedRule` for a conditional format of `sheet`."""
    prefix = f"{quoted(sheet['name'])}!" if has_name else ""
    entry = {"range": prefix + rule["range"]} | {key: rule[key] for key in RULE_KEYS if key in rule}
    entry["format"] = look_of(rule.get("format", {}))
    return entry | {"optional": True} if is_optional else entry


def build_behaviour_check(file: str, option: str, expectations: list[Json]) -> dict[str, Any]:
    """Return a check that `file` behaves as `expectations`, which are the `formulas` or `rules` that `option` names."""
    return {
        "id": f"{option}-on-other-inputs",
        "kind": "matches_end",
        "file": file,
        "reading": BEHAVIOUR,
        "reading_options": {option: select_evenly(expectations, MAX_EXPECTATION_COUNT)},
        "about": f"the results of the {option} on other inputs",
    }
