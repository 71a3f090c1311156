import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bearing_core.rul.calibration import choose_weight
from bearing_core.rul.evaluation import RulResult
from bearing_core.rul.settings import RulSettings
from bearing_core.store.codec import decode, digest, encode, to_parts
from tests.bearing_core.rul.fleet import QUICK, QUICK_PAPER, fleet, head, history, run, with_level

PREDICTED = ["life_fraction", "rul_seconds", "rul_low_seconds", "rul_high_seconds"]
FLEET = fleet(6, tested=2)
LEARNS = RulSettings(seeds=1)


@pytest.fixture(scope="module")
def split():
    return run(FLEET)


def same_parameters(first, second):
    (text, arrays), (other_text, other_arrays) = to_parts(first), to_parts(second)
    return text == other_text and all(np.array_equal(arrays[name], other_arrays[name]) for name in arrays)


def rows_of(result, name):
    return result.table[result.table["bearing"] == name].reset_index(drop=True)


def test_the_table_has_every_snapshot_of_the_test_bearings(split):
    columns = {"bearing", "snapshot", "age_seconds", "life_fraction_true", "rul_seconds_true", *PREDICTED}
    assert set(split.table) == columns
    assert split.table["bearing"].value_counts().to_dict() == {h.life.bearing.id: len(h.life) for h in FLEET[4:]}
    rows, alarm = rows_of(split, "b5"), FLEET[5].alarm_row
    assert rows["life_fraction_true"][:alarm].isna().all()
    assert rows["life_fraction_true"][alarm:].to_numpy() == pytest.approx(np.linspace(1, 0, len(rows) - alarm))
    assert rows["rul_seconds_true"].tolist() == (60.0 * np.arange(len(rows))[::-1]).tolist()


def test_scores_are_means_over_bearings_beside_their_baselines(split):
    scores = json.loads(json.dumps(decode(RulResult, encode(split)).scores, allow_nan=False))
    errors = (split.table["life_fraction"] - split.table["life_fraction_true"]) ** 2
    assert scores["rmse"] == pytest.approx(np.sqrt(errors.groupby(split.table["bearing"]).mean()).mean())
    assert list(scores["baselines"]) == ["constant", "time_only", "curve", "network", "public"]
    assert all(
        list(part["bearings"]) == ["b4", "b5"] for part in [scores, scores["seeds"], *scores["baselines"].values()]
    )
    assert len({baseline["rmse"] for baseline in scores["baselines"].values()}) == 5
    assert list(split.out_of_fold) == ["b0", "b1", "b2", "b3"]
    assert set(list(split.monotonicity)[:2]) == {"rms", "peak"}


def with_column(lives, values):
    rng = np.random.default_rng(0)
    tables = [h.life.features.assign(more=values(h) + rng.normal(0, 0.02, len(h.life))) for h in lives]
    return [replace(h, life=replace(h.life, features=table)) for h, table in zip(lives, tables, strict=True)]


def test_each_member_learns_what_time_alone_cannot_and_own_failures_narrow_the_interval():
    scores = run(fleet(36, tested=18), RulSettings(seeds=2, steps=100)).scores
    baselines = scores["baselines"]
    assert max(scores["rmse"], baselines["curve"]["rmse"], baselines["network"]["rmse"]) < 0.1
    assert 0.12 < baselines["time_only"]["rmse"] < baselines["constant"]["rmse"]
    assert scores["interval_score"] < baselines["time_only"]["interval_score"]
    assert baselines["curve"]["interval_ratio"] < baselines["public"]["interval_ratio"] / 3
    assert 0.7 < scores["coverage"] < 0.9
    assert scores["seeds"]["spread"]["rmse"] > 0


def test_the_network_gets_all_the_say_for_a_column_that_tells_the_answer_and_none_for_noise():
    # The level steps up and stays, so it tells nothing.
    lives = [with_level(h, slice(h.alarm_row, None), 3.0) for h in fleet(16, tested=4)]
    told = run(with_column(lives, lambda h: np.interp(range(len(h.life)), [h.alarm_row, len(h.life)], [0, 1])), LEARNS)
    untold = run(with_column(lives, lambda h: 0), LEARNS)
    assert (told.model.network_weight, untold.model.network_weight) == (1, 0)
    assert told.scores["rmse"] < 0.08 < 0.12 < untold.scores["rmse"]
    assert (list(told.model.networks), untold.model.networks) == ([""], {})


def test_a_gain_within_the_noise_earns_no_say():
    choices, errors = (0, 0.5, 1), np.ones((6, 4))
    assert choose_weight(errors, 0.9 * errors, choices) == 1
    assert choose_weight(errors, -errors, choices) == 0.5
    assert choose_weight(errors, errors * np.array([[0.1], [1.7]] * 3), choices) == 0


def test_changing_test_bearings_changes_no_fitted_parameter(split):
    others = [history("b4", 300, 7, split="test"), history("b5", alarm=False, split="test")]
    changed = run([*FLEET[:4], *others, history("b6", 900, life="running", split="test")])
    assert same_parameters(changed.model, split.model)
    assert (changed.out_of_fold, changed.monotonicity) == (split.out_of_fold, split.monotonicity)
    assert changed.scores["missed_alarms"] == 1
    assert changed.scores["bearings"]["b5"]["rmse"] is None
    assert changed.scores["rmse"] == changed.scores["bearings"]["b4"]["rmse"]
    assert "b6" not in changed.scores["bearings"]
    assert rows_of(changed, "b6")["rul_seconds_true"].isna().all()


