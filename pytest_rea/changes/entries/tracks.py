"""What an edit did to a sound or a video: the part that was kept, and where its level or its picture changed."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pytest_rea.changes.entries.entry import DiffEntry
from pytest_rea.changes.entries.pictures import LIST_LENGTH, format_box
from pytest_rea.changes.value_summaries import escape_text, join_within
from pytest_rea.grading.detail_grids import decode_grids, format_seconds
from pytest_rea.grading.reading_keys import format_reading_key
from pytest_rea.grading.similarity import SECONDS_BY_ROW_LENGTH, distance_between, likeness_in
from pytest_rea.readings.media.regions.options import MAX_VIDEO_DETAIL_SECONDS, Region
from pytest_rea.readings.media.regions.track_edits import (
    find_new_silences,
    find_sound_regions,
    find_video_regions,
    measure_gain,
)
from pytest_rea.readings.state import FileEntry

type Track = Mapping[str, Any]

MIN_CUT_SECONDS = 0.25
# The mean deviation of two likenesses, in levels, up to which one shows a part of the other.
MAX_EXCERPT_DEVIATION = 4
ROWS_SAMPLED = 40
# Two likenesses at most this far apart differ only as two encodings do.
MAX_ENCODING_DISTANCE = 8
SILENT_GAIN = 0.05


def read_with_detail(entry: FileEntry, reading: str) -> Any:
    """Return the view of `entry` in `reading` with the option `detail`, or None if it cannot be read."""
    return entry.readings[format_reading_key(reading, {"detail": True})]["view"]


def format_span(start: float, end: float) -> str:
    return f"{format_seconds(start)} to {format_seconds(end)}"


def find_excerpt_start(source: Track, end: Track) -> float | None:
    """Return the second of `source` at which the shorter track `end` starts, whatever its level."""
    # Only the extra that reads tracks installs NumPy.
    import numpy as np

    whole, part = likeness_in(source.get("likeness")), likeness_in(end.get("likeness"))
    if not whole or not part or whole.row_length != part.row_length or len(part.lows) > len(whole.lows):
        return None
    whole_rows, part_rows = (
        (np.frombuffer(each.lows, np.uint8) + np.frombuffer(each.spans, np.uint8) / 2).reshape(-1, each.row_length)
        for each in (whole, part)
    )
    offset_count = len(whole_rows) - len(part_rows) + 1
    indexes = range(0, len(part_rows), max(1, len(part_rows) // ROWS_SAMPLED))
    deviations = sum((whole_rows[index : index + offset_count] - part_rows[index]).std(axis=1) for index in indexes)
    offset = int(np.argmin(deviations))
    is_found = np.min(deviations) <= MAX_EXCERPT_DEVIATION * len(indexes)
    return offset * SECONDS_BY_ROW_LENGTH.get(whole.row_length, 0) if is_found else None


def describe_sound_region(source: Track, end: Track, region: Region) -> str:
    source_loudness, loudness = (decode_grids(track["detail"])[0] for track in (source, end))
    first, last = (round(seconds / loudness.time.step) for seconds in region.seconds)
    quarter = (last - first) // 4
    if region.is_fade:
        gains = [measure_gain(source_loudness, loudness, start, start + quarter) for start in (first, last - quarter)]
        effect = "fades in" if gains[0] < gains[1] else "fades out"
    elif (gain := measure_gain(source_loudness, loudness, first + quarter, last - quarter)) < SILENT_GAIN:
        effect = "silenced"
    else:
        effect = f"changed, level {20 * math.log10(gain):+.0f} dB"
    return f"about {format_span(*region.seconds)} {effect}"


def describe_sound(source: Track, end: Track) -> Iterator[str]:
    regions = find_sound_regions(source["detail"], end["detail"])
    if regions is not None:
        yield from (describe_sound_region(source, end, region) for region in regions)
        return
    if distance_between(source["likeness"], end["likeness"]) > MAX_ENCODING_DISTANCE:
        yield "differs throughout"
    for region in find_new_silences(source["detail"], end["detail"]):
        yield f"about {format_span(*region.seconds)} silent"


def describe_video(source: Track, end: Track) -> Iterator[str]:
    regions = find_video_regions(source["detail"], end["detail"]) if "detail" in source and "detail" in end else None
    for region in regions or ():
        yield f"{format_box(region.box, 'px')} changed from about {format_span(*region.seconds)}"
    if not regions and distance_between(source["likeness"], end["likeness"]) > 2 * MAX_ENCODING_DISTANCE:
        yield "the picture differs throughout"


def describe_tracks(source: FileEntry, end: FileEntry, reading: str) -> Iterator[DiffEntry]:
    """Yield how the tracks of `end` differ from those of `source`, apart from their stated properties."""
    source_view, view = (entry.readings[reading]["view"] for entry in (source, end))
    is_same_length = abs(source_view["duration"] - view["duration"]) < MIN_CUT_SECONDS
    if is_same_length and ("video" not in view or view["duration"] < MAX_VIDEO_DETAIL_SECONDS - 1):
        source_view, view = (read_with_detail(source, reading) or source_view), (read_with_detail(end, reading) or view)
    for kind, describe in (("video", describe_video), ("sound", describe_sound)):
        pairs = zip(source_view.get(kind, ()), view.get(kind, ()), strict=False)
        for number, (source_track, track) in enumerate(pairs, 1):
            effects = []
            if is_same_length and (kind == "video" or ("detail" in source_track and "detail" in track)):
                effects = list(describe(source_track, track))
            elif not is_same_length and (start := find_excerpt_start(source_track, track)) is not None:
                origin = "the earlier version" if source.path == end.path else escape_text(source.path)
                effects = [f"is about {format_span(start, start + view['duration'])} of {origin}"]
            if effects:
                yield DiffEntry(f"{kind} track {number}", join_within(effects, len(effects), LIST_LENGTH, "; "))


def choose_track_source(end: FileEntry, sources: Sequence[FileEntry], reading: str) -> FileEntry | None:
    """Return the one of `sources` that `end` is most like, or the first if it is like none."""

    def measure_distance(source: FileEntry) -> float:
        source_view, view = (entry.readings[reading]["view"] for entry in (source, end))
        pairs = [
            pair
            for kind in ("video", "sound")
            for pair in zip(source_view.get(kind, ()), view.get(kind, ()), strict=False)
        ]
        if source_view["duration"] - view["duration"] >= MIN_CUT_SECONDS:
            is_excerpt = any(find_excerpt_start(*pair) is not None for pair in pairs)
            return MAX_ENCODING_DISTANCE if is_excerpt else math.inf
        return min((distance_between(old["likeness"], new["likeness"]) for old, new in pairs), default=math.inf)

    return min((source for source in sources if source.readings[reading]["view"]), key=measure_distance, default=None)
