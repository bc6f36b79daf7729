"""Builds the reading of a table, in which each border appears once however the cells share it."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from pytest_rea.readings.normalization import BLACK, Budget, Json, number, present
from pytest_rea.readings.office.opendocument.package import SIDES

# A grid line segment one cell long: whether it is horizontal, then the row and column at which it starts.
type Edge = tuple[bool, int, int]


class TableCell(NamedTuple):
    """The reading of a cell, its position in the grid, and its borders by side as `format_border` returns them."""

    content: Json
    row: int
    column: int
    borders: dict[str, str]

    def list_edges(self, side: str) -> list[Edge]:
        """Return the grid segments along `side`. A merged cell has several."""
        merged = self.content.get("merged", {})
        row_count = merged.get("rows", 1)
        column_count = merged.get("columns", 1)
        if side in ("top", "bottom"):
            row = self.row if side == "top" else self.row + row_count
            return [(True, row, self.column + step) for step in range(column_count)]
        column = self.column if side == "left" else self.column + column_count
        return [(False, self.row + step, column) for step in range(row_count)]


def format_border(width: float, style: str, rgb: str | None) -> str:
    """Return a string such as `0.5pt solid #000000`. `width` is in points, and is rounded to a quarter."""
    return f"{number(max(round(width * 4), 1) / 4)}pt {style} {rgb or BLACK}"


def format_padding(padding: Mapping[str, float], default_horizontal: float, default_vertical: float) -> str | None:
    """Return `padding` in points, clockwise from the top, or None if each side is within a point of its default."""
    defaults = dict.fromkeys(("top", "bottom"), default_vertical) | dict.fromkeys(("left", "right"), default_horizontal)
    effective = defaults | dict(padding)
    if all(abs(effective[side] - defaults[side]) < 1 for side in SIDES):
        return None
    return " ".join(f"{round(effective[side])}pt" for side in SIDES)


def build_row_height(height: float, is_exact: bool) -> Json:
    """Return the keys for a row of `height` points. With `is_exact`, the row clips its content instead of growing."""
    if is_exact and height > 0:
        return {"height": max(round(height), 1), "exact_height": True}
    return present(height=round(height))


def extract_common_border(cells: list[TableCell], budget: Budget) -> str | None:
    """Return the most frequent border of `cells`, and store the sides that differ from it in each cell's content."""
    borders_by_edge: dict[Edge, str] = {}
    for cell in cells:
        budget.spend(sum(cell.content.get("merged", {}).values()))
        for side, border in cell.borders.items():
            borders_by_edge |= dict.fromkeys(cell.list_edges(side), border)
    visible_borders = []
    for cell in cells:
        visible_borders.append({side: borders_by_edge.get(cell.list_edges(side)[0]) for side in SIDES})
    counts = Counter(border for borders in visible_borders for border in borders.values())
    common_border = max(counts, key=counts.__getitem__, default=None)
    for cell, borders in zip(cells, visible_borders, strict=True):
        overrides = {side: border or False for side, border in borders.items() if border != common_border}
        if overrides:
            cell.content["borders"] = overrides
    return common_border


def extract_common_padding(cells: list[TableCell]) -> str | None:
    """If all `cells` have the same padding, remove it from their content and return it."""
    paddings = {cell.content.get("padding") for cell in cells}
    if len(paddings) != 1:
        return None
    for cell in cells:
        cell.content.pop("padding", None)
    return paddings.pop()


def build_table(rows: list[list[TableCell]], row_settings: list[Json], budget: Budget) -> Json:
    """Return the reading of a table. `row_settings` has the keys to add to each row, such as `height`.

    The first text of a row is its `label`, and the first label names the table.
    """
    cells = [cell for row in rows for cell in row]
    padding = extract_common_padding(cells)
    border = extract_common_border(cells, budget)
    row_readings = []
    for row, settings in zip(rows, row_settings, strict=True):
        contents = [cell.content for cell in row]
        label = next((content["text"] for content in contents if content["text"].strip()), "")
        row_readings.append(present(label=label) | {"cells": contents} | settings)
    name = next((row["label"] for row in row_readings if "label" in row), "")
    return {"table": name, "rows": row_readings} | present(border=border, padding=padding)
