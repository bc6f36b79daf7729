"""Pictures, shapes, groups and objects in a Word document, with their size and place."""

from collections.abc import Callable

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, is_on, local
from pytest_rea.readings.normalization import Json, colour, exact_points, present
from pytest_rea.readings.office.blocks import build_shape_content
from pytest_rea.readings.office.drawingml.boxes import box_settings
from pytest_rea.readings.office.drawingml.shapes import Scale, ShapeStyleReader, turn
from pytest_rea.readings.office.ooxml import EMU_IN_POINT, measure, share
from pytest_rea.readings.office.opendocument.package import SIDES

GROUPS = ("wgp", "grpSp", "wpc", "lockedCanvas")
MEMBERS = (*GROUPS, "wsp", "sp", "cxnSp", "pic", "graphicFrame")
WRAPS = {"wrapSquare": "around", "wrapTight": "tight", "wrapThrough": "tight", "wrapTopAndBottom": "above and below"}
VML_SHAPES = ("shape", "rect", "roundrect", "oval", "line", "polyline", "curve", "arc", "image", "group")
VML_FILTERS = ("blacklevel", "gain")
VML_POSITION = {"x": "margin-left", "y": "margin-top", "width": "width", "height": "height"}


def placing(frame: Node) -> Json:
    """Where a floating drawing stands, and how text goes round it."""
    wrap = next((WRAPS[tag] for node in frame if (tag := local(node.tag)) in WRAPS), None)
    found: Json = {"wrap": wrap or ("behind" if is_on(frame.get("behindDoc")) else "in front")}
    for axis, tag, default in (("x", "positionH", "column"), ("y", "positionV", "paragraph")):
        position = find(frame, f".//{tag}")
        origin = attributes(position).get("relativeFrom", default)
        offset = round(measure(all_text(position, "posOffset").strip(), EMU_IN_POINT))
        found |= {axis: all_text(position, "align") or offset} | present(
            **{f"{axis}_from": origin != default and origin}
        )
    return found


