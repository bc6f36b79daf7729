"""Decisions about how a cell gets its value: by the recorded formula, by another one, or typed."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_rea.changes.expected_behaviour import build_behaviour_check
from pytest_rea.decisions.arguments import parse_subset
from pytest_rea.decisions.discovery.workbooks.cell_patterns import (
    build_cell_patterns,
    build_tight_patterns,
    describe_cells,
    format_examples,
)
from pytest_rea.decisions.discovery.workbooks.workbook_edit import EditedCell, Json, SheetEdit, WorkbookEdit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.literals import CaseSensitive
from pytest_rea.decisions.questions import Decision, Option, Parameter, Part
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.readings.office.spreadsheet.formulas.cell_store import ERRORS
from pytest_rea.readings.office.spreadsheet.formulas.syntax import quoted

# The options under which a formula is evaluated on other inputs.
BEHAVIOUR_OPTIONS = ("uses", "conditional", "same-inputs", "follows-inputs")
# The keys of a cell that differ between two formulas with the same results.
WORDING_KEYS = ("relative", "inputs", "array", "part_of")
# A function with its bracket, or a defined name. Neither a sheet nor an R1C1 reference matches.
IDENTIFIER = re.compile(r"(?<![\w\"'.])(?:[A-Z][A-Z.\d]+\(|[A-Z_]{3,}\b(?![!(\"'\[]))")
STRING_LITERAL = re.compile(r"\"[^\"]*\"|'[^']*'")
# The names of these functions are words in no language, so a prompt may have them in any letter case.
COINED_NAME = re.compile(r".LOOKUP|.+IFS?|IF.+|SUM.+|CONCAT.*|TEXTJOIN")
ERROR_HANDLER = re.compile(r"IFERROR|IFNA|ISERR|ISNA")
MAX_STATED_CELL_COUNT = 4


def build_exemptions(patterns: Iterable[str], keys: Sequence[str], in_the_rest: bool = False) -> list[Exemption]:
    return [Exemption("value", f"{pattern}/{key}", in_the_rest=in_the_rest) for pattern in patterns for key in keys]


def build_method_patterns(sheet: SheetEdit, cells: list[EditedCell]) -> list[str]:
    """Return patterns for `cells` that exclude the sheet's other formulas and the other numbers that it got."""

    def is_barrier(row: int, column: str, cell: Json) -> bool:
        return "formula" in cell or (type(cell.get("value")) is not str and (row, column) in sheet.content_cells)

    return build_cell_patterns(sheet, cells, is_barrier)


def list_identifiers(relative: str) -> set[str]:
    return set(IDENTIFIER.findall(STRING_LITERAL.sub('""', relative))) - {"TRUE", "FALSE"}


