"""JSON, as the value itself."""

import json
import math
from decimal import Decimal
from typing import Any

from pytest_rea.views.limits import JSON_DEPTH, REA, Limits, Unreadable

MAX_EXACT_INTEGER = 2**53 - 1


class NotJson(Unreadable):
    pass


def refuse_constant(name: str) -> None:
    raise NotJson(f"not JSON: {name} is no JSON value")


def finite_float(text: str) -> float:
    if math.isinf(number := float(text)):
        raise Unreadable(f"its number {text[:40]} is too large to compare")
    return number


def printable_integer(number: int) -> int:
    """Python reads a hexadecimal number of any length, and refuses to spell one of more than 4,300 digits."""
    if number.bit_length() > 14_000:
        raise Unreadable("one of its numbers is too long to compare")
    return number


def exact_number(text: str) -> int | float:
    """REA reads numbers as doubles, and gives no view of a file with a number that a double would alter."""
    number = finite_float(text)
    is_integer = text.lstrip("-").isdigit()
    altered = abs(number) > MAX_EXACT_INTEGER if is_integer else Decimal(repr(number)) != Decimal(text)
    if altered or (number == 0 and text[0] == "-"):
        raise Unreadable(f"its number {text[:40]} does not fit a double")
    return int(text) if is_integer else number


def is_too_deep(value: Any, depth: int = JSON_DEPTH) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(depth):
        members = (member for outer in level for member in (outer.values() if type(outer) is dict else outer))
        if not (level := [member for member in members if type(member) is dict or type(member) is list]):
            return False
    return True


def json_view(data: bytes, limits: Limits) -> Any:
    too_deep = Unreadable(f"its JSON is nested more than {JSON_DEPTH} deep")
    integer, fraction = (exact_number, exact_number) if limits is REA else (None, finite_float)
    try:
        value = json.loads(data, parse_constant=refuse_constant, parse_int=integer, parse_float=fraction)
    except RecursionError:
        raise too_deep from None
    except (json.JSONDecodeError, UnicodeError) as error:
        raise NotJson(f"not JSON: {error}") from None
    except ValueError, ArithmeticError:
        raise Unreadable("one of its numbers is too long to compare") from None
    if is_too_deep(value):
        raise too_deep
    return value
