"""Checks on added, removed and moved files, and the guards on the directories of documents and on the home."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from posixpath import basename, commonpath, dirname
from typing import Any

from pytest_rea.captures.roles import is_under
from pytest_rea.decisions.discovery.edit import build_slug
from pytest_rea.decisions.exemptions import ExemptionReason
from pytest_rea.drafting.classification.capture import CaptureClassification
from pytest_rea.drafting.classification.file_roles import list_change_paths
from pytest_rea.grading.checks.directory_contents import files_in_directory, get_directory_prefix
from pytest_rea.grading.checks.layout_checks import VISIBLE_HOME, is_hidden_path
from pytest_rea.grading.evaluate import subject_of
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.views.filesystem_layout import directories_above

Fields = dict[str, Any]

HOME_GUARD_ID = "guard-home"


def list_relative_pointers(directory: str, paths: Iterable[str]) -> list[str]:
    """Return the `paths` that are in `directory`, as pointers relative to it."""
    prefix = get_directory_prefix({"folder": directory})
    inside = (path.removeprefix(prefix) for path in paths if path.startswith(prefix))
    return sorted({spell_pointer(path.split("/")) for path in inside})


def list_new_file_pointers(directory: str, patterns: Iterable[str]) -> list[str]:
    """Return the `new_files` of a check on `directory`. A pattern that repeats excuses several files."""
    return [pointer for pattern in patterns for pointer in list_relative_pointers(directory, [pattern])]


def list_unreadable_files(classification: CaptureClassification) -> list[str]:
    """Return the files whose bytes cannot be read, such as a link out of the home or a file over the size limit."""
    states = classification.case.seed, classification.case.end
    paths = [*classification.root_files, *classification.outside_files]
    return [path for path in paths if any(path in state and not state[path]["sha256"] for state in states)]


def build_file_checks(classification: CaptureClassification, unreadable: list[str]) -> Iterator[Fields]:
    """Yield the checks for the individually changed files that have no document checks."""
    for change in classification.individual_changes:
        removed_path = change.path if change.kind == "removed" else change.origin
        if removed_path and change.kind != "added":
            yield {"id": build_slug("no", basename(removed_path)), "kind": "file_absent", "file": removed_path}
        if change.kind != "removed" and change.path not in classification.documents:
            kind = "file_present" if change.path in unreadable else "matches_end"
            yield {"id": build_slug(basename(change.path)), "kind": kind, "file": change.path}


def list_file_guards(
    classification: CaptureClassification, checked: set[str], unreadable: list[str], name_patterns: Mapping[str, str]
) -> list[Fields]:
    """Return the checks on whole directories, and the guard on the rest of the home.

    Args:
        classification: The roles of the capture's files.
        checked: The files that other checks compare.
        unreadable: The files whose bytes cannot be read.
        name_patterns: The pattern for each new file that may have another name.
    """
    if not classification.guards_home:
        return [
            check
            for root in classification.roots
            for check in build_directory_checks(classification, root, checked, unreadable, name_patterns)
        ]
    special_paths = {*checked, *unreadable, *(file.path for file in classification.exempt_files)}
    special_paths.update(path for change in classification.bulk_changes for path in list_change_paths(change))
    special_paths |= directories_above(special_paths)
    # The guard on the home covers a visible directory in which nothing is required or exempt.
    hidden_parents = directories_above(path for path in classification.root_files if is_hidden_path(path))
    roots = [
        root for root in classification.roots if root in special_paths or root in hidden_parents or is_hidden_path(root)
    ]
    checks = [
        check
        for root in roots
        for check in build_directory_checks(classification, root, checked, unreadable, name_patterns)
    ]
    exempt_paths = [*roots, *(file.path for file in classification.exempt_outside_files)]
    exempt_paths += [path for path in (*checked, *unreadable) if not is_under(path, exempt_paths)]
    guard = {"id": HOME_GUARD_ID, "kind": "unchanged", "folder": VISIBLE_HOME}
    visible_paths = [path for path in exempt_paths if not is_hidden_path(path)]
    generated_paths = [path for path in name_patterns if path in roots]
    new_patterns = [name_patterns[path] for path in generated_paths]
    new_patterns += [pattern for pattern in classification.extra_file_patterns if not is_under(pattern, roots)]
    checks.append(
        add_directory_options(
            guard,
            new_files=list_new_file_pointers(VISIBLE_HOME, new_patterns),
            ignore=list_relative_pointers(VISIBLE_HOME, set(visible_paths) - set(generated_paths)),
        )
    )
    # What the application rewrote may have any content, but may not be deleted.
    for path, reason in classification.exempt_outside_files:
        if reason is ExemptionReason.UNLISTED and path in classification.case.seed:
            checks.append({"id": f"guard-{build_slug(basename(path))}", "kind": "file_present", "file": path})
    return checks


def list_unguarded_roots(classification: CaptureClassification, checks: list[Fields]) -> list[str]:
    """Return the directories and files that should have a guard among `checks`, and have none."""
    subjects = set(map(subject_of, checks))
    roots = [root for root in classification.roots if root not in classification.case.withheld_files]
    home_guard = next(
        (check for check in checks if check["id"].startswith(HOME_GUARD_ID) and subject_of(check) == VISIBLE_HOME), None
    )
    if home_guard:
        covered_roots = set(files_in_directory(home_guard, roots))
        roots = [root for root in roots if root not in covered_roots]
    elif classification.guards_home:
        roots = [VISIBLE_HOME, *roots]
    return [root for root in roots if root not in subjects]


def build_directory_checks(
    classification: CaptureClassification,
    root: str,
    checked: set[str],
    unreadable: list[str],
    name_patterns: Mapping[str, str],
) -> Iterator[Fields]:
    """Yield the checks on the directory or file `root`. `checked` are the files that other checks compare."""
    if root in classification.roles:
        if root not in checked and root not in unreadable and root not in classification.case.withheld_files:
            reading = classification.case.end[root]["best_reading"]
            guard = {"id": f"guard-{build_slug(basename(root))}", "kind": "unchanged", "file": root}
            yield guard | ({"reading": reading} if reading else {})
        return
    # A new leftover needs no mention, and its name may be another next time.
    exempt_paths = [
        file.path for file in classification.exempt_files if not classification.is_new_leftover(file)
    ] + unreadable
    bulk_paths = [
        path for change in classification.bulk_changes for path in list_change_paths(change) if is_under(path, [root])
    ]
    renamable = [path for path in classification.renamable_paths if is_under(path, [root])]
    edited = commonpath(map(dirname, [*bulk_paths, *renamable])) if bulk_paths else None
    if edited:
        kinds = Counter(
            change.kind
            for change in classification.bulk_changes
            if any(is_under(path, [root]) for path in list_change_paths(change))
        )
        about = f"its files ({', '.join(f'{count} {kind}' for kind, count in kinds.items())})"
        check = {
            "id": build_slug("files in", basename(edited)),
            "kind": "matches_end",
            "folder": edited,
            "about": about,
        }
        new_files = list_new_file_pointers(edited, classification.extra_file_patterns)
        ignored = list_relative_pointers(edited, [*exempt_paths, *checked])
        yield add_directory_options(
            check, new_files=new_files, ignore=ignored, any_name=list_relative_pointers(edited, renamable)
        )
    if edited != root:
        guard = {"id": f"guard-{build_slug('files in', basename(root))}", "kind": "unchanged", "folder": root}
        yield add_directory_options(
            guard,
            **{"except": list_relative_pointers(root, checked - set(name_patterns))},
            new_files=list_new_file_pointers(root, [*name_patterns.values(), *classification.extra_file_patterns]),
            ignore=list_relative_pointers(root, [*exempt_paths, edited or ""]),
        )


def add_directory_options(check: Fields, **options: list[str]) -> Fields:
    return check | {name: entries for name, entries in options.items() if entries} | {"ignore_leftovers": True}