def test_a_training_bearing_and_the_seed_do_change_them(split):
    assert not same_parameters(run([history("b0", 36, 12), *FLEET[1:]]).model, split.model)
    assert run(FLEET, seed=1).scores["baselines"]["network"] != split.scores["baselines"]["network"]


def test_the_stored_model_gives_the_runs_own_row_on_a_cut_life(split):
    rows = len(FLEET[5].life) - 9
    predicted = split.model.predict(head(FLEET[5], rows))[PREDICTED]
    pd.testing.assert_frame_equal(predicted, rows_of(split, "b5")[PREDICTED][:rows], rtol=1e-10)


def test_leaving_one_out_a_bearings_future_changes_none_of_its_past():
    lives = fleet(4)
    whole, rows = run(lives), len(lives[2].life) - 9
    cut = run([*lives[:2], head(lives[2], rows), lives[3]])
    pd.testing.assert_frame_equal(rows_of(cut, "b2")[PREDICTED], rows_of(whole, "b2")[PREDICTED][:rows], rtol=1e-10)
    assert not rows_of(cut, "b1")[PREDICTED].equals(rows_of(whole, "b1")[PREDICTED])
    assert whole.out_of_fold == {name: own["log_time_error"] for name, own in whole.scores["bearings"].items()}
    assert whole.model.fleet.failures == 4


def test_a_running_bearing_is_censored_and_teaches_no_failure(split):
    model = run([*FLEET, history("veteran", 200, 20, life="running")]).model
    assert model.fleet.failures == split.model.fleet.failures == 4
    assert model.fleet.scale_seconds > split.model.fleet.scale_seconds
    assert same_parameters(replace(model, fleet=split.model.fleet, fleet_by_condition={}), split.model)


def test_a_condition_with_short_lives_is_given_less_time_and_an_unseen_one_the_fleets():
    loads = {"heavy": 20, "light": 400}
    model = run([history(f"{c}{n}", rows + n, condition=c) for c, rows in loads.items() for n in range(2)]).model
    heavy, unseen, light = (
        model.predict(history("new", condition=c))["rul_seconds"][0] for c in ("heavy", "?", "light")
    )
    assert heavy < unseen < light
    assert run(fleet(3)).model.fleet_by_condition == {}


def test_a_life_ends_when_its_machine_last_turned():
    rows = rows_of(run([*FLEET[:5], with_level(FLEET[5], [-2, -1], 0.0, status="stopped")]), "b5")
    assert rows["rul_seconds_true"][-4:].tolist() == [60, 0, 0, 0]


def test_the_least_data_that_a_plan_takes_gives_finite_results():
    lives = [history("a", 5, 2), history("b", 9, 2), history("late", 5, 1), history("t", 5, 1, split="test")]
    result = run(lives)
    assert np.isfinite(result.table[PREDICTED[1:]]).all(axis=None)
    assert np.isfinite([result.out_of_fold[name] for name in ("a", "b", "late")]).all()
    assert (result.scores["missed_alarms"], result.scores["rmse"]) == (1, None)


@pytest.mark.parametrize("cell", ["lstm", "rnn"])
def test_other_cells(cell, split):
    result = run(FLEET, QUICK.model_copy(update={"cell": cell}))
    assert 0 < result.scores["baselines"]["network"]["rmse"] != split.scores["baselines"]["network"]["rmse"]


def test_the_paper_preset():
    lives = fleet(5, tested=1, conditions=2, waveforms=True, alarm=False)
    result = run(lives, QUICK_PAPER)
    comparison, networks = result.scores["comparison"], result.model.networks
    assert list(comparison) == ["RNN", "LSTM", "BiLSTM", "EEMD-BiLSTM"]
    assert len({method["bearings"]["b4"]["rmse"] for method in comparison.values()}) == 4
    assert comparison["EEMD-BiLSTM"]["rmse"] == result.scores["rmse"]
    assert np.isfinite([result.out_of_fold[f"b{index}"] for index in range(4)]).all()

    assert list(networks) == ["load 0", "load 1"]
    assert all(name.startswith("denoised_") for name in networks["load 0"].features)
    shapes = {name: value.shape for name, value in networks["load 0"].weights[0].items()}
    assert shapes["first.weight_ih_l0"] == (4 * 650 // 2, 15)
    assert shapes["second.weight_ih_l0"] == (4 * 300 // 2, 650)

    unseen = history("new", 40, 6, waveforms=True, condition="unseen")
    whole = result.model.predict(unseen)
    assert whole["life_fraction"][40:].between(0, 1).all()
    pd.testing.assert_frame_equal(result.model.predict(head(unseen, 43)), whole[:43], rtol=1e-10)


@pytest.mark.parametrize("protocol", ["auto", "leave_one_out"])
def test_a_running_test_bearing_changes_no_fitted_parameter(protocol):
    def fitted(*others):
        return digest(run([*fleet(3), *others], protocol=protocol).model)

    young, old = (history("pump", healthy, life="running", split="test") for healthy in (20, 900))
    assert fitted(young) == fitted(old) == fitted() != fitted(history("pump", 900, life="running"))
