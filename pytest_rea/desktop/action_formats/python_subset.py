"""Interprets the syntax tree of a small subset of Python. The code is never compiled or executed.

The only values are numbers, strings, None and sequences of these. Every call except `range`, `len`, `str` and
`int` goes to a handler, by name.
"""

import ast
import operator
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import Any, Protocol

from pytest_rea.errors import ReaError

MAX_CODE_LENGTH = 100_000
TIMEOUT_CPU_SECONDS = 1
MAX_SEQUENCE_LENGTH = 10_000
MAX_MAGNITUDE = 10**15
OPERATORS: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
}
BUILTINS: dict[str, Callable[..., Any]] = {"range": range, "len": len, "str": str, "int": int}
SUPPORTED_SYNTAX = "use only imports, calls of pyautogui and time.sleep, variables, for loops and `with pyautogui.hold`"


class CallHandler(Protocol):
    """Gives meaning to names from modules. `name` is qualified, as in `pyautogui.click`."""

    def call_function(self, name: str, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any: ...

    def create_context(self, name: str, arguments: Sequence[Any]) -> AbstractContextManager[None]: ...

    def get_constant(self, name: str) -> Any: ...

    def set_constant(self, name: str) -> None: ...


def parse_python(code: str) -> list[ast.stmt]:
    """Return the statements of `code`, or raise `ReaError` if it is too long or is not Python."""
    if len(code) > MAX_CODE_LENGTH:
        raise ReaError(f"the code must have at most {MAX_CODE_LENGTH} characters, not {len(code)}")
    try:
        return ast.parse(code).body
    except SyntaxError as error:
        raise ReaError(f"line {error.lineno or 1} is not valid Python: {error.msg}") from None
    except ValueError, RecursionError, MemoryError:
        raise ReaError("the code is nested too deeply, or has a character that Python does not accept") from None


def count_items(values: tuple[Any, ...]) -> int:
    """Return the number of items and characters in `values` at any depth, counting only until it exceeds the limit."""
    count = len(values)
    for value in values:
        if count > MAX_SEQUENCE_LENGTH:
            break
        if isinstance(value, tuple):
            count += count_items(value)
        elif isinstance(value, str):
            count += len(value)
    return count


def validate_size(value: Any) -> Any:
    """Return `value`, or raise `ReaError` if it exceeds the limits that bound the interpreter's time and memory."""
    if isinstance(value, tuple) and count_items(value) > MAX_SEQUENCE_LENGTH:
        raise ReaError(f"a list may have at most {MAX_SEQUENCE_LENGTH} items, including those of nested lists")
    if isinstance(value, str | range) and len(value) > MAX_SEQUENCE_LENGTH:
        raise ReaError(f"a string, list or range may have at most {MAX_SEQUENCE_LENGTH} items")
    if isinstance(value, int | float) and not abs(value) <= MAX_MAGNITUDE:
        raise ReaError(f"a number may be at most {MAX_MAGNITUDE}")
    return value


def apply_operator(node: ast.operator, left: Any, right: Any) -> Any:
    if type(node) not in OPERATORS:
        raise ReaError("the only supported operators are +, -, *, / and //")
    if isinstance(node, ast.Mult):
        for sequence, count in ((left, right), (right, left)):
            if isinstance(sequence, str | tuple) and isinstance(count, int):
                validate_size(range(len(sequence) * count))
    return validate_size(OPERATORS[type(node)](left, right))


class Interpreter:
    """Interprets one piece of code. `run` raises `ReaError`, with the line number, for anything unsupported."""

    def __init__(self, handler: CallHandler) -> None:
        self._handler = handler
        self._variables: dict[str, Any] = {}
        # The qualified name of each imported name.
        self._imports: dict[str, str] = {}
        self._deadline = time.thread_time() + TIMEOUT_CPU_SECONDS
        self._line_number = 1

    def run(self, code: str) -> None:
        statements = parse_python(code)
        try:
            self._run_block(statements)
        except (ReaError, ArithmeticError, LookupError, TypeError, ValueError, RecursionError) as error:
            raise ReaError(f"line {self._line_number}: {str(error)[:500]}") from None

    def _check_deadline(self) -> None:
        if time.thread_time() > self._deadline:
            raise ReaError(f"interpreting the code exceeds {TIMEOUT_CPU_SECONDS} s; use shorter loops")

    def _run_block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self._line_number = statement.lineno
            self._check_deadline()
            self._run_statement(statement)

    def _run_statement(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.Import(aliases):
                self._imports |= {alias.asname or alias.name: alias.name for alias in aliases}
            case ast.ImportFrom(module, aliases):
                self._imports |= {alias.asname or alias.name: f"{module}.{alias.name}" for alias in aliases}
            case ast.Expr(value):
                self._evaluate(value)
            case ast.Assign([target], value):
                self._assign(target, self._evaluate(value))
            case ast.AugAssign(ast.Name() as target, operation, value):
                self._assign(target, apply_operator(operation, self._evaluate(target), self._evaluate(value)))
            case ast.For(target, iterable, body, []):
                for item in self._evaluate(iterable):
                    self._assign(target, item)
                    self._run_block(body)
            case ast.With(items, body):
                with ExitStack() as stack:
                    for item in items:
                        stack.enter_context(self._create_context(item.context_expr))
                    self._run_block(body)
            case _:
                raise build_syntax_error(statement)

    def _create_context(self, node: ast.expr) -> AbstractContextManager[None]:
        if not isinstance(node, ast.Call):
            raise build_syntax_error(node)
        arguments = self._evaluate_all([*node.args, *(keyword.value for keyword in node.keywords)])
        return self._handler.create_context(self._resolve_name(node.func), arguments)

    def _assign(self, target: ast.expr, value: Any) -> None:
        self._check_deadline()
        match target:
            case ast.Name(name):
                self._variables[name] = value
            case ast.Tuple(targets):
                if len(value) != len(targets):
                    raise ReaError(f"cannot unpack {len(value)} values into {len(targets)} variables")
                for inner_target, item in zip(targets, value, strict=True):
                    self._assign(inner_target, item)
            case _:
                self._handler.set_constant(self._resolve_name(target))

    def _resolve_name(self, node: ast.expr) -> str:
        match node:
            case ast.Name(name):
                return self._imports.get(name, name)
            case ast.Attribute(ast.Name(module), name):
                return f"{self._imports.get(module, module)}.{name}"
        raise build_syntax_error(node)

    def _evaluate_all(self, nodes: Sequence[ast.expr]) -> tuple[Any, ...]:
        values: list[Any] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                values += self._evaluate(node.value)
            else:
                values.append(self._evaluate(node))
            validate_size(range(len(values)))
        return tuple(values)

    def _evaluate(self, node: ast.expr) -> Any:
        self._check_deadline()
        match node:
            case ast.Constant(str() | int() | float() | None as value):
                return validate_size(value)
            case ast.Name(name) if name in self._variables:
                return self._variables[name]
            case ast.Name() | ast.Attribute():
                return self._handler.get_constant(self._resolve_name(node))
            case ast.List(items) | ast.Tuple(items):
                return validate_size(self._evaluate_all(items))
            case ast.UnaryOp(ast.USub(), operand):
                return -self._evaluate(operand)
            case ast.BinOp(left, operation, right):
                return apply_operator(operation, self._evaluate(left), self._evaluate(right))
            case ast.Subscript(sequence, index):
                return self._evaluate(sequence)[operator.index(self._evaluate(index))]
            case ast.JoinedStr(parts):
                return validate_size("".join(self._evaluate_all(parts)))
            case ast.FormattedValue(value, -1, None):
                return str(self._evaluate(value))
            case ast.Call(function, arguments, keywords) if all(keyword.arg for keyword in keywords):
                name, values = self._resolve_name(function), self._evaluate_all(arguments)
                if name in BUILTINS and not keywords:
                    return validate_size(BUILTINS[name](*values))
                keyword_values = {str(keyword.arg): self._evaluate(keyword.value) for keyword in keywords}
                return self._handler.call_function(name, values, keyword_values)
        raise build_syntax_error(node)


def build_syntax_error(node: ast.stmt | ast.expr) -> ReaError:
    source = ast.unparse(node).partition("\n")[0][:60]
    return ReaError(f"`{source}` is not supported; {SUPPORTED_SYNTAX}")
