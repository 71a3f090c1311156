import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hmmlearn import hmm
from sklearn.metrics import precision_recall_fscore_support

from bearing_core.diagnosis.stack.learners import fit_learner
from bearing_core.diagnosis.stack.results import DiagnosisResult, Learner, Outcome, Trial
from bearing_core.diagnosis.stack.scores import measure, summarise
from bearing_core.diagnosis.stack.selection import standardise
from bearing_core.diagnosis.stack.stacking import fit_stack, out_of_fold, over_folds
from bearing_core.diagnosis.stack.trials import LEARNERS
from bearing_core.store.codec import decode, encode, to_parts
from tests.bearing_core.diagnosis.builders import SETTINGS, fit, fleet, marked_life, plan


@pytest.fixture(scope="module")
def outcome():
    return fit(fleet())


def assert_same(first, second):
    (document, arrays), (other_document, other_arrays) = to_parts(first), to_parts(second)
    assert document == other_document
    np.testing.assert_equal(arrays, other_arrays)


def test_out_of_fold_stacking_worked_out_exactly():
    # Two settings of five folds. Learner i scores its k-th input 10·i + k, and the one test input i².
    fold = np.array([2, 0, 4, 1, 0, 3])
    learners = [
        Learner(i, (), 10 * i + np.arange(np.sum(fold == i % 5))[:, None], np.array([[i**2]])) for i in range(10)
    ]
    expected = [[20, 70], [0, 50], [40, 90], [10, 60], [1, 51], [30, 80]]
    assert out_of_fold(fold, learners)[..., 0].tolist() == expected
    assert over_folds([learner.test for learner in learners]).tolist() == [[[6], [51]]]


def test_a_learner_scores_as_hmmlearn_does_and_is_not_fitted_to_what_it_scores():
    trial = plan(fleet())
    learner, held_out = fit_learner(trial, 17), trial.fold == 2
    parameters = learner.models[1]
    reference = hmm.GMMHMM(4, 3)
    for name in ("startprob", "transmat", "weights", "means", "covars"):
        setattr(reference, f"{name}_", getattr(parameters, name))
    inputs = standardise(trial.selections[2], trial.train.values[held_out], trial.names)
    assert learner.out_of_fold[:, 1] == pytest.approx([reference.score(steps) for steps in inputs])

    shifted = replace(trial.train, values=trial.train.values + held_out[:, None, None].astype(np.float32))
    changed = fit_learner(replace(trial, train=shifted), 17)
    assert_same(changed.models, learner.models)
    assert not np.allclose(changed.out_of_fold, learner.out_of_fold)


def test_changing_test_bearings_changes_no_fitted_parameter(outcome):
    lives = [life for life in fleet() if life.life.bearing.split == "train"]
    lives += [
        marked_life("a", "outer", shows="inner", snapshots=90, split="test"),
        marked_life("z", "cage", split="test"),
        marked_life("m", "mixed", split="test"),
    ]
    changed = fit(lives[::-1])
    assert_same(changed.stack, outcome.stack)
    assert changed.fisher == outcome.fisher

    scores = summarise([changed]).scores
    assert scores["classes"] == ["normal", "inner", "outer", "cage"]
    assert scores["per_class"]["cage"]["recall"] == scores["per_class"]["outer"]["recall"] == 0
    assert scores["confusion"][2] == [0, 40, 0, 0]
    assert any("cage" in note and "count as wrong" in note for note in scores["notes"])
    assert any("mixed" in note and "left out" in note for note in scores["notes"])


def test_steps_survive_the_store_and_learners_may_come_in_any_order(outcome):
    trial = decode(Trial, encode(plan(fleet())))
    learners = [decode(Learner, encode(fit_learner(trial, index))) for index in reversed(range(LEARNERS))]
    result = summarise([decode(Outcome, encode(fit_stack(trial, learners, SETTINGS)))])
    assert_same(decode(DiagnosisResult, encode(result)).stack, outcome.stack)
    with pytest.raises(ValueError, match="each of its 30"):
        fit_stack(trial, learners[1:], SETTINGS)


def test_a_stack_that_knows_left_out_bearings_is_proven(outcome):
    assert outcome.stack.proven
    assert (outcome.answers["stack"] == outcome.answers["label"]).all()


@pytest.mark.parametrize(
    "lives",
    [
        pytest.param([*fleet(), marked_life("odd", "outer", shows="inner")], id="one bearing is mistaken"),
        pytest.param(fleet()[1:], id="two training bearings of a class"),
        pytest.param(fleet(lines=40), id="the envelope had named every fault"),
    ],
)
def test_a_perfect_test_score_is_no_proof(lives):
    outcome = fit(lives)
    assert summarise([outcome]).scores["accuracy"] == 1
    assert not outcome.stack.proven


def test_accuracy_is_per_bearing_and_the_rest_match_scikit_learn():
    answers = pd.DataFrame({"bearing": list("xxxxyz"), "label": list("aabbbc"), "stack": list("aabaab")})
    precision, recall, f1, _ = precision_recall_fscore_support(
        answers["label"], answers["stack"], average="macro", zero_division=0
    )
    expected = {"accuracy": (3 / 4 + 0 + 0) / 3, "precision": precision, "recall": recall, "f1": f1}
    assert measure(answers, "stack") == pytest.approx(expected)


def test_the_summary_gives_mean_and_spread_over_repeats(outcome):
    wrong = replace(outcome, answers=outcome.answers.assign(stack="ball"))
    result = summarise([outcome, wrong])
    scores = json.loads(json.dumps(result.scores, allow_nan=False))
    assert (scores["accuracy"], scores["spread"]["accuracy"]) == (0.5, 0.5)
    assert scores["per_bearing"] == {"inner-3": 0.5, "outer-3": 0.5}
    assert (scores["base_accuracy"], scores["base_learners"], len(scores["settings"])) == (1, 30, 6)
    assert scores["baselines"]["majority"]["recall"] == pytest.approx(1 / 3)
    likeliest = result.likelihoods[list(result.stack.classes)].idxmax(axis=1)
    assert (likeliest == result.likelihoods["label"]).all()
