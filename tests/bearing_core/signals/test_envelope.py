import numpy as np
import pytest
from scipy.signal import hilbert

from bearing_core.signals.envelope import envelope_spectrum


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
