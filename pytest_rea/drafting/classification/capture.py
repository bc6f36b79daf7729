"""The roles of a capture's files: which hold the edit, which are guarded, and which the application may write."""

import re
from functools import cached_property
from posixpath import basename, splitext

from pytest_rea.captures.browser_profiles import TABS_FILE, list_browser_files
from pytest_rea.captures.responses import Response, read_expected_response
from pytest_rea.captures.roles import is_under
from pytest_rea.changes.file_changes import FileChange, file_changes
from pytest_rea.changes.versions import versions_of
from pytest_rea.decisions.discovery.stored import files as file_decisions
from pytest_rea.decisions.discovery.stored.directory_names import build_directory_name_decision, list_target_directories
from pytest_rea.decisions.discovery.stored.json_syntax import (
    COMMENTS_EXEMPTION,
    build_json_syntax_decision,
    read_as_jsonc,
)
from pytest_rea.decisions.discovery.stored.kept_parts import list_kept_names
from pytest_rea.decisions.discovery.stored.moved_file_names import choose_renamable_files
from pytest_rea.decisions.discovery.stored.side_effects import list_declared_guesses
from pytest_rea.decisions.exemptions import ExemptionReason
from pytest_rea.drafting.checks.content_options import add_content_options
from pytest_rea.drafting.classification.browser_state import BrowserEdit, choose_browser_edit
from pytest_rea.drafting.classification.documents import DocumentClassification, Overrides
from pytest_rea.drafting.classification.file_roles import ExemptFile, FileRoles
from pytest_rea.drafting.classification.service_records import list_generated_exemptions
from pytest_rea.drafting.classification.settings import choose_requested_settings, choose_settings_files
from pytest_rea.grading.checks.layout_checks import is_hidden_path
from pytest_rea.grading.maildirs import mailbox_of

# Above these counts, one check compares the files of a directory, and none is classified as a document.
MAX_FILES_EDITED, MAX_FILES_MOVED = 12, 6
GENERATED_NAME = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{16}", re.I)


def holds_changes(document: DocumentClassification) -> bool:
    """Return whether the recording changed the content of `document`, or a side effect that its reading declares."""
    if document.recorded_changes or any(guess.part.is_default for guess in document.side_effects.guesses):
        return True
    return any(guess.description for guess in list_declared_guesses(document.versions))


