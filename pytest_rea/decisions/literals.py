"""The values that a prompt states: numbers, quantities, quotations and whole texts. No rule depends on its language."""

import re
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from pytest_rea.grading.values import as_decimal

# Each unit's symbol, with its base unit and the factor that converts to it.
UNITS = {
    "pt": ("pt", 1.0),
    "point": ("pt", 1.0),
    "mm": ("pt", 72 / 25.4),
    "cm": ("pt", 72 / 2.54),
    "millimetre": ("pt", 72 / 25.4),
    "millimeter": ("pt", 72 / 25.4),
    "centimetre": ("pt", 72 / 2.54),
    "centimeter": ("pt", 72 / 2.54),
    "in": ("pt", 72.0),
    "inch": ("pt", 72.0),
    "px": ("px", 1.0),
    "pixel": ("px", 1.0),
    "%": ("%", 1.0),
    "°": ("°", 1.0),
    "dpi": ("dpi", 1.0),
    "ppi": ("dpi", 1.0),
    "db": ("db", 1.0),
    "hz": ("hz", 1.0),
    "khz": ("hz", 1000.0),
    "kbps": ("kbps", 1.0),
    "kbit/s": ("kbps", 1.0),
    "kb/s": ("kbps", 1.0),
    "ms": ("s", 0.001),
    "s": ("s", 1.0),
    "byte": ("byte", 1.0),
    "kb": ("byte", 1000.0),
    "kib": ("byte", 1024.0),
    "mb": ("byte", 1000.0**2),
    "mib": ("byte", 1024.0**2),
}
# A prompt that has one of these states a length, though its number may be a word.
LENGTH_UNIT_NAMES = [
    name + suffix for name, (unit, _) in UNITS.items() if unit == "pt" and name != "in" for suffix in ("", "s", "es")
]
NUMBER = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?"
UNIT_SYMBOL = "|".join(map(re.escape, sorted(UNITS, key=len, reverse=True)))
# After a space, "in" is a preposition far more often than a unit.
QUANTITY = re.compile(rf"(?<![\w.])({NUMBER})(?! in\b)[ -]?({UNIT_SYMBOL})(?:e?s)?(?!\w)", re.IGNORECASE)
SHARED_UNIT = re.compile(rf"(?<![\w.])({NUMBER}) ?(?:[x×]|[a-z]{{2}}) ?(?:{NUMBER}) ?({UNIT_SYMBOL})", re.IGNORECASE)
NUMBER_PAIR = re.compile(rf"(?<![\w.])({NUMBER})%?(?: ?[-–] ?| [a-z]{{1,3}} )({NUMBER})")
QUOTATION = re.compile(r'"([^"]+)"|[“„]([^“”]+)[”“]|‘([^’]+)’|(?<!\w)\'([^\']+)\'(?!\w)|`([^`]+)`|[«「]([^»」]+)[»」]')
WORD = re.compile(r"[^\W_]+")
NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
ISO_DATE = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)")
MAX_VALUE_LENGTH = 5000
# A shorter text or word occurs in a prompt by chance.
MIN_DISTINCTIVE_LENGTH = 3
# Two words that share a prefix of this length count as forms of one word.
PREFIX_LENGTH = 5


class Quantity(NamedTuple):
    # As the prompt writes it.
    text: str
    # In the base unit.
    value: float
    unit: str


class Measure(NamedTuple):
    """A recorded value that a prompt may state in any unit, as 340 pt is stated by `12 cm`."""

    value: float
    # A base unit of `UNITS`.
    unit: str
    tolerance: float


class CaseSensitive(str):
    """A literal that a prompt states only in this letter case, as it does the function SUM."""

    __slots__ = ()


def split_words(text: str) -> list[str]:
    """Return the lowercase words and numbers of `text`."""
    return WORD.findall(text[:MAX_VALUE_LENGTH].casefold())


