from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bearing_core.domain.bearing import Sensor
from bearing_core.domain.life import History
from bearing_core.health.assess import assess
from bearing_core.health.settings import PAPER, HealthSettings
from bearing_core.store import codec
from tests.alarm_windows import XJTU_SY
from tests.bearing_core.health.lives import cut, noisy, table_life, waveform_life

DEFAULT, AS_PAPER = HealthSettings(), HealthSettings(**PAPER)
TIME = np.arange(600)
STOPPED = 0.02
both_kinds = pytest.mark.parametrize("build", [lambda levels: table_life({"rms": levels}), waveform_life])


def steps(*parts):
    """Levels from (value, snapshots) pairs."""
    return np.concatenate([np.full(count, float(value)) for value, count in parts])


def failing(healthy=80):
    return np.append(np.ones(healthy), np.geomspace(1.5, 6, 30))


def assessed(life, settings=DEFAULT):
    return assess(life, settings, seed=0)


HEALTHY = {
    "steady": np.ones(600),
    "loud run-in": 1 + np.exp(-TIME / 50),
    "settling upwards": 1.4 - 0.4 * np.exp(-TIME / 15),
    "drift": 1 + 0.3 * TIME / 600,
    "getting quieter": steps((1, 200), (0.4, 400)),
    "load cycle": 1 + 0.1 * np.sin(TIME / 4),
    "long stop": steps((1, 50), (STOPPED, 400), (1, 150)),
    "warm-up": steps((1, 100), (STOPPED, 20), (1.4, 6), (1, 100)),
    "shifts": np.tile(steps((1, 8), (STOPPED, 16)), 25),
    "first snapshot loud": steps((20, 1), (1, 100)),
}


@both_kinds
@pytest.mark.parametrize("shape", HEALTHY.values(), ids=HEALTHY)
def test_a_healthy_bearing_stays_well(shape, build):
    history = assessed(build(noisy(shape)))
    assert history.alarm_row is None
    assert history.health["health"].min() > 0.7
    assert history.health["health"].median() > 0.95
    np.testing.assert_array_equal(history.health["status"] == "stopped", shape == STOPPED)


@both_kinds
def test_spikes_and_noise_are_no_alarm(build):
    spiky = np.where(TIME % 40 > 36, 8.0, 1.0)
    assert assessed(build(noisy(spiky))).alarm_row is None
    assert assessed(build(noisy(np.ones(3000), noise=0.2))).alarm_row is None


@both_kinds
@pytest.mark.parametrize("healthy", [6, 12, 80])
def test_a_failure_alarms_at_the_snapshot_that_confirms_it(healthy, build):
    history = assessed(build(noisy(failing(healthy))))
    table = history.health
    assert history.alarm_row == healthy + 3
    assert (table["status"][healthy + 3 :] == "alarm").all()
    assert table["health"].iloc[-1] < 0.1
    assert table["relative_level"].iloc[-1] == pytest.approx(6, rel=0.08)
    np.testing.assert_array_equal(table["health"].isna(), table["status"] == "learning")


@both_kinds
@pytest.mark.parametrize(("noise", "latest"), [(0.02, 1300), (0.2, 1500)])
def test_slow_wear_is_not_learned_as_normal(noise, latest, build):
    history = assessed(build(noisy(1 + np.maximum(np.arange(2000) - 1000, 0) / 1000, noise=noise)))
    assert 1100 < history.alarm_row < latest
    assert history.health["health"][-20:].median() < 0.5


def test_a_changed_waveform_alarms_at_a_smaller_rise():
    levels = noisy(steps((1, 150), (1.175, 20)), noise=0.005)
    change = steps((0, 150), (4, 20))
    assert assessed(waveform_life(levels, change=change)).alarm_row == 153
    assert assessed(waveform_life(noisy(np.ones(170)), change=change)).alarm_row is None
    unchanged = replace(waveform_life(np.ones(170)), levels=pd.DataFrame({"rms": levels}))
    assert assessed(unchanged).alarm_row is None


