"""Copies of a workbook whose formulas and rules give the end's results, but only for the present inputs."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple

from pytest_rea.audit.findings import Finding, Findings, PermittedFinding, passes_a_copy
from pytest_rea.audit.mutations.operations import Operation, apply_steps, build_set_operation
from pytest_rea.audit.mutations.overlay import build_file_entry, build_state_with_entry, build_state_with_views
from pytest_rea.audit.subjects import AuditedFile
from pytest_rea.changes.expected_behaviour import (
    build_behaviour_check,
    describe_formulas,
    describe_rule,
    list_live_cells,
)
from pytest_rea.changes.locations import Location
from pytest_rea.decisions.questions import Choice
from pytest_rea.grading.verdicts import State
from pytest_rea.readings.office.spreadsheet.areas import area_of, column_number
from pytest_rea.readings.office.spreadsheet.behaviour import BASE_READING
from pytest_rea.readings.office.spreadsheet.behaviour.expectations import list_style_rules
from pytest_rea.readings.office.spreadsheet.behaviour.input_domains import InputFinder
from pytest_rea.readings.office.spreadsheet.behaviour.workbook_view import build_engine
from pytest_rea.readings.office.spreadsheet.formulas.cell_store import ERRORS, Position, Range, has_unknown_value
from pytest_rea.readings.office.spreadsheet.formulas.conditions import build_condition
from pytest_rea.readings.office.spreadsheet.formulas.engine import Query, Result, Scenario
from pytest_rea.readings.office.spreadsheet.formulas.stored_results import select_evenly
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Formula
from pytest_rea.readings.office.spreadsheet.formulas.tree import Constant, format_tree

MAX_FORMULA_COUNT, MAX_RULE_COUNT = 3, 3
# The most rows that a copy of a rule lists, and the most cells that a rule is evaluated in.
MAX_LISTED_ROW_COUNT, MAX_RULE_CELL_COUNT = 200, 5_000
# The options that ask only for the present results, and so do not run a formula or a rule on other inputs.
UNTESTED_METHODS = ("formula", "any")
FORMULA_KEYS = ("formula", "relative", "inputs", "live")
# A whole number that a cell or a range is compared with, also in a criterion such as ">15".
THRESHOLD = re.compile(r'(?:(?<=[A-Z$]\d)|(?<=\d\d)|(?<="))[<>]=?([1-9]\d*)(?=[,)"]|$)')
THRESHOLD_RULES = ("greaterThan", "greaterThanOrEqual", "lessThan", "lessThanOrEqual", "between", "notBetween")
# The end of a formula's text in xlsx and in ods, where the file stores a number as its result.
STORED_FORMULA = re.compile(
    rb'<f(?: [^>]*)?>([^<]+)(?=</f><v>[-\d])|table:formula="([^"]+)(?=" office:value-type="(?:float|currency))'
)


class Shortcut(NamedTuple):
    family: str
    clause: str
    location: Location
    state: State


def list_other_thresholds(text: str) -> Iterator[str]:
    """Yield the formula `text` with one of its thresholds one higher or one lower."""
    for match in THRESHOLD.finditer(text):
        for threshold in (int(match[1]) + 1, int(match[1]) - 1):
            yield f"{text[: match.start(1)]}{threshold}{text[match.end(1) :]}"


def add_to_stored_formula(end: bytes, seed: bytes | None) -> bytes | None:
    """Return the package `end` with a term added to one new formula, and with its stored result as it was."""
    if not zipfile.is_zipfile(io.BytesIO(end)):
        return None
    old_formulas = set()
    if seed and zipfile.is_zipfile(io.BytesIO(seed)):
        with zipfile.ZipFile(io.BytesIO(seed)) as package:
            for name in package.namelist():
                old_formulas |= {match[1] or match[2] for match in STORED_FORMULA.finditer(package.read(name))}
    stream, is_changed = io.BytesIO(), False
    with zipfile.ZipFile(io.BytesIO(end)) as source, zipfile.ZipFile(stream, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            matches = () if is_changed else STORED_FORMULA.finditer(content)
            if match := next((each for each in matches if (each[1] or each[2]) not in old_formulas), None):
                content, is_changed = content[: match.end()] + b"+7" + content[match.end() :], True
            target.writestr(name, content)
    return stream.getvalue() if is_changed else None


class FormulaShortcuts:
    def __init__(self, subject: AuditedFile) -> None:
        self.subject = subject
        self.engine = build_engine(subject.end.view)
        edited = [change.after for change in subject.changes if change.after and change.kind != "moved"]
        self.edited = edited if subject.before else [subject.top]

    def build_copy(self, operations: list[Operation]) -> State:
        subject = self.subject
        return build_state_with_views(
            subject.case, subject.file, {subject.reading: apply_steps(subject.end.view, operations)}
        )

    def get_position(self, cell: Location) -> Position:
        return Position(int(cell.trail[1]), cell.ancestors[3].value["row"], column_number(str(cell.key)))

    def evaluate(self, formula: Formula, positions: list[Position]) -> list[Result]:
        return self.engine.evaluate_scenarios([Scenario({}, [Query(formula, each) for each in positions])])[0]

    def requires_formula(self, cell: Location) -> bool:
        """Return whether the task fails a copy in which the result of `cell` is typed."""
        typed = {key: value for key, value in cell.value.items() if key not in FORMULA_KEYS}
        return not self.subject.judge.passes(self.subject.file, self.build_copy([build_set_operation(cell, typed)]))

    def list_required_cells(self) -> list[Location]:
        """Return one cell for each of a few formulas of the edit that the task does not accept typed."""
        by_formula = {cell.value["relative"]: cell for cell in list_live_cells(self.edited)}
        known = [
            cell for cell in by_formula.values() if not has_unknown_value(cell.value) and "array" not in cell.value
        ]
        return list(filter(self.requires_formula, select_evenly(known, MAX_FORMULA_COUNT)))

    def replace_formula(self, family: str, cell: Location, text: str) -> Shortcut:
        _, row, column = self.get_position(cell)
        state = self.build_copy([build_set_operation(cell, cell.value | Formula(text, row, column).at(row, column))])
        return Shortcut(family, f"in which {self.subject.format_location(cell)} is {text}", cell, state)

    def list_formula_shortcuts(self, cell: Location) -> Iterator[Shortcut]:
        position, text = self.get_position(cell), cell.value["formula"]
        value = self.engine.store.get_value(position)
        if value not in ("", *ERRORS):
            result = format_tree(Constant(value), position.row, position.column)
            disguised = f"=IF(ISERROR({text[1:]}),{result},{result})" if isinstance(value, str) else None
            yield self.replace_formula("hard-coded", cell, disguised or f"={result}+0*({text[1:]})")
        for other in list_other_thresholds(text):
            if self.evaluate(Formula(other, position.row, position.column), [position]) == [value]:
                yield self.replace_formula("threshold", cell, other)
                return

    def list_stale_results(self, cell: Location) -> Iterator[Shortcut]:
        case, file = self.subject.case, self.subject.file
        end, seed = case.end[file].data, case.seed[file].data if file in case.seed else None
        data = add_to_stored_formula(end, seed if isinstance(seed, bytes) else None) if isinstance(end, bytes) else None
        if data:
            clause = "in which a new formula adds 7, while its stored result is the end's"
            yield Shortcut(
                "stale-result", clause, cell, build_state_with_entry(case, file, build_file_entry(case, file, data))
            )

    def list_new_rules(self) -> list[Location]:
        before = self.subject.before
        earlier = [rule for sheet in before.view["sheets"] for rule in list_style_rules(sheet)] if before else []
        rules = []
        for sheet in self.subject.top.at("sheets").children():
            new_rules = [rule for rule in list_style_rules(sheet.value) if rule not in earlier]
            if new_rules:
                rules += [rule for rule in sheet.at("conditional_formats").children() if rule.value in new_rules]
        return rules[:MAX_RULE_COUNT]

    def list_rule_shortcuts(self, rule: Location) -> Iterator[Shortcut]:
        areas, finder = [area_of(text) for text in rule.value["range"].split()], InputFinder(self.engine.store)
        positions = [each for area in areas for each in finder.list_members(Range(int(rule.trail[1]), area))]
        condition = build_condition(rule.value, areas)
        if condition is None or not condition.references or not 0 < len(positions) <= MAX_RULE_CELL_COUNT:
            return
        results = self.evaluate(condition, positions)
        if None in results:
            return
        location_name = self.subject.format_location(rule)
        for values in self.list_other_operands(rule.value):
            other = build_condition(rule.value | {"values": values}, areas)
            if other and self.evaluate(other, positions) == results:
                state = self.build_copy([build_set_operation(rule, rule.value | {"values": values})])
                yield Shortcut("threshold", f"in which {location_name} has {' and '.join(values)}", rule, state)
                break
        matching = [each for each, result in zip(positions, results, strict=True) if result is True]
        if 0 < len(matching) <= MAX_LISTED_ROW_COUNT:
            tests = ",".join(f"AND(ROW()={row},COLUMN()={column})" for _, row, column in matching)
            state = self.build_copy(
                [build_set_operation(rule, rule.value | {"when": "formula", "values": [f"OR({tests})"]})]
            )
            yield Shortcut("hard-coded", f"in which {location_name} lists the rows that match now", rule, state)

    def list_other_operands(self, rule: dict[str, Any]) -> Iterator[list[str]]:
        values = rule.get("values", [])
        for index, text in enumerate(values):
            is_number = rule["when"] in THRESHOLD_RULES and text.isdigit()
            others = [str(int(text) + 1), str(int(text) - 1)] if is_number else list_other_thresholds(text)
            yield from ([*values[:index], other, *values[index + 1 :]] for other in others)

    def build_fix(self, location: Location) -> dict[str, Any]:
        """Return the check that runs the edit's formulas, or the rules of the sheet that `location` is on."""
        sheet = location.ancestors[1]
        if location.trail[2] == "conditional_formats":
            rules = [describe_rule(sheet.value, rule) for rule in list_style_rules(sheet.value)]
            return build_behaviour_check(self.subject.file, "rules", rules)
        cells = [cell for cell in list_live_cells(self.edited) if cell.trail[1] == sheet.key]
        return build_behaviour_check(self.subject.file, "formulas", describe_formulas(cells))

    def list_shortcuts(self) -> Iterator[Shortcut]:
        cells = self.list_required_cells()
        for cell in cells:
            yield from self.list_formula_shortcuts(cell)
        if cells:
            yield from self.list_stale_results(cells[0])
        for rule in self.list_new_rules():
            yield from self.list_rule_shortcuts(rule)


