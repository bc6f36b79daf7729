"""The decision on whether the bars of a new chart may be vertical or horizontal."""

from collections.abc import Iterator

from pytest_rea.decisions.discovery.new_items import NewItemFinder
from pytest_rea.decisions.discovery.workbooks.object_positions import build_selector_alternatives
from pytest_rea.decisions.discovery.workbooks.workbook_edit import WorkbookEdit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.readings.office.spreadsheet.templates import OBJECT

ORIENTATIONS = {"column": "vertical", "bar": "horizontal"}


def discover_chart_orientation(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield a decision if the only new object is a column chart or a bar chart."""
    objects = [drawn for sheet in workbook.sheets for drawn in sheet.list_new_members("objects")]
    if len(objects) != 1 or objects[0].get("chart") not in ORIENTATIONS:
        return
    edit = workbook.edit
    groups = NewItemFinder(edit, [f"{OBJECT}/chart"]).find_groups(OBJECT)
    patterns = [group.pattern for group in groups if not group.earlier_values]
    if not patterns:
        return
    selectors = [f"[chart={chart_type}]" for chart_type in ORIENTATIONS]
    check = build_selector_alternatives(edit, "column-or-bar-chart", patterns, selectors)
    exemptions = [Exemption("value", f"{pattern}/chart", in_the_rest=False) for pattern in patterns]
    yield Decision(
        id=edit.build_id("new chart", "orientation"),
        kind="style",
        file=edit.versions.file,
        question=f"Must the bars of the new chart be {ORIENTATIONS[objects[0]['chart']]}, as recorded?",
        options=[
            Option("exact", "Only the recorded orientation passes."),
            Option("any", "A column chart or a bar chart passes. Other chart types fail.", exemptions, checks=[check]),
        ],
    )
