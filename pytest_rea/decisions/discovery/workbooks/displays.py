"""Decisions that judge cells by what they display, and not by the format or the rule that causes it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from pytest_rea.decisions.discovery.new_items import list_values
from pytest_rea.decisions.discovery.workbooks.cell_patterns import describe_cells, format_examples
from pytest_rea.decisions.discovery.workbooks.cell_styles import collect_changed_values, get_format, list_format_pairs
from pytest_rea.decisions.discovery.workbooks.highlight_styles import list_new_rules
from pytest_rea.decisions.discovery.workbooks.whole_lines import build_header_allowance
from pytest_rea.decisions.discovery.workbooks.workbook_edit import (
    EditedCell,
    Json,
    SheetEdit,
    WorkbookEdit,
    group_by_column,
)
from pytest_rea.decisions.exemptions import Exemption, ExemptionReason
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.texts import normalize_number_notation
from pytest_rea.readings.office.spreadsheet.areas import area_of
from pytest_rea.readings.office.spreadsheet.behaviour.expectations import SCALES
from pytest_rea.readings.office.spreadsheet.formulas.syntax import quoted
from pytest_rea.readings.office.spreadsheet.model import STYLE_KEYS
from pytest_rea.readings.office.spreadsheet.templates import CELL, CELLS_WITH

STYLE_RULES = "/sheets/*/conditional_formats/" + "".join(f"[when!={kind}]" for kind in SCALES)
# Cells in this many separate runs of rows were picked by a condition.
MIN_SCATTERED_RUN_COUNT = 3
# A prompt that mentions one of these may say where a symbol goes, or how digits are grouped.
NOTATION_ASPECTS = (Aspect.NUMBER_NOTATION, Aspect.ORDER, Aspect.LEFT, Aspect.RIGHT, Aspect.SPACING)


def list_highlighted_cells(sheet: SheetEdit) -> list[EditedCell]:
    """Return the cells that kept their content and got another look by direct formatting, unless all are headers."""
    cells = [
        cell
        for cell in sheet.reformatted_cells
        if any(get_format(cell.old).get(key) != get_format(cell.new).get(key) for key in STYLE_KEYS)
    ]
    return cells if any(cell.row != sheet.new["rows"][0]["row"] for cell in cells) else []


def is_scattered(cells: list[EditedCell]) -> bool:
    rows = sorted({cell.row for cell in cells})
    return sum(second - first > 1 for first, second in pairwise(rows)) + 1 >= MIN_SCATTERED_RUN_COUNT


def has_new_colour(cells: list[EditedCell]) -> bool:
    changed_values = collect_changed_values(list_format_pairs((cell.old, cell.new) for cell in cells))
    return "fill" in changed_values or "colour" in changed_values


def build_rule_pattern(workbook: WorkbookEdit) -> str:
    """Return a pattern for the conditional formats, without those that the edit kept. One may have no effect yet."""
    before, end = workbook.versions.before, workbook.versions.end
    later_rules = list_values(end, STYLE_RULES)
    ranges = [rule["range"] for rule in list_values(before, STYLE_RULES) if rule in later_rules]
    return STYLE_RULES + "".join(spell_pointer([f"[range!={each}]"])[1:] for each in dict.fromkeys(ranges))


def describe_rule(sheet: SheetEdit, rule: Json) -> str:
    condition = " ".join([rule["when"], *rule.get("values", ())])
    return f"a conditional format on {quoted(sheet.name)}!{rule['range']} ({format_examples([condition])})"


def build_range_checks(workbook: WorkbookEdit) -> Iterator[Json]:
    """Yield a check for each new rule that reaches below the content, which requires rules over its whole range."""
    for sheet in workbook.sheets:
        last_row = sheet.new["rows"][-1]["row"] if sheet.new["rows"] else 0
        for cell_range in dict.fromkeys(rule["range"] for rule in list_new_rules(sheet)):
            if any(area_of(area).bottom > last_row for area in cell_range.split()):
                scope = [f"{sheet.pattern}/conditional_formats/*/range"]
                meets = f"[. covers {cell_range}]"
                yield workbook.edit.build_check(f"rule on {cell_range}", "every", scope=scope, join=True, meets=meets)


def discover_highlighting(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield a decision on whether a look may come from any conditional format, or from direct formatting."""
    before, end = workbook.versions.before, workbook.versions.end
    rules = [describe_rule(sheet, rule) for sheet in workbook.sheets for rule in list_new_rules(sheet)]
    highlighted = [(sheet, cells) for sheet in workbook.sheets if (cells := list_highlighted_cells(sheet))]
    if workbook.has_content_edit:
        # Beside an edit of content, a few bold or italic cells are no highlighting that a rule could replace.
        highlighted = [(sheet, cells) for sheet, cells in highlighted if is_scattered(cells) or has_new_colour(cells)]
    look = f"{CELL}/look"
    if before is None or not (rules or highlighted) or list_values(before, look) == list_values(end, look):
        return
    any_rule = [Exemption("value", build_rule_pattern(workbook))]
    any_method = [*any_rule, *(Exemption("value", f"{CELL}/format/{key}") for key in STYLE_KEYS)]
    options = [
        Option("exact", "Only the recorded method passes.", cues=[Aspect.NO_FORMULA if rules else Aspect.DIRECT_FORMAT])
    ]
    description = "Any rule on any range passes that marks the same cells, also when their values change."
    if checks := list(build_range_checks(workbook)):
        whole_range = f"{description} It must also cover the empty rows of the recorded range."
        cues = (Aspect.FUTURE,)
        options.append(Option("whole-range", whole_range, any_rule, compared_patterns=[look], checks=checks, cues=cues))
    if rules:
        rule_cues = (Aspect.RULE, Aspect.FORMULA, Aspect.FOLLOWS_INPUTS, Aspect.FUTURE, Aspect.LATER_EVENT)
        description = f"{description} Direct formatting fails."
        options.append(Option("any-rule", description, any_rule, compared_patterns=[look], cues=rule_cues))
    description = "Direct formatting or a conditional format passes, if the same cells get the same look."
    options.append(Option("any", description, any_method, compared_patterns=[look], cues=(Aspect.CONDITION,)))
    headers = build_header_allowance(workbook)
    options[1:] = [
        replace(option, exemptions=[*option.exemptions, *headers.exemptions], checks=[*option.checks, *headers.checks])
        for option in options[1:]
    ]
    methods = rules[:2] + [f"direct formatting of {describe_cells(sheet, cells)}" for sheet, cells in highlighted[:2]]
    yield Decision(
        id=workbook.edit.build_id("highlighting", "method"),
        kind="method",
        file=workbook.versions.file,
        question=f"Is a rule or direct formatting required? The recording has {' and '.join(methods)}.",
        options=options,
        default="any" if rules or any(is_scattered(cells) for _, cells in highlighted) else "exact",
    )


