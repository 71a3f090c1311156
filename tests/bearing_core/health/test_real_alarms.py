"""Default settings on the labelled lives. `make accuracy` prints the same scores."""

import pytest

from benchmarks.accuracy.alarms import score_lives, timely_episodes, waveform_gain
from benchmarks.accuracy.lives import labelled_lives, load_lives


@pytest.fixture(scope="module")
def lives(real_data):
    return labelled_lives(real_data)


def test_no_false_alarm_and_early_warning(lives):
    scores, plain = score_lives(lives)
    is_factory, failed = scores["rig"] == "factory", scores.dropna()
    assert (len(scores), len(failed)) == (33, 29)
    assert scores["false_alarm"][~is_factory].sum() == 0 < plain["false_alarm"].sum()
    assert (scores["false_alarm"] / scores["healthy"])[is_factory].max() < 0.01
    assert scores["false_watch"].sum() / scores["healthy"].sum() <= 0.03
    assert (failed["watch_lead"] > 0).all()
    assert (failed["alarm_lead"] > 0).sum() >= 27
    assert failed["alarm_lead"].median() >= 0.65
    assert timely_episodes(lives) >= 14


def test_the_waveform_warns_before_its_own_rms(real_data):
    trend, *_, whole = waveform_gain(load_lives(real_data / "xjtu-sy")["Bearing1_3"]).to_numpy()
    assert 58 <= whole[0] <= 65 < trend[0]
    assert whole[1] <= 80 < trend[1]
