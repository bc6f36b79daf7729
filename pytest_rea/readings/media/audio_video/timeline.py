"""Measurements over time, as the rows of a likeness."""

import numpy as np
from numpy.typing import NDArray

from pytest_rea.grading.detail_grids import UNMEASURED
from pytest_rea.grading.similarity import PerceptualHash
from pytest_rea.views.limits import Unreadable

Levels = NDArray[np.float64]

MAX_HOURS = 3
MAX_VIDEO_HOURS = 1


def refuse_long(seconds: float, max_hours: int = MAX_HOURS) -> None:
    if seconds > max_hours * 3600:
        raise Unreadable(f"it lasts more than {max_hours} {'hour' if max_hours == 1 else 'hours'}")


class Timeline:
    """The mean of the measurements in each interval of `step` seconds, from the start of a track to its end."""

    def __init__(self, row_length: int, step: float) -> None:
        self.step = step
        self.full_rows: list[NDArray[np.float32]] = []
        self.total: Levels = np.zeros(row_length)
        self.row_start = 0.0
        self.now = 0.0

    def hold(self, levels: Levels, until: float) -> None:
        """Record that the measurements are `levels` from the current time to `until`."""
        refuse_long(until)
        while self.now < until:
            reached = min(until, self.row_start + self.step)
            self.total += levels * (reached - self.now)
            self.now = reached
            if reached == self.row_start + self.step:
                self.full_rows.append((self.total / self.step).astype(np.float32))
                self.total = np.zeros_like(self.total)
                self.row_start = reached

    def rows(self) -> Levels:
        """Return a row for each interval. The last is included if it is half filled, or is the only one."""
        filled = self.now - self.row_start
        if self.full_rows and filled < self.step / 2:
            return np.array(self.full_rows)
        return np.array([*self.full_rows, self.total / (filled or self.step)])


def quantize_levels(levels: Levels) -> NDArray[np.uint8]:
    """Return `levels` as the cells of a detail grid, none of which is UNMEASURED."""
    return levels.clip(UNMEASURED + 1, 255).round().astype(np.uint8)


def compute_timeline_hash(rows: Levels, reach: float) -> str:
    """Return the perceptual hash of `rows`. Each range extends by the share `reach` to its neighbours in time."""
    padded = np.concatenate([rows[:1], rows, rows[-1:]])
    reached = [rows + reach * (neighbours - rows) for neighbours in (padded[:-2], rows, padded[2:])]
    levels = np.stack(reached).clip(0, 255).round().astype(np.uint8)
    lows = levels.min(axis=0)
    return PerceptualHash(rows.shape[1], lows.tobytes(), (levels.max(axis=0) - lows).tobytes()).spelled()
