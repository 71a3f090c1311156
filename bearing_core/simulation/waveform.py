"""One snapshot of a simulated bearing.

A defect strikes at its fault frequency, with slip, and each impact rings the housing's resonances
(the model of McFadden and Smith). Shaft harmonics and broadband noise lie underneath.
"""

from collections.abc import Mapping

import numpy as np

from bearing_core.domain.bearing import Geometry
from bearing_core.signals.fault_frequencies import fault_frequencies

RESONANCES = (0.14, 0.31)
"""Natural frequencies, as fractions of the sample rate so that any rate holds them."""
DAMPING_RATIO = 0.05
RING_POINTS = 160
SLIP = 0.004
"""The scatter of the time from one impact to the next, relative to its mean."""
AXES = ("horizontal", "vertical", "axial")
IMPACT_SHARES, SHAFT_SHARES = (1, 0.7, 0.4), (1, 1, 0.3)
"""How much the horizontal, vertical and axial sensors feel."""


def simulate_snapshot(
    *,
    geometry: Geometry,
    shaft_hz: float,
    sample_rate: float,
    points: int,
    faults: Mapping[str, float] | None = None,
    noise: float = 0.4,
    imbalance: float = 0.1,
    looseness: float = 0.0,
    resonances: tuple[float, ...] = RESONANCES,
    axes: int = 2,
    seed: int | np.random.Generator = 0,
) -> np.ndarray:
    """Horizontal, vertical and perhaps axial acceleration, as (axes, points) float32 in g.

    `faults` gives the RMS in g that each defect adds: outer, inner, ball or cage. `noise` is the RMS of the
    background, `imbalance` the amplitude at shaft speed, and `looseness` the RMS of a knock at each turn.
    """
    rng = np.random.default_rng(seed)
    angle = 2 * np.pi * shaft_hz / sample_rate * np.arange(points) + rng.uniform(0, 2 * np.pi)
    angle = (angle % (2 * np.pi)).astype(np.float32)
    signal = noise * rng.standard_normal((axes, points), np.float32)
    for row, lag, share in zip(signal, (0, np.pi / 2, 0), SHAFT_SHARES, strict=False):
        row += share * imbalance * (np.sin(angle - lag) + 0.3 * np.sin(2 * angle - lag))
    frequencies = fault_frequencies(geometry, shaft_hz)
    # A defect that moves through the load zone strikes hardest there: once a turn of the shaft or the cage.
    carriers = {"inner": shaft_hz, "ball": frequencies["cage"]}
    sources = [(frequencies[name], carriers.get(name), SLIP, rms) for name, rms in (faults or {}).items()]
    for impact_hz, carrier_hz, slip, rms in [*sources, (shaft_hz, None, 0.0, looseness)]:
        if rms > 0:
            carrier_period = sample_rate / carrier_hz if carrier_hz else None
            impacts = _impacts(points, sample_rate / impact_hz, carrier_period, slip, rng)
            for row, share in zip(signal, IMPACT_SHARES, strict=False):
                ringing = _ring(points, *impacts, resonances, rng)
                row += share * rms / max(ringing.std(), 1e-12) * ringing
    for order in range(2, 7) if looseness else ():
        signal += looseness / order * np.sin(order * angle + rng.uniform(0, 2 * np.pi))
    return signal


def _impacts(
    points: int, period: float, carrier_period: float | None, slip: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The times, in points, and the strengths of a train of impacts."""
    gaps = period * (1 + slip * (rng.standard_normal(int(points / period) + 3) - 0.5))
    times = np.cumsum(gaps) - rng.uniform(1, 2) * period
    strengths = rng.lognormal(0, 0.15, len(times))
    if carrier_period:
        # Stribeck's load distribution, q = (1 - (1 - cos θ) / 2ε)^1.5, with a load zone of ε = 0.8.
        theta = 2 * np.pi * (times / carrier_period + rng.uniform())
        strengths *= 0.15 + np.maximum(1 - (1 - np.cos(theta)) / 1.6, 0) ** 1.5
    return times, strengths


def _ring(
    points: int,
    times: np.ndarray,
    strengths: np.ndarray,
    resonances: tuple[float, ...],
    rng: np.random.Generator,
) -> np.ndarray:
    """The sum over impacts and modes of exp(-ζωt)·sin(ωt), with t from each impact."""
    indices = np.ceil(times).astype(int)[:, None] + np.arange(RING_POINTS)
    elapsed = (indices - times[:, None]).astype(np.float32)
    response = np.zeros_like(elapsed)
    for resonance in resonances:
        phase = 2 * np.pi * resonance * elapsed
        response += rng.uniform(0.8, 1) * np.exp(-DAMPING_RATIO * phase) * np.sin(phase)
    inside = (indices >= 0) & (indices < points)
    return np.bincount(indices[inside], (strengths[:, None] * response)[inside], points)