def discover_number_display(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield a decision on whether another number format passes if it displays the same text."""
    addresses, all_cells, codes = [], [], []
    is_reformatted, is_notation_edit = False, False
    for sheet in workbook.sheets:
        reformatted = [cell for cell in sheet.reformatted_cells if has_new_display(cell.old, cell.new)]
        written = [cell for cell in sheet.written_cells if has_new_display(sheet.get_replaced_cell(cell), cell.new)]
        # The text of a date follows from its locale, and typing a date chooses its format.
        cells = reformatted + [cell for cell in written if type(cell.new["value"]) is not str]
        if cells:
            is_reformatted = is_reformatted or bool(reformatted)
            is_notation_edit = is_notation_edit or any(
                map(changes_only_notation, group_by_column(reformatted).values())
            )
            addresses.append(describe_cells(sheet, cells))
            all_cells += cells
            codes += collect_changed_values(list_format_pairs(({}, cell.new) for cell in cells)).get("number", [])
    if not all_cells or workbook.versions.before is None:
        return
    exemptions = [
        # The text of a formula's result follows its inputs, so the guard compares that cell's code.
        Exemption("value", f"{CELLS_WITH}[formula*==]/text", ExemptionReason.DERIVED, in_the_edit=False),
        Exemption("value", f"{CELL}/format/number", in_the_rest=False),
        Exemption("value", f"{CELLS_WITH}[formula!*==]/format/number", in_the_edit=False),
    ]
    description = "Any number format passes that displays the same text in each of these cells."
    same_text = Option("same-text", description, exemptions, compared_patterns=[f"{CELL}/text"])
    options = [Option("exact", "Only the recorded format code passes.", cues=(Aspect.FORMAT_CODE,))]
    if is_notation_edit or all(type(cell.new["value"]) is str for cell in all_cells):
        options.append(replace(same_text, cues=(Aspect.NUMBER_FORMAT,)))
    else:
        options.append(replace(same_text, cues=NOTATION_ASPECTS))
        description = (
            "The digits and the currency or percent sign must be as recorded. "
            "The sign's side, spaces and thousands separators may differ."
        )
        notation = [*exemptions, Exemption("number_notation", f"{CELL}/text", in_the_rest=False)]
        cues = (Aspect.NUMBER_FORMAT,)
        options.append(replace(same_text, id="same-digits", description=description, exemptions=notation, cues=cues))
    examples = format_examples(cell.new["text"] for cell in all_cells)
    yield Decision(
        id=workbook.edit.build_id("number format", "method"),
        kind="method",
        file=workbook.versions.file,
        question=f"Where the number format of {'; '.join(addresses)} is required, must it have the recorded code? "
        f"The recording has {format_examples(codes)}, which displays {examples}.",
        options=options,
        default=options[-1].id if is_reformatted else "exact",
        literals=codes,
    )


def changes_only_notation(cells: list[EditedCell]) -> bool:
    """Return whether `cells` displayed the same digits and symbols before the edit."""
    for cell in cells:
        earlier_text = str(cell.old.get("text", cell.old.get("value")))
        if normalize_number_notation(earlier_text) != normalize_number_notation(cell.new["text"]):
            return False
    return True


def has_new_display(old: Json, new: Json) -> bool:
    """Return whether the cell `new` has another number format than `old`, and so displays another text."""
    if "text" not in new or "value" not in new or new["text"] == old.get("text"):
        return False
    return get_format(old).get("number") != get_format(new).get("number")
