"""What stands on a sheet of an OpenDocument spreadsheet: charts, pictures, shapes, controls and sparklines."""

from collections.abc import Iterator

from pytest_rea.readings.markup import Node, attributes, find_all, local
from pytest_rea.readings.normalization import Json, colour, present
from pytest_rea.readings.office.charts.odf import read_chart
from pytest_rea.readings.office.charts.ranges import from_open_document
from pytest_rea.readings.office.opendocument.characters import plain_text
from pytest_rea.readings.office.opendocument.package import Package, Styles, members, repeats
from pytest_rea.readings.office.opendocument.shapes import Shapes, is_drawn
from pytest_rea.readings.office.spreadsheet.areas import address, area_of


class SheetShapes(Shapes):
    def embedded(self, node: Node) -> Json:
        link = attributes(node).get("href")
        chart = read_chart(self.package.embedded(link) if link else node, in_workbook=True)
        return dict(chart) if chart else super().embedded(node)


def anchored(table: Node) -> Iterator[tuple[str | None, Node]]:
    """Each drawing, with the cell that it hangs from unless that is the sheet."""
    for node in find_all(table, "shapes/*"):
        yield None, node
    drawn = table.iter(f"{{{table.nsmap['draw']}}}*") if "draw" in table.nsmap else ()
    containers = {
        container for node in drawn if (container := node.getparent()) is not None and "cell" in local(container.tag)
    }
    lines = {container.getparent() for container in containers}
    row = 1
    for line in members(table, "row") if containers else ():
        column = 1
        for cell in line if line in lines else ():
            yield from ((address(row, column), node) for node in cell if is_drawn(node))
            column += repeats(attributes(cell), "number-columns-repeated")
        row += repeats(attributes(line), "number-rows-repeated")


def objects(package: Package, styles: Styles, table: Node) -> list[Json]:
    shapes = SheetShapes(package, styles, lambda node, _: present(text=plain_text(node, package.budget)))
    found = []
    for cell, node in sorted(anchored(table), key=lambda pair: int(attributes(pair[1]).get("z-index", 0))):
        shape = shapes.shape(node)
        lengths = {key: shape.pop(key, None) for key in ("x", "y", "width", "height")}
        place = {"from": cell, "width": lengths["width"], "height": lengths["height"]} if cell else lengths
        found.append(shape | present(place=present(**place)))
    return found


def sparklines(table: Node) -> list[Json]:
    found = []
    for group in find_all(table, "sparkline-groups/sparkline-group"):
        look = attributes(group)
        for own in map(attributes, find_all(group, "sparklines/sparkline")):
            cell = from_open_document(own.get("cell-address", "")).rpartition("!")[2]
            data, rgb = from_open_document(own.get("data-range", "")), colour(look.get("color-series"))
            found.append({"range": cell, "kind": look.get("type", "line")} | present(data=data, colour=rgb))
    return sorted(found, key=lambda sparkline: area_of(sparkline["range"]))
