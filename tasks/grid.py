"""Scoring one point of a grid."""

from contextlib import suppress
from dataclasses import replace

from bearing_core.domain.errors import StorageError, Unsupported
from bearing_core.learning.splits import training_bearings
from bearing_core.lives.loading import load_life
from bearing_core.retraining.grid import POINTS, Score
from bearing_core.settings import Settings
from tasks.fleet import Fleet, assessments, step


@step
def score_point(fleet: Fleet, settings: Settings, key: str, with_diagnosis: bool) -> Score:
    """Train a point, and store its score under `key`. A failure is returned, and tried again by the next run."""
    try:
        score = _score(fleet, settings, with_diagnosis)
    except StorageError:
        raise
    except Exception as error:
        return Score(error=str(error) or type(error).__name__)
    fleet.store.at(POINTS).save(key, score)
    return score


@step
def count_computed(fleet: Fleet) -> int:
    """How many snapshots this run decomposed for these points."""
    return sum(assessed.computed for assessed in assessments(fleet))


def _score(fleet: Fleet, settings: Settings, with_diagnosis: bool) -> Score:
    try:
        scores = _life_scores(fleet, settings)
    except Unsupported as reason:
        with suppress(Unsupported):
            return Score({"diagnosis_accuracy": _diagnosis_accuracy(fleet, settings)})
        raise Unsupported(f"there is no score to rank by: {reason}") from None
    if with_diagnosis:
        with suppress(Unsupported):
            scores["diagnosis_accuracy"] = _diagnosis_accuracy(fleet, settings)
    return Score(scores)


def _life_scores(fleet: Fleet, settings: Settings) -> dict[str, float | None]:
    from bearing_core.rul.evaluation import out_of_fold_scores

    histories = fleet.histories()
    if settings.evaluation.protocol == "leave_one_out":  # a grid selects, so even then no test bearing takes part
        allowed = training_bearings(history.life.bearing for history in histories)
        histories = [history for history in histories if history.life.bearing.id in allowed]
    return out_of_fold_scores(histories, settings.rul, protocol=settings.evaluation.protocol, seed=settings.seed)


def _diagnosis_accuracy(fleet: Fleet, settings: Settings) -> float:
    from bearing_core.diagnosis.stack.examples import label_examples
    from bearing_core.diagnosis.stack.stacking import run_trial

    examples = []
    for bearing, shared in enumerate(fleet.histories()):
        plan = fleet.plan(bearing)
        history = replace(shared, life=load_life(fleet.store, plan, run_id=fleet.run_id).life)
        examples.append(label_examples(history, settings.diagnosis, overlap=plan.overlap))
    # A random split would train on bearings that are marked `test`.
    diagnosis = settings.diagnosis.model_copy(update={"split": "dataset"})
    return run_trial(examples, diagnosis, seed=settings.seed, repeat=0).out_of_fold_accuracy
