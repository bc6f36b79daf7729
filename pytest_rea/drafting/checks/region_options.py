"""Chooses the `reading_options` with which the checks on a picture, a PDF, a sound or a video read it closely."""

from collections.abc import Sequence
from typing import Any

from pytest_rea.changes.media_sources import get_file_data
from pytest_rea.grading.reading_keys import format_reading_key
from pytest_rea.grading.values import have_same_source
from pytest_rea.readings.media.audio_video import NEAR_TREBLE_DECIBELS
from pytest_rea.readings.media.regions.added_marks import MAX_MARKS, find_mark_regions
from pytest_rea.readings.media.regions.grey_slack import is_grey, measure_grey_slack
from pytest_rea.readings.media.regions.options import MAX_REGIONS, MAX_VIDEO_DETAIL_SECONDS, DetailOptions, Region
from pytest_rea.readings.media.regions.picture_edits import (
    align_source,
    compare_pictures,
    decode_pictures,
    find_page_regions,
)
from pytest_rea.readings.media.regions.track_edits import find_new_silences, find_sound_regions, find_video_regions
from pytest_rea.readings.state import FileEntry

NO_DETAIL, WHOLE_DETAIL = DetailOptions(), DetailOptions(detail=True)
# A cut of this many seconds or more moves the rest of a sound by less than its likeness can see.
MIN_CUT_SECONDS, MAX_CUT_SECONDS = 0.1, 0.5


def read_view(entry: FileEntry, reading: str, options: DetailOptions) -> Any:
    """Return the content of `entry`, or None if it cannot be read."""
    return entry.readings[format_reading_key(reading, options.to_json())]["view"]


def limit_regions(options: DetailOptions) -> DetailOptions:
    """Return `options`, or without regions if it has too many. Then `detail` covers them."""
    return options if len(options.regions) <= MAX_REGIONS else DetailOptions(options.detail)


def choose_picture_options(end: FileEntry, sources: Sequence[FileEntry]) -> DetailOptions:
    view = read_view(end, "image/3", NO_DETAIL)
    if "later_frames" in view:
        return NO_DETAIL
    (picture,) = decode_pictures([get_file_data(end)])
    source_pictures = decode_pictures(map(get_file_data, sources))
    alignment = align_source(source_pictures, picture)
    if alignment and is_grey(picture) and (grey_slack := measure_grey_slack(alignment.picture)):
        return DetailOptions(regions=find_mark_regions(source_pictures, picture, view["mode"]), grey_slack=grey_slack)
    edit = alignment and compare_pictures(alignment, picture)
    if not edit or not edit.is_local:
        return DetailOptions(regions=find_mark_regions(source_pictures, picture, view["mode"]))
    if len(edit.boxes) > MAX_REGIONS:
        return DetailOptions(not edit.source.is_scaled)
    regions, ignored_regions = [], []
    for box in edit.boxes:
        if cover := edit.find_cover(box):
            regions.append(Region(cover.content))
            ignored_regions.append(Region(cover.limit))
        else:
            regions.append(Region(box))
    # Programs scale differently, so after scaling only the likeness can hold the rest.
    return DetailOptions(not edit.source.is_scaled, regions, ignored_regions)


def find_pdf_regions(source: FileEntry, end: FileEntry) -> DetailOptions:
    """Return options with the regions in which the pages of `end` differ from the same pages of `source`."""
    source_view, view = (read_view(entry, "pdf/2", WHOLE_DETAIL) for entry in (source, end))
    regions, ignored_regions = [], []
    pairs = zip(source_view["pages"], view["pages"], strict=True) if source_view and view else ()
    for page_number, (source_page, page) in enumerate(pairs, 1):
        if not have_same_source(source_page, page) and source_page["detail"] != page["detail"]:
            page_regions, ignored_page_regions = find_page_regions(source_page["detail"], page["detail"], page_number)
            regions += page_regions
            ignored_regions += ignored_page_regions
    return DetailOptions(True, regions, ignored_regions)


