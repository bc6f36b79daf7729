"""A page's form fields and annotations."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NotRequired, TypedDict, cast

import pypdfium2 as pdfium
from pypdfium2 import raw

from pytest_rea.readings.media.pdf.strings import fetched, plain_lines
from pytest_rea.readings.normalization import Json, digest, present

FIELD_TYPES = {
    raw.FPDF_FORMFIELD_PUSHBUTTON: "button",
    raw.FPDF_FORMFIELD_CHECKBOX: "check box",
    raw.FPDF_FORMFIELD_RADIOBUTTON: "radio",
    raw.FPDF_FORMFIELD_COMBOBOX: "drop-down",
    raw.FPDF_FORMFIELD_LISTBOX: "list",
    raw.FPDF_FORMFIELD_TEXTFIELD: "text",
    raw.FPDF_FORMFIELD_SIGNATURE: "signature",
}
TEXT_MARKS = ("Highlight", "Underline", "Squiggly", "StrikeOut")
# Each viewer draws these in its own way, and their fields say all that there is to see.
NOT_DRAWN = (*TEXT_MARKS, "Widget", "Text", "Link", "Popup", "FileAttachment")
UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


class Box(TypedDict):
    """In points from the lower left corner of the page before its rotation."""

    left: int
    bottom: int
    right: int
    top: int


class Field(TypedDict):
    name: str
    type: str
    value: str | bool | list[str]
    options: NotRequired[list[str]]
    read_only: NotRequired[bool]
    required: NotRequired[bool]
    hidden: NotRequired[bool]
    box: Box


class Annotation(TypedDict):
    type: str
    text: NotRequired[str]
    # The words under a highlight, an underline or a strike.
    marked: NotRequired[str]
    colour: NotRequired[str]
    # Where a link leads: an address, or a page's number.
    target: NotRequired[str | int]
    file: NotRequired[str]
    hidden: NotRequired[bool]
    box: Box


def box_of(handle: Any) -> Box:
    rectangle = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(handle, rectangle)
    left, right = sorted([round(rectangle.left), round(rectangle.right)])
    bottom, top = sorted([round(rectangle.bottom), round(rectangle.top)])
    return Box(left=left, bottom=bottom, right=right, top=top)


def field_of(form: Any, handle: Any) -> Field:
    kind = FIELD_TYPES.get(raw.FPDFAnnot_GetFormFieldType(form, handle), "unknown")
    count = raw.FPDFAnnot_GetOptionCount(form, handle)
    options = [fetched(raw.FPDFAnnot_GetOptionLabel, form, handle, index) for index in range(count)]
    value: str | bool | list[str] = fetched(raw.FPDFAnnot_GetFormFieldValue, form, handle)
    if kind == "check box":
        value = bool(raw.FPDFAnnot_IsChecked(form, handle))
    elif kind == "list":
        value = [label for index, label in enumerate(options) if raw.FPDFAnnot_IsOptionSelected(form, handle, index)]
    elif kind == "radio":
        options = [fetched(raw.FPDFAnnot_GetFormFieldExportValue, form, handle)]
        value = "" if value == "Off" else value
    flags = raw.FPDFAnnot_GetFormFieldFlags(form, handle)
    optional = present(
        options=options,
        read_only=bool(flags & raw.FPDF_FORMFLAG_READONLY),
        required=bool(flags & raw.FPDF_FORMFLAG_REQUIRED),
        hidden=bool(raw.FPDFAnnot_GetFlags(handle) & UNSEEN),
    )
    name = fetched(raw.FPDFAnnot_GetFormFieldName, form, handle)
    return cast(Field, {"name": name, "type": kind, "value": value, **optional, "box": box_of(handle)})


def marked_text(text: pdfium.PdfTextPage, handle: Any) -> str:
    lines = []
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(handle)):
        corners = raw.FS_QUADPOINTSF()
        raw.FPDFAnnot_GetAttachmentPoints(handle, index, corners)
        across = sorted([corners.x1, corners.x2, corners.x3, corners.x4])
        up = sorted([corners.y1, corners.y2, corners.y3, corners.y4])
        # Drawn in a little, since a mark often touches the letters beside it and the lines above and below.
        inset = min(up[-1] - up[0], across[-1] - across[0]) / 8
        lines += plain_lines(
            text.get_text_bounded(across[0] + inset, up[0] + inset, across[-1] - inset, up[-1] - inset)
        )
    return " ".join(lines)


def colour_of(handle: Any) -> str:
    """PDFium tells the colour only of an annotation that has no drawing, so this removes the drawing."""
    raw.FPDFAnnot_SetAP(handle, raw.FPDF_ANNOT_APPEARANCEMODE_NORMAL, None)
    parts = [ctypes.c_uint() for _ in "rgba"]
    if not raw.FPDFAnnot_GetColor(handle, raw.FPDFANNOT_COLORTYPE_Color, *parts):
        return ""
    return "#" + "".join(f"{part.value:02x}" for part in parts[:3])


def link_target(document: pdfium.PdfDocument, handle: Any) -> str | int:
    link = raw.FPDFAnnot_GetLink(handle)
    action = raw.FPDFLink_GetAction(link)
    for function, arguments in ((raw.FPDFAction_GetURIPath, [document]), (raw.FPDFAction_GetFilePath, [])):
        if action and (address := fetched(function, *arguments, action, encoding="utf-8")):
            return address
    return int(raw.FPDFDest_GetDestPageIndex(document, raw.FPDFLink_GetDest(document, link)) + 1)


def digest_attachment(handle: Any) -> str:
    """Return a digest of an attached file. pypdfium2's `get_data` would reject an empty one."""
    size = ctypes.c_ulong()
    raw.FPDFAttachment_GetFile(handle, None, 0, size)
    buffer = ctypes.create_string_buffer(size.value)
    raw.FPDFAttachment_GetFile(handle, buffer, size.value, size)
    return digest(buffer.raw)


