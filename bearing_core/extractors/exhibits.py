"""What a report shows of a recording, measured once and small enough to keep."""

import numpy as np

from bearing_core.domain.bearing import Bearing
from bearing_core.domain.snapshot import Denoising, Exhibit, Snapshot
from bearing_core.extractors.envelope import envelope_exhibit
from bearing_core.extractors.levels import VELOCITY_HZ
from bearing_core.extractors.segments import decompose, resample
from bearing_core.extractors.settings import LONG_POINTS, Recipe
from bearing_core.signals.selection import KEPT_IMFS, denoise, k_rho
from bearing_core.signals.spectra import power_spectrum, velocity_spectrum
from bearing_core.signals.statistics import amplitude_spectrum

SHOWN_TURNS, SHOWN_ORDERS, MOST_POINTS = 5, 20, 2**15


def exhibit_recording(snapshot: Snapshot, bearing: Bearing) -> Exhibit:
    shown = envelope_exhibit(snapshot, bearing)
    hz, power = power_spectrum(snapshot.main, snapshot.sample_rate)
    in_band = (hz >= hz[2]) & (hz <= min(VELOCITY_HZ[1], SHOWN_ORDERS * (shown.shaft_hz or np.inf)))
    return Exhibit(
        sample_rate=snapshot.sample_rate,
        waveform_g=snapshot.main[
            : min(round(SHOWN_TURNS * snapshot.sample_rate / (shown.shaft_hz or 25)), MOST_POINTS)
        ].copy(),
        velocity_hz=hz[in_band],
        velocity_mm_s=np.sqrt(velocity_spectrum(hz, power)[in_band]),
        envelope_hz=shown.hz,
        envelope_g=shown.amplitude_g,
        floor_g=shown.floor,
        fault_hz=shown.fault_hz,
        shaft_hz=shown.shaft_hz,
        measured_hz=shown.measured_hz,
    )


def exhibit_denoising(snapshot: Snapshot, recipe: Recipe) -> Denoising:
    """Paper A's method at work on the recording's first segment."""
    segment = resample(snapshot.main, snapshot.sample_rate, recipe.sample_rate)[:LONG_POINTS].astype(np.float64)
    imfs = decompose(segment, recipe.on_any_device().eemd, full_rate=recipe.full_rate)
    scores, waveforms = k_rho(imfs, segment), np.stack([segment, denoise(imfs, segment)])
    kept = tuple(np.argsort(-scores, kind="stable")[:KEPT_IMFS].tolist())
    return Denoising(recipe.sample_rate, imfs, scores, kept, waveforms, amplitude_spectrum(waveforms))
