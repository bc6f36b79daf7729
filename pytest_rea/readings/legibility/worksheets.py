"""The legibility of a workbook: what is hidden or out of view on each sheet, and its objects."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import islice

from pytest_rea.readings.legibility.boxes import Box, compute_covered_fraction
from pytest_rea.readings.legibility.cell_text import MAX_GENERAL_LENGTH, CellInspector, get_displayed_text
from pytest_rea.readings.legibility.contrast import WHITE_BACKDROP
from pytest_rea.readings.legibility.displayed_values import find_rule_defect
from pytest_rea.readings.legibility.fonts import DIGIT_WIDTH
from pytest_rea.readings.legibility.graphics import (
    MIN_COVERED_FRACTION,
    PlacedShape,
    describe_shape,
    hides_background,
    inspect_graphic,
    inspect_stacking,
)
from pytest_rea.readings.legibility.report import Defect, Report
from pytest_rea.readings.legibility.sheet_layout import SheetLayout
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.office.spreadsheet.areas import address, area_of, column_letters, column_number, position

# Content is out of view if this many points of empty space precede it: about 100 rows, or 30 columns.
MAX_VERTICAL_GAP = 1500
MAX_HORIZONTAL_GAP = 2000
# A wider column or a higher row fills much of a window. It is too large unless its text needs half of the size.
MAX_COLUMN_WIDTH = 500
MAX_ROW_HEIGHT = 200
# A narrower column shows no character.
MIN_COLUMN_WIDTH = 4
MIN_PIVOT_ROW_HEIGHT = 7


def find_reachable_end(spans: Iterable[tuple[float, float]], max_gap: float) -> float:
    """Return where the last of `spans` ends that follows the sheet's edge without a gap of over `max_gap` points."""
    end = 0.0
    for span_start, span_end in sorted(spans):
        if span_start - end > max_gap:
            break
        end = max(end, span_end)
    return end


def get_first_value(row: Json) -> object:
    """Return what identifies `row` after it has moved, or None if none of its cells has a value."""
    return row.get("label") or next((cell["value"] for cell in row["cells"].values() if "value" in cell), None)


