"""Lengths as questions show them, as prompts state them and as answers give them."""

import re
from typing import NamedTuple

from pytest_rea.decisions.literals import UNITS, Measure

LENGTH = re.compile(r"(\d{1,5}(?:\.\d{1,4})?)(pt|mm|cm|in|px)")
PERCENTAGE = re.compile(r"(\d{1,3}(?:\.\d{1,4})?)%?")


class Scale(NamedTuple):
    """The unit of a reading's lengths: points, or the user units of a vector drawing."""

    is_in_points: bool = True
    # The smallest difference that counts. Tolerances are multiples of it.
    step: float = 1

    def format_length(self, length: float) -> str:
        """Return `length` in the syntax of an answer, such as `1.5cm`."""
        return f"{round(length / UNITS['cm'][1], 1):g}cm" if self.is_in_points else f"{round(length, 2):g}px"

    def list_measures(self, length: float) -> list[Measure]:
        """Return the values by which a prompt may state `length`. A user unit is usually a pixel or a millimetre."""
        if length <= self.step:
            return []
        if self.is_in_points:
            return [Measure(length, "pt", self.step)]
        factor = UNITS["mm"][1]
        return [Measure(length, "px", self.step), Measure(length * factor, "pt", self.step * factor)]


POINTS = Scale()


def parse_length(text: str) -> float:
    """Return the points in `text`, such as `1.5cm`. A pixel counts as one unit of a drawing.

    Raises:
        ValueError: `text` is not a number with a unit.
    """
    match = LENGTH.fullmatch(text)
    if match is None:
        raise ValueError(f"{text!r} is not a length with a unit, such as 12pt, 5mm, 1.5cm or 2in")
    return round(float(match[1]) * UNITS[match[2]][1], 2)


def parse_percentage(text: str) -> float:
    """Return the number in `text`, such as `10%`.

    Raises:
        ValueError: `text` is not a percentage.
    """
    match = PERCENTAGE.fullmatch(text)
    if match is None:
        raise ValueError(f"{text!r} is not a percentage, such as 10%")
    return float(match[1])
