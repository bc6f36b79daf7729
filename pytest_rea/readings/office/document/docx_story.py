"""Reads a story, which is Word's term for the flowing text of the body, a header, a footer or the notes."""

from functools import cache
from itertools import zip_longest

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, is_on, local, parent_tag
from pytest_rea.readings.normalization import Budget, Json, present
from pytest_rea.readings.office.blocks import build_content, join_block_text
from pytest_rea.readings.office.concealment import has_hidden_text, select_concealing_style
from pytest_rea.readings.office.document.docx_drawings import Drawings
from pytest_rea.readings.office.document.docx_form_fields import read_form_field
from pytest_rea.readings.office.document.docx_lists import ListCounter
from pytest_rea.readings.office.document.docx_properties import Properties, read_properties
from pytest_rea.readings.office.document.docx_runs import RANGE_TAGS, Inline, RunParser, iter_children, read_symbol
from pytest_rea.readings.office.document.docx_styles import OUTSIDE_TABLE, CellStyle, WordStyles
from pytest_rea.readings.office.document.docx_tables import TableReader
from pytest_rea.readings.office.drawingml.colours import Palette
from pytest_rea.readings.office.drawingml.equations import linear
from pytest_rea.readings.office.drawingml.shapes import ShapeStyleReader
from pytest_rea.readings.office.ooxml import Part
from pytest_rea.readings.office.paragraphs import ParagraphBuilder
from pytest_rea.readings.office.text_ranges import RangeTracker

# The key under which a paragraph lists each kind of note.
NOTE_KEYS = {"footnote": "notes", "endnote": "notes", "comment": "comments"}


class WordDocument:
    """The state that all stories of a document share. `part` is the main document part."""

    def __init__(self, part: Part) -> None:
        self.part = part
        self.styles = WordStyles(part)
        self.palette = Palette(part)
        self.settings = part.related_root("settings")
        self.budget = Budget()
        self.get_notes = cache(self.read_notes)

    def read_notes(self, kind: str) -> dict[str, Json]:
        """Return all notes of `kind` (`footnote`, `endnote` or `comment`), by id."""
        part = self.part.related(f"{kind}s") or self.part
        states = map(attributes, find_all(self.part.related_root("commentsExtended"), "*"))
        resolved_ids = {state.get("paraId") for state in states if is_on(state.get("done"))}
        story = StoryReader(self, part)
        notes = {}
        for node in find_all(part.root, kind):
            blocks = story.read_blocks(node)
            if kind == "comment":
                is_resolved = any(attributes(child).get("paraId", "") in resolved_ids for child in find_all(node, "p"))
                note = {"text": join_block_text(blocks).strip()}
                note |= present(author=attributes(node).get("author"), resolved=is_resolved)
                note |= present(hidden=has_hidden_text(blocks))
            else:
                note = build_content(blocks, endnote=kind == "endnote")
            notes[attributes(node)["id"]] = note
        return notes


