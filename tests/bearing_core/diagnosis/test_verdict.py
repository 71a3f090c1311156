import math
from dataclasses import replace

import pytest

from bearing_core.diagnosis.verdict import judge_bearing, judge_recording
from bearing_core.domain.bearing import Sensor
from bearing_core.signals.fault_frequencies import ELEMENTS
from tests.bearing_core.diagnosis.builders import evidence, fit, fleet, history, marked_life

CALM = [evidence()] * 20
UNREADABLE = [evidence(**dict.fromkeys([*ELEMENTS, "clutter", "series_ratio"], math.nan))] * 30


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({}, "normal"),
        ({"kurtosis": 8}, "uncertain"),
        ({"clutter": 4}, "uncertain"),
        ({"discounted_ratio": 30}, "uncertain"),
        ({"inner": 9}, "uncertain"),
        ({"inner": 14}, "inner"),
        ({"inner": 14, "kurtosis": 3.1}, "uncertain"),
        ({"inner": 40, "kurtosis": 3.1}, "inner"),
        ({"inner": 40, "kurtosis": 3.1, "shaft_source": 0}, "uncertain"),
        ({"series_ratio": 30, "series_order": 4.4}, "uncertain"),
        ({"shaft_source": 0}, "uncertain"),
        ({"shaft_hz": 0}, "uncertain"),
        ({"inner": 30, "outer": 10}, "inner"),
        ({"inner": 20, "outer": 13}, "uncertain"),
        ({"inner": 30, "outer": 25}, "mixed"),
        ({"ball": 30, "outer": 25}, "uncertain"),
        ({"ball": 30, "cage": 25}, "ball"),
        ({"cage": 30}, "cage"),
        ({"cage": 60, "ball": 10}, "uncertain"),
    ],
)
def test_one_recording_and_a_steady_life_of_it(changes, fault):
    assert judge_recording(evidence(**changes)).fault == fault
    assert judge_bearing(history([evidence(**changes)] * 20), None) == judge_recording(evidence(**changes))


def test_a_life_names_the_axis_that_spoke_and_its_newest_measured_speed():
    loud, late = evidence(outer=40, axis=1), evidence(shaft_hz=30, shaft_pattern=0)
    rows = CALM + [loud] * 9 + [late] * 9 + [evidence(shaft_source=0)]
    verdict = judge_bearing(history(rows, alarm=22, sensor=Sensor(25_600, ("x", "y"))), None)
    assert (verdict.fault, verdict.channel, verdict.shaft_hz, verdict.shaft_source) == ("outer", "y", 30, "spectrum")
    assert "unbalance" in verdict.observation


def test_the_verdict_carries_its_evidence():
    verdict = judge_recording(evidence(outer=61))
    assert verdict.shaft_hz == 35
    assert verdict.evidence["outer"] == {"hz": 108, "ratio": 61}
    assert "outer race lines near 108.0 Hz at 61 times" in verdict.reason


@pytest.mark.parametrize(
    ("rows", "options", "fault"),
    [
        pytest.param([evidence(kurtosis=9)] * 20, {}, "uncertain", id="steady impacts are not health"),
        pytest.param(CALM, {}, "normal", id="calm"),
        pytest.param([evidence(inner=40)] * 20, {}, "inner", id="faulty from the start"),
        pytest.param([*CALM, evidence(inner=40)], {}, "inner", id="faulty just now"),
        pytest.param([*CALM, evidence(inner=40), evidence()], {}, "normal", id="a spike that passed"),
        pytest.param(CALM * 2, {"alarm": 20}, "uncertain", id="an alarm with no lines"),
        pytest.param(CALM + [evidence(outer=40)] * 9 + CALM, {"alarm": 22}, "outer", id="lines that smeared"),
        pytest.param([*CALM, evidence(ball=40), *CALM], {"alarm": 15}, "uncertain", id="a spike after it"),
        pytest.param(CALM + [evidence(outer=9)] * 9, {"alarm": 22}, "outer", id="a moderate line that grew"),
        pytest.param([evidence(outer=9)] * 30, {"alarm": 22}, "uncertain", id="one that was always there"),
        pytest.param(UNREADABLE, {}, "uncertain", id="short snapshots, steady"),
        pytest.param(UNREADABLE, {"alarm": 20}, "uncertain", id="short snapshots, alarm"),
        pytest.param(CALM + [evidence(ball=40)] * 9, {"stopped": range(20, 29)}, None, id="stopped"),
        pytest.param([evidence(ball=40)] * 9 + CALM, {"stopped": range(9, 29)}, "ball", id="stopped with a fault"),
        pytest.param(CALM + [evidence(ball=40)] * 9 + CALM[:1], {"stopped": range(20, 29)}, "normal", id="restarted"),
        pytest.param(CALM, {"stopped": range(20)}, None, id="never ran"),
        pytest.param([], {}, None, id="no snapshots"),
    ],
)
def test_a_life_whatever_its_label(rows, options, fault):
    for label in (None, "cage"):
        assert judge_bearing(history(rows, fault=label, **options), None).fault == fault


def test_a_trend_table_gets_no_verdict():
    life = history(CALM, alarm=10)
    assert judge_bearing(replace(life, life=replace(life.life, evidence=None)), None).fault is None


@pytest.fixture(scope="module")
def stack():
    return fit(fleet()).stack


def test_only_a_proven_stack_decides(stack):
    life = marked_life("new", "inner", lines=4)
    proven, unproven = judge_bearing(life, stack), judge_bearing(life, replace(stack, proven=False))
    assert (proven.fault, proven.stack_fault) == ("inner", "inner")
    assert (unproven.fault, unproven.stack_fault) == ("uncertain", "inner")
    assert 0.9 < proven.stack_probability <= 1


@pytest.mark.parametrize(("lines", "fault"), [(4, "uncertain"), (40, "outer")])
def test_the_stack_never_overrules_the_lines(stack, lines, fault):
    verdict = judge_bearing(marked_life("new", "outer", shows="inner", lines=lines), stack)
    assert (verdict.fault, verdict.stack_fault) == (fault, "inner")


def test_the_stack_never_calls_an_alarm_normal(stack):
    verdict = judge_bearing(marked_life("new", None), stack)
    assert (verdict.fault, verdict.stack_fault) == ("uncertain", "normal")


def test_the_stack_has_no_answer_for_fewer_than_ten_segments(stack):
    verdict = judge_bearing(marked_life("new", None, snapshots=2, alarm=None), stack)
    assert (verdict.stack_fault, verdict.stack_probability) == (None, None)
