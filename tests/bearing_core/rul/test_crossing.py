import numpy as np
import pytest

from bearing_core.domain.bearing import Limit
from bearing_core.monitoring.outlook import judge
from bearing_core.rul.crossing import time_until
from tests.bearing_core.health.lives import assessed, noisy, steps, table_life

HOURS = np.arange(600.0)
RAMP = np.maximum(HOURS - 400, 0)


@pytest.mark.parametrize(
    ("values", "hours"), [(50 + 0.1 * RAMP, 251), (50 * 1.002**RAMP, np.log(1.9) / np.log(1.002) - 199)]
)
def test_a_line_and_an_exponential_are_each_followed(values, hours):
    forecast = time_until(HOURS, noisy(values, noise=0.002), 95)
    assert forecast.seconds == pytest.approx(hours, rel=0.1)
    assert forecast.low_seconds < hours < forecast.high_seconds


@pytest.mark.parametrize(
    "values",
    [
        np.full(600, 50.0),
        steps((50, 500), (70, 100)),
        50 + 10 * np.sin(HOURS * 2 * np.pi / 168),
        50 + 1e-3 * HOURS,
        50 + 0.5 * RAMP,
        70 - 0.1 * RAMP,
    ],
    ids=["flat", "a step", "a weekly cycle", "too far off", "past it", "falling"],
)
def test_what_is_no_clear_rise_towards_the_limit(values):
    assert not any(time_until(HOURS[:stop], noisy(values, noise=0.01)[:stop], 95) for stop in range(540, 600))


def test_the_state_names_the_soonest_limit_whichever_way_it_runs():
    columns = {"rms": noisy(np.ones(600)), "Temp": 50 + 0.1 * RAMP, "Oil": 9 - 0.02 * RAMP}
    columns["Oil"][::7] = np.nan
    state = judge(assessed(table_life(columns, limits=(Limit("Temp", 80, 95), Limit("Oil", 4, 3)))), None).state
    assert (state.severity, state.limit_indicator, state.limit_value) == ("ok", "Oil", 3)
    assert state.limit_seconds == pytest.approx(60 * 101, rel=0.02)


def test_at_watch_the_levels_own_threshold_is_its_limit():
    whole = assessed(table_life({"rms": noisy(1 + RAMP / 150, noise=0.005)}))
    state = judge(whole.until(500), None).state
    assert (state.severity, state.limit_indicator) == ("watch", "rms")
    assert state.limit_seconds == pytest.approx(60 * (whole.alarm_row - 499), rel=0.2)
    assert judge(whole, None).state.limit_seconds is None
