"""Decisions about filters, frozen panes, validations and pivot tables."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from pytest_rea.decisions.discovery.workbooks.cell_patterns import format_examples
from pytest_rea.decisions.discovery.workbooks.workbook_edit import Json, SheetEdit, WorkbookEdit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.messages.previews import counted
from pytest_rea.readings.office.spreadsheet.areas import LAST_ROW, area_of, column_number
from pytest_rea.readings.office.spreadsheet.formulas.syntax import quoted

# For whole numbers, each comparison with the one that is equivalent once this is added to its operand.
EQUIVALENT_COMPARISONS = {
    "greaterThan": ("greaterThanOrEqual", 1),
    "greaterThanOrEqual": ("greaterThan", -1),
    "lessThan": ("lessThanOrEqual", -1),
    "lessThanOrEqual": ("lessThan", 1),
}
WHOLE_NUMBER_KINDS = ("whole", "textLength")
DATE_CALL = re.compile(r"DATE\(([12]\d{3}),(0?[1-9]|1[0-2]),(\d\d?)\)")
EPOCH, SERIAL_LENGTH = date(1899, 12, 30), 5
COUNT_FUNCTIONS = ("count", "countNums")


def collect_filter_conditions(sheet: Json) -> dict[str, list[str]]:
    """Return what the filters of `sheet` and of its tables show, by column."""
    filters = [owner.get("filter", {}) for owner in (sheet, *sheet.get("tables", ()))]
    return {column: shown for each in filters for column, shown in each.get("shows", {}).items()}


def discover_filters(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield a decision for each sheet on which a new filter hides rows."""
    for sheet in workbook.sheets:
        conditions = collect_filter_conditions(sheet.new)
        hidden_count = sum("hidden" in row for row in sheet.new["rows"]) if conditions else 0
        if not hidden_count or conditions == collect_filter_conditions(sheet.old):
            continue
        if sheet.old and not any(change.location.key == "hidden" for change in sheet.list_changes("rows")):
            continue
        patterns = [f"{sheet.pattern}/filter"]
        if "tables" in sheet.new:
            patterns.append(f"{sheet.pattern}/tables/*/filter")
        exemptions = [Exemption("value", pattern) for pattern in patterns]
        scope = [f"{pattern}/shows/*" for pattern in patterns]
        check = workbook.edit.build_check(f"{sheet.name} filter", "count", scope=scope, at_least=1)
        shown = format_examples(f"column {column} to {' or '.join(each)}" for column, each in conditions.items())
        description = "Any filter passes that leaves the same rows visible. Rows that were hidden by hand fail."
        yield Decision(
            id=workbook.edit.build_id(sheet.name, "filter", "method"),
            kind="method",
            file=workbook.versions.file,
            question=f"How must {hidden_count:,} rows of {sheet.name} be hidden? The recording filters {shown}.",
            options=[
                Option("exact", "Only a filter with the recorded range and conditions passes."),
                Option("any-filter", description, exemptions, checks=[check], cues=(Aspect.FILTER,)),
                Option("any", "The same rows must be hidden, by a filter or by hand. Deleting them fails.", exemptions),
            ],
            default="any",
        )


