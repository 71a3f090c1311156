"""The remaining-life branch: plan the networks, train each, score them."""

from bearing_core.domain.errors import Unsupported
from bearing_core.settings import Settings
from tasks.fleet import Fleet, Planned, step


@step
def plan_remaining_life(fleet: Fleet, settings: Settings) -> Planned:
    """How many networks there are to train, or why there are none."""
    from bearing_core.monitoring.outlook import require_usable
    from bearing_core.rul.plan import plan_networks

    histories = fleet.histories()
    require_usable(histories)
    try:
        plan = plan_networks(histories, settings.rul, protocol=settings.evaluation.protocol, seed=settings.seed)
    except Unsupported as reason:
        return Planned(skipped=str(reason))
    fleet.scratch.save("rul-plan", plan)
    return Planned(len(plan.jobs))


@step
def train_network(fleet: Fleet, network: int, settings: Settings) -> None:
    """Train one of the planned networks."""
    from bearing_core.rul import fitting
    from bearing_core.rul.plan import Plan

    job = fleet.scratch.load("rul-plan", Plan).jobs[network]
    fleet.scratch.save(f"network-{network}", fitting.train_network(job, fleet.histories(), settings.rul))


@step
def score_remaining_life(fleet: Fleet, settings: Settings) -> None:
    """Blend, calibrate and score the trained networks."""
    from bearing_core.rul.evaluation import evaluate
    from bearing_core.rul.network import Network
    from bearing_core.rul.plan import Plan

    plan = fleet.scratch.load("rul-plan", Plan)
    networks = [fleet.scratch.load(f"network-{network}", Network) for network in range(len(plan.jobs))]
    fleet.scratch.save("rul", evaluate(plan, networks, fleet.histories(), settings.rul))
