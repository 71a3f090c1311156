"""One trial from start to end, for callers that do not spread its learners over a cluster."""

from collections.abc import Sequence

from bearing_core.diagnosis.learners import fit_learner
from bearing_core.diagnosis.results import Examples, Outcome
from bearing_core.diagnosis.settings import DiagnosisSettings
from bearing_core.diagnosis.stacking import fit_stack
from bearing_core.diagnosis.trials import LEARNERS, plan_trial


def run_trial(examples: Sequence[Examples], settings: DiagnosisSettings, *, seed: int, repeat: int) -> Outcome:
    """Plan the trial, fit every base learner and stack them."""
    trial = plan_trial(examples, settings, seed=seed, repeat=repeat)
    return fit_stack(trial, [fit_learner(trial, index) for index in range(LEARNERS)], settings)
