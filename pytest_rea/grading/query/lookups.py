"""What a check's `let` names: a value in its own file or in another, a sum, or an array of values."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from pytest_rea.grading.documents import CUT, Document, open_document
from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import cell_or_value, parse_pointer, resolve_value
from pytest_rea.grading.query.selectors import Lookups
from pytest_rea.grading.reading_keys import get_reading_key
from pytest_rea.grading.values import CONTAINERS, as_decimal, is_element, whole_text
from pytest_rea.grading.verdicts import Check, Failure, State, Undecided


def sum_of(document: Document | None, patterns: list[str], lookups: Lookups) -> float:
    total = Decimal(0)
    for pattern in patterns:
        values = list_values(document, [pattern], lookups)
        if not values:
            raise Failure(f"nothing to add up at {pattern}")
        for value in values:
            number = as_decimal(whole_text(value) if is_element(value) else value)
            if number is None:
                raise Failure(f"{preview(value)} at {pattern}, which is not a number")
            total += number
    return float(total)


def join_texts(values: Iterable[Any]) -> str:
    """Return the texts, the elements' whole texts and the numbers in `values`, separated by spaces."""
    texts = []
    for value in values:
        if is_element(value):
            texts.append(whole_text(value))
        elif isinstance(value, CONTAINERS):
            raise Failure(f"{preview(value)}, which is not text; end the scope at a key such as /text")
        elif value is not None:
            texts.append(str(value))
    return " ".join(filter(None, texts))


def list_values(document: Document | None, patterns: list[str], lookups: Lookups) -> list[Any]:
    """Return every value that `patterns` name in `document`."""
    if document is None:
        raise Failure("no such file")
    if document.cut:
        raise Undecided(CUT)
    values = []
    for pattern in patterns:
        values += [value for _, value in locate(document.view, parse_pointer(cell_or_value(pattern)), lookups)]
    return values


def looked_up(source: str | Check, document: Document | None, state: State, lookups: Lookups) -> Any:
    if isinstance(source, str):
        return resolve_value(document, source, lookups).value
    if "file" in source:
        document = open_document(state, source["file"], get_reading_key(source))
        if document is None:
            raise Failure(f"no file {source['file']}")
    if "all" in source:
        return list_values(document, source["all"], lookups)
    if "sum" in source:
        return sum_of(document, source["sum"], lookups)
    return resolve_value(document, source["pointer"], lookups).value


def look_up(check: Check, document: Document | None, state: State, optional: bool = False) -> Lookups:
    """Resolve a check's `let`, in order. An optional name that is not found matches nothing."""
    lookups: dict[str, Any] = {}
    for name, source in check.get("let", {}).items():
        try:
            lookups[f"{{{name}}}"] = looked_up(source, document, state, lookups)
        except Failure as failure:
            if not optional:
                raise type(failure)(f"{failure} (while looking up {{{name}}})") from None
            lookups[f"{{{name}}}"] = None
    return lookups
