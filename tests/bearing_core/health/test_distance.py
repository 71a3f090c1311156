import numpy as np
import pytest
from scipy.stats import zscore

from bearing_core.health.distance import gram_schmidt, mahalanobis


def test_gram_schmidt_distance_by_hand():
    # z₂ = 0.6·z₁ + 0.8·w with w orthogonal to z₁, so u₁ = z₁ (s² = 1) and u₂ = z₂ − 0.6·z₁ (s² = 0.64).
    baseline = np.array([[1, 1.4], [1, -0.2], [-1, 0.2], [-1, -1.4]])
    distances = mahalanobis(np.array([[2.0, 0.0], [1.0, 0.6], [0.0, 0.0]]), gram_schmidt(baseline))
    np.testing.assert_allclose(distances, [(4 + 1.2**2 / 0.64) / 2, 0.5, 0])


def test_it_is_the_mahalanobis_distance_over_the_feature_count():
    random = np.random.default_rng(0)
    baseline = zscore(random.normal(size=(200, 6)) @ random.normal(size=(6, 6)))
    new = random.normal(size=(5, 6))
    expected = np.einsum("ij,jk,ik->i", new, np.linalg.inv(np.cov(baseline.T, bias=True)), new) / 6
    np.testing.assert_allclose(mahalanobis(new, gram_schmidt(baseline)), expected)


@pytest.mark.parametrize(("rows", "rank"), [(50, 3), (3, 2)])
def test_null_directions_are_dropped(rows, rank):
    free = np.random.default_rng(0).normal(size=(rows, 3))
    baseline = zscore(np.column_stack([free[:, 0], 2 * free[:, 0], free, free.sum(axis=1)]))
    directions = gram_schmidt(baseline)
    assert len(directions) == rank
    assert mahalanobis(baseline, directions).mean() == pytest.approx(1)
