"""PyEMD at the native engine's settings: the reference for results and for speed."""

import numpy as np
from PyEMD import EEMD, EMD


def pyemd_modes(segments: np.ndarray, *, trials: int, noise: float, imfs: int, siftings: int, seed: int) -> np.ndarray:
    """(segments, n) -> (segments, imfs, n), with no residue."""
    modes = np.zeros((len(segments), imfs, segments.shape[1]))
    for segment, found in zip(segments.astype(np.float64), modes, strict=True):
        if not segment.any():
            continue
        # PyEMD scales noise by the range, and its parallel mode repeats trials.
        width = noise * segment.std() / np.ptp(segment)
        ensemble = EEMD(trials, width, ext_EMD=EMD(FIXE=siftings), parallel=False, separate_trends=True)
        ensemble.noise_seed(seed)
        ensemble.eemd(segment, max_imf=imfs)
        # PyEMD's own mean is over only the trials that reached an IMF. The last entry holds the trends.
        for order, of_trials in list(ensemble.all_imfs.items())[:-1]:
            found[order] = of_trials.sum(axis=0) / trials
    return modes
