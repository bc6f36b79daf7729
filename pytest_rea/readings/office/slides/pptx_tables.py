"""A table on a slide, with the fills, lines and text that its style gives."""

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, is_on
from pytest_rea.readings.normalization import Budget, Json, present, span
from pytest_rea.readings.office.blocks import build_content
from pytest_rea.readings.office.drawingml.boxes import box_settings, last
from pytest_rea.readings.office.drawingml.shapes import fill_in
from pytest_rea.readings.office.ooxml import EMU_IN_POINT, Part, measure
from pytest_rea.readings.office.slides.built_in_table_styles import build_table_style
from pytest_rea.readings.office.slides.pptx_text import TextReader
from pytest_rea.readings.office.table_grid import TableCell, build_table, format_border

OPTIONS = ("firstRow", "lastRow", "firstCol", "lastCol", "bandRow", "bandCol")
# For each side: a cell's own line, the style's line within a region, and the ends of the regions that run along it.
SIDES = {
    "top": ("lnT", "insideH", ("Row", "H")),
    "bottom": ("lnB", "insideH", ("Row", "H")),
    "left": ("lnL", "insideV", ("Col", "V")),
    "right": ("lnR", "insideV", ("Col", "V")),
}


class Table:
    def __init__(self, node: Node, deck: Part, text_reader: TextReader, list_style: Node | None) -> None:
        self.node = node
        self.text_reader = text_reader
        self.style_reader = text_reader.style_reader
        self.list_style = list_style
        self.style_id = all_text(node, "tblPr/tableStyleId")
        defined = find_all(deck.related_root("tableStyles"), "tblStyle")
        named = [style for style in defined if style.get("styleId") == self.style_id]
        self.style = last([build_table_style(self.style_id), *named, find(node, "tblPr/tableStyle")])
        self.options = [name for name in OPTIONS if is_on(attributes(node, "tblPr").get(name))]
        self.lines = find_all(node, "tr")
        self.columns = find_all(node, "tblGrid/gridCol")

    def regions(self, row: int, column: int) -> dict[str, Node]:
        """Those of the style that apply to a cell, the strongest last."""
        at = {"firstCol": column == 0, "lastCol": column == len(self.columns) - 1}
        at |= {"firstRow": row == 0, "lastRow": row == len(self.lines) - 1}
        edges = [name for name in at if at[name] and name in self.options]
        names = ["wholeTbl"]
        for way, place, letter in (("Row", row, "H"), ("Col", column, "V")):
            if f"band{way}" in self.options and not any(edge.endswith(way) for edge in edges):
                names.append(f"band{(place - (f'first{way}' in self.options)) % 2 + 1}{letter}")
        return {name: node for name in names + edges if (node := find(self.style, name)) is not None}

    def read_text_style(self, regions: dict[str, Node]) -> Json:
        style: Json = {}
        for node in (found for region in regions.values() for found in find_all(region, "tcTxStyle")):
            style |= {key: node.get(name) == "on" for key, name in (("bold", "b"), ("italic", "i")) if node.get(name)}
            style |= present(colour=self.style_reader.palette.resolve(node))
        return style

    def border(self, cell: Node, regions: dict[str, Node], side: str, is_outer: bool) -> str | None:
        own, inside, along = SIDES[side]
        edges = [
            find(node, f"tcStyle/tcBdr/{side if is_outer or name.endswith(along) else inside}")
            for name, node in regions.items()
        ]
        edge = last(edges)
        border = self.style_reader.line([find(edge, "ln"), find(cell, f"tcPr/{own}")], find(edge, "lnRef"))
        if not border:
            return None
        return format_border(border.get("line_width", 0), border.get("dash", "solid"), border["line"])

    def cell(self, node: Node, row: int, column: int) -> TableCell:
        regions = self.regions(row, column)
        rows, columns = int(node.get("rowSpan", 1)), int(node.get("gridSpan", 1))
        fills = [find(self.style, "tblBg/fill"), *(find(region, "tcStyle/fill") for region in regions.values())]
        content = build_content(
            self.text_reader.read_blocks(find(node, "txBody"), [self.list_style], self.read_text_style(regions)),
            merged=span(rows, columns),
            fill=self.style_reader.paint(last([fill_in(container) for container in [*fills, find(node, "tcPr")]])),
            **box_settings([find(node, "tcPr")]),
        )
        outer = {"top": row == 0, "bottom": row + rows >= len(self.lines)}
        outer |= {"left": column == 0, "right": column + columns >= len(self.columns)}
        lines = {side: spelled for side in SIDES if (spelled := self.border(node, regions, side, outer[side]))}
        return TableCell(content, row, column, lines)

    def reading(self, budget: Budget) -> Json:
        rows = [
            [
                self.cell(node, row, column)
                for column, node in enumerate(find_all(line, "tc"))
                if not is_on(node.get("hMerge")) and not is_on(node.get("vMerge"))
            ]
            for row, line in enumerate(self.lines)
        ]
        heights = [present(height=round(measure(line.get("h"), EMU_IN_POINT))) for line in self.lines]
        return build_table(rows, heights, budget) | present(
            widths=[round(measure(column.get("w"), EMU_IN_POINT)) for column in self.columns],
            # Programs know the built-in styles, so a file may name one without defining it.
            table_style=self.style is None and self.style_id and " ".join([self.style_id, *self.options]),
        )
