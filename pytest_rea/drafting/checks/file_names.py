"""Rewrites the checks on a new file whose name is open, so that they accept any name that matches a pattern."""

from dataclasses import replace
from functools import partial
from posixpath import basename, dirname, join, splitext
from typing import Any

from pytest_rea.decisions.discovery.stored.files import build_name_decision, get_name_pattern
from pytest_rea.decisions.questions import Option
from pytest_rea.drafting.classification.capture import CaptureClassification
from pytest_rea.grading.checks.layout_checks import is_hidden_path
from pytest_rea.grading.evaluate import files_read
from pytest_rea.grading.maildirs import mailbox_of
from pytest_rea.tasks.task import is_guard

Fields = dict[str, Any]

# Only their names tell more new files than this apart.
MAX_FILES_WITH_OPEN_NAMES = 2


def build_renamed_check(check: Fields, file: str, pattern: str) -> Fields:
    """Return `check` for the one file that matches `pattern`, if it is a check on `file`."""
    if check.get("file") != file:
        return check
    renamed = check | {"file": pattern, "any_file": True}
    return renamed | ({"end_file": file} if check["kind"] in ("matches_end", "legible") else {})


def rename_checks(
    classification: CaptureClassification, checks: list[Fields], file: str, pattern: str
) -> list[Fields] | None:
    """Return `checks` with `pattern` for `file`, or None if one of them does not work with a pattern."""
    renamed_checks = []
    for check in checks:
        renamed = build_renamed_check(check, file, pattern)
        if renamed is not check:
            proven = classification.chooser.prover.prove_check(renamed)
            if proven is None or is_guard(proven) != is_guard(check):
                return None
        elif file in files_read(check):
            return None
        renamed_checks.append(renamed)
    return renamed_checks


def can_rename(classification: CaptureClassification, checks: list[Fields], file: str, option: Option) -> bool:
    """Return whether `checks` work with the names that `option` permits for `file`."""
    pattern = get_name_pattern(file, option)
    return pattern is None or rename_checks(classification, checks, file, pattern) is not None


def is_derivable(classification: CaptureClassification, file: str) -> bool:
    """Return whether the name of `file` may follow from the prompt, from another file's name or from a date."""
    stem = splitext(basename(file))[0]
    literals = classification.literals
    if basename(file) in literals.text or literals.states(stem) or any(map(str.isdigit, stem)):
        return True
    other_stems = (splitext(basename(path))[0] for path in classification.roles if path != file)
    return any(other.casefold() in stem.casefold() for other in other_stems)


def apply_file_name_choices(
    classification: CaptureClassification, checks: list[Fields]
) -> tuple[list[Fields], dict[str, str]]:
    """Return `checks` with the open names replaced, and the pattern for each such file."""
    patterns = {}
    new_files = []
    for change in classification.individual_changes:
        if classification.is_named_by_application(change):
            name = "*" if mailbox_of(change.path) else f"*{splitext(change.path)[1]}"
            patterns[change.path] = join(dirname(change.path), name)
        elif change.kind == "added" and not is_hidden_path(change.path):
            new_files.append(change.path)
    for file, pattern in patterns.items():
        for index, check in enumerate(checks):
            if check["kind"] in ("matches_end", "legible") and check.get("file") == file:
                check_id = "guard-legible-new-file" if check["kind"] == "legible" else "new-file"
                checks[index] = build_renamed_check(check, file, pattern) | {"id": check_id}
    for file in new_files if len(new_files) <= MAX_FILES_WITH_OPEN_NAMES else ():
        chooser = classification.chooser
        is_exact = len(new_files) > 1 or is_derivable(classification, file)
        decision = build_name_decision(file, is_exact)
        options = [
            replace(option, is_supported=partial(can_rename, classification, checks, file, option))
            for option in decision.options
        ]
        option = chooser.choose_option(replace(decision, options=options)).option
        if chosen_pattern := get_name_pattern(file, option):
            checks = rename_checks(classification, checks, file, chosen_pattern) or checks
            patterns[file] = chosen_pattern
    return checks, patterns
