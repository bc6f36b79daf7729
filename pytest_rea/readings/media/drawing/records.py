"""ASCII DXF as records: a type and its pairs of group code and value."""

import re
from typing import NamedTuple

from pytest_rea.readings.normalization import number
from pytest_rea.views.limits import Unreadable

Value = str | float
VERSION = re.compile(rb"\$ACADVER\s+1\s+AC(\d{4})")
CODE_PAGE = re.compile(rb"\$DWGCODEPAGE\s+3\s+ANSI_(\d+)", re.IGNORECASE)
FIRST_UTF8_VERSION = 1021
ESCAPE = re.compile(r"\\U\+([0-9A-Fa-f]{4})")
NUMERIC = frozenset(
    code
    for first, last in ((10, 99), (110, 299), (370, 389), (400, 409), (420, 429), (440, 469))
    for code in range(first, last + 1)
)
# Handles, pointers to them, subclass marks, cached graphics and comments.
BOOKKEEPING = frozenset({5, 100, 105, 160, 310, *range(320, 370), *range(390, 400), 480, 481, 999})
FIRST_EXTENDED_CODE = 1000
# A point computed from a radius and an angle differs in its last digits from one that was typed.
DECIMALS = 6


class Record(NamedTuple):
    kind: str
    pairs: list[tuple[int, Value]]


def decode(data: bytes) -> str:
    """Decode `data` in the encoding that it declares."""
    version, page = VERSION.search(data), CODE_PAGE.search(data)
    is_old = version and int(version[1]) < FIRST_UTF8_VERSION
    encoding = f"cp{int(page[1]) if page else 1252}" if is_old else "utf-8"
    try:
        return data.removeprefix(b"\xef\xbb\xbf").decode(encoding)
    except UnicodeDecodeError, LookupError:
        raise Unreadable(f"its text is not in {encoding}, as its header says") from None


def parse_sections(data: bytes) -> dict[str, list[Record]]:
    found: dict[str, list[Record]] = {}
    records: list[Record] = []
    pairs: list[tuple[int, Value]] = []
    in_private_group = False
    lines = iter(decode(data).replace("\r\n", "\n").split("\n"))
    for code_text, text in zip(lines, lines, strict=False):
        code = int(code_text)
        if code == 0:
            kind, pairs, in_private_group = text.strip(), [], False
            if kind == "EOF":
                return found
            if kind == "ENDSEC":
                found[str(records[0].pairs[0][1]).strip()], records = records[1:], []
            else:
                records.append(Record(kind, pairs))
        elif code == 102:
            in_private_group = text.startswith("{")
        elif not (in_private_group or code in BOOKKEEPING or code >= FIRST_EXTENDED_CODE):
            pairs.append((code, number(round(float(text), DECIMALS)) if code in NUMERIC else unescape_text(text)))
    raise Unreadable("it is cut short: the drawing has no EOF")


def unescape_text(text: str) -> str:
    if "\\U+" not in text:
        return text
    # Through UTF-16, which joins the halves of a character that took two escapes.
    joined = ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return joined.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
