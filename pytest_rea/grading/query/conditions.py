"""One condition of a selector: how it is spelled, and which values meet it."""

import re
from collections.abc import Callable
from decimal import Decimal
from operator import contains, eq, ge, gt, le, lt
from typing import Any, NamedTuple

from pytest_rea.grading.colours import ALIASES, FAMILIES
from pytest_rea.grading.query.relations import RELATIONS
from pytest_rea.grading.texts import composed, loosened
from pytest_rea.grading.values import as_decimal, is_number, parse_timestamp

ValueTest = Callable[[Any], bool]

ANY_DEPTH = "**"
# What `=` is in a rule. Elsewhere it holds only of text, as it does in REA.
OF_ANY_TYPE = "=="
INEQUALITIES = {"<": lt, "<=": le, ">": gt, ">=": ge}
LOOSELY_CONTAINS = "*~="
TEXT_TESTS: dict[str, Callable[[str, str], bool]] = {
    "*=": contains,
    LOOSELY_CONTAINS: contains,
    "^=": str.startswith,
    "$=": str.endswith,
}
# The value has no sign outside braces, so `[Days below zero>5]` is still an inequality.
RELATION = re.compile(rf"(>?[^\s<>=]+) ({'|'.join(RELATIONS)}) ((?:\{{>[^<>=]+|[^<>=]+))")
# A key that stands for the number of words in another key's text, or for the length of its text or array.
COUNTING_KEY = re.compile(r"(words|length)\((.+)\)", re.DOTALL)
# A key that stands for the only number in another key's text, or for that text with "#" for each number.
NUMBER_KEY = re.compile(r"(number|mask)\((.+)\)", re.DOTALL)
EMBEDDED_NUMBER = re.compile(r"(?:(?<!\w)-)?[0-9]+(?:\.[0-9]+)?")
STRICT_INEQUALITY = re.compile(r"((?:words\(|length\(|number\()?.[^<>]*)([<>])(.+)", re.DOTALL)
# A backslash makes a sign the last character of the key, as in [Price\$=5].
ESCAPED_SIGN = re.compile(r"(.+)\\([!<>~^$])([*#]?)", re.DOTALL)
BOOLEANS = {"true": True, "false": False}
WAYS_OF_A_LOOSE_CONDITION = ("location", "case", "spacing", "punctuation")


class Condition(NamedTuple):
    """`[KEY=VALUE]`. The operator may also be another sign, one of those after `!`, an inequality or a relation."""

    key: str
    operator: str
    value: str

    @property
    def is_negated(self) -> bool:
        return self.operator.startswith("!")

    @property
    def with_signs_in_key(self) -> "Condition | None":
        """What it means where the members really have a key such as "Done!". None if it can mean nothing else."""
        if self.operator in ("=", OF_ANY_TYPE, "*=", "#=", "<", ">", *RELATIONS):
            return None
        operator = self.operator[-2:] if self.operator in ("!*=", "!#=") else "="
        return Condition(self.key + self.operator.removesuffix(operator), operator, self.value)


def mask_numbers(text: str) -> str:
    return EMBEDDED_NUMBER.sub("#", text)


def last_step(key: str) -> str:
    return key[1:].rpartition("/")[2] if key.startswith(">") else key.removeprefix("@")


def split_operator(before_equals: str) -> tuple[str, str]:
    key, operator = before_equals, "="
    # A sign that is a whole step of a path is a key, such as "$", or a wildcard.
    if len(last_step(key)) < 2 or last_step(key) == ANY_DEPTH or (key[0] == ">" and key.endswith(">*")):
        return key, operator
    if escaped := ESCAPED_SIGN.fullmatch(key):
        return escaped[1] + escaped[2], escaped[3] + operator
    if key[-1] in "<>":
        return key[:-1], key[-1] + operator
    if key[-1] in "*#~^$":
        key, operator = key[:-1], key[-1] + operator
    if operator == "~=" and key[-1] == "*" and last_step(key) not in ("*", ANY_DEPTH):
        key, operator = key[:-1], LOOSELY_CONTAINS
    if len(last_step(key)) > 1 and key[-1] == "!":
        key, operator = key[:-1], "!" + operator
    return key, operator


def parse_condition(text: str) -> Condition | None:
    before, equals, value = text.partition("=")
    if equals:
        key, operator = split_operator(before)
    elif relation := RELATION.fullmatch(text):
        key, operator, value = relation.groups()
    elif inequality := STRICT_INEQUALITY.fullmatch(text):
        key, operator, value = inequality.groups()
    else:
        return None
    if key in ("", "@") or (key[0] == ">" and not all(key[1:].split("/"))):
        return None
    if operator == "=" and COUNTING_KEY.fullmatch(key) and as_decimal(value) is not None:
        operator = OF_ANY_TYPE
    return Condition(key, operator, value)


def number_order(one: Decimal, other: Decimal) -> int:
    """-1, 0 or 1. Applications write 37.85 as 37.850000000000001, yet a whole number, such as an id, is exact."""
    slack = max(abs(other), Decimal(1)) / 10**9 if abs(other) < 10**6 else 0
    if abs(one - other) <= slack:
        return 0
    return -1 if one < other else 1


def number_test(expected: Any) -> ValueTest:
    truth = BOOLEANS.get(expected) if isinstance(expected, str) else expected
    if isinstance(truth, bool):
        return lambda found: found is truth
    number = as_decimal(expected)
    if number is None:
        return lambda found: False
    return lambda found: (other := as_decimal(found)) is not None and number_order(other, number) == 0


def inequality_test(holds: Callable[[Any, Any], bool], expected: Any) -> ValueTest:
    """A number is compared with a number and a date with a date. Nothing else is less or more."""
    if (number := as_decimal(expected)) is not None:
        # Whole numbers, such as those of rows, are never within the slack of `number_order`.
        bound = int(number) if number == number.to_integral_value() and abs(number) < 10**15 else None

        def test(found: Any) -> bool:
            if bound is not None and type(found) is int and abs(found) < 10**15:
                return holds(found, bound)
            return (other := as_decimal(found)) is not None and holds(number_order(other, number), 0)

        return test
    if timestamp := parse_timestamp(expected):
        return lambda found: (other := parse_timestamp(found)) is not None and holds(other, timestamp)
    return lambda found: False


def text_test(operator: str, expected: str, ways: tuple[str, ...]) -> ValueTest:
    if operator == "~=":
        names_a_family = expected.lower() in (*FAMILIES, *ALIASES)
        ways += WAYS_OF_A_LOOSE_CONDITION + (("colour",) if names_a_family else ())
    elif operator == LOOSELY_CONTAINS:
        ways += ("case", "spacing", "punctuation")
    text = loosened(expected, ways)
    holds = TEXT_TESTS.get(operator, eq)
    return lambda found: type(found) is str and holds(loosened(found, ways) if ways else composed(found), text)


def value_test(operator: str, expected: Any, loose: tuple[str, ...]) -> ValueTest:
    """For a negated operator, the test that no value may pass."""
    if operator in INEQUALITIES:
        return inequality_test(INEQUALITIES[operator], expected)
    if operator.endswith("#=") or is_number(expected):
        return number_test(expected)
    if not isinstance(expected, str):
        return lambda found: False
    is_text = text_test(operator.removeprefix("!"), expected, loose)
    if operator not in ("!=", OF_ANY_TYPE):
        return is_text
    # Or [count!=5] would keep the number 5, which is not the text "5".
    is_amount = number_test(expected)
    return lambda found: is_text(found) if type(found) is str else is_amount(found)
