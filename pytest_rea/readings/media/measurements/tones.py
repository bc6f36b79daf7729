"""Measures a picture's brightness, contrast, colour and sharpness, and how they differ from a reference picture's."""

import cmath
import math
from collections.abc import Mapping, Sequence
from statistics import fmean, pstdev
from typing import Any, NamedTuple

from PIL import Image, ImageChops, ImageStat

from pytest_rea.readings.media.image.perceptual_hash import build_reduced_planes, extract_fine_detail
from pytest_rea.readings.media.measurements.reference import (
    build_thumbnail,
    decode_reference,
    extract_window,
    flatten_picture,
    locate_crop,
)
from pytest_rea.readings.media.measurements.residuals import (
    MAX_LEVEL,
    compute_grey_residuals,
    compute_maximum,
    compute_minimum,
    compute_residual,
    match_blur,
)
from pytest_rea.readings.media.measurements.scaled_crops import locate_scaled_crop
from pytest_rea.readings.media.regions.picture_grids import clip_box, scale_box
from pytest_rea.readings.normalization import Json

NEUTRAL_CHROMA = 128
# Ratios are taken with this many levels added to both sides, so that noise in a flat picture counts for little.
NOISE_LEVELS = 1
# A picture whose colours vary by fewer levels has no hue to compare.
MIN_CHROMA_SPREAD = 4
# In levels of any channel.
MAX_COLOUR_DISTANCE = 70
EDGE_NAMES = ("left", "top", "right", "bottom")


class Tones(NamedTuple):
    """The statistics of a thumbnail, in levels."""

    brightness: float
    contrast: float
    # The mean colour: blueness is the real part, and redness the imaginary part.
    mean_chroma: complex
    # Each cell's colour less the mean.
    chroma_offsets: Sequence[complex]

    @property
    def chroma_spread(self) -> float:
        return math.sqrt(fmean(abs(offset) ** 2 for offset in self.chroma_offsets))


def compute_tones(thumbnail: Image.Image) -> Tones:
    luma, blueness, redness = (plane.tobytes() for plane in thumbnail.convert("YCbCr").split())
    chromas = [complex(blue, red) - NEUTRAL_CHROMA * (1 + 1j) for blue, red in zip(blueness, redness, strict=True)]
    mean_chroma = sum(chromas) / len(chromas)
    return Tones(fmean(luma), pstdev(luma), mean_chroma, [chroma - mean_chroma for chroma in chromas])


def compute_ratio(after: float, before: float) -> float:
    return (after + NOISE_LEVELS) / (before + NOISE_LEVELS)


def compute_excess_percent(ratio: float, explained_ratios: Sequence[float]) -> float:
    """Return by how many percent `ratio` lies outside the range of `explained_ratios`."""
    nearest = min(max(ratio, min(explained_ratios)), max(explained_ratios))
    return 100 * (ratio / nearest - 1)


def compute_changes(before: Tones, after: Tones) -> dict[str, float]:
    """Return the adjustments that turn `before` into `after`. Each omits what follows from those listed before it."""
    # Programs change the brightness by an offset, or by scaling the distance from black or from white.
    brightness_ratios = [
        1,
        compute_ratio(after.brightness, before.brightness),
        compute_ratio(MAX_LEVEL - after.brightness, MAX_LEVEL - before.brightness),
    ]
    contrast_ratio = compute_ratio(after.contrast, before.contrast)
    chroma_ratio = compute_ratio(after.chroma_spread, before.chroma_spread)
    cast = after.mean_chroma - before.mean_chroma * chroma_ratio
    hue = 0.0
    if min(before.chroma_spread, after.chroma_spread) >= MIN_CHROMA_SPREAD:
        pairs = zip(before.chroma_offsets, after.chroma_offsets, strict=True)
        hue = math.degrees(cmath.phase(sum(new * old.conjugate() for old, new in pairs)))
    return {
        "brightness": after.brightness - before.brightness,
        "contrast": compute_excess_percent(contrast_ratio, brightness_ratios),
        "saturation": compute_excess_percent(chroma_ratio, [*brightness_ratios, contrast_ratio]),
        "warmth": (cast.imag - cast.real) / math.sqrt(2),
        "tint": (cast.imag + cast.real) / math.sqrt(2),
        "hue": hue,
    }


