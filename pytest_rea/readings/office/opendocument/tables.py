"""A table's widths, lines and fills, as its template and its own styles leave them."""

from collections.abc import Callable

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, local, parent_tag
from pytest_rea.readings.normalization import Budget, Json, colour, exact_points, present, span
from pytest_rea.readings.office.blocks import build_content
from pytest_rea.readings.office.concealment import MAX_INDENT
from pytest_rea.readings.office.opendocument.package import Properties, Styles, members, overlaid, repeats
from pytest_rea.readings.office.opendocument.shapes import ANCHORS, Shapes
from pytest_rea.readings.office.opendocument.text_styles import read_borders, read_padding, read_vertical_direction
from pytest_rea.readings.office.table_grid import TableCell, build_row_height, build_table, format_padding

# Each copy of an element is read anew, which takes as long as this many cells of a sheet.
COST_OF_COPY = 100


def repeated(nodes: list[Node], counter: str, budget: Budget) -> list[Node]:
    found = []
    for node in nodes:
        copies = repeats(attributes(node), counter) - 1
        if copies:
            budget.spend(copies * COST_OF_COPY * sum(1 for _ in node.iter()), copies * len(all_text(node)))
        found += [node] * (copies + 1)
    return found


def is_collapsed(node: Node) -> bool:
    """Return whether the row or column `node` is hidden."""
    return attributes(node).get("visibility", "visible") != "visible"


class Table:
    def __init__(self, node: Node, shapes: Shapes, blocks: Callable[[Node, Properties], list[Json]]) -> None:
        self.node = node
        self.shapes = shapes
        self.blocks = blocks
        self.styles: Styles = shapes.styles
        self.budget = shapes.package.budget
        self.lines = repeated(list(members(node, "row")), "number-rows-repeated", self.budget)
        self.columns = repeated(list(members(node, "column")), "number-columns-repeated", self.budget)

    def style(self, node: Node, family: str) -> Properties:
        return self.styles.resolved(family, attributes(node).get("style-name", ""))

    def resolve_template_style(self, row: int, column: int) -> Properties:
        """Return a cell's properties from the table template. In a text document, cells have their own copy."""
        own = attributes(self.node)
        regions = {
            "first-row": ("first-row", row == 0),
            "last-row": ("last-row", row == len(self.lines) - 1),
            "first-column": ("first-column", column == 0),
            "last-column": ("last-column", column == len(self.columns) - 1),
            "odd-rows": ("banding-rows", row % 2 == 1),
            "odd-columns": ("banding-columns", column % 2 == 1),
        }
        if parent_tag(self.node) != "frame":
            return {}
        used = (name for name, (option, fits) in regions.items() if fits and own.get(f"use-{option}-styles") == "true")
        region = find(self.styles.node("table-template", own.get("template-name", "")), next(used, "body"))
        return {} if region is None else self.style(region, "table-cell")

    def cell(self, node: Node, row: int, column: int) -> TableCell:
        own = attributes(node)
        name = own.get("style-name") or attributes(self.lines[row]).get("default-cell-style-name", "")
        properties = overlaid(self.resolve_template_style(row, column), self.styles.resolved("table-cell", name))
        side = properties.get("table-cell/vertical-align") or properties.get("graphic/textarea-vertical-align")
        row_fill = self.style(self.lines[row], "table-row").get("table-row/background-color")
        fill = colour(properties.get("table-cell/background-color")) or self.shapes.fill(properties) or colour(row_fill)
        content = build_content(
            self.blocks(node, properties),
            merged=span(repeats(own, "number-rows-spanned"), repeats(own, "number-columns-spanned")),
            fill=fill or colour(self.style(self.node, "table").get("table/background-color")),
            vertical=ANCHORS.get(side or ""),
            padding=format_padding(read_padding(properties, "table-cell"), 2.75, 2.75)
            or format_padding(read_padding(properties, "graphic"), 7.2, 3.6),
            direction=read_vertical_direction(properties, "table-cell"),
            formula=own.get("formula", "").removeprefix("ooow:"),
        )
        borders = read_borders(properties, "paragraph") | read_borders(properties, "table-cell")
        return TableCell(content, row, column, borders)

    def row_settings(self, line: Node) -> Json:
        own = self.style(line, "table-row")
        height = exact_points(own.get("table-row/row-height") or own.get("table-row/min-row-height"))
        # On a slide, a row grows with its text whatever its height.
        is_exact = "table-row/row-height" in own and parent_tag(self.node) != "frame"
        return present(
            **build_row_height(height, is_exact),
            hidden=is_collapsed(line),
            repeats=parent_tag(line) == "table-header-rows",
        )

    def reading(self) -> Json:
        rows = []
        for row, line in enumerate(self.lines):
            nodes = repeated(find_all(line, "*"), "number-columns-repeated", self.budget)
            rows.append([self.cell(node, row, at) for at, node in enumerate(nodes) if local(node.tag) == "table-cell"])
        found = build_table(rows, [self.row_settings(line) for line in self.lines], self.budget)
        own = self.style(self.node, "table")
        widths = [self.style(node, "table-column").get("table-column/column-width") for node in self.columns]
        for key, side in (("space_before", "top"), ("space_after", "bottom")):
            if abs(space := round(exact_points(own.get(f"table/margin-{side}")))) > MAX_INDENT:
                found[key] = space
        return found | present(
            widths=any(widths) and [round(exact_points(width)) for width in widths],
            alignment=own.get("table/align") in ("center", "right") and own["table/align"],
            indent=own.get("table/align") not in ("center", "right")
            and round(exact_points(own.get("table/margin-left"))),
            hidden=own.get("table/display") == "false",
            hidden_columns=[number for number, node in enumerate(self.columns, 1) if is_collapsed(node)],
            page_break=own.get("table/break-before") == "page",
        )
