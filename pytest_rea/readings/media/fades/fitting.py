"""Fits the standard fade curves to the amplitude envelope of a sound."""

import math
from collections.abc import Callable, Sequence
from itertools import product
from statistics import fmean
from typing import Annotated, Any

from pydantic import Field

from pytest_rea.grading.detail_grids import UNMEASURED, decode_grids
from pytest_rea.models import OMITTED, StoredModel
from pytest_rea.readings.media.regions.options import LEVELS_PER_DECIBEL
from pytest_rea.readings.normalization import Json

BLOCK_SECONDS, MAX_BLOCK_COUNT = 0.1, 600
# An envelope has the amplitude of each block, in parts of FULL_SCALE_AMPLITUDE. Its level in a grid is the other.
FULL_SCALE_AMPLITUDE, FULL_SCALE_LEVEL = 100_000, 240
MIN_ERROR_BLOCK_COUNT = 10
# Encoders pad a track by up to this much. The search stops at an offset with at most the given error.
OFFSETS_SECONDS = sorted((index * 0.03 for index in range(-5, 6)), key=abs)
ALIGNED_ERROR_PERCENT = 2
# An encoder may change the amplitude of the whole track by up to this factor.
MAX_LEVEL_FACTOR = 1.08
# The lengths that are tried differ by this factor.
LENGTH_FACTOR = 1.03
# The gain, from silence at 0 to full volume at 1, of the curves that editors offer.
CURVES: dict[str, Callable[[float], float]] = {
    "linear": lambda progress: progress,
    "quarter sine": lambda progress: math.sin(progress * math.pi / 2),
    "half sine": lambda progress: (1 - math.cos(progress * math.pi)) / 2,
    "inverted parabola": lambda progress: 1 - (1 - progress) ** 2,
    "quadratic": lambda progress: progress**2,
    "cubic": lambda progress: progress**3,
}

type Envelope = Annotated[
    list[Annotated[int, Field(ge=0, le=100 * FULL_SCALE_AMPLITUDE)]], Field(min_length=1, max_length=MAX_BLOCK_COUNT)
]


class FadeOptions(StoredModel):
    """The source's envelope from its start onwards, and from its end backwards."""

    fade_in: Envelope = OMITTED
    fade_out: Envelope = OMITTED


def compute_envelope(view: Any, direction: str, offset_seconds: float = 0) -> list[int]:
    """Return the envelope of the first sound track in the `media/2` reading `view`, which has `detail`.

    It runs backwards from the end if `direction` is `fade_out`, and is empty without a sound track. It skips
    `offset_seconds`, or starts with that much silence if the offset is negative.
    """
    grids = decode_grids(view["sound"][0].get("detail")) if view.get("sound") else []
    if not grids:
        return []
    loudness = grids[0]
    levels = loudness.levels[:: -1 if direction == "fade_out" else 1]
    cells_per_block = BLOCK_SECONDS / loudness.time.step * loudness.y.cell_count
    offset = round(offset_seconds / loudness.time.step) * loudness.y.cell_count
    levels = bytes(max(-offset, 0)) + levels[max(offset, 0) :]
    envelope = []
    for index in range(min(int(len(levels) / cells_per_block), MAX_BLOCK_COUNT)):
        block = levels[round(index * cells_per_block) : round((index + 1) * cells_per_block)]
        decibels = [(level - FULL_SCALE_LEVEL) / LEVELS_PER_DECIBEL for level in block if level != UNMEASURED]
        power = fmean([10 ** (value / 10) for value in decibels] or [0])
        envelope.append(round(FULL_SCALE_AMPLITUDE * math.sqrt(power)))
    return envelope


def fit_fade(envelope: Sequence[int], source_envelope: Sequence[int]) -> Json:
    """Return the length and the curve that best turn `source_envelope` into `envelope`, and the remaining error."""
    pairs = list(zip(envelope, source_envelope, strict=False))
    amplitudes = envelope[: len(pairs)]

    def compute_error(candidate: tuple[float, str]) -> float:
        seconds, curve = candidate
        gains = (CURVES[curve](min((index + 0.5) * BLOCK_SECONDS / seconds, 1)) for index in range(len(pairs)))
        expected = [gain * source for gain, (_, source) in zip(gains, pairs, strict=True)]
        scale = math.sumprod(amplitudes, expected) / (math.sumprod(expected, expected) or 1)
        scale = min(max(scale, 1 / MAX_LEVEL_FACTOR), MAX_LEVEL_FACTOR)
        return math.dist(amplitudes, [scale * amplitude for amplitude in expected]) ** 2

    # The shortest length is no fade at all.
    length_count = int(math.log(max(4 * len(pairs), 1), LENGTH_FACTOR)) + 1
    lengths = [BLOCK_SECONDS / 2 * LENGTH_FACTOR**index for index in range(length_count)]
    seconds, curve = min(product(lengths, CURVES), key=compute_error)
    # Relative to the fade alone, so that a long envelope does not dilute the error.
    energy = sum(source**2 for _, source in pairs[: max(round(seconds / BLOCK_SECONDS), MIN_ERROR_BLOCK_COUNT)])
    error = math.sqrt(compute_error((seconds, curve)) / energy) if energy else 1
    return {"seconds": round(seconds, 2), "curve": curve, "error_percent": round(100 * error, 1)}


def measure_fade(view: Any, direction: str, source_envelope: Sequence[int]) -> Json:
    """Return the result of `fit_fade` for the `media/2` reading `view`, at the offset that fits best."""
    fits = []
    for offset_seconds in OFFSETS_SECONDS:
        fits.append(fit_fade(compute_envelope(view, direction, offset_seconds), source_envelope))
        if fits[-1]["error_percent"] <= ALIGNED_ERROR_PERCENT:
            break
    return min(fits, key=lambda fit: fit["error_percent"])
