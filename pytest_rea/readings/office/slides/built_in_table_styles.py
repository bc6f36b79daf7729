"""Definitions of PowerPoint's default table styles, which a file may name without defining them.

They are those of LibreOffice, which stores the result in each cell when it saves such a table.
"""

from functools import cache

from pytest_rea.readings.markup import Node
from pytest_rea.views.xml import parse_xml

NO_STYLE_ID = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
# The theme colour of each variant of Medium Style 2, by style id.
MEDIUM_STYLE_COLOURS = {
    "{073A0DAA-6AF3-43AB-8588-CEC1D06C72B9}": "dk1",
    "{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}": "accent1",
    "{21E4AEA4-8DFA-4A89-87EB-49C32662AFE0}": "accent2",
    "{F5AB1C69-6EDB-4FF4-983F-18BD219EF322}": "accent3",
    "{00A15C55-8517-42AA-B614-E9B94910E393}": "accent4",
    "{7DF18680-E054-41AD-8BC1-D1AEF772440D}": "accent5",
    "{93296810-A885-4BE3-A3E7-6D5BEEA58F35}": "accent6",
}
# The text colour of each region, and the tint of its fill in percent.
MEDIUM_STYLE_REGIONS = {
    "wholeTbl": ("dk1", 20),
    "band1H": ("dk1", 40),
    "band1V": ("dk1", 40),
    **dict.fromkeys(("firstRow", "lastRow", "firstCol", "lastCol"), ("lt1", 100)),
}
BORDER_TAGS = ("top", "right", "bottom", "left", "insideH", "insideV")
BORDER_LINE = '<ln w="12700"><solidFill><schemeClr val="lt1"/></solidFill></ln>'


@cache
def build_table_style(style_id: str) -> Node | None:
    """Return a `tblStyle` element for the built-in style `style_id`, or None if this module does not define it."""
    if style_id == NO_STYLE_ID:
        return parse_xml(b"<tblStyle/>")
    if style_id not in MEDIUM_STYLE_COLOURS:
        return None
    borders = "".join(f"<{tag}>{BORDER_LINE}</{tag}>" for tag in BORDER_TAGS)
    regions = []
    for region, (text_colour, tint_percent) in MEDIUM_STYLE_REGIONS.items():
        tint = f'<tint val="{tint_percent}%"/>' if tint_percent < 100 else ""
        fill = f'<solidFill><schemeClr val="{MEDIUM_STYLE_COLOURS[style_id]}">{tint}</schemeClr></solidFill>'
        text_style = f'<tcTxStyle><schemeClr val="{text_colour}"/></tcTxStyle>'
        cell_style = f"<tcStyle><tcBdr>{borders}</tcBdr><fill>{fill}</fill></tcStyle>"
        regions.append(f"<{region}>{text_style}{cell_style}</{region}>")
    return parse_xml(f"<tblStyle>{''.join(regions)}</tblStyle>".encode())