def choose_pdf_options(end: FileEntry, sources: Sequence[FileEntry]) -> DetailOptions:
    """Every PDF gets `detail`, since programs that export or copy the same page draw it alike."""
    pages = read_view(end, "pdf/2", NO_DETAIL)["pages"]
    texts = {page["text"] for page in pages}
    options = WHOLE_DETAIL
    for source in sources:
        source_pages = (read_view(source, "pdf/2", NO_DETAIL) or {}).get("pages", [])
        if len(source_pages) == len(pages):
            edit = find_pdf_regions(source, end)
            if 0 < len(edit.regions) <= MAX_REGIONS:
                return edit._replace(allows_shift=True)
        if any(page["text"] in texts for page in source_pages):
            # Pages that came from another PDF may have been printed from it.
            options = WHOLE_DETAIL._replace(allows_shift=True)
    return options


def find_track_regions(source_view: Any, view: Any) -> list[Region] | None:
    """Return the regions in which the tracks of `view` differ from their sources, or None if the edit is not local."""
    regions: list[Region] = []
    for track_type, find_regions in (("sound", find_sound_regions), ("video", find_video_regions)):
        tracks, source_tracks = view.get(track_type, []), source_view.get(track_type, [])
        if tracks and len(tracks) != len(source_tracks):
            return None
        for source_track, track in zip(source_tracks, tracks, strict=False):
            track_regions = find_regions(source_track.get("detail"), track.get("detail"))
            if track_regions is None:
                return None
            regions += [region for region in track_regions if region not in regions]
    return regions


def has_other_treble(source: FileEntry, end: FileEntry) -> bool:
    """Return whether a filter changed the high frequencies of a sound, which its detail does not cover."""
    source_tracks, tracks = (read_view(entry, "media/2", WHOLE_DETAIL).get("sound", []) for entry in (source, end))
    if not tracks or source_tracks[0]["detail"] == tracks[0]["detail"]:
        return False
    # A conversion may drop high frequencies by itself, and another encoder would drop others.
    if any(source_tracks[0][key] != tracks[0][key] for key in ("codec", "rate")):
        return False
    source_levels, levels = (
        read_view(entry, "media/2", DetailOptions(treble=True))["sound"][0]["treble_levels"] for entry in (source, end)
    )
    return any(abs(one - other) > NEAR_TREBLE_DECIBELS + 1 for one, other in zip(source_levels, levels, strict=True))


def choose_silence_options(end: FileEntry, sources: Sequence[FileEntry]) -> DetailOptions:
    """Return options with a region for each silence that an edit of the whole sound, such as a gain, also made."""
    if not sources:
        return NO_DETAIL
    source_tracks, tracks = (
        (read_view(entry, "media/2", WHOLE_DETAIL) or {}).get("sound", []) for entry in (sources[0], end)
    )
    if not source_tracks or not tracks:
        return NO_DETAIL
    regions = find_new_silences(source_tracks[0]["detail"], tracks[0]["detail"])
    return DetailOptions(regions=regions) if len(regions) <= MAX_MARKS else NO_DETAIL


def choose_track_options(end: FileEntry, sources: Sequence[FileEntry]) -> DetailOptions:
    plain_view = read_view(end, "media/2", NO_DETAIL)
    if "video" in plain_view and plain_view["duration"] > MAX_VIDEO_DETAIL_SECONDS - 1:
        return NO_DETAIL
    for source in sources:
        source_view = read_view(source, "media/2", WHOLE_DETAIL)
        cut_seconds = source_view and source_view["duration"] - plain_view["duration"]
        if (
            source_view is None
            or abs(cut_seconds) > MAX_CUT_SECONDS
            or not (view := read_view(end, "media/2", WHOLE_DETAIL))
        ):
            continue
        if (regions := find_track_regions(source_view, view)) is not None:
            return limit_regions(DetailOptions(True, regions, treble=not regions and has_other_treble(source, end)))
        if cut_seconds >= MIN_CUT_SECONDS and "video" not in view:
            return WHOLE_DETAIL
    return choose_silence_options(end, sources)


def choose_detail_options(reading: str, end: FileEntry, sources: Sequence[FileEntry]) -> DetailOptions:
    """Return the options for `end`, a file that `reading` can read and that the edit made from one of `sources`."""
    if reading == "pdf/2":
        return choose_pdf_options(end, sources)
    if reading == "media/2":
        return choose_track_options(end, sources)
    return choose_picture_options(end, sources)
