"""Locates a picture that was cropped and then scaled by an unknown factor in a reference picture."""

import math
from functools import cache, partial
from heapq import nsmallest
from itertools import product
from typing import NamedTuple

from PIL import Image, ImageChops

from pytest_rea.readings.media.measurements.reference import Edges

COARSE_SIZE, FINE_SIZE = (12, 12), (24, 24)
# The coarse search tries this many scales, each smaller by the factor, at offsets a fraction of the window apart.
SCALE_COUNT, SCALE_FACTOR, OFFSETS_PER_WINDOW, MAX_OFFSET_COUNT = 10, 0.87, 8, 24
# This many of its best windows are refined, until the step is below this many pixels of the reference.
CANDIDATE_COUNT, MIN_STEP = 3, 0.1
MAX_REFINEMENT_COUNT = 60


class CropSearch(NamedTuple):
    """A search in the pixels of `reference` for a window whose width is `aspect_ratio` times its height."""

    reference: Image.Image
    aspect_ratio: float

    @property
    def max_width(self) -> float:
        return min(self.reference.width, self.reference.height * self.aspect_ratio)

    def build_window(self, centre_x: float, centre_y: float, width: float) -> Edges:
        """Return the window of `width` inside the reference whose centre is nearest to the given one."""
        width = min(max(width, self.max_width / 10), self.max_width)
        height = width / self.aspect_ratio
        left = max(min(centre_x - width / 2, self.reference.width - width), 0)
        top = max(min(centre_y - height / 2, self.reference.height - height), 0)
        return left, top, min(left + width, self.reference.width), min(top + height, self.reference.height)

    def compute_difference(self, thumbnail: Image.Image, window: Edges) -> float:
        part = self.reference.resize(thumbnail.size, Image.Resampling.BILINEAR, window)
        levels = ImageChops.difference(part, thumbnail).convert("L").tobytes()
        return math.sumprod(levels, levels)

    def list_coarse_windows(self) -> list[Edges]:
        windows = []
        for index in range(SCALE_COUNT):
            width = self.max_width * SCALE_FACTOR**index
            x_centres = list_centres(self.reference.width, width)
            y_centres = list_centres(self.reference.height, width / self.aspect_ratio)
            windows += [self.build_window(x, y, width) for x, y in product(x_centres, y_centres)]
        return windows

    def refine_window(self, thumbnail: Image.Image, window: Edges) -> Edges:
        """Return the local optimum near `window`, by a pattern search over its centre and its width."""
        compute_difference = cache(partial(self.compute_difference, thumbnail))
        step = (window[2] - window[0]) / OFFSETS_PER_WINDOW / 2
        for _ in range(MAX_REFINEMENT_COUNT):
            x, y, width = (window[0] + window[2]) / 2, (window[1] + window[3]) / 2, window[2] - window[0]
            offsets = product((0, -step, step), repeat=3)
            neighbours = [self.build_window(x + dx, y + dy, width + 2 * dw) for dx, dy, dw in offsets]
            window = min(neighbours, key=compute_difference)
            if window == neighbours[0]:
                step /= 2
            if step < MIN_STEP:
                break
        return window


def list_centres(length: float, window_length: float) -> list[float]:
    """Return evenly spaced centres for a window of `window_length` along a side of `length`."""
    slack = max(length - window_length, 0)
    interval_count = min(round(slack / window_length * OFFSETS_PER_WINDOW), MAX_OFFSET_COUNT)
    if not interval_count:
        return [length / 2]
    return [window_length / 2 + slack * index / interval_count for index in range(interval_count + 1)]


def locate_scaled_crop(picture: Image.Image, reference: Image.Image, source_size: tuple[int, int]) -> Edges:
    """Return the window with the proportions of `picture` that is most like it, in the pixels of the source.

    `reference` shows the whole source, whose size is `source_size`.
    """
    x_scale, y_scale = source_size[0] / reference.width, source_size[1] / reference.height
    search = CropSearch(reference, picture.width / picture.height * y_scale / x_scale)
    coarse, fine = (picture.resize(size, Image.Resampling.BILINEAR) for size in (COARSE_SIZE, FINE_SIZE))
    windows = search.list_coarse_windows()
    candidates = nsmallest(CANDIDATE_COUNT, windows, key=lambda each: search.compute_difference(coarse, each))
    refined = [search.refine_window(fine, candidate) for candidate in candidates]
    left, top, right, bottom = min(refined, key=lambda each: search.compute_difference(fine, each))
    return left * x_scale, top * y_scale, right * x_scale, bottom * y_scale
