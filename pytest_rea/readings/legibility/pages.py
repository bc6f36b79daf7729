"""The legibility of a text document."""

import math
from typing import NamedTuple

from pytest_rea.readings.legibility.boxes import Box, compute_covered_fraction
from pytest_rea.readings.legibility.contrast import UNKNOWN_BACKDROP, WHITE_BACKDROP, apply_fill
from pytest_rea.readings.legibility.fonts import FontLimits
from pytest_rea.readings.legibility.graphics import describe_shape, hides_background, inspect_graphic
from pytest_rea.readings.legibility.report import Defect, Report
from pytest_rea.readings.legibility.text_blocks import (
    TextFrame,
    inspect_paragraph,
    list_paragraph_frames,
    measure_paragraph,
)
from pytest_rea.readings.normalization import Json, exact_points
from pytest_rea.readings.office.document.model import HEADER_FOOTER_KEYS

FONT_LIMITS = FontLimits(minimum=5, maximum=100, default=10)
# A4, for a file that states no page size.
DEFAULT_PAGE_WIDTH, DEFAULT_PAGE_HEIGHT = 595, 842
# At least this fraction of a drawing must be on the page.
MIN_VISIBLE_FRACTION = 0.5
# Text may start this many points left of the page, since the margin of a table cell is not known.
LEFT_EDGE_TOLERANCE = 10
# A drawing in front of the text counts as covering it if it has at least this size, in points.
MIN_COVER_WIDTH, MIN_COVER_HEIGHT = 60, 10


class Page(NamedTuple):
    """The size of a section's pages and the margins beside its text, in points, and all of its `page` settings."""

    width: float
    height: float
    left_margin: float
    right_margin: float
    top_margin: float
    settings: Json

    @property
    def frame(self) -> TextFrame:
        text_width = self.width - self.left_margin - self.right_margin
        return TextFrame(apply_fill(WHITE_BACKDROP, self.settings.get("fill")), text_width, FONT_LIMITS)


def parse_page(settings: Json) -> Page:
    margins = settings.get("margins", {})
    return Page(
        width=settings.get("width") or DEFAULT_PAGE_WIDTH,
        height=settings.get("height") or DEFAULT_PAGE_HEIGHT,
        left_margin=margins.get("left", 0),
        right_margin=margins.get("right", 0),
        top_margin=margins.get("top", 0),
        settings=settings,
    )


def compute_visible_fraction(drawing: Json, page: Page) -> float:
    """Return the most of `drawing` that can be on `page`. Its paragraph's position on the page is not known."""
    width, height = drawing.get("width", 1), drawing.get("height", 1)
    # An alignment such as "center" keeps the drawing on the page.
    x, y = (offset if isinstance(offset := drawing.get(axis, 0), int | float) else 0 for axis in "xy")
    if drawing.get("x_from") != "page" and x:
        x += page.left_margin
    if drawing.get("y_from") != "page" and y < 0:
        y = min(y + page.height - page.top_margin, 0)
    return compute_covered_fraction(Box(x, y, width, height), [Box(0, 0, page.width, page.height)])


def find_position_defect(block: Json, page: Page) -> Defect | None:
    """Return a defect if the indents or the column widths of `block` put some of its content off `page`."""
    layout = block.get("format", {})
    left = page.left_margin + block.get("indent", 0) + layout.get("indent", 0)
    first_line_left = left + layout.get("first_line_indent", 0)
    last_column_left = left + sum(block.get("widths", [])[:-1])
    is_indented_off = (
        min(left, first_line_left) < -LEFT_EDGE_TOLERANCE or max(first_line_left, last_column_left) > page.width
    )
    # A floating table has coordinates, and a Word frame has them as strings.
    x, y = (str(layout.get("frame", block).get(axis, 0)) for axis in "xy")
    is_floated_off = (
        exact_points(x) > page.width or exact_points(x) < -page.width / 2 or abs(exact_points(y)) > page.height
    )
    if is_indented_off or is_floated_off or layout.get("space_before", 0) > page.height:
        return Defect("out_of_view", "is off the page")
    return None


def covers_text(drawing: Json) -> bool:
    """Return whether `drawing` is opaque, in front of the text and large enough to hide some words."""
    is_large = drawing.get("width", 0) >= MIN_COVER_WIDTH and drawing.get("height", 0) >= MIN_COVER_HEIGHT
    return drawing.get("wrap") == "in front" and is_large and hides_background(drawing)


