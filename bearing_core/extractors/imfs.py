"""Paper B's features: 19 of each of four IMFs of each short segment."""

from typing import Any

import numpy as np

from bearing_core.domain.bearing import Bearing
from bearing_core.domain.snapshot import Snapshot
from bearing_core.extractors.extractor import Extractor
from bearing_core.extractors.segments import (
    SPECTRAL_FEATURES,
    TIME_FEATURES,
    by_segment,
    decompose,
    main_channel,
    resample,
)
from bearing_core.extractors.settings import IMFS_DESCRIBED, SHORT_POINTS, EemdSettings, Recipe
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
    signal: np.ndarray, from_hz: float, to_hz: float, eemd: EemdSettings, choice: str, hop: int
) -> np.ndarray:
    from bearing_core.signals.entropy import entropies

    def measure(segments: np.ndarray) -> np.ndarray:
        if choice == "first":
            imfs = decompose(segments, eemd, imfs=IMFS_DESCRIBED)  # later IMFs do not change these
        else:
            imfs = decompose(segments, eemd)
            imfs = keep_best(imfs, correlations(imfs, segments), IMFS_DESCRIBED)
        hz = np.fft.rfftfreq(segments.shape[-1], 1 / to_hz)
        found = time_statistics(imfs) | spectral_statistics(envelope_spectrum(imfs), hz)
        found |= dict(zip(ENTROPIES, np.moveaxis(entropies(imfs), -1, 0), strict=True))
        return np.stack([found[name] for name in FEATURES], axis=-1).reshape(len(segments), -1)

    return by_segment(measure, resample(signal, from_hz, to_hz), points=SHORT_POINTS, hop=hop)


def _arguments(snapshot: Snapshot, bearing: Bearing, recipe: Recipe) -> dict[str, Any]:
    return main_channel(snapshot, bearing, recipe) | {"choice": recipe.imf_choice, "hop": recipe.hop}


IMFS = Extractor("imfs", 1, COLUMNS, _arguments, measure_imfs)