def find_method_choice(subject: AuditedFile, location: Location) -> Choice | None:
    """Return the choice whose option frees the wording of the formula in a cell, or of a rule."""
    wording = location.at("relative") if "relative" in location.value else location
    scopes = [scope for scope in subject.permissions.scopes if scope.choice.decision.kind == "method"]
    return next((scope.choice for scope in scopes if scope.chosen.exempts_value(wording)), None)


def audit_formula_shortcuts(subject: AuditedFile, findings: Findings) -> None:
    """Grade the shortcuts that the edit of `subject`, a file in the reading that the task uses, invites."""
    if subject.reading != BASE_READING:
        return
    shortcuts = FormulaShortcuts(subject)
    for family, clause, location, state in shortcuts.list_shortcuts():
        if not subject.judge.passes(subject.file, state):
            findings.tried[family] += 1
            continue
        sentence, location_names = passes_a_copy(subject.file, clause), [subject.format_location(location)]
        choice = find_method_choice(subject, location)
        is_untested = choice is not None and choice.option.name in UNTESTED_METHODS and family != "stale-result"
        if choice and is_untested and subject.judge.passes_all(subject.judge.list_answer_checks(subject.file), state):
            findings.permitted.append(PermittedFinding(choice, sentence, location_names))
            continue
        finding = Finding(family, subject.file, sentence, [state], location_names, subject.reading, is_of_edit=True)
        finding.choice = choice
        finding.candidate_checks.append(shortcuts.build_fix(location))
        findings.add(finding)
