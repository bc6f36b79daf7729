"""OpenDocument spreadsheets, zipped or flat."""

from collections.abc import Mapping
from datetime import datetime

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, is_on
from pytest_rea.readings.normalization import Json, colour, present
from pytest_rea.readings.office.opendocument.package import Package
from pytest_rea.readings.office.opendocument.shapes import INVISIBLE_PARTS
from pytest_rea.readings.office.spreadsheet.assembly import SheetParts, build_workbook
from pytest_rea.readings.office.spreadsheet.formulas.syntax import from_open_address, from_open_formula, tidy
from pytest_rea.readings.office.spreadsheet.model import Sheet, record
from pytest_rea.readings.office.spreadsheet.ods import rules as ods_rules
from pytest_rea.readings.office.spreadsheet.ods import tables as ods_tables
from pytest_rea.readings.office.spreadsheet.ods.cells import Cells
from pytest_rea.readings.office.spreadsheet.ods.objects import objects, sparklines
from pytest_rea.readings.office.spreadsheet.ods.printing import printing
from pytest_rea.readings.office.spreadsheet.ods.sheet_reader import SheetReader
from pytest_rea.readings.office.spreadsheet.printing import words

FROZEN_SPLIT_MODE = "2"


def read_frozen_panes(view: Mapping[str | None, str]) -> Json:
    """Return the numbers of frozen `rows` and `columns` from a sheet's view settings."""
    counts = {}
    for key, axis in (("rows", "Vertical"), ("columns", "Horizontal")):
        if view.get(f"{axis}SplitMode") == FROZEN_SPLIT_MODE:
            counts[key] = int(view.get(f"{axis}SplitPosition", 0))
    return present(**counts)


class Workbook:
    """An open OpenDocument spreadsheet, with the styles and view settings of its sheets."""

    def __init__(self, data: bytes) -> None:
        self.package = Package(data)
        self.body = find(self.package.content, "body/spreadsheet")
        self.tables = find_all(self.body, "table")
        self.cells = Cells(self.package)
        self.views = {
            attributes(view).get("name"): {attributes(item).get("name"): all_text(item) for item in view}
            for view in find_all(self.package.part("settings.xml"), "settings//config-item-map-named/*")
        }
        self.settings = {
            attributes(item).get("name"): all_text(item)
            for path in ("settings/config-item-set/config-item", "settings/*/config-item-map-indexed/*/config-item")
            for item in find_all(self.package.part("settings.xml"), path)
        }

    def read_sheet(self, table: Node) -> SheetParts:
        """Parse the sheet that the `table` element holds."""
        reader = SheetReader(self.cells, table)
        name = reader.grid.name
        styles = self.cells.styles
        properties = styles.resolved("table", attributes(table).get("style-name", ""))
        view = self.views.get(name, {})
        zoom = int(view.get("ZoomValue", 100))
        details = record(
            Sheet,
            hidden=properties.get("table/display") == "false",
            protected=attributes(table).get("protected") == "true",
            frozen=read_frozen_panes(view),
            tab_colour=colour(properties.get("table/tab-color")),
            view=words(
                no_gridlines=view.get("ShowGrid") == "false",
                no_headings=self.settings.get("HasColumnRowHeaders") == "false",
                no_zeros=self.settings.get("ShowZeroValues") == "false",
                right_to_left=properties.get("table/writing-mode", "").startswith("rl"),
            ),
            zoom=zoom != 100 and zoom,
            filter=ods_tables.sheet_filter(self.body, name),
            tables=ods_tables.tables(self.body, name),
            sparklines=sparklines(table),
            objects=objects(self.package, styles, table),
            print=printing(self.package, table, properties.get("master-page-name", ""), reader),
        )
        return SheetParts(
            reader.grid,
            details,
            ods_rules.conditional_formats(table, self.cells),
            ods_rules.validations(self.body, reader.validated),
            ods_tables.pivot_tables(self.body, name),
        )

    def read_names(self) -> Json:
        """Return the formula of each defined name. A name local to a sheet has the prefix `Sheet!`."""
        names = read_named_expressions(self.body)
        for table in self.tables:
            names |= read_named_expressions(table, f"{attributes(table)['name']}!")
        # An import from Excel leaves its names for print settings behind, unused.
        return {name: formula for name, formula in names.items() if "_xlnm." not in name}


def read_named_expressions(parent: Node | None, prefix: str = "") -> Json:
    """Return the formula of each name that `parent` defines, with `prefix` before the name."""
    names = {}
    for definition in map(attributes, find_all(parent, "named-expressions/*")):
        address = from_open_address(definition.get("cell-range-address", ""))
        names[prefix + definition["name"]] = tidy(address or from_open_formula(definition.get("expression", "")))
    return names


def read(data: bytes) -> Json:
    """Return the `spreadsheet/3` reading of an ods or fods file."""
    book = Workbook(data)
    null_date = attributes(book.body, "calculation-settings/null-date").get("date-value", "1899-12-30")
    return build_workbook(
        [book.read_sheet(table) for table in book.tables],
        book.cells.default,
        book.read_names(),
        datetime.fromisoformat(null_date[:10]),
        file_format=book.package.file_format(),
        view=words(no_tabs=book.settings.get("HasSheetTabs") == "false"),
        protected=is_on(attributes(book.body).get("structure-protected")),
        manual_calculation=book.settings.get("AutoCalculate") == "false",
        properties=book.package.properties(),
        unread=book.package.unread(INVISIBLE_PARTS),
    )