@contextmanager
def hide_drawings(page: pdfium.PdfPage) -> Iterator[None]:
    """Hide every annotation but rectangles for a while. Each editor draws text boxes, ink and stamps its own way."""
    handles = list(
        filter(None, (raw.FPDFPage_GetAnnot(page, index) for index in range(raw.FPDFPage_GetAnnotCount(page))))
    )
    original_flags = [raw.FPDFAnnot_GetFlags(handle) for handle in handles]
    for handle in handles:
        if raw.FPDFAnnot_GetSubtype(handle) != raw.FPDF_ANNOT_SQUARE:
            raw.FPDFAnnot_SetFlags(handle, raw.FPDF_ANNOT_FLAG_HIDDEN)
    try:
        yield
    finally:
        for handle, flags in zip(handles, original_flags, strict=True):
            raw.FPDFAnnot_SetFlags(handle, flags)
            raw.FPDFPage_CloseAnnot(handle)


class Marks:
    """What lies over a page. Once it is read, PDFium draws the page with only those annotations that are drawings."""

    def __init__(self, page: pdfium.PdfPage, form: Any) -> None:
        self.page = page
        self.has_drawings = False
        self.fields: dict[str, Field] = {}
        self.annotations: list[Annotation] = []
        for index in range(raw.FPDFPage_GetAnnotCount(page)):
            if not (handle := raw.FPDFPage_GetAnnot(page, index)):
                continue
            subtype = fetched(raw.FPDFAnnot_GetStringValue, handle, b"Subtype")
            if subtype == "Widget":
                self.add_field(field_of(form, handle))
            elif subtype != "Popup":
                self.annotations.append(self.annotation(subtype, handle))
            if subtype in NOT_DRAWN:
                raw.FPDFAnnot_SetFlags(handle, raw.FPDF_ANNOT_FLAG_HIDDEN)
            else:
                self.has_drawings = True
            raw.FPDFPage_CloseAnnot(handle)

    @cached_property
    def text_page(self) -> pdfium.PdfTextPage:
        return self.page.get_textpage()

    def add_field(self, field: Field) -> None:
        """The buttons of a radio group are one field. Other boxes that share a name are numbered."""
        name = field["name"]
        if field["type"] == "radio" and "options" in self.fields.get(name, {}):
            self.fields[name]["options"] += field.get("options", [])
        elif name in self.fields:
            self.fields[f"{name} {len(self.fields)}"] = field
        else:
            self.fields[name] = field

    def annotation(self, subtype: str, handle: Any) -> Annotation:
        details: Json = {"hidden": bool(raw.FPDFAnnot_GetFlags(handle) & UNSEEN)}
        if subtype == "Link":
            details["target"] = link_target(self.page.pdf, handle)
        else:
            details["text"] = fetched(raw.FPDFAnnot_GetStringValue, handle, b"Contents")
        if subtype in TEXT_MARKS:
            details |= {"marked": marked_text(self.text_page, handle), "colour": colour_of(handle)}
        if subtype == "FileAttachment" and (attached := raw.FPDFAnnot_GetFileAttachment(handle)):
            details["file"] = digest_attachment(attached)
        name = "note" if subtype == "Text" else subtype.lower()
        return cast(Annotation, {"type": name, **present(**details), "box": box_of(handle)})
