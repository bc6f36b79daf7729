"""Formulas in one spelling: Excel's A1, in capitals and without padding, and the same in R1C1."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pytest_rea.readings.normalization import Json, number
from pytest_rea.readings.office.spreadsheet.areas import LAST_COLUMN, LAST_ROW, Area, column_letters, column_number
from pytest_rea.views.limits import Unreadable

MAX_FORMULA_LENGTH = 32_767
COLUMN, ROW = r"\$?[A-Za-z]{1,3}", r"\$?\d{1,7}"
STRING, QUOTED = r'"(?:[^"]|"")*+"?', r"'(?:[^']|'')*+'?"
TOKEN = re.compile(
    rf"""(?P<verbatim>{STRING}|\[[^\]]*+\]?|\#[A-Z/0]++[!?]?)
    |(?P<sheet>(?:{QUOTED}|[\w.]{{1,255}}+)!)
    |(?P<reference>(?:{COLUMN}{ROW}|{COLUMN}:{COLUMN}|{ROW}:{ROW})(?![\w.(!]))
    |(?P<number>(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?)
    |(?P<word>[\w.]++(?:\(\))?)
    |(?P<space>\s++)
    |(?P<other>{QUOTED}|.)""",
    re.VERBOSE | re.DOTALL,
)
REFERENCE = re.compile(r"(?:(\$?)([A-Za-z]+))?(?:(\$?)(\d+))?")
FUNCTION_PREFIX = re.compile(r"^(?:_XLFN\.|_XLWS\.|_XLPM\.|COM\.MICROSOFT\.|ORG\.OPENOFFICE\.|LEGACY\.)+")
OPEN_FORMULA_TOKEN = re.compile(rf"{STRING}|\[((?:{QUOTED}|[^\]'])*+)\]?|[;|]")
OPEN_ADDRESS = re.compile(rf"\$?({QUOTED}|[^.:']*+)\.([^:]*+)")


class Axis(NamedTuple):
    """A row or a column in a reference: its number if fixed, else its distance from the formula."""

    letter: str
    is_fixed: bool
    amount: int

    def at(self, origin: int) -> int:
        return self.amount if self.is_fixed else origin + self.amount

    def r1c1(self) -> str:
        if self.is_fixed:
            return f"{self.letter}{self.amount}"
        return f"{self.letter}[{self.amount}]" if self.amount else self.letter


class Reference(NamedTuple):
    # As it is written before the `!`; empty for the formula's own sheet.
    sheet: str
    corners: list[list[Axis]]

    @property
    def rows(self) -> list[Axis]:
        return [axis for corner in self.corners for axis in corner if axis.letter == "R"]

    def area(self, row: int, column: int) -> Area:
        rows = [axis.at(row) for axis in self.rows] or [1, LAST_ROW]
        columns = [axis.at(column) for corner in self.corners for axis in corner if axis.letter == "C"]
        return Area(min(rows), min(columns, default=1), max(rows), max(columns, default=LAST_COLUMN))

    def a1(self, row: int, column: int) -> str:
        """Return the reference as a formula at `row` and `column` has it."""

        def format_axis(axis: Axis) -> str:
            text = str(axis.at(row)) if axis.letter == "R" else column_letters(axis.at(column))
            return f"${text}" if axis.is_fixed else text

        corners = ":".join("".join(map(format_axis, corner)) for corner in self.corners)
        return f"{self.sheet}!{corners}" if self.sheet else corners


class Formula:
    """Parsed once, so that cells which share a formula can each spell it from their own place."""

    def __init__(self, text: str, row: int, column: int) -> None:
        if len(text) > MAX_FORMULA_LENGTH:
            raise Unreadable(f"a formula has more than {MAX_FORMULA_LENGTH:,} characters")
        self.parts: list[str | Reference] = ["="]
        tokens = [(match.lastgroup, match[0]) for match in TOKEN.finditer(text.removeprefix("=").strip())]
        for index, (kind, token) in enumerate(tokens):
            if kind == "reference":
                self.add_reference([axes(end, row, column) for end in token.split(":")])
            elif kind != "space":
                self.parts.append(respelled(kind, token))
            elif "other" not in (tokens[index - 1][0], tokens[index + 1][0]):
                # Between two operands a space is the intersection operator.
                self.parts.append(" ")
        self.relative = "".join(part if isinstance(part, str) else r1c1(part) for part in self.parts)
        self.row_offsets = list({axis.amount for found in self.references for axis in found.rows if not axis.is_fixed})
        self.templates: dict[int, str] = {}

    def add_reference(self, corners: list[list[Axis]]) -> None:
        last = self.parts[-1]
        if isinstance(last, str) and last.endswith("!") and not last.startswith("#") and len(last) > 1:
            self.parts[-1] = Reference(last[:-1], corners)
        elif last == ":" and isinstance(first := self.parts[-2], Reference):
            self.parts[-2:] = [Reference(first.sheet, first.corners + corners)]
        else:
            self.parts.append(Reference("", corners))

    @property
    def references(self) -> list[Reference]:
        return [part for part in self.parts if isinstance(part, Reference)]

    def move_down(self, distance: int, row: int, column: int) -> Formula:
        """Return the formula at `row` and `column` once its row alone has moved down by `distance`."""

        def move_axis(axis: Axis) -> Axis:
            is_other_row = axis.letter == "R" and not axis.is_fixed and axis.amount != 0
            return axis._replace(amount=axis.amount - distance) if is_other_row else axis

        texts = []
        for part in self.parts:
            if isinstance(part, Reference):
                moved = part._replace(corners=[list(map(move_axis, corner)) for corner in part.corners])
                texts.append(moved.a1(row + distance, column))
            else:
                texts.append(part)
        return Formula("".join(texts), row + distance, column)

    def template(self, column: int) -> Iterator[str]:
        """For `str.format`, with a field for each row that moves with the formula."""
        for part in self.parts:
            if isinstance(part, str):
                yield escaped(part)
                continue
            if part.sheet:
                yield escaped(f"{part.sheet}!")
            for place, corner in enumerate(part.corners):
                yield ":" if place else ""
                for axis in corner:
                    yield "$" if axis.is_fixed else ""
                    if axis.letter == "C":
                        yield column_letters(axis.at(column))
                    else:
                        yield str(axis.amount) if axis.is_fixed else f"{{{self.row_offsets.index(axis.amount)}}}"

    def a1(self, row: int, column: int) -> str:
        template = self.templates.get(column)
        if template is None:
            template = self.templates[column] = "".join(self.template(column))
        if self.row_offsets == [0]:
            return template.format(row)
        return template.format(*[row + offset for offset in self.row_offsets])

    def at(self, row: int, column: int) -> Json:
        if self.relative in ("=TRUE", "=FALSE"):
            # How LibreOffice stores a typed boolean.
            return {"value": self.relative == "=TRUE"}
        return {"formula": self.a1(row, column), "relative": self.relative}


def escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def r1c1(reference: Reference) -> str:
    corners = ":".join("".join(axis.r1c1() for axis in reversed(corner)) for corner in reference.corners)
    return f"{reference.sheet}!{corners}" if reference.sheet else corners


def quoted(sheet: str) -> str:
    """A sheet's name as formulas spell it."""
    return sheet if sheet.isidentifier() else "'" + sheet.replace("'", "''") + "'"


def axes(reference: str, row: int, column: int) -> list[Axis]:
    found = []
    for fixed_column, letters, fixed_row, digits in REFERENCE.findall(reference):
        if letters:
            found.append(Axis("C", bool(fixed_column), column_number(letters) - (0 if fixed_column else column)))
        if digits:
            found.append(Axis("R", bool(fixed_row), int(digits) - (0 if fixed_row else row)))
    return found


def respelled(kind: str | None, token: str) -> str:
    if kind == "sheet":
        bare = token[:-1].strip("'")
        return f"{bare}!" if bare.isidentifier() else token if token[0] == "'" else f"'{bare}'!"
    if kind == "number":
        return str(number(token))
    if kind == "word":
        word = FUNCTION_PREFIX.sub("", token.upper())
        return word[:-2] if word in ("TRUE()", "FALSE()") else word
    return token


def tidy(expression: str) -> str:
    """A range or an expression that belongs to no cell."""
    return Formula(expression, 1, 1).a1(1, 1)[1:]


def from_open_address(address: str) -> str:
    """`$Sheet.A1:.B2` as `Sheet!A1:B2`."""
    if address.startswith(".") and ":" not in address:
        return address[1:]
    ends = OPEN_ADDRESS.findall(address)
    if not ends:
        return address
    first = ends[0][0]
    return ":".join(
        f"{sheet}!{cell}" if sheet and (not index or sheet != first) else cell
        for index, (sheet, cell) in enumerate(ends)
    )


def from_open_formula(formula: str) -> str:
    def translate(match: re.Match[str]) -> str:
        return from_open_address(match[1]) if match[1] is not None else {";": ",", "|": ";"}.get(match[0], match[0])

    syntax, _, expression = formula.partition("=") if re.match(r"(\w+:)?=", formula) else ("", "", formula)
    return expression if syntax == "msoxl:" else OPEN_FORMULA_TOKEN.sub(translate, expression)
