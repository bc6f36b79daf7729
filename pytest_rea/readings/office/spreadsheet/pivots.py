"""What the pivot tables of all formats share."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from pytest_rea.readings.legibility.cell_text import has_illegible_format
from pytest_rea.readings.office.spreadsheet.areas import Area, address, column_letters
from pytest_rea.readings.office.spreadsheet.grid import Grid
from pytest_rea.readings.office.spreadsheet.model import PivotTable, Value
from pytest_rea.readings.office.spreadsheet.printing import words

GRAND_TOTAL_LABELS = frozenset({"Grand Total", "Total Result"})
# What programs put before a field's name to caption its values: a function's name and a separator, in any language.
GENERATED_PREFIX = re.compile(
    r"|(?:Sum|(?:Distinct )?Count|Average|Max|Min|Product|StdDevp?|Varp?) of "
    r"|.+(?: - | / |[:\uff1a] ?| (?:de|di|von|van|av|af|z|ze|dari|của|по полю|з|από|ของ|من|של) )"
    r"|(?:Sum|Count|Toplam|Say|Ortalama) "
)
# The labels of blank items and of the ends of a grouped range, and dates that are stored as text.
ITEM_PLACEHOLDER = re.compile(r"^[(<>\uff08]|\d")
# By row, and then by column.
Values = dict[int, dict[int, Value]]


class PivotLayout(NamedTuple):
    """Where a pivot table has its labels and its results."""

    # With the filter fields.
    area: Area
    # One for each row field, and one more where the value fields are stacked in rows.
    label_column_count: int
    # The names of each field's items, where the file lists them.
    items: Mapping[str, Collection[str]]
    # The rows and the columns that hold neither headings nor totals, where the file lists them.
    result_rows: list[int] | None = None
    result_columns: list[int] | None = None


def chosen_caption(caption: str, field: str) -> str:
    """Return `caption`, or "" if a program generated it, as it does `Sum of Revenue` and `Summe - Revenue`."""
    stem, field_stem = caption.rstrip(" 0123456789"), field.rstrip(" 0123456789")
    is_generated = stem.endswith(field_stem) and GENERATED_PREFIX.fullmatch(stem.removesuffix(field_stem))
    # A field that only a number names, such as a year, has no stem.
    return "" if is_generated or (not field_stem and caption.endswith(field)) else caption


def hidden_totals(of_rows: bool, of_columns: bool) -> str:
    return words(rows=not of_rows, columns=not of_columns)


def with_filter_cells(area: Area, filters: int) -> Area:
    """The filter fields stand above the table, with an empty row between."""
    if not filters:
        return area
    return area._replace(top=max(area.top - filters - 1, 1), right=max(area.right, area.left + 1))


def is_total_label(label: Value | None, items: Collection[str]) -> bool:
    """Whether `label` is neither one of its field's `items` nor a subtotal's label, and so a grand total's."""
    if not isinstance(label, str) or not items or ITEM_PLACEHOLDER.search(label):
        return False
    padded_label = f" {label.strip().casefold()} "
    return not any(f" {item.strip().casefold()} " in padded_label for item in items)


def has_english_total_label(line: Iterable[Value | None]) -> bool:
    return not GRAND_TOTAL_LABELS.isdisjoint(line)


def take_grand_totals(table: PivotTable, layout: PivotLayout, rows: Values) -> list[Value]:
    """Remove the grand totals from `rows`. Their labels identify them, since Calc always claims to write them."""

    def list_items(field: str) -> Collection[str]:
        return () if field in table.get("grouped", ()) else layout.items.get(field, ())

    totals: list[Value] = []
    row_fields, column_fields = table.get("rows", []), table.get("columns", [])
    # With several value fields, one of the axes ends in a total for each, and those stay in the output.
    has_values_in_rows = layout.label_column_count > len(row_fields)
    has_values_in_columns = len(table.get("values", ())) > 1 and not has_values_in_rows
    if rows and row_fields:
        last_row = rows[max(rows)]
        is_total = not has_values_in_rows and is_total_label(last_row.get(layout.area.left), list_items(row_fields[0]))
        if is_total or has_english_total_label(last_row.values()):
            totals += rows.pop(max(rows)).values()
    if rows and column_fields:
        last = max(map(max, rows.values()))
        last_column = [values[last] for _, values in sorted(rows.items()) if last in values]
        labels = [value for value in last_column if isinstance(value, str)]
        is_alone = len(labels) == 1 and labels[0] == last_column[0] and labels[0] not in column_fields
        is_total = is_alone and not has_values_in_columns and is_total_label(labels[0], list_items(column_fields[0]))
        if is_total or has_english_total_label(labels):
            totals += [values.pop(last) for values in rows.values() if last in values]
    return totals


def find_result_cells(table: PivotTable, layout: PivotLayout, rows: Values) -> tuple[list[int], list[int]]:
    """Return the rows and the columns of the results, from the labels of a table with a column for each row field."""
    area = layout.area
    columns = list(range(area.left + layout.label_column_count, area.right + 1))
    if not table.get("rows"):
        row_count = len(table.get("values", ())) if layout.label_column_count else 1
        return sorted(rows)[-row_count:], columns
    heading_rows = (row for row in sorted(rows) if table["rows"][0] in rows[row].values() and area.left in rows[row])
    heading_row = next(heading_rows, None)
    if heading_row is None:
        return [], []
    # A total or a subtotal has no innermost label.
    innermost_column = area.left + layout.label_column_count - 1
    result_rows = [row for row in sorted(rows) if row > heading_row and innermost_column in rows[row]]
    if table.get("columns"):
        columns = [column for column in columns if column in rows[heading_row]]
    return result_rows, columns


def list_results(table: PivotTable, layout: PivotLayout, rows: Values) -> list[list[Value | None]]:
    """Return the calculated values without labels and totals, which is the same in every layout and language."""
    result_rows, result_columns = layout.result_rows, layout.result_columns
    if result_rows is None or result_columns is None:
        result_rows, result_columns = find_result_cells(table, layout, rows)
    results = []
    for row in result_rows:
        values = [rows.get(row, {}).get(column) for column in result_columns]
        while values and values[-1] is None:
            values.pop()
        if values:
            results.append(values)
    return results


def with_output(grid: Grid, layout: PivotLayout, table: PivotTable) -> PivotTable:
    """Its cells are the application's to fill and format, so they move out of the sheet and into the table."""
    area = layout.area
    rows: Values = {}
    is_illegible = False
    for row, column, cell in list(grid.within(area)):
        del grid.cells[row][column_letters(column)]
        if "value" in cell:
            rows.setdefault(row, {})[column] = cell["value"]
            is_illegible = is_illegible or has_illegible_format(cell)
    grid.empty_formats.append((area, {}))
    grid.visit(max(len(rows), len(layout.result_rows or ())) * len(area.columns))
    totals = take_grand_totals(table, layout, rows)
    filled = filter(None, rows.values())
    output = [[values.get(column) for column in range(area.left, max(values) + 1)] for values in filled]
    table = table | {"place": address(area.top, area.left), "output": output}
    if is_illegible:
        table["illegible"] = True
    if results := list_results(table, layout, rows):
        table["results"] = results
    return table | {"totals": totals} if totals else table
