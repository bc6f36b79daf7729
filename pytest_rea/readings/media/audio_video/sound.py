"""A sound track: how loud each channel is, and which pitches are heard when."""

import re
from typing import NotRequired, TypedDict, cast

import av
import numpy as np

from pytest_rea.grading.similarity import SECONDS_BY_ROW_LENGTH, SOUND_ROW_LENGTH
from pytest_rea.readings.media.audio_video.sound_detail import SoundDetail
from pytest_rea.readings.media.audio_video.timeline import Levels, Timeline, compute_timeline_hash
from pytest_rea.readings.media.audio_video.treble import TrebleMeter
from pytest_rea.readings.media.regions.options import DetailOptions

# Even a low bit rate keeps the pitches that this rate can hold.
RATE = 8000
SAMPLES_IN_HOP = 400
HOPS_IN_BLOCK = 100
BANDS, MIN_HERTZ, MAX_HERTZ = SOUND_ROW_LENGTH, 60, 3400
SILENCE = 1e-8
# Encoders put their noise under what is loud: in the same frame, and in the track as a whole.
MASKED_IN_FRAME, MASKED_IN_TRACK = 1e-2, 3e-4
LEVELS_IN_DECIBEL, LEVEL_OF_MEAN = 2, 160
# By container.
ENCODER_DELAY_SAMPLES = {"mp3": 1105, "aac": 1024}
PCM = re.compile(r"pcm_[suf](\d+)")


class Sound(TypedDict):
    codec: str
    rate: int
    depth: NotRequired[int]
    channels: int
    # Each channel's mean power, in decibels below full scale.
    levels: list[float]
    likeness: str
    # Of the first channel alone, where there are several.
    left_likeness: NotRequired[str]
    # Only with the reading options of the same names.
    detail: NotRequired[str]
    regions: NotRequired[list[str]]
    # Only with the reading option `treble`.
    treble_levels: NotRequired[list[float]]


def compute_band_weights() -> Levels:
    """Return overlapping triangular filters, so that a semitone's shift moves power between two bands."""
    hertz = np.fft.rfftfreq(2 * SAMPLES_IN_HOP, 1 / RATE)
    peaks = np.geomspace(MIN_HERTZ, MAX_HERTZ, BANDS + 2)
    return np.array([np.interp(hertz, peaks[band : band + 3], [0, 1, 0]) for band in range(BANDS)])


def get_encoder_delay(stream: av.AudioStream) -> float:
    """Return the seconds of silence that the encoder put first, where the file has no header that says to skip them."""
    if stream.start_time:
        return 0
    return ENCODER_DELAY_SAMPLES.get(stream.container.format.name, 0) / (stream.codec_context.sample_rate or 1)


