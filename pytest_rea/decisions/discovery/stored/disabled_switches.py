"""The decision whether a switch in a settings file may be turned off by removing it."""

from collections.abc import Iterator
from posixpath import basename

from pytest_rea.changes.descriptions import describe_changes
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.discovery.accidents import build_change_pattern
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option

OFF_VALUES_BY_ON_VALUE = {"true": "false", "yes": "no", "on": "off"}
MAX_SWITCH_COUNT = 4


def get_off_value(change: ValueChange) -> str | None:
    """Return the value that disables the switch which `change` disabled or removed, or None for another change."""
    old, new = (str(value).casefold() if isinstance(value, str | bool) else "" for value in change.values)
    off_value = OFF_VALUES_BY_ON_VALUE.get(old)
    return (
        off_value if isinstance(change.location.key, str) and (change.kind == "removed" or new == off_value) else None
    )


def discover_disabled_switches(edit: Edit) -> Iterator[Decision]:
    """Yield a decision for each switch that the edit turned off or removed in a file of keys."""
    traits = edit.versions.end.traits
    changes = [] if traits.is_all_content else list(filter(get_off_value, edit.changes))
    for change in changes if len(changes) <= MAX_SWITCH_COUNT else ():
        key, off_value = str(change.location.key), str(get_off_value(change))
        pattern = build_change_pattern(change, edit.selectors)
        is_on = f"[.!~={off_value}]" if isinstance(change.values[0], str) else "[.!#=false]"
        check = edit.build_check(f"{key} off", "count", scope=[pattern], matching=is_on, equals=0)
        description = f"It may be {off_value} or absent. Choose this only if the program's default is {off_value}."
        yield Decision(
            id=edit.build_id(key, "switch"),
            kind="method",
            file=edit.versions.file,
            question=f"May {key} in {basename(edit.versions.file)} be either {off_value} or removed? "
            f"The recording has {describe_changes([change], traits)}.",
            options=[
                Option("exact", "Only what the recording did passes."),
                Option("off-or-absent", description, [Exemption("value", pattern)], checks=[check]),
            ],
        )
