"""How far apart two values are, for the `near` option: two numbers, or the likenesses of two pictures or sounds.

A likeness is rows of cells: one row for a picture, and one for each moment of a sound or a video. A cell is the range
of levels, from 0 to 255, that another encoder could turn it into. `detail_grids.py` has the finer form.
"""

import base64
import math
import re
import zlib
from functools import lru_cache
from operator import add, sub
from typing import Any, NamedTuple

from pytest_rea.grading.detail_grids import ENCODED_GRIDS, DetailDifference, compare_grids, decode_grids, format_seconds
from pytest_rea.grading.measurements import compute_string_distance
from pytest_rea.grading.values import is_number

PERCEPTUAL_HASH = re.compile(r"likeness:([0-9]{1,6}):([A-Za-z0-9+/]+=*)")
# The seconds that a row stands for, by the length of a sound's rows and of a video's. A picture has one row.
SOUND_ROW_LENGTH, VIDEO_ROW_LENGTH = 24, 600
SECONDS_BY_ROW_LENGTH = {SOUND_ROW_LENGTH: 0.1, VIDEO_ROW_LENGTH: 0.2}
MAX_PERCEPTUAL_HASH_BYTES = 1 << 25
# Encoders pad the end of a sound, and round a cut to a frame.
MAX_EXTRA_ROWS = 3
# A faint change to the whole, such as a tint, counts like a change this many times as strong in one cell.
WEIGHT_OF_MEAN_GAP = 8


class PerceptualHash(NamedTuple):
    row_length: int
    lows: bytes
    # How far each cell's range reaches above its low.
    spans: bytes

    def spelled(self) -> str:
        return f"likeness:{self.row_length}:{base64.b64encode(zlib.compress(self.lows + self.spans)).decode()}"


def likeness_in(value: Any) -> PerceptualHash | None:
    match = PERCEPTUAL_HASH.fullmatch(value) if isinstance(value, str) else None
    if match is None:
        return None
    try:
        cells = zlib.decompressobj().decompress(base64.b64decode(match[2]), MAX_PERCEPTUAL_HASH_BYTES)
    except (ValueError, zlib.error):
        return None
    half = len(cells) // 2
    return PerceptualHash(int(match[1]), cells[:half], cells[half:]) if half else None


def is_likeness(value: Any) -> bool:
    """Return whether `value` is a likeness or a detail, whose text means nothing to a person."""
    return isinstance(value, str) and bool(PERCEPTUAL_HASH.fullmatch(value) or ENCODED_GRIDS.fullmatch(value))


def compare_hashes(one: PerceptualHash, other: PerceptualHash) -> DetailDifference:
    """Return the widest gap between two cells' ranges in levels, or the weighted mean gap if that is more."""
    if one.row_length != other.row_length or abs(len(one.lows) - len(other.lows)) > MAX_EXTRA_ROWS * one.row_length:
        return DetailDifference(math.inf)
    above = map(sub, one.lows, map(add, other.lows, other.spans))
    below = map(sub, other.lows, map(add, one.lows, one.spans))
    gaps = bytes(up if up > 0 else down if down > 0 else 0 for up, down in zip(above, below, strict=False))
    widest, weighted_mean = max(gaps), WEIGHT_OF_MEAN_GAP * sum(gaps) / len(gaps)
    if weighted_mean > widest:
        return DetailDifference(weighted_mean, "levels differ throughout")
    if len(gaps) > one.row_length and one.row_length in SECONDS_BY_ROW_LENGTH:
        seconds = gaps.index(widest) // one.row_length * SECONDS_BY_ROW_LENGTH[one.row_length]
        return DetailDifference(widest, f"levels differ most near {format_seconds(seconds)}")
    return DetailDifference(widest)


@lru_cache(maxsize=8)
def compare_likenesses(one: str, other: str) -> DetailDifference:
    """Compare two likenesses or two details. The cache serves the failure message, which asks again."""
    likeness, other_likeness = likeness_in(one), likeness_in(other)
    if likeness and other_likeness:
        return compare_hashes(likeness, other_likeness)
    if grids := decode_grids(one):
        return compare_grids(grids, decode_grids(other))
    return DetailDifference(math.inf)


def describe_distance(one: str, other: str) -> str:
    """Return the words that follow "found one", for a likeness `other` where `one` was expected."""
    distance, description = compare_likenesses(one, other)
    if math.isinf(distance):
        return "of another size or length"
    return f"at a distance of {distance:.3g}" + (f", whose {description}" if description else "")


def distance_between(one: Any, other: Any) -> float:
    """Infinite for values that have no measure."""
    if is_number(one) and is_number(other):
        return float(abs(one - other))
    if is_likeness(one) and is_likeness(other):
        return compare_likenesses(one, other).distance
    if isinstance(one, str) and isinstance(other, str):
        return compute_string_distance(one, other)
    return math.inf
