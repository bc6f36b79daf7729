"""Reads the shapes of a PowerPoint slide. A placeholder inherits its position and style from the layout and master."""

from collections.abc import Mapping
from typing import NamedTuple

from pytest_rea.readings.markup import Node, attributes, chosen_children, find, find_all, is_on, local
from pytest_rea.readings.normalization import Budget, Json, present
from pytest_rea.readings.office.blocks import build_shape_content
from pytest_rea.readings.office.drawingml.boxes import (
    box_settings,
    grows,
    has_extreme_padding,
    last,
    merged,
    read_font_scale,
)
from pytest_rea.readings.office.drawingml.colours import Palette
from pytest_rea.readings.office.drawingml.shapes import Scale, ShapeStyleReader, fill_in, turn
from pytest_rea.readings.office.ooxml import Part
from pytest_rea.readings.office.slides.pptx_animations import animations
from pytest_rea.readings.office.slides.pptx_tables import Table
from pytest_rea.readings.office.slides.pptx_text import TextReader

SHAPE_TAGS = ("sp", "pic", "cxnSp", "graphicFrame", "grpSp", "contentPart")
# The role of each placeholder type that is not itself the name of a role.
ROLES = {
    "ctrTitle": "title",
    "subTitle": "body",
    "obj": "body",
    "dt": "date",
    "ftr": "footer",
    "sldNum": "number",
    "hdr": "header",
}
# The placeholders that use the presentation's default text style, not a text style of the master.
HEADER_FOOTER_ROLES = ("date", "footer", "number", "header")


class Placeholder(NamedTuple):
    """The values that match a placeholder on a slide to one on its layout or master."""

    role: str
    idx: str


def read_placeholder(shape: Node) -> Placeholder | None:
    """Return the role and index of `shape`, or None if it is not a placeholder."""
    node = find(shape, "*/nvPr/ph")
    if node is None:
        return None
    kind = node.get("type", "body")
    return Placeholder(ROLES.get(kind, kind), node.get("idx", "0"))


def read_role(shape: Node) -> str | None:
    """Return the role of `shape`, or None if it is not a placeholder."""
    placeholder = read_placeholder(shape)
    return placeholder.role if placeholder else None


def find_shape_nodes(container: Node | None) -> list[Node]:
    """Return the shapes in a shape tree or group, from back to front."""
    return [node for node in chosen_children(container) if local(node.tag) in SHAPE_TAGS]


