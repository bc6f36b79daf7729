"""Checks on all that a scope names: `every`, `none` and `count`. Each returns what it found, or raises `Failure`."""

from typing import Any

from pytest_rea.grading.messages.finding_limits import get_finding_limit
from pytest_rea.grading.messages.location_text import place_at
from pytest_rea.grading.messages.member_text import preview_member
from pytest_rea.grading.messages.previews import counted, preview, preview_some
from pytest_rea.grading.query.rectangles import BOX_EDGES, is_positioned_box, parse_page_region
from pytest_rea.grading.query.relations import RELATIONS, split_tolerance
from pytest_rea.grading.query.scopes import Scope, open_scope
from pytest_rea.grading.query.selectors import KeyPath, Lookups, field_of, list_operands, parse_selector, reached_by
from pytest_rea.grading.values import ARRAYS, is_element
from pytest_rea.grading.verdicts import Check, Failure, PartialFailure, State, judge_count

MAX_VIOLATIONS_SHOWN = 4
MAX_CONDITIONS_SHOWN = 2
MAX_VALUE_LENGTH = 80


def describe_value(value: Any) -> str:
    """Return a preview of `value`. A box is shown by its edges and its size, and an array of boxes by the first few."""
    if isinstance(value, ARRAYS) and value and all(map(is_positioned_box, value)):
        shown = ", ".join(map(describe_value, value[:MAX_VIOLATIONS_SHOWN]))
        return shown + f" and {len(value) - MAX_VIOLATIONS_SHOWN} more" * (len(value) > MAX_VIOLATIONS_SHOWN)
    if not is_positioned_box(value):
        return preview(value, MAX_VALUE_LENGTH)
    edges = ", ".join(f"{edge} {value[edge]:g}" for edge in BOX_EDGES)
    return f"({edges}; {value['right'] - value['left']:g} by {value['bottom'] - value['top']:g})"


def describe_operands(value: Any, conditions: str, lookups: Lookups) -> str:
    """Return what the variables and page regions in the relations of `conditions` stand for, as a clause."""
    selector = parse_selector(conditions)
    assert selector
    descriptions = {}
    for condition in selector.filters:
        if isinstance(condition, int) or condition.operator not in RELATIONS:
            continue
        name = split_tolerance(condition.value)[0]
        if name.startswith("{"):
            operands = list_operands(condition, value, is_element(value), lookups)
            descriptions[name] = describe_value(operands[0]) if operands else "absent"
        elif parse_page_region(name):
            for box in filter(is_positioned_box, reached_by(condition.key, False)(value)):
                descriptions["the page"] = f"{box.get('page_width', '?')} by {box.get('page_height', '?')}"
    return "".join(f", and {name} is {description}" for name, description in descriptions.items())


def tested_values(value: Any, conditions: str) -> str:
    """What the conditions looked at, since a whole row says little."""
    selector = parse_selector(conditions)
    assert selector
    keys = dict.fromkeys(narrowing.key for narrowing in selector.filters if not isinstance(narrowing, int))
    if selector.at_any_depth or keys.keys() <= {"."}:
        return f"is {describe_value(value) if is_positioned_box(value) else preview_member(value)}"
    shown = []
    for key in keys:
        found = reached_by(key, is_element(value))(value)
        name = key.removeprefix(">")
        if len(found) == 1:
            shown.append(f"{name} {describe_value(found[0])}")
            # A reading may say where in a picture a measurement is largest.
            shown += [f"at {preview(each)}" for each in field_of(value, f"{name}_position")]
        else:
            shown.append(f"{name} {preview_some(found, len(found), most=3)}" if found else f"no {name}")
    return f"has {', '.join(shown)}"


def select_unmet_conditions(scope: Scope, place: KeyPath | str, conditions: str) -> str:
    """Return those of many `conditions` that the value at `place` fails, or all if they are few or it fails none."""
    parts = conditions[1:-1].split("][")
    if len(parts) <= MAX_CONDITIONS_SHOWN or parts[0] in ("*", "**"):
        return conditions
    single_scope = scope._replace(values={place: scope.values[place]})
    return "".join(f"[{part}]" for part in parts if not single_scope.meeting(f"[{part}]").values) or conditions


def shortfall_in(scope: Scope, offenders: list[tuple[KeyPath | str, str]], conditions: str) -> PartialFailure:
    lines = []
    for place, remark in offenders[: get_finding_limit()]:
        value = scope.values[place]
        unmet = select_unmet_conditions(scope, place, conditions)
        found = tested_values(value, unmet) + describe_operands(value, unmet, scope.lookups)
        found += f", which fails {unmet}" * (unmet != conditions)
        lines.append(f"{place_at(scope.document, place)} {found}{remark}")
    if len(offenders) > len(lines):
        lines.append(f"and {len(offenders) - len(lines)} more")
    heading = f"{counted(len(offenders), 'exception')} among {len(scope.values)}:"
    return PartialFailure(("\n" if len(lines) > 1 else " ").join([heading, *lines]), len(offenders))


def filled_scope(check: Check, state: State) -> Scope:
    """A rule would hold of a sheet that was deleted, or of a pattern with a slip in it."""
    scope = open_scope(check, state)
    if not scope.values:
        raise Failure("nothing in that scope")
    return scope


def every_meets(check: Check, state: State) -> str:
    scope = filled_scope(check, state)
    bound = scope.meeting(check["matching"]).values if "matching" in check else scope.values
    if not bound:
        raise Failure(f"that none of the {len(scope.values)} in that scope matches {check['matching']}")
    meeting = scope.meeting(check["meets"]).values
    offenders = []
    for place in scope.values:
        if place in bound and place not in meeting:
            offenders.append((place, ""))
        elif check.get("only") and place in meeting and place not in bound:
            offenders.append((place, ", though it does not match"))
    if offenders:
        raise shortfall_in(scope, offenders, check["meets"])
    return f"that of all {len(bound)}"


def none_meets(check: Check, state: State) -> str:
    scope = filled_scope(check, state)
    bound = scope.meeting(check["matching"]) if "matching" in check else scope
    if offenders := [(place, "") for place in bound.meeting(check["meets"]).values]:
        raise shortfall_in(scope, offenders, check["meets"])
    return f"none among {len(bound.values)}"


def count_in_scope(check: Check, state: State) -> str:
    scope = open_scope(check, state)
    count = len(scope.meeting(check["matching"]).values if "matching" in check else scope.values)
    return judge_count(check, count, f"{count} of {len(scope.values)}" if "matching" in check else str(count))
