"""Finds the lines of a to-do list on which ticking stamped the day of the recording."""

from pytest_rea.changes.locations import Location
from pytest_rea.changes.versions import Versions
from pytest_rea.grading.completion_dates import mask_completion_date, split_at_completion_date
from pytest_rea.grading.query.pointers import spell_pointer

# Each line needs a pattern of its own. In an edit with more changes than this, the dates are required.
MAX_STAMPED_LINES = 100


def build_stamp_selector(text: str, key: str = ".") -> str | None:
    """Return a selector for the members whose `key` is `text` with any completion date, if `text` has one."""
    parts = split_at_completion_date(text)
    if parts is None or "][" in text:
        return None
    return f"[{key}^={parts[0]}][{key}$={parts[2]}]"


def get_completion_date(text: str) -> str | None:
    """Return the ISO date on which the to-do line `text` was completed, if it has one."""
    parts = split_at_completion_date(text)
    return parts[1][:10] if parts else None


def find_stamp_pattern(leaf: Location, versions: Versions) -> str | None:
    """Return a pattern for `leaf` alone if it has a completion date that the earlier file lacks."""
    date = get_completion_date(leaf.value)
    if date is None or versions.before is None:
        return None
    # A line that was ticked already had its date corrected.
    masked_text = mask_completion_date(leaf.value)
    earlier_texts = (str(earlier.value) for earlier in Location(versions.before.view).leaves())
    if any(date in text or mask_completion_date(text) == masked_text for text in earlier_texts):
        return None
    if leaf.is_member and (selector := build_stamp_selector(leaf.value)):
        return spell_pointer([*leaf.segments[:-1], selector])
    if leaf.key == "text" and leaf.parent and leaf.parent.is_member:
        selector = build_stamp_selector(leaf.value, "text")
        return selector and spell_pointer([*leaf.segments[:-2], selector, "text"])
    return None
