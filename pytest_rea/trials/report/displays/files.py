"""Each changed file as the entries of `rea diff`, and in place: as grids, sequences or pictures."""

from collections.abc import Sequence
from typing import NamedTuple

from pytest_rea.changes.entries.entry import DiffEntry
from pytest_rea.changes.value_summaries import escape_text
from pytest_rea.drafting.review.file_diffs import TEXT_PROPERTIES
from pytest_rea.grading.evidence_paths import RESPONSE_FILE
from pytest_rea.trials.report.comparison import MAX_LISTED, Changes, ComparedFile
from pytest_rea.trials.report.displays.answers import build_response_table
from pytest_rea.trials.report.displays.cell_grids import Grid, build_grids
from pytest_rea.trials.report.displays.failed_cells import FailedCheck, find_failed_cells
from pytest_rea.trials.report.displays.pictures import Picture, build_pictures
from pytest_rea.trials.report.displays.sequences import SequenceTable, build_sequences

# Later files are not shown in place, and new ones are listed without their content.
MAX_FILES_READ = 12
TRIAL_KINDS = {"added": "extra", "removed": "missing", "changed": "different"}


class FileDisplay(NamedTuple):
    path: str
    kind: str
    description: str
    entries: Sequence[DiffEntry]
    omitted_entry_count: int
    pictures: Sequence[Picture] = ()
    grids: Sequence[Grid] = ()
    sequences: Sequence[SequenceTable] = ()
    # Whether `sequences` show every change, so that `entries` repeat them.
    is_complete_in_place: bool = False


class ChangesDisplay(NamedTuple):
    files: list[FileDisplay]
    layout: list[str]
    # The number of further files and directories that differ.
    omitted_count: int


def describe_file(file: ComparedFile, is_trial: bool) -> str:
    """Return how `file` differs as a whole. A trial's file is described as a departure from the recorded end."""
    kind = TRIAL_KINDS.get(file.kind, file.kind) if is_trial else file.kind
    if file.origin is None:
        return kind
    origin = escape_text(file.origin)
    if file.kind == "moved":
        return f"here instead of at {origin}" if is_trial else f"moved from {origin}"
    return f"{kind}, {'an edited' if file.comparison.entries else 'a'} copy of {origin}"


def add_in_place_views(display: FileDisplay, file: ComparedFile, failed_checks: Sequence[FailedCheck]) -> FileDisplay:
    if pictures := build_pictures(file.old_entry, file.new_entry):
        return display._replace(pictures=pictures)
    if file.path.endswith(RESPONSE_FILE) and (table := build_response_table(file.old_entry, file.new_entry)):
        return display._replace(sequences=[table], is_complete_in_place=True)
    if file.comparison.documents is None or file.origin:
        return display
    (old, new), changes = file.comparison.documents, file.comparison.changes
    if new.traits.has_cells:
        failed_cells = find_failed_cells(file.path, new.view, failed_checks)
        return display._replace(grids=build_grids(old.view, new.view, changes, failed_cells))
    sequences = list(build_sequences(old, new, changes))
    shown_trails = {(sequence.key,) for sequence in sequences}
    has_other_changes = any(change.location.trail[:1] not in shown_trails for change in changes)
    has_text_entries = any(entry.location.replace(" ", "_") in TEXT_PROPERTIES for entry in display.entries)
    is_complete = bool(sequences) and not has_other_changes and not has_text_entries
    return display._replace(sequences=sequences, is_complete_in_place=is_complete)


def build_display(
    changes: Changes, failed_checks: Sequence[FailedCheck] = (), is_in_place: bool = True, is_trial: bool = False
) -> ChangesDisplay:
    """Return the display of `changes`. The files on which `failed_checks` failed come first."""
    failed_paths = {failed.verdict.file for failed in failed_checks}
    files = sorted(changes.files, key=lambda file: file.path not in failed_paths)[:MAX_LISTED]
    displays = []
    for index, file in enumerate(files):
        entries = sorted(file.comparison.entries, key=lambda entry: entry.is_minor)
        description = describe_file(file, is_trial)
        if index >= MAX_FILES_READ and file.kind == "added" and not file.origin:
            description += "; its content is not in this page"
        display = FileDisplay(
            escape_text(file.path), file.kind, description, entries[:MAX_LISTED], len(entries[MAX_LISTED:])
        )
        if is_in_place and index < MAX_FILES_READ:
            display = add_in_place_views(display, file, failed_checks)
        displays.append(display)
    layout = list(map(escape_text, changes.layout[:MAX_LISTED]))
    return ChangesDisplay(displays, layout, len(changes.files) + len(changes.layout) - len(files) - len(layout))
