"""What stays the same in a picture when another program scales or compresses it."""

import math

from PIL import Image, ImageChops, ImageFilter, ImageStat

from pytest_rea.grading.similarity import PerceptualHash

MAX_SIDE_PIXELS = 1024
MAX_CELLS_ACROSS = 64
# A smaller cell would not even out a lossy encoder's errors.
MIN_PIXELS_ACROSS_CELL = 4
# Interpolation and gamma move a cell's level in step with the fine detail in it. This share of that is allowed for.
SLACK_FOR_DETAIL = 0.7


def convert_to_eight_bits(picture: Image.Image) -> Image.Image:
    if picture.mode == "F":
        return picture.point(lambda level: level * 255).convert("RGBA")
    if picture.mode.startswith("I"):
        return picture.convert("I").point(lambda level: level / 257).convert("RGBA")
    return picture.convert("RGBA")


def drop_opaque_alpha(picture: Image.Image) -> Image.Image:
    """Return `picture` as RGB if it is opaque, and otherwise as RGBA, which is slower to resize and to split."""
    if picture.mode == "RGB" and not picture.has_transparency_data:
        return picture
    picture = picture if picture.mode == "RGBA" else convert_to_eight_bits(picture)
    return picture.convert("RGB") if picture.getchannel("A").getextrema() == (255, 255) else picture


def split_planes(picture: Image.Image) -> list[Image.Image]:
    """Return the brightness and the two colour differences of `picture` on white, and its opacity."""
    picture = drop_opaque_alpha(picture)
    if picture.mode == "RGB":
        return [*picture.convert("YCbCr").split(), Image.new("L", picture.size, 255)]
    on_white = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    return [*on_white.convert("RGB").convert("YCbCr").split(), picture.getchannel("A")]


def build_reduced_planes(picture: Image.Image) -> list[Image.Image]:
    """Return the result of `split_planes` for `picture`, with no side longer than `MAX_SIDE_PIXELS`."""
    small = drop_opaque_alpha(picture)
    if max(small.size) > MAX_SIDE_PIXELS:
        # Each side on its own, so that a long strip keeps its width.
        small = small.resize((min(small.width, MAX_SIDE_PIXELS), min(small.height, MAX_SIDE_PIXELS)))
    return split_planes(small)


def extract_fine_detail(plane: Image.Image) -> Image.Image:
    return ImageChops.difference(plane, plane.filter(ImageFilter.BoxBlur(1)))


def likeness_of(picture: Image.Image, brightness_slack: Image.Image | None = None) -> str:
    """Return the perceptual hash of `picture`. `brightness_slack` is scaled to it, and widens each brightness range."""
    across, down = (max(1, min(MAX_CELLS_ACROSS, side // MIN_PIXELS_ACROSS_CELL)) for side in picture.size)
    coarse = math.ceil(across / 2), math.ceil(down / 2)
    lows, spans = b"", b""
    for full_plane, grid in zip(build_reduced_planes(picture), [(across, down), coarse, coarse, coarse], strict=True):
        # A uniform plane, such as the opacity of a photo or the colour of black text, has one result at any size.
        is_uniform = len(set(full_plane.getextrema())) == 1
        plane = full_plane.crop((0, 0, *grid)) if is_uniform else full_plane
        levels = plane.resize(grid, Image.Resampling.BILINEAR)
        detail = extract_fine_detail(plane).resize(grid, Image.Resampling.BILINEAR)
        slack = detail.point(lambda level: round(level * SLACK_FOR_DETAIL / 2))
        if brightness_slack and not lows:
            slack = ImageChops.add(slack, brightness_slack.resize(grid, Image.Resampling.NEAREST))
        low = ImageChops.subtract(levels, slack)
        lows += low.tobytes()
        spans += ImageChops.subtract(ImageChops.add(levels, slack), low).tobytes()
    return PerceptualHash(len(lows), lows, spans).spelled()


def compute_sharpness(picture: Image.Image) -> float:
    """Return the fine detail of `picture` on a base-2 log scale. It detects a blur that the perceptual hash misses."""
    return round(math.log2(1 + ImageStat.Stat(extract_fine_detail(build_reduced_planes(picture)[0])).rms[0]), 1)
