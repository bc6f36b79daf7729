"""The legibility of a worksheet's cells: their style, their displayed value, and whether they fit."""

import math
import re
from collections import defaultdict
from typing import NamedTuple

from pytest_rea.grading.colours import HEX_COLOUR
from pytest_rea.readings.legibility.contrast import UNKNOWN_BACKDROP, WHITE_BACKDROP, Backdrop, blend_colours
from pytest_rea.readings.legibility.displayed_values import find_display_defect, find_format_colour
from pytest_rea.readings.legibility.fonts import (
    DIGIT_WIDTH,
    LINE_HEIGHT,
    FontLimits,
    find_style_defects,
    get_font_scale,
    list_styled_texts,
    measure_text,
)
from pytest_rea.readings.legibility.report import Defect, Report
from pytest_rea.readings.legibility.sheet_layout import DEFAULT_FONT_SIZE, SheetLayout
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.office.spreadsheet.areas import area_of, column_number
from pytest_rea.readings.office.spreadsheet.number_formats import TIMESTAMP

FONT_LIMITS = FontLimits(minimum=5, maximum=72, default=DEFAULT_FONT_SIZE)
NO_FORMAT: Json = {}
# The fraction of a cell that a pattern draws in its foreground colour, by the start of its name.
PATTERN_DENSITIES = {"darkGray": 0.75, "darkTrellis": 0.75, "dark": 0.5, "medium": 0.5, "light": 0.25, "gray": 0.1}
# Estimated widths are reduced by this factor, so that a column that a program fitted never counts as too narrow.
WIDTH_MARGIN = 0.95
# A row cuts off its text if it is lower than the text by more than this fraction of a line.
MAX_CLIPPED_LINE_FRACTION = 0.45
# Programs round a number in the general format to fit its column. It must keep this many decimals.
MIN_GENERAL_DECIMALS = 2
# A longer number in the general format changes to scientific notation.
MAX_GENERAL_LENGTH = 7
# The least space in points that programs leave beside a cell's text, on both sides together.
CELL_PADDING = 2
# An attribute, its value and its range of bytes, as in `[color=ffx00x00:2:5]`.
GNUMERIC_MARKUP = re.compile(r"\[(color|size|family)=([^:\]]*):(\d+):(\d+)\]")
PANGO_UNITS_PER_POINT = 1024


class CellStyle(NamedTuple):
    """What the cells with one format and one conditional look share.

    Attributes:
        font: The effective format, including the workbook's default font and the conditional look.
        backdrop: What is behind the text.
        scale: The points in one unit of `measure_text`, which no character exceeds.
        indent: In points.
        is_plain: Whether any text is legible in this style, given enough room.
    """

    font: Json
    backdrop: Backdrop
    scale: float
    indent: float
    is_plain: bool


def compute_cell_backdrop(font: Json) -> Backdrop:
    fill, pattern = font.get("fill"), font.get("pattern", "")
    if font.get("unknown"):
        return UNKNOWN_BACKDROP
    colours = HEX_COLOUR.findall(f"{fill} {pattern}")
    density = next((value for name, value in PATTERN_DENSITIES.items() if pattern.startswith(name)), None)
    if density and len(colours) == 2:
        return (blend_colours(colours[0], colours[1], 1 - density),)
    return tuple(colours) or WHITE_BACKDROP


def get_displayed_text(cell: Json) -> str:
    """Return the text that must fit in `cell`. A number in the general format is in its shortest legible form."""
    value = cell["value"]
    if "text" in cell and not cell["text"].startswith(f"{value} as "):
        return str(cell["text"])
    if isinstance(value, float) and "number" not in cell.get("format", NO_FORMAT):
        value = round(value, MIN_GENERAL_DECIMALS)
    return value if isinstance(value, str) else str(value)[:MAX_GENERAL_LENGTH]


def list_phrases(cell: Json) -> list[Json]:
    """Return the phrases of `cell`. Gnumeric's markup becomes a phrase for each colour, size and font in it."""
    phrases = []
    for phrase in cell.get("phrases", ()):
        if "markup" not in phrase:
            phrases.append(phrase)
            continue
        encoded_text = str(cell["value"]).encode(errors="replace")
        for name, setting, start, end in GNUMERIC_MARKUP.findall(phrase["markup"]):
            text = encoded_text[int(start) : int(end)].decode(errors="ignore")
            if name == "color":
                phrases.append({"text": text, "colour": "#" + setting.replace("x", "")})
            elif name == "family":
                phrases.append({"text": text, "font": setting})
            elif setting.isdigit():
                phrases.append({"text": text, "size": int(setting) / PANGO_UNITS_PER_POINT})
    return phrases


