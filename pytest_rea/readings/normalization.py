"""Values in the one spelling that all readings use, and the limits on what a small file may expand to."""

import hashlib
import math
import re
from collections.abc import Mapping
from typing import Any

from pytest_rea.views.limits import Unreadable

Json = dict[str, Any]

MAX_CELLS = 2_000_000
MAX_CHARACTERS = 200_000_000
POINTS_IN = {"pt": 1, "": 1, "in": 72, "inch": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pc": 12, "pi": 12, "px": 0.75}
LENGTH = re.compile(r"\s*([-+]?[\d.]+)\s*([a-z]*)\s*")
BLACK = "#000000"


class Budget:
    """Counts what repeats and references expand to, before they are expanded."""

    def __init__(self) -> None:
        self.cells = 0
        self.characters = 0

    def spend(self, cells: int = 0, characters: int = 0) -> None:
        self.cells += cells
        self.characters += characters
        if self.cells > MAX_CELLS:
            raise Unreadable(f"it has more than {MAX_CELLS:,} cells")
        if self.characters > MAX_CHARACTERS:
            raise Unreadable(f"its text expands to more than {MAX_CHARACTERS:,} characters")


def present(**values: Any) -> Json:
    """Without the keys that are false, zero or empty."""
    return {key: value for key, value in values.items() if value}


def span(rows: int, columns: int) -> Json:
    return present(rows=rows > 1 and rows, columns=columns > 1 and columns)


def departures(own: Mapping[str, Any], base: Mapping[str, Any]) -> Json:
    """How one format differs from another. What it switches off is false."""
    return {key: own.get(key, False) for key in {**own, **base} if own.get(key) != base.get(key)}


def number(value: str | float) -> float:
    """To the 15 digits that applications keep, and whole where it can be."""
    exact = float(value)
    if not math.isfinite(exact):
        raise ValueError(f"{value} is not a finite number")
    if exact.is_integer() and abs(exact) < 1e15:
        return int(exact)
    return exact if type(value) is str and len(value) <= 15 else float(f"{exact:.15g}")


def half_points(length: float) -> float:
    """Coarse enough that a length survives a change of unit."""
    return number(round(round(length * 20) / 10) / 2)


def exact_points(length: str | None) -> float:
    match = LENGTH.fullmatch(length or "")
    return float(match[1]) * POINTS_IN.get(match[2], 0) if match else 0


def points(length: str | None) -> float:
    return half_points(exact_points(length))


def colour(spelled: str | None, unless: str | None = None) -> str | None:
    """`#rrggbb` from RGB or ARGB digits; None for words such as `auto`, and for the colour given as the default."""
    match = re.fullmatch(r"#?(?:[0-9a-f]{2})?([0-9a-f]{6})", (spelled or "").lower())
    return f"#{match[1]}" if match and f"#{match[1]}" != unless else None


def see_through(rgb: str | None, percent: int) -> str | None:
    if not rgb or percent >= 100:
        return None
    return f"{rgb} {percent}% transparent" if percent else rgb


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