class StoryReader:
    """Reads the paragraphs and tables of one part, in document order."""

    def __init__(self, document: WordDocument, part: Part) -> None:
        self.document = document
        self.styles = document.styles
        self.run_parser = RunParser(part)
        self.ranges = RangeTracker(document.budget)
        self.list_counter = ListCounter(self.styles.lists)
        self.drawings = Drawings(ShapeStyleReader(document.palette, [part]), self.read_blocks)
        # The kind of the index of which the current paragraph is an entry.
        self.index_kind: str | None = None

    def read_blocks(self, container: Node | None, cell_style: CellStyle = OUTSIDE_TABLE) -> list[Json]:
        """Return the paragraphs and tables in `container`. `cell_style` applies if it is a table cell."""
        blocks = []
        builder = ParagraphBuilder(self.ranges)
        has_pending_break = False
        nodes = list(iter_children(container, "p", "tbl", *RANGE_TAGS))
        unmergeable = find_unmergeable_paragraphs(nodes)
        for node in nodes:
            if local(node.tag) in RANGE_TAGS:
                # A bookmark that starts between paragraphs is read with the next paragraph.
                if local(node.tag) != "bookmarkStart":
                    self.add_range_marker(builder, node)
                continue
            if local(node.tag) == "tbl":
                table = TableReader(node, self.styles, self.read_blocks).read_table(self.document.budget)
                blocks.append(table | present(page_break=has_pending_break))
                has_pending_break = False
                continue
            direct = read_properties(find(node, "pPr"))
            style_id = direct.get("pStyle/val")
            if style_id not in self.styles.nodes:
                style_id = self.styles.default_style_id
            self.add_paragraph_content(builder, node, self.merge_style_properties(style_id, cell_style, "rPr"))
            is_mark_deleted = find(node, "pPr/rPr/del") is not None
            if is_mark_deleted:
                builder.add_deletion("\n")
            # Without its paragraph mark, the remaining text joins the next paragraph.
            if (is_mark_deleted or find(node, "pPr/rPr/moveFrom") is not None) and node not in unmergeable:
                continue
            paragraph_format = self.read_format(self.merge_style_properties(style_id, cell_style, "pPr"), direct)
            # A page break at either end of a paragraph is equivalent to `pageBreakBefore`.
            ends_with_break = builder.pop_page_break(-1)
            if builder.pop_page_break(0) or has_pending_break:
                paragraph_format["page_break"] = True
            blocks.append(self.finish_paragraph(builder, node, style_id, paragraph_format))
            builder = ParagraphBuilder(self.ranges)
            has_pending_break = ends_with_break
        if has_pending_break:
            blocks.append({"text": "", "format": {"page_break": True}})
        return blocks

    def merge_style_properties(self, style_id: str, cell_style: CellStyle, tag: str) -> Properties:
        """Return the properties in the group `tag` that a paragraph gets from `cell_style` and its own style."""
        return self.styles.merge_cell_properties(cell_style, tag) | self.styles.get_style_properties(style_id, tag)

    def read_format(self, inherited: Properties, direct: Properties) -> Json:
        """Return the `format` of the next paragraph, and count the paragraph if it is a list item."""
        properties = self.styles.merge_paragraph_properties(inherited, direct)
        paragraph_format = self.styles.compute_paragraph_format(properties)
        return paragraph_format | self.list_counter.read_label(properties, paragraph_format)

    def finish_paragraph(self, builder: ParagraphBuilder, node: Node, style_id: str, paragraph_format: Json) -> Json:
        """Return the block for the paragraph `node`.

        A paragraph of the body may have two temporary keys: `entry`, the kind of index that it belongs to, and
        `ends_section`, the `sectPr` element of the section that it ends.
        """
        index_kind = self.index_kind
        self.index_kind = None
        ancestor_tags = {local(ancestor.tag) for ancestor in node.iterancestors()}
        if "footnote" in ancestor_tags or "endnote" in ancestor_tags:
            builder.strip_note_separator()
        if find(node, "pPr/rPr/ins") is not None:
            paragraph_format["inserted"] = True
        if "body" not in ancestor_tags or "tc" in ancestor_tags or "txbxContent" in ancestor_tags:
            return builder.build_block(paragraph_format)
        block = builder.build_block(paragraph_format, self.styles.get_display_name(style_id))
        if index_kind:
            block["entry"] = index_kind
        if (section := find(node, "pPr/sectPr")) is not None:
            block["ends_section"] = section
        return block

    def add_paragraph_content(self, builder: ParagraphBuilder, node: Node, inherited: Properties) -> None:
        """Add the content of the paragraph `node` to `builder`. `inherited` has its styles' run properties."""
        for marker in find_preceding_markers(node):
            self.add_element(builder, marker, is_hidden=False)
        for inline in self.run_parser.iter_inlines(node):
            if isinstance(inline.content, str) or local(inline.content.tag) == "sym":
                self.add_text(builder, inline, inherited)
            else:
                style = {} if inline.run is None else self.styles.compute_effective_style(inline.run, inherited)
                self.add_element(builder, inline.content, is_hidden="hidden" in style)

    def add_text(self, builder: ParagraphBuilder, inline: Inline, inherited: Properties) -> None:
        """Add the text or symbol of `inline` to `builder`, with its effective style."""
        content, run, link = inline
        style = self.styles.compute_effective_style(run, inherited)
        style["link"] = link
        style["field"] = self.run_parser.get_field_kind()
        style["inserted"] = run is not None and next(run.iterancestors("{*}ins", "{*}moveTo"), None) is not None
        if not isinstance(content, str):
            style["font"] = attributes(content).get("font")
            content = read_symbol(content)
        if content.strip() and not self.index_kind:
            self.index_kind = self.run_parser.get_index_kind()
        builder.add_text(content, style)

    def add_range_marker(self, builder: ParagraphBuilder, node: Node) -> None:
        """Open or close the range of a bookmark or a comment. The tag of `node` is one of RANGE_TAGS."""
        tag = local(node.tag)
        marker = attributes(node)
        range_id = ("bookmark" if tag.startswith("bookmark") else "comment", marker.get("id"))
        if tag == "bookmarkStart":
            builder.add_bookmark(marker.get("name"), range_id)
        elif tag == "commentRangeStart":
            self.ranges.open_range(range_id)
        else:
            self.ranges.close_range(range_id)

    def add_element(self, builder: ParagraphBuilder, node: Node, is_hidden: bool) -> None:
        """Add a range marker, deletion, form field, equation, drawing or note to `builder`.

        `is_hidden` is true if the run that contains `node` is hidden text.
        """
        tag = local(node.tag)
        visibility = present(hidden=is_hidden)
        if tag in RANGE_TAGS:
            self.add_range_marker(builder, node)
        elif tag in ("del", "moveFrom"):
            builder.add_deletion("".join(map(all_text, iter_children(node, "delText", "t"))))
        elif tag in ("ffData", "sdtPr"):
            if field := read_form_field(node):
                builder.add_item("fields", field | visibility)
        elif tag.startswith("oMath"):
            builder.add_item("objects", {"equation": linear(node)} | present(look=self.read_equation_look(node)))
        elif tag == "drawing":
            builder.add_drawing(self.drawings.drawing(node) | visibility)
        elif tag in ("pict", "object"):
            builder.add_drawing(self.drawings.old_drawing(node) | visibility)
        elif (kind := tag.removesuffix("Reference")) in NOTE_KEYS:
            note_id = attributes(node)["id"]
            note = self.document.get_notes(kind)[note_id] | ({} if kind == "comment" else visibility)
            self.document.budget.spend(characters=len(str(note)))
            builder.add_item(NOTE_KEYS[kind], note)
            self.ranges.attach_item((kind, note_id), note)

    def read_equation_look(self, node: Node) -> Json:
        """Return the formatting that conceals any run of the equation `node`."""
        look: Json = {}
        for properties in find_all(node, ".//r/rPr"):
            look |= select_concealing_style(self.styles.compute_effective_style(properties.getparent(), {}))
        return look


