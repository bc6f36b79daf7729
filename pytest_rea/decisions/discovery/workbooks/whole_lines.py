"""Exemptions for what differs when a fill or a rule is applied to whole rows or columns, and not only to the data."""

import re
from collections import Counter
from collections.abc import Iterator

from pytest_rea.decisions.discovery.workbooks.cell_patterns import MAX_RANGE_COUNT, CellRange
from pytest_rea.decisions.discovery.workbooks.workbook_edit import NO_CELL, Json, SheetEdit, WorkbookEdit, has_content
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.workbook_writers import Allowance
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.values import is_number
from pytest_rea.readings.office.spreadsheet.areas import Area, area_of, column_number
from pytest_rea.readings.office.spreadsheet.behaviour.expectations import list_style_rules
from pytest_rea.readings.office.spreadsheet.empty_cells import SHOWN_WHEN_EMPTY

# Against a number, Excel and the reading apply these comparisons to any text. Calc applies them to none.
TEXT_MATCHING_COMPARISONS = ("greaterThan", "greaterThanOrEqual", "notBetween")
MAX_LINE_COUNT = 200
RELATIVE_ROW = re.compile(r"[A-Z]\d")


def list_filled_lines(sheet: SheetEdit) -> list[str]:
    """Return the rows, as `2:2`, or else the columns, in which every cell with content got a fill or a border."""
    cells = [
        cell
        for cell in sheet.reformatted_cells
        if any(
            cell.new.get("format", NO_CELL).get(key) != cell.old.get("format", NO_CELL).get(key)
            for key in SHOWN_WHEN_EMPTY
        )
    ]
    row_counts, column_counts = Counter(cell.row for cell in cells), Counter(cell.column for cell in cells)
    rows = [
        row["row"]
        for row in (sheet.new["rows"] if cells else ())
        if row_counts[row["row"]] == sum(map(has_content, row["cells"].values())) > 1
    ]
    columns = [column for column, count in column_counts.items() if count == len(sheet.rows_by_column[column]) > 1]
    # A format on all the data is one on a table, which has edges.
    if rows and columns:
        return []
    return [f"{line}:{line}" for line in rows or columns]


def list_line_allowances(workbook: WorkbookEdit) -> Iterator[Allowance]:
    """Allow any fill or border in the empty cells of the rows or columns whose other cells all got one."""
    exemptions = []
    for sheet in workbook.sheets:
        lines = [] if sheet.has_moved_rows else list_filled_lines(sheet)
        if 0 < len(lines) <= MAX_LINE_COUNT:
            selector = f"[range inside {' '.join(lines)}][>format~1unlocked!=true]"
            exemptions.append(Exemption("value", f"{sheet.pattern}/empty_cells/{selector}"))
    if exemptions:
        aspects = (Aspect.CELL_ADDRESS, Aspect.RESTRICTION, Aspect.BLANK, Aspect.FUTURE)
        yield Allowance("fills-beyond-the-data", exemptions, aspects)


def list_rule_headers(sheet: Json, rule: Json) -> list[tuple[int, str]]:
    """Return the row and column of each text that heads numbers in the range of `rule`, from above or inside it."""
    areas: list[Area] = list(map(area_of, rule["range"].split()))
    if len(areas) > 1 or len(sheet["rows"]) < 2:
        return []
    area = areas[0]
    first, second = ([row for row in sheet["rows"] if row["row"] >= area.top - 1] + [NO_CELL] * 2)[:2]
    is_inside = first.get("row") == area.top and rule["when"] in TEXT_MATCHING_COMPARISONS
    if first.get("row") != area.top - 1 and not is_inside:
        return []
    headers = []
    for column, cell in first["cells"].items():
        has_number_below = is_number(second.get("cells", NO_CELL).get(column, NO_CELL).get("value"))
        if column_number(column) in area.columns and isinstance(cell.get("value"), str) and has_number_below:
            headers.append((first["row"], column))
    return headers


def exclude_header(sheet: Json, rule: Json) -> Json:
    """Return `rule` without the header row of its range, if its operands are the same in every row."""
    area = area_of(rule["range"].split()[0])
    has_header = any(row == area.top for row, _ in list_rule_headers(sheet, rule))
    if not has_header or any(RELATIVE_ROW.search(operand) for operand in rule.get("values", ())):
        return rule
    return rule | {"range": str(area._replace(top=area.top + 1))}


def list_new_rule_headers(sheet: SheetEdit) -> list[tuple[int, str]]:
    rules = [rule for rule in list_style_rules(sheet.new) if rule not in list_style_rules(sheet.old)]
    return list(dict.fromkeys(header for rule in rules for header in list_rule_headers(sheet.new, rule)))


def build_header_allowance(workbook: WorkbookEdit) -> Allowance:
    """Allow a comparison with a number to include the headers of its columns, as selecting whole columns does."""
    exemptions, checks = [], []
    build_check = workbook.edit.build_check
    for sheet in workbook.sheets:
        headers = list_new_rule_headers(sheet)
        if not headers or len(headers) > MAX_RANGE_COUNT:
            continue
        patterns = [CellRange(column, row, row).build_pattern(sheet) for row, column in headers]
        looks = [f"{pattern}/look" for pattern in patterns]
        exemptions += [Exemption("value", look) for look in looks]
        addresses = " ".join(f"{column}{row}" for row, column in headers)
        about = f"{sheet.name}!{addresses}"
        other_rules = f"[range overlaps {addresses}]" + "".join(f"[when!={when}]" for when in TEXT_MATCHING_COMPARISONS)
        rule_pattern = f"{sheet.pattern}/conditional_formats/*"
        alternatives = [
            build_check("same look", "matches_end", about=about, scope=patterns),
            build_check("no other rule", "count", scope=[rule_pattern], matching=other_rules, equals=0),
        ]
        checks.append(build_check("header format", "matches_end", about=about, scope=patterns, ignore=looks))
        checks.append({"id": "header-look", "kind": "any_of", "checks": alternatives})
    return Allowance("rule-headers", exemptions, checks=checks)
