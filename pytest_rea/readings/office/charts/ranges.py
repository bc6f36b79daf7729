"""The cells that a chart draws on, in one spelling."""

import re

SHEET = r"'(?:[^']|'')*+'"
EXCEL_RANGE = re.compile(rf"(?:({SHEET}|[^!,()']++)!)?([^!,()']++)")
OPEN_RANGE = re.compile(rf"\$?({SHEET}|[^.:' ]*+)\.([^: ]++)(?::\$?(?:{SHEET}|[^.:' ]*+)\.([^: ]++))?")


def spelled(sheet: str, first: str, last: str) -> str:
    first, last = first.replace("$", ""), last.replace("$", "")
    area = first if last in ("", first) else f"{first}:{last}"
    bare = sheet.strip("'")
    if not bare:
        return area
    return f"{bare}!{area}" if bare.isidentifier() else f"'{bare}'!{area}"


def from_excel(formula: str) -> str:
    """`('Sales'!$B$2:$B$4,Sales!$B$9)` as `Sales!B2:B4,Sales!B9`."""
    return ",".join(spelled(sheet, *area.partition(":")[::2]) for sheet, area in EXCEL_RANGE.findall(formula.strip()))


def from_open_document(addresses: str) -> str:
    """`Sales.B2:Sales.B4 Sales.B9:Sales.B9` as `Sales!B2:B4,Sales!B9`."""
    return ",".join(spelled(*found) for found in OPEN_RANGE.findall(addresses))
