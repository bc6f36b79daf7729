"""The borders of merged ranges.

Excel stores each edge on the cells along it. Calc stores all four on the first cell, and so does the reading.
"""

from collections import defaultdict

from pytest_rea.readings.normalization import BLACK, Json, present
from pytest_rea.readings.office.opendocument.package import SIDES
from pytest_rea.readings.office.spreadsheet.areas import Area, column_letters
from pytest_rea.readings.office.spreadsheet.display import border_details
from pytest_rea.readings.office.spreadsheet.grid import Grid

BORDER_KEYS = ("border", "border_style", "border_colour")
# A row and a column.
Position = tuple[int, int]


def parse_sides(cell_format: Json) -> dict[str, tuple[str, str | None]]:
    """Return the style and the colour of each side that `cell_format` draws."""
    names = cell_format.get("border", "").split()
    # One style or colour stands for every side.
    styles = cell_format.get("border_style", "thin").split() * len(names)
    colours = cell_format.get("border_colour", BLACK).split() * len(names)
    return {name: (style, colour) for name, style, colour in zip(names, styles, colours, strict=False)}


def find_formats(grid: Grid, positions: list[Position]) -> dict[Position, Json]:
    """Return the format of each of `positions`, except for those that only their column formats."""
    columns_by_row: defaultdict[int, set[int]] = defaultdict(set)
    for row, column in positions:
        columns_by_row[row].add(column)
    formats = {}
    for area, cell_format in grid.empty_formats:
        if area.top == area.bottom and area.top in columns_by_row:
            for column in columns_by_row[area.top]:
                if area.left <= column <= area.right:
                    formats[area.top, column] = cell_format
            grid.visit(len(columns_by_row[area.top]) // 100)
    for row, column in positions:
        if cell := grid.cells.get(row, {}).get(column_letters(column)):
            formats[row, column] = cell.get("format", {})
    return formats


def move_borders_to_first_cells(grid: Grid, merged_areas: list[Area]) -> None:
    """Give the first cell of each merged area its right and bottom border. Call this before `Grid.merge`."""
    positions = []
    for area in merged_areas:
        positions += [(area.top, area.left), (area.top, area.right), (area.bottom, area.left)]
    formats = find_formats(grid, positions) if positions else {}
    for area in merged_areas:
        first_format = formats.get((area.top, area.left), {})
        sides = parse_sides(first_format)
        for side, position in (("right", (area.top, area.right)), ("bottom", (area.bottom, area.left))):
            if line := parse_sides(formats.get(position, {})).get(side):
                sides[side] = line
        if sides == parse_sides(first_format):
            continue
        sides = {side: sides[side] for side in (*SIDES, "diagonal") if side in sides}
        merged_format = {key: value for key, value in first_format.items() if key not in BORDER_KEYS}
        merged_format |= present(border=" ".join(sides)) | border_details(sides)
        if column_letters(area.left) in grid.cells.get(area.top, ()):
            grid.own_cell(area.top, area.left)["format"] = merged_format
        else:
            grid.empty_formats.append((Area(area.top, area.left, area.top, area.left), merged_format))
