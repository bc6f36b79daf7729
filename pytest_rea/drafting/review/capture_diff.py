"""The edit of a capture as a person would see it. It needs no task and no prompt."""

from collections.abc import Collection, Iterator, Sequence
from posixpath import basename, dirname

from pytest_rea.captures.responses import read_expected_response
from pytest_rea.captures.roles import DCONF_DATABASE
from pytest_rea.changes.entries.entry import NO_LIMITS, SCREEN_LIMITS, DiffEntry
from pytest_rea.changes.file_changes import FileChange, file_changes
from pytest_rea.changes.value_summaries import escape_text, join_within
from pytest_rea.drafting.review.diff_results import Diff, FileDiff
from pytest_rea.drafting.review.file_diffs import FileComparison, FileDiffer
from pytest_rea.errors import ReaError
from pytest_rea.grading.checks.layout_checks import PLAIN_MODE, is_hidden_path
from pytest_rea.grading.evidence_paths import RESPONSE_FILE
from pytest_rea.grading.host_names import Host
from pytest_rea.grading.maildirs import mailbox_of
from pytest_rea.grading.messages.previews import counted
from pytest_rea.grading.temporary_files import is_leftover
from pytest_rea.readings.state import FileViews
from pytest_rea.tasks.case import Case, home_files
from pytest_rea.tasks.hosts import read_hosts

# Without `show_all`, the content of later files is not read, since a screen could not show it.
MAX_FILES_READ = 20
NAMES_LENGTH = 90


class HomeDiffer:
    """Compares two states of the home of `case`."""

    def __init__(self, case: Case, before: FileViews, after: FileViews, show_all: bool, hosts: Sequence[Host]) -> None:
        self.case = case
        self.before = before
        self.after = after
        self.show_all = show_all
        self.differ = FileDiffer(case, NO_LIMITS if show_all else SCREEN_LIMITS, hosts)
        self.known_paths = {*before, *after}
        self.files_read_count = 0
        self.saving_count = 0
        self.noise: list[FileDiff] = []

    def get_role(self, path: str) -> str:
        """Return "document" for a user's file, "state" for an application's, or else "leftover" or "withheld"."""
        role = self.case.capture.roles.get(path)
        if path in self.case.withheld_files:
            return "withheld"
        if path == RESPONSE_FILE and read_expected_response(self.case.capture):
            return "document"
        if role == "document":
            return role
        if role == "application_state" or path == DCONF_DATABASE:
            return "state"
        is_visible = not is_hidden_path(path) or mailbox_of(path) is not None
        return "document" if is_visible and not is_leftover(path, self.known_paths) else "leftover"

    def compare_file(self, change: FileChange) -> FileComparison:
        self.files_read_count += 1
        if self.files_read_count > MAX_FILES_READ and not self.show_all:
            return FileComparison([DiffEntry("", "--all shows its content", is_minor=True)])
        try:
            if change.kind == "added":
                return self.differ.describe_new_file(self.after[change.path])
            resaved = self.case.resaved.get(change.path) if self.before is self.case.seed else None
            return self.differ.compare_files(self.before[change.path], self.after[change.path], resaved)
        except RecursionError:
            return FileComparison([DiffEntry("", "it is nested too deeply to compare")])

    def list_file_diffs(self, changes: Sequence[FileChange]) -> Iterator[FileDiff]:
        for change in changes:
            is_empty = change.kind == "added" and self.after[change.path].data == b""
            if is_empty:
                yield FileDiff(change.path, "added", entries=[DiffEntry("", "empty")])
            elif change.kind == "removed" or change.origin:
                yield FileDiff(change.path, "copied" if change.kind == "added" else change.kind, change.origin)
            else:
                comparison = self.compare_file(change)
                self.saving_count += comparison.saving_count
                if comparison.noise_entries:
                    self.noise.append(FileDiff(change.path, change.kind, entries=comparison.noise_entries))
                yield FileDiff(change.path, change.kind, comparison.origin, comparison.entries)

    def list_layout_diffs(self) -> Iterator[FileDiff]:
        """Yield the new empty directories, the directories that are gone, and the changes of mode."""
        old, new = self.before.layout, self.after.layout
        old_directories = set(old.folders)
        removed = old_directories - set(new.folders)
        directories = [FileDiff(f"{path}/", "added") for path in new.empty_folders() if path not in old_directories]
        directories += [FileDiff(f"{path}/", "removed") for path in sorted(removed) if dirname(path) not in removed]
        yield from (directory for directory in directories if not is_hidden_path(directory.path))
        for path, mode in sorted(new.get_file_modes().items()):
            old_mode = old.modes.get(path, PLAIN_MODE)
            is_stated = self.case.capture.states_its_end or (mode ^ old_mode) & 0o700
            if mode != old_mode and is_stated and self.get_role(path) == "document":
                yield FileDiff(path, "changed", entries=[DiffEntry("permissions", f"{old_mode:03o} → {mode:03o}")])

    def build_document_diff(self, failed_paths: Collection[str]) -> Diff:
        """Return the changes to documents, with the application's own changes only in `failed_paths`."""
        paths = [path for path in self.known_paths if self.get_role(path) == "document"]
        paths += [path for path in self.known_paths if path in failed_paths and self.get_role(path) == "state"]
        files = list(self.list_file_diffs(file_changes(self.before, self.after, paths)))
        files += [file for file in self.noise if file.path in failed_paths]
        files = [*(file for file in files if not file.is_only_saved), *self.list_layout_diffs()]
        return Diff(files, [], [], self.show_all)

    def build_diff(self) -> Diff:
        paths: dict[str, list[str]] = {"document": [], "state": [], "leftover": [], "withheld": []}
        for path in self.known_paths:
            paths[self.get_role(path)].append(path)
        changes = {role: file_changes(self.before, self.after, listed) for role, listed in paths.items()}
        documents = list(self.list_file_diffs(changes["document"]))
        saved = [file.path for file in documents if file.is_only_saved]
        files = [*(file for file in documents if not file.is_only_saved), *self.list_layout_diffs()]
        self.files_read_count = 0
        state_files = [file for file in self.list_file_diffs(changes["state"]) if not file.is_only_saved]
        if not files:
            files, state_files = state_files, []
        if not files:
            files, self.noise = self.noise, []
        other_files = [FileDiff(change.path, change.kind) for change in changes["leftover"]]
        notes = [
            *describe_paths("saved with no visible change", saved),
            *([f"{counted(self.saving_count, 'value')} that saving alone changes"] if self.saving_count else []),
            *describe_noise([*state_files, *self.noise]),
            *describe_paths("backups, locks and hidden files", [file.path for file in other_files]),
            *describe_paths("withheld sign-in files", [change.path for change in changes["withheld"]]),
        ]
        return Diff(files, [*state_files, *self.noise, *other_files], notes, self.show_all)


