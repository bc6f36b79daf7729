"""Which files of a capture lie beside its documents, which of them changed, and which are exempt."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from posixpath import basename
from typing import NamedTuple

from pytest_rea.captures.roles import is_under, outermost, owner_of
from pytest_rea.changes.file_changes import FileChange, file_changes
from pytest_rea.decisions.discovery.stored import files as file_decisions
from pytest_rea.decisions.discovery.stored.kept_parts import list_kept_names
from pytest_rea.decisions.exemptions import ExemptionReason
from pytest_rea.decisions.layout_changes import LayoutChange, choose_layout_changes
from pytest_rea.decisions.literals import Literals
from pytest_rea.drafting.choices import Chooser, Prover
from pytest_rea.drafting.classification.documents import Overrides
from pytest_rea.grading.checks.layout_checks import is_hidden_path
from pytest_rea.grading.temporary_files import is_backup, is_leftover, is_sibling_lock, is_sidecar
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.second_run import SecondRun
from pytest_rea.views.filesystem_layout import directories_above

# Past this many backups and sidecars elsewhere in the seed, only those that were seen to change are exempt.
MAX_SEEDED_LEFTOVERS = 20


class ExemptFile(NamedTuple):
    # `*` is any text.
    path: str
    reason: ExemptionReason


def list_change_paths(change: FileChange) -> list[str]:
    return [change.path, change.origin] if change.kind == "moved" and change.origin else [change.path]


class FileRoles:
    """The roles that follow from where a file is and how it changed, before its content is read."""

    def __init__(
        self,
        case: Case,
        prompt: str,
        overrides: Mapping[str, Overrides],
        last_resort: bool = False,
        chooser: Chooser | None = None,
        second_run: SecondRun | None = None,
    ) -> None:
        """`last_resort` is for when no edit was found: it reads files as they are stored, and guesses nothing.

        `second_run` is the evidence of which values vary between runs.
        """
        self.second_run = second_run
        self.case = case
        self.chooser = chooser or Chooser(Prover(case), prompt, {})
        self.roles = case.capture.roles
        self.overrides = overrides
        self.last_resort = last_resort
        # The suggester's own literals lack the names of the documents.
        self.literals = Literals(prompt)
        documents = [path for path, role in self.roles.items() if role == "document"]
        self.all_layout_changes: list[LayoutChange] = choose_layout_changes(case, self.chooser.choose_option)
        owned = case.capture.owned_paths
        self.layout_changes = [change for change in self.all_layout_changes if is_under(change.path, owned)]
        documents += [change.path for change in self.layout_changes]
        self.guards_home = case.capture.recording.records_whole_home
        # The directories of documents, and the documents that lie in no directory of their own.
        document_paths = {*documents, *directories_above(documents)}
        self.roots = [root for root in owned if root in document_paths]
        self.roots = outermost([*self.roots, *map(owner_of, self.list_unlisted_edits())])
        root_set = set(self.roots)
        self.root_files = [path for path in self.roles if not root_set.isdisjoint({path, *directories_above([path])})]

    def list_unlisted_edits(self) -> list[str]:
        """Return the changed files outside the owned paths that the answer requires."""
        unlisted = [path for path, role in self.roles.items() if role == "unrelated" and not is_hidden_path(path)]
        if not self.guards_home or not unlisted:
            return []
        visible = [path for path in self.roles if not is_hidden_path(path)]
        changes = []
        for change in self.list_file_changes(visible):
            is_unlisted = any(self.roles[path] == "unrelated" for path in list_change_paths(change))
            if is_unlisted and not is_leftover(change.path, self.roles):
                # Any two empty files have the same bytes.
                is_empty = change.origin is not None and self.case.end[change.path].data == b""
                changes.append(change._replace(origin=None) if is_empty and change.kind == "added" else change)
        if not changes:
            return []
        named = file_decisions.name_file_changes(changes)
        option = self.chooser.choose_option(file_decisions.build_unlisted_files_decision(named)).option
        paths = [path for name in list_kept_names(option, named) for path in list_change_paths(named[name])]
        return [path for path in paths if self.roles[path] == "unrelated"]

    def list_file_changes(self, paths: Iterable[str]) -> list[FileChange]:
        """Return the changes to `paths` from the seed to the end. A draft never names a withheld file."""
        changes = file_changes(self.case.seed, self.case.end, paths)
        return [change for change in changes if change.path not in self.case.withheld_files]

    @property
    def changed_withheld_files(self) -> list[str]:
        """The withheld files that might have been drafted: those beside the documents, and the application's state."""
        state_files = [path for path, role in self.roles.items() if role == "application_state"]
        changes = file_changes(self.case.seed, self.case.end, {*self.root_files, *state_files})
        return [change.path for change in changes if change.path in self.case.withheld_files]

    @cached_property
    def outside_files(self) -> list[str]:
        """The visible files outside `roots`, which only the guard on the whole home covers."""
        beside = set(self.root_files)
        return [path for path in self.roles if self.guards_home and path not in beside and not is_hidden_path(path)]

    @cached_property
    def exempt_outside_files(self) -> list[ExemptFile]:
        """The files and directories that the guard on the whole home exempts."""
        if not self.guards_home:
            return []
        state_paths = [path for path in self.case.capture.owned_paths if not is_hidden_path(path)]
        state_files = [path for path in self.outside_files if self.roles[path] == "application_state"]
        state_roots = {*state_files, *directories_above(state_files)}
        free = [ExemptFile(path, ExemptionReason.OWN_STATE) for path in state_paths if path in state_roots]
        others = [path for path in self.outside_files if self.roles[path] != "application_state"]
        changes = self.list_file_changes(others)
        extras = [path for path in others if path in self.case.seed and self.is_extra_file(path)]
        if len(extras) > MAX_SEEDED_LEFTOVERS:
            extras = [
                change.path for change in changes if change.path in self.case.seed and self.is_extra_file(change.path)
            ]
        free += [ExemptFile(path, ExemptionReason.LEFTOVER) for path in extras]
        seed_directories = set(self.case.seed.layout.folders)
        for change in changes:
            if change.path in extras or (change.path not in self.case.seed and is_leftover(change.path, self.roles)):
                continue
            free.append(ExemptFile(self.generalize_path(change, seed_directories), ExemptionReason.UNLISTED))
        for path, overrides in self.overrides.items():
            if overrides.is_free and not is_under(path, self.roots):
                free.append(ExemptFile(path, ExemptionReason.RIGHT_ATTEMPT))
        return list(dict.fromkeys(free))

    def generalize_path(self, change: FileChange, seed_directories: set[str]) -> str:
        """Return a pattern for the files that the application may write in place of the one in `change`."""
        if change.path in self.case.seed:
            return change.path
        new_directories = directories_above([change.path]) - seed_directories
        return min(new_directories) if new_directories else re.sub(r"\d{4}[\d_:T-]*(?=[^/]*$)", "*", change.path)

    def list_exemptible_files(self, attempt_paths: Iterable[str]) -> list[str]:
        """Return the files in which a right attempt with `attempt_paths` may differ from the end."""
        new_paths = [path for path in attempt_paths if path not in self.roles]
        candidates = [path for path in new_paths if is_under(path, self.roots)]
        if self.guards_home:
            candidates += [path for path in new_paths if not is_leftover(path, self.roles)]
        return list(dict.fromkeys([*candidates, *self.outside_files]))

    def find_file_exemption(self, change: FileChange) -> ExemptFile | None:
        """For a file that changed, and that the capture does not list as a document."""
        root = next(root for root in self.roots if is_under(change.path, [root]))
        directory, name = change.path.removesuffix(basename(change.path)), basename(change.path)
        if name in self.literals.text:
            return None
        if is_leftover(change.path.removeprefix(f"{root}/"), ()) or self.is_extra_file(change.path):
            return ExemptFile(change.path, ExemptionReason.LEFTOVER)
        # A log or a dated backup: a document's whole name, then figures.
        dated = re.match(r"(.+?\.[^\W\d]+[.-])\d{6}", name)
        if dated and self.roles.get(directory + dated[1][:-1]) == "document":
            return ExemptFile(f"{directory}{dated[1]}*", ExemptionReason.LEFTOVER)
        return None

    def is_new_leftover(self, file: ExemptFile) -> bool:
        return file.reason is ExemptionReason.LEFTOVER and file.path in self.roles and file.path not in self.case.seed

    def is_extra_file(self, path: str) -> bool:
        return is_sidecar(path, self.roles) or is_backup(path, self.roles) or is_sibling_lock(path, self.roles)

    @cached_property
    def file_changes(self) -> list[FileChange]:
        return self.list_file_changes(self.root_files)

    @cached_property
    def incidental_files(self) -> list[ExemptFile]:
        free = [
            ExemptFile(path, ExemptionReason.OWN_STATE)
            for path in self.root_files
            if self.roles[path] == "application_state"
        ]
        unlisted = {path for path in self.root_files if self.roles[path] not in ("document", "application_state")}
        free += [ExemptFile(path, ExemptionReason.LEFTOVER) for path in sorted(unlisted) if self.is_extra_file(path)]
        free += filter(
            None, (self.find_file_exemption(change) for change in self.file_changes if change.path in unlisted)
        )
        free += [
            ExemptFile(path, ExemptionReason.RIGHT_ATTEMPT)
            for path, overrides in self.overrides.items()
            if overrides.is_free and is_under(path, self.roots)
        ]
        return list(dict.fromkeys(free))

    @cached_property
    def recorded_changes(self) -> list[FileChange]:
        """The changes to the documents and the files beside them, whatever the answers are."""
        free = {file.path for file in self.incidental_files}
        starts = tuple(path.removesuffix("*") for path in free if path.endswith("*"))
        return [
            change for change in self.file_changes if change.path not in free and not change.path.startswith(starts)
        ]
