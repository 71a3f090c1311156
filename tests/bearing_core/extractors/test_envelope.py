import json
import math
import subprocess
import sys
import tracemalloc
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bearing_core.diagnosis.verdict import judge_recording
from bearing_core.domain.bearing import Bearing, Geometry
from bearing_core.domain.snapshot import Snapshot
from bearing_core.extractors.envelope import KEYS, envelope_exhibit, measure_evidence
from bearing_core.signals.fault_frequencies import ELEMENTS, fault_frequencies
from bearing_core.simulation.waveform import simulate_snapshot
from tests.bearing_core.diagnosis.builders import CWRU, IMS, XJTU_SY

RATE, POINTS = 25_600, 32_768
TIME = np.arange(POINTS) / RATE
NO_ELEMENT = ("normal", "uncertain")
RIGS = pytest.mark.parametrize("geometry", [XJTU_SY, CWRU, IMS], ids=["xjtu-sy", "cwru", "ims"])


def simulated(geometry=XJTU_SY, shaft_hz=35.0, points=POINTS, **options):
    return simulate_snapshot(geometry=geometry, shaft_hz=shaft_hz, sample_rate=RATE, points=points, **options)[0]


def measured(signal, geometry=XJTU_SY, rpm=2100):
    return measure_evidence(signal, sample_rate=RATE, rpm=rpm, geometry=geometry)


def fault(signal, geometry=XJTU_SY, rpm=2100):
    return judge_recording(measured(signal, geometry, rpm)).fault


def knocks(hz):
    """A resonance rung at an exact rate."""
    elapsed = TIME % (1 / hz)
    return 8 * np.exp(-900 * elapsed) * np.sin(2 * np.pi * 4000 * elapsed)


@RIGS
@pytest.mark.parametrize("element", ELEMENTS)
@pytest.mark.parametrize("shaft_hz", [34.0, 35.0, 35.8])
def test_each_element_is_named_though_the_stated_speed_is_off(geometry, element, shaft_hz):
    evidence = measured(simulated(geometry, shaft_hz, faults={element: 1.0}), geometry)
    assert judge_recording(evidence).fault == element
    assert evidence["shaft_hz"] == pytest.approx(shaft_hz, rel=0.005)
    assert evidence[f"{element}_hz"] == pytest.approx(fault_frequencies(geometry, shaft_hz)[element], rel=0.005)


def test_both_races_are_mixed():
    assert fault(simulated(faults={"inner": 1.0, "outer": 1.0})) == "mixed"


def test_shaft_sidebands_of_an_outer_fault_are_no_ball_fault():
    # In this bearing the ball's frequency is within 2% of the outer race's plus the shaft's.
    outer_hz = fault_frequencies(XJTU_SY, 35)["outer"]
    evidence = measured(simulated() + knocks(outer_hz) * (1 + np.cos(2 * np.pi * 35 * TIME)) ** 2)
    assert judge_recording(evidence).fault == "outer"
    assert evidence["ball_ratio"] < 8


def test_a_ball_line_hidden_by_a_shaft_harmonic_is_no_cage_fault():
    geometry = Geometry(balls=8, ball_diameter=1, pitch_diameter=4.24)  # the ball's order is 4.004
    for seed in range(5):
        assert fault(simulated(geometry, faults={"ball": 2.0}, seed=seed), geometry) in ("ball", "uncertain")


@RIGS
@pytest.mark.parametrize("shaft_hz", [34.0, 34.5, 35.0, 36.0])
def test_other_troubles_name_no_element(geometry, shaft_hz):
    assert fault(simulated(geometry, shaft_hz, imbalance=0.1), geometry) == "normal"
    assert fault(simulated(geometry, shaft_hz, imbalance=5), geometry) == "normal"
    assert fault(simulated(geometry, shaft_hz, looseness=1), geometry) == "uncertain"
    half_orders = simulated(geometry, shaft_hz) + knocks(shaft_hz) + knocks(shaft_hz / 2)
    assert fault(half_orders, geometry) == "uncertain"


@pytest.mark.parametrize("hum_hz", [100, 120])
def test_mains_hum_on_the_outer_race_frequency_is_discounted(hum_hz):
    shaft_hz = hum_hz / fault_frequencies(XJTU_SY, 1)["outer"]
    evidence = measured(simulated(shaft_hz=shaft_hz) + knocks(hum_hz), rpm=60 * shaft_hz)
    assert judge_recording(evidence).fault == "uncertain"
    assert evidence["discounted_ratio"] > 20


