"""Reads flowing OpenDocument text: the paragraphs, lists and tables of a body, cell, note or shape."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, local, parent_tag
from pytest_rea.readings.normalization import Json, colour, points, present
from pytest_rea.readings.office.blocks import build_content, build_drawing_block, build_shape_content
from pytest_rea.readings.office.opendocument.characters import pieces, plain_text
from pytest_rea.readings.office.opendocument.form_fields import FORM_FIELD_TAGS, read_form_field
from pytest_rea.readings.office.opendocument.lists import Lists, indents
from pytest_rea.readings.office.opendocument.package import Package, Properties, Styles, overlaid
from pytest_rea.readings.office.opendocument.shapes import Shapes, is_drawn
from pytest_rea.readings.office.opendocument.tables import Table
from pytest_rea.readings.office.opendocument.text_styles import compute_effective_style, compute_paragraph_format
from pytest_rea.readings.office.paragraphs import ParagraphBuilder
from pytest_rea.readings.office.text_ranges import RangeTracker

BLOCK_CONTAINER_TAGS = frozenset(
    {"section", "index-body", "index-title", "numbered-paragraph", "table-of-content", "bibliography"}
)
BOOKMARK_TAGS = ("bookmark", "bookmark-start", "reference-mark", "reference-mark-start")
RANGE_END_TAGS = ("bookmark-end", "reference-mark-end", "annotation-end")
CHANGE_TAGS = ("change", "change-start", "change-end")
# The inline elements that `add_inline_element` handles, in addition to notes, comments and drawings.
MARKER_TAGS = frozenset(
    {*BOOKMARK_TAGS, *RANGE_END_TAGS, *FORM_FIELD_TAGS, *CHANGE_TAGS, "header", "footer", "date-time"}
)
# The inline elements that contain ordinary text. Text in any other element is the result of a field.
TEXT_CONTAINER_TAGS = frozenset({"span", "a", "meta", "ruby", "ruby-base", "ruby-text", "content-control"})
VARIABLE_TAGS = ("variable-set", "variable-input", "user-field-get")
CHANGE_KINDS = {"insertion": "inserted", "deletion": "deleted"}
WRAP_MODES = {"none": "above and below", "parallel": "around", "dynamic": "around"}


@dataclass
class TrackedChanges:
    """The tracked changes of a document, and the kinds of those that contain the current position, both by id."""

    by_id: dict[str, Node] = field(default_factory=dict)
    open_kinds: dict[str, str] = field(default_factory=dict)


class FlowReader:
    """Reads one flow of text in document order.

    Args:
        package: The file that contains the text.
        styles: The styles of the part that contains the text.
        base_properties: The properties of the enclosing shape or cell, which the text inherits.
        changes: The tracked changes of the enclosing flow.
        ranges: The comment and bookmark ranges of the enclosing flow.
    """

    def __init__(
        self,
        package: Package,
        styles: Styles,
        base_properties: Properties | None = None,
        changes: TrackedChanges | None = None,
        ranges: RangeTracker | None = None,
    ) -> None:
        self.package = package
        self.styles = styles
        # A table on a slide stores the borders of a cell as paragraph properties, which the text must not inherit.
        self.base_properties = {
            key: value for key, value in (base_properties or {}).items() if not key.startswith("paragraph/border")
        }
        # The paragraph styles of a drawing shape repeat the fill of that shape.
        self.has_paragraph_fills = not any(key.startswith("graphic/") for key in self.base_properties)
        self.changes = changes or TrackedChanges()
        self.ranges = ranges or RangeTracker(package.budget)
        self.lists = Lists(styles)
        self.shapes = Shapes(package, styles, self.read_shape_content)
        self.get_effective_style = cache(self.resolve_effective_style)

    def get_display_name(self, style_name: str) -> str:
        """Return the `style` of a paragraph whose style is `style_name`. It is empty outside a document's body."""
        return ""

    def resolve_properties(self, style_name: str, level: int) -> Properties:
        """Return the properties of a paragraph that has the style `style_name` and the list depth `level`."""
        return overlaid(self.base_properties, self.styles.resolved("paragraph", style_name))

    def resolve_effective_style(self, style_name: str, level: int, span_styles: tuple[str, ...]) -> Json:
        """Return the effective style of text in such a paragraph, inside spans with `span_styles`, outermost first."""
        properties = self.resolve_properties(style_name, level)
        for span_style in span_styles:
            properties = overlaid(properties, self.styles.resolved("text", span_style))
        return compute_effective_style(properties)

    def read_blocks(self, container: Node | None, level: int = 0, list_style: str = "") -> list[Json]:
        """Return the blocks in `container`. `level` and `list_style` are those of the enclosing list, if any."""
        blocks: list[Json] = []
        for node in find_all(container, "*"):
            blocks += self.read_element(node, local(node.tag), level, list_style)
        return blocks

    def read_nested_blocks(self, container: Node | None, base_properties: Properties) -> list[Json]:
        """Return the blocks of a cell, note or shape, which is a separate flow that inherits `base_properties`."""
        # A range may continue into a table, but does not include the notes and shapes that are anchored in it.
        ranges = self.ranges if container is not None and local(container.tag) == "table-cell" else None
        return FlowReader(self.package, self.styles, base_properties, self.changes, ranges).read_blocks(container)

    def read_shape_content(self, node: Node, properties: Properties) -> Json:
        """Return the table or the text in `node`, which belongs to a shape that has `properties`."""
        if local(node.tag) == "table":
            return self.read_table(node)
        return build_shape_content(self.read_nested_blocks(node, properties))

    def read_table(self, node: Node) -> Json:
        """Return the block for the `table` element `node`."""
        return Table(node, self.shapes, self.read_nested_blocks).reading()

    def read_element(self, node: Node, tag: str, level: int, list_style: str) -> Iterator[Json]:
        """Yield the blocks for one child of a container. `tag` is the local name of `node`."""
        if tag in ("p", "h"):
            yield self.read_paragraph(node, level, list_style)
        elif tag == "list":
            for item in find_all(node, "*"):
                item_level = level + 1 if local(item.tag) == "list-item" else 0
                yield from self.read_blocks(item, item_level, attributes(node).get("style-name", list_style))
        elif tag == "table":
            yield self.read_table(node)
        elif tag in BLOCK_CONTAINER_TAGS or tag.endswith("-index"):
            section_format = self.read_section_format(node)
            for block in self.read_blocks(node, level, list_style):
                yield block | present(format=section_format | block.get("format", {}))
        elif tag in ("change-start", "change-end"):
            self.apply_change_marker(ParagraphBuilder(), tag, attributes(node).get("change-id", ""))
        elif is_drawn(node) and "anchor-type" in attributes(node) | attributes(node, "frame"):
            yield build_drawing_block(self.read_drawing(node))

    def read_section_format(self, node: Node) -> Json:
        """Return the format that the section or index `node` gives to each block in it."""
        section = attributes(node)
        properties = self.styles.resolved("section", section.get("style-name", ""))
        column_count = int(properties.get("section/columns") or 1)
        return present(
            columns=local(node.tag) == "section" and column_count > 1 and column_count,
            fill=colour(properties.get("section/background-color")),
            section_indent=points(properties.get("section/margin-left")),
            section_right_indent=points(properties.get("section/margin-right")),
            hidden=section.get("display") == "none",
        ) | (read_hiding_condition(node) if section.get("display") == "condition" else {})

    def read_paragraph(self, node: Node, level: int, list_style: str) -> Json:
        """Return the block for the `p` or `h` element `node`."""
        style_name = attributes(node).get("style-name", "")
        paragraph_format = self.read_format(node, style_name, level, list_style)
        for condition in node.iter("{*}hidden-paragraph"):
            if next(condition.iterancestors("{*}p", "{*}h")) is node:
                paragraph_format |= read_hiding_condition(condition)
        builder = ParagraphBuilder(self.ranges)
        for content, ancestors in pieces(node, self.package.budget, MARKER_TAGS):
            if isinstance(content, str):
                self.add_text(builder, content, ancestors, style_name, level)
            else:
                style = self.get_effective_style(style_name, level, list_span_styles(ancestors))
                self.add_inline_element(builder, content, style)
        if parent_tag(node) == "note-body":
            builder.strip_note_separator()
        return builder.build_block(paragraph_format, self.get_display_name(style_name))

    def read_format(self, node: Node, style_name: str, level: int, list_style: str) -> Json:
        """Return the `format` of the paragraph `node`, and count the paragraph if it is numbered."""
        properties = self.resolve_properties(style_name, level)
        definition = self.lists.definition(node, level, list_style or properties.get("list-style-name", ""))
        heading = present(heading=local(node.tag) == "h" and int(attributes(node).get("outline-level", 1)))
        label = self.lists.label(node, definition, heading)
        if level or label:
            properties = properties | self.select_list_indents(style_name, definition)
        # A gradient, hatch or picture behind a paragraph is stored like the fill of a shape.
        style_properties = self.styles.resolved("paragraph", style_name)
        has_area_fill = style_properties.get("graphic/fill") in ("gradient", "hatch", "bitmap")
        area_fill = present(fill=has_area_fill and self.has_paragraph_fills and self.shapes.fill(style_properties))
        return heading | label | compute_paragraph_format(properties) | area_fill

    def select_list_indents(self, style_name: str, definition: Node | None) -> Properties:
        """Return the indents of the list level `definition` that apply to a paragraph with the style `style_name`.

        Direct formatting overrides them, and so does a named style that itself selects the list.
        """
        overriding_styles = [self.styles.automatic.get(("paragraph", style_name))]
        named_style = self.styles.named_ancestor("paragraph", style_name)
        if "list-style-name" in self.styles.resolved("paragraph", named_style):
            overriding_styles.append(self.styles.node("paragraph", named_style))
        list_indents = indents(definition)
        for style in overriding_styles:
            for name in attributes(style, "paragraph-properties"):
                list_indents.pop(f"paragraph/{name}", None)
        return list_indents

    def add_text(
        self, builder: ParagraphBuilder, text: str, ancestors: tuple[Node, ...], style_name: str, level: int
    ) -> None:
        """Add `text` to `builder`. `ancestors` are the inline elements that contain it, outermost first."""
        style = dict(self.get_effective_style(style_name, level, list_span_styles(ancestors)))
        for change_kind in self.changes.open_kinds.values():
            style[change_kind] = True
        for node in ancestors:
            tag = local(node.tag)
            if tag == "number":
                # The cached label of a list item is not part of its text.
                return
            if tag == "a":
                style["link"] = attributes(node).get("href")
            elif tag.endswith("-ref"):
                style["field"] = "reference"
            elif tag not in TEXT_CONTAINER_TAGS:
                style["field"] = tag.removeprefix("text-")
            if tag == "hidden-text":
                style |= read_hiding_condition(node)
            elif tag in VARIABLE_TAGS and attributes(node).get("display") == "none":
                style["hidden"] = True
        builder.add_text(text, style)

    def add_inline_element(self, builder: ParagraphBuilder, node: Node, style: Json) -> None:
        """Add `node`, whose effective style is `style`. A header, footer or date field becomes a placeholder."""
        tag = local(node.tag)
        name = attributes(node).get("name")
        range_id = (tag.removesuffix("-start").removesuffix("-end"), name)
        visibility = present(hidden=style.get("hidden"))
        if is_drawn(node):
            builder.add_drawing(self.read_drawing(node) | visibility)
        elif tag == "note":
            blocks = self.read_nested_blocks(find(node, "note-body"), {})
            is_endnote = attributes(node).get("note-class") == "endnote"
            builder.add_item("notes", build_content(blocks, endnote=is_endnote) | visibility)
        elif tag == "annotation" and name is None:
            builder.add_item("comments", self.read_comment(node))
        elif tag == "annotation":
            builder.start_range("comments", self.read_comment(node), range_id)
        elif tag in BOOKMARK_TAGS:
            builder.add_bookmark(name, range_id)
        elif tag in RANGE_END_TAGS:
            self.ranges.close_range(range_id)
        elif tag in FORM_FIELD_TAGS:
            if form_field := read_form_field(node):
                builder.add_item("fields", form_field | visibility)
        elif tag in CHANGE_TAGS:
            self.apply_change_marker(builder, tag, attributes(node).get("change-id", ""))
        else:
            builder.add_text("{" + tag + "}", style)

    def read_comment(self, node: Node) -> Json:
        """Return the text, author and state of the `annotation` element `node`."""
        text = plain_text(node, self.package.budget).strip()
        is_resolved = attributes(node).get("resolved") == "true"
        return {"text": text} | present(author=all_text(node, "creator"), resolved=is_resolved)

    def apply_change_marker(self, builder: ParagraphBuilder, tag: str, change_id: str) -> None:
        """Open or close the tracked change `change_id`. If `tag` is `change`, add its deleted text to `builder`."""
        change = self.changes.by_id.get(change_id)
        if tag == "change":
            paragraphs = find_all(change, ".//p") + find_all(change, ".//h")
            lines = [all_text(node) for node in paragraphs if parent_tag(node) != "change-info"]
            self.package.budget.spend(characters=sum(map(len, lines)))
            builder.add_deletion("\n".join(lines))
        elif tag == "change-end":
            self.changes.open_kinds.pop(change_id, None)
        elif change is not None:
            self.changes.open_kinds[change_id] = CHANGE_KINDS.get(local(change.tag), "reformatted")

    def read_drawing(self, node: Node) -> Json:
        """Return the picture or shape `node` with its anchoring. An inline one has no coordinates."""
        drawing = self.shapes.shape(node)
        anchored_node = node
        if local(node.tag) == "a" and (frame := find(node, "frame")) is not None:
            anchored_node = frame
        anchor = attributes(anchored_node)
        if anchor.get("anchor-type", "as-char") == "as-char":
            return {key: value for key, value in drawing.items() if key not in ("x", "y")}
        drawing |= read_floating_position(self.shapes.properties(anchored_node))
        return drawing | present(page=int(anchor.get("anchor-page-number", 0)))


