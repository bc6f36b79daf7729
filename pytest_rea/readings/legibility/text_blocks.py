"""The legibility of paragraphs and tables, which are the same in a document, a table cell and a shape."""

import math
import re
from typing import NamedTuple

from pytest_rea.readings.legibility.contrast import UNKNOWN_BACKDROP, Backdrop, apply_fill
from pytest_rea.readings.legibility.fonts import (
    LINE_HEIGHT,
    FontLimits,
    find_style_defects,
    get_font_scale,
    list_styled_texts,
    measure_text,
)
from pytest_rea.readings.legibility.report import Defect, Report
from pytest_rea.readings.normalization import Json

# As multiples of the font size.
MIN_LINE_HEIGHT, MAX_LINE_HEIGHT = 0.6, 12
MIN_LINE_WIDTH = 1.5
# A text of up to this many characters is legible in a narrower frame.
MAX_UNWRAPPED_LENGTH = 3
MIN_SHORT_LINE_WIDTH = 0.4
# In points. Text that starts further left is outside its table cell or shape, or beyond an ordinary margin.
MIN_INDENT = -144
INDENT_KEYS = ("indent", "right_indent", "section_indent", "section_right_indent")
LENGTH = re.compile(r"(-?\d+)pt")


class TextFrame(NamedTuple):
    """The area in which paragraphs are laid out. Lengths are in points, and infinite where they follow the text."""

    backdrop: Backdrop
    width: float
    limits: FontLimits
    height: float = math.inf
    is_hidden: bool = False


def list_blocks(content: Json) -> list[Json]:
    """Return the paragraphs and tables of a cell, note or shape, which has the keys of a single paragraph itself."""
    if "paragraphs" in content:
        return list(content["paragraphs"])
    return [content] if "text" in content or "rows" in content or "entries" in content else []


def get_font_size(paragraph: Json, limits: FontLimits) -> float:
    return float(paragraph.get("look", {}).get("size") or limits.default)


def measure_paragraph(paragraph: Json, frame: TextFrame) -> tuple[float, float]:
    """Return the estimated width and height of `paragraph` in `frame`, in points."""
    size = get_font_size(paragraph, frame.limits)
    scale = size * get_font_scale(paragraph.get("look", {}).get("font"))
    line_widths = [measure_text(line) * scale for line in paragraph.get("text", "").split("\n")]
    available_width = max(frame.width, size)
    line_count = sum(max(math.ceil(width / available_width), 1) for width in line_widths)
    return min(max(line_widths), available_width), line_count * compute_line_height(paragraph, frame.limits)


def compute_line_height(paragraph: Json, limits: FontLimits) -> float:
    """Return the distance in points between the lines of `paragraph`."""
    layout = paragraph.get("format", {})
    natural_height = get_font_size(paragraph, limits) * LINE_HEIGHT
    if layout.get("exact_line_height"):
        return float(layout.get("line_height", 0))
    line_height = natural_height * layout.get("line_spacing", 1) + layout.get("leading", 0)
    return float(max(line_height, layout.get("line_height", 0)))


def subtract_padding(width: float, content: Json) -> float:
    """Return `width` without the left and right `padding` of a table, cell or shape."""
    lengths = [float(length) for length in LENGTH.findall(content.get("padding", ""))]
    return width - sum(lengths[1::2])


