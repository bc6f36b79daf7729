"""Selects the application's own files that hold the edit, or a part of it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from posixpath import basename

from pytest_rea.decisions.discovery.stored.files import (
    SettingChanges,
    build_settings_decision,
    build_settings_files_decision,
    name_uniquely,
)
from pytest_rea.decisions.discovery.stored.kept_parts import list_kept_names
from pytest_rea.drafting.choices import Chooser
from pytest_rea.drafting.classification.documents import DocumentClassification

type Documents = Mapping[str, DocumentClassification]

MAX_SETTINGS_PER_FILE = 500


def choose_settings_files(documents: Documents, chooser: Chooser) -> dict[str, DocumentClassification]:
    """Return those of `documents` that hold the edit, for a recording that changed no other file."""
    edited = [
        (basename(file), SettingChanges(file, document.recorded_changes, document.versions.end.traits))
        for file, document in documents.items()
        if document.recorded_changes
    ]
    ignored_files = set()
    if len(named := name_uniquely(edited)) > 1:
        kept_names = list_kept_names(chooser.choose_option(build_settings_files_decision(named)).option, named)
        ignored_files = {changes.file for name, changes in named.items() if name not in kept_names}
    changed = {
        file: each
        for file, each in documents.items()
        if each.changes and (each.required_changes or each.recorded_changes)
    }
    return {file: each for file, each in changed.items() if file not in ignored_files}


def choose_requested_settings(documents: Documents, chooser: Chooser) -> dict[str, DocumentClassification]:
    """Return classifications for the single settings that the answer requires beside the edit to a document."""
    settings, unexplained = [], set()
    for file, document in documents.items():
        changes = [change for change in document.changes if change.kind in ("added", "changed")]
        changes = [change for change in changes if change.location.is_leaf and change.location.field]
        if not changes:
            continue
        # A setting that a save with no edit also changes is the application's own.
        resaved_patterns = {change.location.pattern for change in document.resave_changes}
        recorded = (change.location for change in document.recorded_changes)
        unexplained |= {(file, each.trail) for each in recorded if each.pattern not in resaved_patterns}
        for change in changes[:MAX_SETTINGS_PER_FILE]:
            settings.append((change.location.field, SettingChanges(file, [change], document.versions.end.traits)))
    named = name_uniquely(settings)
    names = [name for name, each in named.items() if (each.file, each.changes[0].location.trail) in unexplained]
    if not names:
        return {}
    trails_by_file = defaultdict(set)
    for name in list_kept_names(chooser.choose_option(build_settings_decision(named, names)).option, named):
        trails_by_file[named[name].file].add(named[name].changes[0].location.trail)
    return {
        file: replace(
            documents[file], overrides=documents[file].overrides._replace(may_guess=False), required_trails=trails
        )
        for file, trails in trails_by_file.items()
    }
