"""Clearing away what a dead server or runner has left behind."""

from collections.abc import Sequence
from datetime import UTC, datetime

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.client.schemas.responses import DeploymentResponse
from prefect.states import Cancelled, Crashed

from deployments.definitions import MONITOR_TAG

UNDER_WAY = (StateType.PENDING, StateType.RUNNING, StateType.CANCELLING)


def end_dead_runs(client: SyncPrefectClient, deployment: DeploymentResponse) -> None:
    """For a served deployment, while nothing serves it: no run of it can be alive."""
    for run in _runs(client, deployment, UNDER_WAY):
        client.set_flow_run_state(run.id, Crashed(message="`bearing serve` stopped during this run."), force=True)
    if MONITOR_TAG in deployment.tags:
        for run in _runs(client, deployment, [StateType.SCHEDULED]):
            if run.auto_scheduled and run.expected_start_time and run.expected_start_time < datetime.now(UTC):
                client.set_flow_run_state(run.id, Cancelled(message="The next cycle does its work."), force=True)
    free_lost_slot(client, deployment)


def free_lost_slot(client: SyncPrefectClient, deployment: DeploymentResponse) -> None:
    """A server that keeps leases in memory forgets them when it restarts, and then never frees their slots."""
    if (limit := deployment.global_concurrency_limit) and not _runs(client, deployment, UNDER_WAY):
        client.update_global_concurrency_limit(limit.name, GlobalConcurrencyLimitUpdate(active_slots=0))


def _runs(client: SyncPrefectClient, deployment: DeploymentResponse, states: Sequence[StateType]) -> list[FlowRun]:
    chosen = {"deployment_id": {"any_": [deployment.id]}, "state": {"type": {"any_": states}}}
    return client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(chosen))
