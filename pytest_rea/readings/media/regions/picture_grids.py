"""Measures the `detail` and the `regions` of a picture or a rendered page."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageFilter, ImageOps

from pytest_rea.grading.detail_grids import UNMEASURED, DetailGrid, GridAxis, encode_grids
from pytest_rea.readings.media.image.perceptual_hash import split_planes
from pytest_rea.readings.media.regions.options import DetailOptions, Region
from pytest_rea.readings.normalization import Json

PixelBox = tuple[int, int, int, int]

# Past these counts of cells in its finest grid, a picture or a region gets larger cells.
MAX_CELLS, MAX_REGION_CELLS = 1_000_000, 500_000
# Cells of one pixel are blurred by this radius, which removes most of a JPEG's ringing and little of a letter.
PIXEL_BLUR_RADIUS = 0.6
MEASURED_LEVELS = [max(level, UNMEASURED + 1) for level in range(256)]
BRIGHTNESS, BLUENESS, REDNESS, OPACITY = range(4)


class GridSettings(NamedTuple):
    quantity: str
    plane_index: int
    # The side of a cell.
    cell_pixels: int
    reach: float
    tolerance: float
    radius: int = 1


# `python -m tests.benchmarks.detail` measures the margins of these settings.
# An encoder leaves each edge where it was, so a picture's ranges reach only as far as ringing does.
PICTURE_GRIDS = (
    GridSettings("brightness", BRIGHTNESS, 4, 0.2, 18),
    GridSettings("colour", BLUENESS, 8, 0.5, 18),
    GridSettings("colour", REDNESS, 8, 0.5, 18),
    GridSettings("opacity", OPACITY, 4, 0.2, 18),
    GridSettings("mean brightness", BRIGHTNESS, 16, 0.1, 7),
)
PICTURE_REGION_GRIDS = (
    GridSettings("brightness", BRIGHTNESS, 1, 0.1, 35),
    GridSettings("brightness", BRIGHTNESS, 4, 0.2, 18),
    GridSettings("colour", BLUENESS, 4, 0.5, 20),
    GridSettings("colour", REDNESS, 4, 0.5, 20),
    GridSettings("opacity", OPACITY, 2, 0.2, 18),
    GridSettings("mean brightness", BRIGHTNESS, 8, 0.1, 7),
)
# Another producer may move a page's content by a fraction of a point, so its ranges reach a whole cell.
PAGE_GRIDS = (
    GridSettings("brightness", BRIGHTNESS, 3, 1, 36),
    GridSettings("colour", BLUENESS, 6, 1, 6),
    GridSettings("colour", REDNESS, 6, 1, 6),
    GridSettings("mean brightness", BRIGHTNESS, 16, 0.3, 7),
)
SHIFTED_PAGE_GRIDS = (
    GridSettings("brightness", BRIGHTNESS, 3, 1, 100, radius=2),
    GridSettings("colour", BLUENESS, 6, 1, 12),
    GridSettings("colour", REDNESS, 6, 1, 12),
    GridSettings("mean brightness", BRIGHTNESS, 16, 1, 24),
)
PAGE_REGION_GRIDS = (
    GridSettings("brightness", BRIGHTNESS, 2, 1, 36),
    GridSettings("colour", BLUENESS, 4, 1, 6),
    GridSettings("colour", REDNESS, 4, 1, 6),
    GridSettings("mean brightness", BRIGHTNESS, 16, 0.3, 7),
)


def scale_box(box: Sequence[float], factor: float) -> PixelBox:
    """Return the smallest box of whole pixels that contains `box` multiplied by `factor`."""
    left, top, right, bottom = (round(coordinate * factor, 6) for coordinate in box)
    return math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)


def clip_box(box: PixelBox, size: tuple[int, int]) -> PixelBox:
    """Return the part of `box` inside a picture of `size`, or the nearest pixel if there is no such part."""
    left, top = min(max(box[0], 0), size[0] - 1), min(max(box[1], 0), size[1] - 1)
    return left, top, max(min(box[2], size[0]), left + 1), max(min(box[3], size[1]), top + 1)


def erase_regions(picture: Image.Image, regions: Sequence[Region], pixels_per_unit: float = 1) -> Image.Image:
    """Return a copy of `picture` in which `regions` are black, or `picture` itself if there are none."""
    erased = picture.copy() if regions else picture
    for region in regions:
        if region.box:
            erased.paste("black", clip_box(scale_box(region.box, pixels_per_unit), picture.size))
    return erased


def compute_cell_factor(box: PixelBox, cell_pixels: int, max_cells: int) -> int:
    """Return the factor by which cells of `cell_pixels` must grow so that `box` has at most `max_cells`."""
    return math.ceil(math.sqrt((box[2] - box[0]) * (box[3] - box[1]) / max_cells) / cell_pixels)


def build_grid(settings: GridSettings, cells: Image.Image, left: float, top: float, step: float) -> DetailGrid:
    y, x = GridAxis(cells.height, top, step, settings.radius), GridAxis(cells.width, left, step, settings.radius)
    return DetailGrid(settings.quantity, GridAxis(1), y, x, settings.reach, settings.tolerance, cells.tobytes())


def measure_region(
    planes: list[Image.Image], box: PixelBox, grid_settings: Sequence[GridSettings], pixels_per_unit: float
) -> str:
    factor = compute_cell_factor(box, grid_settings[0].cell_pixels, MAX_REGION_CELLS)
    grids = []
    for settings in grid_settings:
        cell_pixels = settings.cell_pixels * factor
        cells = planes[settings.plane_index].reduce(cell_pixels, box)
        if cell_pixels == 1:
            cells = cells.filter(ImageFilter.GaussianBlur(PIXEL_BLUR_RADIUS))
        # The outermost cells only serve as neighbours, since their own neighbours are unknown.
        cells = ImageOps.expand(cells.point(MEASURED_LEVELS), 1, UNMEASURED)
        left, top = ((corner - cell_pixels) / pixels_per_unit for corner in box[:2])
        grids.append(build_grid(settings, cells, left, top, cell_pixels / pixels_per_unit))
    return encode_grids(grids)


def build_whole_grids(
    planes: list[Image.Image],
    ignored_boxes: list[PixelBox],
    grid_settings: Sequence[GridSettings],
    pixels_per_unit: float = 1,
) -> list[DetailGrid]:
    factor = compute_cell_factor((0, 0, *planes[0].size), grid_settings[0].cell_pixels, MAX_CELLS)
    grids = []
    for settings in grid_settings:
        cell_pixels = settings.cell_pixels * factor
        cells = planes[settings.plane_index].reduce(cell_pixels).point(MEASURED_LEVELS)
        for box in ignored_boxes:
            cells.paste(UNMEASURED, scale_box(box, 1 / cell_pixels))
        grids.append(build_grid(settings, cells, 0, 0, cell_pixels / pixels_per_unit))
    return grids


def measure_picture(
    picture: Image.Image,
    options: DetailOptions,
    grid_settings: Sequence[GridSettings],
    region_grid_settings: Sequence[GridSettings],
    pixels_per_unit: float = 1,
) -> Json:
    """Return the `detail` and the `regions` that `options` ask for. Their boxes are in units of `pixels_per_unit`."""
    if not options.is_set:
        return {}

    def list_boxes(regions: Sequence[Region]) -> list[PixelBox]:
        return [clip_box(scale_box(region.box, pixels_per_unit), picture.size) for region in regions if region.box]

    planes = split_planes(picture)
    fields: Json = {}
    if options.detail:
        fields["detail"] = encode_grids(
            build_whole_grids(planes, list_boxes(options.ignored_regions), grid_settings, pixels_per_unit)
        )
    if boxes := list_boxes(options.regions):
        fields["regions"] = [measure_region(planes, box, region_grid_settings, pixels_per_unit) for box in boxes]
    return fields
