"""Power spectra of acceleration, and of the velocity that it implies."""

from functools import lru_cache

import numpy as np
from scipy import fft

MM_S2_PER_G = 9806.65
# Frames this long resolve 2 Hz, and a few dozen of them average well enough.
FRAME_SECONDS, MOST_FRAMES = 4, 32


def power_spectrum(signal: np.ndarray, sample_rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies in Hz, and the mean square in each bin by Welch's method, so that a band's sum is its RMS²."""
    points = min(len(signal), max(round(FRAME_SECONDS * sample_rate), 256))
    starts = np.linspace(0, len(signal) - points, min(-(-2 * len(signal) // points) - 1, MOST_FRAMES)).astype(int)
    frames = np.lib.stride_tricks.sliding_window_view(signal, points)[starts]
    # SciPy's `periodogram` gives the same, and takes ten times as long to set its window up.
    spectra = fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * _unit_hann(points))
    power = (np.square(spectra.real) + np.square(spectra.imag)).mean(axis=0)
    power[1 : (points + 1) // 2] *= 2  # for the negative frequencies
    return fft.rfftfreq(points, 1 / sample_rate), power


@lru_cache(maxsize=2)
def _unit_hann(points: int) -> np.ndarray:
    """Scaled so that a spectrum's power sums to the signal's mean square."""
    window = np.hanning(points + 1)[:-1]
    return window / np.sqrt(points * np.square(window).sum())


def velocity_spectrum(hz: np.ndarray, power: np.ndarray) -> np.ndarray:
    """A power spectrum in g² as one in (mm/s)², by v = a / 2πf. It is zero at 0 Hz."""
    return power * np.square(MM_S2_PER_G / (2 * np.pi * np.where(hz > 0, hz, np.inf)))
