"""The differences between two homes of one task: the comparison of `rea diff`, on the files that the task concerns."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from pytest_rea.captures.roles import is_served
from pytest_rea.changes.entries.entry import DiffEntry, EntryLimits
from pytest_rea.changes.file_changes import digests, file_changes
from pytest_rea.changes.media_sources import MEDIA_READINGS
from pytest_rea.changes.value_changes import Kind
from pytest_rea.drafting.review.file_diffs import FileComparison, FileDiffer
from pytest_rea.drafting.review.noise import RecordingNoise
from pytest_rea.grading.checks.layout_checks import Layout, is_hidden_path, layout_departures
from pytest_rea.grading.documents import Document
from pytest_rea.grading.evaluate import files_read
from pytest_rea.grading.evidence_paths import RESPONSE_FILE, TURN_PREFIX_PATTERN
from pytest_rea.grading.host_names import Host
from pytest_rea.grading.temporary_files import is_leftover
from pytest_rea.readings.state import FileEntry, FileViews
from pytest_rea.tasks.case import Case

# The most rows, entries, details or findings in one list of the page. Each longer list states how many it omits.
MAX_LISTED = 200
ENTRY_LIMITS = EntryLimits(value_length=200, detail_count=MAX_LISTED)
TOO_DEEP = DiffEntry("", "it is nested too deeply to compare")


class ComparedFile(NamedTuple):
    kind: Kind
    path: str
    # For a file that was moved or copied, the earlier one.
    origin: str | None
    old_entry: FileEntry | None
    new_entry: FileEntry | None
    # Empty unless `kind` is "changed".
    comparison: FileComparison


class Changes(NamedTuple):
    files: list[ComparedFile]
    # A sentence for each difference in directories and modes.
    layout: list[str]

    def __bool__(self) -> bool:
        return bool(self.files or self.layout)


class TaskNoise(RecordingNoise):
    """A value is noise if the recording suggests so, and the task does not compare it."""

    def build_options(self, path: str, document: Document, patterns: Collection[str] | None = None) -> dict[str, Any]:
        comparisons = [check for check in self.case.task.checks if check["kind"] in ("unchanged", "matches_end")]
        if checks := [check for check in comparisons if check.get("file") == path]:
            patterns = [each for check in checks for key in ("ignore", "unordered") for each in check.get(key, ())]
        return super().build_options(path, document, patterns)


class Comparer:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.roles = case.capture.roles
        self.noise = TaskNoise(case)

    @cached_property
    def checked_files(self) -> set[str]:
        named = [check for check in self.case.task.checks if "folder" not in check]
        return {path for check in named for path in files_read(check)}

    def is_of_interest(self, path: str, known: set[str]) -> bool:
        if prefix := TURN_PREFIX_PATTERN.match(path):
            return self.is_of_interest(path[prefix.end() :], known)
        role = self.roles.get(path)
        if path in self.case.withheld_files or (path == RESPONSE_FILE and path not in self.checked_files):
            return False
        if role == "document" or path in self.checked_files:
            return is_served(path, self.case.capture.served_paths)
        if role not in (None, "supporting", "unrelated") or is_leftover(path, known):
            return False
        return not any(path == exempt.path for exempt in self.noise.classification.exempt_files)

    def paths_in(self, *states: FileViews) -> list[str]:
        known = {path for state in states for path in state}
        return sorted(path for path in known if self.is_of_interest(path, known))

    def create_differ(self, hosts: Sequence[Host]) -> FileDiffer:
        return FileDiffer(self.case, ENTRY_LIMITS, [self.case.capture.host, *hosts], self.noise)

    def find_resaved(self, state: FileViews, path: str) -> FileEntry | None:
        """Return the re-save of `path`, if `state` has the seed's bytes there."""
        is_unchanged = digests(state, path) == digests(self.case.seed, path)
        return self.case.resaved.get(path) if is_unchanged else None

    def compare_file(self, differ: FileDiffer, before: FileViews, after: FileViews, path: str) -> FileComparison:
        """Compare the versions of `path`. One with the seed's bytes may be compared as the application saves it."""
        try:
            comparison = differ.compare_files(before[path], after[path], self.find_resaved(before, path))
            if comparison.entries and (resaved := self.find_resaved(after, path)):
                alternative = differ.compare_files(before[path], resaved)
                comparison = min(comparison, alternative, key=lambda each: len(each.changes) + len(each.entries))
        except RecursionError:
            return FileComparison([TOO_DEEP])
        # The entries of a picture or a sound also describe differences that are within the reading's tolerance.
        is_within_tolerance = after[path].best_reading in MEDIA_READINGS if comparison.documents else False
        return FileComparison() if is_within_tolerance and not comparison.changes else comparison

    def compare_files(self, before: FileViews, after: FileViews, hosts: Sequence[Host]) -> Iterator[ComparedFile]:
        differ = self.create_differ(hosts)
        for kind, path, origin in file_changes(before, after, self.paths_in(before, after)):
            comparison = self.compare_file(differ, before, after, path) if kind == "changed" else FileComparison()
            if kind != "changed" or comparison.entries:
                yield ComparedFile(kind, path, origin, before.get(path), after.get(path), comparison)

    def get_visible_layout(self, state: FileViews) -> Layout:
        """An application is given the directories that the task owns, whether or not they hold anything."""
        owned = self.case.capture.owned_paths
        layout = state.layout.within(owned)
        directories, modes = layout.folders, layout.get_file_modes()
        return Layout([path for path in directories if not is_hidden_path(path) and path not in owned], modes)

    def between(self, before: FileViews, after: FileViews, *hosts: Host) -> Changes:
        old, new = self.get_visible_layout(before), self.get_visible_layout(after)
        return Changes(list(self.compare_files(before, after, hosts)), list(layout_departures(new, old, old)))

    def describe_new_files(self, changes: Changes, max_count: int, *hosts: Host) -> Changes:
        """Return `changes` with the content of each new file among its first `max_count` files."""
        differ, files = self.create_differ(hosts), list(changes.files)
        for index, file in enumerate(files[:max_count]):
            if file.kind == "added" and not file.origin and file.new_entry:
                try:
                    comparison = differ.describe_new_file(file.new_entry)
                except RecursionError:
                    comparison = FileComparison([TOO_DEEP])
                files[index] = file._replace(origin=comparison.origin, comparison=comparison)
        return changes._replace(files=files)