def describe_paths(heading: str, paths: Sequence[str]) -> Iterator[str]:
    if paths:
        yield f"{heading} ({join_within((escape_text(basename(path)) for path in paths), len(paths), NAMES_LENGTH)})"


def describe_noise(files: Sequence[FileDiff]) -> Iterator[str]:
    """Yield a phrase that names `files`, each with the last step of a few of its changed locations."""
    keys_by_file: dict[str, dict[str, None]] = {}
    for file in files:
        keys = (entry.location.rpartition(" > ")[2] for entry in file.entries if entry.location)
        keys_by_file.setdefault(escape_text(basename(file.path)), {}).update(dict.fromkeys(keys))
    names = (
        f"{name}: {join_within(keys, len(keys), NAMES_LENGTH // 2)}" if keys else name
        for name, keys in keys_by_file.items()
    )
    if keys_by_file:
        yield f"the application's own state ({join_within(names, len(keys_by_file), 2 * NAMES_LENGTH, '; ')})"


def diff(case: Case, *, attempt: str | None = None, show_all: bool = False) -> Diff:
    """Return the changes from the seed of `case` to its end, as a person would see them.

    Args:
        attempt: An attempt of the capture, such as "right/by-formula". The changes then lead from the end to it.
        show_all: Whether to keep every detail and whole values, where the default keeps about a screenful.
    """
    if attempt is None:
        return HomeDiffer(case, case.seed, case.end, show_all, [case.capture.host]).build_diff()
    return build_attempt_differ(case, attempt, show_all).build_diff()


def build_attempt_differ(case: Case, attempt: str, show_all: bool = False) -> HomeDiffer:
    """Return the differ from the end of `case` to `attempt`. Raises `ReaError` if there is no such attempt."""
    attempts = {each.display_name: each for each in case.capture.attempts}
    if (found := attempts.get(attempt.rstrip("/"))) is None:
        known = f"its attempts are {', '.join(attempts)}" if attempts else "it has no right/ or wrong/ directory"
        raise ReaError(f"{case.capture.directory} has no attempt {attempt!r}; {known}")
    files = home_files(found.home, case.capture)
    hosts = [case.capture.host, *read_hosts(files, case.capture)]
    return HomeDiffer(case, case.end, FileViews(files, case.limits), show_all, hosts)
