"""The cells, rows and columns of a Gnumeric sheet."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from datetime import datetime

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, is_on
from pytest_rea.readings.normalization import BLACK, Budget, Json, colour, number, present
from pytest_rea.readings.office.opendocument.package import SIDES
from pytest_rea.readings.office.spreadsheet.areas import Area, column_letters, column_number
from pytest_rea.readings.office.spreadsheet.columns import ORDINARY_POINT_WIDTHS, ColumnRun, ColumnSettings, set_columns
from pytest_rea.readings.office.spreadsheet.display import Formatter, border_details, dress, format_text
from pytest_rea.readings.office.spreadsheet.formulas.syntax import Formula
from pytest_rea.readings.office.spreadsheet.grid import (
    MIN_FITTED_HEIGHT,
    FormulaCell,
    Grid,
    describe_row,
    without_default_font,
)
from pytest_rea.readings.office.spreadsheet.number_formats import tidy_code

DEFAULT_FONT = {"font": "Sans", "size": 10}
DEFAULT_COLUMN_POINTS = 48
EMPTY, BOOLEAN, NUMBERS = "10", "20", ("30", "40")
STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"?', re.DOTALL)
LINES = {"2": "medium", "3": "dash", "4": "dot", "5": "thick", "6": "double"} | dict.fromkeys(
    map(str, range(8, 14)), "dash"
)
POSITIONS = {"1": "super", "-1": "sub"}


def rgb(spelled: str) -> str:
    return "".join(f"{int(channel, 16) >> 8:02x}" for channel in spelled.split(":")[:3])


def cell_format(style: Node | None) -> Json:
    own, font = attributes(style), attributes(style, "Font")
    horizontal, vertical = (own.get(key, "").rpartition("ALIGN_")[2].lower() for key in ("HAlign", "VAlign"))
    lines = {side: attributes(style, f"StyleBorder/{side.title()}") for side in SIDES}
    lines = {side: line for side, line in lines.items() if line.get("Style", "0") != "0"}
    resolved = present(
        bold=is_on(font.get("Bold")),
        italic=is_on(font.get("Italic")),
        underline=font.get("Underline", "0") != "0" and ("double" if font["Underline"] in "24" else True),
        strike=is_on(font.get("StrikeThrough")),
        colour=colour(rgb(own.get("Fore", "0:0:0")), unless=BLACK),
        font=all_text(style, "Font"),
        size=number(font.get("Unit", 0)),
        fill=own.get("Shade", "0") != "0" and colour(rgb(own["Back"])),
        border=" ".join(lines),
        alignment=horizontal != "general" and horizontal,
        vertical=vertical != "bottom" and vertical,
        wrap=is_on(own.get("WrapText")),
        indent=int(own.get("Indent", 0)),
        rotation=int(own.get("Rotation", 0)),
        unlocked=own.get("Locked") == "0",
        number=tidy_code(own.get("Format", "")),
    )
    drawn = {
        side: (LINES.get(line["Style"], "thin"), colour(rgb(line.get("Color", "0:0:0"))))
        for side, line in lines.items()
    }
    resolved |= border_details(drawn) | present(
        position=POSITIONS.get(font.get("Script", "")),
        pattern=own.get("Shade", "0") not in ("0", "1") and own["Shade"],
        shrink=is_on(own.get("ShrinkToFit")),
        formula_hidden=is_on(own.get("Hidden")),
    )
    return without_default_font(resolved, DEFAULT_FONT)


def excel_strings(formula: str) -> str:
    return STRING.sub(lambda match: '"' + re.sub(r"\\(.)", r"\1", match[1]).replace('"', '""') + '"', formula)


def regions(sheet: Node) -> list[tuple[Area, Node | None]]:
    return [
        (
            Area(*(int(region.attrib[key]) + 1 for key in ("startRow", "startCol", "endRow", "endCol"))),
            find(region, "Style"),
        )
        for region in find_all(sheet, "Styles/StyleRegion")
    ]


class Cells:
    """Reads the sheets of one workbook, which may share formulas."""

    def __init__(self, epoch: datetime) -> None:
        self.formatter = Formatter(epoch)
        self.budget = Budget()
        self.shared: dict[str, Formula] = {}

    def fill(self, grid: Grid, sheet: Node) -> dict[tuple[int, int], str]:
        """Returns the number formats that values took from the way they were typed."""
        codes, arrays = {}, []
        for node in find_all(sheet, "Cells/Cell"):
            row, column = int(node.attrib["Row"]) + 1, int(node.attrib["Col"]) + 1
            kind, text, key = node.get("ValueType"), node.text or all_text(node), node.get("ExprID", "")
            cell: Json = {}
            if text.startswith("=") and (kind is None or key):
                self.shared[key] = grid.write_formula(cell, row, column, excel_strings(text))
                if "Rows" in node.attrib:
                    arrays.append(
                        Area(row, column, row + int(node.attrib["Rows"]) - 1, column + int(node.get("Cols", 1)) - 1)
                    )
            elif key:
                grid.write_formula(cell, row, column, self.shared[key])
            elif not text or kind == EMPTY:
                continue
            elif kind in NUMBERS:
                cell["value"] = number(text)
                codes[row, column] = node.get("ValueFormat", "")
            else:
                cell["value"] = text == "TRUE" if kind == BOOLEAN else text
                if node.get("ValueFormat", "").startswith("@["):
                    # Text in several fonts, in Gnumeric's own notation.
                    cell["phrases"] = [{"markup": node.attrib["ValueFormat"]}]
            grid.put(row, column, cell)
        for area in arrays:
            grid.mark_array(area)
        return codes

    def apply_style(self, cell: Json, own: Json, code: str) -> None:
        is_text = type(cell.get("value")) is str
        if code and type(cell.get("value")) in (int, float):
            cell |= self.formatter.number(cell["value"], code)
        elif code and is_text:
            cell |= format_text(cell["value"], code)
        dress(cell, own | present(number=tidy_code(code)), is_text)

    def apply_styles(self, grid: Grid, sheet: Node, codes: dict[tuple[int, int], str]) -> None:
        """Regions cover the whole sheet, so each one visits only the cells that exist. `codes` gains their codes."""
        rows_in: defaultdict[int, list[int]] = defaultdict(list)
        for row in sorted(grid.cells):
            for letters in grid.cells[row]:
                rows_in[column_number(letters)].append(row)
        columns = sorted(rows_in)
        # Regions do not overlap in a sound file; this bounds the work when they do.
        visits = Budget()
        for area, style in regions(sheet):
            own, link = cell_format(style), attributes(style, "HyperLink").get("target")
            own_code = attributes(style)["Format"] if "number" in own else ""
            grid.empty_formats.append((area, own))
            for column in columns[bisect_left(columns, area.left) : bisect_right(columns, area.right)]:
                rows = rows_in[column]
                covered = rows[bisect_left(rows, area.top) : bisect_right(rows, area.bottom)]
                visits.spend(len(covered) or 1)
                for row in covered:
                    cell = grid.cells[row][column_letters(column)]
                    codes[row, column] = own_code or codes.get((row, column), "")
                    self.apply_style(cell, own, codes[row, column])
                    cell |= present(link=link)

    def read_columns(self, grid: Grid, sheet: Node) -> None:
        default_width = float(attributes(sheet, "Cols").get("DefaultSizePts", DEFAULT_COLUMN_POINTS))
        runs = []
        for run in map(attributes, find_all(sheet, "Cols/ColInfo")):
            first, width = int(run["No"]) + 1, float(run.get("Unit", default_width))
            # Gnumeric widens a column by itself to fit what is typed, and never narrows one.
            if not is_on(run.get("HardSize")):
                width = min(width, default_width)
            settings = ColumnSettings(width, is_on(run.get("Hidden")), int(run.get("OutlineLevel", 0)))
            runs.append(ColumnRun(first, first + int(run.get("Count", 1)) - 1, settings))
        set_columns(grid, runs, default_width, ORDINARY_POINT_WIDTHS)

    def read_rows(self, grid: Grid, sheet: Node) -> None:
        rows = sorted(grid.cells)
        default_height = float(attributes(sheet, "Rows").get("DefaultSizePts", MIN_FITTED_HEIGHT))
        if default_height < MIN_FITTED_HEIGHT:
            grid.default_height = round(default_height)
            grid.row_details = dict.fromkeys(rows, describe_row(default_height, is_hidden=False, group=0))
        for run in map(attributes, find_all(sheet, "Rows/RowInfo")):
            height = float(run.get("Unit", default_height))
            fixed_height = height if is_on(run.get("HardSize")) or height < MIN_FITTED_HEIGHT else None
            details = describe_row(fixed_height, is_on(run.get("Hidden")), int(run.get("OutlineLevel", 0)))
            first = int(run["No"]) + 1
            after = first + int(run.get("Count", 1))
            grid.row_runs.append((range(first, after), details))
            grid.row_details |= dict.fromkeys(rows[bisect_left(rows, first) : bisect_left(rows, after)], details)

    def grid(self, sheet: Node) -> Grid:
        grid = Grid(all_text(sheet, "Name"), self.budget)
        codes = self.fill(grid, sheet)
        self.apply_styles(grid, sheet, codes)
        # Gnumeric stores no results.
        for placed in map(FormulaCell._make, grid.formulas):
            grid.uncalculated.append((placed, codes.get((placed.row, placed.column), "")))
        self.read_columns(grid, sheet)
        self.read_rows(grid, sheet)
        for merged in find_all(sheet, "MergedRegions/Merge"):
            grid.merge(all_text(merged))
        for node in find_all(sheet, "Objects/CellComment"):
            grid.annotate(node.attrib["ObjectBound"], comment=node.get("Text"))
        return grid
