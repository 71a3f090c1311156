"""The Hilbert envelope's spectrum, in which repeated impacts show as lines at their rate."""

import numpy as np
from scipy import fft


def envelope_spectrum(signal: np.ndarray) -> np.ndarray:
    """One-sided amplitude spectrum of the mean-removed Hilbert envelope: (..., n) -> (..., n // 2 + 1).

    Bin k lies at k·sample_rate/n Hz. An envelope 1 + a·cos(2πft) gives a line of height a, in the
    signal's unit. float32 stays float32.
    """
    points = signal.shape[-1]
    analytic = fft.ifft(_one_sided(signal), points)
    envelope = np.abs(analytic)
    return np.abs(_one_sided(envelope - envelope.mean(axis=-1, keepdims=True))) / points


def _one_sided(signal: np.ndarray) -> np.ndarray:
    """The spectrum with each negative frequency folded onto its positive twin."""
    spectrum = fft.rfft(signal)
    spectrum[..., 1 : (signal.shape[-1] + 1) // 2] *= 2
    return spectrum