class SheetInspector:
    """Reports the illegible content of `sheet`, which is one of the sheets of `workbook`."""

    def __init__(self, sheet: Json, workbook: Json, report: Report) -> None:
        self.sheet = sheet
        self.name = sheet["name"]
        self.report = report
        self.layout = SheetLayout(sheet, workbook)
        self.rows = [row for row in sheet["rows"] if get_first_value(row) is not None]
        self.cell_count = sum(len(row["cells"]) for row in self.rows)
        # The topmost value of each column that has one.
        self.first_values: dict[str, object] = {}
        for row in self.rows:
            if not row["cells"].keys() <= self.first_values.keys():
                values = {letters: cell["value"] for letters, cell in row["cells"].items() if "value" in cell}
                self.first_values = values | self.first_values
        self.objects = []
        for number, shape in enumerate(sheet.get("objects", ()), 1):
            if "place" in shape:
                box = self.layout.get_object_box(shape["place"])
                self.objects.append(PlacedShape(shape, f"{self.name}, object {number}", box))
        self.pivot_tables = [self.place_pivot_table(table) for table in sheet.get("pivot_tables", ())]

    def place_pivot_table(self, table: Json) -> PlacedShape:
        row, column = position(table["place"])
        output = table.get("output") or [[None]]
        x, y, *_ = self.layout.get_cell_box(row, column)
        width = self.layout.columns.measure_span(column, max(map(len, output)))
        box = Box(x, y, width, self.layout.rows.measure_span(row, len(output)))
        return PlacedShape(table | {"shape": "pivot table"}, f"{self.name}!{table['place']}", box)

    def inspect(self) -> None:
        if self.sheet.get("hidden"):
            first_value = get_first_value(self.rows[0]) if self.rows else ""
            self.report.add_item(Defect("hidden", "is on a hidden sheet"), f"sheet {self.name}", first_value)
        cell_inspector = CellInspector(self.sheet, self.layout, self.report)
        for row in self.rows:
            cell_inspector.inspect_row(row)
        for rule in self.sheet.get("conditional_formats", ()):
            self.report.add_item(find_rule_defect(rule), f"{self.name}, the conditional format of {rule['range']}", "")
        self.inspect_rule_ranges()
        self.inspect_columns()
        self.inspect_rows()
        self.inspect_objects()
        for table, location, box, _ in self.pivot_tables:
            self.report.add_item(self.find_pivot_defect(table, box), location, describe_shape(table))
        self.inspect_distances()

    def measure_longest_text(self, cells: Iterable[Json]) -> float:
        """Return an upper bound in points of the width that a program gives a column when it fits it to `cells`."""
        longest = 0.0
        for cell in cells:
            if "value" in cell:
                size = cell.get("format", {}).get("size", self.layout.default_font["size"])
                longest = max(longest, len(get_displayed_text(cell)) * size * DIGIT_WIDTH)
        return longest

    def inspect_columns(self) -> None:
        columns = self.layout.columns
        listed = {column_letters(run.first) for run in columns.runs}
        for letters in sorted(listed | self.first_values.keys(), key=column_number):
            width, container = columns.measure_span(column_number(letters)), f"{self.name} column {letters}"
            content = self.first_values.get(letters, "")
            if letters in listed or "default_width" in self.sheet:
                self.report.sizes[container] = width
            if width < MIN_COLUMN_WIDTH and letters in self.first_values:
                self.report.add_item(Defect("hidden", "is in a hidden column"), container, content)
            elif width > MAX_COLUMN_WIDTH:
                cells = (row["cells"][letters] for row in self.rows if letters in row["cells"])
                if width > 2 * self.measure_longest_text(cells):
                    self.report.add_item(Defect("too_large", f"is {round(width)} pt wide"), container, content)

    def inspect_rows(self) -> None:
        for row in self.rows:
            if row.get("hidden"):
                location = f"{self.name} row {row['row']}"
                self.report.add_item(Defect("hidden", "is in a hidden row"), location, get_first_value(row))
            elif height := row.get("height"):
                container = f"{self.name} row {row['row']}"
                self.report.sizes[container] = height
                # Wrapped text needs at most about as many points of height as it has points of width.
                if height > MAX_ROW_HEIGHT and height > self.measure_longest_text(row["cells"].values()):
                    self.report.add_item(Defect("too_large", f"is {height} pt high"), container, get_first_value(row))

    def inspect_rule_ranges(self) -> None:
        """Report the first range of a conditional format that has only empty columns. No cell's look shows it."""
        columns = list(map(column_number, self.first_values))
        for rule in () if self.pivot_tables else self.sheet.get("conditional_formats", ()):
            for cells in rule["range"].split():
                area = area_of(cells)
                if not any(column in area.columns for column in columns):
                    defect = Defect("out_of_view", "applies only to columns without content")
                    self.report.add_item(defect, f"{self.name}, the conditional format of {cells}", "")
                    return

    def count_covered_cells(self, box: Box) -> int:
        """Return how many cells with a value have their centre in `box`."""
        columns, rows = self.layout.columns, self.layout.rows
        covered_letters = []
        for letters in self.first_values:
            column = column_number(letters)
            if box.x < (columns.get_start(column) + columns.get_start(column + 1)) / 2 < box.right:
                covered_letters.append(letters)
        cell_count = 0
        first_index = bisect_left(self.rows, box.y, key=lambda row: rows.get_start(row["row"]))
        for row in islice(self.rows, first_index, None) if covered_letters else ():
            if rows.get_start(row["row"] + 1) > box.bottom:
                break
            cell_count += sum("value" in row["cells"].get(letters, ()) for letters in covered_letters)
        return cell_count

    def inspect_objects(self) -> None:
        inspect_stacking(self.objects, self.name, self.report)
        for shape, location, box, _ in self.objects:
            # An OpenDocument group or line has no size, and a text box may follow its text.
            has_size = "shapes" not in shape and "x1" not in shape and "text" not in shape
            inspect_graphic(shape, (box.width, box.height) if has_size else None, WHITE_BACKDROP, location, self.report)
            content = describe_shape(shape)
            if self.sheet.get("hidden"):
                self.report.add_item(Defect("hidden", "is on a hidden sheet"), location, content)
            covered_count = self.count_covered_cells(box) if hides_background(shape) else 0
            # Programs put a new chart over part of a table that fills the window.
            tolerated_count = self.cell_count * MIN_COVERED_FRACTION if "chart" in shape else 0
            if covered_count > tolerated_count:
                self.report.add_item(Defect("covered", f"hides {covered_count} of the cells"), location, content)

    def fits_pivot_cell(self, value: object, row: int, column: int) -> bool:
        """Return whether a pivot table's cell has room for one character of a text, or the whole part of a number."""
        length = min(len(str(int(value))), MAX_GENERAL_LENGTH) if isinstance(value, int | float) else 1
        # A column's width is rounded to a digit.
        has_width = self.layout.columns.measure_span(column) >= (length - 0.5) * self.layout.digit_width
        return has_width and self.layout.rows.measure_span(row) >= MIN_PIVOT_ROW_HEIGHT

    def find_pivot_defect(self, table: Json, box: Box) -> Defect | None:
        top, left = position(table["place"])
        if self.sheet.get("hidden"):
            return Defect("hidden", "is on a hidden sheet")
        if table.get("illegible"):
            return Defect("misleading_format", "has a cell whose font, fill or number format makes it unreadable")
        for row, values in enumerate(table.get("output", ()), top):
            for column, value in enumerate(values, left):
                if value is not None and not self.fits_pivot_cell(value, row, column):
                    return Defect("overflow", f"has no room for its cell {address(row, column)}")
        covers = [placed.painted_box for placed in self.objects if hides_background(placed.shape)]
        if compute_covered_fraction(box, covers) >= MIN_COVERED_FRACTION:
            return Defect("covered", "is behind an opaque object")
        return None

    def inspect_distances(self) -> None:
        """Report the first column, the first row and each object that is far from the sheet's other content."""
        columns, rows = self.layout.columns, self.layout.rows
        placed_shapes = self.objects + self.pivot_tables
        column_starts = {letters: columns.get_start(column_number(letters)) for letters in self.first_values}
        horizontal_spans = [
            (start, start + columns.measure_span(column_number(letters))) for letters, start in column_starts.items()
        ]
        horizontal_spans += [(placed.box.x, placed.box.right) for placed in placed_shapes]
        right = find_reachable_end(horizontal_spans, MAX_HORIZONTAL_GAP)
        row_starts = [rows.get_start(row["row"]) for row in self.rows]
        vertical_spans = [(start, start) for start in row_starts]
        vertical_spans += [(placed.box.y, placed.box.bottom) for placed in placed_shapes]
        bottom = find_reachable_end(vertical_spans, MAX_VERTICAL_GAP)

        defect = Defect("out_of_view", "is far from the other content of its sheet")
        if far_columns := [letters for letters, start in column_starts.items() if start > right]:
            letters = min(far_columns, key=column_number)
            self.report.add_item(defect, f"{self.name} column {letters}", self.first_values[letters])
        if (index := bisect_right(row_starts, bottom)) < len(row_starts):
            self.report.add_item(
                defect, f"{self.name} row {self.rows[index]['row']}", get_first_value(self.rows[index])
            )
        for shape, location, box, _ in placed_shapes:
            if box.x > right or box.y > bottom or min(box.centre) < 0:
                self.report.add_item(defect, location, describe_shape(shape))


def inspect_content(workbook: Json, report: Report) -> None:
    """Add the illegible content of `workbook`, in the spreadsheet reading, to `report`."""
    for sheet in workbook["sheets"]:
        SheetInspector(sheet, workbook, report).inspect()
