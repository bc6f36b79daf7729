"""Cell addresses, and sets of cells as rectangles in one form however they were put together."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from pytest_rea.views.limits import Unreadable

LAST_COLUMN, LAST_ROW = 16_384, 1_048_576
MAX_PIECES = 2_000_000
CORNER = re.compile(r"\$?([A-Za-z]*)\$?(\d*)")


@lru_cache(maxsize=LAST_COLUMN)
def column_letters(column: int) -> str:
    return column_letters((column - 1) // 26) + chr(65 + (column - 1) % 26) if column > 0 else ""


@lru_cache(maxsize=LAST_COLUMN)
def column_number(letters: str) -> int:
    if not (letters.isascii() and letters.isalpha() and len(letters) <= 3):
        raise ValueError(f"{letters!r} is not a column")
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def position(address: str) -> tuple[int, int]:
    """The row and column of `B7`."""
    letters = address.rstrip("0123456789")
    return int(address[len(letters) :]), column_number(letters)


def address(row: int, column: int) -> str:
    return f"{column_letters(column)}{row}"


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    def __str__(self) -> str:
        if self.top == 1 and self.bottom == LAST_ROW:
            return f"{column_letters(self.left)}:{column_letters(self.right)}"
        if self.left == 1 and self.right == LAST_COLUMN:
            return f"{self.top}:{self.bottom}"
        first, last = address(self.top, self.left), address(self.bottom, self.right)
        return first if first == last else f"{first}:{last}"

    @property
    def rows(self) -> range:
        return range(self.top, self.bottom + 1)

    @property
    def columns(self) -> range:
        return range(self.left, self.right + 1)


def area_of(spelled: str) -> Area:
    """From `B2`, `$B$2:$C$9`, `B:C` or `2:9`."""
    corners = [CORNER.fullmatch(corner) for corner in spelled.split(":")]
    if not corners[0] or not corners[-1] or not spelled:
        raise ValueError(f"{spelled!r} is not a range")
    (first_letters, first_row), (last_letters, last_row) = corners[0].groups(), corners[-1].groups()
    top, bottom = sorted((int(first_row or 1), int(last_row or LAST_ROW)))
    left, right = sorted((column_number(first_letters or "A"), column_number(last_letters or "XFD")))
    return Area(top, left, min(bottom, LAST_ROW), min(right, LAST_COLUMN))


def by_strips(areas: list[Area]) -> list[tuple[int, int, list[int]]]:
    """Each run of columns that the same areas cover: its left, its right, and the places of those areas."""
    edges = sorted({area.left for area in areas} | {area.right + 1 for area in areas})
    strip_at = {edge: strip for strip, edge in enumerate(edges)}
    if sum(strip_at[area.right + 1] - strip_at[area.left] for area in areas) > MAX_PIECES:
        raise Unreadable(f"its ranges cut each other into more than {MAX_PIECES:,} pieces")
    covering: list[list[int]] = [[] for _ in edges]
    for place, area in enumerate(areas):
        for strip in range(strip_at[area.left], strip_at[area.right + 1]):
            covering[strip].append(place)
    return [(left, after - 1, covering[strip]) for strip, (left, after) in enumerate(pairwise(edges))]


def union(areas: Iterable[Area]) -> list[Area]:
    """The same list for the same cells: runs down each column, joined with like runs beside them."""
    given = sorted(set(areas))
    if len(given) < 2:
        return given
    joined: list[Area] = []
    beside: dict[tuple[int, int], int] = {}
    for left, right, covering in by_strips(given):
        runs: list[tuple[int, int]] = []
        for area in (given[place] for place in covering):
            if runs and area.top <= runs[-1][1] + 1:
                runs[-1] = runs[-1][0], max(runs[-1][1], area.bottom)
            else:
                runs.append((area.top, area.bottom))
        beside = {run: beside[run] for run in runs if run in beside}
        for run in runs:
            if run in beside:
                joined[beside[run]] = joined[beside[run]]._replace(right=right)
            else:
                beside[run] = len(joined)
                joined.append(Area(run[0], left, run[1], right))
    return joined


def spelled_areas(areas: Iterable[Area]) -> str:
    return " ".join(map(str, union(areas)))
