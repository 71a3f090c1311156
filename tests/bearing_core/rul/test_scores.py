import numpy as np
import pandas as pd
import pytest

from bearing_core.rul.scores import log_time_error, over_bearings, phm_score, score_life

NAN = np.nan
TABLE = pd.DataFrame(
    {
        "age_seconds": [0, 600, 700, 800, 900, 1000],
        "rul_seconds_true": [1000, 400, 300, 200, 100, 0],
        "life_fraction_true": [NAN, 1, 0.75, 0.5, 0.25, 0],
        "life_fraction": [NAN, 1, 0.75, 0.8, 0.25, 0.4],
        "rul_seconds": [5000, 400, 600, 220, 25, 70],
        "rul_low_seconds": [2000, 200, 300, 100, 12.5, 50],
        "rul_high_seconds": [9000, 800, 1200, 400, 50, 90],
    }
)


def test_every_score_on_a_life_worked_by_hand():
    assert score_life(TABLE) == pytest.approx(
        {
            "rmse": np.sqrt((0.3**2 + 0.4**2) / 5),
            "mae": (0.3 + 0.4) / 5,
            "log_time_error": np.log(2 * 1.1 * 4) / 3,
            "coverage": 3 / 4,
            "fleet_life_coverage": 0,
            "interval_ratio": 4,
            "interval_width_seconds": (600 + 900 + 300 + 37.5) / 4,
            "interval_score": np.log(4) + 10 * np.log(2) / 4,
            "alpha_lambda": 1,
            "late_share": 1,
            "phm_score": 0.25,
        }
    )


def test_the_interval_is_also_scored_in_an_episode_that_ended():
    scores = score_life(TABLE.assign(life_fraction=TABLE["life_fraction"].fillna(1)))
    assert (scores["coverage"], scores["rmse"]) == (3 / 5, score_life(TABLE)["rmse"])


def test_phm_score_punishes_lateness_more():
    assert phm_score(np.array([-10, 0, 20, 10])) == pytest.approx([0.25, 1, 0.5, 0.5**0.5])


def test_log_time_error_does_not_move_with_the_alarm():
    missed = score_life(TABLE.assign(life_fraction=NAN, life_fraction_true=NAN))
    assert missed["log_time_error"] == score_life(TABLE)["log_time_error"]
    assert {name for name, score in missed.items() if score is not None} == {
        "log_time_error",
        "fleet_life_coverage",
    }


def test_a_sparse_life_is_scored_on_its_last_snapshot_before_failure():
    assert log_time_error(TABLE.iloc[[0, 5]]) == pytest.approx(np.log(5))


def test_means_weigh_bearings_alike_and_skip_those_without_a_score():
    bearings = {
        "a": {"rmse": 0.1, "interval_ratio": 2},
        "b": {"rmse": 0.3, "interval_ratio": 8},
        "c": {"rmse": None},
    }
    means = over_bearings(bearings)
    assert (means["rmse"], means["interval_ratio"]) == pytest.approx((0.2, 4))
    assert means["bearings"] == bearings
