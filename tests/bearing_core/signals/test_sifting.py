import numpy as np
import pytest
from numba import njit
from scipy.interpolate import CubicSpline
from scipy.signal import argrelextrema

from bearing_core.signals.lanes import LANES, aligned_rows
from bearing_core.signals.sifting import RECORD, most_blocks, sift


@njit
def _sift(mode, knots, starts, longest):
    sift(mode, knots, starts, longest)


def sift_once(signals, longest=8):
    """(LANES, n) -> (LANES, n)"""
    points = signals.shape[1]
    mode, blocks = aligned_rows(points), most_blocks(points)
    mode[:] = signals.T
    _sift(mode, aligned_rows(RECORD * blocks), np.empty(blocks, np.int32), longest)
    return mode.T.copy()


def upper_envelope(signal):
    (knots,) = argrelextrema(signal, np.greater)

    def at_end(end, near, far):
        reach = min((end - near) / (near - far), 1)
        return max(signal[end], signal[near] + (signal[near] - signal[far]) * reach)

    last = len(signal) - 1
    values = [at_end(0, *knots[:2]), *signal[knots], at_end(last, knots[-1], knots[-2])]
    return CubicSpline([0, *knots, last], values, bc_type="natural")(np.arange(len(signal)))


def noise(points, smoothing=1):
    white = np.random.default_rng(points).normal(size=(LANES, points + smoothing + 1))
    signals = np.array([np.convolve(row, np.hanning(smoothing + 2), "valid") for row in white])
    return (signals / signals.std()).astype(np.float32)


@pytest.mark.parametrize(("points", "smoothing"), [(64, 1), (1023, 1), (4096, 1), (1000, 12), (4097, 40), (20_000, 4)])
def test_one_sifting_matches_scipy_given_the_same_knots(points, smoothing):
    signals = noise(points, smoothing)
    expected = [x - (upper_envelope(x) - upper_envelope(-x)) / 2 for x in signals.astype(float)]
    np.testing.assert_allclose(sift_once(signals), expected, rtol=0, atol=1e-5)


def test_a_lane_depends_on_neither_its_neighbours_nor_the_blocks():
    signals = noise(500, 9)
    others = np.vstack([signals[:1], noise(500)[1:]])
    np.testing.assert_array_equal(sift_once(signals, 2)[0], sift_once(others, 500)[0])


def test_windows_leave_no_trace():
    signals = noise(20_000)
    # A lane with no knots holds the first window open to the end.
    whole = sift_once(np.vstack([signals[:-1], np.zeros((1, 20_000))]))
    np.testing.assert_array_equal(sift_once(signals)[:-1], whole[:-1])


def test_a_plateau_is_one_extremum():
    clipped = np.clip(np.sin(np.arange(400) / 5), -0.5, 0.5).astype(np.float32)
    np.testing.assert_allclose(sift_once(np.tile(clipped + 3, (LANES, 1)))[0], clipped, atol=1e-5)


def test_a_lane_with_too_few_extrema_is_left_alone():
    signals = noise(100)
    signals[0], signals[1] = np.linspace(0, 1, 100), np.sin(np.linspace(0, 6, 100))
    sifted = sift_once(signals)
    np.testing.assert_array_equal(sifted[:2], signals[:2])
    assert not np.allclose(sifted[2], signals[2])
