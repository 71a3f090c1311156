"""The shipped model and a run's, on the public lives. tests/bearing_cli/test_real_data.py has whole runs."""

import pytest

from bearing_core.rul.public import shipped
from bearing_core.rul.running_time import running_seconds
from benchmarks.accuracy import life, public_model


@pytest.fixture(scope="module")
def lives(real_data):
    return public_model.failed_lives(real_data)


def test_the_shipped_model_is_what_its_command_fits(lives):
    ours, fitted = shipped().whole.regression, public_model.fit(lives).whole.regression
    assert ours.slopes == pytest.approx(fitted.slopes, abs=0.05), "run `make public-model`"
    assert all(shipped().prior_for([each.life]) is shipped().rigs[each.rig].without for each, _ in lives)


def test_each_rig_left_out(lives):
    scores = life.rigs_left_out(lives, shipped())
    rigs = scores.groupby("rig")["coverage"]
    assert 0.7 <= scores["coverage"].mean() <= 0.9
    assert (rigs.mean()[rigs.size() >= 5] >= 0.6).all()
    assert scores["interval_score"].mean() <= 6.2
    assert abs(scores["early"].median()) < 0.69


def test_each_paderborn_life_left_out(lives):
    scores, _ = life.lives_left_out([each for each in lives if each[0].rig == "paderborn"], life.ONE_SEED)
    assert scores["coverage"].mean() >= 0.7


def test_ims_ran_for_15_of_its_34_days(lives):
    history = next(history for each, history in lives if each.rig == "ims-1")
    assert running_seconds(history)[-1] / 86400 == pytest.approx(15, abs=1)
