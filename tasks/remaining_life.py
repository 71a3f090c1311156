"""The remaining-life branch: plan the networks, train each, score them."""

from bearing_core.domain.errors import Unsupported
from bearing_core.settings import Settings
from bearing_core.store.codec import digest
from bearing_core.store.trained import trained_name
from tasks.fleet import Fleet, Planned, step


@step
def plan_remaining_life(fleet: Fleet, settings: Settings) -> Planned:
    """Which networks there are to train, or why there are none."""
    from bearing_core.monitoring.outlook import require_usable
    from bearing_core.rul.kinds import network_revision
    from bearing_core.rul.network import Network
    from bearing_core.rul.plan import plan_networks

    histories = fleet.histories()
    require_usable(histories)
    try:
        plan = plan_networks(histories, settings.rul, protocol=settings.evaluation.protocol, seed=settings.seed)
    except Unsupported as reason:
        return Planned(skipped=str(reason))
    fleet.scratch.save("rul-plan", plan)
    lives = {history.life.bearing.id: digest(history) for history in histories}
    # A plug-in may call code that has changed unseen, so it is always trained.
    plugged = network_revision(settings.rul) and fleet.run_id
    names = [
        trained_name(
            (job.bearings, job.cell, job.denoise), job, [lives[name] for name in job.bearings], settings.rul, plugged
        )
        for job in plan.jobs
    ]
    return Planned(fleet.reuse("network", Network, names))


@step
def train_network(fleet: Fleet, network: int, name: str, settings: Settings) -> None:
    """Train one of the planned networks."""
    from bearing_core.rul import fitting
    from bearing_core.rul.plan import Plan

    job = fleet.scratch.load("rul-plan", Plan).jobs[network]
    fleet.keep(f"network-{network}", fitting.train_network(job, fleet.histories(), settings.rul), name)


@step
def score_remaining_life(fleet: Fleet, settings: Settings) -> None:
    """Blend, calibrate and score the trained networks."""
    from bearing_core.rul.evaluation import evaluate
    from bearing_core.rul.network import Network
    from bearing_core.rul.plan import Plan

    plan = fleet.scratch.load("rul-plan", Plan)
    networks = [fleet.scratch.load(f"network-{network}", Network) for network in range(len(plan.jobs))]
    fleet.scratch.save("rul", evaluate(plan, networks, fleet.histories(), settings.rul))
