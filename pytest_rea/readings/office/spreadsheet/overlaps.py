"""Whether a chart or another object hides cells that have content. This can be held where its place is open."""

from pytest_rea.readings.normalization import Json, present
from pytest_rea.readings.office.spreadsheet.areas import LAST_COLUMN, Area, column_letters, position
from pytest_rea.readings.office.spreadsheet.grid import Grid

# In points. They stand in where a file gives a length and not a cell.
DEFAULT_WIDTH, DEFAULT_HEIGHT = 64, 13


def column_at(x: float, grid: Grid) -> int:
    for column in range(1, LAST_COLUMN):
        grid.visit(1)
        x -= grid.columns.get(column_letters(column), {}).get("width", DEFAULT_WIDTH)
        if x < 0:
            return column
    return LAST_COLUMN


def area_under(place: Json, grid: Grid) -> Area:
    """Without the last row and column, into which the object may barely reach."""
    if "from" in place:
        top, left = position(place["from"])
    else:
        top, left = int(place.get("y", 0) // DEFAULT_HEIGHT) + 1, column_at(place.get("x", 0), grid)
    if "to" in place:
        bottom, right = position(place["to"])
    else:
        bottom = top + int(place.get("height", 0) // DEFAULT_HEIGHT)
        right = left + int(place.get("width", 0) // DEFAULT_WIDTH)
    return Area(top=top, left=left, bottom=bottom - 1, right=right - 1)


def with_overlap(drawn: Json, grid: Grid) -> Json:
    beneath = grid.within(area_under(drawn.get("place", {}), grid))
    return drawn | present(over_cells=any("value" in cell for *_, cell in beneath))
