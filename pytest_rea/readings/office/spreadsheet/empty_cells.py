"""Cells and rows that hold nothing, as a few ranges however many there are."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache, partial

from pytest_rea.readings.normalization import Json
from pytest_rea.readings.office.spreadsheet.areas import (
    LAST_COLUMN,
    LAST_ROW,
    Area,
    by_strips,
    column_number,
    spelled_areas,
)
from pytest_rea.readings.office.spreadsheet.grid import Grid

# Some of a format's items, in order. Unlike a format, it can be a key.
Items = tuple[tuple[str, object], ...]
Run = tuple[int, int, Items]
SHOWN_WHEN_EMPTY = ("fill", "pattern", "border", "border_style", "border_colour")
# Where the sheets of other programs and versions end.
OTHER_LAST_COLUMNS, OTHER_LAST_ROWS = (256, 1024, 1025), (65_536,)
# Deleting columns or rows shifts unformatted ones into the sheet beyond these.
FAR_COLUMN, FAR_ROW = 16_000, 1_000_000


def layer(own: Json, is_shown: bool) -> Items:
    return tuple(sorted(item for item in own.items() if (item[0] in SHOWN_WHEN_EMPTY) == is_shown))


def to_the_edges(area: Area) -> Area:
    """Extend `area` to each edge of the sheet that it reaches in some program, or reached before a deletion."""
    reaches_bottom = area.bottom in OTHER_LAST_ROWS or area.top < FAR_ROW <= area.bottom
    reaches_right = area.right in OTHER_LAST_COLUMNS or area.left < FAR_COLUMN <= area.right
    bottom = LAST_ROW if reaches_bottom else min(area.bottom, LAST_ROW)
    right = LAST_COLUMN if reaches_right else min(area.right, LAST_COLUMN)
    return Area(area.top, area.left, bottom, right)


def painted(strokes: list[Run]) -> Iterator[Run]:
    """What shows of runs down a column, each of which covers those before it."""
    edges = sorted({top for top, _, _ in strokes} | {bottom + 1 for _, bottom, _ in strokes})
    place = {edge: index for index, edge in enumerate(edges)}
    shown: list[Items] = [()] * len(edges)
    for top, bottom, items in strokes:
        shown[place[top] : place[bottom + 1]] = [items] * (place[bottom + 1] - place[top])
    start = 0
    for index in range(1, len(edges)):
        if shown[index] != shown[start]:
            if shown[start]:
                yield edges[start], edges[index] - 1, shown[start]
            start = index


class Layer:
    """The part of each format that shows on an empty cell, or else the part that waits for a value."""

    def __init__(self, grid: Grid, is_shown: bool) -> None:
        self.grid = grid
        self.is_shown = is_shown
        self.strokes: list[tuple[Area, Items]] = []
        for area, own in grid.empty_formats:
            if not own and (area.left > FAR_COLUMN or area.top > FAR_ROW):
                continue
            self.add_stroke(to_the_edges(area), layer(own, is_shown))
        self.in_row = cache(partial(formats_in_row, grid, is_shown))
        self.filled: defaultdict[int, dict[int, Items]] = defaultdict(dict)

    def add_stroke(self, area: Area, items: Items) -> None:
        """Rows that are formatted alike become one stroke."""
        if self.strokes and self.strokes[-1][1] == items:
            last = self.strokes[-1][0]
            if (last.left, last.right, last.bottom + 1) == (area.left, area.right, area.top):
                self.strokes[-1] = last._replace(bottom=area.bottom), items
                return
        self.strokes.append((area, items))

    def areas(self) -> dict[Items, list[Area]]:
        touched = [area for area, items in self.strokes if items]
        if not touched:
            return {}
        for row, cells in self.grid.cells.items():
            for letters, cell in cells.items():
                if "value" in cell or "formula" in cell:
                    own = cell.get("format")
                    self.filled[column_number(letters)][row] = layer(own, self.is_shown) if own else ()
        found: defaultdict[Items, list[Area]] = defaultdict(list)
        # Each column with content is a strip of its own.
        columns = [Area(1, column, 1, column) for column in self.filled]
        for left, right, covering in by_strips([area for area, _ in self.strokes] + columns):
            strokes = [self.strokes[place] for place in covering if place < len(self.strokes)]
            if any(items for _, items in strokes):
                for top, bottom, items in self.runs(strokes, self.filled.get(left, {})):
                    found[items].append(Area(top, left, bottom, right))
        return found

    def runs(self, strokes: list[tuple[Area, Items]], filled: dict[int, Items]) -> Iterator[Run]:
        """A run goes on through filled cells of the same format, so that typing into it does not change it."""
        runs = [(area.top, area.bottom, items) for area, items in strokes if area.top <= area.bottom]
        # A tall run paints over many others, though at little cost for each.
        painting = sum(min(bottom - top, len(runs) + len(filled)) for top, bottom, _ in runs)
        self.grid.visit(len(filled) + painting // 100)
        in_column = frozenset(filled.values())
        for top, bottom, items in painted(runs + [(row, row, items) for row, items in filled.items()]):
            if top in filled and all(row in filled for row in range(top, bottom + 1)):
                continue
            is_continued = continues(items, in_column) or (bottom < LAST_ROW and continues(items, self.in_row(top)))
            if self.is_shown or not is_continued:
                yield top, bottom, items


def formats_in_row(grid: Grid, is_shown: bool, row: int) -> frozenset[Items]:
    cells = grid.cells.get(row, {}).values()
    return frozenset(layer(cell["format"], is_shown) for cell in cells if "format" in cell)


@lru_cache(maxsize=4096)
def continues(items: Items, others: frozenset[Items]) -> bool:
    """Bold on a whole row or column looks the same as bold on its filled cells."""
    return any(set(items) <= set(other) for other in others)


def empty_cells(grid: Grid) -> list[Json]:
    found = [
        (min(areas), {"range": spelled_areas(areas), "format": dict(items)})
        for is_shown in (True, False)
        for items, areas in Layer(grid, is_shown).areas().items()
    ]
    return [entry for _, entry in sorted(found, key=lambda pair: pair[0])]


def empty_rows(grid: Grid) -> dict[str, Json]:
    """The heights and hiding of rows that `rows` does not list."""
    runs = [(rows.start, min(rows.stop - 1, LAST_ROW), tuple(own.items())) for rows, own in grid.row_runs if own]
    runs += [(row, row, tuple(own.items())) for row, own in grid.row_details.items() if not grid.cells.get(row)]
    if not runs:
        return {}
    listed: list[Run] = [(row, row, ()) for row, cells in grid.cells.items() if cells]
    grid.visit(sum(min(max(bottom - top, 0), len(runs) + len(listed)) for top, bottom, _ in runs) // 100)
    return {
        f"{top}:{bottom}": dict(items)
        for top, bottom, items in painted([run for run in runs if run[0] <= run[1]] + listed)
    }
