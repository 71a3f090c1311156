"""A snapshot's speed, from the best source that it has, and its spectra against the shaft's angle."""

import math
from dataclasses import dataclass

import numpy as np

from bearing_core.domain.bearing import FaultOrders, Geometry
from bearing_core.signals.demodulation import Demodulation, demodulate
from bearing_core.signals.fault_frequencies import FEWEST_TURNS
from bearing_core.signals.line_tracking import follow_lines
from bearing_core.signals.lines import HARMONICS
from bearing_core.signals.order_tracking import resample_to_angle
from bearing_core.signals.shaft_speed import PLAUSIBLE, SPEED_TOLERANCE, Shaft, find_shaft
from bearing_core.signals.tachometer import read_tachometer

FEWEST_POINTS = 256
# These only size the frames and the frequency axis where speed or geometry is not known.
USUAL_SHAFT_HZ = 40.0
USUAL_INNER_ORDER = 9.0
# A range is searched in frames sized for its middle, but for no more than this many times its lowest speed.
WIDEST = 3.0


@dataclass(frozen=True)
class Drive:
    """What is known of the shaft and its bearing besides the vibration."""

    rpm: float | None = None
    logged: bool = False
    """Whether `rpm` was logged with the snapshot, and is not the nameplate's."""
    rpm_range: tuple[float, float] | None = None
    geometry: Geometry | FaultOrders | None = None
    pulses_per_turn: float = 1.0
    in_g: bool = False
    """Whether the signal's unit is known, so that its size means something."""


def find_speed(
    axes: list[np.ndarray], sample_rate: float, tacho: np.ndarray | None, drive: Drive, orders: dict[str, float] | None
) -> tuple[Demodulation | None, Shaft | None, str]:
    """The spectra against the shaft's angle, the shaft's speed, and where that came from."""

    def spectra_at(hz: float, *, fastest_hz: float = 0) -> Demodulation:
        top_order = 1.15 * HARMONICS[-1] * (max(orders.values()) if orders else USUAL_INNER_ORDER)
        return demodulate(
            axes, sample_rate=sample_rate, shaft_hz=hz, top_hz=top_order * max(hz, fastest_hz / PLAUSIBLE[1])
        )

    given_hz = None if drive.rpm is None else abs(drive.rpm) / 60
    source = "column" if drive.logged else "stated"
    if not axes:
        return None, None if given_hz is None else Shaft(given_hz, False), source
    if tacho is not None and (rotation := read_tachometer(tacho, drive.pulses_per_turn)):
        if not rotation.is_steady and np.ptp(rotation.points) >= FEWEST_POINTS:
            rotation = rotation.shortened()
            axes = [resample_to_angle(signal, rotation) for signal in axes]
        shaft = Shaft(rotation.shaft_hz(sample_rate), True)
        return spectra_at(shaft.hz), shaft, "tacho"
    if given_hz == 0 or not (given_hz or drive.rpm_range):
        return spectra_at(USUAL_SHAFT_HZ), None if given_hz is None else Shaft(0.0, False), source

    (low_hz, high_hz), stated_hz, usual_hz = _plan_search(given_hz or None, None if drive.logged else drive.rpm_range)
    if rotation := follow_lines(axes, sample_rate=sample_rate, shaft_hz=usual_hz):
        axes = [resample_to_angle(signal, rotation) for signal in axes]
    spectra = spectra_at(usual_hz, fastest_hz=high_hz)
    found = None
    if stated_hz is None or stated_hz >= FEWEST_TURNS * spectra.resolution_hz:
        found = find_shaft(spectra, (low_hz, high_hz), stated_hz=stated_hz, orders=orders)
    if found is None:
        return spectra, Shaft(stated_hz, False) if stated_hz else None, source
    # A line's ratio depends on the turns in a frame, so the frames are sized for the speed that was found.
    agrees = abs(found.hz / usual_hz - 1) <= SPEED_TOLERANCE
    if not (agrees and usual_hz == stated_hz):
        spectra = spectra_at(found.hz)
    return spectra, found, "spectrum" if found.seen and not (agrees and drive.logged) else source


def _plan_search(
    given_hz: float | None, rpm_range: tuple[float, float] | None
) -> tuple[tuple[float, float], float | None, float]:
    """In Hz: where to look for the shaft, the speed to check if any, and the speed that sizes the frames."""
    if rpm_range is None:
        assert given_hz is not None
        return (PLAUSIBLE[0] * given_hz, PLAUSIBLE[1] * given_hz), given_hz, given_hz
    # The ends of a range are nameplate speeds too.
    low_hz, high_hz = rpm_range[0] / 60 * (1 - SPEED_TOLERANCE), rpm_range[1] / 60 * (1 + SPEED_TOLERANCE)
    stated_hz = given_hz if given_hz and low_hz <= given_hz <= high_hz else None
    return (low_hz, high_hz), stated_hz, min(math.sqrt(low_hz * high_hz), WIDEST * low_hz)


def is_readable(spectra: Demodulation, shaft_hz: float, sample_rate: float, orders: dict[str, float] | None) -> bool:
    """An envelope shows nothing faster than its band is wide, and a line needs its second harmonic."""
    fastest_hz = shaft_hz * (max(orders.values()) if orders else USUAL_INNER_ORDER)
    return shaft_hz >= FEWEST_TURNS * spectra.resolution_hz and 2.2 * fastest_hz < sample_rate / 2
