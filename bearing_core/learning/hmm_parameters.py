"""A fitted HMM as plain arrays, apart from hmmlearn, which takes most of a second to import."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class HMMParameters:
    """All that a fitted `GMMHMM` needs to score. Shapes are hmmlearn's."""

    startprob: np.ndarray
    transmat: np.ndarray
    weights: np.ndarray
    means: np.ndarray
    covars: np.ndarray
    covariance_type: str = "diag"
