import numpy as np
import pytest

from bearing_core.health.machines import hear_neighbours
from bearing_core.monitoring.outlook import judge_together
from tests.bearing_core.health.lives import DEFAULT, assessed, noisy, steps, table_life, waveform_life


def wearing(onset, last, count=140):
    return noisy(np.append(np.ones(onset), np.geomspace(1.3, last, count - onset)), seed=onset)


def heard(*lives):
    histories = hear_neighbours([assessed(life) for life in lives], DEFAULT)
    last = [history.health.reindex(columns=["heard_from", "severity"]).iloc[-1] for history in histories]
    return [(row["heard_from"] if isinstance(row["heard_from"], str) else None, row["severity"]) for row in last]


def bearing(name, levels, machine="rig", **columns):
    return table_life({"rms": levels, **columns}, name=name, machine=machine)


def test_the_first_and_loudest_is_the_source():
    found = heard(bearing("a", wearing(110, 3)), bearing("b", wearing(80, 12)), bearing("c", wearing(100, 4)))
    assert found == [("b", "watch"), (None, "alarm"), ("b", "watch")]


@pytest.mark.parametrize(
    "other",
    [
        pytest.param(bearing("b", wearing(110, 3), "another"), id="another machine"),
        pytest.param(bearing("b", wearing(110, 30)), id="later but louder"),
        pytest.param(bearing("b", wearing(60, 3)), id="quieter but first"),
        pytest.param(bearing("b", wearing(110, 3), kurtosis=3 * wearing(110, 5)), id="impacts of its own"),
    ],
)
def test_a_second_fault_is_not_put_down_to_the_first(other):
    assert heard(bearing("a", wearing(80, 12)), other) == [(None, "alarm")] * 2


def test_a_life_that_is_long_over_is_no_source():
    assert heard(bearing("old", wearing(30, 20, 60)), bearing("b", wearing(110, 3)))[1] == (None, "alarm")


def test_a_neighbours_fault_is_not_repeated():
    def shaken(name, onset, last):
        outer = steps((2, onset), (10 * last, 140 - onset))
        return assessed(
            waveform_life(wearing(onset, last), outer=outer, kurtosis=outer / 5 + 3, name=name, machine="m")
        )

    states = {
        name: each.state
        for name, each in judge_together([shaken("a", 80, 9), shaken("b", 110, 3)], DEFAULT, None).items()
    }
    assert [(state.fault, state.heard_from) for state in states.values()] == [("outer", None), ("uncertain", "a")]
    assert "only hears a" in states["b"].reason


def test_nothing_is_heard_from_the_future():
    lives = [bearing("a", wearing(80, 12)), bearing("b", wearing(100, 4))]
    whole = hear_neighbours([assessed(life) for life in lives], DEFAULT)[1].health
    for rows in range(105, 140, 5):
        cut = hear_neighbours([assessed(life.between(0, rows)) for life in lives], DEFAULT)[1].health
        assert cut[["severity", "heard_from"]].equals(whole[["severity", "heard_from"]][:rows])
