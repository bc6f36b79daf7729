"""A video track: its size as it is shown, and small pictures of it over time."""

from typing import NotRequired, TypedDict, cast

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from pytest_rea.grading.similarity import SECONDS_BY_ROW_LENGTH, VIDEO_ROW_LENGTH
from pytest_rea.readings.media.audio_video.display_matrix import Orientation, read_orientation
from pytest_rea.readings.media.audio_video.timeline import (
    MAX_VIDEO_HOURS,
    Levels,
    Timeline,
    compute_timeline_hash,
    refuse_long,
)
from pytest_rea.readings.media.audio_video.video_detail import VideoDetail
from pytest_rea.readings.media.regions.options import DetailOptions
from pytest_rea.views.limits import Unreadable

# With two colour planes of half as many cells across, a row has VIDEO_ROW_LENGTH cells.
CELLS_ACROSS = 20
# The scaler is exact only to a level or two, so it makes this many pixels across a cell and we take their mean.
PIXELS_ACROSS_CELL = 4
# About five minutes of 1920 by 1080 at 30 frames a second.
MAX_PIXELS = 20_000_000_000


class Video(TypedDict):
    codec: str
    width: int
    height: int
    frame_rate: float
    pixel_aspect: NotRequired[float]
    likeness: str
    # Only with the reading options of the same names.
    detail: NotRequired[str]
    regions: NotRequired[list[str]]


def refuse_large(pixels: float) -> None:
    if pixels > MAX_PIXELS:
        raise Unreadable(f"its video has more than {MAX_PIXELS:,} pixels in all its frames")


def compute_cell_means(plane: Levels, cells: int) -> Levels:
    side = len(plane) // cells
    return np.ravel(plane.reshape(cells, side, cells, side).mean(axis=(1, 3)))


class VideoTrack:
    def __init__(self, stream: av.VideoStream, start: float, options: DetailOptions) -> None:
        codec = stream.codec_context
        refuse_large(stream.frames * codec.width * codec.height)
        self.stream = stream
        self.start = start
        self.scaler = VideoReformatter()
        self.timeline = Timeline(VIDEO_ROW_LENGTH, SECONDS_BY_ROW_LENGTH[VIDEO_ROW_LENGTH])
        self.detail = VideoDetail(options) if options.is_set else None
        self.frame_rate = float(stream.guessed_rate or stream.average_rate or 25)
        self.shown: Levels | None = None
        self.size = codec.width, codec.height
        self.pixels = 0

    def measure_cells(self, frame: av.VideoFrame, orientation: Orientation) -> Levels:
        side = CELLS_ACROSS * PIXELS_ACROSS_CELL
        small = self.scaler.reformat(frame, side, side, "yuv444p", interpolation="AREA", dst_color_range="MPEG")
        brightness, *colours = orientation.apply(np.asarray(small.to_ndarray(), dtype=np.float64))
        coarse = [compute_cell_means(plane, CELLS_ACROSS // 2) for plane in colours]
        return np.concatenate([compute_cell_means(brightness, CELLS_ACROSS), *coarse])

    def add(self, frame: av.VideoFrame) -> None:
        self.pixels += frame.width * frame.height
        refuse_large(self.pixels)
        if self.shown is not None:
            # Some containers keep no times, or keep them in the order of decoding.
            if frame.time is not None and self.stream.container.format.name != "avi":
                time = frame.time - self.start
            else:
                time = self.timeline.now + 1 / self.frame_rate
            self.hold_frame(self.shown, time)
        orientation = read_orientation(frame)
        self.size = (frame.height, frame.width) if orientation.is_transposed else (frame.width, frame.height)
        self.shown = self.measure_cells(frame, orientation)
        if self.detail:
            self.detail.show_frame(frame, orientation)

    def hold_frame(self, cells: Levels, until: float) -> None:
        refuse_long(until, MAX_VIDEO_HOURS)
        self.timeline.hold(cells, until)
        if self.detail:
            self.detail.hold_frame(until)

    def build_reading(self) -> Video:
        if self.shown is not None:
            self.hold_frame(self.shown, self.timeline.now + 1 / self.frame_rate)
        video = Video(
            codec=self.stream.codec_context.codec.canonical_name,
            width=self.size[0],
            height=self.size[1],
            frame_rate=round(self.frame_rate, 2),
            likeness=compute_timeline_hash(self.timeline.rows(), reach=0.5),
        )
        if (aspect := round(float(self.stream.sample_aspect_ratio or 1), 2)) != 1:
            video["pixel_aspect"] = aspect
        if self.detail:
            video.update(cast(Video, self.detail.build_fields()))
        return video
