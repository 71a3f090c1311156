"""Assessing bearings' health."""

from bearing_core.lives.loading import load_life
from bearing_core.settings import Settings
from tasks.fleet import Assessed, Fleet, step


@step
def assess_health(fleet: Fleet, bearings: list[int], settings: Settings) -> None:
    """Health and alarm at every snapshot, and the labelled inputs that each life gives the fault classifier."""
    from bearing_core.diagnosis.stack.examples import label_examples
    from bearing_core.health.assess import assess
    from bearing_core.monitoring.outlook import without_old_segments

    for bearing in bearings:
        plan = fleet.plan(bearing)
        loaded = load_life(fleet.store, plan, run_id=fleet.run_id)
        history = assess(loaded.life, settings.health, seed=settings.seed, normal=plan.marks.normal)
        fleet.scratch.save(f"examples-{bearing}", label_examples(history, settings.diagnosis, overlap=plan.overlap))
        fleet.scratch.save(
            f"health-{bearing}", Assessed(without_old_segments(history), loaded.computed, loaded.fingerprint)
        )