@both_kinds
def test_the_alarm_and_the_health_outlast_a_stop_and_a_recovery(build):
    table = assessed(build(noisy(np.append(failing(), steps((STOPPED, 5), (1, 20)))))).health
    assert table["alarm"][83:].all()
    assert table["status"][110:].tolist() == ["stopped"] * 5 + ["alarm"] * 20
    assert (table["health"][110:115] == table["health"][109]).all()


@both_kinds
@pytest.mark.parametrize("standstill", [1, 3, 4, 12, 60])
def test_a_record_may_begin_at_standstill(standstill, build):
    history = assessed(build(noisy(np.append(steps((STOPPED, standstill), (0.4, 1)), failing()))))
    assert history.alarm_row == standstill + 1 + 83
    assert history.health["relative_level"].iloc[-1] == pytest.approx(6, rel=0.08)


def test_standstill_is_named_at_once_where_the_scale_is_known():
    for life in waveform_life(steps((0.002, 5), (1, 20))), table_life({"rms": steps((0, 5), (1, 20))}):
        assert assessed(life).health["status"].tolist() == ["stopped"] * 5 + ["learning"] * 10 + ["healthy"] * 10


@both_kinds
def test_a_sudden_failure_is_not_taken_for_a_start(build):
    assert assessed(build(noisy(steps((1, 60), (10, 20))))).alarm_row == 63


def test_stopped_snapshots_never_enter_the_baseline():
    def after_stop(level):
        return assessed(waveform_life(np.insert(noisy(np.ones(100)), 30, [level] * 50))).health

    pd.testing.assert_frame_equal(after_stop(0.1), after_stop(0.0), check_exact=True)


def test_a_pause_in_the_recording_allows_a_warm_up():
    life = table_life({"rms": noisy(steps((1, 100), (1.4, 6), (1, 20)))})
    paused = life.clock.assign(age_seconds=life.clock["age_seconds"] + steps((0, 100), (1e5, 26)))
    assert assessed(life).alarm_row == 103
    assert assessed(replace(life, clock=paused)).alarm_row is None


def test_a_machine_on_shifts_still_alarms():
    shifts = np.tile(steps((1, 8), (STOPPED, 16)), 25)
    assert 400 < assessed(table_life({"rms": noisy(shifts * np.maximum(1, (TIME - 350) / 50))})).alarm_row < 470


@pytest.mark.parametrize(
    ("name", "rescale"),
    [
        ("rms", lambda level: 1e-200 * level),
        ("rms", lambda level: 1e200 * level),
        ("level (dB)", lambda level: 120 + 20 * np.log10(level)),
        ("level", lambda level: 100 + 20 * np.log10(level)),
        ("level", lambda level: -40 + 20 * np.log10(level)),
        ("level", np.log),
    ],
    ids=["tiny", "huge", "named dB", "positive dB", "negative dB", "around zero"],
)
def test_a_column_may_have_any_scale_or_sign(name, rescale):
    history = assessed(table_life({name: rescale(noisy(failing())), "speed": 1500.0, "unused": 0.0}))
    assert 83 <= history.alarm_row <= 90
    assert history.health["health"][10:80].min() > 0.8
    assert history.health["health"].iloc[-1] < 0.5
    assert (history.health["relative_level"] > 0).all()


def test_a_table_with_no_variation_is_judged_by_its_level():
    history = assessed(table_life({"rms": failing()}))
    assert history.alarm_row == 83
    assert history.health["health"].iloc[[50, -1]].round(2).tolist() == [1, 0]


@both_kinds
@pytest.mark.parametrize("settings", [DEFAULT, AS_PAPER])
@pytest.mark.parametrize("snapshots", [0, 1, 6])
def test_too_little_history_is_learning(snapshots, settings, build):
    history = assessed(cut(build(noisy([1, 1, 1.1, 1, 4, 9])), snapshots), settings)
    assert history.health["status"].tolist() == ["learning"] * snapshots
    assert history.health["health"].isna().all()
    assert history.alarm_row is None


