"""Whether a cell's number format displays its value, and in which colour."""

import operator
import re
from functools import lru_cache

from pytest_rea.readings.legibility.report import Defect
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.office.spreadsheet.number_formats import TEXT_SECTION_INDEX, TIMESTAMP, split_sections
from pytest_rea.readings.office.spreadsheet.xlsx.styles import PALETTE

BRACKETS = re.compile(r"\[[^\]]*\]")
PLACEHOLDER = re.compile(r"[0#?@]|general")
DATE_PLACEHOLDER = re.compile("[ymdhs]")
# A day or a month in a format code. A lone `m` may be the minutes.
DAY_OR_MONTH = re.compile(r"d|mmm|m\W*y|y\W*m")
CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
# The colour names of format codes, in the order of the first entries of Excel's palette.
COLOUR_NAMES = ("black", "white", "red", "green", "blue", "yellow", "magenta", "cyan")
COLOUR_TAG = re.compile(rf"\[(?:({'|'.join(COLOUR_NAMES)})|color ?(\d\d?)|(#[0-9a-f]{{6}}))\]")
# `[Color1]` is the palette's entry at this index.
FIRST_COLOUR_INDEX = 8
# A number with any locale's separators, then its exponent or a unit prefix such as the M of "1.2M".
NUMERAL = re.compile(r"([.,]?\d(?:[.,'\u2019\s]?\d)*)(?:e([-+]?\d{1,2})|\s?(k|m|b|t))?", re.IGNORECASE)
PREFIX_EXPONENTS = {"k": (3,), "m": (3, 6), "b": (9,), "t": (3, 12)}
SEPARATOR = re.compile(r"\D")
NEGATIVE_SIGN = re.compile(r"[-\u2212\u2013(\u25b2\u25b3\u25bc\u2193]|\b[CD]R\b", re.IGNORECASE)
# A number after a minus sign, or in the parentheses of accounting.
NEGATIVE_NUMERAL = re.compile(r"[$\u20ac\u00a3 ]*(?:[-\u2212].*|\([^()]*\d[^()]*\))")
# A number with a suffix for thousands, millions or billions, which is no unit of measurement.
SCALED_NUMERAL = re.compile(r"\d(?:[kKMB]|bn)\b")
# A larger value must not be displayed as zero.
MAX_NEGLIGIBLE_MAGNITUDE = 0.05
PLAIN_AFFIXES = "$\u20ac\u00a3% "
MAX_DISPLAYED_LENGTH = 100
DIGIT_GROUP_LENGTH = 3


def select_section(code: str, value: object) -> str:
    """Return the section of the format `code` that applies to `value`. A date counts as a positive number."""
    sections = split_sections(code)
    if not isinstance(value, int | float):
        if TIMESTAMP.fullmatch(str(value)):
            return sections[0]
        if len(sections) > TEXT_SECTION_INDEX:
            return sections[TEXT_SECTION_INDEX]
        return sections[-1] if "@" in sections[-1] or sections[-1].endswith("general") else ""
    if CONDITION.search(code):
        for section in sections:
            condition = CONDITION.search(section)
            if not condition or OPERATORS.get(condition[1], operator.ne)(value, float(condition[2])):
                return section
        return ""
    index = 0 if value > 0 else 1 if value < 0 else 2
    return sections[index] if index < len(sections) else sections[0]


def find_format_colour(code: str, value: object) -> str | None:
    """Return the colour that the format `code` gives to `value`, which overrides the font's colour."""
    tag = COLOUR_TAG.search(select_section(code, value))
    if tag is None:
        return None
    name, number, rgb = tag.groups()
    if rgb:
        return str(rgb)
    palette = PALETTE.split()
    index = COLOUR_NAMES.index(name) if name else FIRST_COLOUR_INDEX + int(number) - 1
    return f"#{palette[index]}" if index < len(palette) else None


def rounds_to_numeral(magnitude: float, numeral: str, exponent: int) -> bool:
    """Return whether `numeral`, times 10 to the power of `exponent`, is `magnitude` rounded to its last digit."""
    groups = SEPARATOR.split(numeral)
    # The last separator is either a decimal point or a thousands separator.
    decimal_counts = {len(groups[-1]) if len(groups) > 1 else 0}
    if len(groups[-1]) == DIGIT_GROUP_LENGTH:
        decimal_counts.add(0)
    for decimal_count in decimal_counts:
        unit = 10.0 ** (exponent - decimal_count)
        if abs(int("".join(groups)) * unit - magnitude) <= unit * 0.51 + magnitude * 1e-12:
            return True
    return False


