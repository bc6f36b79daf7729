"""Finds the part of a seed's picture from which an edited picture was made, whatever its tones are now."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from PIL import Image

from pytest_rea.readings.media.measurements.reference import (
    SEARCHED_REFERENCE_SIZE,
    build_thumbnail,
    compute_correlation,
    encode_reference,
    flatten_picture,
)
from pytest_rea.readings.media.measurements.tones import measure_picture, measure_sharpness
from pytest_rea.readings.media.regions.added_marks import find_offset
from pytest_rea.readings.media.regions.picture_edits import crop_to_aspect, decode_pictures
from pytest_rea.readings.media.regions.picture_grids import PixelBox
from pytest_rea.readings.normalization import Json

# A source is accepted above the first correlation. Above the second, no other orientation or crop is tried.
MIN_CORRELATION, CERTAIN_CORRELATION = 0.5, 0.995
# Among all the crops of a source, some resemble any picture a little.
MIN_CROP_CORRELATION = 0.85
# The reference of a crop shows this share of the crop's size beyond each edge.
CROP_MARGIN_SHARE = 0.25
# The largest residual of an attempt that shows the same picture. The recording itself must stay below the second.
MAX_RESIDUAL, MAX_RECORDED_RESIDUAL = 20, 17
AXIS_SWAPS = (
    Image.Transpose.ROTATE_90,
    Image.Transpose.ROTATE_270,
    Image.Transpose.TRANSPOSE,
    Image.Transpose.TRANSVERSE,
)
# An edit that makes more new colours than this has calculated them, and did not choose them.
MAX_CHOSEN_COLOUR_COUNT = 16


class SourceWindow(NamedTuple):
    """The part `box` of `source`, after `transposition`, which the edited picture shows."""

    correlation: float
    source: Image.Image
    transposition: Image.Transpose | None
    box: PixelBox


class PictureOrigin(NamedTuple):
    """How an edited picture relates to its source, after any rotation or flip."""

    source_size: tuple[int, int]
    box: PixelBox
    is_scaled: bool
    # The options of the measurements reading that compare a picture with this source, and that reading of the end.
    reading_options: dict[str, Any]
    measurements: Json
    source_sharpness: Sequence[float]

    @property
    def is_global_edit(self) -> bool:
        """Whether the edit only changed the geometry and the tones of the whole source."""
        return bool(self.measurements["residual"] <= MAX_RECORDED_RESIDUAL)


def transpose_picture(picture: Image.Image, method: Image.Transpose | None) -> Image.Image:
    return picture if method is None else picture.transpose(method)


def iterate_scaled_windows(source: Image.Image, end_size: tuple[int, int], end: Image.Image) -> Iterator[SourceWindow]:
    """Yield the centred part of `source` with the proportions of `end_size`, in each orientation."""
    for is_swapped in (False, True):
        crop = crop_to_aspect(source, (end_size[1], end_size[0]) if is_swapped else end_size)
        thumbnail = build_thumbnail(crop)
        order = -1 if is_swapped else 1
        (source_width, source_height), (width, height) = source.size[::order], crop.size[::order]
        left, top = (source_width - width) // 2, (source_height - height) // 2
        for method in (None, *Image.Transpose):
            if (method in AXIS_SWAPS) == is_swapped:
                correlation = compute_correlation(transpose_picture(thumbnail, method), end)
                yield SourceWindow(correlation, source, method, (left, top, left + width, top + height))


def iterate_cropped_windows(source: Image.Image, end: Image.Image) -> Iterator[SourceWindow]:
    """Yield the part of `source` that is most like `end` at the same scale, in each orientation that has one."""
    source_plane, end_plane = source.convert("L"), end.convert("L")
    if source.width * source.height <= end.width * end.height:
        return
    end_thumbnail = build_thumbnail(end_plane)
    for method in (None, *Image.Transpose):
        turned = transpose_picture(source_plane, method)
        if offset := find_offset(turned, end_plane, max_deviation=math.inf):
            box = (*offset, offset[0] + end.width, offset[1] + end.height)
            yield SourceWindow(compute_correlation(build_thumbnail(turned, box), end_thumbnail), source, method, box)


def find_source_window(sources: Sequence[Image.Image], end: Image.Image) -> SourceWindow | None:
    thumbnail = build_thumbnail(end)
    windows = [window for source in sources for window in iterate_scaled_windows(source, end.size, thumbnail)]
    for source in sources:
        if max(window.correlation for window in windows) >= CERTAIN_CORRELATION:
            break
        for window in iterate_cropped_windows(source, end):
            if window.correlation >= MIN_CROP_CORRELATION:
                windows.append(window)
            if window.correlation >= CERTAIN_CORRELATION:
                break
    best = max(windows, key=lambda window: window.correlation, default=None)
    return best if best and best.correlation >= MIN_CORRELATION else None


@lru_cache(maxsize=4)
def find_picture_origin(end_data: bytes, source_files: tuple[bytes, ...]) -> PictureOrigin | None:
    """Return how the picture `end_data` was made from one of `source_files`, or None if it is like none of them."""
    end = flatten_picture(decode_pictures([end_data])[0])
    window = find_source_window(list(map(flatten_picture, decode_pictures(source_files))), end)
    if window is None:
        return None
    source = transpose_picture(window.source, window.transposition)
    left, top, right, bottom = window.box
    is_scaled = (right - left, bottom - top) != end.size
    options: dict[str, Any] = {"reference": encode_reference(build_thumbnail(source, window.box))}
    if not is_scaled and end.size != source.size:
        x_margin, y_margin = round(CROP_MARGIN_SHARE * end.width), round(CROP_MARGIN_SHARE * end.height)
        area = (
            max(left - x_margin, 0),
            max(top - y_margin, 0),
            min(right + x_margin, source.width),
            min(bottom + y_margin, source.height),
        )
        reference = source.resize(SEARCHED_REFERENCE_SIZE, Image.Resampling.LANCZOS, area)
        options = {"reference": encode_reference(reference), "reference_box": list(area)}
    sharpness = measure_sharpness(source.resize(end.size, Image.Resampling.LANCZOS, window.box))["sharpness"]
    return PictureOrigin(source.size, window.box, is_scaled, options, measure_picture(end, options), sharpness)


def count_new_colours(end_data: bytes, source_files: Sequence[bytes]) -> int:
    """Return how many colours of the picture `end_data` are in none of `source_files`."""
    end = flatten_picture(decode_pictures([end_data])[0])
    colours = {colour for _, colour in end.getcolors(end.width * end.height) or ()}
    for source in map(flatten_picture, decode_pictures(source_files)):
        colours.difference_update(colour for _, colour in source.getcolors(source.width * source.height) or ())
    return len(colours)
