"""The `image/3` reading: a picture's format, size and looks, and its exact pixels unless the format is lossy."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NotRequired, TypedDict, cast

from PIL import ExifTags, Image

from pytest_rea.readings.media.image.high_bit_depth import apply_transparent_level, decode_low_bytes, has_deep_colour
from pytest_rea.readings.media.image.perceptual_hash import compute_sharpness, convert_to_eight_bits, likeness_of
from pytest_rea.readings.media.image.pixels import Decoder, decoding, get_visible_bytes, normalize_frame, open_picture
from pytest_rea.readings.media.image.tags import read_conflicting_tags, read_dpi, read_profile_name, read_tags
from pytest_rea.readings.media.regions.grey_slack import decode_grey_slack
from pytest_rea.readings.media.regions.options import DetailOptions, parse_options
from pytest_rea.readings.media.regions.picture_grids import (
    PICTURE_GRIDS,
    PICTURE_REGION_GRIDS,
    erase_regions,
    measure_picture,
)
from pytest_rea.readings.normalization import digest, present
from pytest_rea.views.limits import Unreadable

MAX_FRAMES = 1000
# For `any_size`.
COMMON_SIZE = (192, 192)
# By the first letters of Pillow's mode. Whether there is an alpha channel shows only in `transparent`.
MODES = {"RGB": "RGB", "CMYK": "CMYK", "LAB": "Lab", "P": "indexed", "1": "black and white", "YCbCr": "RGB"}
DEPTHS = {"I;16": 16, "I;16B": 16, "I;16L": 16, "I": 32, "F": 32}
LOSSY_WEBP_CHUNK = re.compile(rb"VP8 .{7}\x9d\x01\x2a", re.DOTALL)


class Frame(TypedDict):
    width: int
    height: int
    # The bits in a sample. Fewer than 8 count as 8.
    depth: int
    transparent: NotRequired[bool]
    pixels: NotRequired[str]
    likeness: str
    milliseconds: NotRequired[int]
    # Only in the first frame, and only with the reading options of the same names.
    detail: NotRequired[str]
    regions: NotRequired[list[str]]
    # Only with the reading option `any_size`.
    aspect_ratio: NotRequired[float]


class Picture(Frame):
    format: str
    mode: str
    sharpness: float
    # As EXIF numbers it. The size, the pixels and the likeness are those of the picture turned upright.
    orientation: NotRequired[int]
    dpi: NotRequired[int]
    profile: NotRequired[str]
    tags: NotRequired[dict[str, str]]
    conflicting_tags: NotRequired[dict[str, str]]
    later_frames: NotRequired[list[Frame]]
    repeats: NotRequired[int | str]


def get_format(stored: Image.Image) -> str:
    # An MPO is a JPEG with previews or depth maps after it.
    return "JPEG" if stored.format == "MPO" else str(stored.format)


def is_lossy(stored: Image.Image, data: bytes) -> bool:
    if stored.format == "WEBP":
        return bool(LOSSY_WEBP_CHUNK.search(data))
    return get_format(stored) == "JPEG" or stored.info.get("compression") in ("jpeg", "tiff_jpeg")


def get_exact_bytes(shown: Image.Image, low: Image.Image | None) -> bytes:
    if shown.mode.startswith("I"):
        return shown.convert("I").tobytes()
    if low is None:
        return get_visible_bytes(shown)
    low.paste((0, 0, 0, 0), mask=shown.getchannel("A").point([255] + [0] * 255))
    return get_visible_bytes(shown) + low.tobytes()


def compute_picture_hash(shown: Image.Image, options: DetailOptions) -> str:
    if options.any_size:
        shown = convert_to_eight_bits(shown).resize(COMMON_SIZE, Image.Resampling.BOX)
    return likeness_of(shown, decode_grey_slack(options.grey_slack))


def read_frames(data: bytes, options: DetailOptions) -> Iterator[tuple[Frame, Image.Image]]:
    for index, stored in enumerate(Decoder().iterate_stored_frames(data)):
        low = None
        if has_deep_colour(stored):
            again = open_picture(data)
            again.seek(index)
            low = decode_low_bytes(again)
        shown = normalize_frame(stored)
        if shown.mode.startswith("I") and "transparency" in stored.info:
            shown, low = apply_transparent_level(shown, stored.info["transparency"]) or (shown, None)
        depth = 16 if low else DEPTHS.get(shown.mode, 8)
        details = {}
        if index == 0:
            details = measure_picture(shown, options, PICTURE_GRIDS, PICTURE_REGION_GRIDS)
            shown = erase_regions(shown, options.ignored_regions)
            low = low and erase_regions(low, options.ignored_regions)
        frame = Frame(
            width=shown.width, height=shown.height, depth=depth, likeness=compute_picture_hash(shown, options)
        )
        if options.any_size:
            frame["aspect_ratio"] = round(shown.width / shown.height, 3)
        frame.update(cast(Frame, details))
        if shown.mode == "RGBA" and any(shown.getchannel("A").histogram()[:255]):
            frame["transparent"] = True
        if not is_lossy(stored, data):
            frame["pixels"] = digest(get_exact_bytes(shown, low))
        if getattr(stored, "is_animated", False) and stored.info.get("duration"):
            frame["milliseconds"] = round(stored.info["duration"])
        yield frame, shown
        if get_format(stored) == "JPEG":
            return


def read(data: bytes, options: Mapping[str, Any] | None = None) -> Picture:
    with decoding():
        frames = read_frames(data, parse_options(options))
        first, shown = next(frames)
        later = [frame for frame, _ in islice(frames, MAX_FRAMES)]
        if len(later) == MAX_FRAMES:
            raise Unreadable(f"it has more than {MAX_FRAMES:,} frames")
        stored = open_picture(data)
        mode = next((name for start, name in MODES.items() if stored.mode.startswith(start)), "greyscale")
        orientation = stored.getexif().get(ExifTags.Base.Orientation)
        optional = present(
            orientation=orientation in range(2, 9) and orientation,
            dpi=read_dpi(stored),
            profile=read_profile_name(stored),
            tags=read_tags(stored),
            conflicting_tags=read_conflicting_tags(stored),
            later_frames=later,
        )
        if later and "loop" in stored.info:
            optional["repeats"] = stored.info["loop"] or "forever"
        return cast(
            Picture,
            {"format": get_format(stored), "mode": mode, **first, "sharpness": compute_sharpness(shown), **optional},
        )
