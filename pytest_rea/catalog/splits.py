"""Finds the seed documents that occur in more than one split, where a model would be tested on what it trained on."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pytest_rea.captures.roles import is_under
from pytest_rea.catalog.capture_cache import FamilyCache
from pytest_rea.catalog.case_options import CaseOptions
from pytest_rea.catalog.entries import TaskEntry
from pytest_rea.errors import ReaError, Refused
from pytest_rea.grading.checks.layout_checks import is_hidden_path
from pytest_rea.grading.evidence_paths import is_evidence_path
from pytest_rea.views.limits import Unreadable

MAX_LEAKS_SHOWN = 10
LEAK_ADVICE = (
    "Give both tasks the same split in rea.toml, or give one of them another seed. "
    "If the file is a template that both may contain, list it under shared_paths in the rea.toml of either."
)


class SeedFile(NamedTuple):
    path: str
    digest: str
    is_document: bool


class Occurrence(NamedTuple):
    """A seed file of `member`, which is `family` or one of its variants."""

    family: Path
    member: Path
    split: str
    file: SeedFile

    def __str__(self) -> str:
        return f'{self.file.path} of {self.member} (split "{self.split}")'


class Leak(NamedTuple):
    first: Occurrence
    second: Occurrence

    def __str__(self) -> str:
        return f"a seed occurs in two splits: {self.first} has the same content as {self.second}"


def explain_leaks(leaks: Sequence[Leak]) -> str:
    lines = [str(leak) for leak in leaks[:MAX_LEAKS_SHOWN]]
    if len(leaks) > MAX_LEAKS_SHOWN:
        lines.append(f"and {len(leaks) - MAX_LEAKS_SHOWN:,} more")
    return "\n".join([*lines, LEAK_ADVICE])


def list_seed_files(directory: Path, options: CaseOptions) -> list[SeedFile]:
    """Return the documents and the other visible files of the seed, except blank files and `shared_paths`."""
    case = options.open_case(directory)
    files = []
    for path in case.capture.shipped_seed.paths():
        role = case.capture.roles.get(path)
        if role != "document" and (role == "application_state" or is_hidden_path(path)):
            continue
        if is_evidence_path(path) or is_under(path, case.settings.shared_paths):
            continue
        # No check can read a file that exceeds the size limit.
        with suppress(Unreadable):
            data = case.capture.shipped_seed.read(path)
            if data and not data.isspace():
                files.append(SeedFile(path, hashlib.sha256(data).hexdigest(), role == "document"))
    return files


def list_occurrences(entry: TaskEntry, split: str) -> Iterator[Occurrence]:
    """Yield the seed files of each member of a family. One that cannot be opened has none, and cannot be used."""
    cache = FamilyCache(entry.directory, entry.options)
    members = [entry.directory]
    with suppress(ReaError, OSError):
        members += entry.variant_directories
    for member in members:
        with suppress(ReaError, OSError):
            compute = partial(list_seed_files, member, entry.options)
            for file in cache.get_or_compute("seed-files", member, list[SeedFile], compute):
                yield Occurrence(entry.directory, member, split, file)


def find_leaks(entries: Sequence[TaskEntry]) -> list[Leak]:
    """Return the leaks among `entries`, at most one for each pair of families.

    A file that is a document of neither task is no leak. Tasks without a split are not compared.
    """
    entries_with_splits = []
    for entry in entries:
        with suppress(ReaError, OSError):
            if entry.split:
                entries_with_splits.append((entry, entry.split))
    if len({split for _, split in entries_with_splits}) < 2:
        return []
    # By digest, the first occurrence for each split and role.
    first_occurrences: defaultdict[str, dict[tuple[str, bool], Occurrence]] = defaultdict(dict)
    leaks: dict[tuple[Path, Path], Leak] = {}
    for entry, split in entries_with_splits:
        for occurrence in list_occurrences(entry, split):
            earlier_occurrences = first_occurrences[occurrence.file.digest]
            for earlier in earlier_occurrences.values():
                if earlier.split != split and (earlier.file.is_document or occurrence.file.is_document):
                    leaks.setdefault((earlier.family, occurrence.family), Leak(earlier, occurrence))
            earlier_occurrences.setdefault((split, occurrence.file.is_document), occurrence)
    return list(leaks.values())


def require_separate_splits(entries: Sequence[TaskEntry]) -> None:
    """Raise `Refused` if a seed of `entries` occurs in two splits."""
    if leaks := find_leaks(entries):
        raise Refused(explain_leaks(leaks))
