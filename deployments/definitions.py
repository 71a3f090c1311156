"""The deployments, whether this machine serves them or a work pool runs them."""

from typing import Any

from prefect.client.orchestration import SyncPrefectClient
from prefect.deployments.runner import RunnerDeployment
from prefect.types.entrypoint import EntrypointType

from deployments.forms import prepare_form
from deployments.service import Service
from flows.grid import search_grid
from flows.mark import mark
from flows.monitor import monitor
from flows.parameters import DEPLOYED_STORE, FOLDER
from flows.retrain import retrain

TAG, MONITOR_TAG = "bearing-flows", "bearing-monitor"


def define_deployments(
    client: SyncPrefectClient, service: Service, *, work_pool: str | None = None
) -> list[RunnerDeployment]:
    """`retrain` and `monitor` on their schedules, and `mark` and `grid` on demand."""
    places = {"data": service.data, "store": service.store}
    cluster = {"workers": service.workers, "scheduler": service.scheduler}
    settings = service.settings.model_dump(mode="json")
    environment = {FOLDER: service.folder, DEPLOYED_STORE: service.store}

    def define(
        flow: Any, parameters: dict[str, Any], *, cron: str | None = None, limit: int | None = None
    ) -> RunnerDeployment:
        deployment = flow.to_deployment(
            name=service.deployment_name(flow.name),
            parameters=places | parameters,
            cron=cron,
            concurrency_limit=limit,
            work_pool_name=work_pool,
            job_variables={"env": environment} if work_pool else None,
            paused=False,
            tags=[TAG, MONITOR_TAG] if flow is monitor else [TAG],
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        prepare_form(client, deployment)
        return deployment

    return [
        define(retrain, cluster | {"settings": settings, "skip_unchanged": True}, cron=service.cron, limit=1),
        # No limit: a slot outlives a run that is killed, and would keep the next cycles out. The flow holds a lock.
        define(
            monitor,
            cluster | {"horizon_hours": service.horizon_hours, "digest": service.digest},
            cron=service.monitor_cron,
        ),
        define(mark, {}),
        define(search_grid, cluster | {"settings": settings}, limit=1),
    ]
