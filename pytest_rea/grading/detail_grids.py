"""The `detail` of a picture, a page or a track: grids of levels that are fine enough to tell one digit from another.

Two grids are compared cell by cell. A level is allowed anywhere in the range that the other grid has around the same
cell, so that an encoder's ringing, or a shift by a fraction of a cell, does not count as a difference.
"""

import base64
import json
import math
import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import product
from operator import sub
from typing import Any, NamedTuple

ENCODED_GRIDS = re.compile(r"detail:([A-Za-z0-9+/]+=*)")
MAX_GRID_BYTES = 1 << 27
# The distance of two grids whose widest gap equals their `tolerance`.
NEAR_DETAIL = 10
# The level of a cell that was not measured. Neither it nor its neighbours are compared.
UNMEASURED = 0
# Encoders pad the end of a track. `duration` has its own comparison.
MAX_EXTRA_SECONDS = 0.5
CELLS_PER_CHUNK = 64


class GridAxis(NamedTuple):
    """One dimension of a grid. `start` and `step` are in seconds, pixels or points."""

    cell_count: int
    start: float = 0
    # Zero for an axis that is no time or position, such as the frequency bands of a sound.
    step: float = 0
    # How many cells on each side are a cell's neighbours.
    radius: int = 0


class DetailGrid(NamedTuple):
    # What the levels measure, as in "brightness".
    quantity: str
    time: GridAxis
    y: GridAxis
    x: GridAxis
    # The share of the way from a cell's level to its neighbours' levels that its range covers.
    reach: float
    # The widest gap, in levels, that another encoder causes.
    tolerance: float
    # One byte for each cell, in the order of the axes.
    levels: bytes

    def get_coordinates(self, index: int) -> tuple[int, int, int]:
        frame, index_in_frame = divmod(index, self.y.cell_count * self.x.cell_count)
        return frame, *divmod(index_in_frame, self.x.cell_count)

    def list_neighbours(self, index: int) -> list[int]:
        """Return the indexes of the cells around the cell `index`, and `index` itself."""
        ranges = [
            range(max(0, coordinate - axis.radius), min(axis.cell_count, coordinate + axis.radius + 1))
            for axis, coordinate in zip((self.time, self.y, self.x), self.get_coordinates(index), strict=True)
        ]
        height, width = self.y.cell_count, self.x.cell_count
        return [(frame * height + row) * width + column for frame, row, column in product(*ranges)]

    def describe_cell(self, index: int) -> str:
        """Return the time and the position of the cell `index`, as in "3:31.2, x=120, y=40"."""
        seconds, y, x = (
            axis.start + (coordinate + 0.5) * axis.step
            for axis, coordinate in zip((self.time, self.y, self.x), self.get_coordinates(index), strict=True)
        )
        parts = []
        if self.time.step:
            parts.append(format_seconds(seconds))
        if self.x.step:
            parts.append(f"x={x:.0f}, y={y:.0f}")
        return ", ".join(parts)


class DetailDifference(NamedTuple):
    distance: float
    # As in "brightness differs near x=120, y=40". Empty if the distance is zero or infinite.
    description: str = ""


def format_seconds(seconds: float) -> str:
    minutes, rest = divmod(round(seconds, 1), 60)
    return f"{minutes:.0f}:{rest:04.1f}"


def encode_grids(grids: Sequence[DetailGrid]) -> str:
    header = json.dumps([grid[:-1] for grid in grids]).encode()
    packed = zlib.compress(header + b"\n" + b"".join(grid.levels for grid in grids), 1)
    return f"detail:{base64.b64encode(packed).decode()}"


