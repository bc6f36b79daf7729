"""Rewrites the calls that IronCalc lacks or miscalculates as equivalent calls that it calculates as Calc does."""

import re
from itertools import pairwise

from pytest_rea.readings.office.spreadsheet.areas import LAST_COLUMN, LAST_ROW, Area
from pytest_rea.readings.office.spreadsheet.formulas.cell_store import CellStore, Position, Range
from pytest_rea.readings.office.spreadsheet.formulas.functions import CRITERIA_START
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Axis, Formula, Reference, quoted
from pytest_rea.readings.office.spreadsheet.formulas.tree import (
    ArrayConstant,
    Call,
    Constant,
    Name,
    Node,
    UnsupportedFormula,
    get_number,
    parse_formula,
)
from pytest_rea.readings.office.spreadsheet.model import Value

# The functions that accept a range of sheets, such as `Jan:Mar!A1`.
MULTI_SHEET_FUNCTIONS = ("SUM", "COUNT", "COUNTA", "AVERAGE", "MIN", "MAX", "PRODUCT")
# A criterion that an empty cell meets.
EMPTY_CELL_CRITERION = re.compile(r"=?|<>.+", re.DOTALL)
# With a wildcard, IronCalc applies a negated criterion to cells of every type.
ANY_CELL_CRITERION = Constant("<>\uffff*")
FIRST_VISIBLE_ONLY_CODE = 101
OMITTED = Constant(None)


def get_negated_equality(criterion: Node) -> Node | None:
    """Return `=x` for the criterion `<>x`, and None for any other criterion."""
    if isinstance(criterion, Call) and criterion.name == "&":
        prefix, rest = criterion.arguments
        equality = Constant("=") if prefix == Constant("<>") else get_negated_equality(prefix)
        return None if equality is None else Call("&", [equality, rest])
    text = criterion.value if isinstance(criterion, Constant) else None
    if isinstance(text, str) and text.startswith("<>") and text != "<>" and criterion != ANY_CELL_CRITERION:
        return Constant(f"={text[2:]}")
    return None


def is_ascending(keys: list[Value | None]) -> bool:
    """Return whether `keys` are all numbers or all ASCII words, in ascending order."""
    numbers = [key for key in keys if isinstance(key, int | float) and not isinstance(key, bool)]
    if len(numbers) == len(keys):
        return all(first <= second for first, second in pairwise(numbers))
    words = [key.upper() for key in keys if isinstance(key, str) and key.isascii() and key.isalnum()]
    return len(words) == len(keys) and all(first <= second for first, second in pairwise(words))


def build_exact_lookup(name: str, key: Node, table: Node, result_index: Node) -> Node:
    """Return the equivalent of `VLOOKUP` or `HLOOKUP` with an exact match."""
    order = 1 if name == "VLOOKUP" else -1
    keys = Call("INDEX", [table, *[Constant(0), Constant(1)][::order]])
    return Call("INDEX", [table, *[Call("MATCH", [key, keys, Constant(0)]), result_index][::order]])


def build_median(array: Node) -> Node:
    """IronCalc's `MEDIAN` counts the elements of an array that are not numbers."""
    middle = Call("/", [Call("+", [Call("COUNT", [array]), Constant(1)]), Constant(2)])
    indexes = [Call(name, [middle, Constant(0)]) for name in ("ROUNDDOWN", "ROUNDUP")]
    return Call("/", [Call("+", [Call("SMALL", [array, index]) for index in indexes]), Constant(2)])