class Drawings:
    def __init__(self, style_reader: ShapeStyleReader, blocks: Callable[[Node | None], list[Json]]) -> None:
        self.style_reader = style_reader
        self.part = style_reader.parts[0]
        self.blocks = blocks

    def drawing(self, node: Node) -> Json:
        frame, container = find(node, "*"), find(node, "*/graphic/graphicData")
        if frame is None or container is None:
            return self.style_reader.unknown(node)
        member = next((child for child in container if local(child.tag) in MEMBERS), None)
        found = self.style_reader.graphic(container) if member is None else self.member(member, Scale())
        size, about = attributes(frame, "extent"), attributes(frame, "docPr")
        link = attributes(frame, "docPr/hlinkClick").get("id")
        found |= present(
            width=round(measure(size.get("cx"), EMU_IN_POINT)),
            # Such a box grows with its text.
            height=find(member, "bodyPr/spAutoFit") is None and round(measure(size.get("cy"), EMU_IN_POINT)),
            description=about.get("descr"),
            hidden=is_on(about.get("hidden")),
            link=link and self.part.link(link),
        )
        return found | placing(frame) if local(frame.tag) == "anchor" else found

    def member(self, node: Node, scale: Scale) -> Json:
        tag, frame = local(node.tag), find_transform(node)
        if tag in GROUPS:
            inner = scale.within(frame)
            members = [child for child in node if local(child.tag) in MEMBERS]
            shapes = []
            for child in members:
                # A picture has this element in `nvPicPr`, and a shape has it as a child.
                metadata = attributes(child, "cNvPr") or attributes(child, "nvPicPr/cNvPr")
                visibility = present(hidden=is_on(metadata.get("hidden")))
                shapes.append(self.member(child, inner) | inner.place(find_transform(child)) | visibility)
            return {"shape": "group", "shapes": shapes} | turn(frame)
        if (container := find(node, "graphic/graphicData")) is not None:
            return self.style_reader.graphic(container)
        containers = [find(node, "spPr")]
        found = self.style_reader.outline(containers)
        found |= self.style_reader.read_effective_style(containers, find(node, "style")) | turn(frame)
        if (fill := find(node, "blipFill")) is not None:
            if found["shape"] == "rect":
                del found["shape"]
            return self.style_reader.picture(fill) | found
        if drawn := "\n".join(all_text(line) for line in find_all(node, "txSp/txBody/p")):
            return found | {"text": drawn}
        words = build_shape_content(self.blocks(find(node, "txbx/txbxContent")))
        return found | words | box_settings([find(node, "bodyPr")]) if words else found

    def old_drawing(self, node: Node) -> Json:
        """A `pict` or an `object`, which Word draws in VML."""
        shape = next((child for child in node if local(child.tag) in VML_SHAPES), None)
        found = {"shape": "object"} if shape is None else self.old_shape(shape)
        embedded = attributes(node, "OLEObject") or attributes(node, "objectEmbed")
        if embedded.get("id") in self.part.relations:
            # The picture is only a preview.
            found.pop("image", None)
            return found | {"shape": "object", "content": self.part.picture(embedded["id"])}
        return found

    def old_shape(self, node: Node) -> Json:
        tag, own = local(node.tag), attributes(node)
        declarations = (declaration.partition(":") for declaration in own.get("style", "").split(";"))
        style = {name.strip(): value.strip() for name, _, value in declarations}
        style = {f"margin-{side}": style.get(side, "") for side in ("left", "top")} | style
        found = present(
            **{key: round(exact_points(style.get(name))) for key, name in VML_POSITION.items()},
            rotation=round(exact_points(style.get("rotation"))) % 360,
            flip=style.get("flip"),
            hidden=style.get("visibility") == "hidden",
            wrap=style.get("position") == "absolute" and attributes(node, "wrap").get("type", "in front"),
        )
        if tag == "group":
            shapes = [self.old_shape(child) for child in node if local(child.tag) in VML_SHAPES]
            return {"shape": "group", "shapes": shapes} | found
        if (relation := attributes(node, "imagedata").get("id")) in self.part.relations:
            return {"image": self.part.picture(relation or "")} | found | read_vml_adjustments(node)
        paints = {
            key: old_colour(own.get(name, default))
            for key, name, switch, default in (
                ("fill", "fillcolor", "filled", "#ffffff"),
                ("line", "strokecolor", "stroked", "#000000"),
            )
            if own.get(switch, "t") not in ("f", "false")
        }
        words = present(text=attributes(node, "textpath").get("string")) or build_shape_content(
            self.blocks(find(node, "textbox/txbxContent"))
        )
        ends = present(
            outline=own.get("points") or own.get("path") or " ".join(filter(None, map(own.get, ("from", "to"))))
        )
        return {"shape": "rect" if tag == "shape" else tag} | words | paints | ends | found


def read_vml_adjustments(node: Node) -> Json:
    """Return the `crop` in percent and the `filters` of the VML picture `node`."""
    settings = attributes(node, "imagedata")
    crop = {side: round(100 * parse_vml_fraction(settings.get(f"crop{side}", "0"))) for side in SIDES}
    filters = []
    for name in VML_FILTERS:
        if name in settings:
            filters.append(f"{name}={round(100 * parse_vml_fraction(settings[name]))}%")
    return present(crop=present(**crop), filters=filters)


def parse_vml_fraction(fraction: str) -> float:
    """Convert a decimal, a percentage, or a count of 65,536ths such as `32768f`, to a number that is 1 for a whole."""
    if fraction.endswith("f"):
        return float(fraction.removesuffix("f")) / 65_536
    return share(fraction, whole=1)


def find_transform(node: Node) -> Node | None:
    return next(iter(find_all(node, "*/xfrm") + find_all(node, "xfrm")), None)


def old_colour(spelled: str) -> str:
    name = spelled.partition(" ")[0]
    return colour({"white": "ffffff", "black": "000000"}.get(name, name)) or name
