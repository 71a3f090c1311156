"""Time-domain and spectral statistics. Leading axes are batch axes, and a ratio to zero is zero."""

import numpy as np


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 0)


def time_statistics(signal: np.ndarray) -> dict[str, np.ndarray]:
    """(..., n) -> statistics of shape (...). Kurtosis is 3 for Gaussian noise.

    The factors are peak/RMS (crest, or peak-to-average), peak/mean|x| (impulse), RMS/mean|x| (shape)
    and peak/(mean√|x|)² (clearance, or margin).
    """
    points = signal.shape[-1]
    mean = signal.mean(axis=-1)
    centred = signal - mean[..., None]
    squares = centred * centred
    variance = squares.mean(axis=-1)
    magnitude = np.abs(signal)
    peak, rectified, rms = magnitude.max(axis=-1), magnitude.mean(axis=-1), np.sqrt(variance + mean**2)
    return {
        "mean": mean,
        "std": np.sqrt(variance),
        "variance": variance,
        "rms": rms,
        "peak": peak,
        "peak_to_peak": np.ptp(signal, axis=-1),
        "skewness": _ratio(np.vecdot(squares, centred) / points, variance**1.5),
        "kurtosis": _ratio(np.vecdot(squares, squares) / points, variance**2),
        "crest_factor": _ratio(peak, rms),
        "clearance_factor": _ratio(peak, np.sqrt(magnitude).mean(axis=-1) ** 2),
        "shape_factor": _ratio(rms, rectified),
        "impulse_factor": _ratio(peak, rectified),
    }


def spectral_statistics(amplitude: np.ndarray, hz: np.ndarray) -> dict[str, np.ndarray]:
    """An amplitude spectrum (..., k) at `hz` (k,) -> its mean height, and the moments of `hz` that it weights."""
    weights = _ratio(amplitude.astype(np.float64), amplitude.sum(axis=-1, keepdims=True, dtype=np.float64))
    centre = np.vecdot(weights, hz)
    offset = hz - centre[..., None]
    weighted_squares = weights * offset * offset
    variance = weighted_squares.sum(axis=-1)
    return {
        "spectral_mean": amplitude.mean(axis=-1),
        "centre_hz": centre,
        "std_hz": np.sqrt(variance),
        "rms_hz": np.sqrt(variance + centre**2),
        "spectral_skewness": _ratio(np.vecdot(weighted_squares, offset), variance**1.5),
        "spectral_kurtosis": _ratio(np.vecdot(weighted_squares * offset, offset), variance**2),
    }


def amplitude_spectrum(signal: np.ndarray) -> np.ndarray:
    """(..., n) -> (..., n // 2 + 1), in the signal's unit, with the mean removed."""
    return np.abs(np.fft.rfft(signal - signal.mean(axis=-1, keepdims=True))) * (2 / signal.shape[-1])


def envelope_spectrum(signal: np.ndarray) -> np.ndarray:
    """One-sided amplitude spectrum of the mean-removed Hilbert envelope: (..., n) -> (..., n // 2 + 1).

    Bin k lies at k·sample_rate/n Hz. An envelope 1 + a·cos(2πft) gives a line of height a, in the signal's unit.
    """
    # The Hilbert transform, by real FFTs: `irfft` drops what this leaves at 0 Hz and the Nyquist frequency.
    quadrature = np.fft.irfft(-1j * np.fft.rfft(signal), signal.shape[-1])
    amplitude = amplitude_spectrum(np.sqrt(signal * signal + quadrature * quadrature))
    if signal.shape[-1] % 2 == 0:
        amplitude[..., -1] /= 2  # the Nyquist bin has no negative twin
    return amplitude