def shows_magnitude(magnitude: float, text: str) -> bool:
    """Return whether `text` contains `magnitude`, which may be rounded, a percentage or in scientific notation."""
    is_scaled = SCALED_NUMERAL.search(text) is not None
    for numeral, exponent, prefix in NUMERAL.findall(text):
        exponents = list(PREFIX_EXPONENTS.get(prefix.lower(), ()))
        # A fraction that is followed by a literal percent sign seems 100 times smaller.
        if not is_scaled and not ("%" in text and magnitude < 1):
            exponents.append(int(exponent or 0))
        if "%" in text:
            exponents.append(-2)
        if any(rounds_to_numeral(magnitude, numeral, candidate) for candidate in exponents):
            return True
    # The digits of a telephone number or an id are separated by other characters.
    digits = SEPARATOR.sub("", text)
    return bool(digits) and not is_scaled and "." not in text and int(digits) == magnitude


def is_plain_spelling(value: float, text: str) -> bool:
    """Return whether `text` is `value` in the commonest formats. It is a quick test that covers most cells."""
    numeral = text.strip(PLAIN_AFFIXES).replace(",", "")
    shown_value = value * 100 if text.endswith("%") else value
    return bool(numeral.strip("-0.")) and numeral == f"{shown_value:.{len(numeral.partition('.')[2])}f}"


def shows_number(value: float, text: str, code: str) -> bool:
    if value == 0 and not re.search("[1-9]", text):
        # Accounting formats display zero as a dash.
        return True
    if "?/" in code or "#/" in code:
        return "/" in text or shows_magnitude(abs(value), text)
    if not shows_magnitude(abs(value), text):
        # A value that rounds to zero has no digit under a format such as `#,###`.
        return abs(value) < MAX_NEGLIGIBLE_MAGNITUDE and "#" in code and not re.search(r"\w", text)
    if not re.search("[1-9]", text):
        return abs(value) < MAX_NEGLIGIBLE_MAGNITUDE and (value < 0 or not text.startswith("-"))
    if value > 0:
        return not NEGATIVE_NUMERAL.fullmatch(text.strip())
    return bool(NEGATIVE_SIGN.search(text)) or find_format_colour(code, value) is not None


@lru_cache(maxsize=1024)
def has_literal_digits(code: str) -> bool:
    """Return whether the date format `code` has digits of its own, apart from the decimals of its seconds."""
    return re.search(r"\d", re.sub(r"s[.,]0+", "", BRACKETS.sub("", code))) is not None


def shows_value(value: object, text: str, code: str) -> bool:
    """Return whether the displayed `text` of a cell represents its `value` under the format `code`."""
    if isinstance(value, bool):
        return bool(text) and text.upper() != str(not value).upper()
    if isinstance(value, int | float) and is_plain_spelling(value, text):
        return True
    if text == f"{value} as {code}":
        # The base reading could not apply the format, so only its placeholders tell.
        section = BRACKETS.sub("", select_section(code, value))
        return bool((PLACEHOLDER if isinstance(value, int | float) else DATE_PLACEHOLDER).search(section))
    if isinstance(value, int | float):
        return shows_number(value, text[:MAX_DISPLAYED_LENGTH], code)
    if TIMESTAMP.fullmatch(str(value)):
        is_reduced_date = ":" not in str(value) and not DAY_OR_MONTH.search(BRACKETS.sub("", code))
        return bool(text) and not has_literal_digits(code) and not is_reduced_date
    return str(value).strip() in text


def find_display_defect(cell: Json, code: str) -> Defect | None:
    """Return a defect if `cell`, which has `value` and `text`, displays nothing or another value under `code`."""
    if shows_value(cell["value"], cell["text"], code):
        return None
    if not cell["text"].strip():
        return Defect("misleading_format", f"is not displayed under the number format {code}")
    return Defect("misleading_format", f"is displayed as {cell['text'][:MAX_DISPLAYED_LENGTH]}")


def find_rule_defect(rule: Json) -> Defect | None:
    """Return a defect if the conditional format `rule` applies a number format that has no placeholder for a value."""
    code = rule.get("format", {}).get("number")
    if not code:
        return None
    section = BRACKETS.sub("", split_sections(code)[0])
    if (PLACEHOLDER.search(section) or DATE_PLACEHOLDER.search(section)) and not re.search("[1-9]", section):
        return None
    return Defect("misleading_format", f"replaces values by the number format {code}")
