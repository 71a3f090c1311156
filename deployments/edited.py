"""The served monitor as people have left it in the Prefect UI, so that its watchdog expects the right cycles."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from prefect.client.orchestration import get_client
from prefect.server.schemas.schedules import SCHEDULE_TYPES
from pydantic import TypeAdapter

from bearing_core.operations.pulse import MISSED_CYCLES
from bearing_core.operations.watchdog import Cron, Watched
from bearing_core.store.layout import Store
from deployments.service import Service
from flows.parameters import located


@dataclass(frozen=True)
class Schedules:
    """Prefect's own, of any kind. Only its server's classes can work out their dates."""

    each: list[Any]

    def starts_after(self, moment: datetime) -> Iterable[datetime]:
        dates = (asyncio.run(schedule.get_dates(n=MISSED_CYCLES + 1, start=moment)) for schedule in self.each)
        return sorted(set().union(*dates))


def edited_monitor(service: Service) -> Watched:
    """A monitor that is paused, or has no schedule left, has stopped: the command line's schedule counts then."""
    with get_client(sync_client=True) as client:
        deployment = client.read_deployment_by_name(f"monitor/{service.deployment_name('monitor')}")
    active = [each.schedule.model_dump(exclude_none=True) for each in deployment.schedules if each.active]
    schedules = TypeAdapter(list[SCHEDULE_TYPES]).validate_python(active)
    store, data = (located(deployment.parameters[name]) for name in ("store", "data"))
    return Watched(Store(store), data, Schedules(schedules) if schedules else Cron(service.monitor_cron))
