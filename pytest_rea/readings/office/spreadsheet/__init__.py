"""The `spreadsheet/3` reading: the sheets, rows and cells of an xlsx, ods, fods, gnumeric, csv or tsv file.

Only rows and cells with content are listed. Select a row by `[label=TEXT]`, which is the first text typed in it, by
`[row#=7]`, or by an address such as `Costs!E7`.

Keys:
    workbook: file_format, sheets, names, default_format, view, protected, manual_calculation, properties, unread,
        delimiter
    sheet: name, rows, columns, empty_rows, empty_columns, empty_cells, default_width, default_height, hidden,
        protected, frozen, tab_colour, view, zoom, filter, tables, conditional_formats, validations, pivot_tables,
        sparklines, objects, print, unread
    row: row, label, cells, hidden, group, height
    column: hidden, group, width
    cell: value, text, is_text, spelling, formula, relative, inputs, live, array, part_of, format, look, phrases,
        merged, comment, link
    format: bold, italic, underline, strike, position, colour, font, size, fill, pattern, border, border_style,
        border_colour, alignment, vertical, wrap, shrink, indent, rotation, unlocked, formula_hidden, number
    conditional format: range, when, values, format, stops
    validation: range, when, kind, values, choices, refuses, warns, error, prompt, no_blanks, no_dropdown
    pivot table: source, rows, columns, filters, values, hidden_items, conditions, grouped, descending, no_totals,
        place, output, totals, results, illegible
    chart: chart, title, stacked, three_d, legend, categories, series, axes, place, over_cells, tiny_plot, tiny_text
    series: name, values, categories, sizes, kind, secondary_axis, colour, point_colours, labels, label_position,
        point_labels, trend, trend_lines, error_bars, smooth, invisible
    axis: title, minimum, maximum, step, logarithmic, reversed, hidden, no_labels, gridlines
    print: landscape, paper, scale, fit, margins, texts, area, repeats, breaks, options

A `value` is text, a boolean, a number to 15 digits, or an ISO date or time. `text` is what the number format displays,
if that differs. `look` is the cell's appearance after conditional formats. Column widths are in characters in xlsx, and
in points otherwise. Delimited text has the one sheet `Sheet1`.

`formula` is in Excel's A1 notation for every format, and `relative` is the same in R1C1. `inputs` lists the cells that
it reads, where `[0]` is its own row: `=SUM(B2:B4)` in B5 has `B2:B[-1]`. A stale or missing result is calculated again.
If the result is unknown, as for `RAND`, a circular formula or an untrusted function without a stored result, the
`value` is the relative formula.

Drafts allow for what Calc changes in another program's file, such as default fonts and sizes that differ by 1. Calc
also drops SmartArt, protected ranges and pattern fills. A guard reports those as damage unless the capture has a
re-save.

Not visible: authors and save times, the selection and the active sheet, hidden defined names, style names, comment
boxes, fitted row heights, the fonts and inner layout of charts, the names of objects, and default page setup.

Limits: 2,000,000 cells, 1,048,576 points in a series, 32,767 characters in a formula, and 20,000,000 cells under rules.
One calculation gets 100,000,000 cell visits and 4 GiB. Stored results are verified in a sample of 1,000 cells, and in
all cells if one is stale.
"""

from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.office.spreadsheet.templates import CELL, CELLS_WITH, HARMLESS_CHANGES, NEW_ITEMS
from pytest_rea.readings.reading import Reading, build_reading

READERS = {
    "xlsx": "office.spreadsheet.xlsx.workbook",
    "ods": "office.spreadsheet.ods.workbook",
    "gnumeric": "office.spreadsheet.gnumeric.workbook",
    "csv": "office.spreadsheet.csv",
}
TRAITS = Traits(
    name_keys=("name", "label", "range", "title", "field"),
    position_keys=("row",),
    has_cells=True,
    places={
        "/sheets/*": "sheet {1.name}",
        "/sheets/*/rows/*": "{1.name} row {2.row}",
        "/sheets/*/rows/*/cells/*": "{1.name}!{3}{2.row}",
        "/sheets/*/rows/*/cells/*/value": "{1.name}!{3}{2.row}",
        "/sheets/*/objects/*": "{1.name}, object {2}",
        "/sheets/*/pivot_tables/*": "{1.name}, the pivot table at {2.place}",
        "/sheets/*/tables/*": "{1.name}, table {2.name}",
        "/sheets/*/conditional_formats/*": "{1.name}, the conditional format of {2.range}",
        "/sheets/*/validations/*": "{1.name}, the validation of {2.range}",
        "/sheets/*/empty_cells/*": "{1.name}, the empty cells in {2.range}",
    },
    unordered=("/sheets/*/validations/*/choices/*",),
    derived=("/sheets/*/rows/*/label", f"{CELL}/formula", f"{CELL}/text", f"{CELL}/look"),
    bookkeeping=("/sheets/*/zoom",),
    writer_dependent=(
        "/default_format/*",
        "/sheets/*/rows/*/height",
        "/sheets/*/empty_rows/*/height",
        "/sheets/*/columns/*/width",
        "/sheets/*/[*][paper=letter]/paper",
        "/sheets/[view=no-gridlines]/view",
        "/sheets/*/tables/*/style",
        "/sheets/*/pivot_tables/*/output",
        *(f"/sheets/*/objects/*/place/{key}" for key in ("to", "width", "height")),
    ),
    results=(
        f"{CELLS_WITH}[formula*==]/value",
        f"{CELLS_WITH}[part_of=array]/value",
        "/sheets/*/pivot_tables/*/output",
        "/sheets/*/pivot_tables/*/totals",
        "/sheets/*/pivot_tables/*/results",
    ),
    new_items=NEW_ITEMS,
    harmless=HARMLESS_CHANGES,
    workings={f"{CELL}/relative": (), f"{CELL}/spelling": (Aspect.NUMBER_FORMAT,)},
)


@hookimpl
def rea_readings() -> list[Reading]:
    return [build_reading("spreadsheet/3", READERS, TRAITS, rank=1, is_cacheable=True)]
