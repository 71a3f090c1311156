"""The decomposition of long segments, which both papers' feature sets draw on."""

import threading

import numpy as np

from bearing_core.extractors.segments import decompose
from bearing_core.extractors.settings import IMFS_DESCRIBED, EemdSettings


class _Latest(threading.local):
    """The first IMFs of this thread's latest segments. It runs a snapshot's extractors one after another."""

    def __init__(self) -> None:
        self.imfs: dict[tuple[bytes, EemdSettings, bool], np.ndarray] = {}


_latest = _Latest()


def decompose_long(segments: np.ndarray, eemd: EemdSettings, *, full_rate: bool) -> np.ndarray:
    """`decompose`, which leaves the first IMFs for `first_imfs` to find."""
    imfs = decompose(segments, eemd, full_rate=full_rate)
    _latest.imfs = {
        (segment.tobytes(), eemd, full_rate): own[:IMFS_DESCRIBED].copy()
        for segment, own in zip(segments, imfs, strict=True)
    }
    return imfs


def first_imfs(segments: np.ndarray, eemd: EemdSettings, *, full_rate: bool) -> np.ndarray:
    """(segments, IMFS_DESCRIBED, points). Later IMFs do not change these, so remembered ones are the same."""
    keys = [(segment.tobytes(), eemd, full_rate) for segment in segments]
    if all(key in _latest.imfs for key in keys):
        return np.stack([_latest.imfs[key] for key in keys])
    return decompose(segments, eemd, full_rate=full_rate, imfs=IMFS_DESCRIBED)
