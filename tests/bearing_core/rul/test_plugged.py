from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from bearing_core import InputError, network
from bearing_core.rul.evaluation import out_of_fold_scores, train_and_evaluate
from bearing_core.rul.fitting import train_network
from bearing_core.rul.kinds import NETWORKS
from bearing_core.rul.plan import NetworkJob
from bearing_core.rul.settings import RulSettings
from bearing_core.rul.timeline import Timeline
from bearing_core.store.codec import from_parts, to_parts
from bearing_core.store.model_forms import NetworkForm
from tests.bearing_core.rul.fleet import QUICK, QUICK_PAPER, fleet


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(NETWORKS, "_entries", dict(NETWORKS._entries))


class Line(nn.Sequential):
    def __init__(self, inputs, settings):
        super().__init__(nn.Flatten(), nn.BatchNorm1d(settings.window * inputs), nn.Linear(settings.window * inputs, 1))


def fit(settings, lives):
    job = NetworkJob("job", ("b0", "b1"), settings.cell, True, 0)
    return train_network(job, lives, settings)


def answers(fitted, life):
    timeline = Timeline.of(life, fitted.settings)
    rows = timeline.labelled_rows
    return fitted.log_seconds(timeline, rows), np.log(timeline.true_seconds[rows])


@pytest.mark.parametrize("choice", [{"network": "line"}, {"cell": "gru"}])
def test_a_network_learns_and_answers_the_same_once_stored(choice):
    network(Line)
    lives = fleet(2)
    untrained, fitted = (fit(RulSettings(**choice, steps=steps, seeds=1), lives) for steps in (1, 80))
    (before, true), (after, _) = answers(untrained, lives[0]), answers(fitted, lives[0])
    assert np.abs(after - true).mean() < np.abs(before - true).mean() / 2
    stored = from_parts(NetworkForm, *to_parts(NetworkForm.model_validate(fitted).model_dump())).build()
    np.testing.assert_array_equal(answers(stored, lives[0])[0], after)


def test_a_module_may_bring_its_own_loss():
    @network(name="early")
    class Early(Line):
        def loss(self, outputs, true):
            return (outputs - true + 3).square().mean()

    lives = fleet(2)
    predicted, true = answers(fit(RulSettings(network="early", steps=150, seeds=1), lives), lives[0])
    assert (predicted - true).mean() == pytest.approx(-3, abs=0.5)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda inputs, _: nn.Linear(inputs, 1), "one number a window"),
        (lambda inputs, _: nn.Linear(inputs + 1, 1), "RuntimeError"),
        (lambda *_: nn.Flatten(), "no weights"),
        (lambda: torch.zeros(1), "TypeError"),
    ],
)
def test_a_broken_network_is_named(build, message):
    network(build, name="broken")
    with pytest.raises(InputError, match=f"'broken' failed: .*{message}"):
        fit(RulSettings(network="broken", steps=1), fleet(2))


@pytest.mark.parametrize("settings", [QUICK, QUICK_PAPER])
def test_a_plugins_feature_is_read_however_little_it_trends(settings):
    def with_extra(history, values):
        life = replace(history.life, features=history.life.features.assign(mine=values), extra_columns=("mine",))
        return replace(history, life=life)

    lives = [with_extra(each, np.resize([1, 2, np.nan], len(each.life))) for each in fleet(2, waveforms=True)]
    fitted = fit(settings, lives)
    changed = with_extra(lives[0], lives[0].life.features["mine"] * np.arange(len(lives[0].life)))
    assert not np.array_equal(answers(fitted, lives[0])[0], answers(fitted, changed)[0])
    assert np.isfinite(answers(fitted, lives[0])[0]).all()


@pytest.mark.parametrize("tested", [0, 2])
def test_a_grids_scores_are_a_runs_and_no_test_life_moves_them(tested):
    lives, how = fleet(4 + tested, tested=tested), {"protocol": "auto", "seed": 0}
    scores, run = out_of_fold_scores(lives, QUICK, **how), train_and_evaluate(lives, QUICK, **how)
    assert scores["log_time_error"] == pytest.approx(np.mean(list(run.out_of_fold.values())))
    if tested:
        assert out_of_fold_scores(lives[:-1], QUICK, **how) == scores
    else:
        expected = run.scores["rmse"], run.scores["baselines"]["network"]["rmse"]
        assert (scores["rmse"], scores["network_rmse"]) == pytest.approx(expected)
