"""Colour pictures of 16 bits a sample. Pillow keeps the high bytes, so a second pass decodes the low ones."""

import sys
from typing import Any

from PIL import Image, ImageChops, ImageFile, ImageOps

NATIVE_ORDER = "16L" if sys.byteorder == "little" else "16B"
OTHER_ORDER = {"16B": "16L", "16L": "16B"}


def get_raw_mode(frame: Image.Image) -> str:
    """Return the sample layout of `frame` in its file. It is available only before decoding."""
    arguments = frame.tile[0].args if isinstance(frame, ImageFile.ImageFile) and frame.tile else ""
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def has_deep_colour(frame: Image.Image) -> bool:
    layout, _, order = get_raw_mode(frame).partition(";")
    return layout in ("LA", "RGB", "RGBA", "RGBX", "CMYK") and order in ("16B", "16L", "16N")


def decode_low_bytes(frame: Image.Image) -> Image.Image:
    """Decode the high-bit-depth `frame` with the opposite byte order, which gives its low bytes."""
    assert isinstance(frame, ImageFile.ImageFile)
    layout, _, order = get_raw_mode(frame).replace("16N", NATIVE_ORDER).partition(";")
    # Pillow has no other order for grey with alpha, whose four bytes fit RGBA as they are.
    swapped = "RGBA" if layout == "LA" else f"{layout};{OTHER_ORDER[order]}"

    def swap_byte_order(arguments: Any) -> Any:
        return (swapped, *arguments[1:]) if isinstance(arguments, tuple) else swapped

    frame.tile = [tile._replace(args=swap_byte_order(tile.args)) for tile in frame.tile]
    decoded = ImageOps.exif_transpose(frame)
    if layout == "LA":
        _, grey, _, alpha = decoded.split()
        return Image.merge("RGBA", [grey, grey, grey, alpha])
    return decoded.convert("RGBA") if decoded.mode == "RGB" else decoded


def apply_transparent_level(grey: Image.Image, level: int) -> tuple[Image.Image, Image.Image] | None:
    """Return the high and the low bytes of 16-bit `grey` as RGBA pictures, in which `level` is transparent.

    Return None if no pixel has `level`.
    """
    samples = grey.convert("I").tobytes("raw", "I;16B")
    high, low = (Image.frombytes("L", grey.size, samples[offset::2]) for offset in (0, 1))
    high_differs = high.point(lambda byte: 255 * (byte != level >> 8))
    low_differs = low.point(lambda byte: 255 * (byte != level & 0xFF))
    alpha = ImageChops.lighter(high_differs, low_differs)
    if not alpha.histogram()[0]:
        return None
    return Image.merge("RGBA", [high, high, high, alpha]), Image.merge("RGBA", [low, low, low, alpha])
