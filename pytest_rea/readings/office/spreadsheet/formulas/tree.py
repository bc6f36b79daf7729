"""Parses a formula's tokens into a syntax tree."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pytest_rea.readings.office.spreadsheet.formulas.syntax import Formula, Reference

COMPARISON_OPERATORS = ("=", "<>", "<", "<=", ">", ">=")
ARITHMETIC_OPERATORS = ("+", "-", "*", "/", "^")
# Binary operators by precedence, lowest first. All are left-associative.
PRECEDENCE = dict.fromkeys(COMPARISON_OPERATORS, 1) | {"&": 2, "+": 3, "-": 3, "*": 4, "/": 4, "^": 5, ":": 7}
UNARY_PRECEDENCE = 6
NUMBER = re.compile(r"[\d.]+(?:e[-+]\d+)?")
IDENTIFIER = re.compile(r"[\w.]+")
MAX_NODE_COUNT = 5_000


class UnsupportedFormula(Exception):
    """The formula has a syntax error, or uses a function or a form that the engine is not trusted with."""


class Constant(NamedTuple):
    """A number, a string, a boolean or an error. None is an omitted argument."""

    value: float | str | bool | None
    is_error: bool = False


class Name(NamedTuple):
    """An identifier that is not a function, such as an undefined name or the first sheet in `Jan:Mar!A1`."""

    text: str


class ArrayConstant(NamedTuple):
    rows: list[list[Constant]]


class Call(NamedTuple):
    """A function call, or an operator with its operands. Unary minus is `-` with one argument."""

    name: str
    arguments: list[Node]


type Node = Constant | Name | ArrayConstant | Call | Reference


def join_operator_tokens(parts: list[str | Reference]) -> list[str | Reference]:
    """Return `parts` with each two-character operator as one token, and with `F()` as three."""
    tokens: list[str | Reference] = []
    for part in parts:
        if isinstance(part, Reference):
            tokens.append(part)
        elif tokens and (tokens[-1], part) in (("<", "="), (">", "="), ("<", ">")):
            tokens[-1] = f"{tokens[-1]}{part}"
        elif part.endswith("()") and not part.startswith('"'):
            tokens += [part[:-2], "(", ")"]
        elif part != " ":
            tokens.append(part)
    return tokens


class Parser:
    """A precedence-climbing parser. It replaces each variable of `LET` with its expression."""

    def __init__(self, formula: Formula) -> None:
        self.tokens = [*join_operator_tokens(formula.parts[1:]), ""]
        self.index = 0
        self.variables: dict[str, Node] = {}

    def accept(self, token: str) -> bool:
        """Consume the next token if it is `token`."""
        is_next = self.tokens[self.index] == token
        self.index += is_next
        return is_next

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise UnsupportedFormula(f"expected {token!r}, found {self.tokens[self.index]!r}")

    def parse_expression(self, min_precedence: int = 1) -> Node:
        node = self.parse_operand()
        while isinstance(operator := self.tokens[self.index], str):
            if operator == "%" and min_precedence <= UNARY_PRECEDENCE:
                self.index += 1
                node = Call("/", [node, Constant(100)])
            elif PRECEDENCE.get(operator, 0) >= min_precedence:
                self.index += 1
                node = Call(operator, [node, self.parse_expression(PRECEDENCE[operator] + 1)])
            else:
                break
        return node

    def parse_operand(self) -> Node:
        token = self.tokens[self.index]
        if token == "":
            raise UnsupportedFormula("an operand is missing")
        self.index += 1
        if isinstance(token, Reference):
            return token
        if token in ("+", "-"):
            return self.parse_signed_operand(token)
        if token == "(":
            node = self.parse_expression()
            self.expect(")")
            return node
        if token == "{":
            return self.parse_array_constant()
        if token.startswith('"'):
            return Constant(token[1:-1].replace('""', '"'))
        if token.startswith("#") and len(token) > 1:
            return Constant(token, is_error=True)
        if NUMBER.fullmatch(token):
            return Constant(float(token))
        if not IDENTIFIER.fullmatch(token):
            raise UnsupportedFormula(f"unexpected token {token!r}")
        if self.accept("("):
            return self.parse_call(token)
        if token in ("TRUE", "FALSE"):
            return Constant(token == "TRUE")
        return self.variables.get(token, Name(token))

    def parse_signed_operand(self, sign: str) -> Node:
        operand = self.parse_expression(UNARY_PRECEDENCE)
        if sign == "+":
            return operand
        if isinstance(operand, Constant) and type(operand.value) is float:
            return Constant(-operand.value)
        return Call("-", [operand])

    def parse_array_constant(self) -> ArrayConstant:
        rows: list[list[Constant]] = [[]]
        while True:
            element = self.parse_operand()
            if not isinstance(element, Constant):
                raise UnsupportedFormula("an array constant has an element that is not a constant")
            rows[-1].append(element)
            if self.accept(";"):
                rows.append([])
            elif not self.accept(","):
                self.expect("}")
                return ArrayConstant(rows)

    def parse_call(self, name: str) -> Node:
        if self.accept(")"):
            return Call(name, [])
        outer_variables = dict(self.variables)
        arguments: list[Node] = []
        while not arguments or self.accept(","):
            is_omitted = self.tokens[self.index] in (",", ")")
            arguments.append(Constant(None) if is_omitted else self.parse_expression())
            if name == "LET" and len(arguments) % 2 == 0:
                if not isinstance(variable := arguments[-2], Name):
                    raise UnsupportedFormula("a variable of LET is not a new name")
                self.variables[variable.text] = arguments[-1]
        self.expect(")")
        self.variables = outer_variables
        return arguments[-1] if name == "LET" else Call(name, arguments)


def walk_tree(root: Node) -> Iterator[Node]:
    """Yield `root` and every node below it, parents first."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, Call):
            pending += reversed(node.arguments)
        elif isinstance(node, ArrayConstant):
            pending += [element for row in node.rows for element in row]


