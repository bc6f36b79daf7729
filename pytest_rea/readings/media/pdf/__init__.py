"""The `pdf/2` and `pdf_text` readings, which need the extra `pdf`. A file's scripts are never run.

Keys:
    file: pages, outline, tags, conflicting_tags, attachments, scripts, signatures, encrypted, forbidden
    page: heading, width, height, rotation, text, hidden_text, fields, annotations, likeness
    field: name, type, value, box, options, read_only, required
    annotation: type, box, text, marked, colour, target

A page's `text` is on one line. Drafts allow its `likeness` a distance of 16. The options `detail`, `regions` and
`ignored_regions` are those of `image/3`, in points and with a `page`. With `allows_shift`, content may be three points
off, as it is after printing to another PDF.

`pdf_text` has the `text` of all pages without page numbers, and each page's `sorted_words`. Its option `ties` lists
groups of row texts whose order is free.

Not visible: the producer and dates, fonts and drawing commands beyond the likeness, content outside the crop box,
structure tags, viewer settings, an annotation's author, and whether a signature is valid.

In a file of over 50 pages, a page is rendered only when a check needs it, and cached by a digest of its content and
resources. Two pages with the same digest are equal without being rendered.

Limits: 500 pages, and 100 s of CPU time and 4 GiB to decode. A file that needs a password and an XFA form are not read.
"""

from functools import cache
from typing import TYPE_CHECKING

from pytest_rea.grading.detail_grids import NEAR_DETAIL
from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.media.pdf.tied_rows import get_ties_model, restore_tie_order
from pytest_rea.readings.media.regions import get_options_model
from pytest_rea.readings.reading import Extra, OpenFile, Reading

if TYPE_CHECKING:
    from pydantic import BaseModel

TRAITS = Traits(
    name_keys=("name", "heading", "title", "text"),
    places={
        "/pages/*": "page {1}",
        "/pages/*/fields/*": "the field {2.name} on page {1}",
        "/pages/*/annotations/*": "the {2.type} annotation on page {1}",
        "/pages/*/regions/*": "edited region {2} on page {1}",
        "/outline/*": "the bookmark {1.title}",
    },
    unordered=("/pages/*/fields/*", "/pages/*/annotations/*", "/attachments/*"),
    derived=("/pages/*/heading",),
    choices={
        "/outline": "bookmarks",
        "/tags": "tags",
        "/conflicting_tags": "tags",
        "/pages/*/label": "page-labels",
    },
    near={
        "/pages/*/likeness": 16,
        "/pages/*/detail": NEAR_DETAIL,
        "/pages/*/regions/*": NEAR_DETAIL,
        "/pages/*/width": 1.5,
        "/pages/*/height": 1.5,
        "/pages/*/fields/*/box/*": 2,
        "/pages/*/annotations/*/box/*": 6,
    },
)
PDF_TEXT = "pdf_text"
EXTRA = Extra("pdf", ("pypdfium2",))


def is_pdf(file: OpenFile) -> bool:
    return file.data[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-")


def read(file: OpenFile) -> object:
    from pytest_rea.readings.media.pdf.lazy_pages import read_pdf

    return read_pdf(file)


def read_text(file: OpenFile) -> object:
    """Return the text of all pages as one, without the page numbers that start or end them, and each page's words."""
    texts, sorted_words = [], []
    pdf_options = {name: value for name, value in file.options.items() if name != "ties"}
    for number, page in enumerate(file.read_content("pdf/2", pdf_options)["pages"], 1):
        words = page["text"].split()
        sorted_words.append(" ".join(sorted(words)))
        labels = (str(number), page.get("label"))
        if words and words[-1] in labels:
            words.pop()
        elif words and words[0] in labels:
            words.pop(0)
        texts += words
    text = restore_tie_order(" ".join(texts), file.options.get("ties", ()))
    return {"text": text, "sorted_words": sorted_words, "is_reordered": text != " ".join(texts)}


@cache
def build_text_options_model() -> type[BaseModel]:
    """Return the model of the options of `pdf_text`, which are `ties` and those of `pdf/2`."""
    from pydantic import create_model

    return create_model("TextOptionsModel", __base__=(get_ties_model(), get_options_model()))


@hookimpl
def rea_readings() -> list[Reading]:
    return [
        Reading("pdf/2", is_pdf, read, TRAITS, extra=EXTRA, options_model=get_options_model),
        Reading(PDF_TEXT, is_pdf, read_text, extra=EXTRA, is_derived=True, options_model=build_text_options_model),
    ]
