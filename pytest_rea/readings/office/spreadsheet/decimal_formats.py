"""Numbers as one section of a number format displays them, in English."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from pytest_rea.readings.office.spreadsheet.number_formats import LITERAL, render_token

TOKEN = re.compile(rf"general|e[+-]|{LITERAL}|\[[^\]]*+\]?|.", re.IGNORECASE | re.DOTALL)
FRACTION = re.compile(r"(# )?[?#]+/(\?{1,9}|[1-9]\d{0,8})")
# What each digit placeholder displays where the number has no significant digit.
PADDING = {"0": "0", "?": " ", "#": ""}
# Enough precision for the largest float with as many decimals as a code can have.
ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)


class DecimalFormat(NamedTuple):
    """The tokens of a section, split at its decimal point and its exponent, without commas between digits."""

    integer: tuple[str, ...]
    # None without a decimal point.
    decimals: tuple[str, ...] | None
    # Starts with `E+` or `E-`.
    exponent: tuple[str, ...]
    has_grouping: bool
    # The power of ten by which percent signs and trailing commas scale the number.
    scale: int


@lru_cache(maxsize=1024)
def count_placeholders(tokens: tuple[str, ...]) -> int:
    return sum(token in PADDING for token in tokens)


@lru_cache(maxsize=1024)
def parse_section(section: str) -> DecimalFormat | None:
    """Return None for a section that has a fraction among other parts."""
    tokens: list[str] = TOKEN.findall(section)
    if "/" in tokens and count_placeholders(tuple(tokens)):
        return None
    integer: list[str] = []
    decimals: list[str] | None = None
    exponent: list[str] = []
    current, has_grouping, scale = integer, False, 2 * tokens.count("%")
    for token, next_token in zip(tokens, [*tokens[1:], ""], strict=False):
        if token == "," and current and current[-1] in PADDING:
            if next_token in PADDING:
                has_grouping = True
            else:
                scale -= 3
        elif token == "." and current is integer:
            current = decimals = []
        elif token.lower() in ("e+", "e-") and not exponent:
            current = exponent
            exponent.append(token)
        else:
            current.append(token)
    decimal_tokens = None if decimals is None else tuple(decimals)
    return DecimalFormat(tuple(integer), decimal_tokens, tuple(exponent), has_grouping, scale)


def fill_integer(digits: str, tokens: tuple[str, ...], has_grouping: bool = False) -> str:
    """Put `digits` into the placeholders of `tokens` from the right. The first placeholder takes any excess."""
    remaining_digits, remaining_count = list(digits), count_placeholders(tokens)
    pieces, digit_count = [], 0
    for token in reversed(tokens):
        if token not in PADDING:
            pieces.append(render_token(token))
            continue
        remaining_count -= 1
        characters = [remaining_digits.pop() if remaining_digits else PADDING[token]]
        if not remaining_count:
            characters += reversed(remaining_digits)
        for character in characters:
            if character.isdigit():
                if has_grouping and digit_count and digit_count % 3 == 0:
                    pieces.append(",")
                digit_count += 1
            pieces.append(character)
    return "".join(reversed(pieces))


def fill_decimals(digits: str, tokens: tuple[str, ...]) -> str:
    remaining_digits = iter(digits.rstrip("0"))
    return "".join(
        next(remaining_digits, PADDING[token]) if token in PADDING else render_token(token) for token in tokens
    )


def round_decimal(magnitude: Decimal, decimal_count: int) -> Decimal:
    return magnitude.quantize(Decimal(1).scaleb(-decimal_count), context=ROUNDING)


def find_exponent(magnitude: Decimal, integer_count: int, decimal_count: int) -> int:
    """With several integer placeholders, as in `##0.0E+0`, the exponent is a multiple of their number."""
    if not magnitude:
        return 0
    step = max(integer_count, 1)
    exponent = magnitude.adjusted() // step * step
    has_carry = round_decimal(magnitude.scaleb(-exponent), decimal_count) >= 10**step
    return exponent + step if has_carry else exponent


def format_fraction(value: float, has_whole: bool, denominator_code: str) -> str:
    whole = int(abs(value)) if has_whole else 0
    if denominator_code.isdigit():
        denominator = int(denominator_code)
        numerator = round((abs(value) - whole) * denominator)
    else:
        fraction = Fraction(abs(value) - whole).limit_denominator(10 ** len(denominator_code) - 1)
        numerator, denominator = fraction.as_integer_ratio()
    if has_whole and numerator in (0, denominator):
        text = str(whole + numerator // denominator)
    else:
        text = f"{whole} {numerator}/{denominator}" if whole else f"{numerator}/{denominator}"
    return f"-{text}" if value < 0 and text != "0" else text


def format_decimal(value: float, section: str) -> str | None:
    """Return the text of `value` under `section`, or None if it cannot be computed."""
    if "/" in section and (match := FRACTION.fullmatch(section.replace("\\", ""))):
        return format_fraction(value, bool(match[1]), match[2])
    parsed = parse_section(section)
    if parsed is None:
        return None
    integer_count, decimal_count = count_placeholders(parsed.integer), count_placeholders(parsed.decimals or ())
    if not integer_count and not decimal_count:
        return "".join(render_token(token, str(value)) for token in TOKEN.findall(section)).strip()

    # Applications round 2.675 up, as it is written, although the nearest binary number is less.
    magnitude = abs(Decimal(str(value))).scaleb(parsed.scale)
    exponent = find_exponent(magnitude, integer_count, decimal_count) if parsed.exponent else 0
    rounded = round_decimal(magnitude.scaleb(-exponent), decimal_count)
    integer_digits, _, decimal_digits = f"{rounded:f}".partition(".")
    integer_tokens = parsed.integer if integer_count else (*parsed.integer, "#")
    text = fill_integer(integer_digits.lstrip("0"), integer_tokens, parsed.has_grouping)
    if parsed.decimals is not None:
        text += "." + fill_decimals(decimal_digits, parsed.decimals)
    if parsed.exponent:
        sign = "-" if exponent < 0 else parsed.exponent[0][1].strip("-")
        text += f"E{sign}{fill_integer(str(abs(exponent)), parsed.exponent[1:])}"
    return f"-{text.strip()}" if value < 0 and rounded else text.strip()