def split_quadrants(picture: Image.Image) -> list[Image.Image]:
    """Return the top left, top right, bottom left and bottom right parts of `picture`."""
    width, height = math.ceil(picture.width / 2), math.ceil(picture.height / 2)
    corners = [(left, top) for top in (0, picture.height - height) for left in (0, picture.width - width)]
    return [picture.crop((left, top, left + width, top + height)) for left, top in corners]


def measure_colour_percent(picture: Image.Image, colour: str) -> list[float]:
    """Return the percentage of the pixels of each quadrant of `picture` that have about `colour`."""
    distances = compute_maximum(ImageChops.difference(picture, Image.new("RGB", picture.size, colour)))
    histograms = [quadrant.histogram() for quadrant in split_quadrants(distances)]
    return [round(100 * sum(counts[:MAX_COLOUR_DISTANCE]) / sum(counts), 2) for counts in histograms]


def measure_sharpness(picture: Image.Image) -> Json:
    """Return the `extract_fine_detail` of each quadrant of `picture`, and its `sharpness` relative to the contrast."""
    luma = build_reduced_planes(picture)[0]
    levels = [ImageStat.Stat(quadrant).rms[0] for quadrant in split_quadrants(extract_fine_detail(luma))]
    contrast = ImageStat.Stat(luma).stddev[0]
    return {
        "fine_detail": [round(level, 2) for level in levels],
        "sharpness": [round(math.log2(1 + 100 * level / (contrast + NOISE_LEVELS)), 2) for level in levels],
    }


def compare_with_reference(picture: Image.Image, thumbnail: Image.Image, options: Mapping[str, Any]) -> Json:
    """Return the measurements of `picture` that need the reading option `reference`."""
    reference = decode_reference(options["reference"])
    assert reference
    fields: Json = {}
    if reference_box := options.get("reference_box"):
        window = locate_crop(thumbnail, picture.size, reference, reference_box)
        reference = extract_window(reference, reference_box, window)
        left, top = round(window[0]), round(window[1])
        fields["crop"] = dict(zip(EDGE_NAMES, (left, top, left + picture.width, top + picture.height), strict=True))
    elif source_size := options.get("source_size"):
        window = locate_scaled_crop(picture, reference, source_size)
        reference = extract_window(reference, (0, 0, *source_size), window)
        fields["crop"] = dict(zip(EDGE_NAMES, map(round, window), strict=True))
        fields["aspect_ratio"] = round(picture.width / picture.height, 3)
    elif reference.size != thumbnail.size:
        reference = build_thumbnail(reference)
    residual = compute_residual(reference, thumbnail)
    row, column = divmod(residual.cell_index, thumbnail.width)
    x, y = (column + 0.5) * picture.width / thumbnail.width, (row + 0.5) * picture.height / thumbnail.height
    changes = compute_changes(compute_tones(match_blur(reference, thumbnail)), compute_tones(thumbnail))
    grey_residuals = compute_grey_residuals(reference, thumbnail)
    grey_formula = min(grey_residuals, key=grey_residuals.__getitem__)
    return fields | {
        "change": {name: round(value, 1) for name, value in changes.items()},
        "residual": round(residual.level, 1),
        "residual_position": [round(x), round(y)],
        "grey_formula": grey_formula,
        "grey_residual": round(grey_residuals[grey_formula], 1),
    }


def measure_picture(picture: Image.Image, options: Mapping[str, Any]) -> Json:
    """Return the measurements of `picture`. `options` are the reading's."""
    if "box" in options:
        picture = picture.crop(clip_box(scale_box(options["box"], 1), picture.size))
    picture = flatten_picture(picture)
    thumbnail = build_thumbnail(picture)
    tones = compute_tones(thumbnail)
    saturation = ImageChops.subtract(compute_maximum(picture), compute_minimum(picture))
    fields = {
        "brightness": round(tones.brightness, 1),
        "contrast": round(tones.contrast, 1),
        "saturation": round(ImageStat.Stat(saturation).mean[0], 1),
        "max_saturation": max(build_thumbnail(saturation).tobytes()),
        **measure_sharpness(picture),
    }
    if "colour" in options:
        fields["colour_percent"] = measure_colour_percent(picture, options["colour"])
    return fields | compare_with_reference(picture, thumbnail, options) if "reference" in options else fields
