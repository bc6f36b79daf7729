"""Measures the `detail` and the `regions` of a video track."""

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray
from PIL import Image

from pytest_rea.grading.detail_grids import UNMEASURED, DetailGrid, GridAxis, encode_grids
from pytest_rea.readings.media.audio_video.display_matrix import Orientation
from pytest_rea.readings.media.audio_video.timeline import Levels, Timeline, quantize_levels
from pytest_rea.readings.media.regions.options import MAX_VIDEO_DETAIL_SECONDS, DetailOptions, Region
from pytest_rea.readings.media.regions.picture_grids import clip_box, compute_cell_factor, scale_box
from pytest_rea.readings.normalization import Json
from pytest_rea.views.limits import Unreadable

STEP_SECONDS = 0.2
# The side of a cell is a multiple of these, such that a frame or a region has at most MAX_CELLS.
CELL_PIXELS, REGION_CELL_PIXELS = 8, 2
MAX_CELLS = 4000
REACH = 0.7
# Codecs change cells of REGION_CELL_PIXELS by this many times as much as larger ones.
FINE_CELL_FACTOR = 1.6
# For the planes Y, U and V: the quantity, the side of a cell relative to Y's, and the tolerance.
PLANES = (("brightness", 1, 24), ("colour", 2, 24), ("colour", 2, 24))


class RegionRecorder:
    """Records the cells of one region over time. A region without a box is the whole frame."""

    def __init__(self, region: Region, frame_size: tuple[int, int]) -> None:
        self.start, self.end = region.seconds
        self.box = clip_box(scale_box(region.box or (0, 0, *frame_size), 1), frame_size)
        base_pixels = REGION_CELL_PIXELS if region.box else CELL_PIXELS
        self.cell_pixels = base_pixels * compute_cell_factor(self.box, base_pixels, MAX_CELLS)
        self.timelines: list[Timeline] = []
        # The cells of the frame that is being shown, for each plane.
        self.cells: list[Levels] = []

    def show_frame(self, planes: list[Image.Image]) -> None:
        self.cells = [
            np.asarray(plane.reduce(self.cell_pixels * factor, self.box), dtype=np.float64)
            for plane, (_, factor, _) in zip(planes, PLANES, strict=True)
        ]
        self.timelines = self.timelines or [Timeline(cells.size, STEP_SECONDS) for cells in self.cells]

    def hold_frame(self, until: float) -> None:
        for timeline, cells in zip(self.timelines, self.cells, strict=True):
            timeline.hold(cells.ravel(), min(until, self.end) - self.start)

    def encode_cells(self, ignored_regions: list[Region]) -> str:
        grids = []
        for timeline, cells, (quantity, factor, tolerance) in zip(self.timelines, self.cells, PLANES, strict=True):
            levels = quantize_levels(timeline.rows()).reshape(-1, *cells.shape)
            step = self.cell_pixels * factor
            times = self.start + (np.arange(len(levels)) + 0.5) * STEP_SECONDS
            for region in ignored_regions:
                left, top, right, bottom = scale_box(region.box, 1 / step)
                levels[(times >= region.seconds[0]) & (times <= region.seconds[1]), top:bottom, left:right] = UNMEASURED
            time = GridAxis(len(levels), self.start, STEP_SECONDS, radius=1)
            y, x = GridAxis(cells.shape[0], self.box[1], step), GridAxis(cells.shape[1], self.box[0], step)
            factor_for_size = FINE_CELL_FACTOR if step == REGION_CELL_PIXELS else 1
            grids.append(DetailGrid(quantity, time, y, x, REACH, tolerance * factor_for_size, levels.tobytes()))
        return encode_grids(grids)


class VideoDetail:
    def __init__(self, options: DetailOptions) -> None:
        self.options = options
        self.converter = VideoReformatter()
        # One for each region, and then one for the whole frame if `options.detail` is set.
        self.recorders: list[RegionRecorder] = []
        # The stored size of the first frame, to which the others are scaled.
        self.stored_size: tuple[int, int] | None = None

    def show_frame(self, frame: av.VideoFrame, orientation: Orientation) -> None:
        self.stored_size = self.stored_size or (frame.width, frame.height)
        converted = self.converter.reformat(frame, *self.stored_size, "yuv444p", dst_color_range="MPEG")
        arrays: NDArray[np.uint8] = orientation.apply(converted.to_ndarray())
        planes = [Image.fromarray(array) for array in arrays]
        if not self.recorders:
            regions = [*self.options.regions, Region()] if self.options.detail else self.options.regions
            self.recorders = [RegionRecorder(region, planes[0].size) for region in regions]
        for recorder in self.recorders:
            recorder.show_frame(planes)

    def hold_frame(self, until: float) -> None:
        if until > MAX_VIDEO_DETAIL_SECONDS:
            raise Unreadable(f"its video exceeds {MAX_VIDEO_DETAIL_SECONDS} s, the limit for `detail` and `regions`")
        for recorder in self.recorders:
            recorder.hold_frame(until)

    def build_fields(self) -> Json:
        fields: Json = {}
        if self.options.detail and self.recorders:
            fields["detail"] = self.recorders[-1].encode_cells(list(self.options.ignored_regions))
        for recorder in self.recorders[: len(self.options.regions)]:
            fields.setdefault("regions", []).append(recorder.encode_cells([]))
        return fields
