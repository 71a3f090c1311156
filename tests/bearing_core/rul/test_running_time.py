from dataclasses import replace

import numpy as np
import pytest

from bearing_core.rul.running_time import running_seconds
from tests.bearing_core.rul.fleet import head, history, with_level


def timed(intervals, **clock):
    whole = history("a", len(intervals), 1, ages=np.append(0.0, np.cumsum(intervals)))
    return replace(whole, life=replace(whole.life, clock=whole.life.clock.assign(time="some time", **clock)))


@pytest.mark.parametrize(
    ("intervals", "counted"),
    [
        ([10] * 20 + [5000] + [10] * 20, 410),
        ([10] * 20 + [40] + [10] * 20, 440),  # a few lost readings
        ([10] * 20 + [600] * 20, 230 + 17 * 600),  # a slower schedule soon becomes the usual one
        ([1, 1, 600] * 10, 20 + 2 + 8 * 600),  # and so do bursts
    ],
)
def test_a_long_silence_is_a_stop(intervals, counted):
    life = timed(intervals)
    assert running_seconds(life)[-1] == counted
    assert all((running_seconds(head(life, rows)) == running_seconds(life)[:rows]).all() for rows in range(30))


def test_stopped_snapshots_do_not_count_and_bad_ones_do():
    life = with_level(with_level(history("a", 9, 1), [2, 3], 0.0, status="stopped"), [6], 0.0, status="bad_data")
    assert running_seconds(life).tolist() == [0, 60, 60, 60, 120, 180, 240, 300, 360, 420]


def test_a_gap_is_no_stop_on_an_hour_meter_or_where_snapshots_were_set_aside():
    intervals = [10] * 5 + [500]
    assert running_seconds(history("a", 6, 1, ages=np.append(0, np.cumsum(intervals))))[-1] == 550
    assert running_seconds(timed(intervals, snapshot=[1, 2, 3, 4, 5, 6, 56]))[-1] == 550
