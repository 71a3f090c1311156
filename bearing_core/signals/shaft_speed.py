"""Finding the shaft's speed in the spectra: candidate speeds compete to explain the lines."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bearing_core.signals.demodulation import Demodulation
from bearing_core.signals.fault_frequencies import FEWEST_TURNS
from bearing_core.signals.lines import HARMONICS, LIKE_HEIGHT, SLIP
from bearing_core.signals.peaks import Peaks, find_peaks, is_harmonic

TEETH = np.arange(1, 7)
# A speed this near the stated one agrees with it: nameplates ignore slip.
SPEED_TOLERANCE = 0.06
# Where else the shaft may be, as multiples of the stated speed. Drives mostly slow a motor down.
PLAUSIBLE = (0.55, 1.4)
# The comb score from which the shaft counts as seen: that of one line of 4 times the floor at 1×.
SEEN = 0.3
# The same away from a stated speed (13 times the floor), since most machines have some weak tone somewhere.
# Agreeing with the stated speed is worth as much.
CONVINCING = 1.5
# Any other speed must score this many times its rivals to stand alone.
MARGIN = 1.25
# A series of impacts fits some element at some speed by chance, so it counts for less than the shaft's own lines.
FAULT_WEIGHT = 0.5
# What an inner race's or a ball's series is worth beside the outer race's, which needs no sidebands.
WITH_SIDEBANDS, WITHOUT_SIDEBANDS = 1.25, 0.5
MOST_LINES = 12


class Shaft(NamedTuple):
    """A speed, and how far it can be trusted."""

    hz: float
    seen: bool
    """Whether the shaft's own lines show there. If not, it is the stated speed."""
    rival_hz: float | None = None
    """Another speed that explains the lines about as well."""


def find_shaft(
    spectra: Demodulation,
    within_hz: tuple[float, float],
    *,
    stated_hz: float | None = None,
    orders: Mapping[str, float] | None = None,
) -> Shaft | None:
    """The speed that best explains the lines. None if none is stated and the shaft's lines do not show.

    With w the summed weight of the plain and the envelope line at a frequency, a speed f scores

        Σₖ min(w(k·f), w(f)) / √k,  k = 1…6

    and, given the fault `orders`, FAULT_WEIGHT of the like sum over the best element's harmonics.
    """
    hz, comb, fault, fault_hz = _candidates(spectra, within_hz, stated_hz, orders)
    agrees = np.abs(hz / stated_hz - 1) <= SPEED_TOLERANCE if stated_hz else np.zeros(len(hz), bool)
    seen = (comb >= SEEN) & (agrees | (comb + fault >= CONVINCING))
    score = comb * seen + fault
    # A machine may have several shafts. If the stated one shows well, another speed must account for a series
    # of impacts to compete: as a fault of its own, or as a mere harmonic where the stated speed sees a fault.
    stated = int(np.argmax(score * agrees))
    owns = (fault[stated] > 0) & is_harmonic(fault_hz[stated], hz, spectra.resolution_hz)
    plausible = agrees | (fault > 0) | owns | (comb.max(initial=0, where=agrees) < CONVINCING)
    plausible &= agrees | ~_is_overtone(hz, comb, score, fault_hz * (fault > 0), spectra.resolution_hz)
    eligible = plausible & (seen if (seen & agrees).any() else seen | agrees)
    if not eligible.any():
        return None
    best = int(np.where(eligible, score + CONVINCING * agrees, -1).argmax())
    rivals = plausible & (np.abs(hz / hz[best] - 1) > SPEED_TOLERANCE)
    if seen[best]:
        rivals &= score * MARGIN > score[best]
    if agrees[best]:
        # The stated speed wins a draw: a rival must fit a fault's lines better.
        rivals &= fault > max(fault[best], CONVINCING / 2)
    rival_hz = float(hz[np.argmax(score * rivals)]) if rivals.any() else None
    if stated_hz and rival_hz and not agrees[best]:
        return Shaft(stated_hz, False, float(hz[best]))
    return Shaft(float(hz[best] if seen[best] else hz[-1]), bool(seen[best]), rival_hz)


