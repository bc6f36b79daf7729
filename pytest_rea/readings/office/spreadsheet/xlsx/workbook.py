"""Excel workbooks."""

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, is_on
from pytest_rea.readings.normalization import Json, number, present
from pytest_rea.readings.office.ooxml import Package, Part, relation_id
from pytest_rea.readings.office.spreadsheet.areas import area_of
from pytest_rea.readings.office.spreadsheet.assembly import SheetParts, build_workbook
from pytest_rea.readings.office.spreadsheet.formulas.syntax import tidy
from pytest_rea.readings.office.spreadsheet.grid import Grid
from pytest_rea.readings.office.spreadsheet.model import Sheet, record
from pytest_rea.readings.office.spreadsheet.printing import words
from pytest_rea.readings.office.spreadsheet.xlsx import objects as xlsx_objects
from pytest_rea.readings.office.spreadsheet.xlsx import rules as xlsx_rules
from pytest_rea.readings.office.spreadsheet.xlsx import tables as xlsx_tables
from pytest_rea.readings.office.spreadsheet.xlsx.cells import Cells, string_item
from pytest_rea.readings.office.spreadsheet.xlsx.merged_borders import move_borders_to_first_cells
from pytest_rea.readings.office.spreadsheet.xlsx.printing import printing
from pytest_rea.readings.office.spreadsheet.xlsx.sheet_reader import read_grid

# Caches and indexes, the presets behind a chart's or a diagram's look, and who wrote the comments.
INVISIBLE_PARTS = (
    *("calcChain", "volatileDependencies", "sheetMetadata", "pivotCacheDefinition", "pivotCacheRecords", "person"),
    *("chartStyle", "chartColorStyle", "diagramLayout", "diagramQuickStyle", "diagramColors", "diagramDrawing"),
)
# The elements of a sheet that show, but that nothing here reads.
DIGESTED = ("protectedRanges", "scenarios", "customSheetViews", "oleObjects", "controls", "dataConsolidate")


def annotate_cells(grid: Grid, part: Part, root: Node) -> None:
    """Add the merged ranges, hyperlinks and comments of the worksheet `root` to `grid`."""
    merged_ranges = [node.attrib["ref"] for node in find_all(root, "mergeCells/mergeCell")]
    move_borders_to_first_cells(grid, [area_of(merged_range) for merged_range in merged_ranges])
    for merged_range in merged_ranges:
        grid.merge(merged_range)
    for link in map(attributes, find_all(root, "hyperlinks/hyperlink")):
        grid.annotate(link["ref"], link=part.link(link.get("id"), link.get("location")))
    for comment in find_all(part.related_root("comments"), "commentList/comment"):
        grid.annotate(comment.attrib["ref"], comment=string_item(find(comment, "text")))


def read_frozen_panes(root: Node) -> Json:
    """Return the numbers of frozen `rows` and `columns`. A pane that is only split has neither."""
    pane = attributes(root, "sheetViews/sheetView/pane")
    counts = present(rows=number(pane.get("ySplit", 0)), columns=number(pane.get("xSplit", 0)))
    return counts if pane.get("state", "").startswith("frozen") else {}


def digest_unread_elements(part: Part, root: Node) -> dict[str, list[str]]:
    """Return the digests of the worksheet's non-empty DIGESTED elements, by tag."""
    digests: dict[str, list[str]] = {}
    for tag in DIGESTED:
        for node in find_all(root, tag) + find_all(root, f"AlternateContent/Choice/{tag}"):
            if len(node):
                digests.setdefault(tag, []).append(part.digest_element(node))
    return digests


class Workbook:
    """An open xlsx package, with the styles and strings that its sheets share."""

    def __init__(self, data: bytes) -> None:
        self.part = Package(data).main_part("xl/workbook.xml")
        self.cells = Cells(self.part)
        self.entries = find_all(self.part.root, "sheets/sheet")

    def read_sheet(self, entry: Node) -> SheetParts:
        """Parse the worksheet that `entry`, a `sheet` element of the workbook part, refers to."""
        part = self.part.follow(relation_id(entry))
        root, grid = read_grid(self.cells, entry.attrib["name"], part)
        annotate_cells(grid, part, root)
        styles = self.cells.styles
        view = attributes(root, "sheetViews/sheetView")
        zoom = int(view.get("zoomScale", 100))
        details = record(
            Sheet,
            hidden=entry.get("state", "visible") != "visible",
            protected=is_on(attributes(root, "sheetProtection").get("sheet")),
            frozen=read_frozen_panes(root),
            tab_colour=styles.colour(attributes(root, "sheetPr/tabColor")),
            view=words(
                no_gridlines=not is_on(view.get("showGridLines", "1")),
                no_headings=not is_on(view.get("showRowColHeaders", "1")),
                no_zeros=not is_on(view.get("showZeros", "1")),
                formulas=is_on(view.get("showFormulas")),
                right_to_left=is_on(view.get("rightToLeft")),
            ),
            zoom=zoom != 100 and zoom,
            filter=xlsx_tables.auto_filter(find(root, "autoFilter")),
            tables=xlsx_tables.tables(part),
            sparklines=xlsx_objects.sparklines(root, styles),
            objects=xlsx_objects.objects(self.part, part),
            print=printing(root),
            unread=digest_unread_elements(part, root),
        )
        return SheetParts(
            grid,
            details,
            xlsx_rules.conditional_formats(root, styles),
            xlsx_rules.validations(root),
            [xlsx_tables.pivot_table(table) for table in part.all_related("pivotTable")],
        )

    def read_names(self) -> Json:
        """Return the formula of each visible defined name. A name local to a sheet has the prefix `Sheet!`."""
        names = {}
        for node in find_all(self.part.root, "definedNames/definedName"):
            if not is_on(node.get("hidden")):
                sheet = node.get("localSheetId")
                scope = "" if sheet is None else f"{self.entries[int(sheet)].attrib['name']}!"
                names[scope + node.attrib["name"].removeprefix("_xlnm.")] = tidy(all_text(node))
        return names


def read_window(root: Node) -> str:
    """Return the workbook's `view`: what its window conceals."""
    window = attributes(root, "bookViews/workbookView")
    return words(
        hidden=window.get("visibility", "visible") != "visible",
        no_tabs=not is_on(window.get("showSheetTabs", "1")),
        no_objects=attributes(root, "workbookPr").get("showObjects", "all") != "all",
    )


def read(data: bytes) -> Json:
    """Return the `spreadsheet/3` reading of an xlsx file."""
    book = Workbook(data)
    root = book.part.root
    return build_workbook(
        [book.read_sheet(entry) for entry in book.entries],
        book.cells.styles.default,
        book.read_names(),
        book.cells.epoch,
        file_format="xlsx",
        view=read_window(root),
        protected=is_on(attributes(root, "workbookProtection").get("lockStructure")),
        manual_calculation=attributes(root, "calcPr").get("calcMode") == "manual",
        properties=book.part.package.properties(),
        unread=book.part.package.unread(INVISIBLE_PARTS),
    )
