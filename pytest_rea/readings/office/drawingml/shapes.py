"""Reads the outline, fill, line and effects of a shape, and the picture, chart or diagram that it contains."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pytest_rea.readings.markup import Node, attributes, find, find_all, is_on, local
from pytest_rea.readings.normalization import Json, digest, number, present
from pytest_rea.readings.office.charts.ooxml import read_chart
from pytest_rea.readings.office.drawingml.boxes import inherited, last, merged
from pytest_rea.readings.office.drawingml.colours import Palette
from pytest_rea.readings.office.drawingml.diagrams import diagram
from pytest_rea.readings.office.drawingml.preset_handles import has_default_handles
from pytest_rea.readings.office.ooxml import EMU_IN_POINT, Part, measure, share

UNITS_IN_DEGREE = 60_000
CROPS = {"l": "left", "t": "top", "r": "right", "b": "bottom"}
EFFECTS = {"outerShdw": "shadow", "innerShdw": "inner shadow", "prstShdw": "shadow", "softEdge": "soft edge"}
LEVELS = ("a", "amt", "bright", "contrast", "thresh")
# The picture filters that have an effect without any setting.
PARAMETERLESS_FILTERS = ("grayscl", "alphaFloor", "alphaInv")
FIRST_BACKGROUND_STYLE = 1000


class Scale(NamedTuple):
    """From the coordinates of a group's members to points from the group's corner."""

    left: float = 0
    top: float = 0
    across: float = 1
    down: float = 1

    def place(self, frame: Node | None) -> Json:
        if frame is None:
            return {}
        x, y, width, height = box(frame, "off", "ext")
        return {
            "x": round((x - self.left) * self.across),
            "y": round((y - self.top) * self.down),
            "width": round(width * self.across),
            "height": round(height * self.down),
        }

    def within(self, frame: Node | None) -> Scale:
        *_, width, height = box(frame, "off", "ext")
        left, top, inner_width, inner_height = box(frame, "chOff", "chExt")
        across = width / inner_width if inner_width else 1
        down = height / inner_height if inner_height else 1
        return Scale(left, top, self.across * across, self.down * down)


def box(frame: Node | None, corner: str, extent: str) -> list[float]:
    own = attributes(frame, corner) | attributes(frame, extent)
    return [measure(own.get(key), EMU_IN_POINT) for key in ("x", "y", "cx", "cy")]


def turn(frame: Node | None) -> Json:
    own = attributes(frame)
    degrees = round(int(own.get("rot", 0)) / UNITS_IN_DEGREE)
    across, down = is_on(own.get("flipH")), is_on(own.get("flipV"))
    if across and down:
        return present(rotation=(degrees + 180) % 360)
    if degrees % 360 == 180 and (across or down):
        # A half turn and a flip are the same as the other flip.
        return {"flip": "vertical" if across else "horizontal"}
    return present(rotation=degrees % 360, flip=(across and "horizontal") or (down and "vertical"))


def fill_in(container: Node | None) -> Node | None:
    return next((node for node in find_all(container, "*") if local(node.tag).endswith("Fill")), None)


class ShapeStyleReader:
    """Reads shapes with one theme. A picture's relation is looked up in the part that holds its element."""

    def __init__(self, palette: Palette, parts: Sequence[Part]) -> None:
        self.palette = palette
        self.parts = [*parts, *filter(None, [palette.theme])]

    def find_part(self, node: Node) -> Part:
        root = node.getroottree().getroot()
        return next((part for part in self.parts if part.root is root), self.parts[0])

    def paint(self, fill: Node | None, given: str | None = None) -> str | None:
        """A fill in words. `given` is the colour that a theme's style is to be filled in with."""
        if fill is None:
            return None
        kind = local(fill.tag)
        if kind == "solidFill":
            return self.palette.resolve(fill, given)
        if kind == "gradFill":
            stops = sorted(find_all(fill, "gsLst/gs"), key=lambda stop: share(stop.get("pos")))
            colours = dict.fromkeys(self.palette.resolve(stop, given) or "" for stop in stops)
            degrees = round(int(attributes(fill, "lin").get("ang", 0)) / UNITS_IN_DEGREE) % 360
            return " ".join(["gradient", attributes(fill, "path").get("path", str(degrees)), *colours])
        if kind == "pattFill":
            ink, paper = (self.palette.resolve(find(fill, tag), given) for tag in ("fgClr", "bgClr"))
            return f"pattern {fill.get('prst')} {ink} {paper}"
        if kind == "blipFill":
            return f"{'picture' if find(fill, 'tile') is None else 'tiled picture'} {self.picture(fill).get('image')}"
        if kind == "grpFill":
            group_fills = (fill_in(find(group, "grpSpPr")) for group in fill.iterancestors())
            own_fills = (node for node in group_fills if node is not None and local(node.tag) != "grpFill")
            return self.paint(next(own_fills, None), given)
        return None

    def styled(self, reference: Node | None, listing: str) -> Node | None:
        """The member of one of the theme's lists of styles that a reference picks."""
        index = int(attributes(reference).get("idx", 0))
        if index > FIRST_BACKGROUND_STYLE:
            listing, index = "bgFillStyleLst", index - FIRST_BACKGROUND_STYLE
        theme = self.palette.theme
        members = find_all(theme.root if theme else None, f"themeElements/fmtScheme/{listing}/*")
        return members[index - 1] if 0 < index <= len(members) else None

    def fill(self, containers: Sequence[Node | None], reference: Node | None) -> str | None:
        own = last([self.styled(reference, "fillStyleLst"), *map(fill_in, containers)])
        return self.paint(own, self.palette.resolve(reference))

    def line(self, lines: Sequence[Node | None], reference: Node | None) -> Json:
        lines = [self.styled(reference, "lnStyleLst"), *lines]
        if not (rgb := self.paint(last([fill_in(node) for node in lines]), self.palette.resolve(reference))):
            return {}

        def chosen(tag: str, name: str, default: str) -> str | None:
            value = attributes(inherited(lines, tag)).get(name, default)
            return None if value == default else value

        width = merged(lines).get("w")
        is_custom = inherited(lines, "custDash") is not None
        return present(
            line=rgb,
            line_width=number(round(measure(width, EMU_IN_POINT) * 4) / 4),
            dash="custom" if is_custom else chosen("prstDash", "val", "solid"),
            line_style=merged(lines).get("cmpd", "sng").removeprefix("sng"),
            line_start=chosen("headEnd", "type", "none"),
            line_end=chosen("tailEnd", "type", "none"),
        )

    def effect(self, node: Node, given: str | None) -> str:
        """Its kind, its colour, and how far it reaches."""
        reach = round(measure(node.get("dist") or node.get("rad"), EMU_IN_POINT))
        degrees = round(int(node.get("dir", 0)) / UNITS_IN_DEGREE)
        words = [EFFECTS.get(local(node.tag), local(node.tag)), self.palette.resolve(node, given)]
        if reach:
            words.append(f"{reach}pt at {degrees}" if degrees else f"{reach}pt")
        return " ".join(filter(None, words))

    def effects(self, containers: Sequence[Node | None], reference: Node | None) -> list[str]:
        containers = [self.styled(reference, "effectStyleLst"), *containers]
        listing = inherited(containers, "effectLst")
        names = [self.effect(node, self.palette.resolve(reference)) for node in find_all(listing, "*")]
        if find(inherited(containers, "sp3d"), "bevelT") is not None:
            names.append("bevel")
        camera = attributes(inherited(containers, "scene3d"), "camera")
        if camera.get("prst", "orthographicFront") != "orthographicFront":
            names.append(camera["prst"])
        elif is_edge_on(attributes(inherited(containers, "scene3d"), "camera/rot")):
            names.append("edge-on")
        return sorted(names)

    def read_effective_style(self, containers: Sequence[Node | None], style: Node | None) -> Json:
        """`containers` are the `spPr` that a shape inherits, and last its own."""
        return self.line([find(container, "ln") for container in containers], find(style, "lnRef")) | present(
            fill=self.fill(containers, find(style, "fillRef")),
            effects=self.effects(containers, find(style, "effectRef")),
        )

    def outline(self, containers: Sequence[Node | None]) -> Json:
        geometry = last([find(container, tag) for container in containers for tag in ("prstGeom", "custGeom")])
        if (paths := find(geometry, "pathLst")) is not None:
            return {"shape": "freeform", "outline": freeform(paths)}
        kind = attributes(geometry).get("prst", "rect")
        spelled = (node.get("fmla", "").removeprefix("val ") for node in find_all(geometry, "avLst/gd"))
        handles = [int(handle) if handle.lstrip("-").isdigit() else 0 for handle in spelled]
        return {"shape": kind} | present(handles=not has_default_handles(kind, handles) and handles)

    def picture(self, fill: Node) -> Json:
        blip, part = attributes(fill, "blip"), self.find_part(fill)
        if (relation := blip.get("embed") or blip.get("link")) not in part.relations:
            return {}
        cut = attributes(fill, "srcRect")
        inset = attributes(fill, "stretch/fillRect")
        # A vector picture comes with a bitmap of itself, which not every program keeps.
        vector = attributes(fill, "blip//svgBlip").get("embed")
        return {"image": part.picture(relation or "")} | present(
            vector=vector and part.picture(vector),
            crop=present(**{side: round(share(cut.get(key)) * 100) for key, side in CROPS.items()}),
            inset=present(**{side: round(share(inset.get(key)) * 100) for key, side in CROPS.items()}),
            filters=sorted(filter(None, map(picture_filter, find_all(fill, "blip/*")))),
        )

    def graphic(self, container: Node) -> Json:
        """The chart, diagram or embedded file in a `graphicData` element."""
        part = self.find_part(container)
        if (relations := find(container, "relIds")) is not None:
            return diagram(part, relations)
        if relation := attributes(container, "chart").get("id"):
            source = part.follow(relation)
            # The workbook behind a chart holds the data that the chart has a copy of.
            source.package.taken.update(book.name for book in source.all_related("package"))
            if find(source.root, "chart/plotArea/plotAreaRegion") is not None:
                return {"shape": "chart", "content": source.content_digest}
            return {"shape": "chart", **read_chart(source.root, self.palette.paint)}
        embedded = attributes(container, ".//oleObj")
        if embedded.get("id") in part.relations:
            for preview in find_all(container, ".//blipFill"):
                self.picture(preview)
            return {"shape": "object", "content": part.picture(embedded["id"])}
        return self.unknown(container)

    def unknown(self, node: Node) -> Json:
        """Ink, a 3D model or the like: a digest of the element and of the parts that it refers to."""
        part = self.find_part(node)
        keys = [value for inner in node.iter("*") for name, value in inner.items() if "relationships}" in name]
        digests = [part.digest_element(node), *(part.picture(key) for key in keys if key in part.relations)]
        return {"shape": "object", "content": digest(" ".join(digests).encode())}


