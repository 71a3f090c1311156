"""Speed, load, stops and dead sensors."""

import numpy as np
import pandas as pd
import pytest

from tests.bearing_core.health.lives import assessed, noisy, steps, table_life, waveform_life


def driven(levels, rpm, **conditions):
    return assessed(table_life({"rms": noisy(levels)}, conditions={"rpm": rpm, **conditions}))


def test_an_unseen_speed_is_learnt_and_then_judged():
    rpm = steps((900, 100), (1800, 50), (900, 20), (1800, 6))
    history = driven(steps((1, 100), (9, 50), (1, 20), (30, 6)), rpm)
    assert history.episodes == [(173, 176)]
    assert history.status == "alarm"


def test_damage_at_a_low_speed_is_seen_though_a_high_speed_is_louder():
    rpm = np.tile(steps((900, 5), (1800, 5)), 12)[:115]
    assert driven((rpm / 900) ** 2 * steps((1, 110), (2.5, 5)), rpm).status == "alarm"


def test_a_logged_load_explains_what_an_unlogged_one_cannot():
    load = steps((30, 100), (90, 40))
    assert driven(load / 30, np.full(140, 1500), load=load).episodes == []
    assert driven(load / 30, np.full(140, 1500)).status == "alarm"


def test_a_speed_first_seen_in_an_alarm_does_not_clear_it():
    history = driven(steps((1, 100), (4, 20), (8, 200)), steps((900, 120), (1800, 200)))
    assert history.alarm_row < 104
    assert history.health["relative_level"].iloc[-1] == pytest.approx(4, rel=0.1)


def test_a_rare_speed_is_not_forgotten_in_a_long_life():
    rpm = steps((900, 20), (1800, 20_000), (900, 4))
    assert driven(rpm / 900 * steps((1, 20_020), (3, 4)), rpm).status == "alarm"


@pytest.mark.parametrize("by", ["speed", "level"])
def test_an_alarm_and_its_health_outlast_a_stop(by):
    levels = noisy(steps((0.4, 30), (2, 60), (8, 10), (0.4, 300), (8, 1)))
    running = levels > 1
    options = {"conditions": {"rpm": np.where(running, 1480, 0.7)}} if by == "speed" else {"standstill_below": 1}
    history = assessed(table_life({"rms": levels}, **options))
    np.testing.assert_array_equal(history.health["status"] == "stopped", ~running)
    assert 90 < history.watch_row == history.alarm_row < 94
    assert history.health["health"][99:400].nunique() == 1


def test_stopped_snapshots_enter_no_baseline():
    def after_stop(level):
        return assessed(waveform_life(np.insert(noisy(np.ones(100)), 30, [level] * 50), standstill_below=0.5)).health

    pd.testing.assert_frame_equal(after_stop(0.4), after_stop(0.0), check_exact=True)


@pytest.mark.parametrize(("calibrated", "status"), [(True, "stopped"), (False, "healthy")])
def test_a_faint_waveform_is_a_stop_only_where_its_scale_is_known(calibrated, status):
    assert assessed(waveform_life(noisy([0.002] * 30), calibrated=calibrated)).status == status


@pytest.mark.parametrize("dead", [0, 5.123])
def test_a_zero_or_frozen_value_at_running_speed_is_bad_data_and_keeps_the_alarm(dead):
    levels = np.append(noisy(steps((1, 60), (5, 10))), [dead] * 100)
    history = assessed(table_life({"rms": levels}, conditions={"rpm": np.full(170, 1480)}))
    assert (history.status, history.health["severity"].iloc[-1]) == ("bad_data", "alarm")


def test_a_coarse_sensor_that_often_repeats_is_not_frozen():
    levels = np.round(noisy(np.full(3000, 0.4), noise=0.08), 1)
    assert (assessed(table_life({"rms": levels})).health["status"] == "bad_data").mean() < 0.01


def test_the_other_axes_go_on_when_the_main_one_dies():
    columns = {"x": noisy(steps((1, 60), (0, 10))), "y": noisy(steps((1, 60), (3, 10)), seed=1)}
    history = assessed(table_life(columns, ["x", "y"], conditions={"rpm": np.full(70, 1480)}))
    assert (history.status, history.alarm_row) == ("bad_data", 63)


def test_a_column_that_starts_late_is_learnt():
    columns = {"x": noisy(np.ones(3100)), "y": noisy(steps((np.nan, 3000), (1, 80), (3, 20)), seed=1)}
    assert assessed(table_life(columns, ["x", "y"])).alarm_row == 3091
