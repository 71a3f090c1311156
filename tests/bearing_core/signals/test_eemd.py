import os
import platform
import subprocess
import sys
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PyEMD import EEMD, EMD

from bearing_core import InputError, eemd
from bearing_core.signals import ensemble
from bearing_core.signals.lanes import LANES

SIGNALS = np.random.default_rng(0).normal(size=(5, 301)).cumsum(axis=1)


def correlation(a, b):
    return np.corrcoef(a, b)[0, 1]


def in_another_process(tmp_path, signals, call, **env):
    np.save(tmp_path / "x.npy", signals)
    code = f"import numpy as np; from bearing_core import eemd; x = np.load('x.npy'); np.save('y.npy', {call})"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=os.environ | env, check=True)
    return np.load(tmp_path / "y.npy")


@pytest.mark.parametrize("phase", [0.0, 1.0, 2.5])
def test_known_tones_separate_ends_included(phase):
    t = np.arange(2048)
    tones = [np.sin(2 * np.pi * t / 16 + phase), 1.5 * np.sin(2 * np.pi * t / 128 + 2 * phase)]
    rows = eemd(sum(tones))
    found = [rows[:3].sum(axis=0), rows[3:5].sum(axis=0)]
    for tone, estimate in zip(tones, found, strict=True):
        assert correlation(tone, estimate) > 0.995
        assert min(correlation(tone[end], estimate[end]) for end in (slice(100), slice(-100, None))) > 0.97


@pytest.mark.parametrize("trials", [1, 2, 7, 100])
def test_rows_sum_to_the_signal_and_the_residue_holds_no_noise(trials):
    rows = eemd(SIGNALS, trials=trials)
    assert rows.shape == (5, 10, 301)
    np.testing.assert_allclose(rows.sum(axis=1), SIGNALS, atol=1e-10)
    assert np.diff(rows[:, -1], 2).std() < 0.01 * SIGNALS.std() / trials**0.5


@pytest.mark.parametrize("scale", [1e-6, 1e6, 1e-200, 1e200])
def test_scaling_only_scales_the_result(scale):
    np.testing.assert_allclose(eemd(scale * SIGNALS) / scale, eemd(SIGNALS), atol=1e-5)


@pytest.mark.parametrize("trials", [3, 10, 100])
def test_a_result_depends_on_neither_batch_nor_order(trials):
    together = eemd(SIGNALS[::-1], trials=trials)[::-1]
    np.testing.assert_array_equal(together, [eemd(signal, trials=trials) for signal in SIGNALS])


def test_the_seed_changes_the_result_and_later_imfs_do_not():
    assert not np.allclose(eemd(SIGNALS, seed=1), eemd(SIGNALS))
    np.testing.assert_array_equal(eemd(SIGNALS, imfs=4)[:, :4], eemd(SIGNALS)[:, :4])


