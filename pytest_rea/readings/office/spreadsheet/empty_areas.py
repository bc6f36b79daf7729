"""The `empty-areas` reading: the fills and borders of the cells without a value, whatever the other cells look like.

In `empty_cells`, a range continues through filled cells of the same format, so formatting one of those splits it.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator

from pytest_rea.grading.traits import Traits
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.office.spreadsheet.areas import Area, area_of, column_number, spelled_areas
from pytest_rea.readings.office.spreadsheet.empty_cells import Items, layer

EMPTY_AREAS = "empty-areas"
TRAITS = Traits(places={"/sheets/*": "sheet {1.name}", "/sheets/*/areas/*": "{1.name}, the empty cells with {2}"})


def subtract_cells(area: Area, rows_by_column: dict[int, list[int]]) -> Iterator[Area]:
    """Yield areas that cover `area` without the cells in `rows_by_column`, whose keys and lists are sorted."""
    left = area.left
    for column, rows in rows_by_column.items():
        inner_rows = (
            rows[bisect_left(rows, area.top) : bisect_right(rows, area.bottom)] if column in area.columns else []
        )
        if not inner_rows:
            continue
        if left < column:
            yield area._replace(left=left, right=column - 1)
        left, top = column + 1, area.top
        for row in (*inner_rows, area.bottom + 1):
            if top < row:
                yield Area(top, column, row - 1, column)
            top = row + 1
    if left <= area.right:
        yield area._replace(left=left)


def list_empty_areas(sheet: Json) -> dict[str, str]:
    """Return the range of each visible format that cells without a value have on `sheet`, by its description."""
    areas: defaultdict[Items, list[Area]] = defaultdict(list)
    filled_rows: defaultdict[str, list[int]] = defaultdict(list)
    for row in sheet["rows"]:
        for letters, cell in row["cells"].items():
            if cell.get("value", "") != "":
                filled_rows[letters].append(row["row"])
            elif "formula" in cell and (items := layer(cell.get("format", {}), is_shown=True)):
                areas[items].append(area_of(f"{letters}{row['row']}"))
    rows_by_column = dict(sorted((column_number(letters), rows) for letters, rows in filled_rows.items()))
    for entry in sheet.get("empty_cells", ()):
        if items := layer(entry["format"], is_shown=True):
            for area in map(area_of, entry["range"].split()):
                areas[items] += subtract_cells(area, rows_by_column)
    return {
        " and ".join(f"{key} {value}" for key, value in items): spelled_areas(each)
        for items, each in areas.items()
        if each
    }


def compute_empty_areas(workbook: Json) -> Json:
    return {"sheets": [{"name": sheet["name"], "areas": list_empty_areas(sheet)} for sheet in workbook["sheets"]]}
