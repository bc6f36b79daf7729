"""The size of a screen, and the enlargement of a region of it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageOps

from pytest_rea.errors import ReaError

MIN_SIDE_PIXELS = 200
MAX_SIDE_PIXELS = 8192
SIZE_PATTERN = re.compile(r"([0-9]{1,9})[xX]([0-9]{1,9})")


class ScreenSize(NamedTuple):
    """A screen's size in pixels. As a string it has the form `1280x800`."""

    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"


DEFAULT_SCREEN_SIZE = ScreenSize(1280, 800)


def parse_screen_size(value: object) -> ScreenSize:
    """Return `value`, which is a pair `(width, height)` or a string such as `1920x1080`, as a `ScreenSize`.

    Raises:
        ReaError: `value` has neither form, or a side is out of range.
    """
    try:
        return validate_screen_size(value)
    except ValueError as error:
        raise ReaError(f"the screen size {error}") from None


def validate_screen_size(value: object) -> ScreenSize:
    """Do what `parse_screen_size` does, but raise `ValueError`, as the validator of a model's field must."""
    sides = value
    if isinstance(value, str) and (match := SIZE_PATTERN.fullmatch(value)):
        sides = (int(match[1]), int(match[2]))
    if isinstance(sides, list | tuple) and len(sides) == 2 and all(map(is_valid_side, sides)):
        return ScreenSize(*sides)
    raise ValueError(
        f"must be a width and a height from {MIN_SIDE_PIXELS} to {MAX_SIDE_PIXELS} pixels, "
        f"such as 1920x1080; found {repr(value)[:60]}"
    )


def is_valid_side(side: object) -> bool:
    """Return whether `side` is an integer that is allowed as a screen's width or height."""
    return isinstance(side, int) and MIN_SIDE_PIXELS <= side <= MAX_SIDE_PIXELS


def enlarge_region(screenshot: Image.Image, region: Sequence[int]) -> Image.Image:
    """Return `region`, `[left, top, right, bottom]`, scaled to fit the size of `screenshot` and centered on black."""
    left, top, right, bottom = region
    cropped = screenshot.crop((left, top, right, bottom))
    return ImageOps.pad(cropped, screenshot.size, Image.Resampling.LANCZOS)