def decode_grids(value: Any) -> list[DetailGrid]:
    """Return the grids that `encode_grids` made into `value`, or none if `value` is anything else."""
    match = ENCODED_GRIDS.fullmatch(value) if isinstance(value, str) else None
    if match is None:
        return []
    grids = []
    try:
        header, _, levels = zlib.decompressobj().decompress(base64.b64decode(match[1]), MAX_GRID_BYTES).partition(b"\n")
        offset = 0
        for quantity, *axis_fields, reach, tolerance in json.loads(header):
            time, y, x = (GridAxis(*fields) for fields in axis_fields)
            end = offset + time.cell_count * y.cell_count * x.cell_count
            grids.append(DetailGrid(quantity, time, y, x, reach, tolerance, levels[offset:end]))
            offset = end
    except (ValueError, TypeError, zlib.error):
        return []
    return grids if offset == len(levels) else []


def have_same_shape(one: DetailGrid, other: DetailGrid) -> bool:
    extra_seconds = abs(one.time.cell_count - other.time.cell_count) * one.time.step
    has_same_frames = (one.y.cell_count, one.x.cell_count) == (other.y.cell_count, other.x.cell_count)
    return one.quantity == other.quantity and has_same_frames and extra_seconds <= MAX_EXTRA_SECONDS


def are_comparable(grids: Sequence[DetailGrid], other_grids: Sequence[DetailGrid]) -> bool:
    pairs = zip(grids, other_grids, strict=False)
    return 0 < len(grids) == len(other_grids) and all(have_same_shape(*pair) for pair in pairs)


def measure_cell_gap(shorter: DetailGrid, longer: DetailGrid, index: int) -> float:
    """Return how far either grid's level at `index` lies outside the other's range around that cell."""
    neighbours = shorter.list_neighbours(index)
    gap = 0.0
    for own, other in ((shorter.levels, longer.levels), (longer.levels, shorter.levels)):
        levels = [other[neighbour] for neighbour in neighbours]
        lowest, highest, centre = min(levels), max(levels), other[index]
        if lowest == UNMEASURED:
            return 0
        low = centre + shorter.reach * (lowest - centre)
        high = centre + shorter.reach * (highest - centre)
        gap = max(gap, low - own[index], own[index] - high)
    return gap


def find_gaps(
    one: DetailGrid, other: DetailGrid, min_gap: float, only_wider: bool = False
) -> Iterator[tuple[int, float]]:
    """Yield the index and the gap of each cell whose gap exceeds `min_gap`, in two grids of the same shape.

    With `only_wider`, yield only the gaps that are wider than all before them, which is much faster.
    """
    shorter, longer = sorted((one, other), key=lambda grid: len(grid.levels))
    for start in range(0, len(shorter.levels), CELLS_PER_CHUNK):
        chunk, other_chunk = (grid.levels[start : start + CELLS_PER_CHUNK] for grid in (shorter, longer))
        # A gap is never wider than the plain difference of the two levels.
        if chunk == other_chunk or max(map(abs, map(sub, chunk, other_chunk))) <= min_gap:
            continue
        for index, difference in enumerate(map(sub, chunk, other_chunk), start):
            if abs(difference) > min_gap and (gap := measure_cell_gap(shorter, longer, index)) > min_gap:
                yield index, gap
                if only_wider:
                    min_gap = gap


def compare_grids(grids: Sequence[DetailGrid], other_grids: Sequence[DetailGrid]) -> DetailDifference:
    """Return the widest gap between two details, scaled so that a grid's `tolerance` is NEAR_DETAIL.

    A distance up to half of NEAR_DETAIL is reported as zero, since measuring it would take a visit to most cells.
    """
    if not are_comparable(grids, other_grids):
        return DetailDifference(math.inf)
    widest = DetailDifference(0)
    for grid, other in zip(grids, other_grids, strict=True):
        min_gap = max(widest.distance / NEAR_DETAIL, 0.5) * grid.tolerance
        for index, gap in find_gaps(grid, other, min_gap, only_wider=True):
            description = f"{grid.quantity} differs near {grid.describe_cell(index)}"
            widest = DetailDifference(NEAR_DETAIL * gap / grid.tolerance, description)
    return widest
