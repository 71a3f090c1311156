"""Paper A's features: 13 of each long segment after Kρ denoising, then the same 13 before it."""

import numpy as np

from bearing_core.extractors.extractor import Extractor
from bearing_core.extractors.long_segments import decompose_long
from bearing_core.extractors.segments import (
    SPECTRAL_FEATURES,
    TIME_FEATURES,
    by_segment,
    main_channel,
    resample,
)
from bearing_core.extractors.settings import LONG_POINTS, EemdSettings
from bearing_core.signals.selection import denoise
from bearing_core.signals.statistics import amplitude_spectrum, spectral_statistics, time_statistics

FEATURES = (*TIME_FEATURES, "variance", "peak_to_peak", *SPECTRAL_FEATURES)
COLUMNS = tuple(f"{kind}_{name}" for kind in ("denoised", "raw") for name in FEATURES)


def measure_denoised(
    signal: np.ndarray, from_hz: float, to_hz: float, eemd: EemdSettings, full_rate: bool
) -> np.ndarray:
    def measure(segments: np.ndarray, _numbers: np.ndarray) -> np.ndarray:
        both = np.stack([denoise(decompose_long(segments, eemd, full_rate=full_rate), segments), segments], axis=1)
        hz = np.fft.rfftfreq(segments.shape[-1], 1 / to_hz)
        found = time_statistics(both) | spectral_statistics(amplitude_spectrum(both), hz)
        return np.stack([found[name] for name in FEATURES], axis=-1).reshape(len(segments), -1)

    return by_segment(measure, resample(signal, from_hz, to_hz), points=LONG_POINTS, hop=LONG_POINTS)


DENOISED = Extractor("denoised", 1, COLUMNS, main_channel, measure_denoised)
