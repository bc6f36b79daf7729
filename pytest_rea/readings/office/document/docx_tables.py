"""Reads a Word table: its grid, and the borders and fills that result from its style and direct formatting."""

from collections.abc import Callable
from typing import NamedTuple

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, is_on
from pytest_rea.readings.normalization import Budget, Json, present, span
from pytest_rea.readings.office.blocks import build_content
from pytest_rea.readings.office.document.docx_properties import (
    ALIGNMENTS,
    TWIPS_PER_POINT,
    Properties,
    compute_shading_colour,
    parse_whole_points,
    read_border,
    read_properties,
)
from pytest_rea.readings.office.document.docx_runs import iter_children
from pytest_rea.readings.office.document.docx_styles import CellStyle, WordStyles
from pytest_rea.readings.office.ooxml import measure
from pytest_rea.readings.office.table_grid import TableCell, build_row_height, build_table, format_padding

# For each side: its alias, the border that replaces it between the cells of a region, and the name suffixes of the
# regions that are one cell deep in that direction, for which it is always an outer border.
BORDER_SIDES = {
    "top": ("top", "insideH", ("Row", "Horz", "Cell")),
    "bottom": ("bottom", "insideH", ("Row", "Horz", "Cell")),
    "left": ("start", "insideV", ("Col", "Vert", "Cell")),
    "right": ("end", "insideV", ("Col", "Vert", "Cell")),
}
CORNER_REGIONS = {
    "nwCell": {"firstRow", "firstCol"},
    "neCell": {"firstRow", "lastCol"},
    "swCell": {"lastRow", "firstCol"},
    "seCell": {"lastRow", "lastCol"},
}
# In points, including the default padding.
MIN_CELL_WIDTH = 14
STYLE_OPTION_BITS = {
    "firstRow": 0x20,
    "lastRow": 0x40,
    "firstCol": 0x80,
    "lastCol": 0x100,
    "noHBand": 0x200,
    "noVBand": 0x400,
}


class GridCell(NamedTuple):
    """A `tc` element, the reading of its content, and its position in the table's grid."""

    node: Node
    content: Json
    row: int
    column: int
    style: CellStyle

    @property
    def end_row(self) -> int:
        return self.row + int(self.content.get("merged", {}).get("rows", 1))

    @property
    def end_column(self) -> int:
        return self.column + int(self.content.get("merged", {}).get("columns", 1))


