"""Translates a formula into one that IronCalc calculates as Calc does, or refuses it.

The translation names every sheet, and does not depend on the cell that IronCalc evaluates it in.
"""

import re
from dataclasses import replace
from typing import Literal, NamedTuple

from pytest_rea.readings.office.spreadsheet.areas import LAST_COLUMN, LAST_ROW
from pytest_rea.readings.office.spreadsheet.formulas.cell_store import ERRORS, CellStore, Position
from pytest_rea.readings.office.spreadsheet.formulas.functions import ROUNDING_FUNCTIONS, SIGNATURES
from pytest_rea.readings.office.spreadsheet.formulas.result_inference import infer_result
from pytest_rea.readings.office.spreadsheet.formulas.rewrites import Rewriter
from pytest_rea.readings.office.spreadsheet.formulas.syntax import MAX_FORMULA_LENGTH, Axis, Reference
from pytest_rea.readings.office.spreadsheet.formulas.terms import (
    SCALAR,
    Precedent,
    Term,
    broadcast_shapes,
    list_precedents,
)
from pytest_rea.readings.office.spreadsheet.formulas.tree import (
    ARITHMETIC_OPERATORS,
    COMPARISON_OPERATORS,
    ArrayConstant,
    Call,
    Constant,
    Node,
    UnsupportedFormula,
    format_tree,
    get_number,
)
from pytest_rea.readings.office.spreadsheet.number_formats import EPOCH_1900

# A range with more rows than this is cut below the workbook's last row.
MAX_UNCUT_ROW_COUNT = 20_000
# The serial number of 15 June 2026, which stands for the current date.
FIXED_TODAY = 46_188
# The number of days in 400 years, after which the calendar repeats. IronCalc has no date before 1900.
CALENDAR_CYCLE = 146_097
# An element of a calculated array costs about as much as this many cell visits.
ARRAY_WEIGHT = 4
ROUND_TO_15_DIGITS = "IF({0}=0,0,ROUND({0},14-INT(LOG10(ABS({0})))))"
# Calls that are replaced by an expression of their arguments.
TEMPLATES = {
    "TODAY": f"{FIXED_TODAY}",
    "NOW": f"{FIXED_TODAY}.5",
    "RAND": "0.5",
    "HYPERLINK": "{1}",
    "RANDBETWEEN": "INT(({0}+{1})/2)",
    "YEAR": f"(YEAR({{0}}+{CALENDAR_CYCLE})-400)",
    "MONTH": f"MONTH({{0}}+{CALENDAR_CYCLE})",
    "DAY": f"DAY({{0}}+{CALENDAR_CYCLE})",
}
NUMBER_CODE = re.compile(r"[$£€]?(?:#,##)?0+(?:\.0+)?%?")
DATE_CODE = re.compile(r"(?:(?:d{1,4}|m{1,4}|yy|yyyy)(?:[-/. ,]+|$))+|hh?:mm(?::ss)?", re.IGNORECASE)
# The functions that give an array of booleans the same meaning in Calc and in Excel.
BOOLEAN_ARRAY_FUNCTIONS = ("AND", "OR", "XOR", "INDEX", "FILTER", "TRANSPOSE", "IF", "IFERROR")


class Variant(NamedTuple):
    """One interpretation of a formula, where applications differ or a reading does not tell.

    Attributes:
        arrays: Where a range is an array rather than implicitly intersected: in the `arguments` that accept an
            array, only where a function has it `forced`, or `everywhere`.
        rounding: What removes floating-point noise: `none`, `calc` before a rounding function, or `all` before a
            comparison too, to nine decimals.
    """

    arrays: Literal["arguments", "forced", "everywhere"] = "arguments"
    rounding: Literal["none", "calc", "all"] = "calc"


def translate_constant(constant: Constant) -> Term:
    if constant.is_error and constant.value not in ERRORS[:-1]:
        raise UnsupportedFormula(f"it has the error {constant.value}")
    value_type = "v" if constant.is_error else {str: "t", bool: "b"}.get(type(constant.value), "n")
    return Term(format_tree(constant, 1, 1), value_type)


