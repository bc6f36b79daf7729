"""Finds where a picture, a page or a video differs from its source."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PIL import Image, ImageChops, ImageFilter, ImageStat

from pytest_rea.grading.detail_grids import DetailGrid
from pytest_rea.readings.media.regions.picture_grids import PixelBox, clip_box, scale_box

# Changed cells belong to one box unless this many unchanged rows or columns lie between them.
MIN_CELLS_BETWEEN_BOXES = 10
# Differences of brightness, in levels: the least that makes a mark, and the most within one flat colour.
MARK_CONTRAST, FLAT_CONTRAST = 40, 32


class Cover(NamedTuple):
    """A box of one flat colour that hides something, as in a redaction. Nobody draws one to the pixel."""

    # The box as it was drawn.
    box: PixelBox
    # What it hides, which any such box must cover.
    content: PixelBox
    # How far it may extend without hiding anything else.
    limit: PixelBox


def get_frame(grid: DetailGrid, frame_index: int = 0) -> Image.Image:
    frame_length = grid.x.cell_count * grid.y.cell_count
    levels = grid.levels[frame_index * frame_length : (frame_index + 1) * frame_length]
    return Image.frombytes("L", (grid.x.cell_count, grid.y.cell_count), levels)


def threshold_picture(picture: Image.Image, level: float) -> Image.Image:
    return picture.point([255 * (value > level) for value in range(256)])


def measure_gaps(cells: Image.Image, other: Image.Image, reach: float) -> Image.Image:
    """Return how far each of `cells` lies outside the range of `other`, as `detail_grids.measure_cell_gap` does."""
    low, high = (
        Image.blend(other, other.filter(extreme(3)), reach)
        for extreme in (ImageFilter.MinFilter, ImageFilter.MaxFilter)
    )
    return ImageChops.lighter(ImageChops.subtract(low, cells), ImageChops.subtract(cells, high))


def build_change_mask(
    source: Sequence[DetailGrid],
    end: Sequence[DetailGrid],
    min_gap_share: float,
    frame_index: int = 0,
    allows_ringing: bool = False,
) -> Image.Image:
    """Return a mask, of the size of the first grid, of the cells that differ by `min_gap_share` of the tolerance."""
    mask = Image.new("L", (end[0].x.cell_count, end[0].y.cell_count))
    for source_grid, grid in zip(source, end, strict=True):
        before, after = get_frame(source_grid, frame_index), get_frame(grid, frame_index)
        changed = threshold_picture(ImageChops.difference(before, after), min_gap_share * grid.tolerance)
        if allows_ringing and (box := changed.getbbox()):
            box = grow_box(box, 1, changed.size)
            before, after = before.crop(box), after.crop(box)
            gaps = ImageChops.lighter(measure_gaps(before, after, grid.reach), measure_gaps(after, before, grid.reach))
            changed.paste(threshold_picture(gaps, min_gap_share * grid.tolerance), box)
        factor = grid.x.step / end[0].x.step
        size = round(changed.width * factor), round(changed.height * factor)
        mask = ImageChops.lighter(mask, changed.resize(size, Image.Resampling.NEAREST).crop((0, 0, *mask.size)))
    return mask


def list_runs(flags: Sequence[int], min_separation: float) -> list[tuple[int, int]]:
    """Return the start and the end of each run of true `flags`. Runs less than `min_separation` apart are joined."""
    runs: list[tuple[int, int]] = []
    for index, flag in enumerate(flags):
        if flag and runs and index - runs[-1][1] < min_separation:
            runs[-1] = runs[-1][0], index + 1
        elif flag:
            runs.append((index, index + 1))
    return runs


def split_mask(mask: Image.Image, box: PixelBox | None = None) -> Iterator[PixelBox]:
    """Yield boxes around the white cells of `mask` within `box`, by cutting along wide black rows and columns."""
    box = box or (0, 0, *mask.size)
    columns, rows = (list_runs(flags, MIN_CELLS_BETWEEN_BOXES) for flags in mask.crop(box).getprojection())
    for top, bottom in rows:
        for left, right in columns:
            part = box[0] + left, box[1] + top, box[0] + right, box[1] + bottom
            if len(rows) == 1 == len(columns):
                yield part
            else:
                yield from split_mask(mask, part)


def grow_box(box: PixelBox, margin: int, size: tuple[int, int]) -> PixelBox:
    """Return `box` with `margin` added on each side, within a picture of `size`. A negative `margin` shrinks it."""
    return clip_box((box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin), size)


def compute_area(box: Sequence[float]) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def find_marks(difference: Image.Image, origin: PixelBox) -> PixelBox | None:
    """Return the box around the marks in `difference`, which is the crop at `origin` of a larger picture."""
    box = threshold_picture(difference, MARK_CONTRAST).getbbox()
    return box and (origin[0] + box[0], origin[1] + box[1], origin[0] + box[2], origin[1] + box[3])


def find_cover_limit(source: Image.Image, box: PixelBox, margin: int) -> PixelBox:
    """Return `box` grown by up to `margin` on each side, as far as `source` is blank there."""
    widest = grow_box(box, margin, source.size)
    surroundings = source.crop(widest)
    edges = threshold_picture(
        ImageChops.difference(surroundings, surroundings.filter(ImageFilter.BoxBlur(2))), FLAT_CONTRAST
    )
    limit = list(box)
    blocked_side_count = 0
    for side, direction in enumerate((-1, -1, 1, 1)):
        while limit[side] != widest[side]:
            strip = [coordinate - widest[index % 2] for index, coordinate in enumerate(box)]
            line = limit[side] - widest[side % 2] + min(direction, 0)
            strip[side % 2], strip[side % 2 + 2] = line, line + 1
            if edges.crop((strip[0], strip[1], strip[2], strip[3])).getbbox():
                blocked_side_count += 1
                break
            limit[side] += direction
    # In a photograph nothing is blank, and a few more pixels hide nothing in particular.
    return widest if blocked_side_count == len(limit) else (limit[0], limit[1], limit[2], limit[3])


def extend_over_background(source: Image.Image, box: PixelBox, margin: int) -> PixelBox:
    """Return `box` grown by up to `margin` on each side, while `source` has one flat level in the added pixels."""
    widest = grow_box(box, margin, source.size)
    limit = list(box)
    for side, direction in enumerate((-1, -1, 1, 1)):
        while limit[side] != widest[side]:
            # The strip has the outermost line of `limit` and the next one.
            strip = list(limit)
            strip[side % 2], strip[side % 2 + 2] = limit[side] - 1, limit[side] + 1
            darkest, lightest = ImageStat.Stat(source.crop((strip[0], strip[1], strip[2], strip[3]))).extrema[0]
            if lightest - darkest > FLAT_CONTRAST:
                break
            limit[side] += direction
    return limit[0], limit[1], limit[2], limit[3]


def find_cover(
    source: Image.Image, end: Image.Image, changed_box: PixelBox, margin: int, edge_width: int
) -> Cover | None:
    """Return the cover that the edit drew in `changed_box`, if it drew one. The pictures are of brightness.

    Args:
        margin: By how many pixels another cover may be larger on each side.
        edge_width: How many pixels at the edge of a box may be blended with its surroundings.
    """
    box = find_marks(ImageChops.difference(source.crop(changed_box), end.crop(changed_box)), changed_box)
    if box is None or min(box[2] - box[0], box[3] - box[1]) < 4 * edge_width:
        return None
    interior = grow_box(box, -edge_width, end.size)
    fill = ImageStat.Stat(end.crop(interior))
    if fill.extrema[0][1] - fill.extrema[0][0] > FLAT_CONTRAST and fill.stddev[0] > FLAT_CONTRAST / 8:
        return None
    hidden = source.crop(interior)
    background = Image.new("L", hidden.size, int(ImageStat.Stat(hidden).median[0]))
    content = find_marks(ImageChops.difference(hidden, background), interior)
    return content and Cover(box, content, find_cover_limit(source, box, margin))


def list_changed_boxes(mask: Image.Image, pixels_per_cell: float) -> list[PixelBox]:
    return [scale_box(box, pixels_per_cell) for box in split_mask(mask)]
