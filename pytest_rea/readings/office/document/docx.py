"""Reads a Word document, and divides its body into sections."""

from functools import cache

from pytest_rea.readings.markup import Node, attributes, find, find_all, is_on
from pytest_rea.readings.normalization import Json, colour, present
from pytest_rea.readings.office.document.docx_properties import (
    parse_half_points,
    parse_whole_points,
    read_borders,
    read_properties,
)
from pytest_rea.readings.office.document.docx_story import StoryReader, WordDocument
from pytest_rea.readings.office.document.model import (
    Document,
    Section,
    begin_section,
    build_document,
    build_section,
    select_extreme_distances,
)
from pytest_rea.readings.office.drawingml.diagrams import DESIGN_PARTS
from pytest_rea.readings.office.ooxml import Package, Part, is_set
from pytest_rea.readings.office.opendocument.package import SIDES

# Headers, footers, notes and pictures are read where the text refers to them. Unreferenced ones are invisible.
INVISIBLE_PARTS = DESIGN_PARTS | {
    *("header", "footer", "footnotes", "endnotes", "comments", "image", "hdphoto", "chartStyle", "chartColorStyle"),
    *("fontTable", "webSettings", "stylesWithEffects", "glossaryDocument", "people", "keyMapCustomizations"),
    *("commentsExtended", "commentsIds", "commentsExtensible", "intelligence"),
}


class SectionReader:
    """Reads the sections of a document in order, since each inherits the headers and footers of the one before."""

    def __init__(self, document: WordDocument) -> None:
        self.document = document
        # By kind (`header` or `footer`) and page type (`default`, `first` or `even`).
        self.header_footer_parts: dict[tuple[str, str], Part] = {}
        self.get_part_blocks = cache(self.read_part_blocks)

    def read_part_blocks(self, part: Part) -> list[Json]:
        """Return the blocks of a header or footer part."""
        return StoryReader(self.document, part).read_blocks(part.root)

    def read_section(self, node: Node | None) -> Section:
        """Return the section that the `sectPr` element `node` defines."""
        key_prefixes = {"default": ""}
        if is_set(find(node, "titlePg")):
            key_prefixes["first"] = "first_"
        if is_set(find(self.document.settings, "evenAndOddHeaders")):
            key_prefixes["even"] = "even_"
        headers_and_footers = {}
        for kind in ("header", "footer"):
            for reference in map(attributes, find_all(node, f"{kind}Reference")):
                page_type = reference.get("type", "default")
                self.header_footer_parts[kind, page_type] = self.document.part.follow(reference["id"])
            for page_type, prefix in key_prefixes.items():
                part = self.header_footer_parts.get((kind, page_type))
                blocks = self.get_part_blocks(part) if part else []
                self.document.budget.spend(characters=len(str(blocks)))
                headers_and_footers[prefix + kind] = blocks
        return build_section(self.read_page_layout(node), headers_and_footers)

    def read_page_layout(self, node: Node | None) -> Json:
        """Return the `page` of the section that the `sectPr` element `node` defines."""
        size = attributes(node, "pgSz")
        margins = attributes(node, "pgMar")
        column_count = int(attributes(node, "cols").get("num", 1))
        page_numbers = attributes(node, "pgNumType")
        number_format = page_numbers.get("fmt", "decimal")
        page = present(
            width=parse_whole_points(size.get("w")),
            height=parse_whole_points(size.get("h")),
            landscape=size.get("orient") == "landscape",
            margins=present(**{side: parse_half_points(margins.get(side)) for side in SIDES}),
            columns=column_count > 1 and column_count,
            gutter=parse_whole_points(margins.get("gutter")),
            fill=self.read_page_fill(),
            borders=read_borders(read_properties(find(node, "pgBorders"))),
            numbers=number_format != "decimal" and number_format,
            first_number=int(page_numbers.get("start", 0)),
            line_numbers=int(attributes(node, "lnNumType").get("countBy", 0)),
            direction=attributes(node, "textDirection").get("val", "lrTb").removeprefix("lrTb"),
            vertical=attributes(node, "vAlign").get("val", "top").removeprefix("top"),
        )
        return page | select_extreme_distances(
            page,
            header_distance=parse_whole_points(margins.get("header")),
            footer_distance=parse_whole_points(margins.get("footer")),
            column_gaps=parse_whole_points(attributes(node, "cols").get("space")) * (column_count - 1),
        )

    def read_page_fill(self) -> str | None:
        """Return the picture or the colour behind every page, or None if the pages are white."""
        part = self.document.part
        picture_id = attributes(part.root, "background/background/fill").get("id", "")
        if picture_id in part.relations:
            return f"picture {part.picture(picture_id)}"
        return colour(attributes(part.root, "background").get("color"), unless="#ffffff")

    def mark_sections(self, blocks: list[Json], final_node: Node | None) -> Section:
        """Store each later section on its first block, and return the first section.

        Word defines a section at its end: in its last paragraph, or in `final_node` for the last section.
        """
        nodes: list[Node | None] = []
        start_indexes = []
        for index, block in enumerate(blocks):
            if "ends_section" in block:
                nodes.append(block.pop("ends_section"))
                start_indexes.append(index + 1)
        nodes.append(final_node)
        first_section = previous = self.read_section(nodes[0])
        for start_index, node in zip(start_indexes, nodes[1:], strict=True):
            section = self.read_section(node)
            if start_index < len(blocks):
                on_new_page = attributes(node, "type").get("val") not in ("continuous", "nextColumn")
                begin_section(blocks[start_index], section, previous, on_new_page)
            previous = section
        return first_section


def read(data: bytes) -> Document:
    """Return the `document/3` reading of the docx file `data`."""
    package = Package(data)
    document = WordDocument(package.main_part("word/document.xml"))
    body = find(document.part.root, "body")
    blocks = StoryReader(document, document.part).read_blocks(body)
    first_section = SectionReader(document).mark_sections(blocks, find(body, "sectPr"))
    return build_document(
        "docx",
        blocks,
        first_section,
        properties=package.properties(),
        tracks_changes=is_set(find(document.settings, "trackRevisions")),
        protected=is_on(attributes(document.settings, "documentProtection").get("enforcement")),
        unread=package.unread(INVISIBLE_PARTS),
    )
