"""Decisions about what changes in a workbook beside an edit: sizes, filters, and what programs write by themselves."""

from collections.abc import Collection, Iterator

from pytest_rea.decisions.discovery.new_items import list_values
from pytest_rea.decisions.discovery.part_options import PartOptions
from pytest_rea.decisions.discovery.workbooks.cell_styles import FORMAT_PARTS, get_format
from pytest_rea.decisions.discovery.workbooks.line_sizes import SIZE_KINDS, build_writers, has_other_change
from pytest_rea.decisions.discovery.workbooks.whole_lines import list_line_allowances
from pytest_rea.decisions.discovery.workbooks.workbook_edit import Json, SheetEdit, WorkbookEdit, group_by_column
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Part
from pytest_rea.decisions.workbook_tolerances import list_new_sizes
from pytest_rea.decisions.workbook_writers import Allowance, WorkbookWriters
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.readings.geometry.sheet_boxes import find_data_range
from pytest_rea.readings.office.spreadsheet.empty_areas import EMPTY_AREAS, list_empty_areas
from pytest_rea.readings.office.spreadsheet.empty_cells import SHOWN_WHEN_EMPTY
from pytest_rea.readings.office.spreadsheet.templates import FILTERS

# The entries of `empty_cells` that have no effect until someone types there.
INVISIBLE_FORMATS = "[>format~1fill!*=][>format~1pattern!*=][>format~1border!*=][>format~1unlocked!=true]"
COLUMN_FORMAT_KEYS = ("wrap", "alignment", "vertical")


def list_size_allowances(workbook: WorkbookEdit, writers: WorkbookWriters) -> Iterator[Allowance]:
    for kind in SIZE_KINDS:
        is_edited = workbook.versions.before and writers.list_changes(*kind.patterns)
        if not is_edited and not list_new_sizes(kind.patterns, writers.sheet_changes):
            exemptions = [Exemption("value", pattern) for pattern in kind.patterns]
            yield Allowance(kind.noun.replace(" ", "-"), exemptions, kind.aspects)


def list_filter_allowances(workbook: WorkbookEdit) -> Iterator[Allowance]:
    """Allow a new filter, and any form of one that the recording changed without hiding or showing a row."""
    patterns = [] if list_values(workbook.versions.end, FILTERS[0], limit=1) else list(FILTERS)
    for sheet in workbook.sheets if workbook.has_content_edit else ():
        changes = sheet.list_changes("filter")
        if changes and not any(change.location.key == "hidden" for change in sheet.list_changes("rows")):
            is_resized = all(change.location.key == "range" for change in changes)
            patterns.append(f"{sheet.pattern}/filter" + "/range" * is_resized)
    if patterns:
        yield Allowance("filters", [Exemption("value", pattern) for pattern in patterns], (Aspect.FILTER,))


def build_seed_areas_check(workbook: WorkbookEdit, sheet: SheetEdit) -> Json | None:
    """Return a check that the empty cells of `sheet` have the seed's fills and borders, if the end's differ."""
    if sheet.has_moved_rows or sheet.source_columns or sheet.reformatted_cells:
        return None
    areas = list_empty_areas(sheet.new | {"empty_cells": sheet.old.get("empty_cells", [])})
    return build_areas_check(workbook, sheet, areas) if areas else None


def build_unsaved_areas_check(workbook: WorkbookEdit, sheet: SheetEdit) -> Json | None:
    """Return a check for the end's empty areas with the seed's formats, if saving alone changes those."""
    seed_sheets = workbook.versions.seed.view["sheets"] if workbook.versions.seed else []
    seed_areas = next((list_empty_areas(each) for each in seed_sheets if each["name"] == sheet.old["name"]), {})
    formats_by_range = {cell_range: name for name, cell_range in seed_areas.items()}
    seed_formats = {name: formats_by_range.get(each, name) for name, each in list_empty_areas(sheet.old).items()}
    areas = {seed_formats.get(name, name): each for name, each in list_empty_areas(sheet.new).items()}
    return build_areas_check(workbook, sheet, areas)


def build_areas_check(workbook: WorkbookEdit, sheet: SheetEdit, areas: dict[str, str]) -> Json | None:
    """Return a check that `sheet` has the empty `areas`, or None if those are the end's."""
    if areas == list_empty_areas(sheet.new):
        return None
    pointer = spell_pointer(["sheets", f"[name={sheet.name}]", "areas"])
    check = workbook.edit.build_check("", "value_equals", reading=EMPTY_AREAS, pointer=pointer, value=areas)
    del check["id"]
    return check


def list_empty_cell_allowances(workbook: WorkbookEdit) -> Iterator[Allowance]:
    """Allow the formats that empty cells do not show, which formatting a whole row or column leaves behind."""
    sheets = [sheet for sheet in workbook.sheets if sheet.content_cells or sheet.reformatted_cells]
    keys: set[str] = set()
    exemptions, scope = [], []
    for sheet in sheets:
        old_formats = [entry["format"] for entry in sheet.old.get("empty_cells", ())]
        formats = [entry["format"] for entry in sheet.new.get("empty_cells", ())]
        keys.update(key for each in formats if each not in old_formats for key in each if key not in SHOWN_WHEN_EMPTY)
        pattern = f"{sheet.pattern}/empty_cells/"
        exemptions.append(Exemption("value", pattern + INVISIBLE_FORMATS))
        # The range of a visible format depends on the formats of the filled cells in it, which may be exempt.
        if sheet.old and sheet.written_cells and any(key in SHOWN_WHEN_EMPTY for each in formats for key in each):
            exemptions.append(Exemption("value", f"{pattern}[>format~1unlocked!=true]"))
            scope.append(spell_pointer(["sheets", f"[name={sheet.name}]", "areas"]))
    aspects = [aspect for part in FORMAT_PARTS.values() if not keys.isdisjoint(part.keys) for aspect in part.aspects]
    about = "the fills and borders of empty cells"
    check = workbook.edit.build_check("empty cells", "matches_end", reading=EMPTY_AREAS, about=about, scope=scope)
    builders = (build_seed_areas_check, build_unsaved_areas_check)
    seed_check, unsaved_check = (
        build(workbook, sheets[0]) if scope and len(sheets) == 1 else None for build in builders
    )
    if alternatives := list(filter(None, (seed_check, unsaved_check))):
        check = {"id": check.pop("id"), "kind": "any_of", "checks": [check, *alternatives]}
    if seed_check:
        # The recorded change is required if the prompt may have asked for it.
        aspects += [Aspect.FILL, Aspect.COLOUR, Aspect.BORDER, Aspect.LOOK, Aspect.BLANK]
    if exemptions:
        yield Allowance("formats-of-empty-cells", exemptions, [*aspects, Aspect.FUTURE], checks=[check] * bool(scope))