def is_edge_on(rotation: dict[str, str]) -> bool:
    """Return whether the 3D `rotation` of a camera foreshortens a flat shape to under a quarter of its area."""
    latitude, longitude = (math.radians(int(rotation.get(name, 0)) / UNITS_IN_DEGREE) for name in ("lat", "lon"))
    return abs(math.cos(latitude) * math.cos(longitude)) < 0.25


def picture_filter(node: Node) -> str | None:
    """Programs write a filter without settings where they mean none."""
    tag = local(node.tag)
    settings = [
        f"{name}={round(100 * share(value))}%" for name, value in sorted(attributes(node).items()) if name in LEVELS
    ]
    if tag == "blur" and (radius := round(measure(node.get("rad"), EMU_IN_POINT))):
        settings.append(f"{radius}pt")
    if tag == "extLst" or not (settings or len(node) or tag in PARAMETERLESS_FILTERS) or settings == ["amt=100%"]:
        return None
    return " ".join([tag, *settings])


def freeform(paths: Node) -> str:
    """A digest of its points, as hundredths of its size, since each program draws on a grid of its own."""
    steps = []
    for path in find_all(paths, "path"):
        size = {"x": float(path.get("w", 0)), "y": float(path.get("h", 0))}
        for point in find_all(path, "*/pt"):
            for axis, whole in size.items():
                spelled = point.get(axis, "")
                is_number = whole and spelled.lstrip("-").isdigit()
                steps.append(str(round(int(spelled) * 100 / whole)) if is_number else spelled)
    return digest(" ".join(steps).encode())
