"""`bearing_core.diagnose` on made-up recordings whose speed is misstated, unknown or changing."""

import numpy as np
import pandas as pd
import pytest

from bearing_core import InputError, diagnose
from bearing_core.diagnosis.recording import diagnose_snapshot
from bearing_core.domain.bearing import Bearing, Sensor
from bearing_core.domain.snapshot import Snapshot
from bearing_core.extractors.envelope import envelope_exhibit, measure_snapshot, shows_damage
from bearing_core.signals.fault_frequencies import fault_frequencies
from bearing_core.simulation.waveform import simulate_snapshot
from tests.bearing_core.diagnosis.builders import CWRU, IMS, ORDERS, RATE, XJTU_SY, swept

POINTS, HZ, RPM = 2 * RATE, 29.5, 1770
TIME = np.arange(POINTS) / RATE


def simulated(fault=None, geometry=CWRU, shaft_hz=HZ, **options):
    options |= {"faults": {fault: 1.0} if fault else None}
    return simulate_snapshot(geometry=geometry, shaft_hz=shaft_hz, sample_rate=RATE, points=POINTS, **options)[0]


def tones(**amplitudes):
    """`x2=0.5` is 0.5 g at twice the shaft speed, and `x1_5` the order 1.5."""
    orders = {float(name[1:].replace("_", ".")): amplitude for name, amplitude in amplitudes.items()}
    return sum(amplitude * np.sin(2 * np.pi * order * HZ * TIME + order) for order, amplitude in orders.items())


def judged(signal, **given):
    return diagnose(signal, sample_rate=RATE, **{"geometry": CWRU} | given)


@pytest.mark.parametrize("geometry", [CWRU, XJTU_SY, IMS], ids=["cwru", "xjtu-sy", "ims"])
@pytest.mark.parametrize("element", ["outer", "inner", "ball"])
def test_a_misstated_speed_is_corrected_and_said_to_be(geometry, element):
    signal = simulated(element, geometry)
    for factor in (0.82, 0.87, 1.15, 1.25, 1.5):
        verdict = judged(signal, rpm=RPM * factor, geometry=geometry)
        assert (verdict.fault, verdict.shaft_source) == (element, "spectrum")
        assert verdict.shaft_hz == pytest.approx(HZ, rel=0.005)
        assert f"not the {RPM * factor:.0f} given" in verdict.reason


@pytest.mark.parametrize("fault", ["outer", "inner", "ball", "cage", None])
@pytest.mark.parametrize("rpm_range", [(1200, 2200), (RPM, 2400), (800, 3200)])
def test_the_speed_is_found_in_a_range(fault, rpm_range):
    verdict = judged(simulated(fault, imbalance=0.5), rpm_range=rpm_range)
    assert (verdict.fault, verdict.shaft_source) == (fault or "normal", "spectrum")
    assert verdict.shaft_hz == pytest.approx(HZ, rel=0.005)


def test_a_range_that_holds_the_fault_frequency_and_twice_the_speed():
    verdict = judged(simulated("outer") + tones(x1=0.3, x2=0.6, x4=0.3), rpm_range=(1500, 7000))
    assert verdict.fault == "outer"
    assert verdict.shaft_hz == pytest.approx(HZ, rel=0.005)


def test_with_no_shaft_line_an_element_is_named_only_if_no_other_speed_fits_better():
    signal = simulated("outer", imbalance=0)
    verdict = judged(signal, rpm=RPM)
    assert (verdict.fault, verdict.shaft_source, verdict.shaft_hz) == ("outer", "stated", HZ)
    assert "does not confirm" in verdict.reason
    # At this speed the same line is where a ball's would be, but has no sidebands.
    verdict = judged(signal, rpm=RPM * 3.585 / 4.713)
    assert verdict.fault == "uncertain"
    assert "explains them as well" in verdict.reason
    verdict = judged(signal, rpm_range=(1200, 2200))
    assert (verdict.fault, verdict.shaft_hz, verdict.shaft_source) == ("uncertain", None, None)


