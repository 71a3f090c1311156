"""What raises and ends `watch` and `alarm`."""

import numpy as np
import pandas as pd
import pytest

import bearing_core
from bearing_core.domain.bearing import Limit
from bearing_core.simulation.waveform import AXES
from benchmarks.accuracy.alarms import YEARS, false_alarm_years
from tests.bearing_core.health.lives import assessed, noisy, steps, table_life, waveform_life

TIME = np.arange(600)
both_kinds = pytest.mark.parametrize(
    "build", [lambda levels, **more: table_life({"rms": levels}, **more), waveform_life]
)


def failing(healthy=80):
    return np.append(np.ones(healthy), np.geomspace(1.6, 6, 30))


def severities(levels, **options):
    return assessed(table_life({"rms": noisy(levels)}, **options)).health["severity"].tolist()


def three_axes(**changed):
    count = len(next(iter(changed.values())))
    columns = {axis: noisy(changed.get(axis, np.ones(count)), seed=seed) for seed, axis in enumerate(AXES)}
    return table_life(columns, list(AXES))


HEALTHY = {
    "steady": np.ones(600),
    "loud run-in": 1 + np.exp(-TIME / 50),
    "settling upwards": 1.4 - 0.4 * np.exp(-TIME / 15),
    "drift": 1 + 0.3 * TIME / 600,
    "getting quieter": steps((1, 200), (0.4, 400)),
    "load cycle": 1 + 0.1 * np.sin(TIME / 4),
    "knocks": np.where(TIME % 40 == 39, 8.0, 1.0),
    "first snapshot loud": steps((20, 1), (1, 100)),
    "a long stop that nothing describes": steps((1, 50), (0.02, 400), (1, 150)),
    "shifts that nothing describes": np.append(np.ones(10), np.tile(steps((1, 8), (0.02, 16)), 25)),
}


@both_kinds
@pytest.mark.parametrize("shape", HEALTHY.values(), ids=HEALTHY)
def test_a_healthy_bearing_stays_ok(shape, build):
    history = assessed(build(noisy(shape)))
    assert history.episodes == []
    assert history.health["health"].median() > 0.95


def test_a_noisy_machine_raises_no_alarm():
    assert not assessed(table_life({"rms": noisy(np.ones(5000), noise=0.4)})).health["alarm"].any()


@both_kinds
@pytest.mark.parametrize("healthy", [12, 80])
def test_a_failure_passes_watch_and_then_alarm(healthy, build):
    history = assessed(build(noisy(failing(healthy))))
    table = history.health
    assert history.watch_row == healthy + 3
    assert history.alarm_row == pytest.approx(healthy + 9, abs=2)
    assert table["relative_level"].iloc[-1] == pytest.approx(6, rel=0.1)
    assert table["health"][history.watch_row :].is_monotonic_decreasing
    np.testing.assert_array_equal(table["health"].isna(), table["severity"].isna())


def test_health_ranks_bearings_in_alarm():
    health = [
        assessed(table_life({"rms": noisy(steps((1, 60), (k, 20)))})).health["health"].iloc[-1] for k in (1.5, 3, 5, 12)
    ]
    assert health[0] > 0.5 > health[1] > health[2] + 0.05 > health[3] + 0.1


@pytest.mark.parametrize(
    "levels",
    [
        pytest.param(steps((0.5, 30), (6, 10)), id="a jump is no start"),
        pytest.param(steps((1, 50), (4, 1), (9, 1), (15, 1)), id="a surge"),
        pytest.param(steps((1, 200), (2.5, 2000)), id="a step to an alarm is never absorbed"),
        pytest.param(np.linspace(1, 5, 3000), id="wear from the first day"),
        pytest.param([*steps((9, 200), (1.2, 50)), *np.linspace(1.2, 8, 40)], id="wear after a repair"),
        pytest.param(steps((9, 200), (1.2, 50), (4, 6)), id="a step after a repair"),
    ],
)
def test_what_ends_in_alarm(levels):
    assert severities(levels)[-1] == "alarm"


def test_exact_values_alarm_too():
    assert assessed(table_life({"rms": steps((0.5, 30), (6, 30))})).status == "alarm"


def test_a_small_step_is_watched_until_it_has_long_been_flat():
    found = severities(steps((1, 100), (1.4, 200)))
    assert (found[102], found[103], found[180], found[-1]) == ("ok", "watch", "watch", "ok")
    assert "alarm" not in found


def test_an_alarm_steps_down_after_long_at_its_baseline_and_can_come_again():
    found = severities(steps((1, 100), (3, 10), (1, 60), (3, 5)))
    assert [found[row] for row in (109, 130, 136, 169, 174)] == ["alarm", "alarm", "watch", "ok", "alarm"]


def test_any_axis_alarms_and_is_named():
    history = assessed(three_axes(axial=steps((1, 60), (10, 6))))
    assert history.status == "alarm"
    assert history.causes.startswith("axial at 9.75 times its baseline (9.79 against 1)")


