"""The lines of a spectrum as a list, and combs laid over them."""

from typing import NamedTuple

import numpy as np

MAINS_HZ = (50, 60)
# Noise reaches this ratio in one bin of 500, so a lower peak weighs nothing.
NOISE = 3.0


class Peaks(NamedTuple):
    """Lines in rising order of frequency. The first and last are sentinels with no weight."""

    hz: np.ndarray
    weight: np.ndarray
    """ln(ratio / NOISE): one huge line must not outvote a series of fair ones."""
    resolution_hz: float

    def nearest(self, hz: np.ndarray) -> np.ndarray:
        """The index of the line nearest to each frequency."""
        return np.searchsorted((self.hz[1:] + self.hz[:-1]) / 2, hz)

    def weigh(self, teeth_hz: np.ndarray) -> np.ndarray:
        """The weight of the line at each tooth, falling to 0 at a distance of one bin."""
        nearest = self.nearest(teeth_hz)
        miss = (self.hz[nearest] - teeth_hz) / self.resolution_hz
        return self.weight[nearest] * np.maximum(1 - np.square(miss), 0)


def find_peaks(ratio: np.ndarray, step_hz: float, resolution_hz: float) -> Peaks:
    """The lines that any row of `ratio` (rows, bins) shows, apart from those of the mains."""
    height = ratio.max(axis=0)
    at = np.flatnonzero((height[1:-1] > np.maximum(height[:-2], NOISE)) & (height[1:-1] >= height[2:])) + 1
    left, middle, right = height[at - 1], height[at], height[at + 1]
    hz = (at + (right - left) / (2 * middle - left - right) / 2) * step_hz
    # A high line is placed so exactly that a two-pole motor at 49.8 Hz is not taken for the mains.
    own = ~is_mains(hz, resolution_hz, bins=1 / middle)
    # The first bins are blanked, and the edge of that is no line.
    own &= hz > 3 * resolution_hz
    # Nor is a sidelobe of a high line. Those of the Hann window fall as 1/(π·d·(d² − 1)) with the distance d in bins.
    high = middle > 10 * NOISE
    bins = np.abs(hz[:, None] - hz[high]) / resolution_hz
    lobes = middle[high] * (bins > 1) / (np.pi * np.maximum(bins, 2) * (np.maximum(bins, 2) ** 2 - 1))
    own &= middle > NOISE + lobes.max(axis=1, initial=0)
    ends = 2 * len(height) * step_hz
    return Peaks(np.r_[-ends, hz[own], ends], np.r_[0, np.log(middle[own] / NOISE), 0], resolution_hz)


def is_mains(hz: np.ndarray | float, resolution_hz: float, *, bins: np.ndarray | float = 1 / 3) -> np.ndarray:
    """Whether a frequency is a harmonic of 50 or 60 Hz, within some bins or the 0.1% that a grid wanders."""
    tolerance_hz = np.maximum(bins * resolution_hz, hz / 1000)
    return is_multiple(hz, MAINS_HZ[0], tolerance_hz) | is_multiple(hz, MAINS_HZ[1], tolerance_hz)


def is_harmonic(hz: np.ndarray | float, base_hz: np.ndarray | float, resolution_hz: float) -> np.ndarray:
    """A measured `base_hz` is good to about a sixth of a bin, and its error grows with the order."""
    return is_multiple(hz, base_hz, resolution_hz * hz / base_hz / 6)


def is_multiple(hz: np.ndarray | float, base_hz: np.ndarray | float, tolerance_hz: np.ndarray | float) -> np.ndarray:
    return np.abs(hz - np.maximum(np.rint(hz / base_hz), 1) * base_hz) <= tolerance_hz
