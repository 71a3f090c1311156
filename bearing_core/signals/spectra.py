"""Power spectra of acceleration, and of the velocity that it implies."""

import numpy as np

MM_S2_PER_G = 9806.65
# Frames this long resolve 2 Hz, and a few dozen of them average well enough.
FRAME_SECONDS, MOST_FRAMES = 4, 32


def power_spectrum(signal: np.ndarray, sample_rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies in Hz, and the mean square in each bin by Welch's method, so that a band's sum is its RMS²."""
    from scipy.signal import periodogram

    points = min(len(signal), max(round(FRAME_SECONDS * sample_rate), 256))
    starts = np.linspace(0, len(signal) - points, min(-(-2 * len(signal) // points) - 1, MOST_FRAMES)).astype(int)
    frames = np.lib.stride_tricks.sliding_window_view(signal, points)[starts]
    hz, density = periodogram(frames, sample_rate, window="hann")
    return hz, density.mean(axis=0, dtype=np.float64) * hz[1]


def velocity_spectrum(hz: np.ndarray, power: np.ndarray) -> np.ndarray:
    """A power spectrum in g² as one in (mm/s)², by v = a / 2πf. It is zero at 0 Hz."""
    return power * np.square(MM_S2_PER_G / (2 * np.pi * np.where(hz > 0, hz, np.inf)))
