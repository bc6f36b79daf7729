"""What one turn of a variant's replay must change, and how a replay differs from that."""

from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from pytest_rea.captures.responses import read_expected_response
from pytest_rea.changes.file_changes import FileChange, file_changes
from pytest_rea.grading.checks.layout_checks import PLAIN_MODE, is_hidden_path
from pytest_rea.grading.diff.comparisons import compare_documents, faults, readable_document
from pytest_rea.grading.evidence_paths import is_conversation_path
from pytest_rea.grading.messages.difference_text import as_shortfall
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.temporary_files import is_leftover
from pytest_rea.grading.verdicts import Failure, State
from pytest_rea.tasks.case import Case
from pytest_rea.variants.errors import ALREADY_SOLVED, RowRejected
from pytest_rea.variants.expectation.cell_addresses import transfer_workbook_edit
from pytest_rea.variants.expectation.recorded_edit import RecordedEdit, RecordedFile, has_data_keys, list_layout_facts
from pytest_rea.variants.expectation.transfer import EditTransfer
from pytest_rea.variants.expectation.views import normalize_view, restore_row_numbers, shift_value
from pytest_rea.variants.substitution.row_numbers import RowShifts
from pytest_rea.variants.substitution.sessions import substitute_path
from pytest_rea.variants.substitution.tokens import Substitution

MAX_DIFFERENCES_PER_FILE = 3


class RowContext(NamedTuple):
    """How a row differs from the recording. Paths are the recording's."""

    # For what the recording wrote.
    substitution: Substitution
    # For the names of the seed's files.
    seed_substitution: Substitution
    prompt_values: Mapping[str, str]
    replaced_paths: Collection[str]
    sorted_paths: Collection[str]
    row_shifts: Mapping[str, RowShifts]
    substitutes_style: bool


class ExpectedFile(NamedTuple):
    recorded: RecordedFile
    view: Any
    options: dict[str, Any]
    # Whether `view` differs from the variant's seed.
    is_edited: bool


def read_view(state: State, path: str, recorded: RecordedFile) -> Any:
    """Return the normalized view of `path` in `state`, or None if it cannot be read as `recorded` was."""
    document = readable_document(state, path, recorded.reading, recorded.document.format)
    return normalize_view(document, recorded.ignored_patterns) if document else None


