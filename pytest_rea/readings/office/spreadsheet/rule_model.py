"""Conditional formats and validations, in one form whichever format stored them."""

import re
from dataclasses import dataclass, field

from pytest_rea.readings.normalization import Json, present
from pytest_rea.readings.office.spreadsheet.areas import Area, spelled_areas
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Formula

COMPARISONS = {
    "equal": "=",
    "notEqual": "<>",
    "greaterThan": ">",
    "greaterThanOrEqual": ">=",
    "lessThan": "<",
    "lessThanOrEqual": "<=",
}
RANGES = ("between", "notBetween")
TYPED_LIST = re.compile(r'="((?:[^"]|"")*+)"')


@dataclass
class Rule:
    areas: list[Area]
    # A comparison, `formula`, `list`, or one of Excel's other kinds of conditional format.
    when: str
    operands: list[Formula] = field(default_factory=list)
    details: Json = field(default_factory=dict)
    # A format omits black, the default. In a conditional format it still replaces the cell's own colour.
    has_black_font: bool = False

    def __post_init__(self) -> None:
        del self.operands[2 if self.when in RANGES else 1 :]

    @property
    def corner(self) -> tuple[int, int]:
        return corner_of(self.areas)

    def described(self) -> Json:
        """Its formulas are spelled as for the top left of its range."""
        values = [operand.a1(*self.corner)[1:] for operand in self.operands]
        return present(range=spelled_areas(self.areas), when=self.when, values=values) | self.details


def corner_of(areas: list[Area]) -> tuple[int, int]:
    return min(area.top for area in areas), min(area.left for area in areas)


def described(rules: list[Rule]) -> list[Json]:
    """Applications cut a rule's range into pieces and join them again. Rules with one corner keep their order."""
    joined: dict[str, Rule] = {}
    for rule in rules:
        key = repr((rule.when, [operand.relative for operand in rule.operands], rule.details))
        joined.setdefault(key, Rule([], rule.when, rule.operands, rule.details)).areas += rule.areas
    return [rule.described() for rule in sorted(joined.values(), key=lambda rule: rule.corner)]


def validation(areas: list[Area], kind: str, operator: str, operands: list[Formula], **details: object) -> list[Rule]:
    """`kind` is one of Excel's. A validation that allows anything and says nothing is none."""
    if kind == "list" and operands and (typed := TYPED_LIST.fullmatch(operands[0].relative)):
        choices = [choice.strip() for choice in typed[1].replace('""', '"').split(",")]
        return [Rule(areas, "list", [], present(choices=choices, **details))]
    if kind in ("list", "custom"):
        return [Rule(areas, "list" if kind == "list" else "formula", operands, present(**details))]
    if kind != "none":
        return [Rule(areas, operator, operands, present(kind=kind, **details))]
    return [Rule(areas, "any", [], {"prompt": details["prompt"]})] if details.get("prompt") else []


def message(title: str | None, text: str | None) -> str:
    return "\n".join(part for part in (title, text) if part)


def rule_format(own: Json) -> Json:
    """A rule cannot change the font, but LibreOffice writes the sheet's into it."""
    return {key: value for key, value in own.items() if key not in ("font", "size")}
