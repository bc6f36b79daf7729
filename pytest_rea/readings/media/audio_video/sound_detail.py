"""Measures the `detail` and the `regions` of a sound track, in each of its channels."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pytest_rea.grading.detail_grids import UNMEASURED, DetailGrid, GridAxis, encode_grids
from pytest_rea.readings.media.audio_video.timeline import Levels, quantize_levels
from pytest_rea.readings.media.regions.options import LEVELS_PER_DECIBEL, DetailOptions, Region
from pytest_rea.readings.normalization import Json

SLICES_PER_HOP = 4
FULL_SCALE_LEVEL = 240
# Floors, as shares of a power: an encoder's noise stays below them. A fade is judged by its louder part.
FLOOR_OF_TRACK, FLOOR_OF_FRAME, FLOOR_OF_VOLUME, FLOOR_OF_FADE = 5e-4, 2e-2, 1e-2, 1e-1
MIN_FLOOR = 1e-7
# A region is measured with this much of its surroundings, which its outermost rows need as neighbours.
CONTEXT_SECONDS = 0.5


class Measurement(NamedTuple):
    quantity: str
    # By row, channel and frequency band, with the floor added.
    power: Levels
    step: float
    radius: int
    tolerance_decibels: float


def smooth_rows(power: Levels, row_count: int) -> Levels:
    """Return the mean of `power` in a Hann window of `row_count` rows around each row. `row_count` is odd."""
    window = np.hanning(row_count + 2)[1:-1]
    padded = np.pad(power, [(row_count // 2, row_count // 2), (0, 0), (0, 0)], mode="edge")
    smoothed: Levels = sliding_window_view(padded, row_count, axis=0) @ (window / window.sum())
    return smoothed


def build_grid(measurement: Measurement, seconds: Sequence[float], ignored_regions: Sequence[Region]) -> DetailGrid:
    """Return the rows of `measurement` from `seconds[0]` to `seconds[1]`, without those in `ignored_regions`."""
    quantity, power, step, radius, tolerance_decibels = measurement
    levels = quantize_levels(FULL_SCALE_LEVEL + LEVELS_PER_DECIBEL * 10 * np.log10(power))
    times = (np.arange(len(levels)) + 0.5) * step
    for region in ignored_regions:
        levels[(times >= region.seconds[0]) & (times <= region.seconds[1])] = UNMEASURED
    first_row, last_row = np.searchsorted(times, seconds)
    # Rows at either end lack neighbours, and encoders pad them differently.
    levels = np.pad(levels[first_row:last_row], [(1, 1), (0, 0), (0, 0)], constant_values=UNMEASURED)
    row_count, channel_count, band_count = levels.shape
    time = GridAxis(row_count, (int(first_row) - 1) * step, step, radius)
    tolerance = tolerance_decibels * LEVELS_PER_DECIBEL
    return DetailGrid(quantity, time, GridAxis(channel_count), GridAxis(band_count), 1, tolerance, levels.tobytes())


class SoundDetail:
    def __init__(self, options: DetailOptions, hop_seconds: float, encoder_delay: float) -> None:
        self.options = options
        self.hop_seconds = hop_seconds
        self.encoder_delay = encoder_delay
        # In consecutive pieces: the power by slice and channel, and the power by hop, channel and band.
        self.slice_powers: list[Levels] = []
        self.band_powers: list[Levels] = []

    def add_hops(self, start: float, samples: Levels, band_powers: Levels) -> None:
        """Add the hops that begin at `start` seconds. Both arrays are indexed by hop, then by channel."""
        hop_count, channel_count, band_count = band_powers.shape
        if not self.band_powers:
            delay_hops = round(start / self.hop_seconds)
            self.slice_powers.append(np.zeros((delay_hops * SLICES_PER_HOP, channel_count)))
            self.band_powers.append(np.zeros((delay_hops, channel_count, band_count)))
        slice_powers = (samples**2).reshape(hop_count, channel_count, SLICES_PER_HOP, -1).mean(axis=3)
        self.slice_powers.append(slice_powers.swapaxes(1, 2).reshape(-1, channel_count))
        self.band_powers.append(band_powers)

    def build_fields(self) -> Json:
        if not self.band_powers:
            return {}
        hop, slice_seconds = self.hop_seconds, self.hop_seconds / SLICES_PER_HOP
        bands, slices = np.concatenate(self.band_powers), np.concatenate(self.slice_powers)[:, :, np.newaxis]
        if len(bands) * hop > self.encoder_delay + hop:
            bands, slices = (
                bands[round(self.encoder_delay / hop) :],
                slices[round(self.encoder_delay / slice_seconds) :],
            )
        # A percentile, since a short and loud edit would move the mean.
        typical = max(float(np.percentile(slices.max(axis=1), 75)), float(slices.mean()) / 10)
        track_floor = FLOOR_OF_TRACK * typical + MIN_FLOOR
        bands = smooth_rows(bands, 3)
        # Loud sound also masks its neighbours in time, so the depth of a short pause does not depend on the hops.
        loudest_channel = bands.sum(axis=2, keepdims=True).max(axis=1, keepdims=True)
        bands += track_floor + FLOOR_OF_FRAME * smooth_rows(loudest_channel, 9)
        slices += FLOOR_OF_FRAME * slices.max(axis=1, keepdims=True)
        volume = smooth_rows(slices, 25)[SLICES_PER_HOP // 2 :: SLICES_PER_HOP] + MIN_FLOOR
        measurements = [
            Measurement("loudness", smooth_rows(slices, 3) + track_floor, slice_seconds, 4, 5),
            Measurement("volume", volume + FLOOR_OF_VOLUME * typical, hop, 1, 2),
            Measurement("spectrum", bands, hop, 1, 5),
        ]
        fade = Measurement("fade", volume + FLOOR_OF_FADE * typical, hop, 0, 3)

        fields: Json = {}
        if self.options.detail:
            ignored_regions = [*self.options.regions, *self.options.ignored_regions]
            fields["detail"] = encode_grids([build_grid(each, (0, math.inf), ignored_regions) for each in measurements])
        for region in self.options.regions:
            seconds = region.seconds[0] - CONTEXT_SECONDS, region.seconds[1] + CONTEXT_SECONDS
            grids = [build_grid(each, seconds, ()) for each in ([fade] if region.is_fade else measurements)]
            fields.setdefault("regions", []).append(encode_grids(grids))
        return fields
