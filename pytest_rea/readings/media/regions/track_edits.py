"""Chooses the regions in which to compare an edited sound or video track."""

from itertools import batched, islice, pairwise

from PIL import ImageChops

from pytest_rea.grading.detail_grids import UNMEASURED, DetailGrid, are_comparable, decode_grids, find_gaps
from pytest_rea.readings.media.regions.changed_boxes import (
    build_change_mask,
    compute_area,
    grow_box,
    list_runs,
    split_mask,
)
from pytest_rea.readings.media.regions.options import LEVELS_PER_DECIBEL, Region
from pytest_rea.readings.media.regions.picture_grids import scale_box

# The least change that counts, as a share of a grid's tolerance.
MIN_GAP_SHARE = 0.75
# An edit is local if it changes at most this share of a sound's duration, or of a video's cells.
MAX_SOUND_SHARE, MAX_VIDEO_SHARE = 0.7, 0.4
MAX_CHANGED_CELLS = 30_000
MIN_SECONDS_BETWEEN_REGIONS = 0.6
PADDING_SECONDS = 0.1
PADDING_FRAMES = 2
# A silence is this far below the loudest interval, for at least this long. The grid's floor is a little lower.
SILENCE_DECIBELS, MIN_SILENCE_SECONDS = 28, 0.05
# In a fade, the gain changes by at least this much from each third to the next.
MIN_FADE_STEP = 0.08
# The cells of a larger region would be no smaller than those of the whole frame.
MAX_REGION_SHARE = 0.3


def measure_gain(source: DetailGrid, end: DetailGrid, first_row: int, last_row: int) -> float:
    """Return the amplitude of `end` relative to `source` in these rows of a loudness grid."""
    row_length = end.y.cell_count
    source_power, power = (
        sum(
            10 ** (level / LEVELS_PER_DECIBEL / 10)
            for level in grid.levels[first_row * row_length : last_row * row_length]
            if level != UNMEASURED
        )
        for grid in (source, end)
    )
    return float((power / source_power) ** 0.5) if source_power else 1


def is_fade(source: DetailGrid, end: DetailGrid, first_row: int, last_row: int) -> bool:
    """Return whether the gain falls or rises steadily in these rows of a loudness grid."""
    boundaries = [first_row + (last_row - first_row) * third // 3 for third in range(4)]
    gains = [measure_gain(source, end, *rows) for rows in pairwise(boundaries)]
    steps = [later - earlier for earlier, later in pairwise(gains)]
    return max(gains) <= 1 and (min(steps) >= MIN_FADE_STEP or max(steps) <= -MIN_FADE_STEP)


def find_sound_regions(source_detail: str, end_detail: str) -> list[Region] | None:
    """Return the regions in which a sound track differs from its source, or None if the edit is not local."""
    source_grids, grids = decode_grids(source_detail), decode_grids(end_detail)
    if not are_comparable(source_grids, grids):
        return None
    loudness = grids[0]
    step = loudness.time.step
    is_changed = bytearray(loudness.time.cell_count)
    for source_grid, grid in zip(source_grids, grids, strict=True):
        gaps = list(islice(find_gaps(source_grid, grid, MIN_GAP_SHARE * grid.tolerance), MAX_CHANGED_CELLS))
        if len(gaps) == MAX_CHANGED_CELLS:
            return None
        for index, _ in gaps:
            seconds = grid.time.start + (grid.get_coordinates(index)[0] + 0.5) * grid.time.step
            is_changed[min(int(seconds / step), len(is_changed) - 1)] = True
    runs = list_runs(is_changed, MIN_SECONDS_BETWEEN_REGIONS / step)
    regions = []
    for first_row, last_row in runs:
        span = round(max(0, first_row * step - PADDING_SECONDS), 2), round(last_row * step + PADDING_SECONDS, 2)
        regions.append(Region(seconds=span, is_fade=is_fade(source_grids[0], loudness, first_row, last_row)))
    changed_row_count = sum(
        last - first for (first, last), region in zip(runs, regions, strict=True) if not region.is_fade
    )
    return regions if changed_row_count <= MAX_SOUND_SHARE * len(is_changed) else None


def list_silences(detail: str) -> list[tuple[float, float]]:
    """Return the start and the end, in seconds, of each silence within a sound track."""
    loudness = decode_grids(detail)[0]
    row_length, step = loudness.y.cell_count, loudness.time.step
    rows = [max(row) for row in batched(loudness.levels, row_length, strict=False)]
    threshold = max(rows, default=0) - SILENCE_DECIBELS * LEVELS_PER_DECIBEL
    runs = list_runs([UNMEASURED < level <= threshold for level in rows], 1)
    spans = [(first * step, last * step) for first, last in runs if first > 1 and last < len(rows) - 1]
    return [(start, end) for start, end in spans if end - start >= MIN_SILENCE_SECONDS]


def find_new_silences(source_detail: str, end_detail: str) -> list[Region]:
    """Return a region for each silence of a length that the source has none of, wherever a cut has moved them."""
    source_lengths = [end - start for start, end in list_silences(source_detail)]
    silences = list_silences(end_detail)
    # A cut may join two of the source's pauses, and a filter may lengthen them.
    if len(silences) <= len(source_lengths):
        return []
    return [
        Region(seconds=(round(max(0, start - PADDING_SECONDS), 2), round(end + PADDING_SECONDS, 2)))
        for start, end in silences
        if all(abs(end - start - length) > MIN_SILENCE_SECONDS for length in source_lengths)
    ]


def find_video_regions(source_detail: str, end_detail: str) -> list[Region] | None:
    """Return the small regions in which a video track differs from its source, or None if the edit is not local."""
    source_grids, grids = decode_grids(source_detail), decode_grids(end_detail)
    if not are_comparable(source_grids, grids):
        return None
    time = grids[0].time
    frame_count = min(time.cell_count, source_grids[0].time.cell_count)
    masks = [build_change_mask(source_grids, grids, MIN_GAP_SHARE, index) for index in range(frame_count)]
    frame_area = masks[0].width * masks[0].height
    if sum(mask.histogram()[255] for mask in masks) > MAX_VIDEO_SHARE * frame_area * frame_count:
        return None
    regions = []
    for first_frame, last_frame in list_runs([bool(mask.getbbox()) for mask in masks], 2 * PADDING_FRAMES):
        union = masks[first_frame]
        for mask in masks[first_frame:last_frame]:
            union = ImageChops.lighter(union, mask)
        span = (
            round(max(0, first_frame - PADDING_FRAMES) * time.step, 2),
            round((last_frame + PADDING_FRAMES) * time.step, 2),
        )
        for box in split_mask(union):
            if compute_area(box) <= MAX_REGION_SHARE * frame_area:
                regions.append(Region(scale_box(grow_box(box, 1, union.size), grids[0].x.step), seconds=span))
    return regions
