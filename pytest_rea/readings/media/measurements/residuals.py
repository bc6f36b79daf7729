"""How far a picture is from being its reference with other tones: the part of it that no global adjustment explains."""

from collections.abc import Callable, Sequence
from math import sumprod
from operator import mul
from typing import NamedTuple

from PIL import Image, ImageChops, ImageFilter

from pytest_rea.readings.media.measurements.reference import compute_correlation
from pytest_rea.readings.media.regions.grey_slack import REC_601_WEIGHTS, REC_709_WEIGHTS, compute_luminance

MAX_LEVEL = 255
# A tone curve is straight between these shares of the range.
CURVE_KNOTS = (0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9)
# An error in one channel counts for this share of one in brightness, since encoders store colour coarsely.
CHANNEL_ERROR_WEIGHT = 0.5
# The share of the range of levels around a cell by which resampling and a tone curve may move it.
EDGE_SLACK = 0.2
# A formula that takes a pixel's highest channel gives another result on a cell that mixes two colours.
EXTREME_SLACK_FACTOR = 2.5
# The radii, in cells, by which the picture may be more blurred than its reference.
BLUR_RADII = (0, 0.4, 0.6, 0.8, 1, 1.3, 1.6, 2)
# This keeps the fit solvable where the features are dependent, as the channels of a grey picture are.
RIDGE_WEIGHT = 1e-4
# The mean error counts like an error this many times as large in one cell.
MEAN_ERROR_WEIGHT = 5


class Residual(NamedTuple):
    # In levels, from 0 to 255.
    level: float
    # The index of the cell with the largest error.
    cell_index: int = 0


def compute_maximum(picture: Image.Image) -> Image.Image:
    red, green, blue = picture.split()
    return ImageChops.lighter(ImageChops.lighter(red, green), blue)


def compute_minimum(picture: Image.Image) -> Image.Image:
    red, green, blue = picture.split()
    return ImageChops.darker(ImageChops.darker(red, green), blue)


GREY_FORMULAS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "Rec. 601 luma": lambda picture: picture.convert("L", REC_601_WEIGHTS),
    "Rec. 709 luma": lambda picture: picture.convert("L", REC_709_WEIGHTS),
    "luminance": compute_luminance,
    "average": lambda picture: picture.convert("L", (1 / 3, 1 / 3, 1 / 3, 0)),
    "lightness": lambda picture: Image.blend(compute_minimum(picture), compute_maximum(picture), 0.5),
    "value": compute_maximum,
}


def list_edge_slacks(*pictures: Image.Image) -> list[float]:
    """Return, for each cell, by how much it may be off since it is on an edge in any of `pictures`."""
    ranges = []
    for picture in pictures:
        spread = ImageChops.subtract(picture.filter(ImageFilter.MaxFilter(3)), picture.filter(ImageFilter.MinFilter(3)))
        ranges.append(compute_maximum(spread.convert("RGB")).tobytes())
    return [EDGE_SLACK * max(levels) for levels in zip(*ranges, strict=True)]


def summarize_errors(errors: Sequence[float], slacks: Sequence[float]) -> Residual:
    excesses = [max(abs(error) - slack, 0) for error, slack in zip(errors, slacks, strict=True)]
    largest = max(excesses)
    return Residual(max(largest, MEAN_ERROR_WEIGHT * sum(excesses) / len(excesses)), excesses.index(largest))


def solve_least_squares(features: Sequence[Sequence[float]], targets: Sequence[float]) -> list[float]:
    """Return the weights of the sum of `features` that is nearest to `targets`, by Gauss-Jordan elimination."""
    rows = [[*(sumprod(feature, other) for other in features), sumprod(feature, targets)] for feature in features]
    for index, row in enumerate(rows):
        row[index] += RIDGE_WEIGHT
    for index in range(len(rows)):
        pivot = [value / rows[index][index] for value in rows[index]]
        rows = [[value - row[index] * unit for value, unit in zip(row, pivot, strict=True)] for row in rows]
        rows[index] = pivot
    return [row[-1] for row in rows]


def list_fit_errors(features: Sequence[Sequence[float]], levels: bytes) -> list[float]:
    """Return how far each of `levels` is from the weighted sum of `features` that is nearest to them."""
    weights = solve_least_squares(features, list(levels))
    errors = []
    for level, cell in zip(levels, zip(*features, strict=True), strict=True):
        errors.append(level - min(max(sumprod(weights, cell), 0), MAX_LEVEL))
    return errors


def match_blur(reference: Image.Image, thumbnail: Image.Image) -> Image.Image:
    """Return `reference` with the blur that makes it most like `thumbnail`."""
    candidates = [reference.filter(ImageFilter.GaussianBlur(radius)) for radius in BLUR_RADII]
    return max(candidates, key=lambda candidate: compute_correlation(candidate, thumbnail))


def compute_residual(reference: Image.Image, thumbnail: Image.Image) -> Residual:
    """Return what remains of `thumbnail` after the best mix of the channels of `reference`, and the best tone curve.

    A negative or a uniform picture has the largest residual.
    """
    if compute_correlation(reference, thumbnail) <= 0:
        return Residual(MAX_LEVEL)
    reference = match_blur(reference, thumbnail)
    planes = (*reference.split(), compute_minimum(reference), compute_maximum(reference))
    linear_features = [[level / MAX_LEVEL for level in plane.tobytes()] for plane in planes]
    channel_errors = []
    for own_feature, channel in zip(linear_features, thumbnail.split(), strict=False):
        curve_features = [[max(value - knot, 0) for value in own_feature] for knot in CURVE_KNOTS]
        products = [list(map(mul, own_feature, other, strict=True)) for other in linear_features[-2:]]
        features = [[1.0] * len(own_feature), *linear_features, *curve_features, *products]
        channel_errors.append(list_fit_errors(features, channel.tobytes()))
    errors = []
    for cell_errors in zip(*channel_errors, strict=True):
        brightness_error = sumprod(REC_601_WEIGHTS[:3], cell_errors)
        errors.append(max(abs(brightness_error), CHANNEL_ERROR_WEIGHT * max(map(abs, cell_errors))))
    return summarize_errors(errors, list_edge_slacks(reference, thumbnail))


def compute_grey_residuals(reference: Image.Image, thumbnail: Image.Image) -> dict[str, float]:
    """Return how far the brightness of `thumbnail` is from `reference` made grey, for each of GREY_FORMULAS."""
    levels, slacks = thumbnail.convert("L").tobytes(), list_edge_slacks(reference)
    residuals = {}
    for name, convert in GREY_FORMULAS.items():
        errors = [level - expected for level, expected in zip(levels, convert(reference).tobytes(), strict=True)]
        factor = EXTREME_SLACK_FACTOR if name in ("lightness", "value") else 1
        residuals[name] = summarize_errors(errors, [factor * slack for slack in slacks]).level
    return residuals
