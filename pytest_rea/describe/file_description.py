"""One file at both ends: what changed in it, and the checks, guards and notes that follow."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain, islice
from typing import Any

from pytest_rea.describe.bulk_edits import TreeChanges, find_tree_changes
from pytest_rea.describe.file_noise import with_noise_marked
from pytest_rea.describe.guards import guards_beside
from pytest_rea.describe.lines import LineChange
from pytest_rea.describe.listing import tree_change
from pytest_rea.describe.locations import ABSENT, SpecLocation
from pytest_rea.describe.notes import Note, file_note
from pytest_rea.describe.proof import Proof
from pytest_rea.describe.rows import RowChange
from pytest_rea.describe.suggestions import Suggestion
from pytest_rea.describe.tree_changes import TREE_FORMATS, SpecChange
from pytest_rea.describe.trees import TreeSuggestions
from pytest_rea.grading.documents import is_cut
from pytest_rea.readings.state import FileViews
from pytest_rea.task_limits import MAX_PORTABLE_CHECKS
from pytest_rea.tasks.case import Case

MAX_SUGGESTIONS = 10
MAX_NOISE_CHECKS_PER_DOCUMENT = 3
MAX_GUARDS = 4
MAX_ROWS_TRIED = 40


def recorded_seed_entry(case: Case, path: str) -> Mapping[str, Any] | None:
    """Unscrubbed, so that a path in the file is no edit. Where scrubbing changed nothing, one view serves for both."""
    recorded, shipped = FileViews(case.capture.seed, case.limits).get(path), case.seed.get(path)
    return shipped if recorded and shipped and recorded.data == shipped.data else recorded


def why_no_view(entry: Mapping[str, Any]) -> str | None:
    if entry["format"] == "binary":
        return str(entry.get("malformed") or "the file is binary")
    return entry.get("error")


class DescribedFile:
    def __init__(self, case: Case, path: str) -> None:
        self.path = path
        self.role, self.host = case.capture.roles[path], case.capture.host
        self.before, self.after = recorded_seed_entry(case, path), case.end.get(path)
        self.entries = [entry for entry in (self.before, self.after) if entry]
        self.proof = Proof(case, path)
        formats = {entry["format"] for entry in self.entries}
        self.unreadable = next(filter(None, map(why_no_view, self.entries)), None)
        # The format that it has wherever it exists, if that gives a view.
        self.format = formats.pop() if len(formats) == 1 and not self.unreadable else None

    def views(self, key: str, empty: Any) -> tuple[Any, Any]:
        before, after = (entry["view"][key] if entry else empty for entry in (self.before, self.after))
        return before, after

    @cached_property
    def lines(self) -> LineChange:
        return LineChange(*self.views("lines", []), self.host)

    @cached_property
    def rows(self) -> RowChange:
        return RowChange(self.path, *self.views("tables", {}), self.host)

    @cached_property
    def tree_changes(self) -> TreeChanges:
        if self.format not in TREE_FORMATS:
            return TreeChanges([], 0)
        before, after = (entry["view"] if entry else ABSENT for entry in (self.before, self.after))
        return find_tree_changes(self.path, SpecLocation(None, "view", self.format, before, after))

    @cached_property
    def changes(self) -> list[SpecChange]:
        """Without the text edits that are only counted."""
        return with_noise_marked(self.path, self.tree_changes.listed)

    @property
    def change_count(self) -> int:
        return len(self.changes) + self.tree_changes.skipped_count

    @cached_property
    def tree(self) -> TreeSuggestions:
        return TreeSuggestions(self.path, self.changes)

    @cached_property
    def is_cut(self) -> bool:
        if self.format == "zip":
            listings = [{entry.fingerprint(): entry for entry in entries} for entries in self.views("entries", [])]
            changed = [held[key] for held, other in (listings, listings[::-1]) for key in held if key not in other]
            if any(not entry["view_error"] and is_cut(entry["format"], entry["view"]) for entry in changed):
                return True
        return bool(self.format) and any(is_cut(entry["format"], entry["view"]) for entry in self.entries)

    @cached_property
    def change(self) -> dict[str, Any] | None:
        """None where the file holds what it held, however its bytes spell it."""
        if not self.entries:
            return None
        if not (self.before and self.after):
            return {"kind": "created" if self.after else "deleted"}
        if any("error" in entry for entry in self.entries):
            return {"kind": "unreadable"}
        if self.format is None:
            return {"kind": "content" if self.before["format"] == self.after["format"] else "format"}
        if self.format == "text" and self.lines.before != self.lines.after:
            return self.lines.net_change(not self.is_cut)
        if self.format == "sqlite" and any(table.changes for table in self.rows.tables):
            return self.rows.net_change(not self.is_cut)
        if self.changes:
            return tree_change(self.format, self.changes, self.tree_changes.skipped_count, not self.is_cut)
        is_reshaped = self.format == "sqlite" and any(table.is_reshaped for table in self.rows.tables)
        return {"kind": "content"} if self.is_cut or is_reshaped else None

    @cached_property
    def is_all_noise(self) -> bool:
        if len(self.entries) < 2 or (self.is_cut and not self.changes):
            return False
        if self.format == "sqlite":
            return all(table.is_all_noise for table in self.rows.tables)
        return self.lines.is_all_noise if self.format == "text" else self.tree.is_all_noise

    def row_suggestions(self, most: int) -> list[Suggestion]:
        counts = list(islice(self.proof.checks_among(self.rows.count_checks()), most // 2))
        tried = islice(self.rows.row_checks(), MAX_ROWS_TRIED)
        best = (islice(self.proof.checks_among(options), 1) for options in tried)
        return [*islice(chain.from_iterable(best), most - len(counts)), *counts]

    @cached_property
    def suggestions(self) -> list[Suggestion]:
        if not self.after:
            return list(self.proof.checks_among([Suggestion({"kind": "file_absent"})]))
        created = [] if self.before else list(self.proof.checks_among([Suggestion({"kind": "file_present"})]))
        most = MAX_SUGGESTIONS - len(created)
        if self.format == "sqlite":
            return created + self.row_suggestions(most)
        if self.tree.is_all_noise and created:
            return created
        if self.tree.is_all_noise:
            most = MAX_NOISE_CHECKS_PER_DOCUMENT if self.role == "document" else MAX_PORTABLE_CHECKS
        candidates: Iterable[Suggestion] = self.lines.suggestions() if self.format == "text" else self.tree
        return created + list(islice(self.proof.checks_among(candidates), most))

    def guards(self, kept: list[Suggestion]) -> list[Suggestion]:
        if len(self.entries) < 2 or not kept or self.is_all_noise:
            return []
        beside_checks = (guard for check in kept for guard in guards_beside(self.path, check.location))
        candidates = self.lines.guards() if self.format == "text" else beside_checks
        return list(islice(self.proof.guards_among(candidates), MAX_GUARDS))

    def notes(self, kept: list[Suggestion]) -> list[Note]:
        """A file that no check shows always has one."""
        notes = list(self.notes_on_the_change(kept)) if self.after else []
        return notes if notes or self.suggestions else [self.why_unchecked()]

    def why_unchecked(self) -> Note:
        if not self.after:
            cause = "a bundle's seed would not hold the file"
        elif self.proof.has_met_the_host or (self.format == "text" and self.lines.is_all_host):
            cause = "it names the capture's home or host, which differ in a run"
        elif self.format == "text" and (self.lines.added or self.lines.removed):
            return file_note("many_lines", self.path)
        elif self.format == "text":
            cause = "only the counts of lines that hold no letter, or a time, changed"
        elif any(change.location.outer is None for change in self.changes):
            cause = "the file is one value, and a pointer cannot name a whole file"
        else:
            cause = "it holds only times, generated or long values, or what a check cannot tell from the seed"
        return file_note("unchecked", self.path, cause)

    def notes_on_the_change(self, kept: list[Suggestion]) -> Iterator[Note]:
        if self.format is None:
            formats = " and then as ".join(str(entry["format"]) for entry in self.entries)
            yield file_note("unreadable_view", self.path, self.unreadable or f"the file reads as {formats}")
        if self.format == "text" and self.lines.is_order_only and self.lines.before != self.lines.after:
            yield file_note("order_only", self.path)
        yield from self.tree.notes()
        if self.is_all_noise:
            yield file_note("view_state_only", self.path, pointers=[check.fields["pointer"] for check in kept])
        if self.is_cut:
            yield file_note("cut_view", self.path)