def list_span_styles(ancestors: tuple[Node, ...]) -> tuple[str, ...]:
    """Return the style names of the `span` elements among `ancestors`, outermost first."""
    return tuple(attributes(node).get("style-name", "") for node in ancestors if local(node.tag) == "span")


def read_hiding_condition(node: Node) -> Json:
    """Return the condition under which a section or a field hides text, and `hidden` if it is known to hold."""
    settings = attributes(node)
    condition = settings.get("condition", "").removeprefix("ooow:")
    is_always_true = condition.strip().lower() in ("1", "true")
    return present(hidden_if=condition, hidden=is_always_true or settings.get("is-hidden") == "true")


def read_floating_position(properties: Properties) -> Json:
    """Return how text wraps around a floating drawing, and the drawing's alignment and origin on each axis."""
    wrap = properties.get("graphic/wrap", "none")
    if wrap == "run-through":
        wrap = "behind" if properties.get("graphic/run-through") == "background" else "in front"
    position = {"wrap": WRAP_MODES.get(wrap, wrap)}
    for axis, direction in (("x", "horizontal"), ("y", "vertical")):
        alignment = properties.get(f"graphic/{direction}-pos")
        if alignment and not alignment.startswith("from-"):
            position[axis] = alignment
        origin = properties.get(f"graphic/{direction}-rel")
        if origin and origin != "paragraph":
            position[f"{axis}_from"] = origin
    return position