def is_numeric(cell: Json) -> bool:
    """Return whether `cell` holds a number or a date, which is displayed as ### if it does not fit."""
    value = cell["value"]
    if isinstance(value, str):
        return not cell.get("is_text") and TIMESTAMP.fullmatch(value) is not None
    return not isinstance(value, bool)


def has_illegible_format(cell: Json) -> bool:
    """Return whether `cell`, which has a `value`, is illegible in any column. A pivot table reports this."""
    font = cell.get("format", NO_FORMAT) | cell.get("look", NO_FORMAT)
    code = font.get("number", "")
    if colour := find_format_colour(code, cell["value"]):
        font["colour"] = colour
    defects = find_style_defects(font, str(cell["value"]), compute_cell_backdrop(font), FONT_LIMITS)
    if any(not defect.is_legible for defect in defects):
        return True
    return "text" in cell and find_display_defect(cell, code) is not None


class CellInspector:
    """Reports the illegible cells of `sheet`."""

    def __init__(self, sheet: Json, layout: SheetLayout, report: Report) -> None:
        self.name = sheet["name"]
        self.layout = layout
        self.report = report
        # By the ids of a format and a look, which many cells share.
        self.styles: dict[tuple[int, int], CellStyle] = {}
        self.styles_by_content: dict[str, CellStyle] = {}
        self.widths: dict[str, float] = {}
        # By column, the ids of the cells without defects. The reading uses one object for many equal cells.
        self.legible_ids: defaultdict[str, set[int]] = defaultdict(set)
        self.clipped_containers: set[str] = set()
        self.styled_tables = [area_of(table["range"]) for table in sheet.get("tables", ()) if table.get("style")]

    def build_style(self, own_format: Json, look: Json) -> CellStyle:
        font = self.layout.default_font | own_format | look
        backdrop = compute_cell_backdrop(font)
        scale = font["size"] * get_font_scale(font.get("font")) * WIDTH_MARGIN
        indent = font.get("indent", 0) * self.layout.indent_unit
        has_defect = any(find_style_defects(font, "text", backdrop, FONT_LIMITS))
        return CellStyle(font, backdrop, scale, indent, not has_defect and "[" not in font.get("number", ""))

    def get_style(self, cell: Json) -> CellStyle:
        own_format, look = cell.get("format", NO_FORMAT), cell.get("look", NO_FORMAT)
        key = id(own_format), id(look)
        if key not in self.styles:
            content = f"{own_format}{look}"
            if content not in self.styles_by_content:
                self.styles_by_content[content] = self.build_style(own_format, look)
            self.styles[key] = self.styles_by_content[content]
        return self.styles[key]

    def inspect_row(self, row: Json) -> None:
        """Inspect the cells of `row`. Those of a hidden row or column are not measured."""
        has_height = "height" in row and not row.get("hidden")
        for letters, cell in row["cells"].items():
            if "value" not in cell:
                continue
            legible_ids = self.legible_ids[letters]
            if id(cell) not in legible_ids and self.inspect_cell(row, letters, cell):
                legible_ids.add(id(cell))
            if has_height and self.widths[letters]:
                self.inspect_height(row, letters, get_displayed_text(cell), self.get_style(cell))

    def inspect_cell(self, row: Json, letters: str, cell: Json) -> bool:
        """Report the defects of `cell`, apart from its height. Return whether it has none in any row of its column."""
        style = self.get_style(cell)
        is_legible = style.is_plain and "phrases" not in cell
        if not is_legible:
            self.inspect_style(cell, style, row["row"], letters)
        if "text" in cell and (defect := find_display_defect(cell, style.font.get("number", ""))):
            self.report.add_item(defect, f"{self.name}!{letters}{row['row']}", cell["value"])
            is_legible = False
        if letters not in self.widths:
            self.widths[letters] = self.layout.columns.measure_span(column_number(letters))
        room = self.widths[letters] - style.indent - CELL_PADDING
        is_general_number = "text" not in cell and not isinstance(cell["value"], str)
        if is_general_number and MAX_GENERAL_LENGTH * DIGIT_WIDTH * style.scale <= room:
            return is_legible
        text = get_displayed_text(cell)
        # No character is wider than 1, and counting them is quicker than measuring them.
        if not self.widths[letters] or len(text) * style.scale <= room or measure_text(text) * style.scale <= room:
            return is_legible
        self.inspect_width(row, letters, text, style)
        return False

    def inspect_style(self, cell: Json, style: CellStyle, row_number: int, letters: str) -> None:
        font, backdrop, text = style.font, style.backdrop, str(cell["value"])
        if colour := find_format_colour(font.get("number", ""), cell["value"]):
            font = font | {"colour": colour}
        if "fill" not in font and self.is_in_styled_header(row_number, column_number(letters)):
            backdrop = UNKNOWN_BACKDROP
        for styled_text, text_style in list_styled_texts(text, font, list_phrases(cell)):
            for defect in find_style_defects(text_style, styled_text, backdrop, FONT_LIMITS):
                self.report.add_item(defect, f"{self.name}!{letters}{row_number}", styled_text)

    def is_in_styled_header(self, row_number: int, column: int) -> bool:
        """Return whether a table style, whose colours the file does not store, may fill this cell."""
        return any(row_number == area.top and column in area.columns for area in self.styled_tables)

    def measure_cell_width(self, cell: Json, letters: str) -> float:
        """Return the most room in points that `cell` may have for its text. The reading rounds a column's width."""
        width = self.widths[letters]
        if "merged" in cell:
            width = self.layout.columns.measure_span(column_number(letters), cell["merged"].get("columns", 1))
        return max(width + self.layout.width_unit / 2 - CELL_PADDING, 1)

    def measure_overflow_room(self, row: Json, letters: str, alignment: str | None) -> float:
        """Return the width of the empty cells beside a cell, into which its text may extend."""
        column, columns = column_number(letters), self.layout.columns
        filled = [column_number(other) for other, cell in row["cells"].items() if "value" in cell]
        previous = max((other for other in filled if other < column), default=0)
        following = min((other for other in filled if other > column), default=None)
        left_room = columns.measure_span(previous + 1, column - previous - 1)
        right_room = math.inf if following is None else columns.measure_span(column + 1, following - column - 1)
        if alignment == "center":
            return 2 * min(left_room, right_room)
        return left_room if alignment == "right" else right_room

    def inspect_width(self, row: Json, letters: str, text: str, style: CellStyle) -> None:
        """Report the cell in the column `letters` of `row` if its displayed `text` does not fit."""
        cell, font = row["cells"][letters], style.font
        container = f"{self.name} column {letters}"
        is_number = is_numeric(cell)
        if not (is_number or style.indent or font.get("shrink")) and container in self.clipped_containers:
            return
        width = self.measure_cell_width(cell, letters) - style.indent
        pieces = text.split() if font.get("wrap") and not is_number else text.splitlines()
        text_width = max(map(measure_text, pieces), default=0) * style.scale
        if font.get("rotation"):
            text_width = min(text_width, style.scale)
        if text_width <= width:
            return
        location = f"{self.name}!{letters}{row['row']}"
        if width <= 0:
            self.report.add_item(Defect("overflow", "is indented out of its cell"), location, cell["value"])
        elif font.get("shrink") and not font.get("wrap"):
            if (size := font["size"] * width / text_width) < FONT_LIMITS.minimum:
                self.report.add_item(Defect("too_small", f"is shrunk to {size:.1f} pt"), location, cell["value"])
        elif is_number:
            defect = Defect("overflow", "is too wide for its column, and is displayed as ### or rounded")
            self.report.add_item(defect, location, cell["value"])
        elif container not in self.clipped_containers:
            if not font.get("wrap") and "merged" not in cell:
                width += self.measure_overflow_room(row, letters, font.get("alignment"))
            if text_width > width:
                self.clipped_containers.add(container)
                default_width = self.layout.narrowest_default_width
                self.report.add_clipped(location, text, container, self.widths[letters], default_width)

    def inspect_height(self, row: Json, letters: str, text: str, style: CellStyle) -> None:
        """Report the cell in the column `letters` of `row` if the row's set height cuts off its `text`."""
        cell, font = row["cells"][letters], style.font
        line_count = text.count("\n") + 1
        if font.get("wrap"):
            width = self.measure_cell_width(cell, letters)
            line_count = sum(math.ceil(measure_text(line) * style.scale / width) or 1 for line in text.split("\n"))
        line_height = font["size"] * LINE_HEIGHT
        needed_height = (line_count - MAX_CLIPPED_LINE_FRACTION) * line_height
        if row["height"] >= needed_height:
            return
        container = f"{self.name} row {row['row']}"
        height = self.layout.rows.measure_span(row["row"], cell.get("merged", NO_FORMAT).get("rows", 1))
        if height < needed_height and container not in self.clipped_containers:
            self.clipped_containers.add(container)
            location = f"{self.name}!{letters}{row['row']}"
            self.report.add_clipped(location, text, container, row["height"], line_count * line_height)