class CaptureClassification(FileRoles):
    @cached_property
    def response(self) -> Response | None:
        """The response that the task requires, if it is a question or is infeasible."""
        return read_expected_response(self.case.capture)

    @cached_property
    def optional_paths(self) -> list[str]:
        """The new files that the answer does not require. Files of one type are not asked about."""
        added = [change for change in self.recorded_changes if change.kind == "added"]
        extensions = {splitext(change.path)[1] for change in self.recorded_changes}
        if not 0 < len(added) <= MAX_FILES_MOVED or len(extensions) < 2:
            return []
        named = file_decisions.name_file_changes(added)
        option = self.chooser.choose_option(file_decisions.build_new_files_decision(named)).option
        return [named[name].path for name in list_kept_names(option, named)]

    @cached_property
    def exempt_files(self) -> list[ExemptFile]:
        return [*self.incidental_files, *(ExemptFile(path, ExemptionReason.DECISION) for path in self.optional_paths)]

    @cached_property
    def changes(self) -> list[FileChange]:
        return [change for change in self.recorded_changes if change.path not in self.optional_paths]

    @cached_property
    def extra_file_patterns(self) -> list[str]:
        """A pattern for each further new file that the answer permits, where the edit creates a file."""
        written = [change for change in self.changes if change.kind in ("added", "changed")]
        written = [change for change in written if not is_hidden_path(change.path) and not mailbox_of(change.path)]
        if not any(change.kind == "added" for change in written):
            return []
        paths = [change.path for change in written[:MAX_FILES_EDITED]]
        option = self.chooser.choose_option(file_decisions.build_extra_files_decision(paths)).option
        return file_decisions.list_extra_patterns(paths, option)

    @cached_property
    def renamable_directories(self) -> list[str]:
        """The new directories that may have another name."""
        directories = [path for path in list_target_directories(self.case, self.changes) if path not in self.roots]
        if not directories:
            return []
        option = self.chooser.choose_option(build_directory_name_decision(self.case, directories)).option
        return directories if option.id == "any" else []

    @cached_property
    def renamable_paths(self) -> list[str]:
        """`renamable_directories`, and the moved or copied files outside them that may have another name."""
        directories = self.renamable_directories
        changes = [
            each for each in self.changes if each.path not in self.roots and not is_under(each.path, directories)
        ]
        return [*directories, *choose_renamable_files(changes, self.chooser.choose_option)]

    @cached_property
    def bulk_changes(self) -> list[FileChange]:
        """The changes that are too many to be checked a file at a time, or whose files have no lasting names."""
        is_composed = len(self.changes) == 1 and self.is_named_by_application(self.changes[0])
        if not is_composed and any(mailbox_of(change.path) for change in self.changes):
            return [change for change in self.changes if change.path not in self.roots]
        edited = [
            change
            for change in self.changes
            if change.kind == "changed" or (change.kind == "added" and not change.origin)
        ]
        if len(edited) > MAX_FILES_EDITED:
            bulk = self.changes
        else:
            bulk = [change for change in self.changes if change not in edited]
        if not self.renamable_paths and len(bulk) <= MAX_FILES_MOVED:
            return []
        return [change for change in bulk if change.path not in self.roots]

    @cached_property
    def individual_changes(self) -> list[FileChange]:
        bulk_changes = set(self.bulk_changes)
        return [change for change in self.changes if change not in bulk_changes]

    def is_named_by_application(self, change: FileChange) -> bool:
        token = GENERATED_NAME.search(basename(change.path))
        is_generated = token is not None and token[0] not in self.literals.text
        return change.kind == "added" and not change.origin and (is_generated or mailbox_of(change.path) is not None)

    def classify_documents(self, files: list[str]) -> dict[str, DocumentClassification]:
        documents = {}
        for file in files:
            if versions := versions_of(self.case, file, self.last_resort):
                versions = add_content_options(self.case, versions)
                overrides = self.overrides.get(file, Overrides())._replace(may_guess=not self.last_resort)
                decision = build_json_syntax_decision(self.case, versions)
                if decision and self.chooser.choose_option(decision).option.id == "jsonc":
                    versions = read_as_jsonc(self.case, versions)
                    overrides = overrides._replace(granted=[*overrides.granted, COMMENTS_EXEMPTION])
                generated = list_generated_exemptions(versions, self.literals)
                overrides = overrides._replace(granted=[*overrides.granted, *generated])
                documents[file] = DocumentClassification(versions, overrides, self.chooser, self.second_run)
        return documents

    @cached_property
    def documents(self) -> dict[str, DocumentClassification]:
        """Those that the edit or the re-save wrote."""
        written = [change.path for change in self.individual_changes if change.kind != "removed"]
        touched = {
            path for change in self.changes for path in (change.path, change.origin if change.kind == "moved" else None)
        }
        resaved = [path for path in self.case.resaved if self.roles.get(path) == "document" and path not in touched]
        saved = [
            change.path
            for change in file_changes(self.case.seed, self.case.resaved, resaved)
            if change.kind == "changed"
        ]
        # A moved or copied file can be compared by its bytes. Any other needs its reading.
        edited = [change.path for change in self.individual_changes if change.kind != "removed" and not change.origin]
        for path in [*edited, *saved]:
            self.case.end[path].require_extra()
        # Among the application's own files, a document may also keep the size of its window.
        own = [path for path, role in self.roles.items() if role == "document" and path.startswith(".")]
        opened = [path for path in own if path not in touched] if len(own) <= MAX_FILES_EDITED else []
        files = dict.fromkeys([*written, *saved, *opened])
        return self.classify_documents([file for file in files if file not in self.case.withheld_files])

    @cached_property
    def has_document_edit(self) -> bool:
        unedited = {file for file, classification in self.documents.items() if not holds_changes(classification)}
        return bool(self.layout_changes) or any(change.path not in unedited for change in self.changes)

    @property
    def has_document_result(self) -> bool:
        """Whether a document or the response holds the result, so that the application's state need not."""
        return self.has_document_edit or self.response is not None

    @cached_property
    def state_changes(self) -> list[FileChange]:
        own = [path for path, role in self.roles.items() if role == "application_state"]
        return self.list_file_changes(own)

    @property
    def unchecked_state_files(self) -> list[str]:
        checked_files = {*self.settings, *(check["file"] for check in self.browser_edit.checks)}
        return [change.path for change in self.state_changes if change.path not in checked_files]

    @cached_property
    def state_documents(self) -> dict[str, DocumentClassification]:
        """The application's own files that the recording wrote."""
        written = [change.path for change in self.state_changes if change.kind != "removed"]
        return self.classify_documents([path for path in written if path != TABS_FILE])

    @cached_property
    def browser_files(self) -> set[str]:
        return set(list_browser_files(self.roles))

    @cached_property
    def browser_edit(self) -> BrowserEdit:
        if self.last_resort:
            # As they are stored, a browser's files differ in each run.
            return BrowserEdit({}, [])
        documents = {file: each for file, each in self.state_documents.items() if file in self.browser_files}
        return choose_browser_edit(documents, self.chooser, self.has_document_result)

    @cached_property
    def settings(self) -> dict[str, DocumentClassification]:
        """The application's own files that hold the edit, or a part of it."""
        documents = {file: each for file, each in self.state_documents.items() if file not in self.browser_files}
        choose_settings = choose_requested_settings if self.has_document_result else choose_settings_files
        return choose_settings(documents, self.chooser) | self.browser_edit.documents