class SoundTrack:
    def __init__(self, stream: av.AudioStream, start: float, options: DetailOptions) -> None:
        self.stream = stream
        self.start = start
        self.resampler: av.AudioResampler | None = None
        # The sample format, channel layout and rate that `resampler` accepts.
        self.input_format: tuple[str, str, int] | None = None
        # Those of the first frame, which the reading reports.
        self.layout: av.AudioLayout = stream.codec_context.layout
        self.rate = stream.codec_context.sample_rate
        self.treble = TrebleMeter() if options.treble else None
        self.fades = [region for region in options.regions if region.is_fade]
        self.detail = SoundDetail(options, SAMPLES_IN_HOP / RATE, get_encoder_delay(stream)) if options.is_set else None
        # The bands of all channels together, then those of the first.
        self.timeline = Timeline(2 * BANDS, SECONDS_BY_ROW_LENGTH[SOUND_ROW_LENGTH])
        self.window = np.hanning(2 * SAMPLES_IN_HOP) / SAMPLES_IN_HOP
        self.weights = compute_band_weights()
        self.previous: Levels | None = None
        self.energy: Levels = np.zeros(1)

    def add(self, frame: av.AudioFrame) -> None:
        if self.resampler is None:
            self.layout, self.rate = frame.layout, frame.sample_rate
            self.timeline.hold(np.zeros(2 * BANDS), frame.time - self.start if frame.time else 0)
        # Concatenated files may change their format in the middle of a track.
        input_format = frame.format.name, frame.layout.name, frame.sample_rate
        if self.resampler is None or input_format != self.input_format:
            self.flush_resampler()
            self.resampler = av.AudioResampler("dblp", self.layout, RATE, frame_size=SAMPLES_IN_HOP * HOPS_IN_BLOCK)
            self.input_format = input_format
        for block in self.resampler.resample(frame):
            self.add_block(block)
        if self.treble:
            self.treble.add_frame(frame)

    def flush_resampler(self) -> None:
        if self.treble and self.resampler:
            self.treble.add_frame(None)
        for block in self.resampler.resample(None) if self.resampler else ():
            self.add_block(block)

    def add_block(self, block: av.AudioFrame) -> None:
        """Measure up to HOPS_IN_BLOCK hops. Each has a window over itself and the hop before it."""
        samples = np.nan_to_num(np.asarray(block.to_ndarray(), dtype=np.float64)).clip(-8, 8)
        self.energy = self.energy + (samples**2).sum(axis=1) / RATE
        padded = np.pad(samples, [(0, 0), (0, -block.samples % SAMPLES_IN_HOP)])
        # By hop, channel and sample.
        hops = padded.reshape(len(samples), -1, SAMPLES_IN_HOP).swapaxes(0, 1)
        earlier_hops = np.concatenate([np.zeros_like(hops[:1]) if self.previous is None else self.previous, hops[:-1]])
        self.previous = hops[-1:]
        power = np.abs(np.fft.rfft(np.concatenate([earlier_hops, hops], axis=2) * self.window)) ** 2 @ self.weights.T
        if self.detail and (full_hop_count := block.samples // SAMPLES_IN_HOP):
            self.detail.add_hops(self.timeline.now, hops[:full_hop_count], power[:full_hop_count])
        for index, bands in enumerate(np.hstack([power.mean(axis=1), power[:, 0]])):
            sample_count = min(SAMPLES_IN_HOP, block.samples - index * SAMPLES_IN_HOP)
            self.timeline.hold(bands, self.timeline.now + sample_count / RATE)

    def build_reading(self) -> Sound:
        self.flush_resampler()
        rows = self.timeline.rows()
        for region in self.fades:
            # Editors' curves differ by more than a likeness allows. The region's own grid holds the fade.
            rows[slice(*(round(seconds / self.timeline.step) for seconds in region.seconds))] = 0
        power, left_power = np.hsplit(rows, 2)
        in_frame = power.sum(axis=1, keepdims=True)
        mean = in_frame.mean() + SILENCE

        def compute_sound_hash(bands: Levels) -> str:
            heard = (bands + MASKED_IN_FRAME * in_frame) / mean + MASKED_IN_TRACK
            return compute_timeline_hash(LEVEL_OF_MEAN + LEVELS_IN_DECIBEL * 10 * np.log10(heard), reach=1)

        channel_powers = self.energy / (self.timeline.now or 1)
        codec = self.stream.codec_context
        sound = Sound(
            codec=codec.codec.canonical_name,
            rate=self.rate,
            channels=self.layout.nb_channels,
            levels=[round(float(level), 1) for level in 10 * np.log10(channel_powers + SILENCE)],
            likeness=compute_sound_hash(power),
        )
        if sound["channels"] > 1:
            sound["left_likeness"] = compute_sound_hash(left_power)
        if pcm := PCM.match(sound["codec"]):
            sound["codec"], sound["depth"] = "pcm", int(pcm[1])
        if self.detail:
            sound.update(cast(Sound, self.detail.build_fields()))
        if self.treble:
            sound["treble_levels"] = self.treble.compute_levels()
        return sound
