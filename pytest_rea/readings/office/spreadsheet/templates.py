"""The properties of a workbook that a request may leave unspecified. Those of cells are found from the edit itself."""

from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.item_templates import NewItemTemplate, PartTemplate
from pytest_rea.grading.traits import HarmlessChange

CELL = "/sheets/*/rows/*/cells/*"
# The start of a pattern that selects among cells.
CELLS_WITH = "/sheets/*/rows/*/cells/[*]"
OBJECT = "/sheets/*/objects/*"
WIDTHS = ("/sheets/*/columns/*/width", "/sheets/*/empty_columns/*/width", "/sheets/*/default_width")
HEIGHTS = ("/sheets/*/rows/*/height", "/sheets/*/empty_rows/*/height")
FILTERS = ("/sheets/*/filter",)


def build_pivot_template(sheet_selector: str, position_aspects: tuple[Aspect, ...]) -> NewItemTemplate:
    parts = (
        PartTemplate("position", ("/place",), position_aspects),
        PartTemplate("grand-totals", ("/totals", "/no_totals"), (Aspect.TOTAL,)),
    )
    pattern = f"/sheets/{sheet_selector}/pivot_tables/*"
    return NewItemTemplate("extras", "pivot table", pattern, parts, subject=Aspect.PIVOT_TABLE, name="layout")


NEW_ITEMS = (
    NewItemTemplate(
        "style",
        "chart",
        "/sheets/*/objects/[chart*=]",
        (
            PartTemplate("title", ("/title",), (Aspect.TITLE,)),
            PartTemplate("legend", ("/legend", "/series/*/name"), (Aspect.LEGEND,)),
            PartTemplate(
                "axis-titles", ("/axes/*/title",), (Aspect.LABEL,), aspects_if_set=(Aspect.AXIS,), must_be_quoted=True
            ),
            PartTemplate("data-labels", ("/series/*/labels",), (Aspect.LABEL,), is_extra=True),
            PartTemplate("colours", ("/series/*/colour", "/series/*/point_colours"), (Aspect.COLOUR,)),
            PartTemplate("gridlines", ("/axes/*/gridlines",), (Aspect.GRIDLINES,)),
        ),
        subject=Aspect.CHART,
    ),
    build_pivot_template("[length(rows)=0]", (Aspect.CELL_ADDRESS,)),
    # A direction can only refer to other content on the sheet.
    build_pivot_template("[length(rows)>0]", (Aspect.CELL_ADDRESS, Aspect.BELOW, Aspect.BESIDE, Aspect.RIGHT)),
    NewItemTemplate(
        "extras",
        "validation",
        "/sheets/*/validations/*",
        (
            PartTemplate("error-message", ("/error",), aspects_if_set=(Aspect.MESSAGE,)),
            PartTemplate("input-message", ("/prompt",), aspects_if_set=(Aspect.MESSAGE,)),
            PartTemplate("blanks", ("/no_blanks",), (Aspect.BLANK,)),
        ),
    ),
    NewItemTemplate(
        "name",
        "workbook",
        "",
        (
            PartTemplate("sheet-name", ("/sheets/0/name",), (Aspect.SHEET,)),
            PartTemplate("default-font", ("/default_format",), (Aspect.FONT,)),
        ),
        name="settings",
    ),
)
HARMLESS_CHANGES = (
    HarmlessChange(WIDTHS),
    HarmlessChange(HEIGHTS),
    HarmlessChange(FILTERS, is_addition=True),
    HarmlessChange((OBJECT,), is_order=True),
)
