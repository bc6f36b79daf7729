"""Builds the checks of a task from the classification of its capture."""

from collections import Counter
from typing import Any

from pytest_rea.decisions.literals import Literals, split_words
from pytest_rea.drafting.checks.behaviour_checks import build_behaviour_checks
from pytest_rea.drafting.checks.bulk_region_checks import build_bulk_region_checks
from pytest_rea.drafting.checks.copy_checks import build_copy_checks
from pytest_rea.drafting.checks.directory_checks import (
    build_file_checks,
    list_file_guards,
    list_unreadable_files,
)
from pytest_rea.drafting.checks.document_checks import DocumentDraft
from pytest_rea.drafting.checks.file_names import apply_file_name_choices
from pytest_rea.drafting.checks.layout_checks import build_layout_checks
from pytest_rea.drafting.checks.legibility_checks import build_legibility_guards
from pytest_rea.drafting.checks.response_checks import draft_response_check
from pytest_rea.drafting.classification.capture import CaptureClassification
from pytest_rea.drafting.classification.file_roles import list_change_paths
from pytest_rea.grading.evaluate import subject_of
from pytest_rea.tasks.check_proof import proven
from pytest_rea.tasks.task import is_guard

Fields = dict[str, Any]


def find_prompt_index(check: Fields, literals: Literals) -> int:
    """Return the index of the prompt's word that is the longest in the id of `check`, to sort the checks by."""
    shared_words = [word for word in split_words(check["id"]) if word in literals.words and len(word) > 2]
    return literals.words.index(max(shared_words, key=len)) if shared_words else len(literals.words)


def assign_unique_ids(checks: list[Fields]) -> list[Fields]:
    seen: Counter[str] = Counter()
    for check in checks:
        name = check["id"]
        while seen[check["id"]]:
            seen[name] += 1
            check["id"] = f"{name}-{seen[name]}"
        seen[check["id"]] += 1
    return checks


def build_capture_checks(classification: CaptureClassification) -> list[Fields]:
    """Return the checks, each proved on the seed and the end. The guards come last."""
    case = classification.case
    checks = []
    for document in (classification.documents | classification.settings).values():
        document_checks = DocumentDraft(case, document).build_checks()
        checks += [*document_checks, *build_copy_checks(case, document, document_checks)]
        checks += build_behaviour_checks(case, document)
    unreadable = list_unreadable_files(classification)
    others = list(build_file_checks(classification, unreadable))
    checked = {
        *map(subject_of, checks),
        *(path for change in classification.individual_changes for path in list_change_paths(change)),
    }
    others += build_bulk_region_checks(classification)
    others += build_layout_checks(classification)
    others += classification.browser_edit.checks
    checks += filter(None, (proven(case, check) for check in others))
    for file, document in classification.documents.items():
        checks += build_legibility_guards(case, file, document.overrides.allowed_causes)
    checks, name_patterns = apply_file_name_choices(classification, checks)
    guards = list_file_guards(classification, checked, unreadable, name_patterns)
    checks += filter(None, (proven(case, check) for check in guards))
    if classification.response:
        checks.append(draft_response_check(classification.response, classification.chooser))
    literals = classification.chooser.suggester.literals
    checks.sort(key=lambda check: (is_guard(check), 0 if is_guard(check) else find_prompt_index(check, literals)))
    checks = assign_unique_ids(checks)
    if turn := case.capture.turn:
        return [{"id": "", "turn": turn} | check | {"id": f"{check['id']}-turn-{turn}"} for check in checks]
    return checks
