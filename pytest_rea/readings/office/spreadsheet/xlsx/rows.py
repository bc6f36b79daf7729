"""The rows of a worksheet part, as they are stored.

Nearly all of a large workbook is rows in one plain form, which patterns take apart in a fraction of the time that a
tree needs. A part with anything else among its rows goes to lxml whole.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from pytest_rea.readings.markup import Node, attributes, find, find_all, local
from pytest_rea.readings.office.spreadsheet.areas import column_letters, column_number
from pytest_rea.views.xml import parse_xml

# Style, type, the formula's attributes, its text, the stored value, and inline text or its element.
StoredCell = tuple[str, str, str, str, str, Any]
# Its number, its other attributes, and each cell's column letters with what `taken_apart` makes a StoredCell of.
StoredRow = tuple[int, str, Iterable[tuple[str, str | StoredCell]]]

ATTRIBUTES = r'(?: [\w:]++="[^"<&]*+")*+'
ROW = re.compile(r'<row r="(\d++)"([^<>]*+)>')
CELL_START = re.compile(r'<c r="([A-Z]{1,3})\d++"')
CELL_REST = re.compile(
    r'(?: s="(\d++)")?(?: t="(\w++)")?(?: ?/>|>'
    rf"(?:<f({ATTRIBUTES})(?: ?/>|>([^<]*+)</f>))?"
    r'(?:<v>([^<]*+)</v>|<v ?/>|<is><t(?: xml:space="preserve")?>([^<]*+)</t></is>)?</c>)'
)
# A parser refuses most of these, and turns a carriage return into a line feed.
CONTROL_CHARACTERS = bytes(range(9)) + bytes(range(11, 32))
ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&#10;": "\n", "&amp;": "&"}
IN_UTF8 = re.compile(rb"""(?:\xef\xbb\xbf)?(?:<\?xml[^>]*encoding=["']utf-8["']|<(?!\?xml[^>]*encoding))""", re.I)
ROW_END = "</row>"
START, END = b"<sheetData>", b"</sheetData>"


class IrregularRows(Exception):
    """The rows are not in the plain form."""


@lru_cache(maxsize=4096)
def parsed(spelled: str) -> dict[str, str]:
    if not re.fullmatch(f"{ATTRIBUTES} ?/?", spelled):
        raise IrregularRows
    return dict(re.findall(r'(\w++)="([^"]*+)"', spelled))


def unescaped(text: str) -> str:
    if "&" not in text:
        return text
    if text.count("&") != sum(map(text.count, ENTITIES)):
        raise IrregularRows
    for entity, character in ENTITIES.items():
        text = text.replace(entity, character)
    return text


def taken_apart(cell: str | StoredCell) -> StoredCell:
    if not isinstance(cell, str):
        return cell
    if not (match := CELL_REST.fullmatch(cell)):
        raise IrregularRows
    parts: Any = match.groups("")
    if "&" in cell:
        parts = tuple(map(unescaped, parts))
    stored: StoredCell = parts
    return stored


def plain_rows(text: str) -> Iterator[StoredRow]:
    at, size = 0, len(text)
    while at < size:
        if not (row := ROW.match(text, at)):
            raise IrregularRows
        at, own = row.end(), row[2]
        if own.endswith("/"):
            yield int(row[1]), own, ()
            continue
        end = text.find(ROW_END, at)
        pieces = iter(CELL_START.split(text[at:end]))
        if end < 0 or next(pieces):
            raise IrregularRows
        yield int(row[1]), own, zip(pieces, pieces, strict=False)
        at = end + len(ROW_END)


def scan(data: bytes) -> tuple[Node, str]:
    """Return the part without its rows, and the text of the rows, or raise `IrregularRows`."""
    start, end = data.find(START), data.rfind(END)
    if not 0 <= start < end or not IN_UTF8.match(data) or b"<!" in data[:start]:
        raise IrregularRows
    root = parse_xml(data[:start] + b'<sheetData cut=""/>' + data[end + len(END) :])
    if "cut" not in attributes(root, "sheetData"):
        raise IrregularRows
    if any(data.find(character, start, end) >= 0 for character in CONTROL_CHARACTERS):
        raise IrregularRows
    try:
        return root, str(memoryview(data)[start + len(START) : end], "utf-8")
    except UnicodeDecodeError:
        raise IrregularRows from None


def spelled_attributes(node: Node | None) -> str:
    return "".join(f' {name}="{value}"' for name, value in attributes(node).items() if not set(value) & set('"<&'))


def stored_cell(node: Node) -> StoredCell:
    parts = {local(child.tag): child for child in node}
    formula, value = parts.get("f"), parts.get("v")
    texts = ["" if part is None else part.text or "" for part in (formula, value)]
    style, kind = node.get("s", ""), node.get("t", "")
    inline = parts.get("is", "")
    return style, kind, spelled_attributes(formula), texts[0], texts[1], inline


def tree_rows(root: Node) -> Iterator[StoredRow]:
    row = 0
    for line in find_all(find(root, "sheetData"), "row"):
        row, column, cells = int(line.attrib.pop("r", None) or row + 1), 0, []
        for node in line.iterchildren("{*}c"):
            address = node.get("r")
            column = column_number(address.rstrip("0123456789")) if address else column + 1
            cells.append((column_letters(column), stored_cell(node)))
        yield row, spelled_attributes(line), sorted(cells, key=lambda cell: (len(cell[0]), cell[0]))
