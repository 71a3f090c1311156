"""What to serve, checked before any server starts."""

import os
from dataclasses import dataclass, field
from datetime import UTC, datetime

from cronsim import CronSim, CronSimError

from bearing_core.domain.errors import InputError
from bearing_core.operations.monitor import time_of_day
from bearing_core.operations.receivers import configured_receivers
from bearing_core.settings import Settings


@dataclass(frozen=True)
class Service:
    """The deployments' defaults. Locations are absolute, since runs start in another folder."""

    data: str
    store: str
    settings: Settings
    cron: str
    monitor_cron: str
    horizon_hours: float | None
    digest: str | None
    workers: int | None
    scheduler: str | None
    suffix: str | None
    """Tells apart the deployments of several datasets on one server."""
    folder: str = field(default_factory=os.getcwd)
    """What a relative path in a form is relative to."""

    def __post_init__(self) -> None:
        check_cron(self.cron)
        check_cron(self.monitor_cron)
        if self.horizon_hours is not None and not self.horizon_hours > 0:
            raise InputError("--horizon-hours must be above zero")
        time_of_day(self.digest)
        configured_receivers()
        if self.suffix is not None and not self.suffix.replace("-", "").isalnum():
            raise InputError("--name takes letters, digits and hyphens")

    def deployment_name(self, flow: str) -> str:
        return f"{flow}-{self.suffix}" if self.suffix else flow


def check_cron(expression: str) -> None:
    try:
        CronSim(expression, datetime.now(UTC))
    except CronSimError as error:
        raise InputError(f"'{expression}' is not a cron expression like '0 2 * * *': {error}") from None
