"""Reads an OpenDocument presentation or drawing, zipped or flat."""

import re
from copy import deepcopy
from functools import cache
from typing import override

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, local
from pytest_rea.readings.normalization import Json, exact_points, present
from pytest_rea.readings.office.blocks import build_shape_content, join_block_text
from pytest_rea.readings.office.opendocument.flow import FlowReader
from pytest_rea.readings.office.opendocument.package import Package, Properties, Styles, overlaid
from pytest_rea.readings.office.opendocument.shapes import INVISIBLE_PARTS, Shapes, is_drawn
from pytest_rea.readings.office.slides.model import Deck, Slide, build_deck, build_slide
from pytest_rea.readings.office.slides.odp_animations import read_animations, read_transition

GENERATED_PAGE_NAME = re.compile(r"page\d+")
ROLES = {"outline": "body", "subtitle": "body", "date-time": "date", "page-number": "number"}
# The placeholders of a master page that each slide can enable.
HEADER_FOOTER_CLASSES = ("header", "footer", "date-time", "page-number")
DEFAULT_LAYERS = ("layout", "background", "backgroundobjects", "controls", "measurelines")


def list_hidden_layers(package: Package) -> list[str]:
    """Return the names of the layers that are not displayed on screen."""
    layers = map(attributes, find_all(package.styles, "master-styles/layer-set/layer"))
    return [layer.get("name", "") for layer in layers if layer.get("display") in ("none", "printer")]


def list_shape_nodes(page: Node) -> list[Node]:
    """Return the shapes of `page` from back to front. A `z-index` overrides the document order."""
    nodes = [node for node in page if is_drawn(node) and local(node.tag) != "layer-set"]
    z_indexes = {node: int(attributes(node).get("z-index", index)) for index, node in enumerate(nodes)}
    return sorted(nodes, key=z_indexes.__getitem__)


class OutlineReader(FlowReader):
    """Reads the text of an outline placeholder, where each list level has its own presentation style."""

    def __init__(self, package: Package, styles: Styles, shape_style: str) -> None:
        super().__init__(package, styles, styles.resolved("presentation", shape_style))
        self.first_level_style = styles.named_ancestor("presentation", shape_style)

    @override
    def resolve_properties(self, style_name: str, level: int) -> Properties:
        first_level = self.styles.resolved("presentation", self.first_level_style)
        current_level = self.styles.resolved("presentation", f"{self.first_level_style.removesuffix('1')}{level}")
        shape_overrides = {key: value for key, value in self.base_properties.items() if first_level.get(key) != value}
        return overlaid(first_level | current_level | shape_overrides, self.styles.resolved("paragraph", style_name))


class SlideShapeReader(Shapes):
    """Reads the shapes of slides or master pages, with their names, roles, layers and animations."""

    def __init__(self, package: Package, styles: Styles) -> None:
        super().__init__(package, styles, self.read_content)
        self.flow = FlowReader(package, styles)
        self.hidden_layers = list_hidden_layers(package)
        # The animations of the current slide, by target id.
        self.animations: dict[str, list[Json]] = {}

    def read_content(self, node: Node, properties: Properties) -> Json:
        """Return the table or the text in `node`, which belongs to a shape that has `properties`."""
        frame = attributes(node.getparent())
        if frame.get("placeholder") == "true" and frame.get("class") not in HEADER_FOOTER_CLASSES:
            # The text of an unfilled placeholder is a prompt, which the slide show does not display.
            return {}
        if frame.get("class") == "outline" and local(node.tag) == "text-box":
            outline = OutlineReader(self.package, self.styles, frame.get("style-name", ""))
            return build_shape_content(outline.read_blocks(node))
        return self.flow.read_shape_content(node, properties)

    def list_animations(self, node: Node) -> list[Json]:
        """Return the animations of the shape `node`, then those of its paragraphs, which are numbered from 1."""
        animations = []
        for index, target in enumerate([node, *find_all(node, "text-box//p"), *find_all(node, "p")]):
            for animation in self.animations.get(attributes(target).get("id", ""), []):
                animations.append(animation | present(paragraph=index))
        return animations

    @override
    def shape(self, node: Node) -> Json:
        settings = attributes(node)
        role = settings.get("class", "")
        layer = settings.get("layer")
        return super().shape(node) | present(
            name=settings.get("name"),
            role=ROLES.get(role, role),
            layer=layer not in DEFAULT_LAYERS and layer,
            hidden=layer in self.hidden_layers,
            animations=self.list_animations(node),
        )