def test_a_louder_second_shaft_does_not_take_over():
    for fault in ("outer", None):
        verdict = judged(simulated(fault, imbalance=0.3) + tones(x0_8=2, x1_6=1, x2_4=1), rpm=RPM)
        assert verdict.fault == (fault or "normal")
        assert verdict.shaft_hz == pytest.approx(HZ, rel=0.005)


def test_a_second_shaft_at_the_misstated_speed_names_no_wrong_element():
    assert judged(simulated("outer") + tones(x0_76=0.3), rpm=0.76 * RPM).fault in ("outer", "uncertain")


def test_a_shaft_harmonic_is_no_fault_of_a_weak_tone_at_the_misstated_speed():
    # Four knocks a turn would be the outer race's at this speed.
    signal = swept(4, "steady", shaft_hz=HZ, seconds=2)[0] + tones(x1=2, x2=1, x3=1, x1_116=0.15)
    verdict = judged(signal, rpm=1.116 * RPM)
    assert verdict.fault in ("normal", "uncertain")
    assert verdict.shaft_hz == pytest.approx(HZ, rel=0.005)


def test_a_stopped_machine_is_not_normal_though_it_hums():
    noise = np.random.default_rng(0).normal(0, 0.002, POINTS)
    for signal in (noise, noise + 0.01 * np.sin(2 * np.pi * 50 * TIME)):
        verdict = judged(signal, rpm=2950)
        assert (verdict.fault, verdict.shaft_source) == ("uncertain", "stated")
        assert "may be stopped" in verdict.reason


def test_a_two_pole_motor_is_not_taken_for_the_mains():
    verdict = judged(simulated(shaft_hz=49.8, imbalance=0.2), rpm=3000)
    assert verdict.fault == "normal"
    assert verdict.shaft_hz == pytest.approx(49.8, abs=0.05)


@pytest.mark.parametrize(
    ("logged", "fault", "hz", "source"),
    [(1780, "outer", 1780 / 60, "column"), (2100, "outer", HZ, "spectrum"), (0, "uncertain", 0, "column")],
)
def test_a_logged_speed_counts_before_the_nameplate_and_is_checked_too(logged, fault, hz, source):
    snapshot = Snapshot({"x": simulated("outer")}, RATE, rpm=logged)
    verdict = diagnose_snapshot(snapshot, Bearing("b", "b", rpm=9000, geometry=CWRU))
    assert (verdict.fault, verdict.shaft_source) == (fault, source)
    assert verdict.shaft_hz == pytest.approx(hz, rel=0.002)


@pytest.mark.parametrize("element", ["outer", "inner"])
@pytest.mark.parametrize("shape", ["up", "down", "wave"])
def test_a_changing_speed_is_followed_with_a_tachometer_or_without(element, shape):
    signal, turns = swept(fault_frequencies(CWRU, 1)[element], shape, modulated=element == "inner")
    for given, source in (
        ({"tacho": turns * 4 % 1 < 0.3, "pulses_per_turn": 4}, "tacho"),
        ({"rpm": RPM}, "spectrum"),
        ({"rpm_range": (1200, 2400)}, "spectrum"),
    ):
        verdict = judged(signal, **given)
        assert (verdict.fault, verdict.shaft_source) == (element, source)
        assert verdict.shaft_hz == pytest.approx(turns[-1] / len(turns) * RATE, rel=0.01)
        assert verdict.evidence[element]["ratio"] > 25


def test_a_dead_tachometer_falls_back_on_the_spectrum():
    verdict = judged(simulated("outer"), rpm=RPM, tacho=np.zeros(POINTS))
    assert (verdict.fault, verdict.shaft_source) == ("outer", "spectrum")
    assert "speed is not known" in judged(simulated("outer"), tacho=np.zeros(POINTS)).reason


@pytest.mark.parametrize("element", ["outer", "inner", "ball"])
def test_fault_orders_stand_for_geometry_and_with_neither_the_order_is_reported(element):
    signal = simulated(element)
    assert judged(signal, rpm=RPM, geometry=None, fault_orders=ORDERS).fault == element
    verdict = judged(signal, rpm=1.15 * RPM, geometry=None)
    assert (verdict.fault, verdict.evidence) == ("uncertain", {})
    assert verdict.impact_order == pytest.approx(fault_frequencies(CWRU, 1)[element], rel=0.01)
    assert "damage is probable" in verdict.reason
    assert f"{verdict.impact_order:.2f} times its speed" in verdict.reason