class TableReader:
    """Reads the `tbl` element `node`. `read_blocks` returns the paragraphs and nested tables of a cell."""

    def __init__(self, node: Node, styles: WordStyles, read_blocks: Callable[[Node, CellStyle], list[Json]]) -> None:
        self.node = node
        self.styles = styles
        self.read_blocks = read_blocks
        self.style_id = attributes(node, "tblPr/tblStyle").get("val", "")
        self.style_options = read_style_options(node)
        self.style_properties = styles.get_style_properties(self.style_id, "tblPr")
        self.direct_properties = read_properties(find(node, "tblPr"))
        columns = map(attributes, find_all(node, "tblGrid/gridCol"))
        self.column_widths = [parse_whole_points(column.get("w")) for column in columns]
        self.rows: list[Node] = []
        self.deleted_rows: list[Node] = []
        for row in iter_children(node, "tr"):
            if find(row, "trPr/del") is None:
                self.rows.append(row)
            else:
                self.deleted_rows.append(row)

    def read_table(self, budget: Budget) -> Json:
        """Return the table's block. Merged cells are charged to `budget`."""
        grid = self.read_grid()
        column_count = max((cell.end_column for row in grid for cell in row), default=0)
        rows = [[self.format_cell(cell, column_count) for cell in row] for row in grid]
        table = build_table(rows, [read_row_settings(row) for row in self.rows], budget)
        properties = self.style_properties | self.direct_properties
        justification = properties.get("jc/val", "left")
        alignment = ALIGNMENTS.get(justification, justification)
        return table | present(
            widths=self.column_widths,
            alignment=alignment,
            indent=not alignment and parse_whole_points(properties.get("tblInd/w")),
            floats="tblpPr/val" in properties,
            x="tblpPr/tblpXSpec" not in properties and parse_whole_points(properties.get("tblpPr/tblpX")),
            y="tblpPr/tblpYSpec" not in properties and parse_whole_points(properties.get("tblpPr/tblpY")),
            changes=[{"deleted": "\t".join(map(all_text, iter_children(row, "tc")))} for row in self.deleted_rows],
        )

    def read_grid(self) -> list[list[GridCell]]:
        """Return the cells of each row, without those that continue a merged cell."""
        grid = []
        contents_above: dict[int, Json] = {}
        for row, row_node in enumerate(self.rows):
            cells: list[GridCell] = []
            nodes = list(iter_children(row_node, "tc"))
            column = int(attributes(row_node, "trPr/gridBefore").get("val", 0))
            for node in nodes:
                style = self.select_cell_style(row, column, is_first=node is nodes[0], is_last=node is nodes[-1])
                properties = self.styles.merge_cell_properties(style, "tcPr") | read_properties(find(node, "tcPr"))
                column_span = int(properties.get("gridSpan/val", 1))
                if properties.get("vMerge/val", "restart") != "restart" and column in contents_above:
                    merged = contents_above[column].setdefault("merged", {})
                    merged["rows"] = merged.get("rows", 1) + 1
                elif properties.get("hMerge/val", "restart") != "restart" and cells:
                    merged = cells[-1].content.setdefault("merged", {})
                    merged["columns"] = merged.get("columns", 1) + column_span
                else:
                    content = build_content(self.read_blocks(node, style), merged=span(1, column_span))
                    contents_above[column] = content
                    cells.append(GridCell(node, content, row, column, style))
                column += column_span
            grid.append(cells)
        return grid

    def select_cell_style(self, row: int, column: int, is_first: bool, is_last: bool) -> CellStyle:
        """Return the style regions that apply to a cell. `is_first` and `is_last` give its position in its row."""
        options = self.style_options
        regions = [""]
        band_column = column - ("firstCol" in options)
        if "noVBand" not in options and band_column >= 0:
            regions.append(f"band{band_column % 2 + 1}Vert")
        band_row = row - ("firstRow" in options)
        if "noHBand" not in options and band_row >= 0:
            regions.append(f"band{band_row % 2 + 1}Horz")
        edges = {"firstCol": is_first, "lastCol": is_last, "firstRow": row == 0, "lastRow": row == len(self.rows) - 1}
        regions += [name for name, is_at_edge in edges.items() if is_at_edge and name in options]
        regions += [name for name, required in CORNER_REGIONS.items() if required.issubset(regions)]
        return CellStyle(self.style_id, tuple(regions))

    def list_property_layers(self, cell: GridCell) -> list[tuple[str, Properties]]:
        """Return each set of properties that applies to `cell` with the name of its region, lowest priority first."""
        whole_table, *conditional = [
            (region, self.styles.get_style_properties(self.style_id, "tcPr", region)) for region in cell.style.regions
        ]
        row_properties = self.direct_properties | read_properties(find(self.rows[cell.row], "tblPrEx"))
        cell_properties = read_properties(find(cell.node, "tcPr"))
        return [("", self.style_properties), whole_table, ("", row_properties), *conditional, ("Cell", cell_properties)]

    def read_collapsed_width(self, cell: GridCell, properties: Properties) -> int | None:
        """Return the preferred width of `cell` in points if it is too narrow for a character, or else None.

        In a table with a fixed layout, Word uses the preferred width in place of the grid.
        """
        if self.direct_properties.get("tblLayout/type") != "fixed" or properties.get("tcW/type", "dxa") != "dxa":
            return None
        width = measure(properties.get("tcW/w"), TWIPS_PER_POINT)
        if 0 < width < min(MIN_CELL_WIDTH, sum(self.column_widths[cell.column : cell.end_column]) / 2):
            return max(round(width), 1)
        return None

    def format_cell(self, cell: GridCell, column_count: int) -> TableCell:
        """Return `cell` with its fill, padding, alignment and borders. `column_count` is the width of the table."""
        layers = self.list_property_layers(cell)
        properties: Properties = {}
        for _, layer in layers:
            properties |= layer
        padding = {}
        for side in BORDER_SIDES:
            if f"padding/{side}" in properties:
                padding[side] = measure(properties[f"padding/{side}"], TWIPS_PER_POINT)
        vertical_alignment = properties.get("vAlign/val", "top")
        direction = properties.get("textDirection/val", "lrTb")
        content = cell.content | present(
            fill=compute_shading_colour(properties),
            padding=format_padding(padding, 5.4, 0),
            vertical=vertical_alignment != "top" and vertical_alignment,
            direction=direction != "lrTb" and direction,
            width=self.read_collapsed_width(cell, properties),
        )
        is_outer = {
            "top": cell.row == 0,
            "bottom": cell.end_row == len(self.rows),
            "left": cell.column == 0,
            "right": cell.end_column == column_count,
        }
        return TableCell(content, cell.row, cell.column, resolve_borders(layers, is_outer))


def resolve_borders(layers: list[tuple[str, Properties]], is_outer: dict[str, bool]) -> dict[str, str]:
    """Return a cell's borders by side. `is_outer` tells for each side whether it is on the edge of the table."""
    borders = {}
    for side, (alias, inner_name, region_suffixes) in BORDER_SIDES.items():
        border = None
        for region, properties in layers:
            names = [inner_name]
            if is_outer[side] or region.endswith(region_suffixes):
                names = [side, alias]
            for name in names:
                if f"{name}/val" in properties:
                    border = read_border(properties, name)
        if border:
            borders[side] = border
    return borders


def read_style_options(table: Node) -> set[str]:
    """Return the keys of STYLE_OPTION_BITS that `table` enables. An attribute overrides the bit mask in `val`."""
    settings = attributes(table, "tblPr/tblLook")
    mask = int(settings.get("val", "04A0"), 16)
    options = set()
    for name, bit in STYLE_OPTION_BITS.items():
        if is_on(settings.get(name)) or (name not in settings and mask & bit):
            options.add(name)
    return options


def read_row_settings(row: Node) -> Json:
    """Return a row's height and visibility, whether it repeats as a header, and how many grid columns it skips."""
    properties = read_properties(find(row, "trPr"))
    height = measure(properties.get("trHeight/val"), TWIPS_PER_POINT)
    return present(
        **build_row_height(height, is_exact=properties.get("trHeight/hRule") == "exact"),
        hidden=is_on(properties.get("hidden/val")),
        repeats=is_on(properties.get("tblHeader/val")),
        skips=int(properties.get("gridBefore/val", 0)),
    )