class ShapeReader:
    """Reads shapes as they appear on one slide, including the shapes of its layout and master.

    Args:
        slide: The slide part.
        presentation: The main part, which has the default text style and refers to the table styles.
        slide_numbers: The number of each slide by part name, for links between slides.
        budget: The budget that table cells are charged to.
    """

    def __init__(self, slide: Part, presentation: Part, slide_numbers: Mapping[str, int], budget: Budget) -> None:
        self.slide = slide
        self.presentation = presentation
        self.slide_numbers = slide_numbers
        self.budget = budget
        self.layout = slide.related("slideLayout") or slide
        self.master = self.layout.related("slideMaster") or self.layout
        self.palette = Palette(self.master)
        for part in (self.layout, slide):
            self.palette.names |= attributes(part.root, "clrMapOvr/overrideClrMapping")
        self.style_reader = ShapeStyleReader(self.palette, [slide, self.layout, self.master])
        self.text_reader = TextReader(self.style_reader, self.resolve_link)
        self.animations = animations(slide.root)

    def resolve_link(self, node: Node | None) -> str | None:
        """Return the target of the `hlinkClick` element `node`: a URL, `slide N`, or an action."""
        if node is None:
            return None
        link = attributes(node)
        relation = self.style_reader.find_part(node).relations.get(link.get("id", ""))
        if relation is None:
            return link.get("action")
        if relation.target in self.slide_numbers:
            return f"slide {self.slide_numbers[relation.target]}"
        return relation.target

    def find_inheritance_chain(self, shape: Node) -> list[Node]:
        """Return the placeholders of the master and the layout from which `shape` inherits, then `shape` itself."""
        placeholder = read_placeholder(shape)
        if placeholder is None:
            return [shape]
        chain = []
        for part in (self.master, self.layout):
            same_role = [node for node in find_all(part.root, "cSld/spTree/sp") if read_role(node) == placeholder.role]
            same_index = [node for node in same_role if read_placeholder(node) == placeholder]
            chain += (same_index or same_role)[:1]
        return [*chain, shape]

    def read_shapes(self, container: Node | None, scale: Scale) -> list[Json]:
        """Return the shapes in `container`. `scale` converts their coordinates to points."""
        return [self.read_shape(node, scale) for node in find_shape_nodes(container)]

    def read_shape(self, node: Node, scale: Scale) -> Json:
        """Return the reading of the shape `node`. `scale` converts its coordinates to points."""
        chain = self.find_inheritance_chain(node)
        role = read_role(node)
        transform = last([find(ancestor, path) for ancestor in chain for path in ("*/xfrm", "xfrm")])
        shape: Json
        if local(node.tag) == "grpSp":
            shape = {"shape": "group", "shapes": self.read_shapes(node, scale.within(transform))}
        else:
            shape = self.read_content(node, chain, role)
        shape |= scale.place(transform) | turn(transform)
        body_properties = [find(ancestor, "txBody/bodyPr") for ancestor in chain]
        fits_text = "text" in shape and grows(body_properties)
        if "rows" in shape or fits_text:
            shape.pop("height", None)
        if fits_text and merged(body_properties).get("wrap") == "none" and "x" in shape:
            # Without wrapping, the shape also grows to the left and right of its centre.
            shape["middle"] = shape.pop("x") + shape.pop("width") // 2
        metadata = attributes(node, "*/cNvPr")
        is_on_slide = self.style_reader.find_part(node) is self.slide
        return shape | present(
            role=local(node.tag) == "sp" and role,
            description=metadata.get("descr"),
            hidden=is_on(metadata.get("hidden")),
            link=self.resolve_link(find(node, "*/cNvPr/hlinkClick")),
            animations=is_on_slide and self.animations.get(metadata.get("id", "")),
        )

    def read_content(self, node: Node, chain: list[Node], role: str | None) -> Json:
        """Return the kind, content and style of a shape that is not a group. `chain` is its inheritance chain."""
        if (table := find(node, "graphic/graphicData/tbl")) is not None:
            list_style = find(self.master.root, "txStyles/otherStyle")
            table_reader = Table(table, self.presentation, self.text_reader, list_style)
            return {"shape": "table"} | table_reader.reading(self.budget)
        if (graphic := find(node, "graphic/graphicData")) is not None:
            return self.style_reader.graphic(graphic)
        if local(node.tag) == "contentPart":
            return self.style_reader.unknown(node)
        shape_properties = [find(ancestor, "spPr") for ancestor in chain]
        shape = self.style_reader.outline(shape_properties)
        if (picture_fill := find(node, "blipFill")) is not None:
            shape |= self.style_reader.picture(picture_fill)
            if shape["shape"] == "rect":
                shape["shape"] = "image"
            part = self.style_reader.find_part(node)
            relation_ids = [attributes(media).get("link") for media in find_all(node, "nvPicPr/nvPr/*")]
            shape |= present(media=[part.picture(relation_id) for relation_id in relation_ids if relation_id])
        shape |= self.read_text(node, chain, role)
        shape |= self.style_reader.read_effective_style(shape_properties, find(node, "style"))
        if is_on(node.get("useBgFill")):
            shape["fill"] = self.read_background() or "#ffffff"
        return shape

    def read_background(self) -> str | None:
        """Return the background of the slide, which it may inherit from its layout or master."""
        background = last([find(part.root, "cSld/bg") for part in (self.master, self.layout, self.slide)])
        fill = fill_in(find(background, "bgPr"))
        if fill is not None:
            return self.style_reader.paint(fill)
        return self.style_reader.fill([], find(background, "bgRef"))

    def find_default_text_style(self, role: str | None) -> Node | None:
        """Return the list style with the lowest priority for the text of a shape that has `role`."""
        if role is None or role in HEADER_FOOTER_ROLES:
            return find(self.presentation.root, "defaultTextStyle")
        if role == "title":
            return find(self.master.root, "txStyles/titleStyle")
        return find(self.master.root, "txStyles/bodyStyle")

    def read_text(self, node: Node, chain: list[Node], role: str | None) -> Json:
        """Return the text of the shape `node` and the settings of its text box, or {} if it has no text."""
        font_reference = find(node, "style/fontRef")
        shape_style = present(
            colour=self.palette.resolve(font_reference),
            font=attributes(font_reference).get("idx") == "major" and self.palette.font("+mj-lt"),
        )
        list_styles = [self.find_default_text_style(role)]
        list_styles += [find(ancestor, "txBody/lstStyle") for ancestor in chain]
        bodies = [find(ancestor, "txBody/bodyPr") for ancestor in chain]
        blocks = self.text_reader.read_blocks(find(node, "txBody"), list_styles, shape_style, read_font_scale(bodies))
        content = build_shape_content(blocks)
        if not content:
            return {}
        settings = box_settings(bodies)
        if role and not has_extreme_padding(bodies):
            # LibreOffice resets the padding of a placeholder on every save.
            settings.pop("padding", None)
        return content | settings
