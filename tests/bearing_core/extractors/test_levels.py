import numpy as np
import pytest
from scipy import stats

from bearing_core.extractors.levels import measure_levels

RATE = 12_000


def tone(hz, g, seconds=2.0):
    return np.float32(g * np.sin(2 * np.pi * hz / RATE * np.arange(int(seconds * RATE))))


@pytest.mark.parametrize("seconds", [0.5, 2, 60])
def test_tones_give_their_closed_forms(seconds):
    signal = 1 + tone(50, 0.2, seconds) + tone(3000, 3, seconds)
    ((rms, kurtosis, high_band, velocity),) = measure_levels([signal], RATE, 10)
    assert (rms, high_band) == pytest.approx((np.hypot(0.2, 3) / 2**0.5, 3 / 2**0.5), rel=1e-3)
    assert kurtosis == pytest.approx(stats.kurtosis(signal, fisher=False), rel=1e-3)
    assert velocity == pytest.approx(0.2 * 9806.65 / (2 * np.pi * 50) / 2**0.5, rel=0.01)


def test_velocity_takes_in_slow_shafts_only_on_slow_machines():
    usual, slow = (measure_levels([tone(5, 0.01, 8)], RATE, lowest)[0, -1] for lowest in (10, 2))
    assert (usual, slow) == pytest.approx((0, 0.01 * 9806.65 / (2 * np.pi * 5) / 2**0.5), abs=0.02)


def test_a_short_record_has_no_velocity_and_a_dead_channel_is_zero():
    short, dead = measure_levels([tone(50, 1, 0.1), tone(50, 0, 0.1)], RATE, 10)
    assert np.isnan(short[-1])
    assert dead[:3].tolist() == [0, 0, 0]
