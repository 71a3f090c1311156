"""What a report shows of a recording, measured once and small enough to keep."""

import numpy as np

from bearing_core.domain.bearing import Bearing
from bearing_core.domain.snapshot import Denoising, Exhibit, Snapshot
from bearing_core.extractors.envelope import envelope_exhibit
from bearing_core.extractors.segments import decompose, resample
from bearing_core.extractors.settings import LONG_POINTS, Recipe
from bearing_core.signals.selection import KEPT_IMFS, denoise, k_rho
from bearing_core.signals.statistics import amplitude_spectrum


def exhibit_recording(snapshot: Snapshot, bearing: Bearing) -> Exhibit:
    shown = envelope_exhibit(snapshot, bearing)
    return Exhibit(shown.hz, shown.amplitude_g, shown.fault_hz)


def exhibit_denoising(snapshot: Snapshot, recipe: Recipe) -> Denoising:
    """Paper A's method at work on the recording's first segment."""
    segment = resample(snapshot.main, snapshot.sample_rate, recipe.sample_rate)[:LONG_POINTS].astype(np.float64)
    imfs = decompose(segment, recipe.on_any_device().eemd)
    scores, waveforms = k_rho(imfs, segment), np.stack([segment, denoise(imfs, segment)])
    kept = tuple(np.argsort(-scores, kind="stable")[:KEPT_IMFS].tolist())
    return Denoising(recipe.sample_rate, imfs, scores, kept, waveforms, amplitude_spectrum(waveforms))
