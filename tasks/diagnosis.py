"""The diagnosis branch: plan a trial, fit each base learner, stack them, and repeat."""

from typing import TYPE_CHECKING

from bearing_core.domain.errors import Unsupported
from bearing_core.settings import Settings
from bearing_core.store.codec import digest
from bearing_core.store.trained import trained_name
from tasks.fleet import Fleet, Planned, step

if TYPE_CHECKING:
    from bearing_core.diagnosis.stack.results import Examples


@step
def plan_diagnosis(fleet: Fleet, settings: Settings) -> Planned:
    """Which repeats there are to run, or why there are none. The first one's trial is planned here."""
    from bearing_core.diagnosis.stack.results import Outcome
    from bearing_core.diagnosis.stack.trials import plan_trial

    examples = _examples(fleet)
    bearings, inputs = [each.bearing.id for each in examples], digest(examples, settings.diagnosis, settings.seed)
    names = [trained_name((bearings, repeat), inputs) for repeat in range(settings.diagnosis.repeats)]
    repeats = fleet.reuse("outcome", Outcome, names)
    try:
        if 0 in repeats:
            fleet.scratch.save("trial", plan_trial(examples, settings.diagnosis, seed=settings.seed, repeat=0))
    except Unsupported as reason:
        return Planned(skipped=str(reason))
    return Planned(repeats)


@step
def fit_base_learners(fleet: Fleet, learners: list[int]) -> None:
    """A learner is one HMM for each class, with one setting, fitted to one fold."""
    from bearing_core.diagnosis.stack.learners import fit_learner
    from bearing_core.diagnosis.stack.results import Trial

    trial = fleet.scratch.load("trial", Trial)
    for learner in learners:
        fleet.scratch.save(f"learner-{learner}", fit_learner(trial, learner))


@step
def stack_learners(fleet: Fleet, name: str, settings: Settings) -> None:
    """Train the LSTM on the base learners' out-of-fold answers. This is the stack that the model keeps."""
    from bearing_core.diagnosis.stack.results import Learner, Trial
    from bearing_core.diagnosis.stack.stacking import fit_stack
    from bearing_core.diagnosis.stack.trials import LEARNERS

    fitted = [fleet.scratch.load(f"learner-{learner}", Learner) for learner in range(LEARNERS)]
    fleet.keep("outcome-0", fit_stack(fleet.scratch.load("trial", Trial), fitted, settings.diagnosis), name)


@step
def repeat_diagnosis(fleet: Fleet, repeat: int, name: str, settings: Settings) -> None:
    """A whole further trial, for the spread of the scores. A task for each of its learners would cost more than it."""
    from bearing_core.diagnosis.stack.stacking import run_trial

    outcome = run_trial(_examples(fleet), settings.diagnosis, seed=settings.seed, repeat=repeat)
    fleet.keep(f"outcome-{repeat}", outcome, name)


def _examples(fleet: Fleet) -> "list[Examples]":
    from bearing_core.diagnosis.stack.results import Examples

    return [fleet.scratch.load(f"examples-{bearing}", Examples) for bearing in range(fleet.size)]
