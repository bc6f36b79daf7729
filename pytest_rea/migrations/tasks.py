"""Migrates the checks of a task that an earlier release wrote. It never drafts: every check keeps its index."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, product
from typing import NamedTuple

from pytest_rea.grading.evaluate import alternatives, evaluate, simple_checks
from pytest_rea.grading.scores import GUARD_PREFIX
from pytest_rea.migrations.candidates import is_prohibition, list_translations
from pytest_rea.migrations.checks import CaptureRequired, Evidence, MigratedCheck, build_rewriter, migrate_check
from pytest_rea.migrations.editions import find_edition, get_current_name
from pytest_rea.migrations.fields import COMPARISON_KINDS, CheckFields, rewrite_fields
from pytest_rea.migrations.key_files import ignore_trailing_whitespace
from pytest_rea.migrations.patterns import PatternRewriter
from pytest_rea.migrations.processing_instructions import read_lines_as_text, split_other_documents
from pytest_rea.migrations.revised_checks import migrate_revised_check
from pytest_rea.migrations.revisions import REVISIONS
from pytest_rea.migrations.signed_keys import escape_signed_keys
from pytest_rea.migrations.text_encodings import add_encoding
from pytest_rea.migrations.wildcard_conditions import rewrite_wildcard_conditions
from pytest_rea.readings import get_readings
from pytest_rea.task_limits import MAX_ID_LENGTH

REA_KINDS = (
    *("file_present", "file_absent", "lines_present", "lines_absent", "line_count", "value_equals", "value_absent"),
    *("text_equals", "text_contains", "row_present", "row_absent", "row_count", "member_count"),
)
EXTENSION_FIELDS = ("reading", "let", "loose", "any_file", "weight", "relative_tolerance")
# Every release that has one of these readings has the operators too, so a check that names one has no signed keys.
REVISED_READINGS = {revision.replacement for revision in REVISIONS.values()}
MAX_OPTION_VARIANTS = 4
NOW_COMPARISONS = "these checks now compare with the recorded end, so they may accept fewer values than they did"
INFERRED_SELECTORS = (
    "a selector of these checks was changed to match the recording, so they may accept more than they did"
)
NOW_GUARDS = "these checks pass on the seed in the current reading, so they are now guards and require no change"


class MigratedChecks(NamedTuple):
    checks: list[CheckFields]
    # What the author should review.
    notes: list[str]
    # The indexes of the checks that cannot be migrated without the task's capture.
    blocked_indexes: list[int]


def is_rea_task(checks: Sequence[CheckFields]) -> bool:
    """Whether REA could load `checks`. Such a task is migrated in memory only, so that REA still can."""
    return all(check["kind"] in REA_KINDS and check.keys().isdisjoint(EXTENSION_FIELDS) for check in checks)


def migrate_checks(checks: Sequence[CheckFields], evidence: Evidence | None) -> MigratedChecks:
    """Return `checks` in the current task language. A check that is already current is returned unchanged.

    Args:
        checks: Checks that fit the task schema, each with its id.
        evidence: The task's recording, or None if its capture is not available.
    """
    result = MigratedChecks([], [], [])
    ids = {check["id"] for check in checks}
    added_checks: list[CheckFields] = []
    ids_by_note: defaultdict[str, list[str]] = defaultdict(list)
    for index, check in enumerate(checks):
        try:
            migrated = migrate_any_check(check, evidence)
        except CaptureRequired:
            migrated = MigratedCheck(check)
            result.blocked_indexes.append(index)
        fields = migrated.fields
        if migrated.is_redundant:
            fields = fields | {"id": reserve_id(GUARD_PREFIX + check["id"], ids)}
            ids_by_note[NOW_GUARDS].append(fields["id"])
        elif migrated.is_inferred:
            ids_by_note[INFERRED_SELECTORS].append(fields["id"])
        elif count_comparisons(fields) > count_comparisons(check):
            ids_by_note[NOW_COMPARISONS].append(fields["id"])
        if evidence:
            if check.get("reading") not in REVISED_READINGS:
                fields = escape_signed_keys(fields, evidence.baseline)
            fields = rewrite_wildcard_conditions(fields, evidence.baseline)
            fields = ignore_trailing_whitespace(fields, evidence.baseline)
            fields, text_guards = split_other_documents(fields, evidence.baseline)
            added_checks += [{"id": reserve_id(check["id"], ids)} | guard for guard in text_guards]
            fields = read_lines_as_text(fields, evidence.baseline)
        result.checks.append(fields)
    result.checks.extend(added_checks)
    result.notes.extend(f"{note}: {', '.join(check_ids)}" for note, check_ids in ids_by_note.items())
    if evidence and NOW_GUARDS in ids_by_note:
        add_check_for_recorded_edit(result, ids, evidence)
    return result


def count_comparisons(check: CheckFields) -> int:
    return sum(part["kind"] == "matches_end" for part in simple_checks(check))


def migrate_any_check(check: CheckFields, evidence: Evidence | None) -> MigratedCheck:
    """Migrate `check` together with its alternatives and the lookups that it makes in other files."""
    if check["kind"] == "any_of":
        return MigratedCheck(migrate_any_of(check, evidence))
    check = migrate_lookups(check)
    if revision := REVISIONS.get(check.get("reading", "")):
        return migrate_revised_check(check, revision, evidence)
    edition = find_edition(check.get("reading"))
    return migrate_check(check, edition, evidence) if edition else MigratedCheck(check)


def migrate_any_of(check: CheckFields, evidence: Evidence | None) -> CheckFields:
    """Migrate an `any_of`, with an option for each translation of each of its options.

    The end need not pass every option, so it is evidence only when it passes none of them.
    """
    options = [[dict(inner) for inner in option] for option in alternatives(check)]
    migrated: list[list[CheckFields]] = []
    for option in options:
        translations = [list_option_translations(inner, evidence) for inner in option]
        migrated += map(list, islice(product(*translations), MAX_OPTION_VARIANTS))
    if migrated == options:
        return check
    if evidence and not evaluate(check | {"checks": migrated}, evidence.baseline.end, evidence.baseline).passed:
        for option in options:
            recorded = [migrate_any_check(inner, evidence).fields for inner in option]
            if recorded not in migrated:
                migrated.append(recorded)
    return check | {"checks": [option[0] if len(option) == 1 else option for option in migrated]}


def list_option_translations(check: CheckFields, evidence: Evidence | None) -> list[CheckFields]:
    """Return the checks of which any one may stand for `check` inside an `any_of`."""
    if check.get("reading") in REVISIONS and check["kind"] not in COMPARISON_KINDS:
        renamed = migrate_any_check(check, None).fields
        return [add_encoding(renamed, evidence.baseline) if evidence else renamed]
    edition = find_edition(check.get("reading"))
    if edition is None or evidence is None or check["kind"] in COMPARISON_KINDS or is_prohibition(check):
        return [migrate_any_check(check, evidence).fields]
    rewriter = build_rewriter(check, edition, evidence.baseline)
    return list(list_translations(rewrite_fields(migrate_lookups(check), rewriter.build_renaming_rewriter()), rewriter))


def migrate_lookups(check: CheckFields) -> CheckFields:
    """Migrate the entries of `let` that read another file."""
    if "let" not in check:
        return check
    return check | {"let": {name: migrate_lookup(source) for name, source in check["let"].items()}}


def migrate_lookup(source: str | CheckFields) -> str | CheckFields:
    if not isinstance(source, str) and source.get("reading") in REVISIONS:
        return source | {"reading": get_current_name(source["reading"])}
    if isinstance(source, str) or not (edition := find_edition(source.get("reading"))):
        return source
    return rewrite_fields(source, PatternRewriter(edition))


def reserve_id(preferred: str, ids: set[str]) -> str:
    """Return `preferred`, shortened and numbered if necessary, and add it to `ids`."""
    check_id = preferred[:MAX_ID_LENGTH]
    number = 1
    while check_id in ids:
        number += 1
        check_id = f"{preferred[: MAX_ID_LENGTH - 5]}-{number}"
    ids.add(check_id)
    return check_id


def add_check_for_recorded_edit(result: MigratedChecks, ids: set[str], evidence: Evidence) -> None:
    """If no check fails on the seed any more, require what each guard exempts, so that an idle agent still fails."""
    baseline = evidence.baseline
    if not all(evaluate(check, baseline.state, baseline).passed for check in result.checks):
        return
    for guard in list(result.checks):
        if guard["kind"] != "unchanged" or not guard.get("except") or "reading" not in guard:
            continue
        check: CheckFields = {"id": reserve_id("recorded-edit", ids), "kind": "matches_end"}
        check |= {field: guard[field] for field in ("file", "reading", "reading_options", "let") if field in guard}
        check["scope"] = list(dict.fromkeys(guard["except"]))
        if tolerances := get_readings()[guard["reading"]].traits.near:
            check["near"] = dict(tolerances)
        if not evaluate(check, baseline.state, baseline).passed:
            result.checks.append(check)
            result.notes.append(f"no other check fails on the seed in the current reading, so {check['id']} is added")