@pytest.mark.parametrize("geometry", [CWRU, None])
def test_only_a_bearing_fault_shows_damage(geometry):
    signals = [simulated("outer"), simulated("inner"), simulated(), simulated(looseness=1), simulated(imbalance=5)]
    signals += [swept(order, "steady")[0] for order in (0.5, 3, 7)]  # a rattle, vanes and gear teeth
    for rpm in (RPM, 0.8 * RPM):
        bearing = Bearing("b", "b", rpm=rpm, geometry=geometry)
        table = pd.DataFrame([measure_snapshot(Snapshot({"x": signal}, RATE), bearing) for signal in signals])
        assert shows_damage(table).tolist() == [True, True] + [False] * 6


def test_every_axis_is_read_and_the_one_that_spoke_is_named():
    axes = {"horizontal": simulated(), "dead": np.zeros(POINTS), "axial": simulated("inner", seed=1)}
    table = pd.DataFrame(axes)
    for signal, name in ((axes, "axial"), (table, "axial"), (table.values, "channel 2"), (table.values.T, "channel 2")):
        verdict = judged(signal, rpm=RPM)
        assert (verdict.fault, verdict.channel) == ("inner", name)
    shown = envelope_exhibit(Snapshot(axes, RATE), Bearing("b", "b", rpm=RPM, geometry=CWRU))
    assert shown.measured_hz == pytest.approx(shown.fault_hz["inner"], rel=0.01)
    assert np.interp(shown.measured_hz, shown.hz, shown.amplitude_g / shown.floor) > 12


@pytest.mark.parametrize(
    ("added", "word"),
    [
        (0, None),
        (tones(x1=1, x2=0.1), "unbalance"),
        (tones(x1=0.4, x2=1, x3=0.2), "misalignment"),
        (tones(x0_5=0.2, x1=0.5, x1_5=0.3, x2=0.4, x3=0.4, x4=0.4, x5=0.3), "looseness"),
        (tones(x7=2), None),
        (tones(x1_37=2), None),
    ],
)
@pytest.mark.parametrize("fault", [None, "outer"])
def test_the_shafts_own_vibration_is_an_observation_beside_the_verdict(added, word, fault):
    verdict = judged(simulated(fault) + added, rpm=RPM)
    assert verdict.fault == (fault or "normal")
    assert word in verdict.observation if word else verdict.observation is None


def test_a_rough_velocity_is_observed_only_where_the_unit_is_known():
    snapshot = Snapshot({"x": simulated(imbalance=0.2, noise=0.6)}, RATE)  # 7.6 mm/s at 1×
    known, unknown = (Bearing("b", "b", rpm=RPM, sensor=Sensor(RATE, unit_stated=each)) for each in (True, False))
    assert "unbalance" in diagnose_snapshot(snapshot, known).observation
    assert diagnose_snapshot(snapshot, unknown).observation is None


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"geometry": "6205"}, "maker's online calculator"),
        ({"geometry": 6205}, "fault_orders"),
        ({"geometry": {"ball": 9}}, "did you mean 'balls'"),
        ({"fault_orders": ORDERS}, "not both"),
        ({"rpm": None}, "needs the shaft's speed"),
        ({"rpm": -5}, "rpm"),
        ({"rpm_range": (1800, 900)}, "must rise"),
        ({"sample_rate": None}, "sample_rate"),
        ({"tacho": np.zeros(5)}, "same length"),
        ({"signal": [1.0, np.nan]}, "NaN"),
        ({"signal": ["a"]}, "real numbers"),
        ({"signal": {}}, "same length"),
        ({"signal": np.zeros((2, 2, 300))}, "axes"),
    ],
)
def test_wrong_input_is_refused_with_the_cause(changes, message):
    with pytest.raises(InputError, match=message):
        diagnose(**{"signal": np.zeros(300), "sample_rate": RATE, "rpm": RPM, "geometry": CWRU} | changes)
