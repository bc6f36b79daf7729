"""The conditions whose operator is a word, as in `[box below {photo}]` or `[range covers B2:B50]`."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from pytest_rea.grading.query.rectangles import (
    Rectangle,
    compute_bounds,
    convert_to_rectangles,
    is_covered,
    is_positioned_box,
    locate_page_region,
    parse_page_region,
)
from pytest_rea.grading.values import ARRAYS, OBJECTS, as_decimal, is_number

# The default tolerance of a box, as a fraction of its page's longer side, and in points if it is on no page.
PAGE_TOLERANCE_FRACTION, DEFAULT_BOX_TOLERANCE = 0.0025, 2
DEFAULT_ASPECT_RATIO_PERCENT = 2
TOLERANCE_SUFFIX = re.compile(r"(.+) within ([0-9]{1,9}(?:\.[0-9]{1,9})?)(%?)", re.DOTALL)

# Each takes the bounds of the value, the bounds of the operand, and the tolerance.
BOUNDS_RELATIONS: dict[str, Callable[[Rectangle, Rectangle, float], bool]] = {
    "below": lambda own, other, tolerance: own.top >= other.bottom - tolerance and own.centre_y > other.centre_y,
    "above": lambda own, other, tolerance: own.bottom <= other.top + tolerance and own.centre_y < other.centre_y,
    "left_of": lambda own, other, tolerance: own.right <= other.left + tolerance and own.centre_x < other.centre_x,
    "right_of": lambda own, other, tolerance: own.left >= other.right - tolerance and own.centre_x > other.centre_x,
    "centre_inside": lambda own, other, tolerance: (
        other.left - tolerance <= own.centre_x <= other.right + tolerance
        and other.top - tolerance <= own.centre_y <= other.bottom + tolerance
    ),
    "overlaps_x": lambda own, other, tolerance: own.measure_gaps(other)[0] < -tolerance,
    "overlaps_y": lambda own, other, tolerance: own.measure_gaps(other)[1] < -tolerance,
    "near": lambda own, other, tolerance: max(own.measure_gaps(other)) <= tolerance,
}
# The attribute of a `Rectangle` that each alignment compares.
ALIGNMENTS = {f"aligned_{edge}": edge for edge in ("left", "right", "top", "bottom", "centre_x", "centre_y")}
# The index of each spacing's axis in the result of `Rectangle.measure_gaps`.
SPACINGS = {"evenly_spaced_x": 0, "evenly_spaced_y": 1}
RELATIONS = (*BOUNDS_RELATIONS, *ALIGNMENTS, *SPACINGS, "inside", "covers", "overlaps", "outside", "proportional_to")


class RelationTolerance(NamedTuple):
    """The `within 5` or `within 2%` that may end a relation."""

    amount: float
    is_percent: bool

    def resolve(self, reference: float) -> float:
        """Return the absolute tolerance. A percentage is of `reference`."""
        return abs(reference) * self.amount / 100 if self.is_percent else self.amount


def split_tolerance(text: str) -> tuple[str, RelationTolerance | None]:
    """Return the operand and the tolerance of a relation's value, such as `{photo} within 5`."""
    match = TOLERANCE_SUFFIX.fullmatch(text)
    if match is None:
        return text, None
    return match[1], RelationTolerance(float(match[2]), bool(match[3]))


def are_numbers_near(found: Any, operand: Any, tolerance: RelationTolerance) -> bool:
    number, target = as_decimal(found), as_decimal(operand)
    if number is None or target is None:
        return False
    return float(abs(number - target)) <= tolerance.resolve(float(target))


def get_aspect_ratio(value: Any) -> Any:
    return value.get("aspect_ratio") if isinstance(value, OBJECTS) else value


def compute_box_tolerance(box: Any, tolerance: RelationTolerance | None) -> float:
    """Return how far the edges of `box` may be off. A percentage is of the longer side of its page."""
    if not is_positioned_box(box):
        return tolerance.resolve(0) if tolerance else 0
    page_length = max((box[key] for key in ("page_width", "page_height") if is_number(box.get(key))), default=0)
    if tolerance:
        return tolerance.resolve(page_length)
    return page_length * PAGE_TOLERANCE_FRACTION or DEFAULT_BOX_TOLERANCE


def list_operand_rectangles(found: Any, operand: Any) -> list[Rectangle]:
    """Return the rectangles of `operand`. There are none if only one of `found` and `operand` is measured in cells."""
    if is_positioned_box(found) and isinstance(operand, str):
        percentages = parse_page_region(operand)
        return locate_page_region(percentages, found) if percentages else []
    return convert_to_rectangles(operand) if is_positioned_box(found) == is_positioned_box(operand) else []


def compare_rectangles(relation: str, own: Sequence[Rectangle], others: Sequence[Rectangle], tolerance: float) -> bool:
    if relation == "inside":
        return is_covered(own, others, tolerance)
    if relation == "covers":
        return is_covered(others, own, tolerance)
    if relation in ("overlaps", "outside"):
        has_overlap = any(rectangle.overlaps(other, tolerance) for rectangle in own for other in others)
        return has_overlap == (relation == "overlaps")
    bounds, other_bounds = compute_bounds(own), compute_bounds(others)
    if not bounds.is_on_sheet_of(other_bounds):
        return False
    if relation in ALIGNMENTS:
        edge = ALIGNMENTS[relation]
        return bool(abs(getattr(bounds, edge) - getattr(other_bounds, edge)) <= tolerance)
    return BOUNDS_RELATIONS[relation](bounds, other_bounds, tolerance)


def is_evenly_spaced(found: Any, operand: Any, axis: int, tolerance: RelationTolerance | None) -> bool:
    """Return whether `found` and the other boxes of the array `operand`, at least three in all, have equal gaps."""
    boxes = [found, *(member for member in operand if member is not found)] if isinstance(operand, ARRAYS) else []
    if len(boxes) < 3 or not all(map(is_positioned_box, boxes)):
        return False
    rectangles = [compute_bounds(convert_to_rectangles(box)) for box in boxes]
    rectangles.sort(key=lambda rectangle: (rectangle.centre_x, rectangle.centre_y)[axis])
    gaps = [first.measure_gaps(second)[axis] for first, second in pairwise(rectangles)]
    return max(gaps) - min(gaps) <= compute_box_tolerance(found, tolerance)


def has_relation(found: Any, relation: str, operand: Any, tolerance: RelationTolerance | None) -> bool:
    """Return whether `found` has `relation` to `operand`. If that is an array, it must have it to each other member."""
    if relation in SPACINGS:
        return is_evenly_spaced(found, operand, SPACINGS[relation], tolerance)
    if isinstance(operand, ARRAYS):
        others = [member for member in operand if member is not found or not isinstance(found, OBJECTS)]
        if not others:
            return relation == "outside" and bool(convert_to_rectangles(found))
        return all(has_relation(found, relation, other, tolerance) for other in others)
    if relation == "proportional_to":
        tolerance = tolerance or RelationTolerance(DEFAULT_ASPECT_RATIO_PERCENT, is_percent=True)
        return are_numbers_near(get_aspect_ratio(found), get_aspect_ratio(operand), tolerance)
    if relation == "near" and as_decimal(operand) is not None:
        return are_numbers_near(found, operand, tolerance or RelationTolerance(0, is_percent=False))
    own, others = convert_to_rectangles(found), list_operand_rectangles(found, operand)
    if not own or not others:
        return False
    return compare_rectangles(relation, own, others, compute_box_tolerance(found, tolerance))
