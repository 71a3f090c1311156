"""How loud and how impulsive each channel is."""

from typing import Any

import numpy as np

from bearing_core.domain.bearing import Bearing
from bearing_core.domain.snapshot import Snapshot
from bearing_core.extractors.extractor import Extractor
from bearing_core.extractors.settings import Recipe
from bearing_core.signals.spectra import power_spectrum, velocity_spectrum

QUANTITIES = ("rms", "kurtosis", "high_band", "velocity")
# ISO 20816-3's band, which starts lower on a slow machine.
VELOCITY_HZ, SLOW_RPM, SLOW_FROM_HZ = (10.0, 1000.0), 600, 2.0
# Of the Nyquist frequency. Impacts ring up there, while the shaft, the gears and the mains lie below.
HIGH_BAND_FROM = 1 / 3


def measure_levels(channels: list[np.ndarray], sample_rate: float, velocity_from_hz: float) -> np.ndarray:
    """For each channel: mean-removed RMS in g, kurtosis (3 for noise), RMS in the high band, and velocity in mm/s.

    A record of under two cycles at 10 Hz has no velocity.
    """
    rows = []
    for channel in channels:
        rms = channel.std(dtype=np.float64)
        squares = np.square((channel - channel.mean()) / np.float32(rms or 1))
        hz, power = power_spectrum(channel, sample_rate)
        high = power[hz >= HIGH_BAND_FROM * sample_rate / 2].sum()
        # The first bin is mostly drift, which dividing by the frequency would blow up.
        in_band = (hz >= max(velocity_from_hz, hz[2])) & (hz <= VELOCITY_HZ[1])
        velocity = velocity_spectrum(hz, power)[in_band].sum() if hz[2] <= VELOCITY_HZ[0] else np.nan
        rows.append((rms, np.square(squares, out=squares).mean(dtype=np.float64), np.sqrt(high), np.sqrt(velocity)))
    return np.array(rows)


def column_name(quantity: str, channel: str) -> str:
    return f"{quantity} ({channel})"


def _arguments(snapshot: Snapshot, bearing: Bearing, _recipe: Recipe) -> dict[str, Any]:
    is_slow = 0 < abs(snapshot.rpm or bearing.rpm or 0) < SLOW_RPM
    return {
        "channels": list(snapshot.channels.values()),
        "sample_rate": float(snapshot.sample_rate),
        "velocity_from_hz": SLOW_FROM_HZ if is_slow else VELOCITY_HZ[0],
    }


LEVELS = Extractor("levels", 3, QUANTITIES, _arguments, measure_levels)
