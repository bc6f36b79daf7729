"""Decodes pictures with Pillow, within limits on their size."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from pytest_rea.readings.normalization import digest
from pytest_rea.views.faults import is_raised_within
from pytest_rea.views.limits import Unreadable

FORMATS = ("PNG", "JPEG", "GIF", "TIFF", "WEBP", "BMP")
MAX_PIXELS = 64_000_000
MAX_PIXELS_IN_FILE = 1_000_000_000
TOO_LARGE = f"a picture has more than {MAX_PIXELS:,} pixels"
DECODING_ERRORS = (OSError, SyntaxError, EOFError, struct.error)
DEEP_MODES = ("I", "F", "I;16", "I;16B", "I;16L")


@contextmanager
def decoding() -> Iterator[None]:
    """Convert the exceptions with which Pillow reports a damaged or oversized picture to `Unreadable`."""
    try:
        # Pillow warns of large pictures and odd metadata. The limits here are our own.
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError:
        raise Unreadable(TOO_LARGE) from None
    except UnidentifiedImageError:
        raise Unreadable("a picture is damaged or in an unknown format") from None
    except DECODING_ERRORS as error:
        raise Unreadable(f"a picture is damaged: {error}") from None
    except (TypeError, AttributeError) as error:
        # Pillow raises these on a TIFF or EXIF tag of the wrong type. Outside Pillow, they mean a wrong call.
        if not is_raised_within(error, "PIL"):
            raise
        raise Unreadable(f"a picture is damaged: {error}") from None


def open_picture(data: bytes) -> Image.Image:
    return Image.open(io.BytesIO(data), formats=FORMATS)


def normalize_frame(frame: Image.Image) -> Image.Image:
    upright = ImageOps.exif_transpose(frame)
    # Conversion would clip deep samples to 8 bits.
    return upright if upright.mode in DEEP_MODES else upright.convert("RGBA")


class Decoder:
    """Decodes one file's pictures, each only once its stated size is known to be within the limits."""

    def __init__(self) -> None:
        self.pixels = 0

    def check_size(self, width: int, height: int) -> None:
        self.pixels += width * height
        if width * height > MAX_PIXELS:
            raise Unreadable(TOO_LARGE)
        if self.pixels > MAX_PIXELS_IN_FILE:
            raise Unreadable(f"its pictures have more than {MAX_PIXELS_IN_FILE:,} pixels in all")

    def iterate_stored_frames(self, data: bytes) -> Iterator[Image.Image]:
        """Yield the undecoded frames of `data`. Call this inside `decoding`."""
        for frame in ImageSequence.Iterator(open_picture(data)):
            self.check_size(*frame.size)
            yield frame

    def decode_first_frame(self, data: bytes) -> Image.Image:
        with decoding():
            return normalize_frame(next(self.iterate_stored_frames(data)))


def get_visible_bytes(picture: Image.Image) -> bytes:
    """Return the pixels of `picture` without the colour under full transparency, which editors may discard."""
    if picture.mode != "RGBA":
        return picture.tobytes()
    picture.paste((0, 0, 0, 0), mask=picture.getchannel("A").point([255] + [0] * 255))
    return picture.tobytes()


def digest_painted_pixels(layer: Image.Image, x: int, y: int) -> str:
    """Return a digest of the painted pixels of `layer` and their position. Transparent padding is ignored."""
    box = layer.getbbox() if layer.mode == "RGBA" else (0, 0, *layer.size)
    if box is None:
        return "empty"
    return digest(repr((x + box[0], y + box[1], box[2] - box[0])).encode() + get_visible_bytes(layer.crop(box)))


def count_palette_colours(data: bytes) -> int | None:
    """Return how many colours the first frame of an indexed picture uses, or None if it is not indexed."""
    with decoding():
        frame = next(Decoder().iterate_stored_frames(data))
        return len(frame.convert("RGBA").getcolors() or ()) if frame.mode == "P" else None