@pytest.mark.parametrize(("segments", "baseline"), [(8, 32), (100, 10)])
def test_the_papers_chart_has_a_fixed_baseline_and_no_gate(segments, baseline):
    life = waveform_life(noisy(np.ones(60)), segments=segments, change=steps((0, 45), (3, 15)))
    table = assessed(life, AS_PAPER).health
    assert table["status"].tolist() == ["learning"] * baseline + ["healthy"] * (45 - baseline) + ["alarm"] * 15
    assert table["lower_limit"].nunique() == 1
    assert table["health"][45] < table["lower_limit"][45]


@both_kinds
@pytest.mark.parametrize("settings", [DEFAULT, AS_PAPER])
def test_cutting_a_life_short_changes_nothing_earlier(settings, build):
    shape = steps((STOPPED, 6), (1, 25), (5, 1), (STOPPED, 3), (1, 15), (1.1, 5), (3, 8), (STOPPED, 2), (4, 3))
    life = build(noisy(shape))
    whole = assessed(life, settings).health
    assert whole["alarm"].any()
    for rows in range(1, len(life)):
        pd.testing.assert_frame_equal(assessed(cut(life, rows), settings).health, whole[:rows], check_exact=True)


@given(
    st.lists(st.tuples(st.sampled_from([-3, 0, 1e-3, 0.1, 1, 1.3, 40]), st.integers(1, 25)), min_size=1, max_size=6),
    st.sampled_from([0, 0.05]),
    st.floats(0, 1),
)
def test_any_levels_give_a_sound_and_causal_table(parts, noise, share):
    life = table_life({"rms": noisy(steps(*parts), noise=noise)})
    table = assessed(life).health
    assert table["health"][table["status"].isin(["healthy", "alarm"])].between(0, 1).all()
    assert np.isfinite(np.log(table["relative_level"])).all()
    assert table["alarm"].is_monotonic_increasing
    rows = max(1, int(share * len(life)))
    pd.testing.assert_frame_equal(assessed(cut(life, rows)).health, table[:rows], check_exact=True)


def test_a_history_survives_storage():
    history = assessed(waveform_life(noisy(failing())))
    pd.testing.assert_frame_equal(codec.decode(History, codec.encode(history)).health, history.health)


def test_alarms_on_the_xjtu_sy_trends(real_data):
    trends = pd.read_csv(real_data / "xjtu-sy-trends" / "trends.csv", index_col=["bearing", "minute"])
    right = 0
    for bearing, (first, last) in XJTU_SY.items():
        history = assessed(table_life(trends.loc[bearing], "h_std"))
        assert history.alarm_row is not None, bearing
        assert history.health["health"].iloc[-1] < 0.5, bearing
        assert (history.health["health"][: first - 1] < 0.8).mean() < 0.01, bearing
        right += first <= trends.loc[bearing].index[history.alarm_row] <= last
    assert right >= 14


def test_a_start_after_a_long_standstill_is_no_alarm():
    assert assessed(table_life({"rms": noisy([0.1] * 288 + [2.5] * 100)})).alarm_row is None


@pytest.mark.parametrize(("later", "alarms"), [(0.5, False), (0.7, True)])
def test_one_step_of_a_rounded_column_is_no_alarm(later, alarms):
    assert (assessed(table_life({"rms": [0.4] * 200 + [later] * 10})).alarm_row is not None) == alarms


def test_a_quiet_recording_of_unknown_scale_is_not_a_stopped_machine():
    life = waveform_life(noisy([0.002] * 30))
    lives = [
        replace(life, bearing=replace(life.bearing, sensor=Sensor(1, calibrated=known))) for known in (True, False)
    ]
    assert [assessed(each).status for each in lives] == ["stopped", "healthy"]
