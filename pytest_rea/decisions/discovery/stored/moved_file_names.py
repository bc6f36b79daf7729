"""Asks whether the request determines the names that the edit gave to moved or copied files."""

from collections import Counter
from collections.abc import Callable, Sequence
from posixpath import basename, dirname, join, splitext

from pytest_rea.changes.file_changes import FileChange
from pytest_rea.decisions.discovery.stored.kept_parts import join_names
from pytest_rea.decisions.questions import Choice, Decision, Option
from pytest_rea.grading.checks.layout_checks import is_hidden_path
from pytest_rea.grading.maildirs import mailbox_of

REQUIREMENT = "Each must have the recorded directory, extension and content."


def choose_renamable_files(changes: Sequence[FileChange], choose_option: Callable[[Decision], Choice]) -> list[str]:
    """Return the paths of the moved or copied files among `changes` whose names the answer leaves open."""
    # The path that each file would have under its earlier name.
    unrenamed_paths = {
        change.path: join(dirname(change.path), basename(change.origin))
        for change in changes
        if change.origin and not is_hidden_path(change.path) and not mailbox_of(change.path)
    }
    renamed = [path for path, other in unrenamed_paths.items() if splitext(path)[0] != splitext(other)[0]]
    if not renamed:
        return []
    counts = Counter(unrenamed_paths.values())
    conflicting = [path for path, other in unrenamed_paths.items() if counts[other] > 1]
    paths_by_option = {"exact": [], "any-if-conflicting": conflicting, "any": sorted({*renamed, *conflicting})}
    options = [Option("exact", "Only the recorded names pass. Choose this if the request gives them, or their rule.")]
    if conflicting and not set(renamed) <= set(conflicting):
        description = f"Only the files that had the same name as another may have any name. {REQUIREMENT}"
        options.append(Option("any-if-conflicting", description))
    names = join_names([basename(path) for path in paths_by_option["any"]])
    options.append(Option("any", f"Any new name passes for {names}. {REQUIREMENT}"))
    renames = join_names([f"{basename(unrenamed_paths[path])} as {basename(path)}" for path in renamed])
    question = f"Does the request determine the new names of moved or copied files? The recording has {renames}."
    decision = Decision("files/moved-file-names", "name", renamed[0], question, options)
    return paths_by_option[choose_option(decision).option.id]
