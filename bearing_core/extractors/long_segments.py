"""The decomposition of a snapshot's long segments, which both papers' feature sets draw on."""

import threading
from typing import NamedTuple

import numpy as np

from bearing_core.extractors.segments import decompose, in_chunks
from bearing_core.extractors.settings import IMFS_DESCRIBED, LONG_POINTS, EemdSettings
from bearing_core.signals.batches import cut_segments
from bearing_core.signals.selection import denoise


class LongSegments(NamedTuple):
    """What is kept of their IMFs."""

    denoised: np.ndarray
    """(segments, points)"""
    first_imfs: np.ndarray
    """(segments, IMFS_DESCRIBED, points), float32"""


class _Latest(threading.local):
    key: object = None
    found: LongSegments


_latest = _Latest()


def decompose_long(signal: np.ndarray, eemd: EemdSettings, *, full_rate: bool) -> LongSegments:
    """Each thread remembers its latest answer, since it runs a snapshot's extractors one after another."""
    key = signal.dtype, signal.tobytes(), eemd, full_rate
    if _latest.key != key:
        denoised, first_imfs = [], []
        for segments in in_chunks(cut_segments(signal, points=LONG_POINTS, hop=LONG_POINTS)):
            imfs = decompose(segments, eemd, full_rate=full_rate)
            denoised.append(denoise(imfs, segments))
            first_imfs.append(imfs[:, :IMFS_DESCRIBED].astype(np.float32))
        _latest.key, _latest.found = key, LongSegments(np.concatenate(denoised), np.concatenate(first_imfs))
    return _latest.found
