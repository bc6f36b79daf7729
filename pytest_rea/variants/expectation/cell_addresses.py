"""Edits of cells that the prompt names by an address which is a parameter."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pytest_rea.variants.errors import RowRejected
from pytest_rea.variants.expectation.transfer import EditTransfer
from pytest_rea.variants.expectation.views import GAP_KEY, replace_row_numbers, restore_row_numbers

CELL_ADDRESS = re.compile(r"([A-Z]{1,3})([1-9][0-9]{0,6})")


class CellEdit(NamedTuple):
    sheet_index: int
    address: str
    # An empty cell is an empty object.
    before: Any
    after: Any


def index_cells(sheet: Any) -> dict[str, Any]:
    """Return the cells of `sheet`, whose rows have their numbers, by address."""
    rows = sheet.get("rows", ())
    return {f"{column}{row['row']}": cell for row in rows for column, cell in row.get("cells", {}).items()}


def list_cell_edits(before: Any, after: Any) -> Iterator[CellEdit]:
    """Yield each address at which the normalized workbooks `before` and `after` have different cells."""
    sheets = zip(restore_row_numbers(before)["sheets"], restore_row_numbers(after)["sheets"], strict=False)
    for sheet_index, (old_sheet, new_sheet) in enumerate(sheets):
        old_cells, new_cells = index_cells(old_sheet), index_cells(new_sheet)
        for address in old_cells | new_cells:
            if old_cells.get(address) != new_cells.get(address):
                yield CellEdit(sheet_index, address, old_cells.get(address, {}), new_cells.get(address, {}))


def replace_cell(workbook: Any, sheet_index: int, address: str, cell: Any) -> Any:
    """Return a copy of the normalized `workbook` with `cell` at `address`."""
    match = CELL_ADDRESS.fullmatch(address)
    if match is None:
        raise RowRejected(f"{address!r} is not the address of a cell, such as B7")
    workbook = restore_row_numbers(workbook)
    sheet = workbook["sheets"][sheet_index]
    rows = {row["row"]: row for row in sheet.get("rows", ())}
    row = rows.setdefault(int(match[2]), {"row": int(match[2])})
    cells = {column: each for column, each in (row.pop("cells", {}) | {match[1]: cell}).items() if each}
    row.update({"cells": cells} if cells else {})
    sheet["rows"] = [rows[number] for number in sorted(rows) if rows[number].keys() - {"row", GAP_KEY}]
    replace_row_numbers(workbook)
    return workbook


def transfer_workbook_edit(transfer: EditTransfer, before: Any, after: Any, workbook: Any) -> Any:
    """Like `transfer.transfer_edit`, but the edit of a cell whose address is a parameter goes to the row's cell."""
    addresses: Mapping[str, str] = transfer.prompt_values
    has_addresses = any(map(CELL_ADDRESS.fullmatch, addresses))
    edits = [edit for edit in list_cell_edits(before, after) if edit.address in addresses] if has_addresses else []
    for edit in edits:
        after = replace_cell(after, edit.sheet_index, edit.address, edit.before)
    workbook = transfer.transfer_edit(before, after, workbook)
    for edit in edits:
        address = addresses[edit.address]
        cell = index_cells(restore_row_numbers(workbook)["sheets"][edit.sheet_index]).get(address, {})
        edited_cell = transfer.transfer_edit(edit.before, edit.after, cell)
        workbook = replace_cell(workbook, edit.sheet_index, address, edited_cell)
        transfer.used_values.add(edit.address)
    return workbook
