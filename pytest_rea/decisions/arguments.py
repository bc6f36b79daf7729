"""Parsers for the argument of an option, such as `bold,fill` in `keep:bold,fill` or `2..5` in `range:2..5`.

Each raises `ValueError` for an invalid argument, and `Decision.get_option` adds the expected syntax to its message.
"""

import math
from collections.abc import Callable, Collection


def parse_names(argument: str, known_names: Collection[str]) -> list[str]:
    """Return the distinct comma-separated names in `argument`, each of which must be in `known_names`."""
    names = list(dict.fromkeys(argument.split(",")))
    for name in names:
        if name not in known_names:
            raise ValueError(f"{name!r} is not one of {', '.join(known_names)}")
    return names


def parse_subset(argument: str, known_names: Collection[str]) -> list[str]:
    """Return the comma-separated names in `argument`, in the order of `known_names`."""
    names = parse_names(argument, known_names)
    return [name for name in known_names if name in names]


def convert_to_float(text: str) -> float:
    """Return the number in `text`, or NaN if it has none."""
    try:
        return float(text)
    except ValueError:
        return math.nan


def parse_number(text: str) -> float:
    number = convert_to_float(text)
    if not math.isfinite(number):
        raise ValueError(f"{text!r} is not a number")
    return number


def parse_positive_number(text: str) -> float:
    number = convert_to_float(text)
    if not 0 < number < math.inf:
        raise ValueError(f"{text!r} is not a positive number")
    return number


def parse_range(argument: str, parse_bound: Callable[[str], float]) -> tuple[float, float]:
    """Return the bounds in `argument`, which is `LOW..HIGH`."""
    low_text, separator, high_text = argument.partition("..")
    if not separator:
        raise ValueError(f"{argument!r} is not two numbers with .. between them")
    low, high = parse_bound(low_text), parse_bound(high_text)
    if low > high:
        raise ValueError(f"{low_text} is greater than {high_text}")
    return low, high


def list_tolerances(earlier: float, recorded: float) -> list[float]:
    """Return increasing tolerances around `recorded`, none of which reaches `earlier`."""
    return [float(f"{abs(recorded - earlier) * tenths / 10:.2g}") for tenths in range(1, 9)]


def parse_range_around(argument: str, recorded: float) -> tuple[float, float]:
    """Return the positive bounds in `argument`, which must include the `recorded` value."""
    low, high = parse_range(argument, parse_positive_number)
    if not low <= recorded <= high:
        raise ValueError(f"the range must include the recorded {recorded:g}")
    return low, high
