"""The `pdf/2` reading. It runs in a process of its own. No script in the file is run."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any, NotRequired, TypedDict, cast

import pypdfium2 as pdfium
from pypdfium2 import raw

from pytest_rea.readings.media.image.embedded_metadata import find_conflicts
from pytest_rea.readings.media.pdf.annotations import digest_attachment
from pytest_rea.readings.media.pdf.metadata import read_xmp_tags
from pytest_rea.readings.media.pdf.page_digests import compute_page_digests
from pytest_rea.readings.media.pdf.page_keys import merge_page
from pytest_rea.readings.media.pdf.pages import MAX_PAGES_IN_FULL_DETAIL, Page, PageReader
from pytest_rea.readings.media.pdf.saved_copy import SavedCopy
from pytest_rea.readings.media.pdf.strings import fetched
from pytest_rea.readings.media.regions.options import DetailOptions, parse_options
from pytest_rea.readings.normalization import Budget, Json, digest, present
from pytest_rea.views.limits import Unreadable

MAX_PAGES = 500
MAX_OUTLINE_DEPTH = 100
TAGS = ("Title", "Author", "Subject", "Keywords")
PERMISSION_BITS = {"print": 0x4, "change": 0x8, "copy": 0x10, "annotate": 0x20, "fill in": 0x100, "assemble": 0x400}
# With this in place of the machine's fonts PDFium uses its own, and draws a page alike everywhere.
NO_FONTS = raw.FPDF_SYSFONTINFO(version=1)


class Bookmark(TypedDict):
    title: str
    level: int
    page: NotRequired[int]


class Pdf(TypedDict):
    pages: list[Page]
    # Only for a long file, whose pages then lack their rendered values. `lazy_pages.py` removes it.
    page_digests: NotRequired[list[str | None]]
    outline: NotRequired[list[Bookmark]]
    tags: NotRequired[dict[str, str]]
    # The values in XMP that `tags` lacks.
    conflicting_tags: NotRequired[dict[str, str]]
    attachments: NotRequired[list[dict[str, str]]]
    scripts: NotRequired[list[str]]
    signatures: NotRequired[int]
    encrypted: NotRequired[bool]
    forbidden: NotRequired[list[str]]


@contextmanager
def open_document(data: bytes) -> Iterator[pdfium.PdfDocument]:
    """Yield the document of `data`, and convert PDFium's errors to `Unreadable`."""
    raw.FPDF_SetSystemFontInfo(NO_FONTS)
    try:
        yield pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise Unreadable("it needs a password") from None
        raise Unreadable(f"it is damaged: {error}") from None


@contextmanager
def open_form(document: pdfium.PdfDocument) -> Iterator[Any]:
    # Without a script platform among these callbacks, PDFium has nothing to run a script with.
    callbacks = raw.FPDF_FORMFILLINFO(version=2)
    form = raw.FPDFDOC_InitFormFillEnvironment(document, callbacks)
    try:
        yield form
    finally:
        raw.FPDFDOC_ExitFormFillEnvironment(form)


def read_rendered_pages(document: pdfium.PdfDocument, form: Any, options: DetailOptions) -> Json:
    budget, pages = Budget(), []
    for index in range(len(document)):
        with closing(PageReader(document, index, form, budget)) as reader:
            known = reader.read_known(None)
            pages.append(merge_page(known, reader.compute_renderings([options.select_page(index + 1)])[0]))
    return {"pages": pages}


def read_unrendered_pages(document: pdfium.PdfDocument, form: Any, copy: SavedCopy) -> Json:
    budget, pages, digests = Budget(), [], []
    for index, page_digest in enumerate(compute_page_digests(copy, len(document))):
        with closing(PageReader(document, index, form, budget)) as reader:
            pages.append(reader.read_known(page_digest))
            digests.append(reader.get_complete_digest(page_digest))
    return {"pages": pages, "page_digests": digests}


def outline_of(document: pdfium.PdfDocument) -> Iterator[Bookmark]:
    for item in document.get_toc(max_depth=MAX_OUTLINE_DEPTH + 1):
        if item.level == MAX_OUTLINE_DEPTH:
            raise Unreadable(f"its bookmarks are nested more than {MAX_OUTLINE_DEPTH} deep")
        bookmark = Bookmark(title=item.get_title(), level=item.level + 1)
        if (destination := item.get_dest()) and (index := destination.get_index()) is not None:
            bookmark["page"] = index + 1
        yield bookmark


def scripts_of(document: pdfium.PdfDocument) -> Iterator[str]:
    for index in range(raw.FPDFDoc_GetJavaScriptActionCount(document)):
        action = raw.FPDFDoc_GetJavaScriptAction(document, index)
        yield digest(fetched(raw.FPDFJavaScriptAction_GetScript, action).encode())


def attachments_of(document: pdfium.PdfDocument) -> Iterator[dict[str, str]]:
    for attached in map(document.get_attachment, range(document.count_attachments())):
        yield {"name": attached.get_name(), "content": digest_attachment(attached)}


def read_document(document: pdfium.PdfDocument, options: DetailOptions) -> Pdf:
    if len(document) > MAX_PAGES:
        raise Unreadable(f"it has more than {MAX_PAGES} pages")
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        raise Unreadable("it is an XFA form, whose pages only a script can lay out")
    copy = SavedCopy(document)
    xmp_tags = read_xmp_tags(copy.data)
    with open_form(document) as form:
        # A short document is quicker to render than to open a second time.
        is_long = len(document) > MAX_PAGES_IN_FULL_DETAIL
        pages = read_unrendered_pages(document, form, copy) if is_long else read_rendered_pages(document, form, options)
    allowed = raw.FPDF_GetDocUserPermissions(document)
    tags = present(**{tag.lower(): fetched(raw.FPDF_GetMetaText, document, tag.encode()) for tag in TAGS})
    optional = present(
        outline=list(outline_of(document)),
        tags=tags,
        # XMP calls the subject a description.
        conflicting_tags=find_conflicts(tags | {"description": tags.get("subject", "")}, [xmp_tags]),
        attachments=list(attachments_of(document)),
        scripts=list(scripts_of(document)),
        signatures=raw.FPDF_GetSignatureCount(document),
        encrypted=raw.FPDF_GetSecurityHandlerRevision(document) >= 0,
        forbidden=[name for name, bit in PERMISSION_BITS.items() if not allowed & bit],
    )
    return cast(Pdf, pages | optional)


def read(data: bytes, options: Mapping[str, Any] | None = None) -> Pdf:
    with open_document(data) as document:
        return read_document(document, parse_options(options))