@dataclass
class FormulaGroup:
    """The formulas of one sheet that one decision covers."""

    workbook: WorkbookEdit
    sheet: SheetEdit
    cells: list[EditedCell]

    @cached_property
    def patterns(self) -> list[str]:
        return build_method_patterns(self.sheet, self.cells)

    @cached_property
    def examples(self) -> dict[str, EditedCell]:
        """The first cell of each distinct formula."""
        examples: dict[str, EditedCell] = {}
        for cell in self.cells:
            examples.setdefault(cell.new["relative"], cell)
        return examples

    @cached_property
    def identifier_counts(self) -> Counter[str]:
        """How many cells use each function or defined name."""
        counts: Counter[str] = Counter()
        for relative, cell_count in Counter(cell.new["relative"] for cell in self.cells).items():
            counts.update(dict.fromkeys(sorted(list_identifiers(relative)), cell_count))
        return counts

    @cached_property
    def changes_values(self) -> bool:
        return any(cell.new.get("value") != cell.old.get("value") for cell in self.cells)

    @cached_property
    def is_rewording(self) -> bool:
        """Whether the earlier formulas already behave as the recorded ones, so that only the wording is the edit."""
        if self.changes_values or not all("formula" in cell.old for cell in self.cells):
            return False
        if self.sheet.has_moved_rows or self.sheet.source_columns or self.sheet.name != self.sheet.old["name"]:
            return False
        prefix = quoted(self.sheet.name)
        formulas = [
            {"range": f"{prefix}!{cell.column}{cell.row}", "formula": cell.new["formula"]}
            for cell in self.examples.values()
        ]
        case = self.workbook.edit.case
        check = build_behaviour_check(self.workbook.versions.file, "formulas", formulas)
        return evaluate(check, case.seed, case.baseline()).passed

    @cached_property
    def added_error_handlers(self) -> list[str]:
        """The error handlers that the edit put into existing formulas. Other inputs do not test those."""
        identifiers: set[str] = set()
        for cell in self.examples.values():
            if "relative" in cell.old:
                identifiers |= list_identifiers(cell.new["relative"]) - list_identifiers(cell.old["relative"])
        return sorted(identifier.removesuffix("(") for identifier in identifiers if ERROR_HANDLER.match(identifier))

    def build_part(self, identifier: str) -> Part:
        name = identifier.removesuffix("(")
        is_word = name != identifier and not COINED_NAME.fullmatch(name)
        return Part(name, literals=[CaseSensitive(name) if is_word else name])

    def build_uses_option(self, argument: str) -> Option:
        identifiers = {identifier.removesuffix("("): identifier for identifier in self.identifier_counts}
        names = parse_subset(argument.upper(), list(identifiers))
        checks = [
            self.workbook.edit.build_check(
                f"uses {name}",
                "count",
                scope=self.patterns,
                matching=f"[relative*={identifiers[name]}]",
                at_least=self.identifier_counts[identifiers[name]],
            )
            for name in names
        ]
        parts = list(map(self.build_part, self.identifier_counts))
        return Option(
            f"uses:{','.join(names)}",
            f"As follows-inputs, and the formulas must use {', '.join(names)}.",
            build_exemptions(self.patterns, WORDING_KEYS),
            checks=checks,
            parameter=Parameter("NAME,NAME...", self.build_uses_option, parts),
            literals=[literal for part in parts for literal in part.literals],
        )

    def build_conditional_option(self) -> Option | None:
        """Return the option that accepts any condition, if the edit gave one to formulas of which some had errors."""
        if not self.changes_values or not any(cell.old.get("value") in ERRORS for cell in self.cells):
            return None
        if any("IF" in cell.old.get("relative", "IF") or "IF" not in cell.new["relative"] for cell in self.cells):
            return None
        fields = {"scope": self.patterns, "matching": "[relative*=IF]", "at_least": len(self.cells)}
        check = self.workbook.edit.build_check("has condition", "count", **fields)
        description = "As follows-inputs, and each formula must have a condition: IF, IFERROR or the like."
        return Option("conditional", description, build_exemptions(self.patterns, WORDING_KEYS), checks=[check])

    def list_options(self) -> Iterator[Option]:
        yield Option("exact", "Only the recorded formulas pass. An equivalent formula fails.")
        if self.identifier_counts:
            names = self.added_error_handlers or [name.removesuffix("(") for name in self.identifier_counts]
            yield self.build_uses_option(",".join(names))
        if self.is_rewording:
            return
        yield from filter(None, [self.build_conditional_option()])
        description = "As follows-inputs, and each formula must read the same cells as the recorded one."
        exemptions = build_exemptions(self.patterns, [key for key in WORDING_KEYS if key != "inputs"])
        yield Option("same-inputs", description, exemptions, cues=(Aspect.REFERENCE,))
        exemptions = build_exemptions(self.patterns, WORDING_KEYS)
        description = "Any formula passes that gives the recorded one's results when its inputs change, on any sheet."
        yield Option("follows-inputs", f"{description} A typed value fails.", exemptions)
        if self.changes_values or not any("formula" in cell.old for cell in self.cells):
            description = "Any formula passes that reads some cell and has the recorded result. A typed value fails."
            yield Option("formula", description, exemptions)
        if self.changes_values:
            exemptions = build_exemptions(self.patterns, (*WORDING_KEYS, "live"))
            yield Option(
                "any", "The recorded result passes, whether it is typed or comes from any formula.", exemptions
            )

    def build_decision(self, is_new: bool) -> Decision | None:
        """`is_new` is false for cells that had a formula before the edit."""
        options = list(self.list_options())
        if len(options) == 1:
            return None
        names = [option.name for option in options]
        formula_option = "follows-inputs" if "follows-inputs" in names else "exact"
        if "conditional" in names:
            formula_option = "conditional"
        elif self.added_error_handlers and not self.is_rewording:
            formula_option = "uses"
        examples = format_examples(f"{cell.column}{cell.row} {cell.new['formula']}" for cell in self.examples.values())
        subject = describe_cells(self.sheet, self.cells)
        history = "" if is_new else " These cells had other formulas before."
        return Decision(
            id=self.workbook.edit.build_id(self.sheet.name, "formulas" if is_new else "changed formulas", "method"),
            kind="method",
            file=self.workbook.versions.file,
            question=f"How must {subject} be calculated? The recording has {examples}.{history}",
            options=options,
            default="any" if is_new and "any" in names else formula_option,
            aspects=(Aspect.FORMULA, Aspect.FOLLOWS_INPUTS, Aspect.FUTURE, Aspect.LATER_EVENT),
            when_mentioned=formula_option,
        )


