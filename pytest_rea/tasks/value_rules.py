"""The rules that relate a check's `value` to its other fields."""

import re

from pytest_rea.tasks.field_rules import (
    Fields,
    make_rule,
)
from pytest_rea.tasks.field_types import (
    NON_LINE_BREAK,
)

VARIABLE_PATTERN = rf"\{{{NON_LINE_BREAK}+\}}"


def has_nonnumeric_value_with_tolerance(fields: Fields) -> bool:
    """Return whether a check has a tolerance, and a `value` that is neither a number, an array nor a variable."""
    if "value" not in fields or fields.keys().isdisjoint(("tolerance", "relative_tolerance")):
        return False
    if isinstance(fields["value"], str):
        return not re.fullmatch(VARIABLE_PATTERN, fields["value"])
    return type(fields["value"]) not in (int, float, list)


def has_empty_normalized_value(fields: Fields) -> bool:
    """Return whether `normalize_whitespace` would turn a check's non-empty `value` into the empty string."""
    value = fields.get("value")
    if fields.get("normalize_whitespace") is not True or not isinstance(value, str):
        return False
    return value != "" and value.strip(" \t\r\n") == ""


TOLERANCE_RULE = make_rule(
    "value must be a number, with tolerance, or else an array or a {NAME} from let",
    has_nonnumeric_value_with_tolerance,
    {
        "anyOf": [
            {"propertyNames": {"not": {"enum": ["tolerance", "relative_tolerance"]}}},
            {"properties": {"value": {"type": ["number", "array", "string"], "pattern": f"^{VARIABLE_PATTERN}$"}}},
        ]
    },
)
WHITESPACE_RULE = make_rule(
    "value is only whitespace, which normalize_whitespace makes empty",
    has_empty_normalized_value,
    {
        "not": {
            "required": ["normalize_whitespace", "value"],
            "properties": {"normalize_whitespace": {"const": True}, "value": {"pattern": r"^[ \t\r\n]+$"}},
        }
    },
)
