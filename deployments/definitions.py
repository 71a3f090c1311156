"""The deployments, whether this machine serves them or a work pool runs them."""

from typing import Any

from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.deployments.runner import RunnerDeployment
from prefect.types.entrypoint import EntrypointType

from deployments.service import Service
from flows.grid import search_grid
from flows.mark import mark
from flows.monitor import monitor
from flows.retrain import retrain

TAG = "bearing-flows"


def define_deployments(service: Service, *, work_pool: str | None = None) -> list[RunnerDeployment]:
    """`retrain` and `monitor` on their schedules, and `mark` and `grid` on demand."""
    places = {"data": service.data, "store": service.store}
    cluster = {"workers": service.workers, "scheduler": service.scheduler}
    settings = service.settings.model_dump(mode="json")

    def define(flow: Any, parameters: dict[str, Any], cron: str | None, collision: str) -> RunnerDeployment:
        return flow.to_deployment(
            name=f"{flow.name}-{service.suffix}" if service.suffix else flow.name,
            parameters=places | parameters,
            cron=cron,
            concurrency_limit=ConcurrencyLimitConfig(limit=1, collision_strategy=ConcurrencyLimitStrategy(collision)),
            work_pool_name=work_pool,
            paused=False,
            tags=[TAG],
            entrypoint_type=EntrypointType.MODULE_PATH,
        )

    return [
        define(retrain, cluster | {"settings": settings, "skip_unchanged": True}, service.cron, "ENQUEUE"),
        # A monitor run that would have to wait has nothing to add to the next.
        define(
            monitor,
            cluster | {"horizon_hours": service.horizon_hours, "digest": service.digest},
            service.monitor_cron,
            "CANCEL_NEW",
        ),
        define(mark, {}, None, "ENQUEUE"),
        define(search_grid, cluster | {"settings": settings}, None, "ENQUEUE"),
    ]
