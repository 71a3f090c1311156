"""A process work pool, and the deployments that its workers run."""

from contextlib import suppress

from prefect.client.orchestration import get_client
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.exceptions import ObjectAlreadyExists
from prefect.workers.process import ProcessWorker

from deployments.definitions import define_deployments
from deployments.heartbeat import watch_heartbeats
from deployments.recovery import free_lost_slot
from deployments.service import Service


def deploy(service: Service, work_pool: str) -> list[str]:
    """Create the pool unless it exists, and create or update the deployments. Returns their names."""
    # `prefect work-pool create` would make the server fetch this template from GitHub.
    template = ProcessWorker.get_default_base_job_template()
    with get_client(sync_client=True) as client:
        with suppress(ObjectAlreadyExists):
            client.create_work_pool(WorkPoolCreate(name=work_pool, type="process", base_job_template=template))
        watch_heartbeats(client)
        deployments = define_deployments(client, service, work_pool=work_pool)
        for deployment in deployments:
            deployment.apply()
            free_lost_slot(client, client.read_deployment_by_name(deployment.full_name))
    return [deployment.full_name for deployment in deployments]
