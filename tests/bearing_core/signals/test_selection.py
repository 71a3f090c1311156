import numpy as np

from bearing_core.signals.selection import denoise, k_rho, keep_best

# Orthogonal and of zero mean, with kurtosis 1, 2, 4 and 1, and lengths 3, 4, 12 and 0.001.
SHAPES = np.array(
    [[1, 1, 1, 1, -1, -1, -1, -1], [1, 1, -1, -1, 0, 0, 0, 0], [0, 0, 0, 0, 1, -1, 0, 0], [1, -1, 1, -1, 1, 1, -1, -1]]
)
IMFS = SHAPES / np.linalg.norm(SHAPES, axis=1, keepdims=True) * [[3], [4], [12], [0.001]]
SEGMENT = IMFS[:3].sum(axis=0)


def test_k_rho_follows_equation_14():
    scaled_kurtosis, correlation = np.array([0, 1 / 3, 1, 0]), np.array([3, 4, 12, 0]) / 13
    np.testing.assert_allclose(k_rho(IMFS, SEGMENT), 0.6 * scaled_kurtosis + 0.4 * correlation, atol=1e-12)


def test_denoising_sums_the_three_highest():
    np.testing.assert_allclose(denoise(IMFS[::-1], SEGMENT), SEGMENT)


def test_kept_imfs_stay_in_frequency_order():
    np.testing.assert_array_equal(keep_best(IMFS, np.array([0.2, 0, 0.1, 0.9]), 2), IMFS[[0, 3]])