class SlideReader:
    """Reads the pages of `package` as slides."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self.styles = Styles(package, package.content)
        self.master_styles = Styles(package, package.styles)
        self.shape_reader = SlideShapeReader(package, self.styles)
        self.get_master_shape = cache(SlideShapeReader(package, self.master_styles).shape)
        self.masters = package.index_master_pages()
        # The texts of headers, footers and dates, which slides refer to by name.
        self.declarations = {}
        for node in find_all(package.content, "body/*/*"):
            if local(node.tag).endswith("-decl"):
                self.declarations[attributes(node).get("name")] = all_text(node)

    def read_page_size(self) -> tuple[int, int]:
        """Return the width and height of the first master page, in points."""
        layout_name = attributes(self.package.styles, "master-styles/master-page").get("page-layout-name", "")
        layout = attributes(self.master_styles.node("page-layout", layout_name), "page-layout-properties")
        return round(exact_points(layout.get("page-width"))), round(exact_points(layout.get("page-height")))

    def read_master_shapes(self, page: Node, master: Node | None, properties: Properties) -> list[Json]:
        """Return the shapes of `master` that are visible on `page`, whose style has `properties`."""
        shapes = []
        for node in filter(is_drawn, find_all(master, "*")):
            role = attributes(node).get("class")
            if role in HEADER_FOOTER_CLASSES and properties.get(f"drawing-page/display-{role}") == "true":
                text = self.declarations.get(attributes(page).get(f"use-{role}-name"))
                shapes.append(self.get_master_shape(node) | present(shows=text))
            elif not role and properties.get("drawing-page/background-objects-visible") != "false":
                shapes.append(self.get_master_shape(node))
        self.package.budget.spend(characters=len(str(shapes)))
        return deepcopy(shapes)

    def read_background(self, master: Node | None, properties: Properties) -> str | None:
        """Return the fill in a slide's style `properties`, or that of `master` if they specify none."""
        if "drawing-page/fill" not in properties and properties.get("drawing-page/background-visible") != "false":
            properties = self.master_styles.resolved("drawing-page", attributes(master).get("style-name", ""))
        return self.shape_reader.fill(properties, "drawing-page")

    def read_notes(self, page: Node) -> str:
        """Return the speaker notes of `page` as plain text."""
        blocks = []
        for frame in find_all(page, "notes/frame"):
            if attributes(frame).get("class") == "notes":
                blocks += self.shape_reader.flow.read_blocks(find(frame, "text-box"))
        return join_block_text(blocks).strip()

    def read_slide(self, page: Node) -> Slide:
        """Return the reading of the `page` element."""
        settings = attributes(page)
        name = settings.get("name", "")
        master = self.masters.get(settings.get("master-page-name", ""))
        properties = self.styles.resolved("drawing-page", settings.get("style-name", ""))
        self.shape_reader.animations = read_animations(page)
        shapes = [self.shape_reader.shape(node) for node in list_shape_nodes(page)]
        return build_slide(
            shapes,
            self.read_background(master, properties),
            name=not GENERATED_PAGE_NAME.fullmatch(name) and name,
            hidden=properties.get("drawing-page/visibility") == "hidden",
            **read_transition(page, properties),
            notes=self.read_notes(page),
            comments=[self.shape_reader.flow.read_comment(node) for node in find_all(page, "annotation")],
            master_shapes=self.read_master_shapes(page, master, properties),
        )


def read_shown_slides(settings: Node | None, pages: list[Node]) -> list[int]:
    """Return the numbers of the `pages` to which the slide show `settings` limit the show, if they do."""
    numbers = {attributes(page).get("name"): number for number, page in enumerate(pages, 1)}
    for show in map(attributes, find_all(settings, "show")):
        if show.get("name") == attributes(settings).get("show"):
            return [numbers[name] for name in show.get("pages", "").split(",") if name in numbers]
    return list(range(numbers.get(attributes(settings).get("start-page", ""), 1), len(pages) + 1))


def read(data: bytes) -> Deck:
    """Return the `slides/3` reading of the odp, odg, fodp or fodg file `data`."""
    package = Package(data)
    reader = SlideReader(package)
    pages = find_all(package.content, "body/*/page")
    slides = [reader.read_slide(page) for page in pages]
    width, height = reader.read_page_size()
    return build_deck(
        package.file_format(),
        slides,
        width,
        height,
        loops=attributes(package.content, "body/presentation/settings").get("endless") == "true",
        hidden_layers=list_hidden_layers(package),
        shown_slides=read_shown_slides(find(package.content, "body/presentation/settings"), pages),
        properties=package.properties(),
        unread=package.unread(INVISIBLE_PARTS),
    )
