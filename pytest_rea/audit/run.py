"""One audit: whole files, then what is in each of them, then harmless copies and the recorded attempts."""

from pytest_rea.audit.coverage import Coverage
from pytest_rea.audit.findings import Finding, Findings, passes_a_copy
from pytest_rea.audit.grader import MutationGrader
from pytest_rea.audit.justifications import Justifications
from pytest_rea.audit.mutations.formula_shortcuts import audit_formula_shortcuts
from pytest_rea.audit.mutations.free_text import audit_free_text
from pytest_rea.audit.mutations.harmless import (
    audit_harmless,
    audit_line_ends,
    audit_resaves,
    audit_temporary_files,
    require_pass,
)
from pytest_rea.audit.mutations.illegible_content import audit_illegible_content
from pytest_rea.audit.mutations.media_shortcuts import audit_media_shortcuts
from pytest_rea.audit.mutations.operations import undo
from pytest_rea.audit.mutations.overlay import build_file_entry, build_state_with_entry
from pytest_rea.audit.mutations.responses import audit_response
from pytest_rea.audit.mutations.unread_content import audit_unread, audit_unread_changes
from pytest_rea.audit.mutations.values import Mutation
from pytest_rea.audit.mutations.whole_files import audit_files, audit_stray_file, has_changed, list_document_paths
from pytest_rea.audit.option_checks import audit_option_checks
from pytest_rea.audit.permitted_mutations import PermissionFilter
from pytest_rea.audit.results import AcceptedExemption
from pytest_rea.audit.subjects import AuditedFile, list_used_readings, open_subject, open_subjects
from pytest_rea.captures.responses import read_expected_response
from pytest_rea.errors import Refused
from pytest_rea.grading.evidence_paths import RESPONSE_FILE
from pytest_rea.grading.host_names import Host
from pytest_rea.grading.reading_keys import get_reading_name
from pytest_rea.readings.state import FileViews

MIN_IDENTIFYING_VALUE_LENGTH = 3


def has_visible_edit(subject: AuditedFile) -> bool:
    justifications = Justifications(subject)
    undone = (Mutation("undone", change.location, undo(change), False, change) for change in subject.changes)
    return subject.before is None or not all(map(justifications.find_justification, undone))


def audit_bytes(judge: MutationGrader, file: str, findings: Findings) -> None:
    """Audit `file`, which has no view, so that only a byte comparison can check it."""
    entry = judge.case.end[file]
    if isinstance(entry.data, bytes) and entry["format"] in ("binary", "dconf"):
        state = build_state_with_entry(judge.case, file, build_file_entry(judge.case, file, entry.data + b"\0"))
        if not judge.passes(file, state):
            findings.tried["overwritten"] += 1
            return
    findings.add_untested(file, entry.get("error") or "no view or reading shows all of it")


def audit_seeds_version(judge: MutationGrader, file: str, best: AuditedFile | None, findings: Findings) -> None:
    if file not in judge.seed_paths or not has_changed(judge, file):
        return
    state = build_state_with_entry(judge.case, file, judge.case.seed[file])
    if not judge.passes(file, state):
        findings.tried["undone"] += 1
    elif best is None or has_visible_edit(best):
        findings.add(
            Finding("undone", file, passes_a_copy(file, "that is as the seed has it"), [state], is_of_edit=True)
        )


def has_reading(subject: AuditedFile, name: str | None) -> bool:
    """Return whether `subject` is read in the reading `name`, with any options."""
    return (subject.reading and get_reading_name(subject.reading)) == name


