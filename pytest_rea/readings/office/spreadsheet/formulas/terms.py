"""A translated expression, with its shape and the references that it reads."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_rea.readings.office.spreadsheet.formulas.cell_store import Position, Range
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Reference
from pytest_rea.readings.office.spreadsheet.formulas.tree import (
    UnsupportedFormula,
)

SCALAR, UNKNOWN_SHAPE = (1, 1), (0, 0)


class Precedent(NamedTuple):
    """A reference that a formula reads, and how many cell visits each of its cells costs."""

    sheet: int
    reference: Reference
    weight: int = 1

    def resolve(self, origin: Position) -> Range:
        return Range(self.sheet, self.reference.area(origin.row, origin.column))


@dataclass(frozen=True)
class Term:
    """A translated expression. `value_type` is a result letter of `functions.py`, and `shape` is rows by columns."""

    text: str
    value_type: str = "v"
    shape: tuple[int, int] = SCALAR
    precedents: list[Precedent] = field(default_factory=list)
    is_reference: bool = False


def broadcast_shapes(terms: list[Term]) -> tuple[int, int]:
    """Return the shape of an elementwise operation on `terms`."""
    if any(term.shape == UNKNOWN_SHAPE for term in terms):
        return UNKNOWN_SHAPE
    heights, widths = ({term.shape[axis] for term in terms} | {1} for axis in (0, 1))
    if len(heights) > 2 or len(widths) > 2:
        raise UnsupportedFormula("it combines arrays of different sizes")
    return max(heights), max(widths)


def list_precedents(terms: list[Term]) -> list[Precedent]:
    return [precedent for term in terms for precedent in term.precedents]
