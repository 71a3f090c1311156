"""Serving the deployments from this process."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import chdir, suppress

import httpx
import prefect
from prefect.client.orchestration import get_client
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound

from deployments.definitions import define_deployments
from deployments.heartbeat import watch_heartbeats
from deployments.recovery import end_dead_runs
from deployments.service import Service
from flows.parameters import FOLDER


def serve(service: Service) -> None:
    """Run the deployments' flows until interrupted. Their schedules pause then, and resume on the next start."""
    os.environ[FOLDER] = service.folder
    # Prefect puts the working folder on each run's import path, where a user's `tasks.py` would shadow ours.
    with tempfile.TemporaryDirectory(prefix="bearing-serve-") as empty, chdir(empty):
        with get_client(sync_client=True) as client:
            watch_heartbeats(client)
            deployments = define_deployments(client, service)
        _end_dead_runs(deployments)
        prefect.serve(*deployments, print_starting_message=False)
        with suppress(httpx.HTTPError):  # the next start does it then
            _end_dead_runs(deployments)


def _end_dead_runs(deployments: Sequence[RunnerDeployment]) -> None:
    with get_client(sync_client=True) as client:
        for deployment in deployments:
            with suppress(ObjectNotFound):
                end_dead_runs(client, client.read_deployment_by_name(deployment.full_name))