@lru_cache(maxsize=1024)
def parse_formula(formula: Formula) -> Node:
    """Return the syntax tree of `formula`, or raise `UnsupportedFormula`."""
    parser = Parser(formula)
    try:
        root = parser.parse_expression()
    except RecursionError, ValueError:
        raise UnsupportedFormula("it is nested too deeply, or has a malformed number") from None
    parser.expect("")
    # Nested variables of LET can expand exponentially.
    for node_count, _ in enumerate(walk_tree(root)):
        if node_count > MAX_NODE_COUNT:
            raise UnsupportedFormula(f"it has more than {MAX_NODE_COUNT:,} operands and operators")
    return root


def get_number(node: Node) -> float | None:
    """Return the value of a numeric or boolean constant, 0 for an omitted argument, and None for any other node."""
    if isinstance(node, Constant) and not isinstance(node.value, str):
        return float(node.value or 0)
    return None


def format_tree(node: Node, row: int, column: int) -> str:
    """Return the text of `node` in a formula at `row` and `column`, with every operation in parentheses."""
    if isinstance(node, Reference):
        return node.a1(row, column)
    if isinstance(node, Name):
        return node.text
    if isinstance(node, ArrayConstant):
        return "{" + ";".join(",".join(format_tree(each, row, column) for each in line) for line in node.rows) + "}"
    if isinstance(node, Constant):
        if isinstance(node.value, str) and not node.is_error:
            return '"' + node.value.replace('"', '""') + '"'
        return "" if node.value is None else str(node.value).upper()
    arguments = [format_tree(argument, row, column) for argument in node.arguments]
    if node.name not in PRECEDENCE:
        return f"{node.name}({','.join(arguments)})"
    return f"(-{arguments[0]})" if len(arguments) == 1 else f"({node.name.join(arguments)})"
