import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import huber

from bearing_core.rul.inputs import AGE, INPUTS, PORTABLE
from bearing_core.rul.public import shipped
from bearing_core.rul.regression import RIDGE, ROWS_A_LIFE, TIME_ONLY, Sample, fit_portable, fit_site

SLOPES = np.array([0.2, -4.0, -1.0, -0.7, -1.0])


def samples(count):
    rng = np.random.default_rng(0)
    inputs = rng.uniform([-3, 0, 0, 0, 8], [0, 1, 1, 2, 12], (count, ROWS_A_LIFE, len(INPUTS)))
    noise = rng.standard_t(3, (count, ROWS_A_LIFE)) / 2
    return [Sample(None, x, 9 + x[:, AGE] + x @ SLOPES + e) for x, e in zip(inputs, noise, strict=True)]


def test_it_reaches_the_minimum_that_scipy_finds():
    lives = samples(3)

    def cost(weights):
        errors = [s.log_seconds - s.inputs[:, AGE] - weights[0] - s.inputs[:, :PORTABLE] @ weights[1:] for s in lives]
        return huber(1, errors).mean(axis=1).sum() + RIDGE / 2 * weights @ weights

    found = fit_portable(lives)[0]
    assert [found.intercept, *found.slopes[:PORTABLE]] == pytest.approx(minimize(cost, np.zeros(4)).x, abs=1e-3)


def test_a_few_lives_stay_near_the_prior_and_many_overrule_it():
    prior = shipped().whole
    few, many = (np.array(fit_site(samples(count), prior).slopes) for count in (1, 2000))
    assert many == pytest.approx(SLOPES, abs=0.1)
    assert abs(few[0] - prior.regression.slopes[0]) < abs(few[0] - SLOPES[0])


def test_an_input_far_outside_those_fitted_is_held_at_their_edge():
    regression = fit_site(samples(9), None)
    answers = regression.log_seconds(np.array([[-1, 0.5, 0.5, peak, 10] for peak in (1, 2, 50)]))
    assert answers[0] > answers[1] == answers[2]


def test_the_time_only_baseline_reads_no_level():
    slopes = fit_site(samples(9), shipped().whole, reads=TIME_ONLY).slopes
    assert [name for name, slope in zip(INPUTS, slopes, strict=True) if slope] == list(TIME_ONLY)
