"""Boxes and cell ranges as rectangles, which is the form in which the relations of a selector compare them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pytest_rea.grading.query.addresses import column_number
from pytest_rea.grading.texts import composed
from pytest_rea.grading.values import OBJECTS, is_number

BOX_EDGES = ("left", "top", "right", "bottom")
MAX_COLUMN_NUMBER, MAX_ROW_NUMBER = 16_384, 1_048_576
RANGE_PART = re.compile(
    r"(?:(?P<sheet>'(?:[^']|'')++'|[^\s,!']++)!)?"
    r"\$?(?P<left>[A-Z]{1,3})?\$?(?P<top>[0-9]{1,7})?"
    r"(?P<end>:\$?(?P<right>[A-Z]{1,3})?\$?(?P<bottom>[0-9]{1,7})?)?"
    r"(?:[ ,]++|\Z)"
)
# The left, top, right and bottom edge of each named region, in percent of the page.
PAGE_REGIONS = {
    "page": (0, 0, 100, 100),
    "left_half": (0, 0, 50, 100),
    "right_half": (50, 0, 100, 100),
    "top_half": (0, 0, 100, 50),
    "bottom_half": (0, 50, 100, 100),
}
PERCENT_REGION = re.compile(" ".join([r"(-?[0-9]{1,3}(?:\.[0-9]{1,9})?)%"] * len(BOX_EDGES)))


class Rectangle(NamedTuple):
    """A box, or a range of cells in which each cell is a unit square. `sheet` is None if the range names none."""

    left: float
    top: float
    right: float
    bottom: float
    sheet: str | None = None

    @property
    def centre_x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def centre_y(self) -> float:
        return (self.top + self.bottom) / 2

    def is_on_sheet_of(self, other: "Rectangle") -> bool:
        return self.sheet is None or other.sheet is None or self.sheet == other.sheet

    def expand(self, margin: float) -> "Rectangle":
        return Rectangle(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin, self.sheet)

    def measure_gaps(self, other: "Rectangle") -> tuple[float, float]:
        """Return the horizontal and the vertical distance to `other`. Each is negative where the two overlap."""
        horizontal = max(self.left - other.right, other.left - self.right)
        vertical = max(self.top - other.bottom, other.top - self.bottom)
        return horizontal, vertical

    def overlaps(self, other: "Rectangle", tolerance: float = 0) -> bool:
        return self.is_on_sheet_of(other) and max(self.measure_gaps(other)) < -tolerance

    def subtract(self, other: "Rectangle") -> list["Rectangle"]:
        """Return the parts of this rectangle that are outside `other`."""
        if not self.overlaps(other):
            return [self]
        middle = self._replace(top=max(self.top, other.top), bottom=min(self.bottom, other.bottom))
        parts = []
        if self.top < other.top:
            parts.append(self._replace(bottom=other.top))
        if self.bottom > other.bottom:
            parts.append(self._replace(top=other.bottom))
        if self.left < other.left:
            parts.append(middle._replace(right=other.left))
        if self.right > other.right:
            parts.append(middle._replace(left=other.right))
        return parts


def compute_bounds(rectangles: Sequence[Rectangle]) -> Rectangle:
    """Return the smallest rectangle that contains all of `rectangles`."""
    lefts, tops, rights, bottoms, sheets = zip(*rectangles, strict=True)
    return Rectangle(min(lefts), min(tops), max(rights), max(bottoms), sheets[0])


def is_covered(rectangles: Sequence[Rectangle], covers: Sequence[Rectangle], tolerance: float) -> bool:
    """Return whether `covers` together contain all of `rectangles`."""
    uncovered = list(rectangles)
    for cover in sorted(covers, key=lambda cover: (cover.top, cover.left)):
        expanded_cover = cover.expand(tolerance)
        uncovered = [part for rectangle in uncovered for part in rectangle.subtract(expanded_cover)]
    return not uncovered


def convert_range_part(match: re.Match[str]) -> Rectangle | None:
    sheet = match["sheet"]
    if sheet:
        sheet = composed(sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet)
    left, top = match["left"], match["top"]
    right, bottom = (match["right"], match["bottom"]) if match["end"] else (left, top)
    has_both_corners = (left or top) and (right or bottom) and bool(left) == bool(right)
    if not has_both_corners or not (match["end"] or (left and top)):
        return None
    first_column, last_column = (column_number(left), column_number(right)) if left else (1, MAX_COLUMN_NUMBER)
    first_row, last_row = int(top or 1), int(bottom or MAX_ROW_NUMBER)
    if first_column > last_column or first_row > last_row:
        return None
    return Rectangle(first_column, first_row, last_column + 1, last_row + 1, sheet)


def parse_ranges(text: str) -> list[Rectangle]:
    """Return the ranges in a text such as `B2:B9 D:D` or `Sales!B2:B4,Sales!B9`. Any other text has none."""
    rectangles = []
    index = 0
    while index < len(text):
        match = RANGE_PART.match(text, index)
        rectangle = convert_range_part(match) if match else None
        if match is None or rectangle is None:
            return []
        rectangles.append(rectangle)
        index = match.end()
    return rectangles


def is_positioned_box(value: Any) -> bool:
    return isinstance(value, OBJECTS) and all(is_number(value.get(edge)) for edge in BOX_EDGES)


def convert_to_rectangles(value: Any) -> list[Rectangle]:
    """Return the rectangles of a box or of a text of cell ranges. Any other value has none."""
    if is_positioned_box(value):
        return [Rectangle(*(value[edge] for edge in BOX_EDGES))]
    return parse_ranges(value) if isinstance(value, str) else []


def parse_page_region(text: str) -> tuple[float, ...] | None:
    """Return the edges in percent of a region such as `right_half` or `50% 0% 100% 50%`, or None for another text."""
    match = PERCENT_REGION.fullmatch(text)
    return tuple(map(float, match.groups())) if match else PAGE_REGIONS.get(text)


def locate_page_region(percentages: Sequence[float], box: Mapping[str, Any]) -> list[Rectangle]:
    """Return that region of the page that `box` is on, or no rectangle if the page's size is not known."""
    width, height = box.get("page_width"), box.get("page_height")
    if not is_number(width) or not is_number(height):
        return []
    lengths = (box["page_width"], box["page_height"]) * 2
    left, top, right, bottom = (length * percent / 100 for length, percent in zip(lengths, percentages, strict=True))
    return [Rectangle(left, top, right, bottom)]
