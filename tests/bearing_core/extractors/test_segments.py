from types import SimpleNamespace

import numpy as np
import pytest

from bearing_core import eemd
from bearing_core.domain.bearing import Bearing
from bearing_core.domain.snapshot import Snapshot
from bearing_core.extractors.denoised import DENOISED
from bearing_core.extractors.imfs import IMFS
from bearing_core.extractors.settings import EemdSettings, Recipe


def measure(signal, *, rate=1000, **changes):
    recipe = Recipe(
        **{"eemd": EemdSettings(trials=4), "imf_choice": "first", "sample_rate": 1000, "hop": 1024} | changes
    )
    given = Snapshot({"main": np.float32(signal)}, rate), Bearing("b", "b"), recipe
    return SimpleNamespace(long_segments=DENOISED(*given), imf_segments=IMFS(*given))


def tone(hz, rate=1000, points=4096):
    return np.sin(2 * np.pi * hz / rate * np.arange(points))


@pytest.mark.parametrize(("points", "long", "short"), [(300, 1, 1), (2560, 1, 2), (9000, 2, 8)])
def test_both_feature_sets_have_a_row_for_each_segment(points, long, short):
    features = measure(tone(50, points=points))
    assert (features.long_segments.shape, features.imf_segments.shape) == ((long, 26), (short, 76))


def test_columns_hold_what_their_names_say():
    signal = np.float32(np.random.default_rng(0).normal(size=4096))
    features = measure(signal)
    second_imf = eemd(signal[1024:2048], trials=4)[1]
    assert features.imf_segments[1, IMFS.columns.index("imf2_std")] == pytest.approx(second_imf.std())
    assert features.long_segments[0, DENOISED.columns.index("raw_peak_to_peak")] == pytest.approx(np.ptp(signal))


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