class PageInspector:
    """Reports the illegible content of the blocks that are laid out on `page`."""

    def __init__(self, page: Page, report: Report) -> None:
        self.page = page
        self.report = report

    def inspect_text(self, content: Json, frame: TextFrame, location: str) -> None:
        """Inspect a block, header, note or shape, and everything that is anchored in its paragraphs."""
        for paragraph, paragraph_frame, paragraph_location in list_paragraph_frames(content, frame, location):
            drawings = [*paragraph.get("images", ()), *paragraph.get("objects", ())]
            for drawing in drawings:
                self.inspect_drawing(drawing, frame, f"{paragraph_location}, drawing")
            if any(drawing.get("wrap") == "behind" for drawing in drawings):
                paragraph_frame = paragraph_frame._replace(backdrop=UNKNOWN_BACKDROP)
            inspect_paragraph(paragraph, paragraph_frame, paragraph_location, self.report)
            for note in paragraph.get("notes", ()):
                note_frame = self.page.frame._replace(is_hidden=bool(note.get("hidden")))
                self.inspect_text(note, note_frame, f"{paragraph_location}, note")
            for item in [*paragraph.get("comments", ()), *paragraph.get("fields", ())]:
                if item.get("hidden"):
                    self.report.add_item(Defect("hidden", "is hidden text"), paragraph_location, item.get("text", ""))

    def inspect_drawing(self, drawing: Json, frame: TextFrame, location: str) -> None:
        if "equation" in drawing:
            inspect_paragraph(drawing | {"text": drawing["equation"]}, frame, location, self.report)
            return
        content = describe_shape(drawing)
        is_sized_by_content = "text" in drawing or "rows" in drawing or "shapes" in drawing or "x1" in drawing
        size = None if is_sized_by_content else (drawing.get("width", 0), drawing.get("height", 0))
        inspect_graphic(drawing, size, frame.backdrop, location, self.report)
        if compute_visible_fraction(drawing, self.page) < MIN_VISIBLE_FRACTION:
            self.report.add_item(Defect("out_of_view", "is off the page"), location, content)
        if covers_text(drawing):
            self.report.add_item(Defect("covered", "is in front of the text, and hides it"), location, content)
        for member in drawing.get("shapes", ()):
            # A member's position is relative to its group, and another member may be behind it.
            self.inspect_drawing(member | {"x": 0, "y": 0}, frame._replace(backdrop=UNKNOWN_BACKDROP), location)
        text_frame = TextFrame(
            apply_fill(frame.backdrop, drawing.get("fill")), drawing.get("width", math.inf), FONT_LIMITS
        )
        self.inspect_text(drawing, text_frame, location)
        if drawing.get("text", "").strip() and "height" in drawing:
            _, text_height = measure_paragraph(drawing, text_frame)
            if drawing["height"] < text_height / 2:
                self.report.add_item(Defect("overflow", "does not fit in its text box"), location, content)

    def inspect_block(self, block: Json, frame: TextFrame, location: str) -> None:
        if content := block.get("table") or block.get("text", "").strip():
            self.report.add_item(find_position_defect(block, self.page), location, content)
            if any(row.get("height", 0) > self.page.height for row in block.get("rows", ())):
                self.report.add_item(Defect("too_large", "has a row that is higher than the page"), location, content)
        self.inspect_text(block, frame, location)

    def inspect_headers(self, section: Json) -> None:
        settings = self.page.settings
        for key in HEADER_FOOTER_KEYS:
            if not section.get(key):
                continue
            kind, location = key.rpartition("_")[2], f"the {key.replace('_', ' ')}"
            frame = self.page.frame._replace(
                backdrop=apply_fill(self.page.frame.backdrop, settings.get(f"{kind}_fill")),
                height=settings.get(f"{kind}_height", math.inf),
            )
            self.inspect_block(section[key], frame, location)
            is_too_far = not 0 <= settings.get(f"{kind}_distance", 0) < self.page.height
            if is_too_far or settings.get(f"{kind}_indent", 0) > frame.width:
                self.report.add_item(Defect("out_of_view", "is off the page"), location, section[key]["text"])


def inspect_content(document: Json, report: Report) -> None:
    """Add the illegible content of `document`, in the document reading, to `report`."""
    inspector = PageInspector(parse_page(document.get("page", {})), report)
    inspector.inspect_headers(document)
    for number, block in enumerate(document["paragraphs"], 1):
        if section := block.get("section"):
            if section.get("page"):
                inspector = PageInspector(parse_page(section["page"]), report)
            inspector.inspect_headers(section)
        inspector.inspect_block(block, inspector.page.frame, f"paragraph {number}")
