"""Chooses the regions in which to compare an edited picture or PDF page."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from PIL import Image, ImageChops, ImageStat

from pytest_rea.grading.detail_grids import are_comparable, decode_grids
from pytest_rea.readings.media.image.perceptual_hash import convert_to_eight_bits, split_planes
from pytest_rea.readings.media.image.pixels import Decoder
from pytest_rea.readings.media.regions.changed_boxes import (
    Cover,
    build_change_mask,
    compute_area,
    extend_over_background,
    find_cover,
    get_frame,
    grow_box,
    list_changed_boxes,
    split_mask,
)
from pytest_rea.readings.media.regions.options import Region
from pytest_rea.readings.media.regions.picture_grids import PICTURE_GRIDS, PixelBox, build_whole_grids
from pytest_rea.views.limits import Unreadable

# An edit is local if the boxes around its changes take up at most this share of the picture.
MAX_LOCAL_SHARE = 0.4
# The least change that counts, as a share of a grid's tolerance. Scaling leaves larger errors than encoding does.
MIN_GAP_SHARE, MIN_GAP_SHARE_AFTER_SCALING = 0.7, 2.5
THUMBNAIL_SIZE = (32, 32)
# The mean difference of two thumbnails, in levels, above which one picture was not made from the other.
MAX_THUMBNAIL_DIFFERENCE = 40
MAX_ASPECT_ERROR = 0.01
PADDING_PIXELS, PADDING_CELLS = 8, 3
# By how much a cover may be larger on each side. In a large picture, it is a share of the longer side.
COVER_MARGIN_PIXELS, COVER_MARGIN_SHARE, COVER_MARGIN_POINTS = 8, 0.008, 6


class Alignment(NamedTuple):
    """A source picture after the rotation, flip, centred crop and scaling that the edit applied to it."""

    picture: Image.Image
    # Whether it was scaled or cropped, which another program may do a little differently.
    is_scaled: bool


class PictureEdit(NamedTuple):
    source: Alignment
    end: Image.Image
    boxes: list[PixelBox]

    @property
    def is_local(self) -> bool:
        return sum(map(compute_area, self.boxes)) <= MAX_LOCAL_SHARE * self.end.width * self.end.height

    def find_cover(self, box: PixelBox) -> Cover | None:
        margin = max(COVER_MARGIN_PIXELS, round(COVER_MARGIN_SHARE * max(self.end.size)))
        source, end = (split_planes(picture)[0] for picture in (self.source.picture, self.end))
        cover = find_cover(source, end, box, margin, edge_width=2)
        if cover is None:
            return None
        # A box that is drawn with the pointer may extend farther, where that hides nothing.
        left, top, right, bottom = cover.box
        return cover._replace(limit=extend_over_background(source, cover.limit, min(right - left, bottom - top) // 2))


def decode_pictures(files: Iterable[bytes]) -> list[Image.Image]:
    """Return the first frame of each of `files` that is not damaged. No edit was made from a damaged one."""
    pictures = []
    for data in files:
        with suppress(Unreadable):
            pictures.append(convert_to_eight_bits(Decoder().decode_first_frame(data)))
    return pictures


def build_thumbnail(picture: Image.Image) -> Image.Image:
    return split_planes(picture.resize(THUMBNAIL_SIZE, Image.Resampling.BOX))[0]


def crop_to_aspect(picture: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Return the largest centred part of `picture` with the proportions of `size`, which may be `picture` itself."""
    if abs(picture.height * size[0] / picture.width - size[1]) <= max(1, MAX_ASPECT_ERROR * size[1]):
        return picture
    scale = min(picture.width / size[0], picture.height / size[1])
    width, height = max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
    left, top = (picture.width - width) // 2, (picture.height - height) // 2
    return picture.crop((left, top, left + width, top + height))


def align_source(sources: Sequence[Image.Image], end: Image.Image) -> Alignment | None:
    """Return the one of `sources` that is most like `end` in some orientation, or None if none is like it."""
    end_thumbnail = build_thumbnail(end)
    swapping = (
        Image.Transpose.ROTATE_90,
        Image.Transpose.ROTATE_270,
        Image.Transpose.TRANSPOSE,
        Image.Transpose.TRANSVERSE,
    )
    best, least_difference = None, float(MAX_THUMBNAIL_DIFFERENCE)
    for source in sources:
        # By whether the width and the height are swapped.
        crops = [crop_to_aspect(source, size) for size in (end.size, (end.height, end.width))]
        thumbnails = list(map(build_thumbnail, crops))
        for method in (None, *Image.Transpose):
            crop, thumbnail = crops[method in swapping], thumbnails[method in swapping]
            turned = thumbnail if method is None else thumbnail.transpose(method)
            difference = ImageStat.Stat(ImageChops.difference(turned, end_thumbnail)).mean[0]
            if difference < least_difference:
                best, least_difference = (crop, method, crop is not source), difference
    if best is None:
        return None
    crop, method, is_cropped = best
    picture = crop if method is None else crop.transpose(method)
    return Alignment(picture.resize(end.size, Image.Resampling.LANCZOS), is_cropped or picture.size != end.size)


def compare_pictures(source: Alignment, end: Image.Image, min_gap_share: float = MIN_GAP_SHARE) -> PictureEdit:
    source_grids, grids = (
        build_whole_grids(split_planes(picture), [], PICTURE_GRIDS) for picture in (source.picture, end)
    )
    if source.is_scaled:
        min_gap_share = max(min_gap_share, MIN_GAP_SHARE_AFTER_SCALING)
    mask = build_change_mask(source_grids, grids, min_gap_share, allows_ringing=True)
    boxes = [grow_box(box, PADDING_PIXELS, end.size) for box in list_changed_boxes(mask, grids[0].x.step)]
    return PictureEdit(source, end, boxes)


def find_page_regions(source_detail: str, end_detail: str, page_number: int) -> tuple[list[Region], list[Region]]:
    """Return the `regions` and the `ignored_regions` of a page, from its `detail` and that of its source page."""
    source_grids, grids = decode_grids(source_detail), decode_grids(end_detail)
    if not are_comparable(source_grids, grids):
        return [], []
    mask = build_change_mask(source_grids, grids, MIN_GAP_SHARE)
    boxes = [grow_box(box, PADDING_CELLS, mask.size) for box in split_mask(mask)]
    if sum(map(compute_area, boxes)) > MAX_LOCAL_SHARE * mask.width * mask.height:
        return [], []
    points_per_cell = grids[0].x.step

    def build_region(box: PixelBox) -> Region:
        return Region([round(coordinate * points_per_cell, 1) for coordinate in box], page_number)

    regions, ignored_regions = [], []
    margin = round(COVER_MARGIN_POINTS / points_per_cell)
    for box in boxes:
        cover = find_cover(get_frame(source_grids[0]), get_frame(grids[0]), box, margin, edge_width=1)
        regions.append(build_region(cover.content if cover else box))
        if cover:
            ignored_regions.append(build_region(cover.limit))
    return regions, ignored_regions
