"""Migrates checks from the releases whose view of a key file had no trailing whitespace in its values."""

from collections.abc import Mapping
from typing import Any

from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.migrations.fields import CheckFields


def ignore_trailing_whitespace(check: CheckFields, baseline: Baseline) -> CheckFields:
    """Return `check` on the `ini` reading, which trims values, if the recorded end passes it only there.

    REA refuses a task whose end fails a check, so no task that REA accepts is changed.
    """
    if check["kind"] not in ("value_equals", "unchanged") or "reading" in check or "file" not in check:
        return check
    if not any(has_trailing_whitespace(state.get(check["file"])) for state in (baseline.state, baseline.end)):
        return check
    if evaluate(check, baseline.end, baseline).passed:
        return check
    migrated = check | {"reading": "ini"}
    return migrated if evaluate(migrated, baseline.end, baseline).passed else check


def has_trailing_whitespace(entry: Mapping[str, Any] | None) -> bool:
    if entry is None or entry["format"] != "keyfile" or entry["view"] is None:
        return False
    return any(value != value.rstrip() for group in entry["view"]["groups"].values() for value in group.values())
