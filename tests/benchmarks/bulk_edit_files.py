"""Write a capture in which an edit sorts the rows of a long file, or deletes about half of them.

Usage: python bulk_edit_files.py DIRECTORY xlsx|ods|csv|txt|docx|odt sort|delete ROW_COUNT
"""

import csv
import random
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import openpyxl

HEADER = ["Id", "Item", "Score", "Count", "Price", "Status"]
CONTENT_TYPES = """<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Override PartName="/word/document.xml"
 ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>"""
RELATIONSHIPS = """<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="rId1" Target="word/document.xml"
 Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>"""
WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def generate_rows(row_count):
    generator = random.Random(1)
    return [
        [f"ID{index:06}", f"Part {index % 97}", generator.randrange(1000), index % 13, index * 0.25, "paid"]
        for index in range(row_count)
    ]


def format_sentence(row):
    return "Order {} of {} scored {} with {} units at {} and is {}.".format(*row)


def write_xlsx(path, rows):
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("Orders")
    for row in [HEADER, *rows]:
        sheet.append(row)
    workbook.save(path)


def write_csv(path, rows):
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows([HEADER, *rows])


def write_text(path, rows):
    path.write_text("".join(f"{format_sentence(row)}\n" for row in rows))


def write_docx(path, rows):
    body = "".join(f"<w:p><w:r><w:t>{format_sentence(row)}</w:t></w:r></w:p>" for row in rows)
    document = f'<w:document xmlns:w="{WORD_NAMESPACE}"><w:body>{body}</w:body></w:document>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", CONTENT_TYPES)
        archive.writestr("_rels/.rels", RELATIONSHIPS)
        archive.writestr("word/document.xml", document)


def convert_with_libreoffice(write_source, source_suffix):
    """Return a writer that calls `write_source`, and converts its file to the format of the path's suffix."""

    def write_converted(path, rows):
        with tempfile.TemporaryDirectory() as scratch:
            source = Path(scratch, path.name).with_suffix(source_suffix)
            write_source(source, rows)
            profile = f"-env:UserInstallation={Path(scratch, 'profile').as_uri()}"
            command = ["soffice", profile, "--headless", "--convert-to", path.suffix[1:], "--outdir", path.parent]
            subprocess.run([*command, source], check=True, capture_output=True)

    return write_converted


WRITERS = {
    "xlsx": write_xlsx,
    "ods": convert_with_libreoffice(write_xlsx, ".xlsx"),
    "csv": write_csv,
    "txt": write_text,
    "docx": write_docx,
    "odt": convert_with_libreoffice(write_docx, ".docx"),
}


def write_capture(directory, suffix, edit, row_count):
    rows = generate_rows(row_count)
    edited_rows = sorted(rows, key=lambda row: -row[2]) if edit == "sort" else [row for row in rows if row[2] >= 500]
    for checkpoint, checkpoint_rows in (("seed", rows), ("end", edited_rows)):
        path = directory / checkpoint / "Documents" / f"orders.{suffix}"
        path.parent.mkdir(parents=True)
        WRITERS[suffix](path, checkpoint_rows)


if __name__ == "__main__":
    write_capture(Path(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4]))
