from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bearing_core.rul.lifetime import SHAPE_BOUNDS, Weibull, fit_weibull

QUANTILES = np.array([0.1, 0.5, 0.9])


@pytest.mark.parametrize("watched_until", [np.inf, 900.0])
def test_a_large_fleets_fit_is_scipys_maximum_likelihood(watched_until):
    lives = 1000 * np.random.default_rng(0).weibull(1.6, 5000)
    failed, ages = lives < watched_until, np.minimum(lives, watched_until)
    shape, _, scale = stats.weibull_min.fit(stats.CensoredData.right_censored(ages, ~failed), floc=0)
    fit = fit_weibull(ages, failed)
    assert (fit.shape, fit.scale_seconds) == pytest.approx((shape, scale), rel=1e-3)
    assert fit.failures == failed.sum()


def test_with_many_failures_time_left_is_scipys_conditional_weibull():
    reference, ages = stats.weibull_min(1.6, scale=1000), np.array([0.0, 400, 3000])
    expected = reference.isf(reference.sf(ages)[:, None] * (1 - QUANTILES)) - ages[:, None]
    assert Weibull(1.6, 1000, 10**9).seconds_left(ages, QUANTILES) == pytest.approx(expected, rel=1e-6)


def test_with_few_failures_time_left_is_the_posterior_predictive():
    rng, fit = np.random.default_rng(0), Weibull(2.0, 1000, 3)
    lives = 1000 * (rng.exponential(size=10**6) / rng.gamma(3, 1 / 3, 10**6)) ** (1 / 2)
    expected = np.quantile(lives[lives > 800] - 800, QUANTILES)
    assert fit.seconds_left(np.array([800.0]), QUANTILES)[0] == pytest.approx(expected, rel=0.01)
    assert replace(fit, failures=300).seconds_left(np.array([800.0]), QUANTILES)[0, 2] < expected[2]


def test_equal_lives_do_not_claim_certainty():
    fit = fit_weibull(np.array([500.0, 500, 0]), np.array([True, True, False]))
    # Their likelihood is shape², which moves the prior's mode by two variances.
    assert (fit.shape, fit.scale_seconds) == pytest.approx((10 / 9 * np.exp(2 * 0.5**2), 500), rel=1e-4)


@given(st.floats(*SHAPE_BOUNDS), st.floats(1, 1e9), st.integers(1, 1000), st.floats(0, 1e10))
def test_times_are_finite_positive_and_ordered_at_any_age(shape, scale, failures, age):
    low, median, high = Weibull(shape, scale, failures).seconds_left(np.array([age]), QUANTILES)[0]
    assert 0 < low < median < high < np.inf
