"""The files of the seed from which an edited picture, PDF, sound or video may have been made."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from heapq import nlargest
from itertools import islice
from posixpath import basename, dirname, split

from pytest_rea.readings.reading import OpenFile
from pytest_rea.readings.state import FileEntry
from pytest_rea.tasks.case import Case

MEDIA_READINGS = ("image/3", "pdf/2", "media/2")
MAX_MEDIA_SOURCES = 3
# Only this many files, those with the most similar names, are opened to see their format.
MAX_FILES_INSPECTED = 40


def rank_sources(end: FileEntry, candidates: Iterable[FileEntry]) -> list[FileEntry]:
    """Return those of `candidates` that have the reading of `end` and the most similar names, best first."""
    directory, name = split(end.path)
    # The matcher keeps its analysis of the second sequence.
    matcher = SequenceMatcher(None, "", name)

    def compute_rank(candidate: FileEntry) -> tuple[float, bool]:
        matcher.set_seq1(basename(candidate.path))
        return matcher.quick_ratio(), dirname(candidate.path) == directory

    ranked = nlargest(MAX_FILES_INSPECTED, candidates, key=compute_rank)
    same_format = (candidate for candidate in ranked if candidate.best_reading == end.best_reading)
    return list(islice(same_format, MAX_MEDIA_SOURCES))


def list_media_sources(case: Case, file: str) -> list[FileEntry]:
    """Return the seed's version of `file`, or for a new file the likeliest of the seed's visible files."""
    paths = [file] if file in case.seed else [path for path in case.seed if not path.startswith(".")]
    return rank_sources(case.end[file], (case.seed[path] for path in paths))


def get_file_data(entry: FileEntry) -> bytes:
    """Return the content of a file that has a reading, without any gzip compression."""
    assert isinstance(entry.opened, OpenFile)
    return entry.opened.data
