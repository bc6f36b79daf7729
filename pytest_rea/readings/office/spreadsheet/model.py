"""What `spreadsheet/3` reads as. A key that holds its default is left out."""

from typing import Any, TypedDict, cast

from pytest_rea.readings.normalization import Json, present

Value = str | float | bool
# The part of a format that conditional formats change.
STYLE_KEYS = ("fill", "colour", "bold", "italic", "underline", "strike")


def record[Record](kind: type[Record], /, **fields: Any) -> Record:
    """Without the fields that are false, zero or empty."""
    return cast(Record, present(**fields))


class Cell(TypedDict, total=False):
    # Dates and times are ISO 8601 text.
    value: Value
    # On text that only looks like a date or a time.
    is_text: bool
    # As it is displayed, where a number format says how.
    text: str
    # A number in delimited text, where it is not written in the shortest way.
    spelling: str
    formula: str
    relative: str
    inputs: str
    # A formula that reads some cell, and so is more than a typed result.
    live: bool
    # An array formula's size, and a mark on the other cells that it fills.
    array: dict[str, int]
    part_of: str
    format: Json
    # The format's LOOK_KEYS, once conditional formats are applied.
    look: Json
    phrases: list[Json]
    merged: dict[str, int]
    link: str
    comment: str


class Row(TypedDict, total=False):
    row: int
    label: str
    cells: dict[str, Cell]
    hidden: bool
    height: int
    group: int


class Filter(TypedDict, total=False):
    range: str
    # By column: the values that are shown, or conditions such as `greaterThan 5`.
    shows: dict[str, list[str]]


class Table(TypedDict, total=False):
    name: str
    range: str
    no_header: bool
    totals: bool
    style: str
    filter: Filter


class PivotValue(TypedDict, total=False):
    field: str
    function: str
    # Such as `percentOfTotal`.
    shown_as: str
    caption: str


class PivotTable(TypedDict, total=False):
    source: str
    rows: list[str]
    columns: list[str]
    filters: list[str]
    values: list[PivotValue]
    # By field.
    hidden_items: dict[str, list[str]]
    conditions: dict[str, list[str]]
    grouped: dict[str, str]
    formulas: dict[str, str]
    descending: list[str]
    no_totals: str
    place: str
    # The values that it fills its cells with, row by row. The grand totals stand apart, so that they may be optional.
    output: list[list[Value | None]]
    totals: list[Value]
    # The output without its labels, subtotals and totals.
    results: list[list[Value | None]]
    # Whether the format of one of its cells makes that cell unreadable.
    illegible: bool


class Printing(TypedDict, total=False):
    landscape: bool
    paper: str
    scale: int
    fit: dict[str, int]
    margins: dict[str, int]
    # By `header`, `footer`, `first_header` and so on, and then by `left`, `center` and `right`.
    texts: dict[str, dict[str, str]]
    area: str
    repeats: str
    # The rows and the columns that start a page.
    breaks: list[str]
    # Some of: gridlines, headings, centred-across, centred-down, black-and-white, across-first.
    options: str


class Sheet(TypedDict, total=False):
    name: str
    rows: list[Row]
    columns: dict[str, Json]
    empty_columns: dict[str, Json]
    default_width: int
    default_height: int
    empty_rows: dict[str, Json]
    empty_cells: list[Json]
    hidden: bool
    protected: bool
    frozen: dict[str, int]
    tab_colour: str
    # Some of: no-gridlines, no-headings, no-zeros, formulas, right-to-left.
    view: str
    zoom: int
    filter: Filter
    tables: list[Table]
    conditional_formats: list[Json]
    validations: list[Json]
    pivot_tables: list[PivotTable]
    sparklines: list[Json]
    objects: list[Json]
    print: Printing
    unread: dict[str, list[str]]
