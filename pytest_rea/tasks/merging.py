"""A three-way merge of checks, by id and then by field. Where both sides changed one thing, the author's stays."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from pytest_rea.grading.messages.previews import preview

CheckFields = dict[str, Any]

# What a check reads. Its other fields mean nothing to a check that reads something else.
SUBJECT_FIELDS = ("kind", "file", "folder", "reading")
LOCATION_FIELDS = ("pointer", "scope", "lines", "matching")
# Lists in which order means nothing, so that each side may add and remove members.
SET_FIELDS = ("except", "except_lines", "ignore", "unordered", "scope", "also", "new_files", "ids")
# Objects whose keys are patterns, so that each side may add, change and remove keys.
MAPPING_FIELDS = ("near", "loose")
ABSENT = object()


class Merged(NamedTuple):
    checks: list[CheckFields]
    # By the id that the check has in the task, or had in the draft.
    conflicts: list[tuple[str, str]]
    # For each of the author's ids, the id that the draft gives to that check.
    drafted_ids: dict[str, str]


def same(one: Any, other: Any) -> bool:
    """In Python, true is 1. In a check it is not."""
    if one is ABSENT or other is ABSENT:
        return one is other
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def agree_in(fields: Sequence[str], one: CheckFields, other: CheckFields) -> bool:
    return all(one.get(field) == other.get(field) for field in fields)


def reads_the_same(one: CheckFields, other: CheckFields) -> bool:
    return agree_in(SUBJECT_FIELDS, one, other)


def drafted_ids(base: Sequence[CheckFields], authored: Sequence[CheckFields]) -> dict[str, str]:
    """A check that was renamed is known by what it reads, if no other could be meant."""
    ids = {check["id"]: check["id"] for check in authored}
    base_ids = {check["id"] for check in base}
    gone = [check for check in base if check["id"] not in ids]
    new = [check for check in authored if check["id"] not in base_ids]
    fields = (*SUBJECT_FIELDS, *LOCATION_FIELDS)
    for old in gone:
        heirs = [check for check in new if agree_in(fields, old, check)]
        if len(heirs) == 1 and sum(agree_in(fields, old, other) for other in gone) == 1:
            ids[heirs[0]["id"]] = old["id"]
    return ids


def merged_set(old: list[Any], own: list[Any], new: list[Any]) -> list[Any]:
    kept = [member for member in own if member in new or member not in old]
    return kept + [member for member in new if member not in old and member not in own]


def merge_mappings(old: dict[str, Any], own: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """Return the author's value for each key that the author changed, and otherwise the draft's."""
    merged = {}
    for key in own | new:
        own_value = own.get(key, ABSENT)
        value = new.get(key, ABSENT) if same(old.get(key, ABSENT), own_value) else own_value
        if value is not ABSENT:
            merged[key] = value
    return merged


def shown(value: Any) -> str:
    return "none" if value is ABSENT else preview(value, 80)


def merged_check(base: CheckFields, authored: CheckFields, drafted: CheckFields) -> tuple[CheckFields, list[str]]:
    """The check, and what could not be merged."""
    if same(base, drafted):
        return authored, []
    # These fields suit a check whatever it reads.
    labels = {field: authored[field] for field in ("id", "weight") if field in authored}
    if same(base | labels, authored):
        return drafted | labels, []
    if not (reads_the_same(base, authored) and reads_the_same(base, drafted)):
        return authored, ["the draft now has it otherwise, and the two do not read the same thing"]
    check, conflicts = {}, []
    for field in dict.fromkeys([*authored, *drafted]):
        old, own, new = (side.get(field, ABSENT) for side in (base, authored, drafted))
        if same(old, new) or same(own, new):
            value = own
        elif same(old, own):
            value = new
        elif field in SET_FIELDS:
            value = merged_set(*(side.get(field, []) for side in (base, authored, drafted))) or ABSENT
        elif field in MAPPING_FIELDS and not any(isinstance(side, list) for side in (old, own, new)):
            value = merge_mappings(*(side.get(field, {}) for side in (base, authored, drafted))) or ABSENT
        else:
            value = own
            conflicts.append(f"your {field} is {shown(own)}, and the draft's is now {shown(new)}")
        if value is not ABSENT:
            check[field] = value
    return check, conflicts


def merge_checks(
    base: Sequence[CheckFields], authored: Sequence[CheckFields], drafted: Sequence[CheckFields]
) -> Merged:
    """`base` is the draft that the author started from, and `drafted` is today's."""
    old, new = ({check["id"]: check for check in checks} for checks in (base, drafted))
    ids = drafted_ids(base, authored)
    checks, conflicts = [], []
    for check in authored:
        own_id, name = check["id"], ids[check["id"]]
        if name in old and name in new:
            merged, problems = merged_check(old[name], check, new[name])
            checks.append(merged)
            conflicts += [(own_id, problem) for problem in problems]
        elif name in old and same(old[name], check | {"id": name}):
            continue
        else:
            checks.append(check)
            if name in old:
                conflicts.append((own_id, "you edited it, and the draft no longer has it"))
            elif name in new and not same(new[name], check):
                conflicts.append((own_id, "the draft has another check of this id"))
    for name in (name for name in new if name not in ids.values()):
        if name not in old and not any(same(check | {"id": name}, new[name]) for check in checks):
            checks.append(new[name])
        elif name in old and not same(old[name], new[name]):
            conflicts.append((name, "it is not in your task, and the draft now has it otherwise"))
    return Merged(checks, conflicts, ids)
