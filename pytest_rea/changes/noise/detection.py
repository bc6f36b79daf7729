"""Telling what an application writes as it saves from what its user did.

These rules judge one value.
"""

import re
from typing import Any

from pytest_rea.changes.change import Change
from pytest_rea.changes.noise import value_patterns
from pytest_rea.changes.noise.key_names import (
    COUNT_WORDS,
    NUMBERED_IDENTIFIERS,
    PICTURE_OF_THE_VIEW_WORDS,
    has_word,
    is_date_part,
    is_id_name,
    label_names_view_state,
    local_name,
    names_a_stamp,
    names_metadata,
    names_view_state,
    words,
)
from pytest_rea.changes.noise.value_patterns import has_shape
from pytest_rea.hooks import hookimpl, hooks, plugin_manager

DIGITS = re.compile(r"\d+")


def is_timestamp(change: Change) -> bool:
    value = change.value
    if value_patterns.is_stamp(value):
        return True
    if has_shape(value_patterns.DATE, value):
        return any(map(names_a_stamp, change.fields))
    in_parts = any(map(is_date_part, change.names[-1:])) or value_patterns.is_date_in_parts(value)
    return in_parts and any(map(names_a_stamp, change.names))


def is_view_state(change: Change) -> bool:
    if change.entry and has_word(change.entry, PICTURE_OF_THE_VIEW_WORDS):
        return True
    if change.format == "sqlite":
        # A table is the user's, even one called "history" with a column called "window".
        return False
    named = any(names_view_state(name, depth) for depth, name in enumerate(change.names))
    return named or any(map(label_names_view_state, change.labels))


def is_renumbered(change: Change) -> bool:
    name, before, after = change.name, change.before, change.after
    if name is None or change.format == "sqlite" or not is_id_name(name):
        return False
    if local_name(name).lower().startswith("rsid") or words(name)[-1] == "rsid":
        return True
    if before is None or after is None or before == after:
        return False
    if name in NUMBERED_IDENTIFIERS:
        return DIGITS.sub("0", str(before)) == DIGITS.sub("0", str(after))
    return name.endswith(("ID", "Id"))


def is_volatile(change: Change) -> bool:
    value, fields = change.value, change.fields
    if value_patterns.is_uuid(value) or value_patterns.is_epoch_time(value, fields):
        return True
    is_count = has_shape(value_patterns.COUNT, value)
    is_count = is_count and any(has_word(field, COUNT_WORDS) for field in fields)
    is_measure = is_count or has_shape(value_patterns.DURATION, value)
    return is_measure and any(map(names_metadata, (change.entry or "", *change.trail)))


def is_upkeep(change: Change) -> bool:
    """A list of style properties that was only written in another order."""
    if change.format != "xml" or change.name is None or change.before == change.after:
        return False
    before, after = (sorted(map(str.strip, str(end).split(";"))) for end in (change.before, change.after))
    return before == after and len(after) > 1 and all(":" in part for part in after if part)


# A stamped time comes first because, unlike other noise, it is never checked.
RULES = {
    "timestamp": is_timestamp,
    "view_state": is_view_state,
    "volatile": is_volatile,
    "renumbered": is_renumbered,
    "upkeep": is_upkeep,
}


@hookimpl(trylast=True)
def rea_noise(change: Change) -> str | None:
    return next((kind for kind, applies in RULES.items() if applies(change)), None)


def noise_plugins() -> list[Any]:
    rules = plugin_manager().hook.rea_noise.get_hookimpls()
    return [rule for rule in rules if not rule.function.__module__.startswith("pytest_rea.")]


def plugin_noise(change: Change) -> bool:
    return any(rule.function(change) for rule in noise_plugins())


def noise_of(change: Change) -> str | None:
    """`timestamp`, `view_state`, `volatile`, `renumbered`, `upkeep` or a plugin's kind. None for content."""
    kind: str | None = hooks(__name__).rea_noise(change=change)
    return kind