class Translator(Rewriter):
    """Translates the formula at `origin`.

    Attributes:
        depends_on_application: Whether the result depends on the application or its locale.
    """

    def __init__(self, store: CellStore, origin: Position, variant: Variant) -> None:
        super().__init__(store, origin)
        self.variant = variant
        self.depends_on_application = False
        self.epoch_offset = (store.epoch - EPOCH_1900).days
        self.variable_count = 0

    def translate_root(self, root: Node, is_array_formula: bool) -> Term:
        in_array = is_array_formula or self.variant.arrays == "everywhere"
        term = self.translate(self.rewrite(root), in_array)
        return term if is_array_formula else self.take_first_element(term)

    def take_first_element(self, term: Term) -> Term:
        if term.shape == SCALAR:
            return term
        return Term(f"INDEX({term.text},1,1)", term.value_type, SCALAR, term.precedents)

    def translate(self, node: Node, in_array: bool) -> Term:
        """Translate `node`. Unless it is `in_array`, the result is a single value."""
        if isinstance(node, Constant):
            return translate_constant(node)
        if isinstance(node, Reference):
            return self.translate_reference(node if in_array else self.intersect(node))
        if isinstance(node, ArrayConstant):
            term = Term(format_tree(node, 1, 1), "v", (len(node.rows), len(node.rows[0])))
        elif not isinstance(node, Call):
            raise UnsupportedFormula(f"the name {node.text} is not defined")
        elif node.name in (*ARITHMETIC_OPERATORS, *COMPARISON_OPERATORS, "&"):
            term = self.translate_operator(node, in_array)
        else:
            term = self.translate_call(node, in_array)
        if len(term.text) > MAX_FORMULA_LENGTH // 2:
            raise UnsupportedFormula("its translation is too long")
        if not in_array and term.is_reference and term.shape != SCALAR:
            raise UnsupportedFormula("a calculated range is implicitly intersected")
        return term if in_array else self.take_first_element(term)

    def intersect(self, reference: Reference) -> Reference:
        """Return the cell of `reference` that is in the formula's own row or column."""
        if len(reference.corners) == 1:
            return reference
        sheet, area = self.get_range(reference)
        self.depends_on_row = True
        row = area.top if area.top == area.bottom else self.origin.row
        column = area.left if area.left == area.right else self.origin.column
        if row not in area.rows or column not in area.columns:
            raise UnsupportedFormula("a range has no cell in the formula's row or column")
        return self.build_reference(sheet, area._replace(top=row, left=column, bottom=row, right=column))

    def translate_reference(self, reference: Reference, may_cut: bool = True) -> Term:
        cells = self.store.resolve_reference(reference, self.origin)
        if cells is None or min(cells.area) < 1 or cells.area.bottom > LAST_ROW or cells.area.right > LAST_COLUMN:
            raise UnsupportedFormula("a reference is outside the workbook")
        area = cells.area
        if may_cut and len(area.rows) > MAX_UNCUT_ROW_COUNT and area.bottom > self.store.last_row + 1:
            self.get_range(reference)
            # Ranges of one size keep one size.
            area = area._replace(bottom=min(area.bottom, area.top + self.store.last_row))
            reference = self.build_reference(cells.sheet, area)
        text = reference._replace(sheet=f"SHEET_{cells.sheet}").a1(self.origin.row, self.origin.column)
        shape = len(area.rows), len(area.columns)
        if shape == SCALAR and len({axis.is_fixed for axis in reference.rows}) > 1:
            # A range such as `A$2:A2` is one cell only in its first row.
            self.depends_on_row = True
        return Term(text, "v", shape, [Precedent(cells.sheet, reference)], is_reference=True)

    def create_variable(self) -> str:
        self.variable_count += 1
        return f"VAR_{self.variable_count}"

    def apply_template(self, template: str, terms: list[Term], mapped: list[int], value_type: str) -> Term:
        """Format `template` with `terms`. The arrays among the terms at the indexes `mapped` go in one by one."""
        variables = {index: self.create_variable() for index in mapped if terms[index].shape != SCALAR}
        body = template.format(*(variables.get(index, term.text) for index, term in enumerate(terms)))
        if not variables:
            return Term(body, value_type, SCALAR, list_precedents(terms))
        arrays = [terms[index] for index in variables]
        shape = arrays[0].shape
        if any(array.shape != shape for array in arrays):
            raise UnsupportedFormula("a function is mapped over arrays of different shapes")
        element_count = shape[0] * shape[1] or self.store.last_row
        precedents = []
        for index, term in enumerate(terms):
            factor = ARRAY_WEIGHT if index in variables else element_count
            precedents += [each._replace(weight=each.weight * factor) for each in term.precedents]
        text = f"MAP({','.join(array.text for array in arrays)},LAMBDA({','.join(variables.values())},{body}))"
        return Term(text, value_type, shape, precedents)

    def apply_to_value(self, template: str, term: Term, value_type: str) -> Term:
        """Format `template`, which uses its one argument several times, so that `term` is evaluated once."""
        variable = self.create_variable()
        return self.apply_template(f"LET({variable},{{0}},{template.format(variable)})", [term], [0], value_type)

    def convert_to_text(self, term: Term) -> Term:
        """Applications convert a number to text with 15 digits, and IronCalc with 17."""
        if term.value_type == "t" or not term.text:
            return term
        self.depends_on_application |= term.value_type == "b"
        return self.apply_to_value(f'IF(ISNUMBER({{0}}),{ROUND_TO_15_DIGITS},{{0}})&""', term, "t")

    def remove_noise(self, term: Term, is_compared: bool) -> Term:
        if self.variant.rounding == "all" and term.value_type != "t" and (term.precedents or not is_compared):
            if term.is_reference and term.shape != SCALAR:
                return term
            return self.apply_to_value("IF(ISNUMBER({0}),ROUND({0},9),{0})", term, term.value_type)
        if self.variant.rounding == "calc" and not is_compared:
            return self.apply_to_value(ROUND_TO_15_DIGITS, term, "n")
        return term

    def translate_operator(self, call: Call, in_array: bool) -> Term:
        terms = [self.translate(argument, in_array) for argument in call.arguments]
        types = {term.value_type for term in terms}
        if call.name == "&":
            terms, value_type = [self.convert_to_text(term) for term in terms], "t"
        elif call.name in COMPARISON_OPERATORS:
            if types == {"b", "n"}:
                raise UnsupportedFormula("a boolean is compared with a number")
            terms, value_type = [self.remove_noise(term, is_compared=True) for term in terms], "b"
        else:
            self.depends_on_application |= "t" in types
            value_type = "n"
        operands = [f"({term.text})" if term.text.startswith("-") else term.text for term in terms]
        text = f"(-{operands[0]})" if len(terms) == 1 else f"({call.name.join(operands)})"
        shape, precedents = broadcast_shapes(terms), list_precedents(terms)
        if shape != SCALAR:
            precedents = [each._replace(weight=max(each.weight, ARRAY_WEIGHT)) for each in precedents]
        return Term(text, value_type, shape, precedents)

    def translate_argument(self, name: str, parameter_type: str, node: Node, in_array: bool) -> Term:
        if parameter_type in "rcaA":
            if isinstance(node, Reference):
                if parameter_type == "r" and len(node.corners) == 1 and name != "OFFSET":
                    node = node._replace(corners=node.corners * 2)
                return self.translate_reference(node, may_cut=name not in ("ROWS", "COUNTBLANK", "ROW"))
            returns_range = isinstance(node, Call) and node.name in ("INDEX", "OFFSET")
            in_array |= returns_range or parameter_type == "A" or self.variant.arrays != "forced"
        term = self.translate(node, in_array)
        if parameter_type == "r" or (parameter_type == "c" and term.shape != SCALAR):
            if not term.is_reference:
                raise UnsupportedFormula(f"an argument of {name} is not a range")
        elif parameter_type == "t":
            return self.convert_to_text(term)
        elif parameter_type in "nd":
            self.depends_on_application |= term.value_type == "t"
            if parameter_type == "d" and term.value_type == "t":
                raise UnsupportedFormula(f"{name} is given a text for a date")
            if parameter_type == "d" and self.epoch_offset:
                return replace(term, text=f"({term.text}+{self.epoch_offset})", is_reference=False)
        return term

    def translate_call(self, call: Call, in_array: bool) -> Term:
        name, signature = call.name, SIGNATURES.get(call.name)
        if signature is None or name == "INDIRECT":
            raise UnsupportedFormula(f"the engine is not trusted with {name}")
        if name in ("ROW", "COLUMN") and not call.arguments:
            call = Call(name, [Reference("", [[Axis("C", False, 0), Axis("R", False, 0)]])])
        types = [signature.get_parameter_type(index) or "" for index in range(len(call.arguments))]
        if "" in types or (signature.leading and not types):
            raise UnsupportedFormula(f"the engine is not trusted with {name} of {len(types)} arguments")
        terms = [self.translate_argument(name, *pair, in_array) for pair in zip(types, call.arguments, strict=True)]
        if name == "SUMPRODUCT":
            terms = [self.convert_booleans(term) for term in terms]
        self.refuse_ambiguous_booleans(call, types, terms)
        if name == "AVERAGE":
            terms = [self.remove_booleans(term) for term in terms]
        if name in ROUNDING_FUNCTIONS:
            terms[0] = self.remove_noise(terms[0], is_compared=False)
        mapped = [index for index, letter in enumerate(types) if letter in "vntd"]
        if name == "TEXTJOIN" and any(term.shape != SCALAR and not term.is_reference for term in terms):
            return self.join_array(call, terms)
        if name == "COUNT":
            terms, name = [self.count_numbers(term) for term in terms], "SUM"
        try:
            term = self.apply_template(self.get_template(name, call), terms, mapped, signature.result)
        except IndexError:
            raise UnsupportedFormula(f"{name} has too few arguments") from None
        if signature.result == "d":
            term = replace(term, text=f"({term.text}-{self.epoch_offset})", value_type="n")
        return infer_result(self, call, terms, term)

    def refuse_ambiguous_booleans(self, call: Call, types: list[str], terms: list[Term]) -> None:
        """Calc counts a boolean in an array as a number, and Excel does not."""
        searches_boolean = bool(terms) and terms[0].value_type == "b" and terms[0].shape == SCALAR
        if call.name in BOOLEAN_ARRAY_FUNCTIONS or (call.name in ("MATCH", "XMATCH") and searches_boolean):
            return
        for letter, term in zip(types, terms, strict=True):
            if term.value_type == "b" and (letter in "caA" or call.name == "ISNUMBER"):
                raise UnsupportedFormula(f"{call.name} is given booleans for numbers")

    def convert_booleans(self, term: Term) -> Term:
        """Count booleans as Calc does. Excel counts each as 0."""
        if term.value_type != "b":
            return term
        self.depends_on_application = True
        return replace(term, text=f"({term.text}*1)", value_type="n")

    def remove_booleans(self, term: Term) -> Term:
        """IronCalc averages the FALSE that an `IF` without a third argument leaves in an array."""
        if term.is_reference or term.shape == SCALAR:
            return term
        return self.apply_template('IF(ISLOGICAL({0}),"",{0})', [term], [0], "v")

    def join_array(self, call: Call, terms: list[Term]) -> Term:
        """IronCalc's `TEXTJOIN` accepts no calculated array, so join the elements one by one."""
        if len(terms) != 3 or not get_number(call.arguments[1]) or terms[0].shape != SCALAR:
            raise UnsupportedFormula("the engine is not trusted with this form of TEXTJOIN")
        joined, element = self.create_variable(), self.create_variable()
        step = f'IF({element}="",{joined},IF({joined}="",{element},{joined}&{terms[0].text}&{element}))'
        text = f'REDUCE("",{self.convert_to_text(terms[2]).text},LAMBDA({joined},{element},{step}))'
        return Term(text, "t", SCALAR, list_precedents(terms))

    def count_numbers(self, term: Term) -> Term:
        """IronCalc's `COUNT` ignores a calculated array."""
        if term.is_reference or term.shape == SCALAR:
            return Term(f"COUNT({term.text})", "n", SCALAR, term.precedents)
        return self.apply_template("IF(ISNUMBER({0}),1,0)", [term], [0], "n")

    def get_template(self, name: str, call: Call) -> str:
        """Return the text of the call, with a numbered field for each argument."""
        if name == "TEXT":
            return self.get_text_template(call)
        self.depends_on_application |= name == "VALUE"
        if name == "MOD" and self.variant.rounding != "none":
            return "LET(VAR_A,{0},VAR_B,{1},VAR_A-VAR_B*INT(ROUND(VAR_A/VAR_B,12)))"
        fields = ",".join(f"{{{index}}}" for index in range(len(call.arguments)))
        return TEMPLATES.get(name, f"{name}({fields})")

    def get_text_template(self, call: Call) -> str:
        self.depends_on_application = True
        code = call.arguments[-1].value if isinstance(call.arguments[-1], Constant) else None
        if isinstance(code, str) and NUMBER_CODE.fullmatch(code):
            # Applications round a half away from zero, and IronCalc to the even digit.
            return "TEXT({0}*(1+4e-16),{1})"
        if isinstance(code, str) and DATE_CODE.fullmatch(code):
            return f'TEXT({{0}}+{self.epoch_offset}+1e-9,"{code.lower()}")'
        raise UnsupportedFormula("the engine is not trusted with this format of TEXT")
