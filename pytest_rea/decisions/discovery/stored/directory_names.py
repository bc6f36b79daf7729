"""Asks whether the request determines the names of the new directories into which the edit moved or copied files."""

from collections.abc import Sequence
from posixpath import basename, dirname

from pytest_rea.changes.file_changes import FileChange
from pytest_rea.decisions.discovery.stored.kept_parts import join_names
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.checks.layout_checks import is_hidden_path
from pytest_rea.grading.maildirs import mailbox_of
from pytest_rea.tasks.case import Case
from pytest_rea.views.filesystem_layout import directories_above


def list_target_directories(case: Case, changes: Sequence[FileChange]) -> list[str]:
    """Return the outermost new directories that have a parent below the home, and only moved or copied files."""
    seed_directories = set(case.seed.layout.folders)
    targets, excluded = set(), set()
    for change in changes:
        if new_directories := directories_above([change.path]) - seed_directories:
            targets.add(min(new_directories))
            if not change.origin or mailbox_of(change.path):
                excluded.add(min(new_directories))
    return sorted(path for path in targets - excluded if dirname(path) and not is_hidden_path(path))


def is_derived_name(case: Case, directory: str) -> bool:
    """Return whether the name of `directory` may follow from a date or from a path in the seed."""
    name = basename(directory).casefold()
    return any(map(str.isdigit, name)) or any(name in basename(path).casefold() for path in case.seed)


def build_directory_name_decision(case: Case, directories: Sequence[str]) -> Decision:
    """Return the decision about the names of `directories`. The default is `exact` for several, or a derived name."""
    names = [basename(directory) for directory in directories]
    is_open = len(directories) == 1 and not is_derived_name(case, directories[0])
    options = [
        Option("exact", f"The name must be {join_names(names)}."),
        Option("any", "Any name passes, if the directory is new, has the same parent and contains the same files."),
    ]
    return Decision(
        id="files/directory-name",
        kind="name",
        file=directories[0],
        question=f"Does the request determine the name of each new directory? It is {join_names(directories)}.",
        options=options,
        default="any" if is_open else "exact",
        aspects=[Aspect.NAME],
        literals=names,
    )
