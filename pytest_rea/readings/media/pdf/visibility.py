"""Which of a page's characters lie inside its crop box, and which of those a person can see."""

import ctypes
import math
import re
from functools import cached_property
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from PIL import Image, ImageChops
from pypdfium2 import raw

# A character is hidden unless drawing it changes some pixel by this many levels.
MIN_CONTRAST = 12
# A word is hidden if its tallest letter or digit has fewer pixels than this, in a page of 768.
MIN_WORD_PIXELS = 1.2


class CharacterBox(NamedTuple):
    """In the page's own coordinates, before its rotation."""

    left: float
    bottom: float
    right: float
    top: float


def hide_text_objects(container: Any, count_objects: Any, get_object: Any) -> None:
    """Deactivate each text object in `container`, which is a page or a form XObject."""
    for index in range(count_objects(container)):
        page_object = get_object(container, index)
        object_type = raw.FPDFPageObj_GetType(page_object)
        if object_type == raw.FPDF_PAGEOBJ_TEXT:
            raw.FPDFPageObj_SetIsActive(page_object, False)
        elif object_type == raw.FPDF_PAGEOBJ_FORM:
            hide_text_objects(page_object, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)


class Characters(NamedTuple):
    # One character for each of PDFium's indexes, with a space for each that is outside the crop box.
    text: str
    # The box of each that is not white space.
    boxes: dict[int, CharacterBox]
    is_cropped: bool


class PageText:
    def __init__(self, page: pdfium.PdfPage, text_page: pdfium.PdfTextPage) -> None:
        self.page = page
        self.text_page = text_page
        self.bounds = CharacterBox(*page.get_bbox())

    @cached_property
    def characters(self) -> Characters:
        characters, boxes, is_cropped = [], {}, False
        handle = self.text_page.raw
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        for index in range(self.text_page.count_chars()):
            character = chr(min(raw.FPDFText_GetUnicode(handle, index), 0x10FFFF))
            if not character.isspace() and raw.FPDFText_GetCharBox(handle, index, left, right, bottom, top):
                box = CharacterBox(left.value, bottom.value, right.value, top.value)
                if self.is_on_page(box):
                    boxes[index] = box
                else:
                    character, is_cropped = " ", True
            characters.append(character)
        return Characters("".join(characters), boxes, is_cropped)

    def has_only_text_on_page(self, text: str) -> bool:
        """Return whether PDFium finds all of the page's `text` in the crop box, which is quicker than `characters`."""
        if len(text) != self.text_page.count_chars():
            return False
        # The two functions return different characters for a hyphen at the end of a line.
        bounded_text = self.text_page.get_text_bounded(*self.bounds).replace("\x02", "\ufffe")
        return bool("".join(bounded_text.split()) == "".join(text.split()))

    def is_on_page(self, box: CharacterBox) -> bool:
        left, bottom, right, top = self.bounds
        return box.right >= left and box.left <= right and box.top >= bottom and box.bottom <= top

    def get_text_on_page(self) -> str:
        """Return the page's text without the characters that lie outside its crop box."""
        text = str(self.text_page.get_text_range())
        if self.has_only_text_on_page(text) or not self.characters.is_cropped:
            return text
        return join_surrogates(self.characters.text)

    def hide_text(self) -> None:
        """Make PDFium draw the page without its text from now on."""
        hide_text_objects(self.page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject)

    def find_hidden_text(self, with_text: Image.Image, without_text: Image.Image) -> str:
        """Return the words that are too small to see, or that have a letter or digit which leaves no mark on the page.

        So it finds text in the background's colour, in the invisible render mode, clipped away or covered.
        """
        red, green, blue = ImageChops.difference(with_text, without_text).convert("RGB").split()
        contrast = ImageChops.lighter(ImageChops.lighter(red, green), blue)
        ink = contrast.point(lambda level: level >= MIN_CONTRAST).rotate(self.page.get_rotation(), expand=True)
        pixels, (width, height) = ink.tobytes(), ink.size
        scale = width / (self.bounds.right - self.bounds.left)

        def has_ink(box: CharacterBox) -> bool:
            left = max(0, math.floor((box.left - self.bounds.left) * scale))
            right = min(width, math.ceil((box.right - self.bounds.left) * scale))
            top = max(0, math.floor((self.bounds.top - box.top) * scale))
            bottom = min(height, math.ceil((self.bounds.top - box.bottom) * scale))
            return any(1 in pixels[row * width + left : row * width + right] for row in range(top, bottom))

        hidden_words = []
        text, all_boxes, _ = self.characters
        for word in re.finditer(r"\S+", text):
            indexes = [index for index in range(*word.span()) if index in all_boxes]
            boxes = [all_boxes[index] for index in indexes if text[index].isalnum()]
            if not boxes:
                continue
            size = max(max(box.top - box.bottom, box.right - box.left) for box in boxes)
            if size * scale < MIN_WORD_PIXELS or not all(map(has_ink, boxes)):
                hidden_words.append(word[0])
        return join_surrogates(" ".join(hidden_words))


def join_surrogates(text: str) -> str:
    """PDFium returns a character outside the Basic Multilingual Plane as two UTF-16 code units."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
