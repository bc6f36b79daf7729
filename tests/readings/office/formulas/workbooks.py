"""Small workbooks for the tests of formulas and rules."""

import io
import re
import zipfile

import openpyxl

ROWS = [
    ["Item", "Region", "Count", "Price"],
    ["Bolt", "North", 4, 2.5],
    ["Nut", "South", 12, 1.25],
    ["Gear", "North", 7, 9],
    ["Cog", "East", 30, 4],
    ["Axle", "West", 3, 20],
    ["Pin", "South", 18, 0.5],
    ["Rod", "East", 9, 6],
]


def build_xlsx(cells=None, rules=(), edit=None, rows=ROWS):
    """Return a workbook of `rows` without stored results.

    `cells` maps an address, or a range with `{row}` in its content, to the content. `rules` has pairs of a range and
    a conditional format. `edit` is called with the sheet.
    """
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    for values in rows:
        sheet.append(values)
    for address, content in (cells or {}).items():
        for [cell] in sheet[address] if ":" in address else [[sheet[address]]]:
            cell.value = content.replace("{row}", str(cell.row)) if isinstance(content, str) else content
    for address, rule in rules:
        sheet.conditional_formatting.add(address, rule)
    if edit:
        edit(sheet)
    stream = io.BytesIO()
    workbook.save(stream)
    return stream.getvalue()


def store_results(data, results):
    """Return the workbook `data` with `results`, by address, as the stored results of its first sheet's formulas."""
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(stream, "w") as target:
        for name in source.namelist():
            content = source.read(name).decode()
            for address, result in results.items() if name == "xl/worksheets/sheet1.xml" else ():
                kind = ' t="str"' if isinstance(result, str) else ""
                pattern = rf'(<c r="{address}"[^>]*)>(<f>[^<]*</f>)<v ?/?>(?:</v>)?'
                content, match_count = re.subn(pattern, rf"\1{kind}>\2<v>{result}</v>", content)
                assert match_count == 1, f"{address} has no formula"
            target.writestr(name, content.replace(' fullCalcOnLoad="1"', ""))
    return stream.getvalue()
