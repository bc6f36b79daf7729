"""Whole files: which of them a task answers for, and copies in which one is lost, emptied, left or added."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from posixpath import basename, dirname, join
from typing import Any, NamedTuple

from pytest_rea.audit.findings import Finding, Findings
from pytest_rea.audit.grader import MutationGrader
from pytest_rea.audit.justifications import RESAVE, RIGHT_ATTEMPTS
from pytest_rea.audit.mutations.overlay import build_file_entry, build_state_with_entry
from pytest_rea.audit.results import AcceptedExemption
from pytest_rea.captures.roles import is_under, owner_of
from pytest_rea.changes.file_changes import digests
from pytest_rea.grading.temporary_files import is_leftover
from pytest_rea.grading.verdicts import State

STRAY_NAME = "Untitled 1.txt"
SAMPLED_FILES = 2
# The whole name of a file, and then a date.
DATED_BACKUP = re.compile(r"(.+)[.-]\d{8}[^/]*$")


class FileMutation(NamedTuple):
    family: str
    file: str
    # Completes "a home in which FILE ...".
    clause: str
    # What stands at the path in the copy.
    entry: Mapping[str, Any] | None
    is_of_edit: bool


def list_document_paths(judge: MutationGrader) -> list[str]:
    """Return the capture's documents, their sibling files, and every other visible file that is unchanged."""
    roles = judge.case.capture.roles
    known = judge.seed_paths | judge.end_paths
    documents = {path for path in known if roles.get(path) == "document"}
    directories = {owner_of(path) for path in documents} | set(judge.case.capture.owned_paths)
    beside = (path for path in known if roles.get(path) == "supporting" and not is_leftover(path, known))
    files = documents | {path for path in beside if is_under(path, directories)}
    if judge.case.capture.recording.records_whole_home:
        elsewhere = (path for path in judge.seed_paths if roles[path] == "unrelated" and not is_leftover(path, known))
        files.update(path for path in elsewhere if not has_changed(judge, path))
    return sorted(path for path in files if path not in judge.case.withheld_files)


def has_changed(judge: MutationGrader, file: str) -> bool:
    case = judge.case
    if (file in judge.seed_paths) != (file in judge.end_paths):
        return True
    return digests(case.seed, file) != digests(case.end, file)


def list_mutations(judge: MutationGrader, file: str) -> Iterator[FileMutation]:
    case, is_new = judge.case, file not in judge.seed_paths
    if file not in judge.end_paths:
        if not is_new:
            yield FileMutation("undone", file, "is still there", case.seed[file], True)
        return
    yield FileMutation("undone" if is_new else "file", file, "is missing", None, is_new)
    is_empty = case.end[file].data == b""
    entry = build_file_entry(case, file, b"Oops\n" if is_empty else b"")
    yield FileMutation("file", file, "is written over" if is_empty else "is empty", entry, is_new)


def find_justification(judge: MutationGrader, file: str) -> str | None:
    case, is_there = judge.case, file in judge.end_paths
    if is_there and case.end[file]["irregular"] and not has_changed(judge, file):
        return "it is no file of this home, so no check can read it"
    if any((file in state) != is_there for state, _ in judge.right_attempts):
        return RIGHT_ATTEMPTS
    dated = DATED_BACKUP.match(file)
    if (
        dated
        and file not in judge.seed_paths
        and dated[1] in judge.seed_paths
        and basename(file) not in case.task.join_prompts()
    ):
        return "it looks like a dated backup or log of a document"
    return RESAVE if file not in judge.seed_paths and file in judge.resaved else None


def is_watched(judge: MutationGrader, mutation: FileMutation) -> bool:
    """Return whether a directory check covers `mutation`. It treats all files equally, so a sample suffices."""
    kinds = {check["kind"] for check in judge.readers[mutation.file] if "folder" in check}
    return "matches_end" in kinds or ("unchanged" in kinds and not mutation.is_of_edit)


def build_mutated_state(judge: MutationGrader, mutation: FileMutation) -> State:
    return build_state_with_entry(judge.case, mutation.file, mutation.entry)


def audit_files(judge: MutationGrader, files: list[str], findings: Findings) -> set[str]:
    """Audit whole-file mutations of `files`. Return those that may be emptied, which need no further audit."""
    groups = defaultdict(list)
    for file in files:
        for mutation in list_mutations(judge, file):
            groups[mutation.family, mutation.clause, mutation.is_of_edit, find_justification(judge, file)].append(
                mutation
            )
    unchecked = set()
    for (family, clause, is_of_edit, justification), mutations in groups.items():
        watched = [mutation for mutation in mutations if is_watched(judge, mutation)]
        sample = judge.random.sample(watched, min(len(watched), SAMPLED_FILES))
        if not any(judge.passes(mutation.file, build_mutated_state(judge, mutation)) for mutation in sample):
            mutations = [mutation for mutation in mutations if not is_watched(judge, mutation)]
        passing = [
            mutation for mutation in mutations if judge.passes(mutation.file, build_mutated_state(judge, mutation))
        ]
        paths = [mutation.file for mutation in passing]
        unchecked |= {mutation.file for mutation in passing if mutation.entry is not None}
        if justification:
            findings.free += [
                AcceptedExemption(path, justification, [])
                for path in paths
                if AcceptedExemption(path, justification, []) not in findings.free
            ]
        elif passing:
            others = f", and the same for {len(paths) - 1:,} more" if len(paths) > 1 else ""
            sentence = f"The task passes a home in which {paths[0]} {clause}{others}."
            states = [build_mutated_state(judge, passing[at]) for at in sorted({0, len(paths) // 2, len(paths) - 1})]
            findings.add(Finding(family, paths[0], sentence, states, paths, is_of_edit=is_of_edit))
        else:
            findings.tried[family] += 1
    return unchecked


def audit_stray_file(judge: MutationGrader, documents: list[str], findings: Findings) -> None:
    """Try a stray file beside the first edited document, and one at the top of the home."""
    edited = [file for file in documents if dirname(file) and file in judge.end_paths and has_changed(judge, file)]
    if edited and not try_stray_file(judge, dirname(edited[0]), findings):
        findings.free.append(AcceptedExemption(dirname(edited[0]), "nothing forbids further files", []))
    if judge.case.capture.recording.records_whole_home:
        try_stray_file(judge, "", findings)


def try_stray_file(judge: MutationGrader, directory: str, findings: Findings) -> bool:
    """Return False if neither the task nor its draft forbids a new file in `directory`."""
    file = join(directory, STRAY_NAME)
    state = build_state_with_entry(judge.case, file, build_file_entry(judge.case, file, b"Oops\n"))
    if file in judge.end_paths or judge.failing((c for c in judge.case.task.checks if "folder" in c), state):
        findings.tried["file"] += 1
        return True
    # An author who wrote the task by hand may have meant to permit further files.
    guards = [check for check in judge.decisions.checks if "folder" in check]
    if not judge.decisions.is_handwritten and judge.failing(guards, state):
        findings.add(Finding("file", file, f"The task passes a home with a stray file, {file}.", [state], [file]))
        return True
    return False
