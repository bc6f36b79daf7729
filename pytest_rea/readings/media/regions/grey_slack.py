"""How far the standard formulas for greyscale disagree on a picture, as the reading option `grey_slack`."""

from functools import reduce

from PIL import Image, ImageChops, ImageFilter

SLACK_CELLS_ACROSS = 16
WORKING_SIZE = (4 * SLACK_CELLS_ACROSS, 4 * SLACK_CELLS_ACROSS)
REC_601_WEIGHTS, REC_709_WEIGHTS = (0.299, 0.587, 0.114, 0), (0.2126, 0.7152, 0.0722, 0)
GAMMA = 2.2
# A smaller disagreement is within a likeness's own distance.
MIN_SLACK_LEVELS = 2


def is_grey(picture: Image.Image) -> bool:
    red, green, blue = picture.convert("RGB").split()
    return not ImageChops.difference(red, green).getbbox() and not ImageChops.difference(green, blue).getbbox()


def compute_luminance(picture: Image.Image) -> Image.Image:
    """Return the brightness of an RGB `picture` with its channels mixed in linear light, as GIMP does."""
    levels = []
    for pixel in zip(*(channel.tobytes() for channel in picture.split()), strict=True):
        light = sum(weight * level**GAMMA for weight, level in zip(REC_709_WEIGHTS, pixel, strict=False))
        levels.append(round(light ** (1 / GAMMA)))
    return Image.frombytes("L", picture.size, bytes(levels))


def measure_grey_slack(source: Image.Image) -> str:
    """Return half the range of the formulas' results for each cell of `source`, as hex digits. Empty if it is small."""
    small = source.convert("RGB").resize(WORKING_SIZE, Image.Resampling.BOX)
    greys = [small.convert("L", REC_601_WEIGHTS), small.convert("L", REC_709_WEIGHTS), compute_luminance(small)]
    spread = ImageChops.subtract(reduce(ImageChops.lighter, greys), reduce(ImageChops.darker, greys), scale=2)
    cells = spread.filter(ImageFilter.MaxFilter(5)).resize((SLACK_CELLS_ACROSS,) * 2, Image.Resampling.NEAREST)
    return cells.tobytes().hex() if max(cells.tobytes()) >= MIN_SLACK_LEVELS else ""


def decode_grey_slack(digits: str) -> Image.Image | None:
    return Image.frombytes("L", (SLACK_CELLS_ACROSS,) * 2, bytes.fromhex(digits)) if digits else None
