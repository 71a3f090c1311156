"""Whether the vibration is the shaft's own, and what its orders then suggest."""

import numpy as np

from bearing_core.signals.demodulation import VISIBLE, Demodulation

SHAFT_PATTERNS = ("unbalance", "misalignment", "looseness")
HIGHEST_ORDER = 10
# Machine vibration is rated by its velocity up to here (ISO 20816).
TOP_HZ = 1000.0
MM_S2_PER_G = 9806.65
# Where ISO 20816-3's zone C begins for most machines.
ROUGH_MM_S = 4.5
# In velocity: 2× is marked from this share of 1×, and any other order from this share of the highest.
SECOND_SHARE, MARKED_SHARE = 0.5, 0.1
# Looseness has this many marked orders other than 1× and 2×.
MANY = 3
# Half the width of a line under the Hann window, in bins.
LOBE = 2


def find_pattern(spectra: Demodulation, shaft_hz: float, *, in_g: bool) -> str | None:
    """One of SHAFT_PATTERNS, or None unless the shaft's whole and half orders make most of the vibration.

    They must hold half of the squared velocity up to TOP_HZ on some axis. A smooth machine's do too, so they
    must also hold half of the squared acceleration there or, if the signal is `in_g`, reach ROUGH_MM_S.
    """
    orders = np.arange(1, 2 * HIGHEST_ORDER + 1) / 2
    orders = orders[orders * shaft_hz < spectra.top_hz - 2 * LOBE * spectra.resolution_hz]
    if len(orders) < 4:
        return None
    hz = np.arange(spectra.power.shape[1]) * spectra.resolution_hz
    rated = (hz > 0.4 * shaft_hz) & (hz <= max(TOP_HZ, (HIGHEST_ORDER + 0.5) * shaft_hz))
    acceleration = spectra.power * rated
    velocity = acceleration * np.square(MM_S2_PER_G / (2 * np.pi * np.maximum(hz, hz[1])))

    lobes = np.rint(orders * shaft_hz / hz[1]).astype(int)[:, None] + np.arange(-LOBE, LOBE + 1)
    shows = spectra.plain[:, np.rint(orders * shaft_hz / spectra.step_hz).astype(int)] >= VISIBLE
    lines = velocity[:, lobes].sum(axis=2) * shows
    felt = (acceleration[:, lobes].sum(axis=2) * shows).sum(axis=1) > acceleration.sum(axis=1) / 2
    rough = in_g & (lines.sum(axis=1) >= ROUGH_MM_S**2)
    power = lines.sum(axis=1) * (felt | rough) * (lines.sum(axis=1) > velocity.sum(axis=1) / 2)
    if not power.any():
        return None
    amplitude = np.sqrt(lines[power.argmax()])
    first, second = amplitude[orders == 1][0], amplitude[orders == 2][0]
    if np.count_nonzero(amplitude[(orders != 1) & (orders != 2)] >= MARKED_SHARE * amplitude.max()) >= MANY:
        return "looseness"
    if max(first, second) < amplitude.max():
        return None  # blades, gear teeth or oil whirl
    return "misalignment" if second >= SECOND_SHARE * first else "unbalance"
