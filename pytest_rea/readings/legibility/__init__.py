"""The `legibility` reading: the content of a file that a person could not read or find.

A `legible` check fails on each such item that neither the seed, the re-save nor the end has. Its `allow` lists causes
to accept.

Causes:
    hidden: a hidden sheet, row, column, slide, layer, object or run, or transparent text
    low_contrast: a contrast ratio below 1.45 between similar hues, or below 1.15 between most others
    too_small: text under 5 pt (6 pt on a slide), a chart under 85 by 57 pt, or a picture under 18 by 6 pt
    too_large: text over 72 pt in a cell, 100 pt in a document or 200 pt on a slide, or an excessive column or row
    symbol_font: a word or a number in a font such as Wingdings
    distorted: squeezed or struck-through text, or a picture that is cropped or stretched severely
    out_of_view: an item that is mostly off its page, or far from the rest of its sheet
    covered: an opaque object over 60% of an item
    clipped: text that a smaller column or row cuts off
    overflow: a number displayed as ###, or text that a fixed height cuts off
    misleading_format: a number format that displays nothing, another value or another sign
    restacked: two overlapping shapes in the opposite order from the end's

Limits: only PDF is rendered, so a column that cuts off a tenth of its longest text may pass. Contrast over a picture,
the fonts of charts, the positions of SVG paths and the layout of HTML are not judged.
"""

from importlib import import_module

from pytest_rea.grading.values import DeferredObject
from pytest_rea.hooks import hookimpl
from pytest_rea.readings import get_readings
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.reading import OpenFile, Reading

LEGIBILITY = "legibility"
# For each base reading, named without its edition: the module of this package that defines `inspect_content`.
INSPECTORS = {
    "spreadsheet": "worksheets",
    "document": "pages",
    "slides": "decks",
    "pdf": "pdf_pages",
    "svg": "vector_drawings",
    "html": "web_pages",
}
# Delimited text has the spreadsheet reading, but no formatting.
UNFORMATTED_KINDS = ("csv",)
OOXML_KINDS = ("xlsx", "docx", "pptx")


def get_inspector_name(reading_name: str) -> str | None:
    return INSPECTORS.get(reading_name.partition("/")[0])


def find_base_reading(file: OpenFile) -> str | None:
    """Return the name of the reading from which the legibility of `file` is computed, or None if it has none."""
    if file.kind in UNFORMATTED_KINDS:
        return None
    for name, reading in get_readings().items():
        if get_inspector_name(name) and reading.suits(file):
            return name
    return None


def has_base_reading(file: OpenFile) -> bool:
    return find_base_reading(file) is not None


def compute_legibility(base_name: str, content: Json, is_ooxml: bool = False) -> Json:
    """Return the legibility reading of a file whose reading `base_name` is `content`."""
    from pytest_rea.readings.legibility.report import Report

    report = Report(is_crop_in_percent=is_ooxml)
    import_module(f"{__name__}.{get_inspector_name(base_name)}").inspect_content(content, report)
    return report.to_json()


def count_clipped_texts(base_name: str, content: Json) -> int:
    """Return how many texts and numbers in `content`, which is in the reading `base_name`, do not fit."""
    view = compute_legibility(base_name, content)
    return len(view.get("clipped", ())) + sum(item["cause"] == "overflow" for item in view["items"])


def read_legibility(file: OpenFile) -> object:
    base_name = str(find_base_reading(file))
    content = file.read_content(base_name)
    pages = content["pages"] if get_inspector_name(base_name) == "pdf_pages" else ()
    if pages and all(isinstance(page, DeferredObject) for page in pages):
        from pytest_rea.readings.legibility.pdf_pages import LongPdfLegibility

        return LongPdfLegibility(pages)
    return compute_legibility(base_name, content, is_ooxml=file.kind in OOXML_KINDS)


@hookimpl
def rea_readings() -> list[Reading]:
    return [Reading(LEGIBILITY, has_base_reading, read_legibility, is_derived=True)]
