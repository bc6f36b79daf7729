"""Reads an AbiWord document."""

import re
from functools import cache

from pytest_rea.readings.markup import Node, all_text, attributes, find_all, local
from pytest_rea.readings.normalization import Budget, Json, colour, digest, exact_points, points, present, span
from pytest_rea.readings.office.blocks import build_content, build_drawing_block, join_block_text
from pytest_rea.readings.office.concealment import has_hidden_text, select_concealing_keys
from pytest_rea.readings.office.document.abw_properties import (
    Properties,
    compute_effective_style,
    parse_properties,
    read_background,
    read_borders,
    read_inherited_properties,
    read_spacing,
    read_tab_stops,
)
from pytest_rea.readings.office.document.model import Document, Section, begin_section, build_document, build_section
from pytest_rea.readings.office.numbering import Numbering
from pytest_rea.readings.office.opendocument.package import SIDES
from pytest_rea.readings.office.paragraphs import PAGE_BREAK, ParagraphBuilder
from pytest_rea.readings.office.table_grid import TableCell, build_table
from pytest_rea.readings.office.text_ranges import RangeTracker
from pytest_rea.views.xml import parse_xml

BREAKS = {"br": "\n", "cbr": "\n", "pbr": PAGE_BREAK}
LIST_KINDS = {
    "Numbered List": "decimal",
    "Lower Case List": "lowerLetter",
    "Upper Case List": "upperLetter",
    "Lower Roman List": "lowerRoman",
    "Upper Roman List": "upperRoman",
}
DEFAULT_LIST_MARKER = "%L."
FIELD_NAMES = {"page_number": "page", "page_count": "pages", "file_name": "file", "word_count": "words"}
# The fields that display the number of a list item or a note, which is not part of the text.
LABEL_FIELDS = ("list_label", "footnote_ref", "footnote_anchor", "endnote_ref", "endnote_anchor")
# In a `revision` attribute, `-2` is a deletion in revision 2, and `2` or `+2` is an insertion.
DELETION = re.compile(r"(?:^|,)-\d+$")
INSERTION = re.compile(r"\+?\d")
HEADING_STYLE = re.compile(r"(?:Numbered )?Heading (\d)")
FRAME_GEOMETRY = {"x": "xpos", "y": "ypos", "width": "frame-width", "height": "frame-height"}
# The infix of the coordinate properties of a frame, by its `position-to`.
FRAME_ORIGINS = {"column-above-text": "col", "page-above-text": "page"}
# The prefix of a header's or footer's key in the reading, by the suffix of the section attribute that refers to it.
KEY_PREFIXES = {"": "", "-first": "first_", "-even": "even_"}
METADATA_KEYS = {
    "title": "dc.title",
    "subject": "dc.subject",
    "keywords": "abiword.keywords",
    "description": "dc.description",
}


