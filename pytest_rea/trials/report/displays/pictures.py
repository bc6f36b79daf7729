"""A picture before and after, made small. The page never holds a file's own bytes, which may be an agent's."""

import base64
import io
from typing import NamedTuple

from PIL import Image, ImageChops

from pytest_rea.readings.media.image.pixels import decoding
from pytest_rea.readings.state import FileEntry
from pytest_rea.views.faults import convert_file_errors
from pytest_rea.views.limits import Unreadable

# None of these makes Pillow run another program.
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
MAX_PIXELS = 40_000_000
THUMBNAIL = (480, 480)


class Picture(NamedTuple):
    caption: str
    url: str
    # Around what changed: left, top, width and height, as shares of the picture.
    box: tuple[float, ...] | None = None


def encode_data_url(webp: bytes) -> str:
    return f"data:image/webp;base64,{base64.b64encode(webp).decode()}"


def open_picture(entry: FileEntry | None) -> Image.Image | None:
    if entry is None or not isinstance(entry.data, bytes):
        return None
    try:
        with convert_file_errors(), decoding():
            image = Image.open(io.BytesIO(entry.data), formats=FORMATS)
            return image.convert("RGBA") if image.width * image.height <= MAX_PIXELS else None
    except Unreadable:
        # The change to a damaged file is described in text.
        return None


def find_changed_box(old: Image.Image, new: Image.Image) -> tuple[float, ...] | None:
    box = ImageChops.difference(old, new).getbbox(alpha_only=False) if old.size == new.size else None
    if box is None or box == (0, 0, *new.size):
        return None
    left, top, right, bottom = box
    return left / new.width, top / new.height, (right - left) / new.width, (bottom - top) / new.height


def build_picture(image: Image.Image, box: tuple[float, ...] | None) -> Picture:
    small, data = image.copy(), io.BytesIO()
    small.thumbnail(THUMBNAIL)
    small.save(data, "WEBP", quality=85, method=1)
    return Picture(f"{image.width} × {image.height} px", encode_data_url(data.getvalue()), box)


def build_pictures(before: FileEntry | None, after: FileEntry | None) -> list[Picture]:
    """Return both versions, or only the later if the earlier is no picture. The list is empty if the later is none."""
    if (new := open_picture(after)) is None:
        return []
    if (old := open_picture(before)) is None:
        return [build_picture(new, None)]
    return [build_picture(old, None), build_picture(new, find_changed_box(old, new))]
