"""What stands on an Excel worksheet: charts, pictures, shapes, controls and sparklines."""

import re

from pytest_rea.readings.markup import Node, all_text, attributes, chosen_children, find, find_all, local
from pytest_rea.readings.normalization import Json, present
from pytest_rea.readings.office.charts.ooxml import read_chart
from pytest_rea.readings.office.charts.ranges import from_excel
from pytest_rea.readings.office.drawingml.colours import Palette
from pytest_rea.readings.office.drawingml.shapes import ShapeStyleReader, turn
from pytest_rea.readings.office.ooxml import EMU_IN_POINT, Part, drawn_text, measure
from pytest_rea.readings.office.spreadsheet.areas import address, area_of
from pytest_rea.readings.office.spreadsheet.xlsx.styles import THEME_ORDER, CellStyles

NO_THEME = {**dict.fromkeys(THEME_ORDER, "#ffffff"), "dk1": "#000000", "dk2": "#000000"}
SHAPES = ("sp", "cxnSp", "pic", "grpSp", "graphicFrame", "contentPart")
# Legacy drawings are not always well-formed.
LEGACY_OBJECT = re.compile(rb"""ObjectType=["'](\w+)""")


def place(anchor: Node) -> Json:
    corners = {
        tag: address(int(all_text(corner, "row")) + 1, int(all_text(corner, "col")) + 1)
        for tag in ("from", "to")
        if (corner := find(anchor, tag)) is not None
    }
    own = attributes(anchor, "pos") | attributes(anchor, "ext")
    lengths = {"x": "x", "y": "y", "width": "cx", "height": "cy"}
    return corners | present(**{name: round(measure(own.get(key), EMU_IN_POINT)) for name, key in lengths.items()})


class Drawing:
    def __init__(self, part: Part, palette: Palette) -> None:
        self.part = part
        self.palette = palette
        self.painter = ShapeStyleReader(palette, [part])

    def framed(self, container: Node) -> Json:
        if relation := attributes(container, "chart").get("id"):
            root = self.part.follow(relation).root
            if find(root, "chart/plotArea/plotAreaRegion") is None:
                return dict(read_chart(root, self.palette.paint, in_workbook=True))
        return self.painter.graphic(container)

    def content(self, node: Node) -> Json:
        kind, own = local(node.tag), [find(node, "spPr")]
        if kind == "grpSp":
            return {"shape": "group", "shapes": self.shapes(node)}
        if (container := find(node, "graphic/graphicData")) is not None:
            return self.framed(container)
        if (fill := find(node, "blipFill")) is not None:
            return self.painter.picture(fill)
        if kind == "contentPart":
            return {"shape": "ink"}
        text = drawn_text(find(node, "txBody"))
        return (
            self.painter.outline(own) | present(text=text) | self.painter.read_effective_style(own, find(node, "style"))
        )

    def shapes(self, container: Node) -> list[Json]:
        found = []
        for node in chosen_children(container):
            if local(node.tag) in SHAPES:
                own, link = attributes(node, "*/cNvPr"), attributes(node, "*/cNvPr/hlinkClick").get("id")
                extras = present(
                    description=own.get("descr"),
                    link=link in self.part.relations and self.part.link(link),
                    hidden=own.get("hidden") in ("1", "true"),
                )
                found.append(self.content(node) | turn(find(node, "spPr/xfrm")) | extras)
        return found


def objects(workbook: Part, sheet: Part) -> list[Json]:
    found = []
    for part in sheet.all_related("drawing"):
        palette = Palette(workbook)
        # LibreOffice names theme colours in a workbook that has no theme.
        palette.colours = NO_THEME | palette.colours
        drawing = Drawing(part, palette)
        for anchor in chosen_children(part.root):
            found += [shape | present(place=place(anchor)) for shape in drawing.shapes(anchor)]
    for part in sheet.all_related("vmlDrawing"):
        # A note is the box around a comment.
        kinds = LEGACY_OBJECT.findall(sheet.package.read(part.name))
        found += [{"control": kind.decode()} for kind in kinds if kind != b"Note"]
    return found


def sparklines(root: Node, styles: CellStyles) -> list[Json]:
    found = [
        {"range": all_text(node, "sqref"), "kind": group.get("type", "line")}
        | present(data=from_excel(all_text(node, "f")), colour=styles.colour(attributes(group, "colorSeries")))
        for group in find_all(root, "extLst/ext/sparklineGroups/sparklineGroup")
        for node in find_all(group, "sparklines/sparkline")
    ]
    return sorted(found, key=lambda sparkline: area_of(sparkline["range"]))
