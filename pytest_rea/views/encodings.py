"""Decodes text as UTF-8, or in the encoding that a check names."""

import codecs

from pytest_rea.views.limits import Unreadable

UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
BYTES_SEARCHED_FOR_NUL = 8192


class EncodingMismatch(Unreadable):
    """A file is not in the encoding that a check names. The check fails, and is not undecided."""


def is_utf8_text(data: bytes) -> bool:
    """Return whether `data` is valid UTF-8 without a NUL character."""
    try:
        return "\0" not in data.decode()
    except UnicodeDecodeError:
        return False


def decode_utf8(data: bytes) -> str:
    """Return `data` as text without a byte order mark. Raises `Unreadable` if it is not UTF-8."""
    # UTF-16 without a byte order mark may be valid UTF-8, with a NUL in every other byte.
    if (index := data.find(b"\0", 0, BYTES_SEARCHED_FOR_NUL)) >= 0:
        raise Unreadable(f"it is binary, or text in another encoding than UTF-8 (byte {index})")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Unreadable(f"it is binary, or text in another encoding than UTF-8 (byte {error.start})") from None


def identify_unicode_encoding(data: bytes, codec_name: str) -> str | None:
    """Return `UTF-8` or `UTF-16` if `data` is evidently in that encoding, which `codec_name` would garble."""
    is_wide_codec = codec_name.startswith(("utf-16", "utf-32"))
    if data.startswith(UTF_16_MARKS):
        return None if is_wide_codec else "UTF-16"
    if codec_name.startswith("utf-8") or not data or (data.isascii() and not is_wide_codec):
        return None
    return "UTF-8" if is_utf8_text(data) else None


def transcode_to_utf8(data: bytes, encoding: str) -> bytes:
    """Return the text that `data` holds in `encoding`, as UTF-8.

    Raises:
        EncodingMismatch: `data` is in another encoding.
    """
    if actual_encoding := identify_unicode_encoding(data, codecs.lookup(encoding).name):
        raise EncodingMismatch(f"it is saved as {actual_encoding}, and the check's encoding is {encoding}")
    try:
        return data.decode(encoding).encode()
    except UnicodeError as error:
        raise EncodingMismatch(f"it is not text in the check's encoding, {encoding}: {error}") from None
