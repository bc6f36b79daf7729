"""What one turn of the recording changed, without the noise that any run of the application leaves."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import islice
from typing import Any

from pytest_rea.captures.roles import is_under
from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.file_changes import FileChange
from pytest_rea.changes.versions import MAX_SOURCES
from pytest_rea.drafting.choices import Prover
from pytest_rea.drafting.classification.capture import CaptureClassification
from pytest_rea.drafting.classification.documents import DocumentClassification
from pytest_rea.drafting.classification.exemption_options import convert_to_options
from pytest_rea.drafting.run_mismatches import ExactChooser, load_evidence
from pytest_rea.grading.checks.layout_checks import Layout, is_hidden_path
from pytest_rea.grading.diff.comparisons import readable_document
from pytest_rea.grading.documents import Document
from pytest_rea.grading.evaluate import files_read
from pytest_rea.grading.evidence_paths import is_conversation_path
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.task import is_guard
from pytest_rea.variants.expectation.cell_addresses import CELL_ADDRESS, list_cell_edits
from pytest_rea.variants.expectation.views import STYLE_KEYS, list_leaves, normalize_view

MAX_CHANGES_EXAMINED = 2000


@dataclass(frozen=True)
class RecordedFile:
    """One file that the recording wrote. The views are normalized, so threads can share them."""

    reading: str | None
    # The end, without its view.
    document: Document
    ignored_patterns: list[str]
    # The other options of a comparison.
    options: dict[str, Any]
    # The seed's file that this one was made from: itself, the original of a "save as", or None.
    source: str | None
    seed_view: Any
    resaved_view: Any
    end_view: Any

    @property
    def before_view(self) -> Any:
        return self.seed_view if self.resaved_view is None else self.resaved_view

    @property
    def is_edited(self) -> bool:
        return bool(self.before_view != self.end_view)


def build_options(classification: DocumentClassification) -> dict[str, Any]:
    """Return the options of a comparison that exempt noise and results, and nothing that the edit consists of."""
    traits = classification.versions.end.traits
    locations = [change.location for change in classification.recorded_changes[:MAX_CHANGES_EXAMINED]]
    options = convert_to_options(classification.base_exemptions, classification.families)
    patterns = dict.fromkeys([*options.get("ignore", ()), *traits.writer_dependent])
    noise = [pattern for pattern in patterns if not any(map(Coverage([pattern]).covers, locations))]
    options["ignore"] = [*noise, *traits.derived, *traits.results]
    return options | {"near": classification.tolerances}


def find_source(case: Case, classification: DocumentClassification) -> tuple[str | None, Document | None]:
    """Return the seed's document that has most of the content of the new file of `classification`."""
    versions = classification.versions
    leaves = set(list_leaves(normalize_view(versions.end, ())))
    paths = (path for path in case.seed if case.capture.roles.get(path) == "document")
    for path in islice(paths, MAX_SOURCES):
        is_same_type = path.rpartition(".")[2] == versions.file.rpartition(".")[2]
        document = readable_document(case.seed, path, versions.reading, versions.end.format) if is_same_type else None
        if document and len(leaves.intersection(list_leaves(normalize_view(document, ())))) * 2 > len(leaves):
            return path, document
    return None, None


def build_recorded_file(case: Case, classification: DocumentClassification, is_state: bool) -> RecordedFile:
    versions = classification.versions
    options = build_options(classification)
    ignored_patterns = options.pop("ignore")
    if is_state and versions.seed:
        # The rest of an application's own file differs between a live recording and any replay.
        options["scope"] = list(dict.fromkeys(change.location.pattern for change in classification.recorded_changes))
    source, seed = (versions.file, versions.seed) if versions.seed else find_source(case, classification)
    seed_view, resaved_view, end_view = (
        normalize_view(document, ignored_patterns) if document else None
        for document in (seed, versions.resaved, versions.end)
    )
    document = versions.end._replace(view=None)
    return RecordedFile(
        versions.reading, document, ignored_patterns, options, source, seed_view, resaved_view, end_view
    )