class AbiWordReader:
    """Reads the blocks and sections of the document whose root element is `root`."""

    def __init__(self, root: Node) -> None:
        self.root = root
        self.styles = {node.get("name"): node for node in find_all(root, "styles/s")}
        self.lists = {node.get("id"): attributes(node) for node in find_all(root, "lists/l")}
        self.data_digests = {}
        for node in find_all(root, "data/d"):
            self.data_digests[node.get("name")] = digest("".join(all_text(node).split()).encode())
        self.budget = Budget()
        self.ranges = RangeTracker(self.budget)
        self.numbering = Numbering()
        self.get_style_properties = cache(self.resolve_style_properties)

    def resolve_style_properties(self, style_name: str) -> Properties:
        """Return the properties of a style, including those that it inherits."""
        node = self.styles.get(style_name)
        parent_name = attributes(node).get("basedon", style_name)
        if parent_name == style_name:
            return parse_properties(node)
        return self.get_style_properties(parent_name) | parse_properties(node)

    def read_blocks(self, container: Node) -> list[Json]:
        """Return the paragraphs, tables, frames and tables of contents in `container`."""
        blocks = []
        for node in container:
            tag = local(node.tag)
            if tag == "p":
                blocks.append(self.read_paragraph(node, container))
            elif tag == "table":
                blocks.append(self.read_table(node))
            elif tag == "frame":
                blocks.append(build_drawing_block(self.read_frame(node)))
            elif tag == "toc":
                blocks.append({"index": "contents"})
        return blocks

    def read_frame(self, node: Node) -> Json:
        """Return the floating picture or text box that the `frame` element `node` defines."""
        frame: Json
        if image := self.data_digests.get(node.get("strux-image-dataid")):
            frame = {"image": image}
        else:
            frame = {"shape": "text"} | build_content(self.read_blocks(node))
        properties = parse_properties(node)
        geometry = {key: round(exact_points(properties.get(name))) for key, name in FRAME_GEOMETRY.items()}
        if origin := FRAME_ORIGINS.get(properties.get("position-to", "")):
            # Such a frame uses other coordinates, and ignores `xpos` and `ypos`.
            geometry |= {axis: round(exact_points(properties.get(f"frame-{origin}-{axis}pos"))) for axis in "xy"}
            frame |= dict.fromkeys(("x_from", "y_from"), "page" if origin == "page" else "column")
        return frame | present(
            **geometry,
            wrap=properties.get("wrap-mode", "above-text"),
            fill=read_background(properties),
            borders=read_borders(properties, has_default_border=True),
        )

    def read_paragraph(self, node: Node, container: Node) -> Json:
        """Return the block for the `p` element `node`, which is a child of `container`."""
        style_name = node.get("style") or "Normal"
        properties = read_inherited_properties(node) | self.get_style_properties(style_name) | parse_properties(node)
        builder = ParagraphBuilder(self.ranges)
        self.add_content(builder, node, properties)
        paragraph_format = read_spacing(properties)
        if heading := HEADING_STYLE.fullmatch(style_name):
            paragraph_format |= present(heading=int(heading[1]))
        if node.get("listid", "0") != "0":
            paragraph_format["list"] = LIST_KINDS.get(properties.get("list-style", ""), "bullet")
            paragraph_format["level"] = int(node.get("level", 1))
            if builder.runs:
                # The tab after an item's label is part of the label.
                text, style = builder.runs[0]
                builder.runs[0] = (text.removeprefix("\t"), style)
        is_shaded = properties.get("shading-pattern", "0") != "0"
        paragraph_format |= present(
            page_break_after=builder.pop_page_break(-1),
            page_break=builder.pop_page_break(0),
            tabs=read_tab_stops(properties),
            fill=is_shaded and colour(properties.get("shading-foreground-color")),
            borders=read_borders(properties, has_default_border=False),
            keep_with_next=properties.get("keep-with-next") == "yes",
            keep_together=properties.get("keep-together") == "yes",
            right_to_left=properties.get("dom-dir") == "rtl",
        )
        paragraph_format |= self.read_list_label(node.get("listid"), paragraph_format)
        if local(container.tag) == "section" and not container.get("type"):
            return builder.build_block(paragraph_format, style_name)
        return builder.build_block(paragraph_format)

    def read_list_label(self, list_id: str | None, paragraph_format: Json) -> Json:
        """Return a paragraph's `marker` and `start`, if not the defaults. Call it for every paragraph, in order."""
        if paragraph_format.get("list", "bullet") == "bullet":
            return self.numbering.start(paragraph_format, None)
        definition = self.lists.get(list_id, {})
        item_number = self.numbering.count(list_id, paragraph_format["level"], int(definition.get("start-value", 1)))
        marker = definition.get("list-delim", DEFAULT_LIST_MARKER)
        label = present(marker=marker != DEFAULT_LIST_MARKER and marker)
        return label | self.numbering.start(paragraph_format, item_number)

    def add_content(self, builder: ParagraphBuilder, parent: Node, properties: Properties) -> None:
        """Add the text and inline elements of `parent`, whose effective properties are `properties`, to `builder`."""
        style = compute_effective_style(properties)
        builder.add_text(parent.text or "", style)
        for node in parent:
            if local(node.tag):
                self.add_element(builder, node, properties)
            builder.add_text(node.tail or "", style)

    def add_element(self, builder: ParagraphBuilder, node: Node, properties: Properties) -> None:
        """Add the inline element `node` to `builder`. `properties` are the effective properties of its parent."""
        tag = local(node.tag)
        revision = node.get("revision", "")
        properties = properties | self.get_style_properties(node.get("style", "")) | parse_properties(node)
        if INSERTION.match(revision):
            properties = properties | {"inserted": "yes"}
        if DELETION.search(revision):
            builder.add_deletion(all_text(node))
        elif tag == "bookmark" and node.get("type") == "start":
            builder.add_bookmark(node.get("name"), node.get("name"))
        elif tag == "bookmark":
            self.ranges.close_range(node.get("name"))
        elif tag in ("math", "embed"):
            builder.add_item("objects", {"shape": "object", "content": self.data_digests.get(node.get("dataid"))})
        elif tag in BREAKS:
            builder.add_text(BREAKS[tag], compute_effective_style(properties))
        elif tag == "field":
            kind = node.get("type", "")
            if kind not in LABEL_FIELDS:
                builder.add_text("{" + FIELD_NAMES.get(kind, kind) + "}", compute_effective_style(properties))
        elif tag == "image":
            is_hidden = properties.get("display") == "none"
            size = {key: round(exact_points(parse_properties(node).get(key))) for key in ("width", "height")}
            builder.add_drawing(
                {"image": self.data_digests.get(node.get("dataid"))} | present(**size, hidden=is_hidden)
            )
        elif tag in ("foot", "endnote"):
            blocks = self.read_nested_blocks(node)
            note = {"text": join_block_text(blocks).strip()} | present(endnote=tag == "endnote")
            for block in blocks:
                note |= select_concealing_keys(block)
            builder.add_item("notes", note)
        elif tag == "annotate":
            blocks = self.read_nested_blocks(node)
            comment = {"text": join_block_text(blocks).strip()} | present(hidden=has_hidden_text(blocks))
            builder.add_item("comments", comment)
            self.ranges.attach_item(node.getparent(), comment)
        elif tag == "ann":
            self.ranges.open_range(node)
            self.add_content(builder, node, properties)
            self.ranges.close_range(node)
        else:
            if (link := attributes(node).get("href")) is not None:
                properties["link"] = link
            self.add_content(builder, node, properties)

    def read_nested_blocks(self, node: Node) -> list[Json]:
        """Return the blocks of the note or comment `node`, whose text is not part of any range around it."""
        outer_ranges = self.ranges
        self.ranges = RangeTracker(self.budget)
        blocks = self.read_blocks(node)
        self.ranges = outer_ranges
        return blocks

    def read_table(self, node: Node) -> Json:
        """Return the block for the `table` element `node`."""
        cells_by_row: dict[int, list[TableCell]] = {}
        for cell in map(self.read_cell, find_all(node, "cell")):
            cells_by_row.setdefault(cell.row, []).append(cell)
        rows = [cells_by_row[row] for row in sorted(cells_by_row)]
        column_widths = parse_properties(node).get("table-column-props", "").split("/")
        widths = [round(exact_points(width)) for width in column_widths if width]
        return build_table(rows, [{}] * len(rows), self.budget) | present(widths=widths)

    def read_cell(self, node: Node) -> TableCell:
        """Return the content, grid position and borders of the `cell` element `node`."""
        properties = parse_properties(node)
        row = int(properties.get("top-attach", 0))
        column = int(properties.get("left-attach", 0))
        merged = span(int(properties.get("bot-attach", 0)) - row, int(properties.get("right-attach", 0)) - column)
        content = build_content(self.read_blocks(node), merged=merged, fill=read_background(properties))
        return TableCell(content, row, column, read_borders(properties, has_default_border=True))

    def read_section(self, node: Node, blocks_by_id: dict[str | None, list[Json]]) -> Section:
        """Return the section that `node` defines. `blocks_by_id` has the blocks of every header and footer."""
        headers_and_footers = {}
        for kind in ("header", "footer"):
            for suffix, prefix in KEY_PREFIXES.items():
                section_id = node.get(kind + suffix, "")
                if section_id in blocks_by_id:
                    headers_and_footers[prefix + kind] = blocks_by_id[section_id]
        self.budget.spend(characters=len(str(headers_and_footers)))
        size = attributes(self.root, "pagesize")
        unit = size.get("units", "")
        properties = parse_properties(node)
        page = present(
            width=round(exact_points(size.get("width", "0") + unit)),
            height=round(exact_points(size.get("height", "0") + unit)),
            landscape=size.get("orientation") == "landscape",
            margins={side: points(properties.get(f"page-margin-{side}", "1in")) for side in SIDES},
            columns=properties.get("columns", "1") != "1" and int(properties["columns"]),
            fill=read_background(properties),
        )
        return build_section(page, headers_and_footers)


def read_metadata(root: Node) -> Json:
    """Return the title, subject, keywords and description that the document has."""
    values: dict[str | None, str] = {}
    for node in find_all(root, "metadata/m"):
        values.setdefault(node.get("key"), all_text(node))
    return present(**{name: values.get(key) for name, key in METADATA_KEYS.items()})


def read(data: bytes) -> Document:
    """Return the `document/3` reading of the abw file `data`."""
    root = parse_xml(data)
    reader = AbiWordReader(root)
    # Headers and footers are `section` elements too, with a `type`.
    nodes = find_all(root, "section")
    blocks_by_id = {node.get("id"): reader.read_blocks(node) for node in nodes if node.get("type")}
    blocks: list[Json] = []
    sections: list[Section] = []
    for node in nodes:
        if node.get("type"):
            continue
        section_blocks = reader.read_blocks(node)
        section = reader.read_section(node, blocks_by_id)
        if section_blocks and sections:
            begin_section(section_blocks[0], section, sections[-1], on_new_page=False)
        blocks += section_blocks
        sections.append(section)
    first_section: Section = sections[0] if sections else {}
    return build_document("abw", blocks, first_section, properties=read_metadata(root))
