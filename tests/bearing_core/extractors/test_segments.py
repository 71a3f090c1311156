from types import SimpleNamespace

import numpy as np
import pytest

from bearing_core import eemd
from bearing_core.domain.bearing import Bearing
from bearing_core.domain.snapshot import Snapshot
from bearing_core.extractors.denoised import DENOISED
from bearing_core.extractors.imfs import IMFS
from bearing_core.extractors.settings import FULL_RATE_VERSION, EemdSettings, Recipe
from bearing_core.signals.selection import denoise
from bearing_core.store.codec import digest


def measure(signal, *, rate=1000, **changes):
    recipe = Recipe(
        **{"eemd": EemdSettings(trials=4), "imf_choice": "first", "sample_rate": 1000, "hop": 1024} | changes
    )
    given = Snapshot({"main": np.float32(signal)}, rate), Bearing("b", "b"), recipe
    keys = [digest(each.arguments(*given)) for each in (DENOISED, IMFS)]
    return SimpleNamespace(long_segments=DENOISED(*given), imf_segments=IMFS(*given), keys=keys)


def tone(hz, rate=1000, points=4096):
    return np.sin(2 * np.pi * hz / rate * np.arange(points))


@pytest.mark.parametrize(("points", "long", "short"), [(300, 1, 1), (2560, 1, 2), (9000, 2, 8)])
def test_both_feature_sets_have_a_row_for_each_segment(points, long, short):
    features = measure(tone(50, points=points))
    assert (features.long_segments.shape, features.imf_segments.shape) == ((long, 26), (short, 76))


def test_columns_hold_what_their_names_say():
    signal = np.float32(np.random.default_rng(0).normal(size=4096))
    features = measure(signal)
    second_imf = eemd(signal, trials=4)[1, 1024:2048]
    assert features.imf_segments[1, IMFS.columns.index("imf2_std")] == pytest.approx(second_imf.std())
    assert features.long_segments[0, DENOISED.columns.index("raw_peak_to_peak")] == pytest.approx(np.ptp(signal))


def test_a_short_segment_outside_the_long_ones_is_decomposed_on_its_own():
    signal = np.float32(np.random.default_rng(0).normal(size=9500))
    found = measure(signal, hop=256).imf_segments[:, IMFS.columns.index("imf4_std")]
    for start in (0, 3072, 4096, 7168):
        long = start // 4096 * 4096
        cut = eemd(signal[long : long + 4096], trials=4)[3, start - long :][:1024]
        assert found[start // 256] == pytest.approx(cut.std())
    for start in (3328, 3840, 7424, 8448):
        assert found[start // 256] == pytest.approx(eemd(signal[start : start + 1024], trials=4)[3].std())


def test_set_b_reuses_set_a_and_is_the_same_without_it(monkeypatch):
    signal, calls = np.float32(np.random.default_rng(1).normal(size=8192)), []
    monkeypatch.setattr("bearing_core.signals.eemd.eemd", lambda x, **rest: calls.append(x.shape) or eemd(x, **rest))
    together = measure(signal).imf_segments
    assert calls == [(2, 4096)]
    monkeypatch.setattr("bearing_core.extractors.segments.SEGMENTS_AT_ONCE", 1)
    np.testing.assert_array_equal(measure(signal).imf_segments, together)
    assert len(calls) > 3


def test_the_full_rate_recipe_decomposes_each_segment_and_has_its_own_cache_keys():
    signal = np.float32(np.random.default_rng(0).normal(size=4096))
    full, lowered = measure(signal, version=FULL_RATE_VERSION), measure(signal)
    own = eemd(signal[1024:2048], trials=4, full_rate=True)[3]
    assert full.imf_segments[1, IMFS.columns.index("imf4_std")] == pytest.approx(own.std())
    denoised = denoise(eemd(signal, trials=4, full_rate=True)[:-1], signal.astype(float))
    assert full.long_segments[0, DENOISED.columns.index("denoised_std")] == pytest.approx(denoised.std())
    assert not set(full.keys) & set(lowered.keys)


def test_the_papers_choice_follows_a_slow_tone():
    spreads = [n for n, name in enumerate(IMFS.columns) if name.endswith("_std")]
    first, correlated = (measure(tone(5), imf_choice=choice).imf_segments for choice in ("first", "correlated"))
    assert first[:, spreads].max() < 0.2 < correlated[:, spreads].max(axis=1).min()


def test_a_faster_recording_is_resampled():
    column = DENOISED.columns.index("raw_centre_hz")
    fast = measure(tone(125, 4000, 16384) + tone(1500, 4000, 16384), rate=4000)
    assert fast.long_segments[:, column] == pytest.approx([125], abs=25)  # an alias of 1500 Hz would make it 312


def test_a_dropout_within_a_snapshot_stays_finite():
    features = measure(np.concatenate([tone(50), np.zeros(4096)]))
    assert not features.long_segments[1].any()
    assert np.isfinite(features.imf_segments).all()
