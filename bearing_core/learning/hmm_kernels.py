"""The compiled loops of the GMM-HMM.

They work on logarithms, so an observation far from every state cannot underflow, and row by row, so a
result does not depend on what else is in the batch. Callers allocate, which keeps compilation short.
"""

import math

import numpy as np

from bearing_core.signals.compiling import kernel, part, reordering_kernel


@part
def _softmax(terms: np.ndarray) -> float:
    """Turn logarithms into shares that sum to 1, in place. Returns log Σ exp(terms)."""
    top = -math.inf
    for term in terms:
        if term > top:
            top = term
    total = 0.0
    for i in range(len(terms)):
        # Below e⁻⁷⁰⁰ the result would be subnormal, which is slow and adds nothing.
        terms[i] = 0.0 if terms[i] <= top - 700.0 else math.exp(terms[i] - top)
        total += terms[i]
    if total == 0.0:
        return top
    for i in range(len(terms)):
        terms[i] /= total
    return top + math.log(total)


@reordering_kernel
def squared_distances(x: np.ndarray, means: np.ndarray, precisions: np.ndarray, out: np.ndarray) -> None:
    """out[t, k] = Σ precisions[k]·(x[t] − means[k])²."""
    for t in range(len(x)):
        for k in range(len(means)):
            total = 0.0
            for f in range(x.shape[1]):
                gap = x[t, f] - means[k, f]
                total += gap * gap * precisions[k, f]
            out[t, k] = total


@kernel
def mix(log_densities: np.ndarray, out: np.ndarray) -> None:
    """Sum each row of weighted log densities into `out`, and leave each Gaussian's share in its place."""
    for row in range(len(out)):
        out[row] = _softmax(log_densities[row])


@kernel
def forward(
    log_start: np.ndarray,
    log_transitions: np.ndarray,
    emissions: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    alpha: np.ndarray,
    terms: np.ndarray,
    out: np.ndarray,
) -> None:
    """The log-likelihood of each span of `emissions`. `alpha` is the lattice, if no spans overlap."""
    states = len(log_start)
    for span in range(len(starts)):
        for j in range(states):
            alpha[starts[span], j] = log_start[j] + emissions[starts[span], j]
        for t in range(starts[span] + 1, ends[span]):
            for j in range(states):
                for i in range(states):
                    terms[i] = alpha[t - 1, i] + log_transitions[i, j]
                alpha[t, j] = _softmax(terms) + emissions[t, j]
        for j in range(states):
            terms[j] = alpha[ends[span] - 1, j]
        out[span] = _softmax(terms)


@kernel
def smooth(
    log_transitions: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    alpha: np.ndarray,
    terms: np.ndarray,
    posteriors: np.ndarray,
    transitions: np.ndarray,
) -> None:
    """Add state posteriors and expected transition counts to zeroed arrays, from the forward lattice.

    ξₜ(i, j) = γₜ₊₁(j)·αₜ(i)·aᵢⱼ / Σᵢ αₜ(i)·aᵢⱼ and γₜ(i) = Σⱼ ξₜ(i, j), so no backward lattice is needed.
    """
    states = len(terms)
    for span in range(len(starts)):
        last = ends[span] - 1
        for j in range(states):
            posteriors[last, j] = alpha[last, j]
        _softmax(posteriors[last])
        for t in range(last - 1, starts[span] - 1, -1):
            for j in range(states):
                for i in range(states):
                    terms[i] = alpha[t, i] + log_transitions[i, j]
                _softmax(terms)
                for i in range(states):
                    share = terms[i] * posteriors[t + 1, j]
                    transitions[i, j] += share
                    posteriors[t, i] += share


@kernel
def moments(x: np.ndarray, shares: np.ndarray, means: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    """Add Σ shares·x to `first` and Σ shares·(x − means)² to `second`, for each Gaussian."""
    for t in range(len(x)):
        for k in range(len(means)):
            share = shares[t, k]
            if share > 1e-100:
                for f in range(x.shape[1]):
                    gap = x[t, f] - means[k, f]
                    first[k, f] += share * x[t, f]
                    second[k, f] += share * gap * gap
