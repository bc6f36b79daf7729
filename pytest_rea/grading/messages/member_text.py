"""A slide, a row, a paragraph or a cell as the text that identifies it, where its JSON would be unreadable."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from pytest_rea.grading.messages.previews import joined_up_to, preview
from pytest_rea.grading.traits import Traits
from pytest_rea.grading.values import ARRAYS, CONTAINERS, OBJECTS, is_element

# Best first.
PREVIEW_KEYS = ("title", "subject", "label", "name", "formula", "value", "text", "table")
MAX_FIELDS_PREVIEWED = 8
MAX_DEPTH_PREVIEWED = 3


def find_identifying_value(value: Any) -> Any:
    """Return the first non-empty scalar among the `PREVIEW_KEYS` of the object `value`, or None."""
    if not isinstance(value, OBJECTS) or is_element(value):
        return None
    fields = (value.get(key) for key in PREVIEW_KEYS)
    return next((field for field in fields if isinstance(field, (str, int, float)) and field != ""), None)


def preview_member(value: Any, limit: int = 160) -> str:
    """Return the identifying text of `value` if it has one, and otherwise its preview."""
    identifying_value = find_identifying_value(value)
    return preview(value if identifying_value is None else identifying_value, limit)


def preview_members(members: Sequence[Any], max_count: int = 5, limit: int = 80) -> str:
    shown = ", ".join(preview_member(member, limit) for member in islice(members, max_count))
    return f"{shown} and {len(members) - max_count} more" if len(members) > max_count else shown


def preview_content(value: Any, limit: int = 160, depth: int = 0) -> str:
    """Return a value of a reading as its identifying text, or else as its fields without JSON syntax."""
    is_container = isinstance(value, CONTAINERS) and len(value) > 0 and not is_element(value)
    if not is_container or find_identifying_value(value) is not None:
        return preview_member(value, limit)
    if depth == MAX_DEPTH_PREVIEWED:
        return "…"
    if isinstance(value, ARRAYS):
        parts = (preview_content(member, limit, depth + 1) for member in value)
    else:
        parts = (f"{key} {preview_content(value[key], limit, depth + 1)}" for key in value)
    text = ", ".join(islice(parts, MAX_FIELDS_PREVIEWED)) + ", …" * (len(value) > MAX_FIELDS_PREVIEWED)
    return joined_up_to([f"({text})" if depth else text], limit)


def preview_value(value: Any, traits: Traits) -> str:
    """Return a value of a reading without JSON syntax, and a stored value as it is stored."""
    return preview_content(value) if traits.places else preview(value)
