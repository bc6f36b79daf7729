"""Substitution in a task's checks. Only the fields that hold content change, and each keeps its syntax."""

import re
from collections.abc import Mapping
from typing import Any

from pytest_rea.grading.query.addresses import ADDRESS
from pytest_rea.grading.query.pointers import parse_pointer, spell_pointer
from pytest_rea.grading.query.selectors import looks_like_selector
from pytest_rea.grading.values import as_decimal
from pytest_rea.tasks.merging import CheckFields
from pytest_rea.variants.errors import RowRejected
from pytest_rea.variants.substitution.row_numbers import RowShifts, shift_references
from pytest_rea.variants.substitution.sessions import substitute_path
from pytest_rea.variants.substitution.tokens import Substitution, parse_number

PATH_FIELDS = ("file", "folder", "seed_file", "end_file", "also")
POINTER_FIELDS = ("pointer", "scope", "except", "ignore", "unordered", "new_files", "any_name", "sum", "all")
SELECTOR_FIELDS = ("matching", "meets", "members")
CONTENT_FIELDS = (
    *("value", "lines", "except_lines", "exact", "contains", "where", "mode", "about"),
    *("answer", "reject", "context", "label", "values"),
)
# Objects whose keys are patterns.
PATTERN_MAP_FIELDS = ("near", "loose")
# The fields of a `behaviour` expectation that have references to cells.
REFERENCE_FIELDS = ("range", "formula")
CONDITION = re.compile(r"(?P<key>.[^=<>]*?)(?P<operator>[!*~^$#<>]*=|[<>])(?P<value>.*)", re.DOTALL)
# The segments of a reading's pointer that are never an author's text.
STRUCTURAL_SEGMENT = re.compile(r"[0-9]+|[A-Z]{1,3}|[*]+")


def require_selector_value(value: str) -> str:
    if "][" in value:
        raise RowRejected(f"{value!r} is substituted in a selector of the task, whose values cannot contain ][")
    return value


class CheckSubstitution:
    """Applies `substitution`, and the `row_shifts` of each workbook by its path, to checks."""

    def __init__(self, substitution: Substitution, row_shifts: Mapping[str, RowShifts]) -> None:
        self.substitution = substitution
        self.row_shifts = row_shifts

    def substitute_condition(self, condition: str, shifts: RowShifts) -> str:
        match = CONDITION.fullmatch(condition)
        if match is None:
            return condition
        key, value = match["key"], match["value"]
        if key == "row" and value.isdigit():
            moved = [shift for shift in shifts.values() if shift.last_row != shift.recorded_last_row]
            value = str(moved[0].shift_row(int(value))) if len(moved) == 1 else value
        elif key in ("inputs", "relative", "formula", "range"):
            value = shift_references(self.substitution.substitute_formula(value), shifts, next(iter(shifts), None))
        elif replacement := self.substitution.find_number_replacement(as_decimal(value), value):
            is_respelled = value not in self.substitution.replacements and parse_number(replacement) is not None
            value = f"{parse_number(replacement):f}" if is_respelled else require_selector_value(replacement)
        else:
            value = self.substitution.substitute_text(value, require_selector_value)
        return key + match["operator"] + value

    def substitute_selector(self, selector: str, shifts: RowShifts) -> str:
        if not looks_like_selector(selector):
            return selector
        conditions = selector[1:-1].split("][")
        return "[" + "][".join(self.substitute_condition(condition, shifts) for condition in conditions) + "]"

    def substitute_pointer(self, pointer: str, check: CheckFields, shifts: RowShifts) -> str:
        if address := None if pointer.startswith("/") else ADDRESS.fullmatch(pointer):
            sheet, rest = address["sheet"] or "", address["rest"] or ""
            cells = pointer.removesuffix(rest).removeprefix(f"{sheet}!")
            name = sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet
            if cells in self.substitution.replacements:
                cells = self.substitution.replacements[cells]
            else:
                cells = shift_references(cells, shifts, name or next(iter(shifts), None))
            if looks_like_selector(sheet):
                sheet = self.substitute_selector(sheet, shifts)
            elif (new_name := self.substitution.substitute_text(name)) != name:
                sheet = "'" + new_name.replace("'", "''") + "'"
            cells = self.substitute_selector(cells, shifts)
            return (f"{sheet}!" if sheet else "") + cells + self.substitute_pointer(rest, check, shifts)
        segments = []
        for segment in parse_pointer(pointer):
            if "folder" in check:
                segments.append(substitute_path(segment, self.substitution))
            elif looks_like_selector(segment):
                segments.append(self.substitute_selector(segment, shifts))
            elif STRUCTURAL_SEGMENT.fullmatch(segment):
                segments.append(segment)
            else:
                segments.append(self.substitution.substitute_text(segment))
        return pointer if segments == parse_pointer(pointer) else spell_pointer(segments)

    def substitute_field(self, field: str, value: Any, check: CheckFields, shifts: RowShifts) -> Any:
        if field in CONTENT_FIELDS:
            return self.substitution.substitute_data(value)
        if isinstance(value, list):
            return [self.substitute_field(field, member, check, shifts) for member in value]
        if isinstance(value, dict):
            return self.substitute_object(field, value, check, shifts)
        if not isinstance(value, str):
            return value
        if field in PATH_FIELDS:
            return substitute_path(value, self.substitution)
        if field in POINTER_FIELDS:
            return self.substitute_pointer(value, check, shifts)
        if field in SELECTOR_FIELDS:
            return self.substitute_selector(value, shifts)
        return value

    def substitute_object(self, field: str, value: CheckFields, check: CheckFields, shifts: RowShifts) -> CheckFields:
        if field == "checks":
            return self.substitute_check(value)
        if field == "aliases":
            # The other spellings of a recorded value are none of the row's.
            return {text: each for text, each in value.items() if self.substitution.substitute_text(text) == text}
        if field in PATTERN_MAP_FIELDS:
            return {self.substitute_pointer(pattern, check, shifts): member for pattern, member in value.items()}
        if field == "let":
            return {name: self.substitute_field("pointer", member, check, shifts) for name, member in value.items()}
        result = {key: self.substitute_field(key, member, check, shifts) for key, member in value.items()}
        if "range" in value:
            sheet = value["range"].rpartition("!")[0].strip("'") or next(iter(shifts), None)
            for key in value.keys() & REFERENCE_FIELDS:
                result[key] = shift_references(self.substitution.substitute_formula(value[key]), shifts, sheet)
        return result

    def substitute_check(self, check: CheckFields) -> CheckFields:
        shifts = self.row_shifts.get(check.get("seed_file") or check.get("file", ""), {})
        return {field: self.substitute_field(field, value, check, shifts) for field, value in check.items()}
