"""Axis-aligned rectangles, in points."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pytest_rea.views.limits import Unreadable

# Coverage is sampled on a grid of this many points in each direction.
SAMPLE_COUNT = 8
# Shapes that were aligned edge to edge overlap by up to this much after rounding.
EDGE_TOLERANCE = 1
MAX_OVERLAP_COUNT = 500_000


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def contains(self, x: float, y: float) -> bool:
        return self.x <= x <= self.x + self.width and self.y <= y <= self.y + self.height

    def resize(self, width: float, height: float) -> Box:
        """Return a box of this size with the same centre."""
        x, y = self.centre
        return Box(x - width / 2, y - height / 2, width, height)

    def rotate(self, degrees: float) -> Box:
        """Return the bounding box of this box after a rotation around its centre."""
        sine, cosine = abs(math.sin(math.radians(degrees))), abs(math.cos(math.radians(degrees)))
        return self.resize(self.width * cosine + self.height * sine, self.width * sine + self.height * cosine)


def compute_covered_fraction(box: Box, covers: Sequence[Box]) -> float:
    """Return approximately the fraction of `box` that is inside at least one of `covers`."""
    if not covers:
        return 0
    steps = [(index + 0.5) / SAMPLE_COUNT for index in range(SAMPLE_COUNT)]
    points = [(box.x + box.width * across, box.y + box.height * down) for across in steps for down in steps]
    return sum(any(cover.contains(x, y) for cover in covers) for x, y in points) / len(points)


def find_overlapping_pairs(boxes: Sequence[Box]) -> Iterator[tuple[int, int]]:
    """Yield the indexes of each two `boxes` that overlap, the lower index first.

    Raises:
        Unreadable: There are more than MAX_OVERLAP_COUNT pairs.
    """
    pair_count = 0
    active: list[tuple[int, float, float, float]] = []
    for index in sorted(range(len(boxes)), key=lambda index: boxes[index].x):
        box = boxes[index]
        left, top, bottom = box.x + EDGE_TOLERANCE, box.y + EDGE_TOLERANCE, box.bottom - EDGE_TOLERANCE
        active = [entry for entry in active if entry[1] > left]
        for other, _, other_top, other_bottom in active:
            if other_top < bottom and other_bottom > top:
                pair_count += 1
                yield min(index, other), max(index, other)
        if pair_count > MAX_OVERLAP_COUNT:
            raise Unreadable(f"more than {MAX_OVERLAP_COUNT:,} pairs of shapes overlap on one page")
        active.append((index, box.right, box.y, box.bottom))
