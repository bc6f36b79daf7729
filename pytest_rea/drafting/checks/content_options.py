"""Chooses the `reading_options` for an edited picture, PDF, sound, video or archive."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pytest_rea.changes.media_sources import MEDIA_READINGS, list_media_sources, rank_sources
from pytest_rea.changes.versions import Versions
from pytest_rea.grading.diff.comparisons import Baseline, readable_document
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.grading.reading_keys import format_reading_key, get_reading_fields
from pytest_rea.grading.traits import STORED
from pytest_rea.readings import get_readings
from pytest_rea.readings.data.archive.contents import MAX_ARCHIVE_DEPTH, MAX_MEMBERS_READ
from pytest_rea.readings.data.archive.members import unpack_members
from pytest_rea.readings.reading import OpenFile
from pytest_rea.readings.state import FileEntry, FileViews
from pytest_rea.tasks.case import Case
from pytest_rea.views.files import MemoryFiles
from pytest_rea.views.limits import Unreadable

ARCHIVE = "archive"
# A member without a reading is compared by its stored view if it has one of these formats.
VIEW_FORMATS = ("text", "json", "keyfile", "xml")


def open_members(archive: FileEntry) -> list[FileEntry]:
    """Return an entry for each file in `archive`, or none if it is damaged."""
    with suppress(Unreadable):
        if isinstance(archive.opened, OpenFile):
            return list(FileViews(MemoryFiles(unpack_members(archive.opened))).values())
    return []


def is_mistaken_for(member: FileEntry, source: FileEntry, key: str | None) -> bool:
    """Return whether `source` would pass for `member` in the reading `key`, once that leaves open what it may."""
    fields = get_reading_fields(key)
    traits = get_readings()[fields["reading"]].traits if key else STORED
    ignored = [*traits.choices, *traits.inexact_after, *traits.derived, *traits.bookkeeping]
    check = {
        "kind": "matches_end",
        "file": "file",
        **fields,
        "near": traits.near,
        "ignore": ignored,
        "unordered": traits.unordered,
    }
    return evaluate(check, {"file": source}, Baseline({}, end={"file": member}, counts_all=False)).passed


def choose_member_fields(member: FileEntry, originals: Sequence[FileEntry], depth: int) -> dict[str, Any] | None:
    """Return how to read `member`, or None if only its digest can show the edit."""
    reading = member.best_reading
    if reading is None and member["format"] not in VIEW_FORMATS:
        return None
    member.require_extra()
    if "error" in (member.readings[reading] if reading else member):
        return None
    sources = rank_sources(member, originals)
    key = reading and format_reading_key(reading, choose_options(member, sources, originals, depth + 1))
    if any(is_mistaken_for(member, source, key) for source in sources):
        return None
    return get_reading_fields(key)


def choose_archive_options(
    archive: FileEntry, sources: Sequence[FileEntry], originals: Sequence[FileEntry], depth: int
) -> dict[str, Any]:
    """Return options that read the members which the edit wrote. A member that was only packed keeps its digest."""
    originals = [*(member for source in sources for member in open_members(source)), *originals]
    original_digests = {original.sha256 for original in originals}
    written = [member for member in open_members(archive) if member.sha256 not in original_digests]
    members = {}
    for member in written[:MAX_MEMBERS_READ]:
        if (fields := choose_member_fields(member, originals, depth)) is not None:
            members[member.path] = fields
    return {"members": members} if members else {}


def choose_options(
    end: FileEntry, sources: Sequence[FileEntry], originals: Sequence[FileEntry], depth: int = 0
) -> dict[str, Any]:
    """Return the options for the best reading of `end`.

    Args:
        sources: The files of the same format from which `end` was most likely made.
        originals: All the files that existed before the edit.
        depth: How many archives contain `end`.
    """
    if end.best_reading == ARCHIVE and depth < MAX_ARCHIVE_DEPTH:
        return choose_archive_options(end, sources, originals, depth)
    if end.best_reading in MEDIA_READINGS:
        # It imports Pillow.
        from pytest_rea.drafting.checks.region_options import choose_detail_options

        return choose_detail_options(end.best_reading, end, sources).to_json()
    return {}


def add_content_options(case: Case, versions: Versions) -> Versions:
    """Return `versions` as they are read with the options that the edit calls for."""
    file, end = versions.file, case.end[versions.file]
    if versions.reading not in (*MEDIA_READINGS, ARCHIVE) or versions.reading != end.best_reading:
        return versions
    originals = [case.seed[path] for path in case.seed if not path.startswith(".")]
    if any(original.sha256 == end.sha256 for original in originals):
        return versions
    key = format_reading_key(versions.reading, choose_options(end, list_media_sources(case, file), originals))
    seed, resaved, edited = (
        readable_document(state, file, key, "json") for state in (case.seed, case.resaved, case.end)
    )
    if edited is None or (versions.seed and seed is None):
        return versions
    return versions._replace(reading=key, seed=seed, resaved=seed and resaved, end=edited)