class Rewriter:
    """Rewrites the formula at `origin`.

    Attributes:
        depends_on_row: Whether the result holds only in the row of `origin`.
        inlined_ranges: The cells whose values became part of the result.
    """

    def __init__(self, store: CellStore, origin: Position) -> None:
        self.store = store
        self.origin = origin
        self.depends_on_row = False
        self.inlined_ranges: list[Range] = []

    def get_range(self, node: Node) -> Range:
        """Return the cells of a reference whose extent or content decides a rewrite."""
        cells = self.store.resolve_reference(node, self.origin) if isinstance(node, Reference) else None
        if cells is None or not isinstance(node, Reference):
            raise UnsupportedFormula("an argument is not a range of this workbook")
        self.depends_on_row |= not all(axis.is_fixed for axis in node.rows)
        return cells

    def build_reference(self, sheet: int, area: Area) -> Reference:
        if min(area) < 1 or area.bottom > LAST_ROW or area.right > LAST_COLUMN or not (area.rows and area.columns):
            raise UnsupportedFormula("a range is outside its sheet")
        ends = dict.fromkeys([area[:2], area[2:]])
        corners = [[Axis("C", True, column), Axis("R", True, row)] for row, column in ends]
        return Reference(quoted(self.store.grids[sheet].name), corners)

    def rewrite(self, node: Node) -> Node:
        if not isinstance(node, Call):
            return node
        arguments = [self.rewrite(argument) for argument in node.arguments]
        if node.name in MULTI_SHEET_FUNCTIONS:
            arguments = [part for argument in arguments for part in self.expand_sheet_range(argument)]
        call = Call(node.name, arguments)
        if call.name in CRITERIA_START:
            self.refuse_unbounded_count(call)
            return self.rewrite_negated_criteria(self.resize_summed_range(call))
        match call:
            case Call("INDIRECT", [text]):
                return self.resolve_indirect(text)
            case Call("OFFSET", [base, *offsets]) if None not in map(get_number, offsets):
                return self.resolve_offset(base, offsets)
            case Call("MEDIAN", [Call("IF") as array]):
                return build_median(array)
            case Call("SUBTOTAL", [code, *ranges]):
                self.refuse_ambiguous_subtotal(code, ranges)
            case Call("XLOOKUP", [key, keys, results, *options]):
                return self.rewrite_xlookup(key, keys, results, options)
            case Call("MATCH" | "VLOOKUP" | "HLOOKUP" | "LOOKUP", [_, _, *_]):
                return self.rewrite_lookup(call)
        return call

    def expand_sheet_range(self, node: Node) -> list[Node]:
        """Return a reference for each sheet of a range of sheets, or else `node` alone."""
        match node:
            case Call(":", [Name(first), Reference() as last]):
                names = [quoted(first), last.sheet]
            case Call(":", [Reference() as start, Reference() as last]) if start.sheet and last.sheet:
                names = [start.sheet, last.sheet]
                if start.corners != last.corners:
                    last = last._replace(corners=start.corners + last.corners)
            case Reference() as last if ":" in last.sheet and last.sheet.upper() not in self.store.sheet_indexes:
                names = [quoted(name) for name in last.sheet[1:-1].replace("''", "'").split(":")]
            case _:
                return [node]
        indexes = [self.store.sheet_indexes.get(name.upper(), -1) for name in names]
        if -1 in indexes:
            raise UnsupportedFormula("a range of sheets names a sheet that does not exist")
        return [last._replace(sheet=quoted(grid.name)) for grid in self.store.grids[min(indexes) : max(indexes) + 1]]

    def evaluate_text(self, node: Node) -> str:
        """Return the text of a concatenation of constants and typed cells."""
        if isinstance(node, Call) and node.name in ("&", "CONCATENATE", "CONCAT"):
            return "".join(map(self.evaluate_text, node.arguments))
        if isinstance(node, Constant):
            value = node.value
        else:
            cells = self.get_range(node)
            cell = self.store.get_cell(Position(cells.sheet, cells.area.top, cells.area.left))
            if "formula" in cell or not cells.is_one_cell:
                raise UnsupportedFormula("the argument of INDIRECT is calculated")
            self.inlined_ranges.append(cells)
            value = cell.get("value", "")
        return str(value).removesuffix(".0") if isinstance(value, float) else str(value)

    def resolve_indirect(self, text: Node) -> Node:
        target = parse_formula(self.store.expand_names(Formula(self.evaluate_text(text), 1, 1), Position(0, 1, 1)))
        if not isinstance(target, Reference):
            raise UnsupportedFormula("the argument of INDIRECT is not an address")
        cells = self.store.resolve_reference(target, Position(self.origin.sheet, 1, 1))
        if cells is None:
            raise UnsupportedFormula("the argument of INDIRECT names a sheet that does not exist")
        return self.build_reference(*cells)

    def resolve_offset(self, base: Node, offsets: list[Node]) -> Node:
        sheet, area = self.get_range(base)
        amounts = [0, 0, len(area.rows), len(area.columns)]
        for index, offset in enumerate(offsets[:4]):
            if offset != OMITTED:
                amounts[index] = int(get_number(offset) or 0)
        down, across, height, width = amounts
        top, left = area.top + down, area.left + across
        return self.build_reference(sheet, Area(top, left, top + height - 1, left + width - 1))

    def resize_summed_range(self, call: Call) -> Call:
        """`SUMIF` uses only the first cell of the range to sum. The size is that of the tested range."""
        match call:
            case Call("SUMIF" | "AVERAGEIF", [Reference() as tested, criterion, Reference() as summed]):
                return Call(call.name, [tested, criterion, self.resize_range(summed, tested)])
        return call

    def rewrite_negated_criteria(self, call: Call) -> Node:
        """In IronCalc only texts meet `<>text`. So subtract the cells that equal the text from all cells."""
        name, arguments = call
        for index in range(CRITERIA_START[name] + 1, len(arguments), 2):
            if index > 1 and not name.endswith("S"):
                break
            equality = get_negated_equality(arguments[index])
            if equality is None:
                continue
            if name.startswith(("COUNT", "SUM")):
                criteria = (ANY_CELL_CRITERION, equality)
                calls = [Call(name, [*arguments[:index], each, *arguments[index + 1 :]]) for each in criteria]
                return Call("-", [self.rewrite_negated_criteria(each) for each in calls])
            cells = self.get_range(arguments[index - 1])
            values = [self.store.get_value(position) for position in self.store.list_positions(cells)]
            if sum(isinstance(value, str) for value in values) < len(cells.area.rows) * len(cells.area.columns):
                raise UnsupportedFormula(f"{name} has a negated criterion on cells that are not all texts")
        return call

    def resize_range(self, summed: Reference, tested: Reference) -> Reference:
        area, size = (reference.area(self.origin.row, self.origin.column) for reference in (summed, tested))
        if (len(area.rows), len(area.columns)) == (len(size.rows), len(size.columns)):
            return summed
        self.get_range(tested)
        bottom, right = area.top + len(size.rows) - 1, area.left + len(size.columns) - 1
        return self.build_reference(self.get_range(summed).sheet, Area(area.top, area.left, bottom, right))

    def refuse_unbounded_count(self, call: Call) -> None:
        """Refuse to count the empty cells of a whole column, since such a range is cut below the last row."""
        if not call.name.startswith("COUNT") or not call.arguments or not isinstance(call.arguments[0], Reference):
            return
        if call.arguments[0].area(self.origin.row, self.origin.column).bottom < LAST_ROW:
            return
        for criterion in call.arguments[1::2]:
            is_concatenated = isinstance(criterion, Call) and criterion.name == "&"
            prefix = criterion.arguments[0] if isinstance(criterion, Call) and is_concatenated else criterion
            if not isinstance(prefix, Constant) or not isinstance(prefix.value, str):
                return
            if not EMPTY_CELL_CRITERION.fullmatch(prefix.value + "x" * is_concatenated):
                return
        raise UnsupportedFormula("it counts the empty cells of a whole column")

    def refuse_ambiguous_subtotal(self, code: Node, ranges: list[Node]) -> None:
        """A file does not tell filtered rows from hidden ones, and the engine sees nested subtotals as plain values."""
        includes_hidden_rows = (get_number(code) or 0) < FIRST_VISIBLE_ONLY_CODE
        for cells in map(self.get_range, ranges):
            if includes_hidden_rows and any(row in cells.area.rows for row in self.store.list_hidden_rows(cells.sheet)):
                raise UnsupportedFormula("the range of SUBTOTAL has hidden rows")
            for position in self.store.list_positions(cells):
                if "SUBTOTAL(" in self.store.get_cell(position).get("formula", ""):
                    raise UnsupportedFormula("the range of SUBTOTAL has another subtotal")

    def rewrite_xlookup(self, key: Node, keys: Node, results: Node, options: list[Node]) -> Node:
        """Rewrite an exact `XLOOKUP` as a comparison of arrays. IronCalc's own takes an empty cell for 0."""
        default, match_mode, search_mode = [*options, OMITTED, OMITTED, OMITTED][:3]
        if get_number(match_mode) != 0:
            cells = self.get_range(keys)
            if len(self.store.list_positions(cells)) < len(cells.area.rows) * len(cells.area.columns):
                raise UnsupportedFormula("the keys of an approximate XLOOKUP have empty cells")
            return Call("XLOOKUP", [key, keys, results, *options])
        if isinstance(key, ArrayConstant) or (isinstance(key, Reference) and len(key.corners) > 1):
            raise UnsupportedFormula("the key of XLOOKUP is an array")
        is_match = Call("*", [Call("=", [keys, key]), Call("<>", [keys, Constant("")])])
        index = Call("XMATCH", [Constant(1), is_match, Constant(0), Constant(get_number(search_mode) or 1)])
        result = Call("INDEX", [results, index])
        return result if default == OMITTED else Call("IF", [Call("ISNA", [index]), default, result])

    def rewrite_lookup(self, call: Call) -> Node:
        """Rewrite a lookup with `INDEX` and `MATCH`. IronCalc's other searches take an empty cell for 0."""
        name, (key, table, *rest) = call
        mode = rest[1:] if name in ("VLOOKUP", "HLOOKUP") else rest
        if name != "LOOKUP" and mode:
            if get_number(mode[0]) == 0:
                return call if name == "MATCH" else build_exact_lookup(name, key, table, rest[0])
            if get_number(mode[0]) != 1:
                raise UnsupportedFormula(f"the match type of {name} is neither 0 nor 1")
        is_reciprocal = isinstance(table, Call) and table.name == "/" and table.arguments[0] == Constant(1)
        if name == "LOOKUP" and is_reciprocal and rest and (get_number(key) or 0) > 1:
            # The idiom `LOOKUP(2,1/(condition),results)` finds the last match.
            last_index = Call("XMATCH", [Constant(True), Call("ISNUMBER", [table]), Constant(0), Constant(-1)])
            return Call("INDEX", [rest[0], last_index])
        if isinstance(table, ArrayConstant):
            is_row = name == "HLOOKUP" or (name != "VLOOKUP" and len(table.rows) == 1)
            if not is_ascending([each.value for each in (table.rows[0] if is_row else [row[0] for row in table.rows])]):
                raise UnsupportedFormula(f"the keys of {name} are not sorted")
            return call
        return self.build_approximate_lookup(name, key, table, rest)

    def build_approximate_lookup(self, name: str, key: Node, table: Node, rest: list[Node]) -> Node:
        sheet, area = self.get_range(table)
        is_row = name == "HLOOKUP" or (name != "VLOOKUP" and len(area.columns) > len(area.rows))
        keys = area._replace(bottom=area.top) if is_row else area._replace(right=area.left)
        sorted_keys = self.find_sorted_keys(Range(sheet, keys))
        skipped_count = sorted_keys.top - area.top + sorted_keys.left - area.left
        match = Call("MATCH", [key, self.build_reference(sheet, sorted_keys), Constant(1)])
        index = Call("+", [match, Constant(skipped_count)])
        if name == "MATCH":
            return index
        if name == "LOOKUP" and rest:
            return Call("INDEX", [rest[0], index])
        other_index = rest[0] if rest else Constant(len(area.rows if is_row else area.columns))
        return Call("INDEX", [table, other_index, index] if is_row else [table, index, other_index])

    def find_sorted_keys(self, keys: Range) -> Area:
        """Return `keys` without the empty cells at its ends, and without the headings above numbers."""
        positions = self.store.list_positions(keys)
        values = [self.store.get_value(position) for position in positions]
        start = next((index for index, value in enumerate(values) if not isinstance(value, str)), 0)
        if not positions or not is_ascending(values[start:]) or "" in values[start:]:
            raise UnsupportedFormula("the keys of an approximate lookup are not sorted")
        area = Area(positions[start].row, positions[start].column, positions[-1].row, positions[-1].column)
        if len(area.rows) * len(area.columns) != len(positions) - start:
            raise UnsupportedFormula("the keys of an approximate lookup have gaps")
        return area
