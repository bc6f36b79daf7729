"""Migrates a check on a revised reading. It keeps its patterns, and is repaired only where the revision broke it."""

from collections.abc import Iterator
from typing import Any

from pytest_rea.grading.checks.value_checks import find_place
from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.grading.query.selectors import members_at_any_depth
from pytest_rea.grading.scores import GUARD_PREFIX
from pytest_rea.grading.values import is_number, parse_timestamp, to_plain
from pytest_rea.grading.verdicts import Failure
from pytest_rea.migrations.candidates import build_comparison, get_keys
from pytest_rea.migrations.checks import Evidence, MigratedCheck, add_end_files
from pytest_rea.migrations.editions import Edition
from pytest_rea.migrations.fields import COMPARISON_KINDS, CheckFields, list_patterns
from pytest_rea.migrations.guards import GuardExtender, generalize_patterns
from pytest_rea.migrations.patterns import PatternRewriter
from pytest_rea.migrations.revisions import Revision
from pytest_rea.migrations.text_encodings import add_encoding
from pytest_rea.readings import get_readings


def migrate_revised_check(check: CheckFields, revision: Revision, evidence: Evidence | None) -> MigratedCheck:
    """Return `check` for the reading that replaced `revision`. Without `evidence`, only the reading's name changes."""
    check = check | {"reading": revision.replacement}
    if evidence is None:
        return MigratedCheck(check)
    baseline = evidence.baseline
    check = add_encoding(check, baseline)
    is_affected = reads_revised_key(check, revision)
    if check["kind"] in COMPARISON_KINDS:
        check = extend_comparison(check, revision, evidence)
    elif not evaluate(check, baseline.end, baseline).passed and is_broken_by_revision(check, revision, baseline):
        check = replace_with_comparison(check, revision, baseline)
        is_affected = True
    if check["kind"] == "unchanged" or check.get("id", "").startswith(GUARD_PREFIX):
        return MigratedCheck(check)
    return MigratedCheck(check, is_redundant=is_affected and evaluate(check, baseline.state, baseline).passed)


def reads_revised_key(check: CheckFields, revision: Revision) -> bool:
    return not revision.revised_keys.isdisjoint(get_keys(check))


def list_companion_patterns(patterns: list[str], revision: Revision) -> Iterator[str]:
    """Yield a pattern for each new key that changes together with a key at which one of `patterns` ends."""
    for pattern in patterns:
        container, _, key = pattern.rpartition("/")
        for companion in revision.companions.get(key, ()):
            yield f"{container}/{companion}"


def extend_comparison(check: CheckFields, revision: Revision, evidence: Evidence) -> CheckFields:
    """Return `check` with exemptions for the new keys in which the end or a right attempt may differ."""
    baseline = evidence.baseline
    ignored = [*check.get("ignore", ()), *revision.derived]
    ignored += list_companion_patterns([*check.get("except", ()), *check.get("ignore", ())], revision)
    if check["kind"] == "matches_end":
        ignored += revision.descriptive
        baseline = Baseline(baseline.end, baseline.hosts)
    comparison = check | {"ignore": generalize_patterns(ignored)}
    edition = Edition(revision.replacement, new_keys=revision.revised_keys, stable="")
    extender = GuardExtender(comparison, edition, baseline, only_keys=revision.revised_keys)
    if check["kind"] == "unchanged":
        extender.exempt_differences(evidence.baseline.end)
    for attempt in evidence.list_right_attempts():
        extender.exempt_differences(attempt, unseen_only=True)
    if not comparison["ignore"] and "ignore" not in check:
        del comparison["ignore"]
    return comparison


def remove_revised_parts(value: Any, revision: Revision) -> Any:
    """Return `value` without what `revision` changed in it, and without the objects that this leaves empty."""
    if isinstance(value, str) and revision.joins_lines:
        return "".join(value.split())
    if isinstance(value, list):
        return [remove_revised_parts(member, revision) for member in value]
    if not isinstance(value, dict):
        return value
    keys = value.keys() - revision.revised_keys - revision.added_keys
    fields = {key: remove_revised_parts(value[key], revision) for key in keys}
    return {key: field for key, field in fields.items() if field != {}}


def is_recomputed_cell_value(expected: Any, found: Any) -> bool:
    """Return whether `found` is a formula that is no longer calculated, or a number whose format is now understood."""
    if not isinstance(found, str):
        return False
    if is_number(expected) and parse_timestamp(found) is not None:
        return True
    return found.startswith("=") != str(expected).startswith("=") or " as " in str(expected)


def find_end_value(check: CheckFields, baseline: Baseline) -> Any:
    """Return the value that a check on one value finds in the recorded end, or None."""
    if "value" not in check and check["kind"] != "value_absent":
        return None
    try:
        return to_plain(find_place(check, baseline.end)[0].value)
    except Failure:
        return None


def list_nested_keys(value: Any) -> set[str]:
    return {trail[-1] for trail, _ in members_at_any_depth([value], in_xml=False) if isinstance(trail[-1], str)}


def is_broken_by_revision(check: CheckFields, revision: Revision, baseline: Baseline) -> bool:
    """Return whether the revision, and not the author, explains why `check` fails on the recorded end."""
    found = find_end_value(check, baseline)
    if found is None:
        return reads_revised_key(check, revision)
    expected = check.get("value", {})
    if remove_revised_parts(found, revision) == remove_revised_parts(expected, revision):
        return True
    if isinstance(found, dict | list) or "value" not in check:
        return reads_revised_key(check, revision)
    return get_readings()[revision.replacement].traits.has_cells and is_recomputed_cell_value(expected, found)


def replace_with_comparison(check: CheckFields, revision: Revision, baseline: Baseline) -> CheckFields:
    """Return a `matches_end` on the values that `check` reads, or `check` itself if it names none."""
    patterns = list_patterns(check)
    if not patterns:
        return check
    comparison = build_comparison(check, patterns, PatternRewriter(Edition(revision.replacement)))
    # The check could not see the keys that its value has gained, so attempts were free to differ in them.
    gained_keys = list_nested_keys(find_end_value(check, baseline)) - list_nested_keys(check.get("value"))
    gained_keys &= revision.revised_keys | revision.added_keys
    ignored = [*revision.derived, *revision.descriptive, *(f"{patterns[0]}/**/{key}" for key in sorted(gained_keys))]
    if ignored:
        comparison["ignore"] = ignored
    for candidate in add_end_files([comparison], baseline):
        if evaluate(candidate, baseline.end, baseline).passed:
            return candidate
    return check
