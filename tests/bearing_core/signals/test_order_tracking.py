import numpy as np
import pytest

from bearing_core.signals.line_tracking import follow_lines
from bearing_core.signals.order_tracking import Rotation, interpolate, resample_to_angle
from bearing_core.signals.tachometer import read_tachometer
from tests.bearing_core.diagnosis.builders import RATE, swept

POINTS = np.arange(3 * RATE)
TURNS = swept(3.6, "up")[1]


def error_turns(rotation, turns):
    """How far a rotation strays from the truth, apart from where it starts."""
    return np.ptp(rotation.turns - np.interp(rotation.points, POINTS, turns))


@pytest.mark.parametrize("cycles_per_point", [0.01, 0.45])
def test_interpolation_keeps_a_tone_even_near_the_nyquist_frequency(cycles_per_point):
    places = np.linspace(0, 4000, 3333)
    found = interpolate(np.sin(2 * np.pi * cycles_per_point * np.arange(4001)), places)
    assert found[300:-300] == pytest.approx(np.sin(2 * np.pi * cycles_per_point * places)[300:-300], abs=0.02)


def test_a_swept_order_becomes_a_steady_tone():
    steady = resample_to_angle(np.sin(2 * np.pi * 7 * TURNS), Rotation(POINTS, TURNS))
    expected = np.sin(2 * np.pi * 7 * np.linspace(TURNS[0], TURNS[-1], len(steady)))
    assert steady[50:-50] == pytest.approx(expected[50:-50], abs=0.01)


@pytest.mark.parametrize("pulses_per_turn", [1, 2.5, 60])
@pytest.mark.parametrize("volts", [5, -24])
def test_pulses_give_the_angle(pulses_per_turn, volts):
    pulses = volts * ((TURNS * pulses_per_turn % 1 < 0.4) + np.random.default_rng(0).normal(0, 0.05, len(TURNS)))
    assert error_turns(read_tachometer(pulses, pulses_per_turn), TURNS) < 0.01


def test_a_missed_pulse_and_a_stray_one_lose_no_turn():
    pulses = 1.0 * (TURNS % 1 < 0.1)
    pulses[(TURNS > 19.5) & (TURNS < 20.5)] = 0
    pulses[np.searchsorted(TURNS, [40.5, 60.3])] = 1
    assert error_turns(read_tachometer(pulses, 1), TURNS) < 0.01


@pytest.mark.parametrize("pulses", [np.zeros(999), np.random.default_rng(0).normal(size=9999), np.arange(999.0) % 400])
def test_what_is_no_pulse_train_gives_no_speed(pulses):
    assert read_tachometer(pulses, 1) is None


@pytest.mark.parametrize("shape", ["up", "down", "wave"])
def test_the_lines_give_the_angle_though_only_one_axis_has_them(shape):
    signal, turns = swept(3.6, shape)
    rotation = follow_lines([np.random.default_rng(1).normal(size=len(signal)), signal], sample_rate=RATE, shaft_hz=29)
    assert error_turns(rotation, turns) < 0.1  # a steady speed would be 2 turns out


@pytest.mark.parametrize("seed", range(5))
def test_a_steady_speed_and_noise_are_left_alone(seed):
    noise = np.random.default_rng(seed).normal(size=len(POINTS))
    for signal in (noise, noise + swept(3.6, "steady")[0]):
        assert follow_lines([signal], sample_rate=RATE, shaft_hz=29) is None
