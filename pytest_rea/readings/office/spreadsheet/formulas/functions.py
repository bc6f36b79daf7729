"""The functions that the engine is trusted with. The differential test compares each of them with LibreOffice Calc.

A signature is `PARAMETERS>RESULT`, with one letter for each parameter. The letters after `|` repeat.

| Letter | Parameter | Result |
|---|---|---|
| `n`, `t`, `d` | A number, a text or a date. An array is mapped element by element | The same |
| `v` | A value of any type, also mapped | Any type |
| `b` | | A boolean |
| `e` | A value of any type. IronCalc maps an array itself | |
| `r` | A range | |
| `c` | A range or a single value, but not a calculated array | |
| `a` | A range, an array or a single value | An array |
| `A` | The same, and ranges in it are never implicitly intersected | |
"""

from typing import NamedTuple

NAMES_BY_SIGNATURE = {
    ">n": "PI RAND",
    ">d": "TODAY NOW",
    ">v": "NA",
    "n>n": "ABS SIGN SQRT EXP LN LOG10 INT EVEN ODD FACT SIN COS TAN ASIN ACOS ATAN RADIANS DEGREES HOUR MINUTE SECOND",
    "nn>n": "ROUND ROUNDUP ROUNDDOWN TRUNC MOD POWER LOG QUOTIENT MROUND CEILING FLOOR COMBIN ATAN2 RANDBETWEEN EFFECT",
    "nnn>n": "TIME SLN CEILING.MATH FLOOR.MATH",
    "nnnnn>n": "PMT FV PV NPER",
    "nnnnnn>n": "IPMT PPMT RATE",
    "nc>n": "NPV",
    "n>b": "ISEVEN ISODD",
    "n>t": "CHAR",
    "v>b": "ISBLANK ISNUMBER ISTEXT ISNONTEXT ISERROR ISERR ISNA NOT",
    "v>n": "N VALUE",
    "v>t": "T",
    "eee>v": "IF",
    "ee>v": "IFERROR IFNA",
    "|v>v": "IFS SWITCH",
    "n|v>v": "CHOOSE",
    "|a>b": "AND OR XOR",
    "|a>n": "SUM COUNT AVERAGE MIN MAX MEDIAN",
    "|c>n": "COUNTA PRODUCT SUMSQ STDEV STDEV.S STDEVP STDEV.P VAR VAR.S VARP VAR.P GEOMEAN GCD LCM MODE.SNGL",
    "|A>n": "SUMPRODUCT",
    "an>n": "LARGE SMALL",
    "cn>n": "IRR PERCENTILE PERCENTILE.INC QUARTILE QUARTILE.INC",
    "cc>n": "CORREL SLOPE INTERCEPT RSQ",
    "ncc>n": "FORECAST",
    "nrn>n": "RANK RANK.EQ RANK.AVG",
    "n|r>n": "SUBTOTAL",
    "r>n": "COUNTBLANK ROW COLUMN",
    "a>n": "ROWS COLUMNS",
    "rv>n": "COUNTIF",
    "rvr>n": "SUMIF AVERAGEIF",
    "|rv>n": "COUNTIFS",
    "r|rv>n": "SUMIFS AVERAGEIFS MAXIFS MINIFS",
    "vann>v": "VLOOKUP HLOOKUP",
    "van>n": "MATCH",
    "vAA>v": "LOOKUP",
    "Ann>v": "INDEX",
    "vrrvnn>v": "XLOOKUP",
    "vAnn>n": "XMATCH",
    "rnnnn>v": "OFFSET",
    "t>v": "INDIRECT",
    "a>a": "TRANSPOSE",
    "A>a": "UNIQUE",
    "Ann>a": "SORT",
    "AAv>a": "FILTER",
    "t>t": "UPPER LOWER PROPER TRIM CLEAN",
    "t>n": "LEN CODE",
    "tn>t": "LEFT RIGHT REPT",
    "tnn>t": "MID",
    "tv>v": "HYPERLINK",
    "tt>t": "TEXTBEFORE TEXTAFTER",
    "ttn>n": "FIND SEARCH",
    "tt>b": "EXACT",
    "tttn>t": "SUBSTITUTE",
    "tnnt>t": "REPLACE",
    "|t>t": "CONCATENATE",
    "|c>t": "CONCAT",
    "tv|a>t": "TEXTJOIN",
    "vt>t": "TEXT",
    "nnn>d": "DATE",
    "d>n": "YEAR MONTH DAY ISOWEEKNUM",
    "dn>n": "WEEKDAY WEEKNUM",
    "dd>n": "DAYS DAYS360 NETWORKDAYS",
    "ddn>n": "YEARFRAC",
    "ddt>n": "DATEDIF",
    "dn>d": "EDATE EOMONTH WORKDAY",
}
# Their results depend on the clock or on random numbers.
VOLATILE_FUNCTIONS = frozenset({"RAND", "RANDBETWEEN", "RANDARRAY", "NOW", "TODAY"})
ROUNDING_FUNCTIONS = frozenset(
    {"INT", "TRUNC", "ROUND", "ROUNDUP", "ROUNDDOWN", "MROUND", "CEILING", "FLOOR", "CEILING.MATH", "FLOOR.MATH"}
)
# For each function with criteria, the index of its first pair of a range and a criterion.
CRITERIA_START = dict.fromkeys(("COUNTIF", "COUNTIFS", "SUMIF", "AVERAGEIF"), 0)
CRITERIA_START |= dict.fromkeys(("SUMIFS", "AVERAGEIFS", "MAXIFS", "MINIFS"), 1)
LOOKUP_FUNCTIONS = frozenset({"VLOOKUP", "HLOOKUP", "MATCH", "LOOKUP", "XLOOKUP", "XMATCH"})


class Signature(NamedTuple):
    leading: str
    repeating: str
    result: str

    def get_parameter_type(self, index: int) -> str | None:
        """Return the letter of the parameter at `index`, or None if the function has no such parameter."""
        if index < len(self.leading):
            return self.leading[index]
        if not self.repeating:
            return None
        return self.repeating[(index - len(self.leading)) % len(self.repeating)]


def parse_signature(text: str) -> Signature:
    parameters, _, result = text.partition(">")
    leading, _, repeating = parameters.partition("|")
    return Signature(leading, repeating, result)


SIGNATURES = {name: parse_signature(text) for text, names in NAMES_BY_SIGNATURE.items() for name in names.split()}