def find_unmergeable_paragraphs(nodes: list[Node]) -> set[Node]:
    """Return the paragraphs among `nodes` that have text and no paragraph after them, but a table or nothing."""
    blocks = [node for node in nodes if local(node.tag) not in RANGE_TAGS]
    paragraphs = set()
    has_text = False
    for node, successor in zip_longest(blocks, blocks[1:]):
        if find(node, "pPr/rPr/del") is None and find(node, "pPr/rPr/moveFrom") is None:
            has_text = False
            continue
        has_text = has_text or next(iter_children(node, "t", "drawing", "pict"), None) is not None
        if has_text and (successor is None or local(successor.tag) == "tbl"):
            paragraphs.add(node)
    return paragraphs


def find_preceding_markers(paragraph: Node) -> list[Node]:
    """Return the bookmarks and the content control settings that start directly before `paragraph`."""
    markers: list[Node] = []
    for node in paragraph.itersiblings(preceding=True):
        if local(node.tag) in ("p", "tbl", "sdt"):
            return markers
        if local(node.tag) == "bookmarkStart":
            markers.insert(0, node)
    if parent_tag(paragraph) == "sdtContent":
        content_control = next(paragraph.iterancestors("{*}sdt"), None)
        return find_all(content_control, "sdtPr") + markers
    return markers
