"""The decision on the line style and the colour of new borders."""

from collections.abc import Iterator

from pytest_rea.decisions.discovery.workbooks.cell_patterns import build_cell_patterns, describe_cells
from pytest_rea.decisions.discovery.workbooks.cell_styles import get_format
from pytest_rea.decisions.discovery.workbooks.workbook_edit import WorkbookEdit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option

LINE_KEYS = ("border_style", "border_colour")
# A white line is invisible. A value with one colour for each side could contain white.
FORBIDDEN_COLOURS = {"white": "[.~=white]", "mixed": "[words(.)>1]"}


def discover_border_lines(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield a decision for each existing sheet on which cells that had no border got one."""
    for sheet in workbook.sheets:
        cells = [*sheet.reformatted_cells, *sheet.written_cells] if sheet.old else []
        cells = [cell for cell in cells if "border" in get_format(cell.new) and "border" not in get_format(cell.old)]
        if not cells:
            continue
        patterns = build_cell_patterns(sheet, cells, lambda *_: True)
        exemptions = [Exemption("value", f"{pattern}/format/{key}") for pattern in patterns for key in LINE_KEYS]
        # This makes the checks compare each format, and not quote it.
        exemptions += [exemption._replace(in_the_rest=False) for exemption in exemptions]
        scope = [f"{pattern}/format/border_colour" for pattern in patterns]
        checks = [
            workbook.edit.build_check(f"no {name} border", "count", scope=scope, matching=matching, equals=0)
            for name, matching in FORBIDDEN_COLOURS.items()
        ]
        description = "The same sides must have a border, in any line style and any one colour but white."
        yield Decision(
            id=workbook.edit.build_id(sheet.name, "border lines"),
            kind="style",
            file=workbook.versions.file,
            question=f"Does the request determine the line of the new borders of {describe_cells(sheet, cells)}?",
            options=[
                Option("exact", "Where a border is required, its style and its colour must be as recorded."),
                Option("any", description, exemptions, checks=checks),
            ],
        )
