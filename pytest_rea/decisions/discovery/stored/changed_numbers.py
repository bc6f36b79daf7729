"""Asks which values a changed property may have, where no other decision does."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import filterfalse, islice
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.descriptions import describe_changes
from pytest_rea.changes.locations import Location
from pytest_rea.changes.noise.key_names import has_word, is_id_name, table
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.changes.value_summaries import get_label
from pytest_rea.decisions.arguments import list_tolerances, parse_number, parse_range
from pytest_rea.decisions.discovery.edit import Edit, build_slug
from pytest_rea.decisions.discovery.formatting.paragraph_spacing import INDENT_KEYS, SPACE_KEYS, adapt_to_spacing
from pytest_rea.decisions.discovery.stored.kept_parts import SWITCH_VALUES
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option, Parameter
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.query.conditions import EMBEDDED_NUMBER, mask_numbers, value_test
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.traits import Traits
from pytest_rea.grading.values import as_decimal

# More distinct changes than this were calculated by the application, or follow one rule.
MAX_GROUP_COUNT = 4
MAX_CHANGE_COUNT = 200
MAX_CHOICE_WORDS = 3
# A string that a selector can contain verbatim.
SHORT_VALUE = re.compile(r"[^\[\]{}\n]{1,60}")
CONTENT_KEYS = ("text", "value", "formula", "title", "notes")
# A number in such a field is a label or a count of records.
CODE_WORDS = table("version revision code number no nr ref key type kind mode flags index count year month day date")
# The default of `within`, as a share of the difference between the old and the new number.
DEFAULT_TOLERANCE_SHARE = 0.1
# `larger` and `smaller` accept a positive number up to this factor beyond the recorded one.
MAX_FACTOR = 3


class Numbers(NamedTuple):
    old: float
    new: float
    # The text around the number, as in "Monospace #". It is empty for a plain number.
    mask: str


class SetProperty(NamedTuple):
    """A scalar that `change` set. `location` is that of `change`, or a field of the object that it added."""

    change: ValueChange
    location: Location
    numbers: Numbers | None


def format_number(number: float) -> str:
    return f"{number:.12g}"


@dataclass
class NumberOptions:
    """Builds the options for the values at `pointers`, which all changed from `old` to `new`."""

    edit: Edit
    name: str
    pointers: list[str]
    old: float
    new: float
    mask: str

    def build_option(self, option_id: str, description: str, meets: str, parameter: Parameter | None = None) -> Option:
        if self.mask:
            meets = f"[mask(.)={self.mask}]" + meets.replace("[.", "[number(.)")
            description += " The text around the number must stay."
        checks = [self.edit.build_check(self.name, "every", scope=[pointer], meets=meets) for pointer in self.pointers]
        exemptions = [Exemption("value", pointer) for pointer in self.pointers]
        return Option(option_id, description, exemptions, checks=checks, parameter=parameter)

    def build_interval_option(self, option_id: str, low: float, high: float, parameter: Parameter) -> Option:
        if not low <= self.new <= high:
            raise ValueError(f"the range must contain the recorded value, {format_number(self.new)}")
        if low <= self.old <= high:
            raise ValueError(f"the range must not contain the value before the edit, {format_number(self.old)}")
        low_text, high_text = format_number(low), format_number(high)
        description = f"Any number from {low_text} to {high_text} passes."
        return self.build_option(option_id, description, f"[.>={low_text}][.<={high_text}]", parameter)

    def build_within_option(self, argument: str) -> Option:
        tolerance = parse_number(argument)
        candidates = list(map(format_number, list_tolerances(self.old, self.new)))
        parameter = Parameter("TOLERANCE", self.build_within_option, candidates=candidates)
        # In a document, two numbers of a prompt are more likely a range of pages or rows.
        if not self.edit.versions.end.traits.is_all_content:
            parameter = parameter._replace(earlier=self.old, recorded=self.new)
        option = self.build_interval_option(f"within:{argument}", self.new - tolerance, self.new + tolerance, parameter)
        return replace(option, vetoes=(Aspect.FACTOR, Aspect.LOOK, Aspect.COPY))

    def build_range_option(self, argument: str) -> Option:
        low, high = parse_range(argument, parse_number)
        parameter = Parameter("LOW..HIGH", self.build_range_option)
        return self.build_interval_option(f"range:{argument}", low, high, parameter)

    def build_direction_option(self) -> Option:
        old = format_number(self.old)
        if not self.old:
            low, high = map(format_number, sorted((round(self.new / MAX_FACTOR, 6), self.new * MAX_FACTOR)))
            name = "larger" if self.new > 0 else "smaller"
            return self.build_option(name, f"Any number from {low} to {high} passes.", f"[.>={low}][.<={high}]")
        if self.new > max(self.old, 0):
            limit = format_number(self.new * MAX_FACTOR)
            description = f"Any number above the earlier {old} passes, up to {limit}."
            return self.build_option("larger", description, f"[.>{old}][.<={limit}]")
        if self.new > self.old:
            return self.build_option("larger", f"Any number above the earlier {old} passes.", f"[.>{old}]")
        if self.new > 0:
            limit = format_number(self.new / MAX_FACTOR)
            description = f"Any number below the earlier {old} passes, down to {limit}."
            return self.build_option("smaller", description, f"[.<{old}][.>={limit}]")
        return self.build_option("smaller", f"Any number below the earlier {old} passes.", f"[.<{old}]")

    def list_options(self) -> list[Option]:
        difference = abs(self.new - self.old)
        low, high = (format_number(self.new + sign * difference / 2) for sign in (-1, 1))
        return [
            Option("exact", f"Only the number {format_number(self.new)} passes."),
            self.build_within_option(format_number(float(f"{difference * DEFAULT_TOLERANCE_SHARE:.1g}"))),
            self.build_range_option(f"{low}..{high}"),
            self.build_direction_option(),
        ]


def build_choice_options(edit: Edit, name: str, pointers: list[str], old: str | None, new: str) -> list[Option]:
    """Return the options for the strings at `pointers`. `old` is None if the edit added them."""
    exemptions = [Exemption("value", pointer) for pointer in pointers]

    def build_one_of_option(argument: str) -> Option:
        values = list(dict.fromkeys(map(unquote, argument.split("|"))))
        if new not in values:
            raise ValueError(f"the values must include the recorded value, {new!r}")
        if old in values:
            raise ValueError(f"the values must not include the value before the edit, {old!r}")
        if invalid_values := list(filterfalse(SHORT_VALUE.fullmatch, values)):
            raise ValueError(f"{invalid_values[0]!r} is empty, too long, or has a bracket or a line break")
        checks = []
        for pointer in pointers:
            alternatives = [edit.build_check(name, "every", scope=[pointer], meets=f"[.={each}]") for each in values]
            for alternative in alternatives:
                del alternative["id"]
            checks.append({"id": name, "kind": "any_of", "checks": alternatives})
        description = "Each listed value passes. Separate values with |, and write a space as %20."
        parameter = Parameter("A|B", build_one_of_option)
        return Option(
            f"one-of:{argument}", description, exemptions, checks=checks, parameter=parameter, needs_answer=True
        )

    meets = "[length(.)>0]" + (f"[.!~={old}]" if old else "")
    checks = [edit.build_check(name, "every", scope=[pointer], meets=meets) for pointer in pointers]
    description = "Any value that is not empty passes" + (f', except the earlier "{old}".' if old else ".")
    return [
        Option("exact", f'Only "{new}" passes.'),
        build_one_of_option(quote(new, safe="#/:,")),
        Option("changed", description, exemptions, checks=checks, needs_answer=True),
    ]


def list_properties(change: ValueChange) -> list[Location]:
    """Return the scalar properties that `change` set on an existing object. A new list member has none."""
    if change.kind not in ("changed", "added") or not change.after or not change.after.parent:
        return []
    if change.after.is_leaf:
        return [change.after] if change.kind == "changed" or isinstance(change.after.key, str) else []
    if change.kind == "changed" or not isinstance(change.after.key, str) or change.after.is_array:
        return []
    leaves = islice(change.after.leaves(), MAX_CHANGE_COUNT)
    return [leaf for leaf in leaves if leaf.parent and leaf.parent.trail == change.after.trail]


def is_content(location: Location, traits: Traits) -> bool:
    """Return whether `location` is prose, a line or the content of a cell, as opposed to a property."""
    if not traits.is_all_content:
        return False
    return isinstance(location.key, int) or location.key in CONTENT_KEYS or "runs" in location.trail


def parse_numbers(field: str, old_value: Any, new_value: Any) -> Numbers | None:
    """Return the numbers in the two values, if they are amounts and neither codes nor switches.

    `old_value` is None for an added property, which counts as 0.
    """
    values, mask = (0 if old_value is None else old_value, new_value), ""
    if all(isinstance(value, str) and as_decimal(value) is None and SHORT_VALUE.fullmatch(value) for value in values):
        matches = [EMBEDDED_NUMBER.findall(str(value)) for value in values]
        mask = mask_numbers(new_value)
        if mask != mask_numbers(old_value) or len(matches[0]) != 1 or len(matches[1]) != 1:
            return None
        values = matches[0][0], matches[1][0]
    old, new = map(as_decimal, values)
    if old is None or new is None or {old, new} <= {-1, 0, 1}:
        return None
    has_leading_zero = any(str(value)[:1] == "0" and str(value)[1:2].isdigit() for value in values)
    if has_leading_zero or is_id_name(field) or has_word(field, CODE_WORDS):
        return None
    is_distinct = math.isfinite(float(old) - float(new)) and not math.isclose(old, new, rel_tol=1e-9)
    return Numbers(float(old), float(new), mask) if is_distinct else None


def is_choice(field: str, old_value: Any, new_value: Any) -> bool:
    """Return whether the values are short strings that are neither switches, numbers nor ids."""
    values = [new_value] if old_value in (None, "") else [old_value, new_value]
    if is_id_name(field) or not all(isinstance(value, str) and SHORT_VALUE.fullmatch(value) for value in values):
        return False
    if isinstance(old_value, str) and value_test("~=", old_value, ())(new_value):
        return False
    is_prose = len(new_value.split()) > MAX_CHOICE_WORDS
    return not is_prose and as_decimal(new_value) is None and new_value.casefold() not in SWITCH_VALUES


def group_properties(edit: Edit, offered: Coverage) -> list[list[SetProperty]]:
    """Group the properties that have the same path, old value and new value, without those that `offered` covers."""
    traits = edit.versions.end.traits
    groups: defaultdict[Hashable, list[SetProperty]] = defaultdict(list)
    for change in edit.changes:
        for location in list_properties(change):
            old = change.values[0]
            numbers = parse_numbers(location.field, old, location.value)
            if is_content(location, traits) or not (numbers or is_choice(location.field, old, location.value)):
                continue
            # In settings, other decisions can only ignore a number, so its range is still asked for.
            if (numbers and not traits.is_all_content) or not offered.covers(location):
                groups[location.segments, old, location.value].append(SetProperty(change, location, numbers))
    return list(groups.values())


def build_pointer(edit: Edit, member: SetProperty) -> str | None:
    pairs = member.change.pairs
    pointer = edit.selectors.pointer(pairs)
    added_keys = member.location.trail[len(pairs) :]
    return None if pointer is None else pointer + spell_pointer(added_keys)


def build_value_decision(edit: Edit, group: list[SetProperty]) -> Decision | None:
    pointers = [pointer for member in group if (pointer := build_pointer(edit, member))]
    if len(pointers) < len(group):
        return None
    change, location, numbers = group[0]
    records = [step for step in location.ancestors if step.is_record]
    label = get_label(records[-1].value) if records else None
    traits = edit.versions.end.traits
    # A long label would displace the field from the slug.
    name = build_slug(location.field, label) if traits.is_all_content else build_slug(label, location.field)
    if numbers:
        options = NumberOptions(edit, name, pointers, *numbers).list_options()
    else:
        options = build_choice_options(edit, name, pointers, change.values[0], location.value)
    description = describe_changes([member.change for member in group], traits)
    question = f"Which values of {location.field} does the request accept? The recording has {description}."
    decision = Decision(edit.build_id(name, "value"), "tolerance", edit.versions.file, question, options)
    # A changed indent may be that of another list level.
    is_spacing = numbers and (location.key in SPACE_KEYS or (location.key in INDENT_KEYS and not numbers.old))
    if is_spacing and traits.has_formatted_text:
        return adapt_to_spacing(edit, decision, dict(zip(pointers, (each.location for each in group), strict=True)))
    return decision


def discover_changed_values(edit: Edit, decisions: Iterable[Decision]) -> Iterator[Decision]:
    """Yield a decision for each group of changed properties that no option of `decisions` exempts."""
    if len(edit.changes) > MAX_CHANGE_COUNT:
        return
    exemptions = {each for decision in decisions for option in decision.options for each in option.exemptions}
    groups = group_properties(edit, Coverage(each.pattern for each in exemptions if each.kind == "value"))
    if len(groups) > MAX_GROUP_COUNT:
        groups = [group for group in groups if group[0].numbers]
    if len(groups) <= MAX_GROUP_COUNT:
        yield from filter(None, (build_value_decision(edit, group) for group in groups))
