"""What both papers' feature sets share: the main channel, cut into segments and decomposed."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from bearing_core.domain.bearing import Bearing
from bearing_core.domain.errors import BadSnapshot
from bearing_core.domain.snapshot import Snapshot
from bearing_core.extractors.settings import EemdSettings, Recipe
from bearing_core.signals.batches import cut_segments

TIME_FEATURES = ("mean", "std", "rms", "skewness", "crest_factor", "clearance_factor", "impulse_factor")
SPECTRAL_FEATURES = ("spectral_mean", "centre_hz", "std_hz", "rms_hz")
MIN_POINTS = 64
# Segments decomposed at once: enough to fill the lanes or a GPU, and few enough to bound memory.
SEGMENTS_AT_ONCE = 128


def main_channel(snapshot: Snapshot, _bearing: Bearing, recipe: Recipe) -> dict[str, Any]:
    """The arguments of any decomposition. Neither speed nor geometry is among them."""
    return {
        "signal": snapshot.main,
        "from_hz": float(snapshot.sample_rate),
        "to_hz": recipe.sample_rate,
        "eemd": recipe.eemd,
        "full_rate": recipe.full_rate,
    }


def by_segment(
    measure: Callable[[np.ndarray, np.ndarray], np.ndarray], signal: np.ndarray, *, points: int, hop: int
) -> np.ndarray:
    """`measure`, which takes (segments, points) and their numbers, over all of `signal`: (segments, features)."""
    if len(signal) < MIN_POINTS:
        raise BadSnapshot(f"cut short: {len(signal)} points, and features need {MIN_POINTS}")
    segments = cut_segments(signal, points=points, hop=hop)
    chunks = np.split(np.arange(len(segments)), range(SEGMENTS_AT_ONCE, len(segments), SEGMENTS_AT_ONCE))
    with np.errstate(over="ignore"):
        parts = [measure(segments[numbers].astype(np.float64), numbers) for numbers in chunks]
        values = np.concatenate(parts).astype(np.float32)
    if not np.isfinite(values).all():
        raise BadSnapshot("its values are too large to be vibration")
    return values


def resample(signal: np.ndarray, from_hz: float, to_hz: float) -> np.ndarray:
    """Polyphase resampling, with the filter that prevents aliasing."""
    if from_hz == to_hz:
        return signal
    from scipy.signal import resample_poly

    ratio = Fraction(to_hz / from_hz).limit_denominator(2000)
    return resample_poly(signal, ratio.numerator, ratio.denominator, padtype="mean")


def decompose(segments: np.ndarray, settings: EemdSettings, *, full_rate: bool, imfs: int | None = None) -> np.ndarray:
    """The IMFs of each segment, with no residue: (..., imfs, n)."""
    from bearing_core.signals.eemd import eemd  # the kernels load only when there is something to decompose

    options = settings.model_dump()
    options["imfs"] = imfs or settings.imfs
    return eemd(segments, **options, full_rate=full_rate)[..., :-1, :]