def discover_formula_methods(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield a decision for the new formulas of each sheet, and one for those that replace or shift earlier ones."""
    earlier_sheets = workbook.versions.before.view["sheets"] if workbook.versions.before else []
    for sheet in workbook.sheets:
        cells = [cell for cell in sheet.content_cells.values() if "relative" in cell.new]
        # A copy of a sheet, or of a workbook, keeps its formulas.
        sources = [*earlier_sheets, *(each for source in workbook.versions.sources for each in source.view["sheets"])]
        is_copy = not sheet.old and any(has_same_formulas(source, cells) for source in sources)
        had_formula = [is_copy or "formula" in sheet.get_replaced_cell(cell) for cell in cells]
        counts = Counter(zip((cell.new["relative"] for cell in cells), had_formula, strict=True))
        new_cells: list[EditedCell] = []
        changed_cells: list[EditedCell] = []
        for cell, is_changed in zip(cells, had_formula, strict=True):
            # A formula that was filled over mostly empty cells is new in all of them.
            is_mostly_new = counts[cell.new["relative"], False] > counts[cell.new["relative"], True]
            (changed_cells if is_changed and not is_mostly_new else new_cells).append(cell)
        for group, is_new in ((new_cells, True), (changed_cells, False)):
            if group and (decision := FormulaGroup(workbook, sheet, group).build_decision(is_new)):
                yield decision


def has_same_formulas(source: Json, cells: list[EditedCell]) -> bool:
    """Return whether the sheet `source` has the first and the last of `cells`, with their formulas."""
    rows = {row["row"]: row["cells"] for row in source["rows"]} if cells else {}
    ends = cells[:1] + cells[-1:]
    return all(rows.get(cell.row, {}).get(cell.column, {}).get("relative") == cell.new["relative"] for cell in ends)


def is_frozen_result(sheet: SheetEdit, cell: EditedCell) -> bool:
    """Return whether the edit replaced a formula in `cell` with its result, which is then the request."""
    old = sheet.get_replaced_cell(cell)
    return "formula" in old and old.get("value") == cell.new.get("value")


def discover_typed_methods(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield one decision on whether formulas may stand where the recording has typed values."""
    exemptions, addresses, all_cells = [], [], []
    # A new file may be a copy in which formulas became values.
    has_formula_source = any(
        "formula" in cell
        for source in workbook.versions.sources
        for sheet in source.view["sheets"]
        for row in sheet["rows"]
        for cell in row["cells"].values()
    )
    for sheet in workbook.sheets if workbook.has_formats else ():
        cells = [cell for cell in sheet.written_cells if "formula" not in cell.new and "part_of" not in cell.new]
        formula_columns = {cell.column for cell in sheet.written_cells if "formula" in cell.new}
        are_labels = len(cells) <= len(formula_columns) and all(type(cell.new["value"]) is str for cell in cells)
        if not cells or are_labels or any(is_frozen_result(sheet, cell) for cell in cells):
            continue
        patterns = build_method_patterns(sheet, cells)
        exemptions += build_exemptions(patterns, (*WORDING_KEYS, "live"))
        # The guard skips the result of a formula, so it may skip the formula only where a check compares the result.
        if replaced_cells := [cell for cell in cells if cell.old]:
            tight_patterns = None if sheet.has_moved_rows else build_tight_patterns(sheet, replaced_cells)
            exemptions += build_exemptions(tight_patterns or (), (*WORDING_KEYS, "live"), in_the_rest=True)
        exemptions += build_exemptions(patterns, ["formula"])
        addresses.append(describe_cells(sheet, cells))
        all_cells += cells
    if not all_cells:
        return
    is_correction = len(all_cells) <= MAX_STATED_CELL_COUNT and all(cell.old for cell in all_cells)
    examples = format_examples(repr(cell.new["value"]) for cell in all_cells)
    constant = Option(
        "constant", "The values must be typed or pasted. A formula fails.", cues=(Aspect.CONSTANT, Aspect.NO_FORMULA)
    )
    yield Decision(
        id=workbook.edit.build_id("typed values", "method"),
        kind="method",
        file=workbook.versions.file,
        question=f"May formulas replace the typed values in {'; '.join(addresses)}? The recording has {examples}.",
        options=[constant, Option("any", "A formula with the recorded result passes too.", exemptions)],
        default="constant" if has_formula_source else "any",
        aspects=(Aspect.FOLLOWS_INPUTS,),
        literals=[cell.new["value"] for cell in all_cells] if is_correction else (),
    )
