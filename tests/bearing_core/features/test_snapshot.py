import numpy as np
import pytest
from scipy import stats

from bearing_core import eemd
from bearing_core.features.names import IMF_SEGMENT_COLUMNS, LONG_SEGMENT_COLUMNS
from bearing_core.features.settings import EemdSettings, Recipe
from bearing_core.features.snapshot import measure_snapshot
from bearing_core.features.statistics import spectral_statistics, time_statistics
from bearing_core.recordings.dataset import Bearing, Sensor


def measure(signal, *, rate=1000, **changes):
    recipe = Recipe(
        **{"eemd": EemdSettings(trials=4), "imf_choice": "first", "sample_rate": 1000, "hop": 1024} | changes
    )
    return measure_snapshot(np.float32([signal]), Bearing("b", "b", sensor=Sensor(rate)), recipe)


def tone(hz, rate=1000, points=4096):
    return np.sin(2 * np.pi * hz / rate * np.arange(points))


def test_time_statistics_match_scipy_and_a_sines_closed_forms():
    skewed = np.random.default_rng(0).gamma(2, size=1000)
    assert time_statistics(skewed)["skewness"] == pytest.approx(stats.skew(skewed))
    assert time_statistics(skewed)["kurtosis"] == pytest.approx(stats.kurtosis(skewed, fisher=False))
    sine = time_statistics(3 * tone(1, points=1000))
    expected = {"rms": 3 / 2**0.5, "peak_to_peak": 6, "crest_factor": 2**0.5, "impulse_factor": np.pi / 2}
    assert {name: sine[name] for name in expected} == pytest.approx(expected, rel=1e-4)


def test_spectral_statistics_of_two_lines():
    found = spectral_statistics(np.array([0, 2.0, 0, 2.0]), np.array([0, 10.0, 20, 30]))
    expected = {"spectral_mean": 1, "centre_hz": 20, "std_hz": 10, "rms_hz": 500**0.5}
    assert found == pytest.approx(expected | {"spectral_skewness": 0, "spectral_kurtosis": 1})


@pytest.mark.parametrize(("points", "long", "short"), [(300, 1, 1), (2560, 1, 2), (9000, 2, 8)])
def test_both_feature_sets_have_a_row_for_each_segment(points, long, short):
    features = measure(tone(50, points=points))
    assert (features.long_segments.shape, features.imf_segments.shape) == ((long, 26), (short, 76))


def test_columns_hold_what_their_names_say():
    signal = np.float32(np.random.default_rng(0).normal(size=4096))
    features = measure(signal)
    second_imf = eemd(signal[1024:2048], trials=4)[1]
    assert features.imf_segments[1, IMF_SEGMENT_COLUMNS.index("imf2_std")] == pytest.approx(second_imf.std())
    assert features.long_segments[0, LONG_SEGMENT_COLUMNS.index("raw_peak_to_peak")] == pytest.approx(np.ptp(signal))


def test_the_papers_choice_follows_a_slow_tone():
    spreads = [n for n, name in enumerate(IMF_SEGMENT_COLUMNS) if name.endswith("_std")]
    first, correlated = (measure(tone(5), imf_choice=choice).imf_segments for choice in ("first", "correlated"))
    assert first[:, spreads].max() < 0.2 < correlated[:, spreads].max(axis=1).min()


def test_a_faster_recording_is_resampled():
    column = LONG_SEGMENT_COLUMNS.index("raw_centre_hz")
    fast = measure(tone(125, 4000, 16384) + tone(1500, 4000, 16384), rate=4000)
    assert fast.long_segments[:, column] == pytest.approx([125], abs=25)  # an alias of 1500 Hz would make it 312


def test_a_dropout_within_a_snapshot_stays_finite():
    features = measure(np.concatenate([tone(50), np.zeros(4096)]))
    assert not features.long_segments[1].any()
    assert np.isfinite(features.imf_segments).all()