@pytest.mark.parametrize(("signals", "trials", "workers"), [(1, 100, 2), (1, 100, 64), (5, 7, 3), (5, 100, 4)])
def test_workers_share_the_trials_and_change_nothing(monkeypatch, signals, trials, workers):
    alone, shares, sum_quads = eemd(SIGNALS[:signals], trials=trials), [], ensemble._sum_quads
    together = threading.Barrier(min(workers, -(-signals * -(-trials // 4) * 4 // LANES)), timeout=60)
    monkeypatch.setattr(ensemble, "_sum_quads", lambda *given: (shares.append(together.wait()), sum_quads(*given)))
    np.testing.assert_array_equal(eemd(SIGNALS[:signals], trials=trials, workers=workers), alone)
    assert len(shares) == together.parties > 1


def test_many_short_signals_can_be_asked_for():
    assert eemd(SIGNALS.T[:, None, :], trials=2).shape == (301, 1, 10, 5)


@pytest.mark.parametrize("options", [{"noise": 0}, {"trials": 1}, {"siftings": 13}])
def test_the_rate_is_kept_where_residues_need_not_slow_by_octaves(options):
    np.testing.assert_array_equal(eemd(SIGNALS, **options), eemd(SIGNALS, full_rate=True, **options))


def test_an_imf_that_no_trial_has_is_zero_at_a_lower_rate_too():
    rising = np.linspace(1, 2, 30_001) ** 2
    lowered, full = (eemd(rising, trials=8, noise=0.05, imfs=12, full_rate=full) for full in (False, True))
    assert lowered[:5].any(axis=1).all()
    assert not lowered[9:-1].any() and not full[9:-1].any()


@pytest.mark.parametrize(("file", "points"), [(1, 4096), (120, 4095), (150, 2560), (120, 1001), (150, 10_001)])
def test_lower_rates_change_real_imfs_no_more_than_a_seed_does(real_data, file, points):
    path = real_data / f"xjtu-sy/35Hz12kN/Bearing1_3/{file}.csv"
    segments = np.loadtxt(path, delimiter=",", skiprows=1, max_rows=points).T
    lowered, full, reseeded = eemd(segments), eemd(segments, full_rate=True), eemd(segments, full_rate=True, seed=1)
    assert not np.array_equal(lowered, full)
    for channel, imf in np.ndindex(2, 8):
        at = channel, imf
        assert correlation(lowered[at], full[at]) > correlation(reseeded[at], full[at]) - 0.02
    # An end holds less than a cycle of a slow IMF, so there the error is measured against the IMF's size.
    for end in (slice(1), slice(64), slice(-64, None), slice(-1, None)):
        ours, seeds = (
            np.sqrt(np.mean(((other - full) / full.std(axis=-1, keepdims=True).clip(1e-9))[:, :8, end] ** 2))
            for other in (lowered, reseeded)
        )
        assert ours < seeds + 0.02


def test_a_constant_is_all_residue():
    np.testing.assert_array_equal(eemd(np.full(50, 0.1)), [*np.zeros((9, 50)), np.full(50, 0.1)])


@given(arrays(float, st.integers(4, 200), elements=st.integers(-2, 2)), st.sampled_from([0, 0.3]))
def test_short_clipped_and_stepped_signals_stay_bounded(signal, noise):
    assert np.abs(eemd(signal, trials=4, noise=noise)).max() < 50


@pytest.mark.parametrize(
    ("signal", "options", "message"),
    [
        ([1.0, 2.0], {}, "4 to"),
        ([1, 2, np.nan, 4, 5], {}, "finite"),
        (np.ones(9, complex), {}, "real numbers"),
        (np.zeros(2**21 + 1), {}, "2,097,152"),
        (SIGNALS, {"trials": 0}, "trials"),
        (np.ones((4096, 4)), {}, "signal.T"),
        (np.ones((3, 500, 1)), {}, "time is the last axis"),
        (SIGNALS, {"workers": 0}, "workers"),
        (SIGNALS, {"noise": -1}, "noise"),
        (SIGNALS, {"engine": "fast"}, "engine"),
    ],
)
def test_bad_input_is_a_clear_error(signal, options, message):
    with pytest.raises(InputError, match=message):
        eemd(signal, **options)


def test_the_reference_engine_gives_the_same_rows():
    native, reference = (eemd(SIGNALS[0], trials=20, imfs=4, engine=engine) for engine in ("native", "pyemd"))
    assert reference.shape == native.shape
    assert correlation(native[3:].sum(axis=0), reference[3:].sum(axis=0)) > 0.95


def test_the_cuda_kernel_matches_the_cpu_in_the_simulator(tmp_path):
    signals, options = SIGNALS[:3, :260], {"trials": 3, "imfs": 5, "siftings": 2}
    # So little memory that the three segments need two batches.
    small_card = "setattr(__import__('bearing_core.signals.cuda').signals.cuda, '_free_bytes', lambda: 3e5)"
    call = f"{small_card} or eemd(x, device='cuda', **{options})"
    found = in_another_process(tmp_path, signals, call, NUMBA_ENABLE_CUDASIM="1")
    np.testing.assert_allclose(found, eemd(signals, **options), atol=1e-4)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="AVX2 is an x86 extension")
def test_avx2_gives_the_same_result(tmp_path):
    cpu = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma", "NUMBA_CACHE_DIR": str(tmp_path)}
    np.testing.assert_allclose(in_another_process(tmp_path, SIGNALS, "eemd(x)", **cpu), eemd(SIGNALS), atol=1e-4)


@pytest.mark.parametrize(("file", "points"), [(1, 1024), (150, 4096)])
def test_real_imfs_agree_with_pyemd_as_well_as_its_own_seeds_do(real_data, file, points):
    path = real_data / f"xjtu-sy/35Hz12kN/Bearing1_3/{file}.csv"
    segment = np.loadtxt(path, delimiter=",", skiprows=1, max_rows=points)[:, 0]

    def pyemd(seed):
        ensemble = EEMD(100, 0.3 * segment.std() / np.ptp(segment), ext_EMD=EMD(FIXE=10), parallel=False)
        ensemble.noise_seed(seed)
        return ensemble.eemd(segment, max_imf=5)

    ours, first, second = eemd(segment), pyemd(1), pyemd(2)
    for imf in range(5):
        assert correlation(ours[imf], first[imf]) > correlation(second[imf], first[imf]) - 0.03
