import numpy as np
import pytest
from hmmlearn import hmm
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from bearing_core.domain.errors import InputError
from bearing_core.learning.hmm import GMMHMM
from bearing_core.learning.hmm_parameters import HMMParameters
from bearing_core.store import codec

FITTED = ("startprob_", "transmat_", "weights_", "means_", "covars_")
COVARIANCES = ("diag", "full", "tied", "spherical")
LENGTHS = [1, 150, 7, 2, 240, 200]


def clusters(seed=0, rows=600, features=4):
    """Three regimes of two overlapping clusters each, in runs of five rows."""
    random = np.random.default_rng(seed)
    states = random.integers(3, size=rows // 5).repeat(5)
    centres = random.normal(0, 3, (3, 1, features)) + random.normal(0, 1, (3, 2, features))
    return centres[states, random.integers(2, size=rows)] + random.normal(size=(rows, features))


def stock_copy(model, **options):
    stock = hmm.GMMHMM(3, 2, covariance_type=model.covariance_type, init_params="", **options)
    for name in FITTED:
        setattr(stock, name, getattr(model, name).copy())
    return stock


@pytest.fixture(scope="module")
def fitted():
    return GMMHMM(3, 2, random_state=0).fit(clusters(), LENGTHS)


@pytest.mark.parametrize(
    ("covariance_type", "options"),
    [
        *((kind, {}) for kind in COVARIANCES),
        ("diag", {"params": "tc"}),
        ("diag", {"transmat_prior": 2.0, "weights_prior": 3.0, "means_weight": 0.5, "means_prior": 1.0}),
    ],
)
def test_em_follows_hmmlearn_from_the_same_start(covariance_type, options):
    X = clusters()
    start = GMMHMM(3, 2, covariance_type=covariance_type, n_iter=1, random_state=0).fit(X, LENGTHS)
    options = {"n_iter": 8, "tol": -np.inf, **options}
    stock = stock_copy(start, **options).fit(X, LENGTHS)
    ours = GMMHMM.from_parameters(start.to_parameters()).set_params(**options).fit(X, LENGTHS)
    for name in FITTED:
        np.testing.assert_allclose(getattr(ours, name), getattr(stock, name), atol=1e-8, err_msg=name)
    np.testing.assert_allclose(ours.monitor_.history, stock.monitor_.history, atol=1e-7)
    assert ours.score(X, LENGTHS) == pytest.approx(stock.score(X, LENGTHS), abs=1e-7)
    np.testing.assert_array_equal(ours.predict(X, LENGTHS), stock.predict(X, LENGTHS))


def test_left_to_right_model_keeps_its_zeros_and_scores_far_data(fitted):
    model = GMMHMM.from_parameters(fitted.to_parameters())
    model.startprob_ = np.array([1.0, 0, 0])
    model.transmat_ = np.array([[0.5, 0.5, 0], [0, 0.5, 0.5], [0, 0, 1]])
    far = 1e3 * clusters(1)
    assert model.score(far) == pytest.approx(stock_copy(model).score(far), rel=1e-12)
    model.fit(clusters(), [10] * 60)
    assert not np.tril(model.transmat_, -1).any()
    assert model.startprob_.tolist() == [1, 0, 0]


def test_batch_and_window_scores_match_one_sequence_at_a_time(fitted):
    X, stock = clusters(rows=40), stock_copy(fitted)
    sequences = X.reshape(4, 10, -1)
    np.testing.assert_allclose(fitted.score_sequences(sequences), [stock.score(one) for one in sequences])
    np.testing.assert_allclose(fitted.score_windows(X, 7), [stock.score(X[t : t + 7]) for t in range(34)])
    assert fitted.score_windows(X[:6], 7).shape == fitted.score_sequences(sequences[:0]).shape == (0,)


def test_a_window_does_not_depend_on_the_rest_of_the_batch(fitted):
    X = clusters()
    np.testing.assert_array_equal(fitted.score_windows(X[3:77], 10), fitted.score_windows(X, 10)[3:68])


@pytest.mark.parametrize("covariance_type", COVARIANCES)
@pytest.mark.parametrize(
    "X",
    [
        np.full((40, 3), 7.0),
        np.arange(40.0)[:, None] * [1e6, 2e6, -1e6],
        np.array([[1.0, 2.0]]),
        np.array([[0.0], [1.0], [1.0]]),
        1e-30 * clusters(rows=50),
        np.vstack([clusters(rows=50), np.full((1, 4), 1e9)]),
    ],
    ids=["constant", "collinear", "one row", "three rows", "tiny", "outlier"],
)
def test_degenerate_data_gives_a_usable_model(X, covariance_type):
    model = GMMHMM(4, 3, covariance_type=covariance_type, random_state=0).fit(X)
    assert all(np.isfinite(getattr(model, name)).all() for name in FITTED)
    np.testing.assert_allclose(model.transmat_.sum(axis=1), 1)
    assert np.isfinite([model.score(X), model.score(X + 1)]).all()


def test_an_empty_state_keeps_its_parameters(fitted):
    model = GMMHMM.from_parameters(fitted.to_parameters())
    model.means_[2] = 1e4
    model.fit(clusters(), LENGTHS)
    assert (model.means_[2] == 1e4).all()
    np.testing.assert_allclose(model.transmat_[2], fitted.transmat_[2])
    assert (model.transmat_[:, 2] > 0).all()


def test_variances_are_floored_at_every_step():
    X = np.column_stack([clusters()[:, 0], np.zeros(600)])
    assert GMMHMM(3, 2, min_covar=0.05, random_state=0).fit(X).covars_.min() == 0.05


@given(st.integers(0, 10_000), st.integers(1, 4), st.integers(1, 3))
def test_likelihood_never_falls(seed, states, gaussians):
    model = GMMHMM(states, gaussians, tol=-np.inf, random_state=seed).fit(clusters(seed, rows=60), [10] * 6)
    assert np.diff(model.monitor_.history).min() > -1e-8


def test_own_start_fits_as_well_as_hmmlearns():
    def gain(seed):
        X = clusters(seed)
        ours, stock = (kind(3, 2, n_iter=20, random_state=seed).fit(X) for kind in (GMMHMM, hmm.GMMHMM))
        return (ours.score(X) - stock.score(X)) / len(X)

    assert np.median([gain(seed) for seed in range(1, 8)]) > -0.01


def test_a_clone_with_the_same_seed_fits_the_same(fitted):
    again = clone(GMMHMM(3, 2, random_state=0)).fit(clusters(), LENGTHS)
    assert isinstance(again, hmm.GMMHMM)
    np.testing.assert_array_equal(again.means_, fitted.means_)


def test_parameters_survive_storage(fitted):
    restored = GMMHMM.from_parameters(codec.decode(HMMParameters, codec.encode(fitted.to_parameters())))
    assert restored.score(clusters(1)) == fitted.score(clusters(1))


def test_wrong_input_is_refused(fitted):
    X = clusters()
    for lengths in ([10, 10], [0, 600], [-1, 601]):
        with pytest.raises(InputError, match="lengths"):
            GMMHMM(3, 2).fit(X, lengths)
    with pytest.raises(InputError, match="not finite"):
        GMMHMM(3, 2).fit(1e200 * X)
    with pytest.raises(InputError, match="4 features"):
        fitted.score(X[:, :3])
    with pytest.raises(InputError, match="at least one"):
        fitted.score_windows(X, 0)
    with pytest.raises(ValueError, match="NaN"):
        fitted.score(X * np.nan)
    with pytest.raises(NotFittedError):
        GMMHMM(3, 2).score(X)
