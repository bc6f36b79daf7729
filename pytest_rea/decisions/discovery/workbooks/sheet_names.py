"""The decision on the name of a new sheet."""

import re
from collections.abc import Iterator

from pytest_rea.changes.locations import Location
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.new_items import exclude_from_selectors
from pytest_rea.decisions.discovery.workbooks.workbook_edit import SHEET_DEPTH, Json
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.literals import CaseSensitive
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.readings.office.spreadsheet.formulas.syntax import quoted

# What a program calls a new sheet, in any language: `Sheet2`, `Tabelle2`, `Pivot Table_Sales_1`.
GENERATED_NAME = re.compile(r"\D+[^\d ]\d{1,2}")
RANGE_KEYS = ("values", "categories", "sizes")
MAX_SHEET_COUNT = 4


def is_referenced(workbook: Json, sheet: Json) -> bool:
    """Return whether `workbook` has the name of `sheet` in a range, outside cells and the charts on `sheet`."""
    reference = re.compile(rf"(?<![\w.]){re.escape(sheet['name'])}'?!", re.IGNORECASE)
    texts = {str(workbook.get("names"))}
    for other in workbook["sheets"]:
        skipped_keys = ("rows", "objects") if other is sheet else ("rows",)
        texts.add(str([value for key, value in other.items() if key not in skipped_keys]))
    return any(map(reference.search, texts))


def is_cell_value(workbook: Json, text: str) -> bool:
    cells = (cell for sheet in workbook["sheets"] for row in sheet["rows"] for cell in row["cells"].values())
    return any(cell.get("value") == text for cell in cells)


def list_name_literals(sheet: Json, is_data: bool) -> list[str]:
    """Return the name of `sheet` as a literal, unless a prompt may use it for the data or for what the sheet holds."""
    name = sheet["name"]
    if GENERATED_NAME.fullmatch(name):
        return [name]
    if is_data or "pivot_tables" in sheet or "objects" in sheet or name.islower():
        return []
    return [CaseSensitive(name)]


def build_chart_selector(chart: Json, name: str, earlier_names: list[str]) -> str | None:
    """Return a selector for the ranges of `chart` in which the sheet `name` may be any new one, if one exists."""
    ranges = {"categories": chart.get("categories")}
    for index, series in enumerate(chart["series"]):
        ranges |= {f">series/{index}/{key}": series.get(key) for key in RANGE_KEYS}
    conditions = []
    for key, cell_range in ranges.items():
        if not isinstance(cell_range, str):
            continue
        sheet_name, _, area = cell_range.rpartition("!")
        if sheet_name.strip("'") == name:
            conditions.append(f"[{key}$=!{area}]")
            conditions += [f"[{key}!={quoted(earlier_name)}!{area}]" for earlier_name in earlier_names]
        elif name in cell_range:
            return None
        else:
            conditions.append(f"[{key}={cell_range}]")
    return "".join(conditions)


def build_any_option(edit: Edit, sheet: Location, earlier_sheets: Location) -> Option | None:
    """Return the option that frees the name of `sheet`, or None if no check could then find or follow the sheet."""
    name = sheet.value["name"]
    selector = exclude_from_selectors(edit.selectors, ["/sheets/*/name"]).selector(sheet, earlier_sheets)
    if selector is None or is_referenced(edit.versions.end.view, sheet.value):
        return None
    pattern = spell_pointer(["sheets", selector])
    pointers, checks = ["name"], []
    charts = [drawn for drawn in sheet.value.get("objects", ()) if "series" in drawn]
    if any(name in str([chart["series"], chart.get("categories")]) for chart in charts):
        pointers += ["objects/*/categories", *(f"objects/*/series/*/{key}" for key in ("name", *RANGE_KEYS))]
        for chart in charts:
            matching = build_chart_selector(chart, name, [each["name"] for each in earlier_sheets.value])
            if not matching:
                return None
            matching += f"[length(series)={len(chart['series'])}]"
            scope = [f"{pattern}/objects/*"]
            checks.append(edit.build_check("chart ranges", "count", scope=scope, matching=matching, at_least=1))
    exemptions = [Exemption("value", f"{pattern}/{pointer}", in_the_rest=False) for pointer in pointers]
    return Option("any", "The sheet may have any name. Its content is still required.", exemptions, checks=checks)


def discover_sheet_names(edit: Edit) -> Iterator[Decision]:
    """Yield a decision for the name of each sheet that the edit added."""
    before = edit.versions.before
    if before is None or not edit.versions.end.traits.has_cells:
        return
    additions = [
        change
        for change in edit.changes
        if change.kind == "added" and len(change.location.trail) == SHEET_DEPTH and change.location.trail[0] == "sheets"
    ]
    for change in additions if len(additions) <= MAX_SHEET_COUNT else ():
        name = change.location.value["name"]
        if option := build_any_option(edit, change.location, change.within[0]):
            is_data = is_cell_value(before.view, name)
            yield Decision(
                id=edit.build_id(name, "sheet name"),
                kind="name",
                file=edit.versions.file,
                question=f'Must the new sheet be named "{name}"?',
                options=[Option("exact", f'The sheet must be named "{name}".'), option],
                # A request may give a rule for names, such as one sheet for each region.
                default="exact" if is_data and len(additions) > 1 else "any",
                aspects=() if GENERATED_NAME.fullmatch(name) else (Aspect.NAME,),
                subject=Aspect.SHEET,
                literals=list_name_literals(change.location.value, is_data),
                names=[name],
            )