def _candidates(
    spectra: Demodulation, within_hz: tuple[float, float], stated_hz: float | None, orders: Mapping[str, float] | None
) -> tuple[np.ndarray, ...]:
    """Speeds worth trying, with the stated one last; the two parts of each one's score; and its fault's line in Hz."""
    plain = find_peaks(spectra.plain, spectra.step_hz, spectra.resolution_hz)
    envelope = find_peaks(spectra.ratio, spectra.step_hz, spectra.resolution_hz)
    low_hz, high_hz = max(within_hz[0], FEWEST_TURNS * spectra.resolution_hz), within_hz[1]
    lines_hz = np.concatenate([_strongest(each, low_hz, high_hz) for each in (plain, envelope)])
    measured = _sharpen(lines_hz, plain, envelope)
    # A machine may hide its shaft and still show a fault, which then implies a speed for each element.
    series_hz = _strongest(envelope, low_hz, spectra.top_hz / 2)
    implied = np.ravel([series_hz / order for order in (orders or {}).values() if order > 1])
    implied = implied[(implied >= low_hz) & (implied <= high_hz)]
    hz = np.concatenate([measured, implied, [stated_hz or low_hz]])
    comb = np.pad(_shaft_comb(measured, plain, envelope), (0, len(implied) + 1))
    if not orders or not len(series_hz):
        return hz, comb, np.zeros(len(hz)), np.zeros(len(hz))
    fault = FAULT_WEIGHT * _fault_combs(hz, series_hz, envelope, orders)
    return hz, comb, fault.max(axis=1), series_hz[fault.argmax(axis=1)]


def _is_overtone(
    hz: np.ndarray, comb: np.ndarray, score: np.ndarray, fault_hz: np.ndarray, resolution_hz: float
) -> np.ndarray:
    """Which speeds are only a line of a slower shaft that shows well, as a wide range lets them be.

    That is its fault's line, or its second or third harmonic if it scores about as well.
    """
    slower, faster = comb >= CONVINCING, hz[:, None]
    harmonic = (np.abs(faster[..., None] - np.outer(hz[slower], HARMONICS[1:])) <= resolution_hz).any(axis=2)
    harmonic &= score[slower] * MARGIN > score[:, None]
    return (harmonic | (np.abs(faster - fault_hz[slower]) <= resolution_hz)).any(axis=1)


def _strongest(peaks: Peaks, low_hz: float, high_hz: float) -> np.ndarray:
    inside = (peaks.hz >= low_hz) & (peaks.hz <= high_hz) & (peaks.weight > 0)
    return peaks.hz[inside][np.argsort(-peaks.weight[inside])[:MOST_LINES]]


def _shaft_comb(hz: np.ndarray, plain: Peaks, envelope: Peaks) -> np.ndarray:
    teeth = np.outer(hz, TEETH)
    # An envelope line with others of like height at its half, or at both its thirds, is a harmonic: of the cage, say.
    half, *thirds = envelope.weigh(np.outer([1 / 2, 1 / 3, 2 / 3], hz))
    lower = np.maximum(half, np.min(thirds, axis=0))
    own = lower <= np.maximum(envelope.weigh(hz) + np.log(LIKE_HEIGHT), 0)
    weight = plain.weigh(teeth) + envelope.weigh(teeth) * own[:, None]
    # No tooth outweighs the first, or a half or a third of a fault frequency would borrow the fault's lines.
    return np.minimum(weight, weight[:, :1]) @ TEETH**-0.5


def _sharpen(hz: np.ndarray, plain: Peaks, envelope: Peaks) -> np.ndarray:
    """Each speed, fitted by least squares to the lines at its first three harmonics.

    Higher ones would be more exact, but fault lines and their sidebands lie among them.
    """
    teeth, pull, total = np.outer(hz, HARMONICS), 0.0, 1e-12
    for peaks in (plain, envelope):
        weight = np.square(peaks.weigh(teeth))
        pull += (weight * (peaks.hz[peaks.nearest(teeth)] - teeth)) @ HARMONICS
        total += weight @ np.square(HARMONICS)
    return hz + pull / total


def _fault_combs(hz: np.ndarray, series_hz: np.ndarray, envelope: Peaks, orders: Mapping[str, float]) -> np.ndarray:
    """(speeds, series): each series' score where it is an element's, and no harmonic of the shaft."""
    order = series_hz / hz[:, None]
    teeth = envelope.weigh(np.outer(series_hz, HARMONICS))
    score = (teeth @ HARMONICS**-0.5) * (teeth[:, 1:].max(axis=1) > 0)
    score = score * ~is_harmonic(series_hz, hz[:, None], envelope.resolution_hz)
    best = score * (np.abs(order / orders["outer"] - 1) <= SLIP)
    # A defect that moves through the load zone has sidebands, at the shaft's speed or the cage's.
    for element, carrier in (("inner", 1.0), ("ball", orders["cage"])):
        spacing_hz = carrier * series_hz / orders[element]
        modulated = (envelope.weigh(series_hz - spacing_hz) > 0) & (envelope.weigh(series_hz + spacing_hz) > 0)
        fits = np.abs(order / orders[element] - 1) <= SLIP
        weight = np.where(modulated, WITH_SIDEBANDS, WITHOUT_SIDEBANDS)
        best = np.maximum(best, score * fits * weight)
    return best
