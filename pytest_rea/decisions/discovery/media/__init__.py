"""Decisions about pictures, sound, video and PDFs, and about such files in an archive."""

from collections.abc import Iterator
from posixpath import basename

from pytest_rea.changes.media_sources import MEDIA_READINGS, list_media_sources
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.media.encoder_settings import discover_encoding, discover_member_pixels
from pytest_rea.decisions.discovery.media.fade_lengths import discover_fade_lengths
from pytest_rea.decisions.discovery.media.file_sizes import discover_file_size
from pytest_rea.decisions.discovery.media.loudness import discover_loudness
from pytest_rea.decisions.discovery.media.pdf_layout import discover_pdf_layout
from pytest_rea.decisions.questions import Decision
from pytest_rea.grading.reading_keys import get_reading_name


def discover_media_decisions(edit: Edit) -> Iterator[Decision]:
    """Yield the decisions of a media file that the edit wrote. A file that it only moved has none."""
    versions = edit.versions
    if not versions.end.traits.choices or not edit.changes:
        return
    reading = get_reading_name(str(versions.reading))
    if reading not in MEDIA_READINGS:
        yield from discover_encoding(edit, [])
        yield from discover_member_pixels(edit)
        return
    sources = list_media_sources(edit.case, versions.file)
    if originals := [source.path for source in sources if source.sha256 == edit.case.end[versions.file].sha256]:
        # A copy under a new name may also be made by an export.
        if all(path in edit.case.end and basename(path) != basename(versions.file) for path in originals):
            yield from discover_encoding(edit, sources)
        return
    if reading == "image/3":
        # It imports Pillow.
        from pytest_rea.decisions.discovery.media.picture_decisions import discover_picture_decisions

        yield from discover_picture_decisions(edit, sources)
    elif reading == "pdf/2":
        yield from discover_pdf_layout(edit, sources)
    else:
        yield from list(discover_fade_lengths(edit, sources)) or discover_loudness(edit, sources)
    yield from discover_encoding(edit, sources)
    yield from discover_file_size(edit, sources)
