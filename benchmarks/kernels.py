"""EEMD, the entropies and the GMM-HMM beside PyEMD, antropy and hmmlearn: one core each, at equal settings.

Set BEARING_DATA to measure on XJTU-SY's recordings. Without it, the signal is simulated.
"""

import logging
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import antropy
import hmmlearn.hmm
import numpy as np
from PyEMD import EEMD, EMD
from threadpoolctl import threadpool_limits

from bearing_core import GMMHMM, eemd, entropies
from bearing_core.domain.bearing import Geometry
from bearing_core.simulation.waveform import simulate_snapshot
from benchmarks.measure import best_in_turns, print_hardware


def load_signal() -> tuple[str, np.ndarray]:
    if "BEARING_DATA" in os.environ:
        path = Path(os.environ["BEARING_DATA"], "xjtu-sy/35Hz12kN/Bearing1_3/120.csv")
        return "XJTU-SY Bearing1_3, file 120", np.loadtxt(path, delimiter=",", skiprows=1)[:, 0]
    geometry = Geometry(balls=8, ball_diameter=7.92, pitch_diameter=34.55)
    signal = simulate_snapshot(geometry=geometry, shaft_hz=35, sample_rate=25600, points=32768, faults={"outer": 1})
    return "a simulated recording", signal[0].astype(float)


def compare(label: str, peer: Callable[[], object], ours: Callable[[], object]) -> None:
    theirs, *mine = best_in_turns([peer, *[ours] * 5], 3)
    print_ratio(label, theirs, min(mine))


def print_ratio(label: str, theirs: float, ours: float) -> None:
    print(f"{label:52}{1e3 * theirs:10.1f} ms{1e3 * ours:10.2f} ms{theirs / ours:8.0f} ×", flush=True)


def compare_eemd(signal: np.ndarray, points: int, batches: Sequence[int], remark: str = "", **options: Any) -> None:
    """Print the time for one segment, when a call has each of `batches` segments."""
    segments = signal[: points * max(batches)].reshape(-1, points)
    # PyEMD scales its noise by the signal's range.
    peer = EEMD(100, 0.3 * segments[0].std() / np.ptp(segments[0]), ext_EMD=EMD(FIXE=10), parallel=False)
    ours = [partial(eemd, segments[:batch], **options) for batch in batches]
    with threadpool_limits(1):
        theirs, *mine = best_in_turns([partial(peer.eemd, segments[0], max_imf=9), *ours * 5], 2)
    for batch, seconds in zip(batches, np.reshape(mine, (5, -1)).min(axis=0), strict=True):
        print_ratio(f"EEMD, {points:,} points, {batch} a call / PyEMD  {remark}", theirs, seconds / batch)


def compare_entropies(signal: np.ndarray, points: int) -> None:
    imf = eemd(signal[:points])[1]
    label = f"3 entropies, {points:,} points / 2 of antropy"
    compare(label, lambda: (antropy.app_entropy(imf), antropy.sample_entropy(imf)), lambda: entropies(imf))


def compare_hmm(signal: np.ndarray) -> None:
    frames = np.lib.stride_tricks.sliding_window_view(signal, 40)[::20][:1600]
    features = np.log(np.abs(np.fft.rfft(frames))[:, 1:])
    features = (features - features.mean(axis=0)) / features.std(axis=0)

    def fit(kind: type) -> Callable[[], object]:
        return lambda: kind(4, 3, n_iter=20, tol=-np.inf, random_state=0).fit(features, [10] * 160)

    compare("GMM-HMM fit, 160 × 10 × 20 / hmmlearn", fit(hmmlearn.hmm.GMMHMM), fit(GMMHMM))


def main() -> None:
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    print_hardware()
    source, signal = load_signal()
    print(f"{source:52}{'peer':>13}{'ours':>13}{'ratio':>10}")
    with threadpool_limits(1):
        for points, batches in ((1024, (32, 1)), (2560, (1,)), (10_001, (1,))):
            compare_eemd(signal, points, batches)
        compare_eemd(signal, 4096, (8,), "full rate", full_rate=True)
        for points in (1024, 3001):
            compare_entropies(signal, points)
        compare_hmm(signal)


if __name__ == "__main__":
    main()
