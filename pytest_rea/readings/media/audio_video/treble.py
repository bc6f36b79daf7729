"""The mean levels of a sound track above the frequencies that its likeness and its detail cover."""

import av
import numpy as np

from pytest_rea.readings.media.audio_video.timeline import Levels

RATE = 24_000
WINDOW_SAMPLES, WINDOWS_IN_BLOCK = 480, 100
# The last band ends below the low-pass filter of an MP3 encoder at 64 kbit/s.
BAND_EDGES_HERTZ = (0, 3500, 5000, 7000, 10_000)
# Relative to the whole track. Less power than this is not heard.
FLOOR = 1e-5


def create_resampler() -> av.AudioResampler:
    return av.AudioResampler("dbl", "mono", RATE, frame_size=WINDOW_SAMPLES * WINDOWS_IN_BLOCK)


class TrebleMeter:
    def __init__(self) -> None:
        self.resampler = create_resampler()
        self.spectrum: Levels = np.zeros(WINDOW_SAMPLES // 2 + 1)

    def add_frame(self, frame: av.AudioFrame | None) -> None:
        """Add the power of `frame` to the spectrum. After None, frames may have another format."""
        for block in self.resampler.resample(frame):
            samples = np.nan_to_num(np.asarray(block.to_ndarray(), dtype=np.float64)).clip(-8, 8).ravel()
            windows = samples[: len(samples) // WINDOW_SAMPLES * WINDOW_SAMPLES].reshape(-1, WINDOW_SAMPLES)
            self.spectrum += (np.abs(np.fft.rfft(windows * np.hanning(WINDOW_SAMPLES))) ** 2).sum(axis=0)
        if frame is None:
            self.resampler = create_resampler()

    def compute_levels(self) -> list[float]:
        """Return the power of each band but the lowest, in decibels relative to the whole track."""
        hertz = np.fft.rfftfreq(WINDOW_SAMPLES, 1 / RATE)
        powers, _ = np.histogram(hertz, BAND_EDGES_HERTZ, weights=self.spectrum)
        return [round(float(10 * np.log10(power / (powers.sum() or 1) + FLOOR)), 1) for power in powers[1:]]
