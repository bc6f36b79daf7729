"""Splits many worksheet rows into columns with one regular expression.

Most rows of a large sheet differ only in their values. A template is such a row with a group for each value. Rows that
do not match it are left as text, for `plain_rows`.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pytest_rea.readings.office.spreadsheet.xlsx.rows import CELL_REST, ROW_END, plain_rows, taken_apart

# In characters. A chunk is long enough to repay compiling its template.
CHUNK_LENGTH, MIN_CHUNK_LENGTH = 400_000, 100_000
MAX_TEMPLATE_LENGTH = 10_000
# The groups of `CELL_REST`.
FORMULA_GROUP, VALUE_GROUP, INLINE_TEXT_GROUP = 4, 5, 6
ROW_START_PATTERN = r'<row r="(\d++)"([^<>/]*+)>'
TEXT_PATTERN = "([^<]*+)"


class TemplateColumn(NamedTuple):
    """What the cells of one column have in common. Each text is as stored, and None for a row without that cell."""

    letters: str
    style: str
    kind: str
    formula_attributes: str
    is_inline: bool
    # Empty if the template's cell has no formula text.
    formulas: list[str | None]
    values: list[str | None]


class RowChunk(NamedTuple):
    """The rows that match a template. `gaps` has the text before each of them, and then that after the last."""

    gaps: list[str]
    row_numbers: list[str]
    row_attributes: list[str]
    columns: list[TemplateColumn]


def iter_chunks(text: str) -> Iterator[str]:
    """Yield consecutive parts of `text`, each of which ends with a row."""
    start = 0
    while start < len(text):
        index = text.find(ROW_END, start + CHUNK_LENGTH)
        end = len(text) if index < 0 else index + len(ROW_END)
        yield text[start:end]
        start = end


def build_cell_pattern(letters: str, match: re.Match[str]) -> str:
    """Return a pattern for an optional cell like `match`, with groups for its formula, if any, and its value."""
    pattern, end = f'(?:<c r="{letters}\\d++"', 0
    for group in (FORMULA_GROUP, VALUE_GROUP, INLINE_TEXT_GROUP):
        if match[group] is not None:
            pattern += re.escape(match.string[end : match.start(group)]) + TEXT_PATTERN
            end = match.end(group)
    has_value = match[VALUE_GROUP] is not None or match[INLINE_TEXT_GROUP] is not None
    return pattern + re.escape(match.string[end:]) + ("" if has_value else "()") + ")?+"


def find_template_cells(chunk: str) -> dict[str, re.Match[str]]:
    """Return the cells of the middle row of `chunk` by their column's letters, or none if it is a poor template."""
    start = chunk.find("<row ", len(chunk) // 2)
    end = chunk.find(ROW_END, start)
    if len(chunk) < MIN_CHUNK_LENGTH or start < 0 or not 0 < end - start <= MAX_TEMPLATE_LENGTH:
        return {}
    _, _, cells = next(plain_rows(chunk[start : end + len(ROW_END)]))
    return {letters: match for letters, text in cells if (match := CELL_REST.fullmatch(str(text)))}


def split_chunk(chunk: str) -> RowChunk:
    """Split `chunk` into columns. Raises `IrregularRows` if its middle row is not in the plain form."""
    cells = find_template_cells(chunk)
    if not cells:
        return RowChunk([chunk], [], [], [])
    cell_patterns = [build_cell_pattern(letters, match) for letters, match in cells.items()]
    template = re.compile(ROW_START_PATTERN + "".join(cell_patterns) + ROW_END)
    pieces: list[Any] = template.split(chunk)
    stride = template.groups + 1
    groups = (pieces[index::stride] for index in range(stride))
    rows = RowChunk(next(groups), next(groups), next(groups), [])
    for letters, match in cells.items():
        style, kind, formula_attributes, *_ = taken_apart(match.string)
        formulas = [] if match[FORMULA_GROUP] is None else next(groups)
        is_inline = match[INLINE_TEXT_GROUP] is not None
        rows.columns.append(TemplateColumn(letters, style, kind, formula_attributes, is_inline, formulas, next(groups)))
    return rows