def find_layout_defect(paragraph: Json, frame: TextFrame) -> Defect | None:
    """Return a defect if `paragraph` is hidden, or if its format and `frame` leave no room for its text."""
    layout, size = paragraph.get("format", {}), get_font_size(paragraph, frame.limits)
    if frame.is_hidden or layout.get("hidden") or layout.get("hidden_if"):
        return Defect("hidden", "is in a hidden paragraph, section, table or note")
    line_height = compute_line_height(paragraph, frame.limits)
    if not MIN_LINE_HEIGHT <= line_height / size <= MAX_LINE_HEIGHT:
        return Defect("distorted", f"has a line height of {line_height:.1f} pt")
    if layout.get("indent", 0) + min(layout.get("first_line_indent", 0), 0) < MIN_INDENT:
        return Defect("out_of_view", "is indented far to the left of its frame")
    # Word can put a paragraph in a frame of its own, whose lengths are strings.
    own_frame = layout.get("frame", {})
    height = min(frame.height, float(own_frame.get("h", math.inf)))
    if height < size * MIN_LINE_HEIGHT:
        return Defect("overflow", f"is cut off by a fixed height of {height:g} pt")
    width = float(own_frame.get("w", 0)) or frame.width
    width -= sum(max(layout.get(key, 0), 0) for key in INDENT_KEYS)
    is_short = len(paragraph["text"].strip()) <= MAX_UNWRAPPED_LENGTH
    if width < size * (MIN_SHORT_LINE_WIDTH if is_short else MIN_LINE_WIDTH):
        return Defect("distorted", f"is squeezed into a width of {max(round(width), 0)} pt")
    return None


def inspect_paragraph(paragraph: Json, frame: TextFrame, location: str, report: Report) -> None:
    text, layout = paragraph["text"], paragraph.get("format", {})
    if not text.strip():
        return
    report.add_item(find_layout_defect(paragraph, frame), location, text)
    backdrop = apply_fill(frame.backdrop, layout.get("fill"))
    styled_texts = list_styled_texts(text, paragraph.get("look", {}), paragraph.get("phrases", []))
    if "marker_look" in layout:
        styled_texts.append(("list label", layout["marker_look"]))
    for styled_text, style in styled_texts:
        # On a slide, a link has the theme's colour, which the reading omits.
        is_colour_unknown = style.get("link") and not style.get("colour")
        for defect in find_style_defects(
            style, styled_text, UNKNOWN_BACKDROP if is_colour_unknown else backdrop, frame.limits
        ):
            report.add_item(defect, location, styled_text)


def list_cell_frames(table: Json, frame: TextFrame, location: str) -> list[tuple[Json, TextFrame, str]]:
    """Return each cell of `table` with the frame of its text and its location."""
    widths = table.get("widths", [])
    # A built-in style that the file does not define may fill any cell.
    backdrop = UNKNOWN_BACKDROP if table.get("table_style") else frame.backdrop
    cell_frames = []
    for row_number, row in enumerate(table["rows"], 1):
        spans = [cell.get("merged", {}).get("columns", 1) for cell in row["cells"]]
        # Under a cell that spans rows, the reading does not tell which columns are left.
        has_known_columns = sum(spans) == len(widths) and any(widths)
        is_row_hidden = bool(frame.is_hidden or table.get("hidden") or row.get("hidden"))
        column_index = 0
        for cell_number, (cell, span) in enumerate(zip(row["cells"], spans, strict=True), 1):
            width = sum(widths[column_index : column_index + span]) if has_known_columns else frame.width
            width = subtract_padding(subtract_padding(cell.get("width", width), table), cell)
            is_clipping = row.get("exact_height") and "rows" not in cell.get("merged", {})
            cell_frame = frame._replace(
                backdrop=apply_fill(backdrop, cell.get("fill")),
                width=math.inf if cell.get("direction") else width,
                height=row.get("height", 0) if is_clipping else math.inf,
                is_hidden=is_row_hidden or column_index + 1 in table.get("hidden_columns", ()),
            )
            cell_frames.append((cell, cell_frame, f"{location}, row {row_number}, column {cell_number}"))
            column_index += span
    return cell_frames


def list_paragraph_frames(content: Json, frame: TextFrame, location: str) -> list[tuple[Json, TextFrame, str]]:
    """Return each paragraph of `content`, including those in its tables, with its frame and its location."""
    paragraph_frames = []
    for block in list_blocks(content):
        if "rows" in block:
            for cell, cell_frame, cell_location in list_cell_frames(block, frame, location):
                paragraph_frames += list_paragraph_frames(cell, cell_frame, cell_location)
        elif "entries" in block:
            heading = block | {"text": block.get("heading", "")}
            paragraph_frames += [(entry, frame, location) for entry in [heading, *block["entries"]] if "text" in entry]
        elif "text" in block:
            paragraph_frames.append((block, frame, location))
    return paragraph_frames
