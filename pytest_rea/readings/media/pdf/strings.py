"""Text from PDFium."""

import ctypes
import re
import unicodedata
from collections.abc import Callable
from typing import Any

LIGATURE = re.compile("[\ufb00-\ufb06]")
# PDFium puts one of these for a hyphen and the line's end after it.
BROKEN_WORD = re.compile("[\x02\ufffe]")


def fetched(function: Callable[..., int], *arguments: Any, encoding: str = "utf-16-le") -> str:
    """Calls one of the functions that fill a buffer, and that say how large it must be when they are given none."""
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, function.argtypes[-2]), size)  # type: ignore[attr-defined]
    text = buffer.raw.decode(encoding, errors="replace").rstrip("\0")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def plain_lines(text: str) -> list[str]:
    """A PDF holds placed glyphs, so the spaces between them and the choice of ligatures are the producer's."""
    text = LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), BROKEN_WORD.sub("-\n", text))
    lines = (" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines())
    return [line for line in lines if line]