@pytest.mark.parametrize("hz", fault_frequencies(XJTU_SY, 35).values())
@pytest.mark.parametrize("noise", [0, 0.1])
def test_tones_and_beats_at_a_fault_frequency_name_no_element(hz, noise):
    def tone(hz):
        return np.sin(2 * np.pi * hz * TIME)

    background = simulated(noise=noise, imbalance=0)
    assert fault(tone(hz) + background) in NO_ELEMENT
    assert fault(tone(3000) + tone(3000 + hz) + background) in NO_ELEMENT


@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_scale_and_offset_do_not_matter(scale):
    signal = simulated(faults={"outer": 1.0}).astype(float)
    assert measured(scale * (signal + 100)) == pytest.approx(measured(signal), rel=1e-3, nan_ok=True)


def test_kurtosis_of_noise_and_of_a_tone():
    assert measured(simulated(imbalance=0))["kurtosis"] == pytest.approx(3, abs=0.25)
    assert measured(np.sin(2 * np.pi * 2500 * TIME))["kurtosis"] == pytest.approx(1.5, abs=0.01)


def test_a_long_record_keeps_its_ratio_and_needs_little_memory():
    signal = simulated(faults={"outer": 0.5}, points=180 * RATE)
    tracemalloc.start()
    evidence = measured(signal)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < signal.nbytes
    assert evidence["outer_ratio"] == pytest.approx(measured(signal[:POINTS])["outer_ratio"], rel=0.4)


@pytest.mark.parametrize(
    ("signal", "options", "cause"),
    [
        (simulated(faults={"outer": 2.0}, points=2560), {}, "shaft turns"),
        (simulated(), {"rpm": 200_000}, "sampled"),
        (simulated(), {"rpm": None}, "speed is not known"),
        (np.ones(POINTS), {}, "flat"),
    ],
)
def test_what_cannot_be_measured_is_unknown(signal, options, cause):
    evidence = measured(signal, **options)
    verdict = judge_recording(evidence)
    assert all(math.isnan(evidence[f"{element}_ratio"]) for element in ELEMENTS)
    assert verdict.fault == "uncertain"
    assert cause in verdict.reason


@given(
    points=st.integers(1, 600) | st.integers(600, 40_000),
    rate=st.floats(100, 200_000),
    rpm=st.none() | st.floats(1, 60_000),
    balls=st.integers(3, 60),
    size=st.floats(0.01, 0.95),
    angle=st.floats(0, 90),
)
@pytest.mark.filterwarnings("error")
def test_any_noise_gets_the_same_keys_and_no_element(points, rate, rpm, balls, size, angle):
    geometry = Geometry(balls=balls, ball_diameter=size, pitch_diameter=1, contact_angle=angle)
    signal = np.random.default_rng(points).normal(size=points)
    evidence = measure_evidence(signal, sample_rate=rate, rpm=rpm, geometry=geometry)
    verdict = judge_recording(evidence)
    assert tuple(evidence) == KEYS
    assert verdict.fault in NO_ELEMENT
    json.dumps(asdict(verdict), allow_nan=False)


@pytest.mark.parametrize("geometry", [XJTU_SY, None])
def test_the_spectrum_shows_a_modulation_at_its_place_and_depth(geometry):
    signal = 3 * (1 + 0.4 * np.cos(2 * np.pi * 108 * TIME)) * np.sin(2 * np.pi * 4000 * TIME)
    signal += simulated(noise=0.01, imbalance=0)
    bearing = Bearing("b", "b", rpm=2100, geometry=geometry)
    hz, amplitude, _, _, floor, _ = envelope_exhibit(Snapshot({"x": signal}, RATE), bearing)
    assert floor.max() < 0.01
    assert hz[amplitude.argmax()] == pytest.approx(108, abs=0.3)
    assert amplitude.max() == pytest.approx(1.2, rel=0.05)
    assert hz[-1] > 3 * fault_frequencies(XJTU_SY, 35)["inner"]


def test_a_verdict_on_one_recording_loads_nothing_heavy():
    heavy = "{'torch', 'hmmlearn', 'numba', 'scipy.signal', 'scipy.stats'}"
    code = f"import sys, bearing_core.diagnosis.verdict; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
