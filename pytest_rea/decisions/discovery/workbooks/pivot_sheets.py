"""The decision on which sheet a new pivot table may be."""

from collections.abc import Iterator

from pytest_rea.decisions.discovery.new_items import list_values
from pytest_rea.decisions.discovery.workbooks.sheet_features import COUNT_FUNCTIONS
from pytest_rea.decisions.discovery.workbooks.workbook_edit import Json, WorkbookEdit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect

PIVOT_TABLES = "/sheets/*/pivot_tables/*"
# The keys that determine what a pivot table summarises, apart from its `values`.
DEFINITION_KEYS = ("source", "rows", "columns", "filters", "results")
RELATIVE_TOLERANCE = 1e-9
# A prompt that mentions one of these may determine the sheet, or a property that `any-sheet` does not check.
ASPECTS = (
    Aspect.SHEET,
    Aspect.SLIDE,
    Aspect.POSITION,
    Aspect.CELL_ADDRESS,
    Aspect.TOTAL,
    Aspect.NAME,
    Aspect.TITLE,
    Aspect.LABEL,
)


def build_definition_checks(workbook: WorkbookEdit, table: Json) -> Iterator[Json]:
    """Yield checks that the workbook's only pivot table summarises what `table` does, on whichever sheet it is."""
    build_check = workbook.edit.build_check
    conditions = [f"[length({key})={len(table.get(key, ()))}]" for key in ("rows", "columns", "filters", "values")]
    for index, value in enumerate(table["values"]):
        # A count of any field is equivalent if it has the same results.
        if value["function"] not in COUNT_FUNCTIONS:
            conditions += [f"[>values/{index}/{key}={value[key]}]" for key in ("field", "function")]
    yield build_check("one pivot table", "count", scope=[PIVOT_TABLES], equals=1)
    yield build_check("pivot fields", "count", scope=[PIVOT_TABLES], matching="".join(conditions), equals=1)
    for key in filter(table.__contains__, DEFINITION_KEYS):
        pointer = f"/sheets/[length(pivot_tables)>0]/pivot_tables/0/{key}"
        tolerance = {"relative_tolerance": RELATIVE_TOLERANCE} if key == "results" else {}
        yield build_check(f"pivot {key}", "value_equals", pointer=pointer, value=table[key], **tolerance)


def discover_pivot_sheet(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield a decision if the edit added the workbook's only pivot table, and no other content."""
    before, end = workbook.versions.before, workbook.versions.end
    tables = list_values(end, PIVOT_TABLES)
    if not before or len(tables) != 1 or list_values(before, PIVOT_TABLES) or len(workbook.sheets) != 1:
        return
    table, sheet = tables[0], workbook.sheets[0]
    if "results" not in table or "values" not in table or sheet.content_cells or sheet.list_new_members("objects"):
        return
    new_sheet = "".join(f"[name!={each['name']}]" for each in before.view["sheets"])
    new_sheet += "[length(rows)=0][length(objects)=0][length(pivot_tables)=1][hidden!=true]"
    option = Option(
        "any-sheet",
        "A pivot table with the same source, fields and results passes on any sheet, whatever its layout's answer is.",
        [Exemption("value", "/sheets/*/pivot_tables"), Exemption("value", f"/sheets/{new_sheet}")],
        checks=list(build_definition_checks(workbook, table)),
    )
    recorded = f"the existing sheet {sheet.name}" if sheet.old else "a new sheet"
    yield Decision(
        id=workbook.edit.build_id("new pivot table", "sheet"),
        kind="position",
        file=workbook.versions.file,
        question=f"Does the request say which sheet the pivot table is on? The recording has it on {recorded}.",
        options=[Option("exact", f"It must be on {recorded}."), option],
        # Programs put a pivot table on a new sheet unless they are told otherwise.
        default=option.id if sheet.old else "exact",
        aspects=ASPECTS,
        literals=[sheet.name],
    )
