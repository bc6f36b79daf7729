"""The `image/3` reading: a PNG, JPEG, GIF, TIFF, WebP or BMP image, turned upright.

Keys:
    image: format, width, height, depth, dpi, mode, orientation, transparent, sharpness, likeness, pixels (an exact
        digest, if lossless), later_frames, profile, tags, conflicting_tags
    tags: title, description, author, copyright, comment, make, model, lens, serial_number, owner, taken, place,
        location, city, state, country, keywords, rating, label, headline, credit

A `likeness` is brightness on a grid of 64 by 64 cells, and colour and opacity on half that. The distance of two is the
widest gap between their cells, or eight times the mean gap if that is more. Drafts allow 10, the most that another
encoder caused in `tests/benchmarks/likeness.py`.

Options:
    detail: Adds `detail`, which measures the whole image in cells of 4 pixels.
    regions: Adds `regions`, with a closer measurement of each `box` (left, top, right, bottom). The limit is 24.
    ignored_regions: Leaves these out of `detail`, `likeness` and `pixels`.
    any_size: Makes the likeness comparable at any size, and adds `aspect_ratio`.
    grey_slack: 16 by 16 bytes in hex, for how much brighter or darker each part may be.

Not visible: compression and quality, what is finer than the likeness in a lossy file, colour under full transparency,
the order of a palette, thumbnails, gamma, other tags, and a resolution of 72 or 96 dpi.

Limits: 64,000,000 pixels in a frame, 1,000,000,000 in all, and 1,000 frames.
"""

from pytest_rea.grading.detail_grids import NEAR_DETAIL
from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.media.regions import get_options_model
from pytest_rea.readings.reading import OpenFile, Reading

NEAR_PICTURE = 10
TRAITS = Traits(
    places={"/later_frames/*": "later frame {1}", "/regions/*": "edited region {1}"},
    choices={
        "/mode": "colour-mode",
        "/orientation": "orientation",
        "/dpi": "dpi",
        "/profile": "colour-profile",
        "/tags": "tags",
        "/conflicting_tags": "tags",
    },
    inexact_after=("/pixels", "/later_frames/*/pixels"),
    near={
        "/likeness": NEAR_PICTURE,
        "/later_frames/*/likeness": NEAR_PICTURE,
        "/sharpness": 0.75,
        "/aspect_ratio": 0.02,
        "/detail": NEAR_DETAIL,
        "/regions/*": NEAR_DETAIL,
    },
)


def is_picture(file: OpenFile) -> bool:
    return file.kind == "picture"


def read(file: OpenFile) -> object:
    from pytest_rea.readings.media.image import picture

    return picture.read(file.data, file.options)


@hookimpl
def rea_readings() -> list[Reading]:
    return [Reading("image/3", is_picture, read, TRAITS, rank=1, options_model=get_options_model)]
