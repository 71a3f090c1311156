"""hmmlearn's GMM-HMM, with a compiled E-step, a cheap start and an M-step that cannot degenerate."""

from typing import Any, Self

import numpy as np
from hmmlearn import hmm
from sklearn.utils.validation import check_array, check_is_fitted, check_random_state

from bearing_core.domain.errors import InputError
from bearing_core.learning import hmm_kernels as kernels
from bearing_core.learning.hmm_parameters import HMMParameters

# A state or Gaussian that explains fewer observations than this keeps its parameters.
EMPTY = 1e-8
# An allowed probability never rounds to zero, from which EM could not bring it back.
LEAST_PROBABILITY = 1e-200
# No variance falls under this share of the largest, so a matrix stays positive definite when rounded.
LEAST_VARIANCE = 1e-12
KMEANS_ROUNDS = 8


class GMMHMM(hmm.GMMHMM):
    """A hidden Markov model with Gaussian-mixture emissions. The arguments are hmmlearn's.

    From the same start it follows hmmlearn's EM, except that `min_covar` floors the variances at every
    step, an empty state keeps its parameters, and a fit that is not finite raises `InputError`.
    It starts from uniform probabilities and one seeded k-means. Diagonal covariances take the compiled path.
    """

    startprob_: np.ndarray
    transmat_: np.ndarray
    weights_: np.ndarray
    means_: np.ndarray
    covars_: np.ndarray

    def fit(self, X: Any, lengths: Any = None) -> Self:
        """Fit to X (observations, features), the concatenation of sequences of these `lengths`."""
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            return super().fit(_observations(X), lengths)

    def score(self, X: Any, lengths: Any = None) -> float:
        """The log-likelihood of all the sequences together."""
        X = _observations(X)
        return float(self._score_spans(X, *_spans(len(X), lengths)).sum())

    def score_sequences(self, sequences: np.ndarray) -> np.ndarray:
        """Each sequence's log-likelihood: (sequences, steps, features) -> (sequences,)."""
        count, steps, features = sequences.shape
        starts = np.arange(count) * steps
        return self._score_spans(_observations(sequences.reshape(-1, features), 0), starts, starts + steps)

    def score_windows(self, X: np.ndarray, window: int) -> np.ndarray:
        """The log-likelihood of every run of `window` rows: (n, features) -> (n − window + 1,).

        Each emission is computed once. Fewer than `window` rows give an empty result.
        """
        starts = np.arange(len(X) - window + 1)
        return self._score_spans(_observations(X, 0), starts, starts + window)

    def to_parameters(self) -> HMMParameters:
        """A copy of the fitted parameters."""
        check_is_fitted(self, "startprob_")
        arrays = self.startprob_, self.transmat_, self.weights_, self.means_, self.covars_
        startprob, transmat, weights, means, covars = (np.array(array, np.float64) for array in arrays)
        return HMMParameters(startprob, transmat, weights, means, covars, self.covariance_type)

    @classmethod
    def from_parameters(cls, parameters: HMMParameters) -> Self:
        """The model that `to_parameters` described. Fitting it goes on from there."""
        model = cls(*parameters.weights.shape, covariance_type=parameters.covariance_type, init_params="")
        model.startprob_, model.transmat_ = parameters.startprob, parameters.transmat
        model.weights_, model.means_, model.covars_ = parameters.weights, parameters.means, parameters.covars
        model._check()
        return model

    def _init(self, X: np.ndarray, lengths: Any = None) -> None:
        self._check_and_set_n_features(X)
        # hmmlearn's monitor would keep the values from before `set_params`.
        self.monitor_.n_iter, self.monitor_.tol = self.n_iter, self.tol
        states, gaussians = self.n_components, self.n_mix
        variances = X.var(axis=0)
        _require_finite(variances.sum() * len(X))
        if self._needs_init("s", "startprob_"):
            self.startprob_ = np.full(states, 1 / states)
        if self._needs_init("t", "transmat_"):
            self.transmat_ = np.full((states, states), 1 / states)
        if self._needs_init("w", "weights_"):
            self.weights_ = np.full((states, gaussians), 1 / gaussians)
        if self._needs_init("m", "means_"):
            random = check_random_state(self.random_state)
            labels = _kmeans(X, states, random)[1]
            clusters = (X[labels == state] if state in labels else X for state in range(states))
            self.means_ = np.stack([_kmeans(cluster, gaussians, random)[0] for cluster in clusters])
        if self._needs_init("c", "covars_"):
            if self.covariance_type in ("full", "tied"):
                spread = np.atleast_2d(np.cov(X, rowvar=False, bias=True))
            else:
                spread = variances if self.covariance_type == "diag" else variances.mean()
            shape = (states,) if self.covariance_type == "tied" else (states, gaussians)
            self.covars_ = self._floored(np.broadcast_to(spread, shape + spread.shape))

    def _do_estep(self, X: np.ndarray, lengths: Any) -> tuple[dict[str, Any], float]:
        starts, ends = _spans(len(X), lengths)
        if self.covariance_type != "diag":
            return super()._do_estep(X, lengths)
        emissions, shares = self._emissions(X)
        scores, alpha = self._forward(emissions, starts, ends)
        _require_finite(scores)
        stats = self._initialize_sufficient_statistics()
        posteriors, terms = np.zeros_like(alpha), np.empty(self.n_components)
        kernels.smooth(_log(self.transmat_), starts, ends, alpha, terms, posteriors, stats["trans"])
        shares *= posteriors[:, :, None]
        means = _flat(self.means_)
        first, second = np.zeros_like(means), np.zeros_like(means)
        kernels.moments(X, shares.reshape(len(X), -1), means, first, second)
        stats.update(
            nobs=len(starts),
            start=posteriors[starts].sum(axis=0),
            post_mix_sum=shares.sum(axis=0),
            m_n=stats.get("m_n", 0) + first.reshape(self.means_.shape),
            c_n=second.reshape(self.means_.shape),
        )
        stats["post_sum"] = stats["post_mix_sum"].sum(axis=1)
        return stats, float(scores.sum())

    def _do_mstep(self, stats: dict[str, Any]) -> None:
        before = self.to_parameters()
        _require_finite(stats["post_mix_sum"])
        super()._do_mstep(stats)
        empty_states, empty = stats["post_sum"] < EMPTY, stats["post_mix_sum"] < EMPTY
        self.startprob_ = _alive(self.startprob_, before.startprob)
        self.transmat_ = _alive(self.transmat_, before.transmat)
        self.weights_ = _alive(np.where(empty_states[:, None], 0, self.weights_), before.weights)
        self.means_ = np.where(empty[..., None], before.means, self.means_)
        if "c" in self.params:
            # Tied covariances take in the mean of an empty Gaussian, which is 0/0.
            unusable = ~np.isfinite(self.covars_)
            unusable[empty_states if self.covariance_type == "tied" else empty] = True
            self.covars_ = self._floored(np.where(unusable, before.covars, self.covars_))
        _require_finite(self.means_)

    def _floored(self, covars: np.ndarray) -> np.ndarray:
        floor = self.min_covar or LEAST_VARIANCE
        if self.covariance_type not in ("full", "tied"):
            return np.maximum(covars, floor)
        values, vectors = np.linalg.eigh(covars)
        values = np.maximum(values, np.maximum(floor, LEAST_VARIANCE * values[..., -1:]))
        matrices = (vectors * values[..., None, :]) @ vectors.mT
        return (matrices + matrices.mT) / 2

    def _compute_log_likelihood(self, X: np.ndarray) -> np.ndarray:
        if X.shape[1] != self.n_features:
            raise InputError(f"the model has {self.n_features} features, but the data has {X.shape[1]}")
        if self.covariance_type != "diag":
            return super()._compute_log_likelihood(X)
        return self._emissions(np.ascontiguousarray(X, np.float64))[0]

    def _emissions(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Log densities (n, states), and each Gaussian's share of its state's (n, states, Gaussians)."""
        variances = np.maximum(_flat(self.covars_), np.finfo(float).tiny)
        shares = _squared_distances(X, _flat(self.means_), 0.5 / variances)
        peaks = _log(self.weights_).ravel() - 0.5 * np.log(2 * np.pi * variances).sum(axis=1)
        np.subtract(peaks, shares, out=shares)
        emissions = np.empty((len(X), self.n_components))
        kernels.mix(shares.reshape(-1, self.n_mix), emissions.reshape(-1))
        return emissions, shares.reshape(*emissions.shape, self.n_mix)

    def _forward(self, emissions: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores, alpha, terms = np.empty(len(starts)), np.empty_like(emissions), np.empty(self.n_components)
        kernels.forward(_log(self.startprob_), _log(self.transmat_), emissions, starts, ends, alpha, terms, scores)
        return scores, alpha

    def _score_spans(self, X: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        check_is_fitted(self, "startprob_")
        self._check()
        if (ends <= starts).any():
            raise InputError("a sequence needs at least one observation")
        return self._forward(self._compute_log_likelihood(X), starts, ends)[0]


def _observations(X: Any, least: int = 1) -> np.ndarray:
    return check_array(X, dtype=np.float64, order="C", ensure_min_samples=least)


def _spans(rows: int, lengths: Any) -> tuple[np.ndarray, np.ndarray]:
    """Where each sequence starts and ends."""
    lengths = np.asarray([rows] if lengths is None else lengths, np.int64)
    if lengths.ndim != 1 or lengths.sum() != rows or (lengths < 1).any():
        raise InputError(f"lengths must be positive and sum to the {rows} observations")
    ends = np.cumsum(lengths)
    return ends - lengths, ends


def _flat(array: np.ndarray) -> np.ndarray:
    """(states, Gaussians, features) -> (all Gaussians, features)."""
    return np.ascontiguousarray(array, np.float64).reshape(-1, array.shape[-1])


def _log(probabilities: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.log(np.ascontiguousarray(probabilities, np.float64))


def _alive(updated: np.ndarray, before: np.ndarray) -> np.ndarray:
    """Rows of probabilities: one with no counts stays as it was, and only a zero that was there is zero."""
    rows = np.where(updated.sum(axis=-1, keepdims=True) > 0, updated, before)
    rows = np.where(before > 0, np.maximum(rows, LEAST_PROBABILITY), 0)
    return rows / rows.sum(axis=-1, keepdims=True)


def _require_finite(values: np.ndarray) -> None:
    if not np.isfinite(values).all():
        raise InputError("the HMM's fit is not finite: standardise the features")


def _squared_distances(X: np.ndarray, centres: np.ndarray, precisions: np.ndarray) -> np.ndarray:
    distances = np.empty((len(X), len(centres)))
    kernels.squared_distances(X, centres, precisions, distances)
    return distances


def _kmeans(X: np.ndarray, count: int, random: np.random.RandomState) -> tuple[np.ndarray, np.ndarray]:
    """Centres and labels from greedy k-means++ and a few of Lloyd's rounds. EM does the rest."""

    def distances(centres: np.ndarray) -> np.ndarray:
        return _squared_distances(X, centres, np.ones_like(centres))

    centres = X[random.randint(len(X), size=count)]
    nearest = distances(centres[:1])
    for centre in range(1, count):
        cumulative = np.cumsum(nearest)
        candidates = X[np.searchsorted(cumulative, random.random_sample(count + 2) * cumulative[-1])]
        outcomes = np.minimum(nearest, distances(candidates))
        best = outcomes.sum(axis=0).argmin()
        centres[centre], nearest = candidates[best], outcomes[:, [best]]
    for _ in range(KMEANS_ROUNDS):
        labels = distances(centres).argmin(axis=1)
        members = labels == np.arange(count)[:, None]
        sizes = members.sum(axis=1, keepdims=True)
        centres = np.where(sizes > 0, members @ X / np.maximum(sizes, 1), centres)
    return centres, labels
