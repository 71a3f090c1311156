import numpy as np
import pytest
from scipy import stats
from scipy.signal import hilbert

from bearing_core.signals.statistics import envelope_spectrum, spectral_statistics, time_statistics


def test_modulation_is_one_line_of_its_depth():
    turn = 2 * np.pi * np.arange(1024) / 1024
    expected = np.zeros(513)
    expected[12] = 3 * 0.4
    spectrum = envelope_spectrum(3 * (1 + 0.4 * np.cos(12 * turn)) * np.sin(200 * turn))
    np.testing.assert_allclose(spectrum, expected, atol=1e-12)


@pytest.mark.parametrize("points", [64, 101])
def test_a_batch_matches_scipy_and_keeps_float32(points):
    signal = np.random.default_rng(0).normal(1, 1, (2, 3, points)).astype(np.float32)
    envelope = np.abs(hilbert(signal.astype(float)))
    expected = 2 * np.abs(np.fft.rfft(envelope - envelope.mean(axis=-1, keepdims=True))) / points
    if points % 2 == 0:
        expected[..., -1] /= 2
    spectrum = envelope_spectrum(signal)
    assert spectrum.dtype == np.float32
    np.testing.assert_allclose(spectrum, expected, atol=1e-5)


def test_time_statistics_match_scipy_and_a_sines_closed_forms():
    skewed = np.random.default_rng(0).gamma(2, size=1000)
    assert time_statistics(skewed)["skewness"] == pytest.approx(stats.skew(skewed))
    assert time_statistics(skewed)["kurtosis"] == pytest.approx(stats.kurtosis(skewed, fisher=False))
    sine = time_statistics(3 * np.sin(2 * np.pi * np.arange(1000) / 1000))
    expected = {"rms": 3 / 2**0.5, "peak_to_peak": 6, "crest_factor": 2**0.5, "impulse_factor": np.pi / 2}
    assert {name: sine[name] for name in expected} == pytest.approx(expected, rel=1e-4)


def test_spectral_statistics_of_two_lines():
    found = spectral_statistics(np.array([0, 2.0, 0, 2.0]), np.array([0, 10.0, 20, 30]))
    expected = {"spectral_mean": 1, "centre_hz": 20, "std_hz": 10, "rms_hz": 500**0.5}
    assert found == pytest.approx(expected | {"spectral_skewness": 0, "spectral_kurtosis": 1})
