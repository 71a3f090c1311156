import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit

from bearing_core.rul.curve import RIDGE, fit_curve


def test_recovers_the_curve_that_made_a_large_fleet():
    inputs = np.random.default_rng(0).normal([7, 3], [1.5, 2], (500, 16, 2))
    curve = fit_curve(inputs, expit(4.4 + inputs @ [-0.5, -0.3]))
    assert (curve.intercept, *curve.slopes) == pytest.approx((4.4, -0.5, -0.3), rel=0.01)


@given(st.integers(0, 1000), st.integers(1, 4))
def test_reaches_the_minimum_that_scipy_finds(seed, lives):
    rng = np.random.default_rng(seed)
    inputs = np.sort(rng.lognormal(0, 1.5, (lives, 32, 2)), axis=1)
    fractions = np.tile(np.linspace(1, 0.01, 32), (lives, 1))
    standard = (inputs - inputs.mean(axis=(0, 1))) / inputs.std(axis=(0, 1))

    def cost(weights):
        logits = weights[0] + standard @ weights[1:]
        return (np.logaddexp(0, logits) - fractions * logits).mean(axis=1).sum() + RIDGE / 2 * weights @ weights

    best = minimize(cost, np.zeros(3)).x
    found = fit_curve(inputs, fractions).logits(inputs[0])
    assert expit(found) == pytest.approx(expit(best[0] + standard[0] @ best[1:]), abs=1e-3)


def test_a_constant_input_gets_no_slope():
    inputs = np.stack([np.arange(8.0), np.full(8, 5.0)], axis=-1)[None]
    assert fit_curve(inputs, np.linspace(1, 0, 8)[None]).slopes[1] == pytest.approx(0)
