"""Small captures and the files in them."""

import io

import openpyxl

from pytest_rea import open_case
from tests.readings.files import docx


def write_capture(directory, seed, end, **attempts):
    """Return the case of a capture whose states are given as files by their path under Documents."""
    for state, files in {"seed": seed, "end": end, **attempts}.items():
        for name, data in files.items():
            path = directory / state.replace("_", "/") / "Documents" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data.encode() if isinstance(data, str) else data)
    return open_case(directory)


def build_workbook(rows, number_formats=None, **other_sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, sheet_rows in {"Data": rows, **other_sheets}.items():
        sheet = workbook.create_sheet(name)
        for row in sheet_rows:
            sheet.append(row)
    for address, number_format in (number_formats or {}).items():
        workbook["Data"][address].number_format = number_format
    stream = io.BytesIO()
    workbook.save(stream)
    return stream.getvalue()


def build_paragraph(text, size=11, colour="000000", indent=0):
    """Return a paragraph of a docx file. `size` and `indent` are in points."""
    run = f'<r><rPr><sz val="{round(2 * size)}"/><color val="{colour}"/></rPr><t>{text}</t></r>'
    return f'<p><pPr><ind left="{round(20 * indent)}"/></pPr>{run}</p>'


def build_document(*paragraphs):
    return docx("".join(text if text.startswith("<p>") else build_paragraph(text) for text in paragraphs))