def discover_frozen_panes(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield a decision for each sheet whose frozen rows or columns changed."""
    for sheet in workbook.sheets:
        frozen, earlier = sheet.new.get("frozen", {}), sheet.old.get("frozen", {})
        changed_keys = [key for key in ("rows", "columns") if frozen.get(key) != earlier.get(key)]
        if not frozen or not changed_keys:
            continue
        pattern = f"{sheet.pattern}/frozen"
        options = [Option("exact", "Exactly the recorded rows and columns must be frozen.")]
        for key, other_key in (("rows", "columns"), ("columns", "rows")):
            if key in changed_keys:
                description = f"The recorded {key} must be frozen. Any number of {other_key} may be."
                exemptions = [Exemption("value", f"{pattern}/{other_key}", in_the_rest=bool(sheet.old))]
                # Without this, a check would quote the pane's counts together.
                exemptions.append(Exemption("value", f"{pattern}/{other_key}", in_the_rest=False))
                options.append(Option(key, description, exemptions))
        if workbook.has_content_edit:
            description = "Freezing was not requested, so any panes or none may be frozen."
            options.append(Option("any", description, [Exemption("value", pattern)]))
        # Freezing every column is a side effect of selecting the header row.
        column_count = max(map(column_number, sheet.rows_by_column), default=1)
        has_all_columns = "rows" in changed_keys and frozen.get("columns", 0) >= max(column_count, 2)
        counts = " and ".join(counted(frozen.get(f"{noun}s", 0), noun) for noun in ("row", "column"))
        yield Decision(
            id=workbook.edit.build_id(sheet.name, "frozen panes"),
            kind="extras",
            file=workbook.versions.file,
            question=f"What must be frozen on {quoted(sheet.name)}? The recording freezes {counts}.",
            options=options,
            default="rows" if has_all_columns else "exact",
        )


def build_condition_selector(when: str, operands: list[str]) -> str:
    return f"[when={when}]" + "".join(f"[>values/{index}={operand}]" for index, operand in enumerate(operands))


def find_equivalent_condition(rule: Json) -> str | None:
    """Return a selector for the other comparison that accepts the same whole numbers as `rule`, if there is one."""
    operands = rule.get("values", [""])
    if rule.get("kind") not in WHOLE_NUMBER_KINDS or rule["when"] not in EQUIVALENT_COMPARISONS:
        return None
    if not operands[0].removeprefix("-").isdecimal():
        return None
    when, offset = EQUIVALENT_COMPARISONS[rule["when"]]
    return build_condition_selector(when, [str(int(operands[0]) + offset)])


def list_date_spellings(rule: Json, operand: str) -> list[str]:
    """Return the formulas for the date whose serial number is `operand`, and that number, or nothing for another."""
    if rule.get("kind") != "date":
        return []
    if match := DATE_CALL.fullmatch(operand):
        year, month, day_number = map(int, match.groups())
        day = date(year, month, 1) + timedelta(days=day_number - 1)
    elif operand.isdecimal() and len(operand) == SERIAL_LENGTH:
        day = EPOCH + timedelta(days=int(operand))
    else:
        return []
    calls = [f"DATE({day.year},{day.month},{day.day})", f"DATE({day:%Y,%m,%d})", f'DATEVALUE("{day}")']
    return list(dict.fromkeys([operand, str((day - EPOCH).days), *calls]))


def build_validation_option(workbook: WorkbookEdit, sheet: SheetEdit, rules: list[Json]) -> Option | None:
    """Return the option that accepts equivalent comparisons, and ranges that continue below the content."""
    exemptions, checks = [], []
    last_row = sheet.new["rows"][-1]["row"] if sheet.new["rows"] else 0
    for rule in rules:
        areas = list(map(area_of, rule["range"].split()))
        pattern = f"{sheet.pattern}/validations/[range overlaps {rule['range']}]"
        if len(areas) == 1 and areas[0].top < last_row <= areas[0].bottom:
            # A rule may include its header, and where its range already reaches below the content, any of that.
            widest = areas[0]._replace(top=areas[0].top - (areas[0].top == 2), bottom=LAST_ROW)
            meets = f"[range covers {rule['range']}][range inside {widest}]"
            exemptions.append(Exemption("value", f"{pattern}/range", in_the_rest=False))
            checks.append(
                workbook.edit.build_check(f"validation {rule['range']}", "every", scope=[pattern], meets=meets)
            )
        if equivalent := find_equivalent_condition(rule):
            exemptions += [Exemption("value", f"{pattern}/{key}", in_the_rest=False) for key in ("when", "values")]
            alternatives = []
            for meets in (build_condition_selector(rule["when"], rule["values"]), equivalent):
                alternatives.append(workbook.edit.build_check("", "every", scope=[pattern], meets=meets))
                del alternatives[-1]["id"]
            checks.append({"id": f"validation-condition-{len(checks) + 1}", "kind": "any_of", "checks": alternatives})
        spellings = [list_date_spellings(rule, operand) for operand in rule.get("values", ())]
        for index, operands in enumerate(spellings if all(spellings) else ()):
            exemptions.append(Exemption("value", f"{pattern}/values", in_the_rest=False))
            meets = "".join(f"[>values/{index}!={operand}]" for operand in operands)
            checks.append(workbook.edit.build_check(f"date limit {index + 1}", "none", scope=[pattern], meets=meets))
    description = (
        "A validation passes if it accepts the same values, as >=1 does for >0 on whole numbers, or DATE() for a date. "
        "It may also cover the rest of a column whose rows the recording all covers."
    )
    return Option("equivalent", description, exemptions, checks=checks) if checks else None


def discover_validations(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield a decision for each sheet with new validations that have an equivalent form."""
    for sheet in workbook.sheets:
        earlier_ranges = {rule["range"] for rule in sheet.old.get("validations", ())}
        is_only_added = all(change.kind == "added" for change in sheet.list_changes("validations"))
        rules = [rule for rule in sheet.list_new_members("validations") if rule["range"] not in earlier_ranges]
        if is_only_added and (option := build_validation_option(workbook, sheet, rules)):
            texts = (" ".join([rule["range"], rule["when"], *rule.get("values", ())]) for rule in rules)
            yield Decision(
                id=workbook.edit.build_id(sheet.name, "validation", "method"),
                kind="method",
                file=workbook.versions.file,
                question=f"Must the validation on {sheet.name} be written as recorded: {format_examples(texts)}?",
                options=[Option("exact", "Only the recorded range and condition pass."), option],
                default="equivalent",
            )


def discover_counted_fields(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield a decision on whether a new pivot table may count another field that gives the same counts."""
    exemptions, fields = [], []
    for sheet in workbook.sheets:
        tables = [] if sheet.old.get("pivot_tables") else sheet.new.get("pivot_tables", [])
        counts = [
            value for table in tables for value in table.get("values", ()) if value["function"] in COUNT_FUNCTIONS
        ]
        if counts and all("results" in table for table in tables):
            fields += [value["field"] for value in counts]
            pattern = f"{sheet.pattern}/pivot_tables/*/values/[function^=count]"
            exemptions += [Exemption("value", f"{pattern}/{key}", in_the_rest=False) for key in ("field", "function")]
    if fields:
        yield Decision(
            id=workbook.edit.build_id("new pivot table", "counted field"),
            kind="method",
            file=workbook.versions.file,
            question=f"Must the new pivot table count the recorded field, {format_examples(fields)}?",
            options=[
                Option("exact", "Only a count of the recorded field passes."),
                Option("any", "A count of any field passes if it gives the same numbers.", exemptions),
            ],
            default="any",
        )


def discover_value_field_order(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield a decision on the order of the value fields, if a new pivot table has several."""
    exemptions, fields = [], []
    for sheet in workbook.sheets:
        tables = [] if sheet.old.get("pivot_tables") else sheet.new.get("pivot_tables", [])
        if len(tables) == 1 and len(tables[0].get("values", ())) > 1:
            fields += [f"{value['function']} of {value['field']}" for value in tables[0]["values"]]
            for pointer in ("values/*", "results/*/*", "totals/*"):
                exemptions.append(Exemption("order", f"{sheet.pattern}/pivot_tables/*/{pointer}", in_the_rest=False))
    if fields:
        yield Decision(
            id=workbook.edit.build_id("new pivot table", "value order"),
            kind="order",
            file=workbook.versions.file,
            question=f"Does the request determine the order of the pivot table's values, {format_examples(fields)}?",
            options=[
                Option("exact", "The value fields must be in the recorded order."),
                Option("any", "The same value fields pass in any order.", exemptions),
            ],
            default="any",
            aspects=(Aspect.ORDER, Aspect.POSITION, Aspect.SORT),
        )
