import numpy as np
import pandas as pd
import pytest

from bearing_core.rul.monotonicity import monotonicity, rank_features, select_features


def test_equation_15_on_cases_counted_by_hand():
    series = np.array([[1, 2, 3, 2, 5], [5, 4, 3, 2, 1], [1, 2, 1, 2, 1], [1, 1, 1, 2, 2]])
    assert monotonicity(series).tolist() == [(3 - 1) / 4, 1, 0, 1 / 4]
    assert monotonicity(np.array([7.0])) == 0


def test_ranking_sees_a_trend_through_noise():
    noise = np.random.default_rng(0).normal(size=(2, 2003))
    life = pd.DataFrame({"noise": noise[0], "flat": 0.1, "trend": noise[1] - np.linspace(0, 20, 2003)})
    ranking = rank_features([life])
    assert monotonicity(life["trend"].to_numpy()) < 0.05
    assert next(iter(ranking)) == "trend"
    assert (ranking["trend"], ranking["flat"]) == (1, 0)


def test_ranking_is_the_mean_over_lives():
    lives = [pd.DataFrame({"a": [1, 2, 3]}), pd.DataFrame({"a": [1, 2, 3, 2, 5]})]
    assert rank_features(lives) == {"a": pytest.approx(0.75)}


@pytest.mark.parametrize(("at_least", "kept"), [(1, "ab"), (3, "abc"), (9, "abcd")])
def test_selection_keeps_all_above_the_threshold_and_at_least_the_best(at_least, kept):
    assert select_features({"a": 0.9, "b": 0.6, "c": 0.5, "d": 0.1}, at_least=at_least) == tuple(kept)
