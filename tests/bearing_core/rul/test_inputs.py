from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bearing_core.health.assess import assess
from bearing_core.health.settings import HealthSettings
from bearing_core.rul.inputs import curve_inputs, windows
from bearing_core.rul.timeline import Timeline
from tests.bearing_core.rul.fleet import QUICK, history

FIRST = 0.123 * np.concatenate([np.ones(60), [2, 2, 2, 2, 4, 4, 3, 9, 3]])


def peaks(standstill_below=None, **levels):
    """The curve's second input, at the last five snapshots, with the real alarm."""
    table = pd.DataFrame(levels)
    life = replace(
        history("a", len(table) - 1, 1, standstill_below=standstill_below).life, levels=table, features=table
    )
    return curve_inputs(Timeline.of(assess(life, HealthSettings(), seed=0), QUICK))[-5:, 1]


def test_the_peak_keeps_what_lasted_and_drops_a_spike():
    assert peaks(rms=5 * FIRST) == pytest.approx([4, 4, 4, 9, 4])


def test_levels_are_averaged_geometrically():
    assert peaks(rms=FIRST, other=7 * FIRST**2) == pytest.approx(peaks(rms=FIRST) ** 1.5)


def test_decibels_are_read_as_amplitudes():
    decibels = 20 * np.log10(FIRST) - 30
    assert peaks(rms_db=decibels, other_db=decibels + 100) == pytest.approx(peaks(rms=FIRST))


def test_a_dead_second_channel_is_left_out():
    assert peaks(rms=FIRST, other=0 * FIRST) == pytest.approx(peaks(rms=FIRST))


def test_a_standstill_before_the_start_is_no_baseline():
    level = np.concatenate([np.full(100, 0.001), FIRST])
    assert peaks(0.01, rms=level, other=level) == pytest.approx(peaks(rms=FIRST))


def test_windows_look_back_only():
    assert windows(np.arange(9)[:, None], np.array([1, 6]), 3)[..., 0].tolist() == [[0, 0, 1], [4, 5, 6]]
