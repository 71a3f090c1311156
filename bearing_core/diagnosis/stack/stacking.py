"""Stacked generalisation: the meta-learner trains only on scores of inputs that their learner never saw."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bearing_core.diagnosis.stack.examples import ENVELOPE_NAMES, FIRST_ENVELOPE_NAMES, cut_inputs, input_starts
from bearing_core.diagnosis.stack.folds import FEWEST_BEARINGS, FOLDS
from bearing_core.diagnosis.stack.learners import fit_learner, log_likelihoods
from bearing_core.diagnosis.stack.meta import class_probabilities, fit_meta
from bearing_core.diagnosis.stack.results import Examples, Learner, Outcome, Stack, Trial
from bearing_core.diagnosis.stack.selection import standardise
from bearing_core.diagnosis.stack.settings import DiagnosisSettings
from bearing_core.diagnosis.stack.trials import LEARNERS, SETTING_NAMES, plan_trial
from bearing_core.domain.life import Life

INPUTS_PER_VERDICT = 32


def fit_stack(trial: Trial, learners: Sequence[Learner], settings: DiagnosisSettings) -> Outcome:
    """Train the meta-learner on all LEARNERS learners, given in any order, and answer the test inputs."""
    learners = sorted(learners, key=lambda learner: learner.index)
    if [learner.index for learner in learners] != list(range(LEARNERS)):
        raise ValueError(f"a stack needs each of its {LEARNERS} learners once")
    classes = np.array(trial.classes)
    labels = pd.Index(classes).get_indexer(trial.train.index["label"])
    seen = out_of_fold(trial.fold, learners)
    weights = fit_meta(seen, labels, seed=trial.seed)

    # The meta-learner was fitted to these inputs, so the learners' plain vote must be right as well.
    vote, answer = seen.mean(axis=1).argmax(axis=1), class_probabilities(weights, seen).argmax(axis=1)
    right = trial.train.index.assign(right=(vote == labels) & (answer == labels))
    proven = _is_proven(trial, right, settings.proof_accuracy)

    unseen = over_folds([learner.test for learner in learners])
    answers = trial.test.index[["bearing", "label"]].assign(
        stack=classes[class_probabilities(weights, unseen).argmax(axis=1)],
        majority=classes[np.bincount(labels).argmax()],
    )
    for setting, name in enumerate(SETTING_NAMES):
        answers[name] = classes[unseen[:, setting].argmax(axis=1)]
    return Outcome(
        stack=Stack(trial.classes, trial.selections, tuple(learner.models for learner in learners), weights, proven),
        answers=answers,
        likelihoods=pd.DataFrame(unseen.mean(axis=1), columns=list(trial.classes)),
        train_counts=dict(zip(trial.classes, np.bincount(labels).tolist(), strict=True)),
        out_of_fold_accuracy=float(right.groupby("bearing")["right"].mean().mean()),
        fisher=trial.fisher,
        notes=trial.notes,
    )


def _is_proven(trial: Trial, right: pd.DataFrame, least: float) -> bool:
    """Whether every class is known on several left-out bearings, where the envelope names no element.

    Those are the only cases that the stack is asked to decide, so skill on clear lines proves nothing.
    """
    leads = trial.train.values[..., np.isin(trial.names, ENVELOPE_NAMES)]
    by_unit = right[(leads < 1).all(axis=(1, 2))].groupby(["label", "unit"])["right"].mean()
    by_class = by_unit.groupby("label").agg(["mean", "size"]).reindex(list(trial.classes))
    enough = (by_class["mean"] >= least) & (by_class["size"] >= FEWEST_BEARINGS)
    return trial.whole_bearings and bool(enough.all())


def out_of_fold(fold: np.ndarray, learners: Sequence[Learner]) -> np.ndarray:
    """(training inputs, settings, classes): each input's scores from the fold that left it out."""
    scores = np.empty((len(fold), len(learners) // FOLDS, learners[0].test.shape[1]))
    for learner in learners:
        setting, own = divmod(learner.index, FOLDS)
        scores[fold == own, setting] = learner.out_of_fold
    return scores


def over_folds(scores: Sequence[np.ndarray]) -> np.ndarray:
    """Each learner's (inputs, classes), in order -> (inputs, settings, classes), averaged over the folds."""
    return np.reshape(scores, (-1, FOLDS, *scores[0].shape)).mean(axis=1).transpose(1, 0, 2)


def classify_life(stack: Stack, life: Life, rows: np.ndarray) -> dict[str, float] | None:
    """Each class's probability, averaged over inputs from these rows. None if they hold no whole input."""
    starts = input_starts(life, rows, most=INPUTS_PER_VERDICT)
    if len(starts) == 0:
        return None
    read = stack.selections[0].names
    envelope = next((names for names in (ENVELOPE_NAMES, FIRST_ENVELOPE_NAMES) if names[0] in read), ())
    names, values = cut_inputs(life, starts, envelope=envelope)
    return dict(zip(stack.classes, classify(stack, values, names).mean(axis=0).tolist(), strict=True))


def classify(stack: Stack, values: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """(inputs, steps, features called `names`) -> (inputs, classes) probabilities."""
    by_fold = [standardise(selection, values, names) for selection in stack.selections]
    scores = [log_likelihoods(models, by_fold[index % FOLDS]) for index, models in enumerate(stack.models)]
    return class_probabilities(stack.weights, over_folds(scores))


def run_trial(examples: Sequence[Examples], settings: DiagnosisSettings, *, seed: int, repeat: int) -> Outcome:
    """Plan the trial, fit every base learner and stack them."""
    trial = plan_trial(examples, settings, seed=seed, repeat=repeat)
    return fit_stack(trial, [fit_learner(trial, index) for index in range(LEARNERS)], settings)
