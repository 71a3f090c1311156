from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bearing_core.rul.features import feature_changes, feature_units
from bearing_core.rul.inputs import INPUTS, trailing_mean, trend_inputs
from bearing_core.rul.kinds import consecutive
from bearing_core.rul.timeline import Timeline
from tests.bearing_core.health.lives import assessed, steps, table_life
from tests.bearing_core.rul.fleet import QUICK, history

LEVEL = 0.123 * np.concatenate([np.ones(60), [2, 2, 2, 2, 4, 4, 3, 9, 3]])


def peaks(**levels):
    """At the last five snapshots, with the real detector."""
    timeline = Timeline.of(assessed(table_life(levels)), QUICK)
    return 10 * trend_inputs(timeline)[-5:, INPUTS.index("peak")]


def test_the_peak_keeps_what_lasted_and_drops_a_knock():
    assert peaks(rms=5 * LEVEL) == pytest.approx([4, 4, 4, 9, 4])


def test_decibels_are_read_as_amplitudes():
    assert peaks(rms_db=20 * np.log10(LEVEL) - 30) == pytest.approx(peaks(rms=LEVEL))


def test_a_trailing_mean_weighs_by_time():
    means = trailing_mean(np.array([0.0, 1, 4, 4, 5]), np.array([2.0, 2, 6, 99, 10]), np.full(5, 4.0))
    assert means == pytest.approx([2, 2, 5, 5, 7])


def test_a_feature_is_a_ratio_unless_it_is_near_zero_while_healthy():
    units = feature_units([Timeline.of(history("a"), QUICK)], ["rms", "noise"])
    assert units[0] == 0 < units[1]


def test_a_feature_is_read_against_its_operating_point():
    life, rpm = history("a").life, np.tile([1000.0, 2000.0], 35)
    features = pd.DataFrame({"hum": rpm * steps((1, 55), (3, 15))})
    timeline = Timeline.of(history("a"), QUICK)
    timeline = replace(timeline, life=replace(life, features=features, conditions=pd.DataFrame({"rpm": rpm})))
    changes = feature_changes(timeline, ["hum"], np.zeros(1), 40)[:, 0]
    assert changes[40:55] == pytest.approx(0, abs=1e-9)
    assert (changes[56:] > 1).all()


def test_windows_look_back_only():
    reading = consecutive(np.arange(9)[:, None], np.arange(9), 3)
    assert reading.windows(np.array([1, 6]))[..., 0].tolist() == [[0, 0, 1], [4, 5, 6]]
