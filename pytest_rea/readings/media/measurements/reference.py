"""The thumbnail in the reading option `reference`, and the part of it that a cropped picture shows."""

import base64
import io
import statistics
from collections.abc import Sequence
from itertools import product
from typing import Annotated

from PIL import Image
from pydantic import Field

from pytest_rea.grading.measurements import COLOUR_WORD
from pytest_rea.models import OMITTED, StoredModel, require
from pytest_rea.readings.media.image.perceptual_hash import convert_to_eight_bits
from pytest_rea.readings.media.image.pixels import decoding, open_picture
from pytest_rea.readings.media.regions.options_model import Box
from pytest_rea.views.limits import Unreadable

# Pictures are compared at this size. A reference in which a crop is searched has twice as many cells on each side.
THUMBNAIL_SIZE, SEARCHED_REFERENCE_SIZE = (48, 48), (96, 96)
MAX_REFERENCE_SIDE, MAX_REFERENCE_LENGTH = 256, 200_000
MAX_SOURCE_SIDE = 1_000_000
JPEG_QUALITY = 96
# The search for a crop tries this many offsets on each side of the best so far, at ever smaller steps.
SEARCH_RADIUS, MIN_SEARCH_STEP = 4, 0.5

type Edges = tuple[float, float, float, float]


def flatten_picture(picture: Image.Image) -> Image.Image:
    """Return `picture` as RGB, on a white background."""
    if picture.mode == "RGB":
        return picture
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), convert_to_eight_bits(picture)).convert(
        "RGB"
    )


def build_thumbnail(picture: Image.Image, box: Edges | None = None) -> Image.Image:
    """Return the part `box` of `picture`, by default all of it, at THUMBNAIL_SIZE."""
    return picture.resize(THUMBNAIL_SIZE, Image.Resampling.BILINEAR, box)


def encode_reference(thumbnail: Image.Image) -> str:
    output = io.BytesIO()
    thumbnail.save(output, "JPEG", quality=JPEG_QUALITY, subsampling=0, optimize=True)
    return base64.b64encode(output.getvalue()).decode()


def decode_reference(text: str) -> Image.Image | None:
    """Return the picture in the base64 `text`, or None if there is none or it is too large."""
    try:
        with decoding():
            picture = open_picture(base64.b64decode(text, validate=True))
            return flatten_picture(picture.copy()) if max(picture.size) <= MAX_REFERENCE_SIDE else None
    except ValueError, Unreadable:
        return None


class ReferenceOptions(StoredModel):
    """The `reading_options` of the measurements reading."""

    # The part of the picture to measure.
    box: Box = OMITTED
    # The colour whose share of each quadrant is measured.
    colour: Annotated[str, require(COLOUR_WORD.fullmatch, "must be a colour such as #ff0000")] = OMITTED
    reference: Annotated[
        str,
        Field(max_length=MAX_REFERENCE_LENGTH),
        require(decode_reference, f"must be a picture of up to {MAX_REFERENCE_SIDE} pixels a side, in base64"),
    ] = OMITTED
    # The pixels of the source that `reference` shows. If given, the picture is located in them as an unscaled crop.
    reference_box: Box = OMITTED
    # The size of the source that `reference` shows whole. If given, the picture is located in it as a scaled crop.
    source_size: Annotated[list[Annotated[int, Field(gt=0, le=MAX_SOURCE_SIDE)]], Field(min_length=2, max_length=2)] = (
        OMITTED
    )


def compute_correlation(first: Image.Image, second: Image.Image) -> float:
    """Return the correlation of the brightness of two pictures of one size. It is 0 if either is uniform."""
    try:
        return statistics.correlation(first.convert("L").tobytes(), second.convert("L").tobytes())
    except statistics.StatisticsError:
        return 0


def extract_window(reference: Image.Image, reference_box: Sequence[float], window: Edges) -> Image.Image:
    """Return a thumbnail of `window`, which is in the same pixels as `reference_box` and inside it."""
    left, top, right, bottom = reference_box
    x_scale, y_scale = reference.width / (right - left), reference.height / (bottom - top)
    first_x, first_y = (window[0] - left) * x_scale, (window[1] - top) * y_scale
    last_x, last_y = (window[2] - left) * x_scale, (window[3] - top) * y_scale
    return build_thumbnail(reference, (first_x, first_y, min(last_x, reference.width), min(last_y, reference.height)))


def locate_crop(
    thumbnail: Image.Image, size: tuple[int, int], reference: Image.Image, reference_box: Sequence[float]
) -> Edges:
    """Return the window of `reference_box` that is most like a picture of `size`, whose thumbnail is `thumbnail`."""
    left, top, right, bottom = reference_box
    width, height = min(size[0], right - left), min(size[1], bottom - top)
    grey_thumbnail, grey_reference = thumbnail.convert("L"), reference.convert("L")

    def compute_match(window: Edges) -> float:
        return compute_correlation(grey_thumbnail, extract_window(grey_reference, reference_box, window))

    def list_offsets(centre: float, step: float, lowest: float, highest: float) -> list[float]:
        offsets = (centre + step * index for index in range(-SEARCH_RADIUS, SEARCH_RADIUS + 1))
        return sorted({min(max(offset, lowest), highest) for offset in offsets})

    x, y = (left + right - width) / 2, (top + bottom - height) / 2
    x_step, y_step = (x - left) / SEARCH_RADIUS, (y - top) / SEARCH_RADIUS
    while True:
        corners = product(list_offsets(x, x_step, left, right - width), list_offsets(y, y_step, top, bottom - height))
        window = max(((x, y, x + width, y + height) for x, y in corners), key=compute_match)
        if max(x_step, y_step) <= MIN_SEARCH_STEP:
            return window
        x, y, x_step, y_step = window[0], window[1], x_step / SEARCH_RADIUS, y_step / SEARCH_RADIUS
