"""Paper B's features: 19 of each of four IMFs of each short segment."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bearing_core.domain.bearing import Bearing
from bearing_core.domain.snapshot import Snapshot
from bearing_core.extractors.extractor import Extractor
from bearing_core.extractors.long_segments import first_imfs
from bearing_core.extractors.segments import (
    SPECTRAL_FEATURES,
    TIME_FEATURES,
    by_segment,
    decompose,
    main_channel,
    resample,
)
from bearing_core.extractors.settings import IMFS_DESCRIBED, LONG_POINTS, SHORT_POINTS, EemdSettings, Recipe
from bearing_core.signals.batches import cut_segments
from bearing_core.signals.selection import correlations, keep_best
from bearing_core.signals.statistics import envelope_spectrum, spectral_statistics, time_statistics

ENTROPIES = ("approximate_entropy", "sample_entropy", "fuzzy_entropy")
FEATURES = (
    *(*TIME_FEATURES, "peak", "kurtosis", "shape_factor"),
    *(*SPECTRAL_FEATURES, "spectral_skewness", "spectral_kurtosis"),
    *ENTROPIES,
)
COLUMNS = tuple(f"imf{imf + 1}_{name}" for imf in range(IMFS_DESCRIBED) for name in FEATURES)


def measure_imfs(
    signal: np.ndarray, from_hz: float, to_hz: float, eemd: EemdSettings, choice: str, hop: int, full_rate: bool = False
) -> np.ndarray:
    from bearing_core.signals.entropy import entropies

    signal = resample(signal, from_hz, to_hz)

    def measure(segments: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        if choice == "first" and full_rate:
            imfs = first_imfs(segments, eemd, full_rate=True)
        elif choice == "first":
            imfs = _cut_from_long(signal, segments, hop * numbers, eemd)
        else:
            imfs = decompose(segments, eemd, full_rate=full_rate)
            imfs = keep_best(imfs, correlations(imfs, segments), IMFS_DESCRIBED)
        hz = np.fft.rfftfreq(segments.shape[-1], 1 / to_hz)
        found = time_statistics(imfs) | spectral_statistics(envelope_spectrum(imfs), hz)
        found |= dict(zip(ENTROPIES, np.moveaxis(entropies(imfs), -1, 0), strict=True))
        return np.stack([found[name] for name in FEATURES], axis=-1).reshape(len(segments), -1)

    return by_segment(measure, signal, points=SHORT_POINTS, hop=hop)


def _cut_from_long(signal: np.ndarray, segments: np.ndarray, starts: np.ndarray, eemd: EemdSettings) -> np.ndarray:
    """The first IMFs of `segments`. One that lies within no long segment is decomposed on its own."""
    long, points = cut_segments(signal, points=LONG_POINTS, hop=LONG_POINTS), segments.shape[-1]
    owners, offsets = np.divmod(starts, long.shape[-1])
    within = (owners < len(long)) & (offsets + points <= long.shape[-1])
    imfs = np.empty((len(segments), IMFS_DESCRIBED, points))
    if within.any():
        needed, positions = np.unique(owners[within], return_inverse=True)
        whole = first_imfs(long[needed].astype(np.float64), eemd, full_rate=False)
        imfs[within] = sliding_window_view(whole, points, axis=-1)[positions, :, offsets[within]]
    if not within.all():
        imfs[~within] = first_imfs(segments[~within], eemd, full_rate=False)
    return imfs


def _arguments(snapshot: Snapshot, bearing: Bearing, recipe: Recipe) -> dict[str, Any]:
    return main_channel(snapshot, bearing, recipe) | {"choice": recipe.imf_choice, "hop": recipe.hop}


IMFS = Extractor("imfs", 1, COLUMNS, _arguments, measure_imfs)
