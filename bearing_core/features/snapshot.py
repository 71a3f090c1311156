"""Both papers' feature sets, for one snapshot alone."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from bearing_core.diagnosis.evidence import measure_evidence
from bearing_core.errors import BadSnapshot
from bearing_core.features.entropy import entropies
from bearing_core.features.names import DENOISING_FEATURES, ENTROPIES, IMF_FEATURES
from bearing_core.features.settings import IMFS_DESCRIBED, LONG_POINTS, SHORT_POINTS, Recipe
from bearing_core.features.statistics import spectral_statistics, time_statistics
from bearing_core.recordings.dataset import Bearing
from bearing_core.signals.batches import cut_segments
from bearing_core.signals.eemd import eemd
from bearing_core.signals.envelope import envelope_spectrum
from bearing_core.signals.selection import correlations, denoise, keep_best

MIN_POINTS = 64
# Segments decomposed at once: enough to fill the lanes or a GPU, and few enough to bound memory.
SEGMENTS_AT_ONCE = 128


@dataclass(frozen=True)
class SnapshotFeatures:
    """What is measured on one recording."""

    points: int
    levels: np.ndarray
    """(channels,): mean-removed RMS in g."""
    long_segments: np.ndarray
    """(segments, 26)"""
    imf_segments: np.ndarray
    """(segments, 76)"""
    evidence: dict[str, float]


def measure_snapshot(waveform: np.ndarray, bearing: Bearing, recipe: Recipe) -> SnapshotFeatures:
    """Features of a waveform (channels, points) at its sensor's rate."""
    assert bearing.sensor is not None
    native_rate = bearing.sensor.sample_rate
    signal = resample(waveform[0], native_rate, recipe.sample_rate)
    if len(signal) < MIN_POINTS:
        raise BadSnapshot(f"cut short: {len(signal)} points, and features need {MIN_POINTS}")
    features = SnapshotFeatures(
        points=waveform.shape[1],
        levels=np.array([channel.std(dtype=np.float64) for channel in waveform]),
        long_segments=_in_chunks(
            _denoising_features, cut_segments(signal, points=LONG_POINTS, hop=LONG_POINTS), recipe
        ),
        imf_segments=_in_chunks(_imf_features, cut_segments(signal, points=SHORT_POINTS, hop=recipe.hop), recipe),
        evidence=measure_evidence(waveform[0], sample_rate=native_rate, rpm=bearing.rpm, geometry=bearing.geometry),
    )
    if not (np.isfinite(features.long_segments).all() and np.isfinite(features.imf_segments).all()):
        raise BadSnapshot("its values are too large to be vibration")
    return features


def resample(signal: np.ndarray, from_hz: float, to_hz: float) -> np.ndarray:
    """Polyphase resampling, with the filter that prevents aliasing."""
    if from_hz == to_hz:
        return signal
    from scipy.signal import resample_poly

    ratio = Fraction(to_hz / from_hz).limit_denominator(2000)
    return resample_poly(signal, ratio.numerator, ratio.denominator, padtype="mean")


def decompose(segments: np.ndarray, recipe: Recipe, *, imfs: int | None = None) -> np.ndarray:
    """The IMFs of each segment, with no residue: (..., imfs, n)."""
    options = recipe.eemd.model_dump()
    options["imfs"] = imfs or recipe.eemd.imfs
    return eemd(segments, **options)[..., :-1, :]


def amplitude_spectrum(signal: np.ndarray) -> np.ndarray:
    """(..., n) -> (..., n // 2 + 1), in the signal's unit, with the mean removed."""
    return np.abs(np.fft.rfft(signal - signal.mean(axis=-1, keepdims=True))) * (2 / signal.shape[-1])


def _in_chunks(measure: Callable[[np.ndarray, Recipe], np.ndarray], segments: np.ndarray, recipe: Recipe) -> np.ndarray:
    chunks = (segments[start : start + SEGMENTS_AT_ONCE] for start in range(0, len(segments), SEGMENTS_AT_ONCE))
    with np.errstate(over="ignore"):
        return np.concatenate([measure(chunk.astype(np.float64), recipe) for chunk in chunks]).astype(np.float32)


def _denoising_features(segments: np.ndarray, recipe: Recipe) -> np.ndarray:
    """Paper A: 13 features of each segment after Kρ denoising, then the same before it."""
    both = np.stack([denoise(decompose(segments, recipe), segments), segments], axis=1)
    hz = np.fft.rfftfreq(segments.shape[-1], 1 / recipe.sample_rate)
    found = time_statistics(both) | spectral_statistics(amplitude_spectrum(both), hz)
    return np.stack([found[name] for name in DENOISING_FEATURES], axis=-1).reshape(len(segments), -1)


def _imf_features(segments: np.ndarray, recipe: Recipe) -> np.ndarray:
    """Paper B: 19 features of each of four IMFs."""
    if recipe.imf_choice == "first":
        imfs = decompose(segments, recipe, imfs=IMFS_DESCRIBED)  # later IMFs do not change these
    else:
        imfs = decompose(segments, recipe)
        imfs = keep_best(imfs, correlations(imfs, segments), IMFS_DESCRIBED)
    hz = np.fft.rfftfreq(segments.shape[-1], 1 / recipe.sample_rate)
    found = time_statistics(imfs) | spectral_statistics(envelope_spectrum(imfs), hz)
    found |= dict(zip(ENTROPIES, np.moveaxis(entropies(imfs), -1, 0), strict=True))
    return np.stack([found[name] for name in IMF_FEATURES], axis=-1).reshape(len(segments), -1)