def list_layout_facts(layout: Layout) -> set[tuple[str, str]]:
    """Return a pair of a path and "directory" or a mode for each visible directory and each mode."""
    facts = {(path, "directory") for path in layout.folders}
    facts |= {(path, f"{mode:03o}") for path, mode in layout.modes.items()}
    return {fact for fact in facts if not is_hidden_path(fact[0])}


class RecordedEdit:
    """The edit of `case`, which is a whole recording or one turn of it.

    Attributes:
        changes: The files that the edit adds, changes, moves or removes.
        files: By path, those of `changes` that can be read, and the documents that were saved with no edit.
    """

    def __init__(self, case: Case) -> None:
        self.prompt = case.task.join_prompts()
        chooser = ExactChooser(Prover(case), self.prompt, {})
        classification = CaptureClassification(case, self.prompt, {}, False, chooser, load_evidence(case))
        self.response = classification.response
        exempt_files = [*classification.incidental_files, *classification.exempt_outside_files]
        self.exempt_patterns = [file.path for file in exempt_files]
        self.changes: list[FileChange] = list(classification.recorded_changes)
        roles = case.capture.roles
        checked_paths = [path for check in case.task.checks if not is_guard(check) for path in files_read(check, roles)]
        known_paths = {path for change in self.changes for path in (change.path, change.origin)}
        state_paths = [path for path in roles if path not in known_paths and is_under(path, checked_paths)]
        self.changes += classification.list_file_changes(path for path in state_paths if not is_conversation_path(path))
        documents = classification.documents
        if state_paths:
            documents = documents | classification.settings
        written = [each.path for each in self.changes if each.kind != "removed" and each.path not in documents]
        documents = documents | classification.classify_documents(written)
        copied_paths = {change.path for change in self.changes if change.origin and case.end[change.path].data}
        self.files = {
            path: build_recorded_file(case, document, roles.get(path) == "application_state")
            for path, document in documents.items()
            if path not in copied_paths and (roles.get(path) != "application_state" or path in state_paths)
        }
        self.copied_paths = copied_paths
        self.end_digests = {
            change.path: case.end[change.path].sha256 for change in self.changes if change.path in case.end
        }
        before, after = list_layout_facts(case.seed.layout), list_layout_facts(case.end.layout)
        self.added_layout, self.removed_layout = after - before, before - after

    def is_exempt(self, path: str) -> bool:
        return any(fnmatchcase(path, each) or is_under(path, [each]) for each in self.exempt_patterns)

    def list_named_addresses(self, file: RecordedFile) -> list[str]:
        """Return the address of each cell of `file` that the edit changes and the prompt names."""
        addresses = {match[0] for match in CELL_ADDRESS.finditer(self.prompt)}
        if not (addresses and file.source and file.document.traits.has_cells):
            return []
        return [edit.address for edit in list_cell_edits(file.before_view, file.end_view) if edit.address in addresses]

    def count_changed_leaves(self, skipped_keys: Collection[str] = STYLE_KEYS) -> Counter[Any]:
        """Return by how much the edit changes the number of each text and number, paths and the answer included."""
        counts: Counter[Any] = Counter()
        for change in self.changes:
            if file := self.files.get(change.path):
                counts.update(list_leaves(file.end_view, skipped_keys))
                counts.subtract(list_leaves(file.before_view, skipped_keys))
                counts.update(list_data_keys(file.end_view, file))
                counts.subtract(list_data_keys(file.before_view, file))
                counts.update(self.list_named_addresses(file))
            if change.kind != "changed":
                counts[change.path] += -1 if change.kind == "removed" else 1
            if change.kind == "moved":
                counts[change.origin] -= 1
        counts.update(text for fact in self.added_layout for text in fact if text not in ("directory", "644"))
        if self.response:
            counts[self.response.answer] += 1
        return counts


def list_data_keys(view: Any, file: RecordedFile) -> Iterator[str]:
    """Yield the keys in `view` if they are the user's text, as in JSON or a key file."""
    if isinstance(view, list):
        for member in view:
            yield from list_data_keys(member, file)
    elif isinstance(view, dict) and has_data_keys(file):
        for key, member in view.items():
            yield key
            yield from list_data_keys(member, file)


def has_data_keys(file: RecordedFile) -> bool:
    return not file.document.traits.is_all_content and file.document.format in ("json", "keyfile")
