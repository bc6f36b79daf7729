"""Drafts the task of an imported capture, unless its seed, its gold files and its prompt disagree."""

from pathlib import Path

from pytest_rea.captures.discovery import TASK_FILE
from pytest_rea.drafting.review.contradictions.search import find_contradictions
from pytest_rea.drafting.review.contradictions.unrequested import find_unrequested_changes
from pytest_rea.drafting.task import draft_turns
from pytest_rea.drafting.updates import write_draft
from pytest_rea.errors import Refused
from pytest_rea.importers.plans import Status
from pytest_rea.importers.resaves import list_files_needing_resave
from pytest_rea.tasks.case import Case, open_case
from pytest_rea.tasks.task import Task, parse_task


def draft_if_consistent(directory: Path, outline: Task) -> tuple[Status, list[str]]:
    """Return the status of the capture `directory` and its causes. Only if that is `imported` is the draft written.

    Raises:
        ReaError: The files show no fault, but no valid task can be drafted from them.
    """
    case = open_case(directory)
    for name, state in (("seed", case.seed), ("gold", case.end)):
        for path in state:
            if case.seed.files.read(path) != case.end.files.read(path) and (error := state[path].get("error")):
                return "inconsistent", [f"{path}: the {name} file is unreadable: {error}"]
    try:
        drafted, [summary] = draft_turns(case, outline)
    except Refused:
        if contradictions := find_contradictions(case, outline.join_prompts()):
            return "inconsistent", [contradiction.message for contradiction in contradictions]
        raise
    faults = [contradiction.message for contradiction in summary.contradictions]
    faults += find_unrequested_changes(summary.classification)
    faults += [f"the draft fails the alternative gold {attempt.display_name}" for attempt in summary.misgraded]
    if faults:
        return "inconsistent", faults
    if files := list_files_needing_resave(summary.classification):
        cause = f"LibreOffice converts parts of {files[0]} when it saves, and the gold file lacks those changes"
        return "needs_recording", [f"needs a re-save: {cause}; run rea calibrate and then rea draft"]
    validation = Case(case.capture, case.settings, parse_task(drafted.task)[0]).validate()
    if not validation.passed:
        raise Refused(validation.explain())
    write_draft(drafted, directory, directory / TASK_FILE, is_portable=False)
    return "imported", []
