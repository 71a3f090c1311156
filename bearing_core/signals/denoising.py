"""Paper A's denoising, from a signal to a signal."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bearing_core.signals import selection
from bearing_core.signals.eemd import eemd


def denoise(signal: ArrayLike, **options: Any) -> np.ndarray:
    """The sum of the three IMFs with the highest Kρ = 0.6·K + 0.4·ρ: (..., n) -> (..., n), float64.

    ρ is an IMF's correlation with the signal, and K its kurtosis, scaled to [0, 1] across the IMFs. These are equations
    12 to 14 of "Combined Remaining Life Prediction of Multiple Bearings Based on EEMD-BILSTM", which applies them to
    segments of 4,096 points. `options` are those of `eemd`.

    >>> t = np.arange(4096) / 12_000
    >>> impacts = np.exp(-900 * (t % 0.01)) * np.sin(2 * np.pi * 3000 * t)
    >>> recorded = impacts + 0.3 * np.sin(2 * np.pi * 50 * t)
    >>> bool(np.std(denoise(recorded) - impacts) < np.std(recorded - impacts))
    True
    """
    imfs = eemd(signal, **options)[..., :-1, :]
    return selection.denoise(imfs, np.asarray(signal, np.float64))
