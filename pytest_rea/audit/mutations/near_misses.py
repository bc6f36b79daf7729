"""Values that are nearly the right one."""

import re
from decimal import Decimal
from typing import Any

from pytest_rea.decisions.literals import Literals
from pytest_rea.grading.values import as_decimal

# A text may be markup, whose tags nobody sees.
TOKEN_OR_TAG = re.compile(r"<[^<>]*>|&\w+;|[^\W_]+")
CELL_ADDRESS = re.compile(r"[A-Z]{1,3}\d+")
EXTREME_NUMBER = 10**9
OPPOSITES = {"true": "false", "false": "true", "True": "False", "False": "True"}


def format_number_like(value: Any, number: Decimal) -> Any:
    if isinstance(value, str):
        return f"{number:f}"
    return int(number) if isinstance(value, int) else float(number)


def find_tokens(text: str) -> list[re.Match[str]]:
    return [token for token in TOKEN_OR_TAG.finditer(text) if token[0][0] not in "<&"]


def mistype_token(text: str, token: re.Match[str]) -> str:
    mistyped_token = f"1{token[0]}" if token[0][0].isdigit() else f"{token[0]}s"
    return text[: token.start()] + mistyped_token + text[token.end() :]


def build_distant_value(value: Any) -> Any:
    """Another value of the same type, further off than any fair tolerance."""
    if isinstance(value, bool):
        return not value
    if (number := as_decimal(value)) is not None:
        return format_number_like(value, number * 2 + Decimal(7).copy_sign(number))
    if not isinstance(value, str):
        return "Oops"
    if not (tokens := find_tokens(value)):
        return f"{value}Oops"
    longest = max(tokens, key=lambda token: len(token[0]))
    other = OPPOSITES.get(value, "Other" if longest[0] == "Oops" else "Oops")
    if re.fullmatch(r"[0-9a-fA-F]{6,}", longest[0]):
        # A colour or a digest, which may be compared by its distance.
        other = "".join(f"{int(digit, 16) ^ 8:x}" for digit in longest[0])
    return value[: longest.start()] + other + value[longest.end() :]


def list_extreme_values(value: Any) -> list[Any]:
    """Return values of the type of `value` that any predicate which bounds it fails."""
    if as_decimal(value) is not None:
        return [format_number_like(value, Decimal(number)) for number in (EXTREME_NUMBER, -EXTREME_NUMBER)]
    return [""] if isinstance(value, str) else []


def list_distant_values(value: Any) -> list[Any]:
    """Return values on both sides of `value`, near and far, to show where a check bounds it."""
    if (number := as_decimal(value)) is not None:
        scaled = [format_number_like(value, number * Decimal(factor)) for factor in ("0", "0.5", "1.5")]
        values = [*scaled, *list_extreme_values(value)]
    elif isinstance(value, str) and CELL_ADDRESS.fullmatch(value):
        values = ["A1", "A200", "AZ1"]
    else:
        values = [token[0] for token in find_tokens(value)[:1]] if isinstance(value, str) else []
    return [other for other in dict.fromkeys(values) if other != value]


def list_near_misses(literals: Literals, value: Any, before: Any) -> list[Any]:
    """Return wrong values near `value`.

    They are nearest if the prompt states it, since any other may be an estimate.
    """
    number = as_decimal(value)
    rounded = None if number is None else Decimal(f"{number:.12g}").normalize()
    if rounded is not None and abs(rounded) in literals.numbers:
        last_digit = Decimal(1).scaleb(min(int(rounded.as_tuple().exponent), 0))
        misses = [format_number_like(value, rounded + last_digit)]
        if value in literals.quotations:
            misses.append(f"{rounded:f}")
    elif number is None and isinstance(value, str) and len(tokens := find_tokens(value)) > 1:
        pairs = enumerate(zip(value, before, strict=False)) if isinstance(before, str) else ()
        typed_at = next((at for at, (new, old) in pairs if new != old), len(value))
        typed = next((token for token in tokens if token.end() > typed_at), tokens[-1])
        misses = [mistype_token(value, token) for token in (typed, tokens[0], tokens[-1])]
    elif number is None and literals.states(value):
        misses = [f"{value}s"]
    else:
        misses = [build_distant_value(value)]
    return [miss for miss in dict.fromkeys(misses) if miss not in (value, before)]