def test_one_axis_alone_must_insist_longer_than_two():
    rise = steps((1, 60), (3, 20))
    assert (assessed(three_axes(axial=rise)).alarm_row, assessed(three_axes(axial=rise, vertical=rise)).alarm_row) == (
        71,
        63,
    )


@pytest.mark.parametrize(("name", "usual"), [("Kurtosis", 3), ("excess_kurt", 0.05), ("crest factor", 3.5)])
def test_impulsiveness_means_watch_and_never_alarm(name, usual):
    impacts = usual + np.random.default_rng(1).normal(0, 0.05, 120) + steps((0, 100), (9, 20))
    assert assessed(table_life({"rms": noisy(np.ones(120)), name: impacts})).status == "watch"


def test_a_changed_waveform_is_watched_at_a_smaller_rise():
    levels, change = noisy(steps((1, 150), (1.15, 20)), noise=0.005), steps((0, 150), (4, 20))
    assert assessed(waveform_life(levels, change=change)).watch_row == 153
    assert assessed(waveform_life(noisy(np.ones(170)), change=change)).episodes == []
    assert assessed(table_life({"rms": levels})).episodes == []


def test_a_line_that_has_grown_confirms_an_alarm_which_then_stays():
    levels, outer = noisy(steps((1, 60), (1.3, 10), (1, 100))), steps((2, 60), (10, 10), (2, 100))
    assert assessed(waveform_life(levels, outer=outer)).alarm_row == 63
    assert assessed(waveform_life(levels, outer=10)).health["severity"].max() == "watch"


@pytest.mark.parametrize(("kurtosis", "status"), [(9, "alarm"), (3, "learning")])
def test_a_clear_fault_with_impacts_alarms_from_the_first_snapshot(kurtosis, status):
    assert assessed(waveform_life([1.0], outer=60, kurtosis=kurtosis)).status == status


@pytest.mark.parametrize(
    ("level", "iso_class", "severity"),
    [
        (14, None, "alarm"),
        (8, None, "watch"),
        (5, None, "ok"),
        (5, "medium-rigid", "alarm"),
        (5, "large-rigid", "watch"),
    ],
)
def test_velocity_meets_the_standards_limits(level, iso_class, severity):
    assert severities(steps((level, 40)), velocities=("rms",), iso_class=iso_class)[-1] == severity
    assert severities(steps((level, 40)), iso_class=iso_class)[-1] == "ok"


def test_a_limit_on_any_column_takes_two_snapshots():
    heat = steps((55, 30), (99, 1), (55, 9), (85, 5), (110, 2))
    history = assessed(table_life({"rms": noisy(np.ones(47)), "Temp": heat}, limits=(Limit("Temp", 80, 95),)))
    assert (history.episodes, history.alarm_row) == ([(41, 47)], 46)
    assert history.causes == "Temp at 110, past its alarm limit of 95"


def test_a_limit_on_a_waveform_covers_every_channel_and_a_wrong_name_is_refused():
    assert assessed(waveform_life([5.0, 5.1], limits=(Limit("RMS", 2, 4),))).status == "alarm"
    with pytest.raises(bearing_core.InputError, match="'speed', but a waveform has rms"):
        assessed(waveform_life([5.0], limits=(Limit("speed", 2, 4),)))


@pytest.mark.parametrize(
    ("name", "rescale"),
    [
        ("rms", lambda level: 1e-20 * level),
        ("rms", lambda level: 1e20 * level),
        ("level (dB)", lambda level: 120 + 20 * np.log10(level)),
        ("level", lambda level: -40 + 20 * np.log10(level)),
    ],
)
def test_a_level_may_have_any_scale(name, rescale):
    plain, history = (assessed(table_life({key: f(noisy(failing()))})) for key, f in (("rms", abs), (name, rescale)))
    assert history.health["severity"].equals(plain.health["severity"])
    assert history.health["baseline"][50] == pytest.approx(rescale(plain.health["baseline"][50]), rel=1e-4)


@pytest.mark.parametrize(("later", "status"), [(0.5, "healthy"), (0.7, "watch")])
def test_one_step_of_a_rounded_column_is_no_rise(later, status):
    assert assessed(table_life({"rms": [0.4] * 200 + [later] * 10})).status == status


def test_simulated_healthy_years_hardly_ever_alarm():
    assert false_alarm_years(range(YEARS)) <= 2


def test_a_plain_table_keeps_its_index():
    table = pd.DataFrame({"rms": noisy(failing()), "tag": "pump"}, index=pd.date_range("2024-01-01", periods=110))
    found = bearing_core.assess(table, level_columns=["rms"])
    assert found.loc["2024-04-19", ["severity", "status"]].tolist() == ["alarm", "alarm"]
    with pytest.raises(bearing_core.InputError, match="no numeric column 'tag'"):
        bearing_core.assess(table, level_columns=["rms"], speed_column="tag")
