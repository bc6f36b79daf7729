"""The shape, type and precedents of a call's result, where they depend on its arguments."""

from dataclasses import replace

from pytest_rea.readings.office.spreadsheet.formulas.rewrites import Rewriter
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Reference
from pytest_rea.readings.office.spreadsheet.formulas.terms import (
    SCALAR,
    UNKNOWN_SHAPE,
    Precedent,
    Term,
    broadcast_shapes,
)
from pytest_rea.readings.office.spreadsheet.formulas.tree import (
    Call,
    Constant,
    UnsupportedFormula,
    get_number,
)


def infer_result(rewriter: Rewriter, call: Call, terms: list[Term], term: Term) -> Term:
    """Return `term` with the shape, type and precedents that its function's signature does not give."""
    match call.name:
        case "IF" | "IFERROR" | "IFNA":
            types = {branch.value_type for branch in (terms[1:] if call.name == "IF" else terms)}
            return replace(term, shape=broadcast_shapes(terms), value_type=types.pop() if len(types) == 1 else "v")
        case "ROW":
            return replace(term, shape=(terms[0].shape[0], 1), precedents=list_size_precedents(call, terms))
        case "COLUMN":
            return replace(term, shape=(1, terms[0].shape[1]), precedents=list_size_precedents(call, terms))
        case "ROWS" | "COLUMNS":
            return replace(term, precedents=list_size_precedents(call, terms))
        case "TRANSPOSE":
            return replace(term, shape=terms[0].shape[::-1], value_type=terms[0].value_type)
        case "UNIQUE" | "SORT" | "FILTER":
            return replace(term, shape=UNKNOWN_SHAPE, value_type="v")
        case "INDEX":
            return infer_index_result(call, terms[0], term)
        case "OFFSET":
            return infer_offset_result(rewriter, call, terms, term)
        case "XLOOKUP" if len(terms) < 3 or terms[1].shape != terms[2].shape:
            raise UnsupportedFormula("the ranges of XLOOKUP have different shapes")
    return term


def list_size_precedents(call: Call, terms: list[Term]) -> list[Precedent]:
    """A function of a range's position or size reads none of its cells."""
    return [] if isinstance(call.arguments[0], Reference) else terms[0].precedents


def infer_index_result(call: Call, table: Term, term: Term) -> Term:
    is_whole = [get_number(index) == 0 for index in call.arguments[1:]]
    if not is_whole or (len(is_whole) == 1 and min(table.shape) > 1 and not is_whole[0]):
        raise UnsupportedFormula("INDEX has too few indexes")
    if term.shape != SCALAR:
        raise UnsupportedFormula("an index of INDEX is an array")
    if all(is_whole):
        shape = table.shape
    elif len(is_whole) == 1 or not any(is_whole):
        shape = SCALAR
    elif table.shape == UNKNOWN_SHAPE:
        shape = UNKNOWN_SHAPE
    else:
        shape = (table.shape[0], 1) if is_whole[0] else (1, table.shape[1])
    precedents = term.precedents
    if shape == SCALAR and table.is_reference:
        # One cell is visited, however large the range is.
        precedents = [each._replace(weight=0) for each in table.precedents] + precedents[len(table.precedents) :]
    return Term(term.text, table.value_type, shape, precedents, table.is_reference)


def infer_offset_result(rewriter: Rewriter, call: Call, terms: list[Term], term: Term) -> Term:
    """The result may lie anywhere along each axis whose offset or size is calculated."""
    if term.shape != SCALAR or len(terms) < 3:
        raise UnsupportedFormula("an argument of OFFSET is an array or is missing")
    sheet, area = rewriter.get_range(call.arguments[0])
    is_fixed = [argument in (Constant(None), Constant(0)) for argument in call.arguments[1:3]]
    is_fixed += [argument in (Constant(None), Constant(1)) for argument in call.arguments[3:]]
    if not all(is_fixed[0::2]):
        area = area._replace(top=1, bottom=rewriter.store.last_row)
    if not all(is_fixed[1::2]):
        area = area._replace(left=1, right=max(rewriter.store.index.rows[sheet], default=1))
    reach = Precedent(sheet, rewriter.build_reference(sheet, area))
    shape = SCALAR if terms[0].shape == SCALAR and all(is_fixed[2:]) else UNKNOWN_SHAPE
    return Term(term.text, "v", shape, [*term.precedents, reach], is_reference=True)
