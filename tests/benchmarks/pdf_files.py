"""Write a capture in which an edit changes one page of a long PDF. LibreOffice exports the seed, and PDFium edits it.

Usage: python pdf_files.py DIRECTORY rotate|delete|redact PAGE_COUNT

The homes `right` and `wrong` are written beside DIRECTORY. Their pages are copied into a new file, with new numbers
for all objects. `wrong` also has a black rectangle on another page.
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

import pypdfium2 as pdfium
from documents import GOODS, MAKES, TOWNS
from pypdfium2 import raw

FILE = "Documents/manual.pdf"
LINES_PER_PAGE, WORDS_PER_LINE = 50, 12
EDITED_INDEX = 6


def export_seed(page_count):
    generator = random.Random(1)
    lines = [
        " ".join([str(index), *generator.choices([*GOODS, *MAKES, *TOWNS], k=WORDS_PER_LINE)])
        for index in range(page_count * LINES_PER_PAGE * 2)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "manual.txt")
        source.write_text("\n".join(lines))
        profile = f"-env:UserInstallation={Path(scratch, 'profile').as_uri()}"
        export_filter = f'pdf:writer_pdf_Export:{{"PageRange":{{"type":"string","value":"1-{page_count}"}}}}'
        command = ["soffice", profile, "--headless", "--convert-to", export_filter, "--outdir", scratch, source]
        subprocess.run(command, check=True, capture_output=True)
        return source.with_suffix(".pdf").read_bytes()


def draw_rectangle(page):
    rectangle = raw.FPDFPageObj_CreateNewRect(100, 500, 120, 30)
    raw.FPDFPageObj_SetFillColor(rectangle, 0, 0, 0, 255)
    raw.FPDFPath_SetDrawMode(rectangle, raw.FPDF_FILLMODE_WINDING, False)
    raw.FPDFPage_InsertObject(page, rectangle)
    page.gen_content()


EDITS = {
    "rotate": lambda document: document[EDITED_INDEX].set_rotation(90),
    "delete": lambda document: document.del_page(EDITED_INDEX),
    "redact": lambda document: draw_rectangle(document[EDITED_INDEX]),
}


def save_document(document, home):
    (home / FILE).parent.mkdir(parents=True)
    document.save(home / FILE)


def write_capture(directory, edit, page_count):
    # Without tags and bookmarks, which a copy of the pages would lose.
    seed = pdfium.PdfDocument.new()
    seed.import_pages(pdfium.PdfDocument(export_seed(page_count)))
    save_document(seed, directory / "seed")
    end = pdfium.PdfDocument(directory / "seed" / FILE)
    EDITS[edit](end)
    save_document(end, directory / "end")
    attempt = pdfium.PdfDocument.new()
    attempt.import_pages(pdfium.PdfDocument(directory / "end" / FILE))
    save_document(attempt, directory.with_name("right"))
    draw_rectangle(attempt[page_count // 2])
    save_document(attempt, directory.with_name("wrong"))


if __name__ == "__main__":
    write_capture(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
