"""Reconstructs the draft that a task started from, where no `.task.drafted.json` records it.

The result is today's draft without what an earlier release could not have drafted. A merge then brings just that into
the task, and takes every other difference for the author's edit.
"""

from collections.abc import Collection, Sequence

from pytest_rea.drafting.checks.directory_checks import list_relative_pointers
from pytest_rea.drafting.summary import DraftSummary
from pytest_rea.grading.checks.layout_checks import VISIBLE_HOME
from pytest_rea.grading.evaluate import files_read, simple_checks
from pytest_rea.grading.scores import is_guard
from pytest_rea.migrations.earlier_drafts import EARLIER_EXEMPTION_REASONS, RETIRED_EXEMPTIONS
from pytest_rea.readings import get_readings
from pytest_rea.tasks.merging import CheckFields, drafted_ids, reads_the_same

PATTERN_LIST_FIELDS = ("ignore", "unordered")


def is_directory_guard(check: CheckFields) -> bool:
    return "folder" in check and check["kind"] in ("unchanged", "layout_unchanged")


def is_safeguard(check: CheckFields) -> bool:
    """Whether `check` only excludes a shortcut, so that it suits a task however that task states the edit."""
    if is_directory_guard(check) or (check["kind"] == "file_present" and is_guard(check)):
        return True
    readings = [get_readings()[part["reading"]] for part in simple_checks(check) if "reading" in part]
    return any(reading.is_derived or reading.name == "storage" for reading in readings)


def exempt_own_subjects(guard: CheckFields, authored: Sequence[CheckFields]) -> CheckFields:
    """Return the directory guard `guard`, without the files and directories that `authored` checks in its own way."""
    if not is_directory_guard(guard) or guard["kind"] != "unchanged":
        return guard
    paths = []
    for check in authored:
        if not is_guard(check) or check["kind"] in ("unchanged", "any_of"):
            paths += files_read(check)
    exempt_patterns = [*guard.get("ignore", ()), *guard.get("except", ()), *guard.get("new_files", ())]
    patterns = [
        pattern
        for pattern in list_relative_pointers(guard["folder"], (path for path in paths if path != VISIBLE_HOME))
        if not any(f"{pattern}/".startswith(f"{exempt_pattern}/") for exempt_pattern in exempt_patterns)
        and not (guard["folder"] == VISIBLE_HOME and "/." in pattern)
    ]
    return guard | {"ignore": [*guard.get("ignore", ()), *patterns]} if patterns else guard


def list_new_exemptions(summary: DraftSummary) -> set[str]:
    """Return the patterns that the draft of `summary` exempts only for reasons that earlier releases did not have."""
    exemptions = [exemption for document in summary.documents.values() for exemption in document.exemptions]
    earlier_patterns = {each.pattern for each in exemptions if each.reason.name in EARLIER_EXEMPTION_REASONS}
    return {exemption.pattern for exemption in exemptions} - earlier_patterns


def revert_options(drafted: CheckFields, own: CheckFields, new_exemptions: Collection[str]) -> CheckFields:
    """Return `drafted` with the options that an earlier release would have given it. `own` is the task's version."""
    base = dict(drafted)
    for field in PATTERN_LIST_FIELDS:
        base[field] = [pattern for pattern in drafted.get(field, ()) if pattern not in new_exemptions]
    if own["id"] == drafted["id"]:
        retired = RETIRED_EXEMPTIONS.get(drafted.get("reading", ""), ())
        base["ignore"] += [each for each in own.get("ignore", ()) if each in retired and each not in base["ignore"]]
    base["near"] = {
        pattern: limit for pattern, limit in drafted.get("near", {}).items() if pattern in own.get("near", ())
    }
    if "reading_options" not in own:
        base.pop("reading_options", None)
    return {field: value for field, value in base.items() if value or field not in (*PATTERN_LIST_FIELDS, "near")}


def infer_base(
    drafted: Sequence[CheckFields], authored: Sequence[CheckFields], new_exemptions: Collection[str] | None
) -> list[CheckFields]:
    """Return the checks that the author is taken to have started from.

    Args:
        drafted: Today's draft.
        authored: The task's checks.
        new_exemptions: The result of `list_new_exemptions`, or None to leave the options of every check as they are.
    """
    ids = drafted_ids(drafted, authored)
    own_by_drafted_id = {ids[check["id"]]: check for check in authored}
    base = []
    for check in drafted:
        own = own_by_drafted_id.get(check["id"])
        if own is None and is_safeguard(check):
            if is_guard(check) and any(reads_the_same(check, other) for other in authored):
                base.append(check)
        elif own and new_exemptions is not None and reads_the_same(own, check):
            base.append(revert_options(check, own, new_exemptions))
        else:
            base.append(check)
    return base
