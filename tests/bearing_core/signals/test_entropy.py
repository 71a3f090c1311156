import antropy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.lib.stride_tricks import sliding_window_view

from bearing_core import InputError, eemd, entropies


def fuzzy_entropy(signal, m=2, r=0.2):
    def similarity(length):
        templates = sliding_window_view(signal, length)[: len(signal) - m]
        templates = templates - templates.mean(axis=1, keepdims=True)
        distance = np.abs(templates[:, None] - templates).max(axis=-1)
        return np.exp(-((distance / (r * signal.std())) ** 2)).sum() - len(templates)

    return np.log(similarity(m) / similarity(m + 1))


def references(signals):
    return [[antropy.app_entropy(x), antropy.sample_entropy(x), fuzzy_entropy(x)] for x in signals]


@pytest.mark.parametrize("points", [100, 257, 1024])
def test_entropies_match_their_references(points):
    signals = np.random.default_rng(points).normal(size=(2, points)).cumsum(axis=1) * [[1e-6], [1e6]]
    np.testing.assert_allclose(entropies(signals), references(signals), atol=1e-4)


@pytest.mark.parametrize(("m", "r"), [(2, 0.35), (3, 0.2), (4, 0.5)])
def test_other_lengths_and_tolerances_match_their_references(m, r):
    x = np.random.default_rng(m).normal(size=300).cumsum()
    both = [entropy(x, order=m, tolerance=r * x.std()) for entropy in (antropy.app_entropy, antropy.sample_entropy)]
    np.testing.assert_allclose(entropies(x, m=m, r=r), [*both, fuzzy_entropy(x, m, r)], atol=1e-4)


@pytest.mark.parametrize("r", [0.02, 0.2, 30])
def test_ties_and_impacts_match_their_references(r):
    rng = np.random.default_rng(0)
    for x in (rng.integers(0, 4, 301).astype(float), rng.standard_cauchy(301), np.arange(301.0) % 7):
        both = [entropy(x, tolerance=r * x.std()) for entropy in (antropy.app_entropy, antropy.sample_entropy)]
        np.testing.assert_allclose(entropies(x, r=r), [*both, fuzzy_entropy(x, r=r)], atol=1e-5)


def test_with_no_like_templates_fuzzy_entropy_is_zero():
    assert entropies([0, 1, -3, 9, 2], r=0.001)[2] == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("wrong", [{"m": 0}, {"m": 2.5}, {"m": 40}, {"r": 0}, {"r": np.nan}])
def test_a_wrong_length_or_tolerance_is_refused(wrong):
    with pytest.raises(InputError):
        entropies(np.arange(40.0), **wrong)


def test_entropies_of_real_imfs_match_their_references(real_data):
    path = real_data / "xjtu-sy/35Hz12kN/Bearing1_3/120.csv"
    imfs = eemd(np.loadtxt(path, delimiter=",", skiprows=1, max_rows=1024)[:, 0])[:7]
    np.testing.assert_allclose(entropies(imfs), references(imfs), atol=1e-3)


def test_a_constant_has_no_entropy():
    np.testing.assert_allclose(entropies(np.ones((2, 3, 40))), np.zeros((2, 3, 3)), atol=1e-6)


@given(arrays(float, st.integers(4, 60), elements=st.floats(-1e6, 1e6)))
def test_entropies_are_always_finite(signal):
    assert np.isfinite(entropies(signal)).all()
