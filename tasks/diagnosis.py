"""The diagnosis branch: plan a trial, fit each base learner, stack them, and repeat."""

from typing import TYPE_CHECKING

from bearing_core.domain.errors import Unsupported
from bearing_core.settings import Settings
from tasks.fleet import Fleet, Planned, step

if TYPE_CHECKING:
    from bearing_core.diagnosis.stack.results import Examples


@step
def plan_diagnosis(fleet: Fleet, settings: Settings) -> Planned:
    """How many base learners there are to fit, or why there are none."""
    from bearing_core.diagnosis.stack.trials import LEARNERS, plan_trial

    try:
        fleet.scratch.save("trial", plan_trial(_examples(fleet), settings.diagnosis, seed=settings.seed, repeat=0))
    except Unsupported as reason:
        return Planned(skipped=str(reason))
    return Planned(LEARNERS)


@step
def fit_base_learner(fleet: Fleet, learner: int) -> None:
    """Fit one HMM for each class, with one setting, to one fold."""
    from bearing_core.diagnosis.stack.learners import fit_learner
    from bearing_core.diagnosis.stack.results import Trial

    fleet.scratch.save(f"learner-{learner}", fit_learner(fleet.scratch.load("trial", Trial), learner))


@step
def stack_learners(fleet: Fleet, learners: int, settings: Settings) -> None:
    """Train the LSTM on the base learners' out-of-fold answers. This is the stack that the model keeps."""
    from bearing_core.diagnosis.stack.results import Learner, Trial
    from bearing_core.diagnosis.stack.stacking import fit_stack

    fitted = [fleet.scratch.load(f"learner-{learner}", Learner) for learner in range(learners)]
    fleet.scratch.save("outcome-0", fit_stack(fleet.scratch.load("trial", Trial), fitted, settings.diagnosis))


@step
def repeat_diagnosis(fleet: Fleet, repeat: int, settings: Settings) -> None:
    """A whole further trial, for the spread of the scores. A task for each of its learners would cost more than it."""
    from bearing_core.diagnosis.stack.stacking import run_trial

    outcome = run_trial(_examples(fleet), settings.diagnosis, seed=settings.seed, repeat=repeat)
    fleet.scratch.save(f"outcome-{repeat}", outcome)


def _examples(fleet: Fleet) -> "list[Examples]":
    from bearing_core.diagnosis.stack.results import Examples

    return [fleet.scratch.load(f"examples-{bearing}", Examples) for bearing in range(fleet.size)]
