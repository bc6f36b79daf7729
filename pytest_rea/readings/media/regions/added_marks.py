"""Finds a caption or a drawing in a picture whose edit also changed the whole: its tone, its crop or its border."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product

from PIL import Image, ImageChops, ImageFilter, ImageStat

from pytest_rea.readings.media.image.perceptual_hash import split_planes
from pytest_rea.readings.media.regions.changed_boxes import (
    MARK_CONTRAST,
    compute_area,
    grow_box,
    list_changed_boxes,
    threshold_picture,
)
from pytest_rea.readings.media.regions.options import Region
from pytest_rea.readings.media.regions.picture_edits import MAX_LOCAL_SHARE, PADDING_PIXELS, align_source
from pytest_rea.readings.media.regions.picture_grids import PixelBox

# Sharpening or more contrast makes an existing edge at most this many times as strong.
MAX_EDGE_GAIN = 4
MASK_CELL_PIXELS = 4
# Larger pictures are reduced to about this side before their edges are compared.
MAX_COMPARED_SIDE = 1600
# The search for an offset tries every one in pictures of at most this side, and then refines the best.
MAX_SEARCHED_SIDE = 64
MIN_SEARCHED_SIDE = 8
# The deviation of two thumbnails' difference, in levels, above which one picture is no part of the other.
MAX_PART_DEVIATION = 20
# More scattered marks or silences than this are a filter's artefacts, which another program would put elsewhere.
MAX_MARKS = 6

type Offset = tuple[int, int]


def find_offset(whole: Image.Image, part: Image.Image, max_deviation: float = MAX_PART_DEVIATION) -> Offset | None:
    """Return where the grey picture `part` lies in `whole` at the same scale, or None if it is no part of it."""
    if part.width > whole.width or part.height > whole.height:
        return None
    ranges = [range(whole.width - part.width + 1), range(whole.height - part.height + 1)]
    is_coarsest = max(whole.size) <= MAX_SEARCHED_SIDE or min(part.size) <= MIN_SEARCHED_SIDE
    if not is_coarsest:
        if (coarse := find_offset(whole.reduce(2), part.reduce(2), max_deviation)) is None:
            return None
        ranges = [ranges[axis][max(0, 2 * coarse[axis] - 1) : 2 * coarse[axis] + 2] for axis in (0, 1)]
    elif max(whole.size) > 2 * MAX_SEARCHED_SIDE:
        return None

    def measure_deviation(offset: Offset) -> float:
        window = whole.crop((*offset, offset[0] + part.width, offset[1] + part.height))
        return 2 * ImageStat.Stat(ImageChops.subtract(window, part, scale=2, offset=128)).stddev[0]

    best = min(product(ranges[0], ranges[1]), key=measure_deviation)
    return None if is_coarsest and measure_deviation(best) > max_deviation else best


def iterate_alignments(sources: Sequence[Image.Image], end: Image.Image) -> Iterator[Image.Image]:
    """Yield pictures of the size of `end` that show what it may have been made from."""
    if alignment := align_source(sources, end):
        yield alignment.picture
    for source in sources:
        source_plane, end_plane = split_planes(source)[0], split_planes(end)[0]
        if source.size == end.size:
            yield source
        elif offset := find_offset(source_plane, end_plane):
            yield source.crop((*offset, offset[0] + end.width, offset[1] + end.height))
        elif offset := find_offset(end_plane, source_plane):
            framed = end.convert("RGB")
            framed.paste(source.convert("RGB"), offset)
            yield framed


def measure_edges(picture: Image.Image, factor: int) -> Image.Image:
    """Return the local contrast of each pixel in its strongest channel, after reducing `picture` by `factor`."""
    reduced = picture.convert("RGB").reduce(factor)
    contrast = ImageChops.difference(reduced, reduced.filter(ImageFilter.BoxBlur(2)))
    return reduce(ImageChops.lighter, contrast.split())


def find_added_marks(sources: Sequence[Image.Image], end: Image.Image) -> list[PixelBox]:
    """Return boxes around the edges that `end` has and its source lacks, or none if they cover much of `end`."""
    factor = -(-max(end.size) // MAX_COMPARED_SIDE)
    end_edges = measure_edges(end, factor)
    candidates = []
    for source in iterate_alignments(sources, end):
        source_edges = measure_edges(source, factor).filter(ImageFilter.MaxFilter(3))
        explained = source_edges.point([min(255, MAX_EDGE_GAIN * level) for level in range(256)])
        mask = threshold_picture(ImageChops.subtract(end_edges, explained), MARK_CONTRAST).reduce(MASK_CELL_PIXELS)
        boxes = list_changed_boxes(mask, MASK_CELL_PIXELS * factor)
        candidates.append([grow_box(box, PADDING_PIXELS, end.size) for box in boxes])
    boxes = min(candidates, key=lambda boxes: sum(map(compute_area, boxes)), default=[])
    return boxes if sum(map(compute_area, boxes)) <= MAX_LOCAL_SHARE * end.width * end.height else []


def find_mark_regions(sources: Sequence[Image.Image], end: Image.Image, mode: str) -> list[Region]:
    """Return a region for each caption or drawing that an edit of the whole picture also added.

    `mode` is that of the reading of `end`. A palette adds edges of its own, which differ between programs.
    """
    if mode in ("indexed", "black and white"):
        return []
    boxes = find_added_marks(sources, end)
    return [Region(box) for box in boxes] if len(boxes) <= MAX_MARKS else []