class ExpectedEdit:
    """The edit `recorded`, transferred to the start of `case`, which is the same turn of a variant.

    It reads nothing of the end of `case`. Raises `RowRejected` if the edit cannot be transferred.

    Attributes:
        used_values: The recorded values that identified what is edited.
    """

    def __init__(self, recorded: RecordedEdit, case: Case, row: RowContext) -> None:
        self.recorded = recorded
        self.case = case
        self.row = row
        self.used_values: set[str] = set()
        self.changes = {
            self.map_path(change.path, change.kind in ("added", "moved")): change for change in recorded.changes
        }
        self.files: dict[str, ExpectedFile] = {}
        for path, file in recorded.files.items():
            try:
                self.files[self.map_path(path, file.source != path)] = self.transfer_file(path, file)
            except RowRejected as error:
                raise RowRejected(f"{path}: {error}") from None
        for path, change in self.changes.items():
            self.require_unsolved(path, change)

    def require_unsolved(self, path: str, change: FileChange) -> None:
        if change.kind in ("added", "moved") and path in self.case.seed:
            raise RowRejected(f"{ALREADY_SOLVED}: it has {path}, which the task creates")
        file = self.files.get(path)
        if file and not file.is_edited and file.recorded.source == change.path and file.recorded.is_edited:
            raise RowRejected(f"{ALREADY_SOLVED}: the edit changes nothing in {path}")

    def map_path(self, path: str, is_new: bool = False) -> str:
        """Return the variant's name for the recording's `path`, which the edit creates if `is_new`."""
        new_path = substitute_path(path, self.row.substitution)
        if is_new or new_path in self.case.seed:
            self.used_values.update(value for value in self.row.prompt_values if value in path)
            return new_path
        return substitute_path(path, self.row.seed_substitution)

    def transfer_file(self, path: str, file: RecordedFile) -> ExpectedFile:
        row = self.row
        source = file.source and self.map_path(file.source)
        is_derived = file.source not in row.replaced_paths
        is_derived &= source == (file.source and substitute_path(file.source, row.seed_substitution))
        transfer = EditTransfer(
            row.substitution,
            self.recorded.prompt,
            row.prompt_values,
            is_derived,
            has_data_keys(file),
            row.substitutes_style,
            path in row.sorted_paths,
            self.used_values,
        )
        if source is None:
            return ExpectedFile(file, transfer.substitute_value(file.end_view), file.options, True)
        has_resave = file.resaved_view is not None and source in self.case.resaved
        before, after = file.resaved_view if has_resave else file.seed_view, file.end_view
        view = read_view(self.case.resaved if has_resave else self.case.seed, source, file)
        if view is None:
            raise RowRejected("the row's version of this file cannot be read as the recording's is")
        if shifts := row.row_shifts.get(file.source or ""):
            before, after = shift_value(before, shifts, None), shift_value(after, shifts, None)
        if file.document.traits.has_cells:
            expected_view = transfer_workbook_edit(transfer, before, after, view)
        else:
            expected_view = transfer.transfer_edit(before, after, view)
        unordered = [spell_pointer([*trail, "*"]) for trail in transfer.sorted_trails]
        options = file.options | {"unordered": [*file.options.get("unordered", ()), *unordered]}
        return ExpectedFile(
            file, expected_view, options, expected_view != view or bool(unordered) or file.source != path
        )

    def compare_file(self, path: str, expected: ExpectedFile, end: State) -> Iterator[str]:
        view, expected_view = read_view(end, path, expected.recorded), expected.view
        if view is None:
            yield "it cannot be read as the recording's file is"
            return
        document = expected.recorded.document
        options = dict(expected.options)
        if document.traits.has_cells:
            view, expected_view = restore_row_numbers(view), restore_row_numbers(expected_view)
            options["ignore"] = ["/sheets/*/rows/*/row"]
        hosts = [self.case.capture.host]
        comparison = compare_documents(
            options, document._replace(view=expected_view), document._replace(view=view), hosts
        )
        try:
            for difference in islice(faults(options, comparison), MAX_DIFFERENCES_PER_FILE):
                yield as_shortfall(difference, comparison)
        except Failure as failure:
            yield f"found {failure}"

    def check_change(self, path: str, change: FileChange, end: State, written_paths: Collection[str]) -> Iterator[str]:
        """Yield how `end` lacks the variant's version of `change`, apart from the content of a readable file."""
        if change.kind == "removed":
            if path in end:
                yield f"{path}: the replay did not remove it"
            return
        origin = change.origin and self.map_path(change.origin)
        if origin and change.kind == "moved" and origin in end:
            yield f"{origin}: the replay did not move it"
        if path not in written_paths:
            if path not in self.files or self.files[path].is_edited:
                yield f"{path}: the replay did not save it"
        elif origin and change.path in self.recorded.copied_paths:
            if origin not in self.case.seed or self.case.seed[origin]["sha256"] != end[path]["sha256"]:
                yield f"{path}: it is not a copy of {origin}"
        elif path not in self.files and end[path]["sha256"] != self.recorded.end_digests[change.path]:
            yield f"{path}: it has no reading, and its bytes are not the recording's"

    def compare_layout(self, case: Case) -> Iterator[str]:
        def map_facts(facts: set[tuple[str, str]], is_new: bool) -> set[tuple[str, str]]:
            substitute = self.row.substitution.substitute_text
            return {
                (self.map_path(path, is_new), substitute(fact) if is_new and fact.isdigit() else fact)
                for path, fact in facts
            }

        expected = list_layout_facts(case.seed.layout) - map_facts(self.recorded.removed_layout, False)
        expected |= map_facts(self.recorded.added_layout, True)
        found = list_layout_facts(case.end.layout)
        for path, fact in sorted(expected ^ found):
            is_compared = fact != f"{PLAIN_MODE:03o}" and not is_leftover(path, case.seed)
            if is_compared and not self.recorded.is_exempt(path):
                subject = "a directory" if fact == "directory" else f"the mode {fact}"
                yield f"{path}: {'expected' if (path, fact) in expected else 'did not expect'} {subject}"

    def list_differences(self, case: Case) -> Iterator[str]:
        """Yield how the end of `case`, which starts as `self.case` does, differs from the expected one."""
        paths = {*case.seed, *case.end}
        changes = file_changes(case.seed, case.end, (path for path in paths if not is_conversation_path(path)))
        written_paths = {change.path for change in changes if change.kind != "removed"}
        for path, change in self.changes.items():
            yield from self.check_change(path, change, case.end, written_paths)
        for path, expected in self.files.items():
            if path in written_paths:
                yield from (f"{path}: {text}" for text in self.compare_file(path, expected, case.end))
        known_paths = {*self.changes, *self.files}
        known_paths |= {
            self.map_path(each.origin) for each in self.changes.values() if each.origin and each.kind == "moved"
        }
        for path in sorted(paths - known_paths):
            is_noise = is_hidden_path(path) or is_leftover(path, paths) or self.recorded.is_exempt(path)
            is_changed = path in written_paths or path not in case.end
            if is_changed and not is_noise and path not in case.withheld_files:
                yield f"{path}: the replay changed this file, and the recording did not"
        yield from self.compare_layout(case)
        response, expected_response = read_expected_response(case.capture), self.recorded.response
        if expected_response:
            answer = self.row.substitution.substitute_text(expected_response.answer)
            if response is None or (response.status, response.answer) != (expected_response.status, answer):
                yield f"expected the response {expected_response.status} {answer!r}, found {response or 'none'}"