class Literals:
    def __init__(self, prompt: str) -> None:
        self.text = prompt
        self.quotations = ["".join(groups) for groups in QUOTATION.findall(prompt)]
        self.words = WORD.findall(prompt.casefold())
        self.spaced_words = f" {' '.join(self.words)} "

    @cached_property
    def numbers(self) -> set[Decimal]:
        return {Decimal(number.replace(",", "")) for number in re.findall(NUMBER, self.text)}

    @cached_property
    def quantities(self) -> list[Quantity]:
        quantities = []
        for match in QUANTITY.finditer(self.text):
            unit, factor = UNITS[match[2].casefold()]
            quantities.append(Quantity(match[0], float(match[1].replace(",", "")) * factor, unit))
        return quantities

    def states_measure(self, measure: Measure) -> bool:
        """Return whether a quantity of the prompt is `measure`. In `8 x 5 cm`, the unit applies to 8 too."""
        values = [quantity.value for quantity in self.quantities if quantity.unit == measure.unit]
        for number, symbol in SHARED_UNIT.findall(self.text):
            unit, factor = UNITS[symbol.casefold()]
            if unit == measure.unit:
                values.append(float(number.replace(",", "")) * factor)
        return any(abs(value - measure.value) <= measure.tolerance for value in values)

    def find_quantity(self, unit: str, recorded: float | None) -> str:
        """Return the quantity in `unit` that is nearest to `recorded`, or the first if that is None, or else ""."""
        values = [quantity.value for quantity in self.quantities if quantity.unit == unit]
        if recorded is not None:
            values.sort(key=lambda value: abs(value - recorded))
        return f"{values[0]:.10g}" if values else ""

    def find_tolerance(self, unit: str, earlier: float, recorded: float) -> str:
        """Return the distance from `recorded` to the nearest limit that the prompt states in its place, or "".

        A limit is a quantity in `unit`, or without `unit` one of two adjacent numbers on both sides of `recorded`.
        It is nearer to `recorded` than `earlier` is. There is none if the prompt states `recorded` or the change.
        """
        limits = [quantity.value for quantity in self.quantities if quantity.unit == unit]
        for pair in NUMBER_PAIR.findall(self.text):
            low, high = (float(number.replace(",", "")) for number in pair)
            if low <= recorded <= high and (not unit or high in limits):
                limits += [low, high]
        change = abs(recorded - earlier)
        if not self.numbers.isdisjoint((recorded, change)):
            return ""
        distance = min((abs(limit - recorded) for limit in limits), default=0)
        return f"{distance:.10g}{unit}" if 0 < distance < change else ""

    def states(self, value: Any) -> bool:
        """Return whether the prompt has all of `value`, in any letter case and with any punctuation."""
        if isinstance(value, Measure):
            return self.states_measure(value)
        if isinstance(value, CaseSensitive):
            return re.search(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", self.text) is not None
        if (number := as_decimal(value)) is not None:
            return abs(number) in self.numbers
        if not isinstance(value, str):
            return False
        words = " ".join(split_words(value))
        return value in self.quotations or (len(words) > 1 and f" {words} " in self.spaced_words)

    def states_verbatim(self, value: Any) -> bool:
        """Return whether the prompt has the text `value`, character for character."""
        return isinstance(value, str) and value in self.text and self.states(value)

    def states_date(self, value: Any) -> bool:
        """Return whether the prompt has the year and the day of an ISO date in `value`. It may name the month."""
        dates = ISO_DATE.findall(str(value)[:MAX_VALUE_LENGTH])
        digits = {int(number) for number in re.findall(r"\d{1,4}", self.text)}
        return any(int(year) in digits and int(day) in digits for year, _, day in dates)

    def quotes_part_of(self, value: Any) -> bool:
        quotations = [text for text in self.quotations if len(text) >= MIN_DISTINCTIVE_LENGTH]
        return isinstance(value, str) and any(text in value for text in quotations)

    def measure_name_overlap(self, name: str) -> float:
        """Return the share of the words of the field name `name` that the prompt has, from 0 to 1."""
        name_words = [word.casefold() for word in NAME_WORD.findall(name.rpartition(":")[2][:MAX_VALUE_LENGTH])]
        name_words = [word for word in name_words if len(word) >= MIN_DISTINCTIVE_LENGTH]
        prefixes = {word.removesuffix("s")[:PREFIX_LENGTH] for word in self.words}
        # A name may join its words, as `linenumbers` does.
        long_words = [word.removesuffix("s") for word in self.words if len(word) >= PREFIX_LENGTH - 1]
        match_count = 0
        for word in name_words:
            if word.removesuffix("s")[:PREFIX_LENGTH] in prefixes or any(other in word for other in long_words):
                match_count += 1
        return match_count / len(name_words) if name_words else 0

    def names_field(self, name: str) -> bool:
        return self.measure_name_overlap(name) >= 0.5
