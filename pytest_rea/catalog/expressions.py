"""The selection language: comparisons of fields and literals, joined by `and`, `or` and `not`.

Python's parser supplies the syntax tree. Each permitted node becomes a closure, and nothing is executed as code.
"""

import ast
import operator
import warnings
from collections.abc import Callable
from difflib import get_close_matches
from textwrap import shorten
from typing import Any, NamedTuple

from pytest_rea.errors import ReaError

MAX_EXPRESSION_LENGTH = 100_000
EXAMPLE = 'split == "train" and "calc" in tags and solve_rate < 0.5'

TEXT, NUMBER, BOOLEAN, LIST, NONE = "text", "a number", "true or false", "a list", "None"
# Each field is an attribute of `TaskEntry`, with the types that its value has unless it is None.
FIELD_TYPES = {
    "name": {TEXT},
    "path": {TEXT},
    "tags": {LIST},
    "difficulty": {TEXT, NUMBER},
    "split": {TEXT},
    "application": {TEXT},
    "valid": {BOOLEAN},
    "unanswered": {NUMBER},
    "variants": {NUMBER},
    "trials": {NUMBER},
    "solve_rate": {NUMBER},
}
LITERAL_TYPES: dict[type, str] = {str: TEXT, int: NUMBER, float: NUMBER, bool: BOOLEAN, type(None): NONE}
# As TOML and JSON spell them.
NAMED_LITERALS = {"true": True, "false": False, "null": None}
ORDERINGS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}

type Evaluator = Callable[[object], Any]


class Operand(NamedTuple):
    """A field, a literal or a list of literals. `item_types` are the types that `in` can find in it."""

    source: str
    types: set[str]
    evaluate: Evaluator
    item_types: set[str]


def compile_field(name: str) -> Operand:
    if name not in FIELD_TYPES:
        matches = get_close_matches(name, FIELD_TYPES, 1)
        advice = f"did you mean {matches[0]}?" if matches else f'put text in quotes, as in "{name}".'
        raise ValueError(f"{name} is not a field; {advice} The fields are {', '.join(FIELD_TYPES)}")
    types = FIELD_TYPES[name]
    return Operand(name, types, operator.attrgetter(name), {TEXT} if types in ({TEXT}, {LIST}) else set())


def parse_literal(node: ast.expr) -> object:
    match node:
        case ast.Constant(value) if type(value) in LITERAL_TYPES:
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return -number
        case ast.Name(name) if name in NAMED_LITERALS:
            return NAMED_LITERALS[name]
    raise ValueError(f"{ast.unparse(node)} is not supported there; write a field, a number or text in quotes")


def compile_operand(node: ast.expr) -> Operand:
    if isinstance(node, ast.Name) and node.id not in NAMED_LITERALS:
        return compile_field(node.id)
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        items = tuple(map(parse_literal, node.elts))
        return Operand(ast.unparse(node), {LIST}, lambda entry: items, {LITERAL_TYPES[type(item)] for item in items})
    value = parse_literal(node)
    return Operand(ast.unparse(node), {LITERAL_TYPES[type(value)]}, lambda entry: value, set())


def compile_ordering(left: Operand, compare: Callable[[Any, Any], Any], right: Operand) -> Evaluator:
    for operand in (left, right):
        if NUMBER not in operand.types:
            raise ValueError(f"{operand.source} is not a number, so it has no order; use ==, != or in")

    def evaluate(entry: object) -> bool:
        values = left.evaluate(entry), right.evaluate(entry)
        return all(isinstance(value, int | float) for value in values) and compare(*values)

    return evaluate


def compile_membership(item: Operand, container: Operand) -> Evaluator:
    if not item.types & container.item_types and container.item_types != {NONE}:
        raise ValueError(f'{item.source} cannot be in {container.source}; write "calc" in tags, or split in ["a", "b"]')

    def evaluate(entry: object) -> bool:
        value, values = item.evaluate(entry), container.evaluate(entry)
        if isinstance(values, str):
            return isinstance(value, str) and value in values
        return values is not None and value in values

    return evaluate


def compile_equality(left: Operand, right: Operand) -> Evaluator:
    if LIST in left.types | right.types:
        raise ValueError('a list cannot be compared with == or !=; write "calc" in tags, or split in ["a", "b"]')
    if not left.types & right.types and NONE not in left.types | right.types:
        left_types, right_types = (" or ".join(sorted(operand.types)) for operand in (left, right))
        raise ValueError(f"{left.source} is {left_types}, and {right.source} is {right_types}")
    return lambda entry: left.evaluate(entry) == right.evaluate(entry)


def compile_comparison(left: Operand, comparison: ast.cmpop, right: Operand) -> Evaluator:
    if type(comparison) in ORDERINGS:
        return compile_ordering(left, ORDERINGS[type(comparison)], right)
    is_membership = isinstance(comparison, ast.In | ast.NotIn)
    evaluate = compile_membership(left, right) if is_membership else compile_equality(left, right)
    if isinstance(comparison, ast.NotIn | ast.NotEq | ast.IsNot):
        return lambda entry: not evaluate(entry)
    return evaluate


def compile_condition(node: ast.expr) -> Evaluator:
    match node:
        case ast.BoolOp(connective, values):
            conditions = list(map(compile_condition, values))
            combine = all if isinstance(connective, ast.And) else any
            return lambda entry: combine(condition(entry) for condition in conditions)
        case ast.UnaryOp(ast.Not(), operand):
            negated = compile_condition(operand)
            return lambda entry: not negated(entry)
        case ast.Compare(left, comparisons, comparators):
            operands = list(map(compile_operand, [left, *comparators]))
            links = list(map(compile_comparison, operands[:-1], comparisons, operands[1:], strict=True))
            return lambda entry: all(link(entry) for link in links)
        case ast.Name(name) if name not in NAMED_LITERALS:
            return compile_field(name).evaluate
    # A literal alone is a mistake too, as in: split == "train" or "test".
    raise ValueError(f"{ast.unparse(node)} is not a condition; write one such as: {EXAMPLE}")


class Selection(NamedTuple):
    """A parsed expression. `matches` takes a `TaskEntry`, and reads only the fields that decide the result."""

    matches: Evaluator
    field_names: frozenset[str] = frozenset()


def parse_selection(expression: str | None) -> Selection:
    """Parse `expression`. Every task matches a blank one.

    Raises:
        ReaError: `expression` has a syntax error, an unknown field, or a comparison of unlike types.
    """
    if expression is None or not expression.strip():
        return Selection(lambda entry: True)
    try:
        if len(expression) > MAX_EXPRESSION_LENGTH:
            raise ValueError(f"it has more than {MAX_EXPRESSION_LENGTH:,} characters")
        with warnings.catch_warnings(action="ignore"):
            # An ini value may have several lines.
            tree = ast.parse(" ".join(expression.splitlines()).strip(), mode="eval")
        names = frozenset(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
        return Selection(compile_condition(tree.body), names)
    except SyntaxError as error:
        cause = f"{error.msg}; write a condition such as: {EXAMPLE}"
    except RecursionError, MemoryError:
        cause = "it is nested too deeply"
    except ValueError as error:
        cause = str(error)
    raise ReaError(f"invalid selection: {shorten(expression, 200)}\n{cause}")