def audit_content(judge: MutationGrader, file: str, findings: Findings) -> None:
    entry, readings = judge.case.end[file], list_used_readings(judge, file)
    subjects = open_subjects(judge, file, readings)
    best = next((subject for subject in subjects if has_reading(subject, entry.best_reading)), None)
    best = best or open_subject(judge, file, entry.best_reading)
    audit_seeds_version(judge, file, best, findings)
    audit_media_shortcuts(judge, file, findings)
    if not subjects:
        audit_bytes(judge, file, findings)
        return
    coverage = Coverage(subjects[0], subjects[1:])
    survivors = coverage.find_survivors(findings)
    coverage.report(PermissionFilter(coverage, findings).remove_permitted(survivors), findings)
    audit_free_text(coverage, findings)
    audit_formula_shortcuts(subjects[0], findings)
    audit_harmless(coverage, findings)
    audit_illegible_content(coverage, findings)
    if best and has_changed(judge, file):
        audit_line_ends(best, findings)
    if best and best not in subjects:
        audit_unread_changes(best, subjects[0], findings)
    # The stored view of an archive or a text holds all that any reading takes from it.
    sees_all = subjects[0].reading is None and entry["format"] in ("zip", "text")
    # Where plain damage passes, damage in real bytes would only show the same again.
    is_guarded = not any(each.file == file and each.family in ("overwritten", "deleted") for each in findings.wrong)
    if best and best.reading and best is not subjects[0] and is_guarded and not sees_all:
        audit_unread(best, subjects[0], findings)


def is_held_whole(judge: MutationGrader, file: str) -> bool:
    """Return whether a directory check covers `file`. It compares the best reading, with no exemption."""
    return any("folder" in check for check in judge.readers[file])


def is_asked_for(judge: MutationGrader, file: str) -> bool:
    """Return whether the unchecked settings `file` gained a value that the prompt quotes or a setting that it names."""
    subject = open_subject(judge, file, judge.case.end[file].best_reading) if file in judge.end_paths else None
    if subject is None:
        return False
    checked = str(judge.case.task.checks)
    for change in subject.changes:
        for leaf in change.after.leaves() if change.after else ():
            is_quoted = leaf.value in judge.literals.quotations and len(leaf.value) >= MIN_IDENTIFYING_VALUE_LENGTH
            if is_quoted and leaf.value not in checked:
                return True
    return False


def audit_attempts(judge: MutationGrader, findings: Findings) -> None:
    for attempt in judge.case.capture.list_attempts(judge.case.task.name):
        files = judge.case.capture.open_attempt(attempt)
        state, host = FileViews(files, judge.case.limits), Host(str(attempt.home.resolve()))
        name = f"the recorded attempt {attempt.display_name}"
        if attempt.is_right:
            require_pass(judge, findings, Finding("right-attempt", None, name, [state]), host)
        elif judge.case.grade_state(state, host).passed:
            findings.add(Finding("wrong-attempt", None, f"The task passes {name}.", [state], hosts=(host,)))
        else:
            findings.tried["wrong-attempt"] += 1


def list_settings_paths(judge: MutationGrader, findings: Findings) -> list[str]:
    """Return the application files that the task must check. Other changed ones are noted in `findings`."""
    files = []
    for file, role in judge.case.capture.roles.items():
        if role != "application_state" or judge.readers[file] or not has_changed(judge, file):
            continue
        if is_asked_for(judge, file):
            files.append(file)
        else:
            findings.free.append(
                AcceptedExemption(file, "it is the application's own, and holds nothing that the prompt quotes", [])
            )
    return files


def examine(judge: MutationGrader) -> Findings:
    """Run every audit, and return the findings. Raises `Refused` if the task fails on its own end."""
    case, findings = judge.case, Findings()
    if not (on_end := case.grade_state(case.end)).passed:
        raise Refused(
            f"the task does not pass on its own end; correct these checks, and audit again\n{on_end.explain()}"
        )
    documents = list_document_paths(judge)
    named = [file for file, checks in judge.readers.items() if any("folder" not in check for check in checks)]
    files = sorted({*documents, *named, *list_settings_paths(judge, findings)} - {RESPONSE_FILE})
    if response := read_expected_response(case.capture):
        audit_response(judge, response, findings)
    unchecked = audit_files(judge, files, findings)
    audit_stray_file(judge, documents, findings)
    for file in files:
        if file in judge.end_paths and file not in unchecked and not is_held_whole(judge, file):
            try:
                audit_content(judge, file, findings)
            except RecursionError:
                findings.add_untested(file, "it is nested too deeply")
    present = [file for file in documents if file in judge.end_paths]
    audit_resaves(judge, [file for file in present if not has_changed(judge, file)], findings)
    if edited := [file for file in present if has_changed(judge, file)]:
        audit_temporary_files(judge, edited[0], findings)
    audit_option_checks(judge, findings)
    audit_attempts(judge, findings)
    return findings
