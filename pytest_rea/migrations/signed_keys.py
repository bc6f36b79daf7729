"""Escapes the keys that end in an operator's sign, as in `[Price$=5]`.

REA and the first release read such a condition as `=` on the key `Price$`. Unescaped, it would become the operator `$=`
in an attempt that has lost the key.
"""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.documents import open_document
from pytest_rea.grading.evaluate import files_read, seed_files_read
from pytest_rea.grading.query.conditions import last_step, parse_condition
from pytest_rea.grading.query.pointers import parse_pointer, spell_pointer
from pytest_rea.grading.query.selectors import looks_like_selector
from pytest_rea.grading.values import ARRAYS, OBJECTS
from pytest_rea.grading.verdicts import Failure
from pytest_rea.migrations.editions import get_current_name

SIGNS = ("!", "<", ">", "~", "^", "$")
SIGN_BEFORE_EQUALS = re.compile(r"(?:[!<>~^$]|~0)[*#]?=")
# The kinds that existed before these operators did.
FIRST_KINDS = ("value_equals", "value_absent", "text_equals", "text_contains", "member_count", "in_order", "unchanged")
SELECTING_FIELDS = ("pointer", "matching", "members", "let", "except", "ignore", "unordered", "ids")


def get_selecting_fields(check: dict[str, Any]) -> dict[str, Any]:
    return {field: check[field] for field in SELECTING_FIELDS if field in check}


def find_signed_keys(check: dict[str, Any], baseline: Baseline) -> set[str]:
    """Return the recorded keys of the check's file that end in a sign, if the check could name one."""
    if check["kind"] not in FIRST_KINDS or "file" not in check:
        return set()
    if not SIGN_BEFORE_EQUALS.search(json.dumps(get_selecting_fields(check), ensure_ascii=False)):
        return set()
    keys: set[str] = set()
    reading = get_current_name(check["reading"]) if "reading" in check else None
    for state in (baseline.state, baseline.end):
        for file in dict.fromkeys([*files_read(check, state), *seed_files_read(check, state)]):
            with suppress(Failure):
                document = open_document(state, file, reading)
                if document and document.format != "xml":
                    keys.update(key for key in list_keys(document.view) if key.endswith(SIGNS))
    return keys


def escape_signed_keys(check: dict[str, Any], baseline: Baseline) -> dict[str, Any]:
    """Return `check` with a backslash before the sign of each recorded key that it names."""
    keys = find_signed_keys(check, baseline)
    if not keys:
        return check
    return check | {field: escape_value(value, keys) for field, value in get_selecting_fields(check).items()}


def add_signed_keys_field(check: dict[str, Any], baseline: Baseline) -> dict[str, Any]:
    """Return `check` in the form that went into the digest of stored results, which listed these keys."""
    keys = find_signed_keys(check, baseline)
    return check | {"signed_keys": sorted(keys)} if keys else check


def list_keys(value: Any) -> Iterator[str]:
    """Yield the keys of every object in `value`, at any depth."""
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, OBJECTS):
            yield from value
            pending += value.values()
        elif isinstance(value, ARRAYS):
            pending += value


def escape_value(value: Any, keys: Collection[str]) -> Any:
    """Escape `keys` in each pointer and selector that `value` holds."""
    if isinstance(value, dict):
        return {name: escape_value(member, keys) for name, member in value.items()}
    if isinstance(value, list):
        return [escape_value(member, keys) for member in value]
    if looks_like_selector(value):
        conditions = [escape_condition(text, keys) for text in value[1:-1].split("][")]
        return f"[{']['.join(conditions)}]"
    if value.startswith("/"):
        segments = parse_pointer(value)
        escaped = [escape_value(segment, keys) if looks_like_selector(segment) else segment for segment in segments]
        return value if escaped == segments else spell_pointer(escaped)
    return value


def escape_condition(text: str, keys: Collection[str]) -> str:
    condition = parse_condition(text)
    literal = condition and condition.with_signs_in_key
    if not literal or last_step(literal.key) not in keys:
        return text
    return f"{literal.key[:-1]}\\{literal.key[-1]}{literal.operator}{literal.value}"
