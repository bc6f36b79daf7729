"""Checks on how a picture, a PDF, a sound or a video is stored, so that a plain copy of its source never passes."""

from collections import ChainMap
from collections.abc import Sequence
from posixpath import basename
from typing import Any

from pytest_rea.changes.media_sources import MEDIA_READINGS, list_media_sources
from pytest_rea.decisions.discovery.edit import build_slug
from pytest_rea.decisions.discovery.media.file_sizes import COMPRESSED_SIZE_FACTOR, MAX_COMPRESSED_SHARE
from pytest_rea.decisions.discovery.new_items import list_values
from pytest_rea.drafting.classification.documents import DocumentClassification
from pytest_rea.grading.diff.comparisons import readable_document
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.grading.reading_keys import get_reading_fields
from pytest_rea.readings.state import FileEntry
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.check_proof import proven

Fields = dict[str, Any]

# Programs add and drop these unasked, also when they compress a file.
METADATA_CHOICES = ("/tags", "/dpi", "/profile", "/orientation", "/outline")


class CopyChecks:
    def __init__(self, case: Case, classification: DocumentClassification) -> None:
        self.case = case
        self.classification = classification
        self.versions = classification.versions
        self.file = self.versions.file
        self.end = case.end[self.file]

    def build_storage_check(self, key: str, condition: str) -> Fields:
        check_id = build_slug(basename(self.file), key)
        return {
            "id": check_id,
            "kind": "every",
            "file": self.file,
            "reading": "storage",
            "scope": [f"/{key}"],
            "meets": condition,
        }

    def passes_copy(self, source: FileEntry, checks: Sequence[Fields]) -> bool:
        state: Any = ChainMap({self.file: source}, self.case.end)  # type: ignore[arg-type]
        baseline = self.case.baseline()._replace(counts_all=False)
        return all(evaluate(check, state, baseline).passed for check in checks)

    def list_changed_choices(self, source: FileEntry) -> list[str]:
        """Return the patterns of the open choices in which the end differs from `source`."""
        end = self.versions.end
        before = readable_document({self.file: source}, self.file, self.versions.reading, end.format)
        exemptions = self.classification.exemptions
        open_patterns = [exemption.pattern for exemption in exemptions]
        return [
            pattern
            for pattern in open_patterns
            if before and pattern in end.traits.choices and list_values(before, pattern) != list_values(end, pattern)
        ]

    def build_distinguishing_check(self, source: FileEntry) -> Fields:
        """Return a check that `source` fails, on the most telling way in which the end differs from it."""
        patterns = self.list_changed_choices(source)
        size, source_storage = self.end.readings["storage"]["view"]["size"], source.readings["storage"]["view"]
        is_compressed = size < MAX_COMPRESSED_SHARE * source_storage["size"]
        format_patterns = [pattern for pattern in patterns if pattern not in METADATA_CHOICES]
        if is_compressed and not format_patterns:
            return self.build_storage_check("size", f"[.<={round(COMPRESSED_SIZE_FACTOR * size)}]")
        if patterns:
            start = {"id": build_slug(basename(self.file), "converted"), "kind": "matches_end", "file": self.file}
            return start | get_reading_fields(self.versions.reading) | {"scope": format_patterns or patterns}
        return self.build_storage_check("sha256", f"[.!={source.sha256}]")


def build_copy_checks(case: Case, classification: DocumentClassification, checks: Sequence[Fields]) -> list[Fields]:
    """Return the checks that a document needs besides `checks`, each proved on the recording."""
    file = classification.versions.file
    end = case.end[file]
    if end.best_reading not in MEDIA_READINGS or not classification.versions.reading:
        return []
    sources = list_media_sources(case, file)
    if any(source.sha256 == end.sha256 for source in sources):
        return []
    builder = CopyChecks(case, classification)
    added: list[Fields] = []
    # A file that kept its name and its content was only saved again.
    for source in sources if file not in case.seed else ():
        if builder.passes_copy(source, [*checks, *added]) and (
            check := proven(case, builder.build_distinguishing_check(source))
        ):
            added.append(check)
    return added