def list_header_allowances(workbook: WorkbookEdit) -> Iterator[Allowance]:
    """Allow a header the wrapping or alignment that the recording gave to the whole column below it."""
    exemptions = []
    for sheet in workbook.sheets:
        for column, cells in group_by_column(sheet.reformatted_cells).items():
            (header_row, header), *others = sheet.rows_by_column[column].items()
            if sum(cell.row != header_row for cell in cells) != len(others):
                continue
            for key in COLUMN_FORMAT_KEYS:
                values = {get_format(cell).get(key) for _, cell in others}
                if len(values) == 1 and None not in values and key not in get_format(header):
                    condition = f"[{key}#=true]" if values == {True} else f"[{key}={values.pop()}]"
                    pattern = f"{sheet.pattern}/rows/[row#={header_row}]/cells/{column}/[*]{condition}/{key}"
                    exemptions.append(Exemption("value", pattern))
    if exemptions:
        yield Allowance("header-alignment", exemptions, (Aspect.RESTRICTION,))


def list_table_allowances(workbook: WorkbookEdit) -> Iterator[Allowance]:
    """Allow any range for a table that grew with the new cells. Excel extends a table by itself, and Calc does not."""
    exemptions = []
    for sheet in workbook.sheets:
        changes = sheet.list_changes("tables")
        if sheet.written_cells and changes and all(change.location.key == "range" for change in changes):
            exemptions += [Exemption("value", f"{sheet.pattern}/tables/*/{key}") for key in ("range", "filter/range")]
    if exemptions:
        yield Allowance("table-ranges", exemptions, (Aspect.TABLE,))


def list_name_allowances(workbook: WorkbookEdit) -> Iterator[Allowance]:
    """Allow defined names beside new formulas, if the workbook has none. Its formulas are judged by their results."""
    has_formulas = any("formula" in cell.new for sheet in workbook.sheets for cell in sheet.written_cells)
    documents = filter(None, (workbook.versions.before, workbook.versions.end))
    if (has_formulas or not workbook.versions.before) and not any("names" in document.view for document in documents):
        yield Allowance("defined-names", [Exemption("value", "/names")])


def list_print_allowances(workbook: WorkbookEdit) -> Iterator[Allowance]:
    """Allow a print range of all the content, on a sheet whose page setup the recording changed without one."""
    exemptions = []
    for sheet in workbook.sheets:
        has_area = "area" in sheet.new.get("print", ()) or "area" in sheet.old.get("print", ())
        if sheet.list_changes("print") and not has_area and "objects" not in sheet.new:
            pattern = f"{sheet.pattern}/[*][area covers {find_data_range(sheet.new) or 'A1'}]/area"
            exemptions.append(Exemption("value", pattern))
            # This makes a check compare the page setup, and not quote it.
            exemptions.append(Exemption("value", f"{sheet.pattern}/print/[*][area=]", in_the_rest=False))
    if exemptions:
        yield Allowance("print-range", exemptions)


def discover_incidental_settings(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield one decision for the settings that an attempt may change without altering or hiding any content."""
    if not workbook.has_formats:
        return
    writers = build_writers(workbook)
    allowances = [*list_size_allowances(workbook, writers), *list_filter_allowances(workbook)]
    allowances += [*list_empty_cell_allowances(workbook), *list_line_allowances(workbook)]
    allowances += list_header_allowances(workbook)
    allowances += [*list_name_allowances(workbook), *list_print_allowances(workbook), *list_table_allowances(workbook)]
    parts = [Part(allowance.name, allowance.aspects) for allowance in allowances]
    for allowance in writers.allowances:
        if allowance.may_be_requested:
            is_only_edit = not has_other_change(workbook, [exemption.pattern for exemption in allowance.exemptions])
            parts.append(Part(allowance.name, allowance.aspects, allowance.literals, is_only_edit))
            allowances.append(allowance)
    if not parts:
        return

    def build_exemptions(names: Collection[str]) -> list[Exemption]:
        return [exemption for allowance in allowances if allowance.name in names for exemption in allowance.exemptions]

    builder = PartOptions(
        parts,
        build_exemptions,
        "All of these must be as recorded.",
        "All of these may differ, as long as no content is hidden or cut off.",
        {allowance.name: allowance.checks for allowance in allowances},
    )
    yield Decision(
        id=workbook.edit.build_id("other settings"),
        kind="extras",
        file=workbook.versions.file,
        question=f"People and programs change these in passing: {', '.join(builder.names)}. "
        "Does the request ask to set or to keep any of them?",
        options=builder.list_options(),
        default=builder.default,
    )
